"""Test the purging of expired data, the health file and the log."""

import re
from contextlib import suppress
from dataclasses import replace
from unittest.mock import AsyncMock, Mock

import pytest
from sqlalchemy import event
from sqlalchemy.exc import IntegrityError

from bot.discord_io.maintenance import MaintenanceTasks
from bot.storage.connect import open_database
from bot.storage.database import Database
from bot.storage.queries.expiry import GRACE_PERIOD_DAYS, MAX_INACTIVE_DAYS
from bot.storage.schema import metadata
from engine.roll_log.records import DAY_SECONDS
from tests.process import odd_hosts
from tests.process.harness import STATS, TENFOOT_COMMAND, GuildDriver, create_bot_process


async def restart_and_sweep(discord, days_later=0):
    """Restart the bot with Discord's clock advanced by `days_later` days, which runs an expiry sweep."""
    await discord.kill()
    discord.advance_clock(days_later * DAY_SECONDS)
    await discord.start()


def is_marked_removed(guild):
    """Return whether the `servers` row of `guild` has a `removed_at` or no longer exists."""
    return guild.execute_sql("SELECT removed_at FROM servers WHERE id = :server") != [(None,)]


def count_rows_by_table(guild):
    """Return the number of rows that `guild` has in each database table."""
    key_columns = {name: "server" if "server" in sql_table.c else "id" for name, sql_table in metadata.tables.items()}
    del key_columns["synced_commands"], key_columns["generation"]
    return {
        name: len(guild.execute_sql(f"SELECT * FROM {name} WHERE {key} = :server")) for name, key in key_columns.items()
    }


async def populate_all_tables(guild):
    """Give `guild` a row in every database table, assert that none is left empty, and return `guild`."""
    visitor = guild.make_player(9)
    await guild.click_button(visitor, await guild.run_command(visitor, "forget"), "Delete my data")
    await guild.run_command(guild.ann, "sheet create", name="Wulf")
    preview = await guild.submit_modal(
        await guild.discord.send_command("sheet import", actor=guild.ann), "Name: Wulf\nSTR 9\nHP 5"
    )
    await guild.click_button(guild.ann, preview, "Replace")
    await guild.click_for_response(guild.gm, await guild.run_command(guild.gm, "call", stat="str"), "Nudge")
    delve = await guild.discord.send_command("delve", wanderers="1 every turn 6in6", actor=guild.gm)
    await guild.discord.wait_until(lambda: delve.followups)
    await guild.click_for_response(guild.gm, delve.followups[0], "Next turn")
    await guild.run_command(guild.gm, "treasure", type="S")
    await guild.run_command(
        replace(guild.ann, channel=guild.server + 2, thread_of=guild.ann.channel_id), "roll", dice="1d6"
    )
    await guild.run_command(guild.gm, "settings", rule="break21", scope="channel")
    await guild.run_command(guild.gm, "table add", name="Plots", entries="a; b")
    await guild.run_command(guild.ann, "party front", names="Wulf")
    await guild.run_command(guild.ann, "effect", what="Wulf blessed")
    await guild.run_command(guild.gm, "fight", foes="ogre")
    await guild.discord.wait_until(lambda: count_rows_by_table(guild)["live_messages"] == 3)
    await guild.run_command(guild.gm, "log reveal")
    pack = await guild.run_command(guild.gm, "game import", file=("pack.toml", b'name = "Ours"'))
    await guild.click_button(guild.gm, pack, "Save")
    guild.execute_sql("INSERT INTO banked_xp (id, server, channel, parent, xp) VALUES (:server, :server, 1, 1, 10)")
    await guild.discord.send_command("sheet edit", actor=guild.ann)
    assert all(count_rows_by_table(guild).values())
    return guild


