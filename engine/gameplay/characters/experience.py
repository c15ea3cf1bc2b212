"""Divide experience among characters, and advance their levels."""

from collections.abc import Sequence
from typing import NamedTuple

from engine.abilities import Ability
from engine.dice.source import RollCallback
from engine.errors import Refusal
from engine.gameplay.characters import stats
from engine.gameplay.characters.classes import ClassLevel, find_class_level, get_unmet_requirements
from engine.gameplay.characters.creation import roll_hit_points
from engine.models.sheet import Sheet
from engine.packs.schema.entries import MAX_XP, CharacterClass
from engine.packs.schema.pack import Pack
from engine.rules import ladder
from engine.rules.stats import format_rating


class XpShare(NamedTuple):
    """One character's share of an XP award."""

    xp: int
    bonus_percent: int  # from ability scores
    uncapped_xp: int  # exceeds `xp` if the award would have given a second level


class AbilityXpBonus(NamedTuple):
    """The percentage that a character's ability scores add to XP awards."""

    percent: int
    abilities: list[Ability]  # that determine `percent`


class StatChange(NamedTuple):
    """A stat's formatted value before and after a level gain."""

    name: str
    before: str
    after: str


def get_xp(sheet: Sheet, pack: Pack) -> int:
    """Return the XP on `sheet`. If it records none, return the XP that its level requires."""
    class_level = find_class_level(sheet, pack)
    return sheet.xp if sheet.xp is not None else class_level.required_xp if class_level else 0


def get_xp_bonus_percent(sheet: Sheet, pack: Pack) -> int:
    """Return the XP bonus of `sheet` as a percentage, or 0 if it has no class."""
    class_level = find_class_level(sheet, pack)
    return calculate_xp_bonus(class_level.character_class, sheet, pack).percent if class_level else 0


def calculate_xp_bonus(character_class: CharacterClass, sheet: Sheet, pack: Pack) -> AbilityXpBonus:
    """Return the XP bonus that the scores on `sheet` would give as a `character_class`."""
    if character_class.prime and not character_class.xp_bonus:
        return AbilityXpBonus(
            pack.experience.by_prime[ladder.get_modifier_index(sheet.scores.get(character_class.prime, 10))],
            [character_class.prime],
        )
    qualifying_bonuses = (
        AbilityXpBonus(tier.percent, list(tier.needs))
        for tier in character_class.xp_bonus
        if not get_unmet_requirements(tier.needs, sheet.scores)
    )
    return next(qualifying_bonuses, AbilityXpBonus(0, []))


def get_share_weight(sheet: Sheet, pack: Pack) -> int:
    """Return the share of XP or coins that `sheet` receives, as a percentage of a full share."""
    return pack.experience.retainer_percent if sheet.retainer else 100


def divide_xp(total_xp: int, sheets: Sequence[Sheet], pack: Pack) -> list[XpShare]:
    """Divide `total_xp` equally among `sheets`, then apply each one's share weight, bonus and level cap."""
    xp_shares = []
    for sheet in sheets:
        bonus_percent = get_xp_bonus_percent(sheet, pack)
        uncapped_xp = total_xp * get_share_weight(sheet, pack) * (100 + bonus_percent) // (len(sheets) * 100 * 100)
        xp = clamp_xp_award(sheet, uncapped_xp, pack)
        xp_shares.append(XpShare(xp, bonus_percent, uncapped_xp))
    return xp_shares


def clamp_xp_award(sheet: Sheet, awarded_xp: int, pack: Pack) -> int:
    """Return `awarded_xp`, capped so that one award never gives two levels.

    A level that is earned but not yet taken counts as reached.
    """
    current_xp, reached_level = get_xp(sheet, pack), find_class_level(sheet, pack)
    while reached_level and reached_level.next_level and reached_level.next_level.required_xp <= current_xp:
        reached_level = reached_level.next_level
    level_after_next = reached_level and reached_level.next_level and reached_level.next_level.next_level
    return min(awarded_xp, (level_after_next.required_xp - 1 if level_after_next else MAX_XP) - current_xp)


