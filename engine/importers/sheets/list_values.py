"""A list of gear or spells in other programs' JSON, as the text of one cell."""

from typing import Any

from engine.importers.sheets.values import words
from engine.parsing.sheet_text.lists import MOST_ENTRIES
from engine.text.normalization import truncate_text
from engine.text.quoting import quote

_COUNTS, _IN_USE = ("quantity", "qty", "count", "amount"), ("equipped", "worn")
_READY = ("prepared", "memorized", "memorised")
_LONGEST = 100


def as_cell(entries: list[Any]) -> tuple[str, list[str]]:
    """With what has no place in it."""
    texts, left_out = [], []
    for entry in entries[:MOST_ENTRIES]:
        if isinstance(entry, str):
            texts.append(truncate_text(words(entry), _LONGEST))
        elif isinstance(entry, dict) and isinstance(entry.get("name"), str):
            name = truncate_text(words(entry["name"]), _LONGEST)
            if any(key in entry and not entry[key] for key in _READY):
                left_out.append(name)
                continue
            texts.append(_written(name, entry))
            if others := [key for key in entry if entry[key] and key not in ("name", *_COUNTS, *_IN_USE, *_READY)]:
                left_out.append(f"{name}'s {', '.join(others[:10])}")
        elif entry is not None:
            left_out.append(truncate_text(words(entry), _LONGEST))
    if len(entries) > MOST_ENTRIES:
        left_out.append(f"{len(entries) - MOST_ENTRIES:,} more in a list")
    return "\n".join(texts), left_out


def _written(name: str, entry: dict[str, Any]) -> str:
    count = next((entry[key] for key in (*_COUNTS, *_READY) if entry.get(key) not in (None, True)), None)
    worn = any(entry.get(key) is True for key in _IN_USE)
    times = "" if count is None else f" x{truncate_text(words(count), 20)}"
    return quote(name) + times + (" (worn)" if worn else "")
