"""The `/delve` command and the buttons on its card."""

from functools import partial
from typing import Any

from discord import app_commands
from discord.ext import commands

from bot.cogs.common.options import describe_options, filter_names
from bot.discord_io.autocomplete import autocomplete_handler
from bot.discord_io.handlers import (
    async_handler,
    card_handler,
    component_handler,
    write_handler,
)
from bot.discord_io.live_message import LiveMessage
from bot.discord_io.permissions import ANYONE, limit_to_gm
from bot.discord_io.responder import Responder
from bot.services import tables
from bot.services.combat.starting import FightStart
from bot.services.context import Context
from bot.services.exploration import delves, wanderers
from bot.services.exploration.wanderers import WanderingStatus
from bot.ui import exploration as ui
from bot.ui.actions import Action, ComponentEvent
from bot.ui.combat import replies as combat_ui
from bot.ui.markdown import Markdown
from bot.ui.reply import Reply


@autocomplete_handler
def _autocomplete_wanderers(ctx: Context, query: str, _options: Any) -> list[str]:
    """Suggest the dungeon levels, `none`, `show` and the server's tables that match `query`."""
    return filter_names(query, [*"123", "none", "show", *tables.list_server_table_names(ctx)])


def create_delve_message() -> LiveMessage:
    """Create the `LiveMessage` that draws delve cards."""
    return LiveMessage(
        render=lambda ctx, delve_id: ui.render_delve_card(delves.load_delve_card(ctx, delve_id)),
        format_private_text=lambda ctx, delve_id: Markdown(),
        on_deleted=None,
    )


class DelvesCog(commands.Cog):
    """Handlers for a delve's turns, lights, rests and wandering monsters."""

    def __init__(self, live_message: LiveMessage) -> None:
        self.live_message = live_message

    @app_commands.command(
        name="delve", description="GM: count turns, lights and rests, and check for wandering monsters"
    )
    @app_commands.autocomplete(wanderers=_autocomplete_wanderers)
    @describe_options(
        wanderers="A dungeon level such as 1, a table or none, then perhaps every 3 or 2in6. show posts the card again"
    )
    @async_handler(limit_to_gm("run a delve"))
    async def start_delve(self, responder: Responder, wanderers: str) -> None:
        """Start a delve, or change the active delve's wandering monsters to `wanderers`, and post its card.

        If `wanderers` is `show`, only post the card again.
        """
        delve_start = await responder.write(lambda ctx: delves.start_delve(ctx, wanderers))
        await self.live_message.post_message(responder, delve_start.card.delve_id, ui.render_delve_start(delve_start))

    @component_handler(Action.DELVE_TURN)
    @async_handler(limit_to_gm("move the clock on"))
    async def advance_turn(self, responder: Responder, event: ComponentEvent) -> Reply | None:
        """Advance the delve by one turn, then roll any wandering checks that are due."""
        return await self._advance_and_check_wanderers(responder, event, is_resting=False)

    @component_handler(Action.DELVE_REST)
    @async_handler(limit_to_gm("move the clock on"))
    async def take_rest(self, responder: Responder, event: ComponentEvent) -> Reply | None:
        """Advance the delve by one turn of rest, then roll any wandering checks that are due."""
        return await self._advance_and_check_wanderers(responder, event, is_resting=True)

    @component_handler(Action.DELVE_LIGHT)
    @card_handler(ANYONE, ui.render_delve_note)
    def add_light(self, ctx: Context, event: ComponentEvent) -> delves.DelveFeedback | None:
        """Light a light source in the delve."""
        return delves.activate_light(ctx, event.record_id, version=event.argument)

    @component_handler(Action.DELVE_UNDO)
    @card_handler(limit_to_gm("undo part of a delve"), ui.render_delve_note)
    def undo_last_change(self, ctx: Context, event: ComponentEvent) -> delves.DelveFeedback | None:
        """Undo the last change to the delve."""
        return delves.undo_delve_step(ctx, event.record_id, version=event.argument)

    @component_handler(Action.DELVE_END)
    @card_handler(limit_to_gm("end a delve"), ui.render_delve_note)
    def end_delve(self, ctx: Context, event: ComponentEvent) -> delves.DelveFeedback | None:
        """End the delve."""
        return delves.end_delve(ctx, event.record_id)

    @component_handler(Action.DELVE_PEEK)
    @write_handler(limit_to_gm("see what is wandering"), ui.render_delve_peek)
    def peek_encounter(self, ctx: Context, event: ComponentEvent) -> WanderingStatus:
        """Roll any wandering checks that are due, and show the GM the latest encounter and the settings."""
        return wanderers.peek_wandering_status(ctx, event.record_id)

    @component_handler(Action.DELVE_FIGHT)
    @write_handler(limit_to_gm("start a fight"), combat_ui.render_fight_start)
    def start_encounter_fight(self, ctx: Context, event: ComponentEvent) -> FightStart:
        """Start a fight with the monsters of an encounter."""
        return wanderers.start_encounter_fight(ctx, event.record_id, event.argument)

    async def _advance_and_check_wanderers(
        self, responder: Responder, event: ComponentEvent, *, is_resting: bool
    ) -> Reply | None:
        """Advance the delve one turn, redraw its card, and return any wandering encounters or a stale-click note."""
        advance = partial(
            delves.advance_delve_turn, delve_id=event.record_id, expected_turn=event.argument, is_resting=is_resting
        )
        rejection = await self.live_message.handle_click(responder, event.record_id, advance, ui.render_delve_note)
        return rejection or ui.render_encounters(
            await responder.write(lambda ctx: wanderers.run_due_wandering_checks(ctx, event.record_id))
        )
