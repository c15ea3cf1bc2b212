"""Select the character that a member plays, and transfer a character to another member."""

from collections.abc import Callable
from typing import NamedTuple

from bot.services import change_log, character_lookup, visibility
from bot.services.context import Context
from bot.services.parties import membership
from bot.storage.queries import characters as character_queries
from bot.storage.queries import parties as party_queries
from bot.storage.queries.characters import Character, CharacterSummary
from engine.errors import PermissionDeniedError, Refusal
from engine.text.normalization import normalize_name

NO_CHARACTER_KEYWORD = "nobody"


class ActiveCharacter(NamedTuple):
    """The character that a member plays in this channel, after a command that may have changed that."""

    character_name: str | None
    player_name: str | None = None  # None: the caller


class CharacterSelection(NamedTuple):
    """The result of `/sheet use`. `character_name` is None if the caller now plays no character."""

    character_name: str | None
    is_channel_only: bool = False
    has_rejoined: bool = False


class CharacterTransfer(NamedTuple):
    """The result of `/sheet give`, with the character that each affected member now plays."""

    character_name: str
    receiver: ActiveCharacter
    giver: ActiveCharacter | None


class PartyMembershipChange(NamedTuple):
    """A character that was added to or removed from the party, and its owner's new active character if that changed."""

    character: Character
    new_active_character: ActiveCharacter | None


def set_active_character(ctx: Context, character: CharacterSummary, owner_id: int, *, pin: bool = False) -> None:
    """Make `character` the one that `owner_id` plays: only here with `pin`, or else wherever they have no other.

    Also add it to this channel's party. An NPC is always pinned, and never joins.
    """
    db, location = ctx.db, ctx.location
    pin = pin or visibility.is_hidden(character)
    if not pin:
        character_queries.mark_character_chosen(db, character.id, ctx.caller.interaction)
    party_queries.unpin_owned_characters(db, location, owner_id)
    membership.ensure_in_party(ctx, character)
    # In a thread, a pin inherited from the parent would still win.
    if pin or character_queries.list_owned_characters(db, location, owner_id)[0].id != character.id:
        party_queries.upsert_party_row(db, location, character.id, present=True, pinned=True)


def use_character_by_name(ctx: Context, name: str, *, is_channel_only: bool) -> CharacterSelection:
    """Make the character `name` the caller's active one, or for a GM's "nobody" clear it."""
    if (
        ctx.is_gm
        and normalize_name(name) == NO_CHARACTER_KEYWORD
        and not character_lookup.find_owned_character(ctx, ctx.user, name)
    ):
        return _clear_active_character(ctx)
    return use_character(ctx, character_lookup.get_acting_character(ctx, name), is_channel_only=is_channel_only)


def use_character(ctx: Context, character: Character, *, is_channel_only: bool = False) -> CharacterSelection:
    """Make `character` the caller's active one. Raise `Refusal` if it is dead or another member's."""
    if character.owner != ctx.user:
        raise PermissionDeniedError(
            t"{character.name} is another member's. Roll for them with `character`, or use `/sheet give`."
        )
    membership.require_alive(character)
    set_active_character(ctx, character, ctx.user, pin=is_channel_only)
    is_hidden = visibility.is_hidden(character)
    return CharacterSelection(
        character.name,
        is_channel_only=is_channel_only or is_hidden,
        has_rejoined=character.left_party and not is_hidden,
    )


def _clear_active_character(ctx: Context) -> CharacterSelection:
    """Make the caller play nobody here. Raise `Refusal` if a non-NPC is pinned in the thread's parent channel."""
    character_queries.clear_chosen_characters(ctx.db, ctx.server, ctx.user)
    party_queries.unpin_owned_characters(ctx.db, ctx.location, ctx.user)
    if inherited_character := character_lookup.find_active_character(ctx, reload=True):
        if not visibility.is_hidden(inherited_character):
            raise Refusal(
                t"{inherited_character.name} is pinned in this thread's parent channel. Use `/sheet use nobody` there."
            )
        party_queries.upsert_party_row(ctx.db, ctx.location, inherited_character.id, present=False)
    return CharacterSelection(None)


def give_character(ctx: Context, name: str, player_id: int, player_name: str) -> CharacterTransfer:
    """Transfer the character `name` to `player_id`, and add it to this party. Raise `Refusal` if it is an NPC.

    It becomes their active character, unless they have already chosen one in this party.
    """
    character = character_lookup.get_acting_character(ctx, name)
    if visibility.is_hidden(character):
        raise Refusal(t"{character.name} is an NPC, which players cannot see. Use `/sheet set no npc` on it first.")
    previously_played = character_lookup.find_played_character(ctx, player_id)
    if player_id != character.owner:
        character_lookup.require_unused_name(ctx, player_id, character.name, t"Rename one of them first.")
        transfer_ownership(ctx, character, player_id, player_name)
        change_log.record_sheet_events(ctx, {character.id: character.name}, "given to another member")
    membership.ensure_in_party(ctx, character)
    if not (previously_played and previously_played.in_party and previously_played.chosen):
        set_active_character(ctx, character, player_id)
    giver = get_owner_active_character(ctx, character) if character.owner not in (player_id, ctx.user) else None
    return CharacterTransfer(
        character.name,
        ActiveCharacter(_get_optional_name(character_lookup.find_played_character(ctx, player_id)), player_name),
        giver,
    )


def update_party_membership(
    ctx: Context, name: str, add_or_remove: Callable[[Context, Character], None]
) -> PartyMembershipChange:
    """Call `add_or_remove` on the character `name`.

    A member plays whichever of their characters is in the party, so this can change their active character.
    """
    character = character_lookup.get_acting_character(ctx, name)
    previously_played = character_lookup.find_played_character(ctx, character.owner)
    add_or_remove(ctx, character)
    played_name = _get_optional_name(character_lookup.find_played_character(ctx, character.owner))
    has_switched = previously_played and previously_played.chosen and played_name != previously_played.name
    return PartyMembershipChange(
        character, ActiveCharacter(played_name, character.owner_name or "Its player") if has_switched else None
    )


def transfer_ownership(
    ctx: Context, character: CharacterSummary, owner_id: int, owner_name: str | None, former_owner_id: int | None = None
) -> None:
    """Make `owner_id` the owner of `character`, and remove its pins in every channel."""
    # The previous owner set those pins.
    party_queries.unpin_character(ctx.db, ctx.server, character.id)
    character_queries.set_owner(ctx.db, character.id, owner_id, owner_name, former_owner_id)


def get_owner_active_character(ctx: Context, character: Character) -> ActiveCharacter:
    """Return the current active character of the member who owned `character` before this command."""
    if character.owner == ctx.user:
        return ActiveCharacter(_get_optional_name(character_lookup.find_active_character(ctx, reload=True)))
    return ActiveCharacter(
        _get_optional_name(character_lookup.find_played_character(ctx, character.owner)),
        character.owner_name or "Its player",
    )


def _get_optional_name(character: CharacterSummary | None) -> str | None:
    return character.name if character else None
