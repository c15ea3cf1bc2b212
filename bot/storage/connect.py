"""Open the database at DATABASE_URL, or report why it cannot be used."""

import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError

from bot.storage import marker, postgresql, recovery, sqlite
from bot.storage.migrate import migrate_database
from bot.storage.sql import begin_transaction, open_snapshot
from engine.errors import OutageError, Refusal

# Matches up to the last @ before the query string. SQLAlchemy stops at the first, and parses the rest as the host.
_PASSWORD_PATTERN = re.compile(r"^(postgres[\w+]*://[^:/]*:)((?:(?!\?\w+=).)*)(?=@)")


def parse_database_url(url_text: str) -> URL:
    """Parse a PostgreSQL or SQLite file URL, setting its driver and making a file path absolute.

    Raise `Refusal` for any other URL, including an in-memory database.
    """
    try:
        url = make_url(_PASSWORD_PATTERN.sub(lambda match: match[1] + match[2].replace("@", "%40"), url_text))
    except ArgumentError, ValueError:
        url = None
    backend = url.get_backend_name() if url else ""
    if url and backend in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url and backend == "sqlite" and url.database and url.database != ":memory:":
        path = str(Path(url.database).expanduser().resolve())
        for spelling in (url.database, path):  # resolving reveals a mapped drive
            sqlite.require_local_path(spelling)
        return url.set(drivername="sqlite", database=path)
    raise Refusal(t"DATABASE_URL should look like sqlite:///tenfoot.db or postgresql://user:password@host/tenfoot.")


def get_sqlite_path(url: URL) -> Path | None:
    """Return the path of the database file, or None if `url` is not a SQLite URL."""
    return Path(url.database) if url.drivername == "sqlite" and url.database else None


def open_database(url_text: str) -> Engine:
    """Return an engine for `url_text`, migrated to the current schema.

    Raise `Refusal` if the URL or the schema is unsupported, or `OutageError` if the database is unreachable or damaged.

    A SQLite file stays locked by this engine until the engine is disposed of.
    """
    url = parse_database_url(url_text)
    with translate_database_errors(url):
        if path := get_sqlite_path(url):
            return _open_sqlite_file(path)
        return _open_postgresql_database(url)


def read_with_new_engine[T](url: URL, job: Callable[[Connection], T]) -> T:
    """Return `job(db)` on a temporary engine, without locking or migrating.

    This is for a worker process, on a database that the bot already has open.
    """
    engine = (
        sqlite.create_sqlite_engine(path)
        if (path := get_sqlite_path(url))
        else postgresql.create_postgresql_engine(url)
    )
    try:
        with open_snapshot(engine) as db:
            return job(db)
    finally:
        engine.dispose()


def _open_postgresql_database(url: URL) -> Engine:
    """Migrate the PostgreSQL database at `url`, and return its engine."""
    engine = postgresql.create_postgresql_engine(url)
    with ExitStack() as on_failure:
        on_failure.callback(engine.dispose)
        with begin_transaction(engine) as db:
            migrate_database(db)
        on_failure.pop_all()
    return engine


def _open_sqlite_file(path: Path) -> Engine:
    """Lock, check and migrate the file at `path`, creating it if needed, update its marker, and return its engine.

    If it is a backup or older than its marker, run `recover_after_restore` on it.
    """
    sqlite.require_supported_version()
    with ExitStack() as on_failure:
        lock = sqlite.acquire_file_lock(path)
        engine = sqlite.create_sqlite_engine(path)
        event.listen(engine, "engine_disposed", lambda _: lock.release())
        on_failure.callback(engine.dispose)
        if not path.exists():
            path.touch(0o600)  # owner only, because the file contains the seeds
        if corruption := sqlite.find_corruption(path):
            raise OutageError(
                t"The database at {path} is damaged: {corruption}.\nNothing was changed. Check that DATABASE_URL names "
                t"the right file. If it does, put a backup in its place with: tenfoot restore BACKUP"
            )
        is_backup, last_marker = sqlite.is_backup(path), marker.read_marker(path)
        with begin_transaction(engine) as db:
            migrate_database(db)
            if is_backup or marker.get_generation(db) < last_marker.generation:
                recovery.recover_after_restore(db, last_marker.erasures)
            marker.advance_generation(db, last_marker.generation)
            new_marker = marker.build_marker(db)
        marker.write_marker(path, new_marker)
        sqlite.enable_wal(engine)  # last, since WAL mode marks a backup as already processed
        on_failure.pop_all()
    return engine


@contextmanager
def translate_database_errors(url: URL) -> Iterator[None]:
    """Convert an OS or driver error into an `OutageError` that tells the host how to fix the database at `url`."""
    try:
        yield
    except OSError as error:
        raise _build_connection_error(url, str(error.strerror)) from None
    except (DBAPIError, sqlite3.Error) as error:
        raise _build_connection_error(url, str(getattr(error, "orig", error)).partition("\n")[0]) from None


def _build_connection_error(url: URL, cause: str) -> OutageError:
    """Return the `OutageError` that names the database at `url` without its password, the `cause` and a remedy."""
    database_name = url.database
    if not get_sqlite_path(url):
        database_name = str(url.set(drivername="postgresql", query={}))  # `str` masks the password
        advice = "Check that PostgreSQL is running, and that the address, user and password are right."
    elif "locked" in cause:
        advice = "Another program is writing to it. Stop that one, then start again."
    else:
        advice = "Make that file and its folder writable, on a disk with room, or point DATABASE_URL somewhere else."
    return OutageError(t"Cannot use the database at {database_name}: {cause}.\n{advice}")
