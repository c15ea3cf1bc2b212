"""Coin arithmetic: payments, change and division into shares."""

from collections.abc import Mapping, Sequence

from engine.errors import Refusal
from engine.packs.schema.entries import CurrencyRules
from engine.packs.schema.values import Price

Coins = dict[str, int]


class InsufficientFundsError(Refusal):
    """The payer does not have enough coins."""

    def __init__(self, payer_name: str, shortfall: str) -> None:
        super().__init__(t"{payer_name} has {shortfall}.")
        self.shortfall = shortfall


def calculate_coin_value(coins: Mapping[str, int], money: CurrencyRules) -> int:
    """Return the value of `coins` in the smallest coin. Coins that `money` does not define count as 0."""
    return sum(count * money.coins.get(coin, 0) for coin, count in coins.items())


def add_coins(coins: Mapping[str, int], extra_coins: Mapping[str, int]) -> Coins:
    """Return the sum of `coins` and `extra_coins`, omitting coins whose count is 0."""
    total = {coin: coins.get(coin, 0) + extra_coins.get(coin, 0) for coin in dict.fromkeys([*coins, *extra_coins])}
    return {coin: count for coin, count in total.items() if count}


def make_change(value: int, money: CurrencyRules) -> Coins:
    """Return `value`, given in the smallest coin, as change in the largest coins possible."""
    coins = {}
    for coin in sorted(money.change or money.coins, key=money.coins.__getitem__, reverse=True):
        coins[coin], value = divmod(value, money.coins[coin])
    return add_coins({}, coins)


def pay_price(coins: Mapping[str, int], price: Price, money: CurrencyRules, payer_name: str) -> Coins:
    """Return the coins that remain after paying `price`. Raise `InsufficientFundsError` if they are too few.

    The coin of `price` is spent first, then the others from the smallest, and any excess is returned as change.
    """
    if coins.get(price.coin, 0) >= price.amount:
        return add_coins(coins, {price.coin: -price.amount})
    owed_value = price.amount * money.coins.get(price.coin, 0)
    if not owed_value or calculate_coin_value(coins, money) < owed_value:
        raise InsufficientFundsError(
            payer_name,
            f"{format_coins(coins) or 'no coins'}, which is less than {format_coins({price.coin: price.amount})}",
        )
    remaining = dict(coins)
    for coin in sorted(coins.keys() & money.coins, key=lambda coin: (coin != price.coin, money.coins[coin])):
        spent_count = min(coins[coin], -(-max(0, owed_value) // money.coins[coin]))
        remaining[coin] -= spent_count
        owed_value -= spent_count * money.coins[coin]
    return add_coins(remaining, make_change(-owed_value, money))


def divide_coins(price: Price, weights: Sequence[int], money: CurrencyRules) -> tuple[list[Coins], Coins]:
    """Divide `price` in proportion to `weights`. Return the shares and the remainder.

    Coins that do not divide evenly are changed into smaller ones, which are also shared.
    """
    total_weight, coin_value = sum(weights), money.coins[price.coin]
    shares = []
    for weight in weights:
        count, remainder = divmod(price.amount * weight, total_weight)
        shares.append(add_coins({price.coin: count}, make_change(remainder * coin_value // total_weight, money)))
    return shares, make_change(
        price.amount * coin_value - sum(calculate_coin_value(share, money) for share in shares), money
    )


def format_coins(coins: Mapping[str, int]) -> str:
    """Return `coins` as text, such as `1,200 gp, 5 sp`."""
    return ", ".join(f"{count:,} {coin}" for coin, count in coins.items())
