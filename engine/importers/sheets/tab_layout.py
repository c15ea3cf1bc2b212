"""What openpyxl passes over when it streams a tab: what is hidden, what is merged, and formulas with no result."""

from dataclasses import dataclass, field
from typing import IO
from xml.etree.ElementTree import Element, iterparse

from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries

from engine.errors import Refusal
from engine.importers.sheets.party import MOST_COLUMNS, Grid

MOST_MERGED = 200_000  # cells


@dataclass
class Layout:
    """Rows and columns count from 0."""

    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    merged: list[tuple[range, range]] = field(default_factory=list)  # rows and columns
    uncalculated: set[tuple[int, int]] = field(default_factory=set)


def read_layout(xml: IO[bytes]) -> Layout:
    layout, row = Layout(), 0
    for _, element in iterparse(xml):
        match element.tag.rpartition("}")[2]:
            case "col" if _is_hidden(element, "width"):
                first, last = int(element.attrib["min"]), int(element.attrib["max"])
                layout.hidden_columns.update(range(max(first, 1) - 1, min(last, MOST_COLUMNS)))
            case "row":
                row = int(float(element.get("r", row + 1)))
                if _is_hidden(element, "ht"):
                    layout.hidden_rows.add(row - 1)
                layout.uncalculated.update((row - 1, column) for column in _uncalculated(element))
                element.clear()
            case "mergeCell":
                left, top, right, bottom = range_boundaries(element.attrib["ref"])
                if left and top and right and bottom:
                    layout.merged.append((range(top - 1, bottom), range(left - 1, right)))
    return layout


def _is_hidden(element: Element, size: str) -> bool:
    return element.get("hidden") in ("1", "true") or float(element.get(size, 1)) == 0


def _uncalculated(row: Element) -> list[int]:
    columns, column = [], 0
    for cell in row:
        column = coordinate_to_tuple(cell.attrib["r"])[1] if cell.get("r") else column + 1
        parts = {part.tag.rpartition("}")[2]: part.text for part in cell}
        is_empty_text = "v" in parts and cell.get("t") == "str"
        if "f" in parts and not parts.get("v") and "is" not in parts and not is_empty_text:
            columns.append(column - 1)
    return columns


def with_merged_filled(grid: Grid, layout: Layout) -> Grid:
    """A merged cell counts for each row and column that it covers and that has anything else in it."""
    filled = [list(row) for row in grid]
    cells_in_row = [sum(map(bool, row)) for row in grid]
    used_columns = {column for row in grid for column, cell in enumerate(row) if cell}
    covered = 0
    for rows, columns in layout.merged:
        top, left = rows.start, columns.start
        if top >= len(grid) or left >= len(grid[top]) or not grid[top][left] or cells_in_row[top] == 1:
            continue  # blank, or a title
        rows, columns = rows[: len(grid) - top], columns[:MOST_COLUMNS]
        covered += len(rows) * len(columns)
        if covered > MOST_MERGED:
            raise Refusal(t"A tab has at most {MOST_MERGED:,} merged cells. Save the party as CSV.")
        for row in rows:
            for column in columns:
                if cells_in_row[row] and column in used_columns:
                    filled[row] += [""] * (column + 1 - len(filled[row]))
                    filled[row][column] = grid[top][left]
    return filled
