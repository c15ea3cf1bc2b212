"""Render the card of a group check, and the private replies to its buttons."""

from collections.abc import Iterator, Sequence

from bot.services.checks.call_status import CallCard, CallParticipant, CallResults
from bot.services.checks.calls import CallAnnouncement, CallFeedback, OwnCallResults
from bot.ui.actions import Action, ComponentEvent
from bot.ui.layout import MAX_CARD_LENGTH, join_inline, join_lines, join_names, join_paragraphs, join_truncated
from bot.ui.markdown import FAILURE_EMOJI, SUCCESS_EMOJI, Markdown, Markup, OptionalMarkup, format_message
from bot.ui.numbers import format_duration, format_percent
from bot.ui.reply import AccentColour, Button, Reply, render_private_pages, wrap_as_follow_up
from bot.ui.results import (
    format_check_breakdown,
    format_difficulty,
    format_prior_chance,
    format_stat_source,
    get_emoji_and_verdict,
)
from bot.ui.rolls import REVEALED_MESSAGE, format_concealed_check, format_roll_subtext
from engine.abilities import ABILITIES
from engine.roll_log.records import get_snowflake_time
from engine.rules.group_checks import calculate_required_successes
from engine.rules.stats import format_rating
from engine.text.normalization import format_count

_VISIBILITY_MESSAGES = {
    "blind": t"-# Blind: only a GM sees the results.",
    "secret": t"-# Secret: you see your own results, and a GM sees them all.",
}


def render_call_start(call: CallAnnouncement) -> Reply:
    """Render a new call's card with its pings, as a follow-up if the command's options must stay hidden."""
    reply = render_call_card(call.card)
    reply.pings = call.ping_user_ids
    return wrap_as_follow_up(reply) if call.should_hide_options else reply


def render_call_card(call: CallCard) -> Reply:
    """Render the public card of the group check `call`, with its buttons.

    If its results are hidden, show only who has rolled, with Peek and Reveal buttons. If the full results do not fit,
    show only verdicts and an All results button.
    """
    buttons = []
    if not call.is_closed:
        has_pending_members = (
            not call.rolled_names or call.waiting_names or call.sheetless_count or call.unable_names or call.down_names
        )
        # Once everyone has rolled, Roll is only for a latecomer.
        buttons.append(
            Button(
                "Roll",
                ComponentEvent(Action.CALL_ROLL, call.call_id),
                "primary" if has_pending_members else "secondary",
            )
        )
        if has_pending_members:
            buttons.append(Button("Roll the rest", ComponentEvent(Action.CALL_REST, call.call_id)))
        buttons.append(Button("Close", ComponentEvent(Action.CALL_CLOSE, call.call_id)))
    if call.waiting_names or call.sheetless_count:
        buttons.append(Button("Nudge", ComponentEvent(Action.CALL_NUDGE, call.call_id)))
    peek_event, results = ComponentEvent(Action.CALL_PEEK, call.call_id), call.results
    if not results:
        rolled_text = t"Rolled: {join_names(call.rolled_names, 1000)}" if call.rolled_names else None
        text = join_lines(
            format_call_heading(call), rolled_text, *_iter_status_lines(call), _VISIBILITY_MESSAGES[call.visibility]
        )
        buttons += [Button("Peek", peek_event), Button("Reveal", ComponentEvent(Action.CALL_REVEAL, call.call_id))]
        return Reply(text, accent_colour=AccentColour.HIDDEN, buttons=buttons)
    header = _format_header(call, results)
    footer = join_lines(*_iter_status_lines(call), _format_revealed_note(results))
    if damage := results.damage:
        rolled_text = (
            t"Undone" if damage.is_undone else t"**{damage.calculate_amount(False)}** damage, or half on a save"
        )
        header = join_lines(header, rolled_text, format_roll_subtext(damage.roll))
        buttons += [] if damage.is_undone else [Button("Undo", ComponentEvent(Action.CALL_UNDO, call.call_id))]
    body = join_lines(*_iter_result_lines(results.rolled, results))
    available_length = MAX_CARD_LENGTH - header.length - footer.length - 4
    if body.length > available_length:
        is_event = _is_event_call(results.rolled)
        body = join_truncated(
            [_format_verdict_line(participant, is_event=is_event) for participant in results.rolled], available_length
        )
        buttons.append(Button("All results", peek_event))
    accent_colour = AccentColour.DEFAULT
    if results.verdict:
        accent_colour = AccentColour.SUCCESS if results.verdict.success else AccentColour.FAILURE
    return Reply(join_paragraphs(header, body, footer), accent_colour=accent_colour, buttons=buttons)


