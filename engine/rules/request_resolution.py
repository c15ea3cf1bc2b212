"""Combine a request with a character's stats and the house rules into something that can be rolled."""

from functools import lru_cache

from engine.dice.parser import parse_notation
from engine.errors import Refusal
from engine.rules.checks import Check
from engine.rules.difficulty import resolve_dc
from engine.rules.health import HpChange
from engine.rules.house_rules import HouseRules
from engine.rules.mechanics import MECHANICS
from engine.rules.request_options import parse_rule_name
from engine.rules.requests import CheckRequest, HpRequest
from engine.rules.stats import TRAINING_WORDS, Stat

_NO_HIT_POINTS_MESSAGE = t"This sheet has no hit points yet. Set them first, as in `/hp =8`."

# Most checks repeat an earlier one with the same score, so a cached instance has its terms computed already.
_get_cached_check = lru_cache(maxsize=512)(Check)


def make_check(
    stat: Stat, request: CheckRequest, house_rules: HouseRules, level: int = 1, carry: int = 0, added_modifiers: int = 0
) -> Check:
    """Return the check of `stat` for `request`. Raise `Refusal` if its training or difficulties conflict.

    `added_modifiers` is the sum of the modifiers of the abilities in `request.adds`.
    """
    rule = parse_rule_name(request.rule) if request.rule else house_rules.rule
    rule = stat.rated_mechanic or rule
    mechanic = MECHANICS[rule]
    if request.training and stat.training not in (0, request.training):
        raise Refusal(
            t"The sheet already counts {TRAINING_WORDS[stat.training]} in {stat.name}. Leave the training out."
        )
    descriptions_by_dc = dict(resolve_dc(difficulty, mechanic) for difficulty in request.difficulties)
    if len(descriptions_by_dc) > 1:
        raise Refusal(t"You gave two difficulties: {' and '.join(descriptions_by_dc.values())}. Give one.")
    dc, dc_description = descriptions_by_dc.popitem() if descriptions_by_dc else (0, "")
    return _get_cached_check(
        rule=rule,
        stat=stat.name,
        score=stat.score,
        ability=stat.ability,
        rating=house_rules.in6_base if mechanic.target is None and not stat.rated_mechanic else stat.rating,
        level=level if "level" in mechanic.character_terms else 1,
        level_share=house_rules.calculate_level_share(level) if mechanic.uses_ladder else 0,
        training=request.training or stat.training,
        edge=request.edge or 0,
        tool=request.tool,
        bonus=(request.bonus or 0) + added_modifiers,
        carry=carry,
        dc=dc,
        dc_read_as=dc_description,
        typed=stat.typed,
        adjustment=stat.adjustment,
        source=stat.source,
    )


def make_hp_change(request: HpRequest, hp: int | None, max_hp: int | None) -> HpChange:
    """Return the change that `request` makes to `hp`. With no amount, it restores `max_hp`.

    Raise `Refusal` if it needs hit points that the sheet lacks, or must set them above `max_hp`.
    """
    if request.amount is None:
        if not max_hp:
            raise Refusal(_NO_HIT_POINTS_MESSAGE)
        return HpChange("=", str(max_hp), hp, max_hp)
    min_amount = parse_notation(request.amount).expressions[0].root.low
    if request.sign == "=" and max_hp and min_amount > max_hp:
        raise Refusal(t"The most is {max_hp} HP, not {min_amount}. To raise it, write `/sheet set hp {min_amount}`.")
    if hp is None and request.sign != "=":
        raise Refusal(_NO_HIT_POINTS_MESSAGE)
    return HpChange(request.sign, request.amount, hp, max_hp)
