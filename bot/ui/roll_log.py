"""Render the replies to `/log`."""

from collections.abc import Sequence

from bot.services.roll_log import LogExport, RecentActivity, SeedRotation, SheetChange, iter_dice_by_player
from bot.services.rolls import replay_logged_roll
from bot.services.visibility import conceal_check
from bot.ui.actions import Action, ComponentEvent
from bot.ui.layout import BLANK_LINE, MAX_CARD_LENGTH, join_inline, join_lines, join_paragraphs, join_truncated
from bot.ui.luck import build_luck_report
from bot.ui.markdown import Markdown
from bot.ui.reply import AccentColour, Attachment, Button, Reply
from bot.ui.rolls import format_concealed_check, format_roll
from engine.roll_log.export import ExportPart, SeedRecord
from engine.roll_log.records import LoggedRoll, get_snowflake_time
from engine.roll_log.roll_statistics import Die
from engine.text.normalization import format_count

_VERIFICATION_MESSAGE = (
    t"To check a `/log export`, get Tenfoot's source code from whoever hosts this bot. "
    t"In its folder, run `pip install .` and then `tenfoot verify FILE`."
)


def render_recent_activity(activity: RecentActivity) -> Reply:
    """Render the latest rolls privately, followed by a page of the latest sheet changes if there are any."""
    roll_texts = []
    for roll in activity.rolls:
        footer = join_inline(t"-# <t:{roll.time}:R>", None if roll.show == "public" else t"{roll.show}")
        is_concealed = roll.number in activity.concealed_numbers
        text = (
            format_concealed_check(conceal_check(roll)) if is_concealed else format_roll(replay_logged_roll(roll), 1200)
        )
        roll_texts.append(join_lines(text, footer))
    rolls_text = join_truncated(roll_texts, MAX_CARD_LENGTH, BLANK_LINE) or Markdown(
        t"There are no rolls in this channel yet."
    )
    changes_text = Markdown(
        t"**Changes to sheets**\n{join_truncated(map(_format_sheet_change, activity.changes), MAX_CARD_LENGTH - 30)}"
    )
    follow_ups = [Reply(changes_text, private=True, accent_colour=AccentColour.DEFAULT)] if activity.changes else []
    return Reply(rolls_text, private=True, accent_colour=AccentColour.DEFAULT, follow_ups=follow_ups)


def _format_sheet_change(change: SheetChange) -> Markdown:
    """Return the character's name and new values, with the old values, author and time of `change` in subtext."""
    previous_text = change.was and t"was {change.was}"
    subtext = join_inline(
        previous_text, t"by {change.member_name or 'Tenfoot'}", t"<t:{get_snowflake_time(change.interaction)}:R>"
    )
    return join_lines(join_inline(t"**{change.name}**", t"{change.now}"), t"-# {subtext}")


def render_luck_report(logged_rolls: Sequence[LoggedRoll], die_filter: Die | None) -> Reply:
    """Render the luck report for `logged_rolls`, restricted to `die_filter` if it is given."""
    report = build_luck_report(iter_dice_by_player(logged_rolls), die_filter)
    return Reply(report.text, chart=report.chart)


def render_current_seed(seed: SeedRecord) -> Reply:
    """Render the fingerprint of `seed`, with instructions for verifying the rolls."""
    restore_note = (
        t"It began when the host restored a backup. Seed {seed.number - 1} was retired, as it may have been published. "
        t"Rolls made after that backup are lost, and their numbers are used again."
    )
    text = join_lines(
        t"**Seed {seed.number}** has this fingerprint:\n`{seed.fingerprint}`",
        restore_note if seed.is_from_restore else None,
        t"Open rolls come from that seed, so it cannot be swapped unseen. "
        t"After a GM's `/log reveal`, anyone can check them.",
        t"-# {_VERIFICATION_MESSAGE}",
    )
    return Reply(text)


def render_revealed_seed(seeds: SeedRotation) -> Reply:
    """Render the secret of the retired seed, and the fingerprints of both the retired seed and the new one."""
    old_seed, new_seed = seeds
    assert old_seed.secret
    return Reply(
        join_paragraphs(
            t"**Seed {old_seed.number}** was:\n`{old_seed.secret.hex()}`\nIts fingerprint:\n`{old_seed.fingerprint}`",
            t"**Seed {new_seed.number}** is now in use. Its fingerprint:\n`{new_seed.fingerprint}`",
            t"Hidden rolls stay hidden.\n-# {_VERIFICATION_MESSAGE}",
        )
    )


def render_export_part(export: LogExport, part: ExportPart, next_draft_id: int | None) -> Reply:
    """Render `part` of `export` as a private file.

    `next_draft_id` is the draft that describes the rest of the export, or None if this is the last part.
    """
    source = "the whole server" if export.channel is None else "this channel, all seen by the table"
    text = join_lines(
        t"{format_count(part.roll_count, 'roll')} from {source}.",
        t"Part {export.part}, and there is more." if next_draft_id else None,
        t"Part {export.part}, the last." if export.part > 1 and not next_draft_id else None,
        t"**It has {format_count(part.hidden_count, 'hidden roll')}, so keep it from players.** Leave `hidden` out for "
        t"theirs."
        if part.hidden_count
        else None,
        t"`tenfoot verify` checks it, once a GM has used `/log reveal`.",
    )
    buttons = (
        [Button("Next part", ComponentEvent(Action.EXPORT_MORE, next_draft_id), "primary")] if next_draft_id else []
    )
    return Reply(
        text, private=True, buttons=buttons, attachment=Attachment(f"tenfoot-log-{export.part}.json", part.content)
    )
