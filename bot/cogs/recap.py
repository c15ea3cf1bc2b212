"""The `/recap` command."""

from discord import app_commands
from discord.ext import commands

from bot.discord_io.handlers import worker_handler
from bot.discord_io.permissions import ANYONE
from bot.services import recap, roll_log
from bot.services.context import Context
from bot.ui import recap as ui


def _is_expensive_to_render(summary: recap.Recap) -> bool:
    """Return whether replaying the rolls in `summary` would take more than a few milliseconds."""
    return roll_log.is_expensive_to_replay(roll for channel in summary.channels for roll in channel.rolls)


class RecapCog(commands.Cog):
    """The handler of `/recap`."""

    @app_commands.command(name="recap", description="What you have missed here, and what waits for you")
    @worker_handler(ANYONE, ui.render_recap, _is_expensive_to_render)
    def show_recap(self, ctx: Context) -> recap.Recap:
        """Show the member their pending actions and the activity that they missed."""
        return recap.build_recap(ctx)
