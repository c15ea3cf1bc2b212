"""Handle the buttons on a fight's card. A click that can do nothing returns a note, and still redraws the card."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from bot.services import character_lookup, visibility
from bot.services.characters import undo
from bot.services.clock import delve_clock, timed_effects
from bot.services.combat import loading, starting, steps
from bot.services.combat.loading import LoadedFight
from bot.services.context import Context
from bot.storage.queries import experience, fights
from bot.storage.queries.fights import MAX_UNDO_DEPTH, FightRecord
from engine.errors import Refusal
from engine.gameplay.combat import attacks, morale, rounds, saves
from engine.gameplay.combat.combatants import PartyCombatant
from engine.gameplay.combat.dice import FightDice
from engine.gameplay.combat.effects import EffectDiff
from engine.gameplay.combat.events import FightEvent
from engine.gameplay.combat.state import Fight
from engine.messages import Message
from engine.text.plurals import pluralize_name


class MoraleFailure(NamedTuple):
    """The foes that failed a morale check. Only the GM sees it."""

    card_id: int
    round: int
    scores: dict[str, int | None]  # Morale scores, by monster name.


FightActionResult = list[Message] | MoraleFailure
FightClickHandler = Callable[[Context, LoadedFight], FightActionResult]

_OUTDATED_CLICK_RESULT = [Message(t"The fight has moved on since that tap, so it did nothing.")]


def run_in_round(
    round_number: int, handler: FightClickHandler, ctx: Context, card_id: int, *, allow_late: bool = False
) -> FightActionResult:
    """Run `handler` if the fight is active and in `round_number`, or with `allow_late` in the round after it.

    Otherwise return a note. Schedule a redraw of the card unless the result is a `MoraleFailure`.
    """
    loaded = loading.load_fight_by_card(ctx, card_id)
    if loaded.fight.ended:
        result: FightActionResult = [Message(t"This fight is over.")]
    elif loaded.fight.round not in (round_number, round_number + allow_late):
        result = [Message(t"That was for round {round_number}, and it is now round {loaded.fight.round}.")]
    else:
        result = handler(ctx, loaded)
    if not isinstance(result, MoraleFailure):
        # It may never have been posted, if the process was killed.
        ctx.pending_refreshes.fight_card_ids.append(loaded.card_id)
    return result


def run_in_any_round(handler: FightClickHandler, ctx: Context, card_id: int) -> FightActionResult:
    """Run `handler` in any round, even after the fight's end, and schedule a redraw of the card."""
    loaded = loading.load_fight_by_card(ctx, card_id)
    result = handler(ctx, loaded)
    ctx.pending_refreshes.fight_card_ids.append(loaded.card_id)
    return result


def run_after_step(step_id: int, handler: FightClickHandler, ctx: Context, card_id: int) -> FightActionResult:
    """Run `handler` only if `step_id` is still the latest step.

    Use it for a button whose second click would do something else.
    """

    def run_if_current(ctx: Context, loaded: LoadedFight) -> FightActionResult:
        return handler(ctx, loaded) if steps.get_last_step_id(ctx, loaded) == step_id else _OUTDATED_CLICK_RESULT

    return run_in_any_round(run_if_current, ctx, card_id)


def handle_attack(round_number: int, menu_value: str | None, ctx: Context, loaded: LoadedFight) -> FightActionResult:
    """Attack with all the caller's characters or, given a `menu_value`, attack that foe with their active character."""
    if menu_value is None:
        return _attack_with_characters(ctx, *_resolve_acting_characters(ctx, loaded), None, round_number)
    character = character_lookup.get_acting_character(ctx, None)
    loaded = loading.join_fight(ctx, loaded, character)
    foe = next((candidate for candidate in loaded.fight.foes if str(-candidate.id) == menu_value), None)
    if not foe or not foe.is_in_reach:
        return [Message(t"{foe.name if foe else 'That foe'} is out of the fight. Pick another.")]
    return _attack_with_characters(ctx, loaded, [character.id], foe.id, round_number)


