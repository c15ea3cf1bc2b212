"""Start a group check, and handle each button on its card."""

from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple

from bot.services import character_lookup, rolls, visibility
from bot.services.actors import Actor
from bot.services.checks import call_status, save_damage
from bot.services.checks.call_status import MAX_CALL_PARTICIPANTS, CallCard, CallParticipant
from bot.services.checks.call_validation import build_call
from bot.services.context import Context
from bot.services.nudges import Nudge, create_nudge
from bot.services.parties import membership
from bot.storage.queries import calls
from bot.storage.queries import rolls as roll_queries
from bot.storage.queries.calls import Call
from bot.storage.queries.characters import CharacterSummary
from engine.errors import PermissionDeniedError, Refusal
from engine.messages import Message
from engine.parsing.commands.members import CallTargets
from engine.parsing.suggestions import parse_with_suggestions
from engine.rules.requests import CheckRequest


class CallAnnouncement(NamedTuple):
    """A new call's card, with the ids of the users to ping."""

    card: CallCard
    ping_user_ids: tuple[int, ...]
    should_hide_options: bool


class OwnCallResults(NamedTuple):
    """The results in a call that one member may see of their own characters."""

    results: list[CallParticipant]
    blind_names: list[str]
    concealed_checks: Sequence[visibility.ConcealedCheck] = ()


class CallFeedback(NamedTuple):
    """The private response to the member who clicked a call's button."""

    notes: list[Message]
    own_results: OwnCallResults | None = None


_CLOSED_FEEDBACK = CallFeedback([Message(t"This check is closed.")])


def start_call(
    ctx: Context, input_text: str, parse: Callable[[str], CheckRequest], targets: CallTargets
) -> CallAnnouncement:
    """Parse `input_text` with `parse`, store the call, and roll its damage if it has any.

    Raise `Refusal` if the call is invalid, or if the channel already has the maximum number of deadlines.
    """
    named_characters = _resolve_named_characters(ctx, targets.character_names)
    call = parse_with_suggestions(
        lambda candidate_text: build_call(ctx, parse(candidate_text), targets.member_ids, named_characters), input_text
    )
    if (
        call.deadline
        and len(calls.list_call_ids_with_deadlines(ctx.db, ctx.location)) >= calls.MAX_DEADLINES_PER_CHANNEL
    ):
        raise Refusal(
            t"{calls.MAX_DEADLINES_PER_CHANNEL} calls here have deadlines, which is the most. "
            t"Close one first, or leave out the time limit."
        )
    save_damage.roll_call_damage(ctx, call)
    calls.insert_call(ctx.db, ctx.server, call)
    ping_user_ids = dict.fromkeys(
        [*targets.member_ids, *(character.owner for character in named_characters if character.owner != ctx.user)]
    )
    return CallAnnouncement(
        load_public_call_card(ctx, call.id), tuple(ping_user_ids), visibility.should_hide_options(ctx, call.show)
    )


def _resolve_named_characters(ctx: Context, names: Sequence[str]) -> list[CharacterSummary]:
    """Return the readable characters called `names`. Raise `Refusal` if one is unknown or cannot join the party."""
    candidates = character_lookup.list_readable_characters(ctx) if names else []
    named_characters = [character_lookup.select_character(ctx, name, candidates) for name in names]
    for character in named_characters:
        if not membership.can_join_party(character):
            raise Refusal(t"{character.name} is not in this channel's party. `/party show` lists who is.")
    return named_characters


def load_public_call_card(ctx: Context, call_id: int) -> CallCard:
    """Return the card of the call `call_id` as everyone sees it: with results only if the call is public."""
    call = _load_call(ctx, call_id)
    return call_status.build_call_card(ctx, call, with_results=visibility.is_public(call.show))


def load_own_call_results(ctx: Context, call_id: int, character_id: int | None = None) -> OwnCallResults:
    """Return what the caller may see of their own rolls in a call, or only of the roll of `character_id`."""
    call, rolls_made = _load_call(ctx, call_id), roll_queries.list_action_rolls(ctx.db, ctx.server, call_id)
    if character_id:
        own_rolls = [roll for roll in rolls_made if roll.character == character_id]
    else:
        own_rolls = [roll for roll in rolls_made if roll.player == ctx.user]
    if not visibility.is_visible_to_roller(call.show):
        return OwnCallResults([], [roll.name for roll in own_rolls])
    if any(visibility.is_concealed(ctx, roll) for roll in own_rolls):
        return OwnCallResults([], [], [visibility.conceal_check(roll) for roll in own_rolls])
    return OwnCallResults([call_status.replay_participant(roll) for roll in own_rolls], [])


