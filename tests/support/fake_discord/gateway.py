"""The fake Discord's websocket gateway: shards identify, resume and receive events."""

import asyncio
import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field

from aiohttp import WSMsgType, web

from tests.support.fake_discord import payloads
from tests.support.fake_discord.model import APP_ID, ClientValidationError
from tests.support.fake_discord.payloads import generate_snowflake

GUILDS_INTENT = 1


class _Connection:
    """One websocket. It compresses frames as Discord does if the client requests `zlib-stream`."""

    def __init__(self, ws: web.WebSocketResponse, compress: str | None) -> None:
        self.ws, self._compressor = ws, zlib.compressobj(1) if compress == "zlib-stream" else None

    async def send(self, frame: dict) -> None:
        """Send `frame` as JSON, unless the websocket is closed."""
        if self.ws.closed:
            return  # kept in the session, replayed on RESUME
        text = json.dumps(frame)
        if self._compressor:
            await self.ws.send_bytes(
                self._compressor.compress(text.encode()) + self._compressor.flush(zlib.Z_SYNC_FLUSH)
            )
        else:
            await self.ws.send_str(text)


@dataclass
class _Session:
    """One shard's gateway session, with the events to replay on RESUME."""

    id: str
    shard: list[int]
    connection: _Connection
    events: list[dict] = field(default_factory=list)
    sequence_number: int = 0

    async def dispatch(self, event_name: str, data: dict) -> None:
        """Record the event `event_name` and send it."""
        self.sequence_number += 1
        self.events.append({"op": 0, "t": event_name, "s": self.sequence_number, "d": data})
        await self.connection.send(self.events[-1])


class Gateway:
    """The gateway server, with a session for each shard that has identified."""

    def __init__(self, guilds: dict[int, Sequence[int]], violations: list[str]) -> None:
        self.guilds, self._violations = guilds, violations
        self.unavailable_guild_ids: set[int] = set()  # guilds in an outage
        self.url = ""
        self.token_refused = False
        self.reachable = asyncio.Event()  # while it is clear, a new connection waits
        self.reachable.set()
        self.intents: int | None = None
        self.sessions: dict[int, _Session] = {}

    def has_sessions(self, shard_ids: Sequence[int]) -> bool:
        """Return whether each of `shard_ids` has a session, or every shard if `shard_ids` is empty."""
        return bool(self.sessions) and all(shard in self.sessions for shard in shard_ids or range(self._shard_count))

    @property
    def _shard_count(self) -> int:
        return next((session.shard[1] for session in self.sessions.values()), 1)

    async def dispatch(self, guild: int | None, event_name: str, data: dict) -> None:
        """Send an event to the shard of `guild`. Raise `ClientValidationError` if that shard has no session."""
        shard = ((guild or 0) >> 22) % self._shard_count
        if shard not in self.sessions:
            raise ClientValidationError(f"the bot is offline on shard {shard}")
        await self.sessions[shard].dispatch(event_name, data)

    async def handle_websocket(self, request: web.Request) -> web.WebSocketResponse:
        """Serve one websocket connection until it closes."""
        await self.reachable.wait()
        ws = web.WebSocketResponse(compress=False)
        await ws.prepare(request)
        connection = _Connection(ws, request.query.get("compress"))
        await connection.send({"op": 10, "d": {"heartbeat_interval": 41250}})
        async for ws_message in ws:
            if ws_message.type is not WSMsgType.TEXT:
                break
            frame = json.loads(ws_message.data)
            if frame["op"] == 1:
                await connection.send({"op": 11})
            elif self.token_refused:
                await ws.close(code=4004)
            elif frame["op"] == 2:
                await self._handle_identify(connection, frame["d"])
            elif frame["op"] == 6:
                await self._handle_resume(connection, frame["d"])
            elif frame["op"] != 3:  # presence updates are accepted and ignored
                self._violations.append(f"unimplemented gateway op {frame['op']}")
        return ws

    async def _handle_identify(self, connection: _Connection, data: dict) -> None:
        self.intents, shard = data["intents"], data.get("shard", [0, 1])
        session = _Session(generate_snowflake(), shard, connection)
        shard_guild_ids = [guild_id for guild_id in self.guilds if (guild_id >> 22) % shard[1] == shard[0]]
        await session.dispatch("READY", {
            "v": 10, "user": payloads.build_user(APP_ID, "bot"), "session_id": session.id, "shard": shard,
            "resume_gateway_url": self.url, "application": {"id": str(APP_ID), "flags": 0},
            "guilds": [{"id": str(guild_id), "unavailable": True} for guild_id in shard_guild_ids],
        })  # fmt: skip
        for guild_id in [
            guild_id
            for guild_id in shard_guild_ids
            if guild_id not in self.unavailable_guild_ids and self.intents & GUILDS_INTENT
        ]:
            await session.dispatch(
                "GUILD_CREATE", payloads.build_guild(guild_id, self.guilds[guild_id]) | {"unavailable": False}
            )
        self.sessions[shard[0]] = session

    async def _handle_resume(self, connection: _Connection, data: dict) -> None:
        session = next((candidate for candidate in self.sessions.values() if candidate.id == data["session_id"]), None)
        if session is None:
            await connection.send({"op": 9, "d": False})
            return
        session.connection = connection
        for event in [event for event in session.events if event["s"] > data["seq"]]:
            await connection.send(event)
        await session.dispatch("RESUMED", {})
