"""Test the odds and ties of contests, and the joint chance of a group check."""

from collections import Counter
from fractions import Fraction
from itertools import product
from math import prod

import pytest

from engine.dice.source import ScriptedDice
from engine.errors import Refusal
from engine.rules.checks import Check
from engine.rules.contests import Contest
from engine.rules.group_checks import calculate_group_chance, calculate_required_successes
from engine.rules.house_rules import HouseRules
from engine.rules.mechanics import CHECK_RULES
from engine.rules.request_resolution import make_check
from engine.rules.requests import CheckRequest
from engine.rules.stats import Stat

ODDS_CASES = [
    ("ladder", 18, 10, "242/243", "0"),
    ("ladder", 16, 18, "1327/11664", "0"),
    ("ladder", 15, 13, "15467/23328", "0"),
    ("ladder", 10, 10, "7861/23328", "3803/11664"),
    ("d20", 18, 10, "33/50", "0"),
    ("break21", 18, 10, "167/200", "0"),
    ("under", 18, 10, "167/200", "0"),
    ("in6", 16, 9, "5/6", "0"),
    ("xd6", 14, 12, "11207/15552", "0"),
]


def build_contest(rule, *scores):
    """Build a STR contest under `rule` between the two `scores`."""
    return Contest(*(make_check(Stat("STR", score), CheckRequest("str"), HouseRules(rule)) for score in scores))


@pytest.mark.parametrize(("rule", "first_score", "second_score", "win_chance", "draw_chance"), ODDS_CASES)
def test_known_odds(rule, first_score, second_score, win_chance, draw_chance):
    odds = build_contest(rule, first_score, second_score).odds
    assert (odds.first, odds.draw, sum(odds)) == (Fraction(win_chance), Fraction(draw_chance), 1)
    assert build_contest(rule, second_score, first_score).odds == odds[::-1]


@pytest.mark.parametrize("scores", [(9, 14), (12, 12)])
@pytest.mark.parametrize("rule", CHECK_RULES)
def test_the_stated_odds_are_the_share_of_dice_that_win(rule, scores):
    contest = build_contest(rule, *scores)
    # The order of a side's dice does not matter, so each multiset of faces is rolled once and weighted.
    face_sequences = product(range(1, contest.first.mechanic.sides + 1), repeat=contest.first.formula.dice_count)
    multiset_counts = Counter(tuple(sorted(faces)) for faces in face_sequences)
    winner_counts = Counter()
    for first_faces, second_faces in product(multiset_counts, repeat=2):
        winner_counts[contest.roll(ScriptedDice(first_faces + second_faces)).winner] += (
            multiset_counts[first_faces] * multiset_counts[second_faces]
        )
    assert contest.odds._asdict() == {
        side: Fraction(winner_counts[side], winner_counts.total()) for side in contest.odds._fields
    }


@pytest.mark.parametrize(
    ("first_check", "second_check", "faces", "winner"),
    [
        (Check("d20", "STR", 10, training=2), Check("d20", "STR", 15), [9, 10], "first"),
        (Check("d20", "STR", 13), Check("d20", "STR", 15), [10, 10], "second"),
        (Check("d20", "STR", 13, bonus=2), Check("d20", "STR", 13), [8, 10], "draw"),
        (Check("save", "death save", rating=10), Check("save", "death save", rating=12), [10, 12], "first"),
    ],
)
def test_a_tie_goes_to_the_stronger_side(first_check, second_check, faces, winner):
    result = Contest(first_check, second_check).roll(ScriptedDice(faces))
    assert (result.margin_difference, result.winner) == (0, winner)


def test_stats_that_roll_different_dice_are_refused():
    with pytest.raises(Refusal, match="climb rolls 1d100 and the other side's WIS rolls 3d6"):
        Contest(Check("percentage", "climb", rating=87), Check("ladder", "WIS", 12))


def test_how_many_of_a_group_must_succeed():
    assert [calculate_required_successes(needs, 5) for needs in ("each", "half", "all", "any")] == [None, 3, 5, 1]
    assert calculate_required_successes("half", 4) == 2


@pytest.mark.parametrize("required_successes", range(7))
def test_a_joint_chance_equals_brute_force(required_successes):
    chances = [Fraction(text) for text in ("20/27", "5/108", "1/2", "1", "0", "87/100")]
    expected = sum(
        prod(chance if success else 1 - chance for chance, success in zip(chances, successes, strict=True))
        for successes in product((False, True), repeat=len(chances))
        if sum(successes) >= required_successes
    )
    assert calculate_group_chance(chances, required_successes) == expected
