"""Parses servers' packs outside the database threads, and retries the jobs that needed them."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor

from bot.storage.pack_cache import PackNotLoadedError
from bot.storage.queries import packs

MAX_SMALL_PACK_LENGTH = 20_000


class PackLoader:
    """Has two threads, since each busy thread competes for the GIL. A small pack never queues behind a large one."""

    def __init__(self) -> None:
        self._small_packs = ThreadPoolExecutor(1, "small-pack-loader")
        self._large_packs = ThreadPoolExecutor(1, "large-pack-loader")

    async def run_with_packs[T](self, start_job: Callable[[], Awaitable[T]]) -> T:
        """Await `start_job()`. Each time that it raises `PackNotLoadedError`, load that pack and start it again."""
        try:
            return await start_job()
        except PackNotLoadedError as error:
            entry = packs.cache.get_entry(error.body)  # held until the retry ends, so that eviction cannot fail it
        executor = self._small_packs if len(entry.body) <= MAX_SMALL_PACK_LENGTH else self._large_packs
        try:
            # Jobs that wait for one entry share a thread, so only the first of them parses.
            await asyncio.get_running_loop().run_in_executor(executor, entry.load_pack)
            return await self.run_with_packs(start_job)
        finally:
            del entry  # the error's traceback can keep this frame alive until a garbage collection

    def close(self) -> None:
        """Stop the loader threads, and cancel the loads that have not started."""
        for executor in (self._small_packs, self._large_packs):
            executor.shutdown(wait=False, cancel_futures=True)
