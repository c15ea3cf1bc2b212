"""Test the parser of monster stat lines and stat blocks."""

import json
from contextlib import suppress
from pathlib import Path
from time import process_time

import pytest

from engine.errors import Refusal
from engine.packs.loader import load_built_in_pack, parse_pack
from engine.packs.schema.monster_dice import parse_plain_dice
from engine.parsing.stat_blocks.parser import MAX_STAT_BLOCK_TEXT_LENGTH, is_likely_stat_line, parse_monsters
from engine.rules.house_rules import HouseRules
from tests.support.cli import run_cli

FIXTURES_DIRECTORY = Path(__file__).parents[2] / "fixtures/monsters"
STAT_LINES = (FIXTURES_DIRECTORY / "lines.txt").read_text("utf-8").strip().split("\n\n\n")
STAT_BLOCKS = (FIXTURES_DIRECTORY / "blocks.md").read_text("utf-8").strip().split("\n\n\n")
ASCENDING_RULES = HouseRules(armour_style="ascending")


def parse_groups(text, house_rules=None, pack=None):
    """Parse the monster groups in `text`, by default with the standard house rules and the B/X pack."""
    return parse_monsters(text, house_rules or HouseRules(), pack or load_built_in_pack("bx"))


def parse_single_group(text, house_rules=None, pack=None):
    """Parse `text`, which must hold exactly one monster group, and return that group."""
    (group,) = parse_groups(text, house_rules, pack)
    return group


def summarize_attacks(group):
    """Return the attack routines of the monster in `group` as one line of text."""
    return " or ".join(", ".join(map(str, routine)) for routine in group.monster.attacks).replace(" × ", " ")


def summarize_stats(group):
    """Return the stats of `group` as a tuple, in the layout of `EXPECTED_LINE_STATS`."""
    monster = group.monster
    saves = " ".join(map(str, monster.saves.values()))
    return (
        monster.name,
        group.count,
        monster.armour,
        str(monster.hit_dice),
        group.hp,
        monster.attack,
        summarize_attacks(group),
        saves,
        monster.morale,
        monster.xp,
    )


# fmt: off
EXPECTED_LINE_STATS = [
    ("Bog Hag", None, 4, "3+1*", (14,), 3, "2 claw (1d4 + paralysis) or 1 staff (1d6)", "12 13 14 15 16", 9, 75),
    ("Mire Rat", None, 2, "1/2", (2,), 0, "1 Bite (1d3)", "14 15 16 17 18", 6, 5),
    ("Cultists", 3, 3, "1+1", (7, 5, 4), 1, "1 attack (1d6+1)", "11 12 14 16 15", 8, 15),
    ("Cave Crabs", "2d4", 6, "2", (9,), 1, "2 attack (1d4), 1 attack (2d4 + poison)", "12 13 14 15 16", 7, 20),
    ("Ash Orc", None, 3, "1", (), 0, "1 weapon (1d8)", "12 13 14 15 16", 8, 10),
    ("Monster", None, 4, "4+1", (), 4, "2 claws (1d4), 1 bite (1d8)", "10 11 12 13 14", 9, 125),
    ("fen hounds", "2d4", 2, "2+2", (), 2, "1 attack (1d6)", "12 13 14 15 16", 8, 25),
    ("Tomb Guard", None, 10, "3", (), 2, "1 +1 sword (1d8+1) or 2 shortbow (1d6)", "14 14 14 14 14", None, 120),
]
EXPECTED_BLOCK_STATS = [
    ("Fen Wight", None, 5, "3**", (13,), 2, "2 claw (1d3 + paralysis), 1 bite (1d6) or 1 gaze (charm)",
     "12 13 14 15 16", 10, 65),
    ("Moor Ox", None, 2, "4+1", (), 4, "2 hooves (1d4), 1 horn (1d8)", "12 13 14 15 16", 7, 125),
    ("Slate Imp", None, 4, "10*", (), 9, "2 claws (1d4), 1 bite (1d6)", "11 12 11 14 12", 11, 1390),
    ("Toll Keeper", None, 3, "2", (), 1, "1 Halberd (1d10)", "16 16 16 16 16", None, 60),
]
# fmt: on


@pytest.mark.parametrize("line_break", ["\n", " "])
@pytest.mark.parametrize(
    ("text", "expected"), list(zip(STAT_LINES + STAT_BLOCKS, EXPECTED_LINE_STATS + EXPECTED_BLOCK_STATS, strict=True))
)
def test_each_style_is_read_with_or_without_its_line_breaks(text, expected, line_break):
    assert is_likely_stat_line(text)
    assert summarize_stats(parse_single_group(text.replace("\n", line_break))) == expected


