"""Test rolling dice notation, the formatting of its results, and the dice sources."""

from collections import Counter
from io import BytesIO

import pytest

from engine import roll
from engine.dice.rolling import BreakdownStyle
from engine.dice.source import ByteDice, RecordedDice, ScriptedDice, create_seeded_dice

BREAKDOWN_CASES = [
    ("1d20+5", [12], "1d20 [12] + 5 = 17"),
    ("3d6x10 gold", [6, 1, 3], "3d6 [6, 1, 3] × 10 = 100 # gold"),
    ("4d6kh3", [2, 5, 2, 6], "4d6kh3 [2, 5, (2), 6] = 13"),
    ("2d6ro1", [1, 4, 1], "2d6ro1 [(1) 1, 4] = 5"),
    ("1d6rr<=2", [1, 2, 3], "1d6rr<=2 [(1) (2) 3] = 3"),
    ("2d6!", [6, 2, 6, 1], "2d6! [6+6+1, 2] = 15"),
    ("3d6kh2cs>=5", [5, 6, 5], "3d6kh2cs>=5 [5*, 6*, (5)] = 2"),
    ("4dF", [1, 2, 3, 3], "4dF [-, 0, +, +] = 1"),
    ("d66", [4, 2], "1d66 [42] as tens and units = 42"),
    ("-(1d6 [fire]+1)/2", [2], "-(1d6 [2] [fire] + 1) / 2 = -2"),
    ("2in6", [3], "1d6 [3] = 3 <= 2 · Failure by 1"),
    ("2x1d6>=3", [3, 5], "1d6 [3] = 3 >= 3 · Success, only just\n1d6 [5] = 5 >= 3 · Success by 2"),
]


@pytest.mark.parametrize(("dice", "faces", "expected_breakdown"), BREAKDOWN_CASES)
def test_the_working(dice, faces, expected_breakdown):
    assert str(roll(dice, ScriptedDice(faces))) == expected_breakdown


@pytest.mark.parametrize("dice", ["1d20", "10d20", "10d255", "10d256"])
def test_dice_are_shown_in_the_order_drawn(dice):
    source = RecordedDice(create_seeded_dice(b"seed", 1, 0))
    breakdown = str(roll(dice, source))
    [(_, faces)] = source.drawn
    assert breakdown == f"{dice} {faces} = {sum(faces)}"


def test_a_die_explodes_ten_times_at_most():
    assert roll("1d6!", ScriptedDice([6] * 20)).total == 66


def test_shortened_dice_keep_the_total():
    [result] = roll("491d1").rolls
    assert result.format_breakdown(BreakdownStyle(max_dice_shown=2)) == "491d1 [1, 1, … 489 more] = 491"


def test_facts_have_margins_only_where_there_is_a_comparison():
    assert roll("1d1; 2d1").to_log_fields() == {"totals": [1, 2]}
    assert roll("1d1>=2; 2d1").to_log_fields() == {"totals": [1, 2], "margins": [-1, None], "successes": [False, None]}


def test_rerolls_run_on_for_as_long_as_the_dice_say():
    assert roll("1d6rr1", ScriptedDice([1] * 10_001 + [2])).total == 2


@pytest.mark.parametrize(("sides", "byte_count"), [(1, 1), (6, 1), (100, 1), (255, 1), (256, 1), (257, 2), (1000, 2)])
def test_every_face_comes_from_as_many_bytes_as_any_other(sides, byte_count):
    # Descending, so that the values that must be rejected come first.
    byte_stream = BytesIO(b"".join(number.to_bytes(byte_count) for number in reversed(range(256**byte_count))))
    count_per_face = 256**byte_count // sides
    assert Counter(ByteDice(byte_stream.read).draw(count_per_face * sides, sides)) == dict.fromkeys(
        range(1, sides + 1), count_per_face
    )


def test_seeded_dice_depend_on_their_three_inputs_and_not_on_how_they_are_drawn():
    inputs = [(b"a", 1, 0), (b"b", 1, 0), (b"a", 2, 0), (b"a", 1, 1)]
    draws = [tuple(create_seeded_dice(*args).draw(100, 20)) for args in inputs]
    incremental_source = create_seeded_dice(*inputs[0])
    assert len(set(draws)) == len(inputs)
    assert tuple(incremental_source.draw(1, 20)[0] for _ in range(100)) == draws[0]


@pytest.mark.parametrize("faces", [[1], [1, 7]])
def test_a_script_that_does_not_fit_is_an_error(faces):
    with pytest.raises(LookupError):
        roll("2d6", ScriptedDice(faces))
