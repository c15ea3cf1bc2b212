"""Finds the columns of a grid that hold the numbers rolled."""

from collections.abc import Sequence
from itertools import pairwise

from engine.errors import Refusal
from engine.importers.tables.draft import ask_for_dice
from engine.importers.tables.fitting import dice_for, suits
from engine.importers.tables.grid import Grid, Row
from engine.importers.tables.headings import dice_in, is_dice, names_high, names_low, names_roll, names_weight
from engine.importers.tables.numbers import (
    Numbers,
    has_range,
    in_sequence,
    is_date,
    is_figure,
    read_column,
    read_numbers,
    tens_and_units,
)
from engine.messages import join_messages
from engine.text.normalization import normalize_name, quote_input


def is_blank(cell: str) -> bool:
    return not cell.strip("-–—")


def merged_pair(grid: Grid) -> Grid:
    """Makes one column of two that give a range's ends, or a d66's tens and units."""
    lows = [place for place, heading in enumerate(grid.header) if names_low(heading)]
    highs = [place for place, heading in enumerate(grid.header) if names_high(heading)]
    if lows and highs and not any(map(names_roll, grid.header)):
        return _merged(grid, lows[0], highs[0], _ranges(grid, lows[0], highs[0]))
    if len(grid.header) < 3:
        return grid
    # The tens are often written once, beside their first row.
    tens = grid.column(0)
    for place in range(1, len(tens)):
        tens[place] = tens[place] or tens[place - 1]
    pairs = [(read_numbers(first), read_numbers(second)) for first, second in zip(tens, grid.column(1), strict=True)]
    throws = [(a.low, b.low) for a, b in pairs if a and b and not has_range([a, b])]
    if len(throws) == len(pairs) and (numbers := tens_and_units(throws)):
        return _merged(grid, 0, 1, [str(each.low) for each in numbers])
    ranges = _ranges(grid, 0, 1)
    numbers = [each for each in read_column(ranges) if each and each.low <= each.high]
    if not dice_in(grid.header[1]) and len(numbers) == len(ranges) and in_sequence(numbers) and has_range(numbers):
        return _merged(grid, 0, 1, ranges) if not in_sequence(_numbers(grid, 0)) or not any(grid.header) else grid
    return grid


def _ranges(grid: Grid, low: int, high: int) -> list[str]:
    """As they would be written in one cell."""
    ends = zip(read_column(grid.column(low)), read_column(grid.column(high)), grid.rows, strict=True)
    return [
        f"{first.low} to {last.high}"
        if first and last and not has_range([first, last])
        else " / ".join(filter(None, (row.cells[low], row.cells[high])))
        for first, last, row in ends
    ]


def _merged(grid: Grid, first: int, second: int, cells: Sequence[str]) -> Grid:
    kept = [place for place in range(len(grid.header)) if place not in (first, second)]
    rows = [
        Row(row.number, [cell, *(row.cells[place] for place in kept)])
        for row, cell in zip(grid.rows, cells, strict=True)
    ]
    return Grid(["Roll" if any(grid.header) else "", *(grid.header[place] for place in kept)], rows)


