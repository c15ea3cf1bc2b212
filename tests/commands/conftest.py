"""Fixtures that run the real bot on a simulated server, with members who send commands and click buttons.

Call a member to send a command: `result = await brynn("check", "str dc 2", faces=[5, 5, 4])`, then `assert "Success by
1" in result`.

Every test also fails on an unacknowledged interaction, on a log record of level WARNING or above, and on scripted faces
that were never rolled.
"""

import asyncio
import logging
import pickle
import random
from dataclasses import dataclass, replace
from types import SimpleNamespace

import discord
import pytest
import simcord

from bot.app import build_client
from bot.demo import PARTY_STAT_LINES, get_message_text, start_simulated_server
from bot.storage.queries import seeds
from bot.ui.markdown import WARNING_EMOJI, strip_markdown
from bot.worker import WorkerPool
from engine.dice.source import ScriptedDice, create_seeded_dice
from tests.support.fake_discord.limits import walk_components


class InteractionResult:
    """The bot's response to one interaction.

    Its properties read the messages on each access, so they reflect later edits.
    """

    def __init__(self, env, result):
        assert result.acknowledged, "the interaction was left unanswered"
        self.env, self.result = env, result
        assert not any(message.embeds for message in self.messages)

    @property
    def messages(self):
        """The initial response, if there is one, and the follow-ups."""
        return [message for message in (self.result.response, *self.result.followups) if message]

    @property
    def markdown(self):
        """The text of all the messages, with its Markdown."""
        return _join_markdown(self.messages)

    @property
    def text(self):
        """The text of all the messages, without Markdown."""
        return _join_plain_text(self.messages)

    @property
    def ephemeral_text(self):
        """The text of the ephemeral messages only."""
        return _join_plain_text([message for message in self.messages if message.ephemeral])

    @property
    def is_ephemeral(self):
        """Whether every message is ephemeral."""
        return all(message.ephemeral for message in self.messages)

    @property
    def error_text(self):
        """The text of the response, which is asserted to be an ephemeral error message."""
        assert self.is_ephemeral and self.text.startswith(WARNING_EMOJI), f"not refused: {self.text}"
        return self.text

    @property
    def button_labels(self):
        """The labels of the buttons on `public_message`."""
        return [
            component["label"]
            for component in walk_components(self.public_message.components)
            if component["type"] == 2
        ]

    @property
    def menu_labels(self):
        """Return the labels of every menu's options."""
        menus = [component for component in walk_components(self.public_message.components) if component["type"] == 3]
        return [option["label"] for menu in menus for option in menu["options"]]

    @property
    def public_message(self):
        """The first public message, or the first message if all are ephemeral."""
        return next((message for message in self.messages if not message.ephemeral), self.messages[0])

    @property
    def files(self):
        """The attachments as `(filename, bytes)` pairs, which is also the format of a command's upload option."""
        attachments = [file for message in self.messages for file in message.attachments]
        return [(file.filename, self.env.backend.cdn.get(file.url)) for file in attachments]

    @property
    def has_chart(self):
        """Whether the first attachment of `public_message` is a chart."""
        return self.public_message.attachments[0].filename == "chart.png"

    @property
    def modal_text(self):
        """The initial value of the modal's first text input."""
        return self.result.modal["components"][0]["component"].get("value")

    @property
    def modal_notes(self):
        """The initial value of the modal's second text input, or None if it has only one."""
        _, *other_inputs = self.result.modal["components"]
        return other_inputs[0]["component"].get("value", "") if other_inputs else None

    def get_message_with_button(self, label):
        """Return the last message that has a button labelled `label`."""
        return next(message for message in reversed(self.messages) if f"'label': {label!r}" in str(message.components))

    def assert_contains(self, *expected):
        """Assert that `text` contains every string in `expected`. Return True, so that the call can follow `assert`."""
        missing = [substring for substring in expected if substring not in self]
        assert not missing, f"{missing} not in:\n{self.text}"
        return True

    def __contains__(self, substring):
        return substring in self.text

    def __repr__(self):
        return repr(self.text)


def _join_markdown(messages):
    return "\n".join(map(get_message_text, messages))


def _join_plain_text(messages):
    return strip_markdown(_join_markdown(messages)).replace("\N{NO-BREAK SPACE}", " ")


