"""Whole-database copies: backup, restore, and transfer from SQLite to PostgreSQL."""

import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from time import strftime

from sqlalchemy import Connection, func, insert, select
from sqlalchemy.exc import DBAPIError

from bot.storage import recovery, sqlite
from bot.storage.connect import get_sqlite_path, open_database, parse_database_url, translate_database_errors
from bot.storage.migrate import require_known_schema
from bot.storage.queries import erasures
from bot.storage.schema import characters, generation, metadata, rolls, servers, sheet_changes, synced_commands
from bot.storage.sql import begin_transaction, get_last_id, set_last_id
from engine.errors import OutageError, Refusal

_PROGRESS_HANDLER_INTERVAL = 10_000


def create_backup(url_text: str, target: Path) -> None:
    """Copy the SQLite database at `url_text` to the new file `target`, atomically. This is safe while the bot runs.

    Raise `Refusal` if the database is not an existing SQLite file, `target` exists, or the copy fails.
    """
    source = _require_sqlite_file(url_text, "Back up PostgreSQL with pg_dump.")
    if target.exists():
        raise Refusal(t"{target} already exists. Give a new file name.")
    with _create_temporary_copy(target, source) as copy_path:
        copy_path.replace(target)


def restore_backup(url_text: str, source: Path) -> Path | None:
    """Put a copy of `source` in the database's place, and return the directory that now holds the old database.

    The copy keeps its schema, so that the release that made it can open it. The next start recovers it. Return None if
    there was no old database. Raise `Refusal` if the URL is not SQLite's, or `source` is unusable.
    """
    url = parse_database_url(url_text)
    target = get_sqlite_path(url)
    if not target:
        raise Refusal(t"DATABASE_URL is not a SQLite database. Use pg_restore, then `tenfoot restore` with no file.")
    if not source.is_file():
        raise Refusal(t"There is no file at {source}.")
    with translate_database_errors(url):
        lock = sqlite.acquire_file_lock(target)
    try:
        with _create_temporary_copy(target, source) as copy_path:
            _validate_backup_copy(copy_path, source)
            archive_directory = _archive_database_files(target)
            copy_path.replace(target)
    finally:
        lock.release()
    return archive_directory


def recover_restored_copy(database_url_text: str, replaced_url_text: str | None = None) -> None:
    """Recover a restored copy that is already in place, repeating the erasures of the database that it replaced."""
    for url_text in filter(None, [database_url_text, replaced_url_text]):
        if get_sqlite_path(parse_database_url(url_text)):
            _require_sqlite_file(url_text, "")
    known_erasures = []
    if replaced_url_text:
        with _open_transaction(replaced_url_text) as replaced_db:
            known_erasures = erasures.list_erasures(replaced_db)
    with _open_transaction(database_url_text) as db:
        recovery.recover_after_restore(db, known_erasures)


def copy_to_postgresql(source_url: str, target_url: str) -> dict[str, int]:
    """Copy the SQLite database at `source_url` to PostgreSQL in one transaction. Return the row count by table.

    Raise `Refusal` unless `target_url` is a PostgreSQL database with no Tenfoot data.
    """
    _require_sqlite_file(source_url, "Point it at the file to move from.")
    if target_path := get_sqlite_path(parse_database_url(target_url)):
        raise Refusal(
            t"{target_path} is a SQLite file. Give the PostgreSQL database to move to, "
            t"such as postgresql://user:password@host/tenfoot."
        )
    with _open_transaction(source_url) as source_db, _open_transaction(target_url) as target_db:
        if target_db.execute(select(servers.c.id).limit(1)).first():
            raise Refusal(t"That PostgreSQL database already holds Tenfoot data. Give an empty one.")
        return _copy_rows(source_db, target_db)


