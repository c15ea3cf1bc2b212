"""Refresh the fight, delve and call cards whose state was changed by something other than their own buttons."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from discord.ext import commands

from bot.discord_io.client import Tenfoot
from bot.discord_io.live_message import LiveMessage
from bot.discord_io.messages import build_send_options
from bot.discord_io.responder import SEND_ERRORS, Responder
from bot.services.checks import calls, deadlines
from bot.services.context import Caller, DelveRefresh, PendingRefreshes
from bot.services.exploration import wanderers
from bot.ui import call_notices
from bot.ui import exploration as exploration_ui
from engine.errors import ReportableError


@dataclass(eq=False)
class StaleMessagesCog(commands.Cog):
    """The cog that refreshes stale cards and handles call deadlines."""

    client: Tenfoot
    call_message: LiveMessage
    fight_message: LiveMessage
    delve_message: LiveMessage

    async def refresh_messages(self, caller: Caller, pending: PendingRefreshes, responder: Responder | None) -> None:
        """Refresh every card in `pending`, through `responder` if there is one.

        A failure to redraw an answered call is raised, since the table is waiting on it. Any other is suppressed: the
        change is saved, and the card's next click displays it.
        """
        for call_id in pending.answered_call_ids:
            await self.call_message.redraw_message(self.client, call_id, responder)
        for card_id in dict.fromkeys(pending.fight_card_ids):
            with suppress(ReportableError):
                await (
                    self.fight_message.redraw_or_post(responder, card_id)
                    if responder
                    else self.fight_message.redraw_message(self.client, card_id)
                )
        if pending.delve and responder:
            with suppress(ReportableError):
                await self._refresh_delve(pending.delve, responder)
        if pending.dropped_characters:
            with suppress(ReportableError):
                for call_id in await self.client.jobs.read(
                    caller, partial(calls.list_calls_awaiting, dropped_characters=pending.dropped_characters)
                ):
                    await self._update_call_after_dropout(caller, call_id, responder)
        for call_id, location in pending.call_locations.items():
            with suppress(ReportableError):
                await self._update_call_after_dropout(caller._replace(location=location), call_id, None)

    async def on_deadline(self, caller: Caller) -> None:
        """Resolve the expired call with the id `caller.interaction`, announce its end and refresh affected cards."""
        call_id = caller.interaction
        call_end, pending = await self.client.jobs.write(
            caller, lambda ctx: (deadlines.resolve_call_deadline(ctx, call_id), ctx.pending_refreshes)
        )
        if call_end:
            await self._refresh_call(caller, call_id, call_end, None)
        await self.refresh_messages(caller, pending, None)

    async def _update_call_after_dropout(self, caller: Caller, call_id: int, responder: Responder | None) -> None:
        """End the call `call_id` if a dropout left nobody to roll, or store any verdict, then refresh its card."""
        call_end = await self.client.jobs.write(caller, partial(deadlines.update_call_after_dropout, call_id=call_id))
        await self._refresh_call(caller, call_id, call_end, responder)

    async def _refresh_call(
        self, caller: Caller, call_id: int, call_end: deadlines.CallCompletion | None, responder: Responder | None
    ) -> None:
        """Redraw the card of `call_id` unless the call is held, and post the end notice if there is a `call_end`."""
        if not (call_end and call_end.is_held):  # whose card may be the only record of its result
            with suppress(ReportableError):  # the end notice must still be sent
                await self.call_message.redraw_message(self.client, call_id, responder)
        if call_end and responder:
            await responder.send_response(call_notices.render_call_end(call_end))
        elif call_end and caller.location:
            channel = self.client.get_partial_messageable(caller.location.channel)
            with suppress(*SEND_ERRORS):  # the next click or a recap still shows the result
                await channel.send(**build_send_options(call_notices.render_call_end(call_end)))

    async def _refresh_delve(self, stale_delve: DelveRefresh, responder: Responder) -> None:
        """Redraw a delve's card. After a fight, also post it again and run any wandering monster check that is due.

        By then the old card has scrolled out of view, and the fight has used a turn.
        """
        if not stale_delve.should_repost:
            await self.delve_message.redraw_or_post(responder, stale_delve.delve_id)
            return
        await self.delve_message.redraw_message(self.client, stale_delve.delve_id)
        card = await responder.read(lambda ctx: self.delve_message.render(ctx, stale_delve.delve_id))
        await self.delve_message.post_message(responder, stale_delve.delve_id, card)
        if encounter_reply := exploration_ui.render_encounters(
            await responder.write(lambda ctx: wanderers.run_due_wandering_checks(ctx, stale_delve.delve_id))
        ):
            await responder.send_response(encounter_reply)
