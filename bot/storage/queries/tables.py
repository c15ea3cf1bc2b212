"""Queries for a server's custom random tables."""

import json

from sqlalchemy import ColumnElement, Connection, delete, insert, select

from bot.storage.schema import random_tables
from engine.tables.table import Table
from engine.text.normalization import normalize_name

_columns = random_tables.c


def _build_visibility_filter(server: int, *, for_gm: bool) -> ColumnElement[bool]:
    """Return the SQL condition that a table belongs to `server` and, unless `for_gm`, is not GM-only."""
    return _columns.server == server if for_gm else (_columns.server == server) & ~_columns.gm_only


def list_table_names(db: Connection, server: int, *, for_gm: bool) -> list[str]:
    """Return the names of the server's tables. Those for GMs are included only `for_gm`."""
    return list(
        db.scalars(select(_columns.name).where(_build_visibility_filter(server, for_gm=for_gm)).order_by(_columns.key))
    )


def load_table_headings(db: Connection, server: int, *, for_gm: bool) -> dict[str, list[str]]:
    """Return the column headings of each table that has any, by table name. GM-only tables need `for_gm`."""
    query = select(_columns.name, _columns.headings).where(_columns.headings.is_not(None)).order_by(_columns.key)
    query = query.where(_build_visibility_filter(server, for_gm=for_gm))
    return {row.name: json.loads(row.headings) for row in db.execute(query)}


def load_table_links(db: Connection, server: int) -> dict[str, list[str]]:
    """Return the names of the tables that each table rolls on, omitting those with none. All names are normalized."""
    query = select(_columns.key, _columns.rolls_on).where(_columns.server == server, _columns.rolls_on.is_not(None))
    return {row.key: json.loads(row.rolls_on) for row in db.execute(query)}


def find_table(db: Connection, server: int, name: str, *, for_gm: bool) -> Table | None:
    """Return the table whose normalized name equals that of `name`, or None. A GM-only table needs `for_gm`."""
    body = db.execute(
        select(_columns.body).where(
            _build_visibility_filter(server, for_gm=for_gm), _columns.key == normalize_name(name)
        )
    ).scalar()
    return Table.from_stored_json(body) if body else None


def insert_table(db: Connection, server: int, table: Table, rolls_on: list[str], *, gm_only: bool) -> None:
    """Insert `table`. `rolls_on` lists the normalized names of the tables that its entries roll on."""
    body = table.model_dump_json(exclude_defaults=True)
    headings = json.dumps(table.columns) if table.columns else None
    row = {"server": server, "key": normalize_name(table.name), "name": table.name, "headings": headings, "body": body}
    db.execute(
        insert(random_tables), row | {"rolls_on": json.dumps(rolls_on) if rolls_on else None, "gm_only": gm_only}
    )


def delete_table(db: Connection, server: int, table: Table) -> None:
    """Delete the table of `server` that has the name of `table`."""
    db.execute(delete(random_tables).where(_columns.server == server, _columns.key == normalize_name(table.name)))
