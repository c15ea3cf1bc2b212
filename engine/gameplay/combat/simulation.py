"""Estimate a fight's odds by simulation: only weapons are used, nobody retreats, and foes flee if morale fails."""

from collections.abc import Sequence
from dataclasses import replace
from math import sqrt
from operator import attrgetter
from typing import NamedTuple

from engine.dice.source import SYSTEM_DICE, BufferedDice, DiceSource
from engine.errors import Refusal
from engine.gameplay.combat import attacks, morale, rounds, saves
from engine.gameplay.combat.combatants import Combatant, Foe, PartyCombatant
from engine.gameplay.combat.dice import FightDice, UnloggedDice
from engine.gameplay.combat.routines import RoutineCache
from engine.gameplay.combat.state import Fight
from engine.models.foes import FoesRequest
from engine.rules.house_rules import HouseRules

MIN_RUN_COUNT, MAX_RUN_COUNT = 1000, 4000
MAX_ROUND_COUNT = 100
# Work is counted as one for each attack, and one for each combatant in each round.
_TARGET_WORK_UNITS, _MAX_WORK_UNITS = 300_000, 2_000_000
_is_able = attrgetter("able")


class SimulationResult(NamedTuple):
    """The counts from a simulation. `round_count` and `attack_count` are totals; the others count runs."""

    run_count: int
    win_count: int
    death_count: int  # runs in which any party member died
    wipe_count: int
    round_count: int
    attack_count: int

    @property
    def margin_of_error(self) -> float:
        """The largest margin of error of any estimated probability, at 95% confidence."""
        return 1.96 * sqrt(0.25 / self.run_count)


def simulate_fights(
    party: Sequence[PartyCombatant],
    foes: FoesRequest,
    house_rules: HouseRules,
    source: DiceSource = SYSTEM_DICE,
    max_runs: int = MAX_RUN_COUNT,
) -> SimulationResult:
    """Simulate `party` against `foes` up to `max_runs` times, and return the counts.

    A large fight stops early, but not before `MIN_RUN_COUNT` runs. Raise `Refusal` if it is too large for that.
    """
    party = _prepare_party(party, foes)
    dice, routines, surprised = UnloggedDice(BufferedDice(source)), RoutineCache(), rounds.get_surprised_side(foes)
    run_count = win_count = death_count = wipe_count = round_count = attack_count = work_units = 0
    while run_count < max_runs and (run_count < MIN_RUN_COUNT or work_units < _TARGET_WORK_UNITS):
        party_copy = [
            PartyCombatant(
                member.id,
                member.name,
                member.hp,
                member.max_hp,
                member.armour,
                (),
                member.combat_stats,
                member.is_in_front,
            )
            for member in party
        ]
        fight = Fight(house_rules=house_rules, party=party_copy, routine_cache=routines, at_a_time=foes.at_a_time)
        rounds.start_fight(fight, dice, rounds.roll_foes(foes, dice), surprised)
        run_attack_count = _run_fight(fight, dice)
        is_wipe = not _has_able_combatant(party_copy)
        run_count += 1
        wipe_count += is_wipe
        win_count += not is_wipe and not _has_able_combatant(fight.foes)
        death_count += is_wipe or any(member.hp == 0 for member in party_copy)
        round_count += fight.round
        attack_count += run_attack_count
        work_units += run_attack_count + fight.round * (len(party_copy) + len(fight.foes))
        # The limit is prorated, so that an oversized fight is rejected early.
        if work_units > _MAX_WORK_UNITS * min(1, (run_count + 100) / MIN_RUN_COUNT):
            raise Refusal(t"That fight is too long to play {MIN_RUN_COUNT:,} times. Try fewer foes.")
    return SimulationResult(run_count, win_count, death_count, wipe_count, round_count, attack_count)


def _prepare_party(party: Sequence[PartyCombatant], foes: FoesRequest) -> list[PartyCombatant]:
    """Validate both sides, and return copies of the members who have hit points, without their effects."""
    if not foes.groups or foes.show:
        raise Refusal(t"Say who the foes are, such as `6 goblins; ogre`.")
    for member in party:
        if member.hp is None:
            raise Refusal(t"{member.name} has no hit points on their sheet, so I cannot tell how long they would last.")
    if not any(member.hp for member in party):
        raise Refusal(t"Nobody in the party is on their feet.")
    return [replace(member, effects=()) for member in party if member.hp]


def _run_fight(fight: Fight, dice: FightDice) -> int:
    """Run `fight` until a side is defeated or `MAX_ROUND_COUNT` is reached. Return the number of attacks."""
    attack_count = 0
    while True:
        for members, foes in _group_by_initiative(fight):
            if members:
                attack_count += len(attacks.resolve_party_attacks(fight, dice, members))
            if foes:
                attack_count += _run_foe_turns(fight, dice, foes)
        if not (_has_able_combatant(fight.party) and _has_able_combatant(fight.foes)) or fight.round == MAX_ROUND_COUNT:
            return attack_count
        rounds.start_next_round(fight, dice)


def _has_able_combatant(side: Sequence[Combatant]) -> bool:
    return any(map(_is_able, side))


def _group_by_initiative(fight: Fight) -> list[tuple[list[PartyCombatant], list[Foe]]]:
    """Return the (members, foes) that act on each initiative total, highest first. A surprised side is omitted."""
    if fight.surprised:
        return [([], fight.foes) if fight.surprised == "party" else (fight.party, [])]
    if fight.sides:
        party_total, foes_total = fight.sides
        return [(fight.party, fight.foes)] if party_total >= foes_total else [([], fight.foes), (fight.party, [])]
    totals = fight.initiative
    return [
        (
            [member for member in fight.party if totals.get(member.id) == total],
            [foe for foe in fight.foes if totals.get(foe.id) == total],
        )
        for total in sorted(set(totals.values()), reverse=True)
    ]


def _run_foe_turns(fight: Fight, dice: FightDice, foes: list[Foe]) -> int:
    """Roll this round's attacks by `foes` and the saves that they cause, and return the number of attacks.

    Foes whose morale fails flee instead.
    """
    foe_ids, attack_count = None if foes is fight.foes else {foe.id for foe in foes}, 0
    while True:
        events = attacks.run_foe_turn(fight, dice, foe_ids)
        attack_count += len([event for event in events if event.whom])
        if fight.breaking:
            morale.apply_flight(fight)
        elif len(events) < attacks.MAX_ATTACKS_PER_ACTION:
            break
    if fight.saves_due:
        _resolve_rider_saves(fight, dice)
    return attack_count


def _resolve_rider_saves(fight: Fight, dice: FightDice) -> None:
    """Roll the party's pending saves, and set to 0 the hit points of a member who fails against a lethal rider."""
    riders = fight.house_rules.pack.monster_rules.riders
    for event in saves.roll_rider_saves(fight, dice, {pending.character for pending in fight.saves_due}):
        if event.what == "failed" and riders[event.words].kills:
            fight.get_combatant(event.who).hp = 0
