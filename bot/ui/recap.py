"""Render the reply to `/recap`."""

from collections.abc import Iterator

from bot.services.recap import ChannelRecap, PendingLevel, Recap, SheetChange
from bot.services.rolls import replay_logged_roll
from bot.services.visibility import conceal_check
from bot.ui import call_notices
from bot.ui.actions import Action, ComponentEvent
from bot.ui.calls import format_stat_name
from bot.ui.combat import waiting as combat_waiting
from bot.ui.layout import MIDDLE_DOT, join_inline, join_truncated
from bot.ui.markdown import Markdown, Markup, strip_markdown
from bot.ui.reply import MAX_BUTTON_COUNT, AccentColour, Button, Reply, render_private_pages
from bot.ui.rolls import format_concealed_check, format_roll
from engine.roll_log.records import LoggedRoll, get_snowflake_time
from engine.rules.attacks import AttackResult
from engine.text.normalization import truncate_text

_MAX_ROLL_LENGTH = 600


def render_recap(recap: Recap) -> Reply:
    """Render the member's pending actions, with a button for each, and the activity that they missed, privately."""
    pending_lines = [
        line for missed in recap.channels for line in _iter_pending_lines(missed, recap.current_channel_id)
    ]
    pending_lines += [t"⭐ **{due.name}** has the XP for level {due.level}" for due in recap.pending_levels]
    activity_lines = [
        line for missed in recap.channels for line in _format_missed_activity(missed, recap.current_channel_id)
    ]
    activity_heading = t"Since you last acted, <t:{recap.since}:R>" if recap.since else "Lately"
    blocks = [
        *([t"### Waiting for you", *pending_lines] if pending_lines else [t"Nothing is waiting for you."]),
        *([t"### {activity_heading}", *activity_lines] if activity_lines else [t"Nothing new has happened here."]),
    ]
    reply = render_private_pages(blocks, AccentColour.DEFAULT)
    rounds = [
        missed.pending_round
        for missed in recap.channels
        if missed.pending_round and missed.channel == recap.current_channel_id
    ]
    attack_buttons = combat_waiting.render_attack_buttons(rounds[0]) if rounds else []
    reply.buttons = [
        *attack_buttons,
        *_render_roll_buttons(recap),
        *map(_render_level_up_button, recap.pending_levels),
    ][:MAX_BUTTON_COUNT]
    return reply


def _render_level_up_button(pending_level: PendingLevel) -> Button:
    """Return the Level up button for `pending_level`, labelled with the character's name."""
    return Button(
        truncate_text(f"Level up: {pending_level.name}", 30),
        ComponentEvent(Action.LEVEL_UP, pending_level.character_id, pending_level.level),
        "success",
    )


def _render_roll_buttons(recap: Recap) -> list[Button]:
    """Return a Roll button for each waiting call, labelled with its stat and label if there are several."""
    calls = [call for missed in recap.channels for call in missed.waiting_calls]
    if len(calls) == 1:
        return [call_notices.render_roll_button(calls[0])]
    buttons = []
    for call in calls:
        title = strip_markdown(Markdown(t"Roll {format_stat_name(call.stat)}"))
        label = f"{title} · {call.label}" if call.label else title
        buttons.append(call_notices.render_roll_button(call, truncate_text(label, 30)))
    return buttons


def _iter_pending_lines(missed: ChannelRecap, current_channel_id: int) -> Iterator[Markup]:
    """Yield a line for the fight round and for each call in `missed` that awaits the member."""
    channel_note = None if missed.channel == current_channel_id else t"in <#{missed.channel}>"
    if missed.pending_round:
        yield t"⚔️ {combat_waiting.format_pending_round(missed.pending_round)}"
    for call in missed.waiting_calls:
        yield join_inline(t"🎲 {call_notices.format_pending_call(call)}", channel_note)


def _format_missed_activity(missed: ChannelRecap, current_channel_id: int) -> list[Markup]:
    """Return one channel's missed rolls, ended calls and sheet changes, under its name unless it is the current one."""
    activity_lines: list[Markup] = [
        *([t"-# Only the latest rolls are here. `/log export` has them all."] if missed.has_more_rolls else []),
        *_format_timeline(missed),
        *(_format_sheet_change(change) for change in missed.changes if change.now or change.was),
    ]
    return (
        [t"**In** <#{missed.channel}>", *activity_lines]
        if activity_lines and missed.channel != current_channel_id
        else activity_lines
    )


def _format_timeline(missed: ChannelRecap) -> list[Markup]:
    """Format rolls and ended calls in time order. A call sorts after its last roll, or at its start if it has none."""
    timed_lines = [
        (
            (roll.time, roll.interaction),
            _format_roll_summary(roll, is_concealed=roll.number in missed.concealed_numbers),
        )
        for roll in missed.rolls
    ]
    for call in missed.ended_calls:
        sort_keys = [(roll.time, roll.interaction) for roll in missed.rolls if roll.post == call.call_id]
        sort_key = max(sort_keys, default=(get_snowflake_time(call.call_id), call.call_id))
        timed_lines.append((sort_key, Markdown(t"🏁 {call_notices.format_call_outcome(call)}")))
    return [line for _, line in sorted(timed_lines, key=lambda pair: pair[0])]


def _format_sheet_change(change: SheetChange) -> Markdown:
    """Return the character's name and the new values of `change` on one line, marked if it was undone."""
    undone_note = t"undone" if change.post and not change.undo else None
    description = change.now or f"{change.was} → none"
    return join_inline(t"📝 **{change.name}**", t"{description}", undone_note)


def _format_roll_summary(roll: LoggedRoll, *, is_concealed: bool) -> Markdown:
    """Format `roll` on one line, without its breakdown."""
    replayed_roll = replay_logged_roll(roll)
    text = format_concealed_check(conceal_check(roll)) if is_concealed else format_roll(replayed_roll, _MAX_ROLL_LENGTH)
    # a success emoji would mislead the target
    if isinstance(replayed_roll.result, AttackResult) and roll.rival_character:
        _emoji, description = text.split(" ", 1)
        text = Markdown(t"{'🩸' if replayed_roll.result.to_hit.is_success else '💨'} {description}")
    summary_lines = [line.remove_prefix(t"> ") for line in text.split("\n") if not line.source.startswith("-# ")]
    return join_inline(
        join_truncated(summary_lines, 1500, MIDDLE_DOT),
        None if roll.show == "public" else t"{roll.show}",
        t"rolled hidden, and revealed later" if roll.is_revealed else None,
        t"rolled at the deadline" if roll.deadline else None,
    )
