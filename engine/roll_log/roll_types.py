"""The types of roll, and how the log serializes and analyses each.

Every rollable is a frozen dataclass of its inputs with a `roll(source)` method. The inputs and the dice are stored, so
a result can be shown again or verified, even after the sheet has changed.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Protocol

from pydantic import TypeAdapter

from engine.abilities import ABILITIES
from engine.dice.parser import AbilityModifiers, Notation, parse_notation
from engine.dice.rolling import Roll, RollBatch, roll_notation
from engine.dice.source import DiceSource
from engine.roll_log.roll_statistics import Die, RolledFaces
from engine.rules.attacks import Attack, AttackResult
from engine.rules.checks import Check, CheckResult
from engine.rules.contests import Contest, ContestResult
from engine.rules.health import HpChange, HpResult
from engine.tables.rolling import TableResult, TableRoll


class LoggableResult(Protocol):
    """The interface of the result of any type of roll."""

    def to_log_fields(self) -> dict[str, object]:
        """Return the values that the log stores, and that `tenfoot verify` recalculates."""


class Rollable[R: LoggableResult](Protocol):
    """The interface of the inputs of any type of roll."""

    def roll(self, source: DiceSource) -> R:
        """Roll these inputs with dice from `source`, and return the result."""
        ...


@dataclass(frozen=True)
class DiceRoll:
    """The inputs of a roll of dice notation. The log stores these fields by name."""

    dice: str
    modifiers: AbilityModifiers = ()

    @property
    def notation(self) -> Notation:
        """Return `dice` parsed, with the relaxed limits for logged rolls."""
        return parse_notation(self.dice, self.modifiers, logged=True)

    def roll(self, source: DiceSource) -> RollBatch:
        """Roll the notation with dice from `source`."""
        return roll_notation(self.notation, source)


class RollType[I, R: LoggableResult](ABC):
    """The log's operations on one type of roll, whose inputs are `I` and whose result is `R`."""

    def __init__(self, name: str, inputs_type: type[I]) -> None:
        self.name, self.inputs_type = name, inputs_type
        self._adapter = TypeAdapter(inputs_type)

    def serialize_inputs(self, inputs: I) -> str:
        """Return `inputs` as JSON, omitting fields that have their default value."""
        return self._adapter.dump_json(inputs, exclude_defaults=True).decode()

    def deserialize_inputs(self, inputs_json: str) -> I:
        """Return the inputs that `inputs_json` encodes."""
        return self._adapter.validate_json(inputs_json)

    def describe_subject(self, inputs: I) -> str:
        """Return what is being rolled, in text that reveals no number. It may be empty."""
        return ""

    def select_logged_inputs(self, inputs: I, result: R) -> I:
        """Return the part of `inputs` to store in the log, given `result`."""
        return inputs

    def strip_labels(self, inputs: I) -> I:
        """Return `inputs` without the text that a member made up: labels among the dice, and names of skills."""
        return inputs

    def measure_complexity(self, inputs: I) -> int:
        """Return the number of dice and terms in the part of `inputs` whose size the user controls."""
        return 0

    @abstractmethod
    def list_rolled_faces(self, result: R) -> Iterable[RolledFaces]:
        """Return the faces that were rolled for `result`, one group for each check or pool."""
        ...


class _CheckRollType(RollType[Check, CheckResult]):
    """The roll type of checks."""

    def describe_subject(self, inputs: Check) -> str:
        """Return the name of the stat."""
        return inputs.stat

    def strip_labels(self, inputs: Check) -> Check:
        """Return `inputs` with a stat that is not an ability renamed to "skill"."""
        return _anonymize_check(inputs)

    def list_rolled_faces(self, result: CheckResult) -> Iterable[RolledFaces]:
        """Return the faces of the check."""
        return [_get_check_faces(result)]


class _ContestRollType(RollType[Contest, ContestResult]):
    """The roll type of contests."""

    def describe_subject(self, inputs: Contest) -> str:
        """Return the name of the first side's stat."""
        return inputs.first.stat

    def strip_labels(self, inputs: Contest) -> Contest:
        """Return `inputs` with each stat that is not an ability renamed to "skill"."""
        return replace(inputs, first=_anonymize_check(inputs.first), second=_anonymize_check(inputs.second))

    def list_rolled_faces(self, result: ContestResult) -> Iterable[RolledFaces]:
        """Return the faces of both sides, with the second side's marked as the rival's."""
        return [_get_check_faces(result.first), _get_check_faces(result.second)._replace(by_rival=True)]


