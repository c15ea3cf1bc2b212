"""Queries for `/recap`: a channel's public threads, and a member's last action."""

from sqlalchemy import Connection, func, select

from bot.storage.location import Location
from bot.storage.schema import public_threads, rolls, sheet_changes
from bot.storage.sql import upsert_row

_RECENT_ROW_LIMIT = 500
_thread_columns, _roll_columns, _change_columns = public_threads.c, rolls.c, sheet_changes.c


def record_public_thread(db: Connection, thread: Location, now: int) -> None:
    """Record that the public thread `thread` was used at `now`."""
    row = {"server": thread.server, "parent": thread.parent, "id": thread.channel, "used_at": now}
    upsert_row(db, public_threads, row, "used_at")


def list_public_threads(db: Connection, location: Location, limit: int) -> list[Location]:
    """Return up to `limit` public threads of the channel at `location`, most recently used first."""
    query = select(_thread_columns.id).where(
        _thread_columns.server == location.server, _thread_columns.parent == location.channel
    )
    thread_ids = db.scalars(query.order_by(_thread_columns.used_at.desc()).limit(limit))
    return [Location(location.server, thread_id, location.channel) for thread_id in thread_ids]


def get_last_interaction_id(db: Connection, location: Location, member: int) -> int:
    """Return the id of the last interaction in which `member` rolled or changed a sheet at `location`.

    Return 0 if there is none in the last `_RECENT_ROW_LIMIT` rows of either table.
    """
    # Other members' hidden rolls do not count towards the limit, or the result would leak how many there were.
    is_visible = (_roll_columns.show == "public") | (_roll_columns.player == member)
    roll_query = select(
        _roll_columns.interaction, ((_roll_columns.player == member) & _roll_columns.by_player).label("own")
    )
    roll_query = roll_query.where(
        _roll_columns.server == location.server, _roll_columns.channel == location.channel, is_visible
    ).order_by(_roll_columns.number.desc())
    change_query = select(_change_columns.interaction, (_change_columns.member == member).label("own"))
    change_query = change_query.where(
        _change_columns.server == location.server, _change_columns.channel == location.channel
    ).order_by(_change_columns.number.desc())
    subqueries = [query.limit(_RECENT_ROW_LIMIT).subquery() for query in (roll_query, change_query)]
    return max(
        db.scalar(select(func.max(subquery.c.interaction)).where(subquery.c.own)) or 0 for subquery in subqueries
    )
