"""Test the bot on PostgreSQL: shards in several processes, a server restart, and `tenfoot move`."""

import asyncio
from contextlib import AsyncExitStack

import pytest

from tests.conftest import POSTGRES_SERVER_URL
from tests.process.cluster import run_pgbouncer, run_temporary_cluster
from tests.process.harness import (
    NOTHING_SAVED_MESSAGE,
    STATS,
    GuildDriver,
    contains_check_result,
    create_bot_process,
    run_cli,
)
from tests.support.fake_discord import GUILD_ID

pytestmark = pytest.mark.skipif(not POSTGRES_SERVER_URL, reason="needs a PostgreSQL server in TENFOOT_TEST_POSTGRES")


async def test_two_shards_start_together_on_an_empty_database(postgres_url, tmp_path):
    servers = sorted((GUILD_ID, GUILD_ID + (1 << 22)), key=lambda server_id: (server_id >> 22) % 2)
    guilds = dict.fromkeys(servers, ())

    async def run_shard(stack, shard):
        settings = {"SHARD_COUNT": "2", "SHARD_IDS": str(shard)}
        discord = await stack.enter_async_context(
            create_bot_process(postgres_url, tmp_path, settings=settings, guilds=guilds)
        )
        guild = GuildDriver(discord, postgres_url, servers[shard])
        await guild.run_command(guild.ann, "sheet create", name=f"Hero of shard {shard}", stats=STATS)
        checks = await asyncio.gather(*(guild.run_command(guild.ann, "check", stat="str") for _ in range(20)))
        assert all(f"Hero of shard {shard}" in check.text for check in checks)
        await discord.wait_until(lambda: "Deleted what had expired" in discord.log)
        return guild

    async with AsyncExitStack() as stack:
        async with asyncio.TaskGroup() as task_group:
            tasks = [task_group.create_task(run_shard(stack, shard)) for shard in (0, 1)]
        for guild in (task.result() for task in tasks):
            assert len(guild.list_rolls()) == 20
            assert (await guild.verify_roll_log(tmp_path))[0] == 0
            assert "ERROR" not in guild.discord.log
        assert guild.execute_sql("SELECT removed_at FROM servers") == [(None,), (None,)], (
            "neither took the other's for gone"
        )


async def test_a_restart_of_postgresql(tmp_path):
    with run_temporary_cluster() as cluster:
        async with create_bot_process(cluster.url, tmp_path) as discord:
            guild = GuildDriver(discord, cluster.url)
            await guild.create_characters()
            call_card = await guild.run_command(guild.gm, "call", stat="str")

            await asyncio.to_thread(cluster.stop)
            error_responses = await asyncio.gather(
                guild.run_command(guild.ann, "check", stat="str"),
                guild.run_command(guild.ann, "sheet show"),
                guild.click_for_response(guild.ann, call_card, "Roll"),
            )
            assert all(response.ephemeral and NOTHING_SAVED_MESSAGE in response.text for response in error_responses)
            await asyncio.to_thread(cluster.start)
            assert guild.list_rolls() == []
            await guild.click_button(guild.ann, call_card, "Roll")

            # With no command in between, the bot has not detected that its pooled connections are closed.
            await asyncio.to_thread(cluster.stop)
            await asyncio.to_thread(cluster.start)
            await guild.click_button(guild.bob, call_card, "Roll")
            assert [contains_check_result(call_card.text, roll) for roll in guild.list_rolls()] == [True, True]


async def test_a_locked_table(postgres_url, tmp_path):
    async with create_bot_process(postgres_url, tmp_path) as discord:
        guild = GuildDriver(discord, postgres_url)
        with guild.open_transaction() as other_connection:
            other_connection.exec_driver_sql("LOCK TABLE rolls")
            assert NOTHING_SAVED_MESSAGE in (await guild.run_command(guild.ann, "roll", dice="3d6")).text
        await guild.run_command(guild.ann, "roll", dice="3d6")
        assert len(guild.list_rolls()) == 1


