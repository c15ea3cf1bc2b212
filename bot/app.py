"""Build the bot, run it, and shut it down gracefully."""

import asyncio
import logging
import re
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import aiohttp
import discord

from bot.cogs.attacks import AttacksCog
from bot.cogs.calls import CallsCog, create_call_message
from bot.cogs.checks import ChecksCog
from bot.cogs.combat import FightsCog, create_fight_message
from bot.cogs.contests import ContestsCog
from bot.cogs.experience import ExperienceCog
from bot.cogs.exploration import DelvesCog, create_delve_message
from bot.cogs.gear import GearCog
from bot.cogs.health import HealthCog
from bot.cogs.magic import MagicCog
from bot.cogs.menus import MenusCog
from bot.cogs.modals import ModalsCog
from bot.cogs.odds import OddsCog
from bot.cogs.packs import PacksCog
from bot.cogs.parties import PartyCog
from bot.cogs.privacy import PrivacyCog
from bot.cogs.recap import RecapCog
from bot.cogs.refreshes import StaleMessagesCog
from bot.cogs.roll_log import LogCog
from bot.cogs.settings import SettingsCog
from bot.cogs.sheet_rolls import SheetComponentsCog
from bot.cogs.sheets import SheetsCog
from bot.cogs.suggestions import SuggestionsCog
from bot.cogs.tables import TablesCog
from bot.cogs.treasure import TreasureCog
from bot.config import Config, load_config
from bot.discord_io import application_info
from bot.discord_io.client import Tenfoot
from bot.discord_io.deadlines import DeadlineScheduler
from bot.discord_io.maintenance import MaintenanceTasks
from bot.discord_io.pipeline import on_command_error
from bot.storage import recovery
from bot.storage.connect import open_database
from bot.storage.database import Database
from engine.errors import OutageError, Refusal

log = logging.getLogger(__name__)

# A command switches threads many times, and waits this long at each switch if another thread is busy.
# The default is 5 ms.
_THREAD_SWITCH_INTERVAL_SECONDS = 0.0005
_TOKEN_INSTRUCTIONS = """
  1. Open https://discord.com/developers/applications and pick or create your application.
  2. Under Bot, press Reset Token and copy it.
  3. Put DISCORD_TOKEN=that-token in a file named .env in this folder, or in the environment.
To look around without one, run: tenfoot demo"""
_TOKEN_REJECTED_MESSAGE = (
    t"Discord refused DISCORD_TOKEN. It may have been reset, or be the client secret instead.{_TOKEN_INSTRUCTIONS}"
)
_SHARDS_REJECTED_MESSAGE = t"Discord refused the shards. Raise SHARD_COUNT, or leave it and SHARD_IDS unset."
_MESSAGES_BY_CLOSE_CODE = {
    4004: _TOKEN_REJECTED_MESSAGE,
    4010: _SHARDS_REJECTED_MESSAGE,
    4011: _SHARDS_REJECTED_MESSAGE,
}


async def build_client(database: Database, **options: Any) -> Tenfoot:
    """Return the client with every command registered, not yet connected. `options` are passed to `Tenfoot`."""
    client = Tenfoot(database, **options)
    client.tree.error(on_command_error)
    # Each live message is shared between cogs, so that its edits stay ordered whichever cog makes them.
    call_cards, fight_cards, delve_cards = create_call_message(), create_fight_message(), create_delve_message()
    refresh_cog = StaleMessagesCog(client, call_cards, fight_cards, delve_cards)
    client.refresh_messages, client.handle_deadline = refresh_cog.refresh_messages, refresh_cog.on_deadline
    action_cogs = (
        ChecksCog(),
        ContestsCog(),
        CallsCog(call_cards),
        AttacksCog(),
        HealthCog(),
        GearCog(),
        MagicCog(),
        ExperienceCog(),
        OddsCog(),
    )
    adventure_cogs = FightsCog(fight_cards), DelvesCog(delve_cards), TreasureCog(), RecapCog()
    management_cogs = (
        SheetsCog(),
        SheetComponentsCog(),
        PacksCog(),
        PartyCog(),
        TablesCog(),
        LogCog(),
        SettingsCog(),
        PrivacyCog(),
        ModalsCog(),
        MenusCog(),
        SuggestionsCog(),
    )
    for cog in (*action_cogs, *adventure_cogs, *management_cogs, refresh_cog):
        await client.add_cog(cog)
    return client


