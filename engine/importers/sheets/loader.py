"""Import characters from a file or pasted text. The format is detected from content, not from the file name."""

import re

from engine.documents.uploads import decode_upload, is_workbook, validate_upload, validate_upload_size
from engine.importers.sheets import delimited, documents, printed
from engine.importers.sheets.imported import ImportedSheet, abridged
from engine.rules.house_rules import HouseRules

__all__ = ["ImportedSheet", "parse_sheet_file", "parse_sheet_text"]

_JSON_START_PATTERN = re.compile(r'\s*+(?://.*+\s*+)*+(?:\{|\[\s*+[\[\]{"])')
_ANSI_COLOUR_PATTERN = re.compile(r"\x1b\[[\d;]{0,20}m")
_CODE_FENCE_PATTERN = re.compile(r"```\w*\n(.*)```", re.S)


def parse_sheet_file(data: bytes, house_rules: HouseRules) -> list[ImportedSheet]:
    """Parse the characters in an uploaded workbook or text file. Raise `Refusal` if it is unusable."""
    validate_upload(data, t"Copy its text and paste it into `/sheet import`.")
    if is_workbook(data):
        from engine.importers.sheets import workbook  # openpyxl is slow to load

        return abridged(workbook.read(data, house_rules))
    return parse_sheet_text(decode_upload(data), house_rules)


def parse_sheet_text(text: str, house_rules: HouseRules) -> list[ImportedSheet]:
    """Parse the characters in JSON, delimited or free-form `text`. Raise `Refusal` if it is unusable."""
    validate_upload_size(len(text))
    text = text.lstrip("\ufeff").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")
    text = _ANSI_COLOUR_PATTERN.sub("", text)
    if fence_match := _CODE_FENCE_PATTERN.fullmatch(text.strip()):
        text = fence_match[1]
    if _JSON_START_PATTERN.match(text):
        return abridged(documents.read(text, house_rules))
    return abridged(delimited.read(text, house_rules) or printed.read(text, house_rules))
