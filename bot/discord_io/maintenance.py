"""Background maintenance: track server membership, delete expired data, checkpoint SQLite, and report health."""

import asyncio
import logging
from contextlib import suppress
from functools import partial
from pathlib import Path

import discord
from discord.ext import commands, tasks
from sqlalchemy.exc import DBAPIError

from bot.discord_io.client import Tenfoot
from bot.discord_io.responder import SEND_ERRORS
from bot.storage import marker
from bot.storage.queries import expiry
from engine.errors import OutageError

log = logging.getLogger(__name__)

_SWEEP_INTERVAL_SECONDS = 6 * 60 * 60


class MaintenanceTasks(commands.Cog):
    """The periodic tasks and the listeners for joining and leaving servers."""

    def __init__(self, client: Tenfoot, health_file: Path | None) -> None:
        self._client, self._database, self._health_file = client, client.database, health_file
        self._new_session_event = asyncio.Event()
        self._last_batch_count = self._checkpointed_batch_count = -1
        self._failed_write_count = 0

    async def cog_load(self) -> None:
        """Start the periodic tasks. The health task runs only if a health file is configured."""
        self.sweep_expired_data.start()
        self.checkpoint_when_idle.start()
        if self._health_file:
            self.touch_health_file.start(self._health_file)

    async def cog_unload(self) -> None:
        """Cancel the periodic tasks."""
        for loop in (self.sweep_expired_data, self.checkpoint_when_idle, self.touch_health_file):
            loop.cancel()

    @commands.Cog.listener()
    async def on_shard_ready(self, _shard: int) -> None:
        """Trigger a sweep, since Discord does not replay missed events to a new session."""
        self._new_session_event.set()

    @commands.Cog.listener()
    async def on_guild_remove(self, guild: discord.Guild) -> None:
        """Record that the bot was removed from `guild`. An outage is a different event, `on_guild_unavailable`."""
        with suppress(OutageError, *SEND_ERRORS):  # the next sweep detects the removal
            await self._record_removal(guild.id, await self._client.clock.fetch_time())

    @commands.Cog.listener()
    async def on_guild_join(self, guild: discord.Guild) -> None:
        """Record that the bot was added to `guild`."""
        log.info("Added to server %d", guild.id)
        with suppress(OutageError):
            await self._database.write(partial(expiry.record_server_join, server=guild.id))

    @tasks.loop()
    async def sweep_expired_data(self) -> None:
        """Sync server membership and delete expired data, then wait for `_SWEEP_INTERVAL_SECONDS` or a new session."""
        await self._client.wait_until_ready()
        self._new_session_event.clear()
        try:
            now = await self._client.clock.fetch_time()
            await self._sync_server_membership(now)
            await self._delete_expired_data(now)
            log.info("Deleted what had expired")
        except (OutageError, *SEND_ERRORS):
            log.warning("Old data was not deleted this time; the next sweep will do it")
        except Exception:  # an uncaught exception would end the loop, and all deletion with it
            log.exception("The sweep failed")
        with suppress(TimeoutError):
            await asyncio.wait_for(self._new_session_event.wait(), _SWEEP_INTERVAL_SECONDS)

    async def _record_removal(self, server: int, now: int) -> None:
        """Log and store that the bot was removed from `server` at `now`, and evict it from the usage cache."""
        log.info(
            "Removed from server %d. Its data is kept for %d days, or while it plays", server, expiry.GRACE_PERIOD_DAYS
        )
        self._client.jobs.invalidate_usage(server)
        await self._database.write(partial(expiry.record_server_removal, server=server, now=now))

    def _is_on_local_shard(self, server: int) -> bool:
        """Return whether `server` belongs to one of this process's shards."""
        return (server >> 22) % (self._client.shard_count or 1) in self._client.shards

    async def _sync_server_membership(self, now: int) -> None:
        """Record the joins and removals that local shards missed, and start the expiry of servers without the bot."""
        activity_by_server = await self._database.read(expiry.load_server_activity)
        # Fetched from the API: discord.py's cache retains a server that kicked the bot between two sessions.
        current_servers = {guild.id async for guild in self._client.fetch_guilds(limit=None, with_counts=False)}
        recorded_servers = {server for server, activity in activity_by_server.items() if activity.has_bot}
        for server in filter(self._is_on_local_shard, current_servers - recorded_servers):
            await self._database.write(partial(expiry.record_server_join, server=server))
        for server in filter(self._is_on_local_shard, recorded_servers - current_servers):
            await self._record_removal(server, now)
        for server in filter(self._is_on_local_shard, activity_by_server.keys() - current_servers):
            if activity_by_server[server].used_at is None:
                await self._database.write(partial(expiry.initialize_used_at, server=server, now=now))

    async def _delete_expired_data(self, now: int) -> None:
        """Purge the expired servers of local shards, and every expired deleted character and draft."""
        read, write = self._database.read, self._database.write
        for server in filter(self._is_on_local_shard, await read(partial(expiry.list_expired_server_ids, now=now))):
            while not await write(partial(expiry.purge_server_batch, server=server, now=now)):
                pass
        for character_id in await read(partial(expiry.list_expired_character_ids, now=now)):
            await write(partial(expiry.purge_expired_character, character_id=character_id, now=now))
        while await write(partial(expiry.purge_replaced_sheet_batch, now=now)):
            pass
        for draft_id in await read(partial(expiry.list_expired_draft_ids, now=now)):
            await write(partial(expiry.purge_draft, draft_id=draft_id))

    @tasks.loop(seconds=1)
    async def checkpoint_when_idle(self) -> None:
        """Checkpoint the write-ahead log after a second without writes, to keep the main SQLite file nearly current."""
        batch_count = self._database.batch_count
        is_idle = batch_count == self._last_batch_count
        if is_idle and batch_count != self._checkpointed_batch_count:
            with suppress(OutageError):  # the database has logged why
                await self._database.checkpoint_wal()
            self._checkpointed_batch_count = batch_count
        self._last_batch_count = batch_count

    @tasks.loop(seconds=15)
    async def touch_health_file(self, health_file: Path) -> None:
        """Touch `health_file` if all shards are connected, no write has newly failed, and a test write succeeds."""
        await self._client.wait_until_ready()
        has_write_failed = self._database.failed_write_count > self._failed_write_count
        self._failed_write_count = self._database.failed_write_count
        if has_write_failed or any(shard.is_closed() for shard in self._client.shards.values()):
            return
        try:
            await self._database.write(marker.advance_generation)
            await asyncio.to_thread(health_file.touch)
        except OutageError:
            pass  # the database has logged why
        except DBAPIError:
            log.exception("The database refused a write")
        except OSError as error:
            log.error("Cannot touch HEALTH_FILE %s: %s", health_file, error.strerror)
