"""The buttons that open and turn the pages of a long menu."""

from dataclasses import replace

from discord.ext import commands

from bot.cogs.common.access import DRAFT_AUTHOR
from bot.discord_io.handlers import (
    component_handler,
    read_handler,
)
from bot.discord_io.menus import load_menu
from bot.services.context import Context
from bot.ui.actions import Action, ComponentEvent
from bot.ui.menus import render_menu_page
from bot.ui.reply import Menu, Reply


def _render_page(request: tuple[Menu, ComponentEvent]) -> Reply:
    """Render the requested menu page: as an edit for Previous or Next, and otherwise as a new message."""
    menu, event = request
    reply = render_menu_page(menu, event.record_id, event.argument)
    return replace(reply, replaces_message=event.action == Action.MENU_PAGE)


class MenusCog(commands.Cog):
    """The handler of a long menu's buttons."""

    @component_handler(Action.MENU_OPEN)
    @component_handler(Action.MENU_PAGE)
    @read_handler(DRAFT_AUTHOR, _render_page)
    def show_page(self, ctx: Context, event: ComponentEvent) -> tuple[Menu, ComponentEvent]:
        """Show one page of the menu: in a new private message, or in place of the page that was clicked."""
        return load_menu(ctx, event.record_id), event
