"""Normalize, compare, truncate and quote user input."""

import re
import unicodedata
from bisect import bisect
from collections.abc import Iterable
from difflib import SequenceMatcher

from engine.messages import Message, MessageSource

_ORDERED_NUMBER_WORDS = (
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
)
NUMBER_WORDS = {word: number for number, word in enumerate(_ORDERED_NUMBER_WORDS, 1)}

_DASHES = "‐‑‒–—―−﹣"
_PUNCTUATION_TRANSLATION = str.maketrans(
    dict.fromkeys(_DASHES, "-") | dict.fromkeys("‘’‛ʼ´", "'") | dict.fromkeys("“”„", '"')
)
_OFFSET_PRESERVING_TRANSLATION = (
    {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}  # full-width
    | dict.fromkeys([0xA0, 0x202F, 0x3000, *range(0x2000, 0x200C)], ord(" "))
    | dict.fromkeys(map(ord, _DASHES), ord("-"))
    # The dotted and dotless i would otherwise change length, or match an i, when case is ignored.
    | {ord(unicode_char): ord(ascii_char) for unicode_char, ascii_char in zip("×÷İıſ", "x/Iis", strict=True)}
)
# Zero-width spaces, and the controls that would make a line read backwards.
_INVISIBLE_PATTERN = re.compile("[\u200b\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
# NFKC sorts a run of accents in quadratic time. This finds 40 characters that could all be accents, if more follow.
# The two half-width voicing marks are the only accents that count as letters.
_POSSIBLE_ACCENT_PATTERN = r"(?:[^\w\x00-\x7f]|[\uff9e\uff9f])"
_LONG_ACCENT_RUN_PATTERN = re.compile(rf"({_POSSIBLE_ACCENT_PATTERN}{{40}})(?={_POSSIBLE_ACCENT_PATTERN})")
_WHITESPACE_PATTERN = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
# Comparing two names can take cubic time, so both the number and the length of compared names are limited.
_MAX_COMPARISON_COUNT = 6
_MAX_COMPARED_LENGTH = 60
_SHORTLIST_RADIUS = 25


def normalize_unicode(text: str) -> str:
    """Return `text` in NFKC form, with ASCII dashes and quotes, and without invisible characters."""
    if text.isascii():
        return text
    chunks = _LONG_ACCENT_RUN_PATTERN.split(_INVISIBLE_PATTERN.sub("", text).translate(_PUNCTUATION_TRANSLATION))
    return "".join([unicodedata.normalize("NFKC", chunk) for chunk in chunks])


def normalize_preserving_offsets(text: str) -> str:
    """Return `text` with ASCII digits, dashes and spaces, mapped one to one so that offsets stay valid."""
    return text if text.isascii() else text.translate(_OFFSET_PRESERVING_TRANSLATION)


def collapse_whitespace(text: str) -> str:
    """Return `text` stripped, with each run of whitespace or control characters replaced by one space.

    Zero-width and bidirectional control characters are removed.
    """
    if text.isprintable() and "  " not in text:
        return text.strip()
    return _WHITESPACE_PATTERN.sub(" ", _INVISIBLE_PATTERN.sub("", text)).strip()


def normalize_name(name: str) -> str:
    """Return a comparison key for `name` that ignores case, extra whitespace and style of apostrophe."""
    return collapse_whitespace(normalize_unicode(name)).casefold()


def get_utf16_length(text: str) -> int:
    """Return the length of `text` in UTF-16 code units, which Discord may count. It is never below `len(text)`."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le")) // 2


def truncate_text(text: str, max_length: int) -> str:
    """Return `text` limited to `max_length` characters, ending in an ellipsis if it was truncated."""
    return text if len(text) <= max_length else text[: max_length - 1] + "…"


def quote_input(text: str) -> str:
    """Return `text` on one line, truncated and in single quotes, for use in an error message."""
    return f"'{truncate_text(collapse_whitespace(text), 40)}'"


def find_closest_match(query: str, candidates: Iterable[str], min_similarity: float = 0.75) -> str | None:
    """Return the candidate most similar to `query`, or None if no similarity ratio reaches `min_similarity`."""
    normalized_query = normalize_name(query)[:_MAX_COMPARED_LENGTH]
    names_by_key = {
        normalize_name(name)[:_MAX_COMPARED_LENGTH]: name
        for name in _select_shortlist(normalized_query, list(candidates))
    }
    matcher = SequenceMatcher(b=normalized_query)
    upper_bounds = []  # the highest ratio that each name could reach, from its letter counts alone
    for name in names_by_key:
        matcher.set_seq1(name)
        if matcher.real_quick_ratio() >= min_similarity:
            upper_bounds.append((matcher.quick_ratio(), name))
    best = (min_similarity, "")
    for upper_bound, name in sorted(upper_bounds, reverse=True)[:_MAX_COMPARISON_COUNT]:
        if (upper_bound, name) > best:
            matcher.set_seq1(name)
            best = max(best, (matcher.ratio(), name))
    return names_by_key.get(best[1])


def _select_shortlist(query: str, names: list[str]) -> list[str]:
    """Reduce a long list of `names` to those whose prefix or suffix sorts nearest to that of `query`.

    A single typo leaves either the prefix or the suffix unchanged.
    """
    if len(names) <= 4 * _SHORTLIST_RADIUS:
        return names
    names_by_key = {name.casefold(): name for name in names}
    prefix_matches = _get_sorted_neighbours(query, sorted(names_by_key))
    suffix_matches = _get_sorted_neighbours(query[::-1], sorted([name[::-1] for name in names_by_key]))
    return [names_by_key[name] for name in prefix_matches] + [names_by_key[name[::-1]] for name in suffix_matches]


def _get_sorted_neighbours(word: str, sorted_words: list[str]) -> list[str]:
    """Return up to `_SHORTLIST_RADIUS` of `sorted_words` on each side of the index at which `word` would sort."""
    index = bisect(sorted_words, word)
    return sorted_words[max(0, index - _SHORTLIST_RADIUS) : index + _SHORTLIST_RADIUS]


def format_value_clause(value: object) -> str:
    """Return " is " and the quoted `value`, to follow a field's name in an error, or "" if `value` is not a scalar."""
    return f" is {quote_input(str(value))}" if isinstance(value, str | int | float) else ""


def format_suggestion(query: str, candidates: Iterable[str], fallback: MessageSource = t"") -> Message:
    """Return "Did you mean ...?" for the candidate closest to `query`, or `fallback` if none is close."""
    match = find_closest_match(query, candidates)
    return Message(t"Did you mean {match}?" if match else fallback)


def format_count(count: int, noun: str, plural: str = "") -> str:
    """Return `count` followed by `noun`, pluralized unless `count` is 1. `plural` overrides adding an "s"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def add_indefinite_article(noun: str) -> str:
    """Return `noun` prefixed with "an" if it starts with a vowel letter, or else with "a"."""
    return f"{'an' if noun.lower().startswith(tuple('aeiou')) else 'a'} {noun}"
