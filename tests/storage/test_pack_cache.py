"""The cache of parsed packs."""

import weakref

from bot.storage.pack_cache import PackCache, PackEntry
from tests.pack_shapes import HEADER, make_immune_pack


def cache_pack(cache, server, text):
    """Load `text` for `server`, and return a weak reference to the pack."""
    pinned = cache.get_entry(text)
    pinned.load_pack()
    assert cache.get_pack(server, text) is pinned.pack
    return weakref.ref(pinned.pack)


def test_a_server_that_imports_many_packs_retains_only_the_latest():
    cache = PackCache()
    other_pack = cache_pack(cache, 1, 'name = "Theirs"')
    drafts = [cache_pack(cache, 2, f'name = "Draft {index}"') for index in range(5)]
    assert [draft().name for draft in drafts if draft()] == ["Draft 4"]
    assert other_pack()


def test_the_total_size_is_bounded_across_servers():
    text = make_immune_pack(2600)
    entry = PackEntry(text)
    entry.load_pack()
    cache = PackCache(max_bytes=int(2.5 * entry.size_bytes))
    references = [cache_pack(cache, server, f"{text}# {server}") for server in range(5)]
    assert [bool(reference()) for reference in references] == [False, False, False, True, True]


def test_small_packs_are_not_limited_by_count():
    entry = PackEntry(f"{HEADER}move = 1")
    entry.load_pack()
    cache = PackCache(max_bytes=300 * entry.size_bytes)
    references = [cache_pack(cache, server, f"{HEADER}move = {server}") for server in range(150)]
    assert all(reference() for reference in references)
