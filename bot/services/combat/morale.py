"""Roll a morale check for `/morale`."""

from typing import NamedTuple

from bot.services import rolls, visibility
from bot.services.actors import Actor
from bot.services.context import Context
from bot.services.rolls import LabelledResult
from engine.dice.rolling import RollBatch
from engine.gameplay.combat import morale
from engine.parsing.commands.combat import parse_morale
from engine.roll_log.roll_types import DiceRoll


class MoraleOutcome(NamedTuple):
    """The result of `/morale`."""

    score: int
    has_failed: bool
    roll: LabelledResult[RollBatch] | None  # None if the score makes the result certain.
    label: str
    is_private: bool


def check_morale(ctx: Context, input_text: str) -> MoraleOutcome:
    """Parse `input_text`, and roll the morale check. A GM's is secret by default, since it reveals the score.

    Nothing is rolled if the score makes the result certain.
    """
    rules = ctx.pack.fights.morale
    request = parse_morale(input_text, rules)
    roll_visibility = request.visibility or (visibility.FOE_ROLL_VISIBILITY if ctx.is_gm else "public")
    score, morale_roll = morale.apply_morale_modifier(request.score, request.modifier, rules), None
    if not morale.is_outcome_certain(score, rules):
        label = " · ".join(filter(None, [f"morale {score}", request.label]))
        morale_roll = rolls.roll_and_log(
            ctx, DiceRoll(rules.dice), Actor.from_caller(ctx), roll_visibility, label=label
        )
    has_failed = morale.is_morale_failure(score, morale_roll.result.total if morale_roll else 0, rules)
    return MoraleOutcome(
        score, has_failed, morale_roll, request.label, is_private=not visibility.is_public(roll_visibility)
    )
