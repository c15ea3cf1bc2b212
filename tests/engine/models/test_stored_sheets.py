"""Test that a stored sheet stays usable after the grammar or the limits change."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from pydantic import ValidationError

from engine.errors import Refusal
from engine.importers.sheets.loader import parse_sheet_file, parse_sheet_text
from engine.models.serialization import dump_sheet, load_sheet
from engine.models.sheet import Sheet
from engine.parsing.commands import check_words
from engine.parsing.sheet_text.statline import parse_edit_form, read_stats
from engine.parsing.sheet_text.writer import to_csv, to_json, to_text
from engine.rules.house_rules import HouseRules

HOUSE_RULES = HouseRules()


def apply_stats(text, sheet):
    """Return `sheet` with the stats in `text` applied."""
    return read_stats(text, HOUSE_RULES, sheet).applied_to(sheet)


def clear_phrase_caches():
    """Clear the check parser's caches, so that a patched keyword takes effect."""
    check_words.read_phrase.cache_clear()
    check_words._read_words.cache_clear()


@pytest.fixture
def torch_skill_sheet(monkeypatch):
    """Yield a sheet that was stored with a skill named torch before `/check` reserved that word."""
    stored_json = dump_sheet(apply_stats("hp 6, str 12, torch 2in6, sword 1d8", Sheet(name="Hob")))
    monkeypatch.setitem(check_words._KEYWORDS, "torch", ("tool", 1))
    clear_phrase_caches()
    yield load_sheet(stored_json)
    clear_phrase_caches()


def test_a_claimed_name_is_refused_on_the_way_in(torch_skill_sheet):
    with pytest.raises(Refusal, match="cannot be called 'torch'"):
        apply_stats("torch 2in6", Sheet(name="Al"))
    with pytest.raises(Refusal, match="cannot be called 'long torch'"):
        parse_edit_form(to_text(torch_skill_sheet) + "\nskill long torch 9", torch_skill_sheet, HOUSE_RULES)
    ability = {"name": "torch", "type": "ability", "system": {"roll": "1d6", "rollType": "below", "rollTarget": 2}}
    actor = {"name": "Al", "type": "character", "system": {"thac0": {"value": 19}}, "items": [ability]}
    for text in ("Name: Al\ntorch 2in6", "Name,STR,Skills\nAl,9,torch 2in6", json.dumps(actor)):
        [imported] = parse_sheet_text(text, HOUSE_RULES)
        assert not imported.sheet.skills and "torch" in imported.skipped_lines[0]


def test_a_sheet_with_a_claimed_name_can_be_changed(torch_skill_sheet):
    assert (
        torch_skill_sheet.replace_fields(hp=3).skills
        == apply_stats("str 9", torch_skill_sheet).skills
        == torch_skill_sheet.skills
    )
    assert apply_stats("torch 3in6", torch_skill_sheet).skills[0].value == 3
    assert apply_stats("remove torch", torch_skill_sheet).skills == ()
    assert parse_edit_form(to_text(torch_skill_sheet), torch_skill_sheet, HOUSE_RULES) == torch_skill_sheet


@pytest.mark.parametrize("serialize", [to_json, to_csv])
def test_a_sheet_with_a_claimed_name_imports_from_our_export(torch_skill_sheet, serialize):
    assert parse_sheet_file(serialize([torch_skill_sheet]), HOUSE_RULES)[0].sheet == torch_skill_sheet


def test_only_types_are_checked_on_loading():
    fields = {"name": "A" * 50, "level": 150, "weapons": [{"name": "whip", "damage": "one die"}]}
    sheet = load_sheet(json.dumps(fields))
    assert apply_stats("str 9", sheet).weapons[0].damage == "one die"
    assert parse_edit_form(to_text(sheet).partition("\n")[2], sheet, HOUSE_RULES) == sheet
    with pytest.raises(ValidationError):
        load_sheet('{"name": "Al", "level": "high"}')


@pytest.mark.parametrize(
    "fields",
    [
        {"name": "A" * 50},
        {"level": 150},
        {"scores": {"str": 99}},
        {"saves": {"death": 0}},
        {"armour": 99},
        {"hp": 3},
        {"notes": "a" * 1001},
        {"weapons": [{"name": "whip", "damage": "one die"}]},
        {"weapons": [{"name": "whip", "damage": "1d4", "to_hit": 99}]},
        {"skills": [{"name": "lore", "kind": "x-in-6", "value": 7}]},
        {"skills": [{"name": "lore", "kind": "score", "value": 7}] * 2},
        {"skills": [{"name": "a" * length, "kind": "score", "value": 7} for length in range(1, 32)]},
    ],
)
def test_an_export_is_held_to_the_limits(fields):
    with pytest.raises(Refusal):
        parse_sheet_text(json.dumps({"format": "tenfoot-sheets", "characters": [{"name": "Al"} | fields]}), HOUSE_RULES)


def test_rows_of_the_first_release_are_version_1():
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript((Path(__file__).parents[2] / "fixtures" / "database-v1.sql").read_text("utf-8"))
        rows = [row for (row,) in db.execute("SELECT sheet FROM characters")]
    assert len(rows) == 4
    for row in rows:
        assert json.loads(dump_sheet(load_sheet(row))) == {"version": 1, **json.loads(row)}


def test_a_newer_version_is_not_guessed_at():
    with pytest.raises(Refusal, match="newer Tenfoot"):
        load_sheet('{"version": 2, "name": "Al"}')
