"""Test treasure types against their exact expected values, and the division of coins."""

import random
import re
from collections import Counter
from fractions import Fraction
from math import sqrt

import pytest

from engine.dice.source import ByteDice
from engine.errors import Refusal
from engine.gameplay.characters import purse
from engine.gameplay.treasure.hoard import divide_hoard_coins
from engine.gameplay.treasure.requests import format_treasure_request
from engine.gameplay.treasure.rolling import roll_treasure
from engine.models.sheet import Sheet
from engine.packs.loader import load_built_in_pack, parse_pack
from engine.parsing.commands.treasure import build_monster_treasure_request, parse_treasure_request
from engine.roll_log.roll_types import DiceRoll

BX_PACK = load_built_in_pack("bx")
RUN_COUNT = 3000

# Each type's mean (gp, magic items), calculated from the book's table independently of the pack.
EXPECTED_MEANS = {
    "A": ("17756", "0.9"),
    "B": ("2011.4375", "0.1"),
    "C": ("990.8125", "0.2"),
    "D": ("3882.075", "0.45"),
    "E": ("2319.725", "1"),
    "F": ("7673.2", "1.5"),
    "G": ("23204.3125", "1.75"),
    "H": ("59969.875", "0.9"),
    "I": ("11105.75", "0.15"),
    "J": ("26.25", "0"),
    "K": ("180", "0"),
    "L": ("243.125", "0"),
    "M": ("50394.6875", "0"),
    "N": ("0", "2"),
    "O": ("0", "1.25"),
    "P": ("0.135", "0"),
    "Q": ("1.05", "0"),
    "R": ("3.5", "0"),
    "S": ("5", "0"),
    "T": ("17.5", "0"),
    "U": ("158.643", "0.02"),
    "V": ("330.5675", "0.05"),
}


def make_seeded_roller(seed):
    """Return a callback that rolls dice notation with dice seeded by `seed`, and returns the totals."""
    source = ByteDice(random.Random(seed).randbytes)
    return lambda dice, label: DiceRoll(dice).roll(source).totals


def calculate_gp_value(hoard):
    """Return the value in gp of the coins and valuables in `hoard`."""
    return purse.calculate_coin_value(hoard.coins, BX_PACK.money) / 100 + sum(
        sum(valuable.worth) for valuable in hoard.valuables
    )


def calculate_mean(dice):
    """Return the exact mean of `dice`, which has the form `N`, `NdS` or `NdSxM`."""
    count, sides, multiplier = re.fullmatch(r"(\d+)(?:d(\d+))?(?:[x*](\d+))?", dice).groups(default="1")
    return Fraction(int(count) * (int(sides) + 1) * int(multiplier), 2)


@pytest.mark.parametrize("name", BX_PACK.treasure.types)
def test_the_pack_has_the_exact_expectation(name):
    gp_values = {coin: Fraction(value, 100) for coin, value in BX_PACK.money.coins.items()}
    gp_values |= {"gems": Fraction(sum(BX_PACK.treasure.valuables["gems"].worth), 20)}
    gp_values |= {"jewellery": calculate_mean(BX_PACK.treasure.valuables["jewellery"].dice)}
    amounts = Counter()
    for row in BX_PACK.treasure.types[name].rows:
        for amount, kind in row.parts:
            amounts[kind] += Fraction(row.chance, 100) * calculate_mean(amount)
    value = sum(amount * gp_values.get(kind, 0) for kind, amount in amounts.items())
    magic = sum(amount for kind, amount in amounts.items() if kind not in gp_values)
    assert (value, magic) == tuple(map(Fraction, EXPECTED_MEANS[name]))


