"""Build Discord API payloads, with the fields that discord.py reads."""

import itertools
import time
from collections.abc import Sequence

from tests.support.fake_discord.model import ADMINISTRATOR, APP_ID, MEMBER_PERMISSIONS, DiscordActor

TIMESTAMP = "2026-01-01T00:00:00+00:00"
_DISCORD_EPOCH = 1420070400000
_snowflake_counter = itertools.count()  # module-level, so that two fake servers in one test never generate the same id


def generate_snowflake(seconds_ahead: float = 0) -> str:
    """Return a unique Discord id whose timestamp is `seconds_ahead` seconds from now."""
    return str(
        (int((time.time() + seconds_ahead) * 1000) - _DISCORD_EPOCH) << 22 | next(_snowflake_counter) % (1 << 22)
    )


def build_user(user_id: int, name: str) -> dict:
    """Return a user payload."""
    return {"id": str(user_id), "username": name, "discriminator": "0", "avatar": None, "bot": user_id == APP_ID}


def build_member(actor: DiscordActor) -> dict:
    """Return the guild member payload of `actor`. An administrator has every permission."""
    permission_bits = (1 << 53) - 1 if actor.permissions & ADMINISTRATOR else actor.permissions
    return {
        "user": build_user(actor.id, actor.name),
        "roles": [str(role_id) for role_id in actor.roles],
        "joined_at": TIMESTAMP,
        "flags": 0,
        "deaf": False,
        "mute": False,
        "permissions": str(permission_bits),
    }


def build_role(role_id: int) -> dict:
    """Return a role payload with the default member permissions."""
    return {"id": str(role_id), "name": f"role-{role_id}", "permissions": str(MEMBER_PERMISSIONS), "position": 0}


def build_channel(actor: DiscordActor) -> dict:
    """Return the payload of the DM, text channel or thread that `actor` acts in."""
    if actor.guild is None:
        return {"id": str(actor.channel_id), "type": 1, "recipients": [build_user(actor.id, actor.name)]}
    data = {"id": str(actor.channel_id), "type": 0, "name": "general", "position": 0, "guild_id": str(actor.guild)}
    if actor.thread_of:
        thread_metadata = {"archived": False, "auto_archive_duration": 1440, "archive_timestamp": TIMESTAMP}
        data |= {
            "type": 11,
            "parent_id": str(actor.thread_of),
            "owner_id": str(actor.id),
            "thread_metadata": thread_metadata,
        }
        data |= {"message_count": 1, "member_count": 1}
    return data


def build_application() -> dict:
    """Return the application payload, with valid developer portal settings."""
    return {"id": str(APP_ID), "name": "bot", "description": "", "icon": None, "bot_public": True,
            "bot_require_code_grant": False, "owner": build_user(1, "owner"), "verify_key": "",
            "integration_types_config": {"0": build_install_settings(), "1": {}}}  # fmt: skip


def build_install_settings(scopes=("applications.commands", "bot"), permissions=MEMBER_PERMISSIONS) -> dict:
    """Return the default install settings of one integration type."""
    return {"oauth2_install_params": {"scopes": list(scopes), "permissions": str(permissions)}}


def build_guild(guild_id: int, roles: Sequence[int]) -> dict:
    """Return a guild payload with `roles`, one text channel, and the bot as a member."""
    return {
        "id": str(guild_id),
        "name": f"guild-{guild_id}",
        "owner_id": "1",
        "member_count": 2,
        "roles": [build_role(role_id) for role_id in (guild_id, *roles)],
        "channels": [build_channel(DiscordActor(guild=guild_id))],
        "members": [build_member(DiscordActor(APP_ID, "bot"))],
    }


def build_empty_message(channel_id: int, flags: int) -> dict:
    """Return the payload of a new message from the bot, with no content."""
    return {
        "id": generate_snowflake(),
        "channel_id": str(channel_id),
        "author": build_user(APP_ID, "bot"),
        "type": 0,
        "flags": flags,
        "content": "",
        "embeds": [],
        "components": [],
        "attachments": [],
        "timestamp": TIMESTAMP,
        "edited_timestamp": None,
        "tts": False,
        "pinned": False,
        "mention_everyone": False,
        "mentions": [],
        "mention_roles": [],
    }
