"""A line of text, with what its layout says about it."""

from collections.abc import Sequence
from typing import NamedTuple

from engine.importers.tables.headings import is_dice
from engine.text.normalization import truncate_text

FULL_LINE = 30  # a page is at least this wide, so a shorter line was not cut by its edge


class Line(NamedTuple):
    number: int
    text: str
    bullet: bool = False
    is_heading: bool = False
    indent: int = 0
    after_blank: bool = False
    may_wrap: bool = True  # not if its writer ended it, with a `;` or a cell

    @property
    def seems_cut(self) -> bool:
        return self.text.endswith(",") or (len(self.text) >= FULL_LINE and not self.text.endswith((".", "!", "?")))


def joined(text: str, rest: str) -> str:
    return text + rest if text.endswith("-") and text[-2:-1].isalpha() else f"{text} {rest}".strip()


def name_among(titles: Sequence[Line], otherwise: str) -> str:
    """What a GM would call the table under these lines: a heading, or else a short line just above."""
    headings = [line.text for line in reversed(titles) if line.is_heading]
    short = [line.text for line in titles[-2:] if len(line.text) <= 60 and not is_dice(line.text)]
    labels = [text for text in reversed(short) if text.endswith(":")]
    return truncate_text([*headings, *labels, *short, otherwise][0], 60)
