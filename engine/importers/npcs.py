"""Convert between monsters and NPC sheets. Stats that a sheet has no field for go in a stat line in its notes."""

import re
from collections.abc import Iterator
from typing import Any

from engine.documents.uploads import decode_upload
from engine.errors import Refusal
from engine.gameplay.characters import gear, stats
from engine.gameplay.characters.attacks import get_attack_bonus
from engine.importers.sheets.loader import ImportedSheet, parse_sheet_file, parse_sheet_text
from engine.models.foes import MonsterGroup
from engine.models.inventory import MAX_WEAPON_ATTACK_COUNT, MAX_WEAPON_COUNT, Weapon
from engine.models.sheet import MAX_NOTES_LENGTH, Sheet
from engine.packs.schema.monster_attacks import MAX_ATTACK_COUNT
from engine.packs.schema.monsters import Monster
from engine.packs.schema.values import MAX_NAME_LENGTH
from engine.parsing.stat_blocks.parser import (
    MAX_STAT_BLOCK_TEXT_LENGTH,
    is_likely_stat_line,
    parse_monsters,
    split_monster_records,
)
from engine.rules.armour import format_armour
from engine.rules.attacks import DEFAULT_MONSTER_SCORE
from engine.rules.house_rules import HouseRules
from engine.rules.ladder import get_modifier
from engine.text.normalization import truncate_text

_ALWAYS_HIT_TEXT = "AC always hit"
_NPC_MARKER_PATTERN = re.compile(r"^[(\[]?npc\b[)\]]?[\s,:]*|[\s,;]+[(\[]?npc\b[)\]]?", re.I)
_CHARACTER_STAT_PATTERN = re.compile(
    r"\b(?:str|strength|dex|dexterity)\W{0,4}\d|(?:^|[,;] ?)\W{0,4}(?:class|level)\W", re.I | re.M
)
_EXPORT_PATTERN = re.compile(r'\A\W{0,3}[\[{]\s*[{"]|\A\W{0,2}name"?[,;\t]|^notes:', re.I | re.M)


def format_monster_attacks(monster: Monster) -> str:
    """Return the attack routines of `monster` as they appear in a stat line."""
    return " or ".join(", ".join(map(str, routine)) for routine in monster.attacks)


def is_monster_text(text: str) -> bool:
    """Return whether `text` is a monster's stat line.

    A character's text may give hit dice too, but it also has scores or a class.
    """
    return is_likely_stat_line(text) and not _CHARACTER_STAT_PATTERN.search(text) and bool(split_monster_records(text))


def parse_npc_stat_line(name: str, stats_text: str | None, is_npc: bool, house_rules: HouseRules) -> Sheet | None:
    """Return the NPC sheet for `/sheet create` options, or None unless they give an NPC's stat line.

    Raise `Refusal` if they describe several monsters.
    """
    (name, name_marker_count), (stats_text, stats_marker_count) = (
        _NPC_MARKER_PATTERN.subn("", name),
        _NPC_MARKER_PATTERN.subn("", stats_text or ""),
    )
    text = f"{name}: {stats_text}" if stats_text and not is_likely_stat_line(name) else f"{name}\n{stats_text}"
    if not (is_npc or name_marker_count or stats_marker_count) or not is_monster_text(text):
        return None
    has_own_title = (
        stats_text
        and is_monster_text(stats_text)
        and not is_likely_stat_line(name)
        and split_monster_records(stats_text)[0].title
    )
    group, *extra_groups = parse_monsters(stats_text if has_own_title else text, house_rules, house_rules.pack)
    if extra_groups:
        raise Refusal(t"That is {len(extra_groups) + 1} monsters. Make one at a time, or use `/sheet import`.")
    return build_npc_sheet(group).replace_fields(name=name) if has_own_title else build_npc_sheet(group)


def import_text(text: str, house_rules: HouseRules) -> list[ImportedSheet]:
    """Parse `text` into sheets. Monster stat lines become NPCs."""
    if not _is_plain_text(text) or not is_monster_text(text):
        return parse_sheet_text(text, house_rules)
    return [
        ImportedSheet(build_npc_sheet(group), [], named=True)
        for group in parse_monsters(text, house_rules, house_rules.pack)
    ]


def import_file(data: bytes, house_rules: HouseRules) -> list[ImportedSheet]:
    """Parse an uploaded file into sheets. Monster stat lines become NPCs."""
    if len(data) <= MAX_STAT_BLOCK_TEXT_LENGTH and not data.startswith((b"PK", b"%PDF", b"\xd0")):
        text = decode_upload(data)
        if _is_plain_text(text) and is_monster_text(text):
            return import_text(text, house_rules)
    return parse_sheet_file(data, house_rules)


def _is_plain_text(text: str) -> bool:
    """Return whether `text` is short and not a JSON or CSV export, whose NPC notes may hold a stat line."""
    return len(text) <= MAX_STAT_BLOCK_TEXT_LENGTH and not _EXPORT_PATTERN.search(text)


