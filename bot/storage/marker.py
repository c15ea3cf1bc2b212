"""Keep a marker file beside a SQLite database, which reveals when an older copy has taken the database's place."""

import os
from pathlib import Path
from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError
from sqlalchemy import Connection, select

from bot.storage import sqlite
from bot.storage.queries.erasures import Erasure, list_erasures
from bot.storage.schema import generation
from bot.storage.sql import upsert_row
from engine.errors import OutageError


class Marker(NamedTuple):
    """How far a database has come. The marker file stores these fields by position."""

    generation: int = 0
    erasures: tuple[Erasure, ...] = ()


_MARKER_ADAPTER = TypeAdapter(Marker)


def get_generation(db: Connection) -> int:
    """Return the database's generation counter."""
    return db.scalar(select(generation.c.number)) or 0


def advance_generation(db: Connection, minimum: int = 0) -> None:
    """Raise the generation counter above both its own value and `minimum`."""
    upsert_row(db, generation, {"id": 1, "number": max(get_generation(db), minimum) + 1}, "number")


def build_marker(db: Connection) -> Marker:
    """Return the marker that describes `db`. Write it only after the transaction has committed."""
    return Marker(get_generation(db), tuple(list_erasures(db)))


def read_marker(database_path: Path) -> Marker:
    """Return the marker beside `database_path`, or an empty one if there is none.

    Raise `OutageError` if it is damaged.
    """
    path = sqlite.get_sidecar_path(database_path, ".marker")
    try:
        return _MARKER_ADAPTER.validate_json(path.read_bytes()) if path.exists() else Marker()
    except ValidationError:
        raise OutageError(t"{path} is damaged. Delete it, then run `tenfoot restore` with no file.") from None


def write_marker(database_path: Path, marker: Marker) -> None:
    """Replace the marker beside `database_path` atomically."""
    temporary_path = sqlite.get_sidecar_path(database_path, ".marker-new")
    temporary_path.touch(0o600)
    with temporary_path.open("wb") as file:
        file.write(_MARKER_ADAPTER.dump_json(marker))
        file.flush()
        os.fsync(file.fileno())
    temporary_path.replace(sqlite.get_sidecar_path(database_path, ".marker"))
