"""Transactions and statements that behave the same on SQLite and PostgreSQL."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from typing import Any

from sqlalchemy import ClauseElement, Column, Connection, Engine, Table, bindparam, func, select
from sqlalchemy.exc import DBAPIError
from sqlalchemy.sql.compiler import SQLCompiler

LOCK_TIMEOUT_SECONDS = 1  # leaves time to report the failure within Discord's 3-second deadline


@contextmanager
def begin_transaction(engine: Engine) -> Iterator[Connection]:
    """Yield a connection in a write transaction, which commits on exit or rolls back on an exception."""
    with engine.begin() as db:
        if db.dialect.name == "sqlite":
            # Acquire the write lock now: upgrading to it after a read fails immediately if another writer has it.
            db.exec_driver_sql("BEGIN IMMEDIATE")
        yield db


@contextmanager
def open_snapshot(engine: Engine) -> Iterator[Connection]:
    """Yield a connection whose reads all see the database as it was at the first of them."""
    with engine.connect() as db:
        is_sqlite = db.dialect.name == "sqlite"  # whose driver sends no BEGIN before a SELECT
        db.exec_driver_sql("BEGIN" if is_sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        yield db


def get_last_id(db: Connection, column: Column[int]) -> int:
    """Return the last id that the database generated for `column`, even if that row is gone, or 0."""
    if db.dialect.name == "sqlite":
        last_id = db.exec_driver_sql("SELECT seq FROM sqlite_sequence WHERE name = ?", (column.table.name,)).scalar()
    else:
        last_id = db.scalar(select(func.pg_sequence_last_value(_get_sequence_name(column))))
    return last_id or 0


def set_last_id(db: Connection, column: Column[int], last_id: int) -> None:
    """Make the ids that the database generates for `column` continue after `last_id`."""
    if db.dialect.name == "sqlite":
        db.exec_driver_sql("DELETE FROM sqlite_sequence WHERE name = ?", (column.table.name,))
        db.exec_driver_sql("INSERT INTO sqlite_sequence VALUES (?, ?)", (column.table.name, last_id))
    else:
        db.execute(select(func.setval(_get_sequence_name(column), last_id)))


def _get_sequence_name(column: Column[int]) -> ClauseElement:
    """Return the SQL expression for the name of the PostgreSQL sequence behind `column`."""
    return func.pg_get_serial_sequence(column.table.name, column.name)


class CompiledStatement:
    """A statement compiled once and passed directly to the driver, for queries that run on every roll or fight action.

    `Connection.execute` costs several times as much as these queries. In exchange, values are not converted: pass and
    expect only integers, booleans, text and bytes, and no lists.
    """

    def __init__(self, statement: ClauseElement) -> None:
        self._statement = statement
        self._compiled_by_dialect: dict[str, tuple[str, list[str] | None, dict[str, object]]] = {}

    def execute(self, db: Connection, parameters: Mapping[str, object]) -> Any:
        """Execute the statement with the bind `parameters`, and return the driver's cursor."""
        dialect = db.dialect
        if dialect.name not in self._compiled_by_dialect:
            compiled = self._statement.compile(dialect=dialect)
            assert isinstance(compiled, SQLCompiler)
            constants = {name: value for name, value in compiled.params.items() if value is not None}
            self._compiled_by_dialect[dialect.name] = compiled.string, compiled.positiontup, constants
        sql, parameter_order, constants = self._compiled_by_dialect[dialect.name]
        parameters = {**constants, **parameters} if constants else parameters
        driver_connection: Any = db.connection.driver_connection
        try:
            return driver_connection.execute(
                sql, [parameters[name] for name in parameter_order] if parameter_order else parameters
            )
        except dialect.loaded_dbapi.Error as error:
            raise DBAPIError.instance(sql, None, error, dialect.loaded_dbapi.Error, dialect=dialect) from None

    def fetch_scalar(self, db: Connection, parameters: Mapping[str, object]) -> Any:
        """Execute the statement, and return the first column of the first row, or None if there is no row."""
        row = self.execute(db, parameters).fetchone()
        return row[0] if row else None


def upsert_row(db: Connection, table: Table, row: Mapping[str, object], *update_columns: str) -> None:
    """Insert `row` into `table`. On a key conflict, update only `update_columns`, or do nothing if there are none."""
    _build_upsert_statement(db.dialect.name, table, tuple(row), update_columns).execute(db, row)


@cache
def _build_upsert_statement(
    dialect_name: str, table: Table, columns: tuple[str, ...], update_columns: tuple[str, ...]
) -> CompiledStatement:
    """Return the cached INSERT of `columns` that on a key conflict updates `update_columns`, or does nothing."""
    statement = import_module(f"sqlalchemy.dialects.{dialect_name}").insert(table).inline()
    statement = statement.values({name: bindparam(name) for name in columns})
    if not update_columns:
        return CompiledStatement(statement.on_conflict_do_nothing())
    changes = {name: statement.excluded[name] for name in update_columns}
    return CompiledStatement(statement.on_conflict_do_update(index_elements=table.primary_key, set_=changes))
