"""The model of a monster, and the rules that derive its omitted statistics from its hit dice."""

import re
from contextlib import suppress
from functools import cached_property
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, StrictBool, StrictInt

from engine.errors import Refusal
from engine.packs.schema.entries import MAX_XP, CharacterClass, NamedEntry
from engine.packs.schema.monster_attacks import MAX_ATTACK_KIND_COUNT, MonsterAttack, parse_attack_routines
from engine.packs.schema.monster_dice import HitDice, ParsedHitDice, PlainDice, parse_hit_dice
from engine.packs.schema.name_index import NameIndex
from engine.packs.schema.values import Bonus, ByLevel, Count, Name, Names, PackModel, Score, ShortText, get_clamped
from engine.text.normalization import normalize_name, quote_input

Xp = Annotated[StrictInt, Field(ge=0, le=MAX_XP)]
Routine = Annotated[tuple[MonsterAttack, ...], Field(min_length=1, max_length=MAX_ATTACK_KIND_COUNT)]
Routines = Annotated[
    tuple[Routine, ...],
    Field(max_length=MAX_ATTACK_KIND_COUNT),
    BeforeValidator(lambda value: parse_attack_routines(value) if isinstance(value, str) else value),
]


class Monster(NamedEntry):
    """A monster's statistics. They are self-contained, so a stored fight survives a change of pack."""

    armour: Annotated[StrictInt, Field(ge=-3, le=25)]  # points better than unarmoured
    always_hit: StrictBool = False
    hit_dice: ParsedHitDice
    hp: PlainDice  # rolled for each monster, with a minimum of 1
    attack: Bonus
    attacks: Routines = ()  # alternative routines; it uses one per round
    saves: dict[Name, Score] = {}
    morale: Annotated[StrictInt, Field(ge=2, le=12)] | None = None
    xp: Xp = 0
    move: Count | None = None
    appearing: PlainDice | None = None
    in_lair: PlainDice | None = None
    treasure: ShortText = ""
    lair_treasure: ShortText = ""  # if it differs from `treasure`
    undead: StrictBool = False
    harmed_only_by: Names = []


class Rider(PackModel):
    """An additional effect of an attack, which a save resists."""

    save: Name
    aliases: Names = []
    halves: StrictBool = False  # no attack is rolled, and the save halves the damage
    effect: Name | None = None  # of a failed save
    lasts: PlainDice | None = None  # in turns. None: until someone ends it
    kills: StrictBool = False  # applies only in simulated fights; in play, the GM decides