def run_bot() -> None:
    """Load the configuration, open the database, and run the bot until it receives SIGTERM or SIGINT.

    Raise `Refusal` if the configuration, the database or the connection to Discord is unusable.
    """
    config = load_config()
    token = config.discord_token.get_secret_value().strip() if config.discord_token else ""
    if not token:
        raise Refusal(t"DISCORD_TOKEN is not set.{_TOKEN_INSTRUCTIONS}")
    _configure_logging(config.log_level, token)
    sys.setswitchinterval(_THREAD_SWITCH_INTERVAL_SECONDS)
    database = Database(open_database(config.database_url))
    if sys.platform == "win32":
        asyncio.run(_serve_until_stopped(config, token, database))
    else:
        import uvloop

        uvloop.run(_serve_until_stopped(config, token, database))


async def _serve_until_stopped(config: Config, token: str, database: Database) -> None:
    """Run the client until a stop signal, then wait for in-flight interactions and close `database`."""
    client = await build_client(
        database, dev_guild=config.dev_guild_id, shard_count=config.shard_count, shard_ids=config.shard_ids
    )
    stop_event, loop = asyncio.Event(), asyncio.get_running_loop()
    for signal_number in (signal.SIGTERM, signal.SIGINT):
        # Windows has no `loop.add_signal_handler`.
        signal.signal(signal_number, lambda *_: loop.is_closed() or loop.call_soon_threadsafe(stop_event.set))
    try:
        async with client:
            client_task = asyncio.create_task(_connect_client(client, config, token))
            stop_task = asyncio.create_task(stop_event.wait())
            await asyncio.wait([client_task, stop_task], return_when=asyncio.FIRST_COMPLETED)
            if client_task.done():
                client_task.result()
            log.info("Stopping: finishing %d interactions", client.interaction_tracker.in_flight_count)
            await client.interaction_tracker.drain_interactions()
            client_task.cancel()
    finally:
        await database.close()


async def _connect_client(client: Tenfoot, config: Config, token: str) -> None:
    """Log in, print the invite URL, release restored deadlines, start the background tasks and stay connected."""
    with _translate_discord_errors():
        await client.login(token)
        print(
            f"Invite Tenfoot to a server: {application_info.build_invite_url(client.application_id or 0)}", flush=True
        )
        await application_info.wait_for_login_quota(client)
        await client.database.write(partial(recovery.release_future_deadlines, now=await client.clock.fetch_time()))
        await client.add_cog(MaintenanceTasks(client, config.health_file))
        await client.add_cog(DeadlineScheduler(client))
        await client.connect()


@contextmanager
def _translate_discord_errors() -> Iterator[None]:
    """Convert a rejected setting into a `Refusal`, and any other connection failure into an `OutageError`."""
    try:
        yield
    except discord.LoginFailure:
        raise Refusal(_TOKEN_REJECTED_MESSAGE) from None
    except discord.ConnectionClosed as close_error:
        if close_error.code in _MESSAGES_BY_CLOSE_CODE:
            raise Refusal(_MESSAGES_BY_CLOSE_CODE[close_error.code]) from None
        raise OutageError(t"Discord hung up with code {close_error.code}. Start again.") from None
    except (aiohttp.ClientError, OSError, discord.HTTPException, discord.GatewayNotFound) as error:
        cause = (
            f"error {error.code or error.status}" if isinstance(error, discord.HTTPException) else type(error).__name__
        )
        raise OutageError(t"Cannot connect to Discord ({cause}). Check the network, then start again.") from None


class _RedactingFormatter(logging.Formatter):
    """Redacts the bot token, and the interaction tokens in Discord URLs that a library's error may quote."""

    def __init__(self, token: str) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")
        self._secret_pattern = re.compile(rf"{re.escape(token)}|(/(?:interactions|webhooks)/\d+/)[\w.-]+")

    def format(self, record: logging.LogRecord) -> str:
        """Return the formatted `record` with every token replaced by `[secret]`."""
        return self._secret_pattern.sub(r"\1[secret]", super().format(record))


def _configure_logging(level: str, token: str) -> None:
    """Log to stderr with tokens redacted: the bot at `level`, and libraries at no less than INFO."""
    handler = logging.StreamHandler()
    handler.setFormatter(_RedactingFormatter(token))
    # Libraries stay at INFO or above: at DEBUG they log whole payloads, including hidden rolls and tokens.
    logging.basicConfig(level=max(logging.INFO, logging.getLevelNamesMapping()[level]), handlers=[handler])
    logging.getLogger("bot").setLevel(level)
    logging.getLogger("alembic.runtime.plugins").setLevel(logging.WARNING)
