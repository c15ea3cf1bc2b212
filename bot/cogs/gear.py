"""The `/gear` command and its button."""

from typing import Any

from discord import app_commands
from discord.ext import commands

from bot.cogs.common.access import READER, RECORD_OWNER
from bot.cogs.common.options import describe_options, filter_names
from bot.discord_io.autocomplete import autocomplete_handler
from bot.discord_io.handlers import (
    component_handler,
    write_handler,
)
from bot.services import gear
from bot.services.characters.sheets import SheetUpdate, SheetView
from bot.services.context import Context
from bot.ui import gear as ui
from bot.ui.actions import Action, ComponentEvent


@autocomplete_handler
def _autocomplete_gear_change(ctx: Context, query: str, options: Any) -> list[str]:
    """Complete the last name in `query`. `query` itself comes first, because a phone may submit the first choice."""
    prefix, partial_name, names = gear.list_gear_completions(ctx, query, options.character)
    choices = [query.strip(), *(prefix + name for name in filter_names(partial_name, names))]
    return list(dict.fromkeys(filter(None, choices)))


class GearCog(commands.Cog):
    """Handlers for a character's coins and gear."""

    @app_commands.command(name="gear", description="Gain, spend, buy, give or wear coins and things")
    @app_commands.autocomplete(change=_autocomplete_gear_change)
    @describe_options(
        change="show; shop; +120 gp, -1 torch; buy sword, 12 torches; give 50 gp to Aldo; wear chain; use potion"
    )
    @write_handler(READER, ui.render_gear_result)
    def change_gear(
        self, ctx: Context, change: str, character: str | None = None
    ) -> gear.TradeResult | SheetView | gear.Shop:
        """Apply the trades in `change`, or show the inventory or the price list."""
        return gear.run_gear_command(ctx, change, character)

    @component_handler(Action.FOLLOW_GEAR)
    @write_handler(RECORD_OWNER, ui.render_armour_follows_gear)
    def use_gear_armour(self, ctx: Context, event: ComponentEvent) -> SheetUpdate:
        """Derive the character's armour class from their gear instead of the value on the sheet."""
        return gear.reset_armour_override(ctx, event.record_id)
