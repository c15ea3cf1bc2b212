"""A fake Discord on the loopback interface, with REST and gateway, that drives an unmodified bot process.

Enter `async with FakeDiscord([sys.executable, "-m", "bot", "run"]) as discord`, then act with `reply = await
discord.send_command("check", stat="str", actor=DiscordActor(id=7, name="ann"))` and `await
discord.click_button(reply.message, "Roll")`. `await discord.restart()` sends SIGKILL and starts the bot again.

A call returns at the first response that is not a bare deferral; wait for later edits with `wait_until`. Requests that
Discord would reject, and unknown routes, are appended to `violations` and fail the block on exit.

Not modelled: rate-limit buckets, TLS, latency, message events, and the effect of a missing permission (simulate that
with `inject_fault`). Payloads follow Discord's documentation and discord.py's parser, not captured traffic.
"""

from tests.support.fake_discord.driver import FakeDiscord
from tests.support.fake_discord.model import (
    ADMINISTRATOR,
    GUILD_ID,
    MANAGE_GUILD,
    MEMBER_PERMISSIONS,
    ClientValidationError,
    DiscordActor,
    FakeMessage,
    InteractionRecord,
)

__all__ = [
    "ADMINISTRATOR",
    "GUILD_ID",
    "MANAGE_GUILD",
    "MEMBER_PERMISSIONS",
    "ClientValidationError",
    "DiscordActor",
    "FakeDiscord",
    "FakeMessage",
    "InteractionRecord",
]