class ScriptedDiceFactory:
    """A dice factory that returns the scripted `faces` if an interaction has any, or else the real seeded dice."""

    def __init__(self):
        self.faces = None

    def __call__(self, seed, interaction, roll_index, deadline):
        return ScriptedDice(self.faces) if self.faces else create_seeded_dice(seed, interaction, roll_index, deadline)


@dataclass(frozen=True)
class MemberDriver:
    """A simulated member who sends interactions from one channel or from a DM."""

    server: ServerDriver
    actor: simcord.MemberActor
    channel: simcord.ChannelHandle | None  # None in a DM

    @property
    def mention(self):
        """The mention string of this member."""
        return self.actor.mention

    def with_channel(self, channel):
        """Return a copy of this member that acts in `channel`."""
        return replace(self, channel=channel)

    @property
    def in_dm(self):
        """A copy of this member that acts in a DM with the bot."""
        return self.with_channel(None)

    async def __call__(self, command, first_option=None, /, *, faces=(), **options):
        """Send the slash command `command`.

        `first_option` is the value of its first option, and `faces` scripts its dice.
        """
        options = {name: value.actor if isinstance(value, MemberDriver) else value for name, value in options.items()}
        if first_option is not None:
            options[self.server.commands[command].parameters[0].name] = first_option
        if self.channel:
            return await self._run_interaction(self.actor.slash(self.channel, command, **options), faces)
        return await self._run_interaction(self.actor.user.slash(command, **options), faces)

    async def click_button(self, result, label, *, faces=()):
        """Click the button `label` on a message of `result`, and return the response."""
        actor = self.actor if self.channel else self.actor.user
        return await self._run_interaction(actor.click(result.get_message_with_button(label), label=label), faces)

    async def click_button_twice(self, result, label, *, faces=()):
        """Click `label` twice, and assert that the second click fails.

        Both clicks are on the message as it was before the first.
        """
        message = self.server.env.backend.get_message(self.channel.id, result.get_message_with_button(label).id)
        old_components = message.components
        await self.click_button(result, label, faces=faces)
        new_components, message.components = message.components, old_components
        assert (await self.click_button(result, label)).error_text
        message.components = new_components

    async def select_option(self, result, label, *, faces=()):
        """Select the option `label` in the first select menu of `result`, and return the response."""
        menu = next(
            component for component in walk_components(result.public_message.components) if component["type"] == 3
        )
        value = next(option["value"] for option in menu["options"] if option["label"] == label)
        return await self._run_interaction(self.actor.select(result.public_message, [value]), faces)

    async def submit_modal(self, modal_result, text, notes=None):
        """Submit the modal of `modal_result` with `text`.

        A second input keeps its initial value unless `notes` is given.
        """
        input_values = {"text": text}
        if modal_result.modal_notes is not None:
            input_values["second"] = modal_result.modal_notes if notes is None else notes
        return await self._run_interaction(self.actor.submit_modal(modal_result.result, input_values), ())

    async def get_autocomplete_choices(self, command, option, query="", **other_options):
        """Return the names of the autocomplete choices for `query` in `option` of `command`."""
        if self.channel:
            choices = await self.actor.autocomplete(self.channel, command, option, query, **other_options)
        else:
            choices = await self.actor.user.autocomplete(command, option, query, **other_options)
        return [choice["name"] for choice in choices]

    async def _run_interaction(self, interaction, faces):
        """Await `interaction` with `faces` as its dice, and assert that every face was rolled."""
        factory = self.server.dice_factory
        factory.faces = iter(faces) if faces else None
        result = InteractionResult(self.server.env, await interaction)
        assert not list(factory.faces or ()), f"some faces were not rolled: {result}"
        return result


