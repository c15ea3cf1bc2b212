"""Queries for a server's custom game pack, and a cache of parsed packs."""

from dataclasses import replace

from sqlalchemy import Connection, bindparam, select

from bot.storage.pack_cache import PackCache
from bot.storage.schema import packs
from bot.storage.sql import CompiledStatement, upsert_row
from engine.packs.schema.pack import Pack
from engine.rules.house_rules import CUSTOM_GAME, HouseRules

_PACK_TEXT_QUERY = CompiledStatement(select(packs.c.body).where(packs.c.server == bindparam("server")))

cache = PackCache()


def get_cached_pack(server: int, body: str) -> Pack:
    """Return the cached pack for `body`. Raise `PackNotLoadedError` on a miss: a database thread must not parse."""
    return cache.get_pack(server, body)


def find_pack_text(db: Connection, server: int) -> str | None:
    """Return the TOML of the custom pack of `server`, or None if it has none."""
    body: str | None = _PACK_TEXT_QUERY.fetch_scalar(db, {"server": server})
    return body


def upsert_pack(db: Connection, server: int, body: str) -> None:
    """Store the TOML `body` as the custom pack of `server`."""
    upsert_row(db, packs, {"server": server, "body": body}, "body")


def attach_custom_pack(db: Connection, server: int, house_rules: HouseRules) -> HouseRules:
    """Return `house_rules` with the custom pack of `server` attached, if those rules select it."""
    if house_rules.game != CUSTOM_GAME:
        return house_rules
    return replace(house_rules, own_pack=get_cached_pack(server, find_pack_text(db, server) or ""))
