"""Generate candidate corrections for rejected notation. The caller keeps those that can be rolled."""

import re
from collections.abc import Callable, Iterator

from engine.abilities import ABILITIES_BY_NAME, ABILITY_PATTERN
from engine.dice.ranges import convert_range_to_dice
from engine.text.normalization import NUMBER_WORDS
from engine.text.typos import ADJACENT_KEYS, is_keyboard_typo, is_within_one_edit

_COUNT_PATTERN = rf"(?:\d+|{'|'.join(NUMBER_WORDS)})"
_POOL_PATTERN = r"(?P<pool>\d*d\d+)(?P<rest>(?:\s*[-+]\s*\w+)*)\s*"
_LOOKALIKE_TRANSLATION = str.maketrans("oli_=", "011++")
_KEYWORDS = ("advantage", "disadvantage", "disadv", "adv", "highest", "lowest", "explode", "reroll", *ABILITIES_BY_NAME)
_MAX_TYPO_DISTANCE = 3  # in characters after the error's offset

TextMatch = re.Match[str]


def _parse_count(word: str | None) -> int:
    """Return the value of `word`, which is digits or a number word, or 1 if it is missing."""
    return (NUMBER_WORDS.get(word) or int(word)) if word else 1


def _translate_advantage(match: TextMatch) -> list[str]:
    """Translate advantage or disadvantage into one extra die, keeping the original number. `2d20` keeps one."""
    count_text, _, sides = match["pool"].partition("d")
    option = "kl" if match["dis"] else "kh"
    if count_text in ("", "1") or match["pool"] == "2d20":
        return [f"2d{sides}{option}1{match['rest']}"]
    return [f"{int(count_text) + 1}d{sides}{option}{count_text}{match['rest']}"]


def _translate_keep_or_drop(match: TextMatch) -> list[str]:
    """Translate a phrase such as `4d6 drop lowest` into notation such as `4d6dl1`, as a list of one."""
    option_prefix = "d" if match["verb"] == "drop" else "k"
    direction = match["end"] or ("low" if option_prefix == "d" else "high")
    option = option_prefix + ("h" if direction.startswith(("high", "be", "top")) else "l")
    return [f"{match['pool']}{option}{_parse_count(match['before'] or match['after'])}{match['rest']}"]


def _translate_range(match: TextMatch) -> list[str]:
    """Translate a range such as `2-8` into dice, as a list of one. Return an empty list unless it ascends."""
    low, high = int(match[1]), int(match[2])
    if low >= high:
        return []
    dice = convert_range_to_dice(low, high)
    is_multiplied = match.string[match.end() :].lstrip().startswith(("x", "*"))
    return [f"({dice})" if is_multiplied and ("+" in dice or "-" in dice) else dice]


def _translate_strict_comparison(match: TextMatch) -> list[str]:
    """Return the exclusive, inclusive and success-counting alternatives to a `<` or `>` comparison."""
    symbol, target = match[1], int(match[2])
    exclusive_target = target + 1 if symbol == ">" else target - 1
    return [f"{symbol}={exclusive_target}", f"{symbol}={target}", f"cs{symbol}={target}"]


