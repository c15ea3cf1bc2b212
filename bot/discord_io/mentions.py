"""Replace the mentions in a text option with names. A member arrives as `<@123>`, a custom emoji as `<:wolf:123>`.

Discord documents `resolved` only for options of the user, role and channel types. It is used when present. Otherwise
roles and channels come from the cache, and a member is fetched: with only the guilds intent, none are cached.
"""

import asyncio
import re
from typing import Any

import discord

from bot.discord_io.responder import SEND_ERRORS, Interaction

_MENTION_PATTERN = re.compile(
    r"<(?:(?P<sort>@&|@!?|#)|a?:(?P<emoji>\w{1,32}):|(?P<command>/[\w -]{1,100}):)(?P<id>\d{15,20})>"
)
_COMMAND_SYNTAX_PATTERN = re.compile(r"[;,#:=]+ ?")
_MAX_MEMBER_FETCHES = 5  # per option
_FETCH_TIMEOUT_SECONDS = 1.5


async def replace_mentions(interaction: Interaction, text: str) -> str:
    """Return `text` with each member, role, channel, emoji and command mention replaced by its name."""
    member_ids = dict.fromkeys(
        int(match["id"]) for match in _MENTION_PATTERN.finditer(text) if match["sort"] in ("@", "@!")
    )
    members = {member_id: _find_member_in_payload(interaction, member_id) for member_id in member_ids}
    missing_ids = [member_id for member_id, member in members.items() if not member][:_MAX_MEMBER_FETCHES]
    members.update(
        zip(
            missing_ids,
            await asyncio.gather(*(_fetch_member(interaction, member_id) for member_id in missing_ids)),
            strict=True,
        )
    )

    def format_mention(match: re.Match[str]) -> str:
        mention_id = int(match["id"])
        if match["sort"] == "#":
            name = _find_channel_name(interaction, mention_id) or "unknown channel"
        elif match["sort"] == "@&":
            name = _find_role_name(interaction, mention_id) or "unknown role"
        elif match["sort"]:
            name = member.display_name if (member := members[mention_id]) else "unknown member"
        else:
            name = match["emoji"] or match["command"]
        # a nickname is another user's input, and must not inject command syntax
        name = _COMMAND_SYNTAX_PATTERN.sub(" ", name)
        # Emoji are often typed with no space around them.
        previous_character, next_character = (
            text[match.start() - 1 : match.start()],
            text[match.end() : match.end() + 1],
        )
        return " " * (previous_character.isalnum() or previous_character == ">") + name + " " * next_character.isalnum()

    return _MENTION_PATTERN.sub(format_mention, text)


async def find_member(interaction: Interaction, member_id: int) -> discord.User | discord.Member | None:
    """Return the user `member_id` from the interaction's payload or else from the API, or None if that fails."""
    return _find_member_in_payload(interaction, member_id) or await _fetch_member(interaction, member_id)


def _find_resolved_object(interaction: Interaction, object_type: str, object_id: int) -> Any:
    """Return the raw object `object_id` of `object_type` from the interaction's `resolved` data, or None."""
    data: Any = interaction.data or {}
    return data.get("resolved", {}).get(object_type, {}).get(str(object_id))


def _find_member_in_payload(interaction: Interaction, member_id: int) -> discord.User | discord.Member | None:
    """Return the user `member_id` if they sent `interaction` or are in its `resolved` data, or else None."""
    if member_id == interaction.user.id:
        return interaction.user
    user = _find_resolved_object(interaction, "users", member_id)
    if not user:
        return None
    nickname = (_find_resolved_object(interaction, "members", member_id) or {}).get("nick")
    return discord.User(state=interaction._state, data=user | {"global_name": nickname or user.get("global_name")})


async def _fetch_member(interaction: Interaction, member_id: int) -> discord.User | discord.Member | None:
    """Fetch `member_id` from the API, as a member if the server is cached. Return None on error or timeout."""
    guild = interaction.client.get_guild(interaction.guild_id or 0)
    try:
        async with asyncio.timeout(_FETCH_TIMEOUT_SECONDS):
            return await (guild.fetch_member(member_id) if guild else interaction.client.fetch_user(member_id))
    except SEND_ERRORS:  # includes TimeoutError, a subclass of OSError
        return None


def _find_role_name(interaction: Interaction, role_id: int) -> str | None:
    """Return the name of `role_id` from the interaction's `resolved` data or the cache, or None."""
    if resolved := _find_resolved_object(interaction, "roles", role_id):
        return str(resolved["name"])
    role = interaction.guild and interaction.guild.get_role(role_id)
    return role.name if role else None


def _find_channel_name(interaction: Interaction, channel_id: int) -> str | None:
    """Return the name of the channel `channel_id`, or None if it is unknown or the user cannot view it."""
    if resolved := _find_resolved_object(interaction, "channels", channel_id):
        return str(resolved["name"])
    channel, user = interaction.guild and interaction.guild.get_channel_or_thread(channel_id), interaction.user
    if not channel or not isinstance(user, discord.Member):
        return None
    if channel_id == interaction.channel_id:
        return channel.name
    is_hidden = isinstance(channel, discord.Thread) and (channel.is_private() or not channel.parent)
    return channel.name if not is_hidden and channel.permissions_for(user).view_channel else None
