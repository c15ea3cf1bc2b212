"""The named entries on a sheet: skills, weapons, saved rolls and inventory items."""

import re
from collections.abc import Callable
from typing import Literal, Self

from engine.abilities import ABILITIES, ABILITIES_BY_NAME, MAX_SCORE, MIN_SCORE, Ability
from engine.dice.parser import is_dice_like, parse_notation
from engine.errors import Refusal
from engine.models.base import ValidatedModel
from engine.models.vocabulary import MISSILE_NAMES
from engine.packs.schema.values import validate_name
from engine.rules.damage import parse_damage
from engine.rules.request_options import MAX_BONUS
from engine.rules.stats import TRAINING_BONUSES, TRAINING_WORDS, format_rating
from engine.text.normalization import collapse_whitespace, normalize_name, quote_input
from engine.text.patterns import MAX_ITEM_COUNT
from engine.text.quoting import quote

MAX_SKILL_COUNT = 30
MAX_WEAPON_COUNT = 10
MAX_WEAPON_ATTACK_COUNT = 20
MAX_SAVED_ROLL_COUNT = 20
MAX_SAVED_ROLL_LENGTH = 100
MAX_INVENTORY_SIZE = 60
MAX_COIN_TYPE_COUNT = 20
MAX_SPELL_COUNT = 120

SkillKind = Literal["trained", "score", "x-in-6", "percentage"]
EscapeFunction = Callable[[str], str]
"""Escapes user text for its destination: quoted in the edit form, Markdown-escaped in a message."""

_PLACEHOLDER_MODIFIERS = tuple((ability, 1) for ability in ABILITIES)
_SKILL_RANGES: dict[SkillKind, tuple[str, int, int]] = {
    "trained": ("Training", 0, max(TRAINING_BONUSES.values())),
    "score": ("A skill's score", MIN_SCORE, MAX_SCORE),
    "x-in-6": ("A chance in 6", 0, 6),
    "percentage": ("A percentage", 0, 200),
}


class Skill(ValidatedModel):
    """A skill on a sheet. `kind` determines the meaning of `value`."""

    name: str
    kind: SkillKind
    value: int
    ability: Ability | None = None

    def validate_rules(self) -> Self:
        """Return a copy with a normalized `name`.

        Raise `Refusal` if the length of `name` or the `value` for its `kind` is out of range, or unless `ability` is
        set exactly when `kind` is "trained".
        """
        name = validate_name(self.name)
        description, low, high = _SKILL_RANGES[self.kind]
        if not low <= self.value <= high:
            raise Refusal(t"{description} is {low} to {high}, and {name} has {self.value}.")
        if (self.kind == "trained") != bool(self.ability):
            raise Refusal(t"Training goes with an ability, as in `{name} dex expert`.")
        return self.model_copy(update={"name": name})

    @property
    def rating(self) -> str:
        """The skill's value as text, such as `DEX expert` or `40%`."""
        if self.ability:
            return f"{self.ability.upper()} {TRAINING_WORDS.get(self.value, 'untrained')}"
        return format_rating(self.kind, self.value)

    def format_entry(self, escape: EscapeFunction) -> str:
        """Return the skill in sheet-text syntax, with `escape` applied to its name."""
        return f"skill {escape(self.name)} {self.rating}"


