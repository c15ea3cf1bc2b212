"""Roll expressions, and format the breakdown of each roll."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import NamedTuple

from engine.dice.expression import (
    BINARY_OPERATORS,
    MAX_DICE_COUNT,
    MAX_EXPLOSION_COUNT,
    BinaryOperation,
    Constant,
    Expression,
    Node,
    Pool,
)
from engine.dice.parser import Notation, parse_notation
from engine.dice.source import SYSTEM_DICE, DiceSource

_DISPLAY_SYMBOLS = {"+": " + ", "-": " - ", "*": " × ", "/": " / ", "min": " min "}
_FUDGE_SIGNS = {-1: "-", 0: "0", 1: "+"}
_BYTE_STRINGS = [str(byte) for byte in range(256)]


class BreakdownStyle(NamedTuple):
    """The markup that is applied to each part of a roll's breakdown."""

    discarded_template: str = "({})"
    success_template: str = "{}*"
    total_template: str = "{}"
    format_label: Callable[[str], str] = str
    max_dice_shown: int = MAX_DICE_COUNT  # per pool


PLAIN_STYLE = BreakdownStyle()


@dataclass(slots=True)
class PoolResult:
    """The value of each die in one pool, in the order rolled."""

    values: Sequence[int]
    dropped_indexes: Collection[int] = ()  # into `values`
    # By the index of each rerolled or exploded die: each face, and whether that face was used.
    histories: dict[int, list[tuple[int, bool]]] | None = None


@dataclass(slots=True)
class Roll:
    """The result of rolling one expression once."""

    expression: Expression
    total: int
    pool_results: list[PoolResult]

    @property
    def margin(self) -> int | None:
        """Return the margin of the total against the comparison, or None if the expression has none."""
        comparison = self.expression.comparison
        return comparison.calculate_margin(self.total) if comparison else None

    def iter_pool_faces(self) -> Iterator[tuple[Pool, list[int]]]:
        """Yield each pool with every face that was rolled for it, including rerolled and dropped faces."""
        for pool, pool_result in zip(_list_pools(self.expression.root), self.pool_results, strict=True):
            faces: list[int] = []
            for index, value in enumerate(pool_result.values):
                if pool_result.histories and index in pool_result.histories:
                    faces += [face for face, _ in pool_result.histories[index]]
                else:
                    faces += divmod(value, 10) if pool.kind == "d66" else [value]
            yield pool, faces

    def format_terms(self, style: BreakdownStyle = PLAIN_STYLE) -> str:
        """Return the breakdown without its total, such as `2d6 [3, 4] + 1`."""
        return _format_rolled_node(self.expression.root, iter(self.pool_results), style)

    def format_breakdown(self, style: BreakdownStyle = PLAIN_STYLE) -> str:
        """Return the breakdown with its total, such as `2d6 [3, 4] + 1 = 8`."""
        return f"{self.format_terms(style)} = {style.total_template.format(self.total)}"

    def __str__(self) -> str:
        _, comparison, _, label = self.expression
        text = f"{self.format_terms()} = {self.total}"
        if comparison:
            text += (
                f" {comparison.symbol} {comparison.target} · {format_verdict(comparison.calculate_margin(self.total))}"
            )
        return f"{text} # {label}" if label else text


@dataclass(slots=True)
class RollBatch:
    """Every roll of one command, in order."""

    rolls: list[Roll]

    @property
    def totals(self) -> list[int]:
        """Return the total of each roll, in order."""
        return [roll.total for roll in self.rolls]

    @property
    def total(self) -> int:
        """Return the sum of the totals of all the rolls."""
        return sum(self.totals)

    def to_log_fields(self) -> dict[str, object]:
        """Return the totals to log, with margins and successes if any roll has a comparison."""
        margins = [roll.margin for roll in self.rolls]
        if all(margin is None for margin in margins):
            return {"totals": self.totals}
        successes = [None if margin is None else margin >= 0 for margin in margins]
        return {"totals": self.totals, "margins": margins, "successes": successes}

    def __str__(self) -> str:
        return "\n".join(map(Roll.__str__, self.rolls))


