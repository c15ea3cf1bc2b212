"""Look up the features of a character class at a level."""

from collections.abc import Mapping

from engine.abilities import Ability
from engine.models.sheet import Sheet
from engine.packs.schema.entries import CharacterClass
from engine.packs.schema.pack import Pack
from engine.packs.schema.values import SkillChance, get_clamped


class ClassLevel:
    """A character class at one level. A `level` of None means the first level of the class."""

    def __init__(self, character_class: CharacterClass, level: int | None) -> None:
        self.character_class, self.level = character_class, character_class.first_level if level is None else level
        self._row_index = character_class.get_level_index(self.level)

    @property
    def title(self) -> str:
        """The class name, followed by the level unless that is 0."""
        return f"{self.character_class.name} {self.level}" if self.level else self.character_class.name

    @property
    def attack_bonus(self) -> int:
        """The attack bonus at this level."""
        return get_clamped(self.character_class.attack, self._row_index)

    @property
    def saves(self) -> dict[str, int]:
        """The save ratings at this level, by save key."""
        return {key: get_clamped(column, self._row_index) for key, column in self.character_class.saves.items()}

    @property
    def skills(self) -> dict[str, SkillChance]:
        """The chance of each class skill that is available at this level, by name."""
        return {
            name: chance
            for name, column in self.character_class.skills.items()
            if (chance := get_clamped(column, self._row_index))
        }

    @property
    def spell_slots(self) -> list[int]:
        """The number of spell slots for each spell level, starting at level 1."""
        return [get_clamped(column, self._row_index) for column in self.character_class.slots]

    @property
    def required_xp(self) -> int:
        """The XP required to reach this level."""
        return get_clamped(self.character_class.xp, self._row_index)

    @property
    def hit_dice_count(self) -> int:
        """The number of hit dice at this level, which is at least 1."""
        return max(1, min(self.level, self.character_class.last_hit_die))

    @property
    def fixed_hp(self) -> int:
        """The total of the fixed hit points gained at levels after the last hit die."""
        return (
            max(0, min(self.level, self.character_class.max_level) - self.character_class.last_hit_die)
            * self.character_class.hp_after
        )

    @property
    def next_level(self) -> ClassLevel | None:
        """The next level of this class, or None at its maximum level."""
        return ClassLevel(self.character_class, self.level + 1) if self.level < self.character_class.max_level else None


def find_class_level(sheet: Sheet, pack: Pack) -> ClassLevel | None:
    """Return the class and level of `sheet`, or None if it has no class or `pack` lacks that class."""
    character_class = pack.class_index.find_entry(sheet.character_class) if sheet.character_class else None
    return ClassLevel(character_class, sheet.level) if character_class else None


def get_unmet_requirements(requirements: Mapping[Ability, int], scores: Mapping[Ability, int]) -> dict[Ability, int]:
    """Return the minimum scores in `requirements` that `scores` does not reach."""
    return {ability: min_score for ability, min_score in requirements.items() if scores.get(ability, 0) < min_score}


def list_eligible_classes(sheet: Sheet, pack: Pack) -> list[CharacterClass]:
    """Return the classes offered at character creation whose score requirements `sheet` meets."""
    return [
        character_class
        for character_class in pack.classes.values()
        if character_class.offered and not get_unmet_requirements(character_class.needs, sheet.scores)
    ]
