"""`tenfoot odds`."""

import json
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from math import ceil

import engine
from bot.ui.charts import build_histogram, format_column_range, format_decimal
from bot.ui.numbers import format_percent
from engine.dice.distribution import Distribution
from engine.dice.odds import parse_single_expression

MAX_HISTOGRAM_ROWS, MAX_BAR_LENGTH = 30, 40


def run_odds(dice: list[str], as_json: bool) -> None:
    """Print the exact distribution of the expression `dice`, as a histogram or a JSON summary."""
    notation = " ".join(dice)
    distribution = engine.distribution(notation)
    if as_json:
        summary = {"min": distribution.min, "max": distribution.max, "mean": _format_fraction(distribution.mean)}
        chance = distribution.chance
        print(json.dumps(summary if chance is None else summary | {"chance": _format_fraction(chance)}))
    else:
        expression = parse_single_expression(notation)
        repeat_note = (
            f", for each of the {expression.repeat_count} separate rolls" if expression.repeat_count > 1 else ""
        )
        print(f"{expression._replace(repeat_count=1)}{repeat_note}", *_iter_histogram_lines(distribution), sep="\n")


def _format_fraction(fraction: Fraction) -> str:
    """Return `fraction` as `numerator/denominator`, or as an integer if it is whole."""
    # Decimal has no limit on the digits that it prints, where int stops at 4,300.
    return f"{Decimal(fraction.numerator)}/{Decimal(fraction.denominator)}".removesuffix("/1")


def _iter_histogram_lines(distribution: Distribution) -> Iterator[str]:
    """Yield the range, mean and any chance of success of `distribution`, then a text histogram with footnotes."""

    yield f"Range {distribution.min:,} to {distribution.max:,}, mean {format_decimal(float(distribution.mean))}"
    if (chance := distribution.chance) is not None:
        yield f"Chance of success (#): {format_percent(chance)}"
    yield ""
    rows = build_histogram(
        distribution, distribution.comparison.calculate_margin if distribution.comparison else None, MAX_HISTOGRAM_ROWS
    )
    max_height, label_width = max(row.drawn_height for row in rows), max(len(format_column_range(row)) for row in rows)
    for row in rows:
        bar_character = "-" if row.style == "failure" else "#"
        bar_length = ceil(MAX_BAR_LENGTH * round(row.drawn_height / max_height, 6))
        bar = bar_character * max(bar_length, 1) if row.height else ""
        yield f"{format_column_range(row):>{label_width}} {_format_probability(row.height):>7} {bar}".rstrip()
    if any(row.width < 1 for row in rows):
        yield "A row of fewer totals is drawn to the length that a full one would have."
    if (rows[0].low, rows[-1].high) != (distribution.min, distribution.max):
        yield "Rarer totals, under 0.1% in all, are left off."


def _format_probability(chance: float) -> str:
    """Return `chance` as a percentage with two decimals, never rounded to 0% or 100%."""
    if 0 < chance < 0.0001:
        return "<0.01%"
    return ">99.99%" if 0.9999 < chance < 1 else f"{chance:.2%}"
