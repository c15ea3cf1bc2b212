"""Handle `/cast` and `/turn` in a fight, where they count as acting, and roll the foes' saves."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from bot.services import character_lookup
from bot.services.combat import cards, loading, steps
from bot.services.combat.cards import FightEventLog
from bot.services.combat.dice import LoggedDice
from bot.services.combat.fight_attacks import FightCommandResult, require_public_fight_action
from bot.services.combat.loading import LoadedFight
from bot.services.context import Context
from bot.services.magic import spells
from bot.services.magic.spells import CastOutcome, TurningOutcome
from engine.errors import AmbiguousInputError, Refusal
from engine.gameplay.characters import turning
from engine.gameplay.combat import saves
from engine.gameplay.combat.combatants import Foe
from engine.gameplay.combat.dice import FightDice
from engine.gameplay.combat.events import FightEvent
from engine.gameplay.combat.hit_points import deal_foe_damage, heal_foe
from engine.gameplay.combat.naming import FoeNames
from engine.gameplay.combat.state import Blast, Fight
from engine.gameplay.combat.turning import turn_undead
from engine.parsing.commands.combat import extract_call_targets
from engine.parsing.suggestions import parse_with_suggestions
from engine.roll_log.roll_types import DiceRoll
from engine.rules.checks import Check
from engine.rules.requests import CheckRequest
from engine.rules.stat_names import find_save_key
from engine.text.normalization import normalize_name, quote_input
from engine.text.plurals import pluralize_name


class FightMagicOutcome(NamedTuple):
    """A spell or a turning attempt in a fight, with its events."""

    outcome: CastOutcome | TurningOutcome
    event_log: FightEventLog  # What it did to the foes.


def cast_spell_in_fight(ctx: Context, input_text: str, character_name: str | None) -> CastOutcome | FightMagicOutcome:
    """Cast the spell in `input_text`, and apply it to the active fight if there is one that it concerns."""
    loaded = loading.find_active_fight(ctx)
    if not loaded:
        return spells.cast_spell(ctx, input_text, character_name)

    def build_foe_names(text: str) -> FoeNames:
        return FoeNames(loaded.fight, text)

    outcome = spells.cast_spell(ctx, input_text, character_name, build_foe_names)
    foes = build_foe_names(outcome.request.target or "").find_foes(outcome.request.target)
    caster_id = outcome.view.character_id
    if not foes and (outcome.is_private or caster_id not in loaded.characters_by_id):
        steps.record_hp_step(ctx, outcome.updated_sheets, ctx.caller.interaction)
        return outcome
    _require_public_outcome(outcome, "a spell on its foes")
    reloaded = loading.join_fight(
        ctx, loading.load_fight_by_card(ctx, loaded.card_id), character_lookup.get_acting_character(ctx, character_name)
    )
    return _apply_magic_action(
        ctx,
        reloaded,
        outcome._replace(action_id=None),
        partial(_apply_spell_to_fight, outcome, [foe.id for foe in foes or ()]),
    )


def _apply_spell_to_fight(
    outcome: CastOutcome, target_ids: list[int], fight: Fight, dice: FightDice
) -> list[FightEvent]:
    """Mark the caster as having acted, damage or heal the target foes or queue a blast, and return the events."""
    spell, caster_id, foes = outcome.spell, outcome.view.character_id, list(map(fight.get_foe, target_ids))
    serial, total = (outcome.roll.serial, max(0, outcome.roll.result.total)) if outcome.roll else (None, 0)
    events = [FightEvent("cast", caster_id, roll=serial, again=caster_id in fight.acted, words=spell.name)]
    fight.acted.add(caster_id)
    if not total or not spell.can_change_hp:
        return events
    if spell.save and foes:
        checks = [(foe, saves.build_foe_save(fight, foe, spell.save)) for foe in foes]
        events += saves.roll_foe_saves(fight, dice, checks, total, spell.name, caster_id)
    elif spell.save and not outcome.target_name:
        fight.blasts.append(Blast(caster_id, spell.name, spell.save, total))
    elif foes:
        (foe,) = foes
        events.append(deal_foe_damage(fight, foe, total, caster_id) if spell.does == "damage" else heal_foe(foe, total))
    return events


def _require_public_outcome(outcome: CastOutcome | TurningOutcome, action_description: str) -> None:
    """Raise `Refusal`, naming `action_description`, if `outcome` is private."""
    if outcome.is_private:
        raise Refusal(t"The whole table sees the fight's card, so {action_description} cannot be hidden.")


def _apply_magic_action(
    ctx: Context,
    loaded: LoadedFight,
    outcome: CastOutcome | TurningOutcome,
    action: Callable[[Fight, FightDice], list[FightEvent]],
) -> FightMagicOutcome:
    """Apply and save `action` as a fight step. Return `outcome` with the events that follow the cast or attempt."""
    dice = LoggedDice(ctx, loaded)
    _, *resulting_events = steps.apply_fight_action(ctx, loaded, action, dice)
    return FightMagicOutcome(outcome, cards.build_event_log(ctx, loaded, resulting_events, dice.public_results))


def turn_undead_in_fight(
    ctx: Context, input_text: str, character_name: str | None
) -> TurningOutcome | FightMagicOutcome:
    """Roll the turning attempt in `input_text`, and apply it to the active fight if there is one that it concerns."""
    loaded = loading.find_active_fight(ctx)
    if not loaded:
        return spells.roll_turning(ctx, input_text, character_name)
    cleric = character_lookup.get_acting_character(ctx, character_name)
    undead: list[Foe] = []

    def resolve_column(undead_text: str) -> str:
        column, undead[:] = _resolve_undead_targets(
            loaded.fight, undead_text, partial(turning.resolve_turning_column, cleric.sheet)
        )
        return column

    outcome = spells.roll_turning(ctx, input_text, character_name, resolve_column)
    if not undead and (outcome.is_private or cleric.id not in loaded.characters_by_id):
        return outcome
    _require_public_outcome(outcome, "turning its foes")

    def apply_turning(fight: Fight, _dice: FightDice) -> list[FightEvent]:
        attempt_event = FightEvent("turning", cleric.id, again=cleric.id in fight.acted, words=outcome.result.outcome)
        fight.acted.add(cleric.id)
        return [attempt_event, *turn_undead(fight, [fight.get_foe(foe.id) for foe in undead], outcome.result)]

    return _apply_magic_action(ctx, loading.join_fight(ctx, loaded, cleric), outcome, apply_turning)


def _resolve_undead_targets(fight: Fight, undead_text: str, find_column: Callable[..., str]) -> tuple[str, list[Foe]]:
    """Return the turning table's column for `undead_text`, and the undead in the fight that it affects."""
    pack, reachable_foes = fight.house_rules.pack, [foe for foe in fight.foes if foe.is_in_reach]
    named_foes = (
        reachable_foes if undead_text == "undead" else FoeNames(fight, undead_text).find_target_candidates(undead_text)
    )
    undead = [foe for foe in named_foes or reachable_foes if fight.get_monster(foe).undead and foe.is_in_reach]
    if named_foes and not undead:
        raise Refusal(
            t"No foe called {quote_input(undead_text)} is undead and still in the fight. "
            t"To roll all the same, give hit dice."
        )
    foes_by_column: dict[str | None, list[Foe]] = {}
    for foe in undead:
        foe_column = (
            turning.find_turning_column(str(fight.get_monster(foe).hit_dice), pack.turning) if pack.turning else None
        )
        foes_by_column.setdefault(foe_column, []).append(foe)
    if named_foes and len(foes_by_column) > 1:
        monster_names = [pluralize_name(fight.get_monster(foes[0]).name) for foes in foes_by_column.values()]
        raise AmbiguousInputError(
            t"{quote_input(undead_text)} covers foes that are not all as hard to turn. Which first?",
            undead_text,
            monster_names,
        )
    column = find_column(str(fight.get_monster(undead[0]).hit_dice) if named_foes else undead_text, pack)
    return column, foes_by_column.get(column, []) if named_foes or not undead_text[:1].isalpha() else []


