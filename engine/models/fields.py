"""The field types of a sheet. Each defines how its value is labelled, parsed, validated and formatted.

A field is declared once, as an annotation on `Sheet`. A `Number`, `Text` or `FlagField` needs nothing more.
"""

import re
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass
from typing import Any, override

from engine.abilities import ABILITIES, ABILITIES_BY_NAME, ABILITY_PATTERN
from engine.errors import Refusal
from engine.models.base import ValidatedModel
from engine.models.inventory import EscapeFunction
from engine.packs.schema.pack import Pack
from engine.packs.schema.values import validate_name
from engine.rules.armour import format_armour
from engine.rules.armour_notation import parse_armour
from engine.rules.house_rules import HouseRules
from engine.rules.stats import validate_score
from engine.text.normalization import collapse_whitespace, normalize_name, quote_input

Cells = dict[str, str | int | None]
"""CSV cell values, by heading."""

DEFAULT_HOUSE_RULES = HouseRules()

TRUE_WORDS = ("yes", "y", "true", "1", "x")
_FALSE_WORDS = ("no", "n", "false", "0")


@dataclass(frozen=True)
class SheetField:
    """The base class of the annotations that describe `Sheet`'s fields."""

    label: str  # its heading in our CSV
    aliases: str = ""  # a pattern for its other labels, in lower case
    _: KW_ONLY
    example: object = None  # a value for the test that round-trips every field through every format
    is_reserved: bool = True  # whether its label ends an unquoted name: `name Bree hp 4`
    is_skippable: bool = False  # whether an import skips an invalid value, instead of failing
    key: str = ""  # this and the default are filled in from the model
    default: object = None

    @property
    def names(self) -> str:
        """Return a pattern that matches the label and its aliases."""
        label = re.escape(self.label.lower())
        return f"(?:{self.aliases}|{label})" if self.aliases else label

    @property
    def word(self) -> str:
        """Return the label as it appears inside a sentence: "level", "max HP", "AC"."""
        return " ".join(word if word.isupper() else word.lower() for word in self.label.split())

    def match_column(self, heading: str) -> str | None:
        """Return the lower-case label of this field's column that the normalized `heading` names, or None."""
        return self.label.lower() if re.fullmatch(self.names, heading) else None

    def parse_value(self, text: str) -> object:
        """Parse `text`, from a cell or after the label. Types with their own notation are parsed by their clauses."""
        raise NotImplementedError

    def validate_value(self, value: Any, previous: Any) -> object:
        """Return `value` normalized, or raise `Refusal`. Parts that are also in `previous` are not validated again."""
        return value

    def format_lines(
        self, sheet: ValidatedModel, escape: EscapeFunction, house_rules: HouseRules = DEFAULT_HOUSE_RULES
    ) -> list[str]:
        """Return the field's lines for the edit form and for display, or none if it has its default value."""
        value = getattr(sheet, self.key)
        return [] if value == self.default else [self.format_value(value, escape)]

    def format_values(self, sheet: ValidatedModel, house_rules: HouseRules) -> list[str]:
        """Return the field's values as separate strings, for reporting what has changed."""
        return "\n".join(self.format_lines(sheet, str, house_rules)).splitlines()

    def requires_quotes(self, name: str, pack: Pack) -> bool:
        """Return whether the edit form would parse `name`, without quotes, as a different name."""
        return False

    def format_value(self, value: Any, escape: EscapeFunction) -> str:
        """Return `value` with its label. `escape` is applied to each name in it."""
        return f"{self.word} {value}"

    def format_cells(self, value: Any, escape: EscapeFunction) -> Cells:
        """Return the CSV cells for `value`, by heading."""
        return {self.label: None if value == self.default else value}


@dataclass(frozen=True, kw_only=True)
class Number(SheetField):
    """An integer from `low` to `high`, inclusive."""

    low: int = 0
    high: int

    @override
    def parse_value(self, text: str) -> int:
        """Parse `text` as an integer, ignoring commas. The range is not checked."""
        return int(text.replace(",", ""))

    @override
    def validate_value(self, value: int, previous: object) -> int:
        """Return `value`. Raise `Refusal` unless it is from `low` to `high`."""
        if not self.low <= value <= self.high:
            raise Refusal(t"{self.label} is {self.low:,} to {self.high:,}, not {quote_input(str(value))}.")
        return value

    @override
    def format_value(self, value: int, escape: EscapeFunction) -> str:
        """Return `value` after its label, with an explicit sign if the field can be negative."""
        return f"{self.word} {value:+}" if self.low < 0 else f"{self.word} {value}"


class CurrentHp(Number):
    """Current hit points, formatted together with the maximum."""

    @override
    def format_lines(
        self, sheet: Any, escape: EscapeFunction, house_rules: HouseRules = DEFAULT_HOUSE_RULES
    ) -> list[str]:
        """Return one line such as `HP 5/8`, or none if `sheet` has no hit points."""
        return [] if sheet.hp is None else [f"HP {sheet.hp}/{sheet.max_hp}"]


