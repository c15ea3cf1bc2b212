"""The model of a game pack, and the validation of references between its sections."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from engine.errors import Refusal
from engine.packs.schema.combat import FightRules
from engine.packs.schema.entries import (
    CharacterClass,
    CharacterStartRules,
    CurrencyRules,
    ExperienceRules,
    ItemDefinition,
    RetainerRules,
    SaveDefinition,
    SkillDefinition,
    Spell,
    TurningRules,
)
from engine.packs.schema.exploration import DelveRules
from engine.packs.schema.monsters import Monster, MonsterRules
from engine.packs.schema.name_index import NameIndex, make_lookup_key
from engine.packs.schema.treasure import TreasureRules
from engine.packs.schema.values import Count, DiceNotation, Name, PackModel, Price
from engine.packs.sharing import Shared, ValidationMemo
from engine.text.normalization import format_suggestion, quote_input

MAX_CLASS_COUNT = 25  # a button for each has to fit in one message
MAX_SAVE_COUNT = 10
type Section[T] = Shared[Annotated[dict[Name, Shared[T]], Field(max_length=1000)]]
_INDEX_BY_SECTION = {
    "classes": "class_index",
    "skills": "skill_index",
    "equipment": "item_index",
    "monsters": "monster_index",
    "spells": "spell_indexes",
}
CrossReference = tuple[str, Iterable[str], Collection[str], str]
"""A key path, the names that it refers to, the names that are valid, and the section that defines those."""


class Pack(PackModel):
    """The rules data of one game. Packs are compared and hashed by identity."""

    name: Name
    armour_style: Literal["descending", "ascending"] = "descending"
    move: Count | None = None  # with no armour
    day_of_rest: DiceNotation | None = None  # hit points healed
    saves: Shared[Annotated[dict[Name, Shared[SaveDefinition]], Field(max_length=MAX_SAVE_COUNT)]] = {}
    skills: Section[SkillDefinition] = {}
    classes: Shared[Annotated[dict[Name, Shared[CharacterClass]], Field(max_length=MAX_CLASS_COUNT)]] = {}
    money: Shared[CurrencyRules] = CurrencyRules(coins={"gp": 1}, main="gp")
    equipment: Section[ItemDefinition] = {}
    start: Shared[CharacterStartRules] = CharacterStartRules()
    experience: Shared[ExperienceRules] = ExperienceRules()
    retainers: Shared[RetainerRules | None] = None
    spells: Section[Section[Spell]] = {}
    turning: Shared[TurningRules | None] = None
    fights: Shared[FightRules] = FightRules()
    monster_rules: Shared[MonsterRules] = MonsterRules()
    monsters: Section[Monster] = {}
    treasure: Shared[TreasureRules] = TreasureRules()
    delve: Shared[DelveRules] = DelveRules()

    # A pack is part of the key of several caches, and is far too large to compare.
    __hash__ = object.__hash__

    def __eq__(self, other: object) -> bool:
        return self is other

    @cached_property
    def class_index(self) -> NameIndex[CharacterClass]:
        """Return the index of classes by name and alias."""
        return NameIndex(self.classes.values())

    @cached_property
    def skill_index(self) -> NameIndex[SkillDefinition]:
        """Return the index of skills by name and alias."""
        return NameIndex(self.skills.values())

    @cached_property
    def item_index(self) -> NameIndex[ItemDefinition]:
        """Return the index of equipment by name and alias."""
        return NameIndex(self.equipment.values())

    @cached_property
    def monster_index(self) -> NameIndex[Monster]:
        """Return the index of monsters by name and alias."""
        return NameIndex(self.monsters.values())

    @cached_property
    def spell_indexes(self) -> dict[str, NameIndex[Spell]]:
        """Return an index of spells for each spell list, keyed by the list's name."""
        return {name: NameIndex(spells.values()) for name, spells in self.spells.items()}

    @cached_property
    def _save_keys(self) -> dict[str, str]:
        """Return each save's key by lookup key. Sheets store a save under its key, so a pack can safely rename it."""
        return {
            make_lookup_key(name): key for key, save in self.saves.items() for name in (key, *save.aliases, save.name)
        }

    def share_indexes(self, base: Pack) -> None:
        """Reuse the index of each section that this pack inherits unchanged from `base`."""
        for section, index in _INDEX_BY_SECTION.items():
            if getattr(self, section) is getattr(base, section):
                vars(self)[index] = getattr(base, index)

    def find_save_key(self, name: str) -> str | None:
        """Return the key of the save called `name`, or None if it is unknown or ambiguous.

        `name` may join several names of one save, as in "death ray or poison".
        """
        if key := self._save_keys.get(make_lookup_key(name)):
            return key
        keys = {
            self._save_keys.get(make_lookup_key(part)) for part in re.split(r"[,/&]| or | and ", name) if part.strip()
        }
        return keys.pop() if len(keys) == 1 else None

    def convert_to_base_units(self, price: Price) -> int:
        """Return the value of `price` in units of the coin that is worth 1."""
        return price.amount * self.money.coins[price.coin]

    @field_validator("monsters", mode="before")
    @classmethod
    def _fill_monster_defaults(cls, monsters: Any, info: ValidationInfo) -> Any:
        """Return the raw `monsters` with omitted statistics derived, reusing the base pack's equal results."""
        if not isinstance(monsters, dict):
            return monsters
        rules, classes = info.data.get("monster_rules", MonsterRules()), info.data.get("classes", {})
        memo, class_index = info.context or ValidationMemo(), NameIndex(classes.values())
        completed = {
            key: memo.intern_expansion(entry, rules.fill_defaults(entry, class_index))
            if isinstance(entry, dict)
            else entry
            for key, entry in monsters.items()
        }
        return memo.intern_expansion(monsters, completed)

    @model_validator(mode="after")
    def _validate_references(self) -> Self:
        """Raise `Refusal` if a section refers to a name that the pack does not define.

        Also raise it if two saves share a name, no coin for change is worth 1, or a treasure amount is too large.
        """
        for key_path, names, valid_names, section in self._iter_references():
            for name in names:
                if name not in valid_names:
                    hint = format_suggestion(name, valid_names, t"Add it under `{section}`.")
                    raise Refusal(t"`{key_path}` names {quote_input(name)}, which the pack does not have. {hint}")
        if len({make_lookup_key(save.name) for save in self.saves.values()}) < len(self.saves):
            [(name, _)] = Counter(make_lookup_key(save.name) for save in self.saves.values()).most_common(1)
            keys = [key for key, save in self.saves.items() if make_lookup_key(save.name) == name]
            raise Refusal(t"Two of the `saves` have the same `name`: `{keys[0]}` and `{keys[1]}`.")
        if 1 not in [self.money.coins[coin] for coin in self.money.change or self.money.coins]:
            raise Refusal(t"`money` needs a coin that is worth 1, and in `change`, or it could not make change.")
        self.treasure.validate_amounts()
        return self

    def _iter_references(self) -> Iterator[CrossReference]:
        """Yield a `CrossReference` for each key whose values must be names that the pack defines."""
        money, item_names = self.money, dict.fromkeys(item.name for item in self.equipment.values())
        yield "money", [money.main, *money.change, *money.aliases.values()], money.coins, "money.coins"
        yield (
            "start",
            [*self.start.weapon, *(name for step in self.start.kit for name in step)],
            item_names,
            "equipment",
        )
        for key, item in self.equipment.items():
            yield f"equipment.{key}.price", [item.price.coin], money.coins, "money.coins"
        for key, character_class in self.classes.items():
            yield f"classes.{key}.saves", character_class.saves, self.saves, "saves"
            yield f"classes.{key}.skills", character_class.skills, self.skills, "skills"
            yield f"classes.{key}.spells", filter(None, [character_class.spells]), self.spells, "spells"
            for field in ("armour", "weapons", "barred", "tools"):
                yield f"classes.{key}.{field}", getattr(character_class, field) or (), item_names, "equipment"
        for key, spells in self.spells.items():
            yield f"spells.{key}", [spell.save for spell in spells.values() if spell.save], self.saves, "saves"
        treasure = self.treasure
        for key, magic_kinds in treasure.any_of.items():
            yield f"treasure.any_of.{key}", magic_kinds, treasure.magic, "treasure.magic"
        treasure_names = {*money.coins, *treasure.valuables, *treasure.magic, *treasure.any_of}
        for key, part in treasure.iter_parts():
            yield f"treasure.types.{key}", [part.treasure_name], treasure_names, "treasure"
        rules = self.monster_rules
        yield "monster_rules.saves", rules.saves, self.saves, "saves"
        for key, rider in rules.riders.items():
            yield f"monster_rules.riders.{key}.save", [rider.save], self.saves, "saves"
        for key, monster in self.monsters.items():
            yield f"monsters.{key}.saves", monster.saves, self.saves, "saves"
