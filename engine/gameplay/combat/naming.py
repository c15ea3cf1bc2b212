"""Find a fight's foes in input text: `ogre`, `goblin 3`, `goblins 1-4, 6`, `rat 2` for a giant rat, or `foes`."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from engine.errors import AmbiguousInputError, Refusal, UnknownNameError
from engine.gameplay.combat.combatants import Foe
from engine.gameplay.combat.state import Fight
from engine.packs.schema.pack import Pack
from engine.text.normalization import find_closest_match, normalize_name, quote_input
from engine.text.plurals import pluralize_distinctly, pluralize_name

_ALL_FOES_PHRASES = ("foes", "the foes", "all foes", "monsters")
_NUMBER_OR_RANGE_PATTERN = r"\d{1,3}(?:-\d{1,3})?(?!\w)"
_NUMBER_LIST_PATTERN = rf" ?#?{_NUMBER_OR_RANGE_PATTERN}(?:(?:, ?| and ){_NUMBER_OR_RANGE_PATTERN})*"
_RANGE_PATTERN = re.compile(r"(\d+)-(\d+)")
_WORD_PATTERN = re.compile(r"[^\W\d_]{2,}")
_MAX_WORD_COUNT, _MAX_NAME_WORD_COUNT = 12, 3


class _FoeReference(NamedTuple):
    """The foes that a phrase refers to."""

    monster_names: set[str]  # empty for all foes
    name_variant: str = ""
    numbers_text: str = ""  # as in the input

    @property
    def is_singular(self) -> bool:
        """Whether the phrase uses the singular form of a name."""
        return bool(self.name_variant) and pluralize_distinctly(self.name_variant) != self.name_variant


class FoeNames:
    """The phrases in one text that refer to foes. A parser receives them as names, with those of characters."""

    def __init__(self, fight: Fight, input_text: str) -> None:
        self._fight = fight
        self._references: dict[str, _FoeReference] = {}  # by phrase
        text = normalize_name(input_text)
        for name_variant, monster_names in _index_monster_names(fight).items():
            if name_variant not in text:
                continue
            for match in re.finditer(
                rf"(?<!\w)(?:the )?{re.escape(name_variant)}(?:({_NUMBER_LIST_PATTERN})|(?!\w))", text
            ):
                self._references[match[0]] = _FoeReference(monster_names, name_variant, match[1] or "")
                self._references.setdefault(
                    match[0].removesuffix(match[1] or ""), _FoeReference(monster_names, name_variant)
                )
            for match in re.finditer(
                rf"(?<!\w)(?:the )?(\d{{1,3}})(?:st|nd|rd|th) {re.escape(name_variant)}(?!\w)", text
            ):
                self._references[match[0]] = _FoeReference(monster_names, name_variant, f" {match[1]}")
        for phrase in _ALL_FOES_PHRASES:
            self._references.setdefault(phrase, _FoeReference(set()))

    @property
    def phrases(self) -> list[str]:
        """The phrases that refer to foes, and every foe's full name for a parser to suggest."""
        return [*self._references, *(foe.name for foe in self._fight.foes)]

    def find_foes(self, phrase: str | None, *, prefer_in_reach: bool = True) -> list[Foe] | None:
        """Return all the foes that `phrase` refers to, or None if it does not refer to foes.

        With no numbers and `prefer_in_reach`, return only those in reach, if any are. Raise `AmbiguousInputError` if a
        singular name matches several foes.
        """
        foes = self._resolve_phrase(phrase, prefer_in_reach)
        if foes and phrase and len(foes) > 1:
            reference = self._references[normalize_name(phrase)]
            if reference.is_singular and not reference.numbers_text:
                plural_name, foe_names = pluralize_distinctly(reference.name_variant), [foe.name for foe in foes[:4]]
                hint = t"Give its number, as in `{foe_names[0]}`, or write `{plural_name}` for them all."
                raise AmbiguousInputError(t"Which {reference.name_variant}? {hint}", phrase, [*foe_names, plural_name])
        return foes

    def find_target_candidates(self, phrase: str | None) -> list[Foe] | None:
        """Return the foes that `phrase` could refer to, or None, for an action that picks one, such as an attack.

        Raise `AmbiguousInputError` for a singular name with a range, such as `goblin 1-2`, which may mean a penalty.
        """
        reference = self._references.get(normalize_name(phrase or ""))
        if phrase and reference and reference.is_singular and "-" in reference.numbers_text:
            raise _build_range_or_minus_error(phrase, reference)
        return self._resolve_phrase(phrase, prefer_in_reach=True)

    def _resolve_phrase(self, phrase: str | None, prefer_in_reach: bool) -> list[Foe] | None:
        """Return the foes that `phrase` refers to, or None if it does not refer to foes.

        With no numbers and `prefer_in_reach`, return only those in reach, if any are. Raise `Refusal` if the name
        matches several monsters, a range does not ascend or a number is out of range.
        """
        if not phrase or not (reference := self._references.get(normalize_name(phrase))):
            return None
        monster_names, _, numbers_text = reference
        if len(monster_names) > 1:
            candidates = [f"{name}{numbers_text}" for name in sorted(monster_names)]
            raise AmbiguousInputError(
                t"{quote_input(phrase)} could be {' or '.join(sorted(monster_names))}. Which is it?", phrase, candidates
            )
        if any(int(first) >= int(last) for first, last in _RANGE_PATTERN.findall(numbers_text)):
            raise _build_range_or_minus_error(phrase, reference)
        foes = [
            foe for foe in self._fight.foes if not monster_names or self._fight.get_monster(foe).name in monster_names
        ]
        if numbers_text:
            return _select_foes_by_number(foes, numbers_text, *monster_names)
        return [foe for foe in foes if foe.is_in_reach or not prefer_in_reach] or foes


