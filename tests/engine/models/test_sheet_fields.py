"""Test that every field in `FIELDS` survives each serialization format and is validated."""

from pathlib import Path

import pytest

from engine.errors import Refusal
from engine.gameplay.characters.stats import get_stat
from engine.importers.sheets import party
from engine.importers.sheets.loader import parse_sheet_file, parse_sheet_text
from engine.models.fields import FlagField, Number, Text
from engine.models.serialization import dump_sheet, load_sheet
from engine.models.sheet import SHEET_FIELDS, Sheet
from engine.parsing.sheet_text.statline import parse_edit_form, read_stats
from engine.parsing.sheet_text.writer import CSV_COLUMNS, to_csv, to_json, to_text
from engine.rules.house_rules import HouseRules

HOUSE_RULES = HouseRules()
FIXTURES_DIRECTORY = Path(__file__).parents[2] / "fixtures" / "sheets"
SCALAR_FIELD_KEYS = [key for key, field in SHEET_FIELDS.items() if isinstance(field, Number | Text | FlagField)]
ROUND_TRIPS = {
    "form": lambda sheet: parse_edit_form(to_text(sheet), Sheet(name="Blank"), HOUSE_RULES),
    "JSON": lambda sheet: parse_sheet_file(to_json([sheet]), HOUSE_RULES)[0].sheet,
    "CSV": lambda sheet: parse_sheet_file(to_csv([sheet]), HOUSE_RULES)[0].sheet,
    "database": lambda sheet: load_sheet(dump_sheet(sheet)),
}


@pytest.fixture
def full_sheet():
    """Return a sheet in which every field has its example value."""
    return Sheet.from_input({key: field.example for key, field in SHEET_FIELDS.items() if field.example is not None})


@pytest.mark.parametrize("key", Sheet.model_fields)
def test_every_field_is_in_the_table_with_an_example(key):
    assert SHEET_FIELDS[key].example not in (None, SHEET_FIELDS[key].default)


@pytest.mark.parametrize("format_name", ROUND_TRIPS)
@pytest.mark.parametrize("key", SHEET_FIELDS)
def test_every_field_survives(full_sheet, key, format_name):
    assert getattr(ROUND_TRIPS[format_name](full_sheet), key) == SHEET_FIELDS[key].example


@pytest.mark.parametrize("key", SCALAR_FIELD_KEYS)
def test_a_plain_field_is_found_by_its_label(key):
    field = SHEET_FIELDS[key]
    value = "yes" if isinstance(field, FlagField) else field.example
    parsed_sheet = read_stats(f"lore 14 {field.label} {value}, wis 9", HOUSE_RULES).new_sheet("Al")
    [imported] = parse_sheet_text(f"STR,DEX,{field.label.upper()}\n9,9,{value}\n8,8,{value}", HOUSE_RULES)[1:]
    assert getattr(parsed_sheet, key) == getattr(imported.sheet, key) == field.example


@pytest.mark.parametrize("key", [key for key in SCALAR_FIELD_KEYS if isinstance(SHEET_FIELDS[key], Number)])
def test_a_number_is_held_to_its_range(full_sheet, key):
    for number in (SHEET_FIELDS[key].low - 1, SHEET_FIELDS[key].high + 1):
        with pytest.raises(Refusal, match=SHEET_FIELDS[key].label):
            full_sheet.replace_fields(**{key: number})


@pytest.mark.parametrize("key", sorted(SHEET_FIELDS.keys() - {"name", "max_hp", "npc"}))
def test_deleting_a_line_of_the_form_removes_that_alone(full_sheet, key):
    deleted_lines = "\n".join(SHEET_FIELDS[key].format_lines(full_sheet, str)).splitlines()
    text = "\n".join(line for line in to_text(full_sheet).splitlines() if line.replace('"', "") not in deleted_lines)
    cleared_fields = {key: SHEET_FIELDS[key].default}
    if key == "hp":
        cleared_fields["max_hp"] = None
    assert parse_edit_form(text, full_sheet, HOUSE_RULES) == full_sheet.replace_fields(**cleared_fields)


def test_the_form_keeps_the_name_and_whatever_it_does_not_hold():
    class ExtendedSheet(Sheet):
        """A sheet with a field that the edit modal does not show."""

        wounds: int = 0

    assert parse_edit_form("str 9", ExtendedSheet(name="Al", level=2, wounds=3), HOUSE_RULES) == ExtendedSheet(
        name="Al", scores={"str": 9}, wounds=3
    )


def test_the_first_csv_imports_equal():
    """Compare the frozen fixtures. Never edit them: users keep their exports."""
    assert parse_sheet_file((FIXTURES_DIRECTORY / "export-v1.csv").read_bytes(), HOUSE_RULES) == parse_sheet_file(
        (FIXTURES_DIRECTORY / "export-v1.json").read_bytes(), HOUSE_RULES
    )


def test_the_second_exports_import_equal():
    """Compare the frozen version 2 fixtures. Never edit them either."""
    from_csv, from_json = (
        parse_sheet_file((FIXTURES_DIRECTORY / f"export-v2.{extension}").read_bytes(), HOUSE_RULES)
        for extension in ("csv", "json")
    )
    assert from_csv == from_json
    sheet = from_json[0].sheet
    assert (sheet.xp, sheet.coins, sheet.saves) == (2400, {"gp": 120, "marks": 3}, {"death": 13, "luck": 9})
    assert (sheet.gear[0].count, sheet.gear[1].worn, sheet.rolls[0].dice) == (6, True, "2d6+dex")
    assert (sheet.prepared, sheet.cast, sheet.retainer) == (("Sleep", "Web", "Sleep"), ("Sleep",), True)


def test_the_first_csv_is_still_ours_once_there_are_more_columns(monkeypatch):
    monkeypatch.setattr(party, "CSV_COLUMNS", [*CSV_COLUMNS, "Wounds"])
    assert parse_sheet_file((FIXTURES_DIRECTORY / "export-v1.csv").read_bytes(), HOUSE_RULES)[-1].sheet == Sheet(
        name="Nobody"
    )


@pytest.mark.parametrize("save_name", ["poison", "save poison", "save vs poison", "poison save"])
def test_a_missing_save_goes_by_the_name_it_was_asked_for(save_name):
    with pytest.raises(Refusal) as exc_info:
        get_stat(Sheet(name="Al"), save_name, HOUSE_RULES.pack)
    assert str(exc_info.value).startswith("Al has no poison save. Add it with `/sheet set poison save` and then")
    assert get_stat(read_stats("poison save 11", HOUSE_RULES).new_sheet("Al"), save_name, HOUSE_RULES.pack).rating == 11
