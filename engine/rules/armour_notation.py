"""Parse an armour class in any style, as points better than unarmoured."""

import re

from engine.errors import Refusal
from engine.rules.armour import MAX_ARMOUR, MIN_ARMOUR, UNARMOURED_ASCENDING_AC, UNARMOURED_DESCENDING_AC, format_armour
from engine.rules.house_rules import HouseRules
from engine.rules.mechanics import ATTACK_RULES
from engine.text.normalization import normalize_name, quote_input

_EITHER_STYLE, _ALWAYS_ASCENDS = 7, 13

_ARMOUR_CLASS = r"(?P<ac>-?\d{1,4})(?:\s*[\[(/]\s*(?P<other_ac>-?\d{1,4})\s*[\])]?)?"
_ARMOUR_PATTERN = re.compile(
    rf"armou?r\s*:?\s*(?P<points>[-+]?\d{{1,4}})|(?P<style>[ad]?)(?:ac)?\s*:?\s*{_ARMOUR_CLASS}"
)


def parse_armour(input_text: str, house_rules: HouseRules) -> int:
    """Return the armour points that `input_text` gives. Raise `Refusal` if it is malformed or out of range."""
    match = _ARMOUR_PATTERN.fullmatch(normalize_name(input_text))
    if not match:
        raise Refusal(t"{quote_input(input_text)} is not an armour class. Write `5`, `14`, `5 [14]` or `armour 4`.")
    if match["points"]:
        armour = int(match["points"])
    elif match["other_ac"]:
        armour = _convert_dual_ac(int(match["ac"]), int(match["other_ac"]))
    else:
        armour = _convert_single_ac(int(match["ac"]), match["style"], house_rules)
    if not MIN_ARMOUR <= armour <= MAX_ARMOUR:
        raise Refusal(
            t"Armour runs from {format_armour(MIN_ARMOUR, house_rules.armour_style)} "
            t"to {format_armour(MAX_ARMOUR, house_rules.armour_style)}, not {quote_input(input_text)}."
        )
    return armour


def _convert_dual_ac(first: int, second: int) -> int:
    """Return the armour points for an AC in both styles, such as `5 [14]`. Raise `Refusal` if the two disagree."""
    expected_sum = UNARMOURED_DESCENDING_AC + UNARMOURED_ASCENDING_AC
    if first + second != expected_sum:
        raise Refusal(
            t"AC {first} and AC {second} are not the same armour. AC {first} goes with {expected_sum - first}."
        )
    # The descending number comes first in print, unless the first is too high to be one.
    return UNARMOURED_DESCENDING_AC - (second if first >= _ALWAYS_ASCENDS else first)


def _convert_single_ac(number: int, style: str, house_rules: HouseRules) -> int:
    """Return the armour points for the AC `number`, whose `style` is "a" (ascending), "d" (descending) or empty.

    If it is empty, the size of `number` and `house_rules` select descending, ascending or a Break 21 target.
    """
    break21 = ATTACK_RULES["break21"].target
    if not style and house_rules.effective_attack_rule == "break21" and break21 and number >= break21:
        return number - break21
    ascends = (
        style == "a"
        if style
        else number >= (_EITHER_STYLE if house_rules.armour_style == "ascending" else _ALWAYS_ASCENDS)
    )
    return number - UNARMOURED_ASCENDING_AC if ascends else UNARMOURED_DESCENDING_AC - number