def format_verdict(margin: int, success_word: str = "Success", failure_word: str = "Failure") -> str:
    """Return the outcome for `margin` in words, such as "Success by 2" or "Failure by 1"."""
    if not margin:
        return f"{success_word}, only just"
    return f"{success_word} by {margin}" if margin > 0 else f"{failure_word} by {-margin}"


def parse_and_roll(dice: str, source: DiceSource = SYSTEM_DICE) -> RollBatch:
    """Roll notation that was validated earlier, such as a weapon's damage. For new input, use `engine.roll`."""
    return roll_notation(parse_notation(dice), source)


def roll_notation(notation: Notation, source: DiceSource) -> RollBatch:
    """Roll each expression of `notation` as many times as it repeats, with dice from `source`."""
    rolls = []
    for expression in notation.expressions:
        for _ in range(expression.repeat_count):
            pool_results: list[PoolResult] = []
            rolls.append(Roll(expression, _evaluate_node(expression.root, source, pool_results), pool_results))
    return RollBatch(rolls)


def roll_expression(expression: Expression, source: DiceSource) -> Roll:
    """Roll `expression` once, ignoring its repeat count."""
    pool_results: list[PoolResult] = []
    return Roll(expression, _evaluate_node(expression.root, source, pool_results), pool_results)


def _evaluate_node(node: Node, source: DiceSource, pool_results: list[PoolResult]) -> int:
    """Return the rolled value of `node`, and append the result of each of its pools to `pool_results`."""
    if type(node) is Pool:
        return _roll_pool(node, source, pool_results)
    if type(node) is Constant:
        return node.low
    if type(node) is BinaryOperation:
        return BINARY_OPERATORS[node.symbol](
            _evaluate_node(node.left, source, pool_results), _evaluate_node(node.right, source, pool_results)
        )
    value = _evaluate_node(node.operand, source, pool_results)
    return -value if node.kind == "minus" else value


def _list_pools(node: Node) -> list[Pool]:
    """Return the pools in the syntax tree `node`, in the order in which they are rolled."""
    if isinstance(node, Pool):
        return [node]
    if isinstance(node, Constant):
        return []
    return (
        _list_pools(node.left) + _list_pools(node.right)
        if isinstance(node, BinaryOperation)
        else _list_pools(node.operand)
    )


def _roll_pool(pool: Pool, source: DiceSource, pool_results: list[PoolResult]) -> int:
    """Roll `pool`, append its result to `pool_results` and return its value."""
    if pool.kind == "d66":
        digits = source.draw(2 * pool.dice_count, 6)
        values: Sequence[int] = [10 * tens + units for tens, units in zip(digits[::2], digits[1::2], strict=True)]
    else:
        values = source.draw(pool.dice_count, pool.sides)
        if pool.kind == "fudge":
            values = [face - 2 for face in values]
    pool_result = (
        _apply_rerolls_and_explosions(pool, values, source)
        if pool.reroll_faces or pool.explode_faces
        else PoolResult(values)
    )
    pool_results.append(pool_result)
    values = pool_result.values
    if pool.keep_count:
        ranked_indexes = sorted(range(pool.dice_count), key=values.__getitem__, reverse=pool.keep_highest)
        pool_result.dropped_indexes = ranked_indexes[pool.keep_count :]
        values = list(map(values.__getitem__, ranked_indexes[: pool.keep_count]))
    return sum(map(pool.success_faces.__contains__, values)) if pool.success_faces else sum(values)


