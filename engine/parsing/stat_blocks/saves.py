"""Published saves: a list, one number for all, or a class and a level."""

import re

from engine.packs.schema.entries import CharacterClass
from engine.packs.schema.monsters import get_class_saves
from engine.packs.schema.name_index import make_lookup_key
from engine.packs.schema.pack import Pack

_LETTERED = re.compile(r"\b([A-Z])[a-z]{0,10}:? ?(\d{1,2})\b[,;/]? ?")
_NUMBERS = re.compile(r"\d{1,2}\b(?:(?:, |[,/ ])\d{1,2}\b){0,9}")
_CLASS_AND_LEVEL = re.compile(r"(?:as )?([a-z][a-z -]{0,20}?)[-:,. ]{0,2}(?:(?:level|lvl) )?(\d{1,2})\b", re.I)
_LEVEL_AND_CLASS = re.compile(r"(?:level )?(\d{1,2})(?:st|nd|rd|th)?(?:[- ]level)? ([a-z][a-z-]{2,20})", re.I)
_SAVED_AS = re.compile(r" ?\((?:\d{1,2}|[A-Z]{2}|[A-Za-z -]{1,12} ?\d{1,2})\)")
_LOWEST_PLAUSIBLE = 10  # one save for all, plus hit dice. Below this, it is more likely a level


def read_saves(text: str, level: int, pack: Pack) -> tuple[dict[str, int], str] | None:
    """The saves, by the pack's keys, and the rest of the text."""
    found = _lettered(text, pack) or _as_class(text, pack) or _numbers(text, level, pack)
    if not found or not all(2 <= needed <= 20 for needed in found[0].values()):
        return None
    saves, rest = found
    return saves, "" if _SAVED_AS.fullmatch(rest) else rest


def read_class_and_level(text: str, pack: Pack) -> tuple[CharacterClass, int, str] | None:
    """`F2`, `Ftr 2`, `Fighter: 2` or `2nd level fighter`, at the start of a text; and the rest."""
    if (match := _CLASS_AND_LEVEL.match(text)) and (found := _class_called(match[1], pack)):
        return found, int(match[2]), text[match.end() :]
    if (match := _LEVEL_AND_CLASS.match(text)) and (found := pack.class_index.find_entry(match[2])):
        return found, int(match[1]), text[match.end() :]
    return None


def _class_called(name: str, pack: Pack) -> CharacterClass | None:
    if found := pack.class_index.find_entry(name):
        return found
    letters = make_lookup_key(name)
    if len(letters) > 3:
        return None
    # An abbreviation has the first letter, and others in order.
    pattern = re.compile(".*".join(letters))
    fitting = [
        each
        for each in pack.classes.values()
        if any(pattern.match(make_lookup_key(own)) for own in (each.name, *each.aliases))
    ]
    return fitting[0] if len(fitting) == 1 else None


def _lettered(text: str, pack: Pack) -> tuple[dict[str, int], str] | None:
    by_letter, end = {}, 0
    while (match := _LETTERED.match(text, end)) and match[1].lower() not in by_letter:
        by_letter[match[1].lower()], end = int(match[2]), match.end()
    if len(by_letter) < 3:
        return None
    return {key: by_letter[key[0].lower()] for key in pack.saves if key[0].lower() in by_letter}, text[end:]


def _as_class(text: str, pack: Pack) -> tuple[dict[str, int], str] | None:
    rules = pack.monster_rules
    if match := re.match(r"(?:[a-z]{0,7}[: ]{0,2}0)\b(?:[- ]level)?(?: human)?", text, re.I):
        return rules.get_saves(0), text[match.end() :]
    if found := read_class_and_level(text, pack):
        character_class, level, rest = found
        saves = get_class_saves(character_class, level)
        # Monsters go on improving past the last level of the class whose table they share.
        if level > character_class.max_level and saves == rules.get_saves(character_class.max_level):
            saves = rules.get_saves(level)
        return None if re.match(r"[-/]\w| to \d", rest) else (saves, rest)
    name = re.split(r"[^A-Za-z ]", text, maxsplit=1)[0]
    if name.strip() and (only_level := _class_called(name, pack)) and len(only_level.xp) == 1:
        return get_class_saves(only_level, only_level.first_level), text[len(name) :]
    return None


def _numbers(text: str, level: int, pack: Pack) -> tuple[dict[str, int], str] | None:
    if not (match := _NUMBERS.match(text)):
        return None
    numbers, rest = [int(each) for each in re.findall(r"\d+", match[0])], text[match.end() :]
    if len(numbers) == 1 and numbers[0] + level >= _LOWEST_PLAUSIBLE:
        return dict.fromkeys(pack.saves, numbers[0]), rest.removeprefix("+")
    return (dict(zip(pack.saves, numbers, strict=True)), rest) if len(numbers) == len(pack.saves) > 1 else None
