"""`remove sword`: taking something with a name off a sheet."""

from typing import Any, NamedTuple

from engine.errors import Refusal
from engine.models.sheet import Sheet
from engine.text.normalization import format_suggestion, normalize_name, quote_input

# By the word that picks them. Without one, the first that has the name gives it up, and the others keep theirs.
KINDS = {"skill": ("skills", "weapons"), "weapon": ("skills", "weapons"), "roll": ("rolls",), "gear": ("gear",)}
KINDS["spell"] = ("prepared", "cast")


class Removal(NamedTuple):
    name: str
    kind: str = ""
    also_called: str | None = None  # by the pack


def without(sheet: Sheet, removal: Removal) -> Sheet:
    groups = [KINDS[removal.kind]] if removal.kind else list(KINDS.values())
    for name in filter(None, (removal.name, removal.also_called)):
        for keys in groups:
            kept = {
                key: tuple(each for each in getattr(sheet, key) if normalize_name(_name(each)) != normalize_name(name))
                for key in keys
            }
            if any(kept[key] != getattr(sheet, key) for key in keys):
                return sheet.replace_fields(**kept)
    if normalize_name(removal.name) == "notes":
        return sheet.replace_fields(notes="")
    known = [_name(each) for keys in groups for key in keys for each in getattr(sheet, key)]
    hint = format_suggestion(removal.name, known, t"Anything else can be taken out in `/sheet edit`.")
    raise Refusal(t"{sheet.name} has nothing called {quote_input(removal.name)}. {hint}")


def _name(item: Any) -> str:
    return item if isinstance(item, str) else str(item.name)