def _attack_with_characters(
    ctx: Context, loaded: LoadedFight, character_ids: list[int], target_id: int | None, round_number: int
) -> FightActionResult:
    """Attack with `character_ids`, as a late attack if `round_number` has passed. Return notes on those who did not."""
    fight_before, is_late = loaded.fight, round_number < loaded.fight.round
    if fight_before.surprised == "party":
        return [Message(t"The party is surprised this round. If the GM allows it, type `/attack`.")]

    def apply_attacks(fight: Fight, dice: FightDice) -> list[FightEvent]:
        members = [member for member in fight.party if member.id in character_ids]
        foe = fight.get_foe(target_id) if target_id else None
        return (attacks.resolve_late_attacks if is_late else attacks.resolve_party_attacks)(fight, dice, members, foe)

    attacker_ids = {event.who for event in steps.apply_fight_action(ctx, loaded, apply_attacks)}
    if is_late:
        return [] if attacker_ids else _OUTDATED_CLICK_RESULT
    idle_members = [
        member for member in fight_before.party if member.id in character_ids and member.id not in attacker_ids
    ]
    return [
        _explain_idle_member(loaded.fight, member)
        for member in idle_members
        if fight_before.can_act(member) or not attacker_ids
    ]


def _explain_idle_member(fight: Fight, member: PartyCombatant) -> Message:
    """Return why `member` made no attack: already acted, down, helpless, unarmed, over the limit, or no foe left."""
    if member.id in fight.acted:
        return Message(t"{member.name} has already acted this round. For another attack, type `/attack`.")
    if not fight.can_act(member):
        if member.hp == 0:
            return Message(
                t"{member.name} is down. {character_lookup.ZERO_HP_MESSAGE} {character_lookup.CREATE_ANOTHER_MESSAGE}"
            )
        effect_name = next(effect.name for effect in member.effects if effect.helpless)
        return Message(t"{member.name} is {effect_name}.")
    if not fight.find_weapon(member):
        return Message(t"{member.name} has no weapon. Tap Pass, or give the damage, as in `/attack foes 1d2`.")
    if attacks.find_default_target(fight.foes):
        return Message(t"That was a great many blows. Tap again for {member.name}'s.")
    return Message(t"No foe is left for {member.name} to attack.")


def handle_pass(ctx: Context, loaded: LoadedFight) -> FightActionResult:
    """Mark the caller's characters as having acted this round, without an attack."""
    loaded, character_ids = _resolve_acting_characters(ctx, loaded)
    if steps.apply_fight_action(ctx, loaded, lambda fight, _: rounds.pass_actions(fight, character_ids)):
        return []
    return [Message(t"You have nobody left to act this round.")]


def _resolve_acting_characters(ctx: Context, loaded: LoadedFight) -> tuple[LoadedFight, list[int]]:
    """Return the fight and the ids of the caller's characters in the party.

    With none there, their active character joins and is returned.
    """
    owned_ids = [member.id for member in loaded.characters_by_id.values() if member.owner == ctx.user]
    played_ids = [
        character_id
        for character_id in owned_ids
        if character_lookup.is_played_by_caller(ctx, loaded.characters_by_id[character_id])
        or loaded.characters_by_id[character_id].sheet.retainer
    ]
    if played_ids:
        return loaded, played_ids
    character = character_lookup.get_acting_character(ctx, None)
    return loading.join_fight(ctx, loaded, character), [character.id]


def handle_saves(ctx: Context, loaded: LoadedFight) -> FightActionResult:
    """Roll the saves that are due from the caller's characters. A GM with none due rolls everyone's."""
    due_ids = {due.character for due in saves.list_pending_saves(loaded.fight)}
    owned_ids = {character_id for character_id in due_ids if loaded.characters_by_id[character_id].owner == ctx.user}
    roll_saves = partial(saves.roll_rider_saves, member_ids=owned_ids or (due_ids if ctx.is_gm else ()))
    if steps.apply_fight_action(ctx, loaded, roll_saves):
        return []
    return [Message(t"You have no save to make.")]


def handle_blast(ctx: Context, loaded: LoadedFight) -> FightActionResult:
    """Apply the oldest pending area spell to the foes."""
    if not loaded.fight.blasts:
        return _OUTDATED_CLICK_RESULT
    if not attacks.find_default_target(loaded.fight.foes):
        return [Message(t"No foe is left to be caught in it.")]
    steps.apply_fight_action(ctx, loaded, saves.apply_next_blast)
    return []


def handle_foes_attack(ctx: Context, loaded: LoadedFight) -> FightActionResult:
    """Make the foes attack, or return a `MoraleFailure` if any of them fail a morale check."""
    fight_before = loaded.fight
    if fight_before.surprised == "foes":
        return [Message(t"The foes are surprised this round. Tap Next round when the party has had its go.")]
    if not attacks.list_ready_foes(fight_before):
        return [Message(t"No foe is left to act this round.")]
    events = steps.apply_fight_action(ctx, loaded, attacks.run_foe_turn)
    if failing_counts := Counter(foe.kind for foe in loaded.fight.foes if foe.kind in loaded.fight.breaking):
        visibility.require_foe_stats_permission(ctx, "learn of the foes' morale")
        monster_counts = [
            (loaded.fight.kinds[group_index].monster, foe_count) for group_index, foe_count in failing_counts.items()
        ]
        scores = {
            pluralize_name(monster.name) if foe_count > 1 else monster.name: monster.morale
            for monster, foe_count in monster_counts
        }
        return MoraleFailure(loaded.card_id, fight_before.round, scores)
    return _list_foe_attack_notes(loaded.fight, events)


