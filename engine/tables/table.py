"""A random table. Validation guarantees that every result of its dice has exactly one entry."""

import json
import re
import tomllib
from bisect import bisect_left, bisect_right
from fractions import Fraction
from functools import cache, lru_cache
from importlib.resources import files
from itertools import accumulate, pairwise
from typing import Annotated, Self

from pydantic import AfterValidator, model_validator

from engine.dice.distribution import Distribution
from engine.dice.odds import calculate_dice_distribution
from engine.dice.odds_cost import estimate_odds_cost
from engine.dice.parser import parse_notation
from engine.errors import Refusal
from engine.models.base import ValidatedModel
from engine.packs.schema.values import Name
from engine.rules import ladder
from engine.tables.columns import COLUMN_SEPARATOR, MAX_COLUMN_COUNT, MAX_HEADING_LENGTH, extract_cell
from engine.tables.rolling import TableEntry, TableRoll, parse_table_link
from engine.text.normalization import collapse_whitespace, normalize_name, quote_input

MAX_ENTRY_COUNT = 1000
MAX_ENTRY_LENGTH = 500
MAX_RESULT_COUNT = 10_000
MAX_TABLE_DICE_COUNT = 100
MAX_TABLE_DICE_LENGTH = 40
MAX_INLINE_ROLL_COUNT = 10
LADDER_KEYWORD, LADDER_DICE = "ladder", "3d6"
PLUS_MODIFIER_SUFFIX = "+mod"  # follows the dice if some entries can be reached only with a modifier
COLUMNS_LINE_PREFIX = "Columns: "
_MAX_ODDS_MICROSECONDS = 50_000
_MARKDOWN_PATTERN = re.compile(r"[\\*_`<&~]|(?<=\])\(")


def validate_table_dice(input_text: str) -> str:
    """Return `input_text` in canonical notation. Raise `Refusal` unless it is one roll within a table's limits."""
    dice = parse_notation(input_text).require_single_expression("A roll on a table").format_notation()
    if len(dice) > MAX_TABLE_DICE_LENGTH:
        raise Refusal(
            t"A table's dice are at most {MAX_TABLE_DICE_LENGTH} characters, and {quote_input(dice)} is longer."
        )
    if parse_notation(dice).expected_dice_count > MAX_TABLE_DICE_COUNT:
        raise Refusal(t"A table throws at most {MAX_TABLE_DICE_COUNT} dice at once, and `{dice}` throws more.")
    return dice


@lru_cache(maxsize=64)  # called for each entry: without the cache, the longest table parses over 20 times slower
def list_possible_results(dice: str, on_ladder: bool = False) -> tuple[int, ...]:
    """Return every possible result of `dice` in ascending order, or every ladder modifier if `on_ladder`."""
    if on_ladder:
        return tuple(ladder.ADJECTIVES)
    return tuple(result for result, _ in _calculate_distribution(dice).iter_weighted_outcomes())


def _calculate_distribution(dice: str) -> Distribution:
    """Return the distribution of `dice`. Raise `Refusal` if they are invalid or too costly for a table."""
    estimate = estimate_odds_cost(parse_notation(validate_table_dice(dice)).expressions[0].root)
    if estimate.outcome_count > MAX_RESULT_COUNT or estimate.microseconds > _MAX_ODDS_MICROSECONDS:
        raise Refusal(t"`{dice}` is too much for a table. Use simpler dice, with at most {MAX_RESULT_COUNT:,} results.")
    return calculate_dice_distribution(validate_table_dice(dice))


def format_range(low: int, high: int) -> str:
    """Return the range from `low` to `high` as text: `4`, `1-3` or `-2 to 0`."""
    return str(low) if low == high else f"{low} to {high}" if low < 0 else f"{low}-{high}"


def _validate_entry(entry: TableEntry) -> TableEntry:
    """Return `entry` with whitespace collapsed. Raise `Refusal` if its range, length or inline rolls are invalid."""
    text, entry_label = collapse_whitespace(entry.text), f"Entry {format_range(entry.low, entry.high)}"
    if entry.low > entry.high:
        raise Refusal(t"{entry_label} runs backwards. Write `{format_range(entry.high, entry.low)}`.")
    if not 1 <= len(text) <= MAX_ENTRY_LENGTH:
        raise Refusal(t"{entry_label} has {len(text):,} characters. An entry has 1 to {MAX_ENTRY_LENGTH}.")
    normalized = TableEntry(entry.low, entry.high, text)
    expressions = normalized.inline_expressions
    if len(expressions) > MAX_INLINE_ROLL_COUNT:
        raise Refusal(t"{entry_label} has {len(expressions)} rolls in it. The limit is {MAX_INLINE_ROLL_COUNT}.")
    for expression in expressions:
        try:
            if not parse_table_link(expression):
                validate_table_dice(expression)
        except Refusal as refusal:
            raise Refusal(t"{entry_label} cannot roll {quote_input(expression)}. {refusal.detailed_message}") from None
    return normalized


