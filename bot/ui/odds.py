"""Render the exact probabilities of `/odds` as text and a chart.

Arguments and results can be pickled, so that a worker process can run these functions.
"""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

from bot.ui.charts import (
    BarStyle,
    ChartRow,
    build_histogram,
    draw_column_chart,
    draw_row_chart,
    format_column_range,
    format_decimal,
)
from bot.ui.layout import join_inline, join_lines
from bot.ui.markdown import Markdown, format_code
from bot.ui.numbers import format_percent, format_signed_value
from bot.ui.reply import Chart, ChartReport
from bot.ui.results import format_check_heading, format_stat
from bot.ui.shares import format_percentages
from engine.dice.distribution import Distribution
from engine.dice.odds import calculate_dice_distribution, parse_single_expression
from engine.dice.parser import AbilityModifiers
from engine.rules import ladder
from engine.rules.checks import Check
from engine.rules.contests import Contest
from engine.rules.difficulty import MAX_DC
from engine.rules.mechanics import CHECK_RULES

NEIGHBOURING_DC_COUNT = 3  # on each side of the requested DC
MAX_DENOMINATOR = 10**7  # a fraction with a larger denominator is unreadable, and is omitted


def build_dice_report(dice: str, modifiers: AbilityModifiers) -> ChartReport:
    """Build the report of the range, mean and chance of success of the expression `dice`."""
    expression, odds = parse_single_expression(dice, modifiers), calculate_dice_distribution(dice, modifiers)
    chance, mean = odds.chance, format_decimal(float(odds.mean))
    text = join_lines(
        join_inline(t"**Odds**", format_code(expression._replace(repeat_count=1).format_notation())),
        t"For each of the {expression.repeat_count} separate rolls:" if expression.repeat_count > 1 else None,
        join_inline(t"Range **{odds.min:,}** to **{odds.max:,}**", t"Mean **{format_signed_value(mean)}**"),
        None if chance is None else t"Success: {_format_exact_chance(chance)}",
    )
    title = f"Mean {mean}" if chance is None else f"Success: {format_percent(chance)}"
    return ChartReport(
        text, _draw_totals_chart(title, odds, odds.comparison.calculate_margin if odds.comparison else None)
    )


def build_check_report(name: str, check: Check) -> ChartReport:
    """Build the report of the chance that character `name` passes `check`, at its DC and at the neighbouring DCs."""
    max_dc = max(MAX_DC, abs(check.dc))
    dcs = range(max(-max_dc, check.dc - NEIGHBOURING_DC_COUNT), min(max_dc, check.dc + NEIGHBOURING_DC_COUNT) + 1)
    text = join_lines(
        format_check_heading(name, check),
        t"Success: {_format_exact_chance(check.chance)}",
        *[_format_chance_at_dc(check, dc) for dc in dcs],
    )
    title = f"Success on {check.formula.dice_count}d{'F' if check.mechanic.is_fudge else check.mechanic.sides}"
    return ChartReport(
        text,
        _draw_totals_chart(
            f"{title}: {format_percent(check.chance)}", check.total_distribution, check.calculate_margin
        ),
    )


def build_contest_report(name: str, contest: Contest) -> ChartReport:
    """Build the report of the chances that character `name` wins, draws and loses `contest`."""
    odds = contest.odds
    outcomes: list[tuple[str, Fraction, BarStyle]] = [
        ("Wins", odds.first, "success"),
        ("Loses", odds.second, "failure"),
    ]
    if odds.draw:
        outcomes.insert(1, ("Draws", odds.draw, "draw"))
    percentages = format_percentages([chance for _, chance, _ in outcomes])
    outcome_lines, rows = [], []
    for (label, chance, style), percentage in zip(outcomes, percentages, strict=True):
        outcome_lines.append(t"{label}: {_format_exact_chance(chance, percentage)}")
        rows.append(ChartRow(label, [(float(chance), style)], percentage))
    stronger_side = contest.first if contest.tiebreak > 0 else contest.second
    text = join_lines(
        join_inline(_format_heading(name, contest), t"{contest.first.mechanic.title}"),
        *outcome_lines,
        t"A tie goes to the stronger side, {format_stat(stronger_side)}." if contest.tiebreak else None,
    )
    return ChartReport(text, _draw_outcomes_chart("How the contest ends", rows))


