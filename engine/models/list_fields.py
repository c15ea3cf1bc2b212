"""The field types that hold collections: saves, named items, gear, coins and spells."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, override

from engine.abilities import SAVE_WORD_PATTERN
from engine.errors import Refusal
from engine.models import pack_vocabulary
from engine.models.base import ValidatedModel
from engine.models.fields import DEFAULT_HOUSE_RULES, Cells, SheetField
from engine.models.inventory import MAX_COIN_TYPE_COUNT, MAX_SPELL_COUNT, EscapeFunction, validate_item_count
from engine.models.vocabulary import SAVE, SAVES, find_built_in_save_key
from engine.packs.schema.pack import Pack
from engine.packs.schema.values import validate_name
from engine.rules.house_rules import HouseRules
from engine.rules.stats import validate_score
from engine.text.normalization import normalize_name, quote_input
from engine.text.quoting import quote

MAX_SAVE_COUNT = 15  # a sheet keeps those of the packs that it has been through
OTHER_SAVES = "other saves"


class Saves(SheetField):
    """Save ratings, by the pack's key. A quoted name that is on the sheet means exactly that key."""

    @override
    def match_column(self, heading: str) -> str | None:
        """Return the column that `heading` names: "saves" for all five, `OTHER_SAVES` or "save <key>". Else None."""
        if re.fullmatch(rf"(?:sv|{SAVE_WORD_PATTERN})(?:(?: [dwpbs]){{5}})?|d w p b s", heading):
            return "saves"  # all five in one cell
        if heading == OTHER_SAVES:
            return heading
        match = re.fullmatch(rf"(?:(?:sv|{SAVE_WORD_PATTERN}) )?({SAVE})(?: save)?", heading)
        return f"save {find_built_in_save_key(match[1])}" if match else None

    @override
    def validate_value(self, value: dict[str, int], previous: dict[str, int]) -> dict[str, int]:
        """Return `value` with new names normalized. Raise `Refusal` for too many saves or a bad name or rating."""
        if len(value) > max(MAX_SAVE_COUNT, len(previous)):
            raise Refusal(t"A sheet has at most {MAX_SAVE_COUNT} saves, and that makes {len(value):,}.")
        for save, rating in value.items():
            if rating != previous.get(save):
                validate_score(rating, "A save")
        return _validate_names(value, previous, "saves")

    @override
    def format_lines(
        self, sheet: ValidatedModel, escape: EscapeFunction, house_rules: HouseRules = DEFAULT_HOUSE_RULES
    ) -> list[str]:
        """Return one line for each save: the pack's first, then the built-in ones, then any others."""
        saves, pack = getattr(sheet, self.key), house_rules.pack
        ordered_keys = [key for key in dict.fromkeys([*pack.saves, *SAVES, *saves]) if key in saves]
        return [f"save {self._format_name(key, pack)} {saves[key]}" for key in ordered_keys]

    def _format_name(self, key: str, pack: Pack) -> str:
        """Return the name of the save `key` if it parses back to `key` without quotes, or else `key` in quotes."""
        name = pack.saves[key].name if key in pack.saves else SAVES.get(key, key)
        is_plain = re.fullmatch(r"[^\W\d_]+(?:[ '/-][^\W\d_]+)*", name) and len(name.lower()) == len(name)
        is_known = (key in pack.saves or key in SAVES) and pack_vocabulary.find_save_key(name, pack) == key
        return name if is_plain and is_known else quote(key)

    @override
    def format_cells(self, value: dict[str, int], escape: EscapeFunction) -> Cells:
        """Return one cell for each built-in save, and one that lists all the other saves."""
        cells: Cells = {f"Save {save}": value.get(save) for save in SAVES}
        other_saves = [f"save {quote(save)} {rating}" for save, rating in value.items() if save not in SAVES]
        return cells | {OTHER_SAVES.capitalize(): "; ".join(other_saves)}


@dataclass(frozen=True, kw_only=True)
class Items(SheetField):
    """Items that each have `name`, `validate_rules` and `format_entry`."""

    max_count: int
    plural: str = ""  # if the label is not one
    is_reserved: bool = False

    @override
    def validate_value(self, value: tuple[Any, ...], previous: tuple[Any, ...]) -> tuple[Any, ...]:
        """Return `value` with new items normalized. Raise `Refusal` for too many, an invalid one or a duplicate."""
        if len(value) > max(self.max_count, len(previous)):
            raise Refusal(
                t"A sheet has at most {self.max_count} {self.plural or self.word}, and that makes {len(value):,}."
            )
        previous_items = set(previous)
        items = tuple(item if item in previous_items else item.validate_rules() for item in value)
        if len({normalize_name(item.name) for item in items}) < len(items):
            raise _build_duplicate_error((normalize_name(item.name) for item in items), self.plural or self.word)
        return items

    @override
    def format_lines(
        self, sheet: ValidatedModel, escape: EscapeFunction, house_rules: HouseRules = DEFAULT_HOUSE_RULES
    ) -> list[str]:
        """Return one line for each item, in sheet-text syntax."""
        return [item.format_entry(escape) for item in getattr(sheet, self.key)]

    @override
    def format_cells(self, value: tuple[Any, ...], escape: EscapeFunction) -> Cells:
        return {self.label: "; ".join(item.format_entry(escape) for item in value)}


