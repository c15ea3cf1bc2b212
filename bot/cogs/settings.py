"""The `/settings` and `/help` commands."""

from typing import Annotated

import discord
from discord import app_commands
from discord.ext import commands

from bot.cogs.common.options import allow_all_contexts, build_rule_choices, describe_options
from bot.discord_io.handlers import (
    component_handler,
    read_handler,
    write_handler,
)
from bot.discord_io.permissions import ANYONE
from bot.services import settings
from bot.services.context import Context
from bot.services.settings import HelpAudience, SettingsScope
from bot.ui import help
from bot.ui import settings as ui
from bot.ui.actions import Action, ComponentEvent
from bot.ui.reply import Reply
from engine.rules.armour import ArmourStyle
from engine.rules.house_rules import Initiative, LevelFraction
from engine.rules.mechanics import ATTACK_RULES

_AUTO_CHOICE = app_commands.Choice(name="auto: follow the check rule", value="auto")


def _render_help_topic(request: tuple[settings.HelpAudience, str]) -> Reply:
    return help.render_help_topic(*request)


class SettingsCog(commands.Cog):
    """Handlers for the house rules, the GM role and the help pages."""

    @app_commands.command(name="settings", description="Show the table's rules. GM: change them")
    @app_commands.choices(attack_rule=[_AUTO_CHOICE, *build_rule_choices(ATTACK_RULES)])
    @describe_options(
        rule="How checks are rolled",
        attack_rule="How attacks are rolled",
        armour_style="How AC is shown, and how one from 7 to 12 is read",
        in6_base="The chance in 6 before modifiers, under the in6 rule",
        level_fraction="The share of level added to the 3d6, under the ladder",
        initiative="In a fight: one roll for each side, or one for each character",
        rest_penalty="Whether attacks suffer while a delve's rest is overdue",
        reset="Drop the rules chosen for that scope first",
        gm_role="Manage Server: the role whose members are GMs",
        no_gm_role="Manage Server: leave only those with Manage Server as GMs",
    )
    @write_handler(ANYONE, ui.render_settings)
    def change_settings(
        self,
        ctx: Context,
        rule: str | None = None,
        attack_rule: str | None = None,
        armour_style: ArmourStyle | None = None,
        in6_base: Annotated[int, app_commands.Range[int, 1, 5]] | None = None,
        level_fraction: LevelFraction | None = None,
        initiative: Initiative | None = None,
        rest_penalty: bool | None = None,
        scope: SettingsScope = "server",
        reset: bool = False,
        gm_role: discord.Role | None = None,
        no_gm_role: bool = False,
    ) -> settings.SettingsView:
        """Apply the given options to `scope`, if there are any, and show the effective settings."""
        options = {
            "rule": rule,
            "attack_rule": attack_rule,
            "armour_style": armour_style,
            "in6_base": in6_base,
            "level_fraction": level_fraction,
            "initiative": initiative,
            "rest_penalty": rest_penalty,
        }
        changes = {name: value for name, value in options.items() if value is not None}
        role_id = gm_role.id if gm_role else None
        return settings.update_settings(ctx, changes, scope, reset=reset, gm_role=role_id, clear_gm_role=no_gm_role)

    @app_commands.command(name="help", description="How to use Tenfoot, and this table's rule")
    @allow_all_contexts
    @read_handler(ANYONE, help.render_help)
    def show_help(self, ctx: Context) -> HelpAudience:
        """Show the first help page for this user."""
        return settings.get_help_audience(ctx)

    @component_handler(Action.HELP)
    @read_handler(ANYONE, _render_help_topic)
    def show_help_topic(self, ctx: Context, event: ComponentEvent) -> tuple[settings.HelpAudience, str]:
        """Show the help topic selected in the menu."""
        return settings.get_help_audience(ctx), event.value
