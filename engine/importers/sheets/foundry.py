"""An actor exported from Foundry VTT's Old-School Essentials system. There, zero means unset."""

from contextlib import suppress
from typing import Any

from engine.abilities import ABILITIES
from engine.errors import Refusal
from engine.importers.sheets import foundry_gear
from engine.importers.sheets.imported import ImportedSheet, finished
from engine.importers.sheets.values import at, listed, whole, words
from engine.models.inventory import Skill, SkillKind, Weapon
from engine.models.sheet import SHEET_FIELDS
from engine.models.vocabulary import SAVES
from engine.models.weapon_damage import add_damage_bonus
from engine.packs.schema.pack import Pack
from engine.parsing.commands.check_words import validate_new_skill_name
from engine.parsing.sheet_text.changes import SheetPatch
from engine.rules import ladder
from engine.rules.armour import MIN_ARMOUR, UNARMOURED_ASCENDING_AC, UNARMOURED_DESCENDING_AC
from engine.rules.attacks import convert_thac0_to_bonus
from engine.rules.damage import parse_damage
from engine.rules.house_rules import HouseRules

MOST_ITEMS = 1000
MOST_DAMAGE = 1000  # characters, in all of an actor's weapons: dice are slow to read

_ALWAYS_HIT = MIN_ARMOUR - 7  # from here on, any roll hits
_SAVE_KEYS = dict(zip(SAVES, ("death", "wand", "paralysis", "breath", "spell"), strict=True))
_EXPLORATION = {"ld": "Listen", "od": "Open doors", "sd": "Secret doors", "ft": "Find room traps"}
_SKILL_DICE: dict[str, SkillKind] = {"d6": "x-in-6", "d100": "percentage", "d%": "percentage"}
_NO_PLACE = {
    "hp.hd": "hit dice",
    "thac0.mod.melee": "melee bonus",
    "thac0.mod.missile": "missile bonus",
    "initiative.mod": "initiative bonus",
    "movement.base": "movement",
    "languages.value": "languages",
    "retainer.loyalty": "loyalty",
    "details.title": "title",
    "details.alignment": "alignment",
    "details.morale": "morale",
    "details.treasure": "treasure",
    "details.appearing": "number appearing",
    "details.biography": "biography",
    "details.notes": "notes",
}


def recognises(actor: dict[str, Any]) -> bool:
    return "type" in actor and isinstance(_system(actor), dict)


def read(actor: dict[str, Any], house: HouseRules) -> ImportedSheet:
    if actor["type"] not in ("character", "monster") or at(_system(actor), "thac0") is None:
        raise Refusal(t"This is from Foundry, but is not a character or monster of the Old-School Essentials system.")
    _check_items(listed(actor.get("items")))
    changes = SheetPatch()
    changes.set_given(
        name=words(actor.get("name")),
        character_class=words(at(_system(actor), "details.class")),
        level=_number(actor, "details.level") or None,
        npc=actor["type"] == "monster" or None,
        retainer=at(_system(actor), "retainer.enabled") is True or None,
        attack=_attack(actor),
    )
    _read_xp(actor, changes)
    for ability in ABILITIES:
        if score := _number(actor, f"scores.{ability}.value"):
            changes.set_score(ability, score)
        if bonus := _number(actor, f"scores.{ability}.bonus"):
            changes.record_skipped_line(f"{ability.upper()} bonus {bonus:+}")
    for save, key in _SAVE_KEYS.items():
        if rating := _number(actor, f"saves.{key}.value"):
            changes.set_save(save, rating)
    hp, most = max(0, _number(actor, "hp.value")), _number(actor, "hp.max")
    if hp or most:
        changes.set_given(hp=hp, max_hp=max(hp, most))
    changes.set_given(armour=_armour(actor, house, changes))
    for key, name in _EXPLORATION.items():
        if chance := _number(actor, f"exploration.{key}"):
            changes.add(Skill.from_input({"name": name, "kind": "x-in-6", "value": chance}))
    for item in listed(actor.get("items")):
        _read_item(item, changes, house.pack, is_monster=actor["type"] == "monster")
    changes.skipped_lines += [label for path, label in _NO_PLACE.items() if at(_system(actor), path)]
    return finished(changes)


def _check_items(items: list[Any]) -> None:
    damage = (words(at(_system(item), "damage")) for item in items if words(at(item, "type")) == "weapon")
    if len(items) > MOST_ITEMS or sum(map(len, damage)) > MOST_DAMAGE:
        raise Refusal(
            t"A Foundry actor has at most {MOST_ITEMS:,} items, with {MOST_DAMAGE:,} characters of damage dice. "
            t"Delete some, and export it again."
        )


def _system(document: object) -> Any:
    return at(document, "system") or at(document, "data")  # its name before Foundry 10


def _number(document: object, path: str) -> int:
    return whole(at(_system(document), path), t"`{path}`") or 0


def _read_xp(actor: dict[str, Any], changes: SheetPatch) -> None:
    xp = at(_system(actor), "details.xp")
    try:
        changes.set_given(xp=SHEET_FIELDS["xp"].validate_value(_number(actor, "details.xp.value"), None) or None)
    except Refusal:
        changes.record_skipped_line(f"XP {words(at(xp, 'value'))}")
    if xp and not isinstance(xp, dict):  # a monster's is what it is worth
        changes.record_skipped_line("XP")


