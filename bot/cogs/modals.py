"""The Fix it button, shown when the text of a modal is rejected."""

from discord.ext import commands

from bot.cogs.common.access import DRAFT_AUTHOR
from bot.discord_io.handlers import (
    async_handler,
    component_handler,
)
from bot.discord_io.modals import load_modal_draft
from bot.discord_io.responder import Responder
from bot.ui.actions import Action, ComponentEvent
from bot.ui.reply import Modal


class ModalsCog(commands.Cog):
    """The handler of the Fix it button."""

    @component_handler(Action.REOPEN_FORM)
    @async_handler(DRAFT_AUTHOR)
    async def reopen_modal(self, responder: Responder, event: ComponentEvent) -> Modal:
        """Reopen a rejected modal with the text that the user submitted."""
        modal, _ = await load_modal_draft(responder, event.record_id)
        return modal
