"""Roll on a table, and on any other tables that the resulting entry refers to."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from engine.dice.rolling import Roll, parse_and_roll
from engine.dice.source import DiceSource
from engine.rules import ladder
from engine.text.normalization import normalize_name

INLINE_ROLL_PATTERN = re.compile(r"\[\[(.*?)\]\]")
MAX_NESTED_ROLL_COUNT = 20
_TABLE_LINK_PATTERN = re.compile(r"table ?: ?(.+)", re.I)


def parse_table_link(expression: str) -> str | None:
    """Return the table name in `expression`, the text inside `[[ ]]`, or None if it is not a table link."""
    match = _TABLE_LINK_PATTERN.fullmatch(expression.strip())
    return match[1] if match else None


@dataclass(frozen=True)
class TableEntry:
    """The text for the results from `low` to `high`, inclusive."""

    low: int
    high: int
    text: str

    @property
    def inline_expressions(self) -> list[str]:
        """The dice and table links inside `[[ ]]` in the text, in order."""
        # Stop at the last ]], or each unclosed [[ would scan to the end of the text.
        return INLINE_ROLL_PATTERN.findall(self.text, 0, self.text.rfind("]]") + 2)


@dataclass(frozen=True)
class TableRoll:
    """The inputs of one roll on a table. The roll log stores them by field name."""

    table: str
    dice: str
    low: int  # the table's bounds, to which a modified roll is clamped
    high: int
    entries: tuple[TableEntry, ...]
    on_ladder: bool = False
    modifier: int = 0
    others: tuple[TableRoll, ...] = ()  # every table reachable through links

    def roll(self, source: DiceSource) -> TableResult:
        """Roll on the table with dice from `source`, resolving any inline dice and table links."""
        return _TableRoller(self.others, source).roll_table(self)

    def get_entry(self, number: int) -> TableEntry:
        """Return the entry whose range contains `number`. Raise `LookupError` if there is none."""
        for entry in self.entries:
            if entry.low <= number <= entry.high:
                return entry
        raise LookupError(f"the table has no entry for {number}")


class TableResult(NamedTuple):
    """The result of a `TableRoll`. `number` is `base_number` plus the modifier, clamped to the table."""

    inputs: TableRoll
    dice: Roll
    base_number: int
    number: int
    entry: TableEntry
    inline_results: list[Roll | TableResult | str]  # a string is the name of a table that was not rolled

    @property
    def text(self) -> str:
        """The entry's text, with each inline expression replaced by its result."""
        texts = map(_format_inline_result, self.inline_results)
        return INLINE_ROLL_PATTERN.sub(lambda _: next(texts), self.entry.text)

    @property
    def rolls(self) -> Iterator[Roll]:
        """Every dice roll, including inline and nested ones, in the order rolled."""
        yield self.dice
        for result in self.inline_results:
            if not isinstance(result, str):
                yield from result.rolls if isinstance(result, TableResult) else [result]

    @property
    def nested_results(self) -> Iterator[TableResult]:
        """The results of all the linked tables that were rolled, depth first."""
        for result in self.inline_results:
            if isinstance(result, TableResult):
                yield from (result, *result.nested_results)

    def prune_inputs(self) -> TableRoll:
        """Return the inputs with only the tables and entries that this result used."""
        used_tables: dict[str, TableRoll] = {}
        for result in self.nested_results:
            used_entries = used_tables[result.inputs.table].entries if result.inputs.table in used_tables else ()
            used_tables[result.inputs.table] = replace(
                result.inputs, entries=tuple(dict.fromkeys([*used_entries, result.entry]))
            )
        return replace(self.inputs, entries=(self.entry,), others=tuple(used_tables.values()))

    def to_log_fields(self) -> dict[str, object]:
        """Return the fields of this result that the roll log stores."""
        return {"total": self.dice.total, "number": self.number, "text": self.text}


def _format_inline_result(result: Roll | TableResult | str) -> str:
    """Return a roll's total, a linked table's text, or `(roll on <name>)` for a table that was not rolled."""
    if isinstance(result, str):
        return f"(roll on {result})"
    return result.text if isinstance(result, TableResult) else str(result.total)


class _TableRoller:
    """Rolls on a table and its linked tables, up to `MAX_NESTED_ROLL_COUNT` nested rolls."""

    def __init__(self, linked_tables: tuple[TableRoll, ...], source: DiceSource) -> None:
        self._linked_tables, self._source = (
            {normalize_name(table_roll.table): table_roll for table_roll in linked_tables},
            source,
        )
        self._remaining_roll_count = MAX_NESTED_ROLL_COUNT

    def roll_table(self, table: TableRoll) -> TableResult:
        """Roll on `table` and resolve the inline expressions of the resulting entry."""
        dice = parse_and_roll(table.dice, self._source).rolls[0]
        base_number = ladder.get_modifier(dice.total) if table.on_ladder else dice.total
        number = max(table.low, min(table.high, base_number + table.modifier))
        entry = table.get_entry(number)
        return TableResult(
            table,
            dice,
            base_number,
            number,
            entry,
            [self._roll_inline(expression) for expression in entry.inline_expressions],
        )

    def _roll_inline(self, expression: str) -> Roll | TableResult | str:
        """Roll the dice or table link `expression`. Return the name of a table that is unknown or over the limit."""
        name = parse_table_link(expression)
        if not name:
            return parse_and_roll(expression, self._source).rolls[0]
        if normalize_name(name) not in self._linked_tables or not self._remaining_roll_count:
            return name
        self._remaining_roll_count -= 1
        return self.roll_table(self._linked_tables[normalize_name(name)])
