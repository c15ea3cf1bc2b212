"""Test that new input is parsed more strictly than stored notation."""

import pickle

import pytest

import engine
from engine.dice.rolling import parse_and_roll
from engine.dice.source import ScriptedDice
from engine.errors import Refusal
from engine.roll_log.roll_types import DiceRoll

LEGACY_NOTATION_TOTALS = {"2d20hk": 7, "2d6 ! sword": 7, "2d6 best": 7, "2d6 strr": 7, "-2d6": -7, "2-8": -6, "4cod": 4}


@pytest.mark.parametrize(("input_text", "total"), LEGACY_NOTATION_TOTALS.items())
def test_what_was_once_accepted_still_replays(input_text, total):
    with pytest.raises(Refusal):
        engine.roll(input_text)
    assert DiceRoll(input_text).roll(ScriptedDice([3, 4])).total == total
    assert parse_and_roll(input_text, ScriptedDice([3, 4])).total == total  # notation stored in a weapon or a table


def test_without_buttons_the_readings_are_in_the_message():
    with pytest.raises(Refusal, match="Did you mean `3d6`"):
        engine.distribution("3f6")


def test_readings_come_back_from_the_worker():
    error = pickle.loads(pickle.dumps(Refusal("Which dice?", suggestions=["1d8"], option="dice")))
    assert (str(error), error.suggestions, error.option) == ("Which dice?", ("1d8",), "dice")