@pytest.mark.parametrize("separator", ["\n", "\n\n", " ", "; "])
def test_several_lines_are_told_apart(separator):
    named_indexes = [index for index in range(len(STAT_LINES)) if EXPECTED_LINE_STATS[index][0] != "Monster"]
    for order in (named_indexes, named_indexes[::-1]):
        groups = parse_groups(separator.join(STAT_LINES[index] for index in order))
        assert [summarize_stats(group) for group in groups] == [EXPECTED_LINE_STATS[index] for index in order]


def test_several_blocks_keep_their_own_descriptions():
    wight, ox, imp, keeper = groups = parse_groups("\n\n".join(STAT_BLOCKS))
    assert [summarize_stats(group) for group in groups] == EXPECTED_BLOCK_STATS
    assert [group.monster.undead for group in groups] == [True, False, False, False]
    assert [group.monster.harmed_only_by for group in groups] == [["silver", "magic"], [], ["magic"], ["magic"]]
    assert (wight.monster.treasure, wight.monster.lair_treasure, wight.monster.move) == ("R", "C", 90)
    assert (
        ox.get_count_notation(),
        ox.get_count_notation(in_lair=True),
        imp.get_count_notation(in_lair=True),
        keeper.get_count_notation(),
    ) == (
        "1d6",
        "3d6",
        "2d8",
        "1",
    )
    assert {"They hate lamps.", "Morale 10 (12 at night)", "Alignment Chaotic"} <= set(wight.notes)
    assert "A bull has AC 5 and is worse." in ox.notes


@pytest.mark.parametrize(
    "table",
    [
        "| Name | AC | HD | Damage |\n|-|-|-|-|\n| Eel | 7 | 2 | 1d4 |\n| Pike | 6 | 3+1 | 1d8 |",
        "| | Eel | Pike |\n|-|-|-|\n| Armor Class: | 7 | 6 |\n| Hit Dice: | 2 | 3+1 |\n| Damage: | 1d4 | 1d8 |",
    ],
)
def test_a_table_may_give_each_a_row_or_a_column(table):
    actual = [(group.monster.name, group.monster.armour, summarize_attacks(group)) for group in parse_groups(table)]
    assert actual == [("Eel", 2, "1 attack (1d4)"), ("Pike", 3, "1 attack (1d8)")]


@pytest.mark.parametrize(
    ("input_text", "armour", "ascending_armour"), [("14 (11)", 3, 4), ("12", 1, 2), ("13 †", 2, 3), ("11", 0, 1)]
)
def test_basic_fantasy_ascends_from_11(input_text, armour, ascending_armour):
    line = STAT_LINES[4].replace("14 (11)", input_text)
    assert (parse_single_group(line).monster.armour, parse_single_group(line, ASCENDING_RULES).monster.armour) == (
        armour,
        ascending_armour,
    )
    assert bool(parse_single_group(line).monster.harmed_only_by) == ("†" in input_text)


def test_the_header_of_a_table_is_not_a_name():
    table = "## Eel\n\n| Stat | Value |\n|---|---|\n| Armor Class | 7 |\n| Hit Dice | 2 |"
    assert parse_single_group(table).monster.name == parse_single_group(table.replace("\n", " ")).monster.name == "Eel"


def test_a_descending_line_descends_at_any_table():
    assert parse_single_group(STAT_LINES[6], ASCENDING_RULES).monster.armour == 2
    assert parse_single_group("Eel: AC 12, HD 1", ASCENDING_RULES).monster.armour == 2


@pytest.mark.parametrize(
    ("input_text", "hit_dice", "hp"),
    [("1d4 HP", "1/2", "1d4"), ("1 Hit Point*", "0*", "1"), ("1-1", "1-1", "1d8-1"), ("6*+1", "6+1*", "6d8+1")],
)
def test_hit_dice(input_text, hit_dice, hp):
    monster = parse_single_group(STAT_LINES[4].replace("HD 1", f"HD {input_text}")).monster
    assert (str(monster.hit_dice), monster.hp) == (hit_dice, hp)


