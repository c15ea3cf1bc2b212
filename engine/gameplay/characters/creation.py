"""Roll the missing values of a new character, and buy its starting kit."""

from collections.abc import Iterable, Sequence

from engine.abilities import ABILITIES
from engine.dice.ranges import format_single_die
from engine.dice.source import RollCallback
from engine.gameplay.characters import gear, purse
from engine.gameplay.characters.classes import find_class_level
from engine.gameplay.characters.gear import Purchase
from engine.models.sheet import Sheet
from engine.packs.schema.entries import ItemDefinition
from engine.packs.schema.pack import Pack
from engine.rules import ladder


def initialize_sheet(sheet: Sheet, has_stats: bool, pack: Pack, roll: RollCallback) -> Sheet:
    """Return `sheet` completed for its class, after rolling its scores unless the input `has_stats`."""
    return complete_sheet(sheet if has_stats else roll_missing_scores(sheet, pack, roll), pack, roll)


def roll_missing_scores(sheet: Sheet, pack: Pack, roll: RollCallback) -> Sheet:
    """Return `sheet` with every missing ability score rolled."""
    missing_abilities = [ability for ability in ABILITIES if ability not in sheet.scores]
    if not missing_abilities:
        return sheet
    label = "scores, in order" if not sheet.scores else ", ".join(missing_abilities).upper()
    scores = (
        dict(
            zip(
                missing_abilities,
                roll(format_repeated_dice(len(missing_abilities), pack.start.scores), label),
                strict=True,
            )
        )
        | sheet.scores
    )
    return sheet.replace_fields(scores={ability: scores[ability] for ability in ABILITIES})


def complete_sheet(sheet: Sheet, pack: Pack, roll: RollCallback) -> Sheet:
    """Return `sheet` with its class name and level normalized, and any missing scores and hit points rolled.

    Starting coins are rolled only if it has no coins, gear, weapons or armour. A sheet with no class in `pack` is
    returned unchanged.
    """
    class_level = find_class_level(sheet, pack)
    if not class_level:
        return sheet
    sheet = roll_missing_scores(sheet, pack, roll).replace_fields(
        character_class=class_level.character_class.name, level=class_level.level
    )
    if sheet.max_hp is None:
        hp = (
            roll_hit_points(sheet, class_level.hit_dice_count, class_level.character_class.hit_die, roll)
            + class_level.fixed_hp
        )
        sheet = sheet.replace_fields(hp=hp, max_hp=hp)
    is_equipped = sheet.coins or sheet.gear or sheet.weapons or sheet.armour is not None
    if pack.start.purse and not is_equipped:
        sheet = sheet.replace_fields(coins={pack.money.main: roll(pack.start.purse, pack.money.main)[0]})
    return sheet


def roll_hit_points(sheet: Sheet, dice_count: int, sides: int, roll: RollCallback) -> int:
    """Roll `dice_count` hit dice and return their sum. Each adds the CON modifier and gives at least 1."""
    con_modifier = ladder.get_modifier(sheet.scores.get("con", 10))
    if not con_modifier:
        return sum(roll(format_repeated_dice(dice_count, format_single_die(sides)), "hit points"))
    minimum_suffix = " min 1" if con_modifier < 0 else ""
    return sum(
        roll(
            format_repeated_dice(dice_count, f"{format_single_die(sides)}{con_modifier:+}{minimum_suffix}"),
            "hit points with CON",
        )
    )


def format_repeated_dice(count: int, dice: str) -> str:
    """Return the notation that rolls `dice` `count` times."""
    return dice if count == 1 else f"{count}x{dice}"


def should_offer_kit(sheet: Sheet, pack: Pack) -> bool:
    """Return whether `sheet` has a class and coins but no gear, and `pack` defines a starting kit."""
    return bool(
        sheet.coins and not sheet.gear and (pack.start.weapon or pack.start.kit) and find_class_level(sheet, pack)
    )


def buy_starting_kit(sheet: Sheet, pack: Pack) -> list[Purchase]:
    """Buy a weapon, the class's tools and the pack's kit, skipping what the class cannot use or `sheet` afford.

    Return the purchases in order, each with the resulting sheet.
    """
    class_level = find_class_level(sheet, pack)
    assert class_level
    purchases: list[Purchase] = []

    def list_affordable_items(names: Iterable[str], reserved_funds: int = 0) -> list[ItemDefinition]:
        funds = purse.calculate_coin_value(sheet.coins, pack.money) - reserved_funds
        items = (pack.equipment[name] for name in names)
        return [
            item
            for item in items
            if class_level.character_class.can_use_item(item) and pack.convert_to_base_units(item.price) <= funds
        ]

    def buy_first_item(items: Sequence[ItemDefinition]) -> None:
        nonlocal sheet
        if items:
            purchases.append(gear.buy_item(sheet, items[0], 1, pack))
            sheet = purchases[-1].sheet

    tools = class_level.character_class.tools
    weapon_names = [*pack.start.weapon, *(class_level.character_class.weapons or ())]
    tools_cost = sum(pack.convert_to_base_units(pack.equipment[name].price) for name in tools)
    buy_first_item(
        list_affordable_items(weapon_names, reserved_funds=tools_cost) or list_affordable_items(weapon_names)
    )
    for alternatives in (*([name] for name in tools), *pack.start.kit):
        buy_first_item(list_affordable_items(alternatives))
    return purchases
