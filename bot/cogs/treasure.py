"""The `/treasure` command and the buttons that roll and share treasure."""

from discord import app_commands
from discord.ext import commands

from bot.cogs.common.options import describe_options
from bot.discord_io.handlers import (
    component_handler,
    write_handler,
)
from bot.discord_io.permissions import limit_to_gm
from bot.services.context import Context
from bot.services.exploration import treasure
from bot.services.exploration.treasure import TreasureDistribution, TreasureResult
from bot.ui import treasure as ui
from bot.ui.actions import Action, ComponentEvent


class TreasureCog(commands.Cog):
    """Handlers that roll treasure and share it among the party."""

    @app_commands.command(name="treasure", description="GM: roll treasure privately, and then share it out")
    @describe_options(type="Such as C, 2 x R, or E + 500 gp. A monster's name offers its types")
    @write_handler(limit_to_gm("roll treasure"), ui.render_treasure)
    def roll_treasure(self, ctx: Context, type: str) -> TreasureResult:
        """Roll the treasure that `type` describes."""
        return treasure.roll_requested_treasure(ctx, type)

    @component_handler(Action.SHARE_OUT)
    @write_handler(limit_to_gm("share out treasure"), ui.render_share_out)
    def share_treasure(self, ctx: Context, event: ComponentEvent) -> TreasureDistribution:
        """Share a rolled treasure among the party."""
        return treasure.share_treasure(ctx, event.record_id, event.argument)

    @component_handler(Action.SHARE_UNDO)
    @write_handler(limit_to_gm("undo a share-out"), ui.render_share_out_undone)
    def undo_share(self, ctx: Context, event: ComponentEvent) -> TreasureResult:
        """Undo a share-out, with its coins and XP."""
        return treasure.undo_share(ctx, event.record_id, event.argument)

    @component_handler(Action.FIGHT_TREASURE)
    @write_handler(limit_to_gm("roll treasure"), ui.render_treasure)
    def roll_fight_treasure(self, ctx: Context, event: ComponentEvent) -> TreasureResult:
        """Roll the treasure of the foes defeated in a fight."""
        return treasure.roll_fight_treasure(ctx, event.record_id)
