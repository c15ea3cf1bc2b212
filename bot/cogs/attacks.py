"""The `/attack` command and its Apply button."""

from typing import Any

from discord import app_commands
from discord.ext import commands

from bot.cogs.common.access import OWNER
from bot.cogs.common.options import Bonus, describe_options, filter_character_names, filter_names
from bot.discord_io.autocomplete import autocomplete_handler
from bot.discord_io.handlers import (
    component_handler,
    write_handler,
)
from bot.discord_io.permissions import limit_by_record
from bot.services import character_lookup
from bot.services.combat import attacks
from bot.services.combat import fight_attacks as in_fight
from bot.services.combat.absent_foes import explain_absent_foes
from bot.services.combat.attacks import AttackOutcome
from bot.services.combat.health import HpOutcome
from bot.services.context import Context
from bot.ui import health
from bot.ui.actions import Action, ComponentEvent
from bot.ui.combat import replies as ui
from engine.gameplay.characters.attacks import DEFAULT_MONSTER_NAME
from engine.rules.request_options import Visibility


@autocomplete_handler
def _autocomplete_weapons(ctx: Context, query: str, options: Any) -> list[str]:
    """Suggest the attacker's weapons that match `query`."""
    return filter_names(query, attacks.list_weapon_names(ctx, attacks.get_attacker(ctx, options.character)))


@autocomplete_handler
def _autocomplete_attackers(ctx: Context, query: str, _options: Any) -> list[str]:
    """Suggest the usable characters that match `query`, preceded for a GM by the foes and the default monster."""
    monster_names = [*in_fight.list_attackable_foe_names(ctx), DEFAULT_MONSTER_NAME] if ctx.is_gm else []
    return filter_names(query, monster_names) + filter_character_names(
        query, character_lookup.list_usable_characters(ctx)
    )


@autocomplete_handler
def _autocomplete_targets(ctx: Context, query: str, _options: Any) -> list[str]:
    """Suggest foes only if `query` is empty or starts with a letter: a number is an AC, not the 3 of Goblin 3."""
    return filter_names(query, in_fight.list_attackable_foe_names(ctx)) if not query or query[0].isalpha() else []


class AttacksCog(commands.Cog):
    """Handlers that roll attacks and apply their damage."""

    @app_commands.command(name="attack", description="Attack, and roll damage on a hit")
    @app_commands.autocomplete(
        ac=_autocomplete_targets, weapon=_autocomplete_weapons, character=_autocomplete_attackers
    )
    @describe_options(
        ac="The target's AC (5, 14, 5 [14]) or name, or any. More may follow: 5 bow +1 # the orc",
        weapon="One from the sheet, or damage dice such as 1d8 or 1d6 missile",
        bonus="A bonus or penalty to hit. For a monster, its attack bonus",
        character="Which character, if not the one you play here. GM: Monster needs no sheet",
    )
    @write_handler(OWNER, ui.render_attack_result)
    def roll_attack(
        self,
        ctx: Context,
        ac: str,
        weapon: str | None = None,
        bonus: Bonus | None = None,
        character: str | None = None,
        show: Visibility | None = None,
    ) -> AttackOutcome | in_fight.FightCommandResult:
        """Attack the target or armour class in `ac`, in the active fight if that applies."""
        arguments = ac, weapon, bonus, character, show
        with explain_absent_foes(ctx, ac, t"Or give its armour class, as in `5`."):
            return in_fight.attack_in_fight(ctx, *arguments) or attacks.roll_attack(ctx, *arguments)

    @component_handler(Action.APPLY)
    @write_handler(limit_by_record(attacks.require_target_owner), health.render_hp_change)
    def apply_damage(self, ctx: Context, event: ComponentEvent) -> HpOutcome:
        """Apply the pending damage of a hit to its target."""
        return attacks.apply_hit_damage(ctx, event.record_id)