class Weapon(ValidatedModel):
    """A weapon on a sheet."""

    name: str
    damage: str
    missile: bool = False
    to_hit: int = 0
    attacks: int = 1  # in a round

    def validate_rules(self) -> Self:
        """Return a copy with a normalized `name` and canonical `damage`.

        Raise `Refusal` if the length of `name`, `to_hit` or `attacks` is out of range, or `damage` is not one short
        roll.
        """
        name = validate_name(self.name)
        if abs(self.to_hit) > MAX_BONUS:
            raise Refusal(t"A bonus to hit is -{MAX_BONUS} to +{MAX_BONUS}, and {name} has {self.to_hit:+}.")
        if not 1 <= self.attacks <= MAX_WEAPON_ATTACK_COUNT:
            raise Refusal(t"A weapon has 1 to {MAX_WEAPON_ATTACK_COUNT} attacks, and {name} has {self.attacks}.")
        return self.model_copy(update={"name": name, "damage": parse_damage(self.damage)})

    @property
    def traits(self) -> str:
        """The text that follows the damage in sheet text. Each trait has a leading space."""
        traits = ""
        if self.missile:
            traits += " missile"
        elif MISSILE_NAMES.search(self.name):
            traits += " melee"
        if self.to_hit:
            traits += f" hit {self.to_hit:+}"
        if self.attacks != 1:
            traits += f" ({self.attacks} attacks)"
        return traits

    def format_entry(self, escape: EscapeFunction) -> str:
        """Return the weapon in sheet-text syntax, with its name escaped or quoted."""
        if re.fullmatch(r"\d+d\d+(?:[-+]\d+)?", self.damage):
            return f"weapon {escape(self.name)} {self.damage}{self.traits}"
        return f"weapon {quote(self.name)} {quote(self.damage)}{self.traits}"


class SavedRoll(ValidatedModel):
    """A dice expression saved on a sheet under a name."""

    name: str
    dice: str  # as entered, because its ability modifiers change with the scores

    def validate_rules(self) -> Self:
        """Return a copy with whitespace collapsed in `name` and `dice`.

        Raise `Refusal` if either is empty or too long, `name` could be parsed as notation, or `dice` is not one
        unlabelled roll.
        """
        name, dice = validate_name(self.name), collapse_whitespace(self.dice)
        if (
            is_dice_like(name)
            or normalize_name(name) in ABILITIES_BY_NAME
            or "#" in name
            or not re.search(r"[^\W\d]", name)
        ):
            raise Refusal(t"A roll cannot be called {quote_input(name)}: /roll would read that as dice.")
        if len(dice) > MAX_SAVED_ROLL_LENGTH:
            raise Refusal(
                t"A saved roll is at most {MAX_SAVED_ROLL_LENGTH} characters, "
                t"and {quote_input(name)} has {len(dice):,}."
            )
        expression, *extra_expressions = parse_notation(dice, _PLACEHOLDER_MODIFIERS, strict=True).expressions
        if extra_expressions or expression.label:
            raise Refusal(t"A saved roll is one roll with no label, such as `2d6+dex`, and not {quote_input(dice)}.")
        return self.model_copy(update={"name": name, "dice": dice})

    def format_entry(self, escape: EscapeFunction) -> str:
        """Return the saved roll in sheet-text syntax, with `escape` applied to its name."""
        is_plain = re.fullmatch(r"\d*d\d[a-z\d+-]*", self.dice)
        return f"roll {escape(self.name)} {self.dice if is_plain else quote(self.dice)}"


class InventoryItem(ValidatedModel):
    """A stack of identical items in a character's gear."""

    name: str
    count: int = 1
    worn: bool = False  # for a weapon, wielded

    def validate_rules(self) -> Self:
        """Return a copy with a normalized name. Raise `Refusal` if the name or count is invalid."""
        validate_item_count(self.count, self.name)
        return self.model_copy(update={"name": validate_name(self.name)})

    def format_entry(self, escape: EscapeFunction) -> str:
        """Return the item in sheet-text syntax, with `escape` applied to its name."""
        return escape(self.name) + (f" x{self.count}" if self.count != 1 else "") + (" (worn)" if self.worn else "")


def validate_item_count(count: int, name: str) -> int:
    """Return `count`. Raise `Refusal` unless a sheet can hold that many of `name`."""
    if not 1 <= count <= MAX_ITEM_COUNT:
        raise Refusal(t"A sheet holds 1 to {MAX_ITEM_COUNT:,} of {quote_input(name)}, not {quote_input(f'{count:,}')}.")
    return count
