"""Queries for characters, with their party membership in one channel."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import orjson
from sqlalchemy import (
    ColumnElement,
    Connection,
    Select,
    bindparam,
    delete,
    false,
    func,
    insert,
    select,
    update,
)

from bot.storage.location import (
    HAS_LEFT_PARTY,
    IS_IN_PARTY,
    Location,
    channel_party,
    join_party_rows,
    match_channel_or_parent,
    parent_party,
)
from bot.storage.schema import characters, effects, front_ranks, party, replaced_sheets, sheet_changes
from bot.storage.sql import CompiledStatement
from engine.models.serialization import dump_sheet, load_sheet
from engine.models.sheet import Sheet
from engine.text.normalization import normalize_name

_columns = characters.c
_deserialize_sheet = lru_cache(maxsize=256)(load_sheet)  # cached because every check reads a sheet


@dataclass(slots=True)
class CharacterSummary:
    """A character without its sheet. A server's sheets can total megabytes, so searches load only this."""

    id: int
    owner: int
    name: str
    key: str  # the normalized name
    npc: bool
    dead: bool
    version: int
    in_party: bool
    left_party: bool
    chosen: bool  # its owner has chosen to play it, at some time


@dataclass(slots=True)
class Character(CharacterSummary):
    """A character with its serialized sheet."""

    owner_name: str | None
    former_owner: int | None
    sheet_json: str

    @property
    def sheet(self) -> Sheet:
        """The deserialized sheet, from an LRU cache."""
        return _deserialize_sheet(self.sheet_json)


class SerializedSheet(NamedTuple):
    """A sheet as JSON, with the fields that also have their own columns."""

    name: str
    npc: bool
    dead: bool
    sheet_json: str

    @classmethod
    def from_sheet(cls, sheet: Sheet) -> SerializedSheet:
        """Serialize `sheet`."""
        return cls(sheet.name, sheet.npc, sheet.dead, dump_sheet(sheet))

    @classmethod
    def from_json(cls, sheet_json: str) -> SerializedSheet:
        """Wrap a stored sheet, without the cost of validating it."""
        fields = orjson.loads(sheet_json)
        return cls(fields["name"], fields.get("npc", False), fields.get("dead", False), sheet_json)

    def replace_fields(self, **fields: object) -> SerializedSheet:
        """Return a copy with these fields of the sheet changed. They are not validated."""
        return SerializedSheet.from_json(orjson.dumps(orjson.loads(self.sheet_json) | fields).decode())


_IS_PINNED_IN_CHANNEL = func.coalesce(channel_party.c.pinned, false())
_IS_PINNED_IN_PARENT = func.coalesce(parent_party.c.pinned, false()) & IS_IN_PARTY
_IS_CHOSEN = (_columns.chosen > 0) | _IS_PINNED_IN_CHANNEL | _IS_PINNED_IN_PARENT
_IS_PARTY_MEMBER = IS_IN_PARTY & ~_columns.npc & ~_columns.dead
_SUMMARY_COLUMNS = (
    _columns.id,
    _columns.owner,
    _columns.name,
    _columns.key,
    _columns.npc,
    _columns.dead,
    _columns.version,
    _IS_PARTY_MEMBER,
    HAS_LEFT_PARTY,
    _IS_CHOSEN,
)
CHARACTER_COLUMNS = *_SUMMARY_COLUMNS, _columns.owner_name, _columns.former_owner, _columns.sheet
IS_OWNED_BY_USER = (_columns.owner == bindparam("user")) & _columns.deleted_at.is_(None)
# A character pinned in this channel comes first, then one in its party, so that two channels' games never mix.
ACTIVE_FIRST_ORDER = (
    _columns.dead,
    _IS_PINNED_IN_CHANNEL.desc(),
    _IS_PINNED_IN_PARENT.desc(),
    _columns.npc,
    IS_IN_PARTY.desc(),
    _columns.chosen.desc(),
    _columns.id,
)
# An NPC is playable only where it is pinned, so that a GM never reveals one by accident.
IS_PLAYABLE = ~_columns.npc | _IS_PINNED_IN_CHANNEL | _IS_PINNED_IN_PARENT

