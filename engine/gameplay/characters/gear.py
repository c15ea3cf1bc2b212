"""Manage a character's inventory, and derive armour class, movement and weapons from it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from engine.dice.odds import parse_single_expression
from engine.errors import AmbiguousInputError, Refusal
from engine.gameplay.characters import purse
from engine.gameplay.characters.classes import find_class_level
from engine.models.inventory import InventoryItem, Weapon
from engine.models.sheet import Sheet
from engine.packs.schema.entries import ItemDefinition
from engine.packs.schema.name_index import list_singular_forms, make_lookup_key
from engine.packs.schema.pack import Pack
from engine.packs.schema.values import Price
from engine.rules import ladder
from engine.rules.armour import MAX_ARMOUR, MIN_ARMOUR
from engine.text.normalization import find_closest_match, format_suggestion, normalize_name, quote_input

_ENCHANTMENT_PATTERN = re.compile(r"(.*?) ?([-+]\d)|([-+]\d) (.*)")
_PLURAL_PATTERN = re.compile(r"[^su]s$")  # not glass, or lotus


class ResolvedItem(NamedTuple):
    """An inventory item with its definition in the pack and its enchantment bonus."""

    inventory_item: InventoryItem
    definition: ItemDefinition
    enchantment: int


class Purchase(NamedTuple):
    """A completed purchase: the resulting sheet, the items bought and the price paid."""

    sheet: Sheet
    inventory_item: InventoryItem
    price: Price


def split_enchantment(name: str) -> tuple[str, int]:
    """Split `sword +1` or `+1 sword` into the base name and the bonus, which is 0 if there is none."""
    match = _ENCHANTMENT_PATTERN.fullmatch(name)
    return (match[1] or match[4] or "", int(match[2] or match[3])) if match else (name, 0)


def _make_item_keys(name: str) -> set[tuple[str, int]]:
    """Return the lookup keys of `name`. Two names refer to the same item if they share a key."""
    base_name, enchantment = split_enchantment(name)
    return {
        (singular, enchantment)
        for singular in list_singular_forms(make_lookup_key(base_name) or normalize_name(base_name))
    }


def _iter_resolved_items(sheet: Sheet, pack: Pack) -> Iterator[ResolvedItem]:
    """Yield each item on `sheet` that `pack` defines, with its definition and enchantment."""
    for inventory_item in sheet.gear:
        name, enchantment = split_enchantment(inventory_item.name)
        if definition := pack.item_index.find_entry(name):
            yield ResolvedItem(inventory_item, definition, enchantment)


def find_inventory_items(sheet: Sheet, query: str, pack: Pack) -> list[InventoryItem]:
    """Return the items on `sheet` that match `query`, by name or else by their definition in `pack`."""
    query_keys = _make_item_keys(query)
    if name_matches := [item for item in sheet.gear if _make_item_keys(item.name) & query_keys]:
        return [item for item in name_matches if normalize_name(item.name) == normalize_name(query)] or name_matches[:1]
    name, enchantment = split_enchantment(query)
    definitions = pack.item_index.list_matches(name)
    return [
        resolved.inventory_item
        for resolved in _iter_resolved_items(sheet, pack)
        if resolved.definition in definitions and resolved.enchantment == enchantment
    ]


def get_inventory_item(sheet: Sheet, query: str, pack: Pack) -> InventoryItem:
    """Return the one item on `sheet` that matches `query`. Raise `AmbiguousInputError` if none or several do."""
    matches = find_inventory_items(sheet, query, pack)
    if len(matches) > 1:
        raise AmbiguousInputError(
            t"{sheet.name} has more than one thing that matches {quote_input(query)}.",
            query,
            [item.name for item in matches],
        )
    if not matches:
        names = [item.name for item in sheet.gear]
        partial_match = next((name for name in names if normalize_name(query) in normalize_name(name)), query)
        reason = (
            t"{sheet.name} has no {quote_input(query)}. "
            t"{format_suggestion(partial_match, names, t'`/gear show` lists it all.')}"
        )
        raise AmbiguousInputError(reason, query, [find_closest_match(partial_match, names)])
    return matches[0]


def _update_inventory_item(sheet: Sheet, old_item: InventoryItem, **changes: object) -> Sheet:
    """Return `sheet` with `changes` applied to `old_item`, which is removed if its count becomes 0."""
    items = (item.model_copy(update=changes) if item == old_item else item for item in sheet.gear)
    return sheet.replace_fields(gear=tuple(item for item in items if item.count))


def add_item(sheet: Sheet, item_name: str, count: int, pack: Pack) -> tuple[Sheet, InventoryItem]:
    """Add `count` of `item_name`, stacking on a matching item. Return the new sheet and what was added."""
    definition = pack.item_index.find_entry(item_name)
    name = definition.name if definition else item_name
    for item in sheet.gear:
        if _make_item_keys(item.name) & _make_item_keys(name):
            return _update_inventory_item(sheet, item, count=item.count + count), InventoryItem(
                name=item.name, count=count
            )
    new_item = InventoryItem.from_input({"name": name, "count": count})
    return sheet.replace_fields(gear=(*sheet.gear, new_item)), new_item


def remove_item(sheet: Sheet, query: str, count: int, pack: Pack) -> tuple[Sheet, InventoryItem]:
    """Remove `count` of the item that matches `query`. Return the new sheet and what was removed.

    Raise `Refusal` if `sheet` has fewer than `count`.
    """
    item = get_inventory_item(sheet, query, pack)
    if count > item.count:
        raise Refusal(t"{sheet.name} has only {item.count:,} of {quote_input(item.name)}, not {count:,}.")
    return _update_inventory_item(sheet, item, count=item.count - count), InventoryItem(name=item.name, count=count)


def get_shop_item(query: str, pack: Pack) -> ItemDefinition:
    """Return the one item in `pack` that matches `query`. Raise `AmbiguousInputError` if none or several do."""
    matches = pack.item_index.list_matches(query)
    if len(matches) > 1:
        raise AmbiguousInputError(t"Which {quote_input(query)}?", query, [item.name for item in matches])
    if not matches:
        hint = t"Give its price, as in `buy {query} for 5 {pack.money.main}`, or see `/gear shop`."
        raise AmbiguousInputError(
            t"I have no price for {quote_input(query)}. {hint}",
            query,
            [find_closest_match(query, pack.item_index.names)],
        )
    return matches[0]


def buy_item(sheet: Sheet, definition: ItemDefinition, count: int, pack: Pack, price: Price | None = None) -> Purchase:
    """Buy `count` of `definition`, rounded up to whole lots, for `price` or else the list price.

    Armour is equipped unless equal or better armour already is. Raise `InsufficientFundsError` if `sheet` cannot pay.
    """
    lot_count = -(-count // definition.lot)
    price = price or definition.price._replace(amount=lot_count * definition.price.amount)
    sheet = sheet.replace_fields(coins=purse.pay_price(sheet.coins, price, pack.money, sheet.name))
    sheet, item = add_item(sheet, definition.name, lot_count * definition.lot, pack)
    if definition.armour > max(
        (
            equipped.definition.armour + equipped.enchantment
            for equipped in _list_equipped_in_slot(sheet, definition, pack)
        ),
        default=0,
    ):
        sheet = set_equipped(sheet, item.name, pack)[0]
    return Purchase(sheet, item, price)


def _list_equipped_in_slot(sheet: Sheet, definition: ItemDefinition, pack: Pack) -> list[ResolvedItem]:
    """Return the equipped items that `definition` would replace.

    One suit of armour, one shield and one weapon can be equipped at a time.
    """

    def get_slot(item: ItemDefinition) -> str | None:
        return "shield" if item.shield else "body" if item.armour else "hand" if item.damage else None

    return [
        resolved
        for resolved in _iter_resolved_items(sheet, pack)
        if resolved.inventory_item.worn
        and get_slot(definition)
        and get_slot(resolved.definition) == get_slot(definition)
    ]


def set_equipped(sheet: Sheet, query: str, pack: Pack, *, is_equipped: bool = True) -> tuple[Sheet, InventoryItem]:
    """Equip or unequip the item that matches `query`. Return the new sheet and the item.

    Equipping an item unequips any other in its slot, and equipping a light unequips every other light.
    """
    name = get_inventory_item(sheet, query, pack).name
    if is_equipped and (definition := find_item_definition(name, pack)):
        for replaced in _list_equipped_in_slot(sheet, definition, pack):
            sheet = _update_inventory_item(sheet, replaced.inventory_item, worn=False)
    # only one light is equipped, because a delve selects the equipped one
    if is_equipped and find_light_name(name, pack):
        for light_item in [item for item in sheet.gear if find_light_name(item.name, pack)]:
            sheet = _update_inventory_item(sheet, light_item, worn=False)
    return _update_inventory_item(sheet, get_inventory_item(sheet, name, pack), worn=is_equipped), InventoryItem(
        name=name
    )


def find_item_definition(name: str, pack: Pack) -> ItemDefinition | None:
    """Return the definition of `name` in `pack`, ignoring any enchantment, or None if there is none."""
    return pack.item_index.find_entry(split_enchantment(name)[0])


def find_light_name(name: str, pack: Pack) -> str | None:
    """Return the pack's name for the light source `name`, or None if it is not one."""
    definition = pack.item_index.find_entry(name)
    item_keys = _make_item_keys(definition.name if definition else name)
    return next((light for light in pack.delve.lights if _make_item_keys(light) & item_keys), None)