class _AttackRollType(RollType[Attack, AttackResult]):
    """The roll type of attacks."""

    def strip_labels(self, inputs: Attack) -> Attack:
        """Return `inputs` without labels in the damage notation."""
        return replace(inputs, damage=_format_without_labels(parse_notation(inputs.damage)))

    def measure_complexity(self, inputs: Attack) -> int:
        """Return the complexity of the damage notation."""
        return parse_notation(inputs.damage).complexity

    def list_rolled_faces(self, result: AttackResult) -> Iterable[RolledFaces]:
        """Return the faces of the roll to hit and of any damage roll."""
        return [_get_check_faces(result.to_hit), *_list_pool_faces([result.damage_roll] if result.damage_roll else [])]


class _HpRollType(RollType[HpChange, HpResult]):
    """The roll type of changes to hit points."""

    def measure_complexity(self, inputs: HpChange) -> int:
        """Return the complexity of the amount's notation."""
        return parse_notation(inputs.amount).complexity

    def list_rolled_faces(self, result: HpResult) -> Iterable[RolledFaces]:
        """Return the faces rolled for the amount."""
        return _list_pool_faces([result.amount])


class _TableRollType(RollType[TableRoll, TableResult]):
    """The roll type of rolls on a table."""

    def describe_subject(self, inputs: TableRoll) -> str:
        """Return the name of the table."""
        return inputs.table

    def select_logged_inputs(self, inputs: TableRoll, result: TableResult) -> TableRoll:
        """Return `inputs` with only the entry that was rolled, as only GMs may see the rest of a server's table."""
        return result.prune_inputs()

    def list_rolled_faces(self, result: TableResult) -> Iterable[RolledFaces]:
        """Return the faces of every roll in `result`."""
        return _list_pool_faces(result.rolls)


class _DiceRollType(RollType[DiceRoll, RollBatch]):
    """The roll type of dice notation."""

    def describe_subject(self, inputs: DiceRoll) -> str:
        """Return the labels of the expressions, joined by semicolons."""
        return "; ".join(expression.label for expression in inputs.notation.expressions if expression.label)

    def strip_labels(self, inputs: DiceRoll) -> DiceRoll:
        """Return `inputs` without labels in the notation."""
        return replace(inputs, dice=_format_without_labels(inputs.notation))

    def measure_complexity(self, inputs: DiceRoll) -> int:
        """Return the complexity of the notation."""
        return inputs.notation.complexity

    def list_rolled_faces(self, result: RollBatch) -> Iterable[RolledFaces]:
        """Return the faces of every pool in `result`."""
        return _list_pool_faces(result.rolls)


# The names are stored, so they never change.
_ROLL_TYPES: list[RollType[Any, Any]] = [
    _CheckRollType("check", Check),
    _ContestRollType("contest", Contest),
    _AttackRollType("attack", Attack),
    _HpRollType("hp", HpChange),
    _TableRollType("table", TableRoll),
    _DiceRollType("dice", DiceRoll),
]
ROLL_TYPES_BY_NAME = {roll_type.name: roll_type for roll_type in _ROLL_TYPES}
_ROLL_TYPES_BY_INPUTS_TYPE = {roll_type.inputs_type: roll_type for roll_type in _ROLL_TYPES}


def get_roll_type(rollable: Rollable[LoggableResult]) -> RollType[Any, Any]:
    """Return the roll type for the class of `rollable`."""
    return _ROLL_TYPES_BY_INPUTS_TYPE[type(rollable)]


def anonymize_stat(stat: str) -> str:
    """Return `stat` if it is an ability. Any other name may be a member's own invention, and becomes "skill"."""
    return stat if stat.lower() in ABILITIES else "skill"


def _anonymize_check(check: Check) -> Check:
    """Return `check` with a stat that is not an ability renamed to "skill"."""
    return replace(check, stat=anonymize_stat(check.stat))


def _format_without_labels(notation: Notation) -> str:
    return "; ".join(expression.format_notation(include_labels=False) for expression in notation.expressions)


def _get_check_faces(result: CheckResult) -> RolledFaces:
    mechanic = result.check.mechanic
    return RolledFaces(Die(mechanic.sides, mechanic.is_fudge), result.faces)


def _list_pool_faces(rolls: Iterable[Roll]) -> Iterable[RolledFaces]:
    """Return the die type and faces of each pool in `rolls`, including rerolled and dropped faces."""
    return [
        RolledFaces(Die(pool.sides, pool.kind == "fudge"), faces)
        for roll in rolls
        for pool, faces in roll.iter_pool_faces()
    ]
