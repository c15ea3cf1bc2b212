"""The `/check` and `/roll` commands, and the buttons on a hidden roll."""

from functools import partial

from discord import app_commands
from discord.ext import commands

from bot.cogs.common.access import OWNER
from bot.cogs.common.options import Bonus, Score, allow_all_contexts, describe_options
from bot.discord_io.handlers import (
    component_handler,
    read_handler,
    write_handler,
)
from bot.discord_io.permissions import limit_by_record, limit_to_gm
from bot.services import rolls
from bot.services.checks import call_answers, sheet_checks
from bot.services.checks.call_answers import CallAnswer
from bot.services.context import Context
from bot.services.rolls import LabelledResult, RollOutcome
from bot.ui import call_notices
from bot.ui import rolls as ui
from bot.ui.actions import Action, ComponentEvent
from bot.ui.reply import Reply
from engine.parsing.commands.checks import parse_check
from engine.roll_log.roll_types import LoggableResult
from engine.rules.request_options import Visibility


def _render_check(outcome: RollOutcome | CallAnswer) -> Reply:
    """Render `outcome` as the answer to a call, or as an independent roll."""
    return call_notices.render_call_answer(outcome) if isinstance(outcome, CallAnswer) else ui.render_roll(outcome)


class ChecksCog(commands.Cog):
    """Handlers for checks, dice rolls and hidden rolls."""

    @app_commands.command(name="check", description="Roll an ability, skill or save")
    @allow_all_contexts
    @describe_options(score="Roll with this score, without a sheet")
    @write_handler(OWNER, _render_check)
    def roll_check(
        self,
        ctx: Context,
        stat: str,
        dc: str | None = None,
        bonus: Bonus | None = None,
        score: Score | None = None,
        character: str | None = None,
        rule: str | None = None,
        show: Visibility | None = None,
    ) -> RollOutcome | CallAnswer:
        """Roll a check of `stat`, as the answer to an open call if it matches one."""
        parse = partial(parse_check, dc=dc, bonus=bonus, score=score, rule=rule, visibility=show)
        return call_answers.run_check_command(ctx, stat, parse, character)

    @app_commands.command(name="roll", description="Roll any dice")
    @allow_all_contexts
    @describe_options(dice="Such as 3d6, 1d8+str, 4d6kh3, 6x3d6 or 2d6x10 # gold")
    @write_handler(OWNER, ui.render_roll)
    def roll_dice(
        self, ctx: Context, dice: str, character: str | None = None, show: Visibility | None = None
    ) -> RollOutcome:
        """Roll the expression `dice`."""
        return sheet_checks.roll_dice_expression(ctx, dice, character, show)

    @component_handler(Action.PEEK)
    @read_handler(limit_by_record(rolls.require_peek_access), ui.render_peek)
    def peek_roll(self, ctx: Context, event: ComponentEvent) -> LabelledResult[LoggableResult]:
        """Show a hidden roll privately."""
        return rolls.peek_roll(ctx, event.record_id)

    @component_handler(Action.REVEAL)
    @write_handler(limit_to_gm("reveal a hidden roll"), ui.render_revealed_roll)
    def reveal_roll(self, ctx: Context, event: ComponentEvent) -> LabelledResult[LoggableResult]:
        """Reveal a hidden roll in its public message."""
        return rolls.reveal_roll(ctx, event.record_id)

    @component_handler(Action.REVEAL_OWN)
    @write_handler(limit_to_gm("reveal a hidden roll"), ui.render_revealed_secret_roll)
    def reveal_secret_roll(self, ctx: Context, event: ComponentEvent) -> LabelledResult[LoggableResult] | None:
        """Post the GM's own secret roll publicly, unless it has been revealed already."""
        return rolls.reveal_roll_if_hidden(ctx, event.record_id)
