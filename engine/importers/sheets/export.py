"""Our own JSON, as `engine.parsing.sheet_text.writer.to_json` writes it."""

import json
from typing import Any

from engine.errors import Refusal
from engine.importers.sheets.imported import ImportedSheet
from engine.importers.sheets.npc_marks import heed_npc_marks
from engine.importers.sheets.values import listed, whole, words
from engine.models.inventory import InventoryItem, SavedRoll, Skill, Weapon
from engine.models.sheet import Sheet
from engine.models.vocabulary import COINS, SAVES
from engine.parsing.sheet_text.changes import SheetPatch
from engine.parsing.sheet_text.headings import column_label
from engine.parsing.sheet_text.writer import EXPORT_FORMAT, EXPORT_VERSION, MAX_SHEET_TEXT_LENGTH, validate_sheet_size
from engine.text.normalization import quote_input

_FIELDS = {field.alias or name for name, field in Sheet.model_fields.items()}
_ITEM_FIELDS = {*Skill.model_fields, *Weapon.model_fields, *SavedRoll.model_fields, *InventoryItem.model_fields}
_SHAPES = {"hp": int, "armour": int, "scores": dict, "saves": dict, "skills": list, "weapons": list, "notes": str}
_SHAPES |= {"xp": int, "coins": dict, "retainer": bool, "dead": bool}
_SHAPES |= dict.fromkeys(("rolls", "gear", "prepared", "cast"), list)


def characters_in(document: object) -> list[Any] | None:
    """None if this is not an export."""
    if not isinstance(document, dict) or words(document.get("format")) != EXPORT_FORMAT:
        return None
    version = whole(document.get("version"), "The export's version") or EXPORT_VERSION
    if version > EXPORT_VERSION:
        raise Refusal(t"That export is version {version}, from a newer Tenfoot. Ask whoever runs the bot to update it.")
    characters = document.get("characters")
    return characters if isinstance(characters, list) else []


def extras_in(document: Any) -> list[str]:
    if characters_in(document) is None:
        return []
    return [quote_input(key) for key in document if key not in ("format", "version", "characters")]


def recognises(character: dict[str, Any], exported: bool) -> bool:
    """Cut out of its export, a character is known by having its stats under our keys and in our shapes."""
    ours = character.keys() & _FIELDS
    if "name" not in ours or any(column_label(key) for key in character.keys() - ours):
        return False
    if exported:
        return True
    has_our_shapes = all(isinstance(character[key], kind) for key, kind in _SHAPES.items() if key in ours)
    items = [item for key in ("skills", "weapons", "rolls", "gear") for item in listed(character.get(key))]
    has_our_items = all(isinstance(item, dict) and item.keys() <= _ITEM_FIELDS for item in items)
    has_our_saves = has_our_shapes and character.get("saves", {}).keys() <= SAVES.keys()
    has_our_coins = has_our_shapes and character.get("coins", {}).keys() <= set(COINS)
    only_ours = ours == character.keys() or "scores" in ours
    return only_ours and has_our_saves and has_our_coins and has_our_items and ("hp" in ours) == ("max_hp" in ours)


def read(character: dict[str, Any], exported: bool) -> ImportedSheet:
    fields = {key: value for key, value in character.items() if key in _FIELDS and value is not None}
    # Validation describes every fault, in kilobytes each, so it is spared what could never fit.
    if len(json.dumps(fields, ensure_ascii=False)) > 10 * MAX_SHEET_TEXT_LENGTH:
        raise Refusal(t"A sheet is at most {MAX_SHEET_TEXT_LENGTH:,} characters, and this has far more.")
    # The skills' names are not held to today's /check: they were on a sheet already.
    sheet = Sheet.from_input(fields)
    rest = SheetPatch({"name": sheet.name, "npc": sheet.npc or None})
    for key in character:
        if key not in _FIELDS:
            rest.record_skipped_line(f"{key}: {words(character[key])}")
    heed_npc_marks(rest, exported=exported)
    return ImportedSheet(
        validate_sheet_size(sheet.replace_fields(npc=bool(rest.fields["npc"]))),
        rest.skipped_lines,
        True,
        exported=exported,
    )
