"""Reads the words of a check, such as `stealth good adv # past the guard`."""

import re
from functools import lru_cache
from typing import Any, get_args

from engine.abilities import ABILITIES_BY_NAME, ABILITY_PATTERN
from engine.errors import AmbiguousInputError, Refusal
from engine.parsing.commands.command_text import HELP_IN_A_LABEL, split_command_text
from engine.parsing.commands.stray_words import stray_words
from engine.rules.difficulty import LADDER_WORDS, Difficulty, take_difficulty
from engine.rules.group_checks import GroupRequirement
from engine.rules.request_options import merge_option_values, parse_rule_name
from engine.rules.requests import CheckRequest, describe_request_field
from engine.rules.stats import TRAINING_BONUSES
from engine.text.lexer import Token, Tokens
from engine.text.normalization import normalize_name, quote_input
from engine.text.quoting import strip_quotes

Part = tuple[str, Any]
"""A field of a `CheckRequest`, and a value for it."""

_HELPS: dict[str, Part] = {
    "adv": ("edge", 1),
    "advantage": ("edge", 1),
    "tool": ("tool", 1),
    "dis": ("edge", -1),
    "disadv": ("edge", -1),
    "disadvantage": ("edge", -1),
}
_KEYWORDS: dict[str, Part] = {
    **{word: ("difficulties", Difficulty("word", steps)) for word, steps in LADDER_WORDS.items()},
    **_HELPS,
    **{word: ("training", pips) for word, pips in TRAINING_BONUSES.items()},
    "carry": ("carry", True),
}
_TAKE_A_VALUE = {"dc", "difficulty", "target", "bonus", "score", "rule", "needs", "with", "w/", "at", "plus"}
_VERSUS = {"vs", "vs.", "versus", "against"}
_OPPONENT_OPTIONS = {"their_stat", "opponent"}
_FACES = re.compile(r"1-([2-5])\b")  # how B/X prints a chance
_PLUS_ABILITY = re.compile(rf"\+ ?({ABILITY_PATTERN})\b(?: mod(?:ifier)?\b)?")
_SAVE_WORDS = (" save", " saves", " saving throw", " saving throws")


@lru_cache(maxsize=256)
def read_phrase(typed: str, also: re.Pattern[str] = HELP_IN_A_LABEL) -> CheckRequest:
    """All that the box can hold, whichever command it belongs to. A label is refused if it holds a match for `also`."""
    words, label, show = split_command_text(typed, forbidden_pattern=also)
    return CheckRequest(**_read_words(words), show=show, label=label)


@lru_cache(maxsize=512)  # labels differ far more often than the words before them
def _read_words(typed: str) -> dict[str, Any]:
    text = _PLUS_ABILITY.sub(r" plus \1", strip_quotes(normalize_name(typed)))
    tokens = Tokens(text)
    fields: dict[str, Any] = {}
    naming = "stat"  # the field that plain words go to, until something else comes between them
    while (token := tokens.next).kind != "end":
        if token.kind == "comma":
            tokens.take()
        elif _is_versus(token) and not _is_in_a_saves_name(tokens):
            if "their_stat" in fields and (token.kind == "word" or fields["their_stat"]):
                raise Refusal(t"A contest has two sides. Write `vs` once, as in `str vs 14`.")
            tokens.take()
            naming, fields["their_stat"] = "their_stat", ""
        elif part := _take_part(tokens, opposed=naming == "their_stat"):
            _add(fields, *part)
            naming = "" if "stat" in fields else "stat"
        elif naming:
            fields[naming] = f"{fields.get(naming, '')} {tokens.take_joined()}".lstrip()
        else:
            raise stray_words(tokens.rest.rstrip(" ,;"))
    return _completed(fields)


def _is_versus(token: Token) -> bool:
    return token.text in _VERSUS or (token.kind == "option" and token.text in _OPPONENT_OPTIONS)


def _is_in_a_saves_name(tokens: Tokens) -> bool:
    """`save vs poison` is one stat, but `poison save vs 14` and `save vs dex` are contests."""
    versus, after = tokens.next, tokens.all[tokens.index + 1]
    before = " ".join(["", *(token.text for token in tokens.all[: tokens.index])])
    if versus.kind != "word" or not before.endswith(_SAVE_WORDS):
        return False
    return not after.text[:1].isdecimal() and after.text not in ABILITIES_BY_NAME


