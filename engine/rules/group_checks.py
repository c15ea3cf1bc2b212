"""Group checks: one check that every member of a party rolls."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Literal, NamedTuple

GroupRequirement = Literal["each", "half", "all", "any"]


class GroupTally(NamedTuple):
    """The number of participants in each state of a group check."""

    successes: int
    failures: int
    pending: int
    missing: int  # participants who cannot roll, or missed the deadline

    @property
    def participant_count(self) -> int:
        """Return the size of the group. Missing participants count only if they are the majority.

        That stops a few rolls from deciding the outcome for a large group.
        """
        present_count = self.successes + self.failures + self.pending
        return present_count if present_count >= self.missing else present_count + self.missing

    def determine_outcome(self, requirement: GroupRequirement) -> bool | None:
        """Return whether the group succeeds, or None if that is undecided.

        It is undecided if pending rolls could change it or there is no joint outcome.
        """
        required_successes = calculate_required_successes(requirement, self.participant_count)
        if not required_successes:
            return None
        if self.successes >= required_successes:
            return True
        return False if self.failures > self.participant_count - required_successes else None


def calculate_required_successes(requirement: GroupRequirement, participant_count: int) -> int | None:
    """Return the number of successes that `requirement` needs, or None if each result stands separately."""
    return {
        "each": None,
        "half": (participant_count + 1) // 2,
        "all": participant_count,
        "any": min(1, participant_count),
    }[requirement]


def calculate_group_chance(chances: Sequence[Fraction], required_successes: int) -> Fraction:
    """Return the exact probability that at least `required_successes` independent checks with `chances` succeed."""
    weights = [1]  # by number of successes
    for chance in chances:
        success_weight, failure_weight = chance.numerator, chance.denominator - chance.numerator
        weights = [
            same_count_weight * failure_weight + one_fewer_weight * success_weight
            for same_count_weight, one_fewer_weight in zip([*weights, 0], [0, *weights], strict=True)
        ]
    return Fraction(sum(weights[required_successes:]), sum(weights))
