"""Benchmark one server's latency while a user of another repeats the costliest form of each command and upload."""

import asyncio
import gc
import tempfile
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from string import ascii_lowercase
from time import perf_counter

import psutil
import uvloop

from bot.services.characters.sheets import MAX_CHARACTERS_PER_SERVER
from bot.services.checks.call_status import MAX_CALL_PARTICIPANTS
from bot.services.gear import MAX_SHARE_STEPS
from bot.services.parties.membership import MAX_PARTY_SIZE
from tests.benchmarks.limits import build_costliest_uploads, build_party_csv
from tests.benchmarks.load import find_largest_allowed_dice
from tests.benchmarks.world import check_limit, create_bot_process, make_gm, make_player, populate_database

TRIAL_SECONDS, CONCURRENCY = 3, 10
MANY_TERMS = "50x" + "+".join(["d6"] * 165)
MANY_DICE = "10000d1000000"
MAX_LENGTH_TEXT = "a\u0301 " * 2000  # the maximum length of a Discord option
SKILLS = ";".join(f"skill {first}{second} 2in6" for first in "abcde" for second in "abcdef")


def build_party_upload(party_index: int) -> tuple[str, bytes]:
    """Return `(filename, bytes)` of a CSV with as many long sheets as a call allows, named for `party_index`."""
    rows = build_party_csv(["HP", "Skills", "Notes"], ["900", SKILLS, "so it goes " * 90], MAX_CALL_PARTICIPANTS)
    return "party.csv", rows.replace(b"\nHero", f"\nParty {party_index} hero ".encode())


class IsolationBenchmark:
    """Runs trials on one bot, and records another server's worst latency and the peak memory of any process."""

    def __init__(self, discord):
        self.discord, self.player_indexes, self.idle_latency_ms, self.max_latency_ms, self.peak_megabytes = (
            discord,
            count(100),
            0,
            0,
            0,
        )

    def make_unused_gm(self):
        """Return a GM whom no earlier trial has used, and whose rate limits are therefore unspent."""
        return make_gm(0, next(self.player_indexes))

    async def measure_other_server_latency(self, should_stop: Callable[[], bool]) -> float:
        """Send requests from another server until `should_stop()` is true, and return their maximum latency in ms."""
        discord, other_player, max_seconds = self.discord, make_player(1, 0), 0
        request_senders = (
            lambda: discord.send_command("check", stat="str", actor=other_player),
            lambda: discord.send_command("sheet show", actor=other_player),
            lambda: discord.get_autocomplete_choices("check", "stat", "s", actor=other_player),
        )
        while not should_stop():
            for send_request in request_senders:
                start = perf_counter()
                await send_request()
                max_seconds = max(max_seconds, perf_counter() - start)
            self.record_peak_memory()
            await asyncio.sleep(0.01)
        return max_seconds * 1000

    def record_peak_memory(self) -> None:
        """Update `peak_megabytes` from the peak resident set size of the bot and its child processes."""
        bot = psutil.Process(self.discord.process.pid)
        for process in (bot, *bot.children()):
            with suppress(OSError, StopIteration):  # the process has just exited
                status = Path(f"/proc/{process.pid}/status").read_text().splitlines()
                peak_line = next(line for line in status if line.startswith("VmHWM"))
                self.peak_megabytes = max(self.peak_megabytes, int(peak_line.split()[1]) * 1024 / 10**6)

    async def run_trial(
        self, name: str, action: Callable[..., Awaitable], actor=None, concurrency=CONCURRENCY, seconds=TRIAL_SECONDS
    ):
        """Repeat `action(actor)` in `concurrency` tasks for `seconds`, and print another server's maximum latency."""
        await asyncio.sleep(0.3)  # the last trial's cards are still being redrawn
        self.discord.clear_history()
        gc.collect()
        actor, deadline, success_flags = actor or self.make_unused_gm(), perf_counter() + seconds, []

        async def repeat_action():
            while True:
                reply = await action(actor)
                success_flags.append(isinstance(reply, list) or "⚠️" not in reply.text)
                if perf_counter() > deadline:
                    return

        load_future = asyncio.gather(*(repeat_action() for _ in range(concurrency)))
        max_latency_ms = await self.measure_other_server_latency(load_future.done)
        await load_future
        self.max_latency_ms = max(self.max_latency_ms, max_latency_ms)
        print(
            f"{name:<52}{len(success_flags):>7,}{sum(success_flags):>8,}{max_latency_ms:>9.0f}"
            f"{self.peak_megabytes:>6.0f}",
            flush=True,
        )

    async def run_command_trial(self, name: str, variant: str = "", /, actor=None, **options) -> None:
        """Run a trial that repeats the slash command `name` with `options`. `variant` labels its row."""
        await self.run_trial(
            f"/{name} {variant}", lambda actor: self.discord.send_command(name, options, actor=actor), actor
        )


