"""Query for the deadlines that have not been processed yet."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import BigInteger, Connection, literal_column, select

from bot.storage.location import Location
from bot.storage.schema import calls

_columns = calls.c


class Deadline(NamedTuple):
    """The deadline of one call, in Unix seconds."""

    call_id: int
    location: Location
    due_at: int


def list_next_deadlines(db: Connection, shards: Collection[int], shard_count: int, limit: int) -> list[Deadline]:
    """Return the `limit` earliest deadlines in the servers that belong to `shards`, earliest first."""
    shard_id = _columns.server.op(">>", return_type=BigInteger)(literal_column("22")).self_group() % shard_count
    query = select(_columns.id, _columns.server, _columns.channel, _columns.parent, _columns.deadline)
    rows = db.execute(
        query.where(_columns.deadline.is_not(None), shard_id.in_(shards)).order_by(_columns.deadline).limit(limit)
    )
    return [Deadline(row.id, Location(row.server, row.channel, row.parent), row.deadline) for row in rows]