async def test_only_a_server_that_left_long_ago_is_purged(isolated_guild):
    discord = isolated_guild.discord
    guilds = [await populate_all_tables(await isolated_guild.create_other_guild()) for _ in range(6)]
    removed_long_ago, removed_recently, unavailable, rejoined, rejoined_offline, removed_offline = guilds
    initial_row_counts = list(map(count_rows_by_table, guilds))  # the counts depend on the dice

    await discord.remove_guild(unavailable.server, outage=True)
    for guild in (rejoined, removed_long_ago, removed_recently, rejoined_offline):
        await discord.remove_guild(guild.server)
    await discord.wait_until(
        lambda: all(map(is_marked_removed, (rejoined, removed_long_ago, removed_recently, rejoined_offline)))
    )
    await discord.add_guild(rejoined.server)
    await discord.wait_until(lambda: not is_marked_removed(rejoined))
    assert [is_marked_removed(guild) for guild in guilds] == [True, True, False, False, True, False]

    await discord.kill()
    await discord.add_guild(rejoined_offline.server)
    await discord.remove_guild(removed_offline.server)
    for guild, days in (
        (removed_long_ago, GRACE_PERIOD_DAYS + 1),
        (rejoined_offline, GRACE_PERIOD_DAYS + 1),
        (removed_recently, GRACE_PERIOD_DAYS - 1),
    ):
        guild.execute_sql(
            "UPDATE servers SET removed_at = removed_at - :ago WHERE id = :server", ago=days * DAY_SECONDS
        )
    await restart_and_sweep(discord)

    assert not any(count_rows_by_table(removed_long_ago).values())
    assert list(map(count_rows_by_table, guilds[1:])) == initial_row_counts[1:]
    assert [is_marked_removed(guild) for guild in guilds[1:]] == [True, False, False, False, True]


async def test_a_server_that_plays_without_the_bot_user_is_kept_until_it_has_been_unused_for_a_year(isolated_guild):
    discord = isolated_guild.discord
    never_joined = await populate_all_tables(GuildDriver(discord, isolated_guild.url, 4242))
    kicked = await populate_all_tables(isolated_guild)
    await discord.remove_guild(kicked.server)
    await discord.wait_until(lambda: is_marked_removed(kicked))
    for days in (MAX_INACTIVE_DAYS - 1, MAX_INACTIVE_DAYS - 1):
        for guild in (never_joined, kicked):
            assert "Wulf" in (await guild.run_command(guild.ann, "sheet show")).text  # a read counts as use
        await never_joined.run_command(never_joined.ann, "roll", dice="1d6")  # after this write, that use is committed
        await restart_and_sweep(discord, days)
        assert count_rows_by_table(never_joined)["rolls"] and count_rows_by_table(kicked)["rolls"]
    await restart_and_sweep(discord, 2)
    assert not any(count_rows_by_table(never_joined).values()) and not any(count_rows_by_table(kicked).values())


async def test_a_server_that_has_the_bot_is_kept_however_long_it_rests(isolated_guild):
    await restart_and_sweep(isolated_guild.discord, 3 * MAX_INACTIVE_DAYS)
    assert "Brynn" in (await isolated_guild.run_command(isolated_guild.ann, "check", stat="str")).text


@pytest.mark.parametrize("host", ["a year ahead", "a year behind"])
async def test_grace_periods_survive_a_wrong_clock(migrated_sqlite_url, tmp_path, host):
    """Start the grace periods under one host clock, and sweep under a clock that is a year later."""
    correct_clock_command, wrong_clock_command = TENFOOT_COMMAND, odd_hosts.build_command(host)
    first_command, second_command = (
        (correct_clock_command, wrong_clock_command)
        if "ahead" in host
        else (wrong_clock_command, correct_clock_command)
    )
    async with create_bot_process(migrated_sqlite_url, tmp_path, command=first_command) as discord:
        guild = await populate_all_tables(GuildDriver(discord, migrated_sqlite_url))
        await guild.run_command(guild.ann, "sheet delete", character="Wulf")
        await discord.remove_guild(guild.server)
        await discord.wait_until(lambda: is_marked_removed(guild))
    before = count_rows_by_table(guild)
    async with create_bot_process(migrated_sqlite_url, tmp_path, command=second_command, guilds={}):
        assert count_rows_by_table(guild) == before


