"""Test the bot's startup, and its error messages when it cannot start."""

import asyncio
import os
import shutil
import signal
import sqlite3
from contextlib import closing
from unittest.mock import AsyncMock, Mock

import discord as discord_py
import pytest

from bot.config import load_config
from bot.discord_io import application_info
from bot.storage.connect import open_database
from engine.errors import Refusal
from tests.process import odd_hosts
from tests.process.harness import TENFOOT_COMMAND, GuildDriver, create_bot_process
from tests.support.fake_discord import GUILD_ID
from tests.support.fake_discord.payloads import build_install_settings


async def get_startup_error(discord):
    """Start the bot, assert that it exits with status 2, a short message and no traceback, and return its output."""
    with pytest.raises(RuntimeError, match="bot exited with 2") as error_info:
        async with discord:
            pass
    output = str(error_info.value).partition("\n")[2]
    assert "Traceback" not in output
    assert len(output.splitlines()) <= 10
    return output


async def test_no_token(sqlite_url, tmp_path):
    output = await get_startup_error(create_bot_process(sqlite_url, tmp_path, token_var="SOMEWHERE_ELSE"))
    assert "DISCORD_TOKEN is not set" in output
    assert "Reset Token" in output
    assert not list(tmp_path.iterdir())


async def test_refused_token(migrated_sqlite_url, tmp_path):
    output = await get_startup_error(create_bot_process(migrated_sqlite_url, tmp_path, token_refused=True))
    assert "Discord refused DISCORD_TOKEN" in output
    assert "Reset Token" in output


async def test_token_reset_while_running(migrated_sqlite_url, tmp_path):
    async with create_bot_process(migrated_sqlite_url, tmp_path) as discord:
        await discord.reset_token()
        await discord.wait_until(lambda: discord.process.returncode is not None)
        assert discord.process.returncode == 2
        assert "Discord refused DISCORD_TOKEN" in discord.log
        assert "Traceback" not in discord.log


async def test_discord_is_down(migrated_sqlite_url, tmp_path):
    discord = create_bot_process(migrated_sqlite_url, tmp_path)
    discord.inject_fault("GET */gateway/bot", 503)
    assert "Cannot connect to Discord" in await get_startup_error(discord)


async def test_read_only_database(sqlite_url, tmp_path):
    command = TENFOOT_COMMAND
    if os.geteuid() == 0:
        if not shutil.which("setpriv"):
            pytest.skip("root can write anything, and setpriv is not here to give that up")
        command = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override", *TENFOOT_COMMAND]
    open_database(sqlite_url).dispose()
    (tmp_path / "tenfoot.db").chmod(0o400)
    output = await get_startup_error(create_bot_process(sqlite_url, tmp_path, command=command))
    assert str(tmp_path / "tenfoot.db") in output
    assert "writable" in output


async def test_database_from_a_newer_version(sqlite_url, tmp_path):
    open_database(sqlite_url).dispose()
    with closing(sqlite3.connect(tmp_path / "tenfoot.db")) as db, db:
        db.execute("UPDATE alembic_version SET version_num = 'v9999'")
    before = (tmp_path / "tenfoot.db").read_bytes()
    assert "Upgrade Tenfoot" in await get_startup_error(create_bot_process(sqlite_url, tmp_path))
    assert (tmp_path / "tenfoot.db").read_bytes() == before


async def test_wrong_setting(sqlite_url, tmp_path):
    assert "SHARD_IDS needs SHARD_COUNT" in await get_startup_error(
        create_bot_process(sqlite_url, tmp_path, settings={"SHARD_IDS": "1"})
    )


async def test_first_start_asks_for_little(isolated_guild):
    discord = isolated_guild.discord
    assert discord.intents == discord_py.Intents(guilds=True).value
    assert "https://discord.com/oauth2/authorize?client_id=" in discord.log


async def test_commands_are_sent_only_when_they_have_changed(isolated_guild):
    discord = isolated_guild.discord
    await discord.restart()
    assert discord.sync_count == 1

    isolated_guild.execute_sql("UPDATE synced_commands SET digest = 'an older version'")
    await discord.restart()
    assert discord.sync_count == 2

    discord.registered_commands[None].pop()  # as another program with this token might
    await discord.restart()
    assert discord.sync_count == 3


