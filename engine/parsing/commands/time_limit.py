"""Reads the time that a call allows, as in `dex 24h`, `dex within 2 days` or `dex 1h30m`."""

import re

from engine.errors import Refusal
from engine.text.normalization import collapse_whitespace, normalize_preserving_offsets, quote_input

MOST_DAYS = 30
_SECONDS = {"m": 60, "h": 60 * 60, "d": 24 * 60 * 60, "w": 7 * 24 * 60 * 60}
_PART = r"(\d{1,5}) ?(min(?:ute)?s?|h(?:ou)?rs?|days?|weeks?|(?<=\d)[mhw]|(?<=\d)d(?!\d))"
_LIMIT = re.compile(rf"(?<![^\s,])(?:(?:within|in|deadline ?[:=]?) ?)?{_PART}(?: ?{_PART})?(?![^\s,;])", re.I)


def take_time_limit(typed: str) -> tuple[str, int | None]:
    """The rest of the text, and the seconds."""
    words = normalize_preserving_offsets(typed).partition("#")[0]
    found = list(_LIMIT.finditer(words))
    if not found:
        return typed, None
    limit, *others = found
    if others:
        raise Refusal(t"You gave two deadlines, {quote_input(limit[0])} and {quote_input(others[0][0])}. Give one.")
    if limit[0][0].isdigit() and (before := re.search(r"\d{1,5},$", words[: limit.start()])):
        raise Refusal(
            t"{quote_input(before[0] + limit[0])} could be one number or two. "
            t"Write a deadline in whole numbers, as in `1h30m`, with a space before it."
        )
    seconds = sum(int(number) * _SECONDS[unit[0]] for number, unit in re.findall(_PART, limit[0].lower()))
    if not 0 < seconds <= MOST_DAYS * _SECONDS["d"]:
        raise Refusal(t"A deadline is from 1 minute to {MOST_DAYS} days away, not {quote_input(limit[0])}.")
    return collapse_whitespace(f"{typed[: limit.start()]} {typed[limit.end() :]}"), seconds