def _require_sqlite_file(url_text: str, advice: str) -> Path:
    """Return the path of the existing SQLite file, or raise `Refusal`, with `advice` if the URL is not SQLite's."""
    path = get_sqlite_path(parse_database_url(url_text))
    if not path:
        raise Refusal(t"DATABASE_URL is not a SQLite database. {advice}")
    if not path.is_file():
        raise Refusal(t"There is no database at {path}. Set DATABASE_URL as it is set for the bot.")
    return path


@contextmanager
def _open_transaction(url_text: str) -> Iterator[Connection]:
    """Open and migrate the database at `url_text`, and yield a write transaction. Raise `OutageError` if it fails."""
    engine = open_database(url_text)
    try:
        with begin_transaction(engine) as db:
            yield db
    except DBAPIError as error:
        raise OutageError(t"Nothing was changed: {str(error.orig).splitlines()[0]}.") from None
    finally:
        engine.dispose()


@contextmanager
def _create_temporary_copy(target: Path, source: Path) -> Iterator[Path]:
    """Yield a complete copy of `source` on the filesystem of `target`. It is deleted on exit unless it was moved."""
    try:
        with tempfile.TemporaryDirectory(dir=target.parent) as temporary_directory:
            copy_path = Path(temporary_directory) / "copy.db"
            copy_path.touch(0o600)
            with sqlite.open_for_reading(source) as db:
                # Python handles signals only while it executes bytecode, so call back into it periodically.
                db.set_progress_handler(lambda: 0, _PROGRESS_HANDLER_INTERVAL)
                db.execute("VACUUM INTO ?", [str(copy_path)])
            with copy_path.open("rb+") as copy_file:
                os.fsync(copy_file.fileno())
            yield copy_path
    except (OSError, sqlite3.Error) as error:
        raise Refusal(t"Could not copy {source} to {target}: {getattr(error, 'strerror', None) or error}.") from None


def _validate_backup_copy(copy_path: Path, source: Path) -> None:
    """Raise `Refusal` if `copy_path`, a copy of `source`, is corrupt, is not Tenfoot's, or has a newer schema."""
    if corruption := sqlite.find_corruption(copy_path):
        raise Refusal(t"{source} is damaged: {corruption}. Nothing was changed. Try an earlier backup.")
    with sqlite.open_for_reading(copy_path) as db:
        table_names = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
        if not {servers.name, rolls.name, characters.name, "alembic_version"} <= table_names:
            raise Refusal(t"{source} holds no Tenfoot data. Nothing was changed.")
        require_known_schema(db.execute("SELECT max(version_num) FROM alembic_version").fetchone()[0])


def _archive_database_files(path: Path) -> Path | None:
    """Move the database at `path` and its sidecar files to a new directory. Return it, or None if no file exists.

    The -wal file contains the latest commits, and would corrupt a database that replaced this one.
    """
    archive_directory = None
    for file in (path, *(sqlite.get_sidecar_path(path, suffix) for suffix in ("-wal", "-shm", "-journal"))):
        if file.exists():
            archive_directory = archive_directory or Path(
                tempfile.mkdtemp(prefix=strftime("replaced-%Y-%m-%d-"), dir=path.parent)
            )
            file.replace(archive_directory / file.name)
    return archive_directory


def _copy_rows(source_db: Connection, target_db: Connection) -> dict[str, int]:
    """Copy every table but the command digests and generation, set the id counters, and return the row counts."""
    row_counts = dict.fromkeys(sorted(metadata.tables.keys() - {synced_commands.name, generation.name}), 0)
    for name in row_counts:
        table = metadata.tables[name]
        for rows in source_db.execute(select(table)).mappings().partitions(5000):
            target_db.execute(insert(table), [dict(row) for row in rows])
            row_counts[name] += len(rows)
    last_ids = {
        characters.c.id: get_last_id(source_db, characters.c.id),
        **{
            table.c.number: source_db.execute(select(func.max(table.c.number))).scalar()
            for table in (rolls, sheet_changes)
        },
    }
    for column, last_id in last_ids.items():
        if last_id:
            set_last_id(target_db, column, last_id)
    return row_counts
