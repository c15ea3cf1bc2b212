"""A weapon's damage, with a bonus written into it."""

import re

from engine.models.inventory import Weapon
from engine.models.sheet import Sheet
from engine.rules import ladder


def add_strength_to_damage(sheet: Sheet, weapon: Weapon) -> str | None:
    """Return the damage of `weapon` with the STR modifier added, or None if STR does not change it."""
    modifier = ladder.get_modifier(sheet.scores["str"]) if "str" in sheet.scores else 0
    return add_damage_bonus(weapon.damage, modifier) if modifier and not weapon.missile else None


def add_damage_bonus(damage: str, bonus: int) -> str:
    """Return the notation `damage` with `bonus` added, merged into its constant term if it is plain dice."""
    if plain := re.fullmatch(r"(\d*d\d+)([-+]\d{1,6})", damage):
        damage, bonus = plain[1], bonus + int(plain[2])
    return f"{damage}{bonus:+}" if bonus else damage
