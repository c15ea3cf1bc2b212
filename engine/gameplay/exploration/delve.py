"""The state of a delve. It is stored by field name: add fields, but never rename them."""

from dataclasses import dataclass
from typing import Literal

from engine.models.foes import MonsterGroup
from engine.packs.schema.exploration import DelveRules

RestStatus = Literal["fresh", "due", "overdue"]


@dataclass(frozen=True)
class WanderingMonsters:
    """The source (a table, or the pack's monsters for a level), interval and chance of wandering monsters."""

    table: str | None
    level: int | None
    every: int  # turns
    chance: int  # in 6

    def get_next_check_turn(self, turn: int) -> int:
        """Return the first turn after `turn` on which a check is due."""
        return (turn // self.every + 1) * self.every


@dataclass(frozen=True)
class Light:
    """A light source that has been lit in a delve."""

    name: str
    bearer: int | None  # a character id
    out_at: int  # the turn on which it goes out


@dataclass(frozen=True)
class Encounter:
    """The result of a wandering monster check that found something."""

    turn: int
    text: str  # the table's entry, if it was from one
    groups: tuple[MonsterGroup, ...] = ()  # each with its count rolled; empty if the entry names no monsters
    distance: int | None = None
    surprised: bool = False
    party_surprised: bool = False
    reaction: str = ""
    at_a_time: int | None = None
    fought: bool = False
    id: int = 0  # distinguishes it from another on the same turn, replayed after an undo


@dataclass(frozen=True)
class Delve:
    """The state of one dungeon expedition."""

    wanderers: WanderingMonsters | None
    turn: int = 0  # how many have passed
    rested_at: int = 0
    lights: tuple[Light, ...] = ()  # includes those that went out this turn
    checked_at: int = 0  # the last turn whose wandering check has been made, or was not due
    encounter: Encounter | None = None  # the latest
    fight: int | None = None  # the id of the latest fight whose end advanced a turn

    def get_rest_status(self, rules: DelveRules) -> RestStatus:
        """Return whether a rest is due. With one rest in six turns, it is due on the sixth and overdue after."""
        turns_since_rest = self.turn - self.rested_at
        if not rules.rest_every or turns_since_rest < rules.rest_every - 1:
            return "fresh"
        return "due" if turns_since_rest < rules.rest_every else "overdue"
