"""The `/log` commands: recent rolls, luck statistics, exports and seeds."""

from functools import partial
from typing import Annotated

from discord import app_commands
from discord.ext import commands

from bot.cogs.common.access import DRAFT_AUTHOR
from bot.cogs.common.options import describe_options
from bot.discord_io.cooldowns import Cooldown
from bot.discord_io.handlers import (
    async_handler,
    component_handler,
    worker_handler,
    write_handler,
)
from bot.discord_io.permissions import ANYONE, limit_to_gm
from bot.discord_io.responder import Responder
from bot.services import roll_log
from bot.services.context import Context
from bot.ui import roll_log as ui
from bot.ui.actions import Action, ComponentEvent
from bot.ui.reply import Reply
from engine.dice.expression import MAX_SIDE_COUNT
from engine.parsing.commands.days import parse_day_start
from engine.roll_log.export import SeedRecord
from engine.roll_log.roll_statistics import Die

MAX_FILE_BYTES = 8 << 20
_MAX_IN_PROCESS_BYTES = 60_000


class LogCog(commands.GroupCog, name="log", description="The roll log"):
    """Handlers that read, export and verify the roll log, with their per-user rate limits."""

    def __init__(self) -> None:
        self._chart_cooldown, self._export_cooldown = Cooldown(30, "charts"), Cooldown(12, "exports")

    @app_commands.command(name="recent", description="The latest rolls in this channel")
    @worker_handler(ANYONE, ui.render_recent_activity, lambda activity: roll_log.is_expensive_to_replay(activity.rolls))
    def show_recent_activity(self, ctx: Context) -> roll_log.RecentActivity:
        """Show the latest rolls and sheet changes in this channel."""
        return roll_log.load_recent_activity(ctx)

    @app_commands.command(
        name="luck", description="Each player's open dice in this channel, against what fair dice would give"
    )
    @describe_options(sides="Which die to chart, if not the most rolled")
    @async_handler(ANYONE)
    async def show_luck(
        self, responder: Responder, sides: Annotated[int, app_commands.Range[int, 2, MAX_SIDE_COUNT]] | None = None
    ) -> Reply:
        """Compare each player's public dice with fair dice, counting only dice with `sides` sides if it is given."""
        self._chart_cooldown.consume_quota(responder.caller.user)
        logged_rolls = await responder.read(roll_log.load_luck_sample)
        render_report = partial(ui.render_luck_report, logged_rolls, Die(sides) if sides else None)
        return await responder.compute(render_report, heavy=roll_log.is_expensive_to_replay(logged_rolls))

    @app_commands.command(name="export", description="Download the log, to check with tenfoot verify")
    @describe_options(
        since="The first day, such as 2027-01-31 (UTC)",
        until="The last day",
        hidden="GM: the whole server's log, with its hidden rolls",
    )
    @async_handler(ANYONE)
    async def export_log(
        self, responder: Responder, since: str | None = None, until: str | None = None, hidden: bool = False
    ) -> Reply:
        """Send the first part of the log for the UTC days from `since` to `until`, inclusive."""
        start_time = parse_day_start(since) if since else None
        end_time = parse_day_start(until, day_offset=1) if until else None
        self._export_cooldown.consume_quota(responder.caller.user)
        return await _build_export_reply(
            responder,
            await responder.read(lambda ctx: roll_log.start_log_export(ctx, start_time, end_time, with_hidden=hidden)),
        )

    @component_handler(Action.EXPORT_MORE)
    @async_handler(DRAFT_AUTHOR)
    async def export_next_part(self, responder: Responder, event: ComponentEvent) -> Reply:
        """Send the next part of an export."""
        self._export_cooldown.consume_quota(responder.caller.user)
        return await _build_export_reply(
            responder, await responder.read(lambda ctx: roll_log.resume_log_export(ctx, event.record_id))
        )

    @app_commands.command(name="seed", description="Post the fingerprint of the seed that this server's dice come from")
    @write_handler(ANYONE, ui.render_current_seed)
    def show_seed(self, ctx: Context) -> SeedRecord:
        """Post the fingerprint of the server's current seed."""
        return roll_log.get_current_seed(ctx)

    @app_commands.command(
        name="reveal", description="GM: publish the seed, so that anyone can check the dice, and start a new one"
    )
    @async_handler(limit_to_gm("reveal the seed"))
    async def reveal_seed(self, responder: Responder) -> Reply:
        """Publish the server's current seed, and start a new one."""
        seeds = await responder.write(roll_log.reveal_seed)
        await responder.interaction.client.database.update_marker()  # before any copy's seed is published
        return ui.render_revealed_seed(seeds)


async def _build_export_reply(responder: Responder, export: roll_log.LogExport) -> Reply:
    """Defer, then return the next part of `export` as a file reply, saving any remainder as a draft."""
    responder.defer_response()
    max_bytes = min(MAX_FILE_BYTES, responder.interaction.filesize_limit)
    part = await responder.read(lambda ctx: export.write_next_part(ctx.db, min(max_bytes, _MAX_IN_PROCESS_BYTES)))
    if part.next_roll_number:
        part = await responder.jobs.read_in_worker(
            responder.caller.user, partial(export.write_next_part, max_bytes=max_bytes)
        )
    next_draft_id = (
        await responder.write(lambda ctx: roll_log.save_remaining_export(ctx, export, part))
        if part.next_roll_number
        else None
    )
    return ui.render_export_part(export, part, next_draft_id)
