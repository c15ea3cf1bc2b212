"""Queries for fights and their steps. Characters appear only by id, so no name here outlives its sheet."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pydantic import TypeAdapter
from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from bot.storage.location import Location
from bot.storage.queries.rolls import DuplicateInteractionError
from bot.storage.schema import characters, fight_steps, fights, live_messages
from bot.storage.sql import CompiledStatement, upsert_row
from engine.gameplay.combat.combatants import Effect
from engine.gameplay.combat.events import FightEvent
from engine.gameplay.combat.state import FightState

MAX_UNDO_DEPTH = 30
MAX_RETAINED_FIGHTS = 10
_MAX_REDRAWN_CARDS = 20

_fight_columns, _step_columns = fights.c, fight_steps.c


class FightRecord(NamedTuple):
    """A stored fight. `card` is the id of its current card, the one that has the buttons."""

    id: int
    card: int
    state: FightState


@dataclass(frozen=True)
class FightSnapshot:
    """The state that undoing a step restores. Stored as JSON, by field name. Sheets have their own history."""

    state: FightState
    card: int
    effects: dict[int, tuple[Effect, ...]]  # by id, for the characters whose effects changed
    effects_after: dict[int, tuple[Effect, ...]] = field(default_factory=dict)
    post: int | None = None  # the action id of the step's sheet changes, if it differs from the step's id


class FightStep(NamedTuple):
    """The events of one command or button click in a fight, and the card that shows them."""

    id: int
    card: int
    round: int
    events: list[FightEvent]
    undone: bool = False


_STATE_ADAPTER = TypeAdapter(FightState)
_SNAPSHOT_ADAPTER = TypeAdapter(FightSnapshot)
_EVENTS_ADAPTER = TypeAdapter(list[FightEvent])
_IS_IN_CHANNEL = (_fight_columns.server == bindparam("server")) & (_fight_columns.channel == bindparam("channel"))
_FIGHT_QUERY = select(_fight_columns.id, _fight_columns.card, _fight_columns.state).where(_IS_IN_CHANNEL)
_ACTIVE_CARD_QUERY = CompiledStatement(select(_fight_columns.card).where(_IS_IN_CHANNEL, ~_fight_columns.ended))
_ACTIVE_FIGHT_QUERY = CompiledStatement(_FIGHT_QUERY.where(~_fight_columns.ended))
_FIGHT_BY_CARD_QUERY = CompiledStatement(
    _FIGHT_QUERY.join(fight_steps, _step_columns.fight == _fight_columns.id).where(
        _step_columns.id == bindparam("card")
    )
)

_IS_IN_FIGHT = (_step_columns.server == bindparam("server")) & (_step_columns.fight == bindparam("fight"))
_STEP_EVENTS_QUERY = CompiledStatement(select(_step_columns.events).where(_step_columns.id == bindparam("id")))
_LAST_STEP_NUMBER_QUERY = CompiledStatement(select(func.max(_step_columns.number)).where(_IS_IN_FIGHT))
_LAST_STEP_ID_QUERY = CompiledStatement(
    select(_step_columns.id).where(_IS_IN_FIGHT, ~_step_columns.undone).order_by(_step_columns.number.desc()).limit(1)
)
_CARD_STEPS_QUERY = CompiledStatement(
    select(_step_columns.id, _step_columns.round, _step_columns.events, _step_columns.undone)
    .where(_step_columns.card == bindparam("card"))
    .order_by(_step_columns.number)
)
_INSERT_STEP_STATEMENT = CompiledStatement(insert(fight_steps))


def _deserialize_fight(row: Sequence[Any] | None) -> FightRecord | None:
    """Return the record for an `(id, card, state)` row, or None if there is no row."""
    return FightRecord(row[0], row[1], _STATE_ADAPTER.validate_json(row[2])) if row else None


def find_active_card_id(db: Connection, location: Location) -> int | None:
    """Return the id of the current card of the fight in progress at `location`, or None if there is no such fight."""
    card_id: int | None = _ACTIVE_CARD_QUERY.fetch_scalar(db, location._asdict())
    return card_id


def get_active_fight(db: Connection, location: Location) -> FightRecord | None:
    """Return the fight in progress at `location`, or None if there is none."""
    return _deserialize_fight(_ACTIVE_FIGHT_QUERY.execute(db, location._asdict()).fetchone())


def list_card_ids_for_characters(db: Connection, character_ids: Collection[int]) -> list[int]:
    """Return the card ids of the latest fights in progress in the servers of `character_ids`.

    The whole server is searched because a thread's card can show its parent channel's party.
    """
    server_query = select(characters.c.server).where(characters.c.id.in_(character_ids))
    query = select(_fight_columns.card).where(_fight_columns.server.in_(server_query), ~_fight_columns.ended)
    return list(db.scalars(query.order_by(_fight_columns.card.desc()).limit(_MAX_REDRAWN_CARDS)))


def list_active_locations(db: Connection, server: int, channels: Collection[int]) -> list[Location]:
    """Return where the latest fights are under way in `channels` and their threads."""
    parent = func.coalesce(live_messages.c.parent, _fight_columns.channel)
    query = select(_fight_columns.channel, parent).outerjoin(live_messages, live_messages.c.post == _fight_columns.card)
    query = query.where(
        _fight_columns.server == server,
        ~_fight_columns.ended,
        _fight_columns.channel.in_(channels) | parent.in_(channels),
    )
    return [
        Location(server, *row)
        for row in db.execute(query.order_by(_fight_columns.card.desc()).limit(_MAX_REDRAWN_CARDS))
    ]


def find_fight_by_card(db: Connection, location: Location, card_id: int) -> FightRecord | None:
    """Return the fight at `location` that has the card `card_id`, or None if its steps are no longer stored."""
    return _deserialize_fight(_FIGHT_BY_CARD_QUERY.execute(db, location._asdict() | {"card": card_id}).fetchone())


def upsert_fight(db: Connection, location: Location, fight: FightRecord) -> None:
    """Insert `fight` at `location`, or update its card and state."""
    row = {"id": fight.id, "server": location.server, "channel": location.channel, "card": fight.card}
    state_json = _STATE_ADAPTER.dump_json(fight.state, exclude_defaults=True).decode()
    upsert_row(db, fights, row | {"ended": fight.state.ended, "state": state_json}, "card", "ended", "state")


def find_ended_fight(db: Connection, location: Location, card_id: int) -> FightRecord | None:
    """Return the ended fight whose last card is `card_id`, or None. `prune_fights` retains only the latest few."""
    return _deserialize_fight(
        db.execute(_FIGHT_QUERY.where(_fight_columns.card == card_id, _fight_columns.ended), location._asdict()).first()
    )


def prune_fights(db: Connection, location: Location) -> None:
    """Delete the steps of every fight at `location`, and all but the latest `MAX_RETAINED_FIGHTS` fights.

    Only a channel's latest fight needs steps. Earlier fights are retained for their treasure, and their dice stay in
    the roll log.
    """
    is_in_channel = (_fight_columns.server == location.server) & (_fight_columns.channel == location.channel)
    fight_ids = db.scalars(select(_fight_columns.id).where(is_in_channel).order_by(_fight_columns.id.desc())).all()
    db.execute(delete(fight_steps).where(_step_columns.server == location.server, _step_columns.fight.in_(fight_ids)))
    db.execute(delete(fights).where(_fight_columns.id.in_(fight_ids[MAX_RETAINED_FIGHTS:])))


def insert_step(db: Connection, server: int, fight_id: int, step: FightStep, snapshot: FightSnapshot | None) -> None:
    """Append `step` to a fight, with the `snapshot` that undoes it, or None if it cannot be undone.

    Drop the snapshot from `MAX_UNDO_DEPTH` steps ago. Raise `DuplicateInteractionError` if the step is already stored.
    """
    if _STEP_EVENTS_QUERY.fetch_scalar(db, {"id": step.id}):
        raise DuplicateInteractionError
    step_number = (_LAST_STEP_NUMBER_QUERY.fetch_scalar(db, {"server": server, "fight": fight_id}) or 0) + 1
    events_json = _EVENTS_ADAPTER.dump_json(step.events, exclude_defaults=True).decode()
    snapshot_json = _SNAPSHOT_ADAPTER.dump_json(snapshot, exclude_defaults=True).decode() if snapshot else None
    row = step._asdict() | {
        "server": server,
        "fight": fight_id,
        "number": step_number,
        "events": events_json,
        "undo": snapshot_json,
    }
    _INSERT_STEP_STATEMENT.execute(db, row)
    if step_number > MAX_UNDO_DEPTH:
        is_beyond_undo_depth = (
            (_step_columns.server == server)
            & (_step_columns.fight == fight_id)
            & (_step_columns.number == step_number - MAX_UNDO_DEPTH)
        )
        db.execute(update(fight_steps).where(is_beyond_undo_depth), {"undo": None})


def upsert_step(db: Connection, server: int, fight_id: int, step: FightStep, snapshot: FightSnapshot) -> None:
    """Insert `step`, or append its events to the stored step with the same id.

    A step can be recorded in parts, as when one click rolls everyone's save. Only the first part's `snapshot` is
    stored.
    """
    stored_events_json = _STEP_EVENTS_QUERY.fetch_scalar(db, {"id": step.id})
    if stored_events_json is None:
        insert_step(db, server, fight_id, step, snapshot)
    else:
        events_json = _EVENTS_ADAPTER.dump_json(
            [*_EVENTS_ADAPTER.validate_json(stored_events_json), *step.events], exclude_defaults=True
        )
        db.execute(update(fight_steps).where(_step_columns.id == step.id), {"events": events_json.decode()})


def mark_steps_undone(db: Connection, step_ids: Collection[int]) -> None:
    """Mark the steps `step_ids` as undone, and drop their snapshots."""
    db.execute(update(fight_steps).where(_step_columns.id.in_(step_ids)), {"undo": None, "undone": True})


def list_card_steps(db: Connection, card_id: int) -> list[FightStep]:
    """Return the steps of the card `card_id` in order, including those that were undone."""
    rows = _CARD_STEPS_QUERY.execute(db, {"card": card_id})
    return [
        FightStep(step_id, card_id, round_number, _EVENTS_ADAPTER.validate_json(events_json), bool(undone))
        for step_id, round_number, events_json, undone in rows
    ]


def get_last_step_id(db: Connection, server: int, fight_id: int) -> int:
    """Return the id of the latest step that has not been undone. One always exists: the first cannot be undone."""
    step_id: int = _LAST_STEP_ID_QUERY.fetch_scalar(db, {"server": server, "fight": fight_id})
    return step_id


def pop_step_snapshot(db: Connection, step_id: int) -> FightSnapshot | None:
    """Mark the step `step_id` as undone and return its snapshot, or return None if it cannot be undone."""
    snapshot_json = db.execute(select(_step_columns.undo).where(_step_columns.id == step_id)).scalar()
    if snapshot_json:
        mark_steps_undone(db, [step_id])
    return _SNAPSHOT_ADAPTER.validate_json(snapshot_json) if snapshot_json else None
