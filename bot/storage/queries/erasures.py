"""Record each completed `/forget`, without the member's id, so that a restore cannot undo it."""

from hashlib import sha256
from typing import NamedTuple

from sqlalchemy import Connection, select

from bot.storage.schema import erasures
from bot.storage.sql import upsert_row


class Erasure(NamedTuple):
    """A completed `/forget`. Marker files store these fields by position."""

    id: int  # of the interaction
    server: int | None  # None for every server
    member_digest: str
    character_ids: str  # JSON: the characters that it erased


def hash_member_id(member_id: int) -> str:
    """Return the digest that stands for `member_id` in an `Erasure`."""
    return sha256(f"tenfoot erasure {member_id}".encode()).hexdigest()


def insert_erasure(db: Connection, erasure: Erasure) -> None:
    """Store `erasure`, unless it is stored already."""
    upsert_row(db, erasures, erasure._asdict())


def list_erasures(db: Connection) -> list[Erasure]:
    """Return every stored erasure, oldest first."""
    return list(map(Erasure._make, db.execute(select(erasures).order_by(erasures.c.id))))
