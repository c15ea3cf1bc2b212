"""Serialize sheets for the database. Loading validates only types, so no later rule can make a sheet unreadable."""

from pydantic_core import from_json, to_json

from engine.errors import Refusal
from engine.models.sheet import Sheet

# A new field with a default needs no new version. A rename or a change of meaning does, with a step in `load_sheet`.
SHEET_FORMAT_VERSION = 1


def load_sheet(text: str) -> Sheet:
    """Deserialize a stored sheet from the JSON `text`. Raise `Refusal` if its format version is too new."""
    fields = from_json(text)
    version = fields.pop("version", 1)  # the first release wrote none
    if version > SHEET_FORMAT_VERSION:
        raise Refusal(t"That sheet was saved by a newer Tenfoot. Ask whoever runs the bot to update it.")
    return Sheet.model_validate(fields)


def dump_sheet(sheet: Sheet) -> str:
    """Serialize `sheet` to JSON with its format version, omitting default values."""
    return to_json({"version": SHEET_FORMAT_VERSION, **sheet.model_dump(exclude_defaults=True)}).decode()
