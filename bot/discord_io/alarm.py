"""An interruptible sleep until a time on Discord's clock."""

import asyncio
import math
from contextlib import suppress


class DeadlineTimer:
    """Sleeps until the next deadline, and wakes early for an earlier deadline or a jump in Discord's time."""

    def __init__(self) -> None:
        self._wake_time = math.inf
        self._latest_notice = 0
        self._wake_event = asyncio.Event()

    async def sleep_until(self, wake_time: int | None, now: int) -> None:
        """Sleep from `now` until `wake_time`, or until a deadline is scheduled if it is None. This may return early."""
        self._wake_time = wake_time or math.inf
        with suppress(TimeoutError):
            await asyncio.wait_for(self._wake_event.wait(), wake_time and wake_time - max(now, self._latest_notice))
        self._wake_time = math.inf
        self._wake_event.clear()

    def schedule_wakeup(self, wake_time: int) -> None:
        """Interrupt the sleep if `wake_time` is earlier than the time at which it would end."""
        if wake_time < self._wake_time:
            self._wake_event.set()

    def sync_clock(self, now: int) -> None:
        """Record Discord's time `now`, and interrupt the sleep if `now` has reached its end.

        Every interaction carries Discord's time, whereas the host's clock stops while the host is suspended.
        """
        self._latest_notice = now
        if now >= self._wake_time:
            self._wake_event.set()
