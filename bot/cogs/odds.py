"""The `/odds` command."""

from collections.abc import Callable
from functools import partial

from discord import app_commands
from discord.ext import commands

from bot.cogs.common.access import OWNER
from bot.cogs.common.options import allow_all_contexts, build_rule_choices, describe_options, suggest_character_stats
from bot.discord_io.cooldowns import Cooldown
from bot.discord_io.handlers import (
    async_handler,
)
from bot.discord_io.responder import Responder
from bot.services import odds
from bot.services.combat import odds as fight_odds
from bot.ui import odds as ui
from bot.ui.combat import odds as combat_ui
from bot.ui.reply import ChartReport, Reply
from engine.errors import Refusal
from engine.roll_log.roll_types import DiceRoll
from engine.rules.checks import Check
from engine.rules.contests import Contest
from engine.rules.mechanics import CHECK_RULES

MAX_CHARTS_PER_MINUTE, MAX_HEAVY_JOBS_PER_MINUTE = 30, 6
_ALL_RULES_CHOICE = app_commands.Choice(name="all: every rule side by side", value="all")


class OddsCog(commands.Cog):
    """The handler of `/odds`, with its per-user rate limits."""

    def __init__(self) -> None:
        self._chart_cooldown, self._heavy_job_cooldown = (
            Cooldown(MAX_CHARTS_PER_MINUTE, "charts"),
            Cooldown(MAX_HEAVY_JOBS_PER_MINUTE, "heavy calculations"),
        )

    @app_commands.command(name="odds", description="The exact odds of dice, a check or a contest, with a chart")
    @allow_all_contexts
    @app_commands.choices(rule=[_ALL_RULES_CHOICE, *build_rule_choices(CHECK_RULES)])
    @app_commands.autocomplete(of=suggest_character_stats)
    @describe_options(
        of="Dice (4d6kh3, 2d6+1>=9) or a check (str 2, str 2 score 14). GM: fight 6 goblins",
        versus="For a contest, the other side: 14 or dex 14",
    )
    @async_handler(OWNER)
    async def calculate_odds(
        self,
        responder: Responder,
        of: str,
        versus: str | None = None,
        character: str | None = None,
        rule: str | None = None,
    ) -> Reply:
        """Report the odds of the dice, check, contest or fight in `of`.

        Raise `Refusal` if a fight is combined with another option, or if the user exceeds a rate limit.
        """
        query = await responder.read(
            lambda ctx: (
                fight_odds.build_fight_odds_query(ctx, of) or odds.build_odds_query(ctx, of, versus, rule, character)
            )
        )
        if isinstance(query, fight_odds.FightOddsQuery):
            if versus or character or rule:
                raise Refusal(t"`/odds fight` plays this channel's party by its own rules. Give only the foes.")
            self._heavy_job_cooldown.consume_quota(responder.caller.user)
            responder.defer_response()
            report = await responder.compute(partial(combat_ui.build_fight_odds_report, query), heavy=True)
            return Reply(report.text, chart=report.chart, private=True)
        self._chart_cooldown.consume_quota(responder.caller.user)
        if query.is_expensive:
            self._heavy_job_cooldown.consume_quota(responder.caller.user)
            responder.defer_response(private=query.is_private)
        report = await responder.compute(_build_report_job(query), heavy=query.is_expensive)
        return Reply(report.text, chart=report.chart, private=query.is_private)


def _build_report_job(query: odds.OddsQuery) -> Callable[[], ChartReport]:
    """Return a picklable job that builds the odds report for the type of `query.subject`."""
    match query.subject:
        case DiceRoll(dice, modifiers):
            return partial(ui.build_dice_report, dice, modifiers)
        case Check() as check:
            return partial(ui.build_check_report, query.name, check)
        case Contest() as contest:
            return partial(ui.build_contest_report, query.name, contest)
        case subjects_by_rule:
            return partial(ui.build_rules_report, query.name, subjects_by_rule)