def _apply_rerolls_and_explosions(pool: Pool, faces: Sequence[int], source: DiceSource) -> PoolResult:
    """Reroll and explode the initial `faces` with dice from `source`. Return each die's value and any history."""
    reroll_faces, explode_faces = pool.reroll_faces or (), pool.explode_faces or ()
    values, histories = list(faces), {}
    for index, face in enumerate(faces):
        if face not in reroll_faces and face not in explode_faces:
            continue
        history, value = [], 0
        for explosion_count in range(MAX_EXPLOSION_COUNT + 1):
            while face in reroll_faces:
                history.append((face, False))
                face = source.draw(1, pool.sides)[0]
                if pool.reroll_once:
                    break
            history.append((face, True))
            value += face
            if face not in explode_faces or explosion_count == MAX_EXPLOSION_COUNT:
                break
            face = source.draw(1, pool.sides)[0]
        values[index], histories[index] = value, history
    return PoolResult(values, (), histories)


def _format_rolled_node(node: Node, pool_results: Iterator[PoolResult], style: BreakdownStyle) -> str:
    """Return the breakdown of `node` in `style`, consuming one of `pool_results` for each of its pools."""
    if type(node) is Pool:
        return f"{node.notation} {_format_pool_result(node, next(pool_results), style)}"
    if type(node) is Constant:
        return f"{node.ability.upper()} ({node.low:+})" if node.ability else f"{node.low}"
    if type(node) is BinaryOperation:
        return (
            f"{_format_rolled_node(node.left, pool_results, style)}{_DISPLAY_SYMBOLS[node.symbol]}"
            f"{_format_rolled_node(node.right, pool_results, style)}"
        )
    operand_text = _format_rolled_node(node.operand, pool_results, style)
    if node.kind == "label":
        return f"{operand_text} {style.format_label(f'[{node.label}]')}"
    return f"({operand_text})" if node.kind == "brackets" else f"-{operand_text}"


def _format_pool_result(pool: Pool, pool_result: PoolResult, style: BreakdownStyle) -> str:
    """Return up to `style.max_dice_shown` dice in brackets, marking rerolls, explosions, drops and successes."""
    max_dice_shown = style.max_dice_shown
    if (
        pool.kind == "plain"
        and pool.dice_count <= max_dice_shown
        and not (pool_result.histories or pool_result.dropped_indexes or pool.success_faces)
    ):
        return _format_plain_faces(pool_result.values)
    values = pool_result.values[:max_dice_shown]
    die_texts = [_FUDGE_SIGNS[value] for value in values] if pool.kind == "fudge" else [f"{value}" for value in values]
    if pool_result.histories:
        for index, history in pool_result.histories.items():
            if index < max_dice_shown:
                die_texts[index] = _format_die_history(
                    history, "({})" if index in pool_result.dropped_indexes else style.discarded_template
                )
    if pool.success_faces:
        dropped_indexes = set(pool_result.dropped_indexes)
        for index, value in enumerate(values):
            if value in pool.success_faces and index not in dropped_indexes:
                die_texts[index] = style.success_template.format(die_texts[index])
    for index in pool_result.dropped_indexes:
        if index < max_dice_shown:
            die_texts[index] = style.discarded_template.format(die_texts[index])
    if pool.dice_count > max_dice_shown:
        die_texts.append(f"… {pool.dice_count - max_dice_shown} more" if max_dice_shown else "…")
    return f"[{', '.join(die_texts)}]" if pool.kind != "d66" else f"[{', '.join(die_texts)}] as tens and units"


def _format_plain_faces(values: Sequence[int]) -> str:
    """Return `values` as a bracketed list, such as `[3, 4]`."""
    if len(values) == 1:
        return f"[{values[0]}]"
    if isinstance(values, bytes):
        return f"[{', '.join(itemgetter(*values)(_BYTE_STRINGS))}]"
    return str([*values])


def _format_die_history(history: list[tuple[int, bool]], discarded_template: str) -> str:
    """Return one die's faces, such as `(1) 6+3`: used faces joined by `+`, rerolled ones in `discarded_template`."""
    return "".join([f"{face}+" if is_used else discarded_template.format(face) + " " for face, is_used in history])[:-1]
