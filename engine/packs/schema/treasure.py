"""The models of a pack's treasure types, valuables and magic items."""

import re
from collections.abc import Iterator
from typing import Annotated, Literal, NamedTuple

from pydantic import Field, PlainValidator, StrictBool, StrictInt

from engine.dice.parser import parse_notation
from engine.errors import Refusal
from engine.packs.schema.values import Count, DiceNotation, Name, Names, PackModel, validate_dice
from engine.text.normalization import collapse_whitespace, quote_input

MAX_VALUABLE_COUNT, MAX_MAGIC_ITEM_COUNT = 200, 20  # in one part of a row
_ROW_PATTERN = re.compile(r"(?:(100|[1-9]\d?) ?% )?(.+)")


class TreasurePart(NamedTuple):
    """An amount of one coin, valuable or kind of magic item, such as `1d6x100 gp`."""

    amount: str  # dice, or a number
    treasure_name: str

    @property
    def max_amount(self) -> int:
        """Return the highest total that `amount` can roll."""
        return parse_notation(self.amount).require_single_expression("It").root.high


class TreasureRow(NamedTuple):
    """One row of a treasure type: the percentage `chance` that all its `parts` are present."""

    # percent
    chance: int
    parts: tuple[TreasurePart, ...]


def _parse_treasure_row(raw_value: object) -> TreasureRow:
    """Parse a row such as `25% 1d6x100 gp + 2 gems`, whose default chance is 100%. Raise `Refusal` if invalid."""
    match = _ROW_PATTERN.fullmatch(collapse_whitespace(str(raw_value)))
    parts = [part.partition(" ") for part in match[2].split(" + ")] if match else []
    if not match or len(parts) > 5 or not all(treasure_name for _, _, treasure_name in parts):
        raise Refusal(t'It should be like "25% 1d6x100 gp" or "2 gems + 1 potion", not {quote_input(str(raw_value))}.')
    return TreasureRow(
        int(match[1] or 100),
        tuple(TreasurePart(validate_dice(amount), treasure_name) for amount, _, treasure_name in parts),
    )


class Valuable(PackModel):
    """A kind of valuable, such as a gem, whose value is rolled for each piece."""

    one: Name
    many: Name | None = None  # the plural name, if it differs from the key
    dice: DiceNotation  # rolled for each piece's value in the main coin
    # if set, the value for each result of `dice`
    worth: Annotated[list[Annotated[StrictInt, Field(ge=0, le=10**6)]], Field(max_length=100)] = []


class MagicKind(PackModel):
    """A category of magic item, with its relative `weight` in a random choice."""

    weight: Annotated[Count, Field(ge=1)] = 1
    aliases: Names = []  # other names for a server's table of them
    used_up: StrictBool = False  # consumed on use


class TreasureType(PackModel):
    """A treasure type: its rows, and whether it is rolled per lair, per monster or per group."""

    found: Literal["lair", "each", "group"] = "lair"
    rows: Annotated[
        list[Annotated[TreasureRow, PlainValidator(_parse_treasure_row)]], Field(min_length=1, max_length=20)
    ]


class TreasureRules(PackModel):
    """The `treasure` section of a pack."""

    valuables: Annotated[dict[Name, Valuable], Field(max_length=20)] = {}
    magic: Annotated[dict[Name, MagicKind], Field(max_length=20)] = {}
    any_of: Annotated[dict[Name, Annotated[Names, Field(min_length=1)]], Field(max_length=20)] = {}  # kinds of magic
    types: Annotated[dict[Name, TreasureType], Field(max_length=100)] = {}

    def iter_parts(self) -> Iterator[tuple[str, TreasurePart]]:
        """Yield (treasure type name, part) for every part of every row."""
        return (
            (name, part)
            for name, treasure_type in self.types.items()
            for row in treasure_type.rows
            for part in row.parts
        )

    def validate_amounts(self) -> None:
        """Raise `Refusal` if a part can give too many valuables or magic items, each of which takes a roll."""
        for name, part in self.iter_parts():
            is_magic = part.treasure_name in self.magic or part.treasure_name in self.any_of
            limit = (
                MAX_MAGIC_ITEM_COUNT
                if is_magic
                else MAX_VALUABLE_COUNT
                if part.treasure_name in self.valuables
                else None
            )
            if limit and part.max_amount > limit:
                raise Refusal(
                    t"`treasure.types.{name}` can give {part.max_amount:,} {part.treasure_name}. The limit is {limit}."
                )
