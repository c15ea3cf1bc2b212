"""Plays the manual's worked examples. One is a fenced block marked `play`:

    <!-- dice: 5 5 4, 2 -->
    ```play
    Bree: /check str 2
      Success by 1 …
    GM taps Peek
      (privately)
      4 Stirges · 70 ft
      [Fight]
    ```

A line at the margin is typed or tapped, by the GM or by that character's player. Each indented line must be in a
message that the step posted or changed: a public one, or after `(privately)` one for that member alone. A line may be
wrapped or cut short, and `…` stands for words left out. A line of `[Labels]` lists buttons. A step that is refused
must show its ⚠️.

The comment gives the block's dice in order. Any further die shows its middle face. Steps inside `<!-- play` and `-->`
set the scene unseen.
"""

import re
from collections import deque
from types import SimpleNamespace

import simcord
from discord import AppCommandOptionType

from bot.demo import get_message_text
from bot.ui.markdown import WARNING_EMOJI
from tests.commands.conftest import InteractionResult
from tests.support.fake_discord.limits import walk_components

EXAMPLE_BLOCK_PATTERN = re.compile(r"^(?:<!-- dice:([\d, ]+)-->\n)?(?:```|<!-- )play\n(.*?)^(?:```|-->)$", re.M | re.S)
STEP_PATTERN = re.compile(r"(\w+)(?:: (/.+)| taps (.+))", re.S)
OPTION_CONVERTERS = {
    AppCommandOptionType.boolean: {"True": True, "False": False}.get,
    AppCommandOptionType.integer: int,
}


class QueuedDice:
    """A deterministic replacement for `ScriptedDiceFactory`, which is both the factory and the dice source."""

    def __init__(self):
        self.queued_faces = deque()

    def __call__(self, *_):
        return self

    def draw(self, count, sides):
        """Return the next `count` queued faces, or the die's middle face once the queue is empty."""
        faces = [self.queued_faces.popleft() if self.queued_faces else (sides + 1) // 2 for _ in range(count)]
        assert max(faces, default=1) <= sides, f"{faces} are not {count}d{sides}"
        return faces


class ExampleRunner:
    """Runs the manual's examples on one simulated server."""

    def __init__(self, server):
        self.server = server
        self.members = {"GM": server.add_admin("GM")}

    def add_member(self, name):
        """Return the GM or the player of the character `name`, adding that player to the server on first use."""
        if name not in self.members:
            self.members[name] = self.server.add_member(f"{name}'s player")
        return self.members[name]

    def parse_command(self, input_text):
        """Return the command name and the options in `input_text`.

        As in Discord, `name:value` sets that option, and any text before the first such pair sets the first option.
        """
        commands = self.server.commands
        name = max((name for name in commands if f"{input_text} ".startswith(f"/{name} ")), key=len, default=None)
        assert name, f"no such command: {input_text}"
        options = {option.name: option for option in commands[name].parameters}
        leading_text, *names_and_values = re.split(
            rf" ({'|'.join(options)}):(?=\S)", input_text.removeprefix(f"/{name}")
        )
        values_by_option = dict(zip(names_and_values[::2], names_and_values[1::2], strict=True))
        if leading_text:
            values_by_option[next(iter(options))] = leading_text.strip()
        return name, {
            key: OPTION_CONVERTERS.get(options[key].type, str)(value) for key, value in values_by_option.items()
        }

    def has_required_options(self, input_text):
        """Return whether the command in `input_text` has a value for every required option."""
        command, options = self.parse_command(input_text)
        return all(
            parameter.name in options for parameter in self.server.commands[command].parameters if parameter.required
        )

    async def send_command(self, member_name, input_text):
        """Send the command in `input_text` as `member_name`, and return the response."""
        command, options = self.parse_command(input_text)
        return await self.add_member(member_name)(command, **options)

    async def click_button(self, member_name, label):
        """Click the button `label` as `member_name`, on the newest visible message that has it."""
        matching_messages = [
            message for message in self.list_visible_messages(member_name) if label in list_button_labels(message)
        ]
        assert matching_messages, f"{member_name} sees no {label} button"
        return await self.add_member(member_name).click_button(self.collect_response(matching_messages), label)

    def list_visible_messages(self, member_name):
        """Return the channel's messages that `member_name` can see, oldest first."""
        env, member = self.server.env, self.add_member(member_name).actor
        messages_by_id = env.backend.messages.get(self.server.channel.id, {})
        return [
            simcord.ResponseMessage(env, message)
            for _, message in sorted(messages_by_id.items())
            if message.visible_to(member.id)
        ]

    def collect_response(self, messages):
        """Wrap `messages` in an `InteractionResult`."""
        return InteractionResult(self.server.env, SimpleNamespace(acknowledged=True, response=None, followups=messages))

    async def run_step(self, line):
        """Run the command or button click in `line`, and return the messages that it posts or edits."""
        match = STEP_PATTERN.fullmatch(line)
        assert match, f"neither typed nor tapped: {line}"
        member_name, input_text, label = match.groups()
        previous_contents = {
            message.id: (message.content, message.components) for message in self.list_visible_messages(member_name)
        }
        await (self.send_command(member_name, input_text) if input_text else self.click_button(member_name, label))
        return [
            message
            for message in self.list_visible_messages(member_name)
            if previous_contents.get(message.id) != (message.content, message.components)
        ]

    async def run_example(self, dice, block):
        """Run each step of `block` with the faces listed in `dice`, and assert its expected output."""
        queued_faces = self.server.dice_factory.queued_faces
        queued_faces.extend(map(int, re.findall(r"\d+", dice)))
        for step in re.split(r"\n+(?=\S)", block.strip()):
            line, _, expected = step.partition("\n")
            messages = await self.run_step(line)
            reply_text = self.collect_response(messages).text
            assert WARNING_EMOJI in expected or not has_error_message(messages), f"{line}\nis refused:\n{reply_text}"
            expected_public, _, expected_ephemeral = expected.partition("(privately)")
            self.assert_output(
                line, expected_public, [message for message in messages if not message.ephemeral], reply_text
            )
            self.assert_output(
                line, expected_ephemeral, [message for message in messages if message.ephemeral], reply_text
            )
        assert not queued_faces, f"{list(queued_faces)} were not rolled in:\n{block}"

    def assert_output(self, step, expected, messages, reply_text):
        """Assert that each line of `expected` occurs in `messages`.

        `step` and `reply_text` go in the failure message.
        """
        text = " ".join(self.collect_response(messages).text.split())
        labels = [label for message in messages for label in list_button_labels(message)]
        for line in filter(None, map(str.strip, expected.splitlines())):
            if re.fullmatch(r"(\[[^]]+] ?)+", line):
                is_present = set(re.findall(r"\[(.+?)]", line)) <= set(labels)
            else:
                pattern = ".*".join(re.escape(" ".join(part.split())) for part in line.split("…"))
                is_present = re.search(rf"(?<!\w){pattern}(?!\w)", text)
            assert is_present, f"{step}\ndoes not show there:\n{line}\nIts whole reply is:\n{reply_text}\n{labels}"


def list_button_labels(message):
    """Return the labels of the buttons on `message`."""
    return [component["label"] for component in walk_components(message.components) if component["type"] == 2]


def has_error_message(messages):
    """Return whether any of `messages` is an error message."""
    return any(get_message_text(message).startswith(WARNING_EMOJI) for message in messages)
