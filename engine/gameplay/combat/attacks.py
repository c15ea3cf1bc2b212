"""Resolve attacks by the party and by the foes."""

from collections.abc import Container, Iterable

from engine.gameplay.combat import morale
from engine.gameplay.combat.combatants import Combatant, Foe, PartyCombatant, hash_weapon_name
from engine.gameplay.combat.dice import FightDice
from engine.gameplay.combat.events import FightEvent
from engine.gameplay.combat.routines import FoeAttack, get_default_routine
from engine.gameplay.combat.state import Fight, PendingSave
from engine.models.inventory import Weapon
from engine.roll_log.roll_types import DiceRoll
from engine.rules.attacks import Attack
from engine.rules.checks import Check

MAX_ATTACKS_PER_ACTION = 200  # each attack is a row in the log; the remaining attackers act in the next action
MAX_PENDING_SAVE_COUNT = 100


def resolve_attack(
    fight: Fight, dice: FightDice, attacker: Combatant, target: Combatant, attack: Attack | Check, label: str
) -> FightEvent:
    """Roll `attack` against `target`, apply any damage, and return the hit or miss event.

    A `Check` deals no damage. An `Attack` on a foe that is `always_hit` rolls only its damage.
    """
    if isinstance(attack, Check):
        is_hit, damage = dice.roll_publicly(attack, attacker, label, target).is_success, 0
    elif isinstance(target, Foe) and fight.kinds[target.kind].monster.always_hit:
        damage_roll = DiceRoll(f"{attack.damage}{attack.damage_bonus:+}".removesuffix("+0"))
        is_hit, damage = True, max(1, dice.roll_publicly(damage_roll, attacker, label, target).total)
    else:
        damage = dice.roll_publicly(attack, attacker, label, target).damage
        is_hit = damage > 0
    if not is_hit:
        return FightEvent("missed", attacker.id, target.id, 0, dice.last_serial)
    return FightEvent(
        "hit", attacker.id, target.id, damage, dice.last_serial, fight.apply_damage(target, damage, attacker.id)
    )


def resolve_party_attacks(
    fight: Fight, dice: FightDice, members: Iterable[PartyCombatant], target: Foe | None = None
) -> list[FightEvent]:
    """Roll all the attacks of each of `members` who can act and has a weapon, and record their action and target.

    Each attacks `target`, else their last target, and continues with the default target if that one is out of reach. No
    further member starts once there are `MAX_ATTACKS_PER_ACTION` events.
    """
    events: list[FightEvent] = []
    for member in members:
        if (
            not fight.can_act(member)
            or len(events) >= MAX_ATTACKS_PER_ACTION
            or not (weapon := fight.find_weapon(member))
        ):
            continue
        if target:
            fight.targets[member.id] = target.id
        for _ in range(weapon.attacks):
            if not (foe := _find_current_target(fight, member)):
                break
            fight.targets[member.id] = foe.id
            fight.acted.add(member.id)
            attack = member.combat_stats.get_attack(weapon, foe.armour, fight.penalty)
            events.append(resolve_attack(fight, dice, member, foe, attack, weapon.name))
    return events


def resolve_late_attacks(
    fight: Fight, dice: FightDice, members: Iterable[PartyCombatant], target: Foe | None = None
) -> list[FightEvent]:
    """Roll last round's attacks for `members`, whose clicks raced with the start of this round.

    They keep this round's action.
    """
    acted_this_round, fight.acted = fight.acted, fight.acted_last_round
    events = resolve_party_attacks(fight, dice, members, target)
    fight.acted = acted_this_round
    for event in events:
        event.late = True
    return events


def _find_current_target(fight: Fight, member: PartyCombatant) -> Foe | None:
    """Return the last target of `member` if it is still in reach, else the default target, else None."""
    last_target_id = fight.targets.get(member.id)
    if last_target_id and (foe := fight.get_foe(last_target_id)).is_in_reach:
        return foe
    return find_default_target(fight.foes)


def find_default_target(foes: list[Foe]) -> Foe | None:
    """Return the first of `foes` that can act, else the first in reach, else None.

    Hit points are ignored, because the choice would reveal them.
    """
    for foe in foes:
        if foe.able:
            return foe
    return next((foe for foe in foes if foe.is_in_reach), None)


def resolve_explicit_attack(
    fight: Fight, dice: FightDice, member_id: int, foe: Foe, attack: Attack, weapon: Weapon, label: str
) -> list[FightEvent]:
    """Roll one explicitly specified attack, which is allowed even if the member has already acted.

    Mark the member as having acted, and record `foe` as their target and `weapon`, if on their sheet, as their weapon.
    """
    member = fight.find_member(member_id)
    assert member
    event = resolve_attack(fight, dice, member, foe, attack, label)
    event.again = member.id in fight.acted
    fight.acted.add(member.id)
    fight.targets[member.id] = foe.id
    if hash_weapon_name(weapon) in member.combat_stats.weapons:
        fight.weapons[member.id] = hash_weapon_name(weapon)
    return [event]


