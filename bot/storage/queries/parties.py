"""Queries for each channel's party, its front rank, and the character that each member has pinned there."""

from collections.abc import Collection

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from bot.storage.location import Location, match_channel_or_parent
from bot.storage.schema import characters, front_ranks, party
from bot.storage.sql import CompiledStatement, upsert_row

_front_rank_columns = front_ranks.c
_FRONT_RANKS_QUERY = CompiledStatement(
    select(_front_rank_columns.channel, _front_rank_columns.character).where(
        _front_rank_columns.server == bindparam("server"), match_channel_or_parent(_front_rank_columns.channel)
    )
)


def _build_party_row(location: Location, character_id: int, present: bool, pinned: bool) -> dict[str, object]:
    """Return the column values of the `party` row for `character_id` in the channel of `location`."""
    return {"server": location.server, "channel": location.channel, "character": character_id} | {
        "present": present,
        "pinned": pinned,
    }


def upsert_party_row(
    db: Connection, location: Location, character_id: int, *, present: bool, pinned: bool = False
) -> None:
    """Set whether a character is `present` in the party at `location`, and whether it is `pinned` there."""
    upsert_row(db, party, _build_party_row(location, character_id, present, pinned), "present", "pinned")


def insert_party_rows(db: Connection, location: Location, character_ids: Collection[int]) -> None:
    """Add `character_ids`, which must have no party rows at `location` yet, to the party there."""
    if character_ids:
        db.execute(
            insert(party),
            [_build_party_row(location, character_id, present=True, pinned=False) for character_id in character_ids],
        )


def list_channels(db: Connection, server: int, character_ids: Collection[int]) -> list[int]:
    """Return the channels whose party any of `character_ids` has joined, and not left."""
    query = select(party.c.channel).where(party.c.server == server, party.c.present)
    return list(db.scalars(query.where(party.c.character.in_(character_ids)).distinct()))


def unpin_owned_characters(db: Connection, location: Location, owner: int) -> None:
    """Unpin every character of `owner` at `location`."""
    owned_ids_query = select(characters.c.id).where(characters.c.server == location.server, characters.c.owner == owner)
    is_in_channel = (party.c.server == location.server) & (party.c.channel == location.channel)
    db.execute(
        update(party).where(is_in_channel, party.c.pinned, party.c.character.in_(owned_ids_query)), {"pinned": False}
    )


def unpin_character(db: Connection, server: int, character_id: int) -> None:
    """Unpin the character `character_id` in every channel of `server`."""
    db.execute(update(party).where(party.c.server == server, party.c.character == character_id), {"pinned": False})


def load_front_rank(db: Connection, location: Location) -> set[int]:
    """Return the ids of the characters in the front rank at `location`. A thread without one inherits its parent's."""
    rows = _FRONT_RANKS_QUERY.execute(db, location._asdict()).fetchall()
    return {character_id for channel, character_id in rows if channel == location.channel} or {
        character_id for _, character_id in rows
    }


def set_front_rank(db: Connection, location: Location, character_ids: Collection[int]) -> None:
    """Replace the front rank at `location` with `character_ids`."""
    server, channel, _ = location
    db.execute(delete(front_ranks).where(front_ranks.c.server == server, front_ranks.c.channel == channel))
    if character_ids:
        db.execute(
            insert(front_ranks),
            [{"server": server, "channel": channel, "character": character_id} for character_id in character_ids],
        )
