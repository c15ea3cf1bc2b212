"""Benchmark every command, button, modal, autocomplete and CLI subcommand on a small and a large database."""

import asyncio
import os
import random
import shutil
import subprocess
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from statistics import median
from time import perf_counter

import uvloop

from bot.ui.actions import Action, ComponentEvent
from tests.benchmarks.world import (
    TENFOOT_COMMAND,
    build_environment,
    check_limit,
    copy_server_rows,
    create_bot_process,
    make_gm,
    make_player,
    populate_database,
)
from tests.support.fake_discord.model import InteractionRecord

SHEETS_PER_SERVER, ROLLS_PER_SERVER, SERVER_COUNT = 50, 250, 20_000
ROUND_COUNT = 30
PARTY_FILE = b"Name,STR,DEX,HP,AC\nAl,12,13,5,4\nBo,9,16,4,5\n"
PACK_FILE = b'name = "Ours"\nextends = "bx"\nclasses.Thief.hit_die = 6'


class TimedClient:
    """A client of one bot that records each interaction's latency, and which commands and actions it has covered."""

    def __init__(self, discord, lock):
        self.discord, self.lock, self.latencies_by_name, self.covered = discord, lock, defaultdict(list), set()

    async def measure_latency(self, name, interaction):
        """Await `interaction`, record its latency in seconds under `name`, and return its result."""
        # the two bots alternate, so that both see the same system noise
        async with self.lock:
            await asyncio.sleep(0.003)
            start = perf_counter()
            reply = await interaction
            self.latencies_by_name[name].append(perf_counter() - start)
        if isinstance(reply, InteractionRecord) and "custom_id" in reply.payload["data"]:
            self.covered.add(ComponentEvent.from_custom_id(reply.payload["data"]["custom_id"]).action)
        return reply

    async def send_command(self, actor, command, variant="", /, **options):
        """Send and time the slash command `command`. Assert that it succeeds, unless `variant` is "mistyped"."""
        self.covered.add(command)
        reply = await self.measure_latency(
            f"/{command} {variant}".strip(), self.discord.send_command(command, options, actor=actor)
        )
        is_error = reply.message and reply.message.text.startswith("⚠️")
        assert not is_error or variant == "mistyped", (command, reply.text)
        return reply

    async def click_button(self, actor, reply, label, context_name):
        """Click and time the button `label` on the message of `reply`.

        `context_name` prefixes the measurement's name.
        """
        return await self.measure_latency(
            f"{context_name}: {label}", self.discord.click_button(reply.message, label, actor=actor)
        )

    async def submit_modal(self, modal_reply, text, context_name):
        """Submit and time the modal of `modal_reply`, with `text` in its first input."""
        label = modal_reply.modal["components"][0]["label"]
        return await self.measure_latency(
            f"{context_name}: form", self.discord.submit_modal(modal_reply, {label: text})
        )


