"""The damage of a call, such as `save breath damage 3d6`: rolled once, and applied as each save is made."""

from typing import NamedTuple

from bot.services import rolls, visibility
from bot.services.actors import Actor
from bot.services.characters import undo
from bot.services.combat import steps
from bot.services.context import Context
from bot.services.rolls import LabelledResult
from bot.storage.queries import rolls as roll_queries
from bot.storage.queries.calls import Call
from bot.storage.queries.characters import Character
from engine.dice.rolling import RollBatch
from engine.errors import Refusal
from engine.messages import Message
from engine.roll_log.roll_types import DiceRoll
from engine.rules.health import calculate_damage_after_save
from engine.rules.stat_names import find_save_key
from engine.text.normalization import quote_input

_DAMAGE_STEP = 1  # The step under the call's action id. The saves are step 0.


class CallDamage(NamedTuple):
    """The damage roll of a call, and whether it has been undone."""

    roll: LabelledResult[RollBatch]
    is_undone: bool

    def calculate_amount(self, has_saved: bool) -> int:
        """Return the damage that a character takes, given whether their save succeeded."""
        return calculate_damage_after_save(max(0, self.roll.result.total), has_saved)


def roll_call_damage(ctx: Context, call: Call) -> None:
    """Roll and log the damage of `call`, if it has any. Raise `Refusal` unless such a call is a public save."""
    if not call.request.damage:
        return
    if not find_save_key(call.request.stat, ctx.pack):
        raise Refusal(
            t"`damage` goes with a save, and {quote_input(call.request.stat)} is not one. "
            t"Write it as in `save breath damage 3d6`, or use `/hp`."
        )
    if not visibility.is_public(call.show):
        raise Refusal(
            t"The party can read its hit points, so a save against damage cannot be hidden. Leave out `{call.show}`."
        )
    rolls.roll_and_log(
        ctx, DiceRoll(call.request.damage), Actor.from_caller(ctx), label="damage", action_id=call.id, step=_DAMAGE_STEP
    )


def find_call_damage(ctx: Context, call: Call) -> CallDamage | None:
    """Return the logged damage roll of `call`, or None if it has none."""
    damage_rolls = (
        roll_queries.list_action_rolls(ctx.db, ctx.server, call.id, _DAMAGE_STEP) if call.request.damage else ()
    )
    for logged_roll in damage_rolls:
        result = logged_roll.replay_roll()
        assert isinstance(result, RollBatch)
        return CallDamage(
            LabelledResult(logged_roll.name, result, "damage", serial=logged_roll.serial),
            logged_roll.label.endswith(roll_queries.UNDONE_LABEL),
        )
    return None


def apply_call_damage(ctx: Context, call: Call, damage: CallDamage, character: Character, has_saved: bool) -> None:
    """Subtract `damage` from the hit points of `character`, unless it has been undone."""
    if not damage.is_undone and (hp := character.sheet.hp):
        steps.save_hp_changes(
            ctx,
            [(character, character.sheet.replace_fields(hp=max(0, hp - damage.calculate_amount(has_saved))))],
            call.id,
        )


def undo_call_damage(ctx: Context, call: Call) -> list[Message]:
    """Revert the damage of `call`.

    Return notes on whatever could not be restored. Raise `Refusal` if already undone.
    """
    damage = find_call_damage(ctx, call)
    if not damage or damage.is_undone:
        raise Refusal(t"That has been undone already.")
    return undo.revert_action_changes(ctx, call.id).notes