async def test_the_game_carries_on_after_a_move(isolated_guild, postgres_url, tmp_path):
    sqlite_guild = isolated_guild
    call_card = await sqlite_guild.run_command(sqlite_guild.gm, "call", stat="str")
    await sqlite_guild.click_button(sqlite_guild.ann, call_card, "Roll")
    seed = await sqlite_guild.run_command(sqlite_guild.ann, "log seed")
    await sqlite_guild.discord.kill()

    status, output = await run_cli("move", postgres_url, working_directory=tmp_path, url=sqlite_guild.url)
    assert status == 0, output
    async with create_bot_process(postgres_url, tmp_path) as discord:
        guild = GuildDriver(discord, postgres_url)
        discord.messages |= sqlite_guild.discord.messages
        assert guild.list_rolls() == sqlite_guild.list_rolls()
        assert (await guild.run_command(guild.ann, "log seed")).text == seed.text
        await guild.click_button(guild.bob, call_card, "Roll")
        assert [contains_check_result(call_card.text, roll) for roll in guild.list_rolls()] == [True, True]
        assert "Wulf" in (await guild.run_command(guild.ann, "sheet create", name="Wulf")).text
        assert (await guild.verify_roll_log(tmp_path))[0] == 0


async def test_postgresql_is_read_only_for_a_moment(postgres_url, tmp_path):
    def set_read_only(value):
        with guild.open_transaction() as db:
            db.exec_driver_sql("SET TRANSACTION READ WRITE")
            db.exec_driver_sql(f"ALTER DATABASE {database_name} SET default_transaction_read_only = {value}")

    async with create_bot_process(postgres_url, tmp_path) as discord:
        guild, database_name = GuildDriver(discord, postgres_url), postgres_url.rpartition("/")[2]
        await discord.wait_until(lambda: "Deleted what had expired" in discord.log)
        set_read_only("on")
        other_sessions_filter = f"datname = '{database_name}' AND pid <> pg_backend_pid()"
        guild.execute_sql(f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE {other_sessions_filter}")
        await asyncio.gather(
            *(guild.run_command(guild.make_player(player_index), "help") for player_index in range(8))
        )  # fills the pool
        assert NOTHING_SAVED_MESSAGE in (await guild.run_command(guild.ann, "roll", dice="3d6")).text
        set_read_only("off")
        for _ in range(5):
            assert not (await guild.run_command(guild.ann, "roll", dice="3d6")).ephemeral


async def test_through_pgbouncer(postgres_url, tmp_path):
    with run_pgbouncer(postgres_url) as pooler_url:
        async with create_bot_process(pooler_url, tmp_path) as discord:
            guild = GuildDriver(discord, postgres_url)
            await guild.create_characters()
            for _ in range(10):  # psycopg would prepare a statement on its sixth use
                await asyncio.gather(*(guild.run_command(member, "sheet show") for member in (guild.ann, guild.bob)))
                assert not (await guild.run_command(guild.ann, "check", stat="str")).ephemeral
            assert (await guild.verify_roll_log(tmp_path))[0] == 0
            assert "ERROR" not in discord.log


async def test_a_move_is_refused_while_the_bot_runs(isolated_guild, postgres_url, tmp_path):
    status, output = await run_cli("move", postgres_url, working_directory=tmp_path, url=isolated_guild.url)
    assert status == 2 and "Another Tenfoot" in output


async def test_restore_retires_the_seeds_of_postgresql(postgres_url, tmp_path):
    async with create_bot_process(postgres_url, tmp_path) as discord:
        guild = GuildDriver(discord, postgres_url)
        assert "Seed 1" in (await guild.run_command(guild.ann, "log seed")).text
        await discord.kill()
        assert (await run_cli("restore", working_directory=tmp_path, url=postgres_url))[0] == 0
        await discord.start()
        seed = (await guild.run_command(guild.ann, "log seed")).text
        assert "Seed 2" in seed and "restored a backup" in seed
