"""Test how `/sheet create` separates the name from the stats, and its suggestions for ambiguous input."""

import pickle
import re

import pytest

from engine.errors import Refusal
from engine.models.sheet import Sheet
from engine.parsing.sheet_text.new_character import parse_new_character
from engine.parsing.sheet_text.statline import apply_stat_text
from engine.parsing.sheet_text.suggestions import AmbiguousSheetInputError
from engine.parsing.sheet_text.writer import to_text
from engine.rules.house_rules import HouseRules

HOUSE_RULES = HouseRules()


def create_sheet(name, stats=None):
    """Return the sheet that `/sheet create` builds from the options `name` and `stats`."""
    return parse_new_character(name, stats, False, HOUSE_RULES).sheet


def summarize_sheet(sheet):
    """Return the name and the text lines of `sheet`, joined with vertical bars."""
    return " | ".join([sheet.name, *to_text(sheet).splitlines()[1:]])


@pytest.mark.parametrize(
    "name",
    [
        *("Brynn the Fighter", "Black Knight", "Goblin 2", "Town guard 2", "Nic", "Max", "Con", "O'Brien", "Elf 2"),
        *("“Red” Jack", "Sir Al of Dex", "Ярослав", "R2-D2", "Hob #10", "Pip the Hidden", "Anne-Marie", "Big Al 2"),
        *("Tam the Thief", "Lao Mu", "Half Elf"),
    ],
)
def test_a_name_is_only_a_name(name):
    assert parse_new_character(name, None, False, HOUSE_RULES) == (Sheet(name=name), False)


@pytest.mark.parametrize(
    ("input_text", "expected"),
    [
        ("Ada - Level 3 Elf", "Ada | class: Elf | level 3"),
        ("Ada the elf 3", "Ada | class: elf | level 3"),
        ("Ada 3rd level Elf", "Ada | class: Elf | level 3"),
        ("Goblin 2 hp 3", "Goblin 2 | HP 3/3"),
        ("Kit Fighter STR 17", "Kit | class: Fighter | STR 17"),
        ("Bree thief", "Bree | class: thief"),
        ("Bree Thief", "Bree | class: Thief"),
        ("Bree, thief 3", "Bree | class: thief | level 3"),
        ("Bree thief 50 gp", "Bree | class: thief | coins: 50 gp"),
        ("Hob fighter, retainer", "Hob | class: fighter | retainer"),
        ("Grey Elf, thief", "Grey Elf | class: thief"),
        ('"Bree Thief"', "Bree Thief"),
        ("Max hp 5", "Max | HP 5/5"),
        ("Ned 17 STR 8 INT", "Ned | STR 17, INT 8"),
        ("Ned hit points 5", "Ned | HP 5/5"),
        ("Ned save poison 12", "Ned | save poison 12"),
        ("Ned climb 87%", "Ned | skill climb 87%"),
        ("Ned stealth dex expert", "Ned | skill stealth DEX expert"),
        ("Ned sword +1 1d8+1", 'Ned | weapon "sword +1" 1d8+1'),
        ("Ned, +1 sword 1d8+1", 'Ned | weapon "+1 sword" 1d8+1'),
        ("Ned notes: tall", "Ned | notes: tall"),
        ("name:Ned stats:str 9", "Ned | STR 9"),
        ("Ogre (hp 9, ac 4)", "Ogre | HP 9/9 | AC 4 [15]"),
        ("Ogre (NPC) hp 9", "Ogre | HP 9/9 | npc"),
        ("NPC: Ogre", "Ogre | npc"),
        ("Ogre npc:false", "Ogre"),
        ("“Thief 2” hp 3", "Thief 2 | HP 3/3"),
        ("‘Smith, John’", "Smith, John"),
    ],
)
def test_stats_after_a_name(input_text, expected):
    assert summarize_sheet(create_sheet(input_text)) == expected


@pytest.mark.parametrize(
    ("input_text", "expected"),
    [
        ("Gus short sword 1d8", ["Gus | weapon short sword 1d8", "Gus short | weapon sword 1d8"]),
        ("Gus thief bow 1d6", ["Gus | class: thief | weapon bow 1d6 missile", "Gus thief | weapon bow 1d6 missile"]),
        ("Pip paladin", ["Pip | class: paladin", "Pip paladin"]),
        ("Mad Max hp 5", ["Mad Max | HP 5/5", "Mad | HP 5/5"]),
        ("Ned lore 14", ["Ned | skill lore 14", "Ned lore 14"]),
        ("Ned dxe 15", ["Ned | DEX 15", "Ned | skill dxe 15", "Ned dxe 15"]),
        ("Lu S17 I8", ["Lu S17 I8"]),
        ("Brynn, the Bold, hp 3", ["Brynn, the Bold | HP 3/3"]),
        ("Ogre npv, hp 9", ["Ogre | HP 9/9 | npc", "Ogre npv | HP 9/9"]),
        ("Ogre secret", ["Ogre | npc", "Ogre secret"]),
        ("Ogre hp 9 pnc club 1d6", ["Ogre | HP 9/9 | weapon club 1d6 | npc", 'Ogre | HP 9/9 | weapon "pnc club" 1d6']),
        ("Ogre, notes: big, npc", ["Ogre | npc | notes: big", 'Ogre | notes: big "npc"']),
        ("Ogre ac - 2", ["Ogre | AC 2 [17]", "Ogre | AC -2 [21]"]),
        (
            "Ned, 17, 8, 10, 7, 15, 6",
            ["Ned | STR 17, INT 8, WIS 10, DEX 7, CON 15, CHA 6", "Ned | STR 17, INT 7, WIS 15, DEX 8, CON 10, CHA 6"],
        ),
    ],
)
def test_each_offered_spelling_is_whole_and_means_what_it_says(input_text, expected):
    with pytest.raises(AmbiguousSheetInputError) as exc_info:
        create_sheet(input_text)
    error = pickle.loads(pickle.dumps(exc_info.value))
    assert (error.option, error.part) == ("name", input_text)
    assert re.findall("`([^`]+)`", str(error)) == error.spellings
    assert [summarize_sheet(create_sheet(suggestion)) for suggestion in error.spellings] == expected


@pytest.mark.parametrize("input_text", ["Hob, retainer", "Hob, dead", "Hob npc, retainer"])
def test_flags_alone_are_not_stats(input_text):
    assert not parse_new_character(input_text, None, False, HOUSE_RULES).has_stats


def test_a_question_about_the_stats_offers_spellings_of_the_stats():
    with pytest.raises(AmbiguousSheetInputError) as exc_info:
        create_sheet("Ned", "hp 4, ac - 2")
    assert (exc_info.value.option, exc_info.value.spellings) == ("stats", ["hp 4, ac 2", "hp 4, ac -2"])


def test_nothing_is_offered_that_would_be_refused():
    with pytest.raises(Refusal, match="current and then the most"):
        apply_stat_text("dxe 15, hp 9/4", Sheet(name="Al"), HOUSE_RULES)


@pytest.mark.parametrize(
    "input_text", ["NA 2d6", "Number Appearing 2d6", "Dam 1d6", "Hit Points: 1d8+2", "Hoard Class: XIX"]
)
def test_a_monsters_other_figures_are_not_typed_in_as_weapons(input_text):
    with pytest.raises(Refusal):
        create_sheet("Orc", input_text)
