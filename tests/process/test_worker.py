"""Test that a failed worker process does not affect the next job, and that workers are scheduled fairly among users."""

import asyncio
import multiprocessing
import os
import signal
import sys
import time
from functools import partial

import pytest

from bot.worker import MAX_JOBS_PER_USER, MAX_MEMORY_MEGABYTES, WorkerPool
from engine.errors import OutageError, RateLimitError, Refusal

ANN, BOB = 1, 2


@pytest.fixture
async def worker():
    """Yield a `Worker`, and close it afterwards."""
    worker = WorkerPool()
    yield worker
    worker.close()


async def wait_for_child_processes():
    """Wait up to 20 seconds until every child process has exited."""
    async with asyncio.timeout(20):
        while multiprocessing.active_children():
            await asyncio.sleep(0.01)


async def test_an_error_is_raised_in_the_bot(worker):
    with pytest.raises(ValueError, match="invalid literal"):
        await worker.run_job(ANN, partial(int, "a"))


async def test_a_worker_that_dies_is_noticed(worker):
    with pytest.raises(OutageError, match="cut short"):
        await worker.run_job(ANN, partial(os._exit, 1))
    os.kill(await worker.run_job(ANN, os.getpid), signal.SIGKILL)
    await wait_for_child_processes()
    assert await worker.run_job(ANN, partial(abs, -1)) == 1


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
async def test_a_signal_to_stop_is_left_to_the_bot(worker, number):
    assert await worker.run_job(ANN, partial(signal.raise_signal, number)) is None


async def test_a_worker_that_overruns_is_ended(worker, monkeypatch):
    monkeypatch.setattr("bot.worker.JOB_TIMEOUT_SECONDS", 0.1)
    with pytest.raises(Refusal, match="so I stopped"):
        await worker.run_job(ANN, partial(time.sleep, 600))
    await wait_for_child_processes()


async def test_a_process_is_used_again_until_it_has_been_idle(worker, monkeypatch):
    first_pid = await worker.run_job(ANN, os.getpid)
    monkeypatch.setattr("bot.worker._IDLE_TIMEOUT_SECONDS", 0)
    assert await worker.run_job(BOB, os.getpid) == first_pid
    await wait_for_child_processes()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
async def test_memory_is_capped(worker):
    with pytest.raises(Refusal, match=f"{MAX_MEMORY_MEGABYTES} MB"):
        await worker.run_job(ANN, partial(bytearray, 300 * 10**6))
    assert await worker.run_job(ANN, partial(abs, -1)) == 1


async def test_one_user_cannot_keep_another_waiting(worker):
    blocking_tasks = [
        asyncio.create_task(worker.run_job(ANN, partial(time.sleep, 600))) for _ in range(MAX_JOBS_PER_USER)
    ]
    assert await worker.run_job(BOB, partial(abs, -1)) == 1
    with pytest.raises(RateLimitError, match=f"You have {MAX_JOBS_PER_USER} heavy jobs waiting"):
        await worker.run_job(ANN, partial(abs, -1))
    for task in blocking_tasks:
        task.cancel()
    await asyncio.wait(blocking_tasks)