def is_consumable(name: str, pack: Pack) -> bool | None:
    """Return whether using the item `name` consumes it, or None if `pack` does not say.

    Magic items are matched by kind: `potion of healing` and `red potion` are both of the kind `potion`.
    """
    if definition := find_item_definition(name, pack):
        return definition.used_up
    kind_names = list_singular_forms(_extract_head_noun(name))
    return next((kind.used_up for key, kind in pack.treasure.magic.items() if normalize_name(key) in kind_names), None)


def is_plural(item_name: str, pack: Pack) -> bool:
    """Return whether `item_name` is a plural. The pack's own name for an item is always singular."""
    base_name, definition = split_enchantment(item_name)[0], find_item_definition(item_name, pack)
    if definition and make_lookup_key(definition.name) == make_lookup_key(base_name):
        return False
    return bool(_PLURAL_PATTERN.search(_extract_head_noun(base_name)))


def _extract_head_noun(name: str) -> str:
    """Return the normalized last word of `name` before any qualifier: `potion` for `Red potion of healing`."""
    return re.split(r" of | worth | ?[(:]", normalize_name(name))[0].rpartition(" ")[2]


def calculate_gear_armour(sheet: Sheet, pack: Pack) -> int | None:
    """Return the armour from equipped gear and DEX, or None if `sheet` does not track its gear."""
    if not (sheet.gear or (sheet.coins and sheet.character_class)) or not pack.equipment:
        return None
    return max(
        MIN_ARMOUR,
        min(MAX_ARMOUR, calculate_worn_armour(sheet, pack) + ladder.get_modifier(sheet.scores.get("dex", 10))),
    )


