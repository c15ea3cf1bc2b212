"""Start a fight, advance its rounds and end it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from engine.errors import Refusal
from engine.gameplay.combat import effects
from engine.gameplay.combat.combatants import Foe, FoeGroup
from engine.gameplay.combat.dice import FightDice
from engine.gameplay.combat.events import FightEvent
from engine.gameplay.combat.state import Fight, Side
from engine.models.foes import MAX_FOE_COUNT, FoesRequest, MonsterGroup

MAX_FOE_GROUP_COUNT = 25
PARTY_NAME, FOES_NAME = "The party", "The foes"


class RolledFoeGroup(NamedTuple):
    """A group of foes whose number and hit points have been rolled."""

    group: FoeGroup
    hp: Sequence[int]


def roll_foes(foes: FoesRequest, dice: FightDice) -> list[RolledFoeGroup]:
    """Roll the number and hit points of each group in `foes`."""
    return [roll_foe_group(group, dice, is_lair=foes.lair) for group in foes.groups]


def roll_foe_group(group: MonsterGroup, dice: FightDice, *, is_lair: bool = False) -> RolledFoeGroup:
    """Roll the number and hit points that `group` does not specify. Raise `Refusal` if it is too large."""
    monster = group.monster

    def roll_at_least_one(notation: str, label: str) -> int:
        if notation.isdecimal():
            return max(1, int(notation))
        return max(1, dice.roll_total(notation, monster.name, label, is_secret=True))

    foe_count = roll_at_least_one(group.get_count_notation(is_lair), "number appearing")
    _validate_foe_count(foe_count)
    listed_hp = group.hp * foe_count if len(group.hp) == 1 else group.hp[:foe_count]
    hp = [*listed_hp, *[roll_at_least_one(monster.hp, "hit points") for _ in range(foe_count - len(listed_hp))]]
    return RolledFoeGroup(FoeGroup(monster, group.notes, is_lair), hp)


def get_surprised_side(foes: FoesRequest) -> Side | None:
    """Return the side that is surprised, or None if both or neither are."""
    if foes.surprised == foes.party_surprised:
        return None
    return "foes" if foes.surprised else "party"


def start_fight(
    fight: Fight, dice: FightDice, groups: Iterable[RolledFoeGroup], surprised: Side | None = None
) -> list[FightEvent]:
    """Add `groups` to `fight` and start its first round."""
    add_foes(fight, groups)
    fight.surprised = surprised
    return start_next_round(fight, dice)


def add_foes(fight: Fight, groups: Iterable[RolledFoeGroup]) -> list[FightEvent]:
    """Add the foes in `groups` to `fight`, numbering those that share a name.

    Return arrival events, unless these are the first foes. Raise `Refusal` if there are too many foes or groups.
    """
    counts_by_name, previous_count = {fight.get_monster(foe).name: foe.number for foe in fight.foes}, len(fight.foes)
    for group, hit_points in groups:
        if group not in fight.kinds:
            fight.kinds.append(group)
        group_index, name = fight.kinds.index(group), group.monster.name
        for hp in hit_points:
            counts_by_name[name] = counts_by_name.get(name, 0) + 1
            fight.foes.append(
                Foe(-len(fight.foes) - 1, name, hp, hp, group.monster.armour, (), group_index, counts_by_name[name])
            )
    _validate_foe_count(len(fight.foes))
    if len(fight.kinds) > MAX_FOE_GROUP_COUNT:
        raise Refusal(t"A fight takes at most {MAX_FOE_GROUP_COUNT} kinds of foe, and that makes {len(fight.kinds)}.")
    for foe in fight.foes:
        name = fight.kinds[foe.kind].monster.name
        if counts_by_name[name] > 1:
            foe.name = f"{name} #{foe.number}" if name[-1].isdecimal() else f"{name} {foe.number}"
    return [FightEvent("arrived", foe.id) for foe in fight.foes[previous_count:]] if previous_count else []


def _validate_foe_count(foe_count: int) -> None:
    """Raise `Refusal` if `foe_count` exceeds `MAX_FOE_COUNT`."""
    if foe_count > MAX_FOE_COUNT:
        raise Refusal(
            t"That comes to {foe_count} foes, and a fight takes at most {MAX_FOE_COUNT}. Give a smaller number."
        )


def start_next_round(fight: Fight, dice: FightDice) -> list[FightEvent]:
    """Start the next round, and return the events.

    Reset who has acted, discard pending blasts, advance effects, and roll initiative unless a side is still surprised.
    """
    rules = fight.house_rules.pack.fights
    fight.round += 1
    fight.acted_last_round = {member.id for member in fight.party} if fight.surprised == "party" else fight.acted
    fight.acted, fight.falling = set(), set()
    fight.sides, fight.initiative = None, {}
    events = [FightEvent("round"), *_discard_blasts(fight)]
    if fight.round > 1:
        events += effects.advance_effects([*fight.party, *fight.foes], "round")
    if fight.round > rules.free_rounds:
        fight.surprised = None
    if fight.surprised:
        return [*events, FightEvent("party surprised" if fight.surprised == "party" else "foes surprised")]
    roll_initiative = (
        _roll_individual_initiative if fight.house_rules.initiative == "individual" else _roll_side_initiative
    )
    return events + roll_initiative(fight, dice, rules.initiative)


def _discard_blasts(fight: Fight) -> list[FightEvent]:
    """Discard the pending blasts. One that was kept could not be dismissed, and would apply instead of the next."""
    events = [FightEvent("lapsed", blast.caster, amount=blast.damage, words=blast.spell) for blast in fight.blasts]
    fight.blasts = []
    return events


def _roll_side_initiative(fight: Fight, dice: FightDice, notation: str) -> list[FightEvent]:
    """Roll `notation` for the party and for the foes, store the totals in `fight.sides`, and return the events."""
    party_total, foes_total = (
        dice.roll_total(notation, PARTY_NAME, "initiative"),
        dice.roll_total(notation, FOES_NAME, "initiative"),
    )
    fight.sides = party_total, foes_total
    return [FightEvent("party initiative", amount=party_total), FightEvent("foes initiative", amount=foes_total)]


def _roll_individual_initiative(fight: Fight, dice: FightDice, notation: str) -> list[FightEvent]:
    """Roll initiative into `fight.initiative` for each able combatant. Foes in one group share a roll."""
    events, totals_by_group = [], {}
    for member in fight.party:
        if member.able:
            bonus = member.combat_stats.initiative_bonus
            member_notation = f"{notation}{bonus:+}" if bonus else notation
            fight.initiative[member.id] = total = dice.roll_total(member_notation, member, "initiative")
            events.append(FightEvent("initiative", member.id, amount=total))
    for foe in fight.foes:
        if foe.able:
            if foe.kind not in totals_by_group:
                totals_by_group[foe.kind] = dice.roll_total(notation, fight.get_monster(foe).name, "initiative")
            fight.initiative[foe.id] = totals_by_group[foe.kind]
            events.append(FightEvent("initiative", foe.id, amount=totals_by_group[foe.kind]))
    return events


def pass_actions(fight: Fight, member_ids: Iterable[int]) -> list[FightEvent]:
    """Mark each of `member_ids` who can still act as having passed this round, and return the events."""
    passing_ids = [member.id for member in fight.list_ready_members() if member.id in member_ids]
    fight.acted.update(passing_ids)
    return [FightEvent("passed", member_id) for member_id in passing_ids]


def list_defeated_foes(fight: Fight) -> list[Foe]:
    """Return the foes that are slain, helpless or have fled."""
    return [foe for foe in fight.foes if not foe.able]


def is_won(fight: Fight) -> bool:
    """Return whether every foe is at 0 hit points, or is gone with no time set for its return."""
    return all(not foe.hp or any(effect.gone and not effect.left for effect in foe.effects) for foe in fight.foes)


def calculate_fight_xp(fight: Fight) -> int:
    """Return the total XP of the defeated foes."""
    return sum(fight.get_monster(foe).xp for foe in list_defeated_foes(fight))


def end_fight(fight: Fight) -> list[FightEvent]:
    """End `fight`, discard its pending blasts, and return the events, the first of which holds the XP.

    The party loses effects that put it out of reach. Its others advance by one turn, however short the fight was.
    """
    fight.ended = True
    expiry_events = effects.clear_absence_effects(fight.party) + effects.advance_effects(fight.party, "turn")
    return [FightEvent("ended", amount=calculate_fight_xp(fight)), *_discard_blasts(fight), *expiry_events]
