"""Load a fight, with the party's current sheets, and store it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from bot.services.clock import delve_clock
from bot.services.context import Context
from bot.services.parties import membership
from bot.services.parties.size_limit import MAX_PARTY_SIZE
from bot.storage.queries import effects, fights
from bot.storage.queries import parties as party_queries
from bot.storage.queries.characters import Character
from bot.storage.queries.fights import FightRecord
from engine.errors import Refusal
from engine.gameplay.combat.combatants import PartyCombatant
from engine.gameplay.combat.state import Fight, FightState


@dataclass
class LoadedFight:
    """A fight in memory, with its storage ids and the characters of its party."""

    fight_id: int
    card_id: int  # The card that has the buttons.
    fight: Fight
    characters_by_id: dict[int, Character]


def find_active_card_id(ctx: Context) -> int | None:
    """Return the id of the current card of this channel's active fight, or None if there is no such fight."""
    return fights.find_active_card_id(ctx.db, ctx.location) if ctx.caller.location else None


def find_active_fight(ctx: Context) -> LoadedFight | None:
    """Load this channel's active fight, or return None if there is none."""
    card_id = find_active_card_id(ctx)
    return load_fight_by_card(ctx, card_id) if card_id else None


def load_fight_by_card(ctx: Context, card_id: int) -> LoadedFight:
    """Load the fight that has the card `card_id`. Raise `Refusal` if another has replaced it."""
    record = fights.find_fight_by_card(ctx.db, ctx.location, card_id)
    if not record:
        raise Refusal(t"That fight is over, and another has begun since.")
    return load_fight_from_record(ctx, record)


def load_fight_from_record(ctx: Context, record: FightRecord) -> LoadedFight:
    """Build the fight in `record`, with the party's current sheets and effects and the delve's rest penalty."""
    members = membership.load_party_members(ctx, MAX_PARTY_SIZE)
    fight = Fight(**_get_state_fields(record.state), house_rules=ctx.house_rules, party=load_combatants(ctx, members))
    fight.penalty = delve_clock.get_rest_penalty(ctx)
    return LoadedFight(record.id, record.card, fight, {character.id: character for character in members})


def load_combatants(ctx: Context, members: Sequence[Character]) -> list[PartyCombatant]:
    """Return `members` as party combatants, with their stored effects and their rank."""
    effects_by_id = effects.load_effects(ctx.db, ctx.server, [character.id for character in members])
    front_rank_ids = party_queries.load_front_rank(ctx.db, ctx.location)
    return [
        PartyCombatant.from_sheet(
            character.id,
            character.sheet,
            ctx.house_rules,
            effects_by_id.get(character.id, ()),
            is_in_front=character.id in front_rank_ids,
        )
        for character in members
    ]


def join_fight(ctx: Context, loaded: LoadedFight, character: Character) -> LoadedFight:
    """Return the fight with `character` in it. Acting here adds a character to the party, as any roll does.

    Raise `Refusal` if the character is dead or cannot join.
    """
    if character.id in loaded.characters_by_id:
        return loaded
    membership.require_alive(character)
    if not character.left_party:
        membership.ensure_in_party(ctx, character)
    loaded = load_fight_by_card(ctx, loaded.card_id)
    if character.id not in loaded.characters_by_id:
        raise Refusal(t"{character.name} is not in this channel's party, so not in its fight. See `/party add`.")
    return loaded


def _get_state_fields(state: FightState) -> dict[str, Any]:
    """Return the values of the `FightState` fields of `state`, by name."""
    return {name: getattr(state, name) for name in FightState.__slots__}


def extract_fight_state(fight: Fight) -> FightState:
    """Return the part of `fight` that is stored."""
    return FightState(**_get_state_fields(fight))


def save_fight(ctx: Context, loaded: LoadedFight) -> None:
    """Store `loaded` as this channel's fight."""
    fights.upsert_fight(
        ctx.db, ctx.location, FightRecord(loaded.fight_id, loaded.card_id, extract_fight_state(loaded.fight))
    )
