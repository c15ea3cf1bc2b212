"""Render the replies to `/gear`."""

from bot.services.characters.sheets import SheetUpdate, SheetView
from bot.services.gear import Shop, TradeResult
from bot.ui.actions import Action, ComponentEvent
from bot.ui.layout import MIDDLE_DOT, join_inline, join_lines, join_truncated
from bot.ui.markdown import Markdown, Markup, format_code
from bot.ui.numbers import format_armour_class
from bot.ui.reply import AccentColour, Button, Reply, render_private_pages, render_undo_buttons
from bot.ui.sheet_rolls import render_next_step_buttons
from bot.ui.sheet_text import format_gear_blocks, format_item
from bot.ui.shop import render_price_list
from engine.gameplay.characters import gear, purse
from engine.gameplay.characters.trading import Possessions, TradeStepResult
from engine.models.inventory import InventoryItem
from engine.packs.schema.values import Price
from engine.rules.armour import format_armour

_VERB_LABELS = {
    "add": "Gains",
    "remove": "Parts with",
    "buy": "Buys",
    "sell": "Sells",
    "give": "Gives",
    "share": "Shares",
    "wear": "Now uses",
    "take off": "Puts away",
    "use": "Uses",
    "use up": "Uses up",
    "light": "Lights",
}
_NOT_TRACKED_MESSAGE = t"-# I don't count ammunition, weight, or whether a hand is free for a shield."


def render_gear_result(result: TradeResult | SheetView | Shop) -> Reply:
    """Render the `result` of `/gear`: a trade, an inventory or the price list."""
    if isinstance(result, Shop):
        return render_price_list(result)
    if isinstance(result, SheetView):
        return _render_inventory(result)
    sheet, house_rules = result.view.sheet, result.view.house_rules
    pack, style = house_rules.pack, house_rules.armour_style
    gear_armour = gear.calculate_gear_armour(sheet, pack)
    has_armour_changed = gear.calculate_worn_armour(result.before, pack) != gear.calculate_worn_armour(sheet, pack)
    armour_text, buttons = Markdown(), render_undo_buttons(result.action_id)
    if gear_armour is not None and has_armour_changed:
        armour_text = format_armour_class(gear_armour, style)
        if sheet.armour not in (None, gear_armour):
            follow_gear_event = ComponentEvent(Action.FOLLOW_GEAR, result.view.character_id)
            buttons.append(Button(f"Use {format_armour(gear_armour, style)}", follow_gear_event, "primary"))
            sheet_armour_text = format_armour_class(sheet.armour or 0, style)
            armour_text = Markdown(t"The sheet says {sheet_armour_text}, and this gear gives {armour_text}.")
    coins_text = t"Has {purse.format_coins(sheet.coins) or 'no coins'}" if sheet.coins != result.before.coins else None
    gained_items = [step.goods for step in result.step_results if step.verb in ("add", "buy")]
    changed_stacks = [
        item for item in sheet.gear if item not in (*result.before.gear, *gained_items) and item.count > 1
    ]
    text = join_lines(
        join_inline(t"🎒 **{sheet.name}**", t"{result.label}"),
        join_truncated(map(_format_trade_step, result.step_results), 3000),
        join_inline(coins_text, join_truncated(map(format_item, changed_stacks), 400, MIDDLE_DOT), armour_text),
    )
    return Reply(text, private=result.is_private, buttons=buttons)


def render_armour_follows_gear(update: SheetUpdate) -> Reply:
    """Confirm privately that the character's armour class is now derived from their gear."""
    house_rules = update.house_rules
    armour = format_armour_class(gear.get_armour(update.after, house_rules.pack) or 0, house_rules.armour_style)
    return Reply(Markdown(t"**{update.after.name}** has {armour}, which now follows their gear."), private=True)


def _render_inventory(view: SheetView) -> Reply:
    """Render the gear and coins in `view` privately, with the next-step buttons if the viewer may use the sheet."""
    gear_blocks = format_gear_blocks(view.sheet)
    footer = _NOT_TRACKED_MESSAGE if gear_blocks else t"Nothing yet. Try `/gear +50 gp` or `/gear shop`."
    reply = render_private_pages([t"🎒 **{view.sheet.name}**", *gear_blocks, footer], AccentColour.DEFAULT)
    reply.buttons = render_next_step_buttons(view) if view.is_usable else ()
    return reply


def _format_price(price: Price) -> str:
    return purse.format_coins({price.coin: price.amount})


def _format_trade_step(step: TradeStepResult) -> Markdown:
    """Return the description of one `/gear` step: its verb and goods, with any price, recipients and hint."""
    if isinstance(step.goods, Possessions):
        given_texts: list[Markup] = [t"{purse.format_coins(step.goods.coins)}", *map(format_item, step.goods.items)]
        return Markdown(
            t"Gives **everything** to **{step.recipients[0][0]}**\n-# {join_truncated(given_texts, 1000, MIDDLE_DOT)}"
        )
    subject_text = _format_price(step.goods) if isinstance(step.goods, Price) else format_item(step.goods)
    if step.verb == "light" and not step.fuel:
        return Markdown(
            t"Holds **{subject_text}** ready\n-# No delve is under way. **Light**, on its card, will take this one."
        )
    if step.verb == "use" and isinstance(step.goods, InventoryItem):
        return Markdown(
            t"Uses **{subject_text}**, and keeps it\n"
            t"-# If it is spent: {format_code(f'/gear use up {step.goods.name}')}"
        )
    text = Markdown(t"{_VERB_LABELS[step.verb]} **{subject_text}**")
    if step.price:
        text += t" for {_format_price(step.price)}"
    if step.verb == "share":
        shares = (t"{name} {purse.format_coins(coins) or 'nothing'}" for name, coins in step.recipients)
        text += t": {join_truncated(shares, 1500, MIDDLE_DOT)}"
    elif step.recipients:
        text += t" to **{step.recipients[0][0]}**"
    return join_inline(text, t"not for their class, by the book" if step.is_forbidden_to_class else None)
