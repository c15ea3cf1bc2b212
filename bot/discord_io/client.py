"""The Discord client, and the state that it shares between commands."""

import asyncio
import gc
import logging
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

import discord
from discord import app_commands
from discord.ext import commands

from bot.discord_io import application_info
from bot.discord_io.alarm import DeadlineTimer
from bot.discord_io.clock import DiscordClock
from bot.discord_io.command_sync import sync_commands
from bot.discord_io.jobs import JobRunner
from bot.discord_io.messages import parse_component_event
from bot.services.context import Caller, DiceSourceFactory, PendingRefreshes
from bot.services.suggestions import PendingCommand
from bot.storage.database import Database
from engine.dice.source import create_seeded_dice
from engine.packs.loader import load_built_in_pack
from engine.rules.house_rules import HouseRules

log = logging.getLogger(__name__)

_MAX_RECENT_INTERACTIONS = 2000
_SHUTDOWN_TIMEOUT_SECONDS = 8  # Docker sends SIGKILL after 10 seconds


class InteractionTracker:
    """Counts in-flight interactions and de-duplicates recent ones, since Discord may deliver an event twice."""

    def __init__(self) -> None:
        self.is_stopping = False
        self.in_flight_count = 0
        self._recent_ids: OrderedDict[int, None] = OrderedDict()

    def register_interaction(self, interaction_id: int) -> bool:
        """Record `interaction_id` as seen. Return False if it had been seen already."""
        if interaction_id in self._recent_ids:
            return False
        self._recent_ids[interaction_id] = None
        if len(self._recent_ids) > _MAX_RECENT_INTERACTIONS:
            self._recent_ids.popitem(last=False)
        return True

    async def drain_interactions(self) -> None:
        """Stop accepting interactions, and wait up to `_SHUTDOWN_TIMEOUT_SECONDS` for those in flight."""
        self.is_stopping = True
        for _ in range(_SHUTDOWN_TIMEOUT_SECONDS * 20):
            if not self.in_flight_count:
                return
            await asyncio.sleep(0.05)
        log.warning("Stopping with %d interactions unanswered", self.in_flight_count)


class Tenfoot(commands.AutoShardedBot):
    """The Discord client, with the database, job runner and trackers that every handler uses."""

    handle_deadline: Callable[[Caller], Awaitable[None]]
    # the last argument is the `Responder` or None
    refresh_messages: Callable[[Caller, PendingRefreshes, Any], Awaitable[None]]

    def __init__(
        self,
        database: Database,
        *,
        dice: DiceSourceFactory = create_seeded_dice,
        dev_guild: int | None = None,
        **shard_options: Any,
    ) -> None:
        discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False  # a dice bot has no voice
        super().__init__(
            commands.when_mentioned,
            help_command=None,
            intents=discord.Intents(guilds=True),
            max_messages=None,
            allowed_mentions=discord.AllowedMentions.none(),
            allowed_contexts=app_commands.AppCommandContext(guild=True),
            allowed_installs=app_commands.AppInstallationType(guild=True),
            **shard_options,
        )
        self.database, self.jobs, self.interaction_tracker = database, JobRunner(database, dice), InteractionTracker()
        self.clock = DiscordClock()
        self.deadline_timer = DeadlineTimer()
        # for commands outside a server, by user id and interaction id
        self.offers: dict[tuple[int, int], PendingCommand] = {}
        self._dev_guild = dev_guild
        parsers = self._connection.parsers
        parsers["INTERACTION_CREATE"] = partial(_parse_or_log, parsers["INTERACTION_CREATE"])

    async def setup_hook(self) -> None:
        """Validate the application's settings, sync the commands, preload the default pack and freeze the heap."""
        assert self.application
        application_info.validate_application_settings(self.application)
        await sync_commands(self.tree, self.database, self.application, self._dev_guild)
        load_built_in_pack(HouseRules().game)  # so that no command waits for it
        # Everything loaded so far is permanent. Scanning it for garbage would stall the event loop.
        gc.collect()
        gc.freeze()

    def dispatch(self, event: str, /, *args: Any, **kwargs: Any) -> None:
        """Route a button, menu or modal interaction to the listener for the action in its `custom_id`.

        discord.py's own views and modals are held in memory, and would be lost at every restart.
        """
        if (
            event == "interaction"
            and "custom_id" in (args[0].data or ())
            and (component_event := parse_component_event(args[0].data))
        ):
            event, args = f"action_{component_event.action}", (args[0], component_event)
        super().dispatch(event, *args, **kwargs)

    async def close(self) -> None:
        """Close the job runner, and disconnect from Discord."""
        self.jobs.close()
        await super().close()


def _parse_or_log(parse_interaction: Callable[[Any], None], payload: Any) -> None:
    """Call `parse_interaction`, and log any error, which in the gateway's reader would end the process."""
    try:
        parse_interaction(payload)
    except Exception:
        log.exception("Could not read interaction %s", payload.get("id"))
