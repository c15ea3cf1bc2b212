"""Checks: a mechanic applied to a character. Rolls, odds, contests and attacks all use `calculate_margin`."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import NamedTuple

from engine.dice.counting import calculate_sum_weights
from engine.dice.distribution import Distribution
from engine.dice.source import DiceSource
from engine.errors import Refusal
from engine.rules import ladder
from engine.rules.armour import UNARMOURED_DESCENDING_AC
from engine.rules.mechanics import MECHANICS, Mechanic
from engine.rules.stats import TRAINING_WORDS

NamedTerm = tuple[int, str]
"""A number in a check's breakdown, and its label."""


class CheckFormula(NamedTuple):
    """The values that decide a check: the dice to roll, the amount to add and the target to reach."""

    rule: str
    dice_count: int
    level_share: int
    total_bonus: int
    target: int

    def convert_dice_total(self, total: int) -> int:
        """Return the value of the dice: the ladder modifier for `total` under a ladder rule, or else `total`."""
        return ladder.get_modifier(total + self.level_share) if MECHANICS[self.rule].uses_ladder else total

    def calculate_margin(self, total: int) -> int:
        """Return the amount by which the check succeeds (0 or more) or fails (negative) if the dice sum to `total`."""
        mechanic = MECHANICS[self.rule]
        margin = (
            self.target - total
            if mechanic.is_roll_under
            else self.convert_dice_total(total) + self.total_bonus - self.target
        )
        if mechanic.has_natural_results and total in (1, mechanic.sides):
            return min(margin, -1) if total == 1 else max(margin, 0)
        return margin

    @property
    def total_distribution(self) -> Distribution:
        """Return the distribution of the sum of the dice."""
        return _calculate_total_distribution(self.dice_count, MECHANICS[self.rule].sides, MECHANICS[self.rule].is_fudge)


class CheckTerms(NamedTuple):
    """A check's formula, with the named terms that its bonus and its target are the sums of."""

    formula: CheckFormula
    bonus_terms: tuple[NamedTerm, ...]
    target_terms: tuple[NamedTerm, ...]