def get_peek_scope(ctx: Context, call_id: int) -> Literal["all", "own"]:
    """Return which results of the call `call_id` the caller may see. Raise `PermissionDeniedError` if none."""
    return visibility.get_call_peek_scope(ctx, _load_call(ctx, call_id).show)


def peek_call_results(ctx: Context, call_id: int) -> CallCard | OwnCallResults:
    """Return the results of the call `call_id` that the caller may see: all of them, or only their own.

    Before returning all of them, store the group's verdict if it is decided.
    """
    if get_peek_scope(ctx, call_id) == "own":
        return load_own_call_results(ctx, call_id)
    call_status.record_call_verdict(ctx, _load_call(ctx, call_id))
    return call_status.build_call_card(ctx, _load_call(ctx, call_id), with_results=True)


def roll_own_characters(ctx: Context, call_id: int) -> CallFeedback:
    """Roll the call `call_id` for each of the caller's characters who has yet to roll."""
    call = _load_call(ctx, call_id)
    if call.closed:
        return _CLOSED_FEEDBACK
    if call.is_held:
        raise Refusal(
            t"The host has restored a backup, and this check may have been rolled already. It waits for a GM."
        )
    rolled_count, errors = roll_call_for_characters(ctx, call, select_own_call_characters(ctx, call))
    if not rolled_count and not errors:
        return CallFeedback([Message(t"You have already rolled.")], load_own_call_results(ctx, call_id))
    is_secret = visibility.is_visible_to_roller(call.show) and not visibility.is_public(call.show)
    return CallFeedback(errors, load_own_call_results(ctx, call_id) if is_secret else None)


def roll_remaining_characters(ctx: Context, call_id: int) -> CallFeedback:
    """Roll the call `call_id` for every called character who has yet to roll."""
    call = _load_call(ctx, call_id)
    if call.closed:
        return _CLOSED_FEEDBACK
    if call.is_held:
        calls.release_call(ctx.db, call)
    rolled_count, _ = roll_call_for_characters(ctx, call, call_status.list_called_characters(ctx, call))
    return CallFeedback([] if rolled_count else [Message(t"There is nobody left to roll for.")])


def close_call(ctx: Context, call_id: int) -> CallFeedback:
    """Close the call `call_id`, count those who have not rolled as absent, and store its verdict."""
    call = _load_call(ctx, call_id)
    calls.close_call(ctx.db, call, absent_count=call_status.get_call_status(ctx, call).unrolled_count)
    calls.mark_call_finished(ctx.db, call, ctx.caller.time)
    call_status.record_call_verdict(ctx, _load_call(ctx, call_id))
    return CallFeedback([])


def undo_damage_and_close_call(ctx: Context, call_id: int) -> CallFeedback:
    """Revert the damage that the call `call_id` has applied, and close it."""
    notes = save_damage.undo_call_damage(ctx, _load_call(ctx, call_id))
    close_call(ctx, call_id)
    return CallFeedback(notes)


def reveal_call(ctx: Context, call_id: int) -> CallFeedback:
    """Store any decided verdict of the hidden call `call_id`, and make the call and its rolls public."""
    call = _load_call(ctx, call_id)
    call_status.record_call_verdict(ctx, call)
    calls.reveal_call(ctx.db, call)
    roll_queries.reveal_rolls(ctx.db, call_id)
    return CallFeedback([])


def list_calls_awaiting(ctx: Context, dropped_characters: Sequence[CharacterSummary]) -> list[int]:
    """Return the ids of this channel's open group checks that were waiting for any of `dropped_characters`."""
    dropped_characters = [character for character in dropped_characters if membership.can_join_party(character)]
    latest_id = calls.find_latest_group_check_id(ctx.db, ctx.location)  # It accepts clicks regardless of its age.
    pending_ids = calls.list_pending_call_ids(ctx.db, ctx.location, ctx.caller.time)
    call_ids = []
    for call_id in sorted({*pending_ids, *([latest_id] if latest_id else [])}):
        call = _load_call(ctx, call_id)
        rolled_ids = call_status.get_rolled_character_ids(ctx, call)
        if not (call.closed or call.is_held) and any(
            call.is_addressed_to(character) and character.id not in rolled_ids for character in dropped_characters
        ):
            call_ids.append(call_id)
    return call_ids


