"""A character sheet, and the registry of its fields. Only the name is required.

The annotations validate only types, because stored sheets are loaded through them. `from_input` and `replace_fields`
enforce the limits.
"""

from collections.abc import Container, Mapping
from dataclasses import replace
from itertools import chain, count
from typing import Annotated, Any, Self

from pydantic import Field

from engine.abilities import Ability
from engine.dice.parser import AbilityModifiers
from engine.errors import Refusal
from engine.models.base import ValidatedModel
from engine.models.fields import Armour, CurrentHp, FlagField, MaxHp, Notes, Number, Scores, SheetField, Text
from engine.models.inventory import (
    MAX_INVENTORY_SIZE,
    MAX_SAVED_ROLL_COUNT,
    MAX_SKILL_COUNT,
    MAX_WEAPON_COUNT,
    InventoryItem,
    SavedRoll,
    Skill,
    Weapon,
)
from engine.models.list_fields import Coins, Gear, Items, Saves, Spells
from engine.packs.schema.entries import MAX_XP
from engine.packs.schema.values import MAX_LEVEL, MAX_NAME_LENGTH
from engine.rules import ladder
from engine.rules.armour import MAX_ARMOUR, MIN_ARMOUR
from engine.rules.health import MAX_HIT_POINTS
from engine.rules.request_options import MAX_BONUS
from engine.text.normalization import normalize_name

MAX_NOTES_LENGTH = 1000
HP_LABEL_PATTERN, AC_LABEL_PATTERN = "(?:hp|hit ?points|hits)", "(?:ac|armou?r ?class)"

_CURRENT_HP_PATTERN = rf"(?:cur(?:rent)? ?)?{HP_LABEL_PATTERN}|{HP_LABEL_PATTERN} (?:cur(?:rent)?|now)"
_MAX_HP_PATTERN = rf"max(?:imum)? ?{HP_LABEL_PATTERN}|{HP_LABEL_PATTERN} ?max(?:imum)?"
_EXAMPLE_SKILL = Skill(name="stealth", kind="trained", value=2, ability="dex")
_EXAMPLE_WEAPON = Weapon(name="sling", damage="1d4", missile=True, to_hit=1)
_EXAMPLE_ROLL = SavedRoll(name="sneak", dice="2d6+dex")
_EXAMPLE_GEAR = (InventoryItem(name="Lucky stone", count=6), InventoryItem(name="Cloak", worn=True))
_GEAR_LABEL_PATTERN = "equipment|inventory|possessions"
_PREPARED_WORD_PATTERN = "(?:prepared|memori[sz]ed)"
_PREPARED_LABEL_PATTERN = f"spells {_PREPARED_WORD_PATTERN}|{_PREPARED_WORD_PATTERN}(?: spells)?|spells"


