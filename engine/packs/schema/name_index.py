"""Look up a pack's entries by name, alias or plural."""

import re
from collections.abc import Iterable

from engine.packs.schema.entries import NamedEntry
from engine.text.normalization import normalize_name

_NON_ALPHANUMERIC_PATTERN = re.compile(r"[\W_]+")
_IRREGULAR_PLURAL_SUFFIXES = (("ies", "y"), ("ves", "f"), ("ves", "fe"), ("men", "man"))
_ES_PLURAL_SUFFIXES = tuple(
    (f"{ending}es", ending) for ending in ("s", "x", "z", "ch", "sh", "o")
)  # torches, but capes are not caps
_CLASSICAL_PLURAL_SUFFIXES = (("ae", "a"), ("i", "us"), ("pes", "ps"))  # medusae, pegasi, cyclopes


def make_lookup_key(name: str) -> str:
    """Return the letters and digits of `name`, normalized, so that `Magic-User` and `magic user` share a key."""
    return _NON_ALPHANUMERIC_PATTERN.sub("", normalize_name(name))


def list_singular_forms(name: str) -> list[str]:
    """Return `name`, followed by each word that it could be the plural of."""
    if name.endswith("ss"):
        return [name]
    suffix_pairs = (*_IRREGULAR_PLURAL_SUFFIXES, *_ES_PLURAL_SUFFIXES, ("s", ""), *_CLASSICAL_PLURAL_SUFFIXES)
    return [
        name,
        *(
            name.removesuffix(plural_suffix) + singular_suffix
            for plural_suffix, singular_suffix in suffix_pairs
            if name.endswith(plural_suffix)
        ),
    ]


class NameIndex[N: NamedEntry]:
    """An index of entries by name and alias. A name takes precedence over another entry's alias."""

    def __init__(self, entries: Iterable[N]) -> None:
        self.entries = entries = list(entries)
        self._entries_by_key: dict[str, list[N]] = {}
        for entry in entries:
            for alias in dict.fromkeys(map(make_lookup_key, entry.aliases)):
                self._entries_by_key.setdefault(alias, []).append(entry)
        self._name_spellings = [make_lookup_key(entry.name) for entry in entries]
        self._entries_by_key |= {name: [entry] for name, entry in zip(self._name_spellings, entries, strict=True)}
        self.names = [name for entry in entries for name in (entry.name, *entry.aliases)]

    def list_matches(self, query: str) -> list[N]:
        """Return the entries that `query` names, in the singular or plural. Several may share an alias."""
        return next(
            (
                self._entries_by_key[key]
                for key in list_singular_forms(make_lookup_key(query))
                if key in self._entries_by_key
            ),
            [],
        )

    def find_by_prefix(self, prefix: str) -> list[N]:
        """Return the entries whose name starts with `prefix`, which is a result of `make_lookup_key`."""
        pairs = zip(self._name_spellings, self.entries, strict=True)
        return [entry for name, entry in pairs if name.startswith(prefix)]

    def find_entry(self, query: str) -> N | None:
        """Return the entry that `query` names, or None if it matches none or several."""
        matches = self.list_matches(query)
        return matches[0] if len(matches) == 1 else None