async def test_a_development_server_gets_the_commands_alone(sqlite_url, tmp_path):
    async with create_bot_process(sqlite_url, tmp_path, settings={"DEV_GUILD_ID": str(GUILD_ID)}) as discord:
        guild = GuildDriver(discord, sqlite_url)
        assert list(discord.registered_commands) == [GUILD_ID]
        assert "3d6" in (await guild.run_command(guild.ann, "roll", dice="3d6")).text


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ({"interactions_endpoint_url": "https://example.com/hook"}, "Interactions Endpoint URL"),
        ({"integration_types_config": {"1": {}}}, "Guild Install"),
    ],
)
async def test_a_portal_setting_under_which_nobody_could_play(migrated_sqlite_url, tmp_path, setting, expected):
    discord = create_bot_process(migrated_sqlite_url, tmp_path)
    discord.application |= setting
    output = await get_startup_error(discord)
    assert expected in output and "developers/applications/" in output


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ({"bot_require_code_grant": True}, "Requires OAuth2 Code Grant"),
        ({"bot_public": False}, "Public Bot"),
        ({"integration_types_config": {"0": {}}}, "User Install"),
        (
            {"integration_types_config": {"0": build_install_settings(["applications.commands"]), "1": {}}},
            "no bot scope",
        ),
        ({"integration_types_config": {"0": build_install_settings(permissions=3 << 10), "1": {}}}, "Attach Files"),
    ],
)
async def test_a_portal_setting_that_is_named_and_played_through(migrated_sqlite_url, tmp_path, setting, expected):
    discord = create_bot_process(migrated_sqlite_url, tmp_path)
    discord.application |= setting
    async with discord:
        assert "3d6" in (await discord.send_command("roll", dice="3d6")).text
        (warning,) = (line for line in discord.log.splitlines() if "WARNING" in line)
        assert expected in warning


async def test_refused_commands_come_with_discords_reason(migrated_sqlite_url, tmp_path):
    discord = create_bot_process(migrated_sqlite_url, tmp_path)
    discord.inject_fault("PUT */commands", 400, code=50035)
    output = await get_startup_error(discord)
    assert "50035" in output and "injected" in output and "network" not in output


async def test_a_development_server_without_the_bot_gets_the_link(migrated_sqlite_url, tmp_path):
    output = await get_startup_error(create_bot_process(migrated_sqlite_url, tmp_path, settings={"DEV_GUILD_ID": "42"}))
    assert "DEV_GUILD_ID" in output and "oauth2/authorize?client_id=" in output


async def test_there_is_one_set_of_commands_as_the_development_server_comes_and_goes(migrated_sqlite_url, tmp_path):
    registered = {}
    for dev_guild in (GUILD_ID, None, GUILD_ID):
        discord = create_bot_process(migrated_sqlite_url, tmp_path, settings={"DEV_GUILD_ID": str(dev_guild or "")})
        discord.registered_commands = registered
        async with discord:
            assert [scope for scope, commands in registered.items() if commands] == [dev_guild]


async def test_a_crash_loop_cannot_spend_the_days_logins(monkeypatch):
    limits = Mock(total=1000, remaining=1000, reset_after=86_400_000)

    async def simulate_sleep(seconds):
        limits.reset_after -= seconds * 1000

    monkeypatch.setattr(application_info, "asyncio", Mock(sleep=simulate_sleep))
    client = Mock(shard_ids=[0, 1], fetch_session_start_limits=AsyncMock(return_value=limits))
    while limits.reset_after > 0:
        await application_info.wait_for_login_quota(client)
        limits.remaining -= 2
    assert 40 < limits.remaining < 60


async def test_a_bot_that_is_short_of_logins_waits_and_can_be_stopped(isolated_guild):
    discord = isolated_guild.discord
    discord.session_start_limit |= {"remaining": 3, "reset_after": 3_600_000}
    await discord.kill()
    start_task = asyncio.create_task(discord.start())
    await discord.wait_until(lambda: "waiting 3600 seconds" in discord.log)
    assert not start_task.done()
    start_task.cancel()
    assert await discord.kill(signal.SIGTERM) == 0


async def test_a_second_bot_on_one_file_is_refused(isolated_guild, tmp_path):
    assert "Another Tenfoot" in await get_startup_error(create_bot_process(isolated_guild.url, tmp_path))
    assert "Brynn" in (await isolated_guild.run_command(isolated_guild.ann, "check", stat="str")).text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_settings_as_editors_and_powershell_save_them(tmp_path, monkeypatch, encoding):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SHARD_COUNT", raising=False)
    (tmp_path / ".env").write_text("SHARD_COUNT=3\r\n# Zoë's bot\r\n", encoding)
    assert load_config().shard_count == 3
    (tmp_path / ".env").write_text("# Zoë's bot", "cp1252")
    with pytest.raises(Refusal, match="Save it as UTF-8"):
        load_config()


async def test_ctrl_c_on_an_event_loop_without_signal_handlers(migrated_sqlite_url, tmp_path):
    async with create_bot_process(migrated_sqlite_url, tmp_path, command=odd_hosts.build_command("windows")) as discord:
        assert await discord.kill(signal.SIGINT) == 0
        assert "Stopping" in discord.log and "Traceback" not in discord.log
