"""Undo the changes that an action applied to sheets."""

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from bot.services import change_log, character_lookup, visibility
from bot.services.characters import sheets
from bot.services.clock import delve_clock, timed_effects
from bot.services.context import Context
from bot.services.parties import membership
from bot.storage.queries import experience, fights, sheet_changes
from bot.storage.queries import rolls as roll_queries
from bot.storage.queries.characters import Character
from bot.storage.queries.sheet_changes import SheetChange
from engine.errors import Refusal
from engine.messages import Message
from engine.models.sheet import Sheet
from engine.models.sheet_undo import (
    ADDITIVE_FIELDS,
    FieldChange,
    build_undo_conflict_error,
    propagate_hp_change,
    revert_change,
)


class RevertedChange(NamedTuple):
    """The summaries of one character's values before and after an Undo."""

    name: str
    before: str
    after: str


class UndoResult(NamedTuple):
    """The result of undoing an action."""

    names: list[str]
    reverted_changes: list[RevertedChange]
    has_rolls: bool
    notes: list[Message]  # Notes on whatever could not be restored.


def require_action_author(ctx: Context, action_id: int) -> None:
    """Raise `PermissionDeniedError` unless the caller made the changes of `action_id`, or is a GM."""
    changes = sheet_changes.list_action_changes(ctx.db, ctx.server, action_id)
    if changes and changes[0].member != ctx.user:
        ctx.require_gm("undo what someone else did")


def undo_action(ctx: Context, action_id: int) -> UndoResult:
    """Revert the changes of `action_id`, including any delve time that it added as a rest.

    Raise `Refusal` if there is nothing to undo, or if a later change depends on them.
    """
    changes = sheet_changes.list_action_changes(ctx.db, ctx.server, action_id)
    if not changes:
        raise Refusal(t"There is nothing to undo: that changed no sheet that is still here.")
    if not changes[0].undo:
        raise Refusal(t"That has been undone already.")
    for change in changes:
        if change.undo and change.fields != change_log.EFFECTS_MARKER:
            _require_no_dependent_changes(ctx, change)
    delve_clock.revert_delve_rest(ctx, action_id)
    return revert_action_changes(ctx, action_id)


def revert_action_changes(ctx: Context, action_id: int) -> UndoResult:
    """Revert the changes of `action_id`, without checking permissions or later changes.

    Hit points become what they would have been without the action, unless someone has since set them manually. Also
    mark the action's rolls and fight steps as undone, and bank again any banked XP that it awarded.
    """
    changes = sheet_changes.list_action_changes(ctx.db, ctx.server, action_id)
    characters_by_id = {
        character.id: character
        for character in character_lookup.load_characters_by_ids(ctx, [change.character for change in changes])
    }
    restored_sheets = {character_id: character.sheet for character_id, character in characters_by_id.items()}
    hp_unchanged_ids = set()
    for change in changes:
        if change.character not in characters_by_id or not change.undo:
            continue
        if change.fields == change_log.EFFECTS_MARKER:
            timed_effects.revert_effects(ctx, change_log.parse_effect_diff(change))
            delve_clock.schedule_delve_card_refresh(ctx)
            continue
        before, after, _ = FieldChange(*json.loads(change.undo))
        if "hp" in after:
            hp_to_restore = _propagate_hp_undo(
                ctx, characters_by_id[change.character], (before["hp"] or 0) - after["hp"], action_id
            )
            if hp_to_restore is None:
                after = {key: value for key, value in after.items() if key not in ("hp", "max_hp")}
                hp_unchanged_ids.add(change.character)
            elif before["hp"] is not None:
                before = {**before, "hp": after["hp"] + hp_to_restore}
        restored_sheets[change.character] = revert_change(restored_sheets[change.character], before, after)
    # The Undo has its own action id, or a later Undo would treat it as a manual change.
    sheets.save_sheets(
        ctx,
        [(characters_by_id[character_id], sheet) for character_id, sheet in restored_sheets.items()],
        ctx.caller.interaction,
    )
    sheet_changes.mark_changes_undone(ctx.db, action_id)
    interaction_ids = {change.interaction for change in changes}
    has_rolls = roll_queries.mark_rolls_undone(ctx.db, action_id, applied_by=interaction_ids)
    fights.mark_steps_undone(ctx.db, interaction_ids)  # Otherwise a fight's card would still display it.
    experience.revert_xp_award(ctx.db, ctx.server, action_id)
    notes = [
        _build_undo_note(character, restored_sheets[character_id], is_hp_unchanged=character_id in hp_unchanged_ids)
        for character_id, character in characters_by_id.items()
    ]
    names = [character.name for character in reversed(characters_by_id.values())]
    reverted_changes = _list_reverted_changes(ctx, changes, characters_by_id.values())
    return UndoResult(names, reverted_changes, has_rolls, [note for note in notes if note])


def _list_reverted_changes(
    ctx: Context, undone_changes: Sequence[SheetChange], affected_characters: Iterable[Character]
) -> list[RevertedChange]:
    """Return the changes that this Undo made, omitting those of hidden characters."""
    names_by_id = {
        character.id: character.name for character in affected_characters if not visibility.is_hidden(character)
    }
    sheet_rows = sheet_changes.list_action_changes(ctx.db, ctx.server, ctx.caller.interaction)
    effect_rows = [
        change._replace(was=change.now, now=change.was)
        for change in undone_changes
        if change.fields == change_log.EFFECTS_MARKER
    ]
    visible_rows = [
        change
        for change in (*sheet_rows, *effect_rows)
        if change.character in names_by_id and (change.was or change.now)
    ]
    return [RevertedChange(names_by_id[change.character], change.was, change.now) for change in visible_rows]


def _propagate_hp_undo(ctx: Context, character: Character, lost_hp: int, action_id: int) -> int | None:
    """Return how many of the `lost_hp` that `action_id` removed are still to be restored, and amend later undo data.

    Return None if later changes have superseded them all.
    """
    if sheet_changes.has_manual_edit_since(ctx.db, character.id, "hp", action_id):
        return None
    undos = sheet_changes.load_undo_data_since(ctx.db, character.id, "hp", action_id)
    later_changes = [FieldChange(*json.loads(undo_json)) for undo_json in undos.values()]
    remaining_hp, amended_changes = propagate_hp_change(lost_hp, later_changes, character.sheet.max_hp or 0)
    sheet_changes.update_undo_data(ctx.db, dict(zip(undos, map(json.dumps, amended_changes), strict=False)))
    return None if lost_hp and not remaining_hp else remaining_hp


def _build_undo_note(character: Character, restored_sheet: Sheet, *, is_hp_unchanged: bool) -> Message | None:
    """Return a warning if an Undo left the hit points unchanged or restored them to a dead character, or None."""
    if is_hp_unchanged:
        return Message(t"Undone, but {character.name}'s hit points have changed since, so I left them. See `/hp`.")
    # Undo never clears the dead flag implicitly.
    if restored_sheet.dead and restored_sheet.hp and not character.sheet.hp:
        return Message(t"Undone, but {membership.build_resurrection_hint(character)}")
    return None


def _require_no_dependent_changes(ctx: Context, change: SheetChange) -> None:
    """Raise `Refusal` if a later change depends on `change`.

    An amount can be reverted whatever followed it, except XP that has been used to gain a level.
    """
    fields = change.fields.split()
    for field in [field_name for field_name in fields if field_name not in ADDITIVE_FIELDS] + (
        ["level"] if "xp" in fields else []
    ):
        if sheet_changes.has_changed_since(ctx.db, change.character, field, change.interaction):
            raise build_undo_conflict_error(change.name, field)
