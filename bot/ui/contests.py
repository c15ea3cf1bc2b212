"""Render a contest, and a challenge's message before and after it is accepted."""

from bot.services.checks.contests import Challenge, ChallengeOutcome, HiddenContest
from bot.services.rolls import LabelledResult, RollOutcome
from bot.ui import rolls
from bot.ui.actions import Action, ComponentEvent
from bot.ui.layout import join_inline, join_lines
from bot.ui.markdown import HIDDEN_EMOJI, Markdown
from bot.ui.reply import Button, Reply, wrap_as_follow_up
from bot.ui.results import format_check_heading
from engine.roll_log.roll_types import LoggableResult


def render_contest_start(contest: RollOutcome | Challenge) -> Reply:
    """Render a pending challenge, or the roll of a contest that was resolved immediately."""
    return _render_challenge(contest) if isinstance(contest, Challenge) else rolls.render_roll(contest)


def _render_challenge(challenge: Challenge) -> Reply:
    """Render a pending `challenge` with Roll and Call off buttons, as a follow-up if its options must stay hidden."""
    challenger_stat = format_check_heading("", challenge.check) if challenge.check else t"{challenge.stat}"
    text = join_lines(
        t"⚔️ **{challenge.challenger}** challenges **{challenge.rival}**",
        join_inline(challenger_stat, challenge.rival_stat and t"against {challenge.rival_stat}", t"{challenge.label}"),
        t"When {challenge.rival} taps **Roll**, both sides roll"
        + (t"." if challenge.check else t", {challenge.visibility}."),
    )
    accept_event = ComponentEvent(Action.ACCEPT, challenge.call_id)
    cancel_event = ComponentEvent(Action.CALL_OFF, challenge.call_id)
    reply = Reply(text, buttons=[Button("Roll", accept_event, "primary"), Button("Call off", cancel_event)])
    return wrap_as_follow_up(reply) if challenge.should_hide_options else reply


def render_challenge_end(contest: ChallengeOutcome) -> Reply:
    """Render a challenge's final message: its result, a hidden result's placeholder, or for None its cancellation."""
    if contest is None:
        return Reply(Markdown(t"⚔️ This challenge was called off."))
    if not isinstance(contest, HiddenContest):
        return Reply(rolls.format_roll(contest))
    visibility_note = (
        "The two sides and a GM can tap Peek." if contest.visibility == "secret" else "Only a GM sees the result."
    )
    heading = join_inline(t"**{contest.challenger}** against **{contest.rival}**", t"{contest.label}")
    return Reply(
        Markdown(t"{HIDDEN_EMOJI} {heading}\nRolled {contest.visibility}. {visibility_note}"),
        buttons=rolls.render_hidden_roll_buttons(contest.call_id),
    )


def render_own_result(roll: LabelledResult[LoggableResult] | None) -> Reply | None:
    """Render `roll` privately for a participant, or return None if there is no roll to show."""
    return rolls.render_peek(roll) if roll else None
