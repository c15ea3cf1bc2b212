"""Render each type of roll result as a heading, an outcome, and a breakdown of the dice in subtext."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import groupby
from typing import Any, NamedTuple

from bot.ui.layout import COMMA, MAX_CARD_LENGTH, SPACE, join_inline, join_lines, truncate_markdown
from bot.ui.markdown import FAILURE_EMOJI, SUCCESS_EMOJI, Markdown, Markup, escape_markdown
from bot.ui.numbers import format_armour_class, format_percent
from engine.dice.expression import Expression, Pool
from engine.dice.rolling import BreakdownStyle, Roll, RollBatch, format_verdict
from engine.rules import ladder
from engine.rules.armour import ArmourStyle
from engine.rules.attacks import AttackResult
from engine.rules.checks import Check, CheckResult, NamedTerm
from engine.rules.contests import ContestResult
from engine.rules.health import HpResult
from engine.rules.mechanics import Mechanic
from engine.rules.stats import DEFAULT_RATING_SOURCE, format_rating
from engine.tables.rolling import TableResult

_DICE_EMOJI = Markdown(t"🎲")
_FUDGE_FACES = {-1: t"-", 0: t"0", 1: t"+"}
_MARKDOWN_STYLE = BreakdownStyle(
    discarded_template="~~{}~~", success_template="**{}**", format_label=escape_markdown, max_dice_shown=20
)
_RESERVED_LENGTH = 300
_MAX_TABLE_ROLL_COUNT = 11
HP_EMOJI_BY_SIGN = {"-": "🩸", "+": "💚", "=": "✏️"}


class RenderContext(NamedTuple):
    """The names, label and length limit that rendering needs and a result does not contain."""

    name: str
    label: str = ""
    rival: str = ""
    max_length: int = MAX_CARD_LENGTH - _RESERVED_LENGTH


class RenderedResult(NamedTuple):
    """The parts of a result's text. It starts with the bot's emoji, so that no name or label can imitate a result."""

    emoji: Markup
    heading: Markup
    outcome: Markup
    breakdown: Sequence[Markup]


def format_result(result: object, context: RenderContext, serial: int | None = None) -> Markdown:
    """Format `result`, whose type must be in `RENDERERS`. Append the roll number `serial` if it is given."""
    emoji, heading, outcome, breakdown = RENDERERS[type(result)](result, context)
    if serial:
        *first_lines, last_line = breakdown or [t""]
        breakdown = [*first_lines, join_inline(last_line, format_roll_number(serial))]
    return join_lines(t"{emoji} {heading}", outcome, *[t"-# {line}" for line in breakdown])


def format_roll_number(serial: int | None) -> Markdown | None:
    """Return the text "roll #N" for `serial`, or None if the roll has no number."""
    return Markdown(t"roll\N{NO-BREAK SPACE}#{serial}") if serial else None


def format_stat(check: Check) -> Markdown:
    """Return the name of the stat of `check`, with its score or rating."""
    if check.score is None:
        return Markdown(t"{check.stat} {format_rating(check.rule, check.rating)}")
    return Markdown(t"{check.stat} ({check.ability} {check.score})" if check.ability else t"{check.stat} {check.score}")


def format_difficulty(check: Check) -> Markdown:
    """Return the DC, target or armour class of `check`, which the engine writes without any user text."""
    return Markdown.from_trusted(check.dc_read_as)


def format_check_heading(name: str, check: Check) -> Markdown:
    """Return the heading of `check`: the character's `name`, the stat, the DC and the rule."""
    return join_inline(name and t"**{name}**", format_stat(check), format_difficulty(check), _format_rule_title(check))


def format_stat_source(check: Check) -> Markdown | None:
    """Return where the stat of `check` comes from, or None if it has no source."""
    if check.source == DEFAULT_RATING_SOURCE:
        return Markdown(t"the chance that anyone has")
    return Markdown(t"from {check.source}") if check.source else None


def get_emoji_and_verdict(margin: int, *, is_event: bool = False) -> tuple[Markdown, str]:
    """Return the emoji and the verdict text for `margin`. If `is_event`, the verdict is a neutral Yes or No."""
    if is_event:
        return _DICE_EMOJI, "Yes" if margin >= 0 else "No"
    return SUCCESS_EMOJI if margin >= 0 else FAILURE_EMOJI, format_verdict(margin)


