"""Test that buying, giving and sharing conserve coins and items, and that every starting kit is valid."""

import random
from collections import Counter

import pytest

from engine.errors import Refusal
from engine.gameplay.characters import creation, gear, purse
from engine.gameplay.characters.trading import Trade
from engine.models.sheet import Sheet
from engine.packs.loader import load_built_in_pack
from engine.parsing.commands.gear import parse_gear

BX_PACK = load_built_in_pack("bx")
COPPER_VALUES = {"pp": 500, "gp": 100, "ep": 50, "sp": 10, "cp": 1}
CHARACTER_NAMES = ["al", "bo", "cy", "di"]
PRICES_AND_LOT_SIZES = {"sword": (1000, 1), "torch": (100, 6), "arrow": (500, 20), "shield": (1000, 1), "oil": (200, 1)}


def sum_copper_value(sheets):
    """Return the value of all the coins on `sheets`, in copper pieces."""
    return sum(COPPER_VALUES[coin] * count for sheet in sheets for coin, count in sheet.coins.items())


def count_items(sheets):
    """Count the items on `sheets` by lower-case name."""
    return sum((Counter({item.name.lower(): item.count for item in sheet.gear}) for sheet in sheets), Counter())


@pytest.mark.parametrize("seed", range(10))
def test_coins_and_things_are_conserved(seed):
    rng, verb_counts = random.Random(seed), Counter()
    purses = [{coin: rng.randint(1, 60) for coin in rng.sample(list(COPPER_VALUES), 3)} for _ in CHARACTER_NAMES]
    sheets = {
        character_id: Sheet(name=name, coins=purses[character_id], retainer=character_id == 3)
        for character_id, name in enumerate(CHARACTER_NAMES)
    }
    for _ in range(150):
        actor_id, recipient_id = rng.sample(range(len(CHARACTER_NAMES)), 2)
        count, item_name, coin = (
            rng.randint(1, 25),
            rng.choice(list(PRICES_AND_LOT_SIZES)),
            rng.choice(list(COPPER_VALUES)),
        )
        input_text = rng.choice(
            [
                f"buy {count} {item_name}",
                f"give {count} {rng.choice([item_name, coin])} to {CHARACTER_NAMES[recipient_id]}",
                f"share {count} {coin}",
            ]
        )
        (step,) = parse_gear(input_text, BX_PACK, lambda: CHARACTER_NAMES).steps
        trade = Trade(sheets, actor_id, BX_PACK)
        try:
            trade.apply_step(step, {"buy": [], "give": [recipient_id], "share": list(sheets)}[step.verb])
        except Refusal:
            continue
        price, lot_size = PRICES_AND_LOT_SIZES[item_name]
        lot_count = -(-count // lot_size) if step.verb == "buy" else 0
        assert sum_copper_value(trade.sheets.values()) == sum_copper_value(sheets.values()) - lot_count * price, (
            input_text
        )
        assert count_items(trade.sheets.values()) == count_items(sheets.values()) + Counter(
            {item_name: lot_count * lot_size}
        ), input_text
        assert all(count > 0 for sheet in trade.sheets.values() for count in sheet.coins.values())
        sheets, verb_counts[step.verb] = trade.sheets, verb_counts[step.verb] + 1
    assert len(verb_counts) == 3


@pytest.mark.parametrize("name", BX_PACK.classes)
def test_every_kit_suits_its_class_fits_its_purse_and_has_a_weapon(name):
    forbidden = {
        "Cleric": {"Sword", "Spear", "Dagger"},
        "Magic-User": {"Sword", "Mace", "Spear", "Sling", "Shield", "Leather", "Chainmail", "Plate mail"},
        "Thief": {"Shield", "Chainmail", "Plate mail"},
    }.get(name, set())
    tools = {"Cleric": {"Holy symbol"}, "Thief": {"Thieves' tools"}}.get(name, set())
    for gold in range(30, 181, 10):
        purchases = creation.buy_starting_kit(
            Sheet.from_input({"name": "Al", "class": name, "coins": {"gp": gold}}), BX_PACK
        )
        sheet, kit = purchases[-1].sheet, {purchase.inventory_item.name for purchase in purchases}
        assert (
            purse.calculate_coin_value(sheet.coins, BX_PACK.money)
            == 100 * (gold - sum(purchase.price.amount for purchase in purchases))
            >= 0
        )
        assert gear.list_weapons(sheet, BX_PACK) and not gear.list_weapons(sheet, BX_PACK)[0].missile
        assert not kit & forbidden and tools <= kit
        assert gold < 60 or {"Torch", "Tinder box"} <= kit


def test_a_second_count_does_not_become_part_of_a_name():
    with pytest.raises(Refusal, match="two counts"):
        parse_gear("+2 torches x3", BX_PACK, lambda: CHARACTER_NAMES)
    (step,) = parse_gear('+2 "plank x3"', BX_PACK, lambda: CHARACTER_NAMES).steps
    assert (step.count, step.name) == (2, "plank x3")