def _list_foe_attack_notes(fight: Fight, events: list[FightEvent]) -> list[Message]:
    """Return a note for the GM if the foes' attacks hit the limit, need a manual ruling, or had no target."""
    if len(events) >= attacks.MAX_ATTACKS_PER_ACTION and attacks.list_ready_foes(fight):
        return [Message(t"That was a great many blows. Tap Foes attack again for the rest.")]
    if unrolled_names := attacks.list_manual_attackers(fight):
        return [Message(t"No attack that I can roll, so yours to play: {', '.join(unrolled_names)}.")]
    return [] if events else [Message(t"Nobody in the party is left to attack.")]


def handle_flee(ctx: Context, loaded: LoadedFight) -> FightActionResult:
    """Make the foes that failed their morale check flee."""
    if not loaded.fight.breaking:
        return _OUTDATED_CLICK_RESULT
    steps.apply_fight_action(ctx, loaded, lambda fight, _: morale.apply_flight(fight))
    return []


def handle_fight_on(ctx: Context, loaded: LoadedFight) -> FightActionResult:
    """Keep the foes that failed their morale check in the fight.

    They attack immediately, so that players see only what they would have seen after a passed check.
    """

    def resume_attacks(fight: Fight, dice: FightDice) -> list[FightEvent]:
        morale.override_morale_failure(fight)
        return attacks.resolve_foe_attacks(fight, dice, attacks.list_ready_foes(fight))

    if not loaded.fight.breaking:
        return _OUTDATED_CLICK_RESULT
    events = steps.apply_fight_action(ctx, loaded, resume_attacks)
    return _list_foe_attack_notes(loaded.fight, events)


def handle_next_round(ctx: Context, loaded: LoadedFight) -> FightActionResult:
    """Start the next round, unless no foe is left."""
    if rounds.is_won(loaded.fight):
        return [Message(t"No foe is left. Tap End, or add more with `/fight`.")]
    steps.apply_fight_action(ctx, loaded, rounds.start_next_round)
    return []


def handle_undo(ctx: Context, loaded: LoadedFight) -> FightActionResult:
    """Undo the fight's latest step."""
    return undo_fight_step(ctx, loaded, steps.get_last_step_id(ctx, loaded))


def handle_end(ctx: Context, loaded: LoadedFight) -> FightActionResult:
    """End the fight."""
    starting.end_fight(ctx, loaded)
    return []


def undo_fight_step(ctx: Context, loaded: LoadedFight, step_id: int) -> list[Message]:
    """Revert the step `step_id`, and return notes on whatever could not be restored.

    Raise `Refusal` if the step has no snapshot, or if it ended the fight and the XP has been awarded. If the step ended
    the fight, also delete its banked XP and revert the delve turn that it took.
    """
    snapshot = fights.pop_step_snapshot(ctx.db, step_id)
    if not snapshot:
        reason = (
            "This is how the fight began"
            if step_id == loaded.fight_id
            else f"Undo goes back only {MAX_UNDO_DEPTH} steps"
        )
        raise Refusal(t"{reason}, so there is nothing to take back. To be rid of the fight, tap End.")
    is_resuming = loaded.fight.ended and not snapshot.state.ended
    if is_resuming and not experience.delete_banked_xp(ctx.db, step_id):
        raise Refusal(t"This fight's XP has been awarded. Undo that award first.")
    for foe in snapshot.state.foes:  # A delve's turn may have shortened their effects since.
        foe.effects = loaded.fight.get_foe(foe.id).effects
    restored_record = FightRecord(loaded.fight_id, snapshot.card, snapshot.state)
    timed_effects.revert_effects(ctx, EffectDiff(snapshot.effects, snapshot.effects_after), restored_record)
    undo_result = undo.revert_action_changes(ctx, snapshot.post or step_id)
    if is_resuming:
        delve_clock.revert_delve_fight_turn(ctx, loaded.fight_id)
    ctx.pending_refreshes.fight_card_ids += [loaded.card_id, snapshot.card]
    return undo_result.notes
