"""The `/table` commands and their modal."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

import discord
from discord import app_commands
from discord.ext import commands

from bot.cogs.common.access import DRAFT_AUTHOR, OWNER
from bot.cogs.common.options import Bonus, Score, describe_options, filter_names
from bot.discord_io.autocomplete import autocomplete_handler
from bot.discord_io.cooldowns import Cooldown
from bot.discord_io.handlers import (
    async_handler,
    component_handler,
    modal_handler,
    read_handler,
    write_handler,
)
from bot.discord_io.messages import download_attachment
from bot.discord_io.modals import save_modal_draft
from bot.discord_io.permissions import ANYONE, limit_to_gm
from bot.discord_io.responder import SEND_ERRORS, Responder
from bot.services import tables
from bot.services.context import Context
from bot.services.drafts import DraftBody
from bot.services.rolls import RollOutcome
from bot.ui import rolls
from bot.ui import tables as ui
from bot.ui.actions import Action, ComponentEvent
from bot.ui.reply import Modal, Reply
from engine.errors import OutageError, Refusal
from engine.importers.tables.loader import parse_table, parse_table_file
from engine.packs.schema.values import MAX_NAME_LENGTH
from engine.parsing.commands.table import parse_table_roll
from engine.rules.request_options import Visibility
from engine.tables.links import expand_table_links
from engine.tables.table import Table

MAX_UPLOADS_PER_MINUTE = 20


@autocomplete_handler
def _autocomplete_all_tables(ctx: Context, query: str, _options: Any) -> list[str]:
    """Suggest the tables and table columns that match `query` and that the caller may roll."""
    return filter_names(query, tables.list_rollable_table_names(ctx))


@autocomplete_handler
def _autocomplete_server_tables(ctx: Context, query: str, _options: Any) -> list[str]:
    """Suggest the server's own tables that match `query`, to a GM only."""
    return filter_names(query, tables.list_server_table_names(ctx) if ctx.is_gm else [])


class TablesCog(commands.GroupCog, name="table", description="Random tables"):
    """Handlers that roll on, show, add and delete random tables."""

    def __init__(self) -> None:
        self._upload_cooldown = Cooldown(MAX_UPLOADS_PER_MINUTE, "uploads")

    @app_commands.command(name="roll", description="Roll on a table")
    @app_commands.autocomplete(name=_autocomplete_all_tables)
    @describe_options(
        name="The table. A modifier may follow: reaction +1, or reaction cha for your sheet's",
        modifier="Added to the roll",
        cha="A CHA score, for the table's own adjustment",
        character="Whose CHA adjusts it",
    )
    @write_handler(OWNER, rolls.render_roll)
    def roll_table(
        self,
        ctx: Context,
        name: str,
        modifier: Bonus | None = None,
        cha: Score | None = None,
        character: str | None = None,
        show: Visibility | None = None,
    ) -> RollOutcome:
        """Roll on the table `name`."""
        parse = partial(
            parse_table_roll, names=tables.list_rollable_table_names(ctx), modifier=modifier, cha=cha, visibility=show
        )
        return tables.roll_on_table(ctx, name, parse, character)

    @app_commands.command(name="show", description="Show a table, or list them all")
    @app_commands.autocomplete(name=_autocomplete_all_tables)
    @describe_options(name="The table. Leave out for the list")
    @read_handler(ANYONE, ui.render_table_or_names)
    def show_table(self, ctx: Context, name: str | None = None) -> Table | list[str]:
        """Show the table `name`, or list every table if `name` is None."""
        return tables.list_table_names(ctx) if name is None else tables.get_readable_table(ctx, name)

    @app_commands.command(name="add", description="GM: add a table from lines, a file, or a form")
    @describe_options(
        name="What to call it",
        entries="Such as 1-3 goblins; 4-5 [[2d6]] rats; 6 an ogre. Leave out for a form",
        file="Text, Markdown, CSV, xlsx or a Foundry table",
        dice="What to roll, if it is not plain from the numbers",
        players="Let players roll it too. Otherwise only GMs know that it exists",
    )
    @async_handler(limit_to_gm("add a table"))
    async def add_table(
        self,
        responder: Responder,
        name: Annotated[str, app_commands.Range[str, 1, MAX_NAME_LENGTH]],
        entries: str | None = None,
        file: discord.Attachment | None = None,
        dice: str | None = None,
        players: bool = False,
    ) -> Reply | Modal:
        """Add the table `name` from `entries` or `file`, or open a modal if neither is given.

        Raise `Refusal` if both are given.
        """
        if entries and file:
            raise Refusal(t"Give `entries` or `file`, not both.")
        await responder.read(lambda ctx: tables.require_table_slot(ctx, name))
        if file:
            self._upload_cooldown.consume_quota(responder.caller.user)
            responder.defer_response()
            return await _parse_and_add_table(
                responder, partial(parse_table_file, name, await download_attachment(file), dice), players
            )
        if entries:
            return await _parse_and_add_table(
                responder,
                partial(parse_table, name, await _resolve_table_links(responder, name, entries), dice),
                players,
            )
        return await save_modal_draft(
            responder, ui.build_table_modal(name), {"name": name, "dice": dice, "players": players}
        )

    @component_handler(Action.TABLE_TYPED)
    @modal_handler(DRAFT_AUTHOR)
    async def submit_table_modal(self, responder: Responder, event: ComponentEvent, metadata: DraftBody) -> Reply:
        """Add a table from the entries submitted in the modal."""
        entries = await _resolve_table_links(responder, metadata["name"], event.value)
        parse = partial(parse_table, metadata["name"], entries, metadata["dice"])
        return await _parse_and_add_table(responder, parse, metadata.get("players", False))

    @app_commands.command(name="delete", description="GM: delete one of this server's tables")
    @app_commands.autocomplete(name=_autocomplete_server_tables)
    @describe_options(name="The table")
    @async_handler(limit_to_gm("delete a table"))
    async def delete_table(self, responder: Responder, name: str) -> Reply:
        """Send the table `name` as a file, then delete it.

        Raise `OutageError`, deleting nothing, if the file cannot be sent.
        """
        table = await responder.read(lambda ctx: tables.get_deletable_table(ctx, name))
        try:
            # the file will be the only copy, so send it first
            await responder.send_reply(ui.render_table_backup(table))
        except SEND_ERRORS:
            raise OutageError(t"Discord would not take a copy of {table.name}, so I have not deleted it.") from None
        await responder.write(lambda ctx: tables.delete_table(ctx, table))
        return ui.render_table_deleted(table)


async def _resolve_table_links(responder: Responder, name: str, entries: str) -> str:
    """Return `entries` with its links to rollable tables, and to the new table `name`, expanded."""
    return await responder.read(lambda ctx: expand_table_links(entries, [name, *tables.list_rollable_table_names(ctx)]))


async def _parse_and_add_table(
    responder: Responder, parse: Callable[[], tuple[Table, list[str]]], for_players: bool
) -> Reply:
    """Run `parse` in a worker process, store the table, and return the confirmation with any skipped lines."""
    # Even a short table can be slow to parse, because it is validated against every total that its dice can roll.
    table, skipped_lines = await responder.compute(parse, heavy=True)
    linked_table_names = await responder.compute(table.list_linked_tables)
    await responder.write(lambda ctx: tables.add_table(ctx, table, linked_table_names, for_players=for_players))
    return ui.render_table_added(table, skipped_lines, for_players=for_players)
