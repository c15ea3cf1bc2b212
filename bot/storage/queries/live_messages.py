"""Queries that map an action id to the Discord message that displays it."""

from typing import NamedTuple

from sqlalchemy import Connection, bindparam, select

from bot.storage.location import Location
from bot.storage.schema import live_messages
from bot.storage.sql import CompiledStatement, upsert_row

_columns = live_messages.c
_MESSAGE_QUERY = CompiledStatement(
    select(_columns.message, _columns.server, _columns.channel, _columns.parent).where(
        _columns.post == bindparam("post")
    )
)


class PostedMessage(NamedTuple):
    """The location and id of a Discord message."""

    location: Location
    message: int


def upsert_message(db: Connection, action_id: int, posted_message: PostedMessage) -> None:
    """Record that `posted_message` displays the action `action_id`. An existing row keeps its location."""
    upsert_row(
        db,
        live_messages,
        {"post": action_id, "message": posted_message.message, **posted_message.location._asdict()},
        "message",
    )


def find_message(db: Connection, action_id: int) -> PostedMessage | None:
    """Return the message that displays the action `action_id`, or None if none is recorded."""
    row = _MESSAGE_QUERY.execute(db, {"post": action_id}).fetchone()
    return PostedMessage(Location(*row[1:]), row[0]) if row else None
