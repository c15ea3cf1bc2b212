"""Contests: two opposed checks, of which the higher margin wins."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate
from typing import NamedTuple

from engine.dice.source import DiceSource
from engine.errors import Refusal
from engine.rules.checks import Check, CheckResult


class ContestOdds(NamedTuple):
    """The probabilities that the first side wins, that the sides draw, and that the second side wins."""

    first: Fraction
    draw: Fraction
    second: Fraction


@dataclass(frozen=True)
class Contest:
    """The inputs of a contest. The log stores these fields by name."""

    first: Check
    second: Check

    def __post_init__(self) -> None:
        """Raise `Refusal` unless both sides roll the same dice."""
        first_dice, second_dice = (
            f"{side.formula.dice_count}d{side.mechanic.sides}" for side in (self.first, self.second)
        )
        if first_dice != second_dice:
            first_dice, second_dice = (dice.replace("d3", "dF") for dice in (first_dice, second_dice))
            second_stat = "score" if self.second.stat == self.first.stat and self.second.score else self.second.stat
            raise Refusal(
                t"{self.first.stat} rolls {first_dice} and the other side's {second_stat} rolls {second_dice}, so the "
                t"margins "
                t"cannot be compared. Pick stats that roll the same dice, or make two checks."
            )

    @property
    def tiebreak(self) -> int:
        """Return the winner of a tie: 1 for the first side, -1 for the second, or 0 for neither."""
        compare_scores = self.first.score is not None and self.second.score is not None
        first_key, second_key = (_calculate_tiebreak_key(side, compare_scores) for side in (self.first, self.second))
        return (first_key > second_key) - (first_key < second_key)

    @property
    def odds(self) -> ContestOdds:
        """Return the exact probability of each outcome."""
        return _calculate_contest_odds(self)

    def roll(self, source: DiceSource) -> ContestResult:
        """Roll the first side's check and then the second's."""
        return ContestResult(self, self.first.roll(source), self.second.roll(source))


class ContestResult(NamedTuple):
    """The results of both checks in a contest."""

    contest: Contest
    first: CheckResult
    second: CheckResult

    @property
    def margin_difference(self) -> int:
        """Return the first side's margin minus the second side's."""
        return self.first.margin - self.second.margin

    @property
    def winner(self) -> str:
        """Return "first", "second" or "draw", after applying the tiebreak."""
        difference = self.margin_difference or self.contest.tiebreak
        return "first" if difference > 0 else "second" if difference < 0 else "draw"

    def get_side_result(self, *, is_second: bool) -> CheckResult:
        """Return the result of one side, with its margin replaced by its lead over the other side."""
        return (
            self.second._replace(margin=-self.margin_difference)
            if is_second
            else self.first._replace(margin=self.margin_difference)
        )

    def to_log_fields(self) -> dict[str, object]:
        """Return both totals, both margins and the winner to log."""
        return {
            "totals": [self.first.total, self.second.total],
            "margins": [self.first.margin, self.second.margin],
            "winner": self.winner,
        }


def _calculate_tiebreak_key(side: Check, compare_scores: bool) -> tuple[int, int]:
    """Return the key by which the higher `side` wins a tie.

    It is (modifier plus training, score) if `compare_scores`, or else the lowest roll's margin without situational
    bonuses.
    """
    if compare_scores:
        return side.modifier + side.training, side.score or 0
    # A save or a rated skill has no score, so compare the margins for the same dice, without situational bonuses.
    situational_bonus = side.bonus + side.edge + side.tool + side.carry
    return side.calculate_margin(side.total_distribution.min) - situational_bonus * side.mechanic.step, 0


def _calculate_contest_odds(contest: Contest) -> ContestOdds:
    """Return the exact probability of each outcome of `contest`, with its tiebreak applied."""
    first_margins, second_margins = contest.first.margin_distribution, contest.second.margin_distribution
    cumulative_weights = [0, *accumulate(second_margins.weights)]
    ahead_weight = sum(
        weight * cumulative_weights[bisect_left(second_margins.outcomes, margin)]
        for margin, weight in first_margins.iter_weighted_outcomes()
    )
    ahead_or_tied_weight = sum(
        weight * cumulative_weights[bisect_right(second_margins.outcomes, margin)]
        for margin, weight in first_margins.iter_weighted_outcomes()
    )
    total_weight, tiebreak = first_margins.total_weight * second_margins.total_weight, contest.tiebreak
    win_weight = ahead_or_tied_weight if tiebreak > 0 else ahead_weight
    draw_weight = 0 if tiebreak else ahead_or_tied_weight - ahead_weight
    return ContestOdds(
        Fraction(win_weight, total_weight),
        Fraction(draw_weight, total_weight),
        Fraction(total_weight - win_weight - draw_weight, total_weight),
    )
