"""Apply the steps of a `/gear` command. Transfers between sheets conserve coins and items."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from engine.errors import AmbiguousInputError, Refusal
from engine.gameplay.characters import experience, gear, purse
from engine.gameplay.characters.classes import find_class_level
from engine.gameplay.characters.purse import Coins
from engine.models.inventory import InventoryItem
from engine.models.sheet import Sheet
from engine.packs.schema.pack import Pack
from engine.packs.schema.values import Price
from engine.rules.requests import GearStep, GearVerb
from engine.text.normalization import quote_input, truncate_text


class Possessions(NamedTuple):
    """All of a character's items and coins."""

    items: Sequence[InventoryItem]
    coins: Coins


class TradeStepResult(NamedTuple):
    """The result of one step of a `/gear` command."""

    verb: GearVerb
    goods: InventoryItem | Price | Possessions
    price: Price | None = None
    recipients: Sequence[tuple[str, Coins]] = ()  # each recipient's name, and their coins if it is a share
    is_forbidden_to_class: bool = False
    fuel: str | None = None  # the fuel that a light consumed, as named on the sheet


class Trade:
    """A sequence of gear steps by one character. `sheets` holds the updated sheets, by character id."""

    def __init__(self, sheets: Mapping[int, Sheet], actor_id: int, pack: Pack, *, is_in_delve: bool = False) -> None:
        self.sheets, self._actor_id, self._pack, self._is_in_delve = dict(sheets), actor_id, pack, is_in_delve
        self._initial_coins = self._actor_sheet.coins
        self._coin_steps: list[GearStep] = []

    @property
    def _actor_sheet(self) -> Sheet:
        return self.sheets[self._actor_id]

    def apply_step(self, step: GearStep, recipient_ids: Sequence[int] = ()) -> TradeStepResult:
        """Apply `step` to `sheets`. `recipient_ids` identifies the recipient of a gift, or the party that shares.

        Return what the step did. Raise `Refusal` if it is impossible, as when the actor lacks the coins or the item.
        """
        coins_before = self._actor_sheet.coins
        try:
            result = self._dispatch_step(step, recipient_ids)
        except purse.InsufficientFundsError as error:
            raise self._build_shortfall_error(error) from None
        if self._actor_sheet.coins != coins_before:
            self._coin_steps.append(step)
        return result

    def _build_shortfall_error(self, error: purse.InsufficientFundsError) -> Refusal:
        """Restate `error` in terms of the initial coins, because a failure also discards the earlier steps."""
        if self._actor_sheet.coins == self._initial_coins:
            return error
        earlier_steps = ", ".join(
            f"{step.count or ''} {step.name or 'everything'}".strip() for step in self._coin_steps
        )
        return Refusal(
            t"{self._actor_sheet.name} has {purse.format_coins(self._initial_coins) or 'no coins'}. "
            t"After {truncate_text(earlier_steps, 100)} that would be {error.shortfall}, so I did none of it."
        )

    def _dispatch_step(self, step: GearStep, recipient_ids: Sequence[int]) -> TradeStepResult:
        """Apply `step` by its verb and return the result, flagging a bought or worn item that the class cannot use."""
        if step.is_coin:
            return self._move_coins(step.verb, Price(step.count or 1, step.name), recipient_ids)
        if step.is_all and not step.name:
            return self._give_possessions(recipient_ids[0])
        if step.verb in ("use", "consume"):
            step = replace(step, verb=self._resolve_use_verb(step))
        if step.verb == "light":
            return self._activate_light(step)
        result = self._buy_item(step) if step.verb == "buy" else self._apply_item_step(step, recipient_ids)
        assert isinstance(result.goods, InventoryItem)
        definition, class_level = (
            gear.find_item_definition(result.goods.name, self._pack),
            find_class_level(self._actor_sheet, self._pack),
        )
        is_forbidden = (
            step.verb in ("buy", "wear")
            and definition
            and class_level
            and not class_level.character_class.can_use_item(definition)
        )
        return result._replace(is_forbidden_to_class=bool(is_forbidden))

    def _resolve_use_verb(self, step: GearStep) -> GearVerb:
        """Return the specific verb for a `use` or `consume` step.

        An item is removed only if the pack marks it as consumable, or does not define it and the verb is `consume`.
        """
        pack = self._pack
        name = gear.get_inventory_item(self._actor_sheet, step.name, pack).name
        definition, light_name, is_consumable = (
            gear.find_item_definition(name, pack),
            gear.find_light_name(name, pack),
            gear.is_consumable(name, pack),
        )
        if step.verb == "consume":
            return "use" if is_consumable is False else "use up"
        if light_name and self._is_in_delve:
            return "light"
        if is_consumable:
            return "use up"
        return "wear" if light_name or (definition and (definition.damage or definition.armour)) else "use"

    def _activate_light(self, step: GearStep) -> TradeStepResult:
        """Equip the light, so that a delve's Light button selects it. Consume fuel only in a delve.

        Raise `Refusal` if the item is not a light, the count exceeds 1, or the actor lacks the light or required fuel.
        """
        pack, light_name = self._pack, gear.find_light_name(step.name, self._pack)
        if not light_name:
            light_names = ", ".join(pack.delve.lights) or "none"
            raise Refusal(t"I cannot light {quote_input(step.name)}. This game's lights are: {light_names}.")
        if (step.count or 1) > 1:
            raise Refusal(t"Light one at a time, not {step.count:,} of {quote_input(step.name)}.")
        self.sheets[self._actor_id], _ = gear.set_equipped(self._actor_sheet, light_name, pack)
        if not self._is_in_delve:
            return TradeStepResult("light", InventoryItem(name=light_name))
        self.sheets[self._actor_id], fuel = gear.remove_item(
            self._actor_sheet, pack.delve.lights[light_name].burns or light_name, 1, pack
        )
        return TradeStepResult("light", InventoryItem(name=light_name), fuel=fuel.name)

    def _move_coins(self, verb: GearVerb, coins: Price, recipient_ids: Sequence[int]) -> TradeStepResult:
        """Add `coins` to the actor for `add`. Otherwise deduct them, and credit any `recipient_ids`.

        `share` divides them by share weight, and returns the remainder to the actor.
        """
        if verb == "add":
            self._receive_coins(self._actor_id, {coins.coin: coins.amount})
            return TradeStepResult(verb, coins)
        self._pay_price(coins)
        shares: list[Coins] = [{coins.coin: coins.amount}] * len(recipient_ids)
        if verb == "share":
            shares, remainder = divide_among_party(
                coins, [self.sheets[recipient_id] for recipient_id in recipient_ids], self._pack
            )
            self._receive_coins(self._actor_id, remainder)
        for recipient_id, share in zip(recipient_ids, shares, strict=True):
            self._receive_coins(recipient_id, share)
        return TradeStepResult(
            verb,
            coins,
            recipients=[
                (self.sheets[recipient_id].name, share)
                for recipient_id, share in zip(recipient_ids, shares, strict=True)
            ],
        )

    def _buy_item(self, step: GearStep) -> TradeStepResult:
        """Buy the item in `step` for the actor, at the step's price or else the list price.

        An item that the pack does not define requires a price in `step`.
        """
        pack, count, price = self._pack, step.count or 1, Price(*step.price) if step.price else None
        definition = pack.item_index.find_entry(step.name) if price else gear.get_shop_item(step.name, pack)
        if price and definition and step.count:  # an explicit price allows a partial lot
            definition = definition.model_copy(update={"lot": 1})
        if definition:
            self.sheets[self._actor_id], item, price = gear.buy_item(self._actor_sheet, definition, count, pack, price)
        else:
            assert price
            self._pay_price(price)
            self.sheets[self._actor_id], item = gear.add_item(self._actor_sheet, step.name, count, pack)
        return TradeStepResult("buy", item, price)

    def _apply_item_step(self, step: GearStep, recipient_ids: Sequence[int]) -> TradeStepResult:
        """Add, equip, unequip or remove the actor's item, by the verb of `step`. `use` only looks it up.

        Any price in `step` is credited to the actor, and the item is added to each of `recipient_ids`.
        """
        pack = self._pack
        if step.verb == "add":
            self.sheets[self._actor_id], item = gear.add_item(self._actor_sheet, step.name, step.count or 1, pack)
        elif step.verb == "use":
            item = InventoryItem(name=gear.get_inventory_item(self._actor_sheet, step.name, pack).name)
        elif step.verb in ("wear", "take off"):
            self.sheets[self._actor_id], item = gear.set_equipped(
                self._actor_sheet, step.name, pack, is_equipped=step.verb == "wear"
            )
        else:
            self.sheets[self._actor_id], item = gear.remove_item(
                self._actor_sheet, step.name, self._get_removal_count(step), pack
            )
        price = Price(*step.price) if step.price else None
        if price:
            self._receive_coins(self._actor_id, {price.coin: price.amount})
        for recipient_id in recipient_ids:
            self.sheets[recipient_id], _ = gear.add_item(self.sheets[recipient_id], item.name, item.count, pack)
        return TradeStepResult(
            step.verb, item, price, [(self.sheets[recipient_id].name, {}) for recipient_id in recipient_ids]
        )

    def _get_removal_count(self, step: GearStep) -> int:
        """Return how many items `step` removes from a stack.

        A plural with no count means the whole stack for `give`. For any other verb it raises `AmbiguousInputError`.
        """
        if step.count:
            return step.count
        stack = gear.get_inventory_item(self._actor_sheet, step.name, self._pack)
        is_plural = stack.count > 1 and gear.is_plural(step.name, self._pack)
        if step.is_all or (is_plural and step.verb == "give"):
            return stack.count
        if is_plural:
            question = t"How many of {quote_input(step.name)}? {self._actor_sheet.name} has {stack.count:,}."
            raise AmbiguousInputError(question, step.name, [f"{stack.count} {step.name}", f"1 {stack.name}"])
        return 1

    def _give_possessions(self, recipient_id: int) -> TradeStepResult:
        """Transfer all the actor's gear and coins to `recipient_id`. Raise `Refusal` if there are none."""
        sheet = self._actor_sheet
        if not (sheet.gear or sheet.coins):
            raise Refusal(t"{sheet.name} has nothing to give.")
        for item in sheet.gear:
            self.sheets[recipient_id], _ = gear.add_item(self.sheets[recipient_id], item.name, item.count, self._pack)
        self._receive_coins(recipient_id, sheet.coins)
        self.sheets[self._actor_id] = sheet.replace_fields(gear=(), coins={})
        return TradeStepResult(
            "give", Possessions(sheet.gear, sheet.coins), recipients=[(self.sheets[recipient_id].name, {})]
        )

    def _pay_price(self, price: Price) -> None:
        """Deduct `price` from the actor's coins, making change. Raise `InsufficientFundsError` if they are too few."""
        sheet = self._actor_sheet
        self.sheets[self._actor_id] = sheet.replace_fields(
            coins=purse.pay_price(sheet.coins, price, self._pack.money, sheet.name)
        )

    def _receive_coins(self, character_id: int, coins: Coins) -> None:
        """Add `coins` to the sheet of `character_id`."""
        self.sheets[character_id] = self.sheets[character_id].replace_fields(
            coins=purse.add_coins(self.sheets[character_id].coins, coins)
        )


def divide_among_party(coins: Price, party: Sequence[Sheet], pack: Pack) -> tuple[list[Coins], Coins]:
    """Divide `coins` among `party` by share weight. Return the shares and the remainder.

    Raise `Refusal` if nobody is entitled to a share.
    """
    weights = [experience.get_share_weight(sheet, pack) for sheet in party]
    if not any(weights):
        raise Refusal(t"There is nobody in this channel's party to share with.")
    return purse.divide_coins(coins, weights, pack.money)
