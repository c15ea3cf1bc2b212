"""Test histograms, and the chart images that are drawn from them."""

import io
from itertools import pairwise

import pytest
from PIL import Image

from bot.ui import charts
from bot.ui.charts import (
    MAX_COLUMN_COUNT,
    TAIL_PROBABILITY,
    ChartColumn,
    build_histogram,
    draw_column_chart,
    format_decimal,
)
from engine import distribution


def calculate_odds_and_columns(dice):
    """Return the distribution of `dice` and its histogram columns."""
    odds = distribution(dice)
    return odds, build_histogram(odds, odds.comparison.calculate_margin if odds.comparison else None)


@pytest.mark.parametrize(
    "dice",
    ["7", "2d6>=7", "d100<=37", "d100>=101", "2d6x10>=75", "4dF<=-1", "d66", "3d6!", "100d100>=5003", "d20*d20<=7"],
)
def test_columns_are_few_true_and_of_one_verdict(dice):
    odds, columns = calculate_odds_and_columns(dice)
    assert len(columns) <= MAX_COLUMN_COUNT + 1
    assert all(left.high < right.low for left, right in pairwise(columns))
    assert sum(column.height for column in columns) >= 1 - 2 * TAIL_PROBABILITY
    for column in columns:
        totals = range(column.low, column.high + 1)
        assert column.height == pytest.approx(odds.calculate_probability(totals.__contains__))
        if odds.comparison:
            assert {odds.comparison.calculate_margin(total) >= 0 for total in totals} == {column.style == "success"}


def test_a_flat_die_keeps_its_ends():
    assert [column.low for column in calculate_odds_and_columns("d10000")[1]] == list(range(1, 10_000, 500))


@pytest.mark.parametrize("dice", ["d100<=87", "d100>=100", "d100<=1", "d73", "d1000>=334", "d100x10>=875"])
def test_a_flat_die_is_drawn_flat(dice):
    _, columns = calculate_odds_and_columns(dice)
    assert [column.drawn_height for column in columns] == pytest.approx([columns[1].height] * len(columns))
    image = Image.open(io.BytesIO(draw_column_chart("", columns, "", str).png))
    bar_colours = (charts.BLUE, charts.GREEN, charts.ORANGE)
    bar_pixel_rows = [
        [x for x in range(charts.CHART_WIDTH) if image.getpixel((x, y)) in bar_colours]
        for y in range(110, charts.CHART_HEIGHT)
    ]
    top, *_, bottom = filter(None, bar_pixel_rows)
    assert top == bottom


@pytest.mark.parametrize("dice", ["10d6>=60", "10d6>=11", "10d6<=10", "10d6<=59", "500d6>=3000", "(3d6!)>=90"])
def test_a_rare_verdict_is_never_cut_off(dice):
    assert {column.style for column in calculate_odds_and_columns(dice)[1] if column.height} == {"success", "failure"}


def test_totals_in_steps_leave_no_gaps():
    assert [column.low for column in calculate_odds_and_columns("2d6x10")[1]] == list(range(20, 121, 10))


@pytest.mark.parametrize(("style", "is_filled"), [("success", True), ("failure", False)])
def test_success_is_solid_and_failure_hollow(style, is_filled):
    image = Image.open(io.BytesIO(draw_column_chart("", [ChartColumn(1, 1, 1, style)], "", str).png))
    assert (image.getpixel((charts.CHART_WIDTH // 2, charts.CHART_HEIGHT - 80)) != image.getpixel((0, 0))) == is_filled
    assert not image.has_transparency_data


@pytest.mark.parametrize(("number", "expected"), [(-0.001, "0"), (10.5, "10.5"), (12.2446, "12.24"), (35000, "35,000")])
def test_figures(number, expected):
    assert format_decimal(number) == expected