def list_ready_foes(fight: Fight) -> list[Foe]:
    """Return the foes that can still act this round, up to the fight's `at_a_time` limit."""
    if fight.surprised == "foes":
        return []
    ready_foes = [foe for foe in fight.foes if fight.can_act(foe)]
    if fight.at_a_time is None:
        return ready_foes
    return ready_foes[: max(0, fight.at_a_time - sum(combatant_id < 0 for combatant_id in fight.acted))]


def run_foe_turn(fight: Fight, dice: FightDice, foe_ids: Container[int] | None = None) -> list[FightEvent]:
    """Check morale, and then roll the attacks of the ready foes, or only of those in `foe_ids`.

    If morale fails, no foe attacks until the GM has them flee or fight on.
    """
    if ready_foes := list_ready_foes(fight):
        morale.check_morale(fight, dice)
    if fight.breaking:
        return []
    return resolve_foe_attacks(
        fight, dice, ready_foes if foe_ids is None else [foe for foe in ready_foes if foe.id in foe_ids]
    )


def resolve_foe_attacks(fight: Fight, dice: FightDice, ready_foes: Iterable[Foe]) -> list[FightEvent]:
    """Roll the attacks of `ready_foes`, rotating through the front rank from an offset that advances each round.

    Each foe is marked as having acted. No further foe starts once there are `MAX_ATTACKS_PER_ACTION` events.
    """
    events: list[FightEvent] = []
    house_rules, front_rank = fight.house_rules, _get_front_rank(fight)
    pack_size, target_index = house_rules.pack.monster_rules.pack_size, fight.round - 1
    counts_by_group = [0] * len(fight.kinds)
    for foe in ready_foes:
        if not front_rank or len(events) >= MAX_ATTACKS_PER_ACTION:
            break
        fight.acted.add(foe.id)
        monster, is_pack_leader = fight.kinds[foe.kind].monster, counts_by_group[foe.kind] % pack_size == 0
        counts_by_group[foe.kind] += 1
        target = front_rank[target_index % len(front_rank)]
        attacks = fight.routine_cache.get_attacks(monster, target.armour, house_rules, is_pack_leader)
        for attack_index in range(len(attacks)):
            events += resolve_foe_attack(fight, dice, foe, target, attacks[attack_index])
            if target.hp == 0:
                if not (front_rank := _get_front_rank(fight)):
                    break
                target = front_rank[target_index % len(front_rank)]
                attacks = fight.routine_cache.get_attacks(monster, target.armour, house_rules, is_pack_leader)
        target_index += bool(attacks)
    return events


def _get_front_rank(fight: Fight) -> list[PartyCombatant]:
    """Return the front-rank members who can act, else all who can act, else the helpless who are in reach."""
    able_members = [member for member in fight.party if member.able]
    return (
        [member for member in able_members if member.is_in_front]
        or able_members
        or [member for member in fight.party if member.is_in_reach]
    )


def resolve_foe_attack(
    fight: Fight, dice: FightDice, foe: Foe, target: Combatant, attack: FoeAttack
) -> list[FightEvent]:
    """Roll one `attack` by `foe`, apply any damage to `target`, and return the events.

    If it hits a party member who is not then at 0 hit points, each rider in `attack.saves` gives an "immune" event or
    queues a save, up to `MAX_PENDING_SAVE_COUNT`. Other riders are only named in the hit event.
    """
    events = [resolve_attack(fight, dice, foe, target, attack.roll, attack.name)]
    if events[0].what == "missed":
        return events
    events[0].words = attack.riders
    if attack.saves and isinstance(target, PartyCombatant) and target.hp != 0:
        for rider in attack.saves:
            if target.combat_stats.is_immune(rider, fight.get_monster(foe)):
                events.append(FightEvent("immune", target.id, words=rider))
            elif len(fight.saves_due) < MAX_PENDING_SAVE_COUNT:
                fight.saves_due.append(PendingSave(target.id, rider))
    return events


def resolve_explicit_foe_attacks(
    fight: Fight, dice: FightDice, foe: Foe, target: Combatant, attacks: Iterable[FoeAttack]
) -> list[FightEvent]:
    """Roll `attacks` by `foe` until `target` falls, and mark `foe` as having acted, even if it already has."""
    events: list[FightEvent] = []
    for attack in attacks:
        events += resolve_foe_attack(fight, dice, foe, target, attack)
        if target.hp == 0:
            break
    events[0].again = foe.id in fight.acted
    fight.acted.add(foe.id)
    return events


def list_manual_attackers(fight: Fight) -> list[str]:
    """Return the names of the monsters with no rollable attack, which the GM must play manually."""
    return [group.monster.name for group in fight.kinds if not get_default_routine(group.monster, fight.house_rules)]
