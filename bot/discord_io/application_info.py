"""Check the application's Developer Portal settings and login quota, and tell the host what to change."""

import asyncio
import logging

import discord

from engine.errors import Refusal

log = logging.getLogger(__name__)

REQUIRED_PERMISSIONS = discord.Permissions(
    view_channel=True, send_messages=True, send_messages_in_threads=True, attach_files=True
)
_RESERVED_LOGIN_COUNT = 50  # for reconnecting


def build_invite_url(application_id: int) -> str:
    """Return the URL that adds the bot to a server with `REQUIRED_PERMISSIONS`."""
    return discord.utils.oauth_url(application_id, permissions=REQUIRED_PERMISSIONS)


def format_permissions(permissions: discord.Permissions) -> str:
    """Return the granted `permissions` as a comma-separated list, named as in Discord's settings."""
    flags = (flag.replace("read_messages", "view_channel") for flag, granted in permissions if granted)
    return ", ".join(flag.replace("_", " ").title().replace(" In ", " in ") for flag in flags)


def is_user_install_enabled(application: discord.AppInfo) -> bool:
    """Return whether `application` allows User Install. Assume that it does if Discord reports neither install type."""
    return bool(application.user_integration_config) or not application.guild_integration_config


def validate_application_settings(application: discord.AppInfo) -> None:
    """Raise `Refusal` for settings that make the bot unusable, and log a warning for those that limit it."""
    portal_url = f"https://discord.com/developers/applications/{application.id}"
    for warning in _list_setting_warnings(application):
        log.warning("%s See %s", warning, portal_url)
    if errors := _list_setting_errors(application):
        raise Refusal(t"{'\n'.join(errors)}\nChange that at {portal_url} and start again.")


def _list_setting_errors(application: discord.AppInfo) -> list[str]:
    """Return a message for each setting of `application` that makes the bot unusable."""
    errors = []
    if application.interactions_endpoint_url:
        errors.append(
            "An Interactions Endpoint URL is set, so Discord would send every command there and none here. "
            "Empty it, under General Information."
        )
    if application.user_integration_config and not application.guild_integration_config:
        errors.append("Guild Install is off, so no server can add Tenfoot. Tick it, under Installation.")
    return errors


def _list_setting_warnings(application: discord.AppInfo) -> list[str]:
    """Return a message for each setting of `application` that limits how the bot can be installed."""
    warnings = []
    if application.bot_require_code_grant:
        warnings.append("Requires OAuth2 Code Grant is on, so the invite link will fail. Turn it off, under Bot.")
    if not application.bot_public:
        warnings.append("Public Bot is off, so only the application's owners can use the invite link. It is under Bot.")
    if not is_user_install_enabled(application):
        warnings.append(
            "User Install is off, so people cannot take /roll to other servers. "
            "To allow it, tick it under Installation and restart."
        )
    config = application.guild_integration_config
    if install_params := config and config.oauth2_install_params:
        if "bot" not in install_params.scopes:
            warnings.append(
                "Discord's own Add App link has no bot scope. A server that uses it can play, but Tenfoot cannot post "
                "there unasked, or see that it was removed. Add bot, under Installation > Default Install Settings."
            )
        elif (
            missing_permissions := REQUIRED_PERMISSIONS & ~install_params.permissions
        ).value and not install_params.permissions.administrator:
            warnings.append(
                f"Discord's own Add App link does not ask for {format_permissions(missing_permissions)}. "
                "Add them, under Installation > Default Install Settings."
            )
    return warnings


async def wait_for_login_quota(client: discord.AutoShardedClient) -> None:
    """Once half of the daily logins are used, sleep long enough to spread the rest until the quota resets.

    Discord resets the token of a bot that exhausts its logins.
    """
    limits = await client.fetch_session_start_limits()
    if limits.remaining < limits.total / 2:
        shard_count = len(client.shard_ids or ()) or client.shard_count or 1
        remaining_starts = max(1, (limits.remaining - _RESERVED_LOGIN_COUNT) // shard_count)
        delay_seconds = limits.reset_after / 1000 / remaining_starts
        log.warning(
            "Only %d of today's %d logins are left, so waiting %.0f seconds. Is the bot crashing and restarting?",
            limits.remaining,
            limits.total,
            delay_seconds,
        )
        await asyncio.sleep(delay_seconds)
