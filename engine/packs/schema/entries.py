"""The models of a pack's entries. docs/packs.md documents their TOML format."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, StrictBool, StrictInt, model_validator

from engine.abilities import Ability
from engine.errors import Refusal
from engine.packs.schema.values import (
    MAX_LEVEL,
    Bonus,
    ByLevel,
    ByModifier,
    Count,
    DiceNotation,
    Name,
    Names,
    OptionalChance,
    PackModel,
    ParsedPrice,
    Percent,
    Score,
    ShortText,
)
from engine.packs.sharing import Shared
from engine.text.normalization import truncate_text

MAX_XP = 100_000_000
MAX_SLOT_COUNT = 12  # per spell level


class NamedEntry(PackModel):
    """A pack entry that can be looked up by its name or an alias."""

    # equal to the entry's key, except that a save may be renamed
    name: Name
    aliases: Names = []


class SaveDefinition(NamedEntry):
    """A category of saving throw."""

    ability: Ability | None = None  # the ability whose modifier is added


class SkillDefinition(NamedEntry):
    """A skill. `everyone` is the chance of a character who has no rating of their own."""

    everyone: OptionalChance = None
    ability: Ability | None = None  # the ability whose modifier adjusts `everyone`


class ItemDefinition(NamedEntry):
    """An item of equipment, with its price and any weapon or armour statistics."""

    price: ParsedPrice
    lot: Annotated[Count, Field(ge=1)] = 1  # the quantity that `price` buys
    damage: DiceNotation | None = None
    missile: StrictBool = False
    slow: StrictBool = False
    two_handed: StrictBool = False
    armour: Annotated[StrictInt, Field(ge=0, le=20)] = 0  # points better than unarmoured
    shield: StrictBool = False
    move: Count | None = None
    used_up: StrictBool = False  # consumed on use


class Spell(NamedEntry):
    """A spell in one of a pack's spell lists."""

    level: Annotated[StrictInt, Field(ge=1, le=9)]
    summary: ShortText = ""  # what it does, in a line
    duration: ShortText = ""
    range: ShortText = ""
    dice: DiceNotation | None = None
    times: ByLevel[Annotated[StrictInt, Field(ge=1, le=20)]] = [1]  # by the caster's level
    does: Annotated[ShortText, AfterValidator(str.lower)] = (
        ""  # "healing" and "damage" are applied; anything else only says what the dice count
    )
    save: Name | None = None  # the save that halves the damage
    effect: Name | None = None  # the effect for the GM to apply to affected targets

    @property
    def can_change_hp(self) -> bool:
        """Return whether the spell rolls dice for damage or healing."""
        return bool(self.dice) and self.does in ("damage", "healing")


class XpBonus(PackModel):
    """A percentage adjustment to XP, for a character who has the minimum scores in `needs`."""

    percent: Percent
    needs: dict[Ability, Score]


class Backstab(PackModel):
    """A backstab's bonus to hit and its damage multiplier."""

    bonus: Bonus  # to hit
    times: Annotated[StrictInt, Field(ge=1, le=10)]  # the damage


