"""Load a `Pack` from TOML: a built-in pack, or a server's custom pack, which may extend a built-in one."""

import tomllib
from collections.abc import Callable
from copy import deepcopy
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from pydantic import ValidationError

from engine.errors import Refusal
from engine.packs.limits import check_table_sizes, check_totals
from engine.packs.merging import TableMerger, Tree, restore_shared_tables
from engine.packs.schema.name_index import make_lookup_key
from engine.packs.schema.pack import Pack
from engine.packs.sharing import ValidationMemo
from engine.text.normalization import format_suggestion, format_value_clause, quote_input, truncate_text

MAX_PACK_BYTES = 200_000

# The files of each built-in pack, in order. Even "none", which is only for dice, needs names for saves and coins.
_FILES_BY_PACK = {
    "bx": (
        "game",
        "words",
        "classes",
        "equipment",
        "spells",
        "fights",
        "monster_rules",
        "monsters",
        "treasure",
        "delve",
    ),
    "none": ("words", "monster_rules", "delve"),
}
BUILT_IN_PACK_NAMES = tuple(_FILES_BY_PACK)
_NAMED_SECTIONS = ("skills", "classes", "equipment", "monsters")


class _ParsedPack(NamedTuple):
    pack: Pack
    tree: Tree  # after merging. The packs that extend this one share its tables, so it must not be modified
    memo: ValidationMemo


def read_built_in_toml(name: str) -> str:
    """Return the TOML of the built-in pack `name`, concatenated from its files."""
    pack_directory = files("engine.packs") / "bx"
    return "\n".join(
        [
            f'name = "{name}"',
            *((pack_directory / f"{file_stem}.toml").read_text("utf-8") for file_stem in _FILES_BY_PACK[name]),
        ]
    )


def load_built_in_pack(name: str) -> Pack:
    """Return the built-in pack `name`, which is parsed once and cached."""
    return _parse_built_in(name).pack


@cache
def _parse_built_in(name: str) -> _ParsedPack:
    """Parse and cache the built-in pack `name`, with the tree and memo that an extending pack reuses."""
    return _build_pack(_parse_toml(read_built_in_toml(name)))


def parse_pack(text: str) -> Pack:
    """Parse a pack that is being imported. Raise `Refusal` if `text` is invalid or exceeds a limit."""
    if len(text) > MAX_PACK_BYTES:
        raise Refusal(
            t"That pack has {len(text):,} characters, past the limit of {MAX_PACK_BYTES // 1000} KB. "
            t"Extend `bx`, and list less."
        )
    pack = _build_pack(_parse_toml(text), check_table_sizes).pack
    check_totals(pack)
    return pack


def parse_stored_pack(text: str) -> Pack:
    """Parse a pack that this or an earlier release has imported, without the import limits."""
    return build_pack(_parse_toml(text))


def build_pack(document: Tree) -> Pack:
    """Build a pack from parsed TOML, applying `extends`, `without` and `like`. Raise `Refusal` if it is invalid."""
    return _build_pack(document).pack


def _parse_toml(text: str) -> Tree:
    """Parse `text` as TOML. Raise `Refusal` if it is invalid or nested too deeply."""
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise Refusal(t"That is not valid TOML: {truncate_text(str(error), 200)}.") from None
    except RecursionError:
        raise Refusal(t"That is nested far too deeply for a pack.") from None


def _build_pack(own: Tree, check_tree: Callable[[Tree], None] = lambda _: None) -> _ParsedPack:
    """Merge `own` into the pack that it extends, and validate it. Call `check_tree` before and after each merge."""
    check_tree(own)
    own, normalize_key = dict(own), cache(make_lookup_key)
    base, unwanted = _load_base_pack(own.pop("extends", None)), own.pop("without", [])
    tree = {key: value for key, value in base.tree.items() if key != "name"} if base else {}
    tree = _merge_tables(
        _remove_entries(tree, unwanted if isinstance(unwanted, list) else [unwanted]), own, normalize_key
    )
    check_tree(tree)
    _apply_class_inheritance(tree, normalize_key)
    _fill_entry_names(tree)
    check_tree(tree)
    memo = ValidationMemo(base.memo if base else None)
    try:
        pack = Pack.model_validate(tree, context=memo)
    except ValidationError as error:
        raise _convert_validation_error(error.errors()[0]) from None
    if base:
        pack.share_indexes(base.pack)
    return _ParsedPack(pack, tree, memo)


def _load_base_pack(name: object) -> _ParsedPack | None:
    """Return the built-in pack that the `extends` value `name` selects, or None for None. Else raise `Refusal`."""
    if name is None:
        return None
    if name not in BUILT_IN_PACK_NAMES:
        raise Refusal(t'`extends` is {quote_input(str(name))}. It can be "bx" or "none", or be left out.')
    return _parse_built_in(str(name))


def _resolve_key(name: str, table: Tree) -> str:
    """Return the key of `table` that matches `name`, as `Thief` matches `thief`, or else `name` itself."""
    return name if name in table else TableMerger(table, make_lookup_key).find_key(name)


def _merge_tables(base: Tree, overrides: Tree, normalize_key: Callable[[str], str]) -> Tree:
    """Return `base` with `overrides` merged in recursively, matching keys by `normalize_key`."""
    return TableMerger(base, normalize_key).merge(overrides)


