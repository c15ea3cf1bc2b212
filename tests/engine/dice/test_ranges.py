"""Test the conversion of ranges such as 2-8, as books print them, to dice notation."""

import pytest

from engine.dice.odds import parse_single_expression
from engine.dice.ranges import convert_range_to_dice
from engine.dice.suggestions import generate_rewrites
from engine.packs.schema.monster_dice import parse_plain_dice

DICE_BY_RANGE = {
    "2-8": "2d4",
    "2-7": "1d6+1",
    "4-9": "1d6+3",
    "2-4": "1d3+1",
    "4-14": "2d6+2",
    "10-60": "1d6*10",
    "20-80": "2d4*10",
    "30-300": "3d10*10",
}


@pytest.mark.parametrize(("range_text", "dice"), DICE_BY_RANGE.items())
def test_a_stat_line_and_a_typed_roll_agree(range_text, dice):
    assert parse_plain_dice(range_text) == dice and dice in generate_rewrites(range_text)


def test_the_dice_have_the_ranges_ends():
    for high in range(1, 81):
        for low in range(high):
            root = parse_single_expression(convert_range_to_dice(low, high)).root
            assert (root.low, root.high) == (low, high)
