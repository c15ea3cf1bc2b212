"""Acts on the deadlines of this process's servers, as each falls due by Discord's clock."""

import asyncio
import logging
from functools import partial

from discord.ext import commands, tasks

from bot.discord_io.client import Tenfoot
from bot.discord_io.responder import SEND_ERRORS
from bot.services.context import Caller
from bot.storage.queries import deadlines
from bot.storage.queries.deadlines import Deadline
from engine.errors import OutageError, ReportableError

log = logging.getLogger(__name__)

_DEADLINE_BATCH_SIZE = 20
_RETRY_DELAY_SECONDS = 15


class DeadlineScheduler(commands.Cog):
    """The background task that calls the client's `handle_deadline` for each due deadline."""

    def __init__(self, client: Tenfoot) -> None:
        self._client = client

    async def cog_load(self) -> None:
        """Start the background task."""
        self.watch_deadlines.start()

    async def cog_unload(self) -> None:
        """Cancel the background task."""
        self.watch_deadlines.cancel()

    @tasks.loop()
    async def watch_deadlines(self) -> None:
        """Dispatch the due deadlines or sleep until the next. After an error, log it and wait before the retry."""
        await self._client.wait_until_ready()
        try:
            await self._dispatch_due_or_sleep()
        except (ReportableError, *SEND_ERRORS):
            log.warning("Could not look at the deadlines, and will try again")
            await asyncio.sleep(_RETRY_DELAY_SECONDS)
        except Exception:  # an uncaught exception would end the loop
            log.exception("The deadlines failed")
            await asyncio.sleep(_RETRY_DELAY_SECONDS)

    async def _dispatch_due_or_sleep(self) -> None:
        """Handle one batch of due deadlines concurrently and raise the first error, or sleep if none is due."""
        client = self._client
        list_shard_deadlines = partial(
            deadlines.list_next_deadlines, shards=list(client.shards), shard_count=client.shard_count or 1
        )
        next_deadlines = await client.database.read(partial(list_shard_deadlines, limit=_DEADLINE_BATCH_SIZE))
        now = await client.clock.fetch_time() if next_deadlines else 0
        due_deadlines = [deadline for deadline in next_deadlines if deadline.due_at <= now]
        if not due_deadlines:
            await client.deadline_timer.sleep_until(next_deadlines[0].due_at if next_deadlines else None, now)
        for error in await asyncio.gather(*map(self._dispatch_deadline, due_deadlines), return_exceptions=True):
            if error:
                raise error

    async def _dispatch_deadline(self, deadline: Deadline) -> None:
        """Pass `deadline` to the client's handler, counted as in flight. Raise `OutageError` during shutdown."""
        tracker = self._client.interaction_tracker
        if tracker.is_stopping:
            raise OutageError(t"The next start will do it.")
        tracker.in_flight_count += 1  # so that shutdown waits for the ping to be sent
        try:
            caller = Caller(deadline.call_id, 0, "", deadline.location, deadline=deadline.due_at)
            await self._client.handle_deadline(caller)
        finally:
            tracker.in_flight_count -= 1
