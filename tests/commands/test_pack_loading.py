"""A server's pack is parsed once, and never on a database thread."""

import asyncio
import threading
import tomllib
from functools import partial

import pytest

from bot.services.checks import deadlines
from bot.services.context import Caller
from bot.storage.location import Location
from bot.storage.pack_cache import PackCache
from bot.storage.queries import packs
from bot.storage.queries.deadlines import list_next_deadlines
from tests.pack_shapes import HEADER, make_immune_pack

HOUSE_RULE = HEADER + "move = 90\n"


@pytest.fixture(autouse=True)
def clear_cache(monkeypatch):
    """Return a function that empties the pack cache, as a restart does."""

    def replace_cache(**options):
        monkeypatch.setattr(packs, "cache", PackCache(**options))

    replace_cache()
    return replace_cache


@pytest.fixture(autouse=True)
def parser_threads(monkeypatch):
    """Record the name of the thread on which each server's pack is parsed. Fail if it is a database thread."""
    thread_names, parse_toml = [], tomllib.loads

    def record_thread(text):
        if text.startswith(HEADER):
            thread_names.append(threading.current_thread().name)
        return parse_toml(text)

    monkeypatch.setattr(tomllib, "loads", record_thread)
    yield thread_names
    assert not [name for name in thread_names if name.startswith("database")]


async def store_pack(gm, text):
    """Store `text` without the import limits, as an earlier release did, and make it the server's game."""
    await gm("settings")
    await gm.server.env.bot.database.write(partial(packs.upsert_pack, server=gm.server.guild.id, body=text))
    assert "Game: Large" in await gm("game use", "Large")


async def test_a_stored_pack_past_the_import_limits_still_plays(gm, brynn, clear_cache, parser_threads):
    text = make_immune_pack(2600)
    assert "The limit is 100" in (await gm("game import", ("pack.toml", text.encode()))).error_text
    await store_pack(gm, text)
    clear_cache()
    parser_threads.clear()
    assert not (await brynn("check", "str")).is_ephemeral
    assert len(packs.get_cached_pack(gm.server.guild.id, text).classes["B"].immune) == 5200
    assert len(parser_threads) == 1


async def test_concurrent_reads_and_writes_parse_once(gm, clear_cache, parser_threads):
    await store_pack(gm, make_immune_pack(2600))
    clear_cache()
    parser_threads.clear()
    jobs, location = gm.server.env.bot.jobs, get_location(gm)
    callers = [Caller(1, user, "", location) for user in range(1, 9)]
    started = [run(caller, lambda ctx: ctx.pack) for caller in callers for run in (jobs.read, jobs.write)]
    assert len(set(await asyncio.gather(*started))) == len(parser_threads) == 1


def get_location(member):
    return Location(member.server.guild.id, member.channel.id, member.channel.id)


async def test_a_call_loads_its_own_pack_for_a_click_but_not_for_forget(gm, brynn, wat, clear_cache, parser_threads):
    await store_pack(gm, HOUSE_RULE)
    call = await gm("call", "str")
    await gm("game use", "bx")  # now only the call's stored house rules name the pack
    parser_threads.clear()
    clear_cache()
    await brynn.click_button(call, "Roll", faces=[6, 6, 6])
    assert call.assert_contains("Brynn", "18") and len(parser_threads) == 1
    prompt = await gm("forget")
    clear_cache()
    assert "eleted" in await gm.click_button(prompt, "Delete my data")
    assert len(parser_threads) == 1


async def test_a_deadline_loads_the_pack(gm, brynn, clear_cache, parser_threads):
    await store_pack(gm, HOUSE_RULE)
    await gm("call", "str 1h")
    bot = gm.server.env.bot
    [deadline] = await bot.database.read(partial(list_next_deadlines, shards=[0], shard_count=1, limit=1))
    clear_cache()
    parser_threads.clear()
    caller = Caller(deadline.call_id, 0, "", deadline.location, deadline=deadline.due_at)
    completion = await bot.jobs.write(caller, partial(deadlines.resolve_call_deadline, call_id=deadline.call_id))
    assert completion.auto_rolled_names == ["Brynn"] and len(parser_threads) == 1


async def test_servers_that_evict_each_other_still_play_and_import(server, gm, clear_cache, parser_threads):
    clear_cache(max_bytes=1)
    other_gm = server.create_other_server().add_admin("Other")
    await store_pack(gm, HOUSE_RULE)
    await store_pack(other_gm, HEADER + "move = 60")
    parser_threads.clear()
    for member in (gm, other_gm, gm):
        assert "Game: Large" in await member("settings")
    assert len(parser_threads) == 3
    preview = await gm("game import", ("pack.toml", (HEADER + "move = 30").encode()))
    clear_cache(max_bytes=1)
    assert (await gm.click_button(preview, "Save")).files[0][1] == HOUSE_RULE.encode()


async def test_a_slow_parse_does_not_block_another_server(server, gm, clear_cache, monkeypatch):
    large_pack, other_gm = make_immune_pack(2600), server.create_other_server().add_admin("Other")
    await store_pack(gm, large_pack)
    await store_pack(other_gm, HOUSE_RULE)
    clear_cache()
    other_server_done, parse_toml = threading.Event(), tomllib.loads

    def block_on_large_pack(text):
        assert text != large_pack or other_server_done.wait(60)
        return parse_toml(text)

    monkeypatch.setattr(tomllib, "loads", block_on_large_pack)
    jobs = server.env.bot.jobs
    callers = [Caller(1, user, "", get_location(gm)) for user in range(1, 9)]
    blocked = asyncio.gather(*(run(caller, lambda ctx: None) for caller in callers for run in (jobs.read, jobs.write)))
    await asyncio.sleep(0)
    for run in (jobs.write, jobs.read):
        assert await run(Caller(1, 9, "", get_location(other_gm)), lambda ctx: ctx.pack.move) == 90
    assert not blocked.done()
    other_server_done.set()
    await blocked