async def test_a_kick_between_two_sessions_is_noticed(isolated_guild):
    discord = isolated_guild.discord
    await discord.invalidate_sessions(kicked_from=isolated_guild.server)
    await discord.wait_until(lambda: is_marked_removed(isolated_guild))


async def test_the_health_file_appears_and_the_log_holds_no_secret(migrated_sqlite_url, tmp_path):
    health_path = tmp_path / "healthy"
    async with create_bot_process(
        migrated_sqlite_url, tmp_path, settings={"LOG_LEVEL": "debug", "HEALTH_FILE": str(health_path)}
    ) as discord:
        guild = GuildDriver(discord, migrated_sqlite_url)
        await guild.run_command(guild.ann, "sheet create", name="Brynn", stats=STATS)
        for status in (429, 403):
            discord.inject_fault("POST */callback", status)
            await guild.run_command(guild.ann, "roll", dice="1d6 # the vault's password", show="secret")
        await discord.wait_until(health_path.exists)
        await discord.drop_gateway()
        guild.execute_sql("CREATE TRIGGER broken BEFORE UPDATE ON servers BEGIN SELECT RAISE(ABORT, 'broken'); END")
        assert "went wrong" in (await guild.run_command(guild.gm, "log reveal")).text
        log = discord.log

    assert "Traceback" in log
    assert not re.search(r"fake-token|token\d|vault", log)
    for seed in guild.execute_sql("SELECT seed, hidden_seed FROM servers")[0]:
        assert seed.hex()[:16] not in log
        assert repr(seed)[2:-1] not in log
    assert not re.search(r"[0-9a-f]{64}|\\x[0-9a-f]{2}", log), "nor the seed that failed to be saved"


@pytest.mark.parametrize("fault", [None, "offline", "every write fails", "a write has failed"])
async def test_health_takes_both_discord_and_a_writable_database(migrated_url, tmp_path, fault):
    """On a stand-in for the client, since the real one looks only every 15 seconds."""
    database, health_file = Database(open_database(migrated_url)), tmp_path / "healthy"
    shards = {0: Mock(is_closed=lambda: False), 1: Mock(is_closed=lambda: fault == "offline")}
    maintenance = MaintenanceTasks(AsyncMock(shards=shards, database=database), None)
    is_sqlite = database.engine.dialect.name == "sqlite"

    def forbid_writes(db):
        db.exec_driver_sql("PRAGMA query_only=ON" if is_sqlite else "SET TRANSACTION READ ONLY")

    if fault == "every write fails":
        event.listen(database.engine, "begin", forbid_writes)
    elif fault == "a write has failed":
        with suppress(IntegrityError):
            await database.write(lambda db: db.execute(metadata.tables["servers"].insert(), {"id": 1}))

    await maintenance.touch_health_file(health_file)
    await database.close()

    assert health_file.exists() == (fault is None)


async def test_forgetting_reaches_every_table(migrated_sqlite_url, tmp_path):
    """Search every table. `populate_all_tables` fails if one is empty, so a new table is covered too."""
    async with create_bot_process(migrated_sqlite_url, tmp_path) as discord:
        guild = GuildDriver(discord, migrated_sqlite_url, gm_id=7 * 10**17)  # an id that no roll total can equal
        await guild.create_characters()
        await populate_all_tables(guild)
        for member in (guild.ann, guild.bob, guild.gm):
            await guild.click_button(member, await guild.run_command(member, "forget"), "Delete my data")
    assert not count_rows_by_table(guild)["characters"]
    member_ids_pattern = "|".join(str(member.id) for member in (guild.ann, guild.bob, guild.gm))
    for name in metadata.tables:
        values = [
            value for row in guild.execute_sql(f"SELECT * FROM {name}") for value in row if not isinstance(value, bytes)
        ]
        assert not re.search(rf"\b({member_ids_pattern}|player\d|gm|Brynn|Osric|Wulf)\b", " ".join(map(str, values))), (
            name
        )
