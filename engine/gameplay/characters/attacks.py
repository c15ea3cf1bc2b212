"""Build an attack from a sheet and a choice of weapon."""

import re
from collections.abc import Sequence
from dataclasses import replace

from engine.dice.parser import is_dice_like
from engine.errors import Refusal, UnknownNameError
from engine.gameplay.characters import gear
from engine.gameplay.characters.classes import find_class_level
from engine.models.inventory import Weapon
from engine.models.sheet import Sheet
from engine.packs.schema.entries import Backstab
from engine.packs.schema.pack import Pack
from engine.rules.attacks import Attack, build_attack
from engine.rules.damage import parse_weapon_dice
from engine.rules.house_rules import HouseRules
from engine.text.normalization import (
    add_indefinite_article,
    find_closest_match,
    format_suggestion,
    normalize_name,
    quote_input,
)

DEFAULT_MONSTER_NAME = "Monster"
_DETERMINER_PATTERN = re.compile(r"^(?:my|his|her|their|the|an?) ")


def build_sheet_attack(
    sheet: Sheet,
    house_rules: HouseRules,
    armour: int | None,
    weapon_text: str | None = None,
    bonus: int = 0,
    *,
    is_backstab: bool = False,
    penalty: int = 0,
) -> tuple[Attack, Weapon]:
    """Return the attack that `sheet` makes against `armour`, and the weapon that it uses.

    `weapon_text` is a weapon name or damage dice; None selects the default weapon. `penalty` is subtracted from both
    the attack roll and the damage. Raise `Refusal` if the weapon is unknown or the class cannot backstab.
    """
    weapon = _choose_weapon(sheet.name, gear.list_weapons(sheet, house_rules.pack), weapon_text, house_rules.pack)
    class_level = find_class_level(sheet, house_rules.pack)
    # An attack bonus set on the sheet replaces every class bonus.
    missile_bonus = (
        class_level.character_class.missile_bonus if class_level and weapon.missile and sheet.attack is None else 0
    )
    backstab = _require_backstab(sheet, house_rules.pack) if is_backstab else None
    attack = build_attack(
        house_rules,
        armour,
        f"{weapon.damage}-{penalty}" if penalty else weapon.damage,
        is_missile=weapon.missile,
        score=sheet.scores.get("dex" if weapon.missile else "str"),
        level=sheet.check_level if sheet.attack is None else sheet.level,
        attack_bonus=get_attack_bonus(sheet, house_rules.pack),
        bonus=bonus + weapon.to_hit + missile_bonus - penalty + (backstab.bonus if backstab else 0),
    )
    if backstab:
        attack = replace(
            attack, damage=f"({attack.damage})*{backstab.times}", damage_bonus=attack.damage_bonus * backstab.times
        )
    return attack, weapon


def _require_backstab(sheet: Sheet, pack: Pack) -> Backstab:
    """Return the backstab rules of the class of `sheet`. Raise `Refusal` if it cannot backstab."""
    class_level = find_class_level(sheet, pack)
    if class_level and class_level.character_class.backstab:
        return class_level.character_class.backstab
    class_names = " or ".join(
        character_class.name for character_class in pack.classes.values() if character_class.backstab
    )
    hint = f"That takes {add_indefinite_article(class_names)}." if class_names else "In this game, nobody can."
    raise Refusal(t"{sheet.name} cannot backstab. {hint} For a bonus to hit, write `+2`.")


def get_attack_bonus(sheet: Sheet, pack: Pack) -> int:
    """Return the attack bonus set on `sheet`, else that of its class, else 0."""
    class_level = find_class_level(sheet, pack)
    return sheet.attack if sheet.attack is not None else class_level.attack_bonus if class_level else 0


def build_monster_attack(
    house_rules: HouseRules, armour: int | None, weapon_text: str | None = None, bonus: int = 0
) -> tuple[Attack, Weapon]:
    """Return the attack and weapon of an attacker with no sheet, whose attack bonus is `bonus`."""
    weapon = _choose_weapon(DEFAULT_MONSTER_NAME, (), weapon_text, house_rules.pack)
    return build_attack(house_rules, armour, weapon.damage, attack_bonus=bonus), weapon


def _choose_weapon(attacker_name: str, weapons: Sequence[Weapon], weapon_text: str | None, pack: Pack) -> Weapon:
    """Return the weapon that `weapon_text` names or gives damage dice for, or the default weapon if it is None.

    Raise `UnknownNameError` if it is not dice and does not identify one of `weapons`.
    """
    if weapon_text is None:
        return weapons[0] if weapons else Weapon(name="melee", damage=pack.monster_rules.usual_damage)
    name = _DETERMINER_PATTERN.sub("", normalize_name(weapon_text))
    for name_variant in (normalize_name(weapon_text), name):
        for weapon in weapons:
            if normalize_name(weapon.name) == name_variant:
                return weapon
    word_matches = [weapon for weapon in weapons if name in normalize_name(weapon.name).split()]
    if len(word_matches) == 1:
        return word_matches[0]
    if is_dice_like(weapon_text):
        dice, is_missile = parse_weapon_dice(weapon_text)
        return Weapon.from_input({"name": "missile" if is_missile else "melee", "damage": dice, "missile": is_missile})
    weapon_names = [weapon.name for weapon in weapons]
    hint = t"Give its damage, as in `1d8`." + (t" The sheet has {', '.join(weapon_names)}." if weapon_names else t"")
    candidates = [weapon.name for weapon in word_matches] if word_matches else [find_closest_match(name, weapon_names)]
    raise UnknownNameError(
        t"{attacker_name} has no weapon {quote_input(weapon_text)}. {format_suggestion(name, weapon_names, hint)}",
        weapon_text,
        candidates,
    )
