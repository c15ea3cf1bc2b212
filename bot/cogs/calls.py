"""The `/call` command, a group check that each member answers with one click, and its buttons."""

from functools import partial

from discord import app_commands
from discord.ext import commands

from bot.cogs.common.options import describe_options, suggest_party_stats
from bot.discord_io.handlers import async_handler, card_handler, component_handler, write_handler
from bot.discord_io.live_message import LiveMessage
from bot.discord_io.permissions import ANYONE, limit_by_record, limit_to_gm
from bot.discord_io.responder import Responder
from bot.services import character_lookup
from bot.services.checks import call_answers, calls, deadlines
from bot.services.checks.call_status import CallCard
from bot.services.checks.calls import CallFeedback, OwnCallResults
from bot.services.context import Context
from bot.services.magic import fight_spells as in_fight
from bot.services.nudges import Nudge
from bot.ui import call_notices
from bot.ui import calls as ui
from bot.ui.actions import Action, ComponentEvent
from bot.ui.combat import replies as combat_ui
from engine.parsing.commands.checks import parse_call
from engine.parsing.commands.members import parse_call_targets
from engine.rules.group_checks import GroupRequirement
from engine.rules.request_options import Visibility

type _ClickResult = tuple[CallFeedback, deadlines.CallCompletion | None]


def create_call_message() -> LiveMessage:
    """Create the `LiveMessage` that draws call cards, and closes a call whose card was deleted."""
    return LiveMessage(
        render=lambda ctx, call_id: ui.render_call_card(calls.load_public_call_card(ctx, call_id)),
        format_private_text=lambda ctx, call_id: ui.format_own_results(calls.load_own_call_results(ctx, call_id)),
        on_deleted=calls.close_call,
    )


class CallsCog(commands.Cog):
    """Handlers for group checks."""

    def __init__(self, live_message: LiveMessage) -> None:
        self.live_message = live_message

    @app_commands.command(name="call", description="GM: call a check that the whole party answers with one tap")
    @app_commands.autocomplete(stat=suggest_party_stats)
    @describe_options(
        stat="Such as dex 1, save poison, listen 1in6 for those without the skill, or dex 24h for a deadline",
        needs="How many must succeed for the group to",
        who="Name characters or mention members, to call on and ping only them",
        show="public; secret: each sees their own; blind: only a GM",
    )
    @async_handler(limit_to_gm("call a group check"))
    async def start_call(
        self,
        responder: Responder,
        stat: str,
        dc: str | None = None,
        needs: GroupRequirement | None = None,
        who: str | None = None,
        rule: str | None = None,
        show: Visibility | None = None,
    ) -> None:
        """Post a group check of `stat` and schedule its deadline, or roll it immediately if it targets foes."""
        parse = partial(parse_call, dc=dc, needs=needs, rule=rule, visibility=show)

        def start_party_call(ctx: Context) -> calls.CallAnnouncement:
            return calls.start_call(ctx, stat, parse, parse_call_targets(who, character_lookup.make_name_loader(ctx)))

        result = await responder.write(
            lambda ctx: in_fight.roll_foe_saves(ctx, stat, who, parse) or start_party_call(ctx)
        )
        if not isinstance(result, calls.CallAnnouncement):
            await responder.send_response(combat_ui.render_fight_events(result))
            return
        if result.card.deadline:
            responder.interaction.client.deadline_timer.schedule_wakeup(result.card.deadline)
        await self.live_message.post_message(responder, result.card.call_id, ui.render_call_start(result))

    @component_handler(Action.CALL_ROLL)
    @card_handler(ANYONE, call_notices.render_card_click)
    def roll_own_characters(self, ctx: Context, event: ComponentEvent) -> _ClickResult:
        """Roll the check for the member's own characters."""
        return deadlines.run_call_action(calls.roll_own_characters, ctx, event.record_id)

    @component_handler(Action.CALL_REST)
    @card_handler(limit_to_gm("roll for the others"), call_notices.render_card_click)
    def roll_remaining_characters(self, ctx: Context, event: ComponentEvent) -> _ClickResult:
        """Roll the check for every character who has not rolled."""
        return deadlines.run_call_action(calls.roll_remaining_characters, ctx, event.record_id)

    @component_handler(Action.CALL_CLOSE)
    @card_handler(limit_to_gm("close a group check"), call_notices.render_card_click)
    def close_call(self, ctx: Context, event: ComponentEvent) -> _ClickResult:
        """Close the call to further rolls."""
        return deadlines.run_call_action(calls.close_call, ctx, event.record_id)

    @component_handler(Action.CALL_REVEAL)
    @card_handler(limit_to_gm("reveal a hidden check"), call_notices.render_card_click)
    def reveal_call(self, ctx: Context, event: ComponentEvent) -> _ClickResult:
        """Make the results of a hidden call public."""
        return deadlines.run_call_action(calls.reveal_call, ctx, event.record_id)

    @component_handler(Action.CALL_UNDO)
    @card_handler(limit_to_gm("undo a call's damage"), call_notices.render_card_click)
    def undo_damage(self, ctx: Context, event: ComponentEvent) -> _ClickResult:
        """Undo the damage that the call applied."""
        return deadlines.run_call_action(calls.undo_damage_and_close_call, ctx, event.record_id)

    @component_handler(Action.CALL_PEEK)
    @write_handler(limit_by_record(calls.get_peek_scope), ui.render_call_peek)
    def peek_results(self, ctx: Context, event: ComponentEvent) -> CallCard | OwnCallResults:
        """Show the member the results that they may see."""
        return calls.peek_call_results(ctx, event.record_id)

    @component_handler(Action.CALL_NUDGE)
    @write_handler(limit_to_gm("nudge the players"), call_notices.render_call_nudge)
    def send_nudge(self, ctx: Context, event: ComponentEvent) -> tuple[Nudge, CallCard]:
        """Ping the members who have not rolled, subject to the nudge cooldown."""
        return calls.create_call_nudge(ctx, event.record_id)

    @component_handler(Action.CALL_ANSWER)
    @write_handler(ANYONE, call_notices.render_call_answer)
    def answer_call(self, ctx: Context, event: ComponentEvent) -> call_answers.CallAnswer:
        """Roll for the member's own characters from a message other than the call's card."""
        return call_answers.answer_call_with_button(ctx, event.record_id)
