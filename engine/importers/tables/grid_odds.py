"""Reads a grid by whichever of its columns gives the odds."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from engine.dice.ranges import format_single_die
from engine.errors import Refusal
from engine.importers.tables.dice_columns import chosen, dice_columns, is_blank, merged_pair, stacked
from engine.importers.tables.draft import TOO_LARGE, Draft, ask_for_dice, made_a_date, no_number
from engine.importers.tables.fitting import count_of_results
from engine.importers.tables.grid import Grid, Row
from engine.importers.tables.headings import dice_in, names_roll, names_weight
from engine.importers.tables.numbers import follows, has_range, is_date, is_figure, read_column, read_numbers
from engine.importers.tables.weights import numbers_for
from engine.tables.columns import format_entry_text, make_distinct_headings
from engine.tables.table import MAX_ENTRY_COUNT
from engine.text.normalization import quote_input


def draft_of(grid: Grid, dice: str | None) -> Draft:
    grid, notes = _without_notes(grid)
    if len(grid.rows) > MAX_ENTRY_COUNT:
        raise Refusal(TOO_LARGE)
    if not grid.rows:
        return Draft([])
    grid = stacked(merged_pair(grid))
    places, weights = dice_columns(grid), _first(grid, names_weight)
    if places and (weights in (None, *places) or dice or _outranks_weights(grid, places[0], weights)):
        draft = _numbered(grid, places, dice)
    elif weights is not None and any(map(str.isdigit, "".join(grid.column(weights)))):
        draft = _with_texts(grid, [place for place in range(len(grid.header)) if place != weights], dice)
        sign = "%" if "%" in grid.header[weights] and "%" not in "".join(grid.column(weights)) else ""
        draft.numbers = numbers_for([(row.number, row.cells[weights] + sign) for row in grid.rows])
    else:
        draft = _unnumbered(grid, dice)
    draft.left_out += notes
    return draft


def _first(grid: Grid, names: Callable[[str], bool]) -> int | None:
    return next((place for place, heading in enumerate(grid.header) if names(heading)), None)


def _without_notes(grid: Grid) -> tuple[Grid, list[str]]:
    """Takes out subheadings and footnotes: rows with words where the others have figures, and nothing else."""
    wide = [row for row in grid.rows if row.filled > 1]
    has_figures = 2 * sum(any(map(is_figure, row.cells)) for row in wide) > len(wide)
    starts_with_figures = 2 * sum(is_figure(row.cells[0]) for row in wide) > len(wide)
    last = max((place for place, row in enumerate(grid.rows) if any(map(is_figure, row.cells))), default=0)
    rows, notes, ended = [], [], False
    for place, row in enumerate(grid.rows):
        ended = ended or (has_figures and place > last and row.after_blank)
        is_note = starts_with_figures and row.filled == 1 and bool(row.cells[0]) and not row.cells[0][0].isdigit()
        is_total = has_figures and place >= last and row.cells[0].casefold().rstrip(":") in ("total", "sum")
        if ended or is_total or (is_note and not is_figure(row.text)):
            notes.append(row.text)
        else:
            rows.append(row)
    return grid._replace(rows=rows), notes


def _outranks_weights(grid: Grid, place: int, weights: int | None) -> bool:
    """Beside dice, `Weight` is what a thing weighs. Beside a mere count of the rows, it could be either."""
    numbers = [each for each in read_column(grid.column(place)) if each]
    if weights is None or names_roll(grid.header[place]) or has_range(numbers):
        return True
    if not all(map(is_figure, grid.column(weights))):
        return True
    raise ask_for_dice(
        t"The odds could be in the numbers or in {quote_input(grid.header[weights])}. "
        t"Set `dice` to `{format_single_die(len(grid.rows))}` to roll on the numbers, or delete their column to use "
        t"the other.",
        format_single_die(len(grid.rows)),
    )


def _numbered(grid: Grid, places: Sequence[int], dice: str | None) -> Draft:
    place, text_places, dice = chosen(grid, places, dice)
    skipped = [row for row in grid.rows if len(places) > 1 and is_blank(row.cells[place])]
    grid = grid._replace(rows=[row for row in grid.rows if len(places) == 1 or not is_blank(row.cells[place])])
    named = dice_in(grid.header[place])
    draft = _with_texts(grid, text_places, dice or (named[0] if len(named) == 1 else None))
    draft.left_out += [format_entry_text((), [row.cells[each] for each in text_places]) for row in skipped]
    draft.numbers = []
    for row, numbers in zip(grid.rows, read_column(grid.column(place)), strict=True):
        if is_date(row.cells[place]):
            raise made_a_date(row.number, row.cells[place])
        if not numbers:
            raise no_number(row.number, row.text)
        draft.numbers.append(numbers)
    return draft


def _with_texts(grid: Grid, places: Sequence[int], dice: str | None) -> Draft:
    empty = [place for place in places if not any(grid.column(place))]
    places = [place for place in places if place not in empty]
    headings = make_distinct_headings([grid.header[place] for place in places])
    texts = [format_entry_text(headings, [row.cells[place] for place in places]) for row in grid.rows]
    unused = [grid.header[place] for place in empty] if headings else [Row(0, grid.header).text]
    return Draft(texts, None, dice, headings, unused)


def _unnumbered(grid: Grid, dice: str | None) -> Draft:
    places, rows = range(len(grid.header)), len(grid.rows)
    for row in grid.rows:
        ranges = [each for each in map(read_numbers, row.cells) if each and each.low < each.high]
        if any(first.low == 1 and follows(first, second) for first, second in pairwise(ranges)):
            raise Refusal(
                t"Line {row.number}: the rolls run along the row, so each row is a table of its own. "
                t"Write one of them with an entry to a line, as in `1-3 goblins`."
            )
    if any(grid.header):
        return _with_texts(grid, places, dice)
    wanted = count_of_results(dice)
    if wanted == rows:
        return _with_texts(grid, places, dice)
    if any(all(map(is_figure, grid.column(place))) for place in places):
        raise ask_for_dice(
            t"One column is numbers, with no heading to say what they are. If they are the odds, "
            t"add a header row such as `Result,Weight`. "
            t"If every row is as likely, set `dice` to `{format_single_die(rows)}`.",
            format_single_die(rows),
        )
    if grid.may_hide_header:
        if wanted == rows - 1:
            return _with_texts(Grid(grid.rows[0].cells, grid.rows[1:]), places, dice)
        raise ask_for_dice(
            t"Is {quote_input(grid.rows[0].text)} a header or an entry? "
            t"Set `dice` to `{format_single_die(rows - 1)}` for a header, or to `{format_single_die(rows)}` for an "
            t"entry.",
            format_single_die(rows - 1),
            format_single_die(rows),
        )
    cells = [cell for row in grid.rows for cell in row.cells if cell]
    if wanted == len(cells):
        return Draft(cells, dice=dice)
    raise ask_for_dice(
        t"With no numbers or headings, an entry could be a row or a cell. "
        t"Set `dice` to `{format_single_die(rows)}` for rows, or to `{format_single_die(len(cells))}` for cells.",
        format_single_die(rows),
        format_single_die(len(cells)),
    )
