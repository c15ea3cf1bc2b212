"""Calculate the exact distribution of a dice expression."""

from collections.abc import Sequence
from itertools import groupby
from operator import add

from engine.dice import counting
from engine.dice.distribution import Distribution
from engine.dice.expression import (
    BINARY_OPERATORS,
    D66_FACES,
    MAX_EXPLOSION_COUNT,
    BinaryOperation,
    Constant,
    Expression,
    Node,
    Pool,
)
from engine.dice.odds_cost import estimate_odds_cost
from engine.dice.parser import AbilityModifiers, Notation, parse_notation
from engine.errors import Refusal

# Up to these limits, estimating the cost would take longer than calculating the distribution.
_MAX_TRIVIAL_COMPLEXITY, _MAX_TRIVIAL_FACE_COUNT = 5, 20


def calculate_dice_distribution(dice: str, modifiers: AbilityModifiers = ()) -> Distribution:
    """Return the distribution of notation that was validated earlier. For new input, use `engine.distribution`."""
    return calculate_distribution(parse_notation(dice, modifiers))


def calculate_distribution(notation: Notation) -> Distribution:
    """Return the exact distribution of `notation`. Raise `Refusal` if it has several rolls or is too costly."""
    root, comparison, _, _ = _get_single_expression(notation)
    if (
        notation.term_count + notation.expected_dice_count > _MAX_TRIVIAL_COMPLEXITY
        or notation.face_count > _MAX_TRIVIAL_FACE_COUNT
    ):
        estimate_odds_cost(root)  # raises `Refusal` if the cost exceeds the limits
    odds = _calculate_node_distribution(root)
    return Distribution(odds.outcomes, odds.weights, odds.total_weight, comparison) if comparison else odds


def parse_single_expression(dice: str, modifiers: AbilityModifiers = ()) -> Expression:
    """Parse `dice` and return its only expression. Raise `Refusal` if it has several."""
    return _get_single_expression(parse_notation(dice, modifiers))


def _get_single_expression(notation: Notation) -> Expression:
    """Return the only expression of `notation`, ignoring its repeat count. Raise `Refusal` if it has several."""
    expression = notation.expressions[0]
    if len(notation.expressions) > 1:
        raise Refusal(
            t"Odds are for one roll at a time. Ask for `{expression.format_notation(include_labels=False)}` alone."
        )
    return expression


def _calculate_node_distribution(node: Node) -> Distribution:
    """Return the exact distribution of the value of `node`, without checking the cost limits."""
    if type(node) is Pool:
        if not node.is_plain_sum:
            return _calculate_pool_distribution(node)
        weights = counting.calculate_sum_weights(node.dice_count, node.sides)
        return Distribution(range(node.low, node.high + 1), weights, node.sides**node.dice_count)
    if type(node) is BinaryOperation:
        return _combine_distributions(
            node.symbol, _calculate_node_distribution(node.left), _calculate_node_distribution(node.right)
        )
    if type(node) is Constant:
        return Distribution(range(node.low, node.low + 1), (1,), 1)
    return (
        _negate_distribution(_calculate_node_distribution(node.operand))
        if node.kind == "minus"
        else _calculate_node_distribution(node.operand)
    )


def _negate_distribution(odds: Distribution) -> Distribution:
    """Return `odds` with the sign of every outcome reversed."""
    is_consecutive = isinstance(odds.outcomes, range)
    outcomes = range(-odds.max, 1 - odds.min) if is_consecutive else [-total for total in odds.outcomes[::-1]]
    return Distribution(outcomes, odds.weights[::-1], odds.total_weight)


def _combine_distributions(symbol: str, left: Distribution, right: Distribution) -> Distribution:
    """Return the distribution of the binary operator `symbol` applied to the independent `left` and `right`."""
    if symbol == "-":
        symbol, right = "+", _negate_distribution(right)
    left_outcomes, right_outcomes = left.outcomes, right.outcomes
    if symbol != "+" or not (isinstance(left_outcomes, range) and isinstance(right_outcomes, range)):
        apply_operator, right_pairs = BINARY_OPERATORS[symbol], list(right.iter_weighted_outcomes())
        return Distribution.from_weighted_outcomes(
            (apply_operator(left_outcome, right_outcome), left_weight * right_weight)
            for left_outcome, left_weight in left.iter_weighted_outcomes()
            for right_outcome, right_weight in right_pairs
        )
    if left.total_weight == 1 or right.total_weight == 1:
        weights = right.weights if left.total_weight == 1 else left.weights
    else:
        weights = counting.convolve_weights(left.weights, right.weights)
    return Distribution(
        range(left_outcomes.start + right_outcomes.start, left_outcomes.stop + right_outcomes.stop - 1),
        weights,
        left.total_weight * right.total_weight,
    )


