"""Resolve a stat's name, as entered, to a `Stat`."""

import re
from collections.abc import Collection
from typing import TYPE_CHECKING

from engine.abilities import ABILITIES_BY_NAME, SAVE_WORD_PATTERN
from engine.rules.stats import Stat, validate_score
from engine.text.normalization import normalize_name

if TYPE_CHECKING:
    from engine.packs.schema.pack import Pack

_SAVE_WORD_PATTERN = re.compile(rf"^{SAVE_WORD_PATTERN}(?: |$)| {SAVE_WORD_PATTERN}$")


def format_save_title(name: str) -> str:
    """Return the title of a save under the `name` requested, such as "poison save" and not "death save"."""
    return f"{_SAVE_WORD_PATTERN.sub('', name)} save".lstrip()


def find_save_key(name: str, pack: Pack, sheet_save_keys: Collection[str] = ()) -> str | None:
    """Return the key of the save that a normalized `name` such as "save vs poison" refers to, or None."""
    bare_name = _SAVE_WORD_PATTERN.sub("", name)
    if not bare_name:
        return next(iter(pack.saves)) if len(pack.saves) == 1 else None
    return pack.find_save_key(bare_name) or next(
        (key for key in sheet_save_keys if normalize_name(key) == bare_name), None
    )


def build_sheetless_stat(name: str, score: int, pack: Pack, *, is_explicit: bool = False) -> Stat:
    """Return a stat for someone with no sheet. `is_explicit` means that the command gave the `score`."""
    if name in ABILITIES_BY_NAME:
        return Stat(ABILITIES_BY_NAME[name].upper(), validate_score(score), typed=is_explicit)
    if find_save_key(name, pack):
        return Stat(
            format_save_title(name), rated_mechanic="save", rating=validate_score(score, "A save"), typed=is_explicit
        )
    return Stat(name, validate_score(score), typed=is_explicit)
