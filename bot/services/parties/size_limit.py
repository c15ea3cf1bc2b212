"""Keep a party that is in a fight within the size that a fight can hold."""

from collections.abc import Collection

from bot.services.context import Context
from bot.storage.queries import characters, fights, parties
from engine.errors import Refusal

MAX_PARTY_SIZE = 40  # in a fight, or in any step that changes every member


def has_room_to_join(ctx: Context, newcomer_count: int) -> bool:
    """Return whether the fights in this channel and its threads can take `newcomer_count` more characters."""
    return _has_room_in_fights(ctx, [ctx.location.channel], newcomer_count)


def require_room_to_join(ctx: Context, newcomer_count: int) -> None:
    """Raise `Refusal` unless `newcomer_count` more characters can join this channel's party."""
    if not has_room_to_join(ctx, newcomer_count):
        raise _build_party_size_error()


def require_room_to_return(ctx: Context, character_ids: Collection[int]) -> None:
    """Raise `Refusal` unless these dead, deleted or hidden characters can rejoin every party that they were in."""
    if character_ids and not _has_room_in_fights(
        ctx, parties.list_channels(ctx.db, ctx.server, character_ids), len(character_ids)
    ):
        raise _build_party_size_error()


def _has_room_in_fights(ctx: Context, channels: Collection[int], newcomer_count: int) -> bool:
    """Return whether each active fight in `channels` or their threads can take `newcomer_count` more characters."""
    if not newcomer_count or characters.count_characters(ctx.db, ctx.server) + newcomer_count <= MAX_PARTY_SIZE:
        return True
    locations = fights.list_active_locations(ctx.db, ctx.server, channels)
    return all(
        len(characters.list_party_characters(ctx.db, location)) + newcomer_count <= MAX_PARTY_SIZE
        for location in locations
    )


def _build_party_size_error() -> Refusal:
    """Return the `Refusal` for a change that would take a party in a fight over `MAX_PARTY_SIZE` characters."""
    return Refusal(
        t"The party is in a fight, which takes at most {MAX_PARTY_SIZE} characters, so nothing was changed. "
        t"Make room with `/party remove`, or wait for its end."
    )
