"""Resolve the input of `/odds` to the roll whose odds are to be calculated."""

from dataclasses import replace
from typing import NamedTuple

from bot.services import character_lookup, visibility
from bot.services.checks import contests, sheet_checks
from bot.services.context import Context
from bot.storage.queries.characters import Character
from engine.dice.odds import parse_single_expression
from engine.dice.odds_cost import estimate_odds_cost
from engine.dice.parser import is_dice_like
from engine.errors import Refusal
from engine.parsing.commands.checks import parse_check_odds
from engine.parsing.commands.roll import parse_roll
from engine.parsing.suggestions import parse_with_suggestions
from engine.roll_log.roll_types import DiceRoll
from engine.rules.checks import Check
from engine.rules.contests import Contest
from engine.rules.difficulty import Difficulty
from engine.rules.mechanics import CHECK_RULES
from engine.rules.requests import CheckRequest
from engine.text.quoting import strip_quotes

_MAX_INLINE_MICROSECONDS = 15_000


class OddsQuery(NamedTuple):
    """The roll that `/odds` is asked about, and the name of whoever would make it."""

    name: str
    subject: DiceRoll | Check | Contest | dict[str, Check | Contest]  # The dict is keyed by check rule.
    is_private: bool
    is_expensive: bool = False


def build_odds_query(
    ctx: Context, input_text: str, versus: str | None, rule: str | None, character_name: str | None
) -> OddsQuery:
    """Parse `input_text` as dice, a check or a contest, using the sheet of the named or active character."""
    character = (
        character_lookup.get_acting_character(ctx, character_name)
        if character_name
        else character_lookup.find_active_character(ctx)
    )
    return parse_with_suggestions(
        lambda candidate_text: _parse_odds_query(ctx, candidate_text, versus, rule, character_name, character),
        input_text,
    )


def _parse_odds_query(
    ctx: Context,
    input_text: str,
    versus: str | None,
    rule: str | None,
    character_name: str | None,
    character: Character | None,
) -> OddsQuery:
    """Parse `input_text` as dice, a check or a contest, and return its query, private if it uses an NPC's sheet."""
    is_sheet_hidden = bool(character and visibility.is_hidden(character))
    if is_dice_like(strip_quotes(input_text)):
        if versus or rule:
            raise Refusal(t"`versus` and `rule` are for checks. For dice against dice, write `1d20-1d12>=1`.")
        roll_request = parse_roll(input_text, character.sheet.modifiers if character else ())
        if roll_request.show not in (None, "public"):
            raise Refusal(t"`/odds` cannot be `{roll_request.show}`. Leave it out, or ask me in a direct message.")
        dice = DiceRoll(roll_request.dice, roll_request.modifiers)
        is_expensive = (
            estimate_odds_cost(parse_single_expression(dice.dice, dice.modifiers).root).microseconds
            > _MAX_INLINE_MICROSECONDS
        )
        return OddsQuery("", dice, is_sheet_hidden and bool(dice.modifiers or character_name), is_expensive)
    request = parse_check_odds(input_text, versus=versus, rule=rule)
    is_private = is_sheet_hidden and request.score is None
    if request.rule == "all":
        return OddsQuery(*_build_subjects_by_rule(ctx, request, character_name), is_private)
    return OddsQuery(*_build_odds_subject(ctx, request, character_name), is_private)


def _build_odds_subject(ctx: Context, request: CheckRequest, character_name: str | None) -> tuple[str, Check | Contest]:
    """Return the actor's name and the unrolled check for `request`, or a contest if it has another side."""
    actor, check = sheet_checks.prepare_check(ctx, request, character_name)
    if request.their_score is None and request.their_stat is None:
        return actor.name, check
    request.reject_fields(t"A contest", "difficulties")
    return actor.name, Contest(check, contests.build_opposing_check(ctx, request))


def _build_subjects_by_rule(
    ctx: Context, request: CheckRequest, character_name: str | None
) -> tuple[str, dict[str, Check | Contest]]:
    """Return the actor's name and the check or contest for `request` under each check rule, all at the same DC."""
    # The difficulty is resolved once, under the house rules, and every check rule then uses that DC.
    actor_name, subject = _build_odds_subject(
        ctx, replace(request.reject_fields(t"`rule:all`", "carry"), rule=None), character_name
    )
    check = subject if isinstance(subject, Check) else subject.first
    if check.rule not in CHECK_RULES:
        raise Refusal(t"{check.stat} keeps its own dice under every rule. Leave `rule` out.")
    fixed_difficulties = (Difficulty("word", check.dc),) if request.difficulties else ()
    return actor_name, {
        rule: _build_odds_subject(ctx, replace(request, rule=rule, difficulties=fixed_difficulties), character_name)[1]
        for rule in CHECK_RULES
    }
