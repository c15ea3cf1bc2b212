"""Reads /gear, such as `+120 gp, -1 torch`, `buy sword, 12 torches` or `give 50 gp to Aldo`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from engine.errors import AmbiguousInputError, Refusal
from engine.packs.schema.pack import Pack
from engine.parsing.commands.command_text import split_command_text
from engine.parsing.commands.gear_step import ALL_OF, COUNT_FIRST, PRICED, is_known, read_step
from engine.parsing.commands.names import NameProvider, detect_misspelt_name
from engine.rules.request_options import HIDDEN_VISIBILITIES
from engine.rules.requests import GearRequest, GearStep, GearVerb
from engine.text.normalization import (
    collapse_whitespace,
    find_closest_match,
    normalize_name,
    normalize_unicode,
    quote_input,
)
from engine.text.quoting import strip_quotes
from engine.text.typos import is_within_one_edit

_VERBS: dict[GearVerb, tuple[str, ...]] = {
    "add": ("+", "add", "get", "gain", "find", "take", "pick up"),
    "remove": ("-", "remove", "drop", "lose", "spend", "pay", "take away", "get rid of"),
    "buy": ("buy",),
    "sell": ("sell",),
    "give": ("give",),
    "share": ("share", "split"),
    "wear": ("wear", "wield", "equip", "put on", "hold", "take out", "get out"),
    "take off": ("take off", "unequip", "put away"),
    "use": ("use",),
    "consume": ("drink", "eat"),
    "use up": ("use up",),
    "light": ("light",),
}
_VERB_OF = {word: verb for verb, words in _VERBS.items() for word in words}
_LONGEST_FIRST = sorted((word for word in _VERB_OF if len(word) > 1), key=len, reverse=True)
_VERB = re.compile(rf"(?:(?P<sign>[-+])|(?P<word>{'|'.join(_LONGEST_FIRST)})\b(?!-)) ?", re.I)
_SPLIT_VERB = re.compile(r"(take|put|pick|get|use) (.+) (off|on|up|out|away)", re.I)
_NEAR_ADJECTIVES = ("hold", "light", "take", "eat")  # `gold dagger` is no slip for `hold dagger`
_SHOW = ("show", "list", "inventory", "inv")
_SHOP = ("shop", "store", "prices", "price list")
_AND = re.compile(r" (?:and|&) ", re.I)
_SEPARATOR = re.compile(r" ?(?:;|,(?!(?<=\d,)\d{3}(?!\d))) ?(?:and )?")
_SOFT_SEPARATOR = re.compile(r" (?:and|&) | (?=[-+]?\d)", re.I)
_WHO_GETS_IT = t"Say who in the party gets it, as in `give 5 gp to Aldo`. To divide coins, use `share`."


class Unfinished(NamedTuple):
    """What has been typed so far, cut before the name of its last thing."""

    start: str
    verb: GearVerb | None
    name: str


def is_shop_request(input_text: str) -> bool:
    """Return whether `input_text` asks for the price list."""
    return normalize_name(split_command_text(input_text).body).rstrip(".?") in (*_SHOP, "buy")


def split_partial_gear_text(input_text: str) -> Unfinished:
    """Split incomplete `/gear` text before the name of its last item, for autocomplete."""
    parts = re.split(r"([,;] *| and )", input_text)
    verbs = [_verb_of(found) for part in parts if (found := _VERB.match(part))]
    name = re.sub(r"^\d+ ", "", _VERB.sub("", parts[-1], count=1) if _VERB.match(parts[-1]) else parts[-1])
    start = input_text.removesuffix(name)
    return Unfinished(f"{start} " if start[-1:].isalpha() else start, verbs[-1] if verbs else None, name)


def parse_gear(input_text: str, pack: Pack, names: NameProvider) -> GearRequest:
    """Parse the steps of `/gear`. A request with no steps asks to show the gear."""
    text, label, show = split_command_text(input_text, names=names)
    text, hidden = collapse_whitespace(normalize_unicode(text)).rstrip("."), show in HIDDEN_VISIBILITIES
    if text.lower() in _SHOW:
        return GearRequest((), label, hidden)
    steps: list[GearStep] = []
    for part in _parts(text, names):
        _require_no_looting(part, names)
        verb, rest = _take_verb(part, steps[-1].verb if steps else None, pack)
        rest, receiver = _take_receiver(rest, names) if verb == "give" else (rest, None)
        for place, clause in enumerate(_clauses(rest, pack)):
            verb, clause = _take_verb(clause, verb, pack) if place else (verb, clause)
            steps.append(read_step(verb, clause, pack, names, receiver if verb == "give" else None))
    if not steps:
        raise Refusal(t"Say what changes, as in `+120 gp, -1 torch` or `buy sword`. Or write `show`.")
    return GearRequest(tuple(_with_receivers(steps)), label, hidden)


def _parts(text: str, names: NameProvider) -> Iterator[str]:
    """Each has one receiver at most, so an `and` ends a part after `to Aldo`, or before `give`."""
    for part in filter(None, _SEPARATOR.split(text)):
        start = 0
        for gap in _AND.finditer(part):
            before, after = part[start : gap.start()], part[gap.end() :]
            _, to, receiver = before.lower().rpartition(" to ")
            ends_a_gift = to and "give " in text.lower() and find_closest_match(strip_quotes(receiver), names())
            if ends_a_gift or after.lower().startswith("give "):
                yield before
                start = gap.end()
        yield part[start:]


def _require_no_looting(part: str, names: NameProvider) -> None:
    """The dead are not among the `names`."""
    verb, _, whom = part.partition(" ")
    if verb.lower() != "loot":
        return
    name = whom if whom.istitle() or normalize_name(whom) in map(normalize_name, names()) else "…"
    raise Refusal(
        t"A character's player or a GM can pass it all on: `/gear give everything to … character:{name}`. "
        t"From anyone else, `take` each thing by name."
    )


def _verb_of(found: re.Match[str]) -> GearVerb:
    return _VERB_OF[found["sign"] or found["word"].lower()]


def _take_verb(clause: str, last: GearVerb | None, pack: Pack) -> tuple[GearVerb, str]:
    """One verb holds until the next."""
    first, _, rest = clause.lower().partition(" ")
    if clause.lower() in (*_SHOW, *_SHOP):
        raise Refusal(t"Send `{clause.lower()}` by itself.")
    if first == "remove" and (item := pack.item_index.find_entry(rest)) and item.armour:
        raise AmbiguousInputError(t"Is that taken off, or gone?", first, ["take off", "drop"])
    if (split := _SPLIT_VERB.fullmatch(clause)) and (verb := _VERB_OF.get(f"{split[1]} {split[3]}".lower())):
        return verb, split[2]
    if found := _VERB.match(clause):
        return _verb_of(found), clause[found.end() :]
    words = (word for word in _VERB_OF if len(word) > 2 and not (last and word in _NEAR_ADJECTIVES))
    meant = next((word for word in words if is_within_one_edit(first, word)), None)
    if meant and is_known(rest, pack) and not is_known(clause, pack):
        raise AmbiguousInputError(t"I don't know {quote_input(first)}.", first, [meant])
    if not last:
        raise _no_verb(clause, pack)
    return last, clause


def _no_verb(clause: str, pack: Pack) -> Refusal:
    """Only what is plainly a thing is offered as a gain, or an unknown verb would become part of a name."""
    how = t"Start with `+`, `-`, `buy`, `sell`, `give`, `share`, `wear` or `use`. To look, write `show` or `shop`."
    if is_known(clause, pack) or clause[0].isdecimal():
        meanings = [f"+{clause}", f"-{clause}", f"buy {clause}"]
        return AmbiguousInputError(t"What happens to {quote_input(clause)}? {how}", clause, meanings)
    meanings = [word for word in _SHOW if is_within_one_edit(clause.lower(), word)]
    return AmbiguousInputError(t"I don't know what to do with {quote_input(clause)}. {how}", clause, meanings)


def _take_receiver(text: str, names: NameProvider) -> tuple[str, str | None]:
    """From `50 gp to Aldo`, or `Aldo 50 gp`."""
    known, words = set(map(normalize_name, names())), text.split(" ")
    if normalize_name(strip_quotes(text)) in known:
        raise Refusal(t"Say what {text} gets, as in `give 5 gp to {text}`.")
    for cut in range(1, len(words)):
        before, after = " ".join(words[:cut]), " ".join(words[cut + 1 :])
        if words[cut].lower() == "to" and normalize_name(strip_quotes(after)) in known:
            return before, normalize_name(strip_quotes(after))
    for cut in range(len(words) - 1, 0, -1):
        if (name := normalize_name(strip_quotes(" ".join(words[:cut])))) in known:
            return " ".join(words[cut:]), name
    if " to " in text.lower():
        raise detect_misspelt_name(text, names) or Refusal(_WHO_GETS_IT)
    return text, None


def _with_receivers(steps: list[GearStep]) -> Iterator[GearStep]:
    """In `give sword, 5 gp to Aldo`, both are for Aldo."""
    for place, step in enumerate(steps):
        if step.verb == "give" and not step.receiver:
            nearest = (each.receiver for each in (*steps[place:], *reversed(steps[:place])))
            receiver = next(filter(None, nearest), None)
            if not receiver:
                raise Refusal(_WHO_GETS_IT)
            step = replace(step, receiver=receiver)
        yield step


def _clauses(text: str, pack: Pack) -> Iterator[str]:
    """`sword and shield` is two things and `5 gp 3 sp` two sums, but `flint and steel` and `sword +1` are one."""
    if not is_known(text, pack):
        for gap in _SOFT_SEPARATOR.finditer(text):
            before, after = text[: gap.start()], text[gap.end() :]
            if before.lower().endswith(" for"):  # a price follows
                continue
            both_ends = is_known(before, pack) or bool(PRICED.fullmatch(before)), is_known(after, pack)
            counted = gap[0] != " " and (COUNT_FIRST.match(after) or ALL_OF.match(after) or _VERB.match(after))
            if counted or (any(both_ends) if gap[0] != " " else both_ends[0] and re.search(r"\d ?[a-z]", after, re.I)):
                yield before
                yield from _clauses(after, pack)
                return
    yield text
