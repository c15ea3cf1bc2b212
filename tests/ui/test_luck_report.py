"""Test the text and the chart of the luck report."""

import random

import pytest

from bot.ui import luck
from bot.ui.markdown import strip_markdown
from engine.errors import Refusal
from engine.roll_log.roll_statistics import Die, RolledFaces
from engine.text.normalization import get_utf16_length


def build_report(rolls, sides):
    """Build the luck report for `rolls`, each `(player, name, [(sides, faces), ...])`.

    `sides` selects one die, or None all.
    """
    converted_rolls = [
        (player, name, [RolledFaces(Die(die_sides), faces) for die_sides, faces in face_groups])
        for player, name, face_groups in rolls
    ]
    return luck.build_luck_report(converted_rolls, sides and Die(sides))


def generate_fair_rolls(rng, player_count, die_count, sides=(6, 20)):
    """Return one roll per player, with `die_count` fair faces from `rng` for each die in `sides`."""
    return [
        (
            player_id,
            f"P{player_id}",
            [(die_sides, rng.choices(range(1, die_sides + 1), k=die_count)) for die_sides in sides],
        )
        for player_id in range(player_count)
    ]


def get_report_text(rolls, sides=None):
    """Return the plain text of the luck report for `rolls`."""
    return strip_markdown(build_report(rolls, sides).text)


def test_observed_stands_beside_expected():
    report = build_report([(1, "**Ann", [(6, [1, 2, 3, 4, 5, 6] * 6 + [1, 2, 4, 5])])], None)
    assert "\\*\\*Ann**\n40d6 came to 138, 140 expected · ordinary" in report.text.source
    assert report.chart.png.startswith(b"\x89PNG") and "3 came up 6" in report.chart.alt_text


def test_one_natural_1_proves_nothing():
    assert "1d20 came to 1, 10.5 expected · too few to judge" in get_report_text([(1, "Ann", [(20, [1])])])


def test_loaded_faces_are_caught_even_when_the_total_is_right():
    text = get_report_text([(1, "Ann", [(6, [1, 6] * 50)])])
    assert "350 expected · ordinary" in text and "100 dice · very unusual" in text


def test_a_bad_run_is_rare_alone_and_ordinary_at_a_big_table():
    unlucky_roll = ("ann", "Ann", [(20, [1, 2, 4])])
    assert "31.5 expected · uncommon, but fair dice do it in about 1 report in 60" in get_report_text([unlucky_roll])
    assert "came to 7, 31.5 expected · ordinary" in get_report_text(
        [unlucky_roll, *generate_fair_rolls(random.Random(1), 5, 10)]
    )


def test_fair_tables_are_seldom_doubted(monkeypatch):
    monkeypatch.setattr(luck, "_draw_faces_chart", lambda *_: None)
    rng = random.Random(1)
    texts = [get_report_text(generate_fair_rolls(rng, 6, 25)) for _ in range(400)]
    assert 5 <= sum("fair dice do it" in text for text in texts) <= 30


def test_a_crowd_is_shortened_without_hiding_loaded_dice():
    rolls = [*generate_fair_rolls(random.Random(1), 200, 5, range(2, 12)), ("x", "🎲" * 100, [(20, [20] * 30)])]
    report = build_report(rolls, None)
    assert get_utf16_length(report.text.source) <= 4000 and "more" in report.text.source
    assert "30d20 came to 600, 315 expected · **very unusual**" in report.text.source


@pytest.mark.parametrize(("sides", "expected_die"), [(None, "d6:"), (20, "d20:"), (1_000_000, "d1000000:")])
def test_the_chart_is_of_the_die_asked_for_or_the_most_rolled(sides, expected_die):
    chart = build_report([(1, "Ann", [(20, [3]), (6, [1, 2]), (1_000_000, [5])])], sides).chart
    assert expected_die in chart.alt_text and len(chart.alt_text) <= 1024


@pytest.mark.parametrize(("face_groups", "sides"), [([], None), ([(1, [1])], None), ([(6, [1])], 20)])
def test_nothing_to_show(face_groups, sides):
    with pytest.raises(Refusal, match="The log has no"):
        build_report([(1, "Ann", face_groups)], sides)
