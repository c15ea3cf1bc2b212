"""Test that a workbook is imported as a spreadsheet application displays it."""

import io

import pytest
from openpyxl import Workbook

from engine.errors import Refusal
from engine.importers.sheets.loader import parse_sheet_file
from engine.importers.sheets.number_formats import shown_number
from engine.importers.sheets.workbook import tabs
from engine.rules.house_rules import HouseRules


def build_workbook(*rows):
    """Return a workbook whose only tab contains `rows`."""
    workbook = Workbook()
    for row in rows:
        workbook.active.append(row)
    return workbook


def serialize_workbook(workbook):
    """Return `workbook` as the bytes of an XLSX file."""
    buffer = io.BytesIO()
    workbook.save(buffer)
    return buffer.getvalue()


def import_workbook(workbook):
    """Import the sheets in `workbook`."""
    return parse_sheet_file(serialize_workbook(workbook), HouseRules())


def test_what_is_hidden_is_left_out_and_listed_by_its_place():
    workbook = build_workbook(["Name", "HP", "Notes", "AC"], ["Al", 4, "a spy", 5], ["Lich", 40, None, 0])
    workbook.active.row_dimensions[3].hidden = workbook.active.column_dimensions["C"].hidden = True
    hidden_tab = workbook.create_sheet("Foes")
    hidden_tab.append(["Name", "HP"])
    hidden_tab.append(["Troll", 30])
    hidden_tab.sheet_state = "veryHidden"
    [imported] = import_workbook(workbook)
    assert (imported.sheet.name, imported.sheet.notes, imported.sheet.armour) == ("Al", "", 4)
    assert imported.skipped_lines == [
        "Hidden tab 'Foes'",
        "Hidden row 3 of tab 'Sheet'",
        "Hidden column C of tab 'Sheet'",
    ]
    assert tabs(serialize_workbook(workbook)) == {"Sheet": [["Name", "HP", "", "AC"], ["Al", "4", "", "5"], []]}


def test_a_hidden_npc_column_is_not_passed_over():
    workbook = build_workbook(["Name", "HP", "NPC"], ["Lich", 40, "yes"])
    workbook.active.column_dimensions["C"].hidden = True
    with pytest.raises(Refusal, match="Unhide"):
        import_workbook(workbook)


def test_a_merged_cell_counts_for_all_that_it_covers():
    workbook = build_workbook(
        ["The company"],
        ["Name", "Level", "Scores", None, "Weapons"],
        [None, None, "STR", "DEX"],
        ["Al", 2, 9, 10, "axe 1d6", "bow 1d6"],
        ["Bo", None, 11, 12],
    )
    for cell_range in ("A1:F1", "A2:A3", "B2:B3", "C2:D2", "E2:F3", "B4:B5"):
        workbook.active.merge_cells(cell_range)
    al, bo = (imported.sheet for imported in import_workbook(workbook))
    assert (al.name, al.level, al.scores, len(al.weapons)) == ("Al", 2, {"str": 9, "dex": 10}, 2)
    assert (bo.name, bo.level, bo.scores) == ("Bo", 2, {"str": 11, "dex": 12})


def test_one_heading_over_two_different_numbers_is_refused():
    workbook = build_workbook(["Name", "HP"], ["Al", 5, 8])
    workbook.active.merge_cells("B1:C1")
    with pytest.raises(Refusal, match=r"Row 2, column 3.*HP twice"):
        import_workbook(workbook)


@pytest.mark.parametrize(
    ("number", "number_format", "expected"),
    [
        (87, '0"%"', "87%"),
        (87, r"0\%", "87%"),
        (0.87, "0%", "87%"),
        (2, '0"-in-6"', "2-in-6"),
        (12.5, "0", "13"),
        (12.000000000000002, "General", "12"),
        (1200, "#,##0.0#", "1,200.0"),
        (5, "00", "05"),
        (1, "+0;-0;0", "+1"),
        (-1, "+0;[Red]-0;0", "-1"),
        (-1, "0_)", "-1"),
        (7, ";;;", ""),
        (0.5, "# ?/?", "0.5"),
    ],
)
def test_a_number_is_as_its_format_shows_it(number, number_format, expected):
    assert shown_number(number, number_format) == expected


def test_a_percent_sign_in_quotes_and_an_escaped_line_break():
    workbook = build_workbook(["Name", "Notes", "Climb"], ["Al", "Shy._x000D_\nTall.", 87])
    workbook.active["C2"].number_format = '0"%"'
    sheet = import_workbook(workbook)[0].sheet
    assert (sheet.notes, sheet.skills[0].value) == ("Shy.\nTall.", 87)


@pytest.mark.parametrize("rows", [[["Name", "HP"], ["=Z1", 4]], [["HP", 4], ["Name", "=Z1"]]])
def test_a_formula_with_no_result_is_no_name(rows):
    for parse in (import_workbook, lambda workbook: tabs(serialize_workbook(workbook))):
        with pytest.raises(Refusal, match=r"Row 2, column .* no result"):
            parse(build_workbook(*rows))


def test_a_character_to_each_tab():
    workbook = build_workbook(
        ["Name", "Al"], [], ["Ability", "Score", "Mod"], ["STR", 13, 1], [], ["HP", 4, None, "AC", 5]
    )
    second_tab = workbook.create_sheet("Bo")
    second_tab.append(["Name", "Bo"])
    second_tab.append(["HP", 6])
    workbook.create_sheet("Loot").append(["gems", 3])
    al, bo = import_workbook(workbook)
    assert (al.sheet.scores, al.sheet.hp, al.sheet.armour, bo.sheet.hp) == ({"str": 13}, 4, 4, 6)
    assert al.skipped_lines == ["1", "Tab 'Loot'"]
