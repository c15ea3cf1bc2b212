"""Render the replies to `/xp` and the Level up button."""

from bot.services.characters.experience import LevelAdvancement, XpAward, XpRecipient
from bot.services.characters.sheets import SheetUpdate
from bot.ui.actions import Action, ComponentEvent
from bot.ui.layout import COMMA, MIDDLE_DOT, join_inline, join_lines, join_truncated
from bot.ui.magic import SPELL_LIST_HINT
from bot.ui.markdown import Markdown
from bot.ui.numbers import format_signed_value
from bot.ui.reply import AccentColour, Button, Reply, render_undo_buttons
from bot.ui.rolls import format_roll_subtext
from bot.ui.sheet_rolls import render_next_step_buttons
from engine.gameplay.characters import experience, magic
from engine.gameplay.characters.experience import StatChange


def render_award_proposal(award: XpAward) -> Reply:
    """Render the shares of `award` privately, with a button that confirms it."""
    buttons = [Button("Award", ComponentEvent(Action.AWARD, award.id), "success")]
    return Reply(join_lines(_format_award(award), t"Nothing is given until you tap."), private=True, buttons=buttons)


def render_award(award: XpAward) -> Reply:
    """Replace the proposal with a confirmation, and announce `award` in a follow-up with Undo and Level up buttons."""
    buttons = render_undo_buttons(award.id)
    if any(line.can_level_up for line in award.recipients):
        buttons.insert(0, Button("Level up", ComponentEvent(Action.LEVEL_UP_AWARDED, award.id), "success"))
    announcement = Reply(
        _format_award(award), private=award.is_private, accent_colour=AccentColour.SUCCESS, buttons=buttons
    )
    return Reply(Markdown(t"Awarded."), replaces_message=True, follow_ups=[announcement])


def _format_award(award: XpAward) -> Markdown:
    """Return the total and label of `award`, a line for each recipient, and a note if any share was capped."""
    banked_text = t"from the bank" if award.banked_xp == award.total_xp else t"{award.banked_xp:,} of it banked"
    has_capped_share = any(line.share.xp < line.share.uncapped_xp for line in award.recipients)
    return join_lines(
        join_inline(t"⭐ **{award.total_xp:,} XP**", banked_text if award.banked_xp else None, t"{award.label}"),
        join_truncated(map(_format_share, award.recipients), 3400),
        t"-# One award gives at most one level, so the rest of a larger share is lost." if has_capped_share else None,
    )


def _format_share(line: XpRecipient) -> Markdown:
    """Return one recipient's XP gain, its adjustments and their new total, marked if they can level up."""
    share = line.share
    adjustments = join_inline(
        t"retainer" if line.sheet.retainer else None, t"{share.bonus_percent:+}%" if share.bonus_percent else None
    )
    cap_note = t" of a share of {share.uncapped_xp:,}" if share.xp < share.uncapped_xp else None
    gain_text = t"**{line.sheet.name}** +{share.xp:,}{cap_note}" + (t" ({adjustments})" if adjustments else t"")
    return join_inline(gain_text, t"now {line.sheet.xp:,}", t"**a level!**" if line.can_level_up else None)


def render_level_ups(level_ups: list[LevelAdvancement]) -> Reply:
    """Render one message for each of `level_ups`, which must not be empty."""
    first_reply, *other_replies = map(_render_level_up, level_ups)
    first_reply.follow_ups = other_replies
    return first_reply


def _render_level_up(level_up: LevelAdvancement) -> Reply:
    """Render the new level, stat changes, rolls and spell slots, with buttons for overrides and another level."""
    view, before, sheet = level_up.view, level_up.before, level_up.view.sheet
    derived_changes, overridden_changes = experience.list_level_changes(sheet, view.house_rules.pack)
    hp_changes = [StatChange("HP", str(before.max_hp), str(sheet.max_hp))] if sheet.max_hp != before.max_hp else []
    text = join_lines(
        t"⭐ **{sheet.name}** is now level **{sheet.level}**",
        _format_stat_changes([*hp_changes, *derived_changes]),
        *map(format_roll_subtext, level_up.rolls),
        _format_new_spell_slots(level_up),
        t"Typed on the sheet, and so not changed: {_format_stat_changes(overridden_changes)}"
        if overridden_changes
        else None,
    )
    follow_class_event = ComponentEvent(Action.FOLLOW_CLASS, view.character_id, sheet.check_level)
    buttons = [Button("Use the new numbers", follow_class_event, "primary")] if overridden_changes else []
    buttons += [button for button in render_next_step_buttons(view) if button.event.action == Action.LEVEL_UP]
    return Reply(text, private=level_up.is_private, buttons=buttons)


def _format_new_spell_slots(level_up: LevelAdvancement) -> Markdown | None:
    """Return the spell slots per day after `level_up`, or None if there are none or they did not change."""
    before, after = (
        [
            Markdown(t"**{level_slots.total}** of level {level_slots.level}")
            for level_slots in magic.list_spell_slots(sheet, level_up.view.house_rules.pack)
        ]
        for sheet in (level_up.before, level_up.view.sheet)
    )
    return join_lines(t"Spells a day: {COMMA.join(after)}", SPELL_LIST_HINT) if after and after != before else None


def render_stats_follow_class(update: SheetUpdate) -> Reply:
    """Confirm privately that the character's overridden stats are now derived from their class and level."""
    return Reply(
        Markdown(t"Those numbers of **{update.after.name}**'s now follow their class and level."), private=True
    )


def _format_stat_changes(changes: list[StatChange]) -> Markdown:
    """Return `changes` on one truncated line, each as `name before → after`."""
    change_texts = (
        t"{name} {format_signed_value(before)} → **{format_signed_value(after)}**" for name, before, after in changes
    )
    return join_truncated(change_texts, 1500, MIDDLE_DOT)
