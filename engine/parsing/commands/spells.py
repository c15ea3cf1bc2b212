"""Reads /cast and /prepare. The spells' names are looked up later, for the caster."""

import re
from collections.abc import Callable, Iterable

from engine.errors import MOVE_TO_LABEL, AmbiguousInputError, Refusal, UnknownNameError
from engine.packs.schema.entries import MAX_SLOT_COUNT
from engine.parsing.commands.command_text import split_command_text
from engine.parsing.commands.names import NameProvider, detect_misspelt_name, extract_name
from engine.parsing.commands.visibility import require_no_hiding
from engine.rules.requests import CastRequest
from engine.text.normalization import find_closest_match, normalize_name, quote_input
from engine.text.quoting import strip_quotes

IsSpell = Callable[[str], object]

_MOST_WORDS = 6  # in a spell's name
_NO_SLOT = re.compile(r" (?:from )?(?:an? )?\(?(?:scroll|free)\)?\b")
_TIMES = re.compile(r"(?P<first>\d\d?) ?x? (?P<name>.+)|(?P<other_name>.+) (?:x ?(?P<last>\d\d?)|(?P<twice>twice))")


def is_spell_list_request(input_text: str) -> bool:
    """Return whether `input_text` asks for the list of spells."""
    return normalize_name(input_text) in ("list", "show", "spells", "help", "?")


def parse_cast(
    input_text: str, is_spell: IsSpell, spell_names: Iterable[str], names: NameProvider, caster_name: str
) -> CastRequest:
    """Parse the spell and target of `/cast`. `me` refers to `caster_name`."""
    if is_spell_list_request(input_text):
        raise Refusal(t"`/prepare list` says what each spell does.")
    words, label, show = split_command_text(input_text, names=names)
    if label:
        require_no_hiding(input_text, show, label_only=True)
    words, no_slot = _NO_SLOT.subn("", strip_quotes(normalize_name(words)))
    words = re.sub(r" (?:me|myself|self)$", lambda _: f" {caster_name}", words)
    spell, target = (words, None) if is_spell(words) else extract_name(words, names)
    if target:
        spell = re.sub(r",? (?:on|at)$|,$", "", spell)
    elif not is_spell(words) and not _is_misspelt(words, spell_names):
        if misspelt := detect_misspelt_name(words, names):
            raise misspelt
        if split := _spell_and_rest(words, is_spell):
            raise UnknownNameError(t"I know nobody called {quote_input(split[1])}.", split[1], [MOVE_TO_LABEL])
    return CastRequest(spell, target, bool(no_slot), show, label)


def parse_spell_list(input_text: str, is_spell: IsSpell) -> list[str]:
    """Parse the spells of `/prepare`, repeating each name once per slot. `none` is the empty list."""
    words, label, _ = split_command_text(input_text)
    if label:
        raise Refusal(t"`/prepare` takes only spells, as in `sleep, light`. Leave the label out.")
    if normalize_name(words) in ("none", "nothing"):
        return []
    names: list[str] = []
    for part in filter(None, re.split(r" ?[,;] ?(?:and )?", strip_quotes(normalize_name(words)))):
        for each in [part] if is_spell(part) else part.split(" and "):
            found = None if is_spell(each) else _TIMES.fullmatch(each)
            split = None if found or is_spell(each) else _spell_and_rest(each, is_spell)
            if split and (is_spell(split[1]) or _spell_and_rest(split[1], is_spell)):
                raise AmbiguousInputError(t"Put a comma between spells.", each, [", ".join(split)])
            times = int(found["first"] or found["last"] or 2) if found else 1
            if not 1 <= times <= MAX_SLOT_COUNT:
                raise Refusal(t"A spell is prepared 1 to {MAX_SLOT_COUNT} times, not {times}.")
            names += [found["name"] or found["other_name"] if found else each] * times
    if not names:
        raise Refusal(t"Name the spells, as in `sleep, light`, or write `none`.")
    return names


def _is_misspelt(text: str, spells: Iterable[str]) -> bool:
    """Its first word alone may find a spell, which does not make the next a target."""
    meant = find_closest_match(text, spells, 0.85)
    return meant is not None and meant.count(" ") == text.count(" ")


def _spell_and_rest(text: str, is_spell: IsSpell) -> tuple[str, str] | None:
    words = text.split(" ")
    for cut in range(min(len(words) - 1, _MOST_WORDS), 0, -1):
        if is_spell(" ".join(words[:cut])):
            return " ".join(words[:cut]), " ".join(words[cut:])
    return None
