"""Fits dice to a draft. The numbers decide, and dice that disagree with them are asked about."""

import re
from collections.abc import Sequence
from contextlib import suppress

from engine.dice.ranges import format_single_die
from engine.errors import Refusal
from engine.importers.tables.draft import FOR_A_PLAIN_LIST, Draft, ask_for_dice
from engine.importers.tables.headings import dice_in, dice_of_titles
from engine.importers.tables.numbers import Numbers
from engine.tables.rolling import TableEntry
from engine.tables.table import (
    LADDER_KEYWORD,
    PLUS_MODIFIER_SUFFIX,
    format_range,
    list_possible_results,
    validate_table_dice,
)
from engine.text.normalization import normalize_name

_COMMON_SIDES = (3, 4, 6, 8, 10, 12, 20)
_MOST_MENTIONS = 5
_PLUS_MODIFIER = re.compile(r" ?\+ ?mod(?:ifier)?s?$")
_DIGIT_DICE = re.compile(r"1?d([2-9]{2,3})")


def fit(draft: Draft, titles: Sequence[str]) -> tuple[str, list[TableEntry]]:
    """The dice, or `ladder`, and the entries."""
    stated = draft.dice or dice_of_titles(titles)
    dice, modified = _PLUS_MODIFIER.subn("", normalize_name(stated or ""))
    if draft.numbers is None:
        return _one_each(draft.texts, dice or format_single_die(len(draft.texts)))
    numbers = _tidied(draft.numbers)
    if dice:
        dice = _as_numbered(dice, numbers)
        _check(dice, numbers, modified=bool(modified))
    else:
        dice = _mentioned(titles, numbers) or dice_for(numbers) or _ask(numbers)
    results = _results(dice)
    return dice, [
        TableEntry(
            min(each.low, results[0]) if each.or_less else each.low,
            max(each.high, results[-1]) if each.or_more else each.high,
            text,
        )
        for each, text in zip(numbers, draft.texts, strict=True)
    ]


def dice_for(numbers: Sequence[Numbers]) -> str | None:
    """The only usual dice that give these numbers."""
    low, high = _ends(numbers)
    open_ended = any(each.or_less or each.or_more for each in numbers)
    if low in (11, 111) and len(str(high)) == len(str(low)) and set(str(high)) <= set("3468"):
        return _digit_dice(str(high))
    if low == 1 and not open_ended:
        return format_single_die(high)
    if low == 0 and high + 1 in (*_COMMON_SIDES, 100) and not open_ended:
        return f"1d{high + 1}-1"
    if low in (2, 3, 4) and high % low == 0 and high // low in _COMMON_SIDES and (low, high) != (2, 20):
        return f"{low}d{high // low}"
    return None


def suits(dice: str, numbers: Sequence[Numbers]) -> bool:
    """Whether the dice run from the first of the numbers to the last."""
    if not numbers:
        return False
    with suppress(Refusal):
        _check(_as_numbered(_PLUS_MODIFIER.sub("", normalize_name(dice)), numbers), _tidied(numbers), modified=False)
        return True
    return False


def count_of_results(dice: str | None) -> int:
    return len(_results(_PLUS_MODIFIER.sub("", normalize_name(dice)))) if dice else 0


def _results(dice: str) -> tuple[int, ...]:
    return list_possible_results(dice, dice == LADDER_KEYWORD)


def _ends(numbers: Sequence[Numbers]) -> tuple[int, int]:
    return min(min(each.low, each.high) for each in numbers), max(max(each.low, each.high) for each in numbers)


def _tidied(numbers: Sequence[Numbers]) -> list[Numbers]:
    tidied = list(numbers)
    if tidied[-1] == Numbers(0, 0) and tidied[-2:-1] and tidied[-2].high == 9:  # a d10's last face
        tidied[-1] = Numbers(10, 10)
    if sum(each.or_less for each in tidied) > 1:  # in `1- rats` and `2- bats`, the dash is only punctuation
        tidied = [each._replace(or_less=False) for each in tidied]
    return tidied


