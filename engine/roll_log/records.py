"""The record that the log stores for each roll."""

from itertools import chain
from typing import NamedTuple

import orjson

from engine.dice.source import ScriptedDice
from engine.roll_log.roll_types import ROLL_TYPES_BY_NAME, LoggableResult, Rollable

DAY_SECONDS = 24 * 60 * 60
_DISCORD_EPOCH_SECONDS = 1_420_070_400


def get_snowflake_time(discord_id: int) -> int:
    """Return the Unix time, in seconds, at which Discord created `discord_id`.

    Every stored time comes from Discord's clock, because the host's can be wrong.
    """
    return (discord_id >> 22) // 1000 + _DISCORD_EPOCH_SECONDS


class LoggedRoll(NamedTuple):
    """One row of the roll log. The field names are column names."""

    server: int
    channel: int
    time: int
    name: str
    show: str
    seed: int | None  # None: drawn from the hidden seed, which is never published
    serial: int | None  # its number among the channel's open rolls
    interaction: int
    place: int  # index among that interaction's open rolls, or among its hidden ones
    kind: str
    inputs: str  # this and the next two are JSON
    dice: str
    result: str
    deadline: bool = False  # rolled when a deadline that the interaction set ran out
    label: str = ""
    player: int | None = None
    character: int | None = None
    player_told: bool = True  # whether the player was told that it was rolled
    by_player: bool = True  # False if a GM or a deadline rolled it for the player
    rival: int | None = None  # the other side of a contest, or the target of an attack
    rival_character: int | None = None
    rival_name: str = ""
    rival_told: bool = True
    post: int | None = None  # the id of the action that the buttons of its message refer to
    step: int = 0  # the step of that action, such as a round
    number: int = 0  # sequence number in the log, assigned when the roll is stored

    @property
    def is_revealed(self) -> bool:
        """Return whether the roll was made with the hidden seed and later made public."""
        return self.seed is None and self.show == "public"

    @property
    def rollable(self) -> Rollable[LoggableResult]:
        """Return the roll's inputs, deserialized from JSON."""
        rollable: Rollable[LoggableResult] = ROLL_TYPES_BY_NAME[self.kind].deserialize_inputs(self.inputs)
        return rollable

    def replay_roll(self) -> LoggableResult:
        """Return the result of rolling the logged inputs with the logged dice."""
        faces = chain.from_iterable(faces for _, faces in orjson.loads(self.dice))
        return self.rollable.roll(ScriptedDice(faces))
