"""Look up a pack's monster by its name, an alias or a plural."""

import re
from collections.abc import Iterator

from engine.errors import AmbiguousInputError
from engine.packs.schema.monsters import Monster
from engine.packs.schema.name_index import list_singular_forms, make_lookup_key
from engine.packs.schema.pack import Pack
from engine.packs.schema.values import MAX_NAME_LENGTH
from engine.text.normalization import find_closest_match, normalize_name, quote_input
from engine.text.plurals import pluralize_name
from engine.text.typos import is_within_one_edit

_MAX_CHOICE_COUNT, _MAX_TYPO_MATCH_COUNT = 12, 3
PLURAL_OF_MAN_PATTERN = r"(?<=m)(?<![iu]m)en$"  # -imen and -umen are Latin singulars, such as specimen
_REGULAR_PLURALS = (
    (r"(?<=[lmpr])ies$", "y"),
    (r"(?:(?<=l)|(?<=ar)|(?<=ie))ves$", "f"),
    (PLURAL_OF_MAN_PATTERN, "an"),
    (r"(?:(?<=[cs]h)|(?<=ss)|(?<=x))es$|(?<=\w[^\Wsui])s$", ""),
)
_WORD_PATTERN = re.compile(r"[^\W_]+")


def find_monster_by_name(query: str, pack: Pack) -> Monster | None:
    """Return the monster in `pack` that `query` names, or None unless there is exactly one."""
    found = _list_matching_monsters(query, pack)
    return found[0] if len(found) == 1 else None


def require_monster(query: str, pack: Pack) -> Monster:
    """Return the monster that `query` names. Raise `AmbiguousInputError` unless there is exactly one.

    Part of a name is never enough, even if only one monster has it: `dog` is not a blink dog.
    """
    if monster := find_monster_by_name(query, pack):
        return monster
    choices = [candidate.name for candidate in _list_matching_monsters(query, pack)] or _list_names_with_words(
        query, pack
    )
    if len(choices) > 1:
        more = f", or {len(choices) - _MAX_CHOICE_COUNT} more" if len(choices) > _MAX_CHOICE_COUNT else ""
        message = t"Which {quote_input(query)}? There is {', '.join(choices[:_MAX_CHOICE_COUNT])}{more}."
    else:
        choices = choices or _list_close_names(query, pack)
        fallback = t"Paste its stat line, or write one: `Bog Hag: AC 5, HD 3, claw 1d6`."
        hint = t"Did you mean {' or '.join(choices)}?" if choices else fallback
        message = t"I know no monster called {quote_input(query)}. {hint}"
    is_plural_query = len(list_singular_forms(normalize_name(query))) > 1  # which asks for the number appearing
    raise AmbiguousInputError(
        message,
        query,
        [pluralize_name(candidate) if is_plural_query else candidate for candidate in choices[:_MAX_CHOICE_COUNT]],
    )


def _list_close_names(query: str, pack: Pack) -> list[str]:
    """Return the names that `query` may misspell. `find_closest_match` misses a typo in a name as short as `ork`."""
    if closest_name := find_closest_match(query, pack.monsters):
        return [closest_name]
    forms = list_singular_forms(normalize_name(query[:MAX_NAME_LENGTH]))
    return [name for name in pack.monsters if any(is_within_one_edit(form, normalize_name(name)) for form in forms)][
        :_MAX_TYPO_MATCH_COUNT
    ]


def is_plural(query: str, monster: Monster) -> bool:
    """Return whether `query`, which matches `monster`, is a plural rather than its name or an alias."""
    own_names = {make_lookup_key(name) for name in (monster.name, *monster.aliases)}
    return own_names.isdisjoint(make_lookup_key(order) for order in _iter_word_orders(query))


def singularize_monster_name(query: str, pack: Pack, *, several: bool) -> str:
    """Return the singular of the pasted name `query`.

    A name that `pack` lacks counts as a plural only if `several` is set, since a name such as Silas is singular.
    """
    if known := find_monster_by_name(query, pack):
        if make_lookup_key(known.name) in list_singular_forms(make_lookup_key(query)):
            return known.name
        if not is_plural(query, known):
            return query
    for ending, singular in _REGULAR_PLURALS if several or known else ():
        if re.search(ending, query, re.I):
            return re.sub(ending, singular.upper() if query.isupper() else singular, query, flags=re.I)
    return query


def search_monster_names(query: str, pack: Pack, limit: int = 25) -> list[str]:
    """Return up to `limit` names for autocomplete: those that start with `query`, then those that contain it."""
    forms = list_singular_forms(make_lookup_key(query[: 2 * MAX_NAME_LENGTH]))
    starting, others = [], []
    for name, monster in pack.monsters.items():
        if make_lookup_key(name).startswith(forms[0]):
            starting.append(name)
        elif any(
            form in make_lookup_key(candidate) for candidate in (name, *monster.aliases) for form in forms if form
        ):
            others.append(name)
    return [*starting, *others][:limit]


def _list_matching_monsters(query: str, pack: Pack) -> list[Monster]:
    """Return the monsters whose whole name or alias is `query`, allowing a plural and the order `rat, giant`."""
    if len(query) > 2 * MAX_NAME_LENGTH:
        return []
    for order in _iter_word_orders(query):
        # In `hydras 7` the plural is not at the end.
        name, number = re.sub(r"[\d\W]+$", "", order), "".join(re.findall(r"\d+(?=\W*$)", order))
        for candidate in (order, *(f"{singular} {number}" for singular in list_singular_forms(name) if number)):
            if found := pack.monster_index.list_matches(candidate):
                return found
    return []


def _iter_word_orders(query: str) -> Iterator[str]:
    """Yield `query` normalized, then `rat, giant` or `rat (giant)` reordered as `giant rat`."""
    yield normalize_name(query)
    if match := re.fullmatch(r"([^,(]+)[,(]([^,()\d]+)\)?", normalize_name(query)):
        yield f"{match[2]} {match[1]}".strip()


def _list_names_with_words(query: str, pack: Pack) -> list[str]:
    """Return the monster names that contain every word of `query`, or only those ending in its last word if any do."""
    query_forms = [
        set(list_singular_forms(word)) for word in _WORD_PATTERN.findall(normalize_name(query[: 2 * MAX_NAME_LENGTH]))
    ]
    words = {name: _WORD_PATTERN.findall(normalize_name(name)) for name in pack.monsters} if query_forms else {}
    found = [
        name for name, name_words in words.items() if all(not forms.isdisjoint(name_words) for forms in query_forms)
    ]
    # A hill giant is a giant, and a giant rat is not.
    head_noun_matches = [name for name in found if words[name][-1] in query_forms[-1]]
    return head_noun_matches or found
