"""The part of a delve that only GMs see: wandering checks, and their encounters."""

from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from bot.services import rolls, tables, visibility
from bot.services.actors import Actor
from bot.services.combat import loading, starting
from bot.services.combat.dice import LoggedDice
from bot.services.combat.starting import FightStart
from bot.services.context import Context
from bot.services.exploration import delves
from engine.errors import Refusal
from engine.gameplay.combat import rounds
from engine.gameplay.exploration.delve import Encounter, WanderingMonsters
from engine.gameplay.exploration.turns import roll_wandering_checks
from engine.gameplay.exploration.wanderers import EncounterContext
from engine.models.foes import FoesRequest
from engine.parsing.stat_blocks.foes import parse_foes
from engine.roll_log.roll_types import LoggableResult, Rollable


class WanderingCheckResult(NamedTuple):
    """The encounters that a delve's wandering checks produced."""

    delve_id: int
    encounters: list[Encounter]


class WanderingStatus(NamedTuple):
    """A delve's wandering monster settings and latest encounter."""

    delve_id: int
    turn: int
    wanderers: WanderingMonsters | None
    latest_encounter: Encounter | None


def run_due_wandering_checks(ctx: Context, delve_id: int) -> WanderingCheckResult:
    """Roll any wandering checks that are due. This runs after the card is drawn, so that its timing reveals nothing."""
    record = delves.load_delve(ctx, delve_id)

    def roll_secretly[R: LoggableResult](rollable: Rollable[R], label: str) -> R:
        actor = Actor.from_caller(ctx)
        return rolls.roll_and_log(ctx, rollable, actor, visibility.GM_ROLL_VISIBILITY, label=label).result

    get_npc_lookup = cache(partial(starting.make_npc_lookup, ctx))
    dungeon = EncounterContext(
        ctx.house_rules,
        lambda name: tables.build_table_roll(ctx, tables.get_table(ctx, name)),
        lambda text: parse_foes(text, ctx.house_rules, ctx.pack, get_npc_lookup()),
    )
    delve, encounters = roll_wandering_checks(record.delve, dungeon, roll_secretly)
    identified_encounters = [replace(encounter, id=ctx.caller.interaction) for encounter in encounters]
    delves.save_delve(
        ctx,
        replace(record, delve=replace(delve, encounter=identified_encounters[-1]) if identified_encounters else delve),
    )
    return WanderingCheckResult(delve_id, identified_encounters)


def peek_wandering_status(ctx: Context, delve_id: int) -> WanderingStatus:
    """Roll any wandering checks that are due, and return the delve's settings and latest encounter."""
    run_due_wandering_checks(ctx, delve_id)
    delve = delves.load_delve(ctx, delve_id).delve
    return WanderingStatus(delve_id, delve.turn, delve.wanderers, delve.encounter)


def start_encounter_fight(ctx: Context, delve_id: int, encounter_id: int) -> FightStart:
    """Start a fight with the foes of the encounter `encounter_id`, or add them to the active fight.

    Raise `Refusal` if it is not the delve's latest encounter, or has already been fought.
    """
    record = delves.load_delve(ctx, delve_id)
    encounter = record.delve.encounter
    if not encounter or encounter.id != encounter_id or not encounter.groups:
        raise Refusal(t"Those are no longer the latest to come by. To fight them all the same, use `/fight`.")
    if encounter.fought:
        raise Refusal(t"That fight has been started already.")
    delves.save_delve(ctx, replace(record, delve=replace(record.delve, encounter=replace(encounter, fought=True))))
    if loading.find_active_card_id(ctx):
        result = starting.run_fight_command(ctx, FoesRequest(encounter.groups, at_a_time=encounter.at_a_time))
        assert isinstance(result, FightStart)
        return result
    foes = FoesRequest(encounter.groups, encounter.surprised, encounter.party_surprised)
    bands = rounds.roll_foes(foes, LoggedDice(ctx))
    surprised_side = rounds.get_surprised_side(foes)
    return starting.start_fight(
        ctx, bands, surprised=surprised_side, at_a_time=encounter.at_a_time, distance=encounter.distance
    )
