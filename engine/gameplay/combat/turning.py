"""Apply the result of turning to the undead in a fight."""

from collections.abc import Sequence

from engine.gameplay.characters.turning import TurningResult
from engine.gameplay.combat import effects
from engine.gameplay.combat.combatants import Foe
from engine.gameplay.combat.events import FightEvent
from engine.gameplay.combat.state import Fight


def turn_undead(fight: Fight, undead: Sequence[Foe], result: TurningResult) -> list[FightEvent]:
    """Turn or destroy `undead`, weakest first, up to the hit dice in `result`. A success affects at least one."""
    if result.outcome not in ("turned", "destroyed"):
        return []
    affected: list[Foe] = []
    remaining_hit_dice = result.affected_hit_dice
    for foe in sorted(undead, key=lambda foe: fight.get_monster(foe).hit_dice[:2]):
        remaining_hit_dice -= max(1, fight.get_monster(foe).hit_dice.number)
        if remaining_hit_dice < 0 and affected:
            break
        affected.append(foe)
    if result.outcome == "turned":
        return effects.add_effect(affected, effects.TURNED_EFFECT)
    for foe in affected:
        foe.hp = 0
    return [FightEvent("destroyed", foe.id) for foe in affected]
