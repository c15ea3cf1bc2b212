"""`tenfoot demo`: run the real bot on a simulated server, with a GM and a pregenerated party."""

import asyncio
import signal
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

import discord
import simcord
from simcord.preview._server import PreviewServer

from bot.app import build_client
from bot.storage.connect import open_database
from bot.storage.database import Database
from bot.ui.markdown import strip_markdown
from engine.errors import OutageError

_FIGHTER_SAVES = "SV D12 W13 P14 B15 S16"
PARTY_STAT_LINES = {
    "Brynn": f"Fighter 2, STR 17 INT 8 WIS 10 DEX 7 CON 15 CHA 6, HP 13, AC 3, {_FIGHTER_SAVES}, listen 1in6, sword "
    "1d8",
    "Wat": "Thief 1, STR 9 INT 13 WIS 8 DEX 16 CON 11 CHA 12, HP 4, AC 5, SV D13 W14 P13 B16 S15, "
    "stealth dex expert, climb 87%, listen 2in6, dagger 1d4, sling 1d4",
    "Ysolde": "Magic-User 3, STR 6 INT 18 WIS 12 DEX 10 CON 9 CHA 14, HP 7, AC 9, SV D13 W14 P13 B16 S15, "
    "lore int skilled, listen 1in6, staff 1d4",
}
_INSTRUCTIONS_TEMPLATE = """
Open this page to play on:

  {url}

Type /check in the message box and press Tab, then type str dc:2 and press Enter or the Send arrow.
"Viewing as" switches between the GM and the players. The fight is open: each player taps Attack, and the GM
taps Foes attack and Next round. /help has more to try.
Ctrl+C ends the demo, and nothing is kept."""

# simcord's page loses its place at the bottom when the message box changes height, as it does for every command.
_FOLLOW_REPLIES_SCRIPT = """
{
  const timeline = document.getElementById("channel-timeline");
  const messageList = document.getElementById("channel-message-list");
  let lastMessage = null;
  new MutationObserver(() => {
    if (messageList.lastElementChild === lastMessage) return;
    lastMessage = messageList.lastElementChild;
    requestAnimationFrame(() => {
      timeline.scrollTop = timeline.scrollHeight;
      timeline.dispatchEvent(new Event("scroll"));
    });
  }).observe(messageList, { childList: true });
}
"""


@dataclass
class DemoServer:
    """A simulated Discord server: one channel, a GM, and the players by character name."""

    env: simcord.Env
    channel: simcord.ChannelHandle
    gm: simcord.MemberActor
    players: dict[str, simcord.MemberActor]

    def open_preview(self, port: int = 0) -> Any:
        """Return an async context manager that serves the channel as a web page on `port`, or a free port if 0."""
        viewers = [*self.players.values(), self.gm]
        return self.env.preview(self.channel, viewers=viewers, layout="channel", port=port)


@asynccontextmanager
async def start_simulated_server(database_url: str, **options: Any) -> AsyncIterator[DemoServer]:
    """Run the bot on a simulated server with the database at `database_url`. `options` go to `build_client`."""
    database = Database(open_database(database_url))
    client = await build_client(database, shard_count=1, **options)
    try:
        async with simcord.run(client, settle_timeout=40) as env:
            env.backend.bot_user.name = "Tenfoot"
            guild = env.create_guild("The Ten-Foot Pole")
            gm_role = guild.create_role("GM", permissions=discord.Permissions(manage_guild=True))
            gm = guild.add_member(env.create_user("GM"), roles=[gm_role])
            players = {name: guild.add_member(env.create_user(f"{name}'s player")) for name in PARTY_STAT_LINES}
            yield DemoServer(env, guild.create_text_channel("dungeon"), gm, players)
    finally:
        client.jobs.close()
        await database.close()


def get_message_text(message: simcord.ResponseMessage) -> str:
    """Return the text of `message`: its content, followed by the text components of its containers."""
    components = [component for container in message.components for component in container.get("components", [])]
    return "\n".join(filter(None, [message.content, *(component.get("content") for component in components)]))


