"""Measures the memory that a pack retains."""

import sys
from collections.abc import Container, Iterator
from functools import cache

from pydantic import BaseModel

from engine.packs.derived import compute_derived_values
from engine.packs.loader import BUILT_IN_PACK_NAMES, load_built_in_pack
from engine.packs.schema.name_index import NameIndex
from engine.packs.schema.pack import Pack


def measure_pack_bytes(pack: Pack) -> int:
    """Return the size of `pack` and its derived values, excluding what it shares with the built-in packs."""
    return sum(map(sys.getsizeof, _walk_objects([pack], excluded_ids=_get_built_in_ids())))


@cache
def _get_built_in_ids() -> frozenset[int]:
    """Return the `id` of every object that is reachable from the built-in packs or their derived values."""
    return frozenset(
        map(id, _walk_objects([load_built_in_pack(name) for name in BUILT_IN_PACK_NAMES], excluded_ids=()))
    )


def _walk_objects(packs: list[Pack], excluded_ids: Container[int]) -> Iterator[object]:
    """Compute the derived values of `packs`, then yield each object in the packs and in those values once.

    Descend into containers, models and name indexes only. Skip objects whose id is in `excluded_ids`.
    """
    stack = [value for pack in packs for value in (pack, *compute_derived_values(pack))]
    visited_ids = set[int]()
    while stack:
        value = stack.pop()
        if id(value) in visited_ids or id(value) in excluded_ids:
            continue
        visited_ids.add(id(value))
        yield value
        if isinstance(value, dict):
            stack += [*value, *value.values()]
        elif isinstance(value, list | tuple):
            stack += value
        elif isinstance(value, BaseModel):
            stack += [vars(value), value.model_fields_set]
        elif isinstance(value, NameIndex):
            stack.append(vars(value))