def _build_range_or_minus_error(phrase: str, reference: _FoeReference) -> AmbiguousInputError:
    """Return the error for a `phrase` such as `goblin 3-1`, which suggests it both as a penalty and as a range."""
    as_modifier = reference.name_variant + reference.numbers_text.replace("-", " -")
    ascending_numbers = _RANGE_PATTERN.sub(
        lambda match: "-".join(sorted(match.groups(), key=int)), reference.numbers_text
    )
    as_range = pluralize_distinctly(reference.name_variant) + ascending_numbers
    return AmbiguousInputError(
        t"Is {quote_input(phrase)} a minus or a range? Write `{as_modifier}` or `{as_range}`.",
        phrase,
        [as_modifier, as_range],
    )


def detect_misspelt_foe(fight: Fight, word: str) -> AmbiguousInputError | None:
    """Return the error to raise if `word` is a prefix or near match of a foe's name, or else None."""
    known_names = list(_index_monster_names(fight))
    candidate = next(
        (name for name in known_names if name.startswith(normalize_name(word))), None
    ) or find_closest_match(word, known_names)
    return (
        UnknownNameError(t"No foe or weapon {quote_input(word)}. Did you mean {candidate}?", word, [candidate])
        if candidate
        else None
    )


def find_absent_monster(input_text: str, pack: Pack, fight: Fight | None, names: Iterable[str]) -> str | None:
    """Return the words in `input_text` that name a monster in `pack`, or None if there are none.

    Also return None if the text could refer to a foe in `fight` or to one of `names`.
    """
    words = _WORD_PATTERN.findall(normalize_name(input_text.partition("#")[0]))[:_MAX_WORD_COUNT]
    name_words = {word for name in names for word in _WORD_PATTERN.findall(normalize_name(name))} - {"the", "of"}
    if not name_words.union(_index_monster_names(fight) if fight else ()).isdisjoint(words):
        return None
    for length in range(_MAX_NAME_WORD_COUNT, 0, -1):
        for start in range(len(words) - length + 1):
            phrase = " ".join(words[start : start + length])
            if pack.monster_index.list_matches(phrase):
                return phrase
    return None


def _index_monster_names(fight: Fight) -> dict[str, set[str]]:
    """Map each name variant to the monsters that it refers to. A full name overrides another's last word."""
    by_full_name: dict[str, set[str]] = {}
    by_last_word: dict[str, set[str]] = {}
    for monster in (group.monster for group in fight.kinds):
        for name in map(normalize_name, (monster.name, *monster.aliases)):
            for variant in _list_singular_and_plurals(name):
                by_full_name.setdefault(variant, set()).add(monster.name)
        for word in re.findall(r"[^\W\d]{3,}", normalize_name(monster.name))[-1:]:
            for variant in _list_singular_and_plurals(word):
                by_last_word.setdefault(variant, set()).add(monster.name)
    return by_last_word | by_full_name


def _list_singular_and_plurals(name: str) -> list[str]:
    """Return `name` and its plural forms, without duplicates."""
    return list(
        dict.fromkeys(
            [name, pluralize_name(name), pluralize_distinctly(name), pluralize_distinctly(pluralize_name(name))]
        )
    )


def _select_foes_by_number(foes: list[Foe], numbers_text: str, name: str) -> list[Foe]:
    """Return the `foes` whose numbers are in `numbers_text`, such as `1-4, 6`. Raise `Refusal` if one has no foe."""
    numbers: set[int] = set()
    for first, last in re.findall(r"(\d+)(?:-(\d+))?", numbers_text):
        low, high = int(first), int(last or first)
        if low < 1 or high > len(foes):
            available = f"only {name}, with no number" if len(foes) == 1 else f"{pluralize_name(name)} 1 to {len(foes)}"
            raise Refusal(t"There is no {name} {high if low else low}. This fight has {available}.")
        numbers.update(range(low, high + 1))
    return [foe for foe in foes if foe.number in numbers]
