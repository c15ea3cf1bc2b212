"""The suggestion buttons under a refusal, each of which reruns the command with corrected input."""

from contextlib import suppress
from inspect import signature

from discord import app_commands
from discord.ext import commands

from bot.cogs.common.access import DRAFT_AUTHOR
from bot.discord_io import suggestions
from bot.discord_io.handlers import (
    async_handler,
    component_handler,
    invoke_command,
)
from bot.discord_io.pipeline import HandlerResponse
from bot.discord_io.responder import SEND_ERRORS, Responder
from bot.ui import suggestions as ui
from bot.ui.actions import Action, ComponentEvent
from bot.ui.reply import Modal
from engine.errors import Refusal


class SuggestionsCog(commands.Cog):
    """The handler of suggestion buttons."""

    @component_handler(Action.READING)
    @async_handler(DRAFT_AUTHOR)  # the command's own access policy is then checked again
    async def apply_suggestion(self, responder: Responder, event: ComponentEvent) -> HandlerResponse:
        """Rerun the refused command with the chosen suggestion. Raise `Refusal` if the command has changed since."""
        offer = await suggestions.claim_suggestion_offer(responder, event.record_id)
        matching_commands = (
            candidate
            for candidate in responder.interaction.client.tree.walk_commands()
            if candidate.qualified_name == offer.command
        )
        command = next(matching_commands, None)
        if not isinstance(command, app_commands.Command) or set(offer.options) - {
            parameter.name for parameter in command.parameters
        }:
            raise Refusal(t"That command has changed since. Type it again.")
        suggestion = offer.readings[event.argument]
        # The refusal is private, so the result must be a new message, which the command can make public.
        if signature(command.callback).return_annotation is not Modal:  # a modal must be the first response
            with suppress(*SEND_ERRORS):
                await responder.send_reply(ui.render_chosen_suggestion(suggestion))
        responder.caller = responder.caller._replace(active_character_override=offer.playing)
        return await invoke_command(command, responder, suggestions.build_retry_options(responder, offer, suggestion))
