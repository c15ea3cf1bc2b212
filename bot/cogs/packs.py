"""The `/game` commands and the Save button of a pack import."""

from functools import partial
from typing import Any

import discord
from discord import app_commands
from discord.ext import commands

from bot.cogs.common.options import describe_options, filter_names
from bot.discord_io.autocomplete import autocomplete_handler
from bot.discord_io.cooldowns import Cooldown
from bot.discord_io.handlers import (
    async_handler,
    component_handler,
    read_handler,
    write_handler,
)
from bot.discord_io.messages import download_attachment
from bot.discord_io.permissions import limit_to_gm
from bot.discord_io.responder import Responder
from bot.services import packs
from bot.services.context import Context
from bot.services.settings import SettingsScope, SettingsView
from bot.ui import packs as ui
from bot.ui import settings
from bot.ui.actions import Action, ComponentEvent
from bot.ui.reply import Reply

MAX_IMPORTS_PER_MINUTE = 10


@autocomplete_handler
def _autocomplete_packs(ctx: Context, query: str, _options: Any) -> list[str]:
    """Suggest the names of the built-in packs and the server's own that match `query`."""
    return filter_names(query, packs.get_game_settings_by_name(ctx))


class PacksCog(commands.GroupCog, name="game", description="What Tenfoot knows of your game"):
    """Handlers that select, import and export packs."""

    def __init__(self) -> None:
        self._import_cooldown = Cooldown(MAX_IMPORTS_PER_MINUTE, "packs")

    @app_commands.command(name="use", description="GM: choose the game's classes, gear, spells and monsters")
    @app_commands.autocomplete(name=_autocomplete_packs)
    @describe_options(
        name="bx, none for only dice, or this server's own. inherit makes a channel follow the server again"
    )
    @write_handler(limit_to_gm("choose the game"), settings.render_settings)
    def use_pack(self, ctx: Context, name: str, scope: SettingsScope = "server") -> SettingsView:
        """Select the pack `name` for `scope`."""
        return packs.select_pack(ctx, name, scope)

    @app_commands.command(name="import", description="GM: bring in this server's own pack of house rules")
    @describe_options(file="A TOML file, which may extend bx")
    @async_handler(limit_to_gm("import a pack"))
    async def import_pack(self, responder: Responder, file: discord.Attachment) -> Reply:
        """Validate the pack in `file`, and show a preview for the GM to confirm."""
        self._import_cooldown.consume_quota(responder.caller.user)
        responder.defer_response()
        validated_pack = await responder.compute(
            partial(packs.validate_pack_upload, await download_attachment(file)), heavy=True
        )
        return ui.render_pack_preview(await responder.write(lambda ctx: packs.preview_pack_import(ctx, validated_pack)))

    @component_handler(Action.PACK_SAVE)
    @async_handler(limit_to_gm("import a pack"))
    async def save_pack(self, responder: Responder, event: ComponentEvent) -> Reply:
        """Save a previewed pack."""
        return ui.render_pack_saved(await responder.write(lambda ctx: packs.save_pack_draft(ctx, event.record_id)))

    @app_commands.command(name="export", description="GM: download a pack, to read or to edit")
    @app_commands.autocomplete(name=_autocomplete_packs)
    @describe_options(name="Which pack, if not the one in use here")
    @read_handler(limit_to_gm("export a pack"), ui.render_pack_export)
    def export_pack(self, ctx: Context, name: str | None = None) -> packs.PackFile:
        """Send the pack `name`, or the pack in use if `name` is None, as a file."""
        return packs.export_pack(ctx, name)
