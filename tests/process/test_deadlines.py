"""Test on the real process that a call's deadline is processed exactly once, across restarts and races."""

import asyncio
from contextlib import AsyncExitStack

import pytest

from tests.conftest import POSTGRES_SERVER_URL
from tests.process import odd_hosts
from tests.process.harness import GuildDriver, contains_check_result, create_bot_process
from tests.support.fake_discord import GUILD_ID

HOUR_SECONDS = 3600


async def open_tracked_call(guild, stat="str 1h"):
    """Open a call for `stat`, wait until the bot has stored it as a live message, and return its card."""
    card = await guild.run_command(guild.gm, "call", stat=stat)
    await guild.discord.wait_until(
        lambda: guild.execute_sql("SELECT 1 FROM live_messages WHERE message = :id", id=int(card.data["id"]))
    )
    return card


def list_pings(guild):
    """Return the messages in the GM's channel that ping a user."""
    channel_messages = [
        message for message in guild.discord.messages.values() if int(message.data["channel_id"]) == guild.gm.channel_id
    ]
    return [message for message in channel_messages if (message.allowed_mentions or {}).get("users")]


async def assert_resolved_once(guild, card, working_directory):
    """Wait until the call on `card` closes, and assert one verifiable roll per character and one ping for the GM."""
    await guild.discord.wait_until(lambda: "Closed" in card.text and list_pings(guild))
    assert sorted(roll.name for roll in guild.list_rolls()) == ["Brynn", "Osric"]
    assert all(contains_check_result(card.text, roll) for roll in guild.list_rolls())
    status, output = await guild.verify_roll_log(working_directory)
    assert status == 0, output
    assert [[int(user_id) for user_id in ping.allowed_mentions["users"]] for ping in list_pings(guild)] == [
        [guild.gm.id]
    ]


async def test_a_deadline_that_passed_while_the_bot_was_down(isolated_guild, tmp_path):
    guild, discord = isolated_guild, isolated_guild.discord
    card = await open_tracked_call(guild)
    await guild.click_button(guild.ann, card, "Roll")
    await discord.kill()
    discord.advance_clock(2 * HOUR_SECONDS)
    await discord.start()
    await discord.wait_until(lambda: list_pings(guild))
    await discord.restart()
    await assert_resolved_once(guild, card, tmp_path)
    assert [bool(roll.deadline) for roll in guild.list_rolls()] == [False, True]
    assert "I rolled for Osric" in list_pings(guild)[0].text


async def test_the_timer_waits_for_the_soonest_deadline_by_discords_clock(migrated_sqlite_url, tmp_path):
    async with create_bot_process(
        migrated_sqlite_url, tmp_path, command=odd_hosts.build_command("a year ahead")
    ) as discord:
        guild = GuildDriver(discord, migrated_sqlite_url)
        await guild.create_characters()
        later_card, card = await open_tracked_call(guild, "dex 2h"), await open_tracked_call(guild)
        assert not guild.list_rolls()
        discord.advance_clock(HOUR_SECONDS - 3)
        await discord.restart()  # so that it reads the clock again, and then nothing wakes it
        await assert_resolved_once(guild, card, tmp_path)
        assert "Roll" in later_card.button_labels


@pytest.mark.parametrize("seconds_early", [60, 0])
async def test_players_click_at_that_very_moment(isolated_guild, tmp_path, seconds_early):
    guild, discord = isolated_guild, isolated_guild.discord
    card = await open_tracked_call(guild)
    discord.advance_clock(HOUR_SECONDS - seconds_early)
    clicks = [await discord.click_button(card, "Roll", actor=guild.ann, wait=False)]
    if seconds_early:
        await discord.wait_until(lambda: clicks[0].callback_type)
    discord.advance_clock(seconds_early)
    for member in (guild.bob, guild.ann):
        if "Roll" in card.button_labels:
            clicks.append(await discord.click_button(card, "Roll", actor=member, wait=False))
    await discord.wait_until(lambda: all(click.callback_type for click in clicks))
    await assert_resolved_once(guild, card, tmp_path)
    assert [bool(roll.deadline) for roll in guild.list_rolls()] == [not seconds_early, True], (
        "a late tap has no dice of its own"
    )


