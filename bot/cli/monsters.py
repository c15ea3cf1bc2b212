"""`tenfoot monster`."""

import json
import os
from pathlib import Path

from bot.cli import files
from bot.cli.house_rules import build_house_rules
from engine.documents.uploads import decode_upload
from engine.models.foes import MonsterGroup
from engine.packs.monster_lookup import require_monster
from engine.parsing.stat_blocks.parser import parse_monsters
from engine.rules.armour import ArmourStyle, format_armour


def run_monster(words: list[str], pack_file: Path | None, ascending: bool, as_json: bool) -> None:
    """Print the monster that `words` names or, if `words` is a file path, the monsters parsed from that file."""
    house_rules = build_house_rules(pack_file, ascending)
    path = Path(" ".join(words))
    if os.path.isfile(path) or path.suffix:  # noqa: PTH113 (`Path.is_file` raises on a long name)
        groups = parse_monsters(decode_upload(files.read_input_file(path)), house_rules, house_rules.pack)
    else:
        groups = [MonsterGroup(require_monster(" ".join(words), house_rules.pack))]
    if as_json:
        print(json.dumps([_serialize_group(group) for group in groups], sort_keys=True))
    else:
        print("\n\n".join(_format_group(group, house_rules.armour_style) for group in groups))


def _serialize_group(group: MonsterGroup) -> dict[str, object]:
    """Return the count, hit points and combat stats of `group` as the fields of `tenfoot monster --json`."""
    monster = group.monster
    return monster.model_dump(include={"name", "armour", "attack", "morale", "saves", "xp"}) | {
        "count": group.count,
        "hit_dice": monster.hit_dice.text_without_asterisks,
        "hp": group.hp,
        "attacks": [
            [attack.model_dump(include={"count", "name", "damage"}) for attack in routine]
            for routine in monster.attacks
        ],
    }


def _format_group(group: MonsterGroup, armour_style: ArmourStyle) -> str:
    """Return `group` as a plain-text stat block: name, combat stats, attacks, saves, encounter stats and notes."""
    monster = group.monster
    armour = format_armour(monster.armour, armour_style)
    combat_stats = [
        "always hit" if monster.always_hit else armour,
        f"HD {monster.hit_dice}",
        f"hp {' '.join(map(str, group.hp)) or monster.hp}",
        f"attack {monster.attack:+}",
        f"morale {monster.morale or 'not given'}",
        f"XP {monster.xp}",
    ]
    lines = [
        f"{monster.name} ({group.count})" if group.count else monster.name,
        ", ".join(combat_stats),
        " or ".join(", ".join(map(str, routine)) for routine in monster.attacks) or "no attacks",
        "saves: " + ", ".join(f"{key} {target}" for key, target in monster.saves.items()),
    ]
    encounter_stats = {"move": monster.move, "appearing": monster.appearing, "in lair": monster.in_lair}
    encounter_stats |= {"treasure": monster.treasure, "lair treasure": monster.lair_treasure}
    if any(encounter_stats.values()):
        lines.append(", ".join(f"{label} {value}" for label, value in encounter_stats.items() if value))
    if monster.harmed_only_by:
        lines.append(f"harmed only by {' or '.join(monster.harmed_only_by)}")
    return "\n  ".join([*lines, *(f"note: {note}" for note in group.notes)])
