"""A database that 0.3 left, with its marker, works in every later version."""

import shutil
import sqlite3
import time
from contextlib import closing

from tests.conftest import FIXTURES_DIRECTORY
from tests.process.harness import GuildDriver, create_bot_process


async def test_replaced_sheets_and_gm_tables_carry_on(sqlite_url, tmp_path):
    shutil.copy(FIXTURES_DIRECTORY / "database-v3.marker", tmp_path / "tenfoot.db.marker")
    with closing(sqlite3.connect(tmp_path / "tenfoot.db")) as db:
        db.executescript((FIXTURES_DIRECTORY / "database-v3.sql").read_text(encoding="utf-8"))
        db.execute("UPDATE replaced_sheets SET time = ?", [int(time.time())])
        db.commit()
        db.execute("PRAGMA journal_mode=WAL")

    async with create_bot_process(sqlite_url, tmp_path) as discord:
        driver = GuildDriver(discord, sqlite_url)
        assert "restored" not in (await driver.run_command(driver.ann, "log seed")).text
        table_list = (await driver.run_command(driver.ann, "table show")).text
        assert "Rumours" in table_list and "Plots" not in table_list
        await driver.run_command(driver.ann, "sheet restore", character="Brynn")
        assert "STR 17" in (await driver.run_command(driver.ann, "check", stat="str")).text
        assert len(driver.execute_sql("SELECT * FROM erasures")) == 1
        status, output = await driver.verify_roll_log(tmp_path)
        assert status == 0, output
