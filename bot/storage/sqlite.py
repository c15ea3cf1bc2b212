"""SQLite files: connections, locking, integrity checks, backup detection and the write-ahead log."""

import sqlite3
from contextlib import closing
from pathlib import Path, PureWindowsPath

from filelock import BaseFileLock, FileLock, Timeout
from sqlalchemy import URL, Engine, create_engine, event

from bot.storage.sql import LOCK_TIMEOUT_SECONDS
from engine.errors import Refusal

_CONNECTION_PRAGMAS = """
    PRAGMA synchronous=FULL;             -- a commit survives a power cut
    PRAGMA fullfsync=ON;                 -- on macOS too
    PRAGMA secure_delete=ON;             -- what /forget deletes is overwritten
    PRAGMA cache_size=-500;              -- KiB for each connection; the system caches the rest
    PRAGMA wal_autocheckpoint=4000;      -- pages; a busy index page is then copied back less often
    PRAGMA journal_size_limit=33554432;  -- bytes that the -wal file shrinks back to
"""
_MAX_FULL_CHECK_BYTES = 200 << 20  # above this size, comparing every index with its table would take minutes
_HEADER_MAGIC, _JOURNAL_MODE_OFFSET, _ROLLBACK_JOURNAL_MODE = b"SQLite format 3\0", 18, 1
_MIN_VERSION = "3.35"  # for RETURNING


def require_supported_version() -> None:
    """Raise `Refusal` if the SQLite library that Python uses is too old."""
    if sqlite3.sqlite_version_info < tuple(map(int, _MIN_VERSION.split("."))):
        raise Refusal(
            t"Tenfoot needs SQLite {_MIN_VERSION} or later, and this Python uses {sqlite3.sqlite_version}. "
            t"Upgrade SQLite, or point DATABASE_URL at PostgreSQL."
        )


def require_local_path(path: str) -> None:
    """Raise `Refusal` if `path` is on a Windows network share, where SQLite's write-ahead log cannot work."""
    if path.startswith("\\\\") and not PureWindowsPath(path).drive.endswith(":"):
        raise Refusal(
            t"DATABASE_URL names {path}, which is on a network share, where SQLite cannot lock it safely. "
            t"Use a file on a local disk, or PostgreSQL."
        )


def create_sqlite_engine(path: Path) -> Engine:
    """Return an engine for the file at `path` that applies `_CONNECTION_PRAGMAS` to each connection."""
    url = URL.create("sqlite", database=str(path))
    engine = create_engine(url, connect_args={"timeout": LOCK_TIMEOUT_SECONDS}, hide_parameters=True)

    @event.listens_for(engine.pool, "connect")
    def configure_connection(connection: sqlite3.Connection, _record: object) -> None:
        connection.executescript(_CONNECTION_PRAGMAS)

    return engine


def get_sidecar_path(path: Path, suffix: str) -> Path:
    """Return `path` with `suffix`, such as `-wal`, appended to its file name."""
    return path.with_name(path.name + suffix)


def acquire_file_lock(path: Path) -> BaseFileLock:
    """Acquire the lock file of the database at `path`. Raise `Refusal` if another process has it.

    A process holds the lock for as long as it may write. The operating system releases it if the process dies.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(get_sidecar_path(path, ".lock"), mode=0o600, thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise Refusal(t"Another Tenfoot is using {path}. Stop that one first. Nothing was changed.") from None
    return lock


def open_for_reading(path: Path) -> closing[sqlite3.Connection]:
    """Return a context manager for a driver connection to `path` that leaves any -wal file unmerged."""
    # On close, a writable connection merges the -wal into the file, even a -wal that belongs to another database.
    # Without a -wal, the connection must be writable, to roll back a transaction that a crash interrupted.
    mode = "ro" if get_sidecar_path(path, "-wal").exists() else "rw"
    return closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode={mode}", uri=True, timeout=LOCK_TIMEOUT_SECONDS))


def is_backup(path: Path) -> bool:
    """Return whether `path` is a SQLite file that is not in WAL mode, as `tenfoot backup` writes it.

    A file that the bot has run on is in WAL mode. The header is read directly, since SQLite would apply any leftover
    -wal file.
    """
    with path.open("rb") as file:
        header = file.read(100)
    return header.startswith(_HEADER_MAGIC) and header[_JOURNAL_MODE_OFFSET:].startswith(
        bytes([_ROLLBACK_JOURNAL_MODE])
    )


def find_corruption(path: Path) -> str | None:
    """Return a description of what is wrong with the file at `path`, or None if it is intact. Do not modify it."""
    wal_path = get_sidecar_path(path, "-wal")
    if is_backup(path) and wal_path.exists() and wal_path.stat().st_size:
        return f"it is a backup, and {wal_path.name} is left over from the database that it replaced"
    pragma_name = "integrity_check" if path.stat().st_size <= _MAX_FULL_CHECK_BYTES else "quick_check"
    try:
        with open_for_reading(path) as db:
            (check_result,) = db.execute(f"PRAGMA {pragma_name}(1)").fetchone()
    except sqlite3.OperationalError:
        raise  # locked or unreadable, which is not corruption
    except sqlite3.DatabaseError as error:
        return str(error)
    return None if check_result == "ok" else str(check_result).splitlines()[-1]


def enable_wal(engine: Engine) -> None:
    """Switch the database to write-ahead logging."""
    with engine.connect() as db:
        db.exec_driver_sql("PRAGMA journal_mode=WAL")


def try_checkpoint_wal(engine: Engine) -> bool:
    """Copy every commit into the main file and truncate the -wal file. Return False if a reader blocked that."""
    with engine.connect() as db:
        db.exec_driver_sql("PRAGMA busy_timeout=0")  # waiting here would block every write
        try:
            return not db.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
        finally:
            db.exec_driver_sql(f"PRAGMA busy_timeout={LOCK_TIMEOUT_SECONDS * 1000}")
