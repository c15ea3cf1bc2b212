"""CSV, with commas, semicolons, tabs or bars."""

import csv
import io
import re
from itertools import islice

from engine.errors import Refusal
from engine.importers.tables.grid import Row
from engine.importers.tables.grids import MOST_CELLS, TOO_MANY_CELLS
from engine.importers.tables.numbers import in_sequence, is_date, is_figure, read_numbered

_DELIMITERS = "\t|;,"  # the first of equals is chosen
_SAMPLE_ROWS, _SAMPLE_CELLS = 200, 20
_NAMED = re.compile(r'\s*"?sep=(.)"?\n')  # Excel's way of saying which
_BULLET = re.compile(r"\s*[-*+•][ \t]")
_THOUSANDS = re.compile(r"\d,\d{3}\b(?!,)")
_QUOTED_CELL = re.compile(r'"(?=.*(?:,|""))(?:[^"]|"")*+"')


def rows_of(text: str) -> list[Row] | None:
    """None, if the text is not CSV."""
    if named := _NAMED.match(text):
        return _rows("\n" + text[named.end() :], named[1] if named[1] != '"' else ",")
    lines = [line for line in text.split("\n") if line.strip()][:_SAMPLE_ROWS]
    if 2 * sum(bool(_BULLET.match(line)) for line in lines) >= len(lines):
        return None
    delimiter = max(_DELIMITERS, key=lambda each: _fit(text, lines, each))
    if _fit(text, lines, delimiter):
        return _rows(text, delimiter)
    # A spreadsheet of one column quotes exactly those cells that need it. Speech is quoted regardless.
    speech = [line for line in lines if line.startswith('"')]
    return _rows(text, "\t") if speech and all(map(_QUOTED_CELL.fullmatch, speech)) else None


def _fit(text: str, lines: list[str], delimiter: str) -> float:
    """How many rows this delimiter parts from their numbers. An even grid with no numbers counts for less than one."""
    if delimiter not in text or (delimiter != "\t" and _are_numbered_lines(lines)):
        return 0
    try:
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, strict=True)
        sample = list(islice(reader, _SAMPLE_ROWS))
    except csv.Error:  # it may still be CSV, with a fault to be named
        sample = [line.split(delimiter) for line in lines]
    rows = [row for row in sample if any(map(str.strip, row))]
    wide = [row for row in rows if sum(bool(cell.strip()) for cell in row) > 1]
    only_thousands = "," not in _THOUSANDS.sub("", lines[0]) and len(wide) == len(_THOUSANDS.findall(text))
    if delimiter == "," and only_thousands:
        return 0
    numbered = sum(any(map(is_figure, row[:_SAMPLE_CELLS])) for row in wide)
    if numbered > 1 and 2 * numbered >= len(wide) and 3 * numbered >= len(rows):
        return numbered
    # Prose has a space after its commas.
    tight = [row for row in rows if len(row) > 1 and (delimiter in "\t|" or not row[1].startswith(" "))]
    is_even = len({len(row) for row in tight}) == 1 and len(tight) >= max(2, len(rows) - 2)
    return 0.5 if is_even and (len(tight) == len(rows) or 2 * len(wide) > len(rows)) else 0


def _are_numbered_lines(lines: list[str]) -> bool:
    """`1,2 rats` over `3,4 bats` is a list, but over `2,3 bats` it is CSV."""
    numbered = [(line, start) for line in lines if (start := read_numbered(line.strip())) and not is_date(line)]
    numbered = [(line, start) for line, start in numbered if start.mark or not start.text.startswith(("|", ";", ","))]
    if 2 * len(numbered) < len(lines):
        return False
    has_commas = any(re.match(r"\s*\d+,", line) for line, _ in numbered)
    return not has_commas or in_sequence([start.numbers for _, start in numbered])


def _rows(text: str, delimiter: str) -> list[Row]:
    if text.count(delimiter) > 10 * MOST_CELLS:
        raise Refusal(TOO_MANY_CELLS)
    # Text that is copied from a page has tabs, and its quotation marks are only speech.
    is_speech = delimiter in "\t|" and re.search(r'(?:^|[\t|])"[^"\n]*"[^"\t|\n]', text, re.M)
    quote = None if is_speech else '"'
    spaced = f'{delimiter} "' in text and delimiter != " "
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, quotechar=quote, skipinitialspace=spaced, strict=True)
    rows, line = [], 1
    try:
        for cells in reader:
            rows.append(Row(line, cells))
            line = reader.line_num + 1
    except csv.Error:
        raise Refusal(
            t"Line {line} of that CSV has a stray quotation mark or a huge cell. Save it again from a spreadsheet."
        ) from None
    return _with_text_rejoined(rows, delimiter) if delimiter in ",;" else rows


def _with_text_rejoined(rows: list[Row], delimiter: str) -> list[Row]:
    """Someone who types two columns by hand does not quote `Wolves, hungry`."""
    numbered = [row.cells for row in rows if len(row.cells) > 1 and is_figure(row.cells[0])]
    has_wide_header = any(len(row.cells) > 2 and not is_figure(row.cells[0]) for row in rows)
    has_second_number = any(len(cells) > 2 and _is_second_number(cells) for cells in numbered)
    if has_wide_header or has_second_number or not any(len(cells) == 2 for cells in numbered):
        return rows
    return [Row(row.number, [*row.cells[:1], delimiter.join(row.cells[1:])]) for row in rows]


def _is_second_number(cells: list[str]) -> bool:
    """As in `1,2,rats`, but not `1,2,000 gp`."""
    return is_figure(cells[1]) and not _THOUSANDS.search(",".join(cells[1:3]))
