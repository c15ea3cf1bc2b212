"""Odds given as weights or chances, turned into the numbers on one die."""

import re
from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate, pairwise
from math import lcm

from engine.errors import Refusal
from engine.importers.tables.numbers import Numbers, unformatted
from engine.tables.table import MAX_RESULT_COUNT
from engine.text.normalization import quote_input

_WEIGHT = re.compile(r"(\d{1,6}(?:\.\d{1,4})?|\.\d{1,4})(?: ?(%)|(?:/|[- ]in[- ])([1-9]\d{0,3}))?")


def numbers_for(weights: Sequence[tuple[int, str]]) -> list[Numbers]:
    """From each entry's line, and its weight: `3`, `0.25`, `25%`, `1/6` or `1 in 6`."""
    shares, wholes = [], set()
    for line, weight in weights:
        match = _WEIGHT.fullmatch(re.sub(r",(?=\d\d?\b)", ".", unformatted(weight).lower()))
        if not match or not Fraction(match[1]):
            raise Refusal(t"Line {line}: {quote_input(weight)} is not a weight. Write a number above 0, such as `3`.")
        whole = 100 if match[2] else int(match[3] or 1)
        shares.append(Fraction(match[1]) / whole)
        wholes.add(whole)
    if wholes != {1} and sum(shares) != 1:
        raise Refusal(t"The chances add up to {float(100 * sum(shares)):g}%, not 100%. Mend them, or number the rows.")
    scale = lcm(*wholes, *(share.denominator for share in shares))
    if sum(shares) * scale > MAX_RESULT_COUNT:
        raise Refusal(t"Those weights need a die with more than {MAX_RESULT_COUNT:,} results. Use smaller, whole ones.")
    ends = accumulate((int(share * scale) for share in shares), initial=0)
    return [Numbers(before + 1, end) for before, end in pairwise(ends)]
