"""The buttons and menus on a character sheet, and the Undo button for sheet changes."""

from discord.ext import commands

from bot.cogs.common.access import RECORD_OWNER
from bot.discord_io.handlers import (
    async_handler,
    component_handler,
    write_handler,
)
from bot.discord_io.permissions import limit_by_record
from bot.discord_io.responder import Responder
from bot.services import sheet_rolls
from bot.services.characters import creation, undo
from bot.services.context import Context
from bot.ui import creation as creation_ui
from bot.ui import health
from bot.ui import sheet_rolls as ui
from bot.ui.actions import Action, ComponentEvent
from bot.ui.reply import Reply


class SheetComponentsCog(commands.Cog):
    """Handlers for the buttons and menus on a sheet, and for Undo."""

    @component_handler(Action.CHOOSE_CLASS)
    @write_handler(RECORD_OWNER, creation_ui.render_creation_step)
    def choose_class(self, ctx: Context, event: ComponentEvent) -> creation.CharacterCreation:
        """Give a new character the class on the clicked button."""
        return creation.choose_class(ctx, event.record_id, event.argument)

    @component_handler(Action.STARTING_KIT)
    @write_handler(RECORD_OWNER, creation_ui.render_creation_step)
    def buy_kit(self, ctx: Context, event: ComponentEvent) -> creation.CharacterCreation:
        """Buy the starting kit for a new character."""
        return creation.buy_starting_kit(ctx, event.record_id)

    @component_handler(Action.SHEET_ROLL)
    @async_handler(RECORD_OWNER)
    async def roll_from_sheet(self, responder: Responder, event: ComponentEvent) -> Reply:
        """Roll the check, attack or saved dice that a sheet's button or menu names."""
        sheet_roll = await responder.write(
            lambda ctx: sheet_rolls.roll_from_sheet(ctx, event.record_id, *ui.parse_roll_request(event))
        )
        return ui.render_menu_roll(sheet_roll) if event.value else ui.render_button_roll(sheet_roll)

    @component_handler(Action.UNDO)
    @async_handler(limit_by_record(undo.require_action_author))
    async def undo_action(self, responder: Responder, event: ComponentEvent) -> Reply:
        """Undo an action's sheet changes. The reply is private if the button's message is."""
        reply = health.render_undo(await responder.write(lambda ctx: undo.undo_action(ctx, event.record_id)))
        reply.private = bool(responder.interaction.message and responder.interaction.message.flags.ephemeral)
        return reply
