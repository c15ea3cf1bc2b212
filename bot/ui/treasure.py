"""Render the replies to `/treasure` and its Share out button."""

from collections.abc import Iterator

from bot.services.exploration.treasure import TreasureDistribution, TreasureResult
from bot.ui.actions import Action, ComponentEvent
from bot.ui.hoards import iter_appraisal_lines, iter_hoard_lines
from bot.ui.layout import join_inline, join_lines, join_paragraphs, join_truncated
from bot.ui.markdown import Markdown, Markup, format_code
from bot.ui.reply import AccentColour, Button, Reply, render_private_pages
from engine.gameplay.characters import purse
from engine.gameplay.treasure.hoard import Hoard


def render_treasure(treasure: TreasureResult) -> Reply:
    """Render `treasure` privately for the GM, with a Share out button unless the hoard is empty."""
    hoard = treasure.hoard
    heading = join_inline(t"💰 **Treasure**", t"{treasure.request_text}", t"{treasure.label}")
    lair_hints = (
        [t"-# For their lair: {format_code(f'/treasure {treasure.lair_treasure_text}')}"]
        if treasure.lair_treasure_text
        else []
    )
    parts: list[Markup] = [
        heading,
        *iter_appraisal_lines(hoard, treasure.worth, treasure.coin),
        *_iter_magic_item_hints(hoard),
        *lair_hints,
    ]
    if hoard.is_empty:
        return Reply(join_lines(*parts), private=True)
    reply = render_private_pages(parts, AccentColour.HIDDEN)
    reply.buttons = [
        Button("Share out", ComponentEvent(Action.SHARE_OUT, treasure.treasure_id, hoard.rerolls), "success")
    ]
    return reply


def _iter_magic_item_hints(hoard: Hoard) -> Iterator[Markup]:
    """Yield a hint to add a table for the kinds of magic item in `hoard` that are unidentified, if there are any."""
    if kinds := dict.fromkeys(format_code(item.kind) for item in hoard.magic if not item.text):
        table_names = join_truncated(kinds, 300, t" or ")
        yield t"-# You say what the magic is. Or `/table add` a table called {table_names}, and I roll on it next time."


def render_share_out(share_out: TreasureDistribution) -> Reply:
    """Render `share_out` as a new public card.

    The GM's private message is not replaced, because only that message identifies the magic items.
    """
    shares = [t"**{name}** +{purse.format_coins(coins)}" for name, coins in share_out.shares if coins]
    contents = join_truncated(iter_hoard_lines(share_out.hoard, share_out.coin), 1500)
    notes = join_inline(
        t"Left over: {purse.format_coins(share_out.remainder)}" if share_out.remainder else None,
        _format_take_hint(share_out),
    )
    banked_text = t"⭐ {share_out.xp:,} XP banked. `/xp banked` awards it." if share_out.xp else None
    text = join_paragraphs(
        t"💰 **The party finds**\n{contents}",
        join_truncated(shares, 2000),
        join_lines(banked_text, notes and t"-# {notes}"),
    )
    undo_button = Button("Undo", ComponentEvent(Action.SHARE_UNDO, share_out.treasure_id, share_out.action_id))
    return Reply(text, accent_colour=AccentColour.SUCCESS, buttons=[undo_button])


def _format_take_hint(share_out: TreasureDistribution) -> Markdown | None:
    """Return the `/gear take` hint if `share_out` has valuables or magic items, or else None."""
    if share_out.example_valuable:
        return Markdown(
            t"Whoever takes a thing names it, as in {format_code(f'/gear take {share_out.example_valuable}')}"
        )
    return Markdown(t"Whoever takes a thing types `/gear take` and its name") if share_out.hoard.magic else None


def render_share_out_undone(treasure: TreasureResult) -> Reply:
    """Replace a share-out's card with an undo notice, and show `treasure` to the GM again."""
    return Reply(
        Markdown(t"💰 That share-out was undone, with its coins and its XP."),
        replaces_message=True,
        follow_ups=[render_treasure(treasure)],
    )
