"""Reads whom a command calls on: members, whose mentions arrive as `<@123>`, and characters."""

import re
from functools import cache
from typing import NamedTuple

from engine.errors import Refusal
from engine.parsing.commands.names import NameProvider, extract_name, suggest_names
from engine.text.normalization import collapse_whitespace, quote_input

MAX_MENTION_COUNT = 50
_MENTION = re.compile(r"<@!?([1-8]?\d{1,18})>")  # an id fits in 63 bits
_LISTED = re.compile(rf"(?:\b(?:who|opponent) ?[:=] ?|\b(?:and|for) |[,&] ?)?{_MENTION.pattern}", re.I)
_VERSUS_NOBODY = re.compile(r"\b(?:vs\.?|versus|against)\s*(?=(?:show\W*)?(?:secret|blind|public)\b|rule\b|$)", re.I)
_LABEL = re.compile(r"(?<!<)#")  # a channel arrives as <#123>
_WHO = re.compile(r"\bwho ?[:=] ?(.+)", re.I)
_JOINING = re.compile(r"^(?:[\s&+]|and\b)+|(?:[\s&+]|\band){1,9}$", re.I)
_LONGEST_WHO = 30 * MAX_MENTION_COUNT
_HOW_TO_NAME = "Write a character's name, or type @ and pick from the list."
_TOO_MANY = t"`who` takes at most {MAX_MENTION_COUNT} members or names. Leave it out to call on the whole party."


class CallTargets(NamedTuple):
    """The Discord members and the characters that a command addresses."""

    member_ids: tuple[int, ...] = ()
    character_names: tuple[str, ...] = ()  # known ones, folded


def extract_mentions(input_text: str) -> tuple[str, tuple[int, ...]]:
    """Return the rest of `input_text`, and the ids of the members mentioned before its label.

    Examples are `str vs @Wat` and `dex who:@Wat @Brynn`.
    """
    label = _LABEL.search(input_text)
    cut = label.start() if label else len(input_text)
    members = tuple(dict.fromkeys(map(int, _MENTION.findall(input_text, 0, cut))))
    if not members:
        return input_text, ()
    rest = _VERSUS_NOBODY.sub("", collapse_whitespace(_LISTED.sub(" ", input_text[:cut])))
    return collapse_whitespace(f"{rest} {input_text[cut:]}"), members


def extract_who_option(input_text: str) -> tuple[str, str]:
    """Return the rest of `input_text`, and the text between `who:` and the label, which may be empty."""
    found = _WHO.search(input_text.partition("#")[0])
    return (
        (collapse_whitespace(f"{input_text[: found.start()]} {input_text[found.end() :]}"), found[1])
        if found
        else (input_text, "")
    )


def parse_call_targets(who_text: str | None, names: NameProvider) -> CallTargets:
    """Parse a `who` option into mentions and character names. Raise `Refusal` for an unknown name."""
    if who_text is None:
        return CallTargets()
    if len(who_text) > _LONGEST_WHO:
        raise Refusal(_TOO_MANY)
    members, rest = tuple(dict.fromkeys(map(int, _MENTION.findall(who_text)))), _MENTION.sub(",", who_text)
    known = cache(lambda: list(names()))
    named: list[str] = []
    for part in re.split(r"[,;]", rest):
        while part := _JOINING.sub("", part):
            if len(named) > MAX_MENTION_COUNT:
                raise Refusal(_TOO_MANY)
            part, name = extract_name(part, known)
            if not name:
                raise _not_known(who_text, part, known())
            named.append(name)
    if not members and not named:
        raise _not_known(who_text, who_text, [])
    if len(members) + len(named) > MAX_MENTION_COUNT:
        raise Refusal(_TOO_MANY)
    return CallTargets(members, tuple(named))


def _not_known(who: str, part: str, names: list[str]) -> Refusal:
    meant = suggest_names(part, names)
    hint = f"Did you mean {' or '.join(meant)}?" if meant else _HOW_TO_NAME
    place = re.search(re.escape(part), who, re.I)
    return Refusal(
        t"`who` takes members and characters, and {quote_input(part)} is not one. {hint}",
        suggestions=[who[: place.start()] + name + who[place.end() :] for name in meant] if place else [],
        option="who",
    )
