"""Format the fractions of a whole as percentages that sum to 100."""

from collections.abc import Sequence
from fractions import Fraction
from math import floor

from bot.ui.numbers import format_percent


def format_percentages(shares: Sequence[Fraction]) -> list[str]:
    """Format `shares` as whole percentages if those sum to 100 and no share is under 1%, and otherwise in tenths."""
    whole_percents = [_round_half_up(100 * share) for share in shares]
    if sum(whole_percents) == 100 and not any(0 < share < Fraction(1, 100) for share in shares):
        return [format_percent(share) for share in shares]
    tenths = [_round_half_up(1000 * share) for share in shares]
    if rounding_error := 1000 - sum(tenths):
        # Equal shares should display equally, so adjust a unique share: the one with the largest rounding error.
        nonzero_indexes = [index for index, share in enumerate(shares) if share]
        unique_indexes = [index for index in nonzero_indexes if shares.count(shares[index]) == 1]
        index = max(
            unique_indexes or nonzero_indexes, key=lambda index: rounding_error * (1000 * shares[index] - tenths[index])
        )
        tenths[index] += rounding_error
    return [_format_tenths(share, share_tenths) for share, share_tenths in zip(shares, tenths, strict=True)]


def _round_half_up(number: Fraction) -> int:
    return floor(number + Fraction(1, 2))


def _format_tenths(share: Fraction, tenths: int) -> str:
    """Return `tenths` of a percent as a percentage, or "certain" or "impossible" only if `share` is 1 or 0."""
    if share in (0, 1):
        return format_percent(share)
    if tenths <= 0:
        return "under 0.1%"
    return "over 99.9%" if tenths == 1000 else f"{tenths / 10:g}%"
