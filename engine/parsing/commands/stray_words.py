"""What to say about words in a check that the grammar does not know."""

import re
from collections.abc import Collection

from engine.abilities import ABILITIES
from engine.errors import MOVE_TO_LABEL, AmbiguousInputError
from engine.messages import MessageSource
from engine.rules.difficulty import LADDER_WORDS
from engine.rules.stats import TRAINING_BONUSES
from engine.text.normalization import find_closest_match, normalize_name, quote_input
from engine.text.typos import is_keyboard_typo, is_within_one_edit

_NEEDS = "half|all|any|each"
# What people say, and how the grammar says it.
_SYNONYMS: list[tuple[str, list[str]]] = [
    (r"(?:very|really) (?:hard|difficult)", ["dc 3"]),
    (r"(?:very|really) easy", ["dc -2"]),
    (r"hard|difficult|tough", ["dc 2", "dc 1"]),
    (r"easy|simple", ["dc -1"]),
    (r"normal|medium|moderate|ordinary", ["dc 0", "dc 1"]),
    (rf"(?:needs? |must |if )?({_NEEDS})(?: must)?(?: succeeds?| pass(?:es)?)?", [r"needs \1"]),
    (r"(?:with |w/ ?)?(?:disad\w*|dis)", ["dis"]),
    (r"(?:with |w/ ?)?adv(?:antage)?", ["adv"]),
    (r"plus (\d+)", [r"+\1"]),
    (r"minus (\d+)", [r"-\1"]),
    (r"([0-6]) ?(?:/|out of|on|im|un|ib|on a d) ?6", [r"\1in6"]),
]
_OPTIONS = ("character", "opponent", "who")
_TAKE_A_NUMBER = ("dc", "target", "bonus", "score")
_LONG_WORDS = ("advantage", "disadvantage")
_KEYWORDS = (
    *LADDER_WORDS,
    *TRAINING_BONUSES,
    *_TAKE_A_NUMBER,
    *_LONG_WORDS,
    "adv",
    "dis",
    "tool",
    "carry",
    "needs",
    "rule",
    "vs",
)


def _synonym(words: str) -> tuple[str, list[str]] | None:
    """The start of `words`, if the grammar has another way to say it, and that way."""
    for pattern, meanings in _SYNONYMS:
        if found := re.match(rf"\(?(?:{pattern})\)?(?!\S)", words):
            return found[0], [found.expand(meaning) for meaning in meanings]
    return None


def stray_words(rest: str) -> AmbiguousInputError:
    """`rest` runs from the first word that is not understood."""
    first, unknown = rest.split()[0], t"I don't know what {quote_input(rest)} does here."
    name, colon, value = first.partition(":")
    if name in _OPTIONS:
        return AmbiguousInputError(
            t"I can't use {quote_input(rest)} here. Pick `{name}` from the options, if it is one.", rest
        )
    if first.rstrip(":") in _TAKE_A_NUMBER:
        said = _synonym(rest.removeprefix(first).strip())
        reason = t"`{name}` needs a whole number after it, as in `str dc 2 bonus +1`."
        return AmbiguousInputError(reason, f"{first} {said[0]}", said[1]) if said else AmbiguousInputError(reason, rest)
    if said := _synonym(rest):
        return AmbiguousInputError(unknown, *said)
    if name == "dc" and (said := _synonym(value)):
        return AmbiguousInputError(unknown, first, said[1])
    if name == "needs":
        typed = re.split("[ :]+", rest)[:2]
        meanings = [
            f"needs {word}" for word in _NEEDS.split("|") if not typed[1:] or is_within_one_edit(typed[1], word)
        ]
        return AmbiguousInputError(t"`needs` takes half, all, any or each.", " ".join(typed), meanings)
    letters = re.match(r"\W*([a-z]*)", first)
    assert letters
    meant = next((word for word in _KEYWORDS if is_keyboard_typo(letters[1], word)), None)
    if meant := meant or find_closest_match(letters[1], _KEYWORDS, 0.8):
        part = letters[1] if colon or first[-1].isdecimal() else first
        return AmbiguousInputError(t"{unknown} Did you mean {meant}?", part, [meant])
    return AmbiguousInputError(t"{unknown} A label goes after a `#`.", rest, [MOVE_TO_LABEL] if letters[1] else [])


def build_unknown_stat_error(message: MessageSource, stat: str, known_names: Collection[str]) -> AmbiguousInputError:
    """Return the error for an unknown `stat`, suggesting a known one that it misspells or starts with."""
    saves = [name for name in known_names if name.startswith("save ")]
    known_names = [*known_names, *ABILITIES, *ABILITIES.values(), *(name.removeprefix("save ") for name in saves)]
    if stat in ("save", "saves"):
        return AmbiguousInputError(message, stat, saves)
    meant = next((ability for ability in ABILITIES if is_keyboard_typo(stat, ability)), None) or find_closest_match(
        stat, known_names
    )
    starts = max(
        (name for name in map(normalize_name, known_names) if stat.startswith(f"{name} ")), key=len, default=""
    )
    if starts and len(meant or "") <= len(starts):
        return stray_words(stat.removeprefix(f"{starts} "))
    doubt = grammar_in_name(stat)
    return AmbiguousInputError(message, stat, doubt.replacements[:-1] if doubt else [meant])


def grammar_in_name(stat: str) -> AmbiguousInputError | None:
    """The question to ask, if the last words of a stat that is on no sheet were meant to change the roll.

    Its last meaning is the name as it stands, in quotes.
    """
    words = stat.split(" ")
    for rest in (" ".join(words[at:]) for at in range(1, len(words))):
        said = _synonym(rest)
        meant = [word for word in _LONG_WORDS if is_within_one_edit(rest, word)]
        meant += [word for word in ("adv", "disadv") if is_keyboard_typo(rest, word)]
        if meant := said[1] if said and said[0] == rest else meant:
            before = stat.removesuffix(rest)
            reason = t"Is {quote_input(rest)} part of the name, or meant to count?"
            return AmbiguousInputError(reason, stat, [*(before + each for each in meant), f'"{stat}"'])
    return None
