"""Compare the dice that were rolled with the statistics of fair dice."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from math import ceil, comb, erfc, exp, lgamma, log, sqrt
from typing import NamedTuple

MAX_EXACT_DICE_COUNT = 60  # above this, the normal approximation is close, and overestimates tail probabilities
MAX_FACE_GROUP_COUNT = 20
MIN_EXPECTED_FREQUENCY = 5  # per group of faces, for the chi-squared test to be valid


class Die(NamedTuple):
    """A type of die: its number of sides, and whether it is a Fudge die."""

    sides: int
    is_fudge: bool = False

    @property
    def min_face(self) -> int:
        """Return the lowest face: -1 for a Fudge die, or else 1."""
        return -1 if self.is_fudge else 1

    def __str__(self) -> str:
        return "dF" if self.is_fudge else f"d{self.sides}"


class RolledFaces(NamedTuple):
    """The faces rolled together on one type of die, by the roller or by their rival."""

    die: Die
    faces: Sequence[int]
    by_rival: bool = False


@dataclass(slots=True)
class DieTally:
    """The count and the sum of one player's rolls of one type of die."""

    die: Die
    dice_count: int = 0
    total: int = 0

    @property
    def expected_total(self) -> float:
        """Return the mean total of `dice_count` fair dice."""
        return self.dice_count * (self.die.min_face + (self.die.sides - 1) / 2)

    @property
    def p_value(self) -> float:
        """Return the probability that fair dice total at least this far from the mean, in either direction."""
        dice_count, sides = self.dice_count, self.die.sides
        if dice_count > MAX_EXACT_DICE_COUNT:
            standard_deviation = sqrt(dice_count * (sides**2 - 1) / 12)
            return erfc(max(0, abs(self.total - self.expected_total) - 0.5) / standard_deviation / sqrt(2))
        # The distribution is symmetric, so count the cases in the lower tail, by inclusion-exclusion.
        total = self.total + dice_count * (1 - self.die.min_face)  # as if the faces began at 1
        lower_tail_total = min(total, dice_count * (sides + 1) - total)
        tail_weight = sum(
            (-1) ** k * comb(dice_count, k) * comb(lower_tail_total - k * sides, dice_count)
            for k in range((lower_tail_total - dice_count) // sides + 1)
        )
        return min(1.0, float(2 * tail_weight / sides**dice_count))

    @property
    def min_p_value(self) -> float:
        """Return the `p_value` that would result if every die had rolled its lowest face."""
        return 2 * exp(-self.dice_count * log(self.die.sides))


class PlayerTallies(NamedTuple):
    """A player's name, and their tally for each type of die."""

    name: str
    tallies: dict[Die, DieTally]


class FaceGroup(NamedTuple):
    """A range of faces, with its observed and expected frequency."""

    faces: range
    observed: int
    expected: float


@dataclass
class LuckStatistics:
    """The dice statistics of a set of rolls, by player and by type of die."""

    roll_count: int = 0
    players: dict[Hashable, PlayerTallies] = field(default_factory=dict)
    face_counts: defaultdict[Die, Counter[int]] = field(default_factory=lambda: defaultdict(Counter))

    @property
    def commonest_die(self) -> Die:
        """Return the type of die that was rolled most often."""
        return max(self.face_counts, key=lambda die: self.face_counts[die].total())

    def build_histogram(self, die: Die) -> list[FaceGroup]:
        """Return the frequency of each face of `die` over all players, grouped into ranges for a large die."""
        face_counts, group_width, end = (
            self.face_counts[die],
            ceil(die.sides / MAX_FACE_GROUP_COUNT),
            die.min_face + die.sides,
        )
        observed: Counter[int] = Counter()
        for face, count in face_counts.items():
            observed[(face - die.min_face) // group_width] += count
        face_ranges = [range(low, min(low + group_width, end)) for low in range(die.min_face, end, group_width)]
        expected_per_face = face_counts.total() / die.sides
        return [
            FaceGroup(face_range, observed[index], expected_per_face * len(face_range))
            for index, face_range in enumerate(face_ranges)
        ]


PlayerRolls = Iterable[tuple[Hashable, str, Sequence[RolledFaces]]]
"""For each roll: the player's key, the player's name and the faces rolled."""


def calculate_luck_statistics(player_rolls: PlayerRolls, die_filter: Die | None = None) -> LuckStatistics:
    """Tally `player_rolls`, for `die_filter` alone if it is given. A player keeps the first name seen."""
    luck = LuckStatistics()
    for player_key, name, rolled_faces in player_rolls:
        included_groups = [
            group for group in rolled_faces if group.die.sides > 1 and group.faces and die_filter in (None, group.die)
        ]
        luck.roll_count += bool(included_groups)
        for die, faces, _ in included_groups:
            tally = luck.players.setdefault(player_key, PlayerTallies(name, {})).tallies.setdefault(die, DieTally(die))
            tally.dice_count += len(faces)
            tally.total += sum(faces)
            luck.face_counts[die].update(faces)
    return luck


def calculate_uniformity_p_value(groups: list[FaceGroup]) -> float | None:
    """Return the probability that fair dice are at least as uneven as `groups`, by Pearson's chi-squared test.

    Return None if any group's expected frequency is below `MIN_EXPECTED_FREQUENCY`.
    """
    if min(group.expected for group in groups) < MIN_EXPECTED_FREQUENCY:
        return None
    half_statistic = sum((group.observed - group.expected) ** 2 / group.expected for group in groups) / 2
    if not half_statistic:
        return 1.0
    # With whole degrees of freedom, the upper tail is a finite series.
    term_count, parity = divmod(len(groups) - 1, 2)
    powers = [term + parity / 2 for term in range(term_count)]
    return parity * erfc(sqrt(half_statistic)) + sum(
        exp(power * log(half_statistic) - half_statistic - lgamma(power + 1)) for power in powers
    )


def apply_bonferroni_correction(p_value: float, comparison_count: int) -> float:
    """Return an upper bound on the probability that any of `comparison_count` tests gives `p_value` or less.

    Without it, some player in a large group would always look unlucky.
    """
    return min(1.0, p_value * comparison_count)