async def benchmark_session(client: TimedClient, round_index: int) -> None:
    """Time every interaction once, leaving the server unchanged except for its log.

    The members depend on `round_index`, to stay within the rate limits.
    """
    member = make_player(0, round_index % 6)
    opponent = make_player(0, (round_index + 1) % 6)
    game_master = make_gm(0, 900 + round_index)
    guest = make_player(0, 800 + round_index)
    await client.send_command(member, "check", stat="str dc:2")
    await client.send_command(member, "check", "carry", stat="dex carry")
    blind = await client.send_command(member, "check", "blind", stat="listen blind")
    for label in ("Peek", "Reveal"):
        await client.click_button(game_master, blind, label, "blind check")
    await client.click_button(
        game_master,
        await client.send_command(game_master, "roll", "secret", dice="1d6 secret"),
        "Reveal",
        "secret roll",
    )
    await client.send_command(member, "roll", dice="4d6kh3")
    await client.send_command(member, "roll", "large", dice="20x500d100")
    await client.click_button(
        member, await client.send_command(member, "roll", "mistyped", dice="3f6"), "3d6", "refusal"
    )
    await client.send_command(member, "attack", ac="5")
    await client.send_command(member, "hp", change="-1d6")
    hit = await client.send_command(game_master, "attack", "a character", ac="Hero 0 1d4 bonus +15")
    if "Apply" in hit.message.button_labels:
        await client.click_button(game_master, hit, "Apply", "attack")
    await client.send_command(member, "contest", stat="str vs 14")
    await client.click_button(
        opponent,
        await client.send_command(member, "contest", "member", stat="str", opponent=opponent),
        "Roll",
        "challenge",
    )
    await client.click_button(
        member,
        await client.send_command(member, "contest", "member", stat="str", opponent=opponent),
        "Call off",
        "challenge",
    )
    call = await wait_for_public_followup(
        client, await client.send_command(game_master, "call", stat="dex blind", needs="half")
    )
    await client.click_button(member, call, "Roll", "call")
    for label in ("Roll the rest", "Peek", "Reveal", "Close"):
        await client.click_button(game_master, call, label, "call")
    await client.send_command(member, "odds", of="4d6kh3")
    await client.send_command(member, "odds", "check", of="str 2")
    await client.send_command(member, "odds", "all rules", of="str", versus="14", rule="all")
    await client.send_command(member, "odds", "heavy", of="2000d6")
    await benchmark_sheets(client, guest, game_master)
    await benchmark_characters(client, make_player(0, 700 + round_index), member, game_master)
    await benchmark_delve(client, member, opponent, game_master)
    await client.send_command(
        game_master, "table add", name="Wanderers", entries="1-3 goblins; 4-5 [[2d6]] rats; 6 an ogre", players=True
    )
    await client.send_command(member, "table roll", name="Wanderers")
    await client.send_command(game_master, "table show", name="Wanderers")
    await client.submit_modal(
        await client.send_command(game_master, "table add", "form", name="Typed"), "rain\nsun", "table"
    )
    for name in ("Wanderers", "Typed"):
        deleted = await client.send_command(game_master, "table delete", name=name)
        await client.discord.wait_until(lambda deleted=deleted: "Deleted" in deleted.text)
    for command in ("party show", "help", "log recent", "log luck", "log seed", "log reveal"):
        await client.send_command(game_master, command)
    await client.send_command(game_master, "settings", in6_base=2)
    client.export = next(iter((await client.send_command(game_master, "log export")).message.files.values()))
    await client.click_button(guest, await client.send_command(guest, "forget"), "Keep it", "forget")
    await client.click_button(guest, await client.send_command(guest, "forget"), "Delete my data", "forget")
    for command, (root, path) in client.discord.get_commands().items():
        for option in (path or [root])[-1].get("options", []):
            if option.get("autocomplete"):
                await client.measure_latency(
                    f"autocomplete {option['name']}",
                    client.discord.get_autocomplete_choices(command, option["name"], "h", actor=game_master),
                )


async def benchmark_sheets(client: TimedClient, guest, game_master) -> None:
    """Time the commands that create, edit, import, delete and restore sheets."""
    await client.send_command(guest, "sheet create", name="Guest")
    await client.send_command(guest, "sheet set", stats="str 15, stealth dex expert")
    error_reply = await client.submit_modal(await client.send_command(guest, "sheet edit"), "STR 170", "edit, refused")
    await client.submit_modal(
        await client.click_button(guest, error_reply, "Fix it", "edit"), "name: Guest\nSTR 17", "edit"
    )
    for command in ("sheet show", "sheet use", "sheet export", "party remove", "party add"):
        await client.send_command(guest, command, character="Guest")
    for command in ("sheet delete", "sheet restore"):
        await client.send_command(guest, command, character="Guest")
    await client.send_command(game_master, "sheet give", character="Guest", player=guest)
    await client.send_command(game_master, "sheet list")
    await client.click_button(
        guest, await client.send_command(guest, "sheet import", file=("party.csv", PARTY_FILE)), "Save", "import"
    )
    await client.measure_latency(
        "list: menu",
        client.discord.select_option(
            (await client.send_command(guest, "sheet list", "own")).message, "Al", actor=guest
        ),
    )
    for label in ("Replace", "Cancel"):
        preview = await client.submit_modal(
            await client.send_command(guest, "sheet import", "form"), PARTY_FILE.decode(), "import"
        )
        await client.click_button(guest, preview, label, "import")
    await client.send_command(game_master, "sheet create", name="Al")
    preview = await client.send_command(game_master, "sheet import", "two match", file=("party.csv", PARTY_FILE))
    await client.measure_latency(
        "import: menu",
        client.discord.select_option(preview.message, "Nobody: it is a new character", actor=game_master),
    )
    await client.send_command(game_master, "sheet delete", character="Al")


