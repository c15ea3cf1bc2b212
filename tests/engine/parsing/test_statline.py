"""Test the parser of a character's stat line."""

import pytest

from engine.errors import Refusal
from engine.models.sheet import Sheet
from engine.parsing.sheet_text.statline import read_stats
from engine.parsing.sheet_text.writer import to_text
from engine.rules.house_rules import HouseRules

EXPECTED_SCORES = {"str": 17, "int": 8, "wis": 10, "dex": 7, "con": 15, "cha": 6}
EXPECTED_SAVES = {"death": 12, "wands": 13, "paralysis": 14, "breath": 15, "spells": 16}


def parse_sheet(text):
    """Return a new sheet named Brynn with the stats in `text`."""
    return read_stats(text, HouseRules()).new_sheet("Brynn")


@pytest.mark.parametrize(
    ("text", "extra_fields"),
    [
        ("STR 17 INT 8 WIS 10 DEX 7 CON 15 CHA 6", {}),
        ("Str 17, Int 8, Wis 10, Dex 7, Con 15, Cha 6; AC 3/16, HP 18", {"armour": 6, "hp": 18, "max_hp": 18}),
        (
            "strength: 17 (+2) / dexterity: 7 (−1) / constitution: 15 (+1) / intelligence: 8 / wisdom: 10 / "
            "charisma: 6",
            {},
        ),
        ("S17 I8 W10 D7 C15 Ch6", {}),
        ("**STR** 17 **INT** 8 **WIS** 10 **DEX** 7 **CON** 15 **CHA** 6", {}),
        ("17 STR, 8 INT, 10 WIS, 7 DEX, 15 CON, 6 CHA", {}),
        ("17 STR 8 INT 10 WIS 7 DEX 15 CON 6 CHA 12 HP", {"hp": 12, "max_hp": 12}),
        (
            "STR 17 INT 8 WIS 10 DEX 7 CON 15 CHA 6, AC 5 [14], SV D12 W13 P14 B15 S16",
            {"armour": 4, "saves": EXPECTED_SAVES},
        ),
        ("S17 I8 W10 D7 C15 Ch6 SV D12 W13 P14 B15 S16", {"saves": EXPECTED_SAVES}),
        ("STR INT WIS DEX CON CHA\n17 8 10 7 15 6", {}),
        ("STR INT WIS DEX CON CHA 17 8 10 7 15 6", {}),
    ],
)
def test_scores_as_people_paste_them(text, extra_fields):
    assert parse_sheet(text) == Sheet(name="Brynn", scores=EXPECTED_SCORES, **extra_fields)


@pytest.mark.parametrize(
    ("text", "expected_lines"),
    [
        ("stealth dex +2 and climb 87%", ["skill stealth DEX skilled", "skill climb 87%"]),
        ("lore 14 dex 12", ["DEX 12", "skill lore 14"]),
        ("open doors 2-in-6, remove traps 20%", ["skill open doors 2-in-6", 'skill "remove traps" 20%']),
        ("@everyone 2in6, <@&1> 40%", ['skill "@everyone" 2-in-6', 'skill "<@&1>" 40%']),
        ("**x 12, **y 3in6", ['skill "**x" 12', 'skill "**y" 3-in-6']),
        ("sword 1d8 +1 bow d6", ["weapon sword 1d8+1", "weapon bow 1d6 missile"]),
        ("sword 1d8 +1 to hit", ["weapon sword 1d8 hit +1"]),
        ("fighter 2 thac0 17 [+2] ac -2", ["class: fighter", "level 2", "AC -2 [21]", "attack +2"]),
        ("save vs poison 12", ["save poison 12"]),
        ("hp 5/8, notes: str 3", ["HP 5/8", "notes: str 3"]),
        ("ＳＴＲ　１５", ["STR 15"]),
    ],
)
def test_the_rest_of_a_sheet(text, expected_lines):
    assert to_text(parse_sheet(text)).splitlines()[1:] == expected_lines


@pytest.mark.parametrize(
    ("text", "expected_error"),
    [
        ("17 8 10 7 15 6", "STR 17 INT 8 WIS 10 DEX 7 CON 15 CHA 6"),
        ("STR 170 INT 8", "1 to 25"),
        ("STR 17 STR 9", "STR twice"),
        ("str 18/76", "whole number"),
        ("str 15 -3", "modifier"),
        ("hp -3", "whole number"),
        ("hp 9/4", "current and then the most"),
        ("ac - 2", "a minus"),
        ("ac 5 [14", "can't read"),
        ("dxe 15", "Did you mean dex"),
        ("wisdon 12", "Did you mean wisdom"),
        ("name Brynn sword 1d8", "comma"),
        ("stealth dex 14", "can't read"),
        ("climb 87.5%", "can't read"),
        ("search 2 in 8", "can't read"),
        ("age 20", "can't read"),
        ("remove sword 1d8", "has nothing called"),
    ],
)
def test_doubt_is_refused_with_the_cause(text, expected_error):
    with pytest.raises(Refusal, match=expected_error):
        parse_sheet(text)


def test_changes_leave_the_rest_of_a_sheet_alone():
    original = parse_sheet("str 9, dex 12, hp 8, lore 14, sword 1d8")
    updated = read_stats("str 10, hp 3, remove Sword", HouseRules()).applied_to(original)
    assert updated == parse_sheet("str 10, dex 12, hp 3/8, lore 14")
