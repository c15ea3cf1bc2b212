"""Run a command's jobs off the event loop, with fair queueing between users.

A job that no user requested, such as a redraw or a deadline, is queued under its server's id.
"""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from sqlalchemy import Connection

from bot.discord_io.cooldowns import Cooldown
from bot.discord_io.pack_loader import PackLoader
from bot.queues import UserQueues
from bot.services.context import Caller, Context, DiceSourceFactory
from bot.services.rolls import LARGE_ROLL_THRESHOLD
from bot.storage.connect import read_with_new_engine
from bot.storage.database import Database
from bot.storage.location import Location
from bot.storage.queries import expiry, recap
from bot.worker import WorkerPool
from engine.roll_log.records import DAY_SECONDS

MAX_QUEUE_LENGTH = 300
MAX_LARGE_ROLLS_PER_HOUR = 60
_MAX_USAGE_CACHE_SIZE = 100_000


class JobRunner:
    """Runs jobs on the database threads, a helper thread or a worker process, through per-user queues."""

    def __init__(self, database: Database, dice: DiceSourceFactory) -> None:
        self._database, self._dice, self._worker_pool = database, dice, WorkerPool()
        self._pack_loader = PackLoader()
        self._write_queues, self._read_queues = (
            UserQueues(MAX_QUEUE_LENGTH, "commands"),
            UserQueues(MAX_QUEUE_LENGTH, "commands"),
        )
        self._large_roll_cooldown = Cooldown(
            MAX_LARGE_ROLLS_PER_HOUR, f"rolls of over {LARGE_ROLL_THRESHOLD} dice and terms", "an hour"
        )
        self._last_recorded_day: dict[int | Location, int] = {}  # by server, or by thread

    def write[T](self, caller: Caller, operation: Callable[[Context], T]) -> Awaitable[T]:
        """Run `operation` for `caller` in a transaction. The result is available only once its changes are on disk.

        Outside a server, it runs without a database.
        """
        is_charged = False

        def charge_large_roll() -> None:
            nonlocal is_charged
            if not is_charged:  # `operation` may be retried after a rollback
                self._large_roll_cooldown.consume_quota(caller.user)
                is_charged = True

        def run_operation(db: Connection | None) -> T:
            return operation(
                Context(caller, db, is_writing=True, dice_factory=self._dice, on_large_roll=charge_large_roll)
            )

        if not caller.location:
            return self.compute(caller.user, partial(run_operation, None))
        return self.write_database(caller.user or caller.location.server, run_operation)

    def read[T](self, caller: Caller, operation: Callable[[Context], T]) -> Awaitable[T]:
        """Run the read-only `operation` for `caller`. Outside a server, it runs without a database."""

        def run_operation(db: Connection | None) -> T:
            return operation(Context(caller, db, is_writing=False))

        if not caller.location:
            return self.compute(caller.user, partial(run_operation, None))
        return self.read_database(caller.user or caller.location.server, run_operation)

    def write_database[T](self, user: int, job: Callable[[Connection], T]) -> Awaitable[T]:
        """Run `job` in a write transaction, after the earlier writes of `user`."""
        return self._write_queues.run_job(
            user, lambda: self._pack_loader.run_with_packs(partial(self._database.write, job))
        )

    def read_database[T](self, user: int, job: Callable[[Connection], T]) -> Awaitable[T]:
        """Run `job` on a reader thread, after the earlier reads of `user`. A pack cache miss runs `job` again."""
        return self._read_queues.run_job(
            user, lambda: self._pack_loader.run_with_packs(partial(self._database.read, job))
        )

    def checkpoint_wal(self) -> Awaitable[None]:
        """Update SQLite's marker and checkpoint its write-ahead log, which until then contains deleted data."""
        return self._database.checkpoint_wal()

    def compute[T](self, user: int, job: Callable[[], T], *, heavy: bool = False) -> Awaitable[T]:
        """Run `job`, which must take only milliseconds, in a thread. If `heavy`, run it in a worker process instead.

        A `heavy` job and its result must be picklable.
        """
        if heavy:
            return self._worker_pool.run_job(user, job)
        return self._read_queues.run_job(user, partial(asyncio.to_thread, job))

    def read_in_worker[T](self, user: int, job: Callable[[Connection], T]) -> Awaitable[T]:
        """Run the picklable `job` in a worker process, with its own database connection."""
        return self._worker_pool.run_job(user, partial(read_with_new_engine, self._database.engine.url, job))

    def record_usage(self, caller: Caller) -> None:
        """Record in the background that the caller's server and public thread were used, at most once a day each.

        Every command counts, whether or not it succeeds.
        """
        if not (location := caller.location):
            return
        day, now = caller.time // DAY_SECONDS, caller.time
        if self._last_recorded_day.get(location.server) != day:
            self._write_usage(location.server, day, partial(expiry.record_server_use, server=location.server, now=now))
        if caller.in_public_thread and self._last_recorded_day.get(location) != day:
            self._write_usage(location, day, partial(recap.record_public_thread, thread=location, now=now))

    def _write_usage(self, cache_key: int | Location, day: int, job: Callable[[Connection], None]) -> None:
        """Cache `day` for `cache_key` and queue the write `job` without waiting. Evict the entry if `job` fails."""

        def invalidate_on_failure(future: asyncio.Future[None]) -> None:
            if future.exception():
                self._last_recorded_day.pop(cache_key, None)

        if len(self._last_recorded_day) >= _MAX_USAGE_CACHE_SIZE:
            self._last_recorded_day.clear()
        self._last_recorded_day[cache_key] = day
        self._database.write(job).add_done_callback(invalidate_on_failure)

    def invalidate_usage(self, server: int) -> None:
        """Evict `server` from the usage cache, so that its next command is recorded."""
        self._last_recorded_day.pop(server, None)

    def close(self) -> None:
        """Stop the idle worker processes and the pack loader's threads."""
        self._worker_pool.close()
        self._pack_loader.close()
