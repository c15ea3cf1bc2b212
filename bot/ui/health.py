"""Render the replies to `/hp`, `/rest`, and the Dead and Undo buttons."""

from collections.abc import Sequence

from bot.services.character_lookup import CREATE_ANOTHER_MESSAGE, ZERO_HP_MESSAGE
from bot.services.characters.undo import RevertedChange, UndoResult
from bot.services.combat.health import DeathOutcome, HpOutcome, HpUpdate, RestOutcome
from bot.ui.actions import Action, ComponentEvent
from bot.ui.layout import join_inline, join_lines, join_names, join_truncated
from bot.ui.markdown import WARNING_EMOJI, Markdown, format_code, format_message
from bot.ui.numbers import format_signed_value
from bot.ui.reply import MAX_BUTTON_COUNT, Button, Reply, render_undo_buttons
from bot.ui.results import HP_EMOJI_BY_SIGN, format_roll_number
from bot.ui.rolls import format_roll
from bot.ui.sheets import format_active_character
from engine.text.normalization import format_count


def render_hp_change(change: HpOutcome) -> Reply:
    """Render a hit point `change` for one character or the party, with Dead and Undo buttons."""
    buttons = [*render_dead_buttons(change.updates), *render_undo_buttons(change.action_id)]
    zero_hp_note = (
        t"-# {ZERO_HP_MESSAGE}" if any(target.can_die for target in change.updates) and not change.is_private else None
    )
    if not change.is_party:
        return Reply(
            join_lines(format_roll(change.updates[0].roll), zero_hp_note), private=change.is_private, buttons=buttons
        )
    first_roll = change.updates[0].roll
    heading = join_inline(t"{HP_EMOJI_BY_SIGN[first_roll.result.change.sign]} **The party**", t"{first_roll.label}")
    skipped_note = (
        t"-# With no hit points on their sheet: {join_names(change.skipped_names)}" if change.skipped_names else None
    )
    return Reply(join_lines(heading, _format_hp_changes(change.updates), skipped_note, zero_hp_note), buttons=buttons)


def render_dead_buttons(targets: Sequence[HpUpdate]) -> list[Button]:
    """Return a Dead button for each of `targets` that may die, up to `MAX_BUTTON_COUNT`."""
    dying_targets = [target for target in targets if target.can_die][:MAX_BUTTON_COUNT]
    return [
        Button(
            "Dead" if len(targets) == 1 else f"Dead: {target.roll.name}",
            ComponentEvent(Action.DEAD, target.character_id),
            "danger",
        )
        for target in dying_targets
    ]


def render_rest(rest: RestOutcome) -> Reply:
    """Render the spells, hit points, effects and delve turns that `rest` changed, with an Undo button."""
    length = "day" if rest.is_whole_day else "night"
    heading = join_inline(t"🏕️ **A {length}'s rest**", join_names(rest.names), t"{rest.label}")
    affected_names, turn_count = rest.elapsed_time
    changes_text = join_lines(
        t"Spells are back for {join_names(rest.caster_names)}." if rest.caster_names else None,
        _format_hp_changes(rest.hp_updates),
        t"Effects run down for {join_names(affected_names)}." if affected_names else None,
        t"The delve moves on {format_count(turn_count, 'turn')}, with no wandering checks." if turn_count else None,
    )
    no_change_text = t"Nobody needed it." if rest.is_whole_day else t"Nobody had cast a spell. A `day` also heals."
    return Reply(
        join_lines(heading, changes_text or no_change_text),
        private=rest.is_private,
        buttons=render_undo_buttons(rest.action_id),
    )


def render_death(death: DeathOutcome) -> Reply:
    """Render a character's `death`, with the player's next steps unless it is private."""
    sheet, buttons = death.sheet, render_undo_buttons(death.action_id)
    active_character_text = format_active_character(death.active_character) if death.active_character else None
    if death.is_private:
        return Reply(join_lines(t"🪦 **{sheet.name}** is dead.", active_character_text), private=True, buttons=buttons)
    give_command = format_code(f"/gear give everything to … character:{sheet.name}")
    text = join_lines(
        t"🪦 **{sheet.name}** is dead, and leaves the party. The sheet is kept.",
        active_character_text,
        None if sheet.retainer else t"{CREATE_ANOTHER_MESSAGE}",
        t"Their player or a GM can pass on their things:\n{give_command}" if sheet.gear or sheet.coins else None,
    )
    return Reply(text, buttons=buttons)


def render_undo(result: UndoResult) -> Reply:
    """Render the changes that an Undo reverted, with any warnings."""
    notes = join_truncated([t"{WARNING_EMOJI} {format_message(note)}" for note in result.notes], 700)
    reverted_text = join_truncated(
        [_format_reverted_change(change, include_name=len(result.names) > 1) for change in result.reverted_changes], 900
    )
    dice_note = t"-# The dice stay in the log." if result.has_rolls else None
    return Reply(join_lines(t"↩️ **Undone** for {join_names(result.names)}.", reverted_text, notes, dice_note))


def _format_reverted_change(change: RevertedChange, *, include_name: bool) -> Markdown:
    """Return the value that an Undo restored or removed, after the character's name if `include_name`."""
    if change.before and change.after:
        description = t"{change.after} (was {change.before})"
    else:
        description = t"Back: {change.after}" if change.after else t"Removed: {change.before}"
    return join_inline(t"**{change.name}**" if include_name else None, description)


def _format_hp_changes(targets: Sequence[HpUpdate]) -> Markdown:
    """Return a line for each of `targets` with its signed amount, new hit points and roll number."""
    rows = []
    for roll in (target.roll for target in targets):
        result = roll.result
        amount_text = format_signed_value(f"{result.change.sign}{result.amount.total}")
        change_text = t"**{roll.name}** {amount_text}"
        hp_text = t"HP **{result.hp}** of {result.max_hp}"
        rows.append(join_inline(change_text, hp_text, None if result.hp else t"down", format_roll_number(roll.serial)))
    return join_truncated(rows, 3000)
