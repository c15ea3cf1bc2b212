"""Test exact distributions against exhaustive rolling and against icepool."""

from collections import Counter
from fractions import Fraction
from functools import reduce
from operator import add

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from icepool import Die, d

from engine import Refusal, distribution, roll
from engine.dice import odds
from engine.dice.odds_cost import estimate_odds_cost
from engine.dice.parser import parse_notation

deterministic_settings = settings(derandomize=True, database=None, deadline=None, max_examples=150)

RANGE_CASES = [
    ("3d6", 3, 18, "21/2"),
    ("1D20+4", 5, 24, "29/2"),
    ("D6+D4", 2, 10, "6"),
    (" 3 d 6 ", 3, 18, "21/2"),
    ("４ｄ６", 4, 24, "14"),
    ("1d20 -5", -4, 15, "11/2"),
    ("1d6−1", 0, 5, "5/2"),
    ("1d20+-2", -1, 18, "17/2"),
    ("3d6x10", 30, 180, "105"),
    ("1d10*10", 10, 100, "55"),
    ("1d1 + 4 * 10", 41, 41, "41"),
    ("4d20 / 4", 1, 20, "81/8"),
    ("(1d6-7)/2", -3, -1, "-2"),
    ("d%", 1, 100, "101/2"),
    ("d66", 11, 66, "77/2"),
    ("4dF", -4, 4, "0"),
    ("1d1", 1, 1, "1"),
    ("4d6kh3", 3, 18, "15869/1296"),
    ("4d6k3", 3, 18, "15869/1296"),
    ("4d6d1", 3, 18, "15869/1296"),
    ("4d6 dl1", 3, 18, "15869/1296"),
    ("2d20kl1", 1, 20, "287/40"),
    ("2d6ro1", 2, 12, "47/6"),
    ("2d6rr<=2", 6, 12, "9"),
    ("1d6!", 1, 66, "507915877/120932352"),
    ("1d6!>=5", 1, 66, "620011/118098"),
    ("2d6!!kh1", 1, 66, "763405879237654121/131621703842267136"),
    ("8d6cs>=5", 0, 8, "8/3"),
    ("1d20+6 dex save", 7, 26, "33/2"),
    ("1d20 please", 1, 20, "21/2"),
    ("2d6 kick the door", 2, 12, "7"),
    ("d20 #@everyone", 1, 20, "21/2"),
    ("1d8 [fire] + 2", 3, 10, "13/2"),
]
CHANCE_CASES = [
    ("1d20+16>=21", "4/5"),
    ("2d10 >= 10", "16/25"),
    ("2d6<=8", "13/18"),
    ("2in6", "1/3"),
    ("2-in-6", "1/3"),
]


class FacesExhaustedError(Exception):
    """The faces of a `PrefixDice` ran out. The argument is the number of sides of the next die."""


class PrefixDice:
    """A dice source that holds only the first faces of a roll."""

    def __init__(self, faces):
        self.faces = faces

    def draw(self, count, sides):
        """Return the next `count` faces. Raise `FacesExhaustedError` if too few remain."""
        if len(self.faces) < count:
            raise FacesExhaustedError(sides)
        drawn, self.faces = self.faces[:count], self.faces[count:]
        return drawn


def enumerate_probabilities(dice):
    """Return the probability of each total of `dice`, by running the real roller on every sequence of faces."""
    chances, pending = Counter(), [((), 1)]
    while pending:
        faces, total_weight = pending.pop()
        try:
            chances[roll(dice, PrefixDice(faces)).total] += Fraction(1, total_weight)
        except FacesExhaustedError as error:
            [sides] = error.args
            pending += [((*faces, face), total_weight * sides) for face in range(1, sides + 1)]
    return dict(chances)


def get_icepool_probabilities(die):
    """Return the probability of each outcome of the icepool `die`."""
    return {outcome: Fraction(weight, die.denominator()) for outcome, weight in die.items() if weight}


@pytest.mark.parametrize(("dice", "low", "high", "mean"), RANGE_CASES)
def test_range_and_mean(dice, low, high, mean):
    result = distribution(dice)
    assert (result.min, result.max, result.mean, result.chance) == (low, high, Fraction(mean), None)


@pytest.mark.parametrize(("dice", "chance"), CHANCE_CASES)
def test_chance(dice, chance):
    assert distribution(dice).chance == Fraction(chance)


