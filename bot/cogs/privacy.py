"""The `/forget` command and its buttons."""

from functools import partial

from discord import app_commands
from discord.ext import commands

from bot.discord_io.handlers import (
    async_handler,
    component_handler,
)
from bot.discord_io.permissions import ANYONE
from bot.discord_io.responder import Responder
from bot.services import privacy
from bot.ui import privacy as ui
from bot.ui.actions import Action, ComponentEvent
from bot.ui.reply import Reply
from engine.errors import OutageError, ReportableError


class PrivacyCog(commands.Cog):
    """Handlers that show and delete user data. Each accesses only the data of the user who invokes it."""

    @app_commands.command(
        name="forget", description="See what Tenfoot keeps about you, and delete it. In a DM, for every server"
    )
    @app_commands.allowed_installs(guilds=True, users=True)
    @app_commands.allowed_contexts(guilds=True, dms=True, private_channels=False)
    @async_handler(ANYONE)
    async def request_deletion(self, responder: Responder) -> Reply:
        """Summarize the user's data in this server, or in every server from a DM, and ask for confirmation."""
        jobs, user_id, server_id = responder.jobs, responder.caller.user, responder.interaction.guild_id
        return ui.render_deletion_prompt(
            await jobs.read_database(
                user_id, partial(privacy.load_user_data_summary, user_id=user_id, server_id=server_id)
            )
        )

    @component_handler(Action.FORGET)
    @async_handler(ANYONE)
    async def confirm_deletion(self, responder: Responder, event: ComponentEvent) -> Reply:
        """Delete the user's data in batches, or prompt again if it has changed since the prompt.

        If the database fails after the first batch, raise an `OutageError` that says that the deletion is incomplete.
        """
        jobs, user_id, has_started = responder.jobs, responder.caller.user, False
        user_data = await jobs.read_database(
            user_id, partial(privacy.load_user_data_summary, user_id=user_id, server_id=event.record_id or None)
        )
        if user_data.fingerprint != event.argument:
            return ui.render_deletion_prompt(user_data, has_changed=True)
        responder.pending_refreshes = await jobs.read_database(
            user_id, partial(privacy.collect_erasure_refreshes, summary=user_data, now=responder.caller.time)
        )
        try:
            list_steps = partial(
                privacy.plan_erasure_steps,
                user_id=user_id,
                summary=user_data,
                interaction_id=responder.caller.interaction,
            )
            for step in await jobs.read_database(user_id, list_steps):
                while await jobs.write_database(user_id, step):
                    has_started = True
                has_started = True
            await jobs.checkpoint_wal()
        except ReportableError:
            if not has_started:
                raise
            raise OutageError(
                t"My database failed partway, so only some of it is deleted. Use `/forget` again."
            ) from None
        return Reply(ui.DELETED_MESSAGE, replaces_message=True)

    @component_handler(Action.KEEP)
    @async_handler(ANYONE)
    async def cancel_deletion(self, _responder: Responder, _event: ComponentEvent) -> Reply:
        """Replace the prompt with a notice that nothing was deleted."""
        return Reply(ui.NOT_DELETED_MESSAGE, replaces_message=True)
