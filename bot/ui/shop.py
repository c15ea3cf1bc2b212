"""Render the price list of `/gear shop`."""

from bot.services.gear import Shop
from bot.ui.layout import join_inline, join_lines, join_truncated
from bot.ui.markdown import Markdown, OptionalMarkup, make_non_breaking
from bot.ui.numbers import format_armour_class
from bot.ui.reply import AccentColour, Reply, render_private_pages
from engine.gameplay.characters import purse
from engine.gameplay.characters.classes import find_class_level
from engine.packs.schema.entries import ItemDefinition

_MAX_SECTION_LENGTH = 3500


def render_price_list(shop: Shop) -> Reply:
    """Render the pack's equipment privately by category, marking the items that the buyer's class may not use."""
    items = list(shop.house_rules.pack.equipment.values())
    class_level = find_class_level(shop.buyer, shop.house_rules.pack) if shop.buyer else None
    restricted_items = [item for item in items if class_level and not class_level.character_class.can_use_item(item)]
    sections: dict[str, list[Markdown]] = {"Weapons": [], "Armour": [], "Other things": []}
    for item in items:
        title = "Weapons" if item.damage else "Armour" if item.armour else "Other things"
        restriction_mark = t" †" if item in restricted_items else t""
        sections[title].append(
            join_inline(_format_item_price(item) + restriction_mark, *_format_item_stats(item, shop))
        )
    blocks = [
        t"\n**{title}**\n{join_truncated(entries, _MAX_SECTION_LENGTH)}"
        for title, entries in sections.items()
        if entries
    ]
    funds_text = t"{shop.buyer.name} has {purse.format_coins(shop.buyer.coins) or 'no coins'}" if shop.buyer else None
    heading = join_lines(
        join_inline(t"🎒 **For sale**", funds_text),
        t"-# Type `/gear buy` and a name, or several.",
        t"-# † Not for their class, by the book." if restricted_items else None,
    )
    return render_private_pages([heading, *blocks], AccentColour.DEFAULT)


def _format_item_price(item: ItemDefinition) -> Markdown:
    """Return the name of `item`, its lot size if over 1, and its price or "free"."""
    quantity_text = t" ×{item.lot} for" if item.lot > 1 else None
    price = t"{purse.format_coins({item.price.coin: item.price.amount})}" if item.price.amount else t"free"
    return Markdown(t"{item.name}{quantity_text} **{make_non_breaking(price)}**")


def _format_item_stats(item: ItemDefinition, shop: Shop) -> list[OptionalMarkup]:
    """Return the damage, armour, missile and two-handed labels of `item`, each empty where it does not apply."""
    armour = (
        t"AC {item.armour} better" if item.shield else format_armour_class(item.armour, shop.house_rules.armour_style)
    )
    return [
        item.damage and t"{item.damage}",
        make_non_breaking(armour) if item.armour else None,
        t"missile" if item.missile else None,
        make_non_breaking(t"2 hands") if item.two_handed else None,
    ]
