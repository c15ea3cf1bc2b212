"""Queries for the time at which an action's players were last reminded of it."""

from sqlalchemy import Connection, select

from bot.storage.schema import nudges
from bot.storage.sql import upsert_row


def find_last_nudge_time(db: Connection, server: int, action_id: int) -> int | None:
    """Return the time of the last nudge for the action `action_id`, or None if there has been none."""
    return db.execute(select(nudges.c.time).where(nudges.c.server == server, nudges.c.post == action_id)).scalar()


def upsert_nudge(db: Connection, server: int, action_id: int, time: int) -> None:
    """Record `time` as the time of the last nudge for the action `action_id`."""
    upsert_row(db, nudges, {"server": server, "post": action_id, "time": time}, "time")
