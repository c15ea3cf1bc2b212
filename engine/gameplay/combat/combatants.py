"""The combatants of a fight: party members and foes."""

from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from typing import Literal, NamedTuple
from zlib import crc32

from engine.gameplay.characters import gear
from engine.gameplay.characters.attacks import build_sheet_attack
from engine.gameplay.characters.classes import ClassLevel, find_class_level
from engine.models.inventory import Weapon
from engine.models.sheet import Sheet
from engine.packs.schema.monsters import Monster
from engine.packs.schema.name_index import list_singular_forms, make_lookup_key
from engine.packs.schema.values import get_clamped
from engine.rules import ladder
from engine.rules.attacks import Attack
from engine.rules.house_rules import HouseRules

DurationUnit = Literal["round", "turn"]

_get_helpless_flag, _get_gone_flag = attrgetter("helpless"), attrgetter("gone")


class Effect(NamedTuple):
    """A named condition on a combatant, with its remaining duration. It is stored by position."""

    name: str
    left: int | None = None  # None if it lasts until it is removed
    unit: DurationUnit = "round"
    helpless: bool = False
    gone: bool = False


@dataclass(frozen=True, slots=True)
class FoeGroup:
    """The stats and notes that a group of foes shares."""

    monster: Monster
    notes: tuple[str, ...] = ()
    lair: bool = False


@dataclass(slots=True)
class Combatant:
    """A party member or a foe in a fight."""

    # the character id, or a negative id for a foe, counting down from -1
    id: int
    name: str
    hp: int | None  # None if the sheet has no hit points
    max_hp: int | None
    armour: int
    effects: tuple[Effect, ...]

    @property
    def is_helpless(self) -> bool:
        """Whether an effect prevents this combatant from acting."""
        return any(map(_get_helpless_flag, self.effects))

    # These two are evaluated for every combatant before every attack, so they short-circuit when there are no effects.

    @property
    def able(self) -> bool:
        """Whether this combatant is neither at 0 hit points nor helpless."""
        return self.hp != 0 and not (self.effects and self.is_helpless)

    @property
    def is_in_reach(self) -> bool:
        """Whether this combatant is neither at 0 hit points nor gone from the fight."""
        return self.hp != 0 and not (self.effects and any(map(_get_gone_flag, self.effects)))


@dataclass(slots=True)
class Foe(Combatant):
    """One monster in a fight."""

    kind: int  # an index into `FightState.kinds`
    number: int  # its ordinal among the foes with the same name


class CombatStats:
    """The values that a fight derives from a sheet, each computed once."""

    def __init__(self, sheet: Sheet, house_rules: HouseRules) -> None:
        self.sheet, self.house_rules = sheet, house_rules
        self._attack_cache: dict[tuple[str, int, int], Attack] = {}

    @cached_property
    def class_level(self) -> ClassLevel | None:
        """The sheet's class and level, or None if the pack does not have its class."""
        return find_class_level(self.sheet, self.house_rules.pack)

    @cached_property
    def weapons(self) -> dict[int, Weapon]:
        """The sheet's weapons by `hash_weapon_name`, starting with the wielded one."""
        return {hash_weapon_name(weapon): weapon for weapon in gear.list_weapons(self.sheet, self.house_rules.pack)}

    @cached_property
    def wielded_weapon(self) -> Weapon | None:
        """The default weapon, or None if the sheet has no weapons."""
        return next(iter(self.weapons.values()), None)

    @cached_property
    def initiative_bonus(self) -> int:
        """The bonus to individual initiative from DEX and class."""
        modifier_index = ladder.get_modifier_index(self.sheet.scores.get("dex", 10))
        return get_clamped(self.house_rules.pack.fights.initiative_by_dex, modifier_index) + (
            self.class_level.character_class.initiative if self.class_level else 0
        )

    def get_attack(self, weapon: Weapon, armour: int, penalty: int) -> Attack:
        """Return the cached attack with `weapon` against `armour`, with `penalty` applied."""
        key = weapon.name, armour, penalty
        if key not in self._attack_cache:
            self._attack_cache[key], _ = build_sheet_attack(
                self.sheet, self.house_rules, armour, weapon.name, penalty=penalty
            )
        return self._attack_cache[key]

    def is_immune(self, rider: str, monster: Monster) -> bool:
        """Return whether the character's class is immune to `rider` when `monster` inflicts it."""
        monster_names = self.class_level.character_class.immune.get(rider, ()) if self.class_level else ()
        return any(
            make_lookup_key(name) in list_singular_forms(make_lookup_key(monster.name)) for name in monster_names
        )


@dataclass(slots=True)
class PartyCombatant(Combatant):
    """A character in a fight."""

    combat_stats: CombatStats = field(compare=False)
    is_in_front: bool = False

    @classmethod
    def from_sheet(
        cls,
        character_id: int,
        sheet: Sheet,
        house_rules: HouseRules,
        effects: tuple[Effect, ...] = (),
        *,
        is_in_front: bool = False,
    ) -> PartyCombatant:
        """Build the combatant for the character with `character_id` and `sheet`."""
        armour = gear.get_armour(sheet, house_rules.pack) or 0
        return cls(
            character_id,
            sheet.name,
            sheet.hp,
            sheet.max_hp,
            armour,
            effects,
            CombatStats(sheet, house_rules),
            is_in_front,
        )


def hash_weapon_name(weapon: Weapon) -> int:
    """Return the key under which a fight stores `weapon`.

    The name itself is not stored, because it is a player's text and must be erased with their sheet.
    """
    return crc32(weapon.name.encode())
