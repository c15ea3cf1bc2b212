"""Roll a contest: immediately against a score, or as a challenge that another member accepts."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from bot.services import character_lookup, rolls, visibility
from bot.services.actors import Actor
from bot.services.checks import sheet_checks
from bot.services.context import Context
from bot.services.parties import membership
from bot.services.rolls import LabelledResult, RollOutcome
from bot.storage.queries import calls
from bot.storage.queries import rolls as roll_queries
from bot.storage.queries.calls import Call
from bot.storage.queries.characters import Character
from engine.abilities import ABILITIES_BY_NAME
from engine.errors import PermissionDeniedError, Refusal
from engine.parsing.commands.names import detect_misspelt_name, extract_name
from engine.parsing.suggestions import parse_with_suggestions
from engine.roll_log.roll_types import LoggableResult
from engine.rules.checks import Check
from engine.rules.contests import Contest
from engine.rules.house_rules import HouseRules
from engine.rules.request_options import Visibility
from engine.rules.request_resolution import make_check
from engine.rules.requests import CheckRequest
from engine.rules.stat_names import build_sheetless_stat

_OPPONENT_ACTOR = Actor("Opponent")


class Opponent(NamedTuple):
    """The member who is challenged."""

    user: int
    name: str


class Challenge(NamedTuple):
    """A contest that waits for the challenged member to roll."""

    call_id: int
    challenger: str
    rival: str
    stat: str
    check: Check | None  # None unless the challenge is public.
    rival_stat: str | None
    label: str
    visibility: Visibility
    should_hide_options: bool


class HiddenContest(NamedTuple):
    """The public details of a challenge that was rolled secret or blind."""

    call_id: int
    challenger: str
    rival: str
    label: str
    visibility: Visibility


ChallengeOutcome = LabelledResult[LoggableResult] | HiddenContest | None
"""What the table sees of a challenge that is over. None if it was called off, or its roll has been erased."""


class _ImmediateContest(NamedTuple):
    """A contest against a score, which is rolled immediately."""

    request: CheckRequest
    actor: Actor
    contest: Contest


class _DeferredContest(NamedTuple):
    """A challenge, with the call to store until it is accepted."""

    call: Call
    challenge: Challenge


def start_contest(
    ctx: Context,
    input_text: str,
    parse: Callable[[str], CheckRequest],
    character_name: str | None,
    opponent: Opponent | None,
) -> RollOutcome | Challenge:
    """Parse `input_text` with `parse`. Roll a contest against a score, or store a challenge to a member."""
    prepared = parse_with_suggestions(
        lambda candidate_text: _prepare_contest(ctx, parse(candidate_text), character_name, opponent), input_text
    )
    if isinstance(prepared, _DeferredContest):
        calls.insert_call(ctx.db, ctx.server, prepared.call)
        return prepared.challenge
    request = prepared.request
    return rolls.roll_for_display(
        ctx, prepared.contest, prepared.actor, request.show, label=request.label, rival=_OPPONENT_ACTOR
    )


def _prepare_contest(
    ctx: Context, request: CheckRequest, character_name: str | None, opponent: Opponent | None
) -> _ImmediateContest | _DeferredContest:
    """Return a contest against a score or an unsaved challenge. Raise `Refusal` unless there is exactly one rival."""
    request, rival = _extract_named_rival(ctx, request, opponent)
    if bool(opponent or rival) == (request.their_score is not None):
        raise Refusal(
            t"A contest needs one other side. For an NPC's score, write `{request.stat} vs 14`. "
            t"For a character in the party, put their name after `vs`, or pick `opponent`."
        )
    if rival:
        return _build_challenge(ctx, request, character_name, Opponent(rival.owner, rival.name), rival)
    if opponent:
        return _build_challenge(
            ctx, request, character_name, opponent, character_lookup.find_played_character(ctx, opponent.user)
        )
    actor, check = sheet_checks.prepare_check(ctx, request, character_name)
    return _ImmediateContest(request, actor, Contest(check, build_opposing_check(ctx, request)))


def _extract_named_rival(
    ctx: Context, request: CheckRequest, opponent: Opponent | None
) -> tuple[CheckRequest, Character | None]:
    """Return `request` without the rival's name, and the party member that it names, as in `str vs Wat dex`."""
    if not request.their_stat or request.their_stat in ABILITIES_BY_NAME or request.their_score is not None:
        return request, None
    party_members = [
        member for member in membership.list_party_members(ctx) if not opponent or member.owner == opponent.user
    ]
    rival_stat, rival_name = extract_name(request.their_stat, lambda: [member.key for member in party_members])
    if not rival_name:
        if not opponent and (
            refusal := detect_misspelt_name(rival_stat, lambda: [member.name for member in party_members])
        ):
            raise refusal
        return request, None
    other_players_characters = [
        member for member in party_members if member.owner != ctx.user and member.key == rival_name
    ]
    id_text, _, remaining_label = request.label.partition(" ")
    if len(other_players_characters) > 1 and any(
        id_text == str(member.id) for member in other_players_characters
    ):  # `Hob #10` is a name, not a label
        rival_name = f"{rival_name} #{id_text}"
        request = replace(request, label=remaining_label.removeprefix("#").strip())
    rival = character_lookup.find_character_by_id(
        ctx, character_lookup.select_character(ctx, rival_name, other_players_characters or party_members).id
    )
    return replace(request, their_stat=ABILITIES_BY_NAME.get(rival_stat, rival_stat) or None), rival


