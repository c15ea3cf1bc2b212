"""The `/contest` command, which rolls against an NPC immediately or challenges another member."""

from functools import partial

import discord
from discord import app_commands
from discord.ext import commands

from bot.cogs.common.access import OWNER
from bot.cogs.common.options import Bonus, Score, describe_options, suggest_party_stats
from bot.discord_io.handlers import (
    card_handler,
    component_handler,
    write_handler,
)
from bot.discord_io.live_message import LiveMessage
from bot.discord_io.permissions import limit_by_record
from bot.services.checks import contests
from bot.services.checks.contests import Challenge, Opponent
from bot.services.context import Context
from bot.services.rolls import LabelledResult, RollOutcome
from bot.ui import contests as ui
from bot.ui.actions import Action, ComponentEvent
from engine.errors import Refusal
from engine.parsing.commands.checks import parse_contest
from engine.roll_log.roll_types import LoggableResult
from engine.rules.request_options import Visibility


class ContestsCog(commands.Cog):
    """Handlers for contests and the buttons on a challenge."""

    def __init__(self) -> None:
        self.live_message = LiveMessage(
            render=lambda ctx, challenge_id: ui.render_challenge_end(
                contests.load_challenge_outcome(ctx, challenge_id)
            ),
            format_private_text=lambda ctx, challenge_id: (
                ui.render_challenge_end(
                    contests.find_secret_challenge_result(ctx, challenge_id)
                    or contests.load_challenge_outcome(ctx, challenge_id)
                ).text
            ),
            on_deleted=contests.close_challenge,
        )

    @app_commands.command(name="contest", description="Roll against an NPC's score, or challenge another character")
    @app_commands.autocomplete(their_stat=suggest_party_stats)
    @describe_options(
        stat="Your ability or skill, or the whole phrase: str vs 14, or str vs Wat # arm wrestling",
        opponent="The member to challenge",
        score="The NPC's score",
        their_stat="What the other side rolls, if it is not the same",
    )
    @write_handler(OWNER, ui.render_contest_start)
    def start_contest(
        self,
        ctx: Context,
        stat: str,
        opponent: discord.User | None = None,
        score: Score | None = None,
        their_stat: str | None = None,
        bonus: Bonus | None = None,
        character: str | None = None,
        rule: str | None = None,
        show: Visibility | None = None,
    ) -> RollOutcome | Challenge:
        """Roll `stat` against an NPC, or challenge another character. Raise `Refusal` if `opponent` is a bot."""
        if opponent and opponent.bot:
            raise Refusal(t"A bot has no sheet. For an NPC, give its score, as in `str vs 14`.")
        parse = partial(
            parse_contest, their_stat=their_stat, their_score=score, bonus=bonus, rule=rule, visibility=show
        )
        challenged_member = Opponent(opponent.id, opponent.display_name) if opponent else None
        return contests.start_contest(ctx, stat, parse, character, challenged_member)

    @component_handler(Action.ACCEPT)
    @card_handler(limit_by_record(contests.require_challenged_member), ui.render_own_result)
    def accept_challenge(self, ctx: Context, event: ComponentEvent) -> LabelledResult[LoggableResult] | None:
        """Accept a challenge, and roll for both sides."""
        return contests.accept_challenge(ctx, event.record_id)

    @component_handler(Action.CALL_OFF)
    @card_handler(limit_by_record(contests.require_challenge_side), ui.render_own_result)
    def cancel_challenge(self, ctx: Context, event: ComponentEvent) -> None:
        """Cancel a challenge without rolling."""
        contests.close_challenge(ctx, event.record_id)