def _digit_dice(sides: str) -> str:
    """A die for each digit, as d66 is."""
    if sides == "66":
        return "d66"
    places = ("*100", "*10", "")[-len(sides) :]
    return "+".join(f"1d{die}{place}" for die, place in zip(sides, places, strict=True))


def _as_numbered(dice: str, numbers: Sequence[Numbers]) -> str:
    """`d666` over numbers that start at 111 is three dice."""
    match = _DIGIT_DICE.fullmatch(dice)
    return _digit_dice(match[1]) if match and str(_ends(numbers)[0]) == "1" * len(match[1]) else dice


def _mentioned(titles: Sequence[str], numbers: Sequence[Numbers]) -> str | None:
    mentions = [dice for title in reversed(titles[-_MOST_MENTIONS:]) for dice in dice_in(title)]
    for mention in mentions[:_MOST_MENTIONS]:
        dice = _as_numbered(mention.removesuffix(PLUS_MODIFIER_SUFFIX), numbers)
        if suits(dice, numbers) and _ends(numbers) == (_results(dice)[0], _results(dice)[-1]):
            return dice
    return None


def _check(dice: str, numbers: Sequence[Numbers], *, modified: bool) -> None:
    """An open end, such as `13+`, says that a modifier is expected."""
    results, (low, high) = _results(dice), _ends(numbers)
    open_below, open_above = any(each.or_less for each in numbers), any(each.or_more for each in numbers)
    shown, usual = dice if dice == LADDER_KEYWORD else validate_table_dice(dice), dice_for(numbers)
    if (low > results[0] and not open_below) or (high < results[-1] and not open_above):
        missing = (
            format_range(high + 1, results[-1])
            if high < results[-1] and not open_above
            else format_range(results[0], low - 1)
        )
        otherwise = t", or set `dice` to `{usual}`" if usual else t""
        raise ask_for_dice(t"There is a gap: no entry for {missing} on {shown}. Add one{otherwise}.", usual)
    if not modified and ((low < results[0] and not open_below) or (high > results[-1] and not open_above)):
        never = format_range(results[-1] + 1, high) if high > results[-1] else format_range(low, results[0] - 1)
        choices = t"`{usual}`, or to " if usual else t""
        raise ask_for_dice(
            t"The entries run from {low} to {high}, and {shown} never rolls {never}. "
            t"Set `dice` to {choices}`{shown}{PLUS_MODIFIER_SUFFIX}` if a modifier reaches the rest.",
            usual,
            shown + PLUS_MODIFIER_SUFFIX,
        )


def _ask(numbers: Sequence[Numbers]) -> str:
    low, high = _ends(numbers)
    if (low, high) == (2, 20):
        raise ask_for_dice(
            t"Entries from 2 to 20 could be for `2d10` or `1d8+1d12`. Say which in the `dice` option.",
            "2d10",
            "1d8+1d12",
        )
    even = format_single_die(high - low + 1) + (f"{low - 1:+}" if low != 1 else "")
    example = LADDER_KEYWORD if (low, high) == (-3, 3) else even
    raise ask_for_dice(
        t"I can't tell which dice roll {format_range(low, high)}. Give them in the `dice` option, such as `{example}`. "
        + FOR_A_PLAIN_LIST,
        example,
    )


def _one_each(texts: Sequence[str], dice: str) -> tuple[str, list[TableEntry]]:
    if (match := _DIGIT_DICE.fullmatch(dice)) and len(_results(_digit_dice(match[1]))) == len(texts):
        dice = _digit_dice(match[1])
    results = _results(dice)
    if len(results) != len(texts):
        raise ask_for_dice(
            t"{dice} has {len(results):,} results, and there are {len(texts):,} entries. "
            t"Number them, as in `1-3 goblins`, or set `dice` to `{format_single_die(len(texts))}`.",
            format_single_die(len(texts)),
        )
    return dice, [TableEntry(result, result, text) for result, text in zip(results, texts, strict=True)]