def _build_rival_request(request: CheckRequest) -> CheckRequest:
    """Return the request for the other side of a contest, which shares the rule and none of the bonuses."""
    return CheckRequest(request.their_stat or request.stat, rule=request.rule)


def build_opposing_check(ctx: Context, request: CheckRequest) -> Check:
    """Return the check of the side that `request` gives only a score for. Raise `Refusal` if it gives none."""
    rival_request = _build_rival_request(request)
    if request.their_score is None:
        raise Refusal(t"Give the other side's score, as in `{request.stat} vs {rival_request.stat} 14`.")
    return make_check(
        build_sheetless_stat(rival_request.stat, request.their_score, ctx.pack, is_explicit=True),
        rival_request,
        ctx.house_rules,
    )


def _build_challenge(
    ctx: Context, request: CheckRequest, character_name: str | None, opponent: Opponent, rival: Character | None
) -> _DeferredContest:
    """Validate a challenge to `opponent`, and return its unsaved call with the details to display."""
    request.reject_fields(t"A challenge", "carry", hint=t"Both sides roll later, when it is taken up.")
    challenger, roll_visibility = character_lookup.get_acting_character(ctx, character_name), request.show or "public"
    check = sheet_checks.build_character_check(ctx, challenger, request, ctx.house_rules)
    if rival:
        # Reject an invalid contest now, not on the click.
        _build_character_contest(ctx, challenger, rival, request, ctx.house_rules)
    call = Call(
        ctx.caller.interaction, ctx.user, request, ctx.house_rules, roll_visibility, (opponent.user,), challenger.id
    )
    challenge = Challenge(
        call_id=call.id,
        challenger=challenger.name,
        rival=rival.name if rival else opponent.name,
        stat=check.stat,
        check=check if visibility.is_public(roll_visibility) else None,
        rival_stat=request.their_stat,
        label=request.label,
        visibility=roll_visibility,
        should_hide_options=visibility.should_hide_options(ctx, roll_visibility),
    )
    return _DeferredContest(replace(call, rival=rival.id if rival else None), challenge)


def _build_character_contest(
    ctx: Context, challenger: Character, rival: Character, request: CheckRequest, house_rules: HouseRules
) -> Contest:
    """Return the unrolled contest of `challenger` and `rival`. Raise `Refusal` if they are the same character."""
    if rival.id == challenger.id:
        raise Refusal(t"{rival.name} cannot be on both sides. Pick another `opponent` or `character`.")
    challenger_check = sheet_checks.build_character_check(ctx, challenger, request, house_rules)
    return Contest(
        challenger_check, sheet_checks.build_character_check(ctx, rival, _build_rival_request(request), house_rules)
    )