@pytest.mark.parametrize(
    ("input_text", "expected"),
    [
        ("Att 2×claw (1d4) + 1×bite (2-12)", "2 claw (1d4), 1 bite (2d6)"),
        ("Att 1 × talons or beak (1d6)", "1 talons or beak (1d6)"),
        ("Att 1 × weapon (1d6 or by weapon)", "1 weapon (1d6)"),
        ("Atk bow x2 (with +1 arrows; 1d6+2)", "2 bow (1d6+2 + with +1 arrows)"),
        ("bite 1d6 + poison", "1 bite (1d6 + poison)"),
        ("#AT 3, D 1-3 each + special", "3 attack (1d3 + special)"),
        ("#AT 1, D axe +1 (1-8+3)", "1 attack (1d8+3)"),
        ("#AT 1, D by weapon +1", "1 attack (1d6+1)"),
        ("#AT 3 or 1, D 1-4/1-4/1-8 or 2-12", "2 attack (1d4), 1 attack (1d8) or 1 attack (2d6)"),
        ("#AT 1 touch, Dam 1d4 + 1 point Strength loss", "1 touch (1d4 + 1 point Strength loss)"),
        ("#AT 1 tongue or 1 bite, Dam grab or 1d4 + 1", "1 tongue (grab) or 1 bite (1d4+1)"),
        ("#AT 2 claws/1 bite, Dam 1d4/1d6, all plus poison", "2 claws (1d4 + poison), 1 bite (1d6 + poison)"),
        ("#AT 1 bite + gaze, Dam 1d6 + petrification", "1 bite (1d6), 1 gaze (petrification)"),
        ("#AT 1 bite + poison, Dam 1d6", "1 bite (1d6 + poison)"),
        ("#AT 2 claws/1 club + song, Dam 1d4/1d4/1d6 or by weapon + song", "2 claws (1d4), 1 club (1d6 + song)"),
        ("#AT 2 claws/1 bite or breath, Dam 1d4/1d4/2d8", "2 claws (1d4), 1 bite (2d8) or 1 breath"),
        ("#AT 1 fist + special, D 3-30 + special", "1 fist (3d10 + special)"),
        ("#AT 1 beak + special, D 1-6 + petrification", "1 beak (1d6 + petrification)"),
        ("#AT 4 spines + poison, D (1-4) x 4 + poison", "4 spines (1d4 + poison)"),
        ("#AT 1 (claw 1d4+2, grapple), D 1d4+2", "1 claw (1d4+2 + grapple)"),
        ("#AT 1 bite, Damage: special Save: F2", "1 bite (special)"),
        ("#AT 1 song, D\n0", "1 song"),
        ("2x1d4", "2 attack (1d4)"),
        ("#AT 2 (), D 1-4", "2 attack (1d4)"),
        ("#AT none", ""),
    ],
)
def test_attacks(input_text, expected):
    assert summarize_attacks(parse_single_group(f"Eel: AC 7, HD 2, {input_text}, ML 8")) == expected


@pytest.mark.parametrize(
    ("input_text", "dice"), [("2-8", "2d4"), ("2-5", "1d4+1"), ("3-18", "3d6"), ("3-9", "2d4+1"), ("10-60", "1d6*10")]
)
def test_a_range_is_the_dice_that_roll_it(input_text, dice):
    assert parse_plain_dice(input_text) == dice


def test_a_class_and_level_stand_in_for_hit_dice():
    assert summarize_stats(parse_single_group("Warden (Ftr4): HP 22; AC 4[15]; Atk mace (1d6)"))[3:8] == (
        ("4", (22,), 2, "1 mace (1d6)", "10 11 12 13 14")
    )
    assert parse_single_group("Warden (Pal8): HP 52; AC 4[15]; Atk mace (1d6)").monster.hit_dice.number == 8


def test_the_namesake_of_an_undead_monster_is_undead():
    assert parse_single_group("Ghouls (2): AC 6, HD 2*").monster.undead


def test_what_is_assumed_is_said():
    group = parse_single_group("Eel: AC 7, HD 5, Save Q9")
    assert group.notes == (
        "No damage is given, so it does 1d6",
        "Save Q9 is not understood, so it saves by its hit dice",
    )


def test_saves_go_under_the_keys_that_the_pack_has():
    pack = parse_pack('name = "x"\nextends = "bx"\nwithout = ["saves.wands"]')
    assert parse_single_group(STAT_LINES[0], pack=pack).monster.saves == {
        "death": 12,
        "paralysis": 14,
        "breath": 15,
        "spells": 16,
    }
    assert parse_single_group(STAT_LINES[5], pack=load_built_in_pack("none")).monster.attack == 4


