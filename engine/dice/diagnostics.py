"""Distinguish a label from words intended to change a roll, and explain ambiguous notation."""

import re

from engine.abilities import ABILITIES_BY_NAME, ABILITY_PATTERN
from engine.messages import MessageSource
from engine.text.normalization import normalize_unicode, quote_input
from engine.text.typos import is_keyboard_typo, is_within_one_edit

_ADVANTAGE_PATTERN = r"\b(?:dis)?adv(?:antage)?\b|^dis$"
_POOL_OPTION_PATTERN = r"\b(?:drop|keep) (?:the )?(?:low|high|best|worst|one|two|three)|\bre-?roll|\bexplod"
_ARITHMETIC_PATTERN = r"[\d+*/<>=%➕➖➗✖]|^[-!(),]|\s-\S|\b(?:plus|minus|times|twice)\b|^(?:half|halved|doubled?)$"
_LONE_TERM_PATTERN = rf"^(?:(?:{ABILITY_PATTERN})(?: mod(?:ifier)?| bonus)?|df|[a-z])$"
_ROLL_INSTRUCTION_PATTERN = re.compile(
    "|".join((_ADVANTAGE_PATTERN, _POOL_OPTION_PATTERN, _ARITHMETIC_PATTERN, _LONE_TERM_PATTERN))
)

_LONG_KEYWORDS = ("advantage", "disadvantage", "highest", "lowest", "explode", "exploding", "reroll")
_POSSIBLE_INSTRUCTION_PATTERN = re.compile(
    r"\b(?:dis|disad\w*|best|worst|thrice)\b"
    r"|\b(?:take|keep|drop|pick|use)[ -]?(?:the )?(?:high|low|top|bottom|best|worst|better|worse)"
    r"|^(?:(?:high|low)(?:er)?|m(?:ax|in)(?:imum)?(?: [a-z])?|[kd][hl]|[hl][kd]|r[or]|cs|ie)$"
    rf"|\b(?:add|with|and) (?:my )?(?:{ABILITY_PATTERN})(?: mod(?:ifier)?| bonus)?$"
)
_COMMON_WORDS = {
    "ad",
    "die",
    "did",
    "in",
    "is",
    "on",
    "explore",
    "exploring",
}  # each is one typo away from a keyword, but far more likely to be intended as written
_UNIT_PATTERN = re.compile(r"(?:[gscepxh]p|ft)\b")


def is_roll_instruction(text: str) -> bool:
    """Return whether `text`, which follows a roll, looks like an attempt to change that roll.

    Logged rolls are parsed through this function, so its behaviour must not change.
    """
    return bool(_ROLL_INSTRUCTION_PATTERN.search(normalize_unicode(text)))


def is_possible_roll_instruction(text: str) -> bool:
    """Return whether `text` is a roll instruction, a synonym of one or a typo of one. For new input only."""
    words = re.findall(r"[a-z]+", text)
    uncommon_words = [word for word in words if word not in _COMMON_WORDS]
    if is_roll_instruction(" ".join(words)) or _POSSIBLE_INSTRUCTION_PATTERN.search(" ".join(words)):
        return True
    short_keywords = (*ABILITIES_BY_NAME, "dis", "adv", "disadv") if len(words) == 1 else ("adv", "disadv")
    has_typo = any(is_keyboard_typo(input_word, keyword) for input_word in uncommon_words for keyword in short_keywords)
    return has_typo or any(
        is_within_one_edit(input_word, keyword) for input_word in uncommon_words for keyword in _LONG_KEYWORDS
    )


def is_possible_notation_suffix(dice: str, suffix: str) -> bool:
    """Return whether `suffix`, attached to `dice`, could be part of the notation. The `gp` of `3d6x10gp` is not."""
    if dice[-1] in "])" or not (suffix[0].isascii() or suffix[0].isalpha()):
        return False
    return not (_UNIT_PATTERN.match(suffix) and re.search(r"[-+*/x]\s*[\d,]+$", dice))


def explain_ambiguous_label(text: str) -> MessageSource:
    """Return the error message for `text`, which is neither notation nor clearly a label."""
    if text[0] == ")":
        return t"This bracket closes one that was never opened. Take it out, or add an opening one."
    if re.match(r"[.,]\d+(?![\d\s]*d)", text):
        return t"Numbers are whole. For one and a half times, multiply by 3 and divide by 2, as in `1d6*3/2`."
    return t"{quote_input(text)} may have been meant to count, so I have not taken it for a label."


def explain_ambiguous_comparison(dice: str, symbol: str, target: int) -> MessageSource:
    """Return the error message that lists the alternatives to comparing `dice` by `<`, `>`, `=` or `==`."""
    # Only dice can be counted, so after arithmetic the count is shown on an example.
    pool = dice if re.fullmatch(r"\d*d\d+", dice) else "8d6"
    if symbol[0] == "=":
        return t"For the total, write `{dice}>={target}` or `{dice}<={target}`. To count dice: `8d6cs=6`."
    exclusive_target = target + 1 if symbol == ">" else target - 1
    message = (
        t"Rollers disagree about a bare {quote_input(symbol)}. "
        t"For the total, write `{dice}{symbol}={exclusive_target}` or "
    )
    message += t"`{dice}{symbol}={target}`."
    if pool != dice or 1 <= target <= int(pool.partition("d")[2]):
        message += t" To count dice: `{pool}cs{symbol}={target if pool == dice else 5}`."
    single_die_match = re.fullmatch(r"1?d(\d+)", dice)
    return (
        t"{message} For a chance, write `{target}in{single_die_match[1]}`."
        if single_die_match and symbol == "<"
        else message
    )