async def send_slow_command(discord, name: str, actor, /, **options):
    """Send the slash command `name`, and wait up to 120 seconds, longer than the fake Discord's own timeout."""
    reply = await discord.send_command(name, options, actor=actor, wait=False)
    await discord.wait_until(reply.answered.is_set, 120)
    return reply


async def benchmark_rolls_and_log(benchmark: IsolationBenchmark) -> None:
    """Run the trials of large rolls, the log commands, `/forget` and `/odds`."""
    discord = benchmark.discord
    await benchmark.run_command_trial("roll", "just short of large", dice="+".join(["d6"] * 99))
    await benchmark.run_command_trial("attack", "with the most damage", ac="9 +30", weapon="100d6")
    await benchmark.run_command_trial("table roll", name="reaction")
    for dice in (MANY_DICE, MANY_TERMS):
        roller = benchmark.make_unused_gm()
        await benchmark.run_command_trial("roll", dice[:20], dice=dice, actor=roller)
        for command in ("log recent", "log luck", "log export"):
            await benchmark.run_trial(
                f"  then /{command}", lambda actor, command=command: send_slow_command(discord, command, actor)
            )

    async def delete_member_data(actor):
        return await discord.click_button(
            (await discord.send_command("forget", actor=actor)).message, "Delete my data", actor=actor
        )

    await benchmark.run_trial("  then /forget", delete_member_data, roller)
    for template in ("Nd6+Nd8", "Nd100", "Nd20kh20"):
        dice = find_largest_allowed_dice(template)
        await benchmark.run_trial(
            f"/odds {dice}", lambda actor, dice=dice: send_slow_command(discord, "odds", actor, of=dice)
        )
    await benchmark.run_command_trial("odds", "of every rule", of="str score 18", versus="3", rule="all")
    await benchmark.run_command_trial("log reveal")