@dataclass(frozen=True)
class Check:
    """Every input of one check. The log stores these fields by name, so they may be added to but never renamed."""

    rule: str
    stat: str
    score: int | None = None
    ability: str = ""
    rating: int | None = None  # the target, for mechanics that have none of their own
    level: int = 1
    level_share: int = 0  # added to the dice before the ladder is read
    attack: int = 0
    training: int = 0
    edge: int = 0
    bonus: int = 0
    carry: int = 0
    dc: int = 0
    dc_read_as: str = ""
    tool: int = 0
    typed: bool = False  # the stat's number came with the command, and not from a sheet
    adjustment: int = 0  # an ability's modifier, on a stat that is not rolled on its score
    source: str = ""  # the origin of `rating`

    @property
    def is_event(self) -> bool:
        """Return whether this is a typed `2in6`, which asks if something happens, and may be good news or bad."""
        return self.typed and self.rule == "x-in-6"

    @property
    def mechanic(self) -> Mechanic:
        """Return the mechanic that `rule` names."""
        return MECHANICS[self.rule]

    @property
    def modifier(self) -> int:
        """Return the ladder modifier for `score`, or 0 if there is no score."""
        return 0 if self.score is None else ladder.get_modifier(self.score)

    @cached_property  # read for every total when odds are worked out
    def terms(self) -> CheckTerms:
        """Return the formula and its named terms, each applied to the roll or the target as the mechanic requires."""
        mechanic, ability_label = self.mechanic, self.ability or self.stat
        terms_by_name = {
            "mod": (self.modifier, ability_label),
            "score": (self.score or 0, ""),
            "level": (self.level, "level"),
            "attack": (self.attack, "attack"),
        }
        character_terms = [terms_by_name[term_name] for term_name in mechanic.character_terms]
        if mechanic.difficulty == "armour class":
            character_terms.append((UNARMOURED_DESCENDING_AC - self.dc, "AC"))
        situational_terms = [
            (self.adjustment, ability_label),
            (self.training, TRAINING_WORDS.get(self.training, "training")),
            (self.edge, "advantage" if self.edge > 0 else "disadvantage"),
            (self.tool, "tool"),
            (self.bonus, "bonus" if self.bonus > 0 else "penalty"),
            (self.carry, "carried"),
        ]
        target_increase = self.dc if mechanic.difficulty == "target" else 0
        if mechanic.is_roll_under:
            bonus_terms, target_adjustments = [], [*character_terms, *situational_terms, (-target_increase, "DC")]
        elif mechanic.bonus_moves_target:
            bonus_terms, target_adjustments = (
                character_terms,
                [(target_increase, "DC"), *[(-value, name) for value, name in situational_terms]],
            )
        else:
            bonus_terms, target_adjustments = character_terms + situational_terms, [(target_increase, "DC")]
        base_target = mechanic.target if self.rating is None else self.rating
        target_terms = [(base_target, "")] if base_target else []
        target_terms += [(value * mechanic.step, name) for value, name in target_adjustments if value]
        bonus_terms = [term for term in bonus_terms if term[0]]
        dice_count = max(1, mechanic.dice_count + self.dc) if mechanic.difficulty == "dice" else mechanic.dice_count
        total_bonus, target = sum([value for value, _ in bonus_terms]), sum([value for value, _ in target_terms])
        return CheckTerms(
            CheckFormula(self.rule, dice_count, self.level_share, total_bonus, target),
            tuple(bonus_terms),
            tuple(target_terms),
        )

    @property
    def formula(self) -> CheckFormula:
        """Return the values that decide this check."""
        return self.terms.formula

    def calculate_margin(self, total: int) -> int:
        """Return the margin of this check if its dice sum to `total`."""
        return self.formula.calculate_margin(total)

    @property
    def total_distribution(self) -> Distribution:
        """Return the distribution of the sum of the dice."""
        return self.formula.total_distribution

    @property
    def margin_distribution(self) -> Distribution:
        """Return the distribution of the margin."""
        calculate_margin = self.formula.calculate_margin
        return Distribution.from_weighted_outcomes(
            (calculate_margin(total), weight) for total, weight in self.total_distribution.iter_weighted_outcomes()
        )

    @property
    def chance(self) -> Fraction:
        """Return the exact probability of success."""
        return _calculate_success_chance(self.formula)

    def roll(self, source: DiceSource) -> CheckResult:
        """Roll this check with dice from `source`."""
        # bypasses the properties: a simulation calls this a million times
        mechanic, formula = MECHANICS[self.rule], self.terms.formula
        faces = source.draw(formula.dice_count, mechanic.sides)
        if mechanic.is_fudge:
            faces = [face - 2 for face in faces]
        total = sum(faces)
        return CheckResult(self, faces, total, formula.calculate_margin(total))


class CheckResult(NamedTuple):
    """The faces rolled for a check, their total and the resulting margin."""

    check: Check
    faces: Sequence[int]
    total: int
    margin: int

    @property
    def is_success(self) -> bool:
        """Return whether the margin is 0 or more."""
        return self.margin >= 0

    def to_log_fields(self) -> dict[str, object]:
        """Return the total, margin and success to log."""
        return {"total": self.total, "margin": self.margin, "success": self.is_success}


def _calculate_total_distribution(dice_count: int, sides: int, is_fudge: bool) -> Distribution:
    """Return the distribution of the sum of `dice_count` dice, whose faces are -1 to +1 if `is_fudge`."""
    weights, low = calculate_sum_weights(dice_count, sides), -dice_count if is_fudge else dice_count
    return Distribution(range(low, low + len(weights)), weights, sides**dice_count)


@lru_cache(maxsize=1024)  # every /check shows its chance, which takes three times as long as its roll
def _calculate_success_chance(formula: CheckFormula) -> Fraction:
    return formula.total_distribution.calculate_probability(lambda total: formula.calculate_margin(total) >= 0)


def calculate_carry(previous: CheckResult, check: Check) -> int:
    """Return the bonus that `previous` carries into `check`: its margin, clamped to the ladder.

    The carry that `previous` itself received is subtracted, so carries do not accumulate. Raise `Refusal` unless both
    checks use the ladder or a Fudge rule.
    """
    for check_description, mechanic in (
        ("this check", check.mechanic),
        ("the previous check", previous.check.mechanic),
    ):
        if not mechanic.can_carry:
            raise Refusal(
                t"`carry` needs both checks on the ladder or a Fudge rule, and {check_description} is not. "
                t"Leave it out."
            )
    return ladder.clamp_modifier(previous.margin - previous.check.carry)
