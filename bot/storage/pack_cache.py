"""The parsed packs of all servers, bounded by their total size in memory."""

import gc
from sys import getsizeof
from threading import Lock
from weakref import WeakValueDictionary

from cachetools import LRUCache

from engine.packs.loader import parse_stored_pack
from engine.packs.memory import measure_pack_bytes
from engine.packs.schema.pack import Pack

MAX_CACHE_BYTES = 64_000_000
_MAX_YOUNG_PACK_BYTES = 1_000_000


class PackNotLoadedError(Exception):
    """A cache miss. Load `PackCache.get_entry(body)` outside the database threads, keep a reference, and retry."""

    def __init__(self, body: str) -> None:
        super().__init__("The pack is not loaded. Run this job through `JobRunner`, which loads it and retries.")
        self.body = body


class PackEntry:
    """A reference to an entry keeps its pack available to `PackCache.get_pack`, even after eviction."""

    def __init__(self, body: str) -> None:
        self.body = body
        self.pack: Pack | None = None
        self.size_bytes = 0

    def load_pack(self) -> None:
        """Parse `body` unless that is done already. This can take seconds."""
        if self.pack is None:
            pack = parse_stored_pack(self.body)
            self.size_bytes = measure_pack_bytes(pack) + getsizeof(self.body)
            if self.size_bytes > _MAX_YOUNG_PACK_BYTES:
                # Promote it to the oldest generation now. Collecting several large packs at once pauses for 0.1 s.
                gc.collect(1)
            self.pack = pack  # last, because another thread may read it at once


class PackCache:
    """Thread-safe. A server has one entry, so repeated imports do not evict the packs of other servers."""

    def __init__(self, max_bytes: int = MAX_CACHE_BYTES) -> None:
        self._lock = Lock()
        self._by_body = WeakValueDictionary[str, PackEntry]()
        # The size is clamped so that a pack larger than the cache evicts the others, and is not parsed per command.
        self._by_server = LRUCache[int, PackEntry](max_bytes, lambda entry: min(entry.size_bytes, max_bytes))

    def get_pack(self, server: int, body: str) -> Pack:
        """Return the pack for the TOML in `body`, and retain it for `server`. Raise `PackNotLoadedError` on a miss."""
        with self._lock:
            entry = self._by_body.get(body)
            if entry is None or entry.pack is None:
                raise PackNotLoadedError(body)
            if self._by_server.get(server) is not entry:
                self._by_server[server] = entry
            return entry.pack

    def get_entry(self, body: str) -> PackEntry:
        """Return the entry for `body`, which may not be loaded yet. Concurrent callers get the same entry."""
        with self._lock:
            return self._by_body.setdefault(body, PackEntry(body))
