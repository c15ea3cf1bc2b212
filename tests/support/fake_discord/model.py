"""The fake Discord's data model: users, messages and interactions."""

import asyncio
from dataclasses import dataclass, field

from tests.support.fake_discord.limits import walk_components

APP_ID = 900000000000000001
GUILD_ID = 800000000000000001
ADMINISTRATOR, MANAGE_GUILD = 1 << 3, 1 << 5
MEMBER_PERMISSIONS = (
    1 << 10 | 1 << 11 | 1 << 14 | 1 << 15 | 1 << 31 | 1 << 38
)  # view, send, embed, attach, commands, threads
SUPPRESS_EMBEDS, EPHEMERAL, LOADING = 1 << 2, 1 << 6, 1 << 7
COMMAND, COMPONENT, AUTOCOMPLETE, MODAL_SUBMIT = 2, 3, 4, 5


class ClientValidationError(Exception):
    """The real Discord client would not have allowed the user's action."""


@dataclass(frozen=True)
class DiscordActor:
    """A user and the channel that they act in. `guild` is None in a DM.

    A guild may have the app installed without having its bot user.
    """

    id: int = 700000000000000001
    name: str = "alice"
    guild: int | None = GUILD_ID
    channel: int | None = None  # default: the guild's #general, whose id is guild + 1
    thread_of: int | None = None  # parent channel id when `channel` is a thread
    permissions: int = MEMBER_PERMISSIONS
    roles: tuple[int, ...] = ()
    user_install: bool = False  # only this user has the app, and not the guild

    @property
    def channel_id(self) -> int:
        """The id of `channel`, or by default of the guild's #general or the user's DM channel."""
        return self.channel or (self.guild or self.id) + 1


@dataclass
class FakeMessage:
    """A message that the bot has sent, with its current payload and attached files."""

    data: dict
    owner: int | None  # who can see it when it is ephemeral
    files: dict[str, bytes] = field(default_factory=dict)
    allowed_mentions: dict | None = None

    @property
    def ephemeral(self) -> bool:
        """Whether only `owner` can see the message."""
        return bool(self.data["flags"] & EPHEMERAL)

    @property
    def button_labels(self) -> list[str]:
        """The labels of the message's buttons."""
        return [
            component.get("label", "")
            for component in walk_components(self.data["components"])
            if component["type"] == 2
        ]

    @property
    def menus(self) -> list[dict]:
        """The payloads of the message's select menus."""
        return [component for component in walk_components(self.data["components"]) if component["type"] == 3]

    @property
    def text(self) -> str:
        """All the message's text: content, text components and embeds."""
        parts = [
            self.data["content"],
            *(
                component["content"]
                for component in walk_components(self.data["components"])
                if component["type"] == 10
            ),
        ]
        for embed in self.data["embeds"]:
            parts += [embed.get("author", {}).get("name"), embed.get("title"), embed.get("description")]
            parts += [f"{embed_field['name']}: {embed_field['value']}" for embed_field in embed.get("fields", [])]
            parts.append(embed.get("footer", {}).get("text"))
        return "\n".join(filter(None, parts))


@dataclass
class InteractionRecord:
    """One interaction, and the bot's responses to it so far."""

    payload: dict
    actor: DiscordActor
    source: FakeMessage | None
    sent_at: float
    callback_type: int | None = None
    has_injected_fault: bool = False  # if so, the bot may retry, or fetch the response
    ack_seconds: float | None = None
    message: FakeMessage | None = None
    followups: list[FakeMessage] = field(default_factory=list)
    modal: dict | None = None
    choices: list[dict] | None = None
    answered: asyncio.Event = field(default_factory=asyncio.Event)  # not set by a bare deferral

    @property
    def text(self) -> str:
        """The text of the initial response and the follow-ups."""
        return "\n".join(message.text for message in [self.message, *self.followups] if message)
