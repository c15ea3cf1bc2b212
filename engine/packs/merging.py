"""Merging of TOML tables, in linear time and without modifying or copying what is unchanged."""

from collections.abc import Callable
from typing import Any

Tree = dict[str, Any]


class TableMerger:
    """A copy-on-write merge into `base`. Two keys match if `normalize_key` returns the same string for both."""

    def __init__(self, base: Tree, normalize_key: Callable[[str], str]) -> None:
        self.result = dict(base)
        self._normalize_key = normalize_key
        self._keys = {normalize_key(key): key for key in reversed(base)}  # the first match wins
        self._children: dict[str, TableMerger] = {}  # kept, because many keys of `overrides` can match one table

    def find_key(self, key: str) -> str:
        """Return the existing key that matches `key`, or `key` if there is none."""
        return key if key in self.result else self._keys.get(self._normalize_key(key), key)

    def merge(self, overrides: Tree) -> Tree:
        """Merge tables key by key, replace all other values, and return the result."""
        for key, value in [(self.find_key(key), value) for key, value in overrides.items()]:
            if isinstance(value, dict) and isinstance(self.result.get(key), dict):
                if key not in self._children:
                    self._children[key] = TableMerger(self.result[key], self._normalize_key)
                self.result[key] = self._children[key].merge(value)
            else:
                self._children.pop(key, None)
                self._keys.setdefault(self._normalize_key(key), key)
                self.result[key] = value
        return self.result


def restore_shared_tables(edited: Tree, original: Tree) -> Tree:
    """Return `edited`, an edited deep copy of `original`, with each unchanged value replaced by the original object."""
    if edited == original:
        return original
    restored = dict(edited)
    for key in edited.keys() & original.keys():
        if isinstance(edited[key], dict):
            restored[key] = restore_shared_tables(edited[key], original[key])
        elif edited[key] == original[key]:
            restored[key] = original[key]
    return restored
