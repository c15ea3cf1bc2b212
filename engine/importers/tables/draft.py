"""A table as it was written, before its dice are settled."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from engine.errors import Refusal
from engine.importers.tables.numbers import Numbers, is_date
from engine.messages import MessageSource
from engine.tables.table import MAX_ENTRY_COUNT, MAX_ENTRY_LENGTH
from engine.text.normalization import quote_input

TOO_LARGE = t"A table has at most {MAX_ENTRY_COUNT:,} entries of {MAX_ENTRY_LENGTH} characters. Split it."
FOR_A_PLAIN_LIST = t"For a plain list, start every line with `- `."


@dataclass
class Draft:
    texts: list[str]
    numbers: list[Numbers] | None = None  # for each text. With none, all are equally likely
    dice: str | None = None  # those that it says it is for, or the `dice` option
    columns: tuple[str, ...] = ()
    left_out: list[str] = field(default_factory=list)


def ask_for_dice(question: MessageSource, *choices: str | None) -> Refusal:
    """Each of the choices settles it, as the `dice` option."""
    return Refusal(question, suggestions=filter(None, choices), option="dice")


class TableCandidate(NamedTuple):
    """One of the tables in a file. Only the selected one is parsed, so an error in another is harmless."""

    titles: list[str]  # all the lines above it
    name: str
    read: Callable[[str | None], Draft]  # given the `dice` option


class Contents(NamedTuple):
    tables: list[TableCandidate]
    left_out: list[str]


def no_number(line: int, text: str) -> Refusal:
    if is_date(text):
        return made_a_date(line, text)
    return Refusal(
        t"Line {line}: {quote_input(text)} has no number that I can read, and other lines do. "
        t"Number it, as in `4` or `1-3`, or join it to the line above. {FOR_A_PLAIN_LIST}"
    )


def made_a_date(line: int, text: str) -> Refusal:
    return Refusal(
        t"Line {line}: {quote_input(text)} looks like a range that a spreadsheet made into a date. "
        t"Format that column as text and type the ranges again, or write them as `1 to 3`."
    )
