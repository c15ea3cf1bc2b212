"""Expand a saved roll or weapon name into dice, as in `/roll sneak` and `/roll sword`."""

import re

from engine.gameplay.characters import gear
from engine.models.inventory import Weapon
from engine.models.sheet import Sheet
from engine.models.weapon_damage import add_strength_to_damage
from engine.packs.schema.pack import Pack
from engine.rules import ladder
from engine.text.normalization import normalize_name


def get_dice_by_name(sheet: Sheet, pack: Pack) -> dict[str, str]:
    """Return the dice notation of each weapon and saved roll on `sheet`, by name."""
    weapon_dice = {weapon.name: _format_weapon_damage(sheet, weapon) for weapon in gear.list_weapons(sheet, pack)}
    base_name_dice = {
        gear.split_enchantment(name)[0]: dice for name, dice in weapon_dice.items()
    }  # `sword` for `sword +1`
    return base_name_dice | weapon_dice | {roll.name: roll.dice for roll in sheet.rolls}


def expand_saved_roll(input_text: str, sheet: Sheet, pack: Pack) -> str:
    """Replace a leading roll or weapon name in `input_text` with its dice, and add the name to the label."""
    text, _, label = input_text.partition("#")
    named_dice, text = get_dice_by_name(sheet, pack), normalize_name(text)
    for name in sorted(named_dice, key=len, reverse=True):
        if match := re.match(rf"{re.escape(normalize_name(name))}(?= |[-+<>]|$)", text):
            dice, min_keyword, min_value = named_dice[name].partition(" min ")
            bonus, rest = re.split(r"(?= [^\W\d]{4}|[<>]|$)", text[match.end() :], maxsplit=1)
            return f"{dice}{bonus}{min_keyword}{min_value}{rest} # {' · '.join(filter(None, [name, label.strip()]))}"
    return input_text


def _format_weapon_damage(sheet: Sheet, weapon: Weapon) -> str:
    """Return the damage notation of `weapon`. A melee weapon adds the STR modifier, and `min 1` if it is negative."""
    damage = add_strength_to_damage(sheet, weapon) or weapon.damage
    has_strength_penalty = not weapon.missile and ladder.get_modifier(sheet.scores.get("str", 10)) < 0
    return f"{damage} min 1" if has_strength_penalty else damage
