"""Find the characters that a round is waiting for, and act for them from a nudge or a recap."""

from functools import partial
from typing import NamedTuple

from bot.services import nudges
from bot.services.combat import card_actions, cards, loading
from bot.services.combat.card_actions import FightActionResult
from bot.services.combat.cards import FightEventLog
from bot.services.combat.loading import LoadedFight
from bot.services.context import Context
from bot.services.nudges import Nudge
from bot.storage.queries import fights, live_messages
from bot.storage.queries.live_messages import PostedMessage
from engine.errors import Refusal
from engine.gameplay.combat import saves


class PendingRound(NamedTuple):
    """The characters that have yet to act or to save in a fight's current round."""

    card_id: int
    round: int
    names_to_act: list[str]
    names_to_save: list[str]
    live_message: PostedMessage | None


def find_pending_round(ctx: Context) -> PendingRound | None:
    """Return the active fight's round if it waits for the caller, or else None.

    It waits for a player whose character has yet to act or save, and for a GM once the party has acted.
    """
    loaded = loading.find_active_fight(ctx)
    if not loaded:
        return None
    pending_round = _build_pending_round(
        ctx,
        loaded,
        {character_id for character_id, character in loaded.characters_by_id.items() if character.owner == ctx.user},
    )
    is_gm_turn = ctx.is_gm and not loaded.fight.list_ready_members()
    return pending_round if pending_round.names_to_act or pending_round.names_to_save or is_gm_turn else None


def create_fight_nudge(ctx: Context, card_id: int) -> tuple[Nudge, PendingRound]:
    """Return a nudge for the players who have yet to act or save, and the round.

    Raise `Refusal` if the fight has ended.
    """
    loaded = loading.load_fight_by_card(ctx, card_id)
    if loaded.fight.ended:
        raise Refusal(t"This fight is over.")
    ids_to_act, ids_to_save = _list_pending_ids(loaded)
    owner_ids = [loaded.characters_by_id[character_id].owner for character_id in (*ids_to_act, *ids_to_save)]
    return nudges.create_nudge(ctx, loaded.card_id, owner_ids), _build_pending_round(
        ctx, loaded, set(loaded.characters_by_id)
    )


def attack_from_reminder(ctx: Context, card_id: int, round_number: int) -> tuple[FightActionResult, FightEventLog]:
    """Attack with the caller's characters, from a nudge or a recap. Return the result and the attack's events."""
    result = card_actions.run_in_round(
        round_number, partial(card_actions.handle_attack, round_number, None), ctx, card_id
    )
    loaded = loading.load_fight_by_card(ctx, card_id)
    new_steps = [step for step in fights.list_card_steps(ctx.db, loaded.card_id) if step.id == ctx.caller.interaction]
    return result, cards.build_event_log(
        ctx, loaded, new_steps[0].events if new_steps else [], cards.replay_step_rolls(ctx, new_steps)
    )


def _list_pending_ids(loaded: LoadedFight) -> tuple[list[int], list[int]]:
    """Return the ids of the characters who have yet to act, and of those who have a save due."""
    due_ids = dict.fromkeys(due.character for due in saves.list_pending_saves(loaded.fight))
    return [member.id for member in loaded.fight.list_ready_members()], list(due_ids)


def _build_pending_round(ctx: Context, loaded: LoadedFight, included_ids: set[int]) -> PendingRound:
    """Return the current round, with the names of those in `included_ids` who have yet to act or save."""
    names_to_act, names_to_save = (
        [loaded.characters_by_id[character_id].name for character_id in pending_ids if character_id in included_ids]
        for pending_ids in _list_pending_ids(loaded)
    )
    return PendingRound(
        loaded.card_id,
        loaded.fight.round,
        names_to_act,
        names_to_save,
        live_messages.find_message(ctx.db, loaded.card_id),
    )
