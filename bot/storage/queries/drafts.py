"""Queries for drafts: state that awaits a button click or a modal, stored so that it survives a restart."""

import json
from collections.abc import Mapping
from typing import Any

from sqlalchemy import ColumnElement, Connection, delete, select

from bot.storage.schema import drafts
from bot.storage.sql import upsert_row
from engine.errors import Refusal
from engine.roll_log.records import get_snowflake_time

MAX_DRAFTS_PER_MEMBER = 20


def insert_draft(db: Connection, server: int, owner: int, draft_id: int, body: Mapping[str, object]) -> int:
    """Insert `body` as a draft of `owner`, and return `draft_id`. If that id is already stored, keep the old row.

    Then delete at most one draft: the next after the owner's latest `MAX_DRAFTS_PER_MEMBER` in all servers. Discord
    does not report a dismissed modal, so its draft is left behind.
    """
    upsert_row(
        db,
        drafts,
        {
            "id": draft_id,
            "server": server,
            "owner": owner,
            "time": get_snowflake_time(draft_id),
            "body": json.dumps(body),
        },
    )
    surplus_query = (
        select(drafts.c.id).where(drafts.c.owner == owner).order_by(drafts.c.id.desc()).offset(MAX_DRAFTS_PER_MEMBER)
    )
    db.execute(delete(drafts).where(drafts.c.id.in_(surplus_query.limit(1))))
    return draft_id


def load_draft(db: Connection, server: int, owner: int, draft_id: int) -> dict[str, Any]:
    """Return the body of a draft. Raise `Refusal` if `owner` has no draft `draft_id` in `server`."""
    return dict(json.loads(_load_draft_column(db, drafts.c.body, server, owner, draft_id)))


def require_draft(db: Connection, server: int, owner: int, draft_id: int) -> None:
    """Raise `Refusal` if `owner` has no draft `draft_id` in `server`. The body, which may be large, is not read."""
    _load_draft_column(db, drafts.c.id, server, owner, draft_id)


def _load_draft_column(db: Connection, column: ColumnElement[Any], server: int, owner: int, draft_id: int) -> Any:
    """Return the value of `column` for a draft. Raise `Refusal` if `owner` has no draft `draft_id` in `server`."""
    query = select(column).where(drafts.c.id == draft_id, drafts.c.server == server, drafts.c.owner == owner)
    value = db.execute(query).scalar()
    if value is None:
        raise Refusal(t"That has already been dealt with, or is too old. Run the command again if you need to.")
    return value


def delete_draft(db: Connection, server: int, owner: int, draft_id: int) -> None:
    """Delete the draft `draft_id` if it belongs to `owner` in `server`."""
    db.execute(delete(drafts).where(drafts.c.id == draft_id, drafts.c.server == server, drafts.c.owner == owner))
