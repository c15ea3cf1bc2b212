"""Render the replies to `/sheet`."""

from bot.services.characters.deletion import RESTORE_DAYS, DeletionChange
from bot.services.characters.sheets import CharacterListing, SheetUpdate
from bot.services.parties.active_characters import ActiveCharacter, CharacterSelection, CharacterTransfer
from bot.ui.actions import Action, ComponentEvent
from bot.ui.layout import join_inline, join_lines
from bot.ui.markdown import Markdown, Markup, format_code
from bot.ui.reply import AccentColour, Menu, Modal, Reply, render_private_pages
from bot.ui.sheet_text import format_sheet_changes, format_sheet_summary
from engine.models.sheet import Sheet
from engine.parsing.sheet_text.writer import format_edit_form
from engine.rules.house_rules import HouseRules


def format_use_command(name: str) -> Markdown:
    """Return the `/sheet use` command for the character `name`, as inline code."""
    return format_code(f"/sheet use {name}")


def render_sheet_saved(update: SheetUpdate) -> Reply:
    """Render the values that `update` changed, privately."""
    owner_note = update.restored_owner_name and t"It goes back to **{update.restored_owner_name}**."
    return Reply(
        join_lines(format_sheet_changes(update.before, update.after, update.house_rules), owner_note), private=True
    )


def build_edit_modal(sheet: Sheet, house_rules: HouseRules) -> Modal:
    """Build the modal that edits `sheet` as text, with its notes in the second input."""
    modal = Modal(
        f"Edit {sheet.name}", Action.SHEET_EDITED, 0, "One thing on each line", format_edit_form(sheet, house_rules)
    )
    return modal._replace(second_label="Notes", second_text=sheet.notes)


def render_character_list(listing: CharacterListing) -> Reply:
    """Render one line for each character in `listing` privately, with a menu of the viewer's inactive characters."""
    rows: list[Markup] = []
    for character in listing.characters:
        owner = t"{character.owner_name}" if character.owner_name else t"<@{character.owner}>"
        has_other_owner = character.owner != listing.viewer_id and not character.npc
        rows.append(
            join_inline(
                format_sheet_summary(character.sheet, listing.house_rules),
                t"**playing**" if character.id == listing.active_character_id else None,
                owner if has_other_owner else None,
            )
        )
    if listing.omitted_count:
        rows.append(t"…and {listing.omitted_count:,} more. `/sheet show` finds any by name.")
    reply = render_private_pages(rows, AccentColour.DEFAULT)
    inactive_characters = [
        character
        for character in listing.characters
        if character.owner == listing.viewer_id and character.id != listing.active_character_id
    ]
    if inactive_characters:
        reply.menus = [
            Menu(
                "Play another…",
                ComponentEvent(Action.PLAY),
                {str(character.id): character.name for character in inactive_characters},
            )
        ]
    return reply


def render_character_choice(choice: CharacterSelection) -> Reply:
    """Confirm privately which character the member now plays."""
    if not choice.character_name:
        return Reply(
            Markdown(t"You now play nobody, except in other channels where you have pinned someone."), private=True
        )
    scope_note = t" in this channel" if choice.is_channel_only else None
    rejoin_note = t", who is back in this channel's party" if choice.has_rejoined else None
    return Reply(Markdown(t"You now play **{choice.character_name}**{scope_note}{rejoin_note}."), private=True)


def format_active_character(active: ActiveCharacter) -> Markdown:
    """Return a sentence that says which character a member now plays in this channel."""
    subject = t"**{active.player_name}** now plays" if active.player_name else "You now play"
    return Markdown(t"{subject} {t'**{active.character_name}**' if active.character_name else 'nobody'} here.")


def render_character_transfer(transfer: CharacterTransfer) -> Reply:
    """Announce the character's new player, and which character each affected member now plays."""
    receiver = transfer.receiver
    assert receiver.player_name and receiver.character_name
    if receiver.character_name == transfer.character_name:
        text = t"🤝 **{receiver.player_name}** now plays **{transfer.character_name}**."
    else:
        text = (
            t"🤝 **{receiver.player_name}** now has **{transfer.character_name}**, and still plays "
            t"**{receiver.character_name}**. "
            t"To switch: {format_use_command(transfer.character_name)}"
        )
    return Reply(join_lines(text, format_active_character(transfer.giver) if transfer.giver else None))


def render_character_deleted(change: DeletionChange) -> Reply:
    """Confirm a deletion privately, with the command that restores the character."""
    restore_hint = t"-# {format_code(f'/sheet restore {change.name}')} undoes this for {RESTORE_DAYS} days."
    return Reply(
        join_lines(t"Deleted **{change.name}**. {format_active_character(change.active_character)}", restore_hint),
        private=True,
    )


def render_character_restored(change: DeletionChange) -> Reply:
    """Confirm privately that a deleted character was restored."""
    if change.was_swapped:
        text = Markdown(
            t"**{change.name}** has their earlier sheet back. Restore them again for any older one, then the latest."
        )
        return Reply(text, private=True)
    return Reply(
        Markdown(t"Restored **{change.name}**. {format_active_character(change.active_character)}"), private=True
    )