async def benchmark_characters(client: TimedClient, guest, other_member, game_master) -> None:
    """Time character creation, gear, magic, experience and game packs."""
    card = await client.send_command(guest, "sheet create", name="Novice")
    for label in ("Cleric", "Starting kit"):
        await client.click_button(guest, card, label, "new sheet")
    await client.send_command(guest, "sheet set", stats="level 2")
    sheet = await client.send_command(guest, "sheet show")
    await client.click_button(guest, sheet, "STR", "sheet")
    await client.measure_latency(
        "sheet: menu", client.discord.select_option(sheet.message, "listen 1-in-6", actor=guest)
    )
    await client.send_command(guest, "gear", change="+120 gp, buy 12 torches, wear mace")
    await client.click_button(
        guest, await client.send_command(guest, "gear", "share", change="share 100 gp"), "Undo", "share"
    )
    await client.send_command(guest, "sheet set", stats="AC 0, poison 20")
    gear_reply = await client.send_command(
        guest, "gear", "armour", change="+2 leather, wear leather, +plate, wear plate"
    )
    for label in [
        button_label for button_label in gear_reply.message.button_labels if button_label.startswith("Use AC")
    ]:
        await client.measure_latency(
            "gear: Use AC", client.discord.click_button(gear_reply.message, label, actor=guest)
        )
    await client.send_command(guest, "prepare", spells="cure light")
    await client.send_command(guest, "cast", spell="cure light Novice")
    await client.send_command(guest, "turn", undead="ghouls")
    await client.send_command(guest, "rest", length="day")
    award_reply = await client.click_button(
        game_master, await client.send_command(game_master, "xp", amount="3000 Novice"), "Award", "xp"
    )
    await client.click_button(guest, await wait_for_public_followup(client, award_reply), "Level up", "xp")
    await client.send_command(guest, "sheet set", stats="level 4, xp 20000")
    await client.click_button(
        guest,
        await client.click_button(guest, await client.send_command(guest, "sheet show"), "Level up", "sheet"),
        "Use the new numbers",
        "level",
    )
    await client.click_button(guest, await client.send_command(guest, "hp", change="=0"), "Dead", "hp")
    await client.discord.click_button(
        (await client.discord.send_command("forget", actor=guest)).message, "Delete my data", actor=guest
    )
    await client.click_button(
        game_master,
        await client.send_command(game_master, "game import", file=("pack.toml", PACK_FILE)),
        "Save",
        "game",
    )
    await client.send_command(game_master, "game use", name="Ours")
    await client.send_command(other_member, "check", "own pack", stat="listen")
    await client.send_command(game_master, "game use", name="bx")
    await client.send_command(game_master, "game export")
    await client.measure_latency(
        "help: menu",
        client.discord.select_option(
            (await client.send_command(guest, "help")).message, "Checks and saves", actor=guest
        ),
    )


async def benchmark_delve(client: TimedClient, member, opponent, game_master) -> None:
    """Time a delve, a fight, treasure, and calls with a deadline or damage."""
    delve = await wait_for_public_followup(client, await client.send_command(game_master, "delve", wanderers="none"))
    await client.click_button(member, delve, "Light", "delve")
    for label in ("Next turn", "Rest", "Peek", "Undo", "End"):
        await client.click_button(game_master, delve, label, "delve")
    await benchmark_fight(client, member, opponent, game_master)
    second_channel_gm = replace(
        game_master, channel=game_master.channel_id + 50
    )  # where the party has ordinary hit points
    if "/odds fight" not in client.latencies_by_name:
        for name in ("Ash", "Birch", "Elm", "Oak", "Yew"):
            await client.discord.send_command(
                "sheet create", name=f"{name} fighter 2", stats="HP 11, AC 4, sword 1d8", actor=second_channel_gm
            )
    await client.send_command(second_channel_gm, "odds", "fight", of="fight 6 goblins; ogre")
    share_reply = await client.click_button(
        game_master, await client.send_command(game_master, "treasure", type="A + 500 gp"), "Share out", "treasure"
    )
    await client.click_button(game_master, share_reply, "Undo", "treasure")
    call = await client.send_command(game_master, "call", "deadline", stat="con 24h")
    await client.send_command(member, "check", "as an answer", stat="con")
    await client.send_command(opponent, "recap")
    await client.click_button(
        opponent, await client.click_button(game_master, call, "Nudge", "deadline"), "Roll", "nudge"
    )
    await client.click_button(game_master, call, "Close", "deadline")
    call = await client.send_command(game_master, "call", "damage", stat="save breath damage 2d6")
    for label in ("Roll the rest", "Undo"):
        await client.click_button(game_master, call, label, "damage")
    await benchmark_wanderers(client, member, game_master)


