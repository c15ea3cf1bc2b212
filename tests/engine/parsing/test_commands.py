"""Test the tokenizer, and the parsers of `/attack`, `/hp` and `/table roll`."""

import pytest

from engine.errors import Refusal
from engine.parsing.commands.attack import parse_attack
from engine.parsing.commands.hp import parse_hp
from engine.parsing.commands.table import parse_table_roll
from engine.rules.house_rules import HouseRules
from engine.rules.requests import AttackRequest, HpRequest, TableRequest
from engine.text.lexer import Tokens


def list_character_names():
    """Return the character names that the parsers may match."""
    return ["Ogre", "Old Ogre", "Hob 2"]


def test_tokens_know_their_kind_and_place():
    text = "hear dc:2+1, 2 in 6 40% 1d8+1"
    assert [(token.kind, text[token.start : token.end]) for token in Tokens(text).all] == [
        ("word", "hear"),
        ("option", "dc:"),
        ("number", "2"),
        ("signed", "+1"),
        ("comma", ","),
        ("in6", "2 in 6"),
        ("percent", "40%"),
        ("dice", "1d8+1"),
        ("end", ""),
    ]


@pytest.mark.parametrize(
    ("input_text", "expected"),
    [
        ("5 [14] with bow +1 blind # Orc", AttackRequest(4, weapon="bow", bonus=1, visibility="blind", label="Orc")),
        ("short bow vs ac 5", AttackRequest(4, weapon="short bow")),
        ("a 12", AttackRequest(2)),
        ("5 axe +1", AttackRequest(4, weapon="axe +1")),
        ("5 1d8 + 1", AttackRequest(4, weapon="1d8 + 1")),
        ("5 1d8 bonus 2", AttackRequest(4, weapon="1d8", bonus=2)),
        ("bow Old Ogre", AttackRequest(target="old ogre", weapon="bow")),
        ("hob 2 -1", AttackRequest(target="hob 2", bonus=-1)),
    ],
)
def test_how_an_attack_is_read(input_text, expected):
    assert parse_attack(input_text, HouseRules(), list_character_names, ["Axe +1"]) == expected


def test_an_attack_takes_a_name_or_an_armour_class():
    with pytest.raises(Refusal, match="not both"):
        parse_attack("ogre 5", HouseRules(), list_character_names)


@pytest.mark.parametrize(
    ("input_text", "expected"),
    [
        ("-d6+1 old ogre # a spear", HpRequest("-", "1d6+1", "old ogre", "a spear")),
        ("Hob 2 heal +2", HpRequest("+", "2", "hob 2")),
        ("= full", HpRequest("=", None)),
    ],
)
def test_how_a_change_of_hit_points_is_read(input_text, expected):
    assert parse_hp(input_text, list_character_names) == expected


def test_names_are_fetched_only_when_the_text_could_hold_one():
    parse_attack("5 bow", HouseRules(), pytest.fail)
    parse_hp("-1d6", pytest.fail)
    parse_hp("heal 2", pytest.fail, character="Ogre")


@pytest.mark.parametrize(
    ("input_text", "expected"),
    [
        ("Loot +1", TableRequest("loot +1")),
        ("loot +12", TableRequest("loot", 12)),
        ("loot +cha:14 modifier 2 blind", TableRequest("loot", 2, True, 14, "blind")),
    ],
)
def test_how_a_roll_on_a_table_is_read(input_text, expected):
    assert parse_table_roll(input_text, ["Loot", "Loot +1"]) == expected
