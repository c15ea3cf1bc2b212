"""Patterns for the words that the parsers recognise under every pack: those of `bx`, and those in words.toml."""

import re
import tomllib
from collections.abc import Iterable
from importlib.resources import files
from typing import Any, NamedTuple

from engine.text.normalization import normalize_preserving_offsets


class Game(NamedTuple):
    """The conventions of another game that affect how its sheets are parsed."""

    unarmoured: int | None = None
    skills_in_6: bool = False


def build_names_pattern(names: Iterable[str]) -> str:
    """Return a lower-case pattern for `names`, however their words are joined. With none, it never matches."""
    longest_first = sorted(
        {normalize_preserving_offsets(name).lower() for name in names}, key=lambda name: (-len(name), name)
    )
    return "|".join("[- ]?".join(map(re.escape, re.split("[- ]+", name))) for name in longest_first) or "(?!)"


def _load_toml(package: str, path: str) -> dict[str, Any]:
    """Load `path` as plain TOML, because the patterns are built on import and a whole pack is slow to load."""
    return tomllib.loads(files(package).joinpath(path).read_text("utf-8"))


_OTHER_GAMES = _load_toml("engine.models", "words.toml")
_WORDS = _load_toml("engine.packs", "bx/words.toml")
_CLASSES = _load_toml("engine.packs", "bx/classes.toml")["classes"]
_EQUIPMENT = _load_toml("engine.packs", "bx/equipment.toml")["equipment"]

SAVES: dict[str, str] = {key: save.get("name", key) for key, save in _WORDS["saves"].items()}
"""The names of the built-in saves, by key."""
_SAVE_NAMES = {key: build_names_pattern([key, SAVES[key], *save["aliases"]]) for key, save in _WORDS["saves"].items()}
_SAVE_PATTERNS = {
    key: rf"(?:{names})(?:(?:[ ,/&]|or\b|and\b){{1,8}}(?:{names})){{0,3}}" for key, names in _SAVE_NAMES.items()
}
SAVE = "|".join(_SAVE_PATTERNS.values())
COINS: list[str] = list(_WORDS["money"]["coins"])

# Initials such as MU are left to a table's own pack, since they turn up by chance.
BUILT_IN_CLASSES: list[str] = [
    name
    for key, character_class in _CLASSES.items()
    for name in (key, *character_class.get("aliases", ()))
    if not name.isupper()
]
CLASSES = build_names_pattern([*BUILT_IN_CLASSES, *_OTHER_GAMES["classes"]])
KINDS_OF_PEOPLE = build_names_pattern(_OTHER_GAMES["kinds_of_people"])
OFTEN_MISSPELT: list[str] = _OTHER_GAMES["often_misspelt"]

_WEAPONS = build_names_pattern(
    [*(name for name, item in _EQUIPMENT.items() if "damage" in item), *_OTHER_GAMES["weapons"]]
)
_MISSILES = build_names_pattern(
    [*(name for name, item in _EQUIPMENT.items() if item.get("missile")), *_OTHER_GAMES["missiles"]]
)
WEAPON_NAMES = re.compile(rf"(?:{build_names_pattern(_OTHER_GAMES['weapon_endings'])}|\b(?:{_WEAPONS}))s?\b", re.I)
MISSILE_NAMES = re.compile(rf"(?:{build_names_pattern(_OTHER_GAMES['missile_endings'])})\b|\b(?:{_MISSILES})", re.I)


def find_built_in_save_key(name: str) -> str | None:
    """Return the key of the built-in save that a normalized `name` such as "death ray or poison" means, or None."""
    return next((key for key, pattern in _SAVE_PATTERNS.items() if re.fullmatch(pattern, name)), None)


def detect_game(text: str) -> Game:
    """Return the conventions of the first known game that `text` names, or the defaults."""
    for game in _OTHER_GAMES["games"]:
        if re.search(rf"\b(?:{build_names_pattern(game['names'])})\b", text, re.I):
            return Game(game["unarmoured"], game.get("skills_in_6", False))
    return Game()
