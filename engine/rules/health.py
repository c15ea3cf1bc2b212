"""Roll and apply changes to hit points."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from engine.dice.rolling import Roll, parse_and_roll
from engine.dice.source import DiceSource

MAX_HIT_POINTS = 9999


@dataclass(frozen=True)
class HpChange:
    """The inputs of healing (`+`), damage (`-`) or setting (`=`) hit points. The log stores these fields by name."""

    sign: Literal["+", "-", "="]
    amount: str
    hp: int | None
    max_hp: int | None

    def roll(self, source: DiceSource) -> HpResult:
        """Roll `amount` and return the new hit points, clamped between 0 and the maximum.

        Setting hit points when there is no maximum also sets the maximum.
        """
        amount_roll = parse_and_roll(self.amount, source).rolls[0]
        points, previous_hp = max(0, amount_roll.total), self.hp or 0
        if self.sign == "=":
            return HpResult(self, amount_roll, min(points, self.max_hp or points), self.max_hp or points)
        max_hp = max(previous_hp, self.max_hp or 0)
        return HpResult(
            self,
            amount_roll,
            min(max_hp, previous_hp + points) if self.sign == "+" else max(0, previous_hp - points),
            max_hp,
        )


class HpResult(NamedTuple):
    """The rolled amount of an `HpChange`, and the hit points that result."""

    change: HpChange
    amount: Roll
    hp: int
    max_hp: int

    def to_log_fields(self) -> dict[str, object]:
        """Return the rolled total and the new hit points to log."""
        return {"total": self.amount.total, "hp": self.hp}


def calculate_damage_after_save(damage: int, has_saved: bool) -> int:
    """Return `damage`, halved if `has_saved`. Halving rounds down, but never reduces damage to 0."""
    return max(1, damage // 2) if has_saved and damage else damage
