"""Saves in a fight: the party's against riders, and the foes' against damage."""

from collections.abc import Container, Iterable

from engine.errors import Refusal
from engine.gameplay.characters import stats
from engine.gameplay.combat import effects
from engine.gameplay.combat.combatants import Foe, PartyCombatant
from engine.gameplay.combat.dice import FightDice
from engine.gameplay.combat.events import FightEvent
from engine.gameplay.combat.state import Fight, PendingSave
from engine.packs.schema.combat import FightRules
from engine.rules.checks import Check
from engine.rules.health import calculate_damage_after_save
from engine.rules.request_resolution import make_check
from engine.rules.requests import CheckRequest
from engine.rules.stat_names import format_save_title
from engine.rules.stats import Stat

_DEFAULT_REQUEST = CheckRequest()


def list_pending_saves(fight: Fight) -> list[PendingSave]:
    """Return the saves due from party members who are not at 0 hit points."""
    standing_ids = {member.id for member in fight.party if member.hp != 0}
    return [pending for pending in fight.saves_due if pending.character in standing_ids]


def roll_rider_saves(fight: Fight, dice: FightDice, member_ids: Container[int]) -> list[FightEvent]:
    """Roll and dequeue the pending saves of `member_ids`, and return the events.

    A failure applies the rider's effect, if the pack defines one. The GM rules on any other consequence. A member who
    lacks the save gets a "no save" event instead of a roll.
    """
    events, pack = [], fight.house_rules.pack
    for pending in list_pending_saves(fight):
        member, rider = fight.find_member(pending.character), pack.monster_rules.riders.get(pending.rider)
        if not member or not rider or member.id not in member_ids:
            continue
        stat = stats.find_save(member.combat_stats.sheet, rider.save, pack)
        if not stat:
            events.append(FightEvent("no save", member.id, words=pending.rider))
            continue
        check = make_check(stat._replace(name=format_save_title(pending.rider)), _DEFAULT_REQUEST, fight.house_rules)
        is_saved = dice.roll_publicly(check, member, "").is_success
        events.append(
            FightEvent("saved" if is_saved else "failed", member.id, roll=dice.last_serial, words=pending.rider)
        )
        if rider.effect and not is_saved:
            events += _apply_rider_effect(member, rider.effect, rider.lasts, pack.fights, dice)
    fight.saves_due = [pending for pending in list_pending_saves(fight) if pending.character not in member_ids]
    return events


def _apply_rider_effect(
    member: PartyCombatant, effect_name: str, duration_dice: str | None, rules: FightRules, dice: FightDice
) -> list[FightEvent]:
    """Add `effect_name` to `member` for a roll of `duration_dice` turns, or indefinitely if None. Return the event."""
    if not duration_dice:
        return effects.add_effect([member], effects.build_effect(effect_name, rules))
    turn_count = max(1, dice.roll_total(duration_dice, member, f"turns {effect_name}"))
    (event,) = effects.add_effect([member], effects.build_effect(effect_name, rules, turn_count, "turn"))
    event.roll = dice.last_serial
    return [event]


def build_foe_save(fight: Fight, foe: Foe, save_key: str, request: CheckRequest = _DEFAULT_REQUEST) -> Check:
    """Return the check for the save `save_key` of `foe`.

    The score in `request` is used only if `foe` has no such save. Raise `Refusal` if there is neither.
    """
    pack, rating = fight.house_rules.pack, fight.get_monster(foe).saves.get(save_key, request.score)
    name = pack.saves[save_key].name if save_key in pack.saves else save_key
    if rating is None:
        raise Refusal(t"{foe.name} has no {name} save. Give a number, as in `/call save {name} score 14`.")
    return make_check(Stat(format_save_title(name), rated_mechanic="save", rating=rating), request, fight.house_rules)


def roll_foe_saves(
    fight: Fight, dice: FightDice, checks: Iterable[tuple[Foe, Check]], damage: int, label: str, attacker_id: int = 0
) -> list[FightEvent]:
    """Roll each foe's check in `checks`, deal `damage`, halved on a success, and return the events."""
    events = []
    for foe, check in checks:
        is_saved = dice.roll_publicly(check, foe, label).is_success
        damage_taken = calculate_damage_after_save(damage, is_saved)
        is_down = fight.apply_damage(foe, damage_taken, attacker_id)
        events.append(
            FightEvent(
                "saved" if is_saved else "failed", foe.id, amount=damage_taken, roll=dice.last_serial, down=is_down
            )
        )
    return events


def remove_matching_blast(fight: Fight, save_key: str, damage: str | None) -> None:
    """Remove the first pending blast with `save_key` and the total `damage`, because a call has applied it."""
    for blast in fight.blasts:
        if (blast.save, str(blast.damage)) == (save_key, damage):
            fight.blasts.remove(blast)
            return


def apply_next_blast(fight: Fight, dice: FightDice) -> list[FightEvent]:
    """Dequeue the earliest pending blast, apply it to every foe in reach, with saves, and return the events."""
    blast = fight.blasts.pop(0)
    checks = [(foe, build_foe_save(fight, foe, blast.save)) for foe in fight.foes if foe.is_in_reach]
    return roll_foe_saves(fight, dice, checks, blast.damage, blast.spell, blast.caster)
