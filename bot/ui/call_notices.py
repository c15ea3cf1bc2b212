"""Render a group check's messages other than its card: answers, nudges and the end notice."""

from bot.services.checks.call_answers import CallAnswer
from bot.services.checks.call_status import CallCard
from bot.services.checks.calls import CallFeedback
from bot.services.checks.deadlines import CallCompletion
from bot.services.nudges import Nudge, PostedMessage
from bot.ui import calls
from bot.ui.actions import Action, ComponentEvent
from bot.ui.layout import join_inline, join_lines, join_names, join_truncated
from bot.ui.markdown import Markdown, format_message
from bot.ui.reply import AccentColour, Button, Reply


def render_call_answer(answer: CallAnswer) -> Reply:
    """Render a member's own results for a call, followed by the end notice if `answer` ended the call."""
    own_lines = calls.format_own_result_lines(answer.feedback.own_results) if answer.feedback.own_results else []
    call_note = join_inline(t"-# For the group check: {calls.format_stat_name(answer.stat)}", t"{answer.label}")
    replaced_note = t"-# It used the GM's numbers, not those you typed." if answer.has_replaced_numbers else None
    repeated_note = (
        t"-# The call already gives a bonus that you typed, so it counted once." if answer.has_repeated_bonus else None
    )
    text = join_lines(
        join_truncated([*map(format_message, answer.feedback.notes), *own_lines], 3000),
        call_note,
        replaced_note,
        repeated_note,
    )
    return Reply(
        text, private=answer.is_private, follow_ups=[render_call_end(answer.completion)] if answer.completion else []
    )


def render_card_click(outcome: tuple[CallFeedback, CallCompletion | None]) -> Reply | None:
    """Render the private reply and the end notice after a click on a call's card. Return None if there is neither."""
    feedback, completion = outcome
    private_reply = calls.render_own_outcome(feedback)
    end_notice = render_call_end(completion) if completion else None
    if private_reply and end_notice:
        private_reply.follow_ups = [*private_reply.follow_ups, end_notice]
    return private_reply or end_notice


def render_call_end(end: CallCompletion) -> Reply:
    """Render the public notice of why a call ended and of its outcome, with a ping for its caller.

    If `end.is_held`, say instead that nothing was rolled, and offer a Roll the rest button.
    """
    if end.is_held:
        return _render_held_call(end)
    if end.auto_rolled_names is None:
        reason = t"Nobody is left to roll." if end.is_due_to_dropout else t"Everyone has rolled."
    else:
        names = join_names(end.auto_rolled_names, 600)
        reason = t"Time is up, so I rolled for {names}." if names else t"Time is up."
    text = join_lines(
        t"⏳ {reason}", format_call_outcome(end.card), format_message_link("See the rolls", end.live_message)
    )
    return Reply(text, pings=[end.caller_id] if end.caller_id else [])


def _render_held_call(end: CallCompletion) -> Reply:
    """Render the notice that a restored call's deadline rolled nothing, with a ping and a Roll the rest button."""
    text = join_lines(
        calls.format_call_heading(end.card),
        t"⏳ Time is up, but I rolled nothing: the host has restored a backup, and this may have been rolled already. "
        t"If its card shows a result, that stands. If not, a GM can tap **Roll the rest**.",
        format_message_link("Go to the check", end.live_message),
    )
    button = Button("Roll the rest", ComponentEvent(Action.CALL_REST, end.card.call_id))
    return Reply(
        text, accent_colour=AccentColour.DEFAULT, pings=[end.caller_id] if end.caller_id else [], buttons=[button]
    )


def format_call_outcome(call: CallCard) -> Markdown:
    """Return the heading of `call` with its outcome, or with only the number of rolls if the results are hidden."""
    if not call.results:
        return join_inline(calls.format_call_heading(call), t"{len(call.rolled_names)} rolled")
    pass_count_text = (
        t"{call.results.tally.successes} of {len(call.rolled_names)} passed" if call.rolled_names else t"Nobody rolled"
    )
    return join_lines(calls.format_call_heading(call), calls.format_group_result(call, call.results) or pass_count_text)


def render_call_nudge(nudge_and_call: tuple[Nudge, CallCard]) -> Reply:
    """Render a reminder, with a Roll button, that pings the members who have not rolled."""
    nudge, call = nudge_and_call
    text = join_lines(t"👋 {format_pending_call(call)}", format_message_link("Go to the check", nudge.live_message))
    return Reply(text, pings=nudge.user_ids, buttons=[render_roll_button(call)])


def format_pending_call(call: CallCard) -> Markdown:
    """Return the heading of `call`, with its deadline if it has one."""
    return join_inline(calls.format_call_heading(call), t"closes <t:{call.deadline}:R>" if call.deadline else None)


def render_roll_button(call: CallCard, label: str = "Roll") -> Button:
    """Return a button that answers `call` from a message other than its card."""
    return Button(label, ComponentEvent(Action.CALL_ANSWER, call.call_id), "primary")


def format_message_link(label: str, posted_message: PostedMessage | None) -> Markdown | None:
    """Return a line of subtext that links to `posted_message`, or None if there is no message."""
    if not posted_message:
        return None
    location, message_id = posted_message.location, posted_message.message
    return Markdown(t"-# [{label}](https://discord.com/channels/{location.server}/{location.channel}/{message_id})")
