"""Test armour classes, attack rolls, damage and changes to hit points."""

from fractions import Fraction

import pytest

from engine.dice.source import ScriptedDice
from engine.errors import Refusal
from engine.parsing.commands.hp import parse_hp
from engine.rules.armour import MAX_ARMOUR, MIN_ARMOUR, format_armour
from engine.rules.armour_notation import parse_armour
from engine.rules.attacks import build_attack, convert_thac0_to_bonus
from engine.rules.damage import parse_damage
from engine.rules.house_rules import HouseRules
from engine.rules.request_resolution import make_hp_change

CLASSIC_RULES, BREAK21_RULES, TARGET20_RULES = HouseRules(), HouseRules("break21"), HouseRules("target20")
ASCENDING_RULES = HouseRules(armour_style="ascending")


def roll_with_faces(rollable, *faces):
    """Roll `rollable` with the scripted `faces`, and return its result."""
    return rollable.roll(ScriptedDice(faces))


@pytest.mark.parametrize(
    ("input_text", "house_rules", "armour"),
    [
        ("6", ASCENDING_RULES, 3),
        ("-1", CLASSIC_RULES, 10),
        ("13", CLASSIC_RULES, 3),
        ("7", CLASSIC_RULES, 2),
        ("12", CLASSIC_RULES, -3),
        ("7", ASCENDING_RULES, -3),
        ("12", ASCENDING_RULES, 2),
        ("aac 12", CLASSIC_RULES, 2),
        ("AC 7 [12]", ASCENDING_RULES, 2),
        ("16/3", CLASSIC_RULES, 6),
        ("armour 2", CLASSIC_RULES, 2),
        ("23", BREAK21_RULES, 2),
        ("23", CLASSIC_RULES, 13),
    ],
)
def test_how_armour_is_read(input_text, house_rules, armour):
    assert parse_armour(input_text, house_rules) == armour


def test_armour_is_shown_in_both_styles_and_reads_back():
    assert format_armour(2) == "AC 7 [12]"
    for armour in range(MIN_ARMOUR, MAX_ARMOUR + 1):
        assert parse_armour(format_armour(armour), BREAK21_RULES) == armour


@pytest.mark.parametrize(
    ("input_text", "expected_error"), [("7 [13]", "goes with 12"), ("99", "runs from"), ("x", "not an armour")]
)
def test_impossible_armour_is_refused(input_text, expected_error):
    with pytest.raises(Refusal, match=expected_error):
        parse_armour(input_text, CLASSIC_RULES)


def test_the_attack_rule_follows_the_check_rule_unless_set():
    rule_sets = [CLASSIC_RULES, HouseRules("d20"), BREAK21_RULES, TARGET20_RULES, HouseRules("break21", "classic")]
    assert [house_rules.effective_attack_rule for house_rules in rule_sets] == [
        "classic",
        "classic",
        "break21",
        "target20",
        "classic",
    ]


@pytest.mark.parametrize(
    ("house_rules", "armour", "attacker", "min_face"),
    [
        (CLASSIC_RULES, 2, {"score": 13, "attack_bonus": 1}, 10),
        (CLASSIC_RULES, 2, {"bonus": 2}, 10),
        (BREAK21_RULES, 2, {"score": 16}, 7),
        (BREAK21_RULES, 4, {"score": 16, "attack_bonus": 1, "bonus": 1}, 7),
        (BREAK21_RULES, 2, {"attack_bonus": 2}, 10),
        (TARGET20_RULES, 4, {"score": 16, "level": 3, "attack_bonus": 1}, 10),
        (TARGET20_RULES, 4, {"attack_bonus": 2}, 13),
    ],
)
def test_the_die_that_an_attack_needs(house_rules, armour, attacker, min_face):
    attack = build_attack(house_rules, armour, "1d6", **attacker)
    assert [face for face in range(1, 21) if roll_with_faces(attack, face, 1).to_hit.is_success] == list(
        range(min_face, 21)
    )
    assert attack.check.chance == Fraction(21 - min_face, 20)


def test_break21_targets():
    assert [build_attack(BREAK21_RULES, armour, "1d6").check.formula.target for armour in (0, 2, 4)] == [21, 23, 25]


def test_naturals_are_the_die_and_only_in_classic_attacks():
    unlikely_attack = build_attack(CLASSIC_RULES, 20, "1d6", bonus=1)
    assert [roll_with_faces(unlikely_attack, face, 1).to_hit.is_success for face in (19, 20)] == [False, True]
    assert not roll_with_faces(build_attack(CLASSIC_RULES, 0, "1d6", bonus=20), 1).to_hit.is_success
    assert build_attack(BREAK21_RULES, 20, "1d6").check.chance == 0
    assert build_attack(TARGET20_RULES, 0, "1d6", bonus=20).check.chance == 1


@pytest.mark.parametrize(
    ("score", "is_missile", "faces", "damage"),
    [(17, False, [20, 3], 5), (17, True, [20, 3], 3), (3, False, [20, 1], 1), (17, False, [1], 0)],
)
def test_damage(score, is_missile, faces, damage):
    assert (
        roll_with_faces(build_attack(CLASSIC_RULES, 0, "1d6", score=score, is_missile=is_missile), *faces).damage
        == damage
    )


def test_damage_is_one_short_roll():
    assert parse_damage("D8 + 1") == "1d8+1"
    with pytest.raises(Refusal, match="at most 30 characters"):
        parse_damage("+".join(["1d6"] * 9))


def test_attack_bonus_from_thac0():
    assert [
        convert_thac0_to_bonus(19),
        convert_thac0_to_bonus(17),
        convert_thac0_to_bonus(17, included_strength=16),
    ] == [0, 2, 0]


@pytest.mark.parametrize(
    ("input_text", "faces", "expected_hp"),
    [("-4", [], (1, 8)), ("-1d6+1", [6], (0, 8)), ("+1d6", [6], (8, 8)), ("=7", [], (7, 8)), ("max", [], (8, 8))],
)
def test_hit_points_stay_between_nothing_and_the_most(input_text, faces, expected_hp):
    result = roll_with_faces(make_hp_change(parse_hp(input_text, list), 5, 8), *faces)
    assert (result.hp, result.max_hp) == expected_hp


@pytest.mark.parametrize(
    ("input_text", "hp", "expected_error"), [("4", 5, "damage, healing"), ("-4", None, "yet"), ("=10000", 5, "9,999")]
)
def test_unclear_changes_of_hit_points_are_refused(input_text, hp, expected_error):
    with pytest.raises(Refusal, match=expected_error):
        make_hp_change(parse_hp(input_text, list), hp, hp)
