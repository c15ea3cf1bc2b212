"""Estimate the cost of an exact distribution, so that an excessive calculation is rejected before it starts."""

from math import log2
from typing import NamedTuple

from engine.dice import counting
from engine.dice.expression import D66_FACES, MAX_EXPLOSION_COUNT, BinaryOperation, Constant, Node, Pool
from engine.errors import Refusal

MAX_ODDS_SECONDS = 5
MAX_ODDS_MEGABYTES = 200


class CostEstimate(NamedTuple):
    """The estimated size of a distribution, and the time needed to calculate it."""

    # an upper bound
    outcome_count: int
    bits: float  # in the largest weight
    microseconds: float
    is_consecutive: bool = True  # the outcomes are a range with no step, so sums can be convolved

    @property
    def megabytes(self) -> float:
        """Return the estimated memory that the distribution takes."""
        return self.outcome_count * (self.bits / 7.5 + 100) / 1e6


def estimate_odds_cost(node: Node) -> CostEstimate:
    """Return the cost of the distribution of `node`. Raise `Refusal` if it exceeds the time or memory limit."""
    if isinstance(node, Constant):
        return CostEstimate(1, 0, 0)
    if isinstance(node, Pool):
        return _require_within_limits(_estimate_pool_cost(node))
    if isinstance(node, BinaryOperation):
        return _estimate_operation_cost(node)
    operand_cost = estimate_odds_cost(node.operand)
    return (
        _require_within_limits(
            operand_cost._replace(microseconds=operand_cost.microseconds + operand_cost.outcome_count * 0.05)
        )
        if node.kind == "minus"
        else operand_cost
    )


def _require_within_limits(estimate: CostEstimate, operand_megabytes: float = 0) -> CostEstimate:
    """Return `estimate`. Raise `Refusal` if its time, or its memory plus `operand_megabytes`, exceeds the limit."""
    if estimate.microseconds > MAX_ODDS_SECONDS * 1e6 or estimate.megabytes + operand_megabytes > MAX_ODDS_MEGABYTES:
        raise Refusal(
            t"Exact odds for that are past the limit of about {MAX_ODDS_SECONDS} seconds' work or {MAX_ODDS_MEGABYTES} "
            t"MB. "
            t"Use fewer dice or fewer sides."
        )
    return estimate


def _estimate_operation_cost(node: BinaryOperation) -> CostEstimate:
    """Return the cost of `node`, including its operands. Raise `Refusal` if it exceeds the time or memory limit."""
    left, right = estimate_odds_cost(node.left), estimate_odds_cost(node.right)
    bits, microseconds = left.bits + right.bits, left.microseconds + right.microseconds
    operand_megabytes = left.megabytes + right.megabytes
    if node.symbol in "+-" and left.is_consecutive and right.is_consecutive:
        outcome_count = left.outcome_count + right.outcome_count - 1
        if not (left.bits and right.bits):  # adding a constant leaves the weights as they are
            return _require_within_limits(CostEstimate(outcome_count, bits, microseconds + 1))
        return _require_within_limits(
            CostEstimate(
                outcome_count,
                bits,
                microseconds + counting.estimate_convolution_cost(left.outcome_count, right.outcome_count, bits),
            ),
            operand_megabytes,
        )
    pair_count = left.outcome_count * right.outcome_count
    microseconds += pair_count * (0.8 + bits / 4000 + left.bits * right.bits / 600_000)
    return _require_within_limits(
        CostEstimate(min(pair_count, node.high - node.low + 1), bits, microseconds, is_consecutive=False),
        operand_megabytes,
    )


def _estimate_pool_cost(pool: Pool) -> CostEstimate:
    """Return the cost of the distribution of `pool`, without checking the limits."""
    dice_count = pool.dice_count
    if pool.is_plain_sum:
        outcome_count, bits = pool.high - pool.low + 1, dice_count * log2(pool.sides)
        return CostEstimate(outcome_count, bits, counting.estimate_sum_cost(outcome_count, bits))
    face_count, die_bits, microseconds = _estimate_die_cost(pool)
    bits, span = dice_count * die_bits, 2 if pool.success_faces else face_count
    if pool.keep_count and pool.success_faces:
        # three groups of faces: below, within and above `success_faces`
        microseconds += counting.estimate_kept_sum_cost(3, span, pool.keep_count, bits)
    elif pool.keep_count == 1:
        microseconds += counting.estimate_highest_cost(face_count, bits)
    elif pool.keep_count:
        microseconds += counting.estimate_kept_sum_cost(face_count, span, pool.keep_count, bits)
    elif dice_count > 1:
        microseconds += counting.estimate_repeated_sum_cost(span, dice_count, bits)
    return CostEstimate((span - 1) * (pool.keep_count or dice_count) + 1, bits, microseconds)


def _estimate_die_cost(pool: Pool) -> tuple[int, float, float]:
    """Return the maximum outcome count, the bits per weight and the microseconds for one die of `pool`."""
    if pool.kind == "d66":
        return D66_FACES[-1], log2(len(D66_FACES)), 50
    face_count = pool.sides
    bits = 2 * log2(face_count) if pool.reroll_once else log2(max(2, face_count - len(pool.reroll_faces or ())))
    if not pool.explode_faces:
        return face_count, bits, face_count * 0.2
    face_count += MAX_EXPLOSION_COUNT * pool.explode_faces[-1]
    bits *= MAX_EXPLOSION_COUNT + 1
    return (
        face_count,
        bits,
        MAX_EXPLOSION_COUNT * counting.estimate_convolution_cost(len(pool.explode_faces), face_count // 2, bits / 2),
    )