def _validate_entries(entries: tuple[TableEntry, ...]) -> tuple[TableEntry, ...]:
    """Return `entries` normalized and sorted by range. Raise `Refusal` if their count or any entry is invalid."""
    if not 2 <= len(entries) <= MAX_ENTRY_COUNT:
        raise Refusal(t"A table has 2 to {MAX_ENTRY_COUNT:,} entries, one to a line, and this has {len(entries):,}.")
    return tuple(sorted(map(_validate_entry, entries), key=lambda entry: entry.low))


def _validate_headings(headings: tuple[str, ...]) -> tuple[str, ...]:
    """Return `headings` with whitespace collapsed. Raise `Refusal` for too many, or an empty or overlong one."""
    if len(headings) > MAX_COLUMN_COUNT:
        raise Refusal(t"A table has at most {MAX_COLUMN_COUNT} columns, and this has {len(headings):,}.")
    for heading in headings:
        if not 1 <= len(heading) <= MAX_HEADING_LENGTH:
            raise Refusal(
                t"A heading is 1 to {MAX_HEADING_LENGTH} characters, and {quote_input(heading)} has {len(heading):,}."
            )
    return tuple(map(collapse_whitespace, headings))


class Table(ValidatedModel):
    """A named random table, with its dice and its entries in ascending order."""

    name: Name
    dice: Annotated[str, AfterValidator(validate_table_dice)]
    on_ladder: bool = False
    columns: Annotated[tuple[str, ...], AfterValidator(_validate_headings)] = ()  # the headings in the entries' text
    entries: Annotated[tuple[TableEntry, ...], AfterValidator(_validate_entries)]
    charisma: tuple[tuple[int, int], ...] = ()  # a scale of its own: (the lowest score, its modifier), ascending

    @model_validator(mode="after")
    def _validate_coverage(self) -> Self:
        """Raise `Refusal` if entries overlap, a reachable result has no entry, or an entry is unreachable."""
        for first, second in pairwise(self.entries):
            if second.low <= first.high:
                overlap = format_range(second.low, min(first.high, second.high))
                raise Refusal(
                    t"{quote_input(first.text)} and {quote_input(second.text)} overlap at {overlap}. Renumber one."
                )
        results = list_possible_results(self.dice, self.on_ladder)
        # Entries beyond the range of the dice are reached with modifiers, so they must leave no gap either.
        outer_bounds = min(results[0], self.entries[0].low) - 1, max(results[-1], self.entries[-1].high) + 1
        bounds = [outer_bounds[0], *(end for entry in self.entries for end in (entry.low, entry.high)), outer_bounds[1]]
        for before, after in zip(bounds[::2], bounds[1::2], strict=True):
            gap = self._list_reachable_results(before + 1, after - 1)
            if gap:
                raise Refusal(t"There is a gap: no entry for {format_range(gap[0], gap[-1])} on {self.dice}. Add one.")
        for entry in self.entries:
            if not self._list_reachable_results(entry.low, entry.high):
                raise Refusal(
                    t"{self.dice} never rolls {format_range(entry.low, entry.high)}. "
                    t"Renumber {quote_input(entry.text)}."
                )
        return self

    @classmethod
    def from_stored_json(cls, json_text: str) -> Table:
        """Load a table that was valid when it was saved. Validation is skipped, because it is slow on a large one."""
        fields = json.loads(json_text)
        entries = tuple(TableEntry(**entry) for entry in fields["entries"])
        return cls.model_construct(**fields | {"entries": entries, "columns": tuple(fields.get("columns", ()))})

    @property
    def has_modifier_entries(self) -> bool:
        """Whether the entries extend beyond the range of the dice, where only a modifier can reach them."""
        results = list_possible_results(self.dice, self.on_ladder)
        return self.entries[0].low < results[0] or self.entries[-1].high > results[-1]

    @property
    def has_result_gaps(self) -> bool:
        """Whether the dice skip some numbers within their range, as `d66` does."""
        results = list_possible_results(self.dice, self.on_ladder)
        return len(results) <= results[-1] - results[0]

    def list_linked_tables(self) -> list[str]:
        """Return the normalized names of the tables that the entries refer to."""
        expressions = dict.fromkeys(expression for entry in self.entries for expression in entry.inline_expressions)
        return list(dict.fromkeys(normalize_name(name) for name in map(parse_table_link, expressions) if name))

    def calculate_probabilities(self) -> list[Fraction]:
        """Return the probability of each entry, with no modifier."""
        odds = _calculate_distribution(self.dice)
        if self.on_ladder:
            odds = Distribution.from_weighted_outcomes(
                (ladder.get_modifier(total), weight) for total, weight in odds.iter_weighted_outcomes()
            )
        cumulative_weights = [0, *accumulate(odds.weights)]
        entry_weights = (
            cumulative_weights[bisect_right(odds.outcomes, entry.high)]
            - cumulative_weights[bisect_left(odds.outcomes, entry.low)]
            for entry in self.entries
        )
        return [Fraction(weight, odds.total_weight) for weight in entry_weights]

    def extract_column(self, heading: str) -> Table:
        """Return the column under `heading` as a table of its own."""
        entries = tuple(
            TableEntry(entry.low, entry.high, extract_cell(heading, self.columns, entry.text) or "—")
            for entry in self.entries
        )
        return self.model_copy(update={"name": f"{self.name} {heading}", "columns": (), "entries": entries})

    def get_charisma_modifier(self, score: int) -> int:
        """Return the modifier for the CHA `score`, on this table's own scale or else the standard ladder."""
        if not self.charisma:
            return ladder.get_modifier(score)
        return next(modifier for min_score, modifier in reversed(self.charisma) if score >= min_score)

    def build_roll(self, modifier: int) -> TableRoll:
        """Return the inputs of one roll with `modifier`. Raise `Refusal` if this table cannot take that modifier."""
        if modifier and self.has_result_gaps:
            raise Refusal(t"{self.name} takes no modifier, because {self.dice} skips some numbers. Leave it out.")
        if abs(modifier) > MAX_RESULT_COUNT:
            raise Refusal(t"A modifier is -{MAX_RESULT_COUNT:,} to +{MAX_RESULT_COUNT:,}, not {modifier:+,}.")
        low, high = self.entries[0].low, self.entries[-1].high
        return TableRoll(self.name, self.dice, low, high, self.entries, self.on_ladder, modifier)

    def to_text(self) -> str:
        """Return the dice, and then one entry per line. The text is parsed as Markdown, so markup is escaped."""
        dice = (LADDER_KEYWORD if self.on_ladder else self.dice) + (
            PLUS_MODIFIER_SUFFIX if self.has_modifier_entries else ""
        )
        lines = [COLUMNS_LINE_PREFIX + COLUMN_SEPARATOR.join(self.columns)] if self.columns else []
        lines += [f"{format_range(entry.low, entry.high)}: {entry.text}" for entry in self.entries]
        return "\n".join([dice, *(_MARKDOWN_PATTERN.sub(r"\\\g<0>", line) for line in lines)])

    def to_json_fields(self) -> dict[str, object]:
        """Return the table as JSON-serializable fields, in a form that can be imported again."""
        entries = [{"low": entry.low, "high": entry.high, "text": entry.text} for entry in self.entries]
        extras = {"columns": self.columns, "plus_modifier": self.has_modifier_entries}
        dice = LADDER_KEYWORD if self.on_ladder else self.dice
        return {"dice": dice, "entries": entries} | {key: value for key, value in extras.items() if value}

    def _list_reachable_results(self, low: int, high: int) -> range | tuple[int, ...]:
        """Return the results from `low` to `high` that can occur: all, by a modifier, unless the dice skip numbers."""
        if not self.has_result_gaps:
            return range(low, high + 1)
        results = list_possible_results(self.dice, self.on_ladder)
        return results[bisect_left(results, low) : bisect_right(results, high)]


@cache  # otherwise every /table command and autocomplete would load and validate the files
def load_builtin_tables() -> dict[str, Table]:
    """Return the built-in tables, by normalized name."""
    paths = sorted((files("engine.tables") / "builtin").iterdir(), key=lambda path: path.name)
    tables = [Table.from_input(tomllib.loads(path.read_text("utf-8"))) for path in paths if path.name.endswith(".toml")]
    return {normalize_name(table.name): table for table in tables}
