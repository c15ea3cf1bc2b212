"""Per-user job queues, so that one user's backlog delays another user by at most one job."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from engine.errors import RateLimitError


@dataclass(slots=True)
class _UserQueue:
    """One user's lock, and the number of their jobs that are running or waiting."""

    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    length: int = 0


class UserQueues:
    """Runs each user's jobs one at a time, in order. `job_description` names the jobs in the queue-full error."""

    def __init__(self, max_length: int, job_description: str) -> None:
        self._max_length, self._job_description = max_length, job_description
        self._queues: dict[int, _UserQueue] = {}

    async def run_job[T](self, user: int, start_job: Callable[[], Awaitable[T]]) -> T:
        """Await `start_job()` after the earlier jobs of `user` have finished.

        Raise `RateLimitError` if the queue is full.
        """
        queue = self._queues.get(user) or self._queues.setdefault(user, _UserQueue())
        if queue.length >= self._max_length:
            raise RateLimitError(
                t"You have {self._max_length} {self._job_description} waiting, which is the limit. "
                t"Let them finish first."
            )
        queue.length += 1
        try:
            async with queue.lock:
                return await start_job()
        finally:
            queue.length -= 1
            if not queue.length:
                del self._queues[user]
