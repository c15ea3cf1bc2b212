"""Queries for the roll log."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import (
    ColumnElement,
    Connection,
    Select,
    bindparam,
    case,
    false,
    func,
    select,
    text,
    true,
    update,
)

from bot.storage.location import Location
from bot.storage.schema import rolls
from bot.storage.sql import CompiledStatement
from engine.roll_log.records import LoggedRoll

UNDONE_LABEL = "undone"
_RECENT_ROLL_LIMIT = 1000
_columns = rolls.c
IS_UNDONE = (_columns.label == UNDONE_LABEL) | _columns.label.endswith(f" · {UNDONE_LABEL}")
_ROLL_QUERY = select(*(_columns[field] for field in LoggedRoll._fields))
_ACTION_ROLLS_QUERY = _ROLL_QUERY.where(
    _columns.post.in_(bindparam("posts")), _columns.step == bindparam("step")
).order_by(_columns.number)


def _build_insert_statement() -> CompiledStatement:
    """Return the compiled INSERT for one roll, which does nothing if that roll is already logged."""
    column_names = [column.name for column in rolls.c if column is not _columns.number]
    columns = ", ".join(f'"{name}"' for name in column_names)
    placeholders = ", ".join(f":{name}" for name in column_names)
    unique_columns = "interaction, deadline, hidden, place"
    return CompiledStatement(
        text(f"INSERT INTO rolls ({columns}) VALUES ({placeholders}) ON CONFLICT ({unique_columns}) DO NOTHING")
    )


_INSERT_STATEMENT = _build_insert_statement()
_LAST_SERIAL_QUERY = CompiledStatement(
    select(_columns.serial)
    .where(_columns.server == bindparam("server"), _columns.channel == bindparam("channel"), _columns.seed.is_not(None))
    .order_by(_columns.number.desc())
    .limit(1)
)


class DuplicateInteractionError(Exception):
    """Discord delivered an interaction twice, and the first delivery has already been handled."""


def insert_roll(db: Connection, roll: LoggedRoll) -> None:
    """Append `roll` to the log. Raise `DuplicateInteractionError` if it is already there."""
    if not _INSERT_STATEMENT.execute(db, roll._asdict() | {"hidden": roll.seed is None}).rowcount:
        raise DuplicateInteractionError


def get_last_serial(db: Connection, location: Location) -> int:
    """Return the serial number of the latest open roll at `location`, or 0 if there is none."""
    return _LAST_SERIAL_QUERY.fetch_scalar(db, {"server": location.server, "channel": location.channel}) or 0


def _stream_rolls(db: Connection, query: Select[*tuple[Any, ...]]) -> Iterator[LoggedRoll]:
    """Yield the rolls of `query`, fetched in small batches because one roll can contain ten thousand dice."""
    with db.execute(query.execution_options(yield_per=20)) as rows:
        yield from map(LoggedRoll._make, rows)


def _build_location_filter(server: int, channel: int | None) -> ColumnElement[bool]:
    """Return the SQL condition that a roll is in `channel` of `server`, or anywhere in `server` if that is None."""
    return _columns.server == server if channel is None else (_columns.server == server) & (_columns.channel == channel)


class LogAudience(NamedTuple):
    """Which rolls a reader of the log may see. Everyone sees public rolls."""

    sees_all_rolls: bool = False
    member_id: int | None = None  # the member whose own secret rolls are also visible

    @property
    def visibility_filter(self) -> ColumnElement[bool]:
        """The SQL condition that a roll is visible to this audience."""
        if self.sees_all_rolls:
            return true()
        is_own_secret = (
            (_columns.show == "secret") & build_notified_filter(self.member_id) if self.member_id else false()
        )
        return (_columns.show == "public") | is_own_secret


def build_notified_filter(member: int) -> ColumnElement[bool]:
    """Return the SQL condition that `member` is a roll's player or rival, and was notified of it."""
    return ((_columns.player == member) & _columns.player_told) | ((_columns.rival == member) & _columns.rival_told)


def iter_latest_rolls(db: Connection, location: Location, audience: LogAudience, limit: int) -> Iterator[LoggedRoll]:
    """Yield up to `limit` rolls at `location` that `audience` may see, newest first."""
    query = _ROLL_QUERY.where(_build_location_filter(location.server, location.channel), audience.visibility_filter)
    return _stream_rolls(db, query.order_by(_columns.number.desc()).limit(limit))