def roll_foe_saves(
    ctx: Context, input_text: str, targets_text: str | None, parse: Callable[[str], CheckRequest]
) -> FightCommandResult | None:
    """Roll the save in `input_text` for the foes that `targets_text`, or the text itself, names.

    Return None if no foe is named.
    """
    has_inline_targets = not targets_text
    if has_inline_targets:
        input_text, targets_text = extract_call_targets(input_text)
    loaded = loading.find_active_fight(ctx) if targets_text else None
    if not loaded and normalize_name(targets_text or "") == "foes":
        raise Refusal(t"There is no fight in this channel, so there are no foes to call on.")
    foes = FoeNames(loaded.fight, targets_text).find_foes(targets_text) if loaded and targets_text else None
    if not loaded or not foes:
        return None

    def parse_and_resolve(candidate_text: str) -> tuple[CheckRequest, str, list[Check]]:
        request = parse(candidate_text).reject_fields(t"A save by foes", "needs", "rated", "adds", "time_limit")
        require_public_fight_action(request.show)
        if not (save := find_save_key(request.stat, ctx.pack)):
            raise Refusal(
                t"Foes have only saves, and {quote_input(request.stat)} is not one. "
                t"Name one, as in `/call save spells`."
            )
        return request, save, [saves.build_foe_save(loaded.fight, foe, save, request) for foe in foes]

    request, save, checks = (
        parse_and_resolve(input_text) if has_inline_targets else parse_with_suggestions(parse_and_resolve, input_text)
    )

    def apply_saves(fight: Fight, dice: FightDice) -> list[FightEvent]:
        damage = (
            max(0, dice.roll_publicly(DiceRoll(request.damage), "Damage", request.label).total) if request.damage else 0
        )
        saves.remove_matching_blast(fight, save, request.damage)
        events = [FightEvent("damage", amount=damage, roll=dice.last_serial)] if request.damage else []
        foe_checks = zip([fight.get_foe(foe.id) for foe in foes], checks, strict=True)
        return events + saves.roll_foe_saves(fight, dice, foe_checks, damage, request.label)

    dice = LoggedDice(ctx, loaded)
    return FightCommandResult(
        cards.build_event_log(
            ctx, loaded, steps.apply_fight_action(ctx, loaded, apply_saves, dice), dice.public_results
        )
    )
