"""Test `tenfoot backup`, `restore` and `move` on a database with rows in every table."""

import pytest
from sqlalchemy import select

from bot.storage.backup import copy_to_postgresql, create_backup, restore_backup
from bot.storage.connect import open_database
from bot.storage.schema import metadata
from engine.errors import OutageError, Refusal


def dump_database(url):
    """Return the set of rows in each table of the database `url`, by table name."""
    engine = open_database(url)
    with engine.connect() as db:
        rows = {name: set(db.execute(select(table))) for name, table in metadata.tables.items() if name != "generation"}
    engine.dispose()
    return rows


def mask_seeds(rows):
    """Return the dump `rows` without the values that change when seeds are rotated."""
    return rows | {"servers": len(rows["servers"]), "revealed_seeds": None}


def execute_sql(url, statement):
    """Execute and commit `statement` on the database `url`. Return its first value, or None if it returns no rows."""
    engine = open_database(url)
    with engine.begin() as db:
        result = db.exec_driver_sql(statement)
        value = result.scalar() if result.returns_rows else None
    engine.dispose()
    return value


def test_a_backup_is_whole_and_private(first_release_url, tmp_path):
    original, copy = dump_database(first_release_url), tmp_path / "copy.db"
    create_backup(first_release_url, copy)
    assert copy.stat().st_mode & 0o777 == 0o600
    assert mask_seeds(dump_database(f"sqlite:///{copy}")) == mask_seeds(original)


@pytest.mark.parametrize("invalid_content", [b"", b"Dear diary"])
def test_what_is_not_a_backup_replaces_nothing(first_release_url, tmp_path, invalid_content):
    original = dump_database(first_release_url)
    (tmp_path / "junk.db").write_bytes(invalid_content)
    for name in ("junk.db", "missing.db"):
        with pytest.raises(Refusal, match=name):
            restore_backup(first_release_url, tmp_path / name)
    assert dump_database(first_release_url) == original


def test_a_restore_keeps_what_it_replaces(first_release_url, sqlite_url, tmp_path):
    original = dump_database(first_release_url)
    assert restore_backup(sqlite_url, tmp_path / "v1.db") is None
    assert mask_seeds(dump_database(sqlite_url)) == mask_seeds(original)
    execute_sql(sqlite_url, "DELETE FROM rolls")
    before = dump_database(sqlite_url)
    assert dump_database(f"sqlite:///{restore_backup(sqlite_url, tmp_path / 'v1.db')}/tenfoot.db") == before
    assert dump_database(first_release_url) == original


def test_a_backup_overwrites_nothing(first_release_url, tmp_path):
    (tmp_path / "copy.db").write_text("last week's")
    with pytest.raises(Refusal, match="already exists"):
        create_backup(first_release_url, tmp_path / "copy.db")
    assert (tmp_path / "copy.db").read_text() == "last week's"


def test_a_backup_that_fails_leaves_nothing(sqlite_url, tmp_path):
    with pytest.raises(Refusal, match="no database at"):
        create_backup(sqlite_url, tmp_path / "copy.db")
    with pytest.raises(Refusal, match="pg_dump"):
        create_backup("postgresql://127.0.0.1/tenfoot", tmp_path / "copy.db")
    (tmp_path / "tenfoot.db").write_text("Dear diary")
    with pytest.raises(Refusal, match="Could not copy"):
        create_backup(sqlite_url, tmp_path / "copy.db")
    assert [file.name for file in tmp_path.iterdir()] == ["tenfoot.db"]


def test_a_move_copies_every_row_once(first_release_url, postgres_url):
    original = dump_database(first_release_url)
    counts = copy_to_postgresql(first_release_url, postgres_url)
    assert counts["rolls"] == len(original["rolls"])
    with pytest.raises(Refusal, match="already holds"):
        copy_to_postgresql(first_release_url, postgres_url)
    assert dump_database(postgres_url) == original | {"synced_commands": set()}
    assert dump_database(first_release_url) == original


def test_an_erased_characters_id_is_not_used_again_after_a_move(first_release_url, postgres_url):
    last_id = execute_sql(first_release_url, "DELETE FROM characters WHERE npc RETURNING id")
    copy_to_postgresql(first_release_url, postgres_url)
    assert execute_sql(postgres_url, "SELECT nextval(pg_get_serial_sequence('characters', 'id'))") == last_id + 1


def test_a_move_that_fails_moves_nothing(first_release_url, postgres_url):
    execute_sql(first_release_url, "UPDATE servers SET seed_number = 1 << 40")
    with pytest.raises(OutageError, match="Nothing was changed"):
        copy_to_postgresql(first_release_url, postgres_url)
    assert not any(dump_database(postgres_url).values())
