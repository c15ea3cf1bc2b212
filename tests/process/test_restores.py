"""What happened between a backup and its restore must not come back to harm anyone."""

import re
import shutil
import signal
import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import NullPool, create_engine, make_url

from bot.storage.connect import parse_database_url as parse_url
from tests.conftest import FIXTURES_DIRECTORY, POSTGRES_SERVER_URL
from tests.process.harness import STATS, GuildDriver, create_bot_process, run_cli

HOUR = 3600


class SqliteBackup:
    """Backs up with `tenfoot backup`, and restores with `tenfoot restore`."""

    def __init__(self, driver, directory):
        self.driver, self.directory = driver, directory

    async def run_subcommand(self, *arguments):
        status, output = await run_cli(*arguments, working_directory=self.directory, url=self.driver.url)
        assert status == 0, output

    async def back_up(self):
        await self.run_subcommand("backup", "copy.db")

    async def put_back(self):
        await self.run_subcommand("restore", "copy.db")

    async def restore(self):
        await self.driver.discord.kill(signal.SIGTERM)
        await self.put_back()
        await self.driver.discord.start()


class FileCopyBackup(SqliteBackup):
    """Copies the file, and later copies it back without telling Tenfoot."""

    async def back_up(self):
        with closing(sqlite3.connect(self.directory / "tenfoot.db")) as db:
            (self.directory / "copy.db").write_bytes(db.serialize())

    async def put_back(self):
        shutil.copy(self.directory / "copy.db", self.directory / "tenfoot.db")


class PostgresqlBackup(SqliteBackup):
    """Clones the database, and later swaps the clone in and runs `tenfoot restore --replaced`."""

    def execute_statements(self, *statements):
        engine = create_engine(parse_url(POSTGRES_SERVER_URL), isolation_level="AUTOCOMMIT", poolclass=NullPool)
        with engine.connect() as db:
            for statement in statements:
                db.exec_driver_sql(statement.format(make_url(self.driver.url).database))

    async def back_up(self):
        await self.driver.discord.kill(signal.SIGTERM)
        self.execute_statements("CREATE DATABASE {0}_copy TEMPLATE {0}")
        await self.driver.discord.start()

    async def put_back(self):
        self.execute_statements("ALTER DATABASE {0} RENAME TO {0}_old", "ALTER DATABASE {0}_copy RENAME TO {0}")
        await self.run_subcommand("restore", "--replaced", f"{self.driver.url}_old")
        self.execute_statements("DROP DATABASE {0}_old WITH (FORCE)")


@pytest.fixture(params=[PostgresqlBackup] if POSTGRES_SERVER_URL else [SqliteBackup, FileCopyBackup])
async def backup(request, migrated_url, tmp_path):
    async with create_bot_process(migrated_url, tmp_path) as discord:
        driver = GuildDriver(discord, migrated_url)
        await driver.create_characters()
        yield request.param(driver, tmp_path)


async def test_an_old_button_never_acts_on_a_new_character(backup):
    driver = backup.driver
    await backup.back_up()
    buttons = []
    for name in ("Xan", "Yve"):  # the second restore is of the same backup
        sheet = await driver.run_command(driver.ann, "sheet create", name=f"{name} fighter")
        buttons += [(sheet, "Starting kit"), (await driver.run_command(driver.ann, "hp", change="=0"), "Dead")]
        await backup.restore()
        if POSTGRES_SERVER_URL:
            break
    await driver.run_command(driver.bob, "sheet create", name="Zed fighter")
    await driver.run_command(driver.bob, "hp", change="=0")

    for message, label in buttons:
        assert "has been deleted" in (await driver.click_for_response(driver.gm, message, label)).text


