"""Serialize sheets as text for the edit form, and as JSON or CSV for export. Every format round-trips."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Sequence
from functools import partial

from engine.errors import Refusal
from engine.models.fields import DEFAULT_HOUSE_RULES, Cells, SheetField
from engine.models.sheet import SHEET_FIELDS, Sheet
from engine.models.sheet_undo import list_changed_fields
from engine.parsing.sheet_text.grammar import quote_if_needed
from engine.rules.house_rules import HouseRules
from engine.text.normalization import get_utf16_length
from engine.text.quoting import quote

EXPORT_FORMAT, EXPORT_VERSION = "tenfoot-sheets", 2
MAX_SHEET_TEXT_LENGTH = 4000
# A spreadsheet would run a formula at the start of a cell, or after anything that it may take for a separator. An
# apostrophe in front makes it text.
_FORMULA_START = r"""(?:\A{0}(?='*[=+\-@])|(?<=[;\t\r\n]){0}(?=['" ]*[=+\-@]))"""
_FORMULA_PATTERN, _ESCAPED_FORMULA_PATTERN = (re.compile(_FORMULA_START.format(prefix)) for prefix in ("", "'"))


def to_text(sheet: Sheet, house_rules: HouseRules = DEFAULT_HOUSE_RULES) -> str:
    """Return `sheet` in sheet-text syntax, which parses back to an equal sheet."""
    lines_by_field = (
        field.format_lines(sheet, partial(_quote_for_form, field, house_rules), house_rules)
        for field in SHEET_FIELDS.values()
    )
    return "\n".join(line for field_lines in lines_by_field for line in field_lines)


def _quote_for_form(field: SheetField, house_rules: HouseRules, name: str) -> str:
    return quote(name) if field.requires_quotes(name, house_rules.pack) else quote_if_needed(name)


def format_edit_form(sheet: Sheet, house_rules: HouseRules = DEFAULT_HOUSE_RULES) -> str:
    """Return the text of `sheet` for the edit form, without the notes, which have their own input."""
    return to_text(sheet.model_copy(update={"notes": ""}), house_rules)


def validate_sheet_size(sheet: Sheet) -> Sheet:
    """Return `sheet`. Raise `Refusal` if its text is longer than `MAX_SHEET_TEXT_LENGTH`."""
    length = get_utf16_length(to_text(sheet))
    if length > MAX_SHEET_TEXT_LENGTH:
        raise Refusal(
            t"A sheet is at most {MAX_SHEET_TEXT_LENGTH:,} characters, and {sheet.name} has {length:,}. Trim the notes."
        )
    return sheet


def to_json(sheets: Sequence[Sheet]) -> bytes:
    """Return `sheets` as a versioned JSON export, in UTF-8."""
    characters = [sheet.model_dump(mode="json", exclude_defaults=True) for sheet in sheets]
    export = {"format": EXPORT_FORMAT, "version": EXPORT_VERSION, "characters": characters}
    return json.dumps(export, indent=2, ensure_ascii=False).encode()


def to_csv(sheets: Sequence[Sheet]) -> bytes:
    """Return `sheets` as CSV with one row each, in UTF-8 with a byte order mark."""
    buffer = io.StringIO()
    writer = csv.DictWriter(buffer, CSV_COLUMNS)
    writer.writeheader()
    for sheet in sheets:
        writer.writerow({heading: _escape_formula(cell) for heading, cell in _build_cells(sheet).items()})
    return buffer.getvalue().encode("utf-8-sig")  # without the byte order mark, Excel garbles accents


def _build_cells(sheet: Sheet) -> Cells:
    cells: Cells = {}
    for key, field in SHEET_FIELDS.items():
        cells |= field.format_cells(getattr(sheet, key), quote_if_needed)
    return cells


def _escape_formula(cell: str | int | None) -> str | int | None:
    return _FORMULA_PATTERN.sub("'", cell) if isinstance(cell, str) else cell


def unescape_formulas(cell: str) -> str:
    """Return `cell` without the apostrophes that an export puts before what looks like a formula."""
    return _ESCAPED_FORMULA_PATTERN.sub("", cell)


CSV_COLUMNS = list(_build_cells(Sheet(name="")))


def diff_sheets(before: Sheet, after: Sheet, house_rules: HouseRules) -> tuple[list[str], list[str]]:
    """Return the formatted values that only `before` has, and those that only `after` has."""
    keys = list_changed_fields(before, after)
    old_values, new_values = (
        _count_formatted_values(sheet, keys | {"hp"} if "max_hp" in keys else keys, house_rules)
        for sheet in (before, after)
    )
    return list((old_values - new_values).elements()), list((new_values - old_values).elements())


def _count_formatted_values(sheet: Sheet, keys: set[str], house_rules: HouseRules) -> Counter[str]:
    return Counter(
        value for key, field in SHEET_FIELDS.items() if key in keys for value in field.format_values(sheet, house_rules)
    )
