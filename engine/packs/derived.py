"""Values that are slow to compute from a pack, such as compiled patterns. Each lives as long as its pack."""

from collections.abc import Callable
from functools import wraps
from weakref import WeakKeyDictionary

from engine.packs.schema.pack import Pack

_FUNCTIONS: list[Callable[[Pack], object]] = []


def cache_per_pack[T](compute: Callable[[Pack], T]) -> Callable[[Pack], T]:
    """Cache `compute`, and register it for `compute_derived_values`. Its result must not reference the pack."""
    results = WeakKeyDictionary[Pack, T]()

    @wraps(compute)
    def get_result(pack: Pack) -> T:
        if pack not in results:
            results[pack] = compute(pack)
        return results[pack]

    _FUNCTIONS.append(get_result)
    return get_result


def compute_derived_values(pack: Pack) -> list[object]:
    """Compute and return the indexes of `pack` and all registered values, so that no command has to compute them."""
    indexes = [pack.class_index, pack.skill_index, pack.item_index, pack.monster_index, pack.spell_indexes]
    return [*indexes, pack.monster_rules.rider_phrases, *(get_result(pack) for get_result in _FUNCTIONS)]