class MonsterRules(PackModel):
    """The `monster_rules` section of a pack. Each list is indexed by hit dice, with 0 for less than one."""

    hit_die: Annotated[StrictInt, Field(ge=2, le=100)] = 8
    usual_damage: PlainDice = "1d6"  # where a stat line says only "by weapon", or an attacker lists none
    pack_size: Annotated[Count, Field(ge=1)] = 1  # how many share an attack that is `per pack`
    attack: ByLevel[Bonus] = [0]  # a plus counts as one more die
    saves: dict[Name, ByLevel[Score]] = {}
    xp: ByLevel[Xp] = [0]
    xp_with_plus: ByLevel[Xp] = [0]  # where the list stops short, a plus adds nothing
    asterisk: ByLevel[Xp] = [0]
    asterisk_with_plus: ByLevel[Xp] = [0]
    xp_after: Count = 0  # for each die past the end of `xp`, and again for each asterisk
    # by the mark that follows an AC, the only attacks that harm the monster
    armour_marks: Annotated[dict[Name, Names], Field(max_length=20)] = {}
    riders: Annotated[dict[Name, Rider], Field(max_length=100)] = {}

    @cached_property
    def rider_phrases(self) -> dict[str, list[str]]:
        """The normalized name and aliases of each rider, padded with spaces so that they match only whole words."""
        return {
            key: [f" {normalize_name(name)} " for name in (key, *rider.aliases)] for key, rider in self.riders.items()
        }

    def get_hp_notation(self, hit_dice: HitDice) -> str:
        """Return the dice notation for the hit points of a monster with `hit_dice`."""
        if hit_dice.number == 0:
            return f"1d{self.hit_die // 2}" if hit_dice.half else str(max(1, hit_dice.modifier))
        return f"{hit_dice.number}d{self.hit_die}{hit_dice.modifier:+}".removesuffix("+0")

    def get_attack_bonus(self, hit_dice: HitDice) -> int:
        """Return the attack bonus for `hit_dice`. A positive modifier counts as one more die."""
        return get_clamped(self.attack, hit_dice.number + (hit_dice.modifier > 0))

    def get_saves(self, level: int) -> dict[str, int]:
        """Return the target of each save, by key, for a monster with `level` hit dice."""
        return {key: get_clamped(targets, level) for key, targets in self.saves.items()}

    def calculate_xp(self, hit_dice: HitDice) -> int:
        """Return the XP value of a monster with `hit_dice`, including the bonus for each asterisk."""
        has_plus = hit_dice.modifier > 0 and 0 < hit_dice.level < len(self.xp_with_plus)
        base_xp = get_clamped(self.xp_with_plus if has_plus else self.xp, hit_dice.level)
        asterisk_xp = get_clamped(self.asterisk_with_plus if has_plus else self.asterisk, hit_dice.level)
        extra_dice_xp = max(0, hit_dice.level + 1 - len(self.xp)) * self.xp_after
        return base_xp + extra_dice_xp + hit_dice.asterisks * (asterisk_xp + extra_dice_xp)

    def match_riders(self, attack: MonsterAttack) -> dict[str, Rider]:
        """Return the pack's riders, by name, whose name or alias occurs in `attack.riders`. Each allows a save.

        If none does, match the name of the attack instead, such as `breath`.
        """
        for text in (" ".join(attack.riders), attack.name):
            padded_text = f" {' '.join(re.findall(r'[a-z0-9]+', normalize_name(text)))} "
            matched_riders = {
                name: rider
                for name, rider in self.riders.items()
                if any(phrase in padded_text for phrase in self.rider_phrases[name])
            }
            if matched_riders:
                return matched_riders
        return {}

    def fill_defaults(self, entry: dict[str, Any], classes: NameIndex[CharacterClass]) -> dict[str, Any]:
        """Return a copy of `entry` with omitted values derived from its hit dice and `save_as`.

        Raise `Refusal` if `save_as` is invalid. Other errors are left for validation to report.
        """
        entry = dict(entry)
        save_as = entry.pop("save_as", None)
        saves = None if save_as is None else self._resolve_save_as(str(save_as), classes, entry.get("name"))
        with suppress(Refusal):
            hit_dice = parse_hit_dice(entry.get("hit_dice"))
            entry = {
                "hp": self.get_hp_notation(hit_dice),
                "attack": self.get_attack_bonus(hit_dice),
                "xp": self.calculate_xp(hit_dice),
            } | entry
            if isinstance(explicit_saves := entry.get("saves", {}), dict):
                entry["saves"] = (self.get_saves(hit_dice.level) if saves is None else saves) | explicit_saves
        return entry

    def _resolve_save_as(self, text: str, classes: NameIndex[CharacterClass], monster_name: object) -> dict[str, int]:
        """Return the saves for `text`, which is hit dice or a class and a level. Raise `Refusal` if it is neither."""
        class_name, _, level = text.rpartition(" ")
        if re.fullmatch("[0-9]{1,2}", level):
            if not class_name:
                return self.get_saves(int(level))
            if character_class := classes.find_entry(class_name):
                return get_class_saves(character_class, int(level))
        raise Refusal(
            t"`{monster_name}.save_as` is {quote_input(text)}. It should be hit dice, or a class and a level."
        )


def get_class_saves(character_class: CharacterClass, level: int) -> dict[str, int]:
    """Return the target of each save, by key, for `character_class` at `level`."""
    return {
        key: get_clamped(targets, character_class.get_level_index(level))
        for key, targets in character_class.saves.items()
    }
