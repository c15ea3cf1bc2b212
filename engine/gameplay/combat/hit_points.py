"""Changes to a foe's hit points that need no attack roll and allow no save."""

from engine.gameplay.combat.combatants import Foe
from engine.gameplay.combat.dice import FightDice
from engine.gameplay.combat.events import FightEvent
from engine.gameplay.combat.state import Fight
from engine.rules.health import HpChange


def deal_foe_damage(fight: Fight, foe: Foe, damage: int, attacker_id: int) -> FightEvent:
    """Deal `damage` to `foe` on behalf of `attacker_id`, and return the event."""
    return FightEvent("hurt", foe.id, amount=damage, down=fight.apply_damage(foe, damage, attacker_id))


def heal_foe(foe: Foe, points: int) -> FightEvent:
    """Restore `points` hit points to `foe`, up to its maximum, and return the event."""
    foe.hp = min((foe.hp or 0) + points, foe.max_hp or 0)
    return FightEvent("healed", foe.id, amount=points)


def adjust_foe_hp(dice: FightDice, foe: Foe, change: HpChange, label: str) -> FightEvent:
    """Apply a GM's `change` to `foe`. The event omits the amount, which could reveal its hit points."""
    was_standing, result = foe.hp != 0, dice.roll_secretly(change, foe.name, label)
    foe.hp, foe.max_hp = result.hp, max(result.max_hp, foe.max_hp or 0)
    return FightEvent("adjusted", foe.id, down=was_standing and not foe.hp)
