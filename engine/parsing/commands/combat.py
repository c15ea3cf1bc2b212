"""Parse fight-related input, other than foes and their names."""

import re
from typing import NamedTuple

from engine.errors import Refusal
from engine.packs.schema.combat import MoraleRules
from engine.parsing.commands.command_text import split_command_text
from engine.rules.request_options import Visibility
from engine.text.normalization import normalize_name, quote_input

PARTY_PHRASES = ("party", "the party")

_FIGHT_MORALE_MESSAGE = (
    t"In a fight, Foes attack checks morale when it is due. The GM's Foes button has each score and result."
)
_MORALE_PATTERN = re.compile(r"(?:ml ?)?(?P<score>\d\d?)(?: ?(?P<modifier>[-+] ?\d))?")
_INLINE_WHO_PATTERN = re.compile(r"(?:\bwho[: ]\s*(?P<who>[^#]+?)|\b(?P<foes>foes))\s*(?=#|$)", re.I)
_FIGHT_ODDS_PATTERN = re.compile(r"fight\b[: ]*(.*)", re.I | re.S)


class MoraleRequest(NamedTuple):
    """A parsed request for a morale check."""

    score: int
    modifier: int
    label: str
    visibility: Visibility | None


def parse_morale(input_text: str, rules: MoraleRules) -> MoraleRequest:
    """Parse a morale score and optional modifier. Raise `Refusal` if it is out of range or blind."""
    text, label, visibility = split_command_text(input_text)
    match = _MORALE_PATTERN.fullmatch(normalize_name(text))
    if not match or not rules.never_fights <= int(match["score"]) <= rules.never_breaks:
        score_range = f"{rules.never_fights} to {rules.never_breaks}"
        hint = _FIGHT_MORALE_MESSAGE if not match and text[:1].isalpha() else t"A modifier may follow, as in `7 -1`."
        raise Refusal(t"A morale score is {score_range}, not {quote_input(text)}. {hint}")
    if visibility == "blind":
        raise Refusal(t"A morale check can be `secret` or `public`, but not `blind`.")
    return MoraleRequest(int(match["score"]), int((match["modifier"] or "0").replace(" ", "")), label, visibility)


def extract_call_targets(input_text: str) -> tuple[str, str | None]:
    """Split a trailing `foes` or `who: goblins` from `/call` text. Return the rest, and the targets or None."""
    match = _INLINE_WHO_PATTERN.search(input_text.partition("#")[0])
    if not match:
        return input_text, None
    return input_text.replace(match[0], " ", 1), match["who"] or match["foes"]


def extract_odds_foes(input_text: str) -> str | None:
    """Return the text after `fight` in an `/odds` query, or None if the query is not about a fight."""
    match = _FIGHT_ODDS_PATTERN.fullmatch(input_text.strip())
    return match[1] if match else None


def is_effect_list_request(input_text: str) -> bool:
    """Return whether `input_text` asks to list the current effects."""
    return normalize_name(input_text) == "show"
