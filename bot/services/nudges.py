"""Remind only the members who have yet to act."""

from collections.abc import Iterable
from typing import NamedTuple

from bot.services.context import Context
from bot.storage.queries import live_messages, nudges
from bot.storage.queries.live_messages import PostedMessage as PostedMessage
from engine.errors import RateLimitError, Refusal
from engine.parsing.commands.members import MAX_MENTION_COUNT
from engine.text.normalization import format_count

NUDGE_COOLDOWN_MINUTES = 10


class Nudge(NamedTuple):
    """The users to ping, and the message that waits for them."""

    user_ids: list[int]
    live_message: PostedMessage | None


def create_nudge(ctx: Context, action_id: int, waiting_user_ids: Iterable[int | None]) -> Nudge:
    """Record and return a nudge about `action_id` for `waiting_user_ids`, excluding the caller.

    Raise `Refusal` if there is nobody to nudge, or `RateLimitError` if the cooldown has not expired.
    """
    user_ids = [user_id for user_id in dict.fromkeys(waiting_user_ids) if user_id and user_id != ctx.user]
    if not user_ids:
        raise Refusal(t"No other player has anything left to do there.")
    last_nudge_time = nudges.find_last_nudge_time(ctx.db, ctx.server, action_id) or 0
    remaining_seconds = last_nudge_time + NUDGE_COOLDOWN_MINUTES * 60 - ctx.caller.time
    if remaining_seconds > 0:
        wait_text = format_count(-(-remaining_seconds // 60), "minute")
        raise RateLimitError(t"They have just been nudged. You can do it again in {wait_text}.")
    nudges.upsert_nudge(ctx.db, ctx.server, action_id, ctx.caller.time)
    return Nudge(user_ids[:MAX_MENTION_COUNT], live_messages.find_message(ctx.db, action_id))
