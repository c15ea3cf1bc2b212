"""Record every change to a sheet."""

import json

from bot.services.context import Context
from bot.storage.queries import sheet_changes
from bot.storage.queries.characters import CharacterSummary
from bot.storage.queries.sheet_changes import SheetChange
from engine.gameplay.characters.experience import get_xp
from engine.gameplay.combat.combatants import Effect
from engine.gameplay.combat.effects import EffectDiff, format_effect
from engine.models.sheet import Sheet
from engine.models.sheet_undo import FieldChange, dump_field_values, list_changed_fields
from engine.parsing.sheet_text.writer import diff_sheets
from engine.text.normalization import truncate_text

EFFECTS_MARKER = " effects "  # The `fields` value of a change to effects.
_MAX_SUMMARY_LENGTH = 200


def build_sheet_change(
    ctx: Context,
    character: CharacterSummary,
    before: Sheet,
    after: Sheet,
    action_id: int | None,
    *,
    is_manual: bool = False,
) -> SheetChange:
    """Return the history row for the change from `before` to `after`. It has undo data only with an `action_id`."""
    field_names = list_changed_fields(before, after)
    old_summary, new_summary = (
        truncate_text(" · ".join(descriptions), _MAX_SUMMARY_LENGTH)
        for descriptions in diff_sheets(before, after, ctx.house_rules)
    )
    if action_id and before.xp is None:  # So that an award can be undone after a later one.
        before = before.model_copy(update={"xp": get_xp(before, ctx.pack)})
    undo_json = (
        json.dumps(
            FieldChange(dump_field_values(before, field_names), dump_field_values(after, field_names), is_manual)
        )
        if action_id
        else None
    )
    return _build_history_row(ctx, character.id, after.name, new_summary)._replace(
        fields=f" {' '.join(field_names)} ", was=old_summary, post=action_id, undo=undo_json
    )


def record_effect_changes(ctx: Context, names_by_id: dict[int, str], effect_diff: EffectDiff, action_id: int) -> None:
    """Record `effect_diff` in the history. Effects are not on the sheet, but the Undo of `action_id` must find them."""
    rows = []
    for character_id, after in effect_diff.after.items():
        old_summary, new_summary = (
            truncate_text(", ".join(map(format_effect, effects)), _MAX_SUMMARY_LENGTH)
            for effects in (effect_diff.before[character_id], after)
        )
        undo_json = json.dumps([effect_diff.before[character_id], after])
        rows.append(
            _build_history_row(ctx, character_id, names_by_id[character_id], new_summary)._replace(
                fields=EFFECTS_MARKER, was=old_summary, post=action_id, undo=undo_json
            )
        )
    sheet_changes.insert_changes(ctx.db, rows)


def parse_effect_diff(change: SheetChange) -> EffectDiff:
    """Return the effects before and after `change`, a row that `record_effect_changes` wrote."""
    before, after = (
        tuple(map(Effect._make, serialized_effects)) for serialized_effects in json.loads(change.undo or "[[], []]")
    )
    return EffectDiff({change.character: before}, {change.character: after})


def record_sheet_events(ctx: Context, names_by_id: dict[int, str], description: str) -> None:
    """Record an event that concerns whole sheets, such as creation or deletion, for each of `names_by_id`."""
    sheet_changes.insert_changes(
        ctx.db, [_build_history_row(ctx, character_id, name, description) for character_id, name in names_by_id.items()]
    )


def record_import_replacements(ctx: Context, names_by_id: dict[int, str], description: str) -> None:
    """Record that an import replaced the sheets of `names_by_id`. That counts as setting every field manually."""
    fields = f" {' '.join(Sheet.model_fields)} "
    changes = [
        _build_history_row(ctx, character_id, name, description)._replace(fields=fields)
        for character_id, name in names_by_id.items()
    ]
    sheet_changes.insert_changes(ctx.db, changes)


def _build_history_row(ctx: Context, character_id: int, name: str, description: str) -> SheetChange:
    """Return an unsaved history row, attributed to the caller, with `description` and no undo data."""
    caller = ctx.caller
    return SheetChange(
        ctx.server,
        ctx.location.channel,
        caller.interaction,
        ctx.user or None,
        caller.name,
        character_id,
        name,
        now=description,
    )
