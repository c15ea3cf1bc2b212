"""Add, remove and expire effects on combatants, such as being asleep or blessed."""

from collections.abc import Iterable, Sequence
from copy import copy
from typing import NamedTuple

from engine.errors import Refusal
from engine.gameplay.combat.combatants import Combatant, DurationUnit, Effect
from engine.gameplay.combat.events import FightEvent
from engine.packs.schema.combat import FightRules
from engine.text.normalization import format_count, normalize_name

MAX_EFFECT_COUNT = 8  # per combatant
FLED_EFFECT = Effect("fled", helpless=True, gone=True)
TURNED_EFFECT = FLED_EFFECT._replace(name="turned")


def build_effect(name: str, rules: FightRules, duration: int | None = None, unit: DurationUnit = "round") -> Effect:
    """Return the effect `name`, flagged as helpless or gone according to `rules`.

    A `duration` of None lasts until the effect is removed.
    """
    is_gone = name in map(normalize_name, rules.gone)
    return Effect(name, duration, unit, is_gone or name in map(normalize_name, rules.helpless), is_gone)


def format_effect(effect: Effect) -> str:
    """Return the name of `effect`, followed by any remaining duration."""
    return f"{effect.name} {format_count(effect.left, effect.unit)}" if effect.left else effect.name


def add_effect(combatants: Iterable[Combatant], effect: Effect) -> list[FightEvent]:
    """Add `effect` to `combatants`, replacing any of the same name. Return one event for each combatant.

    Raise `Refusal` if one would have more than `MAX_EFFECT_COUNT` effects.
    """
    events = []
    for combatant in combatants:
        combatant.effects = (*[other for other in combatant.effects if other.name != effect.name], effect)
        if len(combatant.effects) > MAX_EFFECT_COUNT:
            raise Refusal(
                t"{combatant.name} has {MAX_EFFECT_COUNT} effects, which is the most. End one with `/effect end`."
            )
        events.append(FightEvent("effect", combatant.id, words=format_effect(effect), stops=effect.helpless))
    return events


def remove_effects(combatants: Iterable[Combatant], effect_name: str | None) -> list[FightEvent]:
    """Remove `effect_name` from `combatants`, or every effect if it is None. Return one event per removal."""
    events = []
    for combatant in combatants:
        removed = [effect for effect in combatant.effects if effect_name in (None, effect.name)]
        combatant.effects = tuple(effect for effect in combatant.effects if effect not in removed)
        events += [FightEvent("effect over", combatant.id, words=effect.name) for effect in removed]
    return events


def clear_absence_effects(combatants: Iterable[Combatant]) -> list[FightEvent]:
    """Remove the effects that put `combatants` out of reach, which do not outlast a fight."""
    return [
        event
        for combatant in combatants
        for effect in combatant.effects
        if effect.gone
        for event in remove_effects([combatant], effect.name)
    ]


def advance_effects(combatants: Iterable[Combatant], elapsed_unit: DurationUnit, count: int = 1) -> list[FightEvent]:
    """Advance effect durations by `count` of `elapsed_unit`. Return one event for each effect that expires.

    A turn ends every effect that is measured in rounds.
    """
    events = []
    for combatant in combatants:
        if not combatant.effects:
            continue
        remaining_effects = []
        for effect in combatant.effects:
            if effect.left is None or (effect.unit, elapsed_unit) == ("turn", "round"):
                remaining_effects.append(effect)
            elif effect.unit == elapsed_unit and effect.left > count:
                remaining_effects.append(effect._replace(left=effect.left - count))
            else:
                events.append(FightEvent("effect over", combatant.id, words=effect.name))
        combatant.effects = tuple(remaining_effects)
    return events


class EffectDiff(NamedTuple):
    """The previous and current effects of each combatant whose effects changed, by id."""

    before: dict[int, tuple[Effect, ...]]
    after: dict[int, tuple[Effect, ...]]


def diff_effects(earlier: Iterable[Combatant], later: Iterable[Combatant]) -> EffectDiff:
    """Return how effects differ between `earlier` and `later`, for the combatants that are in both."""
    before = {combatant.id: combatant.effects for combatant in earlier}
    after = {
        combatant.id: combatant.effects
        for combatant in later
        if combatant.id in before and combatant.effects != before[combatant.id]
    }
    return EffectDiff({combatant_id: before[combatant_id] for combatant_id in after}, after)


def pass_turns(combatants: Sequence[Combatant], turn_count: int) -> EffectDiff:
    """Advance the effects of `combatants` by `turn_count` turns, in place, and return the difference."""
    earlier = [copy(combatant) for combatant in combatants]
    advance_effects(combatants, "turn", turn_count)
    return diff_effects(earlier, combatants)


def revert_effects(before: Sequence[Effect], after: Sequence[Effect], current: Sequence[Effect]) -> tuple[Effect, ...]:
    """Return `current` with the change from `before` to `after` reverted.

    An effect that has changed again since then keeps its current value.
    """
    before_by_name, after_by_name, current_by_name = (
        {effect.name: effect for effect in effects} for effects in (before, after, current)
    )
    reverted = (
        before_by_name.get(name) if current_by_name.get(name) == after_by_name.get(name) else current_by_name.get(name)
        for name in before_by_name | current_by_name
    )
    return tuple(effect for effect in reverted if effect)
