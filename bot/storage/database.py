"""Run database jobs off the event loop.

Writes run on one thread in arrival order, so they never interleave. Writes that arrive together share a commit, since
fsync is most of the cost. A job may be retried after a rollback, so it must have no side effects outside the database.
"""

import asyncio
import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Engine
from sqlalchemy.exc import DBAPIError, InterfaceError, OperationalError

from bot.storage import marker, postgresql, sqlite
from bot.storage.connect import get_sqlite_path
from bot.storage.sql import begin_transaction, open_snapshot
from engine.errors import OutageError

log = logging.getLogger(__name__)

MAX_BATCH_SIZE = 200
QUEUE_TIMEOUT_SECONDS = 10
_BATCH_DELAY_SECONDS = 0.002
_CHECKPOINT_RETRY_SECONDS = 0.1
_CHECKPOINT_TIMEOUT_SECONDS = 1
NOTHING_SAVED_MESSAGE = t"I can't use my database just now, so nothing was saved or rolled. Try again in a moment."
COMMIT_UNKNOWN_MESSAGE = (
    t"I lost my database while saving that. Look at `/log recent` or the sheet before you try again."
)


class DatabaseUnavailableError(OutageError):
    """The database could not run a job. The message applies to that job only: a command may have committed others."""


@dataclass(slots=True)
class _PendingWrite:
    """A queued write job, with its future and its eventual result or error."""

    job: Callable[[Connection], Any]
    future: asyncio.Future[Any]
    queued_at: float
    result: Any = None
    error: Exception | None = None