def format_prior_chance(chance: Fraction, suffix: str = "") -> str:
    """Return the probability that an outcome had before the roll, as in "had a 25% chance", followed by `suffix`."""
    percent_text = format_percent(chance)
    if chance.denominator == 1:
        return "was certain" if chance else f"had no chance {suffix}".rstrip()
    article = "" if percent_text[0].isalpha() else "an " if percent_text.startswith(("8", "11%", "18%")) else "a "
    return f"had {article}{percent_text} chance {suffix}".rstrip()


def format_check_breakdown(result: CheckResult) -> Markdown:
    """Return the faces, modifiers, total and target of `result` on one line."""
    check, total = result.check, result.total
    mechanic, terms, arithmetic = check.mechanic, check.terms, check.formula
    text = format_faces(result.check.mechanic, result.faces)
    if len(result.faces) > 1:
        text += t" {_format_signed(total) if mechanic.is_fudge else total}"
    if mechanic.uses_ladder:
        if check.level_share:
            text += t" {check.level_share:+} level = {total + check.level_share}"
        ladder_value = arithmetic.convert_dice_total(total)
        text += t" → {_format_signed(ladder_value)} {ladder.ADJECTIVES[ladder_value]}"
        modifiers_text = COMMA.join([t"{value:+} {name}" for value, name in terms.bonus_terms])
        return text + t", {modifiers_text} = {ladder_value + arithmetic.total_bonus}" if modifiers_text else text
    if terms.bonus_terms:
        text += t" {_format_terms(terms.bonus_terms)} = {total + arithmetic.total_bonus}"
    text += t" against {arithmetic.target} or less" if mechanic.is_roll_under else t" against {arithmetic.target}"
    is_target_adjusted = any(name != "DC" for _, name in terms.target_terms[1:])
    return text + t" ({_format_terms(terms.target_terms).remove_prefix(t'+ ')})" if is_target_adjusted else text


def _format_rule_title(check: Check) -> Markup | None:
    """Return the title of the rule of `check`, or None for the ladder."""
    return None if check.mechanic.uses_ladder else t"{check.mechanic.title}"


def _format_signed(number: int) -> Markup:
    """Return `number` with its sign, or an unsigned 0."""
    return t"{number:+}" if number else t"0"


def _format_terms(terms: tuple[NamedTerm, ...]) -> Markdown:
    """Return `terms` as space-separated signed values, each followed by its name if it has one."""
    return SPACE.join([t"{value:+} {name}" if name else t"+ {value}" for value, name in terms])


def format_faces(mechanic: Mechanic, faces: Sequence[int]) -> Markdown:
    """Return the dice of `mechanic` with the `faces` rolled, as in `d20 [12]`."""
    if len(faces) == 1:
        return Markdown(t"d{mechanic.sides} [{faces[0]}]")
    if mechanic.is_fudge:
        return Markdown(t"{len(faces)}dF [{COMMA.join([_FUDGE_FACES[face] for face in faces])}]")
    return Markdown(t"{len(faces)}d{mechanic.sides} [{COMMA.join([t'{face}' for face in faces])}]")


def _render_check(result: CheckResult, context: RenderContext) -> RenderedResult:
    """Return the parts of a check's text: its heading, its verdict and prior chance, and its breakdown."""
    check, is_event = result.check, result.check.is_event
    emoji, verdict_text = get_emoji_and_verdict(result.margin, is_event=is_event)
    chance = format_prior_chance(check.chance, "" if result.is_success else "of yes" if is_event else "to succeed")
    heading = join_inline(format_check_heading(context.name, check), context.label and t"{context.label}")
    return RenderedResult(
        emoji,
        heading,
        t"**{verdict_text}** · {chance}",
        [join_inline(format_check_breakdown(result), format_stat_source(check))],
    )


def _render_contest(result: ContestResult, context: RenderContext) -> RenderedResult:
    """Return the parts of a contest's text: both sides, the winner or a draw with its chance, and two breakdowns."""
    odds = result.contest.odds
    if result.winner == "draw":
        outcome = t"**A draw** · {format_prior_chance(odds.draw, 'of that')}"
    else:
        winner, chance = (context.name, odds.first) if result.winner == "first" else (context.rival, odds.second)
        margin_text = t"by {abs(result.margin_difference)}" if result.margin_difference else "the tie, as the stronger"
        outcome = t"**{winner} wins {margin_text}** · {format_prior_chance(chance, 'to win')}"
    sides = (context.name, result.first), (context.rival, result.second)
    heading = Markdown(t" against ").join((t"**{name}**, {format_stat(side.check)}" for name, side in sides))
    breakdown = [
        join_inline(
            t"{name}: {format_check_breakdown(side)}",
            None if side.check.mechanic.uses_ladder else t"margin {_format_signed(side.margin)}",
        )
        for name, side in sides
    ]
    return RenderedResult(
        t"⚔️", join_inline(heading, _format_rule_title(result.first.check), t"{context.label}"), outcome, breakdown
    )