def _format_header(call: CallCard, results: CallResults) -> Markdown:
    """Format the heading, the target and the group result.

    The target is stated under the ladder if the call gave no DC, because neither breakdown nor heading then shows it.
    """
    check = results.typical_check
    is_target_implicit = check and check.mechanic.uses_ladder and not check.dc_read_as
    target_note = t"-# To pass: a total of {check.formula.target} or more" if check and is_target_implicit else None
    return join_lines(format_call_heading(call), target_note, format_group_result(call, results))


def render_call_peek(view: CallCard | OwnCallResults) -> Reply:
    """Render every result in `view` privately, on as many pages as that takes."""
    if isinstance(view, OwnCallResults):
        return render_private_pages(
            format_own_result_lines(view) or [t"You have not rolled. The other results are for a GM."]
        )
    assert view.results
    header = _format_header(view, view.results)
    return render_private_pages(
        [header, *_iter_result_lines(view.results.rolled, view.results), *_iter_status_lines(view)]
    )


def render_own_outcome(outcome: CallFeedback) -> Reply | None:
    """Render the warnings and the member's own results after a click, privately. Return None if there are none."""
    own_lines = format_own_result_lines(outcome.own_results) if outcome.own_results else []
    blocks = [*map(format_message, outcome.notes), *own_lines]
    return render_private_pages(blocks) if blocks else None


def format_own_results(own_results: OwnCallResults) -> Markdown:
    """Return the lines of `format_own_result_lines` joined with newlines."""
    return join_lines(*format_own_result_lines(own_results))


def format_own_result_lines(own_results: OwnCallResults) -> list[Markup]:
    """Return an entry for each of a member's own results, and for each of their characters who rolled blind."""
    return [
        *_iter_result_lines(own_results.results),
        *map(format_concealed_check, own_results.concealed_checks),
        *(t"**{name}** has rolled, blind." for name in own_results.blind_names),
    ]


def _iter_result_lines(participants: Sequence[CallParticipant], results: CallResults | None = None) -> Iterator[Markup]:
    """Yield each participant's verdict and breakdown, with the damage and any late-join note from `results`."""
    verdict = results.verdict if results else None
    verdict_character_ids, is_event = set(verdict.characters) if verdict else set(), _is_event_call(participants)
    for participant in participants:
        assert participant.result
        check = participant.check
        # The heading names the stat and the breakdown shows a rating, so omit both to fit one line on a phone.
        score = t"{check.ability or check.stat} {check.score}" if check.score else None
        late_note = (
            t"joined after the verdict"
            if verdict and participant.character_id and participant.character_id not in verdict_character_ids
            else None
        )
        serial_text = t"#{participant.serial}" if participant.serial else None
        subtext = join_inline(
            format_check_breakdown(participant.result),
            t"{format_percent(check.chance)} to pass",
            format_stat_source(check),
            serial_text,
        )
        damage = results.damage if results else None
        damage_text = (
            t"takes **{damage.calculate_amount(participant.result.is_success)}**"
            if damage and not damage.is_undone
            else None
        )
        verdict_line = join_inline(_format_verdict_line(participant, is_event=is_event), damage_text, score, late_note)
        yield t"{verdict_line}\n-# {subtext}"


def _is_event_call(participants: Sequence[CallParticipant]) -> bool:
    """Return whether every check is an event check. If any sheet has the stat, it counts as a skill for everyone."""
    return all(participant.check.is_event for participant in participants)


def _format_verdict_line(participant: CallParticipant, *, is_event: bool) -> Markdown:
    """Return the emoji, name and verdict of `participant`: a neutral Yes or No if `is_event`."""
    assert participant.result
    emoji, verdict_text = get_emoji_and_verdict(participant.result.margin, is_event=is_event)
    return Markdown(t"{emoji} **{participant.name}** · {verdict_text}")