class Gear(Items):
    """Inventory items, each formatted on its own labelled line."""

    @override
    def requires_quotes(self, name: str, pack: Pack) -> bool:
        return name not in pack.equipment

    @override
    def format_lines(
        self, sheet: ValidatedModel, escape: EscapeFunction, house_rules: HouseRules = DEFAULT_HOUSE_RULES
    ) -> list[str]:
        """Return one line for each item, prefixed with the field's label."""
        return [f"{self.word}: {item.format_entry(escape)}" for item in getattr(sheet, self.key)]


@dataclass(frozen=True, kw_only=True)
class _SingleLineField(SheetField):
    """A collection on one line of the edit form, whose entries are reported separately when they change."""

    is_reserved: bool = False
    is_skippable: bool = True

    def format_entries(self, value: Any, escape: EscapeFunction) -> list[str]:
        """Return one string for each entry of `value`, with `escape` applied to its name."""
        raise NotImplementedError

    @override
    def format_value(self, value: Any, escape: EscapeFunction) -> str:
        return f"{self.word}: {', '.join(self.format_entries(value, escape))}"

    @override
    def format_values(self, sheet: ValidatedModel, house_rules: HouseRules) -> list[str]:
        """Return one string for each entry of the field."""
        return [f"{self.word}: {entry}" for entry in self.format_entries(getattr(sheet, self.key), str)]

    @override
    def format_cells(self, value: Any, escape: EscapeFunction) -> Cells:
        return {self.label: "; ".join(self.format_entries(value, escape))}


class Coins(_SingleLineField):
    """Coin counts, by coin name."""

    @override
    def validate_value(self, value: dict[str, int], previous: dict[str, int]) -> dict[str, int]:
        """Return `value` with new names normalized. Raise `Refusal` for too many kinds or a bad name or count."""
        if len(value) > max(MAX_COIN_TYPE_COUNT, len(previous)):
            raise Refusal(t"A sheet has at most {MAX_COIN_TYPE_COUNT} kinds of coin, and that makes {len(value):,}.")
        for coin, count in value.items():
            if count != previous.get(coin):
                validate_item_count(count, coin)
        return _validate_names(value, previous, "coins")

    @override
    def requires_quotes(self, name: str, pack: Pack) -> bool:
        return name not in pack.money.coins

    @override
    def format_entries(self, value: dict[str, int], escape: EscapeFunction) -> list[str]:
        return [f"{count} {escape(coin)}" for coin, count in value.items()]


class Spells(_SingleLineField):
    """Spell names, each repeated once for every slot that it occupies."""

    @override
    def validate_value(self, value: tuple[str, ...], previous: tuple[str, ...]) -> tuple[str, ...]:
        """Return `value` with new names normalized. Raise `Refusal` for too many spells or an invalid name."""
        if len(value) > max(MAX_SPELL_COUNT, len(previous)):
            raise Refusal(t"A sheet has at most {MAX_SPELL_COUNT} spells {self.word}, and that makes {len(value):,}.")
        return tuple(name if name in previous else validate_name(name) for name in value)

    @override
    def requires_quotes(self, name: str, pack: Pack) -> bool:
        return pack_vocabulary.find_spell_name(name, pack) != name

    @override
    def format_entries(self, value: tuple[str, ...], escape: EscapeFunction) -> list[str]:
        return [escape(name) for name in value]


def _validate_names(value: dict[str, int], previous: dict[str, int], plural_noun: str) -> dict[str, int]:
    """Return `value` with the keys that `previous` lacks normalized. Raise `Refusal` if one is invalid or collides."""
    validated = {name if name in previous else validate_name(name): number for name, number in value.items()}
    if len(validated) < len(value):
        raise _build_duplicate_error((name if name in previous else validate_name(name) for name in value), plural_noun)
    return validated


def _build_duplicate_error(names: Iterable[str], plural_noun: str) -> Refusal:
    """Return the error that reports the most frequent of `names` as a duplicate."""
    [(name, _)] = Counter(names).most_common(1)
    return Refusal(t"A sheet cannot have two {plural_noun} of the same name: {quote_input(name)}.")
