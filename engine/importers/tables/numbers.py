"""The numbers that say when an entry comes up: `4`, `1-3`, `1, 2`, `96-00`, `12+`, `2 or less`."""

import re
from collections.abc import Sequence
from itertools import pairwise, product
from typing import NamedTuple

from engine.text.normalization import normalize_preserving_offsets

_NUMBERS = (
    r"[#(\[]?(?:(?P<bound><=?|>=?|≤|≥|up to) ?)?(?P<low>[-+]?\d{1,9})(?:\.0{1,2}(?!\d))?"
    r"(?:(?P<dash> ?(?:--?|to|\.{2,3}|~) ?)(?P<high>[-+]?\d{1,9})%?"
    r"|(?P<listed>(?:(?:, ?| or | & )\d{1,9}){1,20})"
    r"|(?P<or_more> ?\+| (?:or|and) (?:more|higher|above|greater|over|up))"
    r"|(?P<or_less>-| (?:or|and) (?:less|lower|below|under|fewer)))?"
)
_WHOLE = re.compile(rf"{_NUMBERS}[.:)\]]?", re.I)
_LEADING = re.compile(rf"{_NUMBERS}(?P<mark> ?(?:[)\]][:.]?|:) ?|\.(?!\d) ?| [-=] |-(?=[a-z])| |$)", re.I)
_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])"
_DATE = re.compile(rf"\d\d?[-/.] ?{_MONTH}\b|{_MONTH}[-/ ]\d\d?\b|\d{{4}}([-/])\d\d?\1\d|\d\d?([-/.])\d\d?\2\d\d", re.I)
_FIGURES = re.compile(r"[-+.]?\d[-\d.,/: ]*%?|\d+[- ]in[- ]\d+")
_TWO_DICE = re.compile(r"([1-9]) ?[-,./: ] ?([1-9])")
_FORMATTED = re.compile(r"""(?:'|=")?(.*?)"?""")
_EXPONENT = re.compile(r"-?\d(?:[.,]\d+)?[eE][-+]\d\d?")
_LONGEST = 100


class Numbers(NamedTuple):
    low: int
    high: int
    or_less: bool = False
    or_more: bool = False


class Numbered(NamedTuple):
    """A line that starts with numbers."""

    numbers: Numbers
    mark: str  # between the numbers and the text. Empty for a space
    text: str


def read_numbers(cell: str) -> Numbers | None:
    match = _WHOLE.fullmatch(unformatted(cell))
    return _numbers(match) if match else None


def read_numbered(line: str, *, dash_ends_numbers: bool = False) -> Numbered | None:
    """`3 - 4 cats` is a range, unless the other lines show that a dash ends the numbers."""
    match = _LEADING.match(normalize_preserving_offsets(line))
    if not match:
        return None
    if dash_ends_numbers and match["dash"] == " - " and match["mark"] in (" ", ""):
        return Numbered(Numbers(int(match["low"]), int(match["low"])), "-", line[match.start("high") :])
    numbers = _numbers(match)
    return Numbered(numbers, match["mark"].strip(), line[match.end() :]) if numbers else None


def read_column(cells: Sequence[str]) -> list[Numbers | None]:
    cells = [unformatted(cell) for cell in cells]
    if sum(cell.endswith((",0", ",00")) for cell in cells) > 1:  # a decimal comma. One alone is `9,0` on a d10
        cells = [cell.replace(",", ".") for cell in cells]
    pairs = [(int(match[1]), int(match[2])) for cell in cells if (match := _TWO_DICE.fullmatch(cell))]
    if len(pairs) == len(cells) and (numbers := tens_and_units(pairs)):
        return list(numbers)
    return [read_numbers(cell) for cell in cells]


def tens_and_units(pairs: Sequence[tuple[int, int]]) -> list[Numbers] | None:
    """11, 12 and so on, if the pairs are every throw of two dice."""
    tens, units = max(pairs, default=(0, 0))
    if not (2 <= tens <= 9 and 2 <= units <= 9):
        return None
    if sorted(pairs) != list(product(range(1, tens + 1), range(1, units + 1))):
        return None
    return [Numbers(10 * first + second, 10 * first + second) for first, second in pairs]


def is_date(text: str) -> bool:
    """Whether it starts with what a spreadsheet makes of `1-3`."""
    return bool(_DATE.match(text))


def is_figure(cell: str) -> bool:
    """Whether a cell holds numbers of any sort, and not words."""
    plain = unformatted(cell)
    return bool(_FIGURES.fullmatch(plain) or _WHOLE.fullmatch(plain) or (is_date(plain) and len(plain) < 20))


def follows(before: Numbers, after: Numbers) -> bool:
    """On a d66, 21 follows 16, and on a d10, 0 follows 9."""
    last = before.high
    if after.low == last + 1 or (last, after.low) == (9, 0):
        return True
    next_ten, next_hundred = last // 10 * 10 + 11, last // 100 * 100 + 111
    return last > 11 and last % 10 in (4, 6, 8) and after.low in (next_ten, next_hundred)


def in_sequence(numbers: Sequence[Numbers]) -> bool:
    """Whether they leave no gap and do not overlap, in whatever order they come."""
    return len(numbers) > 1 and all(follows(before, after) for before, after in pairwise(sorted(numbers)))


def has_range(numbers: Sequence[Numbers]) -> bool:
    return any(each.low != each.high for each in numbers)


def unformatted(cell: str) -> str:
    """Without what a spreadsheet adds to numbers: `'1-3`, `="1-3"` or `3.0E+00`."""
    match = _FORMATTED.fullmatch(normalize_preserving_offsets(cell).strip()) if len(cell) <= _LONGEST else None
    plain = match[1] if match else ""
    return f"{float(plain.replace(',', '.')):.12g}" if _EXPONENT.fullmatch(plain) else plain


def _numbers(match: re.Match[str]) -> Numbers | None:
    first, *listed = [match["low"], *re.findall(r"\d+", match["listed"] or "")]
    last = match["high"] or (listed[-1] if listed else first)
    low, high = int(first), int(last)
    if last in ("00", "000"):  # as percentile dice show 100
        high = 10 ** len(last)
        low = low if match["high"] or listed else high
    elif last == "0" and low > 0:  # and a d10 shows 10
        high = low // 10 * 10 + 10
    if listed and (high - low != len(listed) or any(int(each) != n for n, each in enumerate(listed[:-1], low + 1))):
        return None
    bound = (match["bound"] or "").lower()
    step = {"<": -1, ">": 1}.get(bound, 0)
    or_less = bound in ("<", "<=", "≤", "up to") or bool(match["or_less"])
    or_more = bound in (">", ">=", "≥") or bool(match["or_more"])
    return Numbers(low + step, high + step, or_less, or_more)
