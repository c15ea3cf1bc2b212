"""The syntax tree of dice notation, from which both rolls and odds are evaluated."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple, final

MAX_NOTATION_LENGTH = 500
MAX_DICE_COUNT = 10_000
MAX_SIDE_COUNT = 1_000_000
MAX_ROLL_COUNT = 50
MAX_NESTING_DEPTH = 32
MAX_EXPLOSION_COUNT = 10
MAX_NOTATION_VALUE = 10**12

BINARY_OPERATORS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
    "min": max,  # `1d4-1 min 1` is at least 1
}
D66_FACES = tuple(tens * 10 + units for tens in range(1, 7) for units in range(1, 7))


@final
@dataclass(slots=True, unsafe_hash=True)
class Pool:
    """Identical dice rolled together. Each is rerolled, then exploded; then the kept dice are summed or counted."""

    notation: str
    dice_count: int
    sides: int
    low: int
    high: int
    kind: Literal["plain", "fudge", "d66"] = "plain"
    reroll_faces: range | None = None
    reroll_once: bool = False
    explode_faces: range | None = None
    keep_count: int | None = None
    keep_highest: bool = True
    success_faces: range | None = None

    @property
    def is_plain_sum(self) -> bool:
        """Return whether the pool is not d66 and has no reroll, explode, keep or count option."""
        return self.kind != "d66" and not (
            self.reroll_faces or self.explode_faces or self.keep_count or self.success_faces
        )


@final
@dataclass(slots=True, unsafe_hash=True)
class Constant:
    """An integer literal or an ability's modifier. `low` and `high` both hold its value."""

    low: int
    high: int
    ability: str = ""  # set when the number is a modifier from a sheet


@final
@dataclass(slots=True, unsafe_hash=True)
class BinaryOperation:
    """The operator `BINARY_OPERATORS[symbol]`, applied to `left` and `right`."""

    symbol: str
    left: Node
    right: Node
    low: int
    high: int


@final
@dataclass(slots=True, unsafe_hash=True)
class UnaryOperation:
    """A term that is parenthesized, negated or followed by a [label]."""

    kind: Literal["brackets", "minus", "label"]
    operand: Node
    low: int
    high: int
    label: str = ""


type Node = Pool | Constant | BinaryOperation | UnaryOperation
"""A node of the syntax tree. Its `low` and `high` are inclusive bounds on its value."""


class Comparison(NamedTuple):
    """The comparison of a roll's total with `target`, such as `>=15`."""

    symbol: Literal[">=", "<="]
    target: int

    def calculate_margin(self, total: int) -> int:
        """Return the amount by which `total` satisfies the comparison (0 or more) or fails it (negative)."""
        return total - self.target if self.symbol == ">=" else self.target - total


class Expression(NamedTuple):
    """One parsed roll: its syntax tree, optional comparison, repeat count and label."""

    root: Node
    comparison: Comparison | None = None
    repeat_count: int = 1
    label: str = ""

    def format_notation(self, *, include_labels: bool = True) -> str:
        """Return the canonical notation, which parses back to this expression."""
        text = _format_node(self.root, include_labels)
        if self.comparison:
            # Directly after `!`, a comparison would be parsed as the faces that explode.
            text = f"({text})" if text.endswith("!") else text
            text += f"{self.comparison.symbol}{self.comparison.target}"
        label = f" # {self.label}" if include_labels and self.label else ""
        # A bare number before `#` would be parsed as the repeat count.
        return (
            f"{self.repeat_count}#{text}{label}"
            if self.repeat_count > 1 or (label and text.isdigit())
            else text + label
        )

    def __str__(self) -> str:
        return self.format_notation()


def _format_node(node: Node, include_labels: bool) -> str:
    """Return the canonical notation of `node`, with its [labels] only if `include_labels`."""
    if isinstance(node, Pool):
        return node.notation
    if isinstance(node, Constant):
        return node.ability or str(node.low)
    if isinstance(node, BinaryOperation):
        symbol = " min " if node.symbol == "min" else node.symbol
        return _format_node(node.left, include_labels) + symbol + _format_node(node.right, include_labels)
    operand_text = _format_node(node.operand, include_labels)
    if node.kind == "label":
        return f"{operand_text}[{node.label}]" if include_labels else operand_text
    return f"({operand_text})" if node.kind == "brackets" else f"-{operand_text}"
