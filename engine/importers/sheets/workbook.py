"""A party, or one character, in an Excel workbook."""

import io
import re
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.utils import get_column_letter
from openpyxl.utils.escape import unescape

from engine.errors import Refusal
from engine.importers.sheets import party, printed
from engine.importers.sheets.cells import NO_RESULT, UNCALCULATED
from engine.importers.sheets.imported import ImportedSheet, check_count, located
from engine.importers.sheets.number_formats import shown_number
from engine.importers.sheets.tab_layout import Layout, read_layout, with_merged_filled
from engine.parsing.sheet_text.clauses import check_lines
from engine.parsing.sheet_text.grammar import CORE_STAT
from engine.parsing.sheet_text.headings import LONGEST_HEADING, column_label
from engine.parsing.sheet_text.lines import row_line, tidied
from engine.parsing.sheet_text.npc_word import is_npc_like, says_npcs
from engine.rules.house_rules import HouseRules
from engine.text.normalization import collapse_whitespace, quote_input

MOST_INFLATED_BYTES = 3_000_000
MOST_TABS = 20
MOST_CELLS = 60_000
MOST_TAB_TEXT = 4_000_000  # bytes, as much as a CSV can hold

_TOO_MANY_CELLS = t"A tab has at most {MOST_CELLS:,} cells, counting blank ones. Save the party as CSV."
_CELL = re.compile(rb"<c[ >/]")
_STRING_NUMBER = re.compile(rb' t="s"[^<]{0,99}<v>(\d{1,9})')


class _Tab(NamedTuple):
    cells: party.Grid  # a merged cell is in its first place only
    filled: party.Grid  # and here in all of them
    hidden: list[str]  # what was left out for that reason, by its place alone


def read(data: bytes, house: HouseRules) -> list[ImportedSheet]:
    shown, hidden = _load(data)
    found: dict[str, list[ImportedSheet]] = {}
    for title, tab in shown.items():
        with located(f"Tab {quote_input(title)}"):
            if characters := party.read(tab.filled, house):
                found[title] = characters
        check_count(sum(map(len, found.values())))
    found = found or _one_to_a_tab(shown, house, any_hidden=bool(hidden))
    imported = [_as_npc(each) if says_npcs(title) else each for title in found for each in found[title]]
    check_count(len(imported))
    unread = [f"Tab {quote_input(title)}" for title in shown if title not in found]
    # First, since only so much of what was left out is listed.
    imported[0].skipped_lines[:0] = hidden + [place for title in found for place in shown[title].hidden]
    imported[0].skipped_lines.extend(unread)
    return imported


def tabs(data: bytes) -> dict[str, party.Grid]:
    """The visible tabs that have anything in them, as shown. A hidden row or column is blank, so numbers agree."""
    shown, _ = _load(data)
    for title, tab in shown.items():
        _require_calculated(title, tab)
    return {title: tab.filled for title, tab in shown.items()}


def _one_to_a_tab(shown: dict[str, _Tab], house: HouseRules, any_hidden: bool) -> dict[str, list[ImportedSheet]]:
    """Each tab with stats on it is a sheet. If none has any, the first is read for what it may have."""
    if not shown and any_hidden:
        raise Refusal(t"Everything in that workbook is hidden. Unhide the characters, and send it again.")
    titles = [title for title, tab in shown.items() if _has_stats(tab.cells)] or list(shown)[:1]
    printed.check_length(sum(len(cell) + 1 for title in titles for row in shown[title].cells for cell in row if cell))
    found = {}
    for title in titles:
        _require_calculated(title, shown[title])
        lines = [
            row_line(number, list(map(collapse_whitespace, row))) for number, row in enumerate(shown[title].cells, 1)
        ]
        texts = [line.text for line in lines]
        with located(f"Tab {quote_input(title)}"):
            check_lines("\n".join(texts))
            found[title] = printed.read_sheets(tidied(lines, texts), house)
    return found or {"": printed.read("", house)}


def _has_stats(grid: party.Grid) -> bool:
    return any(column_label(cell) in ("str", "hp") or CORE_STAT.match(cell) for row in grid for cell in row if cell)


def _as_npc(character: ImportedSheet) -> ImportedSheet:
    return character._replace(sheet=character.sheet.replace_fields(npc=True))


def _require_calculated(title: str, tab: _Tab) -> None:
    for number, row in enumerate(tab.cells, 1):
        if UNCALCULATED in row:
            raise Refusal(t"Tab {quote_input(title)}: Row {number}, column {row.index(UNCALCULATED) + 1}: {NO_RESULT}")


