"""The models of a pack's delve rules. Durations are in turns, and chances are x-in-6."""

from typing import Annotated

from pydantic import Field, StrictInt

from engine.packs.schema.values import Count, DiceNotation, Name, PackModel

TurnCount = Annotated[Count, Field(ge=1)]
ChanceInSix = Annotated[StrictInt, Field(ge=0, le=6)]


class LightSource(PackModel):
    """A light source, and the number of turns that it lasts."""

    turns: TurnCount
    burns: Name | None = None  # the item that it consumes, if not the light source itself


class DelveRules(PackModel):
    """The `delve` section of a pack: time, wandering monsters, rest and light."""

    # per turn
    minutes: TurnCount = 10
    night: TurnCount = 48  # the duration of a night's rest
    day: TurnCount = 144
    check_every: TurnCount = 1
    chance: ChanceInSix = 1  # of a wandering monster
    rest_every: TurnCount | None = None
    penalty: Annotated[Count, Field(le=10)] = 0  # subtracted from attack and damage rolls while a rest is overdue
    surprise: ChanceInSix = 0
    distance: DiceNotation | None = None  # in feet
    # by dungeon level, the minimum and maximum hit dice of monsters
    levels: Annotated[list[tuple[Count, Count]], Field(max_length=99)] = []
    lights: Annotated[dict[Name, LightSource], Field(max_length=20)] = {}