def can_level_up(sheet: Sheet, pack: Pack) -> bool:
    """Return whether the character is alive and has the XP for its next level."""
    class_level = find_class_level(sheet, pack)
    return bool(
        class_level
        and class_level.next_level
        and class_level.next_level.required_xp <= get_xp(sheet, pack)
        and not sheet.dead
    )


def advance_level(sheet: Sheet, pack: Pack, roll: RollCallback) -> Sheet:
    """Return `sheet` one level higher, with its new hit points. Raise `Refusal` unless it can level up."""
    old_level = find_class_level(sheet, pack)
    if not (old_level and old_level.next_level and can_level_up(sheet, pack)):
        raise Refusal(t"{sheet.name} does not have the XP for another level.")
    new_level = old_level.next_level
    sheet = sheet.replace_fields(level=new_level.level)
    if sheet.hp is None or sheet.max_hp is None:
        return sheet
    gained_hp = new_level.fixed_hp - old_level.fixed_hp
    if new_level.hit_dice_count > old_level.hit_dice_count:
        gained_hp += roll_hit_points(sheet, 1, new_level.character_class.hit_die, roll)
    return sheet.replace_fields(hp=sheet.hp + gained_hp, max_hp=sheet.max_hp + gained_hp)


def _format_class_stats(class_level: ClassLevel, pack: Pack) -> dict[str, str]:
    """Return the attack bonus, saves and skills of `class_level`, formatted, by name."""
    return {
        "attack": f"{class_level.attack_bonus:+}",
        **{f"{pack.saves[key].name} save": str(rating) for key, rating in class_level.saves.items()},
        **{name: format_rating(*chance) for name, chance in class_level.skills.items()},
    }


def _format_overridden_stats(sheet: Sheet, pack: Pack) -> dict[str, str]:
    """Return the class stats that `sheet` overrides, formatted, by name.

    Only skills rated as a chance count: one that is rolled on an ability is a house rule, and no level changes it.
    """
    skills = stats.map_skill_overrides(sheet, pack)
    return {
        **({} if sheet.attack is None else {"attack": f"{sheet.attack:+}"}),
        **{f"{pack.saves[key].name} save": str(rating) for key, rating in sheet.saves.items() if key in pack.saves},
        **{
            name: sheet_skill.rating
            for name, sheet_skill in skills.items()
            if sheet_skill.kind in ("x-in-6", "percentage")
        },
    }


def list_level_changes(sheet: Sheet, pack: Pack) -> tuple[list[StatChange], list[StatChange]]:
    """Return the stats that the current level changed, and those it would have changed but for overrides."""
    class_level = find_class_level(sheet, pack)
    if not class_level:
        return [], []
    previous_stats, overrides = (
        _format_class_stats(ClassLevel(class_level.character_class, class_level.level - 1), pack),
        _format_overridden_stats(sheet, pack),
    )
    changed_stats = {
        name: value
        for name, value in _format_class_stats(class_level, pack).items()
        if value != previous_stats.get(name)
    }
    return (
        [
            StatChange(name, previous_stats.get(name, "none"), value)
            for name, value in changed_stats.items()
            if name not in overrides
        ],
        [
            StatChange(name, overrides[name], value)
            for name, value in changed_stats.items()
            if overrides.get(name, value) != value
        ],
    )


def remove_stat_overrides(sheet: Sheet, pack: Pack) -> Sheet:
    """Return `sheet` without the overrides of stats that its current level would have changed."""
    names = {change.name for change in list_level_changes(sheet, pack)[1]}
    save_keys = {key for key, save in pack.saves.items() if f"{save.name} save" in names}
    overridden_skills = [skill for name, skill in stats.map_skill_overrides(sheet, pack).items() if name in names]
    return sheet.replace_fields(
        attack=None if "attack" in names else sheet.attack,
        saves={key: rating for key, rating in sheet.saves.items() if key not in save_keys},
        skills=tuple(skill for skill in sheet.skills if skill not in overridden_skills),
    )