def _calculate_pool_distribution(pool: Pool) -> Distribution:
    """Return the distribution of the sum or success count of `pool`, with all its options applied."""
    die = _calculate_die_distribution(pool)
    if pool.keep_count:
        return _calculate_kept_distribution(pool, pool.keep_count, die)
    if pool.success_faces:
        success_weight = sum(weight for face, weight in die.iter_weighted_outcomes() if face in pool.success_faces)
        die = _build_consecutive_distribution(0, [die.total_weight - success_weight, success_weight])
    return (
        die
        if pool.dice_count == 1
        else _build_consecutive_distribution(
            die.min * pool.dice_count, counting.calculate_repeated_sum_weights(die.weights, pool.dice_count)
        )
    )


def _calculate_kept_distribution(pool: Pool, keep_count: int, die: Distribution) -> Distribution:
    """Return the distribution of the sum or success count of the kept dice of `pool`, each distributed as `die`."""
    # Keeping the lowest is the mirror image of keeping the highest.
    direction = 1 if pool.keep_highest else -1
    worst_first = die.weights[::direction]
    if success_faces := pool.success_faces:
        runs = groupby(
            zip(die.outcomes[::direction], worst_first, strict=True), lambda face: int(face[0] in success_faces)
        )
        faces = [(is_success, sum(weight for _, weight in run)) for is_success, run in runs]
        return _build_consecutive_distribution(
            0, counting.calculate_kept_sum_weights(faces[::-1], pool.dice_count, keep_count)
        )
    if keep_count == 1:
        weights = counting.calculate_highest_weights(worst_first, pool.dice_count)
    else:
        weights = counting.calculate_kept_sum_weights(
            [face for face in enumerate(worst_first) if face[1]][::-1], pool.dice_count, keep_count
        )
    return _build_consecutive_distribution(die.min * keep_count, weights[::direction])


def _calculate_die_distribution(pool: Pool) -> Distribution:
    """Return the distribution of one die of `pool`, after its rerolls and explosions."""
    if pool.kind == "d66":
        return _build_consecutive_distribution(0, [int(face in D66_FACES) for face in range(D66_FACES[-1] + 1)])
    if pool.kind == "fudge":
        return _build_consecutive_distribution(-1, [1, 1, 1])
    weights = [0] + [1] * pool.sides  # by face
    if pool.reroll_faces:
        reroll_weight = len(pool.reroll_faces) if pool.reroll_once else 0
        weights[1:] = [reroll_weight + (pool.sides if pool.reroll_once else 1)] * pool.sides
        weights[pool.reroll_faces.start : pool.reroll_faces.stop] = [reroll_weight] * len(pool.reroll_faces)
    return _build_consecutive_distribution(
        0, _calculate_exploded_weights(weights, pool.explode_faces) if pool.explode_faces else weights
    )


def _calculate_exploded_weights(face_weights: list[int], explode_faces: range) -> list[int]:
    """Return the weights of an exploding die, working backwards from its last roll, which cannot explode."""
    exploding_weights = face_weights[explode_faces.start : explode_faces.stop]
    if not any(exploding_weights):
        return face_weights
    final_weights = [0 if face in explode_faces else weight for face, weight in enumerate(face_weights)]
    weights = face_weights
    for _ in range(MAX_EXPLOSION_COUNT):
        total_weight = sum(weights)
        continued_weights = (
            [exploding_weights[0] * weight for weight in weights]
            if len(exploding_weights) == 1
            else counting.convolve_weights(exploding_weights, weights)
        )
        weights = [0] * explode_faces.start + continued_weights
        weights[: len(final_weights)] = map(
            add, weights, [weight * total_weight for weight in final_weights], strict=False
        )
    return weights


def _build_consecutive_distribution(low: int, weights: Sequence[int]) -> Distribution:
    """Build a distribution of consecutive outcomes from `low`, trimming zero weights from both ends."""
    start, stop = 0, len(weights)
    while not weights[start]:
        start += 1
    while not weights[stop - 1]:
        stop -= 1
    return Distribution(range(low + start, low + stop), weights[start:stop], sum(weights))
