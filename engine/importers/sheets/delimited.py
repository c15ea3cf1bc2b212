"""A party as CSV, TSV, a Markdown table or columns lined up with spaces."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

from engine.errors import Refusal
from engine.importers.sheets import markdown_party, party
from engine.importers.sheets.imported import ImportedSheet
from engine.parsing.sheet_text.lines import cells_of, has_bars, is_rule
from engine.rules.house_rules import HouseRules

MOST_MARKDOWN = 100_000
_MOST_LOOKED_AT = 100_000  # for the headings
_MOST_MARKDOWN_LOOKED_AT = 10_000

_LABELLED_LINE = re.compile(r"\A\s*+\w++: \S|^name: \S", re.I | re.M)

Splitter = Callable[[str], Iterator[list[str]]]


def read(text: str, house: HouseRules) -> list[ImportedSheet]:
    """Nothing, if the text is not a party."""
    # In `Name: Sir Al`, and between bars, spaces do not divide columns.
    top = text[:_MOST_MARKDOWN_LOOKED_AT]
    splitters = _SPLITTERS[:-2] if _LABELLED_LINE.search(top) or has_bars(top) else _SPLITTERS
    fits = {split: _fit(split, text) for split in splitters}
    split = max(fits, key=fits.__getitem__)
    if not fits[split]:
        return []
    if split is _at_bars:
        _check_markdown_size(text)
    try:
        rows = _with_quotes_closed(text, _DELIMITERS[split]) if split in _DELIMITERS else split(text)
        return party.read(party.grid_of(rows), house, aligned=split in _ALIGNED)
    except csv.Error:
        raise Refusal(t"That CSV has a cell far too long, or a quotation mark that is never closed.") from None


def _fit(split: Splitter, text: str) -> int:
    """How many headings this way of splitting finds at the top."""
    top = text[:_MOST_LOOKED_AT]
    if split is _at_bars:
        top = "".join(islice(io.StringIO(top[:_MOST_MARKDOWN_LOOKED_AT]), party.MOST_TITLE_ROWS))
        if not has_bars(top):
            return 0
    rows = islice(split(top), party.MOST_TITLE_ROWS)
    # Too many words on a line are prose. Too many cells are a table, which is refused for its width later.
    widest = None if split in _ALIGNED else party.MOST_COLUMNS
    try:
        return party.headings_found(party.grid_of(row[:widest] for row in rows))
    except csv.Error, Refusal:
        return 0


def _csv(text: str, delimiter: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)


def _with_quotes_closed(text: str, delimiter: str) -> Iterator[list[str]]:
    """A stray quotation mark is harmless, unless it takes the rows under it into its cell."""
    source = io.StringIO(f"{text}\n")
    start = 0
    for number, row in enumerate(csv.reader(source, delimiter=delimiter, skipinitialspace=True), 1):
        written, start = text[start : source.tell()], source.tell()
        if "\n" in "".join(row):
            try:
                list(csv.reader(io.StringIO(written), delimiter=delimiter, skipinitialspace=True, strict=True))
            except csv.Error:
                raise Refusal(t"Row {number} has a quotation mark that is never closed. Close it.") from None
        yield row


def _lines(text: str) -> Iterator[str]:
    return ("" if is_rule(line) else line.strip() for line in io.StringIO(text))


def _check_markdown_size(text: str) -> None:
    """Before it is parsed, which is slow."""
    if len(text) > MOST_MARKDOWN:
        raise Refusal(t"A Markdown table is at most {MOST_MARKDOWN:,} characters. Save the party as CSV.")
    party.grid_of(map(cells_of, _lines(text)))


def _at_bars(text: str) -> Iterator[list[str]]:
    return iter(markdown_party.grid_in(text))


def _at_wide_gaps(text: str) -> Iterator[list[str]]:
    return (re.split(r"\s{2,}", line) for line in _lines(text))


def _at_spaces(text: str) -> Iterator[list[str]]:
    return (line.split() for line in _lines(text))


_DELIMITERS: dict[Splitter, str] = {partial(_csv, delimiter=mark): mark for mark in ",;\t"}
_ALIGNED: list[Splitter] = [_at_wide_gaps, _at_spaces]
# The first of equals is chosen.
_SPLITTERS: list[Splitter] = [*_DELIMITERS, _at_bars, *_ALIGNED]
