"""Summarize what a member has missed in a channel and its public threads, and what waits for them there."""

from typing import NamedTuple

from bot.services import character_lookup, visibility
from bot.services.checks import call_status, calls
from bot.services.checks.call_status import CallCard
from bot.services.combat.waiting import PendingRound, find_pending_round
from bot.services.context import Context
from bot.services.parties import membership
from bot.services.parties.size_limit import MAX_PARTY_SIZE
from bot.storage.queries import calls as call_queries
from bot.storage.queries import recap, rolls, sheet_changes
from bot.storage.queries.sheet_changes import SheetChange as SheetChange
from engine.gameplay.characters.experience import can_level_up
from engine.roll_log.records import LoggedRoll, get_snowflake_time

MAX_RECAP_THREADS, MAX_RECAP_ROLLS, MAX_RECAP_CHANGES, MAX_RECAP_ENDED_CALLS = 8, 10, 8, 6
_MAX_SCANNED_ROLLS, _MAX_SCANNED_CHANGES = 40, 80


class ChannelRecap(NamedTuple):
    """What a member has missed, and what waits for them, in one channel or thread."""

    channel: int
    rolls: list[LoggedRoll]  # oldest first
    concealed_numbers: set[int]  # of the rolls that the viewer may see only in part
    has_more_rolls: bool
    changes: list[SheetChange]
    ended_calls: list[CallCard]
    waiting_calls: list[CallCard]
    pending_round: PendingRound | None

    @property
    def is_empty(self) -> bool:
        """Whether there is nothing to report."""
        return not (self.rolls or self.changes or self.ended_calls or self.waiting_calls or self.pending_round)


class PendingLevel(NamedTuple):
    """A character that has the XP to advance to `level`."""

    character_id: int
    name: str
    level: int


class Recap(NamedTuple):
    """The result of `/recap`. `since` is the time of the caller's last action in this channel, if any."""

    since: int | None
    current_channel_id: int
    channels: list[ChannelRecap]
    pending_levels: list[PendingLevel]


def build_recap(ctx: Context) -> Recap:
    """Return the caller's recap of this channel and its public threads."""
    threads = recap.list_public_threads(ctx.db, ctx.location, MAX_RECAP_THREADS)
    contexts = [ctx, *(ctx.with_caller(ctx.caller._replace(location=thread)) for thread in threads)]
    # Each channel has its own last interaction, or acting in one thread would hide what was missed in another.
    last_interaction_ids = [
        recap.get_last_interaction_id(ctx.db, channel_ctx.location, ctx.user) for channel_ctx in contexts
    ]
    channel_recaps = [
        _build_channel_recap(channel_ctx, last_interaction_id or last_interaction_ids[0])
        for channel_ctx, last_interaction_id in zip(contexts, last_interaction_ids, strict=True)
    ]
    since = get_snowflake_time(last_interaction_ids[0]) if last_interaction_ids[0] else None
    return Recap(
        since,
        ctx.location.channel,
        [channel_recap for channel_recap in channel_recaps if not channel_recap.is_empty],
        _list_pending_levels(ctx),
    )


def _list_pending_levels(ctx: Context) -> list[PendingLevel]:
    """Return the next level of each of the caller's party members that has the XP for it."""
    own_members = character_lookup.load_characters(ctx, membership.list_own_party_members(ctx)[:MAX_PARTY_SIZE])
    return [
        PendingLevel(character.id, character.name, character.sheet.check_level + 1)
        for character in own_members
        if can_level_up(character.sheet, ctx.pack)
    ]


def _build_channel_recap(ctx: Context, last_interaction_id: int) -> ChannelRecap:
    """Return the rolls, sheet changes and ended calls here after `last_interaction_id`, and what awaits the caller."""
    latest_rolls = rolls.iter_latest_rolls(
        ctx.db, ctx.location, visibility.get_recent_rolls_audience(ctx), _MAX_SCANNED_ROLLS
    )
    missed_rolls = [roll for roll in latest_rolls if _is_missed_roll(roll, last_interaction_id)]
    ended_calls, waiting_calls = _list_recap_calls(ctx, get_snowflake_time(last_interaction_id))
    return ChannelRecap(
        channel=ctx.location.channel,
        rolls=missed_rolls[:MAX_RECAP_ROLLS][::-1],
        concealed_numbers=visibility.find_concealed_numbers(ctx, missed_rolls),
        has_more_rolls=len(missed_rolls) > MAX_RECAP_ROLLS,
        changes=_list_missed_changes(ctx, last_interaction_id, {call.call_id for call in ended_calls}),
        ended_calls=ended_calls,
        waiting_calls=waiting_calls,
        pending_round=find_pending_round(ctx),
    )


def _is_missed_roll(roll: LoggedRoll, last_interaction_id: int) -> bool:
    """Return whether `roll` was made after `last_interaction_id`, and is not a hidden roll with no character."""
    if not visibility.is_public(roll.show) and not roll.character:  # a GM's own dice, such as a foe's hit points
        return False
    return (
        roll.time > get_snowflake_time(last_interaction_id) if roll.deadline else roll.interaction > last_interaction_id
    )


def _list_missed_changes(ctx: Context, last_interaction_id: int, ended_call_ids: set[int]) -> list[SheetChange]:
    """Return the new changes to the caller's characters.

    A change that a deadline made has the id of its call, which may be older than `last_interaction_id`.
    """
    owned_ids = {character.id for character in character_lookup.list_public_characters(ctx, ctx.user)}
    latest_changes = sheet_changes.list_latest_changes(ctx.db, ctx.location, _MAX_SCANNED_CHANGES)
    missed_changes = [
        change
        for change in latest_changes
        if change.interaction > last_interaction_id or change.interaction in ended_call_ids
    ]
    visible_changes = [
        change
        for change in missed_changes
        if change.character in owned_ids and visibility.is_change_visible_to_owner(change)
    ]
    return visible_changes[:MAX_RECAP_CHANGES][::-1]


def _list_recap_calls(ctx: Context, since: int) -> tuple[list[CallCard], list[CallCard]]:
    """Return the public cards of this channel's group checks, as `(ended, waiting)`.

    `ended` has up to `MAX_RECAP_ENDED_CALLS` that ended after `since`. `waiting` has those that `ctx.user` can roll.
    """
    ended_calls, waiting_calls = [], []
    stopped_ids = call_queries.list_finished_call_ids(
        ctx.db, ctx.location, since, ctx.caller.time, MAX_RECAP_ENDED_CALLS
    )
    for call_id in sorted([*stopped_ids, *call_queries.list_pending_call_ids(ctx.db, ctx.location, ctx.caller.time)]):
        call = call_queries.load_call(ctx.db, ctx.server, call_id)
        status = call_status.get_call_status(ctx, call)
        if call.closed or not (status.tally.pending or call.deadline):
            ended_calls.append(calls.load_public_call_card(ctx, call_id))
        elif not call.is_held and any(participant.owner == ctx.user for participant in status.waiting):
            waiting_calls.append(calls.load_public_call_card(ctx, call_id))
    return ended_calls, waiting_calls
