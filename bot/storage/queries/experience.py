"""Queries for banked XP: experience that a party has earned, and that its next award will include."""

from collections.abc import Collection

from sqlalchemy import Connection, delete, insert, select, update

from bot.storage.location import Location
from bot.storage.schema import banked_xp

_columns = banked_xp.c


def insert_banked_xp(db: Connection, location: Location, entry_id: int, xp: int) -> None:
    """Bank `xp` for the party at `location`, as the entry `entry_id`."""
    db.execute(insert(banked_xp), location._asdict() | {"id": entry_id, "xp": xp})


def delete_banked_xp(db: Connection, entry_id: int) -> bool:
    """Delete the entry `entry_id`. Return False if it does not exist or has already been awarded."""
    return db.execute(delete(banked_xp).where(_columns.id == entry_id, _columns.award.is_(None))).rowcount > 0


def load_banked_xp(db: Connection, location: Location) -> dict[int, int]:
    """Return the unawarded XP at `location` by entry id. A thread and its parent share a party, and so its XP."""
    is_related_channel = _columns.channel.in_([location.channel, location.parent]) | (
        _columns.parent == location.channel
    )
    query = select(_columns.id, _columns.xp).where(
        _columns.server == location.server, _columns.award.is_(None), is_related_channel
    )
    return {row.id: row.xp for row in db.execute(query)}


def mark_xp_awarded(db: Connection, entry_ids: Collection[int], award_id: int) -> None:
    """Record that the award `award_id` included the entries `entry_ids`."""
    db.execute(update(banked_xp).where(_columns.id.in_(entry_ids)), {"award": award_id})


def revert_xp_award(db: Connection, server: int, award_id: int) -> None:
    """Mark the entries that the award `award_id` included as unawarded again."""
    db.execute(update(banked_xp).where(_columns.server == server, _columns.award == award_id), {"award": None})
