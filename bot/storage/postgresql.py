"""Connections to PostgreSQL, directly or through a pooler such as PgBouncer."""

from sqlalchemy import URL, Connection, Engine, create_engine, event
from sqlalchemy.exc import DBAPIError

from bot.storage.sql import LOCK_TIMEOUT_SECONDS
from engine.errors import Refusal

# Without `client_encoding`, a server that was initialized with no locale would return text as bytes.
_DEFAULT_CONNECTION_OPTIONS = {"client_encoding": "utf8", "connect_timeout": "2", "tcp_user_timeout": "10000"}
_READ_ONLY_SQLSTATE = "25006"


def create_postgresql_engine(url: URL) -> Engine:
    """Return an engine for `url`. Raise `Refusal` if the driver is not installed.

    A pooler may give each transaction a different session, so the engine uses no session settings or prepared
    statements.
    """
    try:
        engine = create_engine(
            url.set(query=_DEFAULT_CONNECTION_OPTIONS | dict(url.query)),
            connect_args={"prepare_threshold": None},
            pool_pre_ping=True,
            hide_parameters=True,
        )
    except ImportError:
        raise Refusal(t"PostgreSQL needs an extra. In Tenfoot's folder, run: pip install '.[postgres]'") from None

    @event.listens_for(engine, "begin")
    def set_lock_timeout(db: Connection) -> None:
        db.exec_driver_sql(f"SET LOCAL lock_timeout = '{LOCK_TIMEOUT_SECONDS}s'")

    return engine


def is_read_only_error(error: DBAPIError) -> bool:
    """Return whether `error` was caused by a write in a read-only transaction."""
    return getattr(error.orig, "sqlstate", None) == _READ_ONLY_SQLSTATE