async def test_where_the_bot_cannot_post_the_result_is_there_at_the_next_click_or_recap(isolated_guild):
    guild, discord = isolated_guild, isolated_guild.discord
    card = await open_tracked_call(guild, "str needs any 1h")
    for pattern in ("PATCH */channels/*", "POST */channels/*"):
        discord.inject_fault(pattern, 403, code=50001, times=5)
    await discord.kill()
    discord.advance_clock(2 * HOUR_SECONDS)
    await discord.start()
    await discord.wait_until(guild.list_rolls)
    recap = await guild.run_command(guild.ann, "recap")
    assert "rolled at the deadline" in recap.text and "The group" in recap.text and "Closed" not in card.text
    await guild.click_button(guild.ann, card, "Roll")
    assert "Closed" in card.text and len(guild.list_rolls()) == 2


@pytest.mark.skipif(not POSTGRES_SERVER_URL, reason="needs a PostgreSQL server in TENFOOT_TEST_POSTGRES")
async def test_each_of_two_shards_acts_only_on_its_own_deadlines(postgres_url, tmp_path):
    servers = sorted((GUILD_ID, GUILD_ID + (1 << 22)), key=lambda guild_id: (guild_id >> 22) % 2)
    async with AsyncExitStack() as stack:
        guilds = []
        for shard, server in enumerate(servers):
            settings = {"SHARD_COUNT": "2", "SHARD_IDS": str(shard)}
            bot = create_bot_process(postgres_url, tmp_path, settings=settings, guilds=dict.fromkeys(servers, ()))
            guilds.append(GuildDriver(await stack.enter_async_context(bot), postgres_url, server))
            await guilds[-1].create_characters()
        cards = [await open_tracked_call(guild) for guild in guilds]
        for guild in guilds:
            await guild.discord.kill()
            guild.discord.advance_clock(2 * HOUR_SECONDS)
        await guilds[0].discord.start()
        await assert_resolved_once(guilds[0], cards[0], tmp_path)
        assert not guilds[1].list_rolls(), "its own shard is still down"
        await asyncio.gather(guilds[0].discord.restart(), guilds[1].discord.start())
        for guild, card in zip(guilds, cards, strict=True):
            await assert_resolved_once(guild, card, tmp_path)
            assert "ERROR" not in guild.discord.log


@pytest.mark.skipif(not POSTGRES_SERVER_URL, reason="needs a PostgreSQL server in TENFOOT_TEST_POSTGRES")
async def test_two_processes_that_overlap_on_one_shard_act_once(postgres_url, tmp_path):
    async with create_bot_process(postgres_url, tmp_path) as old, create_bot_process(postgres_url, tmp_path) as new:
        guilds = GuildDriver(old, postgres_url), GuildDriver(new, postgres_url)
        await guilds[0].create_characters()
        for _ in range(5):
            await open_tracked_call(guilds[0])
        for discord in (old, new):
            discord.advance_clock(2 * HOUR_SECONDS)
        await asyncio.gather(old.restart(), new.restart())
        await old.wait_until(lambda: sum(len(list_pings(guild)) for guild in guilds) >= 5)
        assert (await guilds[0].verify_roll_log(tmp_path))[0] == 0
        assert len(guilds[0].list_rolls()) == 10 and sum(len(list_pings(guild)) for guild in guilds) == 5


@pytest.mark.parametrize("visibility", ["secret", "blind"])
async def test_a_typed_check_and_a_click_at_once_answer_a_hidden_call_once(isolated_guild, visibility):
    guild, discord = isolated_guild, isolated_guild.discord
    call_reply = await discord.send_command("call", stat=f"str 2 {visibility}", actor=guild.gm)
    await discord.wait_until(lambda: guild.execute_sql("SELECT 1 FROM live_messages"))
    card = call_reply.followups[0]
    interactions = (
        guild.run_command(guild.ann, "check", stat="str"),
        discord.click_button(card, "Roll", actor=guild.ann),
    )
    check_response, _ = await asyncio.gather(*interactions)
    await discord.wait_until(lambda: "Rolled: Brynn" in card.text)
    assert [(roll.show, roll.serial) for roll in guild.list_rolls()] == [(visibility, None)]
    assert check_response.ephemeral and ("3d6" in check_response.text) == (visibility == "secret")
    assert "Brynn" not in (await guild.run_command(guild.bob, "recap")).text
