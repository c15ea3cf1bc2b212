"""A shared message that is kept in sync with the database. A click, a command or a timer can redraw it.

Discord applies edits in the order that they arrive, so only one edit per message is in flight. Each is rendered from
the database when it acquires the lock, and so includes every change that was waiting.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

import discord

from bot.discord_io.client import Tenfoot
from bot.discord_io.messages import build_edit_options, build_send_options
from bot.discord_io.responder import (
    SEND_ERRORS,
    UNKNOWN_INTERACTION_CODE,
    UNKNOWN_MESSAGE_CODE,
    Responder,
    get_error_code,
)
from bot.services.context import Caller, Context
from bot.storage.queries import live_messages
from bot.storage.queries.live_messages import PostedMessage
from bot.ui.markdown import Markdown
from bot.ui.reply import Reply
from engine.errors import OutageError, ReportableError


@dataclass
class _EditQueue:
    """The pending edits of one message."""

    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    pending_count: int = 0
    requested_version: int = 0
    rendered_version: int = 0  # the message includes every request up to this version


@dataclass
class LiveMessage:
    """One type of live message. Each callback receives the context and an action id."""

    render: Callable[[Context, int], Reply]  # the same for every viewer
    # the clicking user's own result, sent if the message cannot be edited
    format_private_text: Callable[[Context, int], Markdown]
    on_deleted: Callable[[Context, int], object] | None  # if None, a deleted message is posted again
    # by message id, or by action id before posting
    _edit_queues: dict[int, _EditQueue] = field(default_factory=dict, init=False)

    async def post_message(self, responder: Responder, action_id: int, reply: Reply) -> None:
        """Send `reply`, and record its public message as the live message of `action_id`."""
        responder.public_message_id = None
        await responder.send_response(reply)
        if (message_id := responder.public_message_id) and (location := responder.caller.location):
            with suppress(ReportableError):  # clicks will still redraw it
                await responder.write(
                    lambda ctx: live_messages.upsert_message(ctx.db, action_id, PostedMessage(location, message_id))
                )

    async def redraw_or_post(self, responder: Responder, action_id: int) -> None:
        """Redraw the message of `action_id`, or post one if it has none. Do nothing if it is the clicked message."""
        client = responder.interaction.client

        async def update_message() -> None:
            if await client.database.read(lambda db: live_messages.find_message(db, action_id)):
                await self.redraw_message(client, action_id, responder)
            else:
                await self.post_message(
                    responder, action_id, await responder.read(lambda ctx: self.render(ctx, action_id))
                )

        if action_id != responder.clicked_action_id:
            await self._run_coalesced(action_id, update_message)  # otherwise two concurrent calls would each post it

    async def handle_click[T](
        self,
        responder: Responder,
        action_id: int,
        operation: Callable[[Context], T],
        render_result: Callable[[T], Reply | None],
        is_secret: Callable[[T], bool] = lambda _: False,
    ) -> Reply | None:
        """Run `operation` in a transaction, redraw the clicked message, and return `render_result` of the outcome.

        Skip the redraw if `is_secret` is true of the outcome. If the redraw fails, report that and return only the
        public parts of the reply.
        """
        outcome, posted_message = await responder.write(
            lambda ctx: (operation(ctx), live_messages.find_message(ctx.db, action_id))
        )
        message = responder.interaction.message
        assert message
        if posted_message and posted_message.message == message.id:
            responder.clicked_action_id = action_id
        if is_secret(outcome):  # even an edit that changes nothing is visible
            return render_result(outcome)
        if message.id in self._edit_queues:
            responder.defer_response()
        try:
            await self._run_coalesced(message.id, partial(self._edit_clicked_message, responder, message, action_id))
        except ReportableError:
            await responder.send_error(
                OutageError(t"That is saved, but I could not update the message. Tap again to see it.")
            )
            return _filter_public_parts(render_result(outcome))
        except SEND_ERRORS as error:
            private_text = Markdown()
            with suppress(ReportableError):  # its "nothing was saved" would be false: the click is committed
                if get_error_code(error) == UNKNOWN_MESSAGE_CODE and (on_deleted := self.on_deleted):
                    await responder.write(lambda ctx: on_deleted(ctx, action_id))
                private_text = await responder.read(lambda ctx: self.format_private_text(ctx, action_id))
            await responder.report_send_error(error, private_text)
            return _filter_public_parts(render_result(outcome))
        return render_result(outcome)

    async def redraw_message(self, client: Tenfoot, action_id: int, responder: Responder | None = None) -> None:
        """Edit the message of `action_id`, if it has one, using the bot's token.

        If it was deleted, call `on_deleted` if that is set. After any other failed edit, post a new message, through
        `responder` if that is in the same channel.
        """
        posted_message = await client.database.read(lambda db: live_messages.find_message(db, action_id))
        if not posted_message:
            return
        system_caller = Caller(action_id, 0, "", posted_message.location)
        channel = client.get_partial_messageable(posted_message.location.channel)

        def render_reply() -> Awaitable[Reply]:
            return client.jobs.read(system_caller, lambda ctx: self.render(ctx, action_id))

        async def edit_message() -> None:
            await channel.get_partial_message(posted_message.message).edit(**build_edit_options(await render_reply()))

        try:
            await self._run_coalesced(posted_message.message, edit_message)
        except SEND_ERRORS as error:
            if get_error_code(error) == UNKNOWN_MESSAGE_CODE and (on_deleted := self.on_deleted):
                await client.jobs.write(system_caller, lambda ctx: on_deleted(ctx, action_id))
            elif responder and responder.caller.location == posted_message.location:
                await self.post_message(responder, action_id, await render_reply())
            else:
                with suppress(*SEND_ERRORS):  # the state is stored, and the next click will show it
                    new_message = posted_message._replace(
                        message=(await channel.send(**build_send_options(await render_reply()))).id
                    )
                    await client.database.write(lambda db: live_messages.upsert_message(db, action_id, new_message))

    async def _edit_clicked_message(self, responder: Responder, message: discord.Message, action_id: int) -> None:
        """Redraw the clicked `message` through the interaction, or with the bot's token if that has expired."""
        reply = await responder.read(lambda ctx: self.render(ctx, action_id))
        reply.replaces_message = True
        try:
            await responder.send_reply(reply)
        except discord.NotFound as error:
            if error.code != UNKNOWN_INTERACTION_CODE:
                raise
            # The interaction has expired, but its changes are committed, so edit the message with the bot's token.
            await message.edit(**build_edit_options(reply, is_card=message.flags.components_v2))

    async def _run_coalesced(self, queue_key: int, edit: Callable[[], Awaitable[None]]) -> None:
        """Await `edit()` under the lock for `queue_key`, unless an edit started after this request has finished."""
        queue = self._edit_queues.setdefault(queue_key, _EditQueue())
        queue.pending_count += 1
        queue.requested_version += 1
        required_version = queue.requested_version
        try:
            async with queue.lock:
                if queue.rendered_version < required_version:
                    covered_version = queue.requested_version
                    await edit()
                    queue.rendered_version = covered_version
        finally:
            queue.pending_count -= 1
            if not queue.pending_count:
                del self._edit_queues[queue_key]


def _filter_public_parts(reply: Reply | None) -> Reply | None:
    """Return the public parts of `reply`, such as the ping when a call ends, which a failed edit must not drop."""
    public_parts = [part for part in (reply, *reply.follow_ups) if not part.private] if reply else []
    return replace(public_parts[0], follow_ups=public_parts[1:]) if public_parts else None
