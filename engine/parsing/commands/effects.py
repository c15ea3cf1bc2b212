"""Reads /effect, such as `goblins 1-4 asleep`, `Aldo, Bree blessed 6 turns` or `end blessed`."""

import re
from typing import Literal, NamedTuple

from engine.errors import AmbiguousInputError, Refusal, UnknownNameError
from engine.packs.schema.combat import FightRules
from engine.packs.schema.values import validate_name
from engine.parsing.commands.command_text import split_command_text
from engine.parsing.commands.names import NameProvider, detect_misspelt_name, extract_name
from engine.rules.request_options import HIDDEN_VISIBILITIES
from engine.text.normalization import normalize_name, quote_input

LONGEST = 999
DEAD_EFFECT_NAME = "dead"  # by any of its names. It is no effect, and the way to rule it depends on who died
_HOW = t"Write who and what, as in `goblins 1-4 asleep`, `Aldo blessed 6 turns` or `end blessed`."
_END = re.compile(r"^(?:end|remove|clear)\b ?")
_DURATION = re.compile(r"(?:^|,? )(?:for )?(?P<number>\d{1,6}|an?|one) ?(?P<unit>round|rd|turn)s?\b")
_FILLER = re.compile(r"^(?:(?:,|and\b|is\b|are\b|on\b|from\b) ?)+|(?: ?(?:,|\band|\bon|\bfrom))+$")
_VERB = re.compile(r"^(?:(?:ha(?:s|ve)|been|was|were|now|all|falls?|fell|gets?|becomes?|go(?:es)?) )+")
_NEGATED = re.compile(
    r"^(?:(?:not|no longer|no more|no|(?:is|are)n['’]?t|end|remove|clear|stops?|loses?|cured(?: of)?) |[-−–] ?)"
    r"| (?:off|over|ends|ended|removed|cured|gone|wears off|no longer|no more)$"
)


class EffectRequest(NamedTuple):
    """A parsed `/effect`."""

    target_names: list[str]  # known names, folded
    name: str | None  # None: whatever they have, which is only for ending
    is_removal: bool = False
    duration: int | None = None
    unit: Literal["round", "turn"] = "round"


def parse_effect(input_text: str, names: NameProvider, rules: FightRules) -> EffectRequest:
    """Parse the targets, effect name and duration of `/effect`. Raise `Refusal` if they are invalid."""
    text, label, show = split_command_text(input_text, names=names)
    if label or show in HIDDEN_VISIBILITIES:
        raise Refusal(t"An effect is shown to the table, and takes no label. {_HOW}")
    text, ends = _END.subn("", normalize_name(text))
    duration = _DURATION.search(text)
    if duration:
        text = text[: duration.start()] + text[duration.end() :]
    who, known = [], list(names())
    while True:
        text, name = extract_name(_FILLER.sub("", text.strip()), lambda: known)
        if not name:
            break
        who.append(name)
    if not (who and text) and not (ends and (who or text)):
        raise Refusal(_HOW) if who else detect_misspelt_name(text, names) or UnknownNameError(_HOW, text)
    if dice := re.search(r"\b\d*d\d+\S*", text):
        raise Refusal(t"Roll how long first, with `/roll {dice[0]}`. Then give that number, as in `6 turns`.")
    if re.search(r"\d|\b(?:round|turn|minute|hour|day)s?\b", text):
        raise Refusal(
            t"I cannot tell how long {quote_input(text)} is. Give a number of rounds or turns, as in `6 turns`."
        )
    effect, over = _effect_meant(text, rules, ending=bool(ends)) if text else (None, True)
    request = EffectRequest(who, effect, over)
    if not duration:
        return request
    left = int(duration["number"]) if duration["number"].isdecimal() else 1
    if over or not 1 <= left <= LONGEST:
        raise Refusal(t"An effect lasts 1 to {LONGEST} rounds or turns, and ends at once. {_HOW}")
    return request._replace(duration=left, unit="turn" if duration["unit"] == "turn" else "round")


def _effect_meant(typed: str, rules: FightRules, *, ending: bool) -> tuple[str, bool]:
    """Its name, and whether it ends. Words that only look as if they stop someone acting are not kept as a note."""
    known = {normalize_name(name): normalize_name(name) for name in (*rules.helpless, *rules.gone)}
    known |= {normalize_name(word): normalize_name(name) for name, words in rules.also_called.items() for word in words}
    ended = {normalize_name(word): normalize_name(name) for name, words in rules.ended_by.items() for word in words}
    text, negations = _VERB.sub("", typed).rstrip(".!"), 0
    if text not in known and text not in ended:
        text, negations = _NEGATED.subn("", text)
    if negations + ending + (text in ended) > 1:
        raise Refusal(t"I cannot tell whether {quote_input(typed)} begins or ends. {_HOW}")
    if text in ended:
        return ended[text], True
    if negations or ending or text in known:
        return known.get(text) or validate_name(text), bool(negations or ending)
    words = re.split(r"[ ,]+", text)
    if words[-1] in map(normalize_name, rules.dead):
        return DEAD_EFFECT_NAME, False
    if word := next((each for each in words if each in known or each in ended), None):
        how = t"Write `{word}` alone, or for a mere note, join the words with hyphens."
        raise AmbiguousInputError(t"{quote_input(typed)} would not change who can act. {how}", typed, [word])
    return validate_name(text), False
