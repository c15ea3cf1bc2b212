"""Queries for a server's settings, and for the state that every command needs."""

import json
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, func, select, update

from bot.storage.location import Location, join_party_rows
from bot.storage.queries import packs
from bot.storage.queries.characters import (
    ACTIVE_FIRST_ORDER,
    CHARACTER_COLUMNS,
    IS_OWNED_BY_USER,
    IS_PLAYABLE,
    Character,
)
from bot.storage.queries.seeds import generate_seed
from bot.storage.schema import calls, channels, characters, servers
from bot.storage.sql import CompiledStatement, upsert_row
from engine.rules.house_rules import HouseRules


class ServerState(NamedTuple):
    """The server's settings and seeds and the user's active character, loaded in one query."""

    gm_role: int | None
    seed: bytes
    seed_number: int
    hidden_seed: bytes
    settings: tuple[str | None, ...]  # the server's, the parent's and the channel's
    active_character: Character | None
    call_waits_until: int = 0  # the latest of any group check in this channel

    def __repr__(self) -> str:
        return "<ServerState>"  # the seeds stay out of logs


class GameUsage(NamedTuple):
    """Where a server plays one game."""

    is_server_default: bool
    channel_ids: list[int]  # the channels and threads that have chosen it
    other_channel_ids: list[int]  # those that have chosen another game


def _build_state_query() -> CompiledStatement:
    """Return the compiled query for a server's seeds and settings, its latest call wait and the user's character."""
    parent_settings, channel_settings = (
        select(channels.c.settings).where(channels.c.server == servers.c.id, channels.c.id == bindparam(parameter_name))
        for parameter_name in ("parent", "channel")
    )
    server_columns = servers.c.gm_role, servers.c.seed, servers.c.seed_number, servers.c.hidden_seed, servers.c.settings
    owned_characters = servers.outerjoin(characters, (characters.c.server == servers.c.id) & IS_OWNED_BY_USER)
    is_call_in_channel = (calls.c.server == servers.c.id) & (calls.c.channel == bindparam("channel"))
    waits_until = select(func.max(calls.c.waits_until)).where(is_call_in_channel)
    query = select(
        *server_columns,
        *(subquery.scalar_subquery() for subquery in (parent_settings, channel_settings, waits_until)),
        IS_PLAYABLE,
        *CHARACTER_COLUMNS,
    )
    query = query.select_from(join_party_rows(owned_characters)).where(servers.c.id == bindparam("server"))
    return CompiledStatement(query.order_by(*ACTIVE_FIRST_ORDER).limit(1))


_STATE_QUERY = _build_state_query()


def load_server_state(db: Connection, location: Location, user: int) -> ServerState | None:
    """Return the state for a command by `user` at `location`, or None if the server is not registered."""
    parameters = {"server": location.server, "channel": location.channel, "parent": location.parent, "user": user}
    row = _STATE_QUERY.execute(db, parameters).fetchone()
    if not row:
        return None
    active_character = Character(*row[9:]) if row[8] else None
    return ServerState(row[0], row[1], row[2], row[3], row[4:7], active_character, row[7] or 0)


def register_server(db: Connection, server: int) -> None:
    """Insert `server` with new seeds, unless it already exists."""
    upsert_row(db, servers, {"id": server, "seed": generate_seed(), "seed_number": 1, "hidden_seed": generate_seed()})


def parse_settings(settings_json: str | None) -> dict[str, Any]:
    """Return the explicitly set house rules in `settings_json`. None gives an empty dict."""
    return dict(json.loads(settings_json or "{}"))


def load_house_rules(db: Connection, server: int, layers: tuple[str | None, ...]) -> HouseRules:
    """Return the house rules that result from the JSON `layers`, in which a later layer overrides an earlier one.

    A custom pack's armour style applies unless a layer sets one.
    """
    house_rules = packs.attach_custom_pack(db, server, _build_house_rules(layers))
    if house_rules.own_pack and "armour_style" not in _merge_settings(layers):
        return replace(house_rules, armour_style=house_rules.own_pack.armour_style)
    return house_rules


def _merge_settings(layers: tuple[str | None, ...]) -> dict[str, Any]:
    """Return the settings in the JSON `layers` as one dict, in which a later layer overrides an earlier one."""
    return {name: value for layer in layers for name, value in parse_settings(layer).items()}


@lru_cache(maxsize=512)  # called for every command
def _build_house_rules(layers: tuple[str | None, ...]) -> HouseRules:
    """Return the cached house rules for the JSON `layers`, without any custom pack attached."""
    return HouseRules(**_merge_settings(layers))


def find_game_usage(db: Connection, server: int, game: str) -> GameUsage:
    """Return the scopes of `server` whose settings choose `game`, and those that choose another game."""
    server_settings = db.scalar(select(servers.c.settings).where(servers.c.id == server))
    query = select(channels.c.id, channels.c.settings).where(channels.c.server == server).order_by(channels.c.id)
    games = {channel_id: parse_settings(settings).get("game") for channel_id, settings in db.execute(query)}
    return GameUsage(
        is_server_default=_build_house_rules((server_settings,)).game == game,
        channel_ids=[channel_id for channel_id, chosen in games.items() if chosen == game],
        other_channel_ids=[channel_id for channel_id, chosen in games.items() if chosen not in (None, game)],
    )


def set_settings(db: Connection, server: int, channel: int | None, overrides: Mapping[str, object]) -> None:
    """Store `overrides` as the whole settings layer of `channel`, or as the server's own layer if that is None.

    Other layers are unchanged. Empty `overrides` are stored as NULL. A channel's row is inserted if it is missing.
    """
    settings_json = json.dumps(overrides) if overrides else None
    if channel is None:
        db.execute(update(servers).where(servers.c.id == server), {"settings": settings_json})
    else:
        upsert_row(db, channels, {"server": server, "id": channel, "settings": settings_json}, "settings")


def set_gm_role(db: Connection, server: int, role_id: int | None) -> None:
    """Set the GM role of `server`, or clear it if `role_id` is None."""
    db.execute(update(servers).where(servers.c.id == server), {"gm_role": role_id})
