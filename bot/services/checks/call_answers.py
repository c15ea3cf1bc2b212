"""Answer a group check without its card: with `/check`, or with the button on a nudge or a recap."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from bot.services import character_lookup, rolls, visibility
from bot.services.actors import Actor
from bot.services.checks import call_status, calls, deadlines, sheet_checks
from bot.services.checks.calls import CallFeedback
from bot.services.checks.deadlines import CallCompletion
from bot.services.context import Context
from bot.services.parties import membership
from bot.services.rolls import RollOutcome
from bot.storage.queries import calls as call_queries
from bot.storage.queries import rolls as roll_queries
from bot.storage.queries.calls import Call
from bot.storage.queries.characters import Character
from engine.abilities import ABILITIES_BY_NAME
from engine.errors import Refusal
from engine.packs.schema.pack import Pack
from engine.parsing.suggestions import parse_with_suggestions
from engine.rules.checks import Check
from engine.rules.request_options import MAX_BONUS
from engine.rules.requests import CheckRequest
from engine.rules.stat_names import find_save_key

_BONUS_FIELDS = "bonus", "edge", "tool"


class CallAnswer(NamedTuple):
    """The result of answering a call without its card."""

    call_id: int
    stat: str
    label: str
    feedback: CallFeedback
    is_private: bool
    completion: CallCompletion | None
    has_replaced_numbers: bool = False  # The call's numbers replaced those that the user entered.
    has_repeated_bonus: bool = False  # The user entered a bonus that the call already gives.


class CallMatch(NamedTuple):
    """A waiting call, with the character and the `/check` request that answer it."""

    call: Call
    character: Character
    request: CheckRequest


def has_waiting_call(ctx: Context) -> bool:
    """Return whether any call in this channel may be waiting for rolls. This runs no query."""
    return ctx.state.call_waits_until > ctx.caller.time


def find_matching_call(ctx: Context, request: CheckRequest, character: Character) -> CallMatch | None:
    """Return the newest call here that `request` matches and `character` has yet to answer, or None."""
    if request.carry or request.score is not None or not membership.can_join_party(character):
        return None
    for call_id in call_queries.list_pending_call_ids(ctx.db, ctx.location, ctx.caller.time):
        call = call_queries.load_call(ctx.db, ctx.server, call_id)
        if not _is_same_stat(request.stat, call.request.stat, call.house.pack) or not _is_awaiting_character(
            ctx, call, character
        ):
            continue
        try:
            check = call_status.build_call_check(character, _add_player_bonuses(call, request))
            if _is_compatible_with_call(request, call, character, check):
                return CallMatch(call, character, request)
        except Refusal:
            continue
    return None


def answer_call_with_check(ctx: Context, match: CallMatch) -> CallAnswer:
    """Roll the `/check` of `match` as its character's answer to the call."""
    call, request = match.call, match.request
    feedback, completion = deadlines.run_call_action(partial(_roll_matched_check, match), ctx, call.id)
    ctx.pending_refreshes.answered_call_ids.append(call.id)
    is_private = not visibility.is_public(call.show)
    has_replaced_numbers = is_private and _has_difficulty_rating_or_rule(request)
    has_repeated_bonus = _remove_repeated_bonuses(call, request) != request
    stat = call_status.format_call_stat(call)
    return CallAnswer(
        call.id, stat, call.request.label, feedback, is_private, completion, has_replaced_numbers, has_repeated_bonus
    )


def answer_call_with_button(ctx: Context, call_id: int) -> CallAnswer:
    """Roll the caller's characters in the call `call_id`, from the button on a nudge or a recap."""
    call = call_queries.load_call(ctx.db, ctx.server, call_id)
    ctx = ctx.with_caller(ctx.caller._replace(location=call.location))  # A recap also lists its threads' calls.
    feedback, completion = deadlines.run_call_action(calls.roll_own_characters, ctx, call_id)
    ctx.pending_refreshes.answered_call_ids.append(call_id)
    feedback = feedback._replace(own_results=calls.load_own_call_results(ctx, call_id))
    return CallAnswer(call_id, call_status.format_call_stat(call), call.request.label, feedback, True, completion)


def _roll_matched_check(match: CallMatch, ctx: Context, call_id: int) -> CallFeedback:
    """Roll the call for the character of `match`, with the player's bonuses, and return that result as feedback."""
    call, character = match.call, match.character
    calls.roll_call_for_characters(ctx, _add_player_bonuses(call, match.request), [character])
    return CallFeedback([], calls.load_own_call_results(ctx, call_id, character.id))


