"""A published armour class. The style of the line says which way a lone number runs."""

import re

from engine.errors import Refusal
from engine.parsing.stat_blocks.records import Record
from engine.rules.armour import UNARMOURED_ASCENDING_AC, UNARMOURED_DESCENDING_AC
from engine.rules.armour_notation import parse_armour
from engine.rules.house_rules import HouseRules

UNARMOURED_BASIC_FANTASY = 11
_BOTH_STYLES = UNARMOURED_DESCENDING_AC + UNARMOURED_ASCENDING_AC
_ARMOUR = re.compile(r"\+?(-?\d{1,2})\b(?!d\d)(?: ?(?:\[ ?\+?(-?\d{1,2}) ?\]|\((-?\d{1,2})\)|/ ?(-?\d{1,2})\b))?")
_UNCLEAR = re.compile(r" ?(?:-|to |/)? ?-?\d+\b(?! ?[-/] ?\d)")


def read_published_armour(record: Record, house: HouseRules) -> tuple[int, str]:
    """Points better than unarmoured, and the rest of the value."""
    label, text = record.values["armour"]
    match = _ARMOUR.match(text)
    if not match or _UNCLEAR.match(text, match.end()):
        raise Refusal(t"Write one, such as `AC 5 [14]`.")
    first, second, rest = int(match[1]), match[2] or match[3] or match[4], text[match.end() :]
    if second and (match[2] or (int(second) + first == _BOTH_STYLES and not _is_basic_fantasy(record))):
        return parse_armour(f"{first} [{second}]", house), rest
    if second:  # another armour that it sometimes has
        rest = f"AC {text}"
    if label.lower() in ("aac", "dac"):
        return parse_armour(f"{label} {first}", house), rest
    return _from_one_number(first, record, house), rest


def _from_one_number(number: int, record: Record, house: HouseRules) -> int:
    ascends = house.armour_style == "ascending"
    if number >= UNARMOURED_BASIC_FANTASY and _is_basic_fantasy(record):
        # A table that uses ascending AC expects to see the number in its book.
        return number - (UNARMOURED_ASCENDING_AC if ascends else UNARMOURED_BASIC_FANTASY)
    if number < UNARMOURED_ASCENDING_AC and _names_a_descending_game(record):
        return parse_armour(f"dac {number}", house)
    armour = parse_armour(str(number), house)
    if armour < 0 and number != UNARMOURED_ASCENDING_AC:
        raise Refusal(t"It could run either way. Write `AAC {number}` if higher is better, and else `DAC {number}`.")
    return armour


def _is_basic_fantasy(record: Record) -> bool:
    labels = {value.label for value in record.values.values()}
    return "#At" in labels or "no. of attacks" in map(str.lower, labels) or {"Dam", "Sv"} <= labels


def _names_a_descending_game(record: Record) -> bool:
    """Only a line with next to nothing in it could have been made up at the table."""
    return not record.values.keys().isdisjoint(("thac0", "saves", "morale", "treasure", "damage"))