def format_stat_name(stat: str) -> str:
    """Return `stat`, in upper case if it is an ability."""
    return stat.upper() if stat in ABILITIES else stat


def format_call_heading(call: CallCard) -> Markdown:
    """Return the stat, required successes and label of `call`, with its DC, bonus and rule if results are visible."""
    parts: list[OptionalMarkup] = [t"**Group check: {format_stat_name(call.stat)}**"]
    if call.results and (check := call.results.typical_check):
        bonus = check.bonus + check.edge + check.tool
        rule = None if check.mechanic.uses_ladder else t"{check.mechanic.title}"
        parts += [format_difficulty(check), t"{bonus:+}" if bonus else None, rule]
    return join_inline(*parts, None if call.needs == "each" else t"needs {call.needs}", t"{call.label}")


def _iter_status_lines(call: CallCard) -> Iterator[Markup]:
    """Yield the status of `call`: closed or awaited, its deadline, who cannot roll, and whose rating is used."""
    if call.is_closed:
        yield t"Closed." + (t" {call.absent_count} did not roll." if call.absent_count else t"")
    elif call.waiting_names:
        yield t"Waiting for {join_names(call.waiting_names, 600)}"
    elif not call.rolled_names or call.is_gathering:
        yield t"Tap **Roll** to join in."
    if call.sheetless_count:
        yield (
            t"Waiting for {format_count(call.sheetless_count, 'member')} with no sheet: `/sheet create`, then **Roll**."
        )
    if call.deadline:
        time_limit = format_duration((call.deadline - get_snowflake_time(call.call_id)) // 60)
        yield t"⏳ {time_limit} to roll. Closes <t:{call.deadline}:R>, and rolls for anyone missing."
    if call.down_names:
        yield t"Skipped, at 0 HP: {join_names(call.down_names)}"
    if call.unable_names:
        yield t"Not on their sheet: {join_names(call.unable_names)}"
    if call.names_with_own_stat is not None:
        yield _format_rating_sources(call, call.names_with_own_stat)


def _format_rating_sources(call: CallCard, names_with_own_rating: Sequence[str]) -> Markdown:
    """Return subtext that says who rolls their sheet's own rating, and which rating everyone else uses."""
    default_rating = "the GM's number"
    if called_stat := call.results and call.results.given_stat:
        default_rating = (
            format_rating(called_stat.rated_mechanic, called_stat.rating)
            if called_stat.rated_mechanic
            else str(called_stat.score)
        )
    if not names_with_own_rating:
        return Markdown(t"-# Rolled with {default_rating}, unless a sheet has its own.")
    return Markdown(t"-# From their sheets: {join_names(names_with_own_rating)}. Anyone else: {default_rating}.")


def _format_revealed_note(results: CallResults) -> Markdown | None:
    """Return the note that the call was revealed later if any of its rolls was, or else None."""
    return REVEALED_MESSAGE if any(participant.is_revealed for participant in results.rolled) else None


def format_group_result(call: CallCard, results: CallResults) -> Markdown | None:
    """Return the group's verdict, or its progress towards one. Return None if `call` has no group result."""
    tally = results.tally
    if verdict := results.verdict:
        verdict_text = (
            t"{SUCCESS_EMOJI} **The group succeeds**" if verdict.success else t"{FAILURE_EMOJI} **The group fails**"
        )
        suffix = "" if verdict.success else "to succeed"
        chance = None if verdict.chance is None else t"{format_prior_chance(verdict.chance, suffix)}"
        return join_inline(verdict_text, t"needed {verdict.needed} of {verdict.members}", chance)
    required_count = calculate_required_successes(call.needs, tally.participant_count)
    if not required_count:
        return None
    if call.is_gathering and not call.is_closed:
        return Markdown(t"The group's result comes when a GM taps **Close**.")
    if results.chance is None and not tally.pending:
        return Markdown(t"No group result: only {len(results.rolled)} of {tally.participant_count} rolled.")
    chance = None if results.chance is None else t"{format_percent(results.chance)} at the start"
    return join_inline(t"Needs {required_count} of {tally.participant_count}", t"{tally.successes} so far", chance)
