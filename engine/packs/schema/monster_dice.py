"""Parse a monster's hit dice, damage dice and number appearing, in the forms that books print."""

import re
from typing import Annotated, NamedTuple

from pydantic import BeforeValidator, PlainSerializer, PlainValidator

from engine.dice.ranges import convert_range_to_dice
from engine.errors import Refusal
from engine.text.normalization import normalize_name, quote_input

_TERM_PATTERN = r"(?:[1-9]\d?d[1-9]\d{0,2}|0|[1-9]\d{0,3})"
_SUM_PATTERN = rf"{_TERM_PATTERN}(?:[-+]{_TERM_PATTERN}){{0,2}}"
_PLAIN_DICE_PATTERN = re.compile(rf"{_SUM_PATTERN}|(?:{_TERM_PATTERN}|\({_SUM_PATTERN}\))\*[1-9]\d{{0,2}}", re.ASCII)
_HIT_DICE_PATTERN = re.compile(
    r"(?:(?P<half>1/2)|(?P<number>\d{1,2})(?P<modifier>[-+]\d{1,2})?)(?P<stars>\*{0,9})", re.ASCII
)


class HitDice(NamedTuple):
    """A monster's hit dice, such as `3+1*` or `1/2`."""

    number: int  # 0 for less than a whole die
    modifier: int = 0
    asterisks: int = 0
    half: bool = False

    @property
    def text_without_asterisks(self) -> str:
        """Return the hit dice as text, such as `3+1`."""
        return "1/2" if self.half else f"{self.number}{self.modifier:+}".removesuffix("+0")

    @property
    def level(self) -> int:
        """Return the index into the tables of saves and XP. `1-1` counts as less than one die."""
        return 0 if self.number == 1 and self.modifier < 0 else self.number

    def __str__(self) -> str:
        return self.text_without_asterisks + "*" * self.asterisks


def parse_hit_dice(raw_value: object) -> HitDice:
    """Parse hit dice such as `2`, `3+1*` or `1/2`. Raise `Refusal` if `raw_value` is invalid."""
    match = _HIT_DICE_PATTERN.fullmatch(normalize_name(str(raw_value)).replace("⁄", "/").replace(" ", ""))
    # `3-7` is a range of hit dice, not 3 dice minus 7.
    if not match or -int(match["modifier"] or 0) > min(3, int(match["number"] or 0)):
        raise Refusal(t'It should be hit dice, such as "2", "3+1*" or "1/2", not {quote_input(str(raw_value))}.')
    return HitDice(int(match["number"] or 0), int(match["modifier"] or 0), len(match["stars"]), bool(match["half"]))


def parse_plain_dice(raw_value: object) -> str:
    """Return `raw_value` as dice notation: `2-8` gives `2d4`, and `d6 x 10` gives `1d6*10`.

    Raise `Refusal` unless it is a number or a few dice with no options.
    """
    text = re.sub("[x×]", "*", normalize_name(str(raw_value)).replace(" ", ""))
    if (range_match := re.fullmatch(r"(\d{1,3})-(\d{1,3})", text)) and int(range_match[1]) < int(range_match[2]):
        text = convert_range_to_dice(int(range_match[1]), int(range_match[2]))
    text = re.sub(r"(?<!\d)d", "1d", text.replace("d%", "d100"))
    if not _PLAIN_DICE_PATTERN.fullmatch(text) or re.fullmatch(r"\d+-\d+", text):
        raise Refusal(t"It should be a number or a few plain dice, such as `2d6+1`, not {quote_input(str(raw_value))}.")
    return text


ParsedHitDice = Annotated[HitDice, PlainValidator(parse_hit_dice), PlainSerializer(HitDice.__str__, return_type=str)]
PlainDice = Annotated[str, BeforeValidator(parse_plain_dice)]
