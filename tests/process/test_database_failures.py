"""Test that the bot reports an unwritable database in time, and recovers when it is writable again."""

import asyncio
import resource

import pytest

from tests.process.harness import NOTHING_SAVED_MESSAGE


async def send_concurrent_writes(guild, call_card):
    """Send two commands and a click on `call_card` that all write, and return their responses."""
    return await asyncio.gather(
        guild.run_command(guild.ann, "roll", dice="3d6"),
        guild.run_command(guild.ann, "sheet set", stats="str 3"),
        guild.click_for_response(guild.bob, call_card, "Roll"),
    )


async def assert_failure_and_recovery(guild, call_card, error_responses):
    """Assert that `error_responses` report that nothing was saved, that nothing was, and that writes now succeed."""
    assert all(response.ephemeral and NOTHING_SAVED_MESSAGE in response.text for response in error_responses)
    assert guild.list_rolls() == []
    assert "STR 17" in (await guild.run_command(guild.ann, "check", stat="str")).text
    await guild.click_button(guild.bob, call_card, "Roll")
    assert len(guild.list_rolls()) == 2
    assert guild.execute_sql("PRAGMA integrity_check") == [("ok",)]


async def test_a_locked_database(isolated_guild):
    guild = isolated_guild
    call_card = await guild.run_command(guild.gm, "call", stat="str")
    with guild.open_transaction() as other_connection:
        other_connection.exec_driver_sql("BEGIN EXCLUSIVE")
        error_responses = await send_concurrent_writes(guild, call_card)
        assert "Brynn" in (await guild.run_command(guild.ann, "sheet show")).text
    await assert_failure_and_recovery(guild, call_card, error_responses)
    assert "database is locked" in guild.discord.log


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux's prlimit")
@pytest.mark.parametrize("free_bytes", [0, 6000], ids=["no room", "room for part of a commit"])
async def test_a_full_disk(isolated_guild, tmp_path, free_bytes):
    guild, bot_pid = isolated_guild, isolated_guild.discord.process.pid
    call_card = await guild.run_command(guild.gm, "call", stat="str")
    original_limits = resource.prlimit(bot_pid, resource.RLIMIT_FSIZE)
    resource.prlimit(
        bot_pid, resource.RLIMIT_FSIZE, ((tmp_path / "tenfoot.db-wal").stat().st_size + free_bytes, original_limits[1])
    )
    error_responses = await send_concurrent_writes(guild, call_card)
    resource.prlimit(bot_pid, resource.RLIMIT_FSIZE, original_limits)
    await assert_failure_and_recovery(guild, call_card, error_responses)


async def test_a_failure_after_a_commit_does_not_say_that_nothing_was_saved(isolated_guild):
    guild = isolated_guild
    await guild.run_command(guild.gm, "call", stat="str")
    await guild.discord.wait_until(lambda: guild.execute_sql("SELECT 1 FROM live_messages"))
    guild.execute_sql("DROP TABLE live_messages")
    reply = await guild.discord.send_command("check", stat="str", actor=guild.ann)
    await guild.discord.wait_until(lambda: reply.followups)
    assert "partway" in reply.followups[0].text and len(guild.list_rolls()) == 1