class Sheet(ValidatedModel):
    """A character sheet. It is stored by field name: add fields, but never rename them."""

    name: Annotated[str, Text("Name", r"(?:character|char|pc)(?: ?name)?|names", example="Maud")]
    character_class: Annotated[str | None, Text("Class", r"character ?class", example="Thief")] = Field(
        None, alias="class"
    )
    level: Annotated[int | None, Number("Level", "lvl|lv", high=MAX_LEVEL, example=4)] = None
    scores: Annotated[dict[Ability, int], Scores("Scores", is_reserved=False, example={"dex": 16})] = Field({})
    hp: Annotated[int | None, CurrentHp("HP", _CURRENT_HP_PATTERN, high=MAX_HIT_POINTS, example=9)] = None
    max_hp: Annotated[
        int | None, MaxHp("Max HP", _MAX_HP_PATTERN, high=MAX_HIT_POINTS, is_reserved=False, example=14)
    ] = None
    armour: Annotated[int | None, Armour("AC", AC_LABEL_PATTERN, low=MIN_ARMOUR, high=MAX_ARMOUR, example=4)] = None
    attack: Annotated[
        int | None,
        Number(
            "Attack",
            "(?:base )?attack ?bonus|b?ab|to[- ]hit",
            low=-MAX_BONUS,
            high=MAX_BONUS,
            is_reserved=False,
            example=1,
        ),
    ] = None
    saves: Annotated[dict[str, int], Saves("Saves", is_reserved=False, example={"death": 9})] = Field({})
    skills: Annotated[tuple[Skill, ...], Items("Skills", max_count=MAX_SKILL_COUNT, example=(_EXAMPLE_SKILL,))] = ()
    weapons: Annotated[
        tuple[Weapon, ...], Items("Weapons", "weapon", max_count=MAX_WEAPON_COUNT, example=(_EXAMPLE_WEAPON,))
    ] = ()
    rolls: Annotated[
        tuple[SavedRoll, ...], Items("Rolls", "saved rolls?", max_count=MAX_SAVED_ROLL_COUNT, example=(_EXAMPLE_ROLL,))
    ] = ()
    xp: Annotated[
        int | None, Number("XP", "exp|experience(?: points)?", high=MAX_XP, is_skippable=True, example=2400)
    ] = None
    coins: Annotated[dict[str, int], Coins("Coins", "money|cash|purse|wealth", example={"gp": 120})] = Field({})
    gear: Annotated[
        tuple[InventoryItem, ...],
        Gear(
            "Gear",
            _GEAR_LABEL_PATTERN,
            max_count=MAX_INVENTORY_SIZE,
            plural="things",
            is_skippable=True,
            example=_EXAMPLE_GEAR,
        ),
    ] = ()
    prepared: Annotated[
        tuple[str, ...], Spells("Prepared", _PREPARED_LABEL_PATTERN, example=("Glow", "Ward", "Glow"))
    ] = ()
    cast: Annotated[tuple[str, ...], Spells("Cast", "spells cast", example=("Ward",))] = ()  # since the last rest
    retainer: Annotated[bool, FlagField("Retainer", is_skippable=True)] = False
    dead: Annotated[bool, FlagField("Dead", is_skippable=True)] = False
    npc: Annotated[bool, FlagField("NPC", "is ?npc")] = False
    notes: Annotated[
        str, Notes("Notes", "note", max_length=MAX_NOTES_LENGTH, is_reserved=False, example="In debt.\nShy.")
    ] = ""

    def validate_rules(self) -> Self:
        """Return a copy with every non-default field normalized. Raise `Refusal` if one is invalid."""
        return self._validate_changes({key: field.default for key, field in SHEET_FIELDS.items()})

    def replace_fields(self, **fields: object) -> Self:
        """Return a copy with `fields` replaced. Raise `Refusal` if a new value is invalid.

        Only changed values are validated, so a sheet that the current rules would reject can still be played.
        """
        before = dict(self)
        return self.from_fields(before | fields)._validate_changes(before)

    def _validate_changes(self, before: Mapping[str, Any]) -> Self:
        """Return a copy in which each non-default field that differs from `before` is validated and normalized.

        Raise `Refusal` if one is invalid, if only one of `hp` and `max_hp` is set, or if `hp` exceeds `max_hp`.
        """
        normalized = {}
        for key, field in SHEET_FIELDS.items():
            value = getattr(self, key)
            if value != before[key] and value != field.default:
                normalized[key] = field.validate_value(value, before[key])
        if (self.hp is None) != (self.max_hp is None) or (self.hp or 0) > (self.max_hp or 0):
            raise Refusal(t"HP {self.hp}/{self.max_hp} does not work. Write the current and then the most: `hp 5/8`.")
        return self.model_copy(update=normalized)

    @property
    def pips(self) -> int:
        """The total training of the sheet's trained skills."""
        return sum(skill.value for skill in self.skills if skill.kind == "trained")

    @property
    def check_level(self) -> int:
        """The level to use in checks, which is 1 if the sheet has none."""
        return 1 if self.level is None else self.level

    @property
    def modifiers(self) -> AbilityModifiers:
        """The modifier of each ability that has a score."""
        return tuple((ability, ladder.get_modifier(score)) for ability, score in self.scores.items())


def _collect_sheet_fields() -> dict[str, SheetField]:
    """Return the `SheetField` annotations of `Sheet` by attribute name, with `key` and `default` set, notes last."""
    fields = [
        replace(annotation, key=key, default=None if field_info.is_required() else field_info.default)
        for key, field_info in Sheet.model_fields.items()
        for annotation in field_info.metadata
        if isinstance(annotation, SheetField)
    ]
    fields.sort(key=lambda field: isinstance(field, Notes))  # last, as they run to the end of the form
    return {field.key: field for field in fields}


SHEET_FIELDS = _collect_sheet_fields()
"""The field definitions by attribute name, in output order."""


def make_unique_name(name: str, taken_keys: Container[str]) -> str:
    """Return `name`, with the lowest number from 2 appended if its normalized form is in `taken_keys`."""
    numbered_names = (f"{name[: MAX_NAME_LENGTH - 4].rstrip()} {number}" for number in count(2))
    return next(candidate for candidate in chain([name], numbered_names) if normalize_name(candidate) not in taken_keys)
