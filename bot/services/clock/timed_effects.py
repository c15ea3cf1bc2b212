"""Advance the durations of effects as turns pass outside a fight's own steps, and revert that."""

from collections.abc import Sequence

from bot.services import refreshes
from bot.services.context import Context
from bot.storage.queries import effects as effect_queries
from bot.storage.queries import fights
from engine.gameplay.combat import effects
from engine.gameplay.combat.combatants import PartyCombatant
from engine.gameplay.combat.effects import EffectDiff


def advance_effects(
    ctx: Context, members: Sequence[PartyCombatant], turn_count: int, fight: fights.FightRecord | None = None
) -> EffectDiff:
    """Advance the effects on `members`, and on the foes of `fight` if given, by `turn_count`.

    Save and return the changes.
    """
    effect_diff = effects.pass_turns([*members, *(fight.state.foes if fight else ())], turn_count)
    effect_queries.replace_effects(
        ctx.db,
        ctx.server,
        {combatant_id: new_effects for combatant_id, new_effects in effect_diff.after.items() if combatant_id > 0},
    )
    if fight and effect_diff.after:
        fights.upsert_fight(ctx.db, ctx.location, fight)
    if effect_diff.after:
        refreshes.schedule_fight_card_refresh(ctx)
    return effect_diff


def revert_effects(ctx: Context, effect_diff: EffectDiff, fight: fights.FightRecord | None = None) -> None:
    """Revert `effect_diff` on characters, and on the foes of `fight` if given.

    An effect that has changed since is kept.
    """

    def restore_effects(combatant_id: int, current_effects: effect_queries.Effects) -> effect_queries.Effects:
        return effects.revert_effects(
            effect_diff.before[combatant_id], effect_diff.after.get(combatant_id, ()), current_effects
        )

    character_ids = [combatant_id for combatant_id in effect_diff.before if combatant_id > 0]
    effects_by_id = effect_queries.load_effects(ctx.db, ctx.server, character_ids)
    effect_queries.replace_effects(
        ctx.db,
        ctx.server,
        {
            character_id: restore_effects(character_id, effects_by_id.get(character_id, ()))
            for character_id in character_ids
        },
    )
    if fight:
        for foe in fight.state.foes:
            if foe.id in effect_diff.before:
                foe.effects = restore_effects(foe.id, foe.effects)
        fights.upsert_fight(ctx.db, ctx.location, fight)
    refreshes.schedule_fight_card_refresh(ctx)