@pytest.mark.parametrize(
    ("text", "expected_error"),
    [
        ("Eel: AC 7, #AT 1, D 1-6", "hit dice"),
        ("Eel: HD 2, #AT 1, D 1-6", "its AC"),
        ("Eel: AC 7, HD 5-12", "hit dice"),
        ("Eel: AC 7, HD 3 to 7", "hit dice"),
        ("Eel: AC 7, HD 1½", "hit dice"),
        ("Eel\nArmor Class: 7 6 5\nHit Dice: 2", "its AC"),
        ("Eel: AC varies, HD 2", "its AC"),
        ("Eel: AC 5 [12], HD 2", "not the same armour"),
        ("Eel: AC 12, HD 2", "either way"),
        ("Eel: AC 7, HD 2, THAC0 17 [+4]", "THAC0"),
        ("Eel: AC 7, HD 2, #AT 3, D 1-4/1-8", "which attack"),
        ("Eel: AC 7, HD 2, #AT 1-8, D 1-6", "attacks"),
        ("Eel: AC 7, HD 2, Att 5 to 12 × bite (1d10)", "attacks"),
        ("Eel HD 5 AC 5 1d10 per head", "how many attacks"),
        ("3 Eels: AC 7, HD 2, hp 4, 5", "hit points for 2"),
        ("they hide and wait for the party: AC 7, HD 2", "name"),
        ("Just some words", "stat line"),
        ("x" * (MAX_STAT_BLOCK_TEXT_LENGTH + 1), "limit"),
        ("Eel: AC 7, HD 2\n" * 201, "200"),
    ],
    ids=lambda text: text[:40],
)
def test_an_unclear_figure_is_refused_by_name(text, expected_error):
    with pytest.raises(Refusal, match=expected_error):
        parse_groups(text)


@pytest.mark.parametrize("text", ["6 goblins; ogre", "Bree, thief 3, AC 7, hp 9", "an HD television"])
def test_other_text_does_not_look_like_a_stat_line(text):
    assert not is_likely_stat_line(text)


@pytest.mark.parametrize(
    "fragment", ["(", "AC 1 ", "ML 7 ", "1, ", "a ", "a. ", "\n", "a\n", "| ", "*a", " or ", "9", "-"]
)
@pytest.mark.parametrize("template", ["{} Eel: AC 7, HD 2", "Eel: AC 7 {} HD 2", "Eel: AC 7, HD 2, Att {}"])
def test_the_longest_text_is_quick(fragment, template):
    text = template.format(fragment * ((MAX_STAT_BLOCK_TEXT_LENGTH - 30) // len(fragment)))
    start_time = process_time()
    with suppress(Refusal):
        parse_groups(text)
    assert process_time() - start_time < 1


def test_the_command_line_shows_what_is_read():
    def run_monster_command(*options):
        return run_cli("monster", FIXTURES_DIRECTORY / "lines.txt", *options).output

    assert json.loads(run_monster_command("--json"))[3] == {
        "name": "Cave Crabs",
        "count": "2d4",
        "armour": 6,
        "hit_dice": "2",
        "hp": [9],
        "attack": 1,
        "morale": 7,
        "saves": {"death": 12, "wands": 13, "paralysis": 14, "breath": 15, "spells": 16},
        "xp": 20,
        "attacks": [[{"count": 2, "name": "attack", "damage": "1d4"}, {"count": 1, "name": "attack", "damage": "2d4"}]],
    }
    assert json.loads(run_monster_command("--json"))[0]["hit_dice"] == "3+1"
    assert "Ash Orc\n  AC 14, HD 1," in run_monster_command("--ascending")


def test_a_figure_that_another_overrules_is_noted():
    hag = parse_single_group("Hag: AC 5, HD 2 (9hp), hp 4, D 1d4, THAC0 17, AB +5")
    assert (hag.hp, hag.monster.attack) == ((4,), 2)
    assert hag.notes == ("hp 9 by its hit dice", "AB +5")


@pytest.mark.parametrize(
    ("input_text", "treasure"),
    [("R S", "R S"), ("R S T.", "R S T"), ("R and S", "R and S"), ("R A foul thing lives here.", "R")],
)
def test_every_treasure_type_at_the_end_of_a_line_is_read(input_text, treasure):
    (group,) = parse_groups(f"Hag: AC 5, HD 3, TT {input_text}")
    assert group.monster.treasure == treasure
