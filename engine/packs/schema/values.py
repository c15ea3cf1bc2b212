"""The value types of a pack, and their validators."""

import re
from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, StrictInt

from engine.abilities import MAX_SCORE, MIN_SCORE
from engine.dice.parser import parse_notation
from engine.errors import Refusal
from engine.text.normalization import collapse_whitespace, normalize_name, quote_input

MAX_NAME_LENGTH = 40
MAX_LEVEL = 99
_MAX_DICE_COMPLEXITY = 30


class PackModel(BaseModel):
    """The base of every model in a pack: immutable, and rejecting unknown keys."""

    model_config = ConfigDict(frozen=True, extra="forbid")


class SkillChance(NamedTuple):
    """A chance of success: a `rating` under the "x-in-6" or "percentage" `mechanic`."""

    mechanic: str
    rating: int


class Price(NamedTuple):
    """An `amount` of one type of `coin`."""

    amount: int
    coin: str


def validate_name(text: str) -> str:
    """Return `text` with whitespace collapsed. Raise `Refusal` unless it has 1 to `MAX_NAME_LENGTH` characters."""
    name = collapse_whitespace(text)
    if not 1 <= len(name) <= MAX_NAME_LENGTH:
        raise Refusal(t"A name is 1 to {MAX_NAME_LENGTH} characters, and {quote_input(text)} has {len(name)}.")
    return name


def validate_dice(text: str) -> str:
    """Return `text` in canonical notation. Raise `Refusal` unless it is one small roll that totals 0 to 1,000,000."""
    notation = parse_notation(text)
    expression = notation.require_single_expression("It")
    if (
        expression.label
        or notation.complexity > _MAX_DICE_COMPLEXITY
        or not 0 <= expression.root.low <= expression.root.high <= 10**6
    ):
        raise Refusal(t"It should be a few plain dice, such as `2d6+1`, not {quote_input(text)}.")
    return expression.format_notation()


def _parse_chance(text: object) -> SkillChance | None:
    """Parse a chance such as `2in6` or `40%`. Return None for an empty string, and raise `Refusal` if invalid."""
    if text == "":
        return None
    if match := re.fullmatch(r"([0-6])[ -]?in[ -]?6|(1?\d?\d) ?%", normalize_name(str(text))):
        return SkillChance("x-in-6", int(match[1])) if match[1] else SkillChance("percentage", int(match[2]))
    raise Refusal(t'It should be a chance, such as "2in6" or "40%", not {quote_input(str(text))}.')


def _parse_price(text: object) -> Price:
    """Parse a price such as `1,200 gp`. Raise `Refusal` if it is invalid."""
    if match := re.fullmatch(r"(\d[\d,]{0,8}) ?([a-z]+)", normalize_name(str(text))):
        return Price(int(match[1].replace(",", "")), match[2])
    raise Refusal(t'It should be a number and a coin, such as "10 gp", not {quote_input(str(text))}.')


def _coerce_to_list(value: object) -> Any:
    return value if isinstance(value, list) else [value]


Name = Annotated[str, AfterValidator(validate_name)]
Names = Annotated[list[Name], BeforeValidator(_coerce_to_list), Field(max_length=100)]
ShortText = Annotated[str, AfterValidator(collapse_whitespace), Field(max_length=100)]
DiceNotation = Annotated[str, AfterValidator(validate_dice)]
OptionalChance = Annotated[SkillChance | None, BeforeValidator(_parse_chance)]
ParsedPrice = Annotated[Price, BeforeValidator(_parse_price)]
Score = Annotated[StrictInt, Field(ge=MIN_SCORE, le=MAX_SCORE)]
Bonus = Annotated[StrictInt, Field(ge=-30, le=30)]
Count = Annotated[StrictInt, Field(ge=0, le=1000)]
Percent = Annotated[StrictInt, Field(ge=-100, le=100)]

type ByLevel[T] = Annotated[list[T], BeforeValidator(_coerce_to_list), Field(min_length=1, max_length=MAX_LEVEL)]
"""One value per level. The last applies to all higher levels, so a single value applies to every level."""

type ByModifier[T] = Annotated[list[T], Field(min_length=7, max_length=7)]
"""One value per ladder modifier, from -3 to +3."""


def get_clamped[T](values: Sequence[T], index: int) -> T:
    """Return `values[index]`, with `index` clamped to the bounds of `values`."""
    return values[max(0, min(index, len(values) - 1))]
