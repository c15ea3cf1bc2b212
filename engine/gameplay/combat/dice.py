"""The interface through which a fight rolls. The bot logs each roll with its roller; the simulator does not."""

from typing import Protocol

from engine.dice.expression import Expression
from engine.dice.parser import parse_notation
from engine.dice.rolling import roll_expression
from engine.dice.source import DiceSource
from engine.gameplay.combat.combatants import Combatant
from engine.roll_log.roll_types import LoggableResult, Rollable


class FightDice(Protocol):
    """The source of a fight's rolls."""

    last_serial: int | None  # the log serial of the latest public roll

    def roll_publicly[R: LoggableResult](
        self, rollable: Rollable[R], roller: Combatant | str, label: str, target: Combatant | None = None
    ) -> R:
        """Roll `rollable` for `roller`, visibly to the table, and return its result."""
        ...

    def roll_secretly[R: LoggableResult](self, rollable: Rollable[R], name: str, label: str) -> R:
        """Roll `rollable` for `name`, hidden from the players, and return its result."""
        ...

    def roll_total(self, notation: str, roller: Combatant | str, label: str, *, is_secret: bool = False) -> int:
        """Roll `notation` for `roller` and return its total."""
        ...


class UnloggedDice:
    """`FightDice` that record nothing, for simulations."""

    last_serial: int | None = None

    def __init__(self, source: DiceSource) -> None:
        self._source = source
        self._expression_cache: dict[str, Expression] = {}

    def roll_publicly[R: LoggableResult](
        self, rollable: Rollable[R], roller: Combatant | str, label: str, target: Combatant | None = None
    ) -> R:
        """Roll `rollable` and return its result."""
        return rollable.roll(self._source)

    def roll_secretly[R: LoggableResult](self, rollable: Rollable[R], name: str, label: str) -> R:
        """Roll `rollable` and return its result."""
        return rollable.roll(self._source)

    def roll_total(self, notation: str, roller: Combatant | str, label: str, *, is_secret: bool = False) -> int:
        """Roll `notation` and return its total."""
        if notation not in self._expression_cache:
            self._expression_cache[notation] = parse_notation(notation).expressions[0]
        return roll_expression(self._expression_cache[notation], self._source).total