def _attack(actor: dict[str, Any]) -> int:
    """A world keeps up either THAC0 or the ascending bonus. Neither counts STR."""
    thac0 = _number(actor, "thac0.value")
    return (convert_thac0_to_bonus(thac0) if thac0 else 0) or _number(actor, "thac0.bba")


def _armour(actor: dict[str, Any], house: HouseRules, changes: SheetPatch) -> int | None:
    ac, aac = _number(actor, "ac.value"), _number(actor, "aac.value")
    if not ac and not aac:
        return _armour_worn(actor, house, changes)
    descending, ascending = UNARMOURED_DESCENDING_AC - ac, aac - UNARMOURED_ASCENDING_AC
    if ac and aac:
        armour = _in_this_world(descending, ascending, house, changes, f"AC {ac}", f"AAC {aac}")
    else:
        armour = descending if ac else ascending
    if armour <= _ALWAYS_HIT:
        changes.record_skipped_line(f"AC {UNARMOURED_DESCENDING_AC - armour}, which means that attacks always hit")
        return None
    return armour


def _in_this_world(descending: int, ascending: int, house: HouseRules, changes: SheetPatch, ac: str, aac: str) -> int:
    """A world keeps up its figures in one style, and those in the other may still be at their default of no armour."""
    if descending == ascending or not descending or not ascending:
        return descending or ascending
    ascends = house.armour_style == "ascending"
    changes.record_skipped_line(f"{ac}, at odds with {aac}" if ascends else f"{aac}, at odds with {ac}")
    return ascending if ascends else descending


def _armour_worn(actor: dict[str, Any], house: HouseRules, changes: SheetPatch) -> int | None:
    """Foundry works a character's AC out as it runs, and may not store it."""
    suits, shields = [], []
    for item in listed(actor.get("items")):
        if at(item, "type") != "armor" or not at(_system(item), "equipped"):
            continue
        ac, aac = _number(item, "ac.value"), _number(item, "aac.value")
        places = f"{words(at(item, 'name'))}'s AC {ac}", f"AAC {aac}"
        if at(_system(item), "type") == "shield":  # which holds a bonus, in place of an AC
            points = ac if ac != UNARMOURED_DESCENDING_AC else 0, aac if aac != UNARMOURED_ASCENDING_AC else 0
            shields.append(_in_this_world(*points, house, changes, *places))
        else:
            points = UNARMOURED_DESCENDING_AC - ac if ac or not aac else 0, aac - UNARMOURED_ASCENDING_AC if aac else 0
            suits.append(_in_this_world(*points, house, changes, *places))
    ac, aac = _number(actor, "ac.mod"), _number(actor, "aac.mod")
    tweak = _in_this_world(ac, aac, house, changes, f"AC bonus {ac:+}", f"AAC bonus {aac:+}")
    dexterity = changes.scores.get("dex")
    if not (suits or shields or dexterity or tweak):
        return None
    return (
        max(suits, default=0) + max(shields, default=0) + (ladder.get_modifier(dexterity) if dexterity else 0) + tweak
    )


def _weapon(item: object, is_monster: bool) -> Weapon:
    """Its bonus adds to the damage too. Only a monster's sheet shows the count of attacks."""
    system, bonus = _system(item), _number(item, "bonus")
    return Weapon.from_input(
        {
            "name": words(at(item, "name")),
            "damage": add_damage_bonus(parse_damage(words(at(system, "damage"))), bonus),
            "missile": bool(at(system, "missile")) and not at(system, "melee"),
            "to_hit": bonus,
            "attacks": max(1, _number(item, "counter.max")) if is_monster else 1,
        }
    )


def _read_item(item: object, changes: SheetPatch, pack: Pack, is_monster: bool) -> None:
    """A net with no damage, or an eleventh weapon, should not cost the whole character."""
    name, kind, system = words(at(item, "name")), words(at(item, "type")), _system(item)
    dice = _SKILL_DICE.get(words(at(system, "roll")).lower().removeprefix("1"))
    is_rolled = is_carried = False
    with suppress(Refusal):
        if kind == "weapon":
            changes.add(_weapon(item, is_monster))
            is_rolled = True
        elif kind == "ability" and dice and at(system, "rollType") == "below" and _number(item, "rollTarget"):
            skill = Skill.from_input({"name": name, "kind": dice, "value": _number(item, "rollTarget")})
            validate_new_skill_name(skill.name)
            changes.add(skill)
            is_rolled = True
    with suppress(Refusal):
        is_carried = not is_monster and foundry_gear.took(changes, kind, name, system, pack)
    if not (is_rolled or is_carried):
        changes.record_skipped_line(f"{kind} {name}")
    elif kind == "weapon" and not is_rolled and at(system, "damage"):
        changes.record_skipped_line(f"{name}'s damage")
    elif kind == "weapon" and not is_carried and not is_monster:
        changes.record_skipped_line(f"{name}, as gear")
