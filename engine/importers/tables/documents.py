"""JSON: Foundry's RollTable, what `tenfoot table --json` prints, and plain lists of texts or rows."""

import json
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from engine.documents.uploads import build_json_object
from engine.errors import Refusal
from engine.importers.tables import foundry
from engine.importers.tables.draft import TOO_LARGE, Contents, Draft, TableCandidate
from engine.importers.tables.grid import Grid, Row
from engine.importers.tables.grid_odds import draft_of
from engine.importers.tables.grids import MOST_CELLS, MOST_WIDTH, TOO_MANY_CELLS
from engine.importers.tables.numbers import Numbers, read_numbers
from engine.tables.table import MAX_ENTRY_COUNT, PLUS_MODIFIER_SUFFIX
from engine.text.normalization import collapse_whitespace, truncate_text

MOST_CONTAINERS = 100_000
_DEEPEST = 4
_NAME_KEYS = ("name", "title")
_DICE_KEYS = ("dice", "die", "formula", "roll")
_START = re.compile(r"""\s*+(?://.*+\s*+)*+(?:\{\s*+(?:["'}/]|\w+:)|\[\s*+(?:[{"'\]]|\[\s*+(?:"|\d++\s*+,)))""")
_SPACE = re.compile(r"\s*")


def is_json(text: str) -> bool:
    return bool(_START.match(text))


def find_in_json(text: str) -> Contents:
    left_out: list[str] = []
    tables = [table for document in _load(text) for table in _tables(document, "", left_out, 0)]
    if not tables:
        raise Refusal(
            t"That JSON is not a Foundry RollTable, nor has it a list of entries. "
            t"An entry is a text, or an object with `low`, `high` and `text`."
        )
    return Contents(tables, left_out)


def _load(text: str) -> list[Any]:
    """Foundry's packs have a document on each line."""
    if text.count("[") + text.count("{") > MOST_CONTAINERS or text.count(",") > 3 * MOST_CONTAINERS:
        raise Refusal(t"That JSON is past the limit of {MOST_CONTAINERS:,} lists and objects. Send only the table.")
    decoder, documents, place = json.JSONDecoder(object_pairs_hook=build_json_object, strict=False), [], 0
    try:
        while (space := _SPACE.match(text, place)) and space.end() < len(text):
            document, place = decoder.raw_decode(text, space.end())
            documents.append(document)
        json.dumps(documents, ensure_ascii=False).encode()  # JSON can spell half a character, which cannot be stored
    except json.JSONDecodeError as error:
        raise Refusal(t"That JSON is broken at line {error.lineno}, column {error.colno}: {error.msg}.") from None
    except Refusal:
        raise
    except ValueError, RecursionError:
        raise Refusal(t"That JSON has a broken character, an absurdly long number or too much nesting.") from None
    return documents


def _tables(value: Any, name: str, left_out: list[str], depth: int) -> Iterator[TableCandidate]:
    """`name` is the nearest key or title."""
    if isinstance(value, dict):
        name = next((value[key] for key in _NAME_KEYS if isinstance(value.get(key), str)), name)
    called = truncate_text(collapse_whitespace(name), 60) or "a table with no name"
    if foundry.recognises(value):
        yield TableCandidate([], called, partial(foundry.draft_of, value))
    elif isinstance(value, list) and value and not any(map(_holds_table, value)):
        yield TableCandidate([], called, partial(_draft, value, {}))
    elif isinstance(value, dict) and len(value) > 1 and all(map(read_numbers, value)):
        yield TableCandidate([], called, partial(_draft, [[key, text] for key, text in value.items()], {}))
    elif isinstance(value, dict) and len(lists := [key for key in value if _is_entries(key, value[key])]) == 1:
        left_out += [key for key, each in value.items() if each and key not in lists and not _is_read(key, each)]
        yield TableCandidate([], called if name else lists[0], partial(_draft, value[lists[0]], value))
    elif isinstance(value, dict | list) and depth < _DEEPEST:
        for key, inner in value.items() if isinstance(value, dict) else ((name, each) for each in value):
            yield from _tables(inner, key, left_out, depth + 1)


def _is_read(key: str, value: Any) -> bool:
    return key in (*_NAME_KEYS, *_DICE_KEYS, "columns", "plus_modifier") and not _holds_table(value)


def _holds_table(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    return any(isinstance(each, list) and any(isinstance(item, dict) for item in each) for each in value.values())


def _is_entries(key: str, value: Any) -> bool:
    return key != "columns" and isinstance(value, list) and bool(value) and not any(map(_holds_table, value))


def _draft(entries: list[Any], table: dict[str, Any], dice: str | None) -> Draft:
    if len(entries) > MAX_ENTRY_COUNT:
        raise Refusal(TOO_LARGE)
    stated = next((str(table[key]) for key in _DICE_KEYS if table.get(key)), None)
    if stated and not dice:
        dice = (
            ("d" if stated.isdecimal() else "") + stated + (PLUS_MODIFIER_SUFFIX if table.get("plus_modifier") else "")
        )
    if all(isinstance(entry, str) for entry in entries):
        return Draft(entries, dice=dice)
    if all(isinstance(entry, dict) and {"low", "high", "text"} <= entry.keys() for entry in entries):
        return _own(entries, table.get("columns"), dice)
    return draft_of(_grid(entries), dice)


def _own(entries: list[dict[str, Any]], columns: Any, dice: str | None) -> Draft:
    texts, numbers = [], []
    for place, entry in enumerate(entries, 1):
        low, high = (read_numbers(_cell(entry[key], place)) for key in ("low", "high"))
        if not low or not high:
            raise Refusal(t"Entry {place} in that JSON needs whole numbers for `low` and `high`.")
        texts.append(_cell(entry["text"], place))
        numbers.append(Numbers(low.low, high.high))
    unused = {key: None for entry in entries for key in entry if key not in ("low", "high", "text")}
    return Draft(texts, numbers, dice, tuple(map(str, columns)) if isinstance(columns, list) else (), list(unused))


def _grid(entries: list[Any]) -> Grid:
    if all(isinstance(entry, dict) for entry in entries):
        header = list({key: None for entry in entries for key in entry})
    elif all(isinstance(entry, list) for entry in entries) and len(set(map(len, entries))) == 1:
        header = [""] * len(entries[0])
    else:
        raise Refusal(t"The entries in that JSON are not all alike. Make each a text, or each an object.")
    if len(header) > MOST_WIDTH or len(header) * len(entries) > MOST_CELLS:
        raise Refusal(TOO_MANY_CELLS)
    if not header:
        raise Refusal(t"The entries in that JSON are empty.")
    values = ([entry.get(key) for key in header] if isinstance(entry, dict) else entry for entry in entries)
    rows = [Row(place, [_cell(value, place) for value in row]) for place, row in enumerate(values, 1)]
    return Grid(list(map(collapse_whitespace, header)), rows)


def _cell(value: Any, place: int) -> str:
    if isinstance(value, list) and len(value) in (1, 2) and all(isinstance(each, int) for each in value):
        return f"{value[0]} to {value[-1]}"
    if isinstance(value, dict | list):
        raise Refusal(t"Entry {place} in that JSON has a list or an object where I need a text or a number.")
    return "" if value is None else collapse_whitespace(str(value))