def _remove_entries(base: Tree, paths: list[object]) -> Tree:
    """Return `base` without the entries at the dotted `paths`. Do not modify `base`."""
    if not paths:
        return base
    edited = deepcopy(base)
    for path in paths:
        _remove_entry(edited, str(path))
    return restore_shared_tables(edited, base)


def _remove_entry(base: Tree, key_path: str) -> None:
    """Remove the entry at the dotted `key_path` from `base`, along with the references to it.

    Raise `Refusal` if there is no such entry.
    """
    *path, name = key_path.split(".")
    section = base
    for segment in (*path, name):
        key = _resolve_key(segment, section) if isinstance(section, dict) else None
        if key is None or key not in section:
            raise Refusal(t"`without` names {quote_input(key_path)}, which is not in the pack that this extends.")
        parent, section = section, section[key]
    del parent[key]
    for character_class in base.get("classes", {}).values():
        if path in (["saves"], ["skills"]):
            character_class.get(path[0], {}).pop(key, None)
        elif path == ["equipment"]:
            _remove_from_lists(
                key, [character_class.get(field, []) for field in ("armour", "weapons", "barred", "tools")]
            )
    if path == ["equipment"] and (start := base.get("start")):
        _remove_from_lists(key, [start.get("weapon", []), *start.get("kit", [])])
    if path == ["saves"]:
        for spell in (spell for spells in base.get("spells", {}).values() for spell in spells.values()):
            if spell.get("save") == key:
                del spell["save"]
        rules = base.get("monster_rules", {})
        rules.get("saves", {}).pop(key, None)
        rules["riders"] = {name: rider for name, rider in rules.get("riders", {}).items() if rider.get("save") != key}
    if path == ["classes"]:
        for monster in base.get("monsters", {}).values():
            if str(monster.get("save_as")).rpartition(" ")[0] == key:
                del monster["save_as"]


def _remove_from_lists(name: str | None, lists: list[list[str]]) -> None:
    """Remove every occurrence of `name` from each of `lists`, in place."""
    for names in lists:
        names[:] = [listed_name for listed_name in names if listed_name != name]


def _get_subtables(table: object) -> Tree:
    """Return the items of `table` whose values are tables. Validation reports any others."""
    return {key: value for key, value in table.items() if isinstance(value, dict)} if isinstance(table, dict) else {}


def _apply_class_inheritance(document: Tree, normalize_key: Callable[[str], str]) -> None:
    """Merge each class that has a `like` key over the class that it names, in place.

    Aliases and the summary are not inherited. Raise `Refusal` if that class is missing or has an unresolved `like`.
    """
    classes = _get_subtables(document.get("classes"))
    find_key = TableMerger(classes, normalize_key).find_key
    for key, overrides in classes.items():
        if "like" in overrides:  # never true of a built-in table, so this modifies nothing that is shared
            parent_name = str(overrides.pop("like"))
            parent_class = document["classes"].get(find_key(parent_name))
            if not isinstance(parent_class, dict) or parent_class is overrides or "like" in parent_class:
                raise Refusal(
                    t"`classes.{key}.like` names {quote_input(parent_name)}. It should be a class that is above it."
                )
            inherited_fields = {
                name: value for name, value in parent_class.items() if name not in ("aliases", "summary")
            }
            document["classes"][key] = _merge_tables(inherited_fields | {"name": key}, overrides, normalize_key)


def _fill_entry_names(document: Tree) -> None:
    """Default each entry's `name` to its key, in place. Raise `Refusal` if any entry but a save is renamed."""
    for key, save in _get_subtables(document.get("saves")).items():
        save.setdefault("name", key)  # a table that is shared with a built-in pack has its name already
    sections = [document.get(name) for name in _NAMED_SECTIONS] + list(_get_subtables(document.get("spells")).values())
    for section in sections:
        for key, entry in _get_subtables(section).items():
            if entry.setdefault("name", key) != key:
                raise Refusal(t"`{key}.name`: only a save can be renamed. Give this one `aliases`, or add a new one.")


def _convert_validation_error(error_details: Any) -> Refusal:
    """Convert one pydantic error into a `Refusal` that names the TOML key."""
    cause = error_details.get("ctx", {}).get("error")
    keys = [part for part in error_details["loc"] if isinstance(part, str) and part.isprintable() and "[" not in part]
    if not keys:
        return Refusal(cause.message if isinstance(cause, Refusal) else t"{cause or error_details['msg']}")
    index_labels = [f", value {part + 1}" for part in error_details["loc"] if isinstance(part, int)]
    location = t"`{truncate_text('.'.join(keys), 100)}`{''.join(index_labels[:1])}"
    if isinstance(cause, Refusal):
        return Refusal(t"{location}: {cause.message}")
    if error_details["type"] == "missing":
        return Refusal(t"{location} is missing.")
    if error_details["type"] == "extra_forbidden":
        hint = format_suggestion(keys[-1], _collect_known_keys())
        return Refusal(t"{location} is not a key that a pack has there.{' ' if hint else ''}{hint}")
    input_clause = format_value_clause(error_details["input"])
    return Refusal(
        t"{location}{input_clause}. {error_details['msg'].replace('Input', 'It').replace('dictionary', 'table')}."
    )


def _collect_known_keys() -> set[str]:
    """Return every key that is valid anywhere in a pack's TOML, as candidates for a suggestion."""
    schema = Pack.model_json_schema()
    models = [schema, *schema["$defs"].values()]
    return {"extends", "without", "like", "save_as", *(key for model in models for key in model.get("properties", ()))}
