"""Queries for the history of changes to sheets."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, func, insert, select, update

from bot.storage.location import Location
from bot.storage.schema import sheet_changes

_columns = sheet_changes.c


class SheetChange(NamedTuple):
    """One change to a character's sheet, and the member who made it. The fields are columns of `sheet_changes`."""

    server: int
    channel: int
    interaction: int
    member: int | None
    member_name: str
    character: int
    name: str
    fields: str = ""
    was: str = ""
    now: str = ""
    post: int | None = None
    undo: str | None = None


_CHANGES_QUERY = select(*(_columns[field] for field in SheetChange._fields)).order_by(_columns.number.desc())


def insert_changes(db: Connection, changes: Sequence[SheetChange]) -> None:
    """Append `changes` to the history."""
    if changes:
        db.execute(insert(sheet_changes), [change._asdict() for change in changes])


def list_latest_changes(db: Connection, location: Location, limit: int) -> list[SheetChange]:
    """Return up to `limit` changes made at `location`, newest first."""
    query = _CHANGES_QUERY.where(_columns.server == location.server, _columns.channel == location.channel).limit(limit)
    return list(map(SheetChange._make, db.execute(query)))


def list_action_changes(db: Connection, server: int, action_id: int) -> list[SheetChange]:
    """Return the changes made by the action `action_id` in `server`, newest first."""
    return [
        SheetChange._make(row)
        for row in db.execute(_CHANGES_QUERY.where(_columns.post == action_id))
        if row.server == server
    ]


def mark_changes_undone(db: Connection, action_id: int) -> None:
    """Clear the undo data of the changes made by the action `action_id`."""
    db.execute(update(sheet_changes).where(_columns.post == action_id), {"undo": None})


def has_changed_since(db: Connection, character_id: int, field: str, interaction_id: int) -> bool:
    """Return whether `field` of a character's sheet was changed by an interaction after `interaction_id`."""
    query = select(_columns.number).where(_columns.character == character_id, _columns.interaction > interaction_id)
    return db.execute(query.where(_columns.fields.contains(f" {field} ")).limit(1)).first() is not None


def has_manual_edit_since(db: Connection, character_id: int, field: str, action_id: int) -> bool:
    """Return whether `field` of a character's sheet was edited manually after the action `action_id` changed the sheet.

    A change made by gameplay has an action id, and a manual edit has none.
    """
    query = select(_columns.number).where(
        _build_later_changes_filter(db, character_id, field, action_id), _columns.post.is_(None)
    )
    return db.execute(query.limit(1)).first() is not None


def load_undo_data_since(db: Connection, character_id: int, field: str, action_id: int) -> dict[int, str]:
    """Return the undo JSON of each change to `field` after `action_id` that is not undone, by number, oldest first."""
    query = select(_columns.number, _columns.undo).where(
        _build_later_changes_filter(db, character_id, field, action_id), _columns.undo.is_not(None)
    )
    return {row.number: row.undo for row in db.execute(query.order_by(_columns.number))}


def update_undo_data(db: Connection, undo_by_number: Mapping[int, str]) -> None:
    """Replace the undo JSON of each change in `undo_by_number`."""
    for number, undo_json in undo_by_number.items():
        db.execute(update(sheet_changes).where(_columns.number == number), {"undo": undo_json})


def _build_later_changes_filter(db: Connection, character_id: int, field: str, action_id: int) -> ColumnElement[bool]:
    """Query the character's last change by `action_id`, and return the SQL condition for later changes to `field`."""
    is_same_character = _columns.character == character_id
    change_number: int = db.execute(
        select(func.max(_columns.number)).where(is_same_character, _columns.post == action_id)
    ).scalar_one()
    return is_same_character & (_columns.number > change_number) & _columns.fields.contains(f" {field} ")
