"""The contents and value of a hoard, and the division of its coins."""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.gameplay.characters import purse
from engine.gameplay.characters.purse import Coins
from engine.gameplay.characters.trading import divide_among_party
from engine.models.sheet import Sheet
from engine.packs.schema.pack import Pack
from engine.packs.schema.values import Price


@dataclass(frozen=True)
class Valuables:
    """The valuables of one kind in a hoard, such as its gems."""

    name: str  # singular or plural, to suit their number
    worth: tuple[int, ...]  # of each, in the main coin

    def get_singular_name(self, pack: Pack) -> str:
        """Return the name of a single piece, or `name` if `pack` no longer defines this kind."""
        kinds = pack.treasure.valuables.items()
        return next((valuable.one for key, valuable in kinds if self.name in (key, valuable.many)), self.name)


@dataclass(frozen=True)
class MagicItem:
    """A magic item in a hoard."""

    kind: str
    text: str = ""  # from a table of that kind


@dataclass(frozen=True)
class Hoard:
    """A rolled treasure. It is stored by field name: add fields, but never rename them."""

    coins: Coins
    valuables: tuple[Valuables, ...] = ()
    magic: tuple[MagicItem, ...] = ()
    rolled_for: str = ""  # the treasure request, in input syntax
    rerolls: int = 0  # a fight's hoard is rerolled if the fight resumes and ends differently

    @property
    def is_empty(self) -> bool:
        """Whether the hoard has no coins, valuables or magic items."""
        return not (self.coins or self.valuables or self.magic)

    def calculate_value(self, pack: Pack) -> int:
        """Return the value in the main coin, rounded down, which is also the XP. Magic items count as 0."""
        money = pack.money
        valuables_value = sum(sum(valuables.worth) for valuables in self.valuables)
        return purse.calculate_coin_value(self.coins, money) // money.coins[money.main] + valuables_value


def divide_hoard_coins(coins: Coins, party: Sequence[Sheet], pack: Pack) -> tuple[list[Coins], Coins]:
    """Divide `coins` among `party`. Return the shares and the remainder.

    The remainder includes any coins that `pack` no longer defines.
    """
    shares: list[Coins] = [{} for _ in party]
    remainder = {coin: count for coin, count in coins.items() if coin not in pack.money.coins}
    for coin, count in coins.items():
        if coin in pack.money.coins:
            coin_shares, coin_remainder = divide_among_party(Price(count, coin), party, pack)
            shares = [purse.add_coins(share, extra) for share, extra in zip(shares, coin_shares, strict=True)]
            remainder = purse.add_coins(remainder, coin_remainder)
    return [sort_coins(share, pack) for share in shares], remainder


def sort_coins(coins: Coins, pack: Pack) -> Coins:
    """Return `coins` ordered from the most valuable coin to the least."""
    return dict(sorted(coins.items(), key=lambda pair: pack.money.coins[pair[0]], reverse=True))