def _is_same_stat(requested_stat: str, called_stat: str, pack: Pack) -> bool:
    """Return whether both names resolve to the same ability, save or skill of `pack`, or are equal."""

    def resolve_stat_names(name: str) -> set[str]:
        skill_names = [skill.name for skill in pack.skill_index.list_matches(name)]
        return {ABILITIES_BY_NAME.get(name) or find_save_key(name, pack) or name, *skill_names}

    return not resolve_stat_names(requested_stat).isdisjoint(resolve_stat_names(called_stat))


def _is_awaiting_character(ctx: Context, call: Call, character: Character) -> bool:
    """Return whether `call` is open, not full, and addressed to `character`, who is admitted and has not rolled."""
    if call.closed or not call.is_addressed_to(character) or not call_status.is_admitted_to_call(call, character):
        return False
    rolled_ids = [roll.character for roll in roll_queries.list_action_rolls(ctx.db, ctx.server, call.id)]
    return character.id not in rolled_ids and len(rolled_ids) < call_status.MAX_CALL_PARTICIPANTS


def _remove_repeated_bonuses(call: Call, request: CheckRequest) -> CheckRequest:
    """Return `request` without the bonuses that only repeat those on a public call's card.

    A hidden call's bonuses are never compared, because no player has seen them.
    """
    if not visibility.is_public(call.show):
        return request
    call_request = call.request
    repeated_fields = [
        field_name
        for field_name in _BONUS_FIELDS
        if getattr(request, field_name) and getattr(request, field_name) == getattr(call_request, field_name)
    ]
    adds = tuple(ability for ability in request.adds if ability not in call_request.adds)
    zeroed_fields: dict[str, Any] = dict.fromkeys(repeated_fields, 0)
    return replace(request, adds=adds, **zeroed_fields)


def _add_player_bonuses(call: Call, request: CheckRequest) -> Call:
    """Return `call` with the player's own bonuses in `request` added, and with its stat, training and any label."""
    call_request, player_request = call.request, _remove_repeated_bonuses(call, request)
    bonus_totals: dict[str, Any] = {
        field_name: (getattr(call_request, field_name) or 0) + (getattr(player_request, field_name) or 0)
        for field_name in _BONUS_FIELDS
    }
    if not visibility.is_public(call.show):  # refusing the sum would reveal the call's part of it
        bonus_totals["bonus"] = max(-MAX_BONUS, min(bonus_totals["bonus"], MAX_BONUS))
    label, adds = player_request.label or call_request.label, (*call_request.adds, *player_request.adds)
    return replace(
        call,
        request=replace(
            call_request,
            stat=player_request.stat,
            label=label,
            training=player_request.training,
            adds=adds,
            **bonus_totals,
        ),
    )


def _has_difficulty_rating_or_rule(request: CheckRequest) -> bool:
    """Return whether `request` gives a difficulty, a rating or a rule."""
    return bool(request.difficulties or request.rated or request.rule)


def _is_compatible_with_call(request: CheckRequest, call: Call, character: Character, check: Check) -> bool:
    """Return whether the visibility and numbers in `request` agree with those of `call`.

    A hidden call's numbers are never compared, or a player could discover them by guessing.
    """
    if request.show not in (None, call.show):
        return False
    if not _has_difficulty_rating_or_rule(request) or not visibility.is_public(call.show):
        return True
    requested_check = sheet_checks.build_sheet_check(
        character, replace(request, rule=request.rule or call.request.rule), call.house
    )
    return (requested_check.rule, requested_check.rating) == (check.rule, check.rating) and (
        requested_check.dc == check.dc or not request.difficulties
    )


def run_check_command(
    ctx: Context, input_text: str, parse: Callable[[str], CheckRequest], character_name: str | None
) -> RollOutcome | CallAnswer:
    """Parse `input_text` with `parse`. Answer a waiting call that it matches, or else roll it independently."""

    def parse_and_resolve(candidate_text: str) -> tuple[CheckRequest, Actor, Check] | CallMatch:
        request = parse(candidate_text)
        visibility.require_roll_audience(ctx, request.show or "public")
        if has_waiting_call(ctx):
            character = (
                character_lookup.get_acting_character(ctx, character_name)
                if character_name
                else character_lookup.find_active_character(ctx)
            )
            if character and (match := find_matching_call(ctx, request, character)):
                return match
        return request, *sheet_checks.prepare_check(ctx, request, character_name)

    resolved = parse_with_suggestions(parse_and_resolve, input_text)
    if isinstance(resolved, CallMatch):
        return answer_call_with_check(ctx, resolved)
    request, actor, check = resolved
    return rolls.roll_for_display(ctx, check, actor, request.show, label=request.label)
