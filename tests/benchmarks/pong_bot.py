"""A minimal slash-command bot: the baseline for Tenfoot's cost per command."""

import os

import discord
import uvloop
from discord.ext import commands


async def main() -> None:
    """Run a bot whose only command is `/ping`."""
    assert discord.utils.HAS_ORJSON, "without orjson the floor would be too easy to reach"
    bot = commands.Bot(commands.when_mentioned, intents=discord.Intents(guilds=True), max_messages=None)

    @bot.tree.command(description="Pong")
    async def ping(interaction: discord.Interaction) -> None:
        await interaction.response.send_message("pong")

    bot.setup_hook = bot.tree.sync
    await bot.start(os.environ["DISCORD_TOKEN"])


if __name__ == "__main__":
    uvloop.run(main())
