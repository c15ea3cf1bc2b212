"""Respond to one interaction within Discord's time limits, and recover from failed sends."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

import aiohttp
import discord

from bot.discord_io.application_info import REQUIRED_PERMISSIONS, format_permissions
from bot.discord_io.client import Tenfoot
from bot.discord_io.messages import build_discord_modal, build_edit_options, build_send_options
from bot.services.context import Caller, Context, PendingRefreshes
from bot.storage.location import Location
from bot.ui.layout import MAX_CONTENT_LENGTH, truncate_utf16
from bot.ui.markdown import WARNING_EMOJI, Markdown
from bot.ui.reply import Modal, Reply, render_error
from engine.errors import OutageError, ReportableError

Interaction = discord.Interaction[Tenfoot]
log = logging.getLogger(__name__)

SEND_ERRORS = (discord.HTTPException, aiohttp.ClientError, OSError)
UNKNOWN_MESSAGE_CODE, UNKNOWN_INTERACTION_CODE, ALREADY_ACKNOWLEDGED_CODE, THREAD_ARCHIVED_CODE = (
    10008,
    10062,
    40060,
    50083,
)
_DEFER_AFTER_SECONDS, _RESPONSE_TIMEOUT_SECONDS = 2, 3


class Responder:
    """Runs the jobs of one interaction and sends its responses, deferring after `_DEFER_AFTER_SECONDS`."""

    def __init__(self, interaction: Interaction) -> None:
        self.interaction = interaction
        self.caller = build_caller(interaction)
        self.jobs, loop = interaction.client.jobs, asyncio.get_running_loop()
        self.public_message_id: int | None = None  # the last new message that the whole channel can see
        self.clicked_action_id: int | None = None  # its live message was clicked, and so needs no other redraw
        self.current_command: tuple[str, dict[str, Any]] | None = None  # the command that is running, and its options
        self.pending_refreshes = PendingRefreshes()
        self.has_committed = False
        self._is_acknowledged = False
        self._defer_task: asyncio.Task[object] | None = None
        self._is_placeholder_private: bool | None = None  # while "Tenfoot is thinking" is showing
        self._expires_at = loop.time() + _RESPONSE_TIMEOUT_SECONDS
        self._age_seconds = interaction.client.clock.estimate_age(interaction)
        self._defer_timer = loop.call_later(_DEFER_AFTER_SECONDS - self._age_seconds, self.defer_response)

    async def is_expired(self) -> bool:
        """Return whether Discord has told the user that the bot did not respond, as after a gateway outage.

        An interaction that looks old is deferred at once, so Discord's answer decides, and never the host's clock.
        """
        if self._age_seconds < _DEFER_AFTER_SECONDS:
            return False
        self.defer_response()
        try:
            await self._wait_for_deferral()
        except SEND_ERRORS:
            return True
        if self._age_seconds > _RESPONSE_TIMEOUT_SECONDS:
            self.interaction.client.clock.set_back(self._age_seconds)
        return False

    async def write[T](self, operation: Callable[[Context], T]) -> T:
        """Return `operation(ctx)` once it is committed, and collect the message refreshes that it requested."""
        result, refreshes = await self.jobs.write(self.caller, lambda ctx: (operation(ctx), ctx.pending_refreshes))
        self.has_committed = True
        if refreshes:
            self.pending_refreshes.merge(refreshes)
        return result

    def read[T](self, operation: Callable[[Context], T]) -> Awaitable[T]:
        """Run the read-only `operation` for the caller, off the event loop."""
        return self.jobs.read(self.caller, operation)

    def compute[T](self, job: Callable[[], T], *, heavy: bool = False) -> Awaitable[T]:
        """Run `job` in a thread or, if `heavy`, in a worker process, which needs it to be picklable."""
        return self.jobs.compute(self.caller.user, job, heavy=heavy)

    def defer_response(self, *, private: bool = True) -> None:
        """Acknowledge the interaction in the background, unless it is already acknowledged.

        `private` makes the placeholder of a command ephemeral.
        """
        self._defer_timer.cancel()
        if not self._defer_task and not self._is_acknowledged:
            has_placeholder = self.interaction.message is None  # a component interaction has no placeholder
            self._is_placeholder_private = private if has_placeholder else None
            deferral = self.interaction.response.defer(ephemeral=private, thinking=has_placeholder)
            self._defer_task = asyncio.create_task(self._send_initial_response(deferral))

    async def send_response(self, response: Reply | Modal) -> None:
        """Send a modal, or a reply and its follow-ups.

        If the interaction has expired, post a public reply to the channel. After any other rejection, send the user the
        cause and the reply's text.
        """
        for part in (response,) if isinstance(response, Modal) else (response, *response.follow_ups):
            try:
                await (self._send_modal(part) if isinstance(part, Modal) else self.send_reply(part))
            except SEND_ERRORS as error:
                if not (isinstance(part, Reply) and await self._post_if_expired(error, part)):
                    await self.report_send_error(error, part.text if isinstance(part, Reply) else Markdown())

    async def send_error(self, error: ReportableError) -> None:
        """Send `error` to the user as an ephemeral message."""
        await self.send_response(render_error(error))

    async def send_reply(self, reply: Reply) -> None:
        """Send `reply` as an edit or a new message, without its follow-ups. Raise one of `SEND_ERRORS` on failure."""
        interaction = self.interaction
        await self._wait_for_deferral()
        if reply.replaces_message:
            options = build_edit_options(
                reply, is_card=bool(interaction.message and interaction.message.flags.components_v2)
            )
            if self._is_acknowledged:
                await interaction.edit_original_response(**options)
            else:
                await self._send_initial_response(interaction.response.edit_message(**options))
        else:
            message_id = await self._send_new_message(reply)
            self.public_message_id = self.public_message_id if reply.private else message_id

    async def report_send_error(self, error: Exception, text: Markdown) -> None:
        """Log `error`, and send the user its cause and `text` as plain text, which needs no channel permission.

        Fall back to a direct message. Send nothing if the interaction has expired.
        """
        code = get_error_code(error)
        log.warning("Could not answer interaction %d: %s (code %s)", self.interaction.id, type(error).__name__, code)
        if code == UNKNOWN_INTERACTION_CODE:
            return
        content = truncate_utf16(
            f"{WARNING_EMOJI} {self._describe_send_error(error)} Anything rolled is saved, so do not roll it again.\n\n"
            f"{text.source}",
            MAX_CONTENT_LENGTH,
        )
        try:
            if self._is_acknowledged:
                await self._clear_placeholder()
                await self.interaction.followup.send(content, ephemeral=True)
            else:
                await self._send_initial_response(self.interaction.response.send_message(content, ephemeral=True))
        except SEND_ERRORS as second_error:
            log.warning("Could not say so either: %s", type(second_error).__name__)
            with suppress(*SEND_ERRORS):  # they may not take direct messages
                await self.interaction.user.send(content)

    async def close(self) -> None:
        """Wait for any deferral to reach Discord, since it may be the only response to a click."""
        with suppress(*SEND_ERRORS):
            await self._wait_for_deferral()

    async def _send_new_message(self, reply: Reply) -> int | None:
        """Send `reply` as a new message. Return its id, or None if Discord did not provide one."""
        interaction = self.interaction
        if not self._is_acknowledged:
            response = await self._send_initial_response(
                interaction.response.send_message(ephemeral=reply.private, **build_send_options(reply))
            )
            return response.message_id if response else None
        if self._is_placeholder_private == reply.private and not reply.pings:
            message = await interaction.edit_original_response(**build_edit_options(reply))
            self._is_placeholder_private = None
            return message.id
        # A placeholder's visibility cannot change, and an edit pings nobody, so a new message is needed.
        had_placeholder = self._is_placeholder_private is not None
        await self._clear_placeholder()
        follow_up: discord.WebhookMessage = await interaction.followup.send(
            ephemeral=reply.private, wait=True, **build_send_options(reply)
        )
        if had_placeholder:
            with suppress(*SEND_ERRORS):
                await interaction.delete_original_response()
        return follow_up.id

    async def _send_initial_response[T](self, request: Awaitable[T]) -> T | None:
        """Await `request`, and return its result, or None if the interaction had already been acknowledged.

        Discord can apply a response and still report a failure. The retry then fails with `ALREADY_ACKNOWLEDGED_CODE`
        or `UNKNOWN_INTERACTION_CODE`.
        """
        response = None
        try:
            response = await request
        except discord.HTTPException as error:
            if error.code != ALREADY_ACKNOWLEDGED_CODE and not (
                error.code == UNKNOWN_INTERACTION_CODE and await self._has_original_response()
            ):
                raise
            log.info("Interaction %d had its answer already, from a retry or another bot", self.interaction.id)
        self._is_acknowledged = True
        return response

    async def _has_original_response(self) -> bool:
        """Wait until the response window has closed, then return whether Discord has a response to the interaction."""
        await asyncio.sleep(self._expires_at - asyncio.get_running_loop().time())  # no response is accepted after that
        try:
            await self.interaction.original_response()
        except SEND_ERRORS:
            return False
        return True

    async def _post_if_expired(self, error: Exception, reply: Reply) -> bool:
        """Post a public `reply` to the channel if `error` says that the interaction expired.

        Return whether it was posted.

        Discord has told the user that the bot did not respond, so they would repeat the command unless they see the
        result.
        """
        channel = self.interaction.channel
        is_expired = get_error_code(error) == UNKNOWN_INTERACTION_CODE
        if (
            is_expired
            and not (reply.private or reply.replaces_message)
            and isinstance(channel, discord.abc.Messageable)
        ):
            with suppress(*SEND_ERRORS):
                self.public_message_id = (await channel.send(**build_send_options(reply))).id
                return True
        return False

    async def _wait_for_deferral(self) -> None:
        """Cancel the automatic deferral, and wait for one that is already in flight."""
        self._defer_timer.cancel()
        if defer_task := self._defer_task:
            self._defer_task = None
            await defer_task

    async def _send_modal(self, modal: Modal) -> None:
        """Open `modal`, or send an error instead if the interaction is already acknowledged."""
        await self._wait_for_deferral()
        if self._is_acknowledged:
            await self.send_error(OutageError(t"I was too slow to open the form. Try again."))
        else:
            await self._send_initial_response(self.interaction.response.send_modal(build_discord_modal(modal)))

    async def _clear_placeholder(self) -> None:
        """Edit any placeholder. Until then Discord would replace it with the next follow-up, ephemeral or not."""
        if self._is_placeholder_private is not None:
            await self.interaction.edit_original_response(content="…")
            self._is_placeholder_private = None

    def _describe_send_error(self, error: Exception) -> str:
        """Return the user-facing cause of `error`: an archived thread, a permission, a deleted message or other."""
        code = get_error_code(error)
        if code == THREAD_ARCHIVED_CODE:
            return (
                f"<#{self.interaction.channel_id}> is archived or locked, so I can't post there. "
                "Any message reopens an archived thread, and a moderator can unlock a locked one."
            )
        if isinstance(error, discord.Forbidden):
            missing_permissions = format_permissions(
                REQUIRED_PERMISSIONS & ~self.interaction.app_permissions
            ) or format_permissions(REQUIRED_PERMISSIONS)
            return (
                "I can't post that here: a permission is missing. "
                f"Ask an admin to give me {missing_permissions} in this channel."
            )
        if code == UNKNOWN_MESSAGE_CODE:
            return "That message has been deleted."
        return "Discord would not take my message just now."


def get_error_code(error: Exception) -> int | None:
    """Return Discord's JSON error code for `error`, or None if it is not an HTTP error."""
    return error.code if isinstance(error, discord.HTTPException) else None


def build_caller(interaction: Interaction) -> Caller:
    """Return the `Caller` of `interaction`.

    It has no location in a DM, or in a server that has not installed the app.
    """
    user, server, channel = interaction.user, interaction.guild_id, interaction.channel
    is_user_install_only = not interaction.is_guild_integration() and interaction.is_user_integration()
    if not server or not channel or is_user_install_only or not isinstance(user, discord.Member):
        return Caller(interaction.id, user.id, user.display_name, None)
    location = Location(server, channel.id, channel.parent_id if isinstance(channel, discord.Thread) else channel.id)
    # `Member.roles` drops any role that is not in the cache yet, as happens just after a start.
    permission_fields = interaction.permissions.manage_guild, user._roles
    is_public_thread = isinstance(channel, discord.Thread) and not channel.is_private()
    return Caller(
        interaction.id, user.id, user.display_name, location, *permission_fields, in_public_thread=is_public_thread
    )
