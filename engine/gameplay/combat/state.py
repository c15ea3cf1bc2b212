"""The state of a fight."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from engine.gameplay.combat.combatants import Combatant, Foe, FoeGroup, PartyCombatant
from engine.gameplay.combat.dice import FightDice
from engine.gameplay.combat.events import FightEvent
from engine.gameplay.combat.routines import RoutineCache
from engine.models.inventory import Weapon
from engine.packs.schema.monsters import Monster
from engine.rules.house_rules import HouseRules

Side = Literal["party", "foes"]


class PendingSave(NamedTuple):
    """A save that a character has yet to roll against a rider. It is stored by position."""

    character: int
    rider: str  # such as poison


class Blast(NamedTuple):
    """A spell's rolled damage, pending its targets' saves. It is stored by position."""

    caster: int
    spell: str
    save: str
    damage: int


@dataclass(slots=True)
class FightState:
    """The stored part of a fight. It is stored by field name: add fields with defaults, and rename none."""

    kinds: list[FoeGroup] = field(default_factory=list)
    foes: list[Foe] = field(default_factory=list)
    round: int = 0
    surprised: Side | None = None  # in this round
    at_a_time: int | None = None
    penalty: int = 0  # taken from the party's rolls to hit and for damage
    distance: int | None = None  # in feet, when they met
    ended: bool = False
    sides: tuple[int, int] | None = None  # the party's initiative and the foes'
    initiative: dict[int, int] = field(default_factory=dict)  # or else each combatant's
    acted: set[int] = field(default_factory=set)
    acted_last_round: set[int] = field(default_factory=set)
    falling: set[int] = field(default_factory=set)  # reduced to 0 hit points on tied initiative, so they still attack
    targets: dict[int, int] = field(default_factory=dict)  # each member's last target
    weapons: dict[int, int] = field(default_factory=dict)
    saves_due: list[PendingSave] = field(default_factory=list)
    blasts: list[Blast] = field(default_factory=list)
    morale_checks: set[str] = field(default_factory=set)  # the causes that have been rolled for
    morale_rolls: dict[int, int] = field(default_factory=dict)  # each group's latest roll, for the GM to view
    breaking: set[int] = field(default_factory=set)  # groups whose morale has failed, until the GM decides
    steadied: set[int] = field(default_factory=set)  # groups that the GM has made fight on


@dataclass(slots=True, kw_only=True)
class Fight(FightState):
    """A `FightState` with the house rules, and the party built from its current sheets."""

    house_rules: HouseRules
    party: list[PartyCombatant]
    routine_cache: RoutineCache = field(default_factory=RoutineCache, compare=False)

    def get_foe(self, foe_id: int) -> Foe:
        """Return the foe with `foe_id`, which is negative."""
        return self.foes[-foe_id - 1]

    def find_member(self, member_id: int) -> PartyCombatant | None:
        """Return the party member with `member_id`, or None if that character is not in the party."""
        return next((member for member in self.party if member.id == member_id), None)

    def get_combatant(self, combatant_id: int) -> Combatant:
        """Return the foe or party member with `combatant_id`."""
        return (
            self.get_foe(combatant_id)
            if combatant_id < 0
            else next(member for member in self.party if member.id == combatant_id)
        )

    def get_monster(self, foe: Foe) -> Monster:
        """Return the stats of `foe`."""
        return self.kinds[foe.kind].monster

    def find_weapon(self, member: PartyCombatant) -> Weapon | None:
        """Return the weapon that `member` last used, else the wielded one, or None if they have none."""
        return member.combat_stats.weapons.get(self.weapons.get(member.id, 0)) or member.combat_stats.wielded_weapon

    def can_act(self, combatant: Combatant) -> bool:
        """Return whether `combatant` is standing or in `falling`, is not helpless, and has not acted this round."""
        is_standing = combatant.hp != 0 or combatant.id in self.falling
        return is_standing and combatant.id not in self.acted and not (combatant.effects and combatant.is_helpless)

    def list_ready_members(self) -> list[PartyCombatant]:
        """Return the party members who can still act this round."""
        if self.ended or self.surprised == "party":
            return []
        return [member for member in self.party if self.can_act(member)]

    def apply_damage(self, target: Combatant, damage: int, attacker_id: int = 0) -> bool:
        """Subtract `damage` from the hit points of `target`. Return whether that reduced them to 0.

        A target who tied with `attacker_id` on initiative can still act this round.
        """
        if not target.hp:
            return False
        target.hp = max(0, target.hp - damage)
        if target.hp:
            return False
        if attacker_id and self._is_initiative_tied(attacker_id, target.id):
            self.falling.add(target.id)
        return True

    def _is_initiative_tied(self, first_id: int, second_id: int) -> bool:
        """Return whether the two sides tied on initiative or, under individual initiative, these two combatants did."""
        if self.sides:
            return self.sides[0] == self.sides[1]
        return first_id in self.initiative and self.initiative[first_id] == self.initiative.get(second_id)

    def copy(self) -> Fight:
        """Return a copy that an action can change without affecting this fight."""
        duplicate = replace(self, foes=list(map(copy, self.foes)), party=list(map(copy, self.party)))
        for name in FightState.__slots__:
            if isinstance(value := getattr(duplicate, name), list | set | dict):
                setattr(duplicate, name, value.copy())
        return duplicate


FightAction = Callable[[Fight, FightDice], list[FightEvent]]
"""A function that mutates the fight that it is given, and returns the events."""


def apply_action(fight: Fight, action: FightAction, dice: FightDice) -> tuple[Fight, list[FightEvent]]:
    """Apply `action` to a copy of `fight`. Return the copy and the events."""
    updated_fight = fight.copy()
    return updated_fight, action(updated_fight, dice)
