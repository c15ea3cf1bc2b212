"""Run the real bot on the fake Discord, and drive it from one guild."""

import asyncio
import itertools
import json
import os
import sys
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from sqlalchemy import NullPool, create_engine, text

from bot.config import Config
from bot.storage.connect import parse_database_url
from engine.dice.rolling import format_verdict
from tests.support.fake_discord import GUILD_ID, MANAGE_GUILD, MEMBER_PERMISSIONS, DiscordActor, FakeDiscord

ROOT = Path(__file__).parents[2]
TENFOOT_COMMAND = [sys.executable, "-m", "bot"]
STATS = "STR 17 INT 8 WIS 10 DEX 7 CON 15 CHA 6, HP 8, AC 5"
PRIVATE_INPUT_MESSAGE = "What you typed stays private"
SWEEP_LOG_MESSAGE = "Deleted what had expired"
NOTHING_SAVED_MESSAGE = "nothing was saved"
_unused_server_ids = itertools.count(GUILD_ID + 1000, 1000)


def build_environment(url, **settings):
    """Return the bot's environment variables for the database `url`. Every setting not in `settings` is blanked."""
    blank_settings = {name.upper(): "" for name in Config.model_fields}
    return blank_settings | {"PYTHONPATH": str(ROOT), "DATABASE_URL": url} | settings


def create_bot_process(url, working_directory, *, command=TENFOOT_COMMAND, settings=None, **options):
    """Return a fake Discord that runs the bot on the database `url` when entered.

    The bot runs in `working_directory`, so that it finds no `.env`. Startup waits for its first expiry sweep, so that a
    test cannot race with the sweep.
    """
    env = build_environment(url, **settings or {})
    discord = FakeDiscord([*command, "run"], env=env, cwd=working_directory, ready_line=SWEEP_LOG_MESSAGE, **options)
    discord.ack_timeout_seconds = 60  # tolerates a loaded machine. The benchmarks enforce Discord's 3 seconds
    return discord


async def run_cli(*arguments, working_directory, url=""):
    """Run `tenfoot` with `arguments` in a subprocess, and return its exit status and output."""
    process = await asyncio.create_subprocess_exec(
        *TENFOOT_COMMAND,
        *map(str, arguments),
        env=os.environ | build_environment(url),
        cwd=working_directory,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
    )
    output, _ = await process.communicate()
    return process.returncode, output.decode()


def list_responses(reply):
    """Return the new messages that respond to the interaction of `reply`, without placeholders."""
    messages = [message for message in (reply.message, *reply.followups) if message and message is not reply.source]
    return [
        message for message in messages if message.text not in ("", "…") and PRIVATE_INPUT_MESSAGE not in message.text
    ]


def contains_check_result(text, roll):
    """Return whether one line of `text` has the character name and the verdict of the logged check `roll`."""
    outcome = format_verdict(json.loads(roll.result)["margin"])
    return any(roll.name in line and outcome in line for line in text.splitlines())


def get_first_face(roll):
    """Return the first face of the logged `roll`, which is its total if it is one die with no modifier."""
    return json.loads(roll.dice)[0][1][0]


class GuildDriver:
    """One guild of a running bot, with a GM, two players, and direct access to the database."""

    def __init__(self, discord, url, server=GUILD_ID, gm_id=100):
        self.discord, self.url, self.server = discord, url, server
        self.gm = DiscordActor(gm_id, "gm", server, permissions=MEMBER_PERMISSIONS | MANAGE_GUILD)
        self.ann, self.bob = self.make_player(1), self.make_player(2)

    async def create_other_guild(self):
        """Add the bot to a new guild with the same members, and return its driver."""
        server_id = next(_unused_server_ids)
        await self.discord.add_guild(server_id)
        return GuildDriver(self.discord, self.url, server_id)

    def make_player(self, number):
        """Return the player `number` of this guild. Ann is 1 and Bob is 2."""
        return DiscordActor(self.gm.id + number, f"player{number}", self.server)

    def remove_gm_permissions(self, member):
        """Return a copy of `member` with only the default permissions."""
        return replace(member, permissions=MEMBER_PERMISSIONS)

    async def collect_response(self, reply):
        """Wait for the first new message that responds to `reply`, and return it."""
        await self.discord.wait_until(lambda: list_responses(reply))
        return list_responses(reply)[0]

    async def run_command(self, actor, command, /, **options):
        """Send the slash command `command` as `actor`, and return the first message of the response."""
        return await self.collect_response(await self.discord.send_command(command, options, actor=actor))

    async def click_for_response(self, actor, message, label):
        """Click the button `label` on `message`, and return the new message that responds to it."""
        return await self.collect_response(await self.discord.click_button(message, label, actor=actor))

    async def click_button(self, actor, message, label):
        """Click the button `label`, wait until `message` is edited, and return the interaction."""
        previous_data = message.data
        reply = await self.discord.click_button(message, label, actor=actor)
        await self.discord.wait_until(lambda: message.data != previous_data)
        return reply

    async def submit_modal(self, modal_reply, input_text):
        """Submit the modal of `modal_reply` with `input_text` in its first input, and return the response message."""
        label = modal_reply.modal["components"][0]["label"]
        return await self.collect_response(await self.discord.submit_modal(modal_reply, {label: input_text}))

    async def create_characters(self):
        """Create the character Brynn for Ann, and Osric for Bob."""
        await self.run_command(self.ann, "sheet create", name="Brynn", stats=STATS)
        await self.run_command(self.bob, "sheet create", name="Osric", stats=STATS.replace("17", "9"))

    async def verify_roll_log(self, working_directory):
        """Reveal the seed, export this guild's log, and return the exit status and output of `tenfoot verify` on it."""
        await self.run_command(self.gm, "log reveal")
        (export,) = (await self.run_command(self.gm, "log export", hidden=True)).files.values()
        (working_directory / "log.json").write_bytes(export)
        return await run_cli("verify", "log.json", working_directory=working_directory)

    @contextmanager
    def open_transaction(self):
        """Yield a separate connection to the bot's database, in a transaction that commits on exit."""
        with create_engine(parse_database_url(self.url), poolclass=NullPool).begin() as db:
            yield db

    def execute_sql(self, statement, **parameters):
        """Execute `statement` with `:server` bound to this guild's id.

        Return its rows, or None if it is not a query.
        """
        with self.open_transaction() as db:
            result = db.execute(text(statement), {"server": self.server, **parameters})
            return result.all() if result.returns_rows else None

    def list_rolls(self):
        """Return this guild's rows of the `rolls` table, oldest first."""
        return self.execute_sql("SELECT * FROM rolls WHERE server = :server ORDER BY number")
