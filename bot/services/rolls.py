"""Make and log rolls, and show or reveal a hidden roll later."""

from dataclasses import dataclass
from typing import NamedTuple

import orjson

from bot.services import visibility
from bot.services.actors import NO_ACTOR, Actor
from bot.services.context import Context
from bot.services.parties import membership
from bot.storage.queries import rolls
from bot.storage.queries.characters import Character
from engine.dice.rolling import RollBatch
from engine.dice.source import SYSTEM_DICE, RecordedDice
from engine.errors import Refusal
from engine.roll_log.records import LoggedRoll
from engine.roll_log.roll_types import DiceRoll, LoggableResult, Rollable, get_roll_type
from engine.rules.request_options import Visibility

LARGE_ROLL_THRESHOLD = 300  # dice and terms


@dataclass(frozen=True, slots=True)
class LabelledResult[R: LoggableResult]:
    """A roll's result, with the names, label and serial number to display it with."""

    name: str
    result: R
    label: str = ""
    rival: str = ""
    serial: int | None = None
    is_revealed: bool = False


class SecretRoll(NamedTuple):
    """A result that is sent only to its roller."""

    roll: LabelledResult[LoggableResult]
    is_logged: bool
    action_id: int | None  # None unless the roller may reveal it.


class BlindRoll(NamedTuple):
    """The public details of a blind roll. They are the same whatever the result."""

    name: str
    subject: str
    label: str
    rival: str
    action_id: int
    should_hide_options: bool


RollOutcome = LabelledResult[LoggableResult] | SecretRoll | BlindRoll


def roll_and_log[R: LoggableResult](
    ctx: Context,
    rollable: Rollable[R],
    actor: Actor,
    roll_visibility: Visibility = "public",
    *,
    label: str = "",
    rival: Actor = NO_ACTOR,
    action_id: int | None = None,
    step: int = 0,
    is_announced: bool = False,
) -> LabelledResult[R]:
    """Roll `rollable` from the server's seed, and log it. Outside a server, use system randomness and log nothing.

    `action_id` and `step` are the keys that find the roll later. `is_announced` is whether a call or a challenge has
    told its players of it. A public roll adds the caller's own character to the party.
    """
    roll_type, caller, state = get_roll_type(rollable), ctx.caller, ctx.state
    if roll_type.measure_complexity(rollable) > LARGE_ROLL_THRESHOLD:
        ctx.on_large_roll()
    if not caller.location:
        return LabelledResult(actor.name, rollable.roll(SYSTEM_DICE), label, rival.name)
    is_public_roll, is_deadline_roll = visibility.is_public(roll_visibility), caller.deadline is not None
    # Counted separately, so that the indexes of public rolls have no gaps for a host to choose among.
    counter_key = "open" if is_public_roll else "hidden"
    roll_index = ctx.roll_counts[counter_key]
    ctx.roll_counts[counter_key] += 1
    # Interaction ids are public, so a hidden roll from the public seed could be computed once that seed is revealed.
    source = RecordedDice(
        ctx.dice_factory(
            state.seed if is_public_roll else state.hidden_seed, caller.interaction, roll_index, is_deadline_roll
        )
    )
    result = rollable.roll(source)
    logged_roll = LoggedRoll(
        server=caller.location.server,
        channel=caller.location.channel,
        time=caller.time,
        name=actor.name,
        show=roll_visibility,
        seed=state.seed_number if is_public_roll else None,
        serial=rolls.get_last_serial(ctx.db, caller.location) + 1 if is_public_roll else None,
        interaction=caller.interaction,
        place=roll_index,
        kind=roll_type.name,
        inputs=roll_type.serialize_inputs(roll_type.select_logged_inputs(rollable, result)),
        dice=orjson.dumps(source.drawn).decode(),
        result=orjson.dumps(result.to_log_fields()).decode(),
        deadline=is_deadline_roll,
        label=label,
        player=actor.player,
        character=actor.character_id,
        player_told=visibility.is_player_notified(ctx, actor, roll_visibility, is_announced=is_announced),
        by_player=actor.player == ctx.user,
        rival=rival.player,
        rival_character=rival.character_id,
        rival_name=rival.name,
        rival_told=visibility.is_player_notified(ctx, rival, roll_visibility, is_announced=is_announced),
        post=action_id,
        step=step,
    )
    rolls.insert_roll(ctx.db, logged_roll)
    if is_public_roll and actor.character and actor.player == ctx.user:
        membership.join_party(ctx, actor.character)
    return LabelledResult(actor.name, result, label, rival.name, logged_roll.serial)


