"""The limits that apply when a pack is imported. A stored pack is exempt, so a limit here can be lowered safely.

The constraints on the models apply to stored packs too, and must never be tightened.
"""

from collections.abc import Iterable

from engine.errors import Refusal
from engine.messages import MessageSource
from engine.packs.merging import Tree
from engine.packs.schema.entries import NamedEntry
from engine.packs.schema.pack import MAX_CLASS_COUNT, Pack
from engine.text.normalization import truncate_text

MAX_DEPTH = 8
MAX_ENTRIES = 100  # in any list or table that `_MAX_ENTRIES_BY_PATH` does not match
_MAX_ENTRIES_BY_PATH: dict[tuple[str, ...], int] = {
    ("classes",): MAX_CLASS_COUNT,
    ("equipment",): 1000,
    ("monsters",): 1000,
    ("skills",): 200,
    ("spells",): 25,
    ("spells", "*"): 1000,
    ("without",): 1000,
}
MAX_SPELLS = 2000
MAX_MONSTER_ATTACKS = 5000
MAX_SEARCHED_NAMES = 3000  # names and aliases of one section, which a did-you-mean search sorts
MAX_PATTERN_LENGTH = 1500  # characters in the names and aliases of one section, which are compiled into patterns


def check_table_sizes(tree: Tree) -> None:
    """Raise `Refusal` if a list or table in `tree` has too many entries or is nested too deeply."""
    visited_ids = set[int]()  # `like` puts one table in several classes

    def check_value(value: object, path: tuple[str, ...], depth: int) -> None:
        if not isinstance(value, dict | list) or id(value) in visited_ids:
            return
        visited_ids.add(id(value))
        if depth > MAX_DEPTH:
            raise Refusal(t"{_format_path(path)} is nested more than {MAX_DEPTH} levels deep.")
        limit = _MAX_ENTRIES_BY_PATH.get(path) or _MAX_ENTRIES_BY_PATH.get((*path[:-1], "*"), MAX_ENTRIES)
        if len(value) > limit:
            raise Refusal(t"{_format_path(path)} has {len(value):,} entries. The limit is {limit:,}.")
        children = value.items() if isinstance(value, dict) else ((None, item) for item in value)
        for key, child in children:
            check_value(child, path if key is None else (*path, key), depth + 1)

    check_value(tree, (), 0)


def check_totals(pack: Pack) -> None:
    """Raise `Refusal` if a section of `pack` exceeds a limit on the total of its entries."""
    spells = [spell for spell_list in pack.spells.values() for spell in spell_list.values()]
    monsters, riders = pack.monsters.values(), pack.monster_rules.riders
    attack_count = sum(len(routine) for monster in monsters for routine in monster.attacks)
    _check_total("spells", len(spells), MAX_SPELLS, "spells")
    _check_total("monsters", attack_count, MAX_MONSTER_ATTACKS, "attacks")
    searched_names = {
        "skills": _list_names(pack.skills.values()),
        "equipment": _list_names(pack.equipment.values()),
        "spells": _list_names(spells),
        "monsters": _list_names(monsters),
        "monster_rules.riders": [name for key, rider in riders.items() for name in (key, *rider.aliases)],
    }
    for section, names in searched_names.items():
        _check_total(section, len(names), MAX_SEARCHED_NAMES, "names and aliases")
    compiled_names = {
        "classes": _list_names(pack.classes.values()),
        "saves": [*pack.saves, *_list_names(pack.saves.values())],
        "money": [*pack.money.coins, *pack.money.aliases],
        "treasure.types": list(pack.treasure.types),
    }
    for section, names in compiled_names.items():
        _check_total(section, sum(map(len, names)), MAX_PATTERN_LENGTH, "characters of names and aliases")


def _check_total(section: str, total: int, limit: int, unit: str) -> None:
    """Raise `Refusal`, naming `section` and `unit`, if `total` exceeds `limit`."""
    if total > limit:
        raise Refusal(t"`{section}` has {total:,} {unit} in total. The limit is {limit:,}.")


def _list_names(entries: Iterable[NamedEntry]) -> list[str]:
    """Return the name and aliases of each of `entries`."""
    return [name for entry in entries for name in (entry.name, *entry.aliases)]


def _format_path(path: tuple[str, ...]) -> MessageSource:
    """Return `path` as a truncated dotted key for an error message, or "The pack" if it is empty."""
    return t"`{truncate_text('.'.join(filter(str.isprintable, path)), 100)}`" if path else t"The pack"
