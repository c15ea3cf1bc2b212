"""Lines of text: finds the numbered lists in them, or else the plain ones."""

from collections.abc import Sequence
from itertools import pairwise

from engine.importers.tables.draft import Contents, made_a_date
from engine.importers.tables.line import Line
from engine.importers.tables.numbered_lists import numbered_lists
from engine.importers.tables.numbers import (
    Numbered,
    follows,
    has_range,
    in_sequence,
    is_date,
    read_numbered,
    tens_and_units,
)
from engine.importers.tables.plain_lists import plain_lists


def find_lists(name: str, lines: Sequence[Line]) -> Contents:
    numbered = _numbered(lines)
    if _has_numbers(lines, numbered):
        return numbered_lists(lines, numbered)
    contents = plain_lists(name, lines)
    if contents.tables:
        return contents
    # Each entry may be a numbered heading, over its text.
    return find_numbered_lists(
        [line._replace(is_heading=False) if read_numbered(line.text) else line for line in lines]
    )


def find_numbered_lists(lines: Sequence[Line]) -> Contents:
    """For the text around a grid, where a line with no number is prose."""
    numbered = _numbered(lines)
    return numbered_lists(lines, numbered if _has_numbers(lines, numbered) else [None] * len(lines))


def _numbered(lines: Sequence[Line]) -> list[Numbered | None]:
    numbered = _read(lines, dash_ends_numbers=False)
    marks = [each.mark for each in _read(lines, dash_ends_numbers=True) if each]
    if any(each and each.mark == "-" for each in numbered) and "" not in marks:
        numbered = _read(lines, dash_ends_numbers=True)
    dates = [line for line in lines if is_date(line.text) and not line.bullet]
    if dates and 2 * (len(dates) + len(marks)) > len(lines):
        raise made_a_date(dates[0].number, dates[0].text)
    if not _bullets_are_numbered([each for line, each in zip(lines, numbered, strict=True) if line.bullet]):
        numbered = [None if line.bullet else each for line, each in zip(lines, numbered, strict=True)]
    if pairs := tens_and_units([(each.numbers.low, each.numbers.high) for each in numbered if each]):
        in_turn = iter(pairs)
        numbered = [each and each._replace(numbers=next(in_turn)) for each in numbered]
    return numbered


def _read(lines: Sequence[Line], *, dash_ends_numbers: bool) -> list[Numbered | None]:
    return [
        None if line.is_heading else read_numbered(line.text, dash_ends_numbers=dash_ends_numbers) for line in lines
    ]


def _bullets_are_numbered(bullets: Sequence[Numbered | None]) -> bool:
    """`- 2 elves` is an entry with a number of its own. `- 2: elves` is not, nor are ranges that follow on."""
    numbered = [each for each in bullets if each]
    numbers = [each.numbers for each in numbered]
    return sum(bool(each.mark) for each in numbered) > 1 or (in_sequence(numbers) and has_range(numbers))


def _has_numbers(lines: Sequence[Line], numbered: Sequence[Numbered | None]) -> bool:
    """An entry may well start with a number, as in "3 wolves". It takes most of them, or a run, to number a table."""
    found = [each for each in numbered if each]
    run = sum(follows(first.numbers, second.numbers) for first, second in pairwise(found))
    marked = sum(each.mark in (".", ":", ")") for each in found)
    return len(found) > 1 and (2 * len(found) > len(lines) or 2 * run >= len(found) or marked > 1)