@st.composite
def generate_small_pool(draw, max_dice):
    """Draw the notation of a pool of at most `max_dice` dice, with optional reroll, keep and count operators."""
    die_count, sides = draw(st.integers(1, max_dice)), draw(st.sampled_from("1234F"))
    reroll_operator = draw(st.sampled_from(["", "ro1", "ro>=2"])) if sides in "23" else ""
    keep_operator = draw(st.sampled_from(["", "kh", "kl"]))
    keep_count = draw(st.integers(1, die_count)) if keep_operator else ""
    count_operator = draw(st.sampled_from(["", "", "cs1", "cs>=1", "cs<=1", "cs2" * (sides in "34")]))
    return f"{die_count}d{sides}{reroll_operator}{keep_operator}{keep_count}{count_operator}"


small_sums = st.builds(
    "{}({}{}{}){}".format,
    st.sampled_from(["", "-", "7-"]),
    generate_small_pool(2),
    st.sampled_from("+-*/"),
    generate_small_pool(2) | st.sampled_from(["2", "-3"]),
    st.sampled_from(["", "+1d2", "*2", "/2", "*0"]),
)


@deterministic_settings
@given(generate_small_pool(4) | small_sums)
def test_odds_equal_the_roller_over_every_sequence(dice):
    try:
        parse_notation(dice)
    except Refusal:  # the expression could divide by zero
        assume(False)
    assert distribution(dice).probabilities() == enumerate_probabilities(dice)


@pytest.mark.parametrize(
    "dice",
    ["1d6!", "2d3!", "1d3!>=2", "2d3!1", "2d3!!kh1", "3d2!!dh1", "2d3!!cs>=5", "1d2ro1!", "d66", "2d66kl1cs<=23"],
)
def test_explosions_and_d66_equal_the_roller_over_every_sequence(dice):
    assert distribution(dice).probabilities() == enumerate_probabilities(dice)


@deterministic_settings
@given(st.data(), st.integers(1, 9), st.integers(3, 10))
def test_pools_equal_icepool(data, die_count, sides):
    dice, die = f"{die_count}d{sides}", d(sides)
    if reroll_operator := data.draw(st.sampled_from(["", "ro", "rr"])):
        face = data.draw(st.integers(1, sides))
        dice, die = f"{dice}{reroll_operator}{face}", die.reroll([face], depth=1 if reroll_operator == "ro" else "inf")
    if die_count <= 3 and data.draw(st.booleans()):
        face = data.draw(st.integers(1, sides))
        dice, die = f"{dice}!!{face}", die.explode([face], depth=10)
    keep_count = data.draw(st.integers(1, die_count))
    option, expected = data.draw(
        st.sampled_from(
            [
                ("", lambda: die_count @ die),
                (f"kh{keep_count}", lambda: die.highest(die_count, keep_count)),
                (f"kl{keep_count}", lambda: die.lowest(die_count, keep_count)),
                ("cs>=3", lambda: die_count @ die.map(lambda face: int(face >= 3))),
            ]
        )
    )
    assert distribution(dice + option).probabilities() == get_icepool_probabilities(expected())


LARGE_ROLL_CASES = {
    "60d6": lambda: 60 @ d(6),
    "12d20+3d8-2d4": lambda: 12 @ d(20) + 3 @ d(8) - 2 @ d(4),
    "20d20kh10": lambda: d(20).highest(20, 10),
    "80d4ro1": lambda: 80 @ d(4).reroll([1], depth=1),
    "3d6*1d10/1d4": lambda: (3 @ d(6)) * d(10) // d(4),
    "12dFdl4": lambda: Die([-1, 0, 1]).highest(12, 8),
    "1d4+1d6+1d8+1d10+1d12": lambda: reduce(add, map(d, (4, 6, 8, 10, 12))),
}


@pytest.mark.parametrize("dice", LARGE_ROLL_CASES)
def test_larger_rolls_equal_icepool(dice):
    assert distribution(dice).probabilities() == get_icepool_probabilities(LARGE_ROLL_CASES[dice]())


def test_a_thousand_dice():
    result = distribution("1000d6")
    assert (result.mean, sum(result.weights), result.weights[:3]) == (3500, 6**1000, [1, 1000, 500_500])


@pytest.mark.parametrize("dice", ["10000d6+5", "1d1000000", "100d6!", "100d100kh10", "10d10!!kh5", "10000d6cs>=5"])
def test_large_but_plausible_odds_are_allowed_and_known_to_be_heavy(dice):
    assert estimate_odds_cost(odds.parse_single_expression(dice).root).microseconds > 5000


def test_odds_take_one_roll_and_the_modifiers_of_a_sheet():
    assert distribution("6x1d8+str", (("str", 2),)).mean == Fraction(13, 2)
    with pytest.raises(Refusal, match="`1d6` alone"):
        distribution("1d6; 1d8")