# Each rule is a pattern and its replacements: a list of templates, or a function of the match.
_REWRITE_RULES: list[tuple[str, list[str] | Callable[[TextMatch], list[str]]]] = [
    (
        rf"{_POOL_PATTERN}[(,]?\s*(?:(?:with|at|w/)\s*)?(?:(?P<dis>dis(?:ad\w*)?)|adv(?:antage)?)\b\)?",
        _translate_advantage,
    ),
    (
        rf"{_POOL_PATTERN},?\s*(?=drop|keep|take|pick|use|high|low|best|worst|top)(?P<verb>drop|keep|take|pick|use)?[ "
        r"-]?"
        rf"(?:the )?(?P<before>{_COUNT_PATTERN})? ?(?P<end>(?:high|low)(?:est|er)?|best|worst|better|worse|top|bottom)?"
        rf"(?: ?(?P<after>{_COUNT_PATTERN}))?\b",
        _translate_keep_or_drop,
    ),
    (rf"{_POOL_PATTERN}re-?roll(?:ing)? ?(?:ones|1'?s?)?(?!\w)", [r"\g<pool>ro1\g<rest>", r"\g<pool>rr1\g<rest>"]),
    (rf"{_POOL_PATTERN}(?:explod\w+|i?e\d*\b)", [r"\g<pool>!\g<rest>"]),
    (rf"^(.+?)\s+({_COUNT_PATTERN}) times\b", lambda match: [f"{_parse_count(match[2])}x{match[1]}"]),
    (r"^(.+?)\s+twice\b", [r"2x\1"]),
    (r"^(\d+)\s*(?:-|to)\s*(\d+)(?![\dd])", _translate_range),
    (r"^-\s*(?=\d*d)", ["", "0-"]),
    (r"^(\d+)\s*%", [r"d%<=\1"]),
    (r"d100%", ["d100"]),
    (r"(\d+)[\s-]*in[\s-]*(\d+)\s*([-+]\s*\d+)", [r"1d\2<=\1\3"]),
    (r"(?<=\d)\s*-\s*([lh])\b", [r"d\g<1>1"]),
    (r"(?<=\d)\s*r(?=\s*[<>=]*\d)", ["ro", "rr"]),
    (r"(?<=\d)\s*p(?=\d)", ["dl"]),
    (r"(?<!!)!(?=k|d[hl]|cs)", ["!!"]),
    (r"\s+!\s*(?=[^\W\d])", [" # ", "! "]),
    (r"(?:\s+|(?<=\d))d(?=\d+$)", ["dl", "+d"]),
    (r"\s*([<>])\s*(\d+)", _translate_strict_comparison),
    (r"\s*(?<![<>])==?\s*(\d+)", [r">=\1", r"<=\1"]),
    (r"\s*(?<![a-z])t(\d+)\b", [r">=\1", r"cs>=\1"]),
    (r"\s*\b(?:under|below)\s*(\d+)", [r"<=\1"]),
    (r"\s*\b(?:over|above|vs\.?|versus|against|dc|tn|target)[\s:]*(?:(?:dc|ac)[\s:]*)?(\d+)", [r">=\1"]),
    (r"\s*\b(?:plus|add|bonus:?)\s*\+?(?=\w)", ["+"]),
    (r"\s*\b(?:minus\s*|bonus:?\s*-)", ["-"]),
    (r"\s*\btimes\s*(?=\d)", ["*"]),
    (r"^(.+?)\s+(?:half|halved)$", [r"(\1)/2"]),
    (r"^(.+?)\s+doubled?$", [r"(\1)*2"]),
    (r"\s*(?:,|\band\b)\s*(?=\d*d\d)", ["; ", "+"]),
    (rf"(?<=\d)[\s_]+(?:(?:with|and) )?(\d+|\d*d(?:\d+|f)|{ABILITY_PATTERN})(?: mod(?:ifier)?| bonus)?$", [r"+\1"]),
    (r"(?<=\d)\s+([a-z][a-z ]*?)\s*(?=[-+]\s*\d)", [r" [\1] "]),
    (r"^[/!]?r(?:oll)?\s+", [""]),
]


def generate_rewrites(dice: str) -> Iterator[str]:
    """Yield rewrites of other rollers' syntax and of plain English. `dice` is lowercase, with no `#` label.

    The first value is `dice` with only its misspelt keywords corrected.
    """
    dice = re.sub(r"[a-z]{3,}", _normalize_keyword, dice)
    yield dice
    for pattern, replacements in _REWRITE_RULES:
        if match := re.search(pattern, dice):
            substitutions = replacements(match) if callable(replacements) else map(match.expand, replacements)
            yield from (dice[: match.start()] + substitution + dice[match.end() :] for substitution in substitutions)


def _normalize_keyword(match: TextMatch) -> str:
    """Return the keyword of which the matched word is a typo, or else the word unchanged."""
    input_word = match[0]
    if input_word in _KEYWORDS or input_word == "dis":
        return input_word
    similar_keywords = (
        keyword
        for keyword in _KEYWORDS
        if (is_within_one_edit(input_word, keyword) if len(keyword) > 5 else is_keyboard_typo(input_word, keyword))
    )
    return next(similar_keywords, input_word)


def generate_typo_fixes(dice: str, error_offset: int) -> Iterator[list[str]]:
    """Yield variants of `dice` with one typo near `error_offset` corrected, grouped by type, most likely first."""
    nearby_offsets = range(max(0, error_offset - 1), min(len(dice), error_offset + _MAX_TYPO_DISTANCE))
    letter_offsets = [offset for offset in nearby_offsets if not dice[offset].isdecimal() and dice[offset] != " "]
    yield [
        re.sub(
            r"(?<=[\dd])[oli]+\b|^[li](?=d)|(?<=\d)[_=]", lambda match: match[0].translate(_LOOKALIKE_TRANSLATION), dice
        )
    ]
    yield [
        dice[:offset] + dice[offset + 1 :] for offset in letter_offsets if dice[offset] == dice[offset + 1 : offset + 2]
    ]
    yield [
        dice[:offset] + dice[offset + 1] + dice[offset] + dice[offset + 2 :]
        for offset in letter_offsets
        if dice[offset : offset + 2].isalpha() and offset + 1 < len(dice)
    ]
    yield [
        dice[:offset] + key + dice[offset + 1 :]
        for offset in letter_offsets
        for key in ADJACENT_KEYS.get(dice[offset], "")
        if key in "dxkhl"
    ]
    yield [
        dice[:offset] + dice[offset + 1] + dice[offset] + dice[offset + 2 :]
        for offset in letter_offsets
        if dice[offset].isalpha() and offset + 1 < len(dice)
    ]
    yield [dice[:-1]] if len(dice) - 1 in letter_offsets else []