def build_rules_report(name: str, subjects_by_rule: dict[str, Check | Contest]) -> ChartReport:
    """Build the report that compares the same check or contest under each rule in `subjects_by_rule`."""
    first_subject = next(iter(subjects_by_rule.values()))
    rows, rule_lines = [], []
    for rule, subject in subjects_by_rule.items():
        chance, draw_chance = (subject.chance, Fraction()) if isinstance(subject, Check) else subject.odds[:2]
        title = CHECK_RULES[rule].title
        rows.append(ChartRow(title, [(float(chance), "success"), (float(draw_chance), "draw")], format_percent(chance)))
        rule_lines.append(
            join_inline(
                t"`{rule}` **{format_percent(chance)}**",
                t"draws {format_percent(draw_chance)}" if draw_chance else None,
            )
        )
    title = "Chance to succeed" if isinstance(first_subject, Check) else "Chance to win"
    has_draws = any(isinstance(subject, Contest) and subject.odds.draw for subject in subjects_by_rule.values())
    chart = _draw_outcomes_chart(f"{title} (stripes are draws)" if has_draws else title, rows)
    return ChartReport(
        join_lines(_format_heading(name, first_subject), t"{title} under each rule:", *rule_lines), chart
    )


def _format_heading(name: str, subject: Check | Contest) -> Markdown:
    """Return the character's `name` and the stats of `subject`, without naming a rule."""
    if isinstance(subject, Check):
        return join_inline(name and t"**{name}**", _format_side(subject), t"DC {subject.dc}")
    return join_inline(name and t"**{name}**", t"{_format_side(subject.first)} against {_format_side(subject.second)}")


def _format_side(check: Check) -> Markdown:
    """Return the stat of `check`, with the sum of its bonuses in parentheses unless that is 0."""
    total_bonus = check.training + check.edge + check.tool + check.bonus + check.carry
    return Markdown(t"{format_stat(check)} ({total_bonus:+})") if total_bonus else format_stat(check)


def _format_exact_chance(chance: Fraction, percentage: str | None = None) -> Markdown:
    """Return `percentage`, or `chance` as one, in bold, followed by "N in M" if the fraction is readable."""
    is_readable = 1 < chance.denominator <= MAX_DENOMINATOR
    fraction = t"{chance.numerator:,} in {chance.denominator:,}" if is_readable else None
    return join_inline(t"**{percentage or format_percent(chance)}**", fraction)


def _format_chance_at_dc(check: Check, dc: int) -> Markdown:
    """Return the line with the chance of passing `check` at `dc`, highlighted if that is the check's own DC."""
    mechanic, label = check.mechanic, Markdown(t"DC {dc}")
    if mechanic.can_carry and dc in ladder.ADJECTIVES:
        label += t" ({ladder.ADJECTIVES[dc]})"
    elif mechanic.accepts_targets and mechanic.target:
        label += t" (target {mechanic.target + dc})"
    line = join_inline(label, t"{format_percent(replace(check, dc=dc).chance)}")
    return Markdown(t"**{line}** ←") if dc == check.dc else line


def _draw_totals_chart(title: str, odds: Distribution, get_margin: Callable[[int], int] | None) -> Chart:
    """Draw the histogram of `odds`, with successes and failures distinguished if `get_margin` is given."""
    columns = build_histogram(odds, get_margin)
    tallest = max(columns, key=lambda column: column.height)
    alt_text = f"Bar chart of the chance of totals from {columns[0].low} to {columns[-1].high}. {title}."
    if success_columns := [column for column in columns if column.style == "success"]:
        alt_text += (
            f" The solid bars, {format_column_range(success_columns[0]._replace(high=success_columns[-1].high))}, "
            "succeed."
        )
    alt_text += f" No bar is taller than {format_column_range(tallest)}, at {tallest.height:.1%}."
    return draw_column_chart(title, columns, alt_text, lambda chance: f"{format_decimal(100 * chance)}%")


def _draw_outcomes_chart(title: str, rows: list[ChartRow]) -> Chart:
    """Draw `rows` as a horizontal bar chart, with alt text that lists their values."""
    return draw_row_chart(title, rows, f"Bar chart. {title}. " + "; ".join(f"{row.label}: {row.value}" for row in rows))