async def test_an_overdue_call_waits_for_the_gm_and_a_later_one_still_fires(backup):
    driver, discord = backup.driver, backup.driver.discord
    card = await driver.run_command(driver.gm, "call", stat="dex 1h")
    later_card = await driver.run_command(driver.gm, "call", stat="str 5h")
    await discord.wait_until(lambda: len(driver.execute_sql("SELECT * FROM live_messages")) == 2)
    await backup.back_up()
    discord.advance_clock(2 * HOUR)
    await driver.run_command(driver.ann, "help")  # which tells the bot the time
    await discord.wait_until(lambda: "Closed" in card.text)
    result_text = card.text

    await backup.restore()

    def find_notices():
        return [message for message in discord.messages.values() if "restored a backup" in message.text]

    await discord.wait_until(find_notices)
    (notice,) = find_notices()
    assert f"<@{driver.gm.id}>" in notice.text and card.text == result_text and not driver.list_rolls()
    recap = await driver.run_command(driver.ann, "recap")
    assert "DEX" not in recap.text
    await driver.run_command(driver.gm, "hp", change="=0", character="Osric")
    await driver.run_command(driver.gm, "hp", change="=8", character="Osric")
    await driver.click_button(driver.gm, notice, "Roll the rest")
    assert [roll.kind for roll in driver.list_rolls()].count("check") == 2 and card.text == result_text
    discord.advance_clock(4 * HOUR)
    await driver.run_command(driver.ann, "help")
    await discord.wait_until(lambda: "Closed" in later_card.text)


async def test_what_was_forgotten_is_erased_again(backup):
    driver = backup.driver
    await driver.run_command(driver.ann, "check", stat="str # unmentionable")
    await backup.back_up()
    await driver.click_button(driver.ann, await driver.run_command(driver.ann, "forget"), "Delete my data")

    await backup.restore()

    assert [row.name for row in driver.execute_sql("SELECT name FROM characters")] == ["Osric"]
    assert [(roll.player, roll.label) for roll in driver.list_rolls()] == [(None, "")]


async def test_a_repeated_erasure_spares_a_character_that_had_been_given_away(backup):
    driver = backup.driver
    await driver.run_command(driver.gm, "sheet create", name="Xan", stats=STATS)
    await backup.back_up()
    await driver.run_command(driver.gm, "sheet give", character="Xan", player=driver.ann)
    await driver.click_button(driver.gm, await driver.run_command(driver.gm, "forget"), "Delete my data")

    await backup.restore()

    assert "Xan" in (await driver.run_command(driver.gm, "sheet list")).text


async def test_a_restore_keeps_what_a_member_made_after_forgetting(backup):
    driver = backup.driver
    await driver.click_button(driver.ann, await driver.run_command(driver.ann, "forget"), "Delete my data")
    await driver.run_command(driver.ann, "sheet create", name="Xan", stats=STATS)
    await backup.back_up()

    await backup.restore()

    assert "Xan" in (await driver.run_command(driver.ann, "sheet show")).text


async def test_a_copy_with_a_published_seed_is_detected_even_after_a_kill(isolated_guild, tmp_path):
    driver, backup = isolated_guild, FileCopyBackup(isolated_guild, tmp_path)
    await backup.back_up()
    published_values = re.findall("[0-9a-f]{64}", (await driver.run_command(driver.gm, "log reveal")).text)
    await driver.discord.kill()
    for suffix in ("wal", "shm"):
        (tmp_path / f"tenfoot.db-{suffix}").unlink(missing_ok=True)
    await backup.put_back()

    await driver.discord.start()

    assert "restored a backup" in (await driver.run_command(driver.ann, "log seed")).text
    assert driver.execute_sql("SELECT seed FROM servers")[0].seed.hex() not in published_values


@pytest.mark.parametrize(("fixture_name", "version"), [("database-v1.sql", "v0001"), ("database-v2.sql", "v0002")])
async def test_an_older_releases_backup_keeps_its_schema(sqlite_url, tmp_path, fixture_name, version):
    with closing(sqlite3.connect(tmp_path / "old.db")) as db:
        db.executescript((FIXTURES_DIRECTORY / fixture_name).read_text(encoding="utf-8"))
        original_dump = sorted(db.iterdump())

    assert (await run_cli("restore", "old.db", working_directory=tmp_path, url=sqlite_url))[0] == 0

    with closing(sqlite3.connect(tmp_path / "tenfoot.db")) as db:
        assert db.execute("SELECT version_num FROM alembic_version").fetchall() == [(version,)]
        assert sorted(db.iterdump()) == original_dump
