"""Look up a pack's names for its saves, classes, coins, items and spells."""

import re

from engine.models.vocabulary import BUILT_IN_CLASSES, build_names_pattern, find_built_in_save_key
from engine.packs.derived import cache_per_pack
from engine.packs.schema.name_index import make_lookup_key
from engine.packs.schema.pack import Pack
from engine.text.normalization import normalize_name
from engine.text.typos import is_keyboard_typo, is_within_one_edit

_MIN_SPELL_PREFIX_LENGTH = 3
_LONG_CLASS_NAME_LENGTH, _MIN_TYPO_LENGTH = 5, 3


def find_save_key(name: str, pack: Pack) -> str | None:
    """Return the key of the save `name`, or None. Built-in names apply unless `pack` redefines them."""
    return pack.find_save_key(normalize_name(name)) or find_built_in_save_key(normalize_name(name))


def build_save_pattern(pack: Pack) -> str:
    """Return a pattern for the keys, names and aliases of the saves in `pack`."""
    return build_names_pattern(name for key, save in pack.saves.items() for name in (key, save.name, *save.aliases))


@cache_per_pack
def build_class_pattern(pack: Pack) -> str:
    """Return a pattern for the class names in `pack` and the built-in ones."""
    return build_names_pattern([*pack.class_index.names, *BUILT_IN_CLASSES])


def find_misspelt_class(input_text: str, pack: Pack) -> str | None:
    """Return the class that `input_text` misspells, or None.

    A short or capitalised word is more likely a character's name, so it must be a closer match.
    """
    word = make_lookup_key(input_text)
    for name in pack.class_index.names:
        class_key = make_lookup_key(name)
        is_long = len(class_key) >= _LONG_CLASS_NAME_LENGTH
        if is_long and input_text.islower():
            is_close = is_within_one_edit(word, class_key)
        else:
            is_close = (
                (is_long or input_text.islower())
                and len(word) >= _MIN_TYPO_LENGTH
                and is_keyboard_typo(word, class_key)
            )
        if is_close:
            return name.lower()
    return None


def build_coin_pattern(pack: Pack) -> str:
    """Return a pattern for the coins in `pack`, with an optional plural, "piece" or "coin"."""
    return rf"(?:{build_names_pattern([*pack.money.coins, *pack.money.aliases])})s?(?: pieces?| coins?)?"


def find_coin(name: str, pack: Pack) -> str | None:
    """Return the coin that a `name` such as `gp`, `Gold`, `gold pieces` or `Gold (gp)` means, or None."""
    coins = {make_lookup_key(alias): coin for alias, coin in pack.money.aliases.items()}
    coins |= {coin: coin for coin in pack.money.coins}
    parts = [
        make_lookup_key(re.sub(" (?:piece|coin)s?$", "", part.strip()))
        for part in re.split(r"[()]", normalize_name(name))
    ]
    candidates = {coins.get(part) or coins.get(part.removesuffix("s")) for part in parts if part}
    return candidates.pop() if len(candidates) == 1 else None


def find_item_name(name: str, pack: Pack) -> str | None:
    """Return the canonical name of the item `name` in `pack`, or None."""
    item = pack.item_index.find_entry(name)
    return item.name if item else None


def find_spell_name(name: str, pack: Pack) -> str | None:
    """Return the canonical name of the spell `name` in `pack`, or None."""
    return next((spell.name for index in pack.spell_indexes.values() if (spell := index.find_entry(name))), None)


def find_spell_by_prefix(prefix: str, pack: Pack) -> str | None:
    """Return the name of the only spell that starts with `prefix`, such as `cure light`, or None."""
    names = {
        name
        for spells in pack.spells.values()
        for name in spells
        if normalize_name(name).startswith(normalize_name(prefix))
    }
    return names.pop() if len(names) == 1 and len(prefix) >= _MIN_SPELL_PREFIX_LENGTH else None
