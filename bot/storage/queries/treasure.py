"""Queries for rolled treasure, and whether it has been shared out."""

from typing import NamedTuple

from pydantic import TypeAdapter
from sqlalchemy import Connection, select, update

from bot.storage.schema import treasures
from bot.storage.sql import upsert_row
from engine.errors import Refusal
from engine.gameplay.treasure.hoard import Hoard

_HOARD_ADAPTER = TypeAdapter(Hoard)
_columns = treasures.c


class TreasureRecord(NamedTuple):
    """A stored hoard. `shared` is the id of the interaction that shared it out, or None."""

    hoard: Hoard
    shared: int | None


def upsert_treasure(db: Connection, server: int, treasure_id: int, hoard: Hoard) -> None:
    """Insert `hoard` as the treasure `treasure_id`, or replace that treasure's hoard."""
    upsert_row(
        db, treasures, {"id": treasure_id, "server": server, "body": _HOARD_ADAPTER.dump_json(hoard).decode()}, "body"
    )


def has_treasure(db: Connection, treasure_id: int) -> bool:
    """Return whether the treasure `treasure_id` is stored."""
    return db.execute(select(_columns.id).where(_columns.id == treasure_id)).first() is not None


def load_treasure(db: Connection, server: int, treasure_id: int) -> TreasureRecord:
    """Return the treasure `treasure_id` of `server`. Raise `Refusal` if it does not exist."""
    row = db.execute(
        select(_columns.body, _columns.shared).where(_columns.id == treasure_id, _columns.server == server)
    ).first()
    if not row:
        raise Refusal(t"I no longer have that treasure. Roll it again with `/treasure`.")
    return TreasureRecord(_HOARD_ADAPTER.validate_json(row.body), row.shared)


def set_shared_by(db: Connection, treasure_id: int, interaction_id: int | None) -> None:
    """Record that `interaction_id` shared out a treasure, or mark the treasure as unshared if it is None."""
    db.execute(update(treasures).where(_columns.id == treasure_id), {"shared": interaction_id})