@dataclass(frozen=True)
class ServerDriver:
    """A simulated Discord server, with its default channel and the bot's dice factory."""

    env: simcord.Env
    channel: simcord.ChannelHandle
    dice_factory: ScriptedDiceFactory

    @property
    def guild(self):
        """The simcord guild."""
        return self.channel.guild

    @property
    def commands(self):
        """The bot's slash commands and groups, by qualified name."""
        return {command.qualified_name: command for command in self.env.bot.tree.walk_commands()}

    def add_member(self, name_or_member, *roles):
        """Add a member with `roles`, and return it.

        `name_or_member` is a new user's name or a member of another server.
        """
        user = (
            name_or_member.actor.user
            if isinstance(name_or_member, MemberDriver)
            else self.env.create_user(name_or_member)
        )
        return MemberDriver(self, self.guild.add_member(user, roles=roles), self.channel)

    def add_admin(self, name_or_member):
        """Add a member who has the Manage Server permission, and return it."""
        return self.add_member(
            name_or_member, self.guild.create_role("Admin", permissions=discord.Permissions(manage_guild=True))
        )

    def create_channel(self, name="elsewhere"):
        """Create a text channel in this server."""
        return self.guild.create_text_channel(name)

    def create_thread(self, parent=None, *, private=False):
        """Create a thread in `parent`, or in the default channel if it is None."""
        channel_type = discord.ChannelType.private_thread if private else discord.ChannelType.public_thread
        thread = self.env.backend.create_thread(
            (parent or self.channel).id, "aside", self.guild.owner.id, type=channel_type.value
        )
        return simcord.ChannelHandle(self.env, self.guild, thread)

    def create_other_server(self):
        """Create a second server that the same bot serves, and return its driver."""
        return replace(self, channel=self.env.create_guild("Another").create_text_channel("dungeon"))

    async def restart(self):
        """Replace the bot with a new instance on the same database."""
        await self.env.restart_bot(await build_client(self.env.bot.database, shard_count=1, dice=self.dice_factory))


@pytest.fixture(autouse=True)
def in_process_worker(request, monkeypatch):
    """Run worker jobs in a thread, through a pickle round trip, unless the test is marked `real_worker`.

    A real worker process is slow to start.
    """

    async def run_in_thread(_worker, _user, job):
        return pickle.loads(pickle.dumps(await asyncio.to_thread(pickle.loads(pickle.dumps(job)))))

    if not request.node.get_closest_marker("real_worker"):
        monkeypatch.setattr(WorkerPool, "run_job", run_in_thread)


@pytest.fixture(autouse=True)
def deterministic_seeds(monkeypatch):
    """Make the servers' seeds deterministic. simcord's interaction ids already are, so every run rolls the same
    dice.
    """
    monkeypatch.setattr(seeds, "secrets", SimpleNamespace(token_bytes=random.Random(0).randbytes))


@pytest.fixture
def dice_factory():
    """Return the dice factory that the bot under test uses."""
    return ScriptedDiceFactory()


@pytest.fixture
async def simulated_server(migrated_url, dice_factory, caplog, monkeypatch):
    """Yield the simulated server with the bot running, and fail the test if it logged a warning or an error."""
    # simcord often sleeps for 50 ms before it detects that the bot is idle, which would dominate the suite's run time.
    monkeypatch.setitem(simcord.Env._settle_internal.__kwdefaults__, "idle", 0.002)
    ready, finished = asyncio.Future(), asyncio.Event()

    async def run_server():  # simcord must start and stop in one task, and pytest gives setup and teardown one each
        async with start_simulated_server(migrated_url, dice=dice_factory) as simulation:
            ready.set_result(simulation)
            await finished.wait()
            simulation.env.raise_errors()

    server_task = asyncio.create_task(run_server())
    completed, _ = await asyncio.wait([ready, server_task], return_when=asyncio.FIRST_COMPLETED)
    yield completed.pop().result()
    finished.set()
    await server_task
    warning_records = [record for record in caplog.get_records("call") if record.levelno >= logging.WARNING]
    assert not [(record.getMessage(), record.exc_text) for record in warning_records]


@pytest.fixture
def server(simulated_server, dice_factory):
    """Return the driver of the simulated server."""
    return ServerDriver(simulated_server.env, simulated_server.channel, dice_factory)


@pytest.fixture
def gm(server, simulated_server):
    """Return the GM, who has the Manage Server permission."""
    return MemberDriver(server, simulated_server.gm, simulated_server.channel)


@pytest.fixture
def newcomer(server):
    """Return a player with no sheet."""
    return server.add_member("Newcomer")


def _make_player_fixture(name):
    """Return a fixture, named `name` in lower case, for the player of the demo character `name`."""

    @pytest.fixture(name=name.lower())
    async def player_with_sheet(server, simulated_server):
        player = MemberDriver(server, simulated_server.players[name], simulated_server.channel)
        assert not (await player("sheet create", name, stats=PARTY_STAT_LINES[name])).is_ephemeral
        return player

    return player_with_sheet


brynn, wat, ysolde = map(_make_player_fixture, PARTY_STAT_LINES)