def _load(data: bytes) -> tuple[dict[str, _Tab], list[str]]:
    """The visible tabs that have anything to show, and the places of the others that hide something."""
    try:
        _check_size(ZipFile(io.BytesIO(data)))
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            sheets = load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False).worksheets
            visible = {sheet.title: _read_tab(sheet) for sheet in sheets if sheet.sheet_state == "visible"}
    except Refusal, MemoryError:
        raise
    except Exception as error:  # a damaged workbook can make openpyxl raise nearly anything
        raise Refusal(t"That is not a workbook that I can open. Save it as .xlsx or CSV.") from error
    shown = {title: tab for title, tab in visible.items() if any(tab.cells)}
    hidden = [f"Hidden tab {quote_input(sheet.title)}" for sheet in sheets if sheet.title not in visible]
    return shown, hidden + [place for title, tab in visible.items() if title not in shown for place in tab.hidden]


def _read_tab(sheet: Any) -> _Tab:
    with sheet._get_source() as xml:  # openpyxl has no public way to a streamed tab's layout
        layout = read_layout(xml)
    grid = party.grid_of(_rows(sheet, layout))
    rows = [row for row in sorted(layout.hidden_rows) if 0 <= row < len(grid) and grid[row]]
    columns = sorted(layout.hidden_columns & {column for row in grid for column, cell in enumerate(row) if cell})
    _require_npc_marks_shown(sheet.title, grid, layout)
    places = [f"row {row + 1}" for row in rows] + [f"column {get_column_letter(column + 1)}" for column in columns]
    hidden = [f"Hidden {place} of tab {quote_input(sheet.title)}" for place in places]
    return _Tab(_visible(grid, layout), _visible(with_merged_filled(grid, layout), layout), hidden)


def _visible(grid: party.Grid, layout: Layout) -> party.Grid:
    return party.grid_of(
        []
        if number in layout.hidden_rows
        else ["" if at in layout.hidden_columns else cell for at, cell in enumerate(row)]
        for number, row in enumerate(grid)
    )


def _require_npc_marks_shown(title: str, grid: party.Grid, layout: Layout) -> None:
    """Leaving out a hidden NPC column would make its characters public."""
    for number, row in enumerate(grid):
        if number in layout.hidden_rows:
            hidden = [cell for cell in row if cell][:1]  # its heading, if the characters stand in columns
        else:
            hidden = [cell for column, cell in enumerate(row) if column in layout.hidden_columns]
        if any(len(cell) <= LONGEST_HEADING and (is_npc_like(cell) or column_label(cell) == "npc") for cell in hidden):
            raise Refusal(t"Tab {quote_input(title)}: a hidden cell in row {number + 1} says who is an NPC. Unhide it.")


def _check_size(archive: ZipFile) -> None:
    """From the bytes, since openpyxl would take a second to come to the same refusal."""
    members = archive.infolist()
    if sum(member.file_size for member in members) > MOST_INFLATED_BYTES:
        raise Refusal(t"That file unpacks past the limit of {MOST_INFLATED_BYTES // 10**6} MB. Save it as CSV.")
    # Each is read no further than its stated size. One that understates it then fails its checksum.
    parts = {member.filename: archive.open(member).read(member.file_size + 1) for member in members}
    if len(parts.get("xl/workbook.xml", b"").split(b"<sheet ")) - 1 > MOST_TABS:
        raise Refusal(t"A workbook has at most {MOST_TABS} tabs. Save the party's tab as CSV.")
    # A string is stored once, however many cells show it.
    lengths = dict(enumerate(map(len, parts.get("xl/sharedStrings.xml", b"").split(b"<si")[1:])))
    for part in parts.values():
        if len(_CELL.findall(part)) > MOST_CELLS:
            raise Refusal(_TOO_MANY_CELLS)
        if sum(lengths.get(int(number), 0) for number in _STRING_NUMBER.findall(part)) > MOST_TAB_TEXT:
            raise Refusal(t"A tab's cells hold at most {MOST_TAB_TEXT // 10**6} MB of text. Save the party as CSV.")


def _rows(sheet: Any, layout: Layout) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some programs write the wrong ones
    seen = 0
    for row, cells in enumerate(sheet.iter_rows()):
        seen += len(cells) or 1
        if seen > MOST_CELLS:
            raise Refusal(_TOO_MANY_CELLS)
        yield [UNCALCULATED if (row, at) in layout.uncalculated else _shown(cell) for at, cell in enumerate(cells)]


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return shown_number(value, cell.number_format)
    if isinstance(value, str) and "_x" in value:  # such as _x000D_, which may also spell half of a surrogate pair
        return unescape(value).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return str(value)
