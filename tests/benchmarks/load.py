"""Benchmark the real bot under load, against a baseline bot that only replies "pong"."""

import asyncio
import random
import sys
import tempfile
from itertools import count
from pathlib import Path
from statistics import median

import psutil
import uvloop

from engine.abilities import ABILITIES
from engine.dice.odds import parse_single_expression
from engine.dice.odds_cost import estimate_odds_cost
from engine.errors import ReportableError
from tests.benchmarks.world import check_limit, create_bot_process, make_gm, make_player, populate_database

SERVER_COUNT, PLAYERS_PER_SERVER, CONCURRENCY = 200, 6, 30
COMMANDS_PER_ROUND, ROUND_COUNT = 5000, 20
FIGHT_ROUND_COUNT = 3
STATS = [*ABILITIES, "stealth", "listen", "climb", "save poison"]
rng = random.Random(2)


def send_random_check(discord):
    """Send a random `/check`, drawn from more sheets than the bot caches and 70 phrases.

    A quarter have a unique label.
    """
    stat = rng.choice(STATS) + rng.choice(["", "", " 1", " dc:2", " good", " -1", " adv"])
    label = f" # door {rng.random()}" if rng.random() < 0.25 else ""
    return discord.send_command(
        "check", stat=stat + label, actor=make_player(rng.randrange(SERVER_COUNT), rng.randrange(PLAYERS_PER_SERVER))
    )


def send_random_ping(discord):
    """Send `/ping` as a random player."""
    return discord.send_command(
        "ping", actor=make_player(rng.randrange(SERVER_COUNT), rng.randrange(PLAYERS_PER_SERVER))
    )


async def measure_cpu_microseconds(discord, *awaitables) -> float:
    """Await `awaitables`, and return the user and system CPU time that all the bot's threads used meanwhile."""
    process = psutil.Process(discord.process.pid)
    start_seconds = sum(process.cpu_times()[:2])
    await asyncio.gather(*awaitables)
    return (sum(process.cpu_times()[:2]) - start_seconds) * 1e6


async def measure_command_microseconds(
    discord, send, concurrency: int = CONCURRENCY, command_count: int = COMMANDS_PER_ROUND
) -> float:
    """Return the bot's mean CPU time per command, over `command_count` calls of `send`."""
    counter = count()

    async def send_commands():
        while next(counter) < command_count:
            assert not (await send(discord)).message.ephemeral

    total_microseconds = await measure_cpu_microseconds(discord, *(send_commands() for _ in range(concurrency)))
    discord.clear_history()
    return total_microseconds / command_count


async def measure_click_microseconds(discord, servers: range, concurrency: int) -> float:
    """Return the bot's mean CPU time per button click in a fight.

    Each of `servers` plays three rounds: Attack from each of six players, Foes attack, and Next round.
    """

    async def wait_for_card(reply):
        await discord.wait_until(lambda: any(not message.ephemeral for message in reply.followups))
        return next(message for message in reply.followups if not message.ephemeral)

    async def play_fight(server_index, card):
        for _ in range(FIGHT_ROUND_COUNT):
            for player_index in range(PLAYERS_PER_SERVER):
                await discord.click_button(card, "Attack", actor=make_player(server_index, player_index))
            await discord.click_button(card, "Foes attack", actor=make_gm(server_index))
            card = await wait_for_card(await discord.click_button(card, "Next round", actor=make_gm(server_index)))
        assert f"Round {FIGHT_ROUND_COUNT + 1}" in card.text

    cards = {
        server_index: await wait_for_card(
            await discord.send_command("fight", foes="6 zombies; troll", actor=make_gm(server_index))
        )
        for server_index in servers
    }
    pending_fights = iter(cards.items())

    async def play_pending_fights():
        for server_index, card in pending_fights:
            await play_fight(server_index, card)

    total_microseconds = await measure_cpu_microseconds(discord, *(play_pending_fights() for _ in range(concurrency)))
    discord.clear_history()
    return total_microseconds / (len(servers) * FIGHT_ROUND_COUNT * (PLAYERS_PER_SERVER + 2))


async def benchmark_fight_clicks(bot, concurrency: int, servers: range) -> bool:
    """Return whether a button click in a fight costs at most 3 times the CPU time of `/check`."""
    print(f"\nTaps in fights of six against seven, {concurrency} in flight, taking turns with checks")
    rounds = []
    for first_server_index in servers[::CONCURRENCY]:
        click_microseconds = await measure_click_microseconds(
            bot, range(first_server_index, first_server_index + CONCURRENCY), concurrency
        )
        rounds.append(
            [
                click_microseconds,
                await measure_command_microseconds(bot, send_random_check, concurrency, command_count=2000),
            ]
        )
    print("  CPU: a tap {:.0f} µs, /check {:.0f} µs".format(*map(median, zip(*rounds, strict=True))))
    return check_limit(
        "CPU against /check",
        median(click_microseconds / check_microseconds for click_microseconds, check_microseconds in rounds),
        3,
        "x",
    )


