"""Attack rolls: a check whose DC is the defender's armour, with damage on a hit."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from engine.dice.expression import Expression
from engine.dice.parser import parse_notation
from engine.dice.rolling import Roll, roll_expression
from engine.dice.source import DiceSource
from engine.rules import ladder
from engine.rules.armour import ArmourStyle, format_armour
from engine.rules.checks import Check, CheckResult
from engine.rules.house_rules import HouseRules

DEFAULT_MONSTER_SCORE = 11
BASE_THAC0 = 19


@dataclass(frozen=True)
class Attack:
    """The inputs of one attack roll. The log stores these fields by name."""

    check: Check
    damage: str
    damage_bonus: int = 0
    finds_armour: ArmourStyle | None = None  # set if no AC was given: the style in which to report the AC that was hit

    @cached_property
    def _damage_expression(self) -> Expression:
        return parse_notation(self.damage).expressions[0]

    def roll(self, source: DiceSource) -> AttackResult:
        """Roll to hit, and roll damage if the attack hits."""
        to_hit = self.check.roll(source)
        return AttackResult(
            self, to_hit, roll_expression(self._damage_expression, source) if to_hit.margin >= 0 else None
        )


class AttackResult(NamedTuple):
    """The result of an attack. `damage_roll` is None on a miss."""

    attack: Attack
    to_hit: CheckResult
    damage_roll: Roll | None

    @property
    def damage(self) -> int:
        """Return the damage dealt: at least 1 on a hit, and 0 on a miss."""
        return max(1, self.damage_roll.total + self.attack.damage_bonus) if self.damage_roll else 0

    def to_log_fields(self) -> dict[str, object]:
        """Return the log fields of the roll to hit, with the damage."""
        return self.to_hit.to_log_fields() | {"damage": self.damage}


def convert_thac0_to_bonus(thac0: int, included_strength: int | None = None) -> int:
    """Return the attack bonus for `thac0`.

    If a sheet's THAC0 already includes a STR score, pass it as `included_strength`. Its modifier is subtracted, because
    an attack adds it again.
    """
    return BASE_THAC0 - thac0 - (ladder.get_modifier(included_strength) if included_strength else 0)


def build_attack(
    house_rules: HouseRules,
    armour: int | None,
    damage: str,
    *,
    is_missile: bool = False,
    score: int | None = None,
    level: int | None = None,
    attack_bonus: int = 0,
    bonus: int = 0,
) -> Attack:
    """Build an attack on `armour` under `house_rules`. If `armour` is None, the result reports the AC that it hits.

    `score` is the attacker's DEX for a missile, and STR otherwise. None means `DEFAULT_MONSTER_SCORE`.
    """
    check = Check(
        rule=f"{house_rules.effective_attack_rule} attack",
        stat="DEX" if is_missile else "STR",
        score=DEFAULT_MONSTER_SCORE if score is None else score,
        level=attack_bonus if level is None else level,
        attack=attack_bonus,
        bonus=bonus,
        dc=armour or 0,
        dc_read_as=format_armour(armour or 0, house_rules.armour_style),
    )
    return Attack(
        check, damage, 0 if is_missile else check.modifier, house_rules.armour_style if armour is None else None
    )
