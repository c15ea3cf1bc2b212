"""Data retention: delete expired servers, soft-deleted characters and drafts. `now` is by Discord's clock."""

from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, Table, delete, select, tuple_, update

from bot.storage import schema
from bot.storage.queries import characters
from bot.storage.queries.servers import register_server
from bot.storage.schema import drafts, random_tables, servers
from engine.roll_log.records import DAY_SECONDS

GRACE_PERIOD_DAYS = 30  # for a server that removed the bot, and for a deleted sheet
MAX_INACTIVE_DAYS = 365  # for a server without the bot user, where removal of the app cannot be detected
DRAFT_RETENTION_DAYS = 7

# All servers share one writer, so rows are deleted in small batches, and singly where a row can be a megabyte.
_DELETE_BATCH_SIZE, _LARGE_ROW_BATCH_SIZE = 25, 1
_server_columns = servers.c


class ServerActivity(NamedTuple):
    """Whether the bot user is recorded as a member of a server, and when the server last ran a command."""

    has_bot: bool
    used_at: int | None


def load_server_activity(db: Connection) -> dict[int, ServerActivity]:
    """Return the recorded activity of every server, by server id."""
    return {
        row.id: ServerActivity(row.has_bot, row.used_at)
        for row in db.execute(select(_server_columns.id, _server_columns.has_bot, _server_columns.used_at))
    }


def record_server_use(db: Connection, server: int, now: int) -> None:
    """Record that `server` ran a command at `now`, registering it if it is new.

    Also clear `removed_at`: commands can still arrive after the bot user is kicked, and such a server must not expire.
    """
    register_server(db, server)
    db.execute(update(servers).where(_server_columns.id == server), {"used_at": now, "removed_at": None})


def record_server_join(db: Connection, server: int) -> None:
    """Record that the bot user is a member of `server`, registering the server if it is new."""
    register_server(db, server)
    db.execute(update(servers).where(_server_columns.id == server), {"has_bot": True, "removed_at": None})


def record_server_removal(db: Connection, server: int, now: int) -> None:
    """Record that the bot user was removed from `server` at `now`, which starts the grace period."""
    db.execute(update(servers).where(_server_columns.id == server), {"has_bot": False, "removed_at": now})


def initialize_used_at(db: Connection, server: int, now: int) -> None:
    """Set the last use of `server` to `now` if none is recorded, so that it can expire."""
    db.execute(update(servers).where(_server_columns.id == server, _server_columns.used_at.is_(None)), {"used_at": now})


def _build_expired_server_filter(now: int) -> ColumnElement[bool]:
    """Return the SQL condition that a server lacks the bot user and is past its grace period or inactivity limit."""
    is_removed = _server_columns.removed_at <= now - GRACE_PERIOD_DAYS * DAY_SECONDS
    is_inactive = _server_columns.removed_at.is_(None) & (
        _server_columns.used_at <= now - MAX_INACTIVE_DAYS * DAY_SECONDS
    )
    return ~_server_columns.has_bot & (is_removed | is_inactive)


def list_expired_server_ids(db: Connection, now: int) -> list[int]:
    """Return the ids of the servers without the bot user whose grace period or inactivity limit has passed."""
    return list(db.execute(select(_server_columns.id).where(_build_expired_server_filter(now))).scalars())


def purge_server_batch(db: Connection, server: int, now: int) -> bool:
    """Delete one batch of the rows of `server`. Return True when none remain, or the server is no longer expired."""
    if not db.execute(
        select(_server_columns.id).where(_server_columns.id == server, _build_expired_server_filter(now))
    ).first():
        return True
    for table in schema.metadata.tables.values():
        if "server" in table.c and _delete_batch(db, table, table.c.server == server):
            return False
    db.execute(delete(servers).where(_server_columns.id == server))
    return True


def _delete_batch(db: Connection, table: Table, condition: ColumnElement[bool]) -> bool:
    """Delete one batch of the rows of `table` that match `condition`. Return whether any were deleted."""
    batch_size = _LARGE_ROW_BATCH_SIZE if table in (drafts, random_tables) else _DELETE_BATCH_SIZE
    batch_query = select(*table.primary_key).where(condition).limit(batch_size)
    return db.execute(delete(table).where(tuple_(*table.primary_key).in_(batch_query))).rowcount > 0


def _build_expired_character_filter(now: int) -> ColumnElement[bool]:
    """Return the SQL condition that a character was soft-deleted more than `GRACE_PERIOD_DAYS` before `now`."""
    return schema.characters.c.deleted_at < now - GRACE_PERIOD_DAYS * DAY_SECONDS


def list_expired_character_ids(db: Connection, now: int) -> list[int]:
    """Return the ids of the characters that were soft-deleted more than `GRACE_PERIOD_DAYS` before `now`."""
    return list(db.execute(select(schema.characters.c.id).where(_build_expired_character_filter(now))).scalars())


def purge_expired_character(db: Connection, character_id: int, now: int) -> None:
    """Permanently delete the character `character_id`, if it is still expired at `now`."""
    characters.purge_characters(db, [character_id], only_if=_build_expired_character_filter(now))


def list_expired_draft_ids(db: Connection, now: int) -> list[int]:
    """Return the ids of the drafts that were created more than `DRAFT_RETENTION_DAYS` before `now`."""
    return list(
        db.execute(select(drafts.c.id).where(drafts.c.time < now - DRAFT_RETENTION_DAYS * DAY_SECONDS)).scalars()
    )


def purge_draft(db: Connection, draft_id: int) -> None:
    """Delete the draft `draft_id`, whoever owns it."""
    db.execute(delete(drafts).where(drafts.c.id == draft_id))


def purge_replaced_sheet_batch(db: Connection, now: int) -> bool:
    """Delete a few of the replaced sheets that can no longer be restored. Return False if there were none."""
    is_expired = schema.replaced_sheets.c.time < now - GRACE_PERIOD_DAYS * DAY_SECONDS
    return _delete_batch(db, schema.replaced_sheets, is_expired)
