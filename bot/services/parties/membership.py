"""The party: the characters who play in a channel."""

from collections.abc import Sequence
from typing import NamedTuple

from bot.services import character_lookup, refreshes, visibility
from bot.services.context import Context
from bot.services.parties import size_limit
from bot.services.parties.size_limit import MAX_PARTY_SIZE
from bot.storage.queries import characters as character_queries
from bot.storage.queries import parties
from bot.storage.queries.characters import Character, CharacterSummary
from engine.errors import Refusal
from engine.gameplay.characters import stats
from engine.messages import MessageSource
from engine.parsing.commands.party import parse_front_rank
from engine.parsing.suggestions import parse_with_suggestions
from engine.rules.house_rules import HouseRules

MAX_DISPLAYED_MEMBERS = 100
_EMPTY_PARTY_MESSAGE = t"Nobody plays here yet. A character joins when it is made, chosen or rolled in this channel."


class PartyOverview(NamedTuple):
    """The party's members to display, and its total size."""

    members: list[Character]
    size: int
    house_rules: HouseRules


def list_party_members(ctx: Context) -> list[CharacterSummary]:
    """Return the members of this channel's party, without their sheets."""
    return character_queries.list_party_characters(ctx.db, ctx.location)


def list_own_party_members(ctx: Context) -> list[CharacterSummary]:
    """Return the members of this channel's party that the caller owns."""
    return [member for member in list_party_members(ctx) if member.owner == ctx.user]


def load_party_members(ctx: Context, limit: int) -> list[Character]:
    """Return up to `limit` members of this channel's party, with their sheets."""
    return character_queries.load_party_characters(ctx.db, ctx.location, limit)


def load_party_overview(ctx: Context) -> PartyOverview:
    """Return the data for `/party show`. Raise `Refusal` if the party is empty."""
    members = list_party_members(ctx)
    if not members:
        raise Refusal(_EMPTY_PARTY_MESSAGE)
    return PartyOverview(
        character_lookup.load_characters(ctx, members[:MAX_DISPLAYED_MEMBERS]), len(members), ctx.house_rules
    )


def list_party_stat_names(ctx: Context) -> list[str]:
    """Return the names of the stats on the party's sheets, with duplicates."""
    members = load_party_members(ctx, MAX_DISPLAYED_MEMBERS)
    return [name for character in members for name in stats.list_stat_names(character.sheet, ctx.pack)]


def join_party(ctx: Context, character: CharacterSummary) -> None:
    """Add `character` to the party after a roll, unless it was removed, is dead or hidden, or a fight is full."""
    if not (character.in_party or character.left_party) and size_limit.has_room_to_join(ctx, 1):
        ensure_in_party(ctx, character)


def can_join_party(character: CharacterSummary) -> bool:
    """Return whether `character` is alive, is not hidden, and has not been removed from this party."""
    return not (character.left_party or character.dead or visibility.is_hidden(character))


def ensure_in_party(ctx: Context, character: CharacterSummary) -> None:
    """Add `character` to the party, even if it was removed before. Do nothing if it is dead or hidden.

    Raise `Refusal` if the party is in a fight that is full.
    """
    if not (character.in_party or character.dead or visibility.is_hidden(character)):
        size_limit.require_room_to_join(ctx, 1)
        parties.upsert_party_row(ctx.db, ctx.location, character.id, present=True)
        refreshes.schedule_fight_card_refresh(ctx)


def require_alive(character: CharacterSummary) -> None:
    """Raise `Refusal` if `character` is dead."""
    if character.dead:
        raise Refusal(build_resurrection_hint(character))


def build_resurrection_hint(character: CharacterSummary) -> MessageSource:
    """Return a message that says that `character` is dead, and which command reverses that."""
    return t"{character.name} is dead. To raise them, write `/sheet set not dead character:{character.name}`."


def load_party_for_gm(ctx: Context, action_description: str) -> list[Character]:
    """Return the whole party, for an action that applies to all of it.

    Raise `Refusal` if the caller is not a GM, or the party is empty or too large. `action_description` completes "Only
    a GM can ...".
    """
    ctx.require_gm(action_description)
    members = list_party_members(ctx)
    if not members:
        raise Refusal(_EMPTY_PARTY_MESSAGE)
    return load_character_group(ctx, members)


def load_character_group(ctx: Context, summaries: Sequence[CharacterSummary]) -> list[Character]:
    """Load the characters of `summaries`. Raise `Refusal` if there are more than `MAX_PARTY_SIZE`."""
    require_within_limit(summaries)
    return character_lookup.load_characters(ctx, summaries)


def require_within_limit(summaries: Sequence[CharacterSummary]) -> None:
    """Raise `Refusal` if there are too many characters for a step that changes them all."""
    if len(summaries) > MAX_PARTY_SIZE:
        raise Refusal(
            t"That takes a party of at most {MAX_PARTY_SIZE}, and this one has {len(summaries)}. "
            t"Name one character, or use `/party remove`."
        )


def add_party_member(ctx: Context, character: Character) -> None:
    """Add `character` to the party. Raise `Refusal` if it is dead, hidden or already a member."""
    require_alive(character)
    if visibility.is_hidden(character):
        raise Refusal(t"{character.name} is an NPC, which players cannot see. Use `/sheet set no npc` on it first.")
    if character.in_party:
        raise Refusal(t"{character.name} is already in this channel's party.")
    ensure_in_party(ctx, character)


def remove_party_member(ctx: Context, character: Character) -> None:
    """Remove `character` from the party. Raise `Refusal` if it is not a member."""
    if not character.in_party:
        raise Refusal(t"{character.name} is not in this channel's party. `/party show` lists who is.")
    parties.upsert_party_row(ctx.db, ctx.location, character.id, present=False)
    ctx.pending_refreshes.dropped_characters.append(character)
    refreshes.schedule_fight_card_refresh(ctx)


def set_party_front_rank(ctx: Context, input_text: str) -> list[str]:
    """Set the front rank to the characters in `input_text`, and return their names.

    Anyone may do this, as any player may declare the marching order. Raise `Refusal` if the party is empty, or if a
    thread would still inherit its parent's front rank.
    """
    members = list_party_members(ctx)
    if not members:
        raise Refusal(_EMPTY_PARTY_MESSAGE)

    def parse_and_resolve(candidate_text: str) -> dict[int, str]:
        names = parse_front_rank(candidate_text, character_lookup.list_distinct_names(members))
        return {
            member.id: member.name
            for member in (character_lookup.select_character(ctx, name, members) for name in names)
        }

    front_names_by_id = parse_with_suggestions(parse_and_resolve, input_text)
    parties.set_front_rank(ctx.db, ctx.location, front_names_by_id)
    inherited_ids = parties.load_front_rank(ctx.db, ctx.location) - front_names_by_id.keys()
    if any(member.id in inherited_ids for member in members):
        raise Refusal(t"This thread has its parent channel's front rank. Name another, or clear it there.")
    return [member.name for member in members if member.id in front_names_by_id]