def get_public_message(result: simcord.InteractionResult) -> simcord.ResponseMessage:
    """Return the first non-ephemeral message of `result`.

    A command with secret options responds ephemerally, and sends its public message as a follow-up.
    """
    return next(message for message in (result.response, *result.followups) if message and not message.ephemeral)


async def play_demo_script(server: DemoServer) -> None:
    """Create the party, run a check, a call, a delve and one round of a fight, and print a transcript."""

    async def run_command(member: simcord.MemberActor, command: str, /, **options: Any) -> simcord.ResponseMessage:
        print(f"\n{member.name}: /{command}", *(f"{name}:{value}" for name, value in options.items()))
        return get_public_message(await member.slash(server.channel, command, **options))

    async def click_button(member: simcord.MemberActor, message: simcord.ResponseMessage, label: str) -> None:
        print(f"{member.name} taps {label}")
        await member.click(message, label=label)

    def print_message(message: simcord.ResponseMessage) -> None:
        for line in strip_markdown(get_message_text(message)).splitlines():
            print(f"  │ {line}")

    gm, (brynn, wat, ysolde) = server.gm, server.players.values()
    await brynn.slash(server.channel, "sheet create", name="Brynn", stats=PARTY_STAT_LINES["Brynn"])
    sheet = await run_command(wat, "sheet create", name="Wat")
    await click_button(wat, sheet, "Thief")
    await click_button(wat, sheet, "Starting kit")
    print_message(sheet)
    await ysolde.slash(server.channel, "sheet create", name="Ysolde", stats=PARTY_STAT_LINES["Ysolde"])
    print_message(await run_command(brynn, "check", stat="str dc:2 # force the door"))

    call = await run_command(gm, "call", stat="dex # cross the rope bridge", needs="half")
    for player in (brynn, wat, ysolde):
        await click_button(player, call, "Roll")
    print_message(call)

    delve = await run_command(gm, "delve", wanderers="1")
    await click_button(brynn, delve, "Light")
    await click_button(gm, delve, "Next turn")
    print_message(delve)

    # Both sides survive the first round with any dice: skeletons never flee, and two cannot kill Brynn.
    await run_command(gm, "party front", names="Brynn")
    fight = await run_command(gm, "fight", foes="6 skeletons, 2 at a time")
    for player in (brynn, wat, ysolde):
        await click_button(player, fight, "Attack")
    await click_button(gm, fight, "Foes attack")
    await click_button(gm, fight, "Next round")
    print_message(fight)


def serve_demo(port: int) -> None:
    """Serve the demo on `port` with a temporary database until it is interrupted or its page is closed."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with tempfile.TemporaryDirectory() as temporary_directory, suppress(KeyboardInterrupt):
        _install_auto_scroll_script(Path(temporary_directory))
        try:
            asyncio.run(_serve_preview(f"sqlite:///{temporary_directory}/demo.db", port))
        except simcord.SetupError as error:
            raise OutageError(t"The demo could not start: {error}") from None


def _install_auto_scroll_script(working_directory: Path) -> None:
    """Make simcord's page scroll to new messages, by serving a patched script from `working_directory`.

    simcord has no public hook for this, so its version is pinned.
    """
    original_script = files("simcord.preview").joinpath("static", "timeline.js").read_text("utf-8")
    script_path = working_directory / "timeline.js"
    script_path.write_text(original_script + _FOLLOW_REPLIES_SCRIPT, "utf-8")
    PreviewServer._STATIC_FILES["/timeline.js"] = str(script_path)


async def _serve_preview(database_url: str, port: int) -> None:
    """Start the simulated server, play the demo script, and serve the page on `port` until it is closed."""
    async with start_simulated_server(database_url) as server:
        await play_demo_script(server)
        async with server.open_preview(port) as page:
            print(_INSTRUCTIONS_TEMPLATE.format(url=page.url), flush=True)
            await page.wait_closed()
