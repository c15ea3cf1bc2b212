"""A sheet's text as the lines that it shows, each with its number in the file."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from engine.text.quoting import STRAIGHT

_BOXES = str.maketrans(dict.fromkeys("│┃║", "|"))
_RULE = re.compile(r"[-=+|:_~*\s\u2500-\u257f]*+")
_BULLET = re.compile(r"\s*+[-*+•]\s")
_IN_QUOTES = re.compile(rf"(?<![\w']){STRAIGHT}")
_MARKS = re.compile(r"\*\*|__|`|^[ \t]*+[-*>#]{1,6}\s", re.M)
# What wikis add to Markdown, or have in its place.
_WIKI_LINK = re.compile(r"\[\[(?:[^\[\]|\n]{1,100}\|)?([^\[\]|\n]{1,100})\]\]")
_WIKI_HEADING = re.compile(r"^={2,6} ?([^=\n]{1,100}?) ?={2,6} ?$", re.M)
_WIKI_LINE_BREAK = re.compile(r"\\\\ ?$", re.M)


class Line(NamedTuple):
    number: int
    text: str
    cells: tuple[str, ...] = ()  # if it is a row of a table
    depth: int = 0  # if it is a heading
    after_gap: bool = False
    heads_a_table: bool = False
    left_out: bool = False  # known to have no place on a sheet
    is_note: bool = False
    is_bullet: bool = False


def is_rule(line: str) -> bool:
    return bool(_RULE.fullmatch(line))


def cells_of(line: str) -> list[str]:
    return [cell.strip() for cell in line.translate(_BOXES).strip().removeprefix("|").removesuffix("|").split("|")]


def has_bars(text: str) -> bool:
    return any(bar in text for bar in "|│┃║")


def row_line(number: int, cells: list[str]) -> Line:
    return Line(number, " | ".join(filter(None, cells)), tuple(cells))


def typed_lines(text: str) -> list[Line]:
    """Typed stats seldom hold Markdown, and are then spared it."""
    if _MARKS.search(_IN_QUOTES.sub("", text)):
        return markdown_lines(text)
    source = text.splitlines()
    return tidied([Line(number, line) for number, line in enumerate(source, 1)], source)


def markdown_lines(text: str) -> list[Line]:
    text = _WIKI_HEADING.sub(r"## \1", _WIKI_LINE_BREAK.sub("", text))
    source = _WIKI_LINK.sub(r"\1", text).splitlines()
    return tidied(list(_shown(source)), source)


def _shown(source: list[str]) -> Iterator[Line]:
    from engine.documents.markdown import (
        MarkdownTable,
        parse_markdown,  # slow to load, and mostly needed in the worker
    )

    # Escaped, a name in quotes comes through as it is.
    text = _IN_QUOTES.sub(lambda name: re.sub(r"[\\*_`~<&\[]", r"\\\g<0>", name[0]), "\n".join(source))
    for block in parse_markdown(text):
        if isinstance(block, MarkdownTable):
            yield row_line(*block.header)._replace(heads_a_table=True)
            yield from (row_line(*row) for row in block.rows)
        elif block.is_heading:
            written = source[block.number - 1].lstrip() if block.number <= len(source) else ""
            # A rule under any text makes it a heading in Markdown, but on a sheet it often only ends some stats.
            underlined = 0 if re.search(r"[\d:]", block.text) else 2
            yield Line(block.number, block.text, depth=len(written) - len(written.lstrip("#")) or underlined)
        else:
            yield Line(block.number, block.text)


def tidied(lines: list[Line], source: list[str]) -> list[Line]:
    """Without rules and blank lines, and with no gap wider than two spaces, which keeps every later pattern quick."""
    kept: list[Line] = []
    for line in lines:
        if is_rule(line.text):
            continue
        between = source[kept[-1].number if kept else 0 : line.number - 1]
        cells = line.cells
        if not cells and has_bars(line.text.lstrip()[:1]):
            cells = tuple(cells_of(line.text))
        kept.append(
            line._replace(
                text=_narrowed(line.text).removeprefix("• "),
                cells=tuple(map(_narrowed, cells)),
                is_bullet=any(map(_BULLET.match, source[line.number - 1 : line.number])),
                after_gap=not all(map(str.strip, between)),
            )
        )
    return kept


def _narrowed(text: str) -> str:
    return re.sub(r"[^\S\t]{3,}|\s{9,}", "  ", text.strip(" ")).rstrip()
