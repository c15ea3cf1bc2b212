"""Roll treasure types: each row by its own chance, and then each valuable and magic item."""

from bisect import bisect_left
from collections import Counter
from itertools import accumulate

from engine.dice.expression import MAX_ROLL_COUNT
from engine.dice.ranges import format_single_die
from engine.dice.source import RollCallback
from engine.errors import Refusal
from engine.gameplay.treasure.hoard import Hoard, MagicItem, Valuables, sort_coins
from engine.gameplay.treasure.requests import TreasureRequest
from engine.packs.schema.pack import Pack
from engine.packs.schema.treasure import TreasureRules, TreasureType, Valuable
from engine.packs.schema.values import get_clamped

MAX_TREASURE_ROLL_COUNT = 2500


def roll_treasure(request: TreasureRequest, pack: Pack, dice: RollCallback) -> Hoard:
    """Roll `request` into a hoard. Raise `Refusal` if that could exceed `MAX_TREASURE_ROLL_COUNT` rolls."""
    rules, amounts = pack.treasure, Counter(request.coins)
    _validate_roll_count(request, rules)
    for name, roll_count in request.types.items():
        amounts += _roll_treasure_type(name, rules.types[name], roll_count, dice)
    coins = {coin: count for coin, count in amounts.items() if coin in pack.money.coins}
    valuables = [
        _roll_valuables(name, valuable, amounts[name], dice)
        for name, valuable in rules.valuables.items()
        if amounts[name]
    ]
    magic_kinds = [kind for name, count in amounts.items() for kind in _roll_magic_kinds(name, count, rules, dice)]
    return Hoard(sort_coins(coins, pack), tuple(valuables), tuple(map(MagicItem, sorted(magic_kinds))))


def _validate_roll_count(request: TreasureRequest, rules: TreasureRules) -> None:
    """Raise `Refusal` if `request` could take more than `MAX_TREASURE_ROLL_COUNT` rolls in the worst case."""
    individually_rolled = {*rules.valuables, *rules.magic, *rules.any_of}
    parts = [(request.types[name], part) for name, part in rules.iter_parts() if name in request.types]
    max_roll_count = sum(
        roll_count * (2 + part.max_amount * (part.treasure_name in individually_rolled)) for roll_count, part in parts
    )
    if max_roll_count > MAX_TREASURE_ROLL_COUNT:
        raise Refusal(
            t"That treasure could take {max_roll_count:,} rolls, and the limit is {MAX_TREASURE_ROLL_COUNT:,} rolls. "
            t"Ask for it in parts."
        )


def _roll_treasure_type(name: str, treasure_type: TreasureType, roll_count: int, dice: RollCallback) -> Counter[str]:
    """Roll `treasure_type` `roll_count` times. Return the total of each coin, valuable and magic kind, by name."""
    chance_row_count = sum(row.chance < 100 for row in treasure_type.rows)
    percentile_rolls = iter(_roll_totals(chance_row_count * roll_count, "1d100", f"type {name}", dice))
    amounts: Counter[str] = Counter()
    for row in treasure_type.rows:
        success_count = (
            roll_count if row.chance == 100 else sum(next(percentile_rolls) <= row.chance for _ in range(roll_count))
        )
        for amount, content_name in row.parts:
            amounts[content_name] += sum(_roll_totals(success_count, amount, f"type {name}: {content_name}", dice))
    return amounts


def _roll_valuables(name: str, valuable: Valuable, count: int, dice: RollCallback) -> Valuables:
    """Roll the value of each of `count` pieces of `valuable`, and return them, most valuable first."""
    totals = _roll_totals(count, valuable.dice, name, dice)
    values = [get_clamped(valuable.worth, total - 1) for total in totals] if valuable.worth else totals
    return Valuables(valuable.one if count == 1 else valuable.many or name, tuple(sorted(values, reverse=True)))


def _roll_magic_kinds(name: str, count: int, rules: TreasureRules, dice: RollCallback) -> list[str]:
    """Return the kinds of `count` magic items called `name`, or an empty list if `name` is not magic.

    If `name` is an `any_of` group, each kind is rolled by weight.
    """
    if name not in rules.any_of:
        return [name] * count if name in rules.magic else []
    kinds = rules.any_of[name]
    cumulative_weights = list(accumulate(rules.magic[kind].weight for kind in kinds))
    return [
        kinds[bisect_left(cumulative_weights, total)]
        for total in _roll_totals(count, format_single_die(cumulative_weights[-1]), name, dice)
    ]


def _roll_totals(roll_count: int, notation: str, label: str, dice: RollCallback) -> list[int]:
    """Return the totals of `roll_count` rolls of `notation`, in batches. A plain number is repeated, not rolled."""
    if notation.isdecimal():
        return [int(notation)] * roll_count
    totals: list[int] = []
    while batch_size := min(MAX_ROLL_COUNT, roll_count - len(totals)):
        totals += dice(f"{batch_size}x{notation}" if batch_size > 1 else notation, label)
    return totals
