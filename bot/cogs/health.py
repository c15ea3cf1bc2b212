"""The `/hp` and `/rest` commands, and the Dead button."""

from typing import Any

from discord import app_commands
from discord.ext import commands

from bot.cogs.common.access import OWNER, RECORD_OWNER
from bot.cogs.common.options import describe_options, filter_names
from bot.discord_io.autocomplete import autocomplete_handler
from bot.discord_io.handlers import (
    component_handler,
    write_handler,
)
from bot.services.combat import fight_attacks as in_fight
from bot.services.combat import health
from bot.services.combat.absent_foes import explain_absent_foes
from bot.services.context import Context
from bot.ui import health as ui
from bot.ui.actions import Action, ComponentEvent
from bot.ui.combat import replies


@autocomplete_handler
def _autocomplete_rest_lengths(_ctx: Context, query: str, _options: Any) -> list[str]:
    return filter_names(query, ["night", "day"])


class HealthCog(commands.Cog):
    """Handlers for hit points, rest and death."""

    @app_commands.command(name="hp", description="Change hit points")
    @describe_options(change="-4 for damage, +1d6 for healing, =7 or max. A name may follow, or party: -4 Ogre")
    @write_handler(OWNER, replies.render_hp_result)
    def change_hp(
        self, ctx: Context, change: str, character: str | None = None
    ) -> health.HpOutcome | in_fight.FoeHpOutcome:
        """Apply the hit point `change` to foes in the active fight, or else to characters."""
        with explain_absent_foes(ctx, change):
            return in_fight.update_foe_hp(ctx, change, character) or health.update_character_hp(ctx, change, character)

    @app_commands.command(name="rest", description="Rest your characters. A GM rests the party")
    @app_commands.autocomplete(length=_autocomplete_rest_lengths)
    @describe_options(length="night restores spells; day also heals", character="Only this character")
    @write_handler(OWNER, ui.render_rest)
    def take_rest(self, ctx: Context, length: str, character: str | None = None) -> health.RestOutcome:
        """Rest the member's characters, or the party for a GM, for a night or a day according to `length`."""
        return health.apply_rest(ctx, length, character)

    @component_handler(Action.DEAD)
    @write_handler(RECORD_OWNER, ui.render_death)
    def mark_dead(self, ctx: Context, event: ComponentEvent) -> health.DeathOutcome:
        """Mark a character as dead."""
        return health.mark_character_dead(ctx, event.record_id)
