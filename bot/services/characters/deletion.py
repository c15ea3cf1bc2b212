"""Delete characters, and restore them or the sheets that an import replaced."""

from typing import NamedTuple

from bot.services import change_log, character_lookup, visibility
from bot.services.characters import sheets
from bot.services.context import Context
from bot.services.parties import active_characters, size_limit
from bot.services.parties.active_characters import ActiveCharacter
from bot.storage.queries import calls, fights, replaced_sheets
from bot.storage.queries import characters as character_queries
from bot.storage.queries.characters import CharacterSummary, SerializedSheet
from bot.storage.queries.expiry import GRACE_PERIOD_DAYS
from engine.errors import Refusal

RESTORE_DAYS = GRACE_PERIOD_DAYS


class DeletionChange(NamedTuple):
    """A character that was deleted or restored, and the character that its owner now plays."""

    name: str
    active_character: ActiveCharacter
    was_swapped: bool = False  # an earlier sheet took the place of the current one, which is kept in turn


def delete_character(ctx: Context, name: str) -> DeletionChange:
    """Mark the character `name` as deleted. It can be restored for `RESTORE_DAYS` days.

    The calls in which it rolled stop accepting new characters, and its fight cards and pending calls are refreshed.
    """
    character = character_lookup.get_acting_character(ctx, name)
    character_queries.set_deleted_at(ctx.db, character.id, ctx.caller.time)
    calls.exclude_new_characters(ctx.db, calls.select_answered_call_ids(character))
    change_log.record_sheet_events(ctx, {character.id: character.name}, "deleted")
    ctx.pending_refreshes.dropped_characters.append(character)
    ctx.pending_refreshes.fight_card_ids += fights.list_card_ids_for_characters(ctx.db, [character.id])
    return DeletionChange(character.name, active_characters.get_owner_active_character(ctx, character))


def list_restorable_characters(ctx: Context) -> list[CharacterSummary]:
    """Return the deleted characters that the caller may restore, then their characters that have a replaced sheet."""
    replaced_ids = replaced_sheets.list_character_ids(ctx.db, ctx.server, for_gm=ctx.is_gm)
    usable_characters = character_lookup.list_usable_characters(ctx) if replaced_ids else []
    replaced_characters = [character for character in usable_characters if character.id in replaced_ids]
    return _list_deleted_characters(ctx, None if ctx.is_gm else ctx.user) + replaced_characters


def _list_deleted_characters(ctx: Context, owner_id: int | None) -> list[CharacterSummary]:
    """Return the deleted characters of `owner_id`, or of anyone if None, that the caller may use, newest first."""
    limit = sheets.MAX_DELETED_CHARACTERS + sheets.MAX_CHARACTERS_PER_SERVER
    deleted_characters = character_queries.list_deleted_characters(ctx.db, ctx.location, owner_id, limit)
    return [character for character in deleted_characters if visibility.can_use_character(ctx, character)]


def restore_character(ctx: Context, name: str | None) -> DeletionChange:
    """Restore the deleted character `name`, or its replaced sheet. With None, restore the caller's last deleted one."""
    candidates = _list_deleted_characters(ctx, ctx.user) if name is None else list_restorable_characters(ctx)
    if not candidates:
        subject = "another member's, or a sheet" if ctx.is_gm else "a sheet"
        hint = t" For {subject} that an import replaced, give its name." if name is None else t""
        raise Refusal(t"You have nothing to restore. Deleted characters are kept for {RESTORE_DAYS} days.{hint}")
    summary = candidates[0] if name is None else character_lookup.select_character(ctx, name, candidates)
    if character := character_lookup.find_character_by_id(ctx, summary.id):
        sheet_json = replaced_sheets.exchange_sheet(ctx.db, ctx.server, character.id, ctx.caller.time, for_gm=ctx.is_gm)
        sheets.overwrite_sheets(
            ctx, [(character, SerializedSheet.from_json(sheet_json))], "replaced by an earlier sheet"
        )
        active_character = active_characters.get_owner_active_character(ctx, character)
        return DeletionChange(character.name, active_character, was_swapped=True)
    sheets.require_character_capacity(ctx)
    size_limit.require_room_to_return(ctx, [] if summary.npc or summary.dead else [summary.id])
    character_lookup.require_unused_name(
        ctx, summary.owner, summary.name, t"Rename that one first, with `/sheet set name: ...`."
    )
    character_queries.set_deleted_at(ctx.db, summary.id, None)
    change_log.record_sheet_events(ctx, {summary.id: summary.name}, "restored")
    ctx.pending_refreshes.fight_card_ids += fights.list_card_ids_for_characters(ctx.db, [summary.id])
    (character,) = character_lookup.load_characters(ctx, [summary])
    return DeletionChange(character.name, active_characters.get_owner_active_character(ctx, character))