def build_npc_sheet(group: MonsterGroup) -> Sheet:
    """Return an NPC sheet for the monster of `group`.

    It has hit points only if `group` lists them, so that each foe made from it rolls its own.
    """
    monster, hp = group.monster, group.hp[0] if group.hp else None
    notes = [", ".join(_iter_stat_line_parts(monster, include_hp=not group.hp)), *["Undead."] * monster.undead]
    if monster.harmed_only_by:
        notes.append(f"Only harmed by {' or '.join(monster.harmed_only_by)}.")
    if len(group.hp) > 1:
        notes.append(f"Listed with {', '.join(map(str, group.hp))} hit points.")
    return Sheet.from_input(
        {"name": monster.name, "npc": True, "level": monster.hit_dice.number, "hp": hp, "max_hp": hp}
        | {
            "armour": monster.armour,
            "attack": monster.attack,
            "saves": monster.saves,
            "weapons": _build_weapons(monster),
        }
        | {"notes": truncate_text("\n".join([*notes, *group.notes]), MAX_NOTES_LENGTH)}
    )


def _iter_stat_line_parts(monster: Monster, *, include_hp: bool) -> Iterator[str]:
    yield _ALWAYS_HIT_TEXT if monster.always_hit else format_armour(monster.armour)
    yield f"HD {monster.hit_dice}"
    if include_hp:
        yield f"hp {monster.hp}"
    yield f"Att {format_monster_attacks(monster) or 'none'}"
    if monster.move is not None:
        yield f"MV {monster.move}' ({monster.move // 3}')"
    if monster.morale:
        yield f"ML {monster.morale}"
    yield f"XP {monster.xp}"
    if monster.appearing or monster.in_lair:
        yield f"NA {monster.appearing or 0}" + (f" ({monster.in_lair})" if monster.in_lair else "")
    if monster.treasure:
        yield f"TT {monster.treasure}" + (f" ({monster.lair_treasure})" if monster.lair_treasure else "")


def _build_weapons(monster: Monster) -> tuple[Weapon, ...]:
    weapons = {
        attack.name: Weapon(
            name=attack.name, damage=attack.damage, attacks=min(attack.count, MAX_WEAPON_ATTACK_COUNT)
        ).validate_rules()
        for routine in monster.attacks
        for attack in routine
        if attack.damage
    }
    return tuple(weapons.values())[:MAX_WEAPON_COUNT]


def build_monster(sheet: Sheet, house_rules: HouseRules) -> Monster:
    """Return `sheet` as a monster. Its fields override any stat line in its notes.

    Raise `Refusal` if it has no armour class, or has values that a monster cannot.
    """
    pack, notes_monster = house_rules.pack, _parse_notes_stat_line(sheet, house_rules)
    fields: dict[str, Any] = dict(notes_monster) if notes_monster else {"hit_dice": str(sheet.check_level or "1/2")}
    if notes_monster and sheet.level not in (None, notes_monster.hit_dice.number):
        fields = {key: value for key, value in fields.items() if key not in ("hp", "xp")} | {
            "hit_dice": str(sheet.level)
        }
    armour = gear.get_armour(sheet, pack)
    if armour is None and not notes_monster:
        raise Refusal(t"{sheet.name} has no AC on its sheet. Add one with `/sheet set ac 7 character:{sheet.name}`.")
    fields |= {"name": sheet.name[:MAX_NAME_LENGTH]} | ({} if armour is None else {"armour": armour})
    if armour:
        fields["always_hit"] = False
    if sheet.max_hp:
        fields["hp"] = str(sheet.hp or sheet.max_hp)
    fields["saves"] = fields.get("saves", {}) | {
        key: stat.rating for key in pack.saves if (stat := stats.find_save(sheet, key, pack))
    }
    if sheet.attack is not None or sheet.character_class:
        fields["attack"] = get_attack_bonus(sheet, pack)
    fields = pack.monster_rules.fill_defaults(fields, pack.class_index)
    if not notes_monster or sheet.weapons != _build_weapons(notes_monster):
        fields |= _build_attack_fields(sheet, fields["attack"], house_rules)
    try:
        return Monster.model_validate(fields | {"hit_dice": str(fields["hit_dice"])})
    except ValueError:
        raise Refusal(t"A foe takes plain dice and smaller numbers than {sheet.name} has. Paste a stat line.") from None


def _build_attack_fields(sheet: Sheet, attack_bonus: int, house_rules: HouseRules) -> dict[str, Any]:
    """Return the attack fields of a monster, with one routine for each weapon.

    A foe has a single attack bonus, so the first weapon's is used.
    """
    weapons = gear.list_weapons(sheet, house_rules.pack) or [
        Weapon(name="attack", damage=house_rules.pack.monster_rules.usual_damage)
    ]
    strength, dexterity = (get_modifier(sheet.scores.get(ability, DEFAULT_MONSTER_SCORE)) for ability in ("str", "dex"))
    routines = []
    for weapon in weapons[:MAX_WEAPON_COUNT]:
        damage = f"{weapon.damage}{strength:+}" if strength and not weapon.missile else weapon.damage
        routines.append([{"name": weapon.name, "damage": damage, "count": min(weapon.attacks, MAX_ATTACK_COUNT)}])
    return {
        "attacks": routines,
        "attack": attack_bonus + weapons[0].to_hit + (dexterity if weapons[0].missile else strength),
    }


def _parse_notes_stat_line(sheet: Sheet, house_rules: HouseRules) -> Monster | None:
    first_line = sheet.notes.partition("\n")[0]
    if not (is_likely_stat_line(first_line) or first_line.startswith(_ALWAYS_HIT_TEXT)):
        return None
    try:
        group = parse_monsters(f"{sheet.name}: {sheet.notes}", house_rules, house_rules.pack)[0]
    except Refusal:  # the notes are not a valid stat line
        return None
    return group.monster.model_copy(update={"hp": str(group.hp[0])}) if len(group.hp) == 1 else group.monster
