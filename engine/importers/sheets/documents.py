"""JSON: loads it within limits, and hands each character to the reader that knows its shape."""

import json
import re
from typing import Any

from engine.documents.uploads import build_json_object
from engine.errors import Refusal
from engine.importers.sheets import export, foundry, generator, plain_json
from engine.importers.sheets.imported import MOST_SHEETS, ImportedSheet, check_count, located
from engine.rules.house_rules import HouseRules

MOST_NESTING = 32
MOST_CONTAINERS = 250_000
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?', re.S)
_TOO_DEEP = t"That JSON is nested past the limit of {MOST_NESTING} levels, so it is not a character."


def read(text: str, house: HouseRules) -> list[ImportedSheet]:
    document = _load(text)
    characters, extras = export.characters_in(document), export.extras_in(document)
    exported = characters is not None
    if characters is None and (characters := plain_json.characters_in(document)) is not None:
        extras = plain_json.extras_in(document)
    if characters is None:
        characters = document if isinstance(document, list) else [document]
    if not characters:
        raise Refusal(t"That JSON has no characters in it.")
    check_count(len(characters))
    imported = []
    for number, character in enumerate(characters, 1):
        with located(f"Character {number}"):
            imported.append(_read_character(character, house, exported))
    imported[0].skipped_lines.extend(extras)
    return imported


def _read_character(character: object, house: HouseRules, exported: bool) -> ImportedSheet:
    if isinstance(character, dict):
        if foundry.recognises(character):
            return foundry.read(character, house)
        if generator.recognises(character):
            return generator.read(character, house)
        if export.recognises(character, exported):
            return export.read(character, exported)
        if imported := plain_json.read(character, house):
            return imported
    raise Refusal(
        t"This is not a Tenfoot export, a Foundry OSE actor or a character from the B/X generator, "
        t"and it has no keys such as `str`, `hp` or `ac`."
    )


def _load(text: str) -> Any:
    # Counted before they are built: two bytes of JSON make a list of a hundred.
    if sum(map(_STRING.sub("", text).count, "[{")) > MOST_CONTAINERS:
        raise Refusal(
            t"That JSON is past the limit of {MOST_CONTAINERS:,} lists and objects, nested or not. "
            t"Send at most {MOST_SHEETS} characters, and nothing else."
        )
    try:
        document = json.loads(text, object_pairs_hook=build_json_object, strict=False)
        # JSON can spell half a surrogate pair, which cannot be stored.
        json.dumps(document, ensure_ascii=False).encode()
    except RecursionError:
        raise Refusal(_TOO_DEEP) from None
    except json.JSONDecodeError as error:
        raise Refusal(t"That JSON is broken at line {error.lineno}, column {error.colno}: {error.msg}.") from None
    except Refusal:
        raise
    except ValueError:
        raise Refusal(t"That JSON has a broken character or an absurdly long number in it.") from None
    level = [document]
    for _ in range(MOST_NESTING + 1):
        level = [inner for outer in level for inner in _inside(outer)]
    if level:
        raise Refusal(_TOO_DEEP)
    return document


def _inside(value: object) -> list[Any]:
    if isinstance(value, dict):
        return list(value.values())
    return value if isinstance(value, list) else []