async def benchmark_full_server(benchmark: IsolationBenchmark) -> None:
    """Import nearly as many sheets as a server allows, and run the trials of commands that scale with that count."""
    discord, game_master, party_indexes = benchmark.discord, benchmark.make_unused_gm(), count()

    async def import_party(actor):
        party_index = next(party_indexes)
        actor = replace(actor, channel=actor.channel_id + 100 + party_index)
        preview = await send_slow_command(discord, "sheet import", actor, file=build_party_upload(party_index))
        return (
            await discord.click_button(preview.message, "Save", actor=actor)
            if "Save" in preview.message.button_labels
            else preview
        )

    async def import_all_parties(actor):
        for _ in range(MAX_CHARACTERS_PER_SERVER // MAX_CALL_PARTICIPANTS - 1):
            reply = await import_party(actor)
        return reply

    await benchmark.run_trial(
        "/sheet import and Save, 9 x 200 long sheets", import_all_parties, game_master, concurrency=1, seconds=0
    )
    game_master = replace(game_master, channel=game_master.channel_id + 100)

    async def replace_party(actor):
        preview = await send_slow_command(discord, "sheet import", actor, file=build_party_upload(0))
        return (
            await discord.click_button(preview.message, "Replace", actor=actor)
            if preview.message.button_labels
            else preview
        )

    async def run_group_call(actor):
        call = (await discord.send_command("call", stat="str needs half", actor=actor)).message
        await discord.click_button(call, "Roll the rest", actor=actor)
        await discord.wait_until(lambda: "All results" in call.button_labels)
        return await discord.click_button(call, "All results", actor=actor)

    await benchmark.run_trial("/sheet import and Replace", replace_party, game_master, concurrency=2)
    await benchmark.run_trial("/call on 200, Roll the rest, All results", run_group_call, game_master)
    for command in ("sheet list", "party show", "forget"):
        await benchmark.run_command_trial(command, "of a full server", actor=game_master)
    await benchmark.run_trial(
        "/sheet export of 200",
        lambda actor: send_slow_command(discord, "sheet export", actor, format="csv"),
        game_master,
    )
    await benchmark.run_command_trial(
        "check", "for a name that is nobody's", actor=game_master, stat="str", character="Party 3 hreo 17"
    )
    await benchmark.run_command_trial(
        "attack", "at a name that is nobody's", actor=game_master, ac="Party 3 hreo 17 1d8"
    )
    await benchmark.run_command_trial("call", "for a skill that is nobody's", actor=game_master, stat="skill zz")
    await discord.send_command(
        "sheet set", stats="remove skill aa, rare 2in6", character="Party 0 hero 1", actor=game_master
    )
    await benchmark.run_command_trial(
        "call", "for a skill that only one has", actor=game_master, stat="rare needs half"
    )
    large_party_gm = replace(game_master, channel=game_master.channel + 1)
    for index in range(MAX_PARTY_SIZE, MAX_CALL_PARTICIPANTS):
        await discord.send_command("party remove", character=f"Party 1 hero {index}", actor=large_party_gm)
    await benchmark.run_command_trial("hp", "of the largest party", actor=large_party_gm, change="-1d2 party")
    await benchmark.run_command_trial("rest", "of the largest party", actor=large_party_gm, length="day")
    await benchmark.run_command_trial(
        "gear",
        "shared many times",
        actor=large_party_gm,
        change="+9999 gp, share " + ", ".join(["77 gp"] * MAX_SHARE_STEPS),
        character="Party 1 hero 1",
    )

    async def award_xp(actor):
        return await discord.click_button(
            (await discord.send_command("xp", amount="99999", actor=actor)).message, "Award", actor=actor
        )

    await benchmark.run_trial("/xp and Award, of the largest party", award_xp, large_party_gm)
    await benchmark_largest_fight(benchmark, large_party_gm)
    await benchmark.run_command_trial(
        "sheet set", actor=game_master, stats="skill ab 3in6, STR 12", character="Party 0 hero 1"
    )
    for command, option in (("check", "character"), ("call", "stat"), ("attack", "character")):
        await benchmark.run_trial(
            f"autocomplete /{command} {option}",
            lambda actor, command=command, option=option: discord.get_autocomplete_choices(
                command, option, "o 1", actor=actor
            ),
            game_master,
        )


async def benchmark_largest_fight(benchmark: IsolationBenchmark, game_master) -> None:
    """Run the trials of a fight against 200 foes in the channel of `game_master`."""
    discord, attacks = benchmark.discord, "6 x claw (1d2)"
    foes = "; ".join(f"Beast {letter} (8): AC 9, HD 9, hp 500, Att {attacks}, ML 12" for letter in ascii_lowercase[:25])

    async def wait_for_card(reply):
        await discord.wait_until(lambda: not (reply.followups or [reply.message])[-1].ephemeral)
        return (reply.followups or [reply.message])[-1]

    async def click_button(actor, label):
        reply = await discord.send_command("fight", foes="show", actor=actor)
        return await discord.click_button(await wait_for_card(reply), label, actor=actor)

    async def play_round(actor):
        await discord.send_command("hp", change="max party", actor=actor)
        await click_button(actor, "Foes attack")
        return await click_button(actor, "Next round")

    await discord.send_command("hp", change="max party", actor=game_master)
    await benchmark.run_trial(
        "/odds fight, refused once it has been tried",
        lambda actor: send_slow_command(discord, "odds", actor, of="fight 200 trolls"),
        game_master,
    )
    await discord.send_command("delve", wanderers="1 every turn 6in6", actor=game_master)
    await wait_for_card(await discord.send_command("fight", foes=foes, actor=game_master))
    await benchmark.run_trial("Foes attack and Next round, 40 against 200", play_round, game_master, concurrency=1)
    await benchmark.run_command_trial("effect", "on 200 foes", actor=game_master, what="foes cursed 9 rounds")
    await benchmark.run_command_trial(
        "call", "for damage to 200 foes", actor=game_master, stat="save breath damage 1d2", who="foes"
    )
    await benchmark.run_command_trial("call", "with a deadline", actor=game_master, stat="str needs half 1h")
    await benchmark.run_command_trial("call", "left open", actor=game_master, stat="bb needs half")
    await benchmark.run_command_trial("recap", "of all those calls", actor=game_master)
    character_name = (await discord.get_autocomplete_choices("check", "character", "", actor=game_master))[0]["value"]
    await benchmark.run_command_trial(
        "check", "that answers none of them", actor=game_master, stat="ab", character=character_name
    )
    await benchmark.run_command_trial("hp", "that they all wait on", actor=game_master, change="=0 party")
    await benchmark.run_command_trial("treasure", "of the most hoards", actor=game_master, type="10 x H")


async def benchmark_long_options(benchmark: IsolationBenchmark) -> None:
    """Run a trial of every command that has text options, with each at the maximum length that Discord accepts."""
    values_by_type = {3: MAX_LENGTH_TEXT, 6: make_player(0, 1), 4: 2, 11: ("a.txt", b"a")}
    for name, (root, path) in benchmark.discord.get_commands().items():
        declared_options = (path or [root])[-1].get("options", [])
        text_options = [option for option in declared_options if option["type"] == 3 and not option.get("choices")]
        options = {
            option["name"]: values_by_type[option["type"]] for option in declared_options if option.get("required")
        }
        options |= {option["name"]: MAX_LENGTH_TEXT[: option.get("max_length")] for option in text_options}
        if text_options:
            await benchmark.run_trial(
                f"/{name}, longest text",
                lambda actor, name=name, options=options: benchmark.discord.send_command(name, options, actor=actor),
                seconds=1,
            )


async def benchmark_uploads(benchmark: IsolationBenchmark) -> None:
    """Run the trials of the costliest uploads. Assert that one user's queued imports do not block another server's."""
    discord = benchmark.discord
    for name, (upload_type, data) in build_costliest_uploads().items():
        command, options = ("sheet import", {}) if upload_type == "sheet" else ("table add", {"name": name[-20:]})
        options["file"] = "upload", data
        await benchmark.run_trial(
            name,
            lambda actor, c=command, o=options: send_slow_command(discord, c, actor, **o),
            concurrency=2,
            seconds=0,
        )
    pack_numbers = count()

    async def import_pack(actor):
        equipment = (
            f'a{index} = {{ price = "1 gp", damage = "{index % 20 + 1}d{index + 2}+{"+".join("1" * 9)}" }}'
            for index in range(900)
        )
        spells = (f's{index} = {{ level = 1, dice = "1d{index + 2}+{"+".join("1" * 20)}" }}' for index in range(1000))
        pack = "\n".join(
            [f'name = "P{next(pack_numbers)}"', 'extends = "bx"', "[equipment]", *equipment, "[spells.x]", *spells]
        )
        preview = await send_slow_command(discord, "game import", actor, file=("pack.toml", pack.encode()))
        return (
            await discord.click_button(preview.message, "Save", actor=actor)
            if preview.message.button_labels
            else preview
        )

    await benchmark.run_trial("/game import and Save, the largest pack", import_pack, concurrency=2)
    heavy_user, file = benchmark.make_unused_gm(), ("upload", build_party_csv(["Skills", "Weapons"], ["a;" * 1995] * 2))
    queued_imports = asyncio.gather(
        *(send_slow_command(discord, "sheet import", heavy_user, file=file) for _ in range(10))
    )
    other_reply = await send_slow_command(
        discord, "sheet import", make_player(1, 1), file=("a.txt", b"Name: Wulf\nSTR 9")
    )
    assert "Save" in other_reply.message.button_labels, "another server's import goes through"
    await queued_imports


async def run_benchmarks(path: Path) -> bool:
    """Run every trial on the database at `path`, and return whether the latency and memory limits are met."""
    async with create_bot_process(path, 2) as discord:
        benchmark, deadline = IsolationBenchmark(discord), perf_counter() + 20
        benchmark.idle_latency_ms = await benchmark.measure_other_server_latency(lambda: perf_counter() > deadline)
        print(f"\nAnother server's slowest answer with the bot idle: {benchmark.idle_latency_ms:.0f} ms")
        print(f"{'While one user repeats':<52}{'sent':>7}{'served':>8}{'ms':>9}{'MB':>6}")
        for run_trials in (benchmark_rolls_and_log, benchmark_long_options, benchmark_uploads, benchmark_full_server):
            await run_trials(benchmark)
    return all(
        [
            check_limit(
                "another server's slowest answer",
                benchmark.max_latency_ms,
                max(100, round(5 * benchmark.idle_latency_ms)),
                " ms",
            ),
            check_limit("the largest process", benchmark.peak_megabytes, 300, " MB"),
        ]
    )


def main() -> bool:
    """Build a database of two servers, run the trials, and return whether every limit is met."""
    with tempfile.TemporaryDirectory() as temporary_directory:
        populate_database(path := Path(temporary_directory) / "shares.db", 2, 6)
        gc.disable()  # the fake Discord's garbage collection pauses would count as the bot's latency
        try:
            return uvloop.run(run_benchmarks(path))
        finally:
            gc.enable()
