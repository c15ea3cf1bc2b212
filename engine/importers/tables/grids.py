"""Rows of cells, from a spreadsheet or Markdown: finds each table's titles, header and body."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from engine.errors import Refusal
from engine.importers.tables.draft import Contents, TableCandidate
from engine.importers.tables.grid import Grid, Row
from engine.importers.tables.grid_odds import draft_of
from engine.importers.tables.headings import is_heading, names_roll
from engine.importers.tables.line import Line
from engine.importers.tables.lines import find_lists
from engine.importers.tables.numbers import in_sequence, is_figure, read_numbers
from engine.text.normalization import collapse_whitespace, normalize_name, truncate_text

MOST_CELLS = 30_000
MOST_WIDTH = 60  # room for several tables' worth of columns, side by side
TOO_MANY_CELLS = t"A table has at most {MOST_CELLS:,} cells, and {MOST_WIDTH} in a row. Send only the table."


class Above(NamedTuple):
    """What comes before the rows: a tab's name, or a page's headings and prose."""

    titles: Sequence[str] = ()
    name: str = ""


def find_grids(name: str, rows: Sequence[Row], above: Above, *, has_header: bool | None = None) -> Contents:
    """`has_header` is None where the format does not say."""
    rows = _trimmed(rows)
    if all(row.filled < 2 for row in rows):
        return _one_column(name, rows, above, has_header)
    tables = []
    for part in _parts(rows):
        titles, grid = _grid(_upright(part), has_header)
        called = (titles[0] if titles else above.name) or ", ".join(filter(None, grid.header))
        called = truncate_text(called or f"the table at line {part[0].number}", 60)
        tables.append(TableCandidate([*above.titles, *titles], called, partial(draft_of, grid)))
        above = Above()
    return Contents(tables, [])


def _trimmed(rows: Sequence[Row]) -> list[Row]:
    """Without blank rows and columns, and all of one width."""
    if sum(len(row.cells) for row in rows) > 10 * MOST_CELLS or sum(row.filled for row in rows) > MOST_CELLS:
        raise Refusal(TOO_MANY_CELLS)
    tidy = [Row(row.number, [collapse_whitespace(cell) for cell in row.cells]) for row in rows]
    used = sorted({place for row in tidy for place, cell in enumerate(row.cells) if cell})
    if len(used) > MOST_WIDTH:
        raise Refusal(TOO_MANY_CELLS)
    trimmed = []
    for before, row in pairwise([Row(0, ["start"]), *tidy]):
        if row.filled:
            cells = [row.cells[place] if place < len(row.cells) else "" for place in used]
            trimmed.append(Row(row.number, cells, after_blank=not before.filled))
    return trimmed


def _one_column(name: str, rows: Sequence[Row], above: Above, has_header: bool | None) -> Contents:
    lines = [Line(row.number, row.text, after_blank=row.after_blank, may_wrap=False) for row in rows]
    if has_header and lines and not lines[0].text[0].isdigit():
        lines[0] = lines[0]._replace(is_heading=True)
    tables, left_out = find_lists(name, lines)
    if tables:
        tables[0] = TableCandidate([*above.titles, *tables[0].titles], above.name or tables[0].name, tables[0].read)
    return Contents(tables, left_out if tables else [*above.titles, *left_out])


def _parts(rows: Sequence[Row]) -> list[Sequence[Row]]:
    """Cut where the numbers start again, under a title, a header or a blank row."""
    first = next(
        place for place in range(len(rows[0].cells)) if any(row.cells[place] for row in rows if row.filled > 1)
    )
    numbered = [(place, each) for place, row in enumerate(rows) if (each := read_numbers(row.cells[first]))]
    cuts = [0]
    for count, ((before, last), (place, numbers)) in enumerate(pairwise(numbered)):
        apart = place > before + 1 or rows[place].after_blank
        if count and apart and numbers.low < last.low and numbered[count - 1][1].low < last.low and numbers.low:
            cuts.append(before + 1)
    return [rows[start:end] for start, end in pairwise([*cuts, len(rows)])]


def _upright(rows: Sequence[Row]) -> Sequence[Row]:
    """Turns a table whose numbers run along its top row, so that they run down."""
    top = next((place for place, row in enumerate(rows) if row.filled > 1), 0)
    if top == len(rows) - 1:
        return rows
    corner, *across = rows[top].cells
    numbers = [each for each in map(read_numbers, [corner, *across] if is_figure(corner) else across) if each]
    if (
        len(numbers) < len(across)
        or not in_sequence(numbers)
        or any(is_figure(row.cells[0]) for row in rows[top + 1 :])
    ):
        return rows
    columns = zip(*(row.cells for row in rows[top:]), strict=True)
    titles = [Row(row.number, [row.text] + [""] * (len(rows) - top - 1)) for row in rows[:top]]
    return [*titles, *(Row(rows[top].number, list(cells)) for cells in columns)]


def _grid(rows: Sequence[Row], has_header: bool | None) -> tuple[list[str], Grid]:
    wide = [place for place, row in enumerate(rows) if row.filled > 1] or [0]
    figures = [
        column
        for column in range(len(rows[0].cells))
        if 2 * sum(is_figure(rows[place].cells[column]) for place in wide) >= len(wide)
    ]
    start = next((place for place in wide if _starts_with_figure(rows[place], figures)), None)
    if start is None:
        header_at = wide[0] if has_header or any(map(is_heading, rows[wide[0]].cells)) else None
        start = wide[0] if has_header is None else 0
    else:
        header_at = _header_among(rows, [place for place in wide if place < start])
        if header_at is None and start and has_header is not None:  # a header of one cell
            header_at = start - 1
        while start and is_figure(rows[start - 1].text):  # a number with no text is a fault, and not a title
            start -= 1
    top = start if header_at is None else header_at
    header = [""] * len(rows[0].cells) if header_at is None else rows[header_at].cells
    body = rows[top:] if header_at is None else rows[top + 1 :]
    folded = list(map(normalize_name, header))
    body = [row for row in body if row.cells[0] != header[0] or list(map(normalize_name, row.cells)) != folded]
    return [row.text for row in rows[:top]], Grid(
        header, body, may_hide_header=header_at is None and has_header is None
    )


def _starts_with_figure(row: Row, columns: Sequence[int]) -> bool:
    cells = [row.cells[column] for column in columns if row.cells[column].strip("-–—")]
    return bool(cells) and is_figure(cells[0])


def _header_among(rows: Sequence[Row], places: Sequence[int]) -> int | None:
    """The last row with a usual heading in it, or else the first of the fullest."""
    known = [place for place in places if any(map(is_heading, rows[place].cells)) or names_roll(rows[place].cells[0])]
    return known[-1] if known else max(places, key=lambda place: rows[place].filled, default=None)
