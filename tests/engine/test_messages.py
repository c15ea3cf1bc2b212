"""Test that only a template's literal text marks code, and that errors keep their spans when quoted or pickled."""

import pickle

import pytest

from engine import roll
from engine.errors import AmbiguousInputError, DiceSyntaxError, Refusal, UnknownNameError
from engine.gameplay.characters.purse import InsufficientFundsError
from engine.gameplay.characters.stats import AmbiguousSkillError, get_stat
from engine.importers.sheets.loader import parse_sheet_file
from engine.importers.tables.loader import parse_table
from engine.messages import Message, Span, join_messages
from engine.models.sheet import Sheet
from engine.parsing.commands.checks import parse_check
from engine.parsing.sheet_text.changes import ConflictingValuesError
from engine.parsing.sheet_text.suggestions import AmbiguousSheetInputError
from engine.rules.house_rules import HouseRules
from engine.text.normalization import format_suggestion

HOUSE_RULES = HouseRules()


def list_code_spans(message):
    """Return the text of each code span in `message`."""
    return [span.text for span in message.spans if span.is_code]


def test_backticks_in_literal_text_mark_code():
    message = Message(t"Write `1d{6}` here.")
    assert message.spans == (Span("Write ", False), Span("1d6", True), Span(" here.", False))
    assert str(message) == "Write `1d6` here."


@pytest.mark.parametrize("value", ["`", "a`b", "`a`", "```"])
def test_a_backtick_in_a_value_stays_text(value):
    assert Message(t"No {value}. Try `x`").spans == (Span(f"No {value}. Try ", False), Span("x", True))
    assert Message(t"`save {value}`.").spans == (Span(f"save {value}", True), Span(".", False))


def test_conversions_and_format_specs_apply():
    assert str(Message(t"{1234:,} {2:+} {'a'!r}")) == "1,234 +2 'a'"


@pytest.mark.parametrize("inner", [t"use `x`", Message(t"use `x`")])
def test_a_nested_source_keeps_its_code_spans(inner):
    assert Message(t"Or {inner}.").spans == (Span("Or use ", False), Span("x", True), Span(".", False))
    assert Message(t"`{inner}`").spans == (Span("use x", True),)


def test_only_an_empty_message_is_false():
    assert not Message(t"{''}")
    assert not join_messages(", ", [])
    assert not format_suggestion("axe", [])
    assert Message(t"{0}")


def test_join_messages_treats_the_separator_as_text():
    assert join_messages("`", [t"`a`", Message(t"b")]).spans == (Span("a", True), Span("`b", False))


@pytest.mark.parametrize(
    "error",
    [
        Refusal(t"Use `x`.", suggestions=["x"], option="dice"),
        AmbiguousInputError(t"Use `x`.", "y", ["x"]),
        UnknownNameError(t"Use `x`.", "y", ["x"]),
        AmbiguousSkillError(t"Use `x`.", "y", ["x"]),
        DiceSyntaxError(t"Use `x`.", "1d", 2),
        AmbiguousSheetInputError(t"Which?", "y", ["x", "z"], "stats"),
        ConflictingValuesError(t"Use `x`."),
        InsufficientFundsError("Bree", "5 gp too little"),
    ],
    ids=lambda error: type(error).__name__,
)
def test_an_error_pickles_with_its_attributes(error):
    def get_state(instance):
        return {name: getattr(value, "spans", value) for name, value in vars(instance).items()}

    restored = pickle.loads(pickle.dumps(error))
    assert (type(restored), get_state(restored)) == (type(error), get_state(error))


@pytest.mark.parametrize(
    ("operation", "expected_code"),
    [
        (lambda: roll("2d6>7"), "2d6>=8"),
        (lambda: roll("4d6r1"), "4d6ro1"),
        (lambda: parse_check("str +1", bonus=2), "bonus"),
        (lambda: parse_check("str needs all"), "/contest"),
        (lambda: get_stat(Sheet(name="Bree"), "zzz", HOUSE_RULES.pack), "wis"),
        (lambda: parse_sheet_file(b"%PDF-1.7", HOUSE_RULES), "/sheet import"),
        (lambda: parse_sheet_file(b"Name: Bree\nHP 4\nSTR: high", HOUSE_RULES), "str 15"),
        (lambda: parse_table("Loot", "1 gold\n2 gems\n3 rope", "1d6"), "dice"),
    ],
)
def test_hints_and_quoted_errors_keep_their_code_spans(operation, expected_code):
    with pytest.raises(Refusal) as exc_info:
        operation()
    message = exc_info.value.detailed_message
    assert expected_code in list_code_spans(message)
    assert not any("`" in span.text for span in message.spans)


def test_a_backtick_in_a_name_does_not_change_the_code_spans_of_an_error():
    with pytest.raises(Refusal) as exc_info:
        get_stat(Sheet(name="Br`ee"), "str", HOUSE_RULES.pack)
    assert list_code_spans(exc_info.value.message) == ["/sheet set str 12"]
