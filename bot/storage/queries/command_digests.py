"""Queries for the digest of the commands last synced to Discord in each scope: global, or one server."""

from sqlalchemy import Connection, delete, select

from bot.storage.schema import synced_commands
from bot.storage.sql import upsert_row

_GLOBAL_SCOPE = "global"


def _build_scope_key(application: int, server: int | None) -> str:
    """Return the key `application/server`, or `application/global` if `server` is None."""
    return f"{application}/{server or _GLOBAL_SCOPE}"


def load_digests(db: Connection, application: int) -> dict[int | None, str]:
    """Return the digests of `application` by server id, with the key None for the global scope."""
    rows = db.execute(select(synced_commands).where(synced_commands.c.scope.startswith(f"{application}/")))
    digests_by_scope = {key.partition("/")[2]: digest for key, digest in rows}
    return {None if scope == _GLOBAL_SCOPE else int(scope): digest for scope, digest in digests_by_scope.items()}


def upsert_digest(db: Connection, application: int, server: int | None, digest: str) -> None:
    """Store `digest` for the commands of `application` in `server`, or in the global scope if it is None."""
    upsert_row(db, synced_commands, {"scope": _build_scope_key(application, server), "digest": digest}, "digest")


def delete_digest(db: Connection, application: int, server: int | None) -> None:
    """Delete the digest for the commands of `application` in `server`, or in the global scope if it is None."""
    db.execute(delete(synced_commands).where(synced_commands.c.scope == _build_scope_key(application, server)))
