"""What a title or a column's heading says about a table."""

import re
from collections.abc import Sequence
from contextlib import suppress

from engine.dice.parser import parse_notation
from engine.errors import Refusal
from engine.tables.table import LADDER_KEYWORD, PLUS_MODIFIER_SUFFIX
from engine.text.normalization import normalize_name

_LONGEST = 100  # far more than a table's dice, however they are spaced
_DICE = r"(?<![\w\[])(\d{0,3}d(?:\d{1,5}|%|f)(?: ?[-+] ?(?:\d{0,3}d)?\d{1,5}){0,3})(?!\w)( ?\+ ?[a-z@])?"
_ANY_DICE = re.compile(_DICE)
_TITLE_WITH_DICE = re.compile(rf"(?:roll )?{_DICE}.*|.*\((?:roll )?{_DICE}\):?")
_ROLL = re.compile(
    r"(?:(?:die|dice) )?(?:rolls?|ranges?|die|dice|throw)(?: (?:result|range|total))?|%? ?(?:die|dice).*"
)
_LOW = re.compile(r"(?:(?:roll|range) ?)?(?:min|minimum|low|lo|from|start|lower)(?: ?(?:roll|range))?")
_HIGH = re.compile(r"(?:(?:roll|range) ?)?(?:max|maximum|high|hi|to|end|upper)(?: ?(?:roll|range))?")
_WEIGHT = re.compile(
    r"(?:weight(?:ing)?|chance|odds|prob(?:ability)?|likelihood|frequency|percent(?:age)?)s?(?: \(?%\)?)?|%"
)
_TEXT = re.compile(r"(?:\d*d[\d%]+ )?(?:results?|entry|entries|text|description|names?|items?|outcomes?|effects?)")
_DETAIL = re.compile(r"meanings?|details?|notes?|remarks?")


def is_dice(text: str) -> bool:
    """Whether it is dice and nothing else."""
    if len(text) > _LONGEST:
        return False
    dice = normalize_name(text).removesuffix(PLUS_MODIFIER_SUFFIX)
    with suppress(Refusal):
        return dice == LADDER_KEYWORD or bool(
            parse_notation(dice).require_single_expression("A heading") and parse_notation(dice).expected_dice_count
        )
    return False


def dice_in(text: str) -> list[str]:
    """All that it mentions. `2d6 + CHA` is `2d6+mod`."""
    if is_dice(text):
        return [normalize_name(text)]
    return [
        dice + (PLUS_MODIFIER_SUFFIX if plus else "")
        for dice, plus in _ANY_DICE.findall(normalize_name(text[: 5 * _LONGEST]))
    ]


def dice_of_title(title: str) -> str | None:
    """As in `d6 Rumours` and `Rumours (d6)`. Dice in the middle of a sentence may be for anything."""
    named = dice_in(title)
    return named[0] if len(named) == 1 and (is_dice(title) or _TITLE_WITH_DICE.fullmatch(_word(title))) else None


def dice_of_titles(titles: Sequence[str]) -> str | None:
    """The line just above a table has the say."""
    return dice_of_title(titles[-1]) if titles else None


def names_roll(heading: str) -> bool:
    return bool(_ROLL.fullmatch(_word(heading)) or dice_in(heading))


def names_low(heading: str) -> bool:
    return bool(_LOW.fullmatch(_word(heading)))


def names_high(heading: str) -> bool:
    return bool(_HIGH.fullmatch(_word(heading)))


def names_weight(heading: str) -> bool:
    return bool(_WEIGHT.fullmatch(_word(heading)))


def names_text(heading: str) -> bool:
    return bool(_TEXT.fullmatch(_word(heading)))


def is_heading(cell: str) -> bool:
    """Whether it is one of the words that head a table's columns."""
    word = _word(cell)
    return is_dice(cell) or any(pattern.fullmatch(word) for pattern in (_ROLL, _LOW, _HIGH, _WEIGHT, _TEXT, _DETAIL))


def _word(heading: str) -> str:
    return normalize_name(heading.replace("_", " ")).rstrip(":") if len(heading) <= _LONGEST else ""
