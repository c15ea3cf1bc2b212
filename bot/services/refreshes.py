"""Schedule a fight's card to be redrawn after the command has been answered."""

from bot.services.context import Context
from bot.storage.queries import fights


def schedule_fight_card_refresh(ctx: Context) -> None:
    """Schedule a redraw of the card of this channel's active fight, if there is one.

    Everyone can see that a message was edited, so never call this for a change to an NPC.
    """
    if card_id := fights.find_active_card_id(ctx.db, ctx.location):
        ctx.pending_refreshes.fight_card_ids.append(card_id)
