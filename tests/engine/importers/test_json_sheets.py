"""Test importing JSON: Foundry actors, each of the generator's systems, and objects with plain keys."""

import json
from pathlib import Path

import pytest

from engine.errors import Refusal
from engine.importers.sheets.loader import parse_sheet_text
from engine.parsing.sheet_text.statline import read_stats
from engine.rules.house_rules import HouseRules

FIXTURES_DIRECTORY = Path(__file__).parents[2] / "fixtures" / "sheets"
HOUSE_RULES = HouseRules()


def import_document(document):
    """Import `document` as JSON, and return the first result."""
    return parse_sheet_text(json.dumps(document), HOUSE_RULES)[0]


def parse_sheet(text):
    """Return a new sheet named Al with the stats in `text`."""
    return read_stats(text, HOUSE_RULES).new_sheet("Al")


def build_foundry_actor(actor_type, items=(), **system):
    """Build a Foundry actor document of type `actor_type`."""
    return {"name": "Al", "type": actor_type, "system": {"thac0": {"value": 19}, **system}, "items": list(items)}


def test_a_foundry_weapon_has_its_bonus_in_the_damage_and_a_count_of_attacks():
    claw = {"name": "Claw", "type": "weapon", "system": {"damage": "1d4+1", "bonus": 2, "counter": {"max": 2}}}
    assert (
        import_document(build_foundry_actor("monster", [claw])).sheet.weapons
        == parse_sheet("Claw 1d4+3 hit +2 (2 attacks)").weapons
    )


@pytest.mark.parametrize(("ac", "aac"), [(1, 0), (0, 1), (1, 1)])
def test_foundry_armour_is_tweaked_in_either_style(ac, aac):
    mail = {"type": "armor", "system": {"equipped": True, "ac": {"value": 9}, "aac": {"value": 14}}}
    shield = {"type": "armor", "system": {"equipped": True, "type": "shield", "ac": {"value": 1}, "aac": {"value": 1}}}
    assert (
        import_document(build_foundry_actor("character", [mail, shield], ac={"mod": ac}, aac={"mod": aac})).sheet.armour
        == 6
    )


def test_a_foundry_monster_that_is_always_hit_has_no_ac():
    imported = import_document(build_foundry_actor("monster", ac={"value": 50}, aac={"value": -31}))
    assert imported.sheet.armour is None and "always hit" in imported.skipped_lines[0]


@pytest.mark.parametrize(
    ("system", "class_name", "ac", "thac9", "armour", "attack"),
    [
        ("Basic D&D", "Fighter", 4, 8, 5, 0),
        ("Holmes D&D", "Fighter", 4, 10, 5, 0),
        ("Original (Little Brown Books) D&D", "Fighter", 9, 10, 0, 0),
        ("Pahvelorn / Original D&D", "Fighter", 4, 7, 5, 3),
        ("Carcosa / Original D&D", "Sorcerer", 7, 10, 2, 0),
        ("Delving Deeper", "Cleric", 4, 10, 5, 0),
        ("LotFP", "Fighter", 14, 10, 2, 2),
        ("LotFP", "Specialist", 11, 10, -1, 1),
        ("Apollyon / Original D&D", "Fighter", 14, 10, 3, 2),
        ("Masters of Carcosa", "Fighter", 14, 10, 4, 1),
    ],
)
def test_each_system_of_the_generator_as_json_and_as_text(system, class_name, ac, thac9, armour, attack):
    document = json.loads((FIXTURES_DIRECTORY / "generator-basic.json").read_text())
    document |= {"system": system, "class": class_name, "ac": ac, "thac9": thac9}
    table = f"Table:\n\n  AC:    9  8  7 \n  Roll:  {thac9}  {thac9 + 1}  {thac9 + 2} "
    bonuses = "Bonuses:\n\n  Melee: +4\n  Ranged: 0"
    text = f"{system} {class_name}\n\nHP: 7   AC: {ac}   XP: 0\n\n  STR: 16\n\nTo Hit {bonuses if ac > 9 else table}\n"
    for sheet in (
        import_document(document).sheet,
        parse_sheet_text(text, HouseRules(armour_style="ascending"))[0].sheet,
    ):
        assert (sheet.character_class, sheet.armour, sheet.attack) == (class_name, armour, attack)


def test_another_system_is_refused_by_name():
    with pytest.raises(Refusal, match="'Moon Quest'"):
        import_document({"system": "Moon Quest", "attributes": [], "saves": {}, "ac": 12})


@pytest.mark.parametrize(
    "document",
    [
        {
            "name": "Al",
            "abilities": {"strength": 13, "DEX": 9},
            "hp": 4,
            "ac": 5,
            "savingThrows": {"deathPoison": 12, "wands": 13},
            "weapons": ["Axe (1d6)"],
        },
        {
            "characterName": "Al",
            "ability_scores": [{"name": "STR", "score": 13, "mod": 1}, {"name": "DEX", "score": 9}],
            "combat": {"hitPoints": {"current": 4, "max": 4}, "armorClass": {"descending": 5, "ascending": 14}},
            "saves": {"D": 12, "W": 13},
            "weapons": [{"name": "Axe", "damage": "1d6"}],
            "mule": {"name": "Bo", "hp": 9},
        },
    ],
)
def test_plain_keys_are_read_like_columns(document):
    expected = parse_sheet("str 13, dex 9, hp 4, ac 5, poison 12, wands 13, Axe 1d6")
    assert import_document(document).sheet == import_document({"party": [document]}).sheet == expected


def test_a_bad_value_is_named_by_its_key():
    with pytest.raises(Refusal, match="'hp': 'lots'"):
        import_document({"name": "Al", "hp": "lots"})


def test_a_character_has_only_so_many_values():
    with pytest.raises(Refusal, match="250 values"):
        import_document({"name": "Al", "hp": 4} | {f"key {number}": 1 for number in range(250)})