def stacked(grid: Grid) -> Grid:
    """A table that is printed in halves or thirds, side by side, with each part moved under the one before."""
    total = len(grid.header)
    for width in range(2, total // 2 + 1):
        starts = range(0, total, width)
        headers = [grid.header[start : start + width] for start in starts]
        if total % width or any(any(header) and header != headers[0] for header in headers):
            continue
        parts = [Row(row.number, row.cells[start : start + width]) for start in starts for row in grid.rows]
        whole = Grid(headers[0], [row for row in parts if not all(map(is_blank, row.cells))])
        for place in (0, width - 1):
            columns = [_numbers(grid, start + place) for start in starts]
            # A fault in the numbers is named later. Here it is enough that each part has its own.
            if all(columns) and (in_sequence(_numbers(whole, place)) or (not place and _carry_on(columns))):
                return whole
    return grid


def _carry_on(columns: Sequence[Sequence[Numbers]]) -> bool:
    in_order = all(before.low <= after.low for column in columns for before, after in pairwise(column))
    carry_on = all(0 <= after[0].low - before[-1].high <= 2 for before, after in pairwise(columns))
    return in_order and carry_on


def dice_columns(grid: Grid) -> list[int]:
    places = [place for place in range(len(grid.header)) if _holds_figures(grid, place)]
    headed = [place for place in places if names_roll(grid.header[place])]
    sound = [place for place in places if in_sequence(_numbers(grid, place))]
    first = [0] if 0 in places and (not names_weight(grid.header[0]) or has_range(_numbers(grid, 0))) else []
    # Dice in a heading such as `Number (1d6)` may only say where the column's figures came from.
    if first and 0 in sound and 0 not in headed:
        headed = [place for place in headed if has_range(_numbers(grid, place)) or not _mentions_dice(grid, place)]
    if rolled := [place for place in headed if place in sound or is_dice(grid.header[place]) or not place]:
        return rolled
    if ranged := [place for place in sound if has_range(_numbers(grid, place))]:
        return first if first and 0 in sound and 0 not in ranged and not headed else ranged
    if headed or first:
        return first if 0 in sound else (headed or first)[:1]
    # With no heading, numbers that follow on or look like ranges can only be the rolls.
    unheaded = [place for place in places if not grid.header[place]]
    return [place for place in unheaded if place in sound or _has_ranges_or_dates(grid, place)][:1]


def _mentions_dice(grid: Grid, place: int) -> bool:
    return bool(dice_in(grid.header[place])) and not is_dice(grid.header[place])


def _has_ranges_or_dates(grid: Grid, place: int) -> bool:
    return has_range(_numbers(grid, place)) or any(map(is_date, grid.column(place)))


def _holds_figures(grid: Grid, place: int) -> bool:
    cells = [cell for cell in grid.column(place) if not is_blank(cell)]
    return bool(cells) and 2 * sum(map(is_figure, cells)) >= len(cells)


def _numbers(grid: Grid, place: int) -> list[Numbers]:
    return [each for each in read_column([cell for cell in grid.column(place) if not is_blank(cell)]) if each]


def chosen(grid: Grid, places: Sequence[int], dice: str | None) -> tuple[int, list[int], str | None]:
    """The column to roll on, the columns of its entries, and the `dice` option unless that was a heading."""
    others = [place for place in range(len(grid.header)) if place not in places]
    if all(grid.column(place) == grid.column(places[0]) for place in places):
        return places[0], others, dice
    picked = [place for place in places if dice and normalize_name(grid.header[place]) == normalize_name(dice)]
    if len(picked) == 1:
        dice = None
    else:
        picked = [place for place in places if dice and suits(dice, _numbers(grid, place))]
    if len(picked) != 1:
        raise _ask_which(grid, places)
    # Where tables stand side by side, each has the columns between its numbers and the next table's.
    start = next((place for place in others if place > picked[0]), 0)
    end = next((place for place in places if place > start), len(grid.header))
    is_first = not any(place < other < picked[0] for place in places for other in others)
    own = [place for place in others if (is_first or place >= start) and place < end]
    return picked[0], own if start else others, dice


def _ask_which(grid: Grid, places: Sequence[int]) -> Refusal:
    headings = [grid.header[place] for place in places]
    choices = [_dice_of(grid, place) for place in places]
    if "" in choices or len(set(choices)) < len(choices):
        choices = headings
    if "" in choices or len(set(map(normalize_name, choices))) < len(choices):
        return Refusal(t"There are {len(places)} columns of rolls. Delete all but one, or give each its own heading.")
    offers = [
        t"`{choice}` for {quote_input(heading)}" if heading and heading != choice else t"`{choice}`"
        for choice, heading in zip(choices, headings, strict=True)
    ]
    return ask_for_dice(
        t"There are {len(places)} columns of rolls. Set `dice` to {join_messages(' or ', offers)}.", *choices
    )


def _dice_of(grid: Grid, place: int) -> str:
    numbers = _numbers(grid, place)
    if not numbers:
        return ""
    named = [dice for dice in dice_in(grid.header[place]) if suits(dice, numbers)]
    return named[0] if named else dice_for(numbers) or ""
