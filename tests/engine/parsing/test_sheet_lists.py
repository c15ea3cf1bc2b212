"""Test typed and imported coins, gear, spells and saved rolls, and the terms of a server's own pack."""

import json

import pytest

from engine.errors import Refusal
from engine.importers.sheets.loader import parse_sheet_file, parse_sheet_text
from engine.models.inventory import InventoryItem, SavedRoll, Skill
from engine.models.sheet import Sheet
from engine.packs.loader import parse_pack
from engine.parsing.sheet_text.new_character import parse_new_character
from engine.parsing.sheet_text.statline import apply_stat_text, parse_edit_form
from engine.parsing.sheet_text.writer import diff_sheets, format_edit_form, to_csv, to_json
from engine.rules.house_rules import HouseRules

HOUSE_RULES = HouseRules()
WITCH_PACK = parse_pack('name = "W"\nextends = "bx"\nsaves.death.name = "doom"\nclasses.Witch.like = "Cleric"')
WITCH_RULES = HouseRules(armour_style="ascending", game="own", own_pack=WITCH_PACK)
ONE_SAVE_RULES = HouseRules(game="own", own_pack=parse_pack('name = "One"\nsaves.luck = {}'))
BASE_SHEET = Sheet(
    name="Al",
    coins={"gp": 20, "sp": 3},
    gear=(InventoryItem(name="Torch", count=6), InventoryItem(name="Chainmail", worn=True)),
    prepared=("Sleep",),
    rolls=(SavedRoll(name="sneak", dice="2d6+dex"),),
)


def import_single_sheet(source, house_rules=HOUSE_RULES):
    """Import `source`, which is text or a JSON value holding exactly one character, and return the result."""
    [imported] = parse_sheet_text(source if isinstance(source, str) else json.dumps(source), house_rules)
    return imported


@pytest.mark.parametrize(
    ("input_text", "removed_lines", "added_lines"),
    [
        ("xp 2,400, dead", [], ["XP 2400", "dead"]),
        ("50 gp", ["coins: 20 gp"], ["coins: 50 gp"]),
        ("coins: 20 gp, 5 cp, lore 14", [], ["skill lore 14", "coins: 5 cp"]),
        ("0 sp", ["coins: 3 sp"], []),
        ("gear: torch, chain", [], []),
        ("gear: 2 gold rings, potion of strength", [], ["gear: gold rings x2", "gear: potion of strength"]),
        ("gear: 10' pole, 3 cp, oil, hp 5", [], ["HP 5/5", "coins: 3 cp", "gear: Pole", "gear: Oil"]),
        ("gear: chain (not worn)", ["gear: Chainmail (worn)"], ["gear: Chainmail"]),
        ("spells: sleep x2, cure light", [], ["prepared: Sleep", "prepared: Cure Light Wounds"]),
        ("spells: 14", [], ["save spells 14"]),
        ("roll hit d20+str", [], ["roll hit d20+str"]),
        ("remove sneak, remove torches", ["roll sneak 2d6+dex", "gear: Torch x6"], []),
    ],
)
def test_typing_changes_only_what_it_names(input_text, removed_lines, added_lines):
    assert diff_sheets(BASE_SHEET, apply_stat_text(input_text, BASE_SHEET, HOUSE_RULES), HOUSE_RULES) == (
        removed_lines,
        added_lines,
    )


@pytest.mark.parametrize(
    "input_text",
    [
        *("+50 gp", "coins: 5 gpp", "100000001 gp", "gear: torch 6", "gear: rope hp 5", "gear: 0 rope", "save 14"),
        *("gear: rope, npv", "gear: -1 torch", "spells: slep", "spells: sleep x121", "roll d20 1d6", "roll a 1d6 fire"),
        pytest.param("gear: " + ", ".join(f"gem{number}" for number in range(59)), id="61 things"),
    ],
)
def test_what_is_unclear_or_too_much_is_refused(input_text):
    with pytest.raises(Refusal):
        apply_stat_text(input_text, BASE_SHEET, HOUSE_RULES)


@pytest.mark.parametrize("name", ["gold", "xp", "roll", "gear", "dead", "cast", "silver"])
def test_a_skill_keeps_a_name_that_is_now_a_label(name):
    sheet = BASE_SHEET.replace_fields(skills=(Skill(name=name, kind="score", value=14),))
    assert parse_edit_form(format_edit_form(sheet), sheet, HOUSE_RULES) == sheet
    assert [parse_sheet_file(serialize([sheet]), HOUSE_RULES)[0].sheet for serialize in (to_json, to_csv)] == [
        sheet,
        sheet,
    ]


