"""Test the parser of dice notation, with its error messages and suggestions."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.dice.parser import is_dice_like, parse_notation
from engine.dice.preprocessing import parse_dice_input
from engine.errors import DiceSyntaxError, Refusal
from tests.support.fuzz import MODIFIERS, NOTATION_TOKENS, fuzz_notation

deterministic_settings = settings(derandomize=True, database=None, deadline=None, max_examples=400)


def normalize_notation(input_text):
    """Parse `input_text` and return its canonical notation."""
    return "; ".join(map(str, parse_notation(input_text, MODIFIERS).expressions))


def capture_syntax_error(input_text):
    """Return the `DiceSyntaxError` that parsing `input_text` must raise."""
    with pytest.raises(DiceSyntaxError) as exc_info:
        parse_dice_input(input_text, MODIFIERS)
    return exc_info.value


# fmt: off
CANONICAL_FORMS = {
    "D20": "1d20", "d%": "1d100", "d00": "1d100", "4df": "4dF", "d66": "1d66", "d066": "1d066",
    "４ｄ６ − １": "4d6-1", "3d6 × 10": "3d6*10", "3d6x10gp": "3d6*10 # gp", "1d6\u2060+1": "1d6+1",
    "4d6k3": "4d6kh3", "4d6d1": "4d6dl1", "2d20kl": "2d20kl1", "4d6 ro1 !! kh3": "4d6ro1!!kh3",
    "4dFcs<=-1": "4dFcs<=-1", "4dFcs=-1": "4dFcs=-1",
    "2-in-6": "1d6<=2", "2in66": "1d066<=2", "2d6 ≥ 7+2": "2d6>=9", "(1d6!)>=5": "(1d6!)>=5",
    "6x3d6": "6#3d6", "6#3d6": "6#3d6", "6 3d6": "6#3d6", "2d4; 2d6x10;": "2d4; 2d6*10",
    "1d8+Strength": "1d8+str", "2xstr+1d4": "2#str+1d4",
    "1d20+6 dex save": "1d20+6 # dex save", "2d6 kick": "2d6 # kick", "2d6 drop": "2d6 # drop",
    "1d8 [Fire] + 2": "1d8[Fire]+2", "1d20>=15 [AC]": "1d20>=15 # AC", "1d6 # two\nlines": "1d6 # two lines",
    "1d6 # hit; run": "1d6 # hit; run", "1d20 # hit; 1d8 # damage": "1d20 # hit; 1d8 # damage",
}

SUGGESTIONS_BY_INPUT = {
    "2d6r2": ["2d6ro2", "2d6rr2"], "1d6e6": ["1d6!"], "4d6p1": ["4d6dl1"],
    "3d6>4": ["3d6>=5", "3d6cs>=4"], "1d6<2": ["1d6<=1", "2in6"], "1d20+5>14": ["1d20+5>=15"], "1d20=20": ["1d20>=20"],
    "8d6cs>4": ["8d6cs>=4", "8d6cs>=5"], "4d6!kh3": ["4d6!!kh3"], "1d20!=20": ["(1d20!)>=5"],
    "1d6!>=15": ["(1d6!)>=15"], "1d20>=1d6": ["1d20-(1d6)>=0"],
    "1d20 5": ["1d20+5"], "4d6 d2": ["4d6dl2", "4d6+d2"], "1d20 d4": ["1d20+d4"], "1d20 str": ["1d20+str"],
    "1d20 adv": ["2d20kh1"], "1d20+5 disadvantage": ["2d20kl1+5"], "1d8 fire +2": ["1d8 [fire] +2"],
    "1d20, 1d6": ["1d20; 1d6"], "1d20 vs 15": ["1d20>=15"], "2in6+1": ["1d6<=2+1"], "4d6 drop lowest": ["4d6dl1"],
}

ERRORS_BY_INPUT = {
    "1d1!": "never end", "d2rr<=2": "never end", "d2rr1!": "never end", "9999999d999999999": "10,000 dice",
    "1d0": "at least one side", "0d6": "at least one die", "4d6kh5": "only 4 dice", "4d6dl4": "leaves no dice",
    "1d6/0": "division by zero", "1d6/(1d3-2)": "could be a division by zero", "1d20+": "missing after '+'",
    "(2d6": "open bracket", "2d6)": "never opened", "(1d6 fire)": "Brackets hold only", "": "nothing to roll",
    "fire 1d6": "Put words last", "1d6*1.5": "whole", "1d6²": "meant to count", "4dFro1": "cannot be rerolled",
    "4d6kh3ro1": "in the order", "1d8+wis": "needs a sheet", "0x3d6": "at least once",
}
# fmt: on


@pytest.mark.parametrize(("input_text", "expected"), CANONICAL_FORMS.items())
def test_how_notation_is_read(input_text, expected):
    assert normalize_notation(input_text) == expected


@pytest.mark.parametrize(("input_text", "expected"), SUGGESTIONS_BY_INPUT.items())
def test_a_refusal_offers_spellings_that_work(input_text, expected):
    suggestions = [
        text for text in re.findall(r"`(.+?)`", str(capture_syntax_error(input_text))) if re.search(r"\d", text)
    ]
    assert set(expected) <= set(suggestions)
    assert all(normalize_notation(text) for text in suggestions)


@pytest.mark.parametrize(("input_text", "expected_error"), ERRORS_BY_INPUT.items())
def test_a_refusal_names_its_cause(input_text, expected_error):
    assert expected_error in str(capture_syntax_error(input_text).message)


@pytest.mark.parametrize(("input_text", "offset"), [("1d20+", 5), ("1+(2d6", 2), ("２d６ r2", 4)])
def test_a_refusal_points_at_the_place(input_text, offset):
    assert capture_syntax_error(input_text).caret_excerpt == f"{input_text}\n{' ' * offset}^"


def test_only_the_modifiers_that_were_named_are_kept():
    assert parse_notation("1d8+str+str", MODIFIERS).modifiers == (("str", 2),)


@pytest.mark.parametrize("input_text", ["2x1d6", "1d6; 1d6", "1d6>=3", "1d6 fire"])
def test_where_one_plain_roll_is_wanted_anything_more_is_refused(input_text):
    with pytest.raises(Refusal, match="Damage is one roll"):
        parse_notation(input_text).require_single_expression("Damage")


def test_dice_are_told_from_phrases():
    assert all(map(is_dice_like, ["d20", "2in6", "(1d6)", "4dF", "str+1d4"]))
    assert not any(map(is_dice_like, ["dex", "str 2", "dc 2 str", "str rule:d20", "str # +1d4"]))


def test_without_labels_a_comparison_is_still_a_comparison():
    assert parse_notation("1d6![fire]>=5 # why").expressions[0].format_notation(include_labels=False) == "(1d6!)>=5"


@deterministic_settings
@given(st.text(max_size=30) | st.lists(st.sampled_from(NOTATION_TOKENS), max_size=8).map("".join))
def test_any_text_is_refused_or_rolls_and_reads_back(text):
    fuzz_notation(text)
    fuzz_notation("3d6" + text)


@pytest.mark.parametrize("text", ["1#5#3", "1d6#a;;2d4", "1d6#a;\x001k", "1d6!>=dex", "1" + "+1" * 249])
def test_awkward_text_is_refused_or_rolls_and_reads_back(text):
    fuzz_notation(text)