def get_roll_number_range(
    db: Connection, server: int, channel: int | None, audience: LogAudience, times: range
) -> range:
    """Return the range from the first to the last `number` of the visible rolls made in `times`, or an empty range.

    Concurrent rolls can be logged out of time order. If `channel` is None, search the whole server.
    """
    query = select(func.min(_columns.number), func.max(_columns.number)).where(
        _build_location_filter(server, channel), audience.visibility_filter
    )
    first, last = db.execute(query.where(_columns.time >= times.start, _columns.time < times.stop)).one()
    return range(first, last + 1) if first else range(0)


def iter_rolls_by_number(
    db: Connection, server: int, channel: int | None, audience: LogAudience, numbers: range
) -> Iterator[LoggedRoll]:
    """Yield the visible rolls whose `number` is in the non-empty range `numbers`, oldest first.

    If `channel` is None, search the whole server.
    """
    # Selecting the numbers first means that only they are sorted, not whole rows.
    number_query = select(_columns.number).where(
        _build_location_filter(server, channel), _columns.number.between(numbers[0], numbers[-1])
    )
    return _stream_rolls(
        db, _ROLL_QUERY.where(_columns.number.in_(number_query), audience.visibility_filter).order_by(_columns.number)
    )


def list_action_rolls(db: Connection, server: int, action_id: int, step: int = 0) -> list[LoggedRoll]:
    """Return the rolls of one `step` of the action `action_id`, oldest first."""
    return list_rolls_for_actions(db, server, [action_id], step)


def list_rolls_for_actions(db: Connection, server: int, action_ids: Sequence[int], step: int = 0) -> list[LoggedRoll]:
    """Return the rolls of one `step` of all the actions `action_ids`, oldest first."""
    logged_rolls = map(LoggedRoll._make, db.execute(_ACTION_ROLLS_QUERY, {"posts": action_ids, "step": step}).all())
    # The server is filtered in Python so that the query planner can choose only the index on `post`.
    return [roll for roll in logged_rolls if roll.server == server]


def find_last_check(db: Connection, server: int, channel: int, character_id: int) -> LoggedRoll | None:
    """Return a character's latest check or contest that its player was notified of, or None.

    Only the last `_RECENT_ROLL_LIMIT` rolls in `channel` are searched.
    """
    recent_query = (
        select(_columns.number)
        .where(_build_location_filter(server, channel))
        .order_by(_columns.number.desc())
        .limit(_RECENT_ROLL_LIMIT)
    )
    is_roller = (_columns.character == character_id) & _columns.player_told & _columns.kind.in_(["check", "contest"])
    is_rival = (_columns.rival_character == character_id) & _columns.rival_told & (_columns.kind == "contest")
    row = db.execute(
        _ROLL_QUERY.where(_columns.number.in_(recent_query), is_roller | is_rival)
        .order_by(_columns.number.desc())
        .limit(1)
    ).first()
    return LoggedRoll._make(row) if row else None


def has_checked_since(db: Connection, player: int, character_id: int, roll_number: int) -> bool:
    """Return whether a character rolled a check or contest after the roll `roll_number`, in any channel.

    Only rolls that `player` was notified of count.
    """
    is_own_roll = (_columns.player == player) & (_columns.character == character_id) & _columns.player_told
    query = select(_columns.number).where(
        is_own_roll, _columns.number > roll_number, _columns.kind.in_(["check", "contest"])
    )
    return db.execute(query.limit(1)).first() is not None


def reveal_rolls(db: Connection, action_id: int) -> None:
    """Make the rolls of the action `action_id` public, and mark their players as notified."""
    db.execute(
        update(rolls).where(_columns.post == action_id), {"show": "public", "player_told": True, "rival_told": True}
    )


def mark_rolls_undone(db: Connection, action_id: int, applied_by: Collection[int] = ()) -> bool:
    """Label as undone the rolls of `action_id`, and the hit point changes of the interactions `applied_by`.

    Return whether any of them had dice. They stay in the log, since its numbering must have no gaps.
    """
    label = case((_columns.label == "", UNDONE_LABEL), else_=_columns.label + f" · {UNDONE_LABEL}")
    is_command_roll = (_columns.interaction == action_id) & ~_columns.deadline
    if applied_by and action_id not in applied_by:  # the attack roll stays valid, and can be applied again
        is_command_roll &= _columns.kind != "attack"
    is_applied_hp_change = _columns.interaction.in_(applied_by) & (_columns.kind == "hp")
    should_mark = (is_command_roll | is_applied_hp_change) & ~IS_UNDONE
    row_with_dice = db.execute(select(_columns.number).where(should_mark, _columns.dice != "[]").limit(1)).first()
    db.execute(update(rolls).where(should_mark).values(label=label))
    return row_with_dice is not None
