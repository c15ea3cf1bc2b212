"""Convert a monster's attack routines into attacks that can be rolled."""

from typing import NamedTuple

from engine.packs.schema.monster_attacks import MonsterAttack
from engine.packs.schema.monsters import Monster
from engine.rules.attacks import Attack, build_attack
from engine.rules.checks import Check
from engine.rules.house_rules import HouseRules


class FoeAttack(NamedTuple):
    """One rollable attack by a foe."""

    name: str
    roll: Attack | Check  # a `Check` if a hit deals no damage
    riders: str = ""  # as written in the stat block
    saves: tuple[str, ...] = ()  # the pack's names for the riders that allow a save


def has_attack_roll(attack: MonsterAttack, house_rules: HouseRules) -> bool:
    """Return whether `attack` is rolled to hit. A breath is not, and a bare `spell` has nothing to roll."""
    saves = house_rules.pack.monster_rules.match_riders(attack)
    if attack.current_hp or any(rider.halves for rider in saves.values()):
        return False
    return bool(attack.damage or attack.riders or saves)


def get_default_routine(monster: Monster, house_rules: HouseRules) -> list[MonsterAttack]:
    """Return the rollable attacks of the first routine that deals damage, else of the first that has any."""
    routines = [[attack for attack in routine if has_attack_roll(attack, house_rules)] for routine in monster.attacks]
    damaging_routines = [routine for routine in routines if any(attack.damage for attack in routine)]
    return next(filter(None, damaging_routines or routines), [])


def build_foe_attack(
    attack: MonsterAttack, monster: Monster, armour: int, house_rules: HouseRules, bonus: int = 0
) -> FoeAttack:
    """Return the rollable form of `attack` by `monster` against `armour`."""
    attack_roll = build_attack(house_rules, armour, attack.damage or "", attack_bonus=monster.attack, bonus=bonus)
    saves = tuple(house_rules.pack.monster_rules.match_riders(attack))
    return FoeAttack(attack.name, attack_roll if attack.damage else attack_roll.check, ", ".join(attack.riders), saves)


class RoutineCache:
    """A cache of each monster's default attacks by armour. A simulation makes about a million lookups."""

    def __init__(self) -> None:
        self._entries: dict[tuple[int, int, bool], tuple[Monster, list[FoeAttack]]] = {}

    def get_attacks(
        self, monster: Monster, armour: int, house_rules: HouseRules, is_pack_leader: bool
    ) -> list[FoeAttack]:
        """Return the default attacks of `monster` against `armour`. Only a pack leader makes per-pack attacks."""
        key = id(monster), armour, is_pack_leader
        if key not in self._entries:
            routine = [
                attack for attack in get_default_routine(monster, house_rules) if is_pack_leader or not attack.per_pack
            ]
            attacks = [
                build_foe_attack(attack, monster, armour, house_rules)
                for attack in routine
                for _ in range(attack.count)
            ]
            self._entries[key] = monster, attacks  # the reference to `monster` prevents the reuse of its id
        return self._entries[key][1]
