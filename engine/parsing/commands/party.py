"""Reads /xp and /rest, which are for the party unless they name someone."""

import re

from engine.errors import AmbiguousInputError, Refusal
from engine.packs.schema.entries import MAX_XP
from engine.parsing.commands.command_text import MAX_INPUT_LENGTH, split_command_text
from engine.parsing.commands.names import TWO_LETTERS, NameProvider, detect_misspelt_name, extract_name
from engine.rules.request_options import HIDDEN_VISIBILITIES
from engine.rules.requests import RestRequest, XpRequest
from engine.text.normalization import find_closest_match, normalize_name, quote_input
from engine.text.patterns import COUNT

EVERYONE = re.compile(r"(?:\b(?:to|for) )?\b(?:(?:the )?party|everyone|all)$", re.I)

_XP = re.compile(rf"\+?(?P<amount>{COUNT}) ?(?:xp)?(?P<each> each)?(?: to| for)?")
_BANKED = re.compile(r"(?:all|(?:all )?(?:the )?bank(?:ed)?)(?: xp)?")


def parse_xp(input_text: str, names: NameProvider) -> XpRequest:
    """Parse the text of `/xp`. `banked` gives an amount of 0. Raise `Refusal` if it is invalid."""
    words, label = _words_and_label(input_text, names)
    if _BANKED.fullmatch(words):
        return XpRequest(0, label=label)
    rest, name = _take_who(words, names)
    found = _XP.fullmatch(rest)
    if not found:
        advice = (
            t"Write `1400` for the party, `300 Bree` for one, or `banked`. To correct a sheet, use `/sheet set xp`."
        )
        raise (None if name else detect_misspelt_name(words, names)) or Refusal(
            t"I cannot award {quote_input(words)}. {advice}"
        )
    amount = int(found["amount"].replace(",", ""))
    if amount > MAX_XP:
        raise Refusal(t"An award is at most {MAX_XP:,} XP.")
    return XpRequest(amount, name, is_per_character=bool(found["each"]), label=label)


def parse_rest(input_text: str, names: NameProvider) -> RestRequest:
    """Parse the text of `/rest`. Raise `Refusal` unless it specifies a night or a day."""
    words, label = _words_and_label(input_text, names)
    rest, name = _take_who(words, names)
    length = re.sub(r"^(?:a|one|1|the|full|over) ?", "", rest)
    if length in ("night", "day"):
        return RestRequest(length == "day", name, bool(EVERYONE.search(words)) and not name, label)
    reason = t"Is that a `night`, which restores spells, or a `day`, which also heals?"
    if re.search(r"\d|s$|week", length):
        reason += t" For longer, rest again."
    meant = find_closest_match(length, ["night", "day"], 0.6)
    raise (None if name else detect_misspelt_name(words, names)) or AmbiguousInputError(
        reason, rest, [meant] if meant else ["night", "day"]
    )


def parse_front_rank(input_text: str, names: list[str]) -> list[str]:
    """Parse a list of names; `none` is the empty list. An unknown name comes last, for the caller to reject."""
    rest, found = normalize_name(input_text[:MAX_INPUT_LENGTH]), []
    if rest in ("none", "nobody") or EVERYONE.fullmatch(rest):
        return []
    while rest:
        rest, name = extract_name(rest, lambda: names)
        found.append(name or re.split(r",| and ", rest)[0])
        rest = re.sub(r"^(?:[,;&] ?|and )+|(?:[,;&]| and| &)+$", "", rest) if name else ""
    if not found or len(input_text) > MAX_INPUT_LENGTH:
        raise Refusal(t"Name a few characters, as in `Aldo, Hob`, or write `none`.")
    return found


def _words_and_label(typed: str, names: NameProvider) -> tuple[str, str]:
    words, label, show = split_command_text(typed, names=names)
    if show in HIDDEN_VISIBILITIES:
        raise Refusal(t"The party can read one another's sheets, so that cannot be `{show}`.")
    return normalize_name(words), label


def _take_who(words: str, names: NameProvider) -> tuple[str, str | None]:
    rest, name = extract_name(words, names) if TWO_LETTERS.search(words) else (words, None)
    return (rest, name) if name and rest else (EVERYONE.sub("", words).strip(), None)
