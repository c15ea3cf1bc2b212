"""Reads stats that are typed for us, such as `str 15, stealth dex expert`. Whatever is not understood is refused."""

import re

from engine.errors import Refusal
from engine.models.sheet import SHEET_FIELDS, Sheet
from engine.parsing.sheet_text import suggestions
from engine.parsing.sheet_text.changes import SheetPatch
from engine.parsing.sheet_text.clauses import read_into
from engine.parsing.sheet_text.grammar import DICE, IS, LABELS, NOTES_LABEL
from engine.parsing.sheet_text.npc_word import find_npc_like_word, is_npc_like
from engine.parsing.sheet_text.parser import SheetParserState
from engine.parsing.sheet_text.suggestions import AmbiguousSheetInputError
from engine.rules.house_rules import HouseRules
from engine.text.normalization import quote_input

MOST_TYPED = 8000

_SIX_NUMBERS = re.compile(r"(?:^|(?<=[,;] )|(?<=[,;]))\d\d?(?:[ ,;/-]+\d\d?){5}(?= *(?:[,;]|$))", re.M)
_LOOKS_LIKE_STATS = re.compile(
    rf"(?:{LABELS}|attack|save \w+){IS}[-+]?\d[\d/ \[\]]*|(?:[^\s\d]+ ){{1,3}}(?:\+\d )?(?:{DICE}|\d+%|\d-?in-?6)", re.I
)


def read_stats(text: str, house: HouseRules, sheet: Sheet | None = None) -> SheetPatch:
    """For `sheet`, if it exists already."""
    if len(text) > MOST_TYPED:
        raise Refusal(t"That is past the limit of {MOST_TYPED:,} characters.")
    reading = SheetParserState(house, typed=True, sheet=sheet)
    if label := NOTES_LABEL.search(text):
        notes = text[label.end() :].strip()
        _check_end_of_notes(text[label.start() :].strip(" ,;|\n"), sheet)
        reading.changes.set("notes", notes)
        text = text[: label.start()]
    reading.numbered = "\n" in text.strip()
    changes = read_into(reading, text)
    if changes.skipped_lines:
        raise _unreadable(changes.skipped_lines[0], text)
    return changes


def apply_stat_text(text: str, sheet: Sheet, house_rules: HouseRules) -> Sheet:
    """Return `sheet` with the stats in `text` applied, as `/sheet set` does."""

    def read(stats: str) -> Sheet:
        return read_stats(stats, house_rules, sheet).applied_to(sheet)

    try:
        return read(text)
    except AmbiguousSheetInputError as unclear:
        raise suggestions.for_whole_option(unclear, "stats", text, read) from None


def parse_edit_form(text: str, sheet: Sheet, house_rules: HouseRules, notes: str = "") -> Sheet:
    """Return `sheet` as its submitted edit form gives it. A deleted line clears any field but `name` and `npc`."""
    cleared = {key: field.default for key, field in SHEET_FIELDS.items() if key not in ("name", "npc")}
    cleared["notes"] = notes
    given = read_stats(text, house_rules, sheet).merged_with(sheet.model_copy(update=cleared))
    return sheet.replace_fields(**cleared | given)


def _check_end_of_notes(labelled: str, sheet: Sheet | None) -> None:
    """Notes run to the end of the text, which is also where people add what they had forgotten."""
    old_lines = sheet.notes.splitlines() if sheet else []
    first, *later = labelled.splitlines()
    for line in map(str.strip, later):
        if line not in old_lines and (is_npc_like(line) or _LOOKS_LIKE_STATS.fullmatch(line)):
            raise Refusal(
                t"{quote_input(line)} is under the notes, where it would be only a note. "
                t"Move it above them, or put quotes around it to keep it as one."
            )
    note = first.partition(":")[2].strip()
    last_words = re.split("[,;]", note)[-1].strip()
    if note not in old_lines and last_words != note and is_npc_like(last_words):
        raise suggestions.npc_in_notes(first.strip(), last_words)


def _unreadable(clause: str, text: str) -> Refusal:
    numbers = _SIX_NUMBERS.search(text)
    if unclear := suggestions.unlabelled_scores(numbers[0] if numbers else clause):
        return unclear
    word = find_npc_like_word(clause)
    if word and word.lower() != "npc":
        return suggestions.slip_of_npc(word)
    return Refusal(
        t"I can't read {quote_input(clause)}. Write stats like `str 15, hp 6, ac 5, save poison 12, "
        t"stealth dex expert, search 2in6, climb 87%, sword 1d8`, and anything else last, after `notes:`."
    )
