"""Add, change and list character sheets."""

from collections.abc import Sequence
from typing import NamedTuple

from bot.services import change_log, character_lookup, refreshes, visibility
from bot.services.context import Context
from bot.services.drafts import OutdatedDraftError
from bot.services.parties import active_characters, size_limit
from bot.storage.queries import characters as character_queries
from bot.storage.queries import parties, replaced_sheets, sheet_changes
from bot.storage.queries.characters import Character, SerializedSheet
from engine.errors import Refusal
from engine.models.serialization import load_sheet
from engine.models.sheet import Sheet
from engine.parsing.sheet_text.statline import apply_stat_text, parse_edit_form
from engine.parsing.sheet_text.writer import to_text, validate_sheet_size
from engine.rules.house_rules import HouseRules
from engine.text.normalization import normalize_name, truncate_text

MAX_CHARACTERS_PER_SERVER = 2000
MAX_CHARACTERS_PER_PLAYER = 50
MAX_DELETED_CHARACTERS = 1000
MAX_LISTED_CHARACTERS = 100


class SheetView(NamedTuple):
    """A sheet, as it is displayed to one member."""

    character_id: int
    sheet: Sheet
    house_rules: HouseRules
    is_usable: bool = True


class SheetUpdate(NamedTuple):
    """A sheet before and after it was saved."""

    before: Sheet
    after: Sheet
    house_rules: HouseRules
    restored_owner_name: str | None = None  # The player that a former NPC was returned to.


class CharacterListing(NamedTuple):
    """The characters that `/sheet list` displays to one member."""

    characters: list[Character]
    omitted_count: int
    viewer_id: int
    active_character_id: int | None
    house_rules: HouseRules


def build_sheet_view(ctx: Context, character: Character) -> SheetView:
    """Return the sheet of `character` as the caller sees it."""
    return SheetView(character.id, character.sheet, ctx.house_rules, visibility.can_use_character(ctx, character))


def require_character_capacity(ctx: Context, added_count: int = 1) -> None:
    """Raise `Refusal` if `added_count` more characters would exceed the server's limit or the player's."""
    if character_queries.count_characters(ctx.db, ctx.server) + added_count > MAX_CHARACTERS_PER_SERVER:
        raise Refusal(
            t"A server holds at most {MAX_CHARACTERS_PER_SERVER:,} characters. Make room with `/sheet delete`."
        )
    if (
        not ctx.is_gm
        and character_queries.count_characters(ctx.db, ctx.server, ctx.user) + added_count > MAX_CHARACTERS_PER_PLAYER
    ):
        raise Refusal(t"A player has at most {MAX_CHARACTERS_PER_PLAYER} characters. Make room with `/sheet delete`.")


def add_characters(ctx: Context, sheets: Sequence[SerializedSheet], *, should_activate: bool) -> list[int]:
    """Store `sheets` as the caller's characters, and return their ids. All but NPCs join this channel's party.

    With `should_activate`, the first becomes the caller's active character. Raise `Refusal` if a character limit or a
    fight's size limit would be exceeded, or if a player adds an NPC.
    """
    require_character_capacity(ctx, len(sheets))
    if any(sheet.npc for sheet in sheets):
        visibility.require_npc_permission(ctx)
    if character_queries.count_characters(ctx.db, ctx.server, ctx.user, deleted=True) >= MAX_DELETED_CHARACTERS:
        raise Refusal(
            t"You have {MAX_DELETED_CHARACTERS:,} deleted characters waiting to expire. Restore and edit one of those."
        )
    size_limit.require_room_to_join(ctx, sum(not (sheet.npc or sheet.dead) for sheet in sheets))
    is_npc_by_id = character_queries.insert_characters(ctx.db, ctx.server, ctx.user, ctx.caller.name, sheets)
    parties.insert_party_rows(
        ctx.db, ctx.location, [character_id for character_id, is_npc in is_npc_by_id.items() if not is_npc]
    )
    if not all(is_npc_by_id.values()):
        refreshes.schedule_fight_card_refresh(ctx)
    if should_activate and (first_character := character_lookup.find_character_by_id(ctx, min(is_npc_by_id))):
        active_characters.set_active_character(ctx, first_character, ctx.user)
    character_ids = sorted(is_npc_by_id)
    change_log.record_sheet_events(
        ctx, {character_id: sheet.name for character_id, sheet in zip(character_ids, sheets, strict=True)}, "made"
    )
    return character_ids


