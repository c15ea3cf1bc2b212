"""Migrate a database to the current schema, in one transaction."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import Connection, inspect

from engine.errors import Refusal

MIGRATIONS_DIRECTORY = Path(__file__).parent / "migrations"
_MIGRATION_LOCK_KEY = 0x7E4F007


def list_schema_versions() -> list[str]:
    """Return the names of the migrations, oldest first."""
    return sorted(path.stem for path in (MIGRATIONS_DIRECTORY / "versions").glob("v*.py"))


def require_known_schema(version: str | None) -> None:
    """Raise `Refusal` if schema `version` comes from a newer Tenfoot."""
    known_versions = list_schema_versions()
    if version and version not in known_versions:
        raise Refusal(
            t"This database is from a newer Tenfoot (schema {version}; this one knows up to {known_versions[-1]}).\n"
            t"Upgrade Tenfoot, or restore a backup made with this version. Nothing was changed."
        )


def migrate_database(db: Connection) -> None:
    """Apply the pending migrations in the transaction of `db`. Raise `Refusal` if its revision is unknown."""
    if db.dialect.name == "postgresql":
        # Shards start together. One migrates while the others wait here.
        db.exec_driver_sql("SET LOCAL lock_timeout = 0")
        db.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK_KEY})")
    current_revision = None
    if inspect(db).has_table("alembic_version"):
        # A no-op write, so that a read-only database is detected at startup and not at the first roll.
        db.exec_driver_sql("UPDATE alembic_version SET version_num = version_num")
        current_revision = db.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
    require_known_schema(current_revision)
    if current_revision != list_schema_versions()[-1]:
        # Imported only here: Alembic would add megabytes to every running bot.
        from alembic import command, config

        alembic_config = config.Config(attributes={"connection": db})
        alembic_config.set_main_option("script_location", str(MIGRATIONS_DIRECTORY).replace("%", "%%"))
        with _restore_sqlite_sequences(db):
            command.upgrade(alembic_config, "head")


@contextmanager
def _restore_sqlite_sequences(db: Connection) -> Iterator[None]:
    """Restore SQLite's AUTOINCREMENT counters after the block.

    Alembic alters a SQLite table by copying it, which resets its counter, so the ids of deleted rows would be reused.
    """
    has_sequences = db.dialect.name == "sqlite" and inspect(db).has_table("sqlite_sequence")
    last_ids = db.exec_driver_sql("SELECT name, seq FROM sqlite_sequence").all() if has_sequences else []
    yield
    for table_name, last_id in last_ids:
        db.exec_driver_sql("DELETE FROM sqlite_sequence WHERE name = ? AND seq < ?", (table_name, last_id))
        if not db.exec_driver_sql("SELECT 1 FROM sqlite_sequence WHERE name = ?", (table_name,)).first():
            db.exec_driver_sql("INSERT INTO sqlite_sequence VALUES (?, ?)", (table_name, last_id))
