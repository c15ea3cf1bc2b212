"""Queries for each channel's latest delve, and the snapshots that Undo restores."""

from dataclasses import dataclass, field, replace

from pydantic import TypeAdapter
from sqlalchemy import Connection, bindparam, select

from bot.storage.location import Location
from bot.storage.schema import delves
from bot.storage.sql import CompiledStatement, upsert_row
from engine.gameplay.combat.combatants import Effect
from engine.gameplay.exploration.delve import Delve

MAX_SNAPSHOT_COUNT = 12


@dataclass(frozen=True)
class DelveSnapshot:
    """The delve before one action, and what else that action changed. Stored as JSON, by field name."""

    delve: Delve
    version: int
    lit: bool = False
    bearer: int | None = None
    fuel: str | None = None  # taken from the bearer's gear
    # before the turn shortened them, by character or foe id
    effects: dict[int, tuple[Effect, ...]] = field(default_factory=dict)
    effects_after: dict[int, tuple[Effect, ...]] = field(default_factory=dict)  # the same effects after the turn
    fight: int | None = None  # the id of those foes' fight
    post: int | None = None  # the action id of a /rest


@dataclass(frozen=True)
class DelveRecord:
    """A stored delve. `earlier` is its undo history, oldest first."""

    id: int
    delve: Delve
    ended: bool = False
    version: int = 0  # incremented by public changes only, never by secret ones
    earlier: tuple[DelveSnapshot, ...] = ()

    def with_next_version(self, delve: Delve, snapshot: DelveSnapshot | None = None) -> DelveRecord:
        """Return the next version of this record, with `delve` as its state.

        Append `snapshot`, or by default a snapshot of the current state, and keep the last `MAX_SNAPSHOT_COUNT`.
        """
        snapshots = (*self.earlier, snapshot or DelveSnapshot(self.delve, self.version))[-MAX_SNAPSHOT_COUNT:]
        return replace(self, delve=delve, version=self.version + 1, earlier=snapshots)


_DELVE_ADAPTER, _SNAPSHOTS_ADAPTER = TypeAdapter(Delve), TypeAdapter(tuple[DelveSnapshot, ...])
_columns = delves.c
_IS_IN_CHANNEL = (_columns.server == bindparam("server")) & (_columns.channel == bindparam("channel"))
# run by every attack
_ACTIVE_DELVE_QUERY = CompiledStatement(select(_columns.id, _columns.body).where(_IS_IN_CHANNEL, ~_columns.ended))


def get_active_delve(db: Connection, location: Location) -> tuple[int, Delve] | None:
    """Return the id and state of the delve in progress at `location`, or None if there is none."""
    row = _ACTIVE_DELVE_QUERY.execute(db, location._asdict()).fetchone()
    return (row[0], _DELVE_ADAPTER.validate_json(row[1])) if row else None


def find_latest_delve(db: Connection, location: Location) -> DelveRecord | None:
    """Return the latest delve at `location`, even if it has ended, or None if there has been none."""
    row = db.execute(select(delves).where(_IS_IN_CHANNEL), location._asdict()).first()
    if not row:
        return None
    return DelveRecord(
        row.id,
        _DELVE_ADAPTER.validate_json(row.body),
        row.ended,
        row.version,
        _SNAPSHOTS_ADAPTER.validate_json(row.earlier),
    )


def upsert_delve(db: Connection, location: Location, record: DelveRecord) -> None:
    """Store `record` as the latest delve at `location`."""
    values = {
        "id": record.id,
        "ended": record.ended,
        "version": record.version,
        "body": _DELVE_ADAPTER.dump_json(record.delve).decode(),
        "earlier": _SNAPSHOTS_ADAPTER.dump_json(record.earlier).decode(),
    }
    upsert_row(db, delves, {"server": location.server, "channel": location.channel, **values}, *values)