class CharacterClass(NamedEntry):
    """A character class: its requirements, its progression by level and its permitted equipment."""

    summary: ShortText = ""  # what it does, in a few words
    offered: StrictBool = True  # whether a new character may choose this class
    needs: dict[Ability, Score] = {}
    prime: Ability | None = None
    xp_bonus: Shared[list[XpBonus]] = []  # overrides `prime`; the first that matches applies
    first_level: Literal[0, 1] = 1
    xp: Annotated[list[Annotated[StrictInt, Field(ge=0, le=MAX_XP)]], Field(min_length=1, max_length=MAX_LEVEL)]
    hit_die: Annotated[StrictInt, Field(ge=1, le=100)]
    last_hit_die: Annotated[StrictInt, Field(ge=1, le=MAX_LEVEL)] = MAX_LEVEL  # the last level that adds a hit die
    hp_after: Count = 0  # hit points per level after `last_hit_die`
    attack: ByLevel[Bonus] = [0]
    missile_bonus: Bonus = 0
    initiative: Bonus = 0  # for individual initiative
    backstab: Backstab | None = None
    # by rider, the monsters whose attacks do not inflict it on this class
    immune: Shared[dict[Name, Shared[Names]]] = {}
    saves: Shared[dict[Name, Shared[ByLevel[Score]]]] = {}
    skills: Shared[dict[Name, Shared[ByLevel[OptionalChance]]]] = {}
    spells: Name | None = None  # the name of one of the pack's spell lists
    slots: Annotated[
        list[ByLevel[Annotated[Count, Field(le=MAX_SLOT_COUNT)]]], Field(max_length=9)
    ] = []  # by spell level
    turns_undead: StrictBool = False
    armour: Names | None = None  # None: any
    weapons: Names | None = None
    barred: Names = []
    tools: Names = []

    @model_validator(mode="after")
    def _validate_progression(self) -> Self:
        """Raise `Refusal` unless `xp` rises strictly from 0, or if there are `slots` but no `spells`."""
        if self.xp[0] != 0 or self.xp != sorted(set(self.xp)):
            raise Refusal(
                t"Its `xp` should start at 0 and rise with each level, and is {truncate_text(str(self.xp), 100)}."
            )
        if self.slots and not self.spells:
            raise Refusal(t"It has `slots`, so it needs `spells`: the name of a list.")
        return self

    @property
    def max_level(self) -> int:
        """Return the highest level that `xp` has a threshold for, counting from `first_level`."""
        return self.first_level + len(self.xp) - 1

    def get_level_index(self, level: int) -> int:
        """Return the index of `level` in this class's per-level lists."""
        return level - self.first_level

    def can_use_item(self, item: ItemDefinition) -> bool:
        """Return whether `item` is not barred and, if it is armour or a weapon, is permitted to this class."""
        allowed_names = self.armour if item.armour else self.weapons if item.damage else None
        return item.name not in self.barred and (allowed_names is None or item.name in allowed_names)


class CharacterStartRules(PackModel):
    """The dice for a new character's scores and money, and the items that **Starting kit** buys."""

    scores: DiceNotation = "3d6"  # for each ability
    purse: DiceNotation | None = None
    weapon: Names = []  # in order of preference
    kit: list[Names] = []  # each step buys the first that is allowed and affordable


class CurrencyRules(PackModel):
    """A game's coins, with their relative values and aliases."""

    coins: Annotated[
        dict[Annotated[str, Field(pattern="^[a-z]{1,10}$")], Annotated[Count, Field(ge=1)]], Field(min_length=1)
    ]
    aliases: dict[Name, str] = {}
    main: str  # the coin of a new purse, and that is worth 1 XP
    change: list[str] = []  # the coins that change comes in, if not all


class ExperienceRules(PackModel):
    """The XP adjustment for each prime requisite modifier, and a retainer's share."""

    by_prime: ByModifier[Percent] = [0] * 7
    retainer_percent: Annotated[Percent, Field(ge=0)] = 100  # of a full share of XP or coin


class RetainerRules(PackModel):
    """The maximum number of retainers and their loyalty, by the employer's CHA modifier."""

    most: ByModifier[Count]  # by their employer's CHA
    loyalty: ByModifier[Count]


class TurningRules(PackModel):
    """The dice and the table for turning undead."""

    dice: DiceNotation
    affected: DiceNotation  # hit dice
    hit_dice: Names  # the columns
    # a target number; or T (turned), D (destroyed) or - (no chance)
    needed: ByLevel[list[StrictInt | Literal["T", "D", "-"]]]

    @model_validator(mode="after")
    def _validate_row_lengths(self) -> Self:
        """Raise `Refusal` unless each row of `needed` has one value for each column in `hit_dice`."""
        for row_number, row in enumerate(self.needed, 1):
            if len(row) != len(self.hit_dice):
                raise Refusal(
                    t"Each row of `needed` should have {len(self.hit_dice)} values, as `hit_dice` has. "
                    t"Row {row_number} has {len(row)}."
                )
        return self
