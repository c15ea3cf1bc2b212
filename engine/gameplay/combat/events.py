"""The public record of what happens in a fight. No event holds a foe's hit points or morale."""

from dataclasses import dataclass
from typing import Literal

FightEventType = Literal[
    "round",
    "party initiative",
    "foes initiative",
    "initiative",
    "party surprised",
    "foes surprised",
    "arrived",
    "at a time",
    "hit",
    "missed",
    "passed",
    "cast",
    "lapsed",
    "turning",
    "damage",
    "hurt",
    "healed",
    "adjusted",
    "destroyed",
    "immune",
    "no save",
    "saved",
    "failed",
    "effect",
    "effect over",
    "ended",
]


@dataclass(slots=True)
class FightEvent:
    """One occurrence in a fight. It is stored by field name. `who` and `whom` are combatant ids."""

    what: FightEventType
    who: int = 0
    whom: int = 0
    amount: int = 0  # of damage, initiative or XP
    roll: int | None = None  # the serial of its roll in the log
    down: bool = False
    again: bool = False  # they had already acted this round
    late: bool = False  # it was their attack for the round before
    words: str = ""  # the spell, save or effect
    stops: bool = False  # the effect keeps them from acting
