"""Database fixtures: a new SQLite database per test, or PostgreSQL if `TENFOOT_TEST_POSTGRES` is set."""

import os
import shutil
import sqlite3
import time
import uuid
from contextlib import closing
from pathlib import Path

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import MetaData, create_engine

from bot.storage.connect import open_database
from bot.storage.connect import parse_database_url as parse_url
from bot.storage.migrate import MIGRATIONS_DIRECTORY

FIXTURES_DIRECTORY = Path(__file__).parent / "fixtures"
POSTGRES_SERVER_URL = os.environ.get("TENFOOT_TEST_POSTGRES")


@pytest.fixture
def postgres_url(request):
    """Yield the URL of a new, empty PostgreSQL database, or skip the test if no server is configured.

    Parametrize the fixture indirectly to append options to `CREATE DATABASE`.
    """
    if not POSTGRES_SERVER_URL:
        pytest.skip("needs a PostgreSQL server in TENFOOT_TEST_POSTGRES")
    server_url, database_name = parse_url(POSTGRES_SERVER_URL), f"tenfoot_{uuid.uuid4().hex}"
    admin_engine = create_engine(server_url, isolation_level="AUTOCOMMIT", pool_pre_ping=True)
    with admin_engine.connect() as db:
        db.exec_driver_sql(f"CREATE DATABASE {database_name} {getattr(request, 'param', '')}")
    yield server_url.set(drivername="postgresql", database=database_name).render_as_string(hide_password=False)
    with admin_engine.connect() as db:
        db.exec_driver_sql(f"DROP DATABASE {database_name} WITH (FORCE)")
    admin_engine.dispose()


@pytest.fixture
def sqlite_url(tmp_path):
    """Return the URL of a SQLite file in `tmp_path` that does not exist yet."""
    return f"sqlite:///{tmp_path / 'tenfoot.db'}"


@pytest.fixture(scope="session")
def migrated_database_path(tmp_path_factory):
    """Return the path of an empty SQLite database that is migrated once per session."""
    path = tmp_path_factory.mktemp("migrated") / "tenfoot.db"
    open_database(f"sqlite:///{path}").dispose()
    return path


@pytest.fixture
def migrated_sqlite_url(sqlite_url, migrated_database_path, tmp_path):
    """Return the URL of a copy of the migrated SQLite database. Migrating would dominate a short test's run time."""
    shutil.copy(migrated_database_path, tmp_path)
    return sqlite_url


@pytest.fixture
def migrated_url(request):
    """Return the URL of a migrated SQLite database, or of an empty PostgreSQL one if a server is configured."""
    return request.getfixturevalue("postgres_url" if POSTGRES_SERVER_URL else "migrated_sqlite_url")


@pytest.fixture
def database_url(request):
    """Return the URL of an unmigrated database: PostgreSQL if a server is configured, otherwise SQLite."""
    return request.getfixturevalue("postgres_url" if POSTGRES_SERVER_URL else "sqlite_url")


@pytest.fixture
def mid_game_url(database_url):
    """Return the URL of a SQLite or PostgreSQL database with the first release's schema and a game in progress."""
    source_db = sqlite3.connect(":memory:")
    source_db.executescript((FIXTURES_DIRECTORY / "database-v1-mid-game.sql").read_text(encoding="utf-8"))
    engine, reflected_metadata = create_engine(parse_url(database_url)), MetaData()
    with closing(source_db), engine.begin() as db:
        alembic_config = Config(attributes={"connection": db})
        alembic_config.set_main_option("script_location", str(MIGRATIONS_DIRECTORY))
        command.upgrade(alembic_config, "v0001")
        reflected_metadata.reflect(db, only=lambda name, _: name != "alembic_version")
        for table in reflected_metadata.sorted_tables:
            # Let the database generate these columns, so that its sequences continue from the last row.
            autoincrement_column = {"rolls": "number", "characters": "id"}.get(table.name)
            cursor = source_db.execute(f"SELECT * FROM {table.name} ORDER BY 1")
            column_names = [column[0] for column in cursor.description]
            for row in cursor:
                db.execute(
                    table.insert(),
                    {
                        column_name: value
                        for column_name, value in zip(column_names, row, strict=True)
                        if column_name != autoincrement_column
                    },
                )
    engine.dispose()
    if engine.dialect.name == "sqlite":
        with closing(sqlite3.connect(engine.url.database)) as db:
            db.execute("PRAGMA journal_mode=WAL")
    return database_url


@pytest.fixture
def first_release_url(tmp_path):
    """Return the URL of a first-release SQLite database whose drafts and deletions have the current timestamp."""
    path = tmp_path / "v1.db"
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript((FIXTURES_DIRECTORY / "database-v1.sql").read_text(encoding="utf-8"))
        db.execute("UPDATE drafts SET time = ?", [int(time.time())])
        db.execute("UPDATE characters SET deleted_at = ? WHERE deleted_at IS NOT NULL", [int(time.time())])
        db.commit()
        db.execute("PRAGMA journal_mode=WAL")
    return f"sqlite:///{path}"