class SheetRoller:
    """A callable that makes and logs rolls for engine procedures, and collects the results.

    Character creation is one such procedure.
    """

    def __init__(self, ctx: Context, actor: Actor, roll_visibility: Visibility) -> None:
        self._ctx, self._actor, self._visibility = ctx, actor, roll_visibility
        self.results: list[LabelledResult[RollBatch]] = []

    def __call__(self, dice: str, label: str) -> list[int]:
        """Roll the notation `dice` under `label`, and return its totals."""
        self.results.append(roll_and_log(self._ctx, DiceRoll(dice), self._actor, self._visibility, label=label))
        return list(self.results[-1].result.totals)

    @classmethod
    def from_character(cls, ctx: Context, character: Character) -> SheetRoller:
        """Build a roller for `character`, whose rolls are secret if it is hidden."""
        return cls(ctx, Actor.from_character(character), visibility.get_sheet_roll_visibility(character))


def roll_for_display(
    ctx: Context,
    rollable: Rollable[LoggableResult],
    actor: Actor,
    roll_visibility: Visibility | None,
    *,
    label: str = "",
    rival: Actor = NO_ACTOR,
) -> RollOutcome:
    """Make and log a command's single roll, and return as much of it as the caller may see."""
    roll_visibility = roll_visibility or "public"
    visibility.require_roll_audience(ctx, roll_visibility)
    action_id = ctx.caller.interaction if visibility.has_reveal_button(ctx, roll_visibility) else None
    labelled_result = roll_and_log(ctx, rollable, actor, roll_visibility, label=label, rival=rival, action_id=action_id)
    if visibility.is_public(roll_visibility):
        return labelled_result
    if visibility.is_visible_to_roller(roll_visibility):
        return SecretRoll(labelled_result, bool(ctx.caller.location), action_id)
    subject = get_roll_type(rollable).describe_subject(rollable)
    if actor.character and visibility.is_hidden(actor.character):
        actor, subject, label = Actor.from_caller(ctx), "", ""  # A skill or a weapon would also reveal the NPC.
    return BlindRoll(
        actor.name,
        subject,
        label,
        rival.name,
        ctx.caller.interaction,
        visibility.should_hide_options(ctx, roll_visibility),
    )


def replay_logged_roll(logged_roll: LoggedRoll) -> LabelledResult[LoggableResult]:
    """Return the result of `logged_roll`, replayed from its logged inputs and dice."""
    return LabelledResult(
        logged_roll.name,
        logged_roll.replay_roll(),
        logged_roll.label,
        logged_roll.rival_name,
        logged_roll.serial,
        logged_roll.is_revealed,
    )


def require_peek_access(ctx: Context, action_id: int) -> None:
    """Raise `PermissionDeniedError` unless the caller may see the roll of `action_id`."""
    visibility.require_peek_permission(ctx, _get_action_roll(ctx, action_id))


def peek_roll(ctx: Context, action_id: int) -> LabelledResult[LoggableResult]:
    """Return the roll of `action_id` without revealing it. Raise `Refusal` if the caller may not see it."""
    require_peek_access(ctx, action_id)
    return replay_logged_roll(_get_action_roll(ctx, action_id))


def reveal_roll(ctx: Context, action_id: int) -> LabelledResult[LoggableResult]:
    """Make the roll of `action_id` public, and return it."""
    rolls.reveal_rolls(ctx.db, action_id)
    return replay_logged_roll(_get_action_roll(ctx, action_id))


def reveal_roll_if_hidden(ctx: Context, action_id: int) -> LabelledResult[LoggableResult] | None:
    """Make the roll of `action_id` public and return it, or return None if it is already public."""
    return None if visibility.is_public(_get_action_roll(ctx, action_id).show) else reveal_roll(ctx, action_id)


def _get_action_roll(ctx: Context, action_id: int) -> LoggedRoll:
    """Return the first logged roll of `action_id`. Raise `Refusal` if there is none."""
    for logged_roll in rolls.list_action_rolls(ctx.db, ctx.server, action_id):
        return logged_roll
    raise Refusal(t"That roll is no longer in the log.")
