"""A request for treasure, and its limits."""

from collections import Counter
from typing import NamedTuple

from engine.errors import Refusal
from engine.models.foes import MAX_FOE_COUNT
from engine.packs.schema.pack import Pack

MAX_HOARD_COUNT = 10  # of types that are not rolled for each creature
MAX_TREASURE_COIN_COUNT = 10_000_000


class TreasureRequest(NamedTuple):
    """The treasure types to roll, and any fixed coins."""

    types: Counter[str]  # how many times to roll each
    coins: Counter[str]  # fixed amounts, which are not rolled

    @property
    def is_empty(self) -> bool:
        """Whether the request has no types and no coins."""
        return not self.types and not self.coins

    def merge_request(self, other: TreasureRequest) -> None:
        """Add the types and coins of `other` to this request, in place."""
        self.types.update(other.types)
        self.coins.update(other.coins)


def validate_treasure_limits(request: TreasureRequest, pack: Pack) -> TreasureRequest:
    """Return `request`. Raise `Refusal` if it has too many hoards, individual treasures or coins."""
    hoard_count = sum(
        roll_count for name, roll_count in request.types.items() if pack.treasure.types[name].found != "each"
    )
    for count, limit, unit in (
        (hoard_count, MAX_HOARD_COUNT, "hoards"),
        (request.types.total(), 2 * MAX_FOE_COUNT, "treasures"),
        (request.coins.total(), MAX_TREASURE_COIN_COUNT, "coins"),
    ):
        if count > limit:
            raise Refusal(t"That is too much at once: {count:,} {unit}. The limit is {limit:,} {unit}.")
    return request


def format_treasure_request(request: TreasureRequest) -> str:
    """Return `request` in the syntax that `parse_treasure_request` accepts."""
    types = [name if roll_count == 1 else f"{roll_count} x {name}" for name, roll_count in request.types.items()]
    return " + ".join([*types, *(f"{count:,} {coin}" for coin, count in request.coins.items())])
