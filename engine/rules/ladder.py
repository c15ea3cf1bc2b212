"""The ladder: the table that maps an ability score, or a 3d6 roll, to a modifier and an adjective."""

from bisect import bisect_right

ADJECTIVES = {-3: "Abysmal", -2: "Terrible", -1: "Poor", 0: "Average", 1: "Fair", 2: "Good", 3: "Great"}
MIN_MODIFIER, MAX_MODIFIER = min(ADJECTIVES), max(ADJECTIVES)
_SCORE_THRESHOLDS = (4, 6, 9, 13, 16, 18)


def get_modifier(score: int) -> int:
    """Return the modifier for `score`, from -3 to +3."""
    return bisect_right(_SCORE_THRESHOLDS, score) + MIN_MODIFIER


def clamp_modifier(modifier: int) -> int:
    """Return `modifier` clamped between `MIN_MODIFIER` and `MAX_MODIFIER`."""
    return max(MIN_MODIFIER, min(MAX_MODIFIER, modifier))


def get_modifier_index(score: int) -> int:
    """Return the index for `score` in a list that has one value per modifier, lowest first."""
    return get_modifier(score) - MIN_MODIFIER
