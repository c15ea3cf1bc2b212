"""Test backups and plain file copies of the database, and restoring them."""

import asyncio
import os
import re
import shutil
import signal
import sqlite3
from contextlib import closing, suppress

import pytest

from tests.process.harness import TENFOOT_COMMAND, build_environment, run_cli
from tests.support.fake_discord import FakeDiscord


async def run_subcommand(guild, working_directory, *arguments):
    """Run `tenfoot` with `arguments` on the database of `guild`, and return its exit status and output."""
    return await run_cli(*arguments, working_directory=working_directory, url=guild.url)


def count_rolls_in_file_copy(working_directory):
    """Copy the database file to `plain.db` and return its roll count, or None if the copy is not consistent."""
    if (working_directory / "tenfoot.db-wal").stat().st_size:
        return None  # a copy taken during a checkpoint could be torn
    shutil.copy(working_directory / "tenfoot.db", working_directory / "plain.db")
    with closing(sqlite3.connect(working_directory / "plain.db")) as db, suppress(sqlite3.DatabaseError):
        return db.execute("SELECT count(*) FROM rolls").fetchone()[0]
    return None


async def test_a_live_backup_can_be_restored(isolated_guild, tmp_path):
    guild, discord = isolated_guild, isolated_guild.discord
    call_card = await guild.run_command(guild.gm, "call", stat="str")
    await guild.click_button(guild.ann, call_card, "Roll")

    backup_task = asyncio.create_task(run_subcommand(guild, tmp_path, "backup", "copy.db"))
    while not backup_task.done():
        await guild.run_command(guild.bob, "roll", dice="3d6")
        await asyncio.wait([backup_task], timeout=0.01)
    assert backup_task.result()[0] == 0
    status, output = await run_subcommand(guild, tmp_path, "restore", "copy.db")
    assert status == 2 and "Another Tenfoot" in output
    await guild.run_command(guild.ann, "sheet delete", character="Brynn")
    original_rolls = guild.list_rolls()

    await discord.kill()
    assert (await run_subcommand(guild, tmp_path, "restore", "copy.db"))[0] == 0
    await discord.start()

    restored_rolls = guild.list_rolls()
    assert restored_rolls == original_rolls[: len(restored_rolls)]
    assert "already rolled" in (await guild.click_for_response(guild.ann, call_card, "Roll")).text
    await guild.run_command(guild.bob, "roll", dice="3d6")
    status, output = await guild.verify_roll_log(tmp_path)
    assert status == 0 and "Seed 2 began when the host restored a backup" in output


async def test_a_backup_copied_in_beside_an_old_wal_is_refused_until_it_is_restored(isolated_guild, tmp_path):
    guild, discord = isolated_guild, isolated_guild.discord
    await run_subcommand(guild, tmp_path, "backup", "copy.db")
    with guild.open_transaction() as reader:  # which keeps the -wal from being emptied
        reader.exec_driver_sql("BEGIN")
        reader.exec_driver_sql("SELECT count(*) FROM characters")
        await guild.run_command(guild.ann, "sheet set", stats="str 3")
        await discord.kill()
        wal = (tmp_path / "tenfoot.db-wal").read_bytes()
    (tmp_path / "tenfoot.db-wal").write_bytes(wal)  # closing the reader deleted it
    shutil.copy(tmp_path / "copy.db", tmp_path / "tenfoot.db")
    with pytest.raises(RuntimeError, match=r"(?s)exited with 2.*is damaged.*tenfoot restore"):
        await discord.start()

    assert (await run_subcommand(guild, tmp_path, "restore", "copy.db"))[0] == 0
    await discord.start()
    assert "STR 17" in (await guild.run_command(guild.ann, "check", stat="str")).text


