"""The `/xp` command, and the buttons that award XP and advance a level."""

from discord import app_commands
from discord.ext import commands

from bot.cogs.common.access import RECORD_OWNER
from bot.cogs.common.options import describe_options
from bot.discord_io.handlers import (
    component_handler,
    write_handler,
)
from bot.discord_io.permissions import ANYONE, limit_to_gm
from bot.services.characters import experience
from bot.services.characters.experience import LevelAdvancement, XpAward
from bot.services.characters.sheets import SheetUpdate
from bot.services.context import Context
from bot.ui import experience as ui
from bot.ui.actions import Action, ComponentEvent


class ExperienceCog(commands.Cog):
    """Handlers for XP awards and level advancement."""

    @app_commands.command(name="xp", description="GM: divide experience among the party")
    @describe_options(amount="The whole award: 1400. Or for one: 300 Bree. banked gives only what is banked")
    @write_handler(limit_to_gm("award XP"), ui.render_award_proposal)
    def preview_award(self, ctx: Context, amount: str) -> XpAward:
        """Propose an award of `amount` XP, for the GM to confirm."""
        return experience.preview_xp_award(ctx, amount)

    @component_handler(Action.AWARD)
    @write_handler(limit_to_gm("award XP"), ui.render_award)
    def confirm_award(self, ctx: Context, event: ComponentEvent) -> XpAward:
        """Apply a proposed award to the sheets."""
        return experience.apply_xp_award(ctx, event.record_id)

    @component_handler(Action.LEVEL_UP)
    @write_handler(RECORD_OWNER, ui.render_level_ups)
    def advance_level(self, ctx: Context, event: ComponentEvent) -> list[LevelAdvancement]:
        """Advance the button's character by one level, unless it already has the level that the button shows."""
        return experience.advance_one_level_if_below(ctx, event.record_id, event.argument)

    @component_handler(Action.LEVEL_UP_AWARDED)
    @write_handler(ANYONE, ui.render_level_ups)
    def advance_awarded_levels(self, ctx: Context, event: ComponentEvent) -> list[LevelAdvancement]:
        """Advance the member's characters who have the XP for a new level after an award."""
        return experience.advance_levels_after_award(ctx, event.record_id)

    @component_handler(Action.FOLLOW_CLASS)
    @write_handler(RECORD_OWNER, ui.render_stats_follow_class)
    def use_class_stats(self, ctx: Context, event: ComponentEvent) -> SheetUpdate:
        """Derive the character's overridden stats from their class and level."""
        return experience.reset_class_overrides(ctx, event.record_id, event.argument)