def save_sheet(ctx: Context, character: Character, sheet: Sheet, action_id: int | None = None) -> SheetUpdate:
    """Validate and save `sheet` for `character`, including a change of name or NPC flag.

    With an `action_id`, it can be undone.
    """
    if sheet == character.sheet:
        return SheetUpdate(sheet, sheet, ctx.house_rules)
    if normalize_name(sheet.name) != character.key:
        character_lookup.require_unused_name(ctx, character.owner, sheet.name, t"Pick another name.")
    restored_owner_name = sync_npc_ownership(ctx, character, sheet.name, is_npc=sheet.npc)
    save_sheets(ctx, [(character, validate_sheet_size(sheet))], action_id)
    return SheetUpdate(character.sheet, sheet, ctx.house_rules, restored_owner_name)


def save_sheets(
    ctx: Context, sheets: Sequence[tuple[Character, Sheet]], action_id: int | None = None, *, is_manual: bool = False
) -> None:
    """Save changes that result from play, such as hit points and XP, and record them in the history.

    With an `action_id`, they can be undone. `is_manual` marks values that a user set directly. Skip unchanged sheets,
    and schedule a refresh of the calls that await a character who is now out of play.
    """
    updated_sheets = [(character, sheet) for character, sheet in sheets if sheet != character.sheet]
    ctx.pending_refreshes.dropped_characters += [
        character
        for character, sheet in updated_sheets
        if _is_out_of_play(sheet) and not _is_out_of_play(character.sheet)
    ]
    if updated_sheets:
        write_sheets(ctx, [(character, SerializedSheet.from_sheet(sheet)) for character, sheet in updated_sheets])
        changes = [
            change_log.build_sheet_change(ctx, character, character.sheet, sheet, action_id, is_manual=is_manual)
            for character, sheet in updated_sheets
        ]
        sheet_changes.insert_changes(ctx.db, changes)


def write_sheets(ctx: Context, sheets: Sequence[tuple[Character, SerializedSheet]]) -> None:
    """Write `sheets` without recording history, and schedule a fight card refresh if the party is affected.

    Raise `Refusal` if a character who returns to play would exceed a fight's size limit.
    """
    returning_ids = [character.id for character, sheet in sheets if _is_returning_to_play(character, sheet)]
    size_limit.require_room_to_return(ctx, returning_ids)
    character_queries.update_sheets(ctx.db, [(character.id, sheet) for character, sheet in sheets])
    if returning_ids or any(character.in_party for character, _ in sheets):
        refreshes.schedule_fight_card_refresh(ctx)


def replace_sheets(ctx: Context, replacements: Sequence[tuple[Character, SerializedSheet]]) -> None:
    """Overwrite whole sheets with imported ones, and keep the old ones for `/sheet restore`."""
    character_ids = [character.id for character, _ in replacements]
    replaced_sheets.save_current_sheets(ctx.db, ctx.server, character_ids, ctx.caller.interaction, ctx.caller.time)
    overwrite_sheets(ctx, replacements, "replaced by an import")


def overwrite_sheets(ctx: Context, replacements: Sequence[tuple[Character, SerializedSheet]], description: str) -> None:
    """Overwrite whole sheets, recording `description` in their history. Each keeps its name, and an NPC stays one."""
    changes = []
    for character, sheet in replacements:
        if visibility.is_hidden(character):
            sheet = sheet.replace_fields(npc=True)
        if normalize_name(sheet.name) != character.key:
            sheet = sheet.replace_fields(name=character.name)
        sync_npc_ownership(ctx, character, sheet.name, is_npc=sheet.npc)
        changes.append((character, sheet))
    write_sheets(ctx, changes)
    change_log.record_import_replacements(ctx, {character.id: sheet.name for character, sheet in changes}, description)


