"""`tenfoot check` and `tenfoot contest`."""

import json

from bot.ui.markdown import strip_markdown
from bot.ui.results import RenderContext, format_result
from engine.dice.source import SYSTEM_DICE
from engine.errors import Refusal
from engine.rules.contests import Contest
from engine.rules.house_rules import HouseRules, LevelFraction
from engine.rules.request_resolution import make_check
from engine.rules.requests import CheckRequest
from engine.rules.stats import Stat, validate_score


def run_check(
    score: int,
    dc: str | None,
    bonus: int,
    level: int,
    level_fraction: LevelFraction,
    rule: str,
    as_json: bool,
) -> None:
    """Roll one check for the ability `score`, and print the result. Raise `Refusal` if an argument is invalid."""
    if not 0 <= level <= 99:
        raise Refusal(t"A level is 0 to 99, not {level}.")
    request = CheckRequest(bonus=bonus, rule=rule).with_options(dc)
    ability_check = make_check(
        Stat("score", validate_score(score), typed=True), request, HouseRules(level_fraction=level_fraction), level
    )
    result = ability_check.roll(SYSTEM_DICE)
    if as_json:
        print(json.dumps(result.to_log_fields() | {"dice": list(result.faces), "chance": str(ability_check.chance)}))
    else:
        print(strip_markdown(format_result(result, RenderContext("Check"))))


def run_contest(first: int, second: int, rule: str, as_json: bool) -> None:
    """Roll a contest between the scores `first` and `second` under `rule`, and print the result."""
    stats = [Stat("score", validate_score(score), typed=True) for score in (first, second)]
    score_contest = Contest(*(make_check(stat, CheckRequest(rule=rule), HouseRules()) for stat in stats))
    result = score_contest.roll(SYSTEM_DICE)
    if as_json:
        print(
            json.dumps(
                result.to_log_fields() | {"chance": str(score_contest.odds.first), "draw": str(score_contest.odds.draw)}
            )
        )
    else:
        print(strip_markdown(format_result(result, RenderContext("First", rival="Second"))))