@pytest.mark.parametrize(
    ("house_rules", "input_text", "saves"),
    [
        (WITCH_RULES, "save doom 12", {"death": 12}),
        (WITCH_RULES, "doom 12", {"death": 12}),
        (ONE_SAVE_RULES, "save 14", {"luck": 14}),
        (HOUSE_RULES, 'save "luck" 14', {"luck": 14}),
    ],
)
def test_a_save_is_kept_under_its_key(house_rules, input_text, saves):
    assert apply_stat_text(input_text, BASE_SHEET, house_rules).saves == saves


def test_a_packs_own_words():
    sheet = parse_new_character("Bree witch", "ac 15, doom 12", False, WITCH_RULES).sheet
    assert format_edit_form(sheet, WITCH_RULES) == "name: Bree\nclass: witch\nAC 15\nsave doom 12"
    assert import_single_sheet("Name,STR,Doom\nAl,9,12", WITCH_RULES).sheet.saves == {"death": 12}
    assert import_single_sheet("Name,STR,Save\nAl,9,12", ONE_SAVE_RULES).sheet.saves == {"luck": 12}


@pytest.mark.parametrize(
    "source",
    [
        'Name,STR,XP,GP,SP,Equipment,Spells\nAl,9,"8,000",20,3,"6 torches, chain (worn)",sleep',
        "Name: Al\nSTR 9\nXP: 8,000\nGold: 20gp, 3 sp\nEquipment:\n- Torches x6\n- Chain (worn)\n\nMemorized: Sleep",
        {"name": "Al", "str": 9, "xp": 8000, "money": {"gp": 20, "sp": 3}, "spells": ["sleep"]}
        | {"inventory": [{"name": "torch", "quantity": 6}, {"name": "chain", "equipped": True}]},
        {
            "name": "Al",
            "type": "character",
            "system": {"thac0": {}, "details": {"xp": {"value": 8000}}},
            "items": [
                {"name": "GP", "type": "item", "system": {"quantity": {"value": 20}}},
                {"name": "Silver pieces", "type": "item", "system": {"quantity": {"value": 3}}},
                {"name": "Torches", "type": "item", "system": {"quantity": {"value": 6, "max": 6}}},
                {"name": "Chain mail", "type": "armor", "system": {"equipped": True}},
                {"name": "Sleep", "type": "spell", "system": {"memorized": 1}},
            ],
        },
    ],
    ids=["CSV", "text", "JSON", "Foundry"],
)
def test_an_import_brings_them(source):
    sheet, skipped_lines, *_ = import_single_sheet(source)
    assert (sheet.xp, sheet.coins, sheet.gear, sheet.prepared, skipped_lines) == (
        8000,
        BASE_SHEET.coins,
        BASE_SHEET.gear,
        BASE_SHEET.prepared,
        [],
    )


def test_what_is_unclear_does_not_cost_the_character():
    sheet, skipped_lines, *_ = import_single_sheet("Name,STR,XP,GP,Gear,Retainer\nAl,9,lots,1.5,gem (50 gp),Bob")
    assert sheet == Sheet(name="Al", scores={"str": 9})
    assert skipped_lines == ["XP: lots", "GP: 1.5", "gem (50 gp)", "Retainer: Bob"]


@pytest.mark.parametrize("notes", ["", "a" * 1000], ids=["too many", "too long"])
def test_gear_past_a_limit_is_listed(notes):
    gear = ";".join(f"{'a' * 37}{number} (worn)" for number in range(70))
    sheet, skipped_lines, *_ = import_single_sheet(f"Name,STR,Gear,Notes\nAl,9,{gear},{notes}")
    assert len(sheet.gear) + len(skipped_lines) == 70 and 50 < len(sheet.gear) <= 60


def test_scores_by_two_letters():
    scores = import_single_sheet("ST: 9 IQ: 9 WS: 11 DX: 16 CN: 8 CH: 10").sheet.scores
    assert scores == {"str": 9, "int": 9, "wis": 11, "dex": 16, "con": 8, "cha": 10}


@pytest.mark.parametrize("source", [{"system": "Basic Fantasy", "ac": 11}, "Name: Al\nGame: BFRPG\nAC 11"])
def test_a_named_game_says_how_armour_counts(source):
    assert import_single_sheet(source).sheet.armour == 0


def test_a_weapon_with_no_room_among_the_gear_is_listed():
    item_lines = "".join(
        f"- Charm {first_letter}{second_letter}\n" for first_letter in "bdfgkj" for second_letter in "aeiouybdfg"
    )
    sheet, skipped_lines, *_ = import_single_sheet(f"Name: Al\nSTR 9\nEquipment:\n{item_lines}- Sword (1d8)")
    assert (len(sheet.gear), [weapon.name for weapon in sheet.weapons]) == (60, ["Sword"])
    assert skipped_lines == ["Sword, as gear"]
