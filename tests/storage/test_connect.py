"""Test opening a database, and the error messages when that fails."""

import re
import socket
import sqlite3
from contextlib import closing

import pytest

from bot.storage import connect
from bot.storage.connect import open_database
from engine.errors import OutageError, Refusal


@pytest.mark.parametrize("scheme", ["postgres", "postgresql", "postgresql+psycopg2", "postgresql+asyncpg"])
def test_any_spelling_of_postgresql(scheme):
    assert str(connect.parse_database_url(f"{scheme}://ann@db/tenfoot")) == "postgresql+psycopg://ann@db/tenfoot"


@pytest.mark.parametrize("url", ["", "tenfoot.db", "mysql://db/tenfoot", "sqlite://", "sqlite:///:memory:"])
def test_an_address_that_would_not_do(url):
    with pytest.raises(Refusal, match="DATABASE_URL should look like"):
        connect.parse_database_url(url)


def test_a_new_file_is_private_and_durable(tmp_path):
    file = tmp_path / "new/folder/tenfoot.db"
    engine = open_database(f"sqlite:///{file}")
    with engine.connect() as db:
        assert db.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"
        assert db.exec_driver_sql("PRAGMA synchronous").scalar() == 2  # FULL
        assert db.exec_driver_sql("PRAGMA fullfsync").scalar() == 1
    assert {path.stat().st_mode & 0o777 for path in file.parent.iterdir()} == {0o600}
    engine.dispose()


def test_a_directory_that_cannot_be_made(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(OutageError, match="writable"):
        open_database(f"sqlite:///{tmp_path}/file/tenfoot.db")


def test_a_file_that_is_not_a_database(sqlite_url, tmp_path):
    (tmp_path / "tenfoot.db").write_text("Dear diary")
    with pytest.raises(OutageError, match="names the right file"):
        open_database(sqlite_url)
    assert (tmp_path / "tenfoot.db").read_text() == "Dear diary"


def test_a_file_that_another_program_keeps_locked(sqlite_url, tmp_path):
    with closing(sqlite3.connect(tmp_path / "tenfoot.db")) as other_connection:
        other_connection.execute("BEGIN EXCLUSIVE")
        with pytest.raises(OutageError, match="Another program"):
            open_database(sqlite_url)


def test_a_damaged_file_is_refused_and_left_alone(first_release_url, tmp_path):
    file = tmp_path / "v1.db"
    with closing(sqlite3.connect(file)) as db:
        (page,) = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'characters_by_owner'").fetchone()
    damaged = bytearray(file.read_bytes())
    damaged[(page - 1) * 4096 + 4] -= 1  # the index loses a character
    file.write_bytes(damaged)
    with pytest.raises(OutageError, match=r"(?s)is damaged.*tenfoot restore"):
        open_database(first_release_url)
    assert file.read_bytes() == damaged


def test_one_engine_owns_a_file_under_any_of_its_names(sqlite_url, tmp_path):
    (tmp_path / "link.db").symlink_to("tenfoot.db")
    owner = open_database(sqlite_url)
    for url in (sqlite_url, f"sqlite:///{tmp_path}/link.db"):
        with pytest.raises(Refusal, match="Another Tenfoot"):
            open_database(url)
    owner.dispose()
    open_database(sqlite_url).dispose()


@pytest.mark.parametrize("password", ["sword@fish", "@a@b/c?d#e:f", "sword%40fish"])
@pytest.mark.parametrize("options", ["", "?application_name=a@b"])
def test_a_password_with_an_at_sign(password, options):
    url = connect.parse_database_url(f"postgresql://ann:{password}@db:5432/tenfoot{options}")
    assert (url.password, url.host, url.database) == (password.replace("%40", "@"), "db", "tenfoot")


def test_postgresql_is_not_running():
    with socket.socket() as non_listening_socket:
        non_listening_socket.bind(("127.0.0.1", 0))
        with pytest.raises(OutageError, match="Check that PostgreSQL is running") as error:
            open_database(f"postgresql://ann:sword@fish@127.0.0.1:{non_listening_socket.getsockname()[1]}/tenfoot")
    assert not re.search(r"\bsword|fish", str(error.value))


def test_a_database_from_a_newer_version(engine, database_url):
    with engine.begin() as db:
        db.exec_driver_sql("UPDATE alembic_version SET version_num = 'v9999'")
    engine.dispose()
    with pytest.raises(Refusal, match="newer Tenfoot"):
        open_database(database_url)


@pytest.mark.parametrize("postgres_url", ["ENCODING SQL_ASCII TEMPLATE template0"], indirect=True)
def test_postgresql_as_installed_on_a_machine_with_no_locale(postgres_url):
    engine = open_database(postgres_url)
    with engine.connect() as db:
        assert db.exec_driver_sql("SELECT 'Þóra'").scalar() == "Þóra"
    engine.dispose()


def test_an_old_sqlite_is_refused_with_its_version(sqlite_url, monkeypatch):
    monkeypatch.setattr("sqlite3.sqlite_version_info", (3, 34, 1))
    monkeypatch.setattr("sqlite3.sqlite_version", "3.34.1")
    with pytest.raises(Refusal, match=r"SQLite 3\.35 or later.*3\.34\.1"):
        open_database(sqlite_url)


@pytest.mark.parametrize("path", [r"\\nas\games\tenfoot.db", r"\\?\UNC\nas\games\tenfoot.db"])
def test_a_windows_network_path_is_refused(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(Refusal, match="network share"):
        open_database(f"sqlite:///{path}")


def test_a_damaged_marker_is_named(sqlite_url, tmp_path):
    (tmp_path / "tenfoot.db.marker").write_text("[")
    with pytest.raises(OutageError, match=r"tenfoot\.db\.marker is damaged"):
        open_database(sqlite_url)