Query = Select[*tuple[Any, ...]]
_SUMMARY_QUERY: Query = (
    select(*_SUMMARY_COLUMNS).select_from(join_party_rows(characters)).where(_columns.server == bindparam("server"))
)
_NOT_DELETED_QUERY = _SUMMARY_QUERY.where(_columns.deleted_at.is_(None)).order_by(_columns.key, _columns.id)
_OWNED_QUERY = _SUMMARY_QUERY.where(IS_OWNED_BY_USER).order_by(*ACTIVE_FIRST_ORDER)
_OWNED_BY_OTHERS_QUERY = _NOT_DELETED_QUERY.where(_columns.owner != bindparam("user"))
_BY_NAME_QUERY = _NOT_DELETED_QUERY.where(_columns.key == bindparam("key"))
# Start from the channel's party rows, or the query planner would scan the server's characters.
_PARTY_ROW_IDS_QUERY = select(party.c.character).where(
    party.c.server == bindparam("server"), match_channel_or_parent(party.c.channel)
)
_PARTY_QUERY: Query = (
    select(*_SUMMARY_COLUMNS).select_from(join_party_rows(characters)).order_by(_columns.key, _columns.id)
)
_PARTY_QUERY = _PARTY_QUERY.where(
    _columns.id.in_(_PARTY_ROW_IDS_QUERY), _columns.deleted_at.is_(None), _IS_PARTY_MEMBER
)
_PARTY_WITH_SHEETS_QUERY = CompiledStatement(
    _PARTY_QUERY.with_only_columns(*CHARACTER_COLUMNS).limit(bindparam("most"))
)
_DELETED_QUERY = _SUMMARY_QUERY.where(_columns.deleted_at.is_not(None)).order_by(
    _columns.deleted_at.desc(), _columns.id.desc()
)
# Filter by id only, or the query planner would scan the server's characters.
_CHARACTER_QUERY: Query = select(_columns.server, *CHARACTER_COLUMNS).select_from(join_party_rows(characters))
_BY_IDS_QUERY = _CHARACTER_QUERY.where(_columns.id.in_(bindparam("ids", expanding=True)), _columns.deleted_at.is_(None))
_UPDATE_SHEET_STATEMENT = (
    update(characters).where(_columns.id == bindparam("character")).values(version=_columns.version + 1)
)


def _list_summaries(db: Connection, query: Query, location: Location, **parameters: object) -> list[CharacterSummary]:
    """Execute `query` with `location` and `parameters` bound, and return its rows as summaries."""
    return [CharacterSummary(*row) for row in db.execute(query, location._asdict() | parameters).all()]


def list_owned_characters(db: Connection, location: Location, user: int) -> list[CharacterSummary]:
    """Return the characters of `user`. The first is the one that they play at `location`."""
    return _list_summaries(db, _OWNED_QUERY, location, user=user)


def list_other_users_characters(db: Connection, location: Location, user: int) -> list[CharacterSummary]:
    """Return the server's characters that `user` does not own, ordered by name."""
    return _list_summaries(db, _OWNED_BY_OTHERS_QUERY, location, user=user)


def list_characters_by_name(db: Connection, location: Location, name: str) -> list[CharacterSummary]:
    """Return the server's characters whose normalized name equals that of `name`."""
    return _list_summaries(db, _BY_NAME_QUERY, location, key=normalize_name(name))


def list_party_characters(db: Connection, location: Location) -> list[CharacterSummary]:
    """Return the living player characters in the party at `location`, ordered by name."""
    return _list_summaries(db, _PARTY_QUERY, location)


def load_party_characters(db: Connection, location: Location, limit: int) -> list[Character]:
    """Return up to `limit` living player characters in the party at `location`, with sheets, ordered by name."""
    return [Character(*row) for row in _PARTY_WITH_SHEETS_QUERY.execute(db, location._asdict() | {"most": limit})]


def list_deleted_characters(
    db: Connection, location: Location, owner: int | None, limit: int
) -> list[CharacterSummary]:
    """Return up to `limit` soft-deleted characters of `owner`, or of anyone if None, latest deletion first."""
    return _list_summaries(
        db, (_DELETED_QUERY if owner is None else _DELETED_QUERY.where(_columns.owner == owner)).limit(limit), location
    )


