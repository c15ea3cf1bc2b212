"""Tell the time by Discord's clock, since the host's may be wrong."""

import time
from email.utils import parsedate_to_datetime

import aiohttp
import discord

_REQUEST_TIMEOUT = aiohttp.ClientTimeout(30)


class DiscordClock:
    """An estimate of how far Discord's clock is ahead of the host's, from `Date` headers and interaction ids."""

    def __init__(self) -> None:
        self._offset: float | None = None  # in seconds

    async def fetch_time(self) -> int:
        """Ask Discord for the time, in Unix seconds, and correct the estimate."""
        sent_at = time.time()
        async with aiohttp.request("GET", f"{discord.http.Route.BASE}/gateway", timeout=_REQUEST_TIMEOUT) as response:
            now = int(parsedate_to_datetime(response.headers["Date"]).timestamp())
        # The header has whole seconds, so it only bounds the offset.
        self._offset = max(now - time.time(), min(self._offset or 0, now + 1 - sent_at))
        return now

    def estimate_age(self, interaction: discord.Interaction[discord.Client]) -> float:
        """Return the seconds since Discord created `interaction`, or 0 before the first `fetch_time`.

        Raise the estimated clock offset first if it would make the age negative.
        """
        if self._offset is None:
            return 0
        min_offset = interaction.created_at.timestamp() - time.time()
        self._offset = max(self._offset, min_offset)
        return self._offset - min_offset

    def set_back(self, seconds: float) -> None:
        """Correct an estimate that has proved to be `seconds` ahead of Discord's clock."""
        self._offset = (self._offset or 0) - seconds
