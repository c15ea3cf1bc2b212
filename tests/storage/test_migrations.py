"""Test that the migrations and `schema.py` describe the same database."""

import shutil
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import inspect

from bot.storage import migrate
from bot.storage.connect import open_database
from bot.storage.queries import expiry
from bot.storage.schema import characters, metadata


def describe_schema(db):
    """Return the schema of `db`, including what Alembic does not compare.

    That is primary keys, index conditions and AUTOINCREMENT.
    """
    inspector, tables = inspect(db), {}
    for name in metadata.tables:
        columns = {column["name"]: column | {"type": str(column["type"])} for column in inspector.get_columns(name)}
        indexes = [
            index | {"dialect_options": {key: str(value) for key, value in index.get("dialect_options", {}).items()}}
            for index in inspector.get_indexes(name)
        ]
        tables[name] = columns, indexes, inspector.get_pk_constraint(name)
    if db.dialect.name == "sqlite":
        statements = db.exec_driver_sql("SELECT name, sql FROM sqlite_master WHERE sql IS NOT NULL")
        return tables, {name for name, sql in statements if "AUTOINCREMENT" in sql}
    return tables


def test_the_migrations_make_the_schema(engine):
    with engine.begin() as db:
        assert compare_metadata(MigrationContext.configure(db, opts={"compare_server_default": True}), metadata) == []
        migrated = describe_schema(db)
        metadata.drop_all(db)
        metadata.create_all(db)
        assert describe_schema(db) == migrated


def test_many_may_open_an_empty_postgresql_database_at_once(postgres_url):
    with ThreadPoolExecutor(4) as executor:
        engines = list(executor.map(open_database, [postgres_url] * 4))
    for engine in engines:
        assert set(inspect(engine).get_table_names()) == {*metadata.tables, "alembic_version"}
        engine.dispose()


RECREATE_CHARACTERS_MIGRATION = """
from alembic import op

revision, down_revision = "v9999", "{}"


def upgrade():
    with op.batch_alter_table("characters", recreate="always", table_kwargs={{"sqlite_autoincrement": True}}):
        pass
"""


@pytest.mark.parametrize("erased", ["npc", "true"])
@pytest.mark.parametrize("copies_the_table", [False, True])
def test_an_erased_id_is_never_used_again(first_release_url, tmp_path, monkeypatch, erased, copies_the_table):
    if copies_the_table:
        migrations_directory = Path(shutil.copytree(migrate.MIGRATIONS_DIRECTORY, tmp_path / "migrations"))
        (migrations_directory / "versions/v9999.py").write_text(
            RECREATE_CHARACTERS_MIGRATION.format(max(migrations_directory.glob("versions/v*.py")).stem)
        )
        monkeypatch.setattr(migrate, "MIGRATIONS_DIRECTORY", migrations_directory)
    with closing(sqlite3.connect(tmp_path / "v1.db")) as db, db:
        (last_id,) = db.execute("SELECT max(id) FROM characters").fetchone()
        db.execute(f"DELETE FROM characters WHERE {erased}")
    engine = open_database(first_release_url)
    with engine.begin() as db:
        row = {"server": 1, "owner": 1, "key": "a", "name": "A", "npc": False, "sheet": "{}", "version": 1, "chosen": 0}
        assert db.execute(characters.insert().returning(characters.c.id), row).scalar() == last_id + 1
    engine.dispose()


def test_a_server_that_the_first_release_took_for_gone_is_kept(first_release_url, tmp_path):
    with closing(sqlite3.connect(tmp_path / "v1.db")) as db, db:
        db.execute("UPDATE servers SET removed_at = 1")
    engine = open_database(first_release_url)
    with engine.connect() as db:
        assert expiry.list_expired_server_ids(db, int(time.time())) == []
    engine.dispose()