def _take_part(tokens: Tokens, opposed: bool) -> Part | None:
    """None, with nothing taken, if what comes next is a plain word."""
    token = tokens.next
    if token.text in _TAKE_A_VALUE:
        start = tokens.index
        part = _take_option(tokens)
        if not part:
            tokens.seek_to(start)
        return part
    match token.kind:
        case "word" if token.text in _KEYWORDS:
            part = _KEYWORDS[token.text]
        case "number" if opposed:
            part = "their_score", token.number
        case "number" if faces := _FACES.match(tokens.text, token.start):
            raise AmbiguousInputError(
                t"Is {faces[0]} a chance in 6, or a DC and a penalty?",
                faces[0],
                [f"{faces[1]}in6", f"dc 1 -{faces[1]}"],
            )
        case "number":
            part = "difficulties", Difficulty("bare", token.number)
        case "signed":
            part = "bonus", token.number
        case "in6":
            part = "rated", ("x-in-6", int(token.text[0]))
        case "percent":
            part = "rated", ("percentage", int(token.text.rstrip(" %")))
        case _:
            return None
    tokens.take()
    return part


def _take_option(tokens: Tokens) -> Part | None:
    option = tokens.take()
    value: object = None
    match option.text:
        case "dc" | "difficulty":
            difficulty = take_difficulty(tokens)
            return ("difficulties", difficulty) if difficulty else None
        case "target":
            target = tokens.take_number()
            return None if target is None else ("difficulties", Difficulty("target", target))
        case "with" | "w/" | "at" if option.kind == tokens.next.kind == "word":
            return _HELPS.get(tokens.take().text)
        case "plus" if tokens.next.text in ABILITIES_BY_NAME:
            return "adds", ABILITIES_BY_NAME[tokens.take().text]
        case "bonus":
            value = tokens.take_number(signed=True)
        case "score":
            value = tokens.take_number()
        case "needs" if tokens.next.kind == "word" and tokens.next.text in get_args(GroupRequirement):
            value = tokens.take().text
        case "rule" if tokens.text[tokens.next.start - 1] in " :=":
            value = _take_rule(tokens)
    return None if value is None else (option.text, value)


def _take_rule(tokens: Tokens) -> str | None:
    if tokens.next.kind in ("comma", "end"):
        return None
    name = tokens.take_joined(numbers=True)
    if name in ("break", "target") and tokens.next.kind not in ("comma", "end"):
        name += " " + tokens.take_joined(numbers=True)
    return name if name == "all" else parse_rule_name(name)


def _add(fields: dict[str, Any], name: str, value: Any) -> None:
    if "their_stat" in fields and name in ("bonus", "edge", "tool", "training", "adds"):
        raise Refusal(t"After `vs`, a bonus could be either side's. Put yours before it, as in `str +2 vs 14`.")
    if "their_stat" in fields and name == "rated":
        raise Refusal(t"The other side of a contest has a score, as in `dex vs wis 12`. Or make two checks.")
    if name in ("difficulties", "adds"):
        fields[name] = (*fields.get(name, ()), value)
    elif name in ("bonus", "edge", "tool"):
        fields[name] = fields.get(name, 0) + value
    else:
        fields[name] = merge_option_values(describe_request_field(name), fields.get(name), value)


def _completed(fields: dict[str, Any]) -> dict[str, Any]:
    if "rated" in fields:
        fields.setdefault("stat", "chance")
    if "stat" not in fields:
        raise Refusal(t"Name an ability, skill or save, as in `str`, `stealth dc 2` or `save poison`.")
    if fields.get("their_stat") == "":
        del fields["their_stat"]
        if "their_score" not in fields:
            raise Refusal(t"Say what it is against, as in `str vs 14` or `dex vs wis 12`.")
    fields["stat"] = _stat_alone(fields["stat"])
    return fields


def _stat_alone(words: str) -> str:
    """An ability is one word, so what follows it is not part of its name."""
    first, _, rest = words.partition(" ")
    if first not in ABILITIES_BY_NAME:
        return words
    if rest not in ("", "check", "roll", "test"):
        raise stray_words(rest)
    return ABILITIES_BY_NAME[first]


def validate_new_skill_name(name: str) -> None:
    """Raise `Refusal` if `/check` would not parse `name` as a plain skill name.

    Use it only for a name that is new to a sheet, because later releases may reserve more words.
    """
    try:
        is_usable = normalize_name(name) not in ABILITIES_BY_NAME and read_phrase(name) == CheckRequest(
            normalize_name(name)
        )
    except Refusal:
        is_usable = False
    if not is_usable:
        raise Refusal(
            t"A skill cannot be called {quote_input(name)}: /check would read part of that as something else."
        )
