"""The state transitions of a delve: turns, rests, lights and wandering monster checks."""

from dataclasses import replace

from engine.errors import Refusal
from engine.gameplay.exploration.delve import Delve, Encounter, Light
from engine.gameplay.exploration.wanderers import DelveDice, EncounterContext, roll_encounter
from engine.packs.schema.exploration import DelveRules
from engine.roll_log.roll_types import DiceRoll

MAX_LIGHT_COUNT = 20


def advance_turn(delve: Delve, *, is_resting: bool = False) -> Delve:
    """Return `delve` one turn later, without lights that had already gone out, and rested if `is_resting`."""
    turn, burning_lights = delve.turn + 1, tuple(light for light in delve.lights if light.out_at > delve.turn)
    return replace(delve, turn=turn, lights=burning_lights, rested_at=turn if is_resting else delve.rested_at)


def apply_long_rest(delve: Delve, turn_count: int) -> Delve:
    """Return `delve` after `turn_count` turns of rest. No checks are due for them: the GM decides what comes."""
    turn = delve.turn + turn_count
    burning_lights = tuple(light for light in delve.lights if light.out_at > turn)
    return replace(delve, turn=turn, rested_at=turn, checked_at=turn, lights=burning_lights)


def revert_turn(before: Delve, current: Delve) -> Delve:
    """Return `current` rewound by one turn to `before`. Lights lit since then keep their remaining duration."""
    new_lights = tuple(
        replace(light, out_at=light.out_at - 1) for light in current.lights if light not in before.lights
    )
    return replace(before, wanderers=current.wanderers, lights=(*before.lights, *new_lights))


def add_light(delve: Delve, name: str, bearer_id: int | None, rules: DelveRules) -> Delve:
    """Return `delve` with the pack's light `name` lit. Raise `Refusal` if it has `MAX_LIGHT_COUNT` already.

    The bearer's lights that have gone out are removed first.
    """
    retained_lights = [light for light in delve.lights if light.out_at > delve.turn or light.bearer != bearer_id]
    if len(retained_lights) >= MAX_LIGHT_COUNT:
        raise Refusal(t"A delve keeps track of at most {MAX_LIGHT_COUNT} lights, so I cannot add the {name}.")
    return replace(delve, lights=(*retained_lights, Light(name, bearer_id, delve.turn + rules.lights[name].turns)))


def roll_wandering_checks(delve: Delve, context: EncounterContext, dice: DelveDice) -> tuple[Delve, list[Encounter]]:
    """Roll the checks due since the last one. Return the updated delve and the encounters.

    Everything that the players see of a turn is determined before any of these rolls.
    """
    wanderers, encounters = delve.wanderers, []
    for turn in range(delve.checked_at + 1, delve.turn + 1):
        if wanderers and turn % wanderers.every == 0:
            (face,) = dice(DiceRoll("1d6"), "wandering monsters").totals
            if face <= wanderers.chance:
                encounters.append(roll_encounter(turn, wanderers, context, dice))
    return replace(
        delve, checked_at=delve.turn, encounter=encounters[-1] if encounters else delve.encounter
    ), encounters
