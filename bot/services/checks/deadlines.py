"""End a group check automatically: at its deadline, or earlier once everyone has rolled."""

from collections.abc import Callable
from typing import NamedTuple

from bot.services.checks import call_status, calls
from bot.services.checks.call_status import CallCard
from bot.services.context import Caller, Context
from bot.storage.queries import calls as call_queries
from bot.storage.queries import live_messages
from bot.storage.queries.calls import Call
from bot.storage.queries.live_messages import PostedMessage


class CallCompletion(NamedTuple):
    """A call that has ended automatically, with what is needed to announce that."""

    card: CallCard
    live_message: PostedMessage | None
    caller_id: int | None  # The user to ping.
    auto_rolled_names: list[str] | None  # None if the call ended before its deadline.
    is_due_to_dropout: bool = False  # The last character that it awaited dropped out.
    is_held: bool = False  # after a restore: nothing was rolled, and it waits for a GM


def resolve_call_deadline(ctx: Context, call_id: int) -> CallCompletion | None:
    """Roll for everyone who has not, and close the call `call_id`, if its deadline has passed.

    Return None, and change nothing, unless the deadline has passed and has not yet been handled. For a call restored
    from a backup, only clear the deadline and return a held completion.
    """
    call = call_queries.load_call(ctx.db, ctx.server, call_id, locked=True)
    if not call.deadline or call.deadline > ctx.caller.time:
        return None
    if call.restored:
        call_queries.clear_deadline(ctx.db, call)
        return CallCompletion(
            calls.load_public_call_card(ctx, call_id),
            live_messages.find_message(ctx.db, call_id),
            call.caller,
            [],
            is_held=True,
        )
    # The dice depend only on the call, so the result is the same whoever triggers the deadline, and whenever.
    ctx = ctx.with_caller(Caller(call.id, 0, "", call.location, deadline=call.deadline))
    already_rolled_ids = call_status.get_rolled_character_ids(ctx, call)
    calls.roll_remaining_characters(ctx, call_id)
    auto_rolled_names = [
        participant.name
        for participant in call_status.list_rolled_participants(ctx, call)
        if participant.character_id not in already_rolled_ids
    ]
    return _complete_call(ctx, call, auto_rolled_names)


def run_call_action[T](
    action: Callable[[Context, int], T], ctx: Context, call_id: int
) -> tuple[T, CallCompletion | None]:
    """Run `action` on the call `call_id`. Return its result, and the call's completion if that is to be announced.

    An expired deadline is resolved first, and the last roll ends the wait.
    """
    completion = resolve_call_deadline(ctx, call_id)
    outcome = action(ctx, call_id)
    if completion:
        return outcome, completion
    completion = _end_call_if_complete(ctx, call_queries.load_call(ctx.db, ctx.server, call_id))
    return outcome, completion if completion and completion.caller_id != ctx.user else None


def update_call_after_dropout(ctx: Context, call_id: int) -> CallCompletion | None:
    """Update the call `call_id` after a character that it awaited has dropped out.

    Return its completion if it ends. Otherwise store its verdict, if it now has one, and return None.
    """
    call = call_queries.load_call(ctx.db, ctx.server, call_id)
    if completion := _end_call_if_complete(ctx, call):
        return completion._replace(is_due_to_dropout=True)
    call_status.record_call_verdict(ctx, call)
    return None


def _end_call_if_complete(ctx: Context, call: Call) -> CallCompletion | None:
    """Mark `call` finished if nobody is left to roll. Only if it has a deadline, close it and return its completion."""
    if call.closed or call.gathering or call_status.has_pending_participant(ctx, call):
        return None
    call_queries.mark_call_finished(ctx.db, call, ctx.caller.time)
    return _complete_call(ctx, call, None) if call.deadline else None


def _complete_call(ctx: Context, call: Call, auto_rolled_names: list[str] | None) -> CallCompletion:
    """Close `call`, and return the data for its end notice."""
    calls.close_call(ctx, call.id)
    return CallCompletion(
        calls.load_public_call_card(ctx, call.id),
        live_messages.find_message(ctx.db, call.id),
        call.caller,
        auto_rolled_names,
    )
