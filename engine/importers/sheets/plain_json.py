"""JSON from no program that we know, whose keys are read like a spreadsheet's headings."""

import re
from collections.abc import Iterator
from typing import Any

from engine.errors import Refusal
from engine.importers.sheets.cells import read_cell
from engine.importers.sheets.imported import ImportedSheet, finished, located
from engine.importers.sheets.list_values import as_cell
from engine.importers.sheets.values import words
from engine.models.vocabulary import detect_game
from engine.parsing.sheet_text.headings import (
    LONGEST_HEADING,
    SAVE_INITIALS,
    column_label,
    column_labels,
    lists_spells,
    weapons_with_damage,
    with_pack_labels,
)
from engine.parsing.sheet_text.parser import SheetParserState
from engine.parsing.sheet_text.writer import MAX_SHEET_TEXT_LENGTH
from engine.rules.house_rules import HouseRules
from engine.text.normalization import quote_input, truncate_text

MOST_KEYS = 250  # as many as a spreadsheet has columns

_LISTS_OF_CHARACTERS = ("characters", "party", "pcs", "members", "heroes", "players", "npcs", "character", "data")
# Objects that only group a character's own stats. Any other may be about someone or something else.
_GROUPS = re.compile(r"abilit(?:y|ies)(?: scores)?|attributes|scores|stats|combat|details|basics?|info|vitals")
_GAME = re.compile(r"(?:game|rules?)? ?(?:system|set)?|edition|source")
_THE_VALUE = ("value", "score", "total")
_MOST_DEPTH = 4

Cell = tuple[str, str]  # a heading and its text


def characters_in(document: object) -> list[Any] | None:
    """None if this is not a list of characters under one key. Those under `npcs` are marked as such."""
    if not isinstance(document, dict):
        return None
    keys = [key for key in document if key.lower() in _LISTS_OF_CHARACTERS and isinstance(document[key], list | dict)]
    if "type" in document or any(column_label(_heading(key)) not in (None, "name", "notes") for key in document):
        return None
    characters = []
    for key in keys:
        for each in document[key] if isinstance(document[key], list) else [document[key]]:
            characters.append({"npc": True} | each if key.lower() == "npcs" and isinstance(each, dict) else each)
    return characters if keys else None


def extras_in(document: dict[str, Any]) -> list[str]:
    return [quote_input(key) for key in document if key.lower() not in _LISTS_OF_CHARACTERS]


def read(character: dict[str, Any], house: HouseRules) -> ImportedSheet | None:
    """None if it has no stats."""
    cells: list[Cell] = []
    for cell in _cells(character):
        cells.append(cell)
        if len(cells) > MOST_KEYS:
            raise Refusal(t"A character in JSON has at most {MOST_KEYS} values. Take some out.")
    game = detect_game("\n".join(text[:MAX_SHEET_TEXT_LENGTH] for heading, text in cells if _GAME.fullmatch(heading)))
    reading = SheetParserState(house, unarmoured=game.unarmoured)
    headings = [heading for heading, _ in cells]
    labels = with_pack_labels(headings, column_labels(headings), house.pack)
    for label, (heading, text) in zip(labels, cells, strict=True):
        with located(quote_input(heading)):
            read_cell(reading, label, heading, text if label else truncate_text(text, MAX_SHEET_TEXT_LENGTH))
    return finished(reading.changes) if reading.changes.has_stats else None


def _heading(key: str) -> str:
    """`maxHitPoints` and `max_hit_points` are "max hit points"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", key[: LONGEST_HEADING + 1])
    return words(spaced.replace("_", " ")).lower()


def _cells(group: dict[str, Any], depth: int = 0) -> Iterator[Cell]:
    for key, value in group.items():
        heading = _heading(key)
        label = column_label(heading)
        if value in (None, "", [], {}):
            continue
        if not isinstance(value, dict | list):
            yield heading, str(value).strip()
        elif label in ("weapons", "skills") or re.fullmatch(r"\w+ skills|attacks", heading):
            yield from _items("weapons" if heading.startswith(("weapon", "attack")) else "skills", value)
        elif isinstance(value, list) and (label in ("gear", "prepared") or lists_spells(heading) or heading == "items"):
            text, left_out = as_cell(value)
            yield "gear" if label == "gear" or heading == "items" else "prepared", text
            if left_out:
                yield f"{heading} list", ", ".join(left_out)
        elif label == "saves":
            yield from _saves(_by_name(value))
        elif _GROUPS.fullmatch(heading) and depth < _MOST_DEPTH and _by_name(value):
            yield from _cells(_by_name(value), depth + 1)
        elif label and isinstance(value, dict):
            yield from _parts(heading, value)
        elif label == "notes":
            yield heading, "\n".join(map(words, value))
        else:
            yield f"{heading} list" if label else heading, _summary(value)


def _by_name(value: dict[str, Any] | list[Any]) -> dict[str, Any]:
    """A list of objects that each have a name, as one object."""
    if isinstance(value, dict):
        return value
    if not all(isinstance(each, dict) and "name" in each for each in value):
        return {}
    named = {words(each["name"]): {key: each[key] for key in each if key != "name"} for each in value}
    return named if len(named) == len(value) else {}


def _parts(heading: str, parts: dict[str, Any]) -> Iterator[Cell]:
    """As in `"hp": {"current": 3, "max": 8}` and `"str": {"score": 13, "mod": 1}`."""
    for key, value in parts.items():
        part = _heading(key)
        is_the_value = part in _THE_VALUE or (part == "name" and column_label(heading) == "class")
        if value not in (None, ""):
            yield heading if is_the_value else f"{heading} {part}", _summary(value)


def _saves(saves: dict[str, Any]) -> Iterator[Cell]:
    if not saves:
        yield "saves list", "in no stated order"
    for key, value in saves.items():
        heading = f"save {SAVE_INITIALS.get(key.lower(), _heading(key))}"
        if isinstance(value, dict):
            yield from _parts(heading, value)
        elif value not in (None, ""):
            yield heading, _summary(value)


def _items(label: str, items: dict[str, Any] | list[Any]) -> Iterator[Cell]:
    named = {words(items["name"]): items} if isinstance(items, dict) and "name" in items else _by_name(items)
    if not named:
        yield from ((label, _summary(item)) for item in items)
    for key, value in named.items():
        name = _heading(key) if re.search("_|[a-z][A-Z]", key) else truncate_text(key, LONGEST_HEADING)
        parts = {_heading(part): value[part] for part in value} if isinstance(value, dict) else {"value": value}
        rating = next((part for part in ("damage", "chance", *_THE_VALUE) if part in parts), "")
        text = _summary(parts.pop(rating, ""))
        if label == "weapons":
            yield label, weapons_with_damage(name, text)
        else:  # a bare number could be a score, a percentage or a chance in 6
            yield (f"skill {name}", text) if text.isdecimal() else (label, f"{name}: {text}")
        if others := [part for part, given in parts.items() if given and part != "name"]:
            yield f"{name}'s", ", ".join(others)


def _summary(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(words(each.get("name", "…") if isinstance(each, dict) else each) for each in value[:20])
    return ", ".join(list(value)[:20]) if isinstance(value, dict) else words(value)
