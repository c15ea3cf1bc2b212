"""Reads /check, /contest, /call and /odds, which share one grammar and differ in the parts that they take."""

import re
from dataclasses import replace

from engine.dice.parser import is_dice_like
from engine.errors import Refusal
from engine.parsing.commands.check_words import read_phrase
from engine.parsing.commands.command_text import HELP_IN_A_LABEL
from engine.parsing.commands.stray_words import grammar_in_name
from engine.parsing.commands.time_limit import take_time_limit
from engine.parsing.commands.visibility import require_no_hiding
from engine.rules.damage import take_damage
from engine.rules.group_checks import GroupRequirement
from engine.rules.request_options import Visibility
from engine.rules.requests import CheckRequest
from engine.text.normalization import quote_input
from engine.text.quoting import strip_quotes

_NEEDS_IN_A_LABEL = re.compile(rf"\bneeds? (?:half|all|any|each)\b|\b\d+h$|{HELP_IN_A_LABEL.pattern}", re.I)

_CHECK_SUBJECT, _CALL_SUBJECT, _ODDS_SUBJECT = t"A check", t"A group check", t"`/odds`"
_CHECK_HINT = t"Use `/contest` or `/call` for that."


def parse_check(
    input_text: str,
    *,
    dc: str | None = None,
    bonus: int | None = None,
    score: int | None = None,
    rule: str | None = None,
    visibility: Visibility | None = None,
) -> CheckRequest:
    """Parse the text and options of `/check`. Raise `Refusal` if they are invalid or conflict."""
    request = read_phrase(input_text).with_options(dc, bonus=bonus, score=score, rule=rule, show=visibility)
    request.reject_fields(_CHECK_SUBJECT, "their_stat", "their_score", "needs", hint=_CHECK_HINT)
    if is_dice_like(request.stat):
        raise Refusal(t"`/check` takes an ability, skill or save, such as `str`. For dice, use `/roll`.")
    return _require_plain_words(input_text, request)


def parse_contest(
    input_text: str,
    *,
    their_stat: str | None = None,
    their_score: int | None = None,
    bonus: int | None = None,
    rule: str | None = None,
    visibility: Visibility | None = None,
) -> CheckRequest:
    """Parse the text and options of `/contest`. Raise `Refusal` if they are invalid or conflict."""
    request = read_phrase(input_text)
    if request.their_score is None:  # a lone score is the NPC's, as the command's `score` option is
        request = replace(request, score=None, their_score=request.score)
    request = request.with_options(bonus=bonus, rule=rule, show=visibility, their_score=their_score)
    contest = _against(request, their_stat)
    if contest.difficulties or contest.needs is not None:
        hint = t"For an NPC's score, write `{request.stat} vs 14`."
        contest.reject_fields(t"A contest", "difficulties", "needs", hint=hint)
    return _require_plain_words(input_text, contest)


def parse_call(
    input_text: str,
    *,
    dc: str | None = None,
    needs: GroupRequirement | None = None,
    rule: str | None = None,
    visibility: Visibility | None = None,
) -> CheckRequest:
    """Parse the text and options of `/call`. Raise `Refusal` if they are invalid or conflict."""
    input_text, time_limit = take_time_limit(input_text)
    input_text, damage = take_damage(input_text)
    request = read_phrase(input_text, _NEEDS_IN_A_LABEL).with_options(
        dc, needs=needs, rule=rule, show=visibility, damage=damage
    )
    request = replace(request, time_limit=time_limit)
    return _require_plain_words(
        input_text, request.reject_fields(_CALL_SUBJECT, "carry", "training", "their_stat", "their_score")
    )


def parse_check_odds(input_text: str, *, versus: str | None = None, rule: str | None = None) -> CheckRequest:
    """Parse an `/odds` query about a check or contest. Raise `Refusal` if it is invalid."""
    request = read_phrase(input_text).with_options(rule=rule)
    unused = ("needs",) if request.show == "public" else ("needs", "show")
    return _require_plain_words(input_text, _against(request, versus).reject_fields(_ODDS_SUBJECT, *unused))


def _require_plain_words(typed: str, request: CheckRequest) -> CheckRequest:
    """A stat that comes with its own number is looked up on no sheet, so any word could pass for part of its name."""
    any_name = request.rated or request.score is not None or (request.their_stat and request.their_score is not None)
    if any_name or request.label:
        require_no_hiding(typed, request.show, label_only=not any_name)
    if any_name and (doubt := grammar_in_name(request.stat)) and strip_quotes(typed) == typed:
        raise doubt
    return request


def _against(request: CheckRequest, opponent: str | None) -> CheckRequest:
    """With the other side from an option of its own: `14`, `dex` or `dex 14`."""
    if opponent is None:
        return request
    other = read_phrase(f"str vs {opponent}")
    if replace(other, their_stat=None, their_score=None) != CheckRequest("str"):
        raise Refusal(t"{quote_input(opponent)} is not an opponent. Write a stat, a score or both, as in `dex 14`.")
    return request.with_options(their_stat=other.their_stat, their_score=other.their_score)