def get_rss_mebibytes(discord) -> float:
    """Return the resident set size of the bot's process in MiB."""
    return psutil.Process(discord.process.pid).memory_info().rss / 2**20


async def benchmark_cpu_and_memory(bot, pong) -> list[bool]:
    """Return whether `bot` meets its limits on CPU time and memory relative to `pong`, and on memory growth."""
    print(
        f"\n{COMMANDS_PER_ROUND * ROUND_COUNT:,} durable checks, {CONCURRENCY} in flight, taking turns with as many "
        "pongs"
    )
    await bot.send_command("odds", of="3d6", actor=make_player(0, 0))  # so that the memory for charts is counted
    rounds, memory = [], []
    for _ in range(ROUND_COUNT):
        workloads = (bot, send_random_check), (pong, send_random_ping)
        rounds.append([await measure_command_microseconds(*workload) for workload in workloads])
        memory.append(get_rss_mebibytes(bot))
    warm_mebibytes = memory[ROUND_COUNT // 5 - 1]
    print("  CPU: /check {:.0f} µs, pong {:.0f} µs".format(*map(median, zip(*rounds, strict=True))))
    print(
        f"  memory: {warm_mebibytes:.1f} MiB after a fifth, {memory[-1]:.1f} at the end; pong "
        f"{get_rss_mebibytes(pong):.1f}"
    )
    return [
        check_limit(
            "CPU against pong",
            median(check_microseconds / pong_microseconds for check_microseconds, pong_microseconds in rounds),
            2,
            "x",
        ),
        check_limit("memory against pong", memory[-1] / get_rss_mebibytes(pong), 2, "x"),
        check_limit("memory growth", memory[-1] / warm_mebibytes, 1.05, "x"),
    ]


async def benchmark_burst(bot) -> bool:
    """Send 1,000 checks at once, and return whether each is answered within 3 seconds."""
    print(f"\nA burst of 1,000 checks across {SERVER_COUNT} servers")
    replies = await asyncio.gather(*(send_random_check(bot) for _ in range(1000)))
    assert all(reply.callback_type == 4 for reply in replies), "each gets its result, not a deferral"
    return check_limit("slowest answer", max(reply.ack_seconds for reply in replies), 3, " s")


def find_largest_allowed_dice(template: str) -> str:
    """Return `template` with `N` replaced by the largest dice count for which exact odds are allowed."""
    low, high = 1, 10_000
    while low < high:
        middle = (low + high + 1) // 2
        try:
            estimate_odds_cost(parse_single_expression(template.replace("N", str(middle))).root)
            low = middle
        except ReportableError:
            high = middle - 1
    return template.replace("N", str(low))


async def benchmark_event_loop_stalls(bot) -> bool:
    """Return whether sequential rolls each take at most 50 ms while the costliest odds are calculated.

    The slowest roll is an upper bound on how long the event loop was blocked.
    """
    print("\nRolls while the heaviest allowed odds are worked out")
    max_latency_ms = 0
    for player_index, template in enumerate(("Nd6+Nd8", "Nd100", "Nd6!", "Nd20kh20")):
        odds_task = asyncio.ensure_future(
            bot.send_command("odds", of=find_largest_allowed_dice(template), actor=make_player(0, player_index))
        )
        latencies_ms = []
        while not odds_task.done():
            latencies_ms.append(
                (await bot.send_command("roll", dice="3d6", actor=make_player(1, 0))).ack_seconds * 1000
            )
        assert odds_task.result().message.files, odds_task.result().text
        print(
            f"  {find_largest_allowed_dice(template):<14}{len(latencies_ms):>6,} rolls, median "
            f"{median(latencies_ms):.1f} ms, slowest {max(latencies_ms):.1f} ms"
        )
        max_latency_ms = max(max_latency_ms, *latencies_ms)
    return check_limit("longest stall", max_latency_ms, 50, " ms")


async def run_benchmarks(path: Path) -> bool:
    """Run both bots on the database at `path`, and return whether every limit is met."""
    pong_command = [sys.executable, str(Path(__file__).with_name("pong_bot.py"))]
    async with (
        create_bot_process(path, SERVER_COUNT) as bot,
        create_bot_process(path, SERVER_COUNT, pong_command) as pong,
    ):
        results = [
            *await benchmark_cpu_and_memory(bot, pong),
            await benchmark_burst(bot),
            await benchmark_event_loop_stalls(bot),
        ]
        return all(
            [
                *results,
                await benchmark_fight_clicks(bot, 1, range(90)),
                await benchmark_fight_clicks(bot, CONCURRENCY, range(90, 180)),
            ]
        )


def main() -> bool:
    """Build a database, run the load benchmarks, and return whether every limit is met."""
    with tempfile.TemporaryDirectory() as temporary_directory:
        populate_database(path := Path(temporary_directory) / "load.db", SERVER_COUNT, PLAYERS_PER_SERVER)
        return uvloop.run(run_benchmarks(path))
