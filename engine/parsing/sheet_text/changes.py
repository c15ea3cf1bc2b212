"""What some text or a file says about one character, gathered before any of it is applied."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from engine.abilities import Ability
from engine.errors import Refusal
from engine.models.fields import FlagField, Notes, Text
from engine.models.inventory import (
    MAX_COIN_TYPE_COUNT,
    MAX_INVENTORY_SIZE,
    MAX_SAVED_ROLL_COUNT,
    MAX_SKILL_COUNT,
    MAX_SPELL_COUNT,
    MAX_WEAPON_COUNT,
    InventoryItem,
    SavedRoll,
    Skill,
    Weapon,
    validate_item_count,
)
from engine.models.sheet import SHEET_FIELDS, Sheet
from engine.models.vocabulary import SAVES
from engine.packs.schema.values import validate_name
from engine.parsing.sheet_text.removals import Removal, without
from engine.rules.stats import validate_score
from engine.text.normalization import collapse_whitespace, normalize_name, truncate_text

LONGEST_LEFT_OUT = 60


class ConflictingValuesError(Refusal):
    """A value is given twice, differently."""


class GivenThing(NamedTuple):
    """What is not said about it stays as it is on the sheet."""

    name: str
    count_given: int | None = None
    worn: bool | None = None

    def over(self, old: InventoryItem | None) -> InventoryItem:
        old = old or InventoryItem(name=self.name)
        worn = old.worn if self.worn is None else self.worn
        return InventoryItem(name=old.name, count=self.count_given or old.count, worn=worn)


@dataclass
class SheetPatch:
    """The values parsed for one character, collected before any is applied to a sheet."""

    fields: dict[str, Any] = field(default_factory=dict)
    scores: dict[Ability, int] = field(default_factory=dict)
    saves: dict[str, int] = field(default_factory=dict)
    skills: dict[str, Skill] = field(default_factory=dict)
    weapons: dict[str, Weapon] = field(default_factory=dict)
    rolls: dict[str, SavedRoll] = field(default_factory=dict)
    coins: dict[str, int] = field(default_factory=dict)  # 0 takes that coin away
    gear: dict[str, GivenThing] = field(default_factory=dict)
    spells: dict[str, list[str]] = field(default_factory=dict)  # by field
    removals: list[Removal] = field(default_factory=list)
    skipped_lines: list[str] = field(default_factory=list)
    line: int = field(default=0, compare=False)  # that is being read, if the text has lines
    _first_lines: dict[str, int] = field(default_factory=dict, compare=False)

    @property
    def has_stats(self) -> bool:
        numbers = [key for key in self.fields if not isinstance(SHEET_FIELDS[key], Text | Notes | FlagField)]
        return bool(numbers or self.scores or self.saves or self.skills or self.weapons or self.coins or self.gear)

    def set(self, name: str, value: object) -> None:
        self._once(self.fields, name, value, SHEET_FIELDS[name].word)

    def set_given(self, **fields: object) -> None:
        for name, value in fields.items():
            if value not in (None, ""):
                self.set(name, value)

    def set_score(self, ability: Ability, score: int) -> None:
        self._once(self.scores, ability, validate_score(score, f"{ability.upper()}: a score"), ability.upper())

    def set_save(self, save: str, rating: int) -> None:
        self._once(self.saves, save, validate_score(rating, "A save"), f"the {SAVES.get(save, save)} save")

    def add(self, item: Skill | Weapon) -> None:
        items, most = (self.skills, MAX_SKILL_COUNT) if isinstance(item, Skill) else (self.weapons, MAX_WEAPON_COUNT)
        if len(items) == most and normalize_name(item.name) not in items:
            raise Refusal(t"A sheet has at most {MAX_SKILL_COUNT} skills and {MAX_WEAPON_COUNT} weapons.")
        self._once(items, normalize_name(item.name), item, item.name)

    def add_roll(self, roll: SavedRoll) -> None:
        if len(self.rolls) == MAX_SAVED_ROLL_COUNT and normalize_name(roll.name) not in self.rolls:
            raise Refusal(t"A sheet has at most {MAX_SAVED_ROLL_COUNT} rolls.")
        self._once(self.rolls, normalize_name(roll.name), roll, roll.name)

    def set_coins(self, coin: str, count: int) -> None:
        if len(self.coins) == MAX_COIN_TYPE_COUNT and coin not in self.coins:
            raise Refusal(t"A sheet has at most {MAX_COIN_TYPE_COUNT} kinds of coin.")
        self._once(self.coins, validate_name(coin), count and validate_item_count(count, coin), coin)

    def add_coins(self, coin: str, count: int) -> None:
        if count:
            self.coins[coin] = validate_item_count(self.coins.get(coin, 0) + validate_item_count(count, coin), coin)

    def add_thing(self, thing: GivenThing) -> None:
        """Two entries of one name add up."""
        name, count, worn = validate_name(thing.name), thing.count_given, thing.worn
        if count is not None:
            validate_item_count(count, name)
        if first := self.gear.get(normalize_name(name)):
            name, worn = first.name, first.worn or worn
            count = validate_item_count((first.count_given or 1) + (count or 1), name)
        elif len(self.gear) == MAX_INVENTORY_SIZE:
            raise Refusal(t"A sheet has at most {MAX_INVENTORY_SIZE} things.")
        self.gear[normalize_name(name)] = GivenThing(name, count, worn)

    def add_spell(self, key: str, name: str, times: int = 1) -> None:
        spells = self.spells.get(key, [])
        if len(spells) + validate_item_count(times, name) > MAX_SPELL_COUNT:
            raise Refusal(t"A sheet has at most {MAX_SPELL_COUNT} spells {SHEET_FIELDS[key].word}.")
        self.spells[key] = spells + [validate_name(name)] * times

    def _once(self, values: dict[Any, Any], key: str, value: object, label: str) -> None:
        first = self._first_lines.setdefault(label, self.line)
        if values.setdefault(key, value) == value:
            return
        if first != self.line and first:
            who = f"Line {first} and line {self.line} give"
        else:
            who = f"Line {self.line} gives" if self.line else "That gives"
        raise ConflictingValuesError(t"{who} {label} twice, with different values. Keep the right one.")

    def record_skipped_line(self, text: str) -> None:
        """Record `text`, truncated, as input that was not parsed."""
        self.skipped_lines.append(truncate_text(collapse_whitespace(text), LONGEST_LEFT_OUT))

    def new_sheet(self, unless_named: str) -> Sheet:
        return self.applied_to(Sheet.from_input({"name": self.fields.get("name", unless_named)}))

    def applied_to(self, sheet: Sheet) -> Sheet:
        return sheet.replace_fields(**self.merged_with(sheet))

    def merged_with(self, sheet: Sheet) -> dict[str, Any]:
        """The values that these changes give to the sheet's fields."""
        for removal in self.removals:
            sheet = without(sheet, removal)
        fields = dict(self.fields)
        if "notes" in fields or any(normalize_name(removal.name) == "notes" for removal in self.removals):
            fields["notes"] = _with_note(sheet.notes, fields.get("notes", ""))
        if "hp" in fields:
            fields.setdefault("max_hp", max(fields["hp"], sheet.max_hp or 0))
        elif "max_hp" in fields:
            fields["hp"] = fields["max_hp"] if sheet.hp is None else min(sheet.hp, fields["max_hp"])
        skills = {normalize_name(skill.name): skill for skill in sheet.skills} | self.skills
        weapons = {normalize_name(weapon.name): weapon for weapon in sheet.weapons} | self.weapons
        rolls = {normalize_name(roll.name): roll for roll in sheet.rolls} | self.rolls
        gear = {normalize_name(thing.name): thing for thing in sheet.gear}
        gear |= {name: thing.over(gear.get(name)) for name, thing in self.gear.items()}
        return fields | {
            "rolls": tuple(rolls.values()),
            "coins": {coin: count for coin, count in (sheet.coins | self.coins).items() if count},
            "gear": tuple(gear.values()),
            "prepared": _with_spells(sheet.prepared, self.spells.get("prepared", [])),
            "cast": _with_spells(sheet.cast, self.spells.get("cast", [])),
            "scores": sheet.scores | self.scores,
            "saves": sheet.saves | self.saves,
            "skills": tuple(skills.values()),
            "weapons": tuple(weapons.values()),
        }


def _with_note(notes: str, note: str) -> str:
    """A new note goes under the old ones."""
    return notes if f"\n{note}\n" in f"\n{notes}\n" else f"{notes}\n{note}".strip()


def _with_spells(spells: tuple[str, ...], given: list[str]) -> tuple[str, ...]:
    """Naming a spell that is there already does not add it again."""
    unmatched, new = Counter(spells), []
    for name in given:
        unmatched[name] -= 1
        if unmatched[name] < 0:
            new.append(name)
    return (*spells, *new)