class MaxHp(Number):
    """Maximum hit points, which `CurrentHp` formats."""

    @override
    def format_lines(
        self, sheet: ValidatedModel, escape: EscapeFunction, house_rules: HouseRules = DEFAULT_HOUSE_RULES
    ) -> list[str]:
        """Return no lines, because `CurrentHp` formats the maximum."""
        return []  # it is on the line for HP


@dataclass(frozen=True, kw_only=True)
class Armour(SheetField):
    """Armour as points better than unarmoured, which is not the AC that the user enters."""

    low: int
    high: int

    @override
    def validate_value(self, value: int, previous: object) -> int:
        """Return `value`. Raise `Refusal` unless it is from `low` to `high` points."""
        if not self.low <= value <= self.high:
            raise Refusal(t"Armour is {self.low} to {self.high} points, not {quote_input(str(value))}.")
        return value

    @override
    def format_lines(
        self, sheet: ValidatedModel, escape: EscapeFunction, house_rules: HouseRules = DEFAULT_HOUSE_RULES
    ) -> list[str]:
        """Return any AC in the style of `house_rules`, written `AAC` if `AC` would parse to a different value."""
        armour = getattr(sheet, self.key)
        if armour is None:
            return []
        armour_text = format_armour(armour, house_rules.armour_style)
        with suppress(Refusal):
            if parse_armour(armour_text, house_rules) != armour:  # under Break 21, a high AC is a target
                return [f"A{armour_text}"]
        return [armour_text]

    @override
    def format_values(self, sheet: ValidatedModel, house_rules: HouseRules) -> list[str]:
        """Return the armour class in the style of `house_rules`, if it is set."""
        armour = getattr(sheet, self.key)
        return [] if armour is None else [format_armour(armour, house_rules.armour_style)]

    @override
    def format_cells(self, value: int | None, escape: EscapeFunction) -> Cells:
        return {self.label: None if value is None else format_armour(value)}


class Text(SheetField):
    """Short text, with the length limit of a name."""

    @override
    def parse_value(self, text: str) -> str:
        return validate_name(text)

    @override
    def validate_value(self, value: str, previous: object) -> str:
        return validate_name(value)

    @override
    def format_value(self, value: str, escape: EscapeFunction) -> str:
        return f"{self.word}: {escape(value)}"


@dataclass(frozen=True, kw_only=True)
class Notes(SheetField):
    """Free text. It extends to the end of the input, so a sheet can have only one such field."""

    max_length: int

    @override
    def parse_value(self, text: str) -> str:
        """Return `text` with whitespace collapsed within each line. Raise `Refusal` if it exceeds `max_length`."""
        if len(text) > self.max_length:
            raise Refusal(t"{self.label} are at most {self.max_length:,} characters, and these have {len(text):,}.")
        return "\n".join(map(collapse_whitespace, text.splitlines())).strip()

    @override
    def validate_value(self, value: str, previous: object) -> str:
        return self.parse_value(value)

    @override
    def format_value(self, value: str, escape: EscapeFunction) -> str:
        return f"{self.word}: {value}"


@dataclass(frozen=True, kw_only=True)
class FlagField(SheetField):
    """A boolean field, which is false unless its label is present."""

    example: object = True
    is_reserved: bool = False

    @override
    def parse_value(self, text: str) -> bool:
        """Parse a word for yes or no. The field's own label means yes. Raise `Refusal` for any other `text`."""
        answer = normalize_name(text)
        if answer not in (*TRUE_WORDS, *_FALSE_WORDS, self.label.lower()):
            raise Refusal(t"{quote_input(text)} should be yes or no.")
        return answer not in _FALSE_WORDS

    @override
    def format_value(self, value: bool, escape: EscapeFunction) -> str:
        return self.label.lower()

    @override
    def format_cells(self, value: bool, escape: EscapeFunction) -> Cells:
        return {self.label: "yes" if value else None}


class Scores(SheetField):
    """The ability scores, by ability."""

    @override
    def match_column(self, heading: str) -> str | None:
        """Return the abbreviation of the ability that `heading` names, or None."""
        match = re.fullmatch(rf"({ABILITY_PATTERN})(?: score)?", heading)
        return ABILITIES_BY_NAME[match[1]] if match else None

    @override
    def validate_value(self, value: dict[str, int], previous: dict[str, int]) -> dict[str, int]:
        """Return `value`. Raise `Refusal` if a score that differs from `previous` is out of range."""
        for ability, score in value.items():
            if score != previous.get(ability):
                validate_score(score, f"{ability.upper()}: a score")
        return value

    @override
    def format_value(self, value: dict[str, int], escape: EscapeFunction) -> str:
        return ", ".join(f"{ability.upper()} {value[ability]}" for ability in ABILITIES if ability in value)

    @override
    def format_values(self, sheet: ValidatedModel, house_rules: HouseRules) -> list[str]:
        """Return one string for each ability score."""
        return [entry for line in self.format_lines(sheet, str) for entry in line.split(", ")]

    @override
    def format_cells(self, value: dict[str, int], escape: EscapeFunction) -> Cells:
        return {ability.upper(): value.get(ability) for ability in ABILITIES}
