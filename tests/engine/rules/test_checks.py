"""Test checks under every rule: chances, difficulties, training and carried margins."""

from dataclasses import replace
from fractions import Fraction
from itertools import product

import pytest

from engine.dice.source import ScriptedDice
from engine.errors import Refusal
from engine.parsing.commands.check_words import read_phrase
from engine.rules import ladder
from engine.rules.checks import calculate_carry
from engine.rules.house_rules import HouseRules
from engine.rules.mechanics import CHECK_RULES
from engine.rules.request_resolution import make_check
from engine.rules.stat_names import build_sheetless_stat
from engine.rules.stats import Stat

CHANCE_CASES = [
    ("ladder", 17, 2, 0, "20/27"),
    ("ladder", 10, 0, 0, "20/27"),
    ("ladder", 13, 2, 0, "7/27"),
    ("ladder", 12, 2, 0, "5/108"),
    ("ladder", 17, 4, 0, "5/108"),
    ("ladder", 10, 4, 0, "0"),
    ("ladder", 12, 3, 3, "20/27"),
    ("ladder", 18, 3, 0, "20/27"),
    ("ladder", 18, 6, 3, "20/27"),
    ("ladder", 18, 0, 0, "1"),
    ("ladder", 3, -3, 0, "20/27"),
    ("ladder", 8, 0, 1, "20/27"),
    ("ladder", 20, 3, 0, "20/27"),
    ("break21", 16, 0, 0, "4/5"),
    ("break21", 16, 2, 0, "7/10"),
    ("break21", 16, 4, 0, "3/5"),
    ("break21", 3, 3, 0, "0"),
    ("break21", 18, 0, 2, "1"),
    ("under", 16, 0, 0, "4/5"),
    ("under", 9, 2, 0, "7/20"),
    ("xd6", 10, 0, 0, "1/2"),
    ("xd6", 10, 1, 0, "103/648"),
    ("xd6", 4, -5, 0, "2/3"),
    ("in6", 10, 0, 0, "1/3"),
    ("in6", 18, 0, 0, "5/6"),
    ("in6", 18, 0, 3, "1"),
    ("in6", 18, 3, 3, "5/6"),
    ("in6", 10, -2, 0, "2/3"),
    ("in6", 5, 0, 0, "0"),
    ("2d6", 10, 0, 0, "7/12"),
    ("2d6", 16, 3, 0, "5/12"),
    ("fudge", 10, 0, 0, "50/81"),
    ("fudge", 10, 4, 0, "1/81"),
    ("fudge3", 10, 0, 0, "17/27"),
    ("fudge3", 10, 4, 0, "0"),
    ("percent", 13, 1, 0, "3/5"),
    ("d20", 18, 0, 0, "7/10"),
    ("d20", 10, 4, 0, "7/20"),
    ("target20", 16, 0, 0, "1/5"),
]
SEARCH_SKILL = Stat("search", rated_mechanic="x-in-6", rating=3)
CLIMB_SKILL = Stat("climb", rated_mechanic="percentage", rating=87)
POISON_SAVE = build_sheetless_stat("death", 12, HouseRules().pack)


def build_check(phrase="", rule="ladder", stat=10, level=1, **rule_options):
    """Build the check `str <phrase>` under `rule`.

    `stat` is a `Stat` or a STR score, and `rule_options` go to `HouseRules`.
    """
    stat = build_sheetless_stat("str", stat, HouseRules().pack) if isinstance(stat, int) else stat
    return make_check(stat, read_phrase(f"str {phrase}"), HouseRules(rule, **rule_options), level)


def roll_with_faces(check, *faces):
    """Roll `check` with the scripted `faces`, and return its result."""
    return check.roll(ScriptedDice(faces))


def calculate_success_fraction(check):
    """Return the fraction of all face sequences with which `check` succeeds."""
    face_sequences = list(product(range(1, check.mechanic.sides + 1), repeat=check.formula.dice_count))
    return Fraction(sum(roll_with_faces(check, *faces).is_success for faces in face_sequences), len(face_sequences))


def test_the_ladder():
    expected_modifiers = [-3] * 3 + [-2] * 2 + [-1] * 3 + [0] * 4 + [1] * 3 + [2] * 2 + [3] * 8
    assert [ladder.get_modifier(score) for score in range(1, 26)] == expected_modifiers
    assert build_check().margin_distribution.weights == [1, 9, 46, 104, 46, 9, 1]


@pytest.mark.parametrize(("rule", "score", "dc", "bonus", "chance"), CHANCE_CASES)
def test_known_chances(rule, score, dc, bonus, chance):
    assert build_check(f"dc {dc} bonus {bonus}", rule, score).chance == Fraction(chance)


@pytest.mark.parametrize("rule", CHECK_RULES)
def test_the_stated_chance_is_the_share_of_dice_that_succeed(rule):
    for score, dc, bonus in product((3, 10, 17), (-3, 0, 1), (-1, 2)):
        check = build_check(f"dc {dc} bonus {bonus}", rule, score, level=4, level_fraction="1/2")
        assert check.chance == calculate_success_fraction(check)


def test_under_has_the_odds_of_break21():
    for score, phrase in product(range(1, 26), ("", "dc 3", "dc -2 +1", "expert dis")):
        assert build_check(phrase, "under", score).chance == build_check(phrase, "break21", score).chance


def test_break21_adds_only_the_score_to_the_die():
    terms = build_check("dc 4 +1 adv", "break21", 17).formula
    assert (terms.total_bonus, terms.target) == (17, 23)


