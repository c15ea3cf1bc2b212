"""Run CPU-bound jobs in child processes. A thread would contend for the GIL with every command."""

import asyncio
import multiprocessing
import os
import signal
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from bot.queues import UserQueues
from engine.errors import OutageError, RateLimitError, Refusal

PROCESS_COUNT = 2  # a user occupies at most one
MAX_JOBS_PER_USER, MAX_USER_COUNT = 3, 50
JOB_TIMEOUT_SECONDS = 30
MAX_MEMORY_MEGABYTES = 260
_IDLE_TIMEOUT_SECONDS = 60  # an idle process is then killed, to free its memory
_OUT_OF_MEMORY_MESSAGE = (
    t"That takes more than the limit of {MAX_MEMORY_MEGABYTES} MB of memory, so I stopped. Try something smaller."
)


class WorkerPool:
    """A pool of child processes, started on demand, that run jobs under time and memory limits."""

    def __init__(self) -> None:
        self._queues = UserQueues(MAX_JOBS_PER_USER, "heavy jobs")
        self._process_semaphore = asyncio.Semaphore(PROCESS_COUNT)
        self._user_count = 0
        self._idle_timers: dict[_WorkerProcess, asyncio.TimerHandle] = {}

    async def run_job[T](self, user: int, job: Callable[[], T]) -> T:
        """Return `job()`, computed in a child process after the earlier jobs of `user`.

        `job` and its result must be picklable. Raise what `job` raises, `RateLimitError` if a queue is full,
        `Refusal` if the job exceeds the time or memory limit, or `OutageError` if the process dies.
        """
        return await self._queues.run_job(user, lambda: self._run_when_available(job))

    def close(self) -> None:
        """Kill the idle processes."""
        for process in list(self._idle_timers):
            self._stop_idle_process(process)

    async def _run_when_available[T](self, job: Callable[[], T]) -> T:
        """Run `job` in the next free process. Raise `RateLimitError` if `MAX_USER_COUNT` users have a job here."""
        if self._user_count >= MAX_USER_COUNT:
            raise RateLimitError(t"I have too much heavy work waiting. Try again in a minute.")
        self._user_count += 1
        try:
            async with self._process_semaphore:
                outcome: T | Exception = await self._execute_job(job)
        finally:
            self._user_count -= 1
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    async def _execute_job(self, job: Callable[[], object]) -> Any:
        """Return the result of `job`, or the exception that the caller should raise."""
        process = self._pop_idle_process() or await asyncio.to_thread(_WorkerProcess)
        try:
            outcome = await asyncio.wait_for(asyncio.to_thread(process.execute_job, job), JOB_TIMEOUT_SECONDS)
            if isinstance(outcome, MemoryError):
                return Refusal(_OUT_OF_MEMORY_MESSAGE)
            self._idle_timers[process] = asyncio.get_running_loop().call_later(
                _IDLE_TIMEOUT_SECONDS, self._stop_idle_process, process
            )
            return outcome
        except TimeoutError:
            return Refusal(t"That took more than {JOB_TIMEOUT_SECONDS} seconds, so I stopped. Try something smaller.")
        except EOFError, OSError:
            return OutageError(t"That was cut short, perhaps for lack of memory. Try again, or try something smaller.")
        finally:
            if process not in self._idle_timers:
                process.kill()

    def _pop_idle_process(self) -> _WorkerProcess | None:
        """Remove and return a live idle process, discarding any dead ones on the way, or return None."""
        while self._idle_timers:
            process, timer = self._idle_timers.popitem()
            timer.cancel()
            if process.is_alive():
                return process
        return None

    def _stop_idle_process(self, process: _WorkerProcess) -> None:
        """Remove `process` from the idle pool, cancel its timer and kill it."""
        self._idle_timers.pop(process).cancel()
        process.kill()


class _WorkerProcess:
    """A child process, and the pipe that carries its jobs and results."""

    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, child_pipe = context.Pipe()
        self._process = context.Process(target=_serve_jobs, args=(child_pipe,), daemon=True)
        with child_pipe:
            self._process.start()

    def execute_job(self, job: Callable[[], object]) -> object:
        """Send `job` to the process, and block until it returns a result or an exception."""
        self._pipe.send(job)
        return self._pipe.recv()

    def is_alive(self) -> bool:
        """Return whether the process is still running."""
        return self._process.is_alive()

    def kill(self) -> None:
        """Kill the process without waiting for its job."""
        self._process.kill()


def _serve_jobs(pipe: Connection) -> None:
    """Apply the child process's resource limits, then run jobs from `pipe` until it closes."""
    if sys.platform != "win32":
        import resource

        os.nice(10)
        with suppress(ValueError, OSError):  # the host has set a lower limit, or RLIMIT_DATA is unsupported
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_MEGABYTES * 10**6, MAX_MEMORY_MEGABYTES * 10**6))
    with suppress(EOFError, OSError):  # the parent process has exited
        while True:
            _set_stop_signal_handler(signal.SIG_DFL)
            pipe.poll(None)
            # Ctrl-C and systemd signal every process, and the parent needs this result before it stops.
            _set_stop_signal_handler(signal.SIG_IGN)
            _send_job_result(pipe, pipe.recv())


def _send_job_result(pipe: Connection, job: Callable[[], object]) -> None:
    """Run `job`, and send its result or its exception through `pipe`."""
    try:
        pipe.send(job())
        return
    except MemoryError:
        failure: Exception = MemoryError()  # without the traceback, whose frames reference the memory
    except Exception as error:
        error.add_note(traceback.format_exc())  # pickling drops the traceback
        failure = error
    pipe.send(failure)


def _set_stop_signal_handler(handler: signal.Handlers) -> None:
    """Set `handler` for both SIGINT and SIGTERM."""
    for signal_number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(signal_number, handler)