@pytest.mark.parametrize(
    ("copy", "command"),
    [("copy.db", None), ("plain.db", None), ("plain.db", ["restore", "plain.db"]), ("plain.db", ["restore"])],
)
async def test_a_seed_that_was_published_is_never_used_again(isolated_guild, tmp_path, copy, command):
    guild, discord = isolated_guild, isolated_guild.discord
    await guild.run_command(guild.ann, "roll", dice="3d6")
    await run_subcommand(guild, tmp_path, "backup", "copy.db")
    await discord.wait_until(lambda: count_rolls_in_file_copy(tmp_path))
    published_seeds = re.findall("[0-9a-f]{64}", (await guild.run_command(guild.gm, "log reveal")).text)
    await discord.kill(signal.SIGTERM)

    shutil.copy(tmp_path / copy, tmp_path / "tenfoot.db")
    if command:
        assert (await run_subcommand(guild, tmp_path, *command))[0] == 0
    seed_texts = []
    for _ in range(2):
        await discord.restart()
        seed_texts.append((await guild.run_command(guild.ann, "log seed")).text)
    assert seed_texts[0] == seed_texts[1], "only the first start retires it"
    assert "restored a backup" in seed_texts[0] and not any(seed_hex in seed_texts[0] for seed_hex in published_seeds)
    assert guild.execute_sql("SELECT seed FROM servers")[0].seed.hex() not in published_seeds


async def test_the_file_of_an_idle_bot_is_current_without_its_wal(isolated_guild, tmp_path):
    for _ in range(200):
        await isolated_guild.run_command(isolated_guild.ann, "roll", dice="3d6")
    await isolated_guild.discord.wait_until(lambda: count_rolls_in_file_copy(tmp_path) == 200)


def is_backup_in_progress(working_directory):
    """Return whether a subdirectory of `working_directory` holds a non-empty, partial `copy.db`."""
    with suppress(FileNotFoundError):
        return any(file.stat().st_size for file in working_directory.glob("*/copy.db"))
    return False


async def test_sigterm_leaves_no_part_of_a_backup(sqlite_url, tmp_path):
    with closing(sqlite3.connect(tmp_path / "tenfoot.db")) as db:
        rows_query = "WITH RECURSIVE n(i) AS (VALUES(1) UNION ALL SELECT i + 1 FROM n WHERE i < 400) SELECT i FROM n"
        db.execute(f"CREATE TABLE large AS SELECT zeroblob(300) FROM ({rows_query}), ({rows_query})")
    (backup_directory := tmp_path / "backups").mkdir()
    env = os.environ | build_environment(sqlite_url)
    while True:
        process = await asyncio.create_subprocess_exec(
            *TENFOOT_COMMAND, "backup", "copy.db", env=env, cwd=backup_directory
        )
        await FakeDiscord.wait_until(
            lambda: (backup_directory / "copy.db").exists() or is_backup_in_progress(backup_directory)
        )
        with suppress(ProcessLookupError):
            process.terminate()
        status = await process.wait()
        if not (backup_directory / "copy.db").exists():
            break
        (backup_directory / "copy.db").unlink()  # it finished before the signal came
    assert status != 0
    assert list(backup_directory.iterdir()) == []


async def test_what_is_forgotten_is_in_no_file(isolated_guild, tmp_path):
    guild = isolated_guild
    await guild.run_command(guild.ann, "sheet set", stats="notes: unmentionable")
    for _ in range(150):
        await guild.run_command(guild.ann, "check", stat="str # unmentionable")
        await guild.run_command(guild.bob, "roll", dice="3d6")
    prompt = await guild.run_command(guild.ann, "forget")
    await guild.click_button(guild.ann, prompt, "Delete my data")
    assert "deleted" in prompt.text
    assert [file.name for file in tmp_path.iterdir() if re.search(b"unmentionable|Brynn", file.read_bytes())] == []


async def test_forget_answers_while_a_long_read_is_open(isolated_guild, tmp_path):
    table = isolated_guild
    prompt = await table.run_command(table.ann, "forget")
    with table.open_transaction() as reader:
        reader.exec_driver_sql("BEGIN")
        reader.exec_driver_sql("SELECT count(*) FROM characters")
        await table.discord.click_button(prompt, "Delete my data", actor=table.ann)
        await table.discord.wait_until(lambda: "Your data is deleted" in prompt.text, 20)

    await table.discord.wait_until(lambda: not any(b"Brynn" in file.read_bytes() for file in tmp_path.glob("*.db*")))
