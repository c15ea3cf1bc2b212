"""Count the outcomes of dice, as lists of weights from the lowest total up.

Each algorithm has an estimate of its cost in microseconds, so that a calculation can be rejected before it starts. A
list of weights is a polynomial; with each packed into one integer, the product of two is a single multiplication.
"""

from collections.abc import Sequence
from itertools import accumulate, chain, repeat
from math import comb
from operator import add, mul, sub

Weights = Sequence[int]


def calculate_sum_weights(dice_count: int, sides: int) -> list[int]:
    """Return the weights of the sum of `dice_count` fair dice with `sides` sides.

    For NdS, the derivative of ((1 - x^S) / (1 - x))^N gives each weight from three earlier ones.
    """
    if dice_count == 1:
        return [1] * sides
    span = dice_count * (sides - 1)
    weights = [0] * sides + [1]
    for k in range(span // 2):
        numerator = (
            (dice_count + k) * weights[-1]
            + (k + 1 - sides - dice_count * sides) * weights[k + 1]
            + (span + sides - k) * weights[k]
        )
        weights.append(numerator // (k + 1))
    lower_half = weights[sides:]
    return lower_half + lower_half[: span + 1 - len(lower_half)][::-1]


def estimate_sum_cost(outcome_count: int, bits: float) -> float:
    """Return the microseconds that `calculate_sum_weights` takes for `outcome_count` weights of `bits` bits."""
    return outcome_count * (0.3 + bits / 2500)


def convolve_weights(first: Weights, second: Weights) -> list[int]:
    """Return the weights of the sum of two independent rolls."""
    if second.count(1) == len(second):  # `second` is one fair die, so each weight is a sliding-window sum of `first`
        prefix_sums = list(accumulate(chain(first, repeat(0, len(second) - 1))))
        return list(map(sub, prefix_sums, chain(repeat(0, len(second)), prefix_sums), strict=False))
    width = _calculate_byte_width(sum(first) * sum(second))
    return _unpack_weights(
        _pack_weights(first, width) * _pack_weights(second, width), width, len(first) + len(second) - 1
    )


def estimate_convolution_cost(first_length: int, second_length: int, bits: float) -> float:
    """Return the microseconds that `convolve_weights` takes for lists of these lengths and weights of `bits` bits."""
    return _estimate_multiplication_cost(first_length * (bits + 8), second_length * (bits + 8)) + (
        first_length + second_length
    ) * (0.5 + bits / 1500)


def calculate_repeated_sum_weights(die_weights: Weights, dice_count: int) -> list[int]:
    """Return the weights of the sum of `dice_count` dice with `die_weights`, whose first must not be zero."""
    outcome_count, total_weight = (len(die_weights) - 1) * dice_count + 1, sum(die_weights) ** dice_count
    if _estimate_power_cost(outcome_count, total_weight.bit_length()) < _estimate_recurrence_cost(
        len(die_weights), dice_count, total_weight.bit_length()
    ):
        width = _calculate_byte_width(total_weight)
        return _unpack_weights(_pack_weights(die_weights, width) ** dice_count, width, outcome_count)
    # J. C. P. Miller's recurrence for the power of a polynomial: many small products instead of one huge one.
    reversed_weights = die_weights[:0:-1]
    scaled_weights = [
        (dice_count + 1) * (len(reversed_weights) - index) * weight for index, weight in enumerate(reversed_weights)
    ]
    sums = [0] * (len(reversed_weights) - 1) + [die_weights[0] ** dice_count]
    for k in range(1, outcome_count):
        factors = [
            scaled_weight - k * weight for scaled_weight, weight in zip(scaled_weights, reversed_weights, strict=True)
        ]
        sums.append(sum(map(mul, factors, sums[k - 1 :], strict=False)) // (k * die_weights[0]))
    return sums[-outcome_count:]


def estimate_repeated_sum_cost(face_count: int, dice_count: int, bits: float) -> float:
    """Return the microseconds that `calculate_repeated_sum_weights` takes, by the faster of its two algorithms."""
    return min(
        _estimate_power_cost((face_count - 1) * dice_count + 1, bits),
        _estimate_recurrence_cost(face_count, dice_count, bits),
    )


def calculate_highest_weights(die_weights: Weights, dice_count: int) -> list[int]:
    """Return the weights of the highest of `dice_count` dice with `die_weights`.

    Each is the number of cases in which no die exceeds the face, minus the number in which no die reaches it.
    """
    cumulative_weights = [cumulative_weight**dice_count for cumulative_weight in accumulate(die_weights, initial=0)]
    return list(map(sub, cumulative_weights[1:], cumulative_weights, strict=False))


def estimate_highest_cost(face_count: int, bits: float) -> float:
    """Return the microseconds that `calculate_highest_weights` takes for `face_count` weights of `bits` bits."""
    return face_count * (0.3 + _estimate_multiplication_cost(bits, bits) / 2)


def calculate_kept_sum_weights(ranked_faces: Sequence[tuple[int, int]], dice_count: int, keep_count: int) -> list[int]:
    """Return the weights, from a total of 0, of the sum of the best `keep_count` of `dice_count` dice.

    `ranked_faces` holds a (non-negative value, weight) pair for each face, best first. The algorithm takes each face in
    turn as the worst one kept, and sums over the number of dice that are better.
    """
    worse_weight = sum(weight for _, weight in ranked_faces)
    width, drop_count = _calculate_byte_width(worse_weight**dice_count), dice_count - keep_count
    values = [value for value, _ in ranked_faces]
    sums = [0] * (keep_count * max(values) + 1)
    packed_better, base, top = 0, values[0], values[0]  # the better faces, packed from the value `base` up
    for value, weight in ranked_faces:
        packed_better <<= 8 * width * max(0, base - value)
        base, top = min(base, value), max(top, value)
        shift = 8 * width * (value - base)
        worse_weight -= weight
        # Count the cases in which no remaining die is better than this face, and at most `drop_count` are worse.
        remaining_weight, excluded_weight = (worse_weight + weight) ** drop_count, worse_weight ** (drop_count + 1)
        packed = 0
        for tied_count in range(1, keep_count + 1):
            remaining_weight = (
                remaining_weight * (worse_weight + weight)
                - comb(drop_count + tied_count - 1, drop_count) * excluded_weight
            )
            excluded_weight *= weight
            packed = packed * packed_better + (
                comb(dice_count, keep_count - tied_count) * remaining_weight << shift * tied_count
            )
        outcome_count = (keep_count - 1) * (top - base) + value - base + 1
        outcome_slice = slice(keep_count * base, keep_count * base + outcome_count)
        sums[outcome_slice] = map(add, sums[outcome_slice], _unpack_weights(packed, width, outcome_count), strict=False)
        if keep_count > 1:
            packed_better += weight << shift
    return sums


def estimate_kept_sum_cost(face_count: int, span: int, keep_count: int, bits: float) -> float:
    """Return the microseconds that `calculate_kept_sum_weights` takes for faces that cover `span` values."""
    packed_die_bits = span * (bits + 8) * 0.65
    multiplication_cost = (keep_count - 1) * _estimate_multiplication_cost(
        packed_die_bits, packed_die_bits * keep_count / 2
    ) + (keep_count + 2) * (1 + 4 * _estimate_multiplication_cost(bits, bits))
    return face_count * (multiplication_cost + ((keep_count - 1) * span / 2 + 1) * (0.3 + bits / 3000))


def _calculate_byte_width(max_value: int) -> int:
    """Return a number of bytes that is enough to hold `max_value`."""
    return max_value.bit_length() // 8 + 1


def _pack_weights(weights: Weights, width: int) -> int:
    """Pack `weights` into one little-endian integer, with `width` bytes for each."""
    return int.from_bytes(b"".join([weight.to_bytes(width, "little") for weight in weights]), "little")


def _unpack_weights(packed: int, width: int, weight_count: int) -> list[int]:
    """Split `packed` into `weight_count` weights of `width` bytes each, reversing `_pack_weights`."""
    data = packed.to_bytes(width * weight_count, "little")
    return [int.from_bytes(data[offset : offset + width], "little") for offset in range(0, len(data), width)]


def _estimate_multiplication_cost(first_bits: float, second_bits: float) -> float:
    """Estimate in microseconds. CPython multiplies 30-bit digits pairwise up to 70 digits, and by Karatsuba above."""
    min_digit_count, max_digit_count = sorted((first_bits / 30 + 1, second_bits / 30 + 1))
    return float(
        0.0015 * max_digit_count * (min_digit_count if min_digit_count < 70 else 70 * (min_digit_count / 70) ** 0.585)
    )


def _estimate_power_cost(outcome_count: int, bits: float) -> float:
    """Return the microseconds needed to sum repeated dice by raising their packed weights to a power."""
    return 1.5 * estimate_convolution_cost(outcome_count // 2, outcome_count // 2, bits)


def _estimate_recurrence_cost(face_count: int, dice_count: int, bits: float) -> float:
    """Return the microseconds needed to sum repeated dice by Miller's recurrence."""
    term_cost = 0.1 + _estimate_multiplication_cost(bits / dice_count, bits)
    return ((face_count - 1) * dice_count + 1) * (1 + (face_count + 2) * term_cost)