def calculate_worn_armour(sheet: Sheet, pack: Pack) -> int:
    """Return the armour of the best equipped suit plus that of the best equipped shield."""
    equipped = [
        item for item in _iter_resolved_items(sheet, pack) if item.inventory_item.worn and item.definition.armour
    ]
    suits, shields = (
        [item.definition.armour + item.enchantment for item in equipped if item.definition.shield == is_shield]
        for is_shield in (False, True)
    )
    return max(suits, default=0) + max(shields, default=0)


def get_armour(sheet: Sheet, pack: Pack) -> int | None:
    """Return the armour set on `sheet`, else that from its gear, or None if neither is known."""
    return calculate_gear_armour(sheet, pack) if sheet.armour is None else sheet.armour


def calculate_movement_rate(sheet: Sheet, pack: Pack) -> int | None:
    """Return the slowest movement rate that equipped items allow, or None if `sheet` has no gear."""
    if not sheet.gear:
        return None
    movement_rates = [
        item.definition.move
        for item in _iter_resolved_items(sheet, pack)
        if item.inventory_item.worn and item.definition.move is not None
    ]
    return min(movement_rates, default=pack.move)


def list_weapons(sheet: Sheet, pack: Pack) -> list[Weapon]:
    """Return the weapons set on `sheet` and those in its gear, starting with the default one.

    A weapon set on the sheet overrides an inventory item of the same name.
    """
    weapons, wielded_weapon, carried_weapons = list(sheet.weapons), None, []
    for item, definition, enchantment in _iter_resolved_items(sheet, pack):
        if not definition.damage:
            continue
        weapon = next(
            (candidate for candidate in weapons if _make_item_keys(candidate.name) & _make_item_keys(item.name)), None
        )
        if not weapon:
            damage = f"{definition.damage}{enchantment:+}" if enchantment else definition.damage
            weapons.append(
                weapon := Weapon(name=item.name.lower(), damage=damage, missile=definition.missile, to_hit=enchantment)
            )
        carried_weapons.append((weapon, definition))
        wielded_weapon = weapon if item.worn else wielded_weapon
    if not wielded_weapon and not sheet.weapons and len(carried_weapons) > 1:
        wielded_weapon = _choose_best_weapon(carried_weapons, sheet, pack)
    return sorted(weapons, key=lambda weapon: weapon is not wielded_weapon)


def _choose_best_weapon(carried_weapons: list[tuple[Weapon, ItemDefinition]], sheet: Sheet, pack: Pack) -> Weapon:
    """Prefer a melee weapon, then one the class may use, then one usable with any shield, then damage."""
    class_level = find_class_level(sheet, pack)
    has_shield = any(
        resolved.inventory_item.worn and resolved.definition.shield for resolved in _iter_resolved_items(sheet, pack)
    )

    def rank_weapon(weapon: Weapon, definition: ItemDefinition) -> tuple[bool, bool, bool, int]:
        is_allowed = not class_level or class_level.character_class.can_use_item(definition)
        damage = parse_single_expression(weapon.damage).root
        return not definition.missile, is_allowed, not (definition.two_handed and has_shield), damage.low + damage.high

    return max(carried_weapons, key=lambda pair: rank_weapon(*pair))[0]