def load_characters(db: Connection, location: Location, character_ids: Sequence[int]) -> list[Character]:
    """Return the characters `character_ids` in that order, omitting any that are deleted or in another server."""
    rows = db.execute(_BY_IDS_QUERY, location._asdict() | {"ids": character_ids}).all() if character_ids else []
    characters_by_id = {row.id: Character(*row[1:]) for row in rows if row.server == location.server}
    return [characters_by_id[character_id] for character_id in character_ids if character_id in characters_by_id]


def count_characters(db: Connection, server: int, owner: int | None = None, *, deleted: bool = False) -> int:
    """Count the characters in `server`, or only those of `owner`. With `deleted`, count soft-deleted ones instead."""
    deletion_filter = _columns.deleted_at.is_not(None) if deleted else _columns.deleted_at.is_(None)
    query = select(func.count()).where(_columns.server == server, deletion_filter)
    return db.execute(query if owner is None else query.where(_columns.owner == owner)).scalar_one()


def _build_sheet_values(sheet: SerializedSheet) -> dict[str, object]:
    """Return the column values of a `characters` row that derive from `sheet`."""
    return {
        "key": normalize_name(sheet.name),
        "name": sheet.name,
        "npc": sheet.npc,
        "dead": sheet.dead,
        "sheet": sheet.sheet_json,
    }


def insert_characters(
    db: Connection, server: int, owner: int, owner_name: str, sheets: Sequence[SerializedSheet]
) -> dict[int, bool]:
    """Insert one character per sheet for `owner`. Return a mapping from each new id to whether it is an NPC."""
    common_values = {"server": server, "owner": owner, "owner_name": owner_name, "version": 1, "chosen": 0}
    rows = db.execute(
        insert(characters).returning(_columns.id, _columns.npc),
        [common_values | _build_sheet_values(sheet) for sheet in sheets],
    )
    return {row.id: row.npc for row in rows}


def update_sheets(db: Connection, sheets: Sequence[tuple[int, SerializedSheet]]) -> None:
    """Store each sheet under its character's id, with its name and flag columns, and increment the row's version."""
    db.execute(
        _UPDATE_SHEET_STATEMENT,
        [{"character": character_id, **_build_sheet_values(sheet)} for character_id, sheet in sheets],
    )


def mark_character_chosen(db: Connection, character_id: int, interaction_id: int) -> None:
    """Record that `interaction_id` chose a character. Its owner's most recent choice is the active one."""
    db.execute(update(characters).where(_columns.id == character_id), {"chosen": interaction_id})


def clear_chosen_characters(db: Connection, server: int, owner: int) -> None:
    """Reset the `chosen` column of every character of `owner` in `server`."""
    db.execute(
        update(characters).where(_columns.server == server, _columns.owner == owner, _columns.chosen > 0), {"chosen": 0}
    )


def set_owner(
    db: Connection, character_id: int, owner: int, owner_name: str | None, former_owner: int | None = None
) -> None:
    """Transfer a character to `owner`, and reset its `chosen` column."""
    changes = {"owner": owner, "owner_name": owner_name, "former_owner": former_owner, "chosen": 0}
    db.execute(update(characters).where(_columns.id == character_id), changes)


def set_deleted_at(db: Connection, character_id: int, deleted_at: int | None) -> None:
    """Soft-delete a character at the time `deleted_at`, or restore it if that is None."""
    db.execute(update(characters).where(_columns.id == character_id), {"deleted_at": deleted_at})


def purge_characters(db: Connection, character_ids: Collection[int], only_if: ColumnElement[bool]) -> None:
    """Permanently delete those of `character_ids` that match `only_if`, with every row that belongs to them."""
    statement = delete(characters).where(_columns.id.in_(character_ids), only_if)
    for character_id, server in db.execute(statement.returning(_columns.id, _columns.server)).all():
        for table in (party, front_ranks, effects, replaced_sheets):
            db.execute(delete(table).where(table.c.server == server, table.c.character == character_id))
        db.execute(delete(sheet_changes).where(sheet_changes.c.character == character_id))