async def benchmark_wanderers(client: TimedClient, member, game_master) -> None:
    """Time an encounter with wandering monsters.

    Their poison nearly always forces a save, and their morale nearly always fails.
    """
    await client.send_command(
        game_master, "table add", name="Vermin", entries="1 Giant Centipede (8); 2 Giant Centipede (8)"
    )
    delve = await wait_for_public_followup(
        client, await client.send_command(game_master, "delve", "wanderers", wanderers="Vermin every turn 6in6")
    )
    encounter_reply = await client.click_button(game_master, delve, "Next turn", "wanderers")
    await client.discord.wait_until(lambda: encounter_reply.followups)
    card = await wait_for_public_followup(
        client,
        await client.click_button(
            game_master, replace(encounter_reply, message=encounter_reply.followups[0]), "Fight", "wanderers"
        ),
    )
    card = await wait_for_public_followup(
        client, await client.click_button(game_master, card, "Next round", "fight")
    )  # past any surprise
    await client.click_button(member, await client.click_button(game_master, card, "Nudge", "fight"), "Attack", "nudge")
    await client.click_button(game_master, card, "Foes attack", "vermin")
    for label in {"Save"} & {*card.message.button_labels}:
        await client.click_button(game_master, card, label, "fight")
    await client.send_command(game_master, "hp", "of a foe", change="=0 centipedes 1-4")
    card = await wait_for_public_followup(client, await client.click_button(game_master, card, "Next round", "fight"))
    morale_reply = await client.click_button(game_master, card, "Foes attack", "vermin")
    if "Flee" in morale_reply.message.button_labels:
        await client.click_button(game_master, morale_reply, random.choice(["Flee", "Fight on"]), "morale")
    end_reply = await client.click_button(
        game_master, await client.send_command(game_master, "fight", "show", foes="show"), "End", "fight"
    )
    await client.discord.wait_until(
        lambda: any("Next turn" in message.button_labels for message in end_reply.followups)
    )
    await client.click_button(game_master, replace(end_reply, message=end_reply.followups[0]), "Treasure", "fight")
    await client.click_button(game_master, replace(end_reply, message=end_reply.followups[1]), "End", "delve")
    deleted = await client.send_command(game_master, "table delete", name="Vermin")
    await client.discord.wait_until(lambda: "Deleted" in deleted.text)


async def benchmark_fight(client: TimedClient, member, opponent, game_master) -> None:
    """Time the commands and buttons of a fight."""
    await client.send_command(game_master, "party front", names="Hero 0, Hero 1")
    card = await wait_for_public_followup(
        client, await client.send_command(game_master, "fight", foes="6 goblins; ogre")
    )
    await client.click_button(member, card, "Attack", "fight")
    await client.measure_latency("fight: menu", client.discord.select_option(card.message, "Ogre", actor=opponent))
    await client.click_button(make_player(0, (opponent.id + 1) % 1000 % 6), card, "Pass", "fight")
    for label in ("Foes attack", "Foes", "Undo"):
        await client.click_button(game_master, card, label, "fight")
    await client.send_command(member, "attack", "a foe", ac="ogre")
    await client.send_command(game_master, "hp", "of a foe", change="-1 ogre")
    await client.send_command(game_master, "effect", what="goblins 4-6 asleep")
    await client.send_command(game_master, "morale", score="7")
    card = await wait_for_public_followup(client, await client.click_button(game_master, card, "Next round", "fight"))
    await client.send_command(member, "cast", "at foes", spell="fire ball scroll")
    await client.discord.wait_until(lambda: "Foes save" in card.message.button_labels)
    await client.click_button(game_master, card, "Foes save", "fight")
    await client.click_button(game_master, card, "End", "fight")


async def wait_for_public_followup(client: TimedClient, reply):
    """Wait for the first public follow-up of `reply`, and return a copy of `reply` with that as its `message`."""
    await client.discord.wait_until(lambda: any(not message.ephemeral for message in reply.followups))
    return replace(reply, message=next(message for message in reply.followups if not message.ephemeral))


async def benchmark_interactions(small_path: Path, large_path: Path) -> tuple[bool, float]:
    """Time every interaction on both databases.

    Return whether the limit is met, and the bot's startup time in seconds.
    """
    async with create_bot_process(small_path) as small_bot, create_bot_process(large_path) as large_bot:
        lock = asyncio.Lock()
        clients = TimedClient(small_bot, lock), TimedClient(large_bot, lock)
        for round_index in range(ROUND_COUNT):
            await asyncio.gather(
                *(benchmark_session(client, round_index) for client in clients[:: 1 if round_index % 2 else -1])
            )
        # Next part runs the same code as /log export, and appears only on a log of megabytes.
        # The pages of a menu appear only for a member with over 25 characters.
        missing = (
            {*small_bot.get_commands(), *Action}
            - {Action.EXPORT_MORE, Action.MENU_OPEN, Action.MENU_PAGE}
            - clients[0].covered
        )
        assert not missing, f"missing from the benchmark: {missing}"
        small_path.with_name("log.json").write_bytes(clients[0].export)
        await small_bot.kill()
        start = perf_counter()
        await small_bot.start()
        startup_seconds = perf_counter() - start
    print(f"\n{'Median ms, tap to answer':<28}{'small':>9}{'large':>9}")
    ratios = []
    for name in filter(clients[1].latencies_by_name.get, clients[0].latencies_by_name):
        small_ms, large_ms = (median(client.latencies_by_name[name]) * 1000 for client in clients)
        ratios.append(large_ms / small_ms)
        print(f"{name:<28}{small_ms:>9.1f}{large_ms:>9.1f}{ratios[-1]:>8.2f}x")
    return check_limit("worst on the large database", max(ratios), 1.5, "x"), startup_seconds