@pytest.mark.parametrize(
    ("phrase", "rule", "dc", "expected_description"),
    [
        ("dc 0", "ladder", 0, "DC 0 (Average)"),
        ("dc:-1", "ladder", -1, "DC -1 (Poor)"),
        ("dc -9", "ladder", -9, "DC -9"),
        ("dc 9", "ladder", 9, "DC 9"),
        ("0", "under", 0, "DC 0"),
        ("6", "ladder", 6, "DC 6"),
        ("-2", "ladder", 0, ""),
        ("great", "under", 3, "DC 3 (Great)"),
        ("dc:STR 17", "d20", 2, "DC 2 (a task for STR 17)"),
        ("7", "ladder", -1, "DC -1 (a task for a score of 7)"),
        ("16", "ladder", 2, "DC 2 (a task for a score of 16)"),
        ("dc 10", "ladder", 0, "DC 0 (a task for a score of 10)"),
        ("dc 2 good", "ladder", 2, "DC 2 (Good)"),
        ("target 23", "break21", 2, "target 23"),
        ("dc 23", "break21", 2, "target 23"),
        ("19", "target20", -1, "target 19"),
        ("dc 15", "d20", 5, "target 15"),
        ("dc 4", "d20", 4, "DC 4"),
        ("dc 5", "break21", 5, "DC 5"),
    ],
)
def test_ways_to_say_a_difficulty(phrase, rule, dc, expected_description):
    check = build_check(phrase, rule)
    assert (check.dc, check.dc_read_as) == (dc, expected_description)


@pytest.mark.parametrize(
    ("phrase", "rule", "expected_error"),
    [
        ("16", "break21", "`target 16` or `dc:STR 16`"),
        ("7", "target20", "`target 7` or `dc:STR 7`"),
        ("dc 5", "d20", "`target 5`, or `target 15`"),
        ("dc 9", "d20", "`target 9`, or `target 19`"),
        ("target 23", "ladder", "Give a DC"),
        ("target 99", "d20", "1 to 60"),
        ("19", "ladder", "not a difficulty"),
        ("dc -10", "break21", "not a difficulty"),
        ("dc:STR 40", "ladder", "1 to 25"),
        ("dc 1 great", "ladder", "two difficulties"),
    ],
)
def test_unclear_difficulties_are_refused(phrase, rule, expected_error):
    with pytest.raises(Refusal, match=expected_error):
        build_check(phrase, rule)


@pytest.mark.parametrize(("phrase", "margin"), [("novice", 1), ("skilled", 2), ("expert", 3), ("tool", 1), ("dis", -1)])
def test_training_and_advantage_join_the_modifier_and_not_the_dice(phrase, margin):
    assert roll_with_faces(build_check(phrase), 3, 3, 4).margin == margin


def test_training_on_the_sheet_counts_once():
    stealth = Stat("stealth", 10, "DEX", training=3)
    assert build_check("expert", stat=stealth).formula.total_bonus == 3
    with pytest.raises(Refusal, match="already counts expert"):
        build_check("novice", stat=stealth)


@pytest.mark.parametrize(("fraction", "level"), [("1/2", 5), ("1/3", 8), ("1/4", 8)])
def test_a_share_of_the_level_joins_the_dice(fraction, level):
    check = build_check("dc 2", stat=14, level=level, level_fraction=fraction)
    assert check.chance == Fraction(1, 2)
    assert check.formula.convert_dice_total(18) == 3


def test_level_counts_only_where_the_rules_say():
    assert build_check(level=9).chance == build_check().chance
    assert build_check(rule="fudge", level=9, level_fraction="1/2").chance == build_check(rule="fudge").chance
    assert build_check(rule="target20", level=9).chance == Fraction(1, 2)


def test_the_base_of_x_in_6_is_a_setting():
    assert build_check(rule="in6", in6_base=1).chance == Fraction(1, 6)


def test_a_rule_in_the_phrase_overrides_the_table():
    assert build_check("rule:break21").rule == "break21"


@pytest.mark.parametrize("rule", CHECK_RULES)
@pytest.mark.parametrize(
    ("stat", "base_chance", "modified_chance"),
    [(SEARCH_SKILL, "1/2", "2/3"), (CLIMB_SKILL, ".87", ".92"), (POISON_SAVE, ".45", ".5")],
)
def test_rated_skills_keep_their_own_dice(rule, stat, base_chance, modified_chance):
    assert build_check("", rule, stat).chance == Fraction(base_chance)
    check = build_check("dc 1 +2", rule, stat)
    assert check.chance == calculate_success_fraction(check) == Fraction(modified_chance)


def test_carry_is_held_to_the_ladder_and_does_not_chain():
    assert calculate_carry(roll_with_faces(build_check("+2"), 6, 6, 6), build_check()) == 3
    assert calculate_carry(roll_with_faces(build_check("dc 4"), 1, 1, 1), build_check(rule="fudge")) == -3
    second_result = roll_with_faces(replace(build_check(), carry=2), 5, 5, 4)
    assert (second_result.margin, calculate_carry(second_result, build_check())) == (3, 1)


def test_carry_needs_the_ladder_or_fudge_on_both_sides():
    with pytest.raises(Refusal, match="previous check is not"):
        calculate_carry(roll_with_faces(build_check(rule="d20"), 15), build_check())
    with pytest.raises(Refusal, match="this check is not"):
        calculate_carry(roll_with_faces(build_check(), 3, 3, 3), build_check(stat=CLIMB_SKILL))
