"""An exact probability distribution over integers."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from operator import mul

from engine.dice.expression import Comparison


@dataclass(slots=True, eq=False, repr=False)
class Distribution:
    """A distribution in which `outcomes[i]` has the probability `weights[i] / total_weight`.

    `outcomes` is in ascending order, and the first and last weights are not zero.
    """

    outcomes: Sequence[int]
    weights: Sequence[int]
    total_weight: int
    comparison: Comparison | None = None

    @classmethod
    def from_weighted_outcomes(cls, pairs: Iterable[tuple[int, int]]) -> Distribution:
        """Build a distribution from (outcome, weight) `pairs` in any order, summing the weights of equal outcomes."""
        weights: defaultdict[int, int] = defaultdict(int)
        for outcome, weight in pairs:
            weights[outcome] += weight
        outcomes = sorted(weights)
        return cls(outcomes, [weights[outcome] for outcome in outcomes], sum(weights.values()))

    @property
    def min(self) -> int:
        """Return the lowest possible outcome."""
        return self.outcomes[0]

    @property
    def max(self) -> int:
        """Return the highest possible outcome."""
        return self.outcomes[-1]

    @property
    def mean(self) -> Fraction:
        """Return the exact expected value."""
        return Fraction(sum(map(mul, self.outcomes, self.weights, strict=False)), self.total_weight)

    @property
    def chance(self) -> Fraction | None:
        """Return the probability of satisfying the notation's comparison, or None if it had none."""
        comparison = self.comparison
        return self.calculate_probability(lambda total: comparison.calculate_margin(total) >= 0) if comparison else None

    def calculate_probability(self, predicate: Callable[[int], bool]) -> Fraction:
        """Return the probability of an outcome for which `predicate` is true."""
        return Fraction(
            sum(weight for outcome, weight in self.iter_weighted_outcomes() if predicate(outcome)), self.total_weight
        )

    def iter_weighted_outcomes(self) -> Iterator[tuple[int, int]]:
        """Yield (outcome, weight) for each outcome whose weight is not zero."""
        return (pair for pair in zip(self.outcomes, self.weights, strict=True) if pair[1])

    def probabilities(self) -> dict[int, Fraction]:
        """Return the probability of each possible outcome, keyed by outcome."""
        return {outcome: Fraction(weight, self.total_weight) for outcome, weight in self.iter_weighted_outcomes()}

    def __repr__(self) -> str:
        return f"<Distribution from {self.min} to {self.max}, mean {float(self.mean):g}>"