def require_challenged_member(ctx: Context, call_id: int) -> None:
    """Raise `PermissionDeniedError` unless the caller is the member whom `call_id` challenges, or a GM."""
    if ctx.user not in calls.load_call(ctx.db, ctx.server, call_id).who and not ctx.is_gm:
        raise PermissionDeniedError(t"Only the member who was challenged, or a GM, can roll this.")


def require_challenge_side(ctx: Context, call_id: int) -> None:
    """Raise `PermissionDeniedError` unless the caller is one of the sides of the challenge `call_id`, or a GM."""
    call = calls.load_call(ctx.db, ctx.server, call_id)
    if ctx.user not in (call.caller, *call.who) and not ctx.is_gm:
        raise PermissionDeniedError(t"Only the two sides, or a GM, can call this off.")


def accept_challenge(ctx: Context, call_id: int) -> LabelledResult[LoggableResult] | None:
    """Roll both sides of the challenge `call_id`, unless it is closed. Return the result only if it is secret."""
    call = calls.load_call(ctx.db, ctx.server, call_id)
    if not call.closed:
        _roll_challenge(ctx, call)
    return find_secret_challenge_result(ctx, call_id)


def _roll_challenge(ctx: Context, call: Call) -> None:
    """Roll and log the challenge `call`, close it, and add both sides to the party if it is public."""
    challenger = character_lookup.find_character_by_id(ctx, call.challenger)
    rival = _get_challenged_character(ctx, call)
    if not challenger:
        raise Refusal(t"The challenger's sheet has been deleted. Tap Call off.")
    contest, label = _build_character_contest(ctx, challenger, rival, call.request, call.house), call.request.label
    rolls.roll_and_log(
        ctx,
        contest,
        Actor.from_character(challenger),
        call.show,
        label=label,
        rival=Actor.from_character(rival),
        action_id=call.id,
        is_announced=True,
    )
    calls.close_call(ctx.db, call)
    if visibility.is_public(call.show):
        for side in (challenger, rival):
            membership.join_party(ctx, side)


def _get_challenged_character(ctx: Context, call: Call) -> Character:
    """Return the rival of `call`, or else the challenged member's character. Raise `Refusal` if it is unavailable."""
    if not call.rival:
        if rival := character_lookup.find_played_character(ctx, call.who[0]):
            return rival
        raise Refusal(t"The member who was challenged has no character yet. It takes `/sheet create`, then Roll again.")
    rival = character_lookup.find_character_by_id(ctx, call.rival)
    if not rival or rival.owner not in call.who or visibility.is_hidden(rival):
        raise Refusal(t"The character who was challenged has been deleted, or has changed hands. Tap Call off.")
    return rival


def close_challenge(ctx: Context, call_id: int) -> None:
    """Close the challenge `call_id`, without checking permissions."""
    calls.close_call(ctx.db, calls.load_call(ctx.db, ctx.server, call_id))


def load_challenge_outcome(ctx: Context, call_id: int) -> ChallengeOutcome:
    """Return the public outcome of the challenge `call_id`. It is read from the log, so every click gets the same."""
    for logged_roll in roll_queries.list_action_rolls(ctx.db, ctx.server, call_id):
        if visibility.is_public(logged_roll.show):
            return rolls.replay_logged_roll(logged_roll)
        roll_visibility = calls.load_call(ctx.db, ctx.server, call_id).show
        return HiddenContest(call_id, logged_roll.name, logged_roll.rival_name, logged_roll.label, roll_visibility)
    return None


def find_secret_challenge_result(ctx: Context, call_id: int) -> LabelledResult[LoggableResult] | None:
    """Return the result of the challenge `call_id` if it was rolled in secret, or else None.

    Raise `Refusal` if the caller may not see it.
    """
    for logged_roll in roll_queries.list_action_rolls(ctx.db, ctx.server, call_id):
        if visibility.is_visible_to_roller(logged_roll.show) and not visibility.is_public(logged_roll.show):
            return rolls.peek_roll(ctx, call_id)
    return None