def _render_attack(result: AttackResult, context: RenderContext) -> RenderedResult:
    """Return the parts of an attack's text: hit or miss and damage, or the AC that it hits if no AC was given."""
    to_hit, check = result.to_hit, result.attack.check
    if style := result.attack.finds_armour:
        return _render_attack_without_armour_class(result, context, style)
    if check.mechanic.has_natural_results and to_hit.total in (1, check.mechanic.sides):
        verdict_text = f"{'Hit' if to_hit.is_success else 'Miss'}: natural {to_hit.total}"
    else:
        verdict_text = format_verdict(to_hit.margin, "Hit", "Miss")
    outcome = join_inline(t"{verdict_text}", t"{result.damage} damage" if result.damage_roll else None)
    target = (
        t"at {context.rival}, {format_difficulty(check)}" if context.rival else t"against {format_difficulty(check)}"
    )
    rule = None if check.mechanic.has_natural_results else t"{check.mechanic.title}"
    heading = join_inline(t"**{context.name}**", t"{context.label or 'attack'}", target, rule)
    chance = format_prior_chance(check.chance, "" if to_hit.is_success else "to hit")
    return RenderedResult(
        SUCCESS_EMOJI if to_hit.is_success else FAILURE_EMOJI,
        heading,
        t"**{outcome}** · {chance}",
        format_attack_breakdown(result),
    )


def _render_attack_without_armour_class(
    result: AttackResult, context: RenderContext, style: ArmourStyle
) -> RenderedResult:
    """Return the parts of the text of an attack with no target AC, which states the best AC that the roll hits."""
    to_hit, mechanic = result.to_hit, result.attack.check.mechanic
    if not to_hit.is_success:
        outcome = t"Misses even {format_difficulty(result.attack.check)}"
    elif mechanic.has_natural_results and to_hit.total == mechanic.sides:
        outcome = t"Hits any AC: natural {to_hit.total} · {result.damage} damage"
    else:
        outcome = t"Hits {format_armour_class(to_hit.margin, style)} · {result.damage} damage"
    heading = join_inline(
        t"**{context.name}**",
        t"{context.label or 'attack'}",
        None if mechanic.has_natural_results else t"{mechanic.title}",
    )
    return RenderedResult(t"⚔️", heading, t"**{outcome}**", format_attack_breakdown(result))


def format_attack_breakdown(result: AttackResult) -> list[Markdown]:
    """Return the breakdown of the roll to hit and, if damage was rolled, a second line for the damage."""
    breakdown = [format_check_breakdown(result.to_hit)]
    if damage_roll := result.damage_roll:
        bonus = result.attack.damage_bonus
        damage_terms = Markdown.from_trusted(damage_roll.format_terms(_MARKDOWN_STYLE))
        bonus_term = t" {bonus:+} STR" if bonus else None
        minimum_note = t", the least there is" if damage_roll.total + bonus < result.damage else None
        breakdown.append(Markdown(t"{damage_terms}{bonus_term} = {result.damage}{minimum_note}"))
    return breakdown


def format_dice_breakdown(rolls: RollBatch) -> Markdown:
    """Return the breakdown of every roll in `rolls` on one line."""
    return COMMA.join(map(_format_breakdown, rolls.rolls))


def _format_breakdown(roll: Roll, style: BreakdownStyle = _MARKDOWN_STYLE) -> Markdown:
    """Return the engine's breakdown of `roll`. Its labels are escaped by the `format_label` callback of `style`."""
    return Markdown.from_trusted(roll.format_breakdown(style))


def _render_hp_change(result: HpResult, context: RenderContext) -> RenderedResult:
    """Return the parts of a hit point change's text: the amount, the hit points before and after, and any dice."""
    change, amount = result.change, result.amount
    emoji, verb = HP_EMOJI_BY_SIGN[change.sign], {"-": "takes", "+": "heals", "=": "is set to"}[change.sign]
    before = None if change.hp is None else t"{change.hp} → "
    outcome = join_inline(t"HP {before}**{result.hp}** of {result.max_hp}", None if result.hp else t"down")
    heading = join_inline(t"**{context.name}** {verb} {amount.total}", t"{context.label}")
    return RenderedResult(t"{emoji}", heading, outcome, [_format_breakdown(amount)] if amount.pool_results else [])