class Database:
    """Runs jobs on one batching writer thread and a pool of reader threads."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self._write_executor = ThreadPoolExecutor(1, "database-writer")
        self._read_executor = ThreadPoolExecutor(4, "database-reader")
        self._queue: list[_PendingWrite] = []
        self._drain_task: asyncio.Task[None] | None = None
        self.batch_count = 0  # unchanged while nothing is being written
        self.failed_write_count = 0  # of those that the database itself failed
        self._file = get_sqlite_path(engine.url)
        self._checkpoint_task: asyncio.Task[None] | None = None

    def write[T](self, job: Callable[[Connection], T]) -> asyncio.Future[T]:
        """Queue `job`, and return a future that resolves once its changes are on disk.

        If `job` raises, none of its changes are committed.
        """
        loop = asyncio.get_running_loop()
        future: asyncio.Future[T] = loop.create_future()
        self._queue.append(_PendingWrite(job, future, time.perf_counter()))
        if not self._drain_task:
            self._drain_task = loop.create_task(self._drain_queue())
        return future

    def read[T](self, job: Callable[[Connection], T]) -> asyncio.Future[T]:
        """Run `job` on a reader thread, and return a future for its result."""
        return asyncio.get_running_loop().run_in_executor(self._read_executor, self._run_read_job, job)

    async def update_marker(self) -> None:
        """Record beside a SQLite file that every copy made so far is out of date."""
        if self._file:
            await asyncio.get_running_loop().run_in_executor(self._write_executor, self._write_marker, self._file)

    async def checkpoint_wal(self) -> None:
        """Update SQLite's marker, and empty its -wal file, which holds the latest commits and what they deleted.

        A long read blocks the checkpoint, which then finishes in the background.
        """
        if self._file:
            await self.update_marker()
            if not self._checkpoint_task or self._checkpoint_task.done():
                self._checkpoint_task = asyncio.create_task(self._retry_checkpoint())
            await asyncio.wait([self._checkpoint_task], timeout=_CHECKPOINT_TIMEOUT_SECONDS)

    async def close(self) -> None:
        """Wait for the queued writes, update SQLite's marker, stop the threads, and dispose of the engine."""
        if self._drain_task:
            await self._drain_task
        if self._checkpoint_task:
            self._checkpoint_task.cancel()
        with suppress(DatabaseUnavailableError):  # which is logged
            await self.update_marker()
        self._write_executor.shutdown()
        self._read_executor.shutdown(cancel_futures=True)
        self.engine.dispose()

    def _run_read_job[T](self, job: Callable[[Connection], T]) -> T:
        """Return `job(db)` on a snapshot. Raise `DatabaseUnavailableError` if the connection fails."""
        try:
            with open_snapshot(self.engine) as db:
                return job(db)
        except (OperationalError, InterfaceError) as error:
            raise _report_outage(error) from None

    async def _drain_queue(self) -> None:
        """Commit the queued writes in batches until none is left, and resolve the future of each."""
        try:
            while self._queue:
                batch, self._queue = self._queue[:MAX_BATCH_SIZE], self._queue[MAX_BATCH_SIZE:]
                await asyncio.get_running_loop().run_in_executor(
                    self._write_executor, self._commit_isolating_failures, batch
                )
                self.batch_count += 1
                for write in batch:
                    if write.future.cancelled():
                        continue
                    if write.error:
                        write.future.set_exception(write.error)
                    else:
                        write.future.set_result(write.result)
                if len(self._queue) > 1:
                    # Under load, let these replies be sent and more writes accumulate, so that fewer commits are
                    # needed.
                    await asyncio.sleep(_BATCH_DELAY_SECONDS)
        finally:
            self._drain_task = None

    async def _retry_checkpoint(self) -> None:
        """Retry the WAL checkpoint until no reader blocks it. On a database error, log it and stop."""
        try:
            while not await asyncio.get_running_loop().run_in_executor(
                self._write_executor, sqlite.try_checkpoint_wal, self.engine
            ):
                await asyncio.sleep(_CHECKPOINT_RETRY_SECONDS)
        except OperationalError as error:
            log.error("Could not checkpoint the database: %s", error.orig)

    def _write_marker(self, database_path: Path) -> None:
        """Advance the generation and write the marker file. Raise `DatabaseUnavailableError` if either fails."""
        try:
            with begin_transaction(self.engine) as db:
                marker.advance_generation(db)
                new_marker = marker.build_marker(db)
            marker.write_marker(database_path, new_marker)
        except OperationalError as error:
            raise _report_outage(error) from None
        except OSError as error:
            log.error("Cannot write the marker beside %s: %s", database_path, error.strerror)
            raise DatabaseUnavailableError(NOTHING_SAVED_MESSAGE) from None

    def _commit_isolating_failures(self, batch: list[_PendingWrite]) -> None:
        """Commit `batch`. When a job raises, retry the other jobs without it."""
        groups = [batch]
        while groups:
            writes = groups.pop()
            failed_index = self._commit_batch(writes) if writes else None
            if failed_index is not None:
                # The whole transaction was rolled back. Retry the jobs before and after the one that failed.
                groups += [writes[failed_index + 1 :], writes[:failed_index]]

    def _commit_batch(self, writes: list[_PendingWrite]) -> int | None:
        """Run `writes` in one transaction. Return the index of the job that raised, or None if no job did.

        Store each job's result or error on its write. A failure outside any job is stored on all of them.
        """
        running_index, is_committing = None, False
        expiry_cutoff = time.perf_counter() - QUEUE_TIMEOUT_SECONDS
        try:
            with begin_transaction(self.engine) as db:
                for running_index, write in enumerate(writes):  # noqa: B007 (read after an exception)
                    if write.queued_at < expiry_cutoff:
                        raise DatabaseUnavailableError(NOTHING_SAVED_MESSAGE)
                    write.result = write.job(db)
                running_index, is_committing = None, True
        except Exception as error:
            self.failed_write_count += isinstance(error, DBAPIError)
            if isinstance(error, OperationalError | InterfaceError):
                error = _report_outage(error, is_commit_unknown=is_committing and error.connection_invalidated)
            elif isinstance(error, DBAPIError) and postgresql.is_read_only_error(error):
                self.engine.dispose()  # these sessions would stay read-only after the server no longer is
                error = _report_outage(error)
            for write in writes if running_index is None else [writes[running_index]]:
                write.error = error
        return running_index


def _report_outage(error: DBAPIError, is_commit_unknown: bool = False) -> DatabaseUnavailableError:
    """Log `error`, and return the `DatabaseUnavailableError` to raise for it."""
    log.error("The database is unavailable: %s", str(error.orig).partition("\n")[0])
    return DatabaseUnavailableError(COMMIT_UNKNOWN_MESSAGE if is_commit_unknown else NOTHING_SAVED_MESSAGE)