def _is_returning_to_play(character: Character, sheet: SerializedSheet) -> bool:
    """Return whether `character` is dead or an NPC, and `sheet` makes it neither."""
    return bool(character.dead or character.npc) and not (sheet.dead or sheet.npc)


def _is_out_of_play(sheet: Sheet) -> bool:
    """Return whether `sheet` is at 0 HP, dead or an NPC's."""
    return sheet.hp == 0 or sheet.dead or sheet.npc


def sync_npc_ownership(ctx: Context, character: Character, name: str, *, is_npc: bool) -> str | None:
    """Transfer `character` to the caller when it becomes an NPC, and back to its player when it stops being one.

    Otherwise the player could read the NPC's name and erase it with `/forget`. Return the name of the player that it
    was returned to, if any.
    """
    if is_npc:
        visibility.require_npc_permission(ctx)
    if is_npc and not character.npc and character.owner != ctx.user:
        character_lookup.require_unused_name(ctx, ctx.user, name, t"Pick another name.")
        active_characters.transfer_ownership(
            ctx, character, ctx.user, character.owner_name, former_owner_id=character.owner
        )
    elif not is_npc and (player_id := character.former_owner):
        character_lookup.require_unused_name(ctx, player_id, name, t"It is its player's, so rename one of them first.")
        active_characters.transfer_ownership(ctx, character, player_id, character.owner_name)
        return character.owner_name or "its player"
    return None


def set_sheet_stats(ctx: Context, stats_text: str, character_name: str | None) -> SheetUpdate:
    """Apply the changes in `stats_text` to the sheet of the named or last played character."""
    character = character_lookup.get_editable_character(ctx, character_name)
    return save_sheet(ctx, character, apply_stat_text(stats_text, character.sheet, ctx.house_rules))


def save_sheet_modal(ctx: Context, character_id: int, original_json: str, text: str, notes: str) -> SheetUpdate:
    """Save the `text` and `notes` of the edit modal. An older modal has its notes in `text`.

    `original_json` is the stored sheet that filled the modal. Raise `OutdatedDraftError` if the sheet has changed
    since.
    """
    character = character_lookup.get_usable_character(ctx, character_id)
    edited_sheet = parse_edit_form(text, character.sheet, ctx.house_rules, notes)
    original_sheet = load_sheet(original_json)
    if original_sheet != character.sheet:
        current_lines, original_lines = (
            set(to_text(sheet, ctx.house_rules).splitlines()) for sheet in (character.sheet, original_sheet)
        )
        new_lines = sorted(current_lines - original_lines)
        difference = truncate_text("; ".join(new_lines), 300) or "less than before"
        raise OutdatedDraftError(
            t"{character.name} changed while you were editing, and now has: {difference}. "
            t"Saving your text again will replace that, so copy across what should stay.",
            {"before": character.sheet_json},
        )
    return save_sheet(ctx, character, edited_sheet)


def load_character_listing(ctx: Context) -> CharacterListing:
    """Return the characters that the caller may use, for `/sheet list`. Raise `Refusal` if there is none."""
    usable_characters = character_lookup.list_usable_characters(ctx)
    active_character = character_lookup.find_active_character(ctx)
    if not usable_characters:
        raise Refusal(character_lookup.NO_SHEET_MESSAGE)
    displayed_characters = character_lookup.load_characters(ctx, usable_characters[:MAX_LISTED_CHARACTERS])
    return CharacterListing(
        displayed_characters,
        len(usable_characters) - len(displayed_characters),
        ctx.user,
        active_character.id if active_character else None,
        ctx.house_rules,
    )
