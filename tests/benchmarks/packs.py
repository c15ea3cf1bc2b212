"""Servers play the costliest packs from a cold start, while another server plays a one-line house rule."""

import asyncio
import gc
import tempfile
from pathlib import Path
from time import perf_counter

import uvloop

from bot.storage.connect import open_database
from bot.storage.queries import packs, servers
from bot.storage.sql import begin_transaction
from engine.packs.loader import parse_pack
from engine.rules.house_rules import CUSTOM_GAME
from tests.benchmarks.shares import IsolationBenchmark, send_slow_command
from tests.benchmarks.world import check_limit, create_bot_process, make_gm, make_player, populate_database
from tests.pack_shapes import HEADER, make_importable_packs, make_legacy_packs

OTHER_SERVER, SERVER_COUNT, USER_COUNT = 1, 14, 4
MAX_LATENCY_MS, MAX_MEGABYTES = 100, 300
# The misspelt names make the bot search the pack for a suggestion.
COMMANDS = (
    ("check", {"stat": "str"}),
    ("sheet create", {"name": "Bree Underhill theif"}),
    ("sheet create", {"name": "Bree elf, STR 9, 30 gp"}),
    ("sheet set", {"stats": "save death 9, 30 gp, spells qqqzzy"}),
    ("sheet show", {}),
    ("check", {"stat": "qqqzzy"}),
    ("gear", {"change": "buy qqqzzy"}),
    ("cast", {"spell": "qqqzzy"}),
    ("fight", {"foes": "3 qqqzzys"}),
    ("treasure", {"type": "qqqzzy"}),
)


def store_packs(database_path: Path, texts_by_server: dict[int, str]) -> None:
    """Write each pack to the database, as an earlier run of the bot would have, and make it the server's game."""
    engine = open_database(f"sqlite:///{database_path}")
    with begin_transaction(engine) as db:
        for server, text in texts_by_server.items():
            packs.upsert_pack(
                db, make_player(server, 0).guild, f"{text}\n# {server}"
            )  # equal texts would be parsed once
            servers.set_settings(db, make_player(server, 0).guild, None, {"game": CUSTOM_GAME})
    engine.dispose()


async def run_commands(discord, user, commands) -> None:
    for name, options in commands:
        await send_slow_command(discord, name, user, **options)


async def measure_cold_start(
    bench: IsolationBenchmark, database_path: Path, description: str, texts: list[str]
) -> tuple[float, float]:
    """Restart with one server per text, and play them all. Return the other server's latency in ms, and peak MB."""
    discord = bench.discord
    texts_by_server = dict(enumerate(texts, OTHER_SERVER + 1))
    await discord.kill()
    store_packs(database_path, texts_by_server)
    await discord.start()
    discord.clear_history()
    gc.collect()
    # The first use of a command compiles its statements, whatever the pack.
    await run_commands(discord, make_gm(0, 0), COMMANDS)
    warm_up_end = perf_counter() + 0.3
    await bench.measure_other_server_latency(lambda: perf_counter() > warm_up_end)
    bench.peak_megabytes, start = 0, perf_counter()
    users = [make_gm(server, seat) for server in texts_by_server for seat in range(max(1, USER_COUNT // len(texts)))]
    playing = asyncio.gather(*(run_commands(discord, user, COMMANDS) for user in users))
    latency_ms = await bench.measure_other_server_latency(playing.done)
    await playing
    print(f"{description:<52}{perf_counter() - start:>7.1f}{latency_ms:>9.0f}{bench.peak_megabytes:>6.0f}", flush=True)
    assert "Traceback" not in discord.log, discord.log
    return latency_ms, bench.peak_megabytes


async def measure_packs(database_path: Path) -> bool:
    importable, legacy = make_importable_packs(), make_legacy_packs()
    for text in importable.values():
        parse_pack(text)
    largest = importable["every section at its limit"]
    many = SERVER_COUNT - OTHER_SERVER - 1
    groups = {
        "Packs at the import limits": {description: [text] for description, text in importable.items()}
        | {f"{many} servers, every section at its limit": [largest] * many},
        "Stored packs past the import limits": {description: [text] for description, text in legacy.items()}
        | {"4 servers, 16 classes like a huge one": [legacy["16 classes like a huge one"]] * 4},
    }
    goals_met = []
    async with create_bot_process(database_path, SERVER_COUNT) as discord:
        bench = IsolationBenchmark(discord)
        for title, trials in groups.items():
            print(f"\n{title:<52}{'s':>7}{'ms':>9}{'MB':>6}")
            results = [
                await measure_cold_start(bench, database_path, description, texts)
                for description, texts in trials.items()
            ]
            latencies, megabytes = zip(*results, strict=True)
            goals_met.append(check_limit("another server's slowest answer", max(latencies), MAX_LATENCY_MS, " ms"))
            goals_met.append(check_limit("the largest process", max(megabytes), MAX_MEGABYTES, " MB"))
    return all(goals_met)


def main() -> bool:
    with tempfile.TemporaryDirectory() as directory:
        populate_database(database_path := Path(directory) / "packs.db", SERVER_COUNT, 6)
        store_packs(database_path, {OTHER_SERVER: HEADER + "move = 90"})
        gc.disable()  # the fake Discord's own pauses would be counted against the bot
        try:
            return uvloop.run(measure_packs(database_path))
        finally:
            gc.enable()
