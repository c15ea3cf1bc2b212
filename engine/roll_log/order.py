"""Verify the sequence of a log's rolls, to show that none was hand-picked, hidden or removed."""

from dataclasses import dataclass, field

from engine.roll_log.export import format_utc_time
from engine.roll_log.export_parser import ExportedRoll, LogMismatchError
from engine.roll_log.records import get_snowflake_time

RollTrigger = tuple[int, bool]
"""An interaction's id, and whether its deadline made the roll."""


@dataclass
class SequenceValidator:
    """A validator of consecutive rolls, which also collects what the user has to verify by hand."""

    serials_by_channel: dict[str, range] = field(default_factory=dict)
    revealed_numbers: list[int] = field(default_factory=list)
    deadline_serials: list[int] = field(default_factory=list)
    unnumbered_count: int = 0
    # only in version 1, which could split an interaction between files
    out_of_order_numbers: list[int] = field(default_factory=list)
    _seen_numbers: set[int] = field(default_factory=set)
    _seen_streams: set[tuple[RollTrigger, bool, int]] = field(default_factory=set)
    _unnumbered_channels: set[str] = field(default_factory=set)
    _last_trigger: RollTrigger | None = None
    _next_roll_index: int = 0
    _current_seed_number: int = 0

    def add_roll(self, roll: ExportedRoll, version: int) -> None:
        """Record the next `roll` of a file of `version`. Raise `LogMismatchError` if it is out of sequence."""
        trigger, is_hidden = (int(roll.interaction), roll.deadline), roll.seed is None
        # A renumbered duplicate is still detected, because its dice come from the same stream.
        if roll.number in self._seen_numbers or (trigger, is_hidden, roll.place) in self._seen_streams:
            raise LogMismatchError("it is listed twice")
        self._seen_numbers.add(roll.number)
        self._seen_streams.add((trigger, is_hidden, roll.place))
        if is_hidden:
            self._add_hidden_roll(roll, version)
        else:
            self._add_open_roll(roll, trigger, version)

    def _add_hidden_roll(self, roll: ExportedRoll, version: int) -> None:
        """Validate a `roll` that has no seed, and record its number if it was made public.

        Raise `LogMismatchError` if it has a serial or, after version 1, is public but not marked as revealed.
        """
        if roll.serial is not None:
            raise LogMismatchError(f"it is open roll #{roll.serial}, but names no seed")
        if roll.show == "public":
            if version > 1 and not roll.revealed:
                raise LogMismatchError(
                    "it was shown to the table and names no seed, but does not say that it was revealed"
                )
            self.revealed_numbers.append(roll.number)

    def _add_open_roll(self, roll: ExportedRoll, trigger: RollTrigger, version: int) -> None:
        """Record a `roll` that has a seed, and advance the expected seed, index and serial.

        Raise `LogMismatchError` if it is marked as hidden, or its seed, index, serial or time is out of sequence. In
        version 1, an unexpected index is only recorded in `out_of_order_numbers`.
        """
        if roll.revealed or roll.show != "public":
            raise LogMismatchError("it comes from a published seed, but says that it was hidden")
        assert roll.seed is not None
        is_same_trigger = trigger == self._last_trigger
        if roll.seed < self._current_seed_number or (is_same_trigger and roll.seed != self._current_seed_number):
            raise LogMismatchError(f"it comes from seed {roll.seed}, while seed {self._current_seed_number} was in use")
        expected_index = self._next_roll_index if is_same_trigger else 0
        if roll.place != expected_index:
            if version > 1:
                raise LogMismatchError(
                    f"it takes place {roll.place} in its interaction, where place {expected_index} comes next"
                )
            self.out_of_order_numbers.append(roll.number)
        self._last_trigger, self._next_roll_index, self._current_seed_number = trigger, roll.place + 1, roll.seed
        if roll.serial is None:
            self._add_unnumbered_roll(roll)
        else:
            self._add_numbered_roll(roll, roll.serial)

    def _add_unnumbered_roll(self, roll: ExportedRoll) -> None:
        """Record an open `roll` with no serial. Raise `LogMismatchError` if an earlier roll had one."""
        if self.serials_by_channel:
            raise LogMismatchError("it has no number, though it comes after rolls that have")
        self.unnumbered_count += 1
        self._unnumbered_channels.add(roll.channel)

    def _add_numbered_roll(self, roll: ExportedRoll, serial: int) -> None:
        """Record `serial` for the channel of `roll`, and in `deadline_serials` if a deadline rolled it.

        Raise `LogMismatchError` unless `serial` is the channel's next and the roll's time is that of its interaction,
        or later for a deadline.
        """
        interaction_time = format_utc_time(get_snowflake_time(int(roll.interaction)))
        if roll.time <= interaction_time if roll.deadline else roll.time != interaction_time:
            raise LogMismatchError(f"its time is not that of its interaction, {interaction_time}")
        if roll.deadline:  # a deadline has its own dice stream, so players must be able to confirm that there was one
            self.deadline_serials.append(serial)
        first_serial = 1 if roll.channel in self._unnumbered_channels else serial
        seen_serials = self.serials_by_channel.get(roll.channel, range(first_serial, first_serial))
        if serial != seen_serials.stop:
            raise LogMismatchError(f"it is #{serial} in its channel, where #{seen_serials.stop} comes next")
        self.serials_by_channel[roll.channel] = range(seen_serials.start, serial + 1)