def benchmark_cli(small_path: Path, large_path: Path, startup_seconds: float) -> bool:
    """Time every subcommand. Return whether `odds`, `check` and `contest` take at most 1.5 times as long as `roll`."""

    def time_subcommand(arguments: str, path: Path = small_path, run_count: int = 5) -> float:
        min_seconds = float("inf")
        for _ in range(run_count):
            path.with_name("copy.db").unlink(missing_ok=True)
            start = perf_counter()
            command = [*TENFOOT_COMMAND, *arguments.split()]
            subprocess.run(
                command, env=os.environ | build_environment(path), cwd=path.parent, check=True, capture_output=True
            )
            min_seconds = min(min_seconds, perf_counter() - start)
        print(
            f"tenfoot {arguments.partition(' postgres')[0] + (' (large)' if path is large_path else ''):<32}"
            f"{min_seconds * 1000:>9,.0f}"
        )
        return min_seconds

    print(f"\n{'Best ms, whole process':<40}\n{'tenfoot run, until connected':<40}{startup_seconds * 1000:>9,.0f}")
    small_path.with_name("party.csv").write_bytes(PARTY_FILE)
    small_path.with_name("table.txt").write_text("1-3 goblins\n4-6 rats")
    small_path.with_name("monster.txt").write_text("Hag: AC 5, HD 3, claw 1d6")
    roll_seconds = time_subcommand("roll 3d6", run_count=15)
    max_seconds = max(
        time_subcommand(arguments, run_count=15) for arguments in ("odds 4d6kh3", "check --score 17", "contest 18 16")
    )
    for arguments in ("roll 10000d6", "odds 100d100", "table table.txt", "monster monster.txt"):
        time_subcommand(arguments)
    small_path.with_name("pack.toml").write_bytes(PACK_FILE)
    for arguments in (
        "monster ogre",
        "character Al dwarf 9",
        "treasure S",
        "treasure 10 x A",
        "pack",
        "pack pack.toml",
    ):
        time_subcommand(arguments)
    for arguments in ("sheet party.csv", "fight party.csv ogre", "verify log.json", "backup copy.db"):
        time_subcommand(arguments)
    time_subcommand("backup copy.db", large_path, run_count=1)
    if postgres_url := os.environ.get("TENFOOT_BENCH_POSTGRES"):  # an empty database, which this fills
        time_subcommand(f"move {postgres_url}", run_count=1)
    start = perf_counter()
    with subprocess.Popen([*TENFOOT_COMMAND, "demo"], stdout=subprocess.PIPE, text=True) as demo:
        next(line for line in demo.stdout if "http://" in line)
        print(f"{'tenfoot demo, until its page is up':<40}{(perf_counter() - start) * 1000:>9,.0f}")
        demo.terminate()
    return check_limit("odds, a check or a contest, against a roll", max_seconds / roll_seconds, 1.5, "x")


def main() -> bool:
    """Build both databases, run the benchmarks, and return whether every limit is met."""
    with tempfile.TemporaryDirectory() as temporary_directory:
        small_path, large_path = Path(temporary_directory) / "small.db", Path(temporary_directory) / "large.db"
        print(
            f"\nBuilding a database of {SHEETS_PER_SERVER * SERVER_COUNT:,} sheets and "
            f"{ROLLS_PER_SERVER * SERVER_COUNT:,} rolls",
            flush=True,
        )
        populate_database(small_path, 1, SHEETS_PER_SERVER, ROLLS_PER_SERVER)
        copy_server_rows(Path(shutil.copy(small_path, large_path)), SERVER_COUNT)
        is_limit_met, startup_seconds = uvloop.run(benchmark_interactions(small_path, large_path))
        return all([is_limit_met, benchmark_cli(small_path, large_path, startup_seconds)])
