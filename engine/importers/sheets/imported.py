"""What every reader hands back."""

import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from engine.errors import Refusal
from engine.importers.sheets.npc_marks import heed_npc_marks
from engine.models.sheet import Sheet
from engine.parsing.sheet_text.changes import SheetPatch
from engine.parsing.sheet_text.writer import MAX_SHEET_TEXT_LENGTH, to_text, validate_sheet_size
from engine.text.normalization import get_utf16_length

MOST_SHEETS = 200
MOST_LEFT_OUT = 200  # in a whole import


class ImportedSheet(NamedTuple):
    """A sheet parsed from an import, with the lines that were skipped."""

    sheet: Sheet
    skipped_lines: list[str]
    named: bool  # False when the source gave no name, and the class or "Unnamed" stands in
    unlisted_skipped_count: int = 0  # how many are not listed
    exported: bool = False  # by us


def finished(changes: SheetPatch, exported: bool = False) -> ImportedSheet:
    heed_npc_marks(changes, exported=exported)
    sheet = changes.new_sheet(changes.fields.get("character_class") or "Unnamed")
    if not exported and (changes.gear or changes.spells):
        sheet = _cut_to_size(sheet, changes)
    if not exported:  # a Mac may save ë as two characters
        sheet = sheet.replace_fields(name=unicodedata.normalize("NFC", sheet.name))
    return ImportedSheet(validate_sheet_size(sheet), changes.skipped_lines, "name" in changes.fields, exported=exported)


def _cut_to_size(sheet: Sheet, changes: SheetPatch) -> Sheet:
    """The last spells and things give way, so that a long list does not cost the character."""
    excess = get_utf16_length(to_text(sheet)) - MAX_SHEET_TEXT_LENGTH
    if excess <= 0:
        return sheet
    kept = {key: list(getattr(sheet, key)) for key in ("cast", "prepared", "gear")}
    for entries in kept.values():
        while entries and excess > 0:
            entry = entries.pop()
            text = entry if isinstance(entry, str) else entry.format_entry(str)
            changes.record_skipped_line(text)
            excess -= get_utf16_length(text)
    return sheet.replace_fields(**kept)


def abridged(characters: list[ImportedSheet]) -> list[ImportedSheet]:
    """With the first of what was left out, and a count of the rest."""
    room, result = MOST_LEFT_OUT, []
    for each in characters:
        listed = each.skipped_lines[:room]
        room -= len(listed)
        result.append(each._replace(skipped_lines=listed, unlisted_skipped_count=len(each.skipped_lines) - len(listed)))
    return result


def check_count(characters: int) -> None:
    if characters > MOST_SHEETS:
        raise Refusal(t"One import takes at most {MOST_SHEETS} characters. Split the file.")


@contextmanager
def located(where: str) -> Iterator[None]:
    """Says where in the file a refusal comes from."""
    try:
        yield
    except Refusal as refusal:
        raise Refusal(t"{where}: {refusal.detailed_message}") from None