def _load_call(ctx: Context, call_id: int) -> Call:
    return calls.load_call(ctx.db, ctx.server, call_id)


def roll_call_for_characters(
    ctx: Context, call: Call, summaries: Iterable[CharacterSummary]
) -> tuple[int, list[Message]]:
    """Roll `call` for each of `summaries` who has yet to roll, apply any damage, and add them to the party.

    Store the verdict if that decides it. Return the number who rolled, and the reasons why the others could not.
    """
    rolled_ids = call_status.get_rolled_character_ids(ctx, call)
    pending_characters = [summary for summary in summaries if summary.id not in rolled_ids]
    rolled_count, errors, damage = 0, [], save_damage.find_call_damage(ctx, call)
    remaining_capacity = max(0, MAX_CALL_PARTICIPANTS - len(rolled_ids))
    for character in character_lookup.load_characters(ctx, pending_characters[:remaining_capacity]):
        try:
            check = call_status.build_call_check(character, call)
        except Refusal as error:
            character_lookup.add_character_to_hints(ctx, character, error)
            errors.append(error.message)
            continue
        actor, label = Actor.from_character(character), call.request.label
        check_roll = rolls.roll_and_log(ctx, check, actor, call.show, label=label, action_id=call.id, is_announced=True)
        if damage:
            save_damage.apply_call_damage(ctx, call, damage, character, check_roll.result.is_success)
        membership.join_party(ctx, character)
        rolled_count += 1
    if len(rolled_ids) + len(pending_characters) > MAX_CALL_PARTICIPANTS:
        errors.append(Message(t"A call takes at most {MAX_CALL_PARTICIPANTS} characters."))
    call_status.record_call_verdict(ctx, call)
    return rolled_count, errors


def select_own_call_characters(ctx: Context, call: Call) -> list[CharacterSummary]:
    """Return the characters that the caller's click rolls in `call`. Raise `Refusal` if there is none.

    These are all that the caller has in the party, or else the character that they play, who then joins it.
    """
    owned_characters = character_lookup.list_public_characters(ctx, ctx.user)
    if not call.is_for_everyone and ctx.user not in call.who:
        if named_characters := [character for character in owned_characters if character.id in call.named]:
            return named_characters
        raise PermissionDeniedError(t"This check is only for the members it mentions, and the characters it names.")
    owned_characters = [
        character for character in owned_characters if character_lookup.is_played_by_caller(ctx, character)
    ]
    if not owned_characters:
        if not ctx.is_gm:
            character_lookup.reject_dead_character(ctx)
        gm_hint = " To roll for the players, tap Roll the rest." if ctx.is_gm else ""
        raise Refusal(t"{character_lookup.NO_SHEET_MESSAGE} Then tap Roll again.{gm_hint}")
    party_characters = sorted(
        (character for character in owned_characters if character.in_party), key=lambda character: character.key
    )
    if not party_characters and owned_characters[0].left_party:
        raise Refusal(t"{owned_characters[0].name} has been taken out of this party. `/party add` brings them back.")
    admitted_characters = [
        character
        for character in party_characters or owned_characters[:1]
        if call_status.is_admitted_to_call(call, character)
    ]
    if not admitted_characters:
        raise Refusal(t"Someone who rolled in this check has since been deleted, so it takes no new characters.")
    return admitted_characters


def create_call_nudge(ctx: Context, call_id: int) -> tuple[Nudge, CallCard]:
    """Return a nudge for those who have yet to roll in the call `call_id`, and its card.

    Raise `Refusal` if it is closed.
    """
    call = _load_call(ctx, call_id)
    if call.closed:
        raise Refusal(t"This check is closed.")
    status = call_status.get_call_status(ctx, call)
    waiting_user_ids = [*(participant.owner for participant in status.waiting), *status.sheetless_user_ids]
    return create_nudge(ctx, call_id, waiting_user_ids), load_public_call_card(ctx, call_id)