def _render_table_roll(result: TableResult, context: RenderContext) -> RenderedResult:
    """Return the parts of a table roll's text: the table's name, the quoted entry, and the dice and modifier."""
    inputs, text = result.inputs, _format_breakdown(result.dice)
    if inputs.on_ladder:
        text += t" → {_format_signed(result.base_number)} {ladder.ADJECTIVES[result.base_number]}"
    if inputs.modifier:
        text += t", {inputs.modifier:+} = {result.base_number + inputs.modifier}"
    if result.number != result.base_number + inputs.modifier:
        text += t", read as {result.number}"
    inline_breakdowns = [
        _format_breakdown(roll, _MARKDOWN_STYLE._replace(max_dice_shown=6))
        for roll in list(result.rolls)[1:_MAX_TABLE_ROLL_COUNT]
    ]
    heading = join_inline(t"**{context.name}**", t"{inputs.table}", t"{context.label}")
    return RenderedResult(
        t"📜",
        heading,
        t"> {truncate_markdown(t'{result.text}', max(context.max_length - 500, 1100))}",
        [join_inline(text, *inline_breakdowns)],
    )


def _render_dice_rolls(result: RollBatch, context: RenderContext) -> RenderedResult:
    """Return the parts of a dice roll's text: totals or verdicts, and as many dice as fit in `context.max_length`."""
    first_roll, has_multiple_rolls = result.rolls[0], len(result.rolls) > 1
    heading = join_inline(
        t"**{context.name}**", t"{context.label}", None if has_multiple_rolls else t"{first_roll.expression.label}"
    )
    emoji = _DICE_EMOJI
    if not has_multiple_rolls and first_roll.margin is not None:
        emoji, _ = get_emoji_and_verdict(first_roll.margin, is_event=_is_in_six(first_roll.expression))
    outcome = join_lines(*_iter_total_lines(result.rolls, include_labels=has_multiple_rolls))
    available_length = context.max_length - heading.length - outcome.length
    for max_dice in (1000, 100, 30, 10, 3, 0):
        style = _MARKDOWN_STYLE._replace(max_dice_shown=max_dice)
        if breakdown := _collect_if_fits(available_length, (_format_breakdown(roll, style) for roll in result.rolls)):
            return RenderedResult(emoji, heading, outcome, breakdown)
    return RenderedResult(emoji, heading, outcome, [t"Too many dice to show. They are in `/log export`."])


def _is_in_six(expression: Expression) -> bool:
    """Return whether `expression` is an X-in-6 roll, that is `1d6<=X`."""
    root, goal = expression.root, expression.comparison
    return isinstance(root, Pool) and root.notation == "1d6" and bool(goal and goal.symbol == "<=")


def _iter_total_lines(rolls: list[Roll], *, include_labels: bool) -> Iterator[Markup]:
    """Yield one line for each expression, or one for each roll if the expression has a goal."""
    for _, repeats in groupby(rolls, lambda roll: id(roll.expression)):
        expression_rolls = list(repeats)
        expression = expression_rolls[0].expression
        label = t"{expression.label}" if include_labels else None
        if not (goal := expression.comparison):
            yield join_inline(COMMA.join([t"**{roll.total}**" for roll in expression_rolls]), label)
            continue
        target_suffix = t" or less" if goal.symbol == "<=" else None
        for roll in expression_rolls:
            _, verdict_text = get_emoji_and_verdict(goal.calculate_margin(roll.total), is_event=_is_in_six(expression))
            yield join_inline(t"**{verdict_text}**", t"{roll.total} against {goal.target}{target_suffix}", label)
            label = None


def _collect_if_fits(available_length: int, subtext_lines: Iterable[Markdown]) -> list[Markdown] | None:
    """Return `subtext_lines` as a list, or None if they exceed `available_length`.

    Stop at the first line that does not fit, because formatting ten thousand dice is slow.
    """
    collected_lines = []
    for line in subtext_lines:
        available_length -= line.length + len("\n-# ")
        if available_length < 0:
            return None
        collected_lines.append(line)
    return collected_lines


RENDERERS: dict[type, Callable[[Any, RenderContext], RenderedResult]] = {
    CheckResult: _render_check,
    ContestResult: _render_contest,
    AttackResult: _render_attack,
    HpResult: _render_hp_change,
    TableResult: _render_table_roll,
    RollBatch: _render_dice_rolls,
}
