"""The models of a pack's fight rules."""

from typing import Annotated

from pydantic import Field

from engine.packs.schema.values import Bonus, ByModifier, Count, DiceNotation, Name, Names, PackModel, Score


class MoraleRules(PackModel):
    """The dice for a morale check, the losses that trigger one, and the scores that need none."""

    # a total above the morale score fails
    dice: DiceNotation = "2d6"
    after_deaths: Annotated[Count, Field(ge=1)] = 1
    after_percent_out: Annotated[Count, Field(ge=1, le=100)] = 50
    never_breaks: Score = 12
    never_fights: Count = 2


class FightRules(PackModel):
    """The `fights` section of a pack: initiative, surprise, morale and the names of effects."""

    initiative: DiceNotation = "1d6"
    initiative_by_dex: ByModifier[Bonus] = [0] * 7  # for individual initiative
    free_rounds: Annotated[Count, Field(le=10)] = 1  # against a side that is surprised
    morale: MoraleRules = MoraleRules()
    helpless: Names = ["asleep", "held", "paralysed", "paralyzed"]  # effects that prevent a combatant from acting
    gone: Names = ["fled"]  # effects that also prevent it from being targeted
    dead: Names = ["dead"]  # words that set hit points to 0 instead of adding an effect
    also_called: Annotated[dict[Name, Names], Field(max_length=100)] = {}  # by effect
    ended_by: Annotated[dict[Name, Names], Field(max_length=100)] = {}  # the words that remove each effect
