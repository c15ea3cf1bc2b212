"""Test the parser of check phrases and difficulties."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import Refusal
from engine.parsing.commands.check_words import read_phrase
from engine.rules.difficulty import Difficulty, parse_difficulty
from engine.rules.house_rules import HouseRules
from engine.rules.request_resolution import make_check
from engine.rules.requests import CheckRequest
from engine.rules.stat_names import find_save_key
from engine.rules.stats import Stat
from tests.support.fuzz import PHRASE_TOKENS, fuzz_phrase

EXPLICIT_DC_2, BARE_DC_2, NAMED_DC_2 = ((Difficulty(notation, 2),) for notation in ("dc", "bare", "word"))

REQUESTS_BY_INPUT = {
    "str dc:2": CheckRequest("str", EXPLICIT_DC_2),
    "STR DC 2": CheckRequest("str", EXPLICIT_DC_2),
    "dc2, strength check": CheckRequest("str", EXPLICIT_DC_2),
    "ｓｔｒ ２": CheckRequest("str", BARE_DC_2),
    "str2+1": CheckRequest("str", BARE_DC_2, bonus=1),
    "str −2": CheckRequest("str", bonus=-2),
    "poison +4 -1": CheckRequest("poison", bonus=3),
    "stealth good adv": CheckRequest("stealth", NAMED_DC_2, edge=1),
    "hear noise expert adv dis carry": CheckRequest("hear noise", training=3, edge=0, carry=True),
    "str dc 2 bonus +1 # Force the door": CheckRequest("str", EXPLICIT_DC_2, bonus=1, label="Force the door"),
    "str score 17 rule:break 21 secret": CheckRequest("str", score=17, rule="break21", show="secret"),
    "secret doors show:blind needs half": CheckRequest("secret doors", show="blind", needs="half"),
    "locks with tool adv": CheckRequest("locks", edge=1, tool=1),
    "lore:elves 2 in 6": CheckRequest("lore:elves", rated=("x-in-6", 2)),
    "save vs. poison": CheckRequest("save vs. poison"),
    "str vs 14": CheckRequest("str", their_score=14),
    "stealth vs wis 12": CheckRequest("stealth", their_stat="wis", their_score=12),
    "poison save vs 14": CheckRequest("poison save", their_score=14),
}

ERRORS_BY_INPUT = {
    "": "Name an ability",
    "dc 2": "Name an ability",
    "str dc": "`dc` needs a whole number",
    "str graet": "Did you mean great",
    "str 2 force the door": "A label goes after",
    "str 2.5": "'2.5'",
    "str 1d6": "'1d6'",
    "str +31": "-30 to",
    "str novice expert": "twice",
    "str rule:laddr": "Did you mean ladder",
    "str character:brynn": "from the options",
    "str vs 14 tool": "either side",
    "str vs": "what it is against",
    "str vs 14 vs 15": "two sides",
    "str #" + "a" * 300: "300 characters",
}


@pytest.mark.parametrize(("input_text", "expected"), REQUESTS_BY_INPUT.items(), ids=list(REQUESTS_BY_INPUT))
def test_how_a_phrase_is_read(input_text, expected):
    assert read_phrase(input_text) == expected


@pytest.mark.parametrize(("input_text", "expected_error"), ERRORS_BY_INPUT.items(), ids=list(ERRORS_BY_INPUT.values()))
def test_a_refusal_names_its_cause(input_text, expected_error):
    with pytest.raises(Refusal, match=expected_error):
        read_phrase(input_text)


@pytest.mark.parametrize(
    ("input_text", "expected"),
    [
        ("0", ("dc", 0, "")),
        ("-1", ("dc", -1, "")),
        ("DC: 2", ("dc", 2, "")),
        ("Great", ("word", 3, "")),
        ("STR 17", ("score", 17, "str")),
        ("target 23", ("target", 23, "")),
    ],
)
def test_the_dc_option(input_text, expected):
    assert parse_difficulty(input_text) == expected


def test_options_join_the_phrase_unless_they_contradict_it():
    assert read_phrase("str +1").with_options(dc="2", bonus=1, rule=None) == CheckRequest("str", EXPLICIT_DC_2, bonus=1)
    with pytest.raises(Refusal, match="as 0 and as 2"):
        read_phrase("str +0").with_options(bonus=2)
    with pytest.raises(Refusal, match="not a difficulty"):
        read_phrase("str").with_options(dc="hard")


def test_parts_that_a_command_cannot_use_are_refused():
    with pytest.raises(Refusal, match="A contest does not take a difficulty"):
        read_phrase("str dc 0").reject_fields("A contest", "needs", "difficulties")


@pytest.mark.parametrize(
    ("input_text", "expected_save"),
    [
        ("save vs poison", "death"),
        ("death ray or poison", "death"),
        ("wand save", "wands"),
        ("stone", "paralysis"),
        ("saving throw against dragon breath", "breath"),
        ("magic", "spells"),
        ("stealth", None),
    ],
)
def test_saves_go_by_their_usual_names(input_text, expected_save):
    assert find_save_key(read_phrase(input_text).stat, HouseRules().pack) == expected_save


@settings(derandomize=True, database=None, deadline=None, max_examples=400)
@given(st.text(max_size=30) | st.lists(st.sampled_from(PHRASE_TOKENS), max_size=6).map(" ".join))
def test_any_text_is_refused_or_makes_a_check(text):
    fuzz_phrase(text)
    fuzz_phrase("str " + text)


@pytest.mark.parametrize("input_text", ["str # door dc:2", "str # door DC 2", "str # bonus:1"])
def test_an_option_typed_after_the_label_is_not_lost_in_it(input_text):
    with pytest.raises(Refusal, match="before the `#`"):
        read_phrase(input_text)


def build_check(input_text):
    """Build the check that `input_text` requests, with DEX 10 unless it gives its own number."""
    request = read_phrase(input_text)
    return make_check(request.find_explicit_stat(HouseRules().pack) or Stat("DEX", 10), request, HouseRules())


def test_a_tool_has_its_own_name_in_the_working():
    assert build_check("dex tool dis").terms.bonus_terms == ((-1, "disadvantage"), (1, "tool"))


@pytest.mark.parametrize(
    ("text", "is_typed"), [("dex 2", False), ("dex score 14", True), ("poison score 12", True), ("listen 2in6", True)]
)
def test_a_check_knows_whether_its_number_was_typed(text, is_typed):
    assert build_check(text).typed is is_typed
