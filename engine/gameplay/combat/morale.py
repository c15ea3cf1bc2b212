"""Morale checks for the foes. They are secret, so only fleeing produces an event."""

from engine.gameplay.combat import effects
from engine.gameplay.combat.dice import FightDice
from engine.gameplay.combat.events import FightEvent
from engine.gameplay.combat.rounds import FOES_NAME
from engine.gameplay.combat.state import Fight
from engine.packs.schema.combat import MoraleRules


def is_outcome_certain(score: int, rules: MoraleRules) -> bool:
    """Return whether the morale `score` always passes or always fails, and so needs no roll."""
    return not rules.never_fights < score < rules.never_breaks


def apply_morale_modifier(score: int, modifier: int, rules: MoraleRules) -> int:
    """Return `score` plus `modifier`. A modifier never changes a certain score, or makes a score certain."""
    if is_outcome_certain(score, rules):
        return score
    return max(rules.never_fights + 1, min(score + modifier, rules.never_breaks - 1))


def is_morale_failure(score: int, total: int, rules: MoraleRules) -> bool:
    """Return whether a roll of `total` fails the morale `score`."""
    if is_outcome_certain(score, rules):
        return score <= rules.never_fights
    return total > score


def check_morale(fight: Fight, dice: FightDice) -> None:
    """Add the foe groups whose morale fails to `fight.breaking`, and remove those with no able foe.

    When a check is due, one roll is made for the whole side, and each group compares it with its own score. The roll
    and its causes are recorded in `fight`. A score that always fails does so even if no check is due.
    """
    rules = fight.house_rules.pack.fights.morale
    able_group_indexes = [foe.kind for foe in fight.foes if foe.able]
    causes = _find_new_morale_causes(fight, len(fight.foes) - len(able_group_indexes), rules)
    total = 0
    for group_index in set(able_group_indexes):
        score = fight.kinds[group_index].monster.morale
        if score is None or group_index in fight.steadied:
            continue
        if causes and not total and not is_outcome_certain(score, rules):
            total = dice.roll_total(rules.dice, FOES_NAME, "morale", is_secret=True)
        if total and not is_outcome_certain(score, rules):
            fight.morale_rolls[group_index] = total
        if is_morale_failure(score, total, rules):
            fight.breaking.add(group_index)
    fight.morale_checks |= causes
    fight.breaking.intersection_update(able_group_indexes)


def _find_new_morale_causes(fight: Fight, defeated_count: int, rules: MoraleRules) -> set[str]:
    """Return the causes of a check, "deaths" and "losses", that now apply and have not been rolled for."""
    causes = set()
    if (
        defeated_count
        and "deaths" not in fight.morale_checks
        and sum([foe.hp == 0 for foe in fight.foes]) >= rules.after_deaths
    ):
        causes.add("deaths")
    if "losses" not in fight.morale_checks and 100 * defeated_count >= rules.after_percent_out * len(fight.foes):
        causes.add("losses")
    return causes


def apply_flight(fight: Fight) -> list[FightEvent]:
    """Mark as fled every able foe whose morale has failed, clear `fight.breaking`, and return the events."""
    fleeing_foes = [foe for foe in fight.foes if foe.kind in fight.breaking and foe.able]
    fight.breaking = set()
    return effects.add_effect(fleeing_foes, effects.FLED_EFFECT)


def override_morale_failure(fight: Fight) -> None:
    """Make the foes whose morale has failed fight on.

    Groups whose score always fails are not checked again. The others are checked at the next cause.
    """
    never_fights_score = fight.house_rules.pack.fights.morale.never_fights
    fight.steadied |= {
        group_index
        for group_index in fight.breaking
        if (fight.kinds[group_index].monster.morale or 0) <= never_fights_score
    }
    fight.breaking = set()
