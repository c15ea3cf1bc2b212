"""Test parsing and rolling random tables, including the built-in ones."""

import pytest

from engine.dice.expression import D66_FACES
from engine.dice.source import ScriptedDice
from engine.errors import Refusal
from engine.importers.tables.loader import parse_table
from engine.tables.table import load_builtin_tables

D66_TABLE_TEXT = "\n".join(f"{face} room" for face in D66_FACES)


def parse_woods_table(text, dice=None):
    """Parse `text` as a table named Woods, and discard the skipped lines."""
    return parse_table("Woods", text, dice)[0]


@pytest.mark.parametrize(
    ("text", "skipped_lines"),
    [
        ("1-3 Wolves, hungry\n4. 2d6 elves\n5–6: Rain", []),
        ("1-3 Wolves, hungry; 4 2d6 elves; 5-6 Rain", []),
        ("5-6 Rain | 1-3 Wolves, hungry | 4) 2d6 elves", []),
        ('Roll,Result\r\n1-3,"Wolves, hungry"\r\n4,2d6 elves\r\n5-6,Rain\r\n', ["Roll, Result"]),
        ("In the woods\n\n1-3\tWolves, hungry\n4\t2d6 elves\n5-6\tRain", ["In the woods"]),
        ("| d6 | What |\n|--|--|\n| 1-3 | Wolves, hungry |\n| 4 | 2d6 elves |\n| 5+ | Rain |", ["d6, What"]),
    ],
)
def test_numbered_tables(text, skipped_lines):
    table, headings = parse_table("Woods", text, None)
    assert (table.to_text(), headings) == ("1d6\n1-3: Wolves, hungry\n4: 2d6 elves\n5-6: Rain", skipped_lines)


@pytest.mark.parametrize(
    ("text", "entries"),
    [
        ("2d6 elves\n3 wolves\nRain", ["2d6 elves", "3 wolves", "Rain"]),
        ("# Woods\n- 2 elves\n- 3 wolves", ["2 elves", "3 wolves"]),
        ('Result\n"Wolves, hungry"\nRain', ["Wolves, hungry", "Rain"]),
        ('"Go back"\n"Run"', ['"Go back"', '"Run"']),
    ],
)
def test_plain_lists(text, entries):
    table = parse_woods_table(text)
    assert (table.dice, [entry.text for entry in table.entries]) == (f"1d{len(entries)}", entries)


@pytest.mark.parametrize(
    ("text", "dice"),
    [("01-95 a\n96-00 b", "1d100"), ("2-11 a\n12+ b", "2d6"), ("3-9 a\n10-18 b", "3d6"), (D66_TABLE_TEXT, "d66")],
)
def test_dice_are_inferred(text, dice):
    assert parse_woods_table(text).dice == parse_woods_table(text, dice).dice


@pytest.mark.parametrize(
    ("text", "dice", "expected_error"),
    [
        ("1-2 a\n5-6 b", None, "no entry for 3-4"),
        ("1-2 a\n3-4 b", "d6", "no entry for 5-6"),
        ("1-4 a\n3-6 b", None, "'a' and 'b' overlap at 3-4"),
        ("3-1 a\n4-6 b", "d6", "backwards"),
        ("1-6 a\n7-9 b\n10+ c", None, "which dice"),
        ("2-10 a\n11-20 b", None, "2d10"),
        ("1 a\n2 b\nand more\n3 c", None, "'and more' has no number"),
        ("a\nb\nc", "2d6", "11 results"),
        ("1 [[2d]] a\n2 b", None, "Entry 1 cannot roll"),
        ("1 [[5000d6]]\n2 b", None, "100 dice"),
        ("1 a\n2 b", "d1000000", "too much"),
        ("a\n" + "b" * 501, None, "1 to 500"),
        ("a\n" * 1001, None, "1,000"),
        (D66_TABLE_TEXT + "\n17 attic", "d66", "never rolls 17"),
        ("", None, "at least 2"),
    ],
    ids=range(15),
)
def test_faults_are_refused_by_name(text, dice, expected_error):
    with pytest.raises(Refusal, match=expected_error):
        parse_woods_table(text, dice)


def test_a_table_reads_back_from_its_text():
    edge_case_table = parse_woods_table('0 or less: - 1. @everyone\n1-7: 3, a | b; c\n8+: "x", **y', "1d8-2")
    for table in [edge_case_table, parse_woods_table(D66_TABLE_TEXT), *load_builtin_tables().values()]:
        assert parse_table(table.name, table.to_text(), None) == (table.model_copy(update={"charisma": ()}), [])


def test_a_roll_is_held_within_the_table_and_rolls_its_inline_dice():
    result = parse_woods_table("1-5 Rain\n6 [[2d6]] elves").build_roll(+3).roll(ScriptedDice([5, 2, 4]))
    assert (result.number, result.text) == (6, "6 elves")


def test_a_table_with_holes_takes_no_modifier():
    with pytest.raises(Refusal, match="no modifier"):
        parse_woods_table(D66_TABLE_TEXT).build_roll(1)


@pytest.mark.parametrize("name", ["reaction", "retainer", "morale", "weather", "turning"])
def test_ladder_tables(name):
    table = load_builtin_tables()[name]
    assert [entry.low for entry in table.entries] == list(range(-3, 4))
    assert table.build_roll(-2).roll(ScriptedDice([5, 5, 4])).number == -1
    assert table.get_charisma_modifier(18) == 3


def test_turning_reads_well_with_a_roll_of_one():
    result = load_builtin_tables()["turning"].build_roll(0).roll(ScriptedDice([5, 5, 4, 1]))
    assert result.text == "The dead flee, the weakest first, up to 1 HD in all. At least one flees."


def test_the_classic_reaction_table():
    table = load_builtin_tables()["2d6 reaction"]
    assert [(entry.low, entry.high) for entry in table.entries] == [(2, 2), (3, 5), (6, 8), (9, 11), (12, 12)]
    assert list(map(table.get_charisma_modifier, (3, 4, 8, 9, 12, 13, 17, 18))) == [-2, -1, -1, 0, 0, 1, 1, 2]
