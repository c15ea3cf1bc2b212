"""A party in a grid of cells, with a character to each row or to each column."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

from engine.abilities import ABILITIES
from engine.errors import Refusal
from engine.importers.sheets.cells import FAILED_FORMULA, read_cell
from engine.importers.sheets.imported import MOST_SHEETS, ImportedSheet, check_count, finished, located
from engine.models.list_fields import OTHER_SAVES
from engine.models.vocabulary import SAVES
from engine.parsing.sheet_text.changes import SheetPatch
from engine.parsing.sheet_text.grammar import CORE_STAT
from engine.parsing.sheet_text.headings import (
    LONGEST_HEADING,
    column_label,
    column_labels,
    is_header,
    weapon_columns,
    weapons_with_damage,
    with_pack_labels,
)
from engine.parsing.sheet_text.npc_word import says_npcs
from engine.parsing.sheet_text.parser import SheetParserState
from engine.parsing.sheet_text.writer import CSV_COLUMNS, MAX_SHEET_TEXT_LENGTH
from engine.rules.armour import UNARMOURED_DESCENDING_AC
from engine.rules.armour_notation import parse_armour
from engine.rules.house_rules import HouseRules
from engine.text.normalization import collapse_whitespace, normalize_name, quote_input, truncate_text

MOST_ROWS = 2000  # blank ones too
MOST_COLUMNS = 250
MOST_TITLE_ROWS = 30
MOST_LISTED = 2 * MAX_SHEET_TEXT_LENGTH  # in all of a character's cells of skills and weapons
# Every release's CSV has these columns, and may have more of today's.
_FIRST_COLUMNS = {
    *("Name", "Class", "Level", "STR", "INT", "WIS", "DEX", "CON", "CHA", "HP", "Max HP", "AC", "Attack"),
    *(f"Save {save}" for save in SAVES),
    *("Skills", "Weapons", "NPC", "Notes"),
}
_READ_AS_CLAUSES = ("skills", "weapons", "rolls", OTHER_SAVES)
_SUMMARY = re.compile(r"(?:grand |party |sub-?)?(?:totals?|sum|averages?|avg|mean):?|#.*")

Grid = list[list[str]]


class _Party(NamedTuple):
    lines: Grid  # the rows, or the columns if the characters stand in those
    header: int
    in_columns: bool

    @property
    def headings(self) -> list[str]:
        return self.lines[self.header]

    @property
    def is_our_export(self) -> bool:
        return _FIRST_COLUMNS <= set(self.headings) <= set(CSV_COLUMNS)

    def place(self, line: int, field: int | None = None) -> str:
        along, across = ("Column", "row") if self.in_columns else ("Row", "column")
        if field is None:
            return f"{along} {line + 1}"
        return f"{along} {line + 1}, {across} {field + 1} ({quote_input(self.headings[field])})"


class _Columns(NamedTuple):
    headings: list[str]
    labels: list[str | None]
    weapons: dict[int, int]  # for a column of weapons, that of their damage


def grid_of(rows: Iterable[Sequence[str]]) -> Grid:
    grid: Grid = []
    for number, row in enumerate(rows, 1):
        if number > MOST_ROWS and not any(row):
            continue
        cells = [cell.strip() for cell in row[: MOST_COLUMNS + 1]]
        while cells and not cells[-1]:
            cells.pop()
        if len(cells) > MOST_COLUMNS or any(row[MOST_COLUMNS + 1 :]) or (cells and number > MOST_ROWS):
            raise Refusal(t"A table of characters has at most {MOST_ROWS:,} rows and {MOST_COLUMNS} columns.")
        if number <= MOST_ROWS:
            grid.append(cells)
    return grid


def headings_found(grid: Grid) -> int:
    party = _find(grid)
    return sum(map(bool, column_labels(party.headings))) if party else 0


def read(grid: Grid, house: HouseRules, aligned: bool = False) -> list[ImportedSheet]:
    """Nothing, if the grid is not a party. Where cells are only `aligned` with spaces, none may be missing."""
    party = _find(grid)
    if not party:
        return []
    characters, others = _sort_lines(party)
    labels = _labels(party, characters)
    if _is_one_sheet(party, labels, characters, others):
        return []
    if not characters:
        raise Refusal(t"That table has headings, but no characters.")
    check_count(len(characters))
    house = _with_armour_style(house, party, labels, characters)
    # A heading is repeated with every cell that is left out under it, so a long one is cut here, once.
    headings = [truncate_text(collapse_whitespace(heading), LONGEST_HEADING + 1) for heading in party.headings]
    weapons = {} if party.is_our_export else weapon_columns(headings)
    labels = ["weapons" if field in weapons else label for field, label in enumerate(labels)]
    if not party.is_our_export:
        labels = with_pack_labels(headings, labels, house.pack)
    columns = _Columns(headings, labels, weapons)
    # A title such as "NPCs" holds for everyone under it.
    npcs_from = min((line for line in others if _is_npc_title(party.lines[line])), default=len(party.lines))
    imported = []
    for line in characters:
        changes = _read_character(party, columns, line, house, aligned)
        if line > npcs_from and "npc" not in labels:
            changes.fields["npc"] = True
        with located(party.place(line)):
            imported.append(finished(changes, party.is_our_export))
    outside = SheetPatch()
    for line in others:
        outside.record_skipped_line(f"{party.place(line)}: {' '.join(party.lines[line])}")
    imported[0].skipped_lines.extend(outside.skipped_lines)
    return imported


def _find(grid: Grid) -> _Party | None:
    for header, row in enumerate(grid[:MOST_TITLE_ROWS]):
        below = next(filter(None, grid[header + 1 : header + 3]), [])
        if is_header(row, below):
            # Headings may take two rows, of which the upper only groups the lower.
            labels, lower_labels = (set(filter(None, column_labels(cells))) for cells in (row, below))
            is_upper = is_header(below) and labels < lower_labels and below is grid[header + 1]
            return _Party(grid, header + is_upper, in_columns=False)
    for row in grid[:MOST_TITLE_ROWS]:
        first, *names = [cell for cell in row if cell] or [""]
        if len(names) > 1 and column_label(first) == "name" and not any(map(column_label, names)):
            columns = [list(column) for column in zip_longest(*grid, fillvalue="")]
            return _Party(columns, row.index(first), in_columns=True) if is_header(columns[row.index(first)]) else None
    return None


def _sort_lines(party: _Party) -> tuple[list[int], list[int]]:
    """Those that are characters, and those that are titles, totals or remarks."""
    ours = party.is_our_export  # in which a character may have only a name, and may be called Total
    characters: list[int] = []
    others: list[int] = []
    for line, cells in enumerate(party.lines):
        if not any(cells) or cells == party.headings:
            continue
        if line > party.header and (ours or not _is_remark(cells)):
            characters.append(line)
        else:
            others.append(line)
    return characters, others


def _is_remark(cells: list[str]) -> bool:
    first, *rest = filter(None, cells)
    is_units = not cells[0] and not any(re.match(r"[-+]?\d", cell) for cell in cells)
    if rest and FAILED_FORMULA.fullmatch(first):
        return False
    return not rest or is_units or bool(_SUMMARY.fullmatch(normalize_name(first[:LONGEST_HEADING])))


def _is_npc_title(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell]
    return len(filled) == 1 and len(filled[0]) <= LONGEST_HEADING and says_npcs(filled[0])


def _labels(party: _Party, characters: list[int]) -> list[str | None]:
    labels = column_labels(party.headings)
    firsts = [party.lines[line][0] for line in characters]
    # Under a heading such as "Hero" or "Player", or under none, a first column of words is still the names.
    if "name" not in labels and not labels[0] and firsts and all(re.search(r"[^\W\d]", cell) for cell in firsts):
        labels[0] = "name"
    return labels


def _is_one_sheet(party: _Party, labels: list[str | None], characters: list[int], others: list[int]) -> bool:
    """A single sheet may set some of its stats out as small tables, each with a header."""
    below = [party.lines[line] for line in characters]
    if party.is_our_export:
        return False
    has_own_stats = [
        line for line in others if CORE_STAT.match(" ".join(party.lines[line][:2]).strip()[:LONGEST_HEADING])
    ]
    is_about_stats = bool({"hp", "ac", *ABILITIES} & set(labels))
    if has_own_stats and (has_own_stats[0] < party.header or not is_about_stats):
        return True
    if any(is_header(cells) and column_labels(cells) != labels for cells in below[:MOST_SHEETS]):
        return True
    if "name" not in labels:
        return len(below) < 2 or any(len(cells) != len(labels) for cells in below)
    return len(below) == 1 and bool(others) and "str" not in labels


def _with_armour_style(house: HouseRules, party: _Party, labels: list[str | None], characters: list[int]) -> HouseRules:
    """AC 12 could be either style, but not in a column that also has AC 16."""
    if "ac" not in labels:
        return house
    field = labels.index("ac")
    cells = [
        cell
        for line in characters
        for cell in party.lines[line][field : field + 1]
        if len(cell) <= MAX_SHEET_TEXT_LENGTH
    ]
    descending, ascending = replace(house, armour_style="descending"), replace(house, armour_style="ascending")
    evident = set()
    for cell in cells:
        with suppress(ValueError):  # reported with its place, once the cell is read
            armour = parse_armour(cell, descending)
            if armour == parse_armour(cell, ascending):
                evident.add(descending if armour == UNARMOURED_DESCENDING_AC - int(cell) else ascending)
    return evident.pop() if len(evident) == 1 else house


def _read_character(party: _Party, columns: _Columns, line: int, house: HouseRules, aligned: bool) -> SheetPatch:
    headings, labels, weapons = columns
    cells, reading = list(party.lines[line]), SheetParserState(house, exported=party.is_our_export)
    if len(cells) > len(labels) or (aligned and len(cells) < len(labels)):
        raise Refusal(
            t"{party.place(line)} has {len(cells)} cells under {len(labels)} headings, so I can't tell which is which. "
            t"Give every cell a heading, and put quotation marks around any that has a comma in it."
        )
    for weapon, damage in weapons.items():
        if damage < len(cells) and cells[weapon] and cells[damage]:
            cells[weapon], cells[damage] = weapons_with_damage(cells[weapon], cells[damage]), ""
    listed = [cell for cell, label in zip(cells, labels, strict=False) if label in _READ_AS_CLAUSES]
    if sum(map(len, listed)) > MOST_LISTED:
        raise Refusal(t"{party.place(line)} has more than {MOST_LISTED:,} characters of skills and weapons.")
    for field, cell in enumerate(cells):
        try:
            if cell:
                read_cell(reading, labels[field], headings[field], cell)
        except Refusal as refusal:  # not `located`, which would word the place of every good cell too
            raise Refusal(t"{party.place(line, field)}: {refusal.detailed_message}") from None
    return reading.changes
