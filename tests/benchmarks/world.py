"""Build benchmark databases, and run the real bot on one."""

import os
import random
import sqlite3
import sys
from contextlib import closing
from itertools import count
from pathlib import Path

from bot.services import actors, character_lookup, rolls
from bot.services.characters import sheets
from bot.services.checks.sheet_checks import build_sheet_check
from bot.services.context import Caller, Context
from bot.storage import schema
from bot.storage.connect import open_database
from bot.storage.location import Location
from bot.storage.queries.characters import SerializedSheet
from bot.storage.sql import begin_transaction
from engine.abilities import ABILITIES
from engine.parsing.commands.check_words import read_phrase
from engine.parsing.sheet_text.statline import read_stats
from engine.roll_log.roll_types import DiceRoll
from engine.rules.house_rules import HouseRules
from tests.support.fake_discord import GUILD_ID, MANAGE_GUILD, MEMBER_PERMISSIONS, DiscordActor, FakeDiscord
from tests.support.fake_discord.payloads import generate_snowflake

ROOT = Path(__file__).parents[2]
SERVER_ID_STRIDE = 1 << 22
TENFOOT_COMMAND = [sys.executable, "-m", "bot"]


def make_player(server_index: int, player_index: int) -> DiscordActor:
    """Return the player number `player_index` of the server number `server_index`."""
    return DiscordActor(
        id=10**17 + server_index * 1000 + player_index,
        name=f"player{player_index}",
        guild=GUILD_ID + server_index * SERVER_ID_STRIDE,
    )


def make_gm(server_index: int = 0, player_index: int = 999) -> DiscordActor:
    """Return a member of the server number `server_index` who has the Manage Server permission."""
    return DiscordActor(
        **vars(make_player(server_index, player_index)) | {"permissions": MEMBER_PERMISSIONS | MANAGE_GUILD}
    )


def generate_stat_line(rng: random.Random) -> str:
    """Return the stat line of a random fighter with 400 to 900 hit points."""
    scores = " ".join(f"{ability} {sum(rng.choices(range(1, 7), k=3))}" for ability in ABILITIES)
    return (
        f"Fighter {rng.randint(1, 9)}, {scores}, HP {rng.randint(400, 900)}, AC {rng.randint(2, 6)}, "
        f"SV D12 W13 P14 B15 S16, stealth dex skilled, listen 2in6, climb {rng.randint(60, 95)}%, sword 1d8"
    )


def populate_database(path: Path, server_count: int, sheets_per_server: int, rolls_per_server: int = 0) -> None:
    """Create a SQLite database at `path` in which every sheet is different.

    In each server, six characters play in the main channel and the rest in other channels.
    """
    rng, engine = random.Random(1), open_database(f"sqlite:///{path}")
    interaction_ids = count(int(generate_snowflake()))  # current timestamps, or the servers would expire as unused

    def build_context(db, server_index, player_index):
        member = make_player(server_index, player_index)
        channel_id = member.channel_id + player_index // 6
        return Context(
            Caller(next(interaction_ids), member.id, member.name, Location(member.guild, channel_id, channel_id)),
            db,
            is_writing=True,
        )

    with begin_transaction(engine) as db:
        for server_index in range(server_count):
            for player_index in range(sheets_per_server):
                sheet = read_stats(generate_stat_line(rng), HouseRules()).new_sheet(f"Hero {player_index}")
                sheets.add_characters(
                    build_context(db, server_index, player_index),
                    [SerializedSheet.from_sheet(sheet)],
                    should_activate=True,
                )
            for roll_index in range(rolls_per_server):
                ctx = build_context(db, server_index, roll_index % 6)
                character = character_lookup.find_active_character(ctx)
                check = build_sheet_check(
                    character, read_phrase(f"{rng.choice(list(ABILITIES))} {roll_index % 3}"), ctx.house_rules
                )
                rolls.roll_and_log(
                    ctx, check if roll_index % 4 else DiceRoll("2d6+1"), actors.Actor.from_character(character)
                )
    engine.dispose()


def copy_server_rows(path: Path, server_count: int) -> None:
    """Copy the rows of a one-server database to `server_count` servers, interleaving the rolls as real play would."""
    id_strides = {
        "server": SERVER_ID_STRIDE,
        "channel": SERVER_ID_STRIDE,
        "owner": 1000,
        "player": 1000,
        "interaction": 10**6,
    }
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.executescript("PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF; PRAGMA cache_size=-1000000")
        last_id = db.execute("SELECT max(id) FROM characters").fetchone()[0]
        db.execute("CREATE TEMP TABLE copies (n INTEGER PRIMARY KEY)")
        db.executemany("INSERT INTO copies VALUES (?)", ((copy_index,) for copy_index in range(server_count)))
        indexes = db.execute("SELECT name, sql FROM sqlite_master WHERE type = 'index' AND sql NOT NULL").fetchall()
        db.executescript("".join(f"DROP INDEX {name};" for name, _ in indexes))
        for table in (schema.servers, schema.characters, schema.party, schema.rolls):
            column_strides = id_strides | {
                "character": last_id,
                "id": SERVER_ID_STRIDE if table is schema.servers else last_id,
            }
            values = ["NULL" if column.name == "number" else f'"{column.name}"' for column in table.c]
            values = [
                f"{value} + n * {column_strides[column.name]}" if column.name in column_strides else value
                for value, column in zip(values, table.c, strict=True)
            ]
            columns = ", ".join(f'"{column.name}"' for column in table.c)
            join_clause = "original CROSS JOIN copies" if table is schema.rolls else "copies CROSS JOIN original"
            db.executescript(
                f"CREATE TEMP TABLE original AS SELECT * FROM {table.name}; DELETE FROM {table.name};"
                f"INSERT INTO {table.name} ({columns}) SELECT {', '.join(values)} FROM {join_clause}; DROP TABLE "
                "original"
            )
        db.executescript("".join(f"{sql};" for _, sql in indexes))
    os.sync()  # otherwise every commit would wait for these gigabytes to be flushed


def build_environment(path: Path) -> dict[str, str]:
    """Return the environment variables that run the bot on the SQLite database at `path`."""
    return {"DATABASE_URL": f"sqlite:///{path}", "PYTHONPATH": str(ROOT)}


def create_bot_process(path: Path, server_count: int = 1, command=(*TENFOOT_COMMAND, "run")) -> FakeDiscord:
    """Return a fake Discord with `server_count` guilds that runs `command` on the database at `path` when entered."""
    guilds = {make_player(server_index, 0).guild: () for server_index in range(server_count)}
    return FakeDiscord(command, env=build_environment(path), cwd=path.parent, guilds=guilds)


def check_limit(description: str, value: float, limit: float, unit: str) -> bool:
    """Print and return whether `value` is at most `limit`."""
    print(
        f"  {description}: {value:,.2f}{unit}, {'meets' if value <= limit else 'MISSES'} the limit of {limit:,g}{unit}"
    )
    return value <= limit
