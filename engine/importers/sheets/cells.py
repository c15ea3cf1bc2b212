"""One cell of a party's table, read as its heading says."""

import re

from engine.errors import Refusal
from engine.models.fields import FlagField, Notes, Text
from engine.models.list_fields import OTHER_SAVES, Items
from engine.parsing.sheet_text.clauses import read_into
from engine.parsing.sheet_text.entries import read_entry
from engine.parsing.sheet_text.grammar import DICE, date_hint
from engine.parsing.sheet_text.headings import FIELD_LABELLED, LIST_LABELS, LONGEST_HEADING, lists_spells
from engine.parsing.sheet_text.lists import read_list
from engine.parsing.sheet_text.parser import SheetParserState
from engine.parsing.sheet_text.stat_clauses import CLASS_AND_LEVEL, STATS, set_class_and_level
from engine.parsing.sheet_text.writer import MAX_SHEET_TEXT_LENGTH, unescape_formulas
from engine.text.normalization import normalize_name, quote_input

UNCALCULATED = "#UNCALCULATED!"  # stands for a formula that was saved without its result
NO_RESULT = (
    t"That formula has no result. Open the file in a spreadsheet, mend the cell if it shows an error, and save it."
)
FAILED_FORMULA = re.compile(r"#(?:[A-Z/0]+[!?]|N/A)|=[A-Z(].*")

_LONGEST_VALUE = 200  # past this a cell is no number, and is not worth folding
_NOTHING = re.compile(r"[-?]+|n/?a|none|null|nan|tbd")
# As spreadsheets write a whole number: '17, ="17", 1.7E+01, 17.0 or 17,00. With three zeros it might be thousands.
_FORMATTED = re.compile(r"""(?:'|=")?([-+]?\d{1,9}(?:[.,]0{1,2}|(?:\.\d{1,9})?e\+?0?\d)?)"?""")
_RATING = re.compile(r"\d{1,3} ?%|\d[ -]?in[ -]?6")
_REMARK = re.compile(r"(?P<value>.*\S) ?(?P<remark>\([^()]*[^\W\d]{2}[^()]*\))")


def read_cell(reading: SheetParserState, label: str | None, heading: str, cell: str) -> None:
    """`reading` is shared by all of a character's cells."""
    if label and label.startswith("save ") and lists_spells(heading) and cell[:1].isalpha():
        label = "prepared"
    if len(cell) > MAX_SHEET_TEXT_LENGTH and (reading.exported or label not in LIST_LABELS):
        raise Refusal(t"A cell is at most {MAX_SHEET_TEXT_LENGTH:,} characters.")
    if label and not reading.exported and FAILED_FORMULA.fullmatch(cell):
        raise Refusal(NO_RESULT)
    cell = unescape_formulas(cell)
    changes, reading.section = reading.changes, ""
    plain = normalize_name(cell) if len(cell) <= _LONGEST_VALUE else cell
    field = FIELD_LABELLED.get(label or "")
    if label == "class" and not reading.exported and (levelled := CLASS_AND_LEVEL.fullmatch(cell[:_LONGEST_VALUE])):
        set_class_and_level(changes, levelled)
    elif isinstance(field, Text | Notes):
        changes.set(field.key, field.parse_value(cell))
    elif label is None and len(heading) <= LONGEST_HEADING and _RATING.fullmatch(plain):
        read_into(reading, f"{heading}: {cell}")
    elif label in LIST_LABELS and (reading.exported or not (_NOTHING.fullmatch(plain) or plain.isdecimal())):
        read_list(reading, label, cell)
    elif label is None or label in LIST_LABELS or _NOTHING.fullmatch(plain):
        changes.record_skipped_line(f"{heading}: {cell}" if heading else cell)
    elif label.startswith("coin "):
        with reading.unless_unclear(f"{heading}: {cell}"):
            _read_coins(reading, label.removeprefix("coin "), plain)
    elif label in (OTHER_SAVES, "rolls"):
        read_into(reading, cell)
    elif isinstance(field, Items):
        read_into(reading, cell, "skills" if label == "skills" else "weapons")
    elif label == "saves":
        read_into(reading, f"{heading}: {cell}", "saves")
    elif label in ("hp", "max hp") and re.fullmatch(DICE, plain):
        changes.record_skipped_line(f"{heading}: {cell}")
    elif field and field.is_skippable:
        with reading.unless_unclear(f"{heading}: {cell}"):
            _read_value(reading, label, heading, cell, plain)
    else:
        _read_value(reading, label, heading, cell, plain)


def _read_coins(reading: SheetParserState, coin: str, plain: str) -> None:
    """A number alone is of the column's coin."""
    count = _unformatted(plain)
    read_entry(reading, "coins", f"{count} {coin}" if count[-1:].isdecimal() else count)


def _read_value(reading: SheetParserState, label: str, heading: str, cell: str, plain: str) -> None:
    field = FIELD_LABELLED.get(label)
    if isinstance(field, FlagField):
        reading.changes.set(field.key, field.parse_value(cell))
        return
    reading.count(stats=1)
    if not _read_number(reading, label, plain):
        _read_number_with_remark(reading, label, heading, cell)


def _read_number(reading: SheetParserState, label: str, plain: str) -> bool:
    return STATS.read_whole(reading, f"{label}: {_unformatted(plain).removeprefix(label).removesuffix(label).strip()}")


def _read_number_with_remark(reading: SheetParserState, label: str, heading: str, cell: str) -> None:
    """As in `5 (chain)`."""
    found = _REMARK.fullmatch(cell) if len(cell) <= _LONGEST_VALUE else None
    if not found or not _read_number(reading, label, normalize_name(found["value"])):
        raise Refusal(t"{quote_input(cell)} should be a whole number.{date_hint(cell)}")
    reading.changes.record_skipped_line(f"{heading}: {found['remark']}")


def _unformatted(cell: str) -> str:
    match = _FORMATTED.fullmatch(cell)
    if not match:
        return cell
    number = float(match[1].replace(",", "."))
    return str(int(number)) if number.is_integer() else cell
