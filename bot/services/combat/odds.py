"""Resolve the input of `/odds fight` to the fight that is to be simulated."""

from typing import NamedTuple

from bot.services import visibility
from bot.services.combat import loading, starting
from bot.services.context import Context
from bot.services.parties import membership
from engine.gameplay.combat.combatants import PartyCombatant
from engine.models.foes import FoesRequest
from engine.parsing.commands.combat import extract_odds_foes
from engine.rules.house_rules import HouseRules


class FightOddsQuery(NamedTuple):
    """The party, foes and house rules of a fight to simulate."""

    party: list[PartyCombatant]
    foes: FoesRequest
    house_rules: HouseRules


def build_fight_odds_query(ctx: Context, input_text: str) -> FightOddsQuery | None:
    """Return the fight that `input_text` describes, or None for anything else, such as a skill called `fight`."""
    foes_text = extract_odds_foes(input_text)
    if foes_text is None or (
        ctx.state.active_character
        and any(skill.name.lower() == "fight" for skill in ctx.state.active_character.sheet.skills)
    ):
        return None
    visibility.require_foe_stats_permission(ctx, "ask how deadly a fight is")
    foes = starting.resolve_foes(ctx, input_text, extract_odds_foes)
    return FightOddsQuery(
        loading.load_combatants(ctx, membership.load_party_for_gm(ctx, "ask how deadly a fight is")),
        foes,
        ctx.house_rules,
    )
