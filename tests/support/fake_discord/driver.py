"""Start and stop the bot's process, and inject faults into the fake Discord."""

import asyncio
import os
import re
import signal
import tempfile
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Self

from tests.support.fake_discord import payloads
from tests.support.fake_discord.client import UserClient
from tests.support.fake_discord.model import GUILD_ID, MEMBER_PERMISSIONS, InteractionRecord
from tests.support.fake_discord.rest import InjectedFault


class FakeDiscord(UserClient):
    """An async context manager that serves the fake Discord and runs `command` as the bot's process."""

    def __init__(
        self,
        command: Sequence[str],
        *,
        env: dict[str, str] | None = None,
        cwd: str | Path | None = None,
        token_var: str = "DISCORD_TOKEN",
        guilds: dict[int, Sequence[int]] | None = None,  # guilds the bot is in -> their role ids
        shards: int = 1,
        token_refused: bool = False,  # the login is answered with 401
        ready_line: str = "",  # `start` waits until the bot has logged this
    ) -> None:
        super().__init__({GUILD_ID: ()} if guilds is None else dict(guilds), shards, token_refused)
        self._command, self._env, self._cwd, self._token_var = command, env or {}, cwd, token_var
        self._ready_line = ready_line
        self.process: asyncio.subprocess.Process | None = None
        self._removed_guilds: dict[
            int, tuple[Sequence[int], bool]
        ] = {}  # guild -> its roles, and whether it is only an outage

    async def __aenter__(self) -> Self:
        await self._start_server()
        self._log_file = tempfile.TemporaryFile("a+b")  # noqa: SIM115
        try:
            await self.start()
        except BaseException:
            await self._close()
            raise
        return self

    async def __aexit__(self, error_type: type | None, error: BaseException | None, _traceback: object) -> None:
        log = self.log
        await self._close()
        if error:
            error.add_note(f"violations: {self.violations}\nbot output:\n{log[-3000:]}")
        elif self.violations:
            raise AssertionError(f"Discord would have refused: {self.violations}")

    async def _close(self) -> None:
        await self.kill()
        await self._runner.cleanup()
        self._log_file.close()

    async def start(self, timeout: float = 60) -> None:
        """Start the bot, and return once each of its shards has identified and it has logged `ready_line`."""
        log_offset = len(self.log)
        env = {**os.environ, **self._env, "FAKE_DISCORD_ORIGIN": self.origin, "PYTHONUNBUFFERED": "1"}
        env.pop(self._token_var, None)  # only the shim may supply a token
        env["FAKE_DISCORD_TOKEN_VAR"] = self._token_var
        env["PYTHONPATH"] = os.pathsep.join(filter(None, [str(Path(__file__).parent / "shim"), env.get("PYTHONPATH")]))
        self._gateway.sessions.clear()
        shard_ids = [int(shard) for shard in re.findall(r"\d+", env.get("SHARD_IDS", ""))]
        self.process = process = await asyncio.create_subprocess_exec(
            *self._command, env=env, cwd=self._cwd, stdout=self._log_file, stderr=self._log_file, start_new_session=True
        )

        def is_ready() -> bool:
            if process.returncode is not None:
                raise RuntimeError(f"bot exited with {process.returncode}:\n{self.log}")
            return self._gateway.has_sessions(shard_ids) and self._ready_line in self.log[log_offset:]

        await self.wait_until(is_ready, timeout)

    async def kill(self, signal_number: int = signal.SIGKILL) -> int | None:
        """Signal the process group that this driver started. Return the exit status, or None if it started none."""
        if self.process is None:
            return None
        if self.process.returncode is None:
            os.killpg(self.process.pid, signal_number)
        return await asyncio.wait_for(self.process.wait(), 60)

    async def restart(self) -> None:
        """Send SIGKILL to the bot, and start it again."""
        await self.kill()
        await self.start()

    @property
    def log(self) -> str:
        """The combined stdout and stderr of every run of the bot so far."""
        fd = self._log_file.fileno()
        return os.pread(fd, os.fstat(fd).st_size, 0).decode(errors="replace")

    @property
    def intents(self) -> int | None:
        """The intents that the bot last identified with, or None before it has identified."""
        return self._gateway.intents

    @staticmethod
    async def wait_until(condition: Callable[[], object], timeout: float = 60) -> None:
        """Poll `condition` until it is true. Raise `TimeoutError` after `timeout` seconds."""
        async with asyncio.timeout(timeout):
            while not condition():
                await asyncio.sleep(0.005)

    def inject_fault(self, pattern: str, status: int, *, code: int = 0, times: int = 1, applied: bool = False) -> None:
        """Fail the next `times` requests that match `pattern`, such as "POST */callback", with `status` and `code`.

        If `applied` is true, each request takes effect before it fails.
        """
        self._faults += [InjectedFault(pattern, status, code, applied)] * times

    def reset_faults(self) -> None:
        """Remove every injected fault and delay, and clear `violations`."""
        self._faults.clear()
        self.violations.clear()
        self.edit_delay, self.app_permissions, self.duplicate_ack_error_code = None, MEMBER_PERMISSIONS, 40060

    def advance_clock(self, seconds: float) -> None:
        """Advance Discord's clock by `seconds`, which ages interaction tokens. The bot's own clock is unchanged."""
        self._clock_skew_seconds += seconds

    async def drop_gateway(self) -> None:
        """Close the websockets with a resumable code.

        Interactions sent before the bot resumes are replayed on RESUME.
        """
        for session in self._gateway.sessions.values():
            await session.connection.ws.close(code=4000)

    @asynccontextmanager
    async def suspend_gateway(self) -> AsyncIterator[None]:
        """Keep the bot off the gateway until the block ends, and then replay what was sent meanwhile."""
        self._gateway.reachable.clear()
        await self.drop_gateway()
        try:
            yield
        finally:
            self._gateway.reachable.set()

    async def invalidate_sessions(self, kicked_from: int) -> None:
        """Make the bot identify again, and remove it from the guild `kicked_from` without sending an event."""
        del self._gateway.guilds[kicked_from]
        sessions = list(self._gateway.sessions.values())
        self._gateway.sessions.clear()
        for session in sessions:
            await session.connection.send({"op": 9, "d": False})
        await self.wait_until(lambda: self._gateway.sessions)

    async def reset_token(self) -> None:
        """Disconnect the bot, and reject its token from now on."""
        self.token_refused = self._gateway.token_refused = True
        await self.drop_gateway()

    async def redeliver_interaction(self, reply: InteractionRecord) -> None:
        """Dispatch the interaction of `reply` to the bot again."""
        await self._gateway.dispatch(reply.actor.guild, "INTERACTION_CREATE", reply.payload)

    async def remove_guild(self, guild_id: int, outage: bool = False) -> None:
        """Kick the bot from `guild_id`, or start an outage there.

        A stopped bot detects the change when it next starts.
        """
        self._removed_guilds[guild_id] = self._gateway.guilds[guild_id], outage
        if outage:
            self._gateway.unavailable_guild_ids.add(guild_id)
        else:
            del self._gateway.guilds[guild_id]
        await self._dispatch_if_running(
            guild_id, "GUILD_DELETE", {"id": str(guild_id)} | ({"unavailable": True} if outage else {})
        )

    async def add_guild(self, guild_id: int) -> None:
        """Add the bot to `guild_id`, or end that guild's outage."""
        roles, outage = self._removed_guilds.pop(guild_id, ((), False))
        self._gateway.guilds[guild_id] = roles
        self._gateway.unavailable_guild_ids.discard(guild_id)
        # discord.py distinguishes the end of an outage from a join by this field alone.
        await self._dispatch_if_running(
            guild_id, "GUILD_CREATE", payloads.build_guild(guild_id, roles) | ({"unavailable": False} if outage else {})
        )

    async def _dispatch_if_running(self, guild: int, event_name: str, data: dict) -> None:
        if self.process.returncode is None:
            await self._gateway.dispatch(guild, event_name, data)

    def clear_history(self) -> None:
        """Discard messages, files, events and answered interactions, to bound memory use in a long run."""
        self._replies = {token: reply for token, reply in self._replies.items() if not reply.answered.is_set()}
        pending_messages = [
            message for reply in self._replies.values() for message in (reply.source, reply.message) if message
        ]
        self.messages = {message.data["id"]: message for message in pending_messages}
        self._cdn.clear()
        for session in self._gateway.sessions.values():
            session.events.clear()
