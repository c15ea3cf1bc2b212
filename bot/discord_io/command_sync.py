"""Sync the application commands to Discord when they have changed."""

import hashlib
import json
import logging
from contextlib import suppress
from functools import partial
from typing import Any

import discord
from discord import app_commands

from bot.discord_io import application_info
from bot.storage.database import Database
from bot.storage.queries import command_digests
from engine.errors import Refusal

log = logging.getLogger(__name__)

Tree = app_commands.CommandTree[Any]


async def sync_commands(tree: Tree, database: Database, application: discord.AppInfo, dev_guild: int | None) -> None:
    """Sync `tree` to `dev_guild`, or globally if it is None, and clear every other scope that was synced before.

    Raise `Refusal` if Discord rejects the commands.
    """
    if not application_info.is_user_install_enabled(application):
        _disable_user_install(tree)
    synced_digests = await database.read(partial(command_digests.load_digests, application=application.id))
    try:
        if digest := await _sync_if_changed(tree, dev_guild, synced_digests.get(dev_guild)):
            await database.write(
                partial(command_digests.upsert_digest, application=application.id, server=dev_guild, digest=digest)
            )
    except discord.HTTPException as error:
        if error.status >= 500:
            raise
        if dev_guild and error.status in (403, 404):
            raise Refusal(
                t"The bot is not in the server that DEV_GUILD_ID names ({dev_guild}). Check the id, or invite it and "
                t"start again:\n{application_info.build_invite_url(application.id)}"
            ) from None
        raise Refusal(t"Discord refused the commands (error {error.code}): {error.text}") from None
    for server in synced_digests.keys() - {dev_guild}:
        # Commands left over from another DEV_GUILD_ID would be listed twice.
        with suppress(discord.Forbidden, discord.NotFound):  # the bot has left that server
            await _clear_commands(tree, server)
        await database.write(partial(command_digests.delete_digest, application=application.id, server=server))


def _disable_user_install(tree: Tree) -> None:
    """Disallow user installs and private channels for each command in `tree`."""
    for command in tree.get_commands():
        if command.allowed_installs:
            command.allowed_installs.user = False
        if command.allowed_contexts:
            command.allowed_contexts.private_channel = False


async def _sync_if_changed(tree: Tree, server: int | None, last_digest: str | None) -> str | None:
    """Sync the commands for `server` unless Discord has them already. Return the new digest, or None if unchanged."""
    guild = discord.Object(server) if server else None
    if guild:
        tree.copy_global_to(guild=guild)
    local_commands = tree.get_commands(guild=guild)
    digest = hashlib.sha256(
        json.dumps([command.to_dict(tree) for command in local_commands], sort_keys=True).encode()
    ).hexdigest()
    if digest == last_digest:
        # Another program with this token may have replaced them since.
        remote_commands = await tree.fetch_commands(guild=guild)
        if {command.name for command in remote_commands} == {command.name for command in local_commands}:
            return None
    await tree.sync(guild=guild)
    log.info("Sent %d commands to Discord", len(local_commands))
    return digest


async def _clear_commands(tree: Tree, server: int | None) -> None:
    """Remove every command from `server`, or from the global scope if it is None, in `tree` and on Discord."""
    guild = discord.Object(server) if server else None
    tree.clear_commands(guild=guild)
    await tree.sync(guild=guild)
