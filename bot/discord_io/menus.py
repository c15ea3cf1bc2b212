"""Store a menu that is too long for Discord as a draft, so that its other pages can be shown."""

from bot.discord_io.responder import Responder
from bot.services import drafts
from bot.services.context import Context
from bot.ui.actions import Action, ComponentEvent
from bot.ui.menus import render_more_button, slice_menu
from bot.ui.reply import MAX_CHOICE_COUNT, Menu, Reply


async def paginate_long_menu(responder: Responder, reply: Reply) -> None:
    """Cut the last menu of `reply` to its first page, if it has more, and add a button that opens the rest.

    The draft takes the interaction's id, so the handler must not have saved a draft of its own.
    """
    *other_menus, menu = reply.menus
    if len(menu.choices) > MAX_CHOICE_COUNT:
        event = menu.event
        body = {
            "placeholder": menu.placeholder,
            "event": [event.action, event.record_id, event.argument],
            "choices": menu.choices,
        }
        draft_id = await responder.write(lambda ctx: drafts.save_draft(ctx, body))
        reply.menus = [*other_menus, slice_menu(menu, 0)]
        reply.buttons = [*reply.buttons, render_more_button(draft_id)]


def load_menu(ctx: Context, draft_id: int) -> Menu:
    """Return the menu that `paginate_long_menu` stored in `draft_id`."""
    body = drafts.load_draft(ctx, draft_id)
    action, record_id, argument = body["event"]
    return Menu(body["placeholder"], ComponentEvent(Action(action), record_id, argument), body["choices"])