@pytest.mark.parametrize("name", EXPECTED_MEANS)
def test_the_mean_of_seeded_rolls_is_within_four_standard_errors(name):
    roller, request = make_seeded_roller(name), parse_treasure_request(name, BX_PACK)
    hoards = [roll_treasure(request, BX_PACK, roller) for _ in range(RUN_COUNT)]
    samples = [calculate_gp_value(hoard) for hoard in hoards], [len(hoard.magic) for hoard in hoards]
    for sample, expected in zip(samples, EXPECTED_MEANS[name], strict=True):
        mean = sum(sample) / RUN_COUNT
        standard_error = sqrt(sum((value - mean) ** 2 for value in sample) / (RUN_COUNT - 1) / RUN_COUNT)
        assert abs(mean - float(expected)) <= 4 * standard_error


def test_kinds_of_magic_have_the_books_share_of_a_d100():
    pack = parse_pack('name = "Ours"\nextends = "bx"\ntreasure.types.W.rows = ["1 magic item"]')
    kinds = [
        roll_treasure(parse_treasure_request("w", pack), pack, lambda *_, face=face: [face]).magic[0].kind
        for face in range(1, 101)
    ]
    max_faces = {kind: face for face, kind in enumerate(kinds, 1)}
    assert list(max_faces.values()) == [10, 15, 35, 40, 45, 75, 95, 100]
    assert list(max_faces) == [
        "armour",
        "miscellaneous",
        "potion",
        "ring",
        "wand or staff",
        "scroll",
        "sword",
        "weapon",
    ]


@pytest.mark.parametrize(
    ("input_text", "expected"),
    [
        ("c", "C"),
        ("2 x R", "2 x R"),
        ("2r", "2 x R"),
        ("V×3", "3 x V"),
        ("type R, S and r", "2 x R + S"),
        ("E + 5,000 gold", "E + 5,000 gp"),
        ("20 cp 2 x c", "2 x C + 20 cp"),
        ("a + c", "A + C"),
        ("a and type c", "A + C"),
        ("a x2", "2 x A"),
        ("A C", "A + C"),
    ],
)
def test_reading(input_text, expected):
    assert format_treasure_request(parse_treasure_request(input_text, BX_PACK)) == expected


@pytest.mark.parametrize(
    ("monster", "carried", "lair"),
    [("Goblin", "6 x R", "C"), ("Bandit", "U", "A"), ("Basilisk", "", "F"), ("Bat", "", "")],
)
def test_what_foes_carry_and_what_is_in_their_lair(monster, carried, lair):
    assert [
        format_treasure_request(build_monster_treasure_request(BX_PACK.monsters[monster], 6, BX_PACK, is_lair=in_lair))
        for in_lair in (False, True)
    ] == [carried, lair]


def test_every_monsters_treasure_can_be_read():
    treasure_texts = {
        text for monster in BX_PACK.monsters.values() for text in (monster.treasure, monster.lair_treasure) if text
    }
    assert not any(parse_treasure_request(text, BX_PACK).is_empty for text in treasure_texts)


def test_sharing_makes_and_loses_nothing():
    rng = random.Random(1)
    for _ in range(200):
        party = [Sheet(name="A", retainer=rng.random() < 0.3) for _ in range(rng.randint(1, 9))]
        coins = {coin: rng.randint(1, 5000) for coin in rng.sample(list(BX_PACK.money.coins), 3)}
        shares, remainder = divide_hoard_coins(coins, party, BX_PACK)
        assert sum(
            purse.calculate_coin_value(share, BX_PACK.money) for share in (*shares, remainder)
        ) == purse.calculate_coin_value(coins, BX_PACK.money)
        assert purse.calculate_coin_value(remainder, BX_PACK.money) < 3 * len(party)


@pytest.mark.parametrize(
    ("row", "expected_error"),
    [("lots", "It should be like"), ("5 rubies", "'rubies'"), ("1d1000 gems", "The limit is 200")],
)
def test_a_bad_row_in_a_pack_is_refused(row, expected_error):
    with pytest.raises(Refusal, match=expected_error):
        parse_pack(f'name = "Ours"\nextends = "bx"\ntreasure.types.W.rows = ["{row}"]')
