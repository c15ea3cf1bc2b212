"""Test writes that are batched into one commit."""

import asyncio
from functools import partial

import pytest
from sqlalchemy import event, select
from sqlalchemy.exc import IntegrityError

from bot.storage.connect import read_with_new_engine
from bot.storage.database import COMMIT_UNKNOWN_MESSAGE, NOTHING_SAVED_MESSAGE, Database
from bot.storage.location import Location
from bot.storage.queries import servers
from bot.storage.schema import servers as servers_table
from bot.storage.sql import begin_transaction
from engine.errors import OutageError
from engine.messages import Message


@pytest.fixture
async def database(engine):
    """Yield a `Database` on `engine`, and close it afterwards."""
    database = Database(engine)
    yield database
    await database.close()


def make_register_job(server_id):
    """Return a write job that registers the server `server_id`."""
    return partial(servers.register_server, server=server_id)


def list_server_ids(db):
    """Return the ids of the registered servers, in ascending order."""
    return sorted(db.execute(select(servers_table.c.id)).scalars())


async def test_writes_that_arrive_together_share_a_commit_and_keep_their_order(database):
    commits = []
    event.listen(database.engine, "commit", commits.append)
    *_, server_ids = await asyncio.gather(
        *(database.write(make_register_job(server_id)) for server_id in range(50)), database.write(list_server_ids)
    )
    assert server_ids == list(range(50))
    assert len(commits) == 1


@pytest.mark.parametrize("in_worker", [False, True])
async def test_a_read_sees_one_snapshot(database, in_worker):
    await database.write(make_register_job(1))

    def read_around_a_write(db):
        first_ids = list_server_ids(db)
        with begin_transaction(database.engine) as other_db:
            servers.register_server(other_db, 2)
        return first_ids, list_server_ids(db), servers.load_server_state(db, Location(2, 1, 1), 1)

    result = (
        read_with_new_engine(database.engine.url, read_around_a_write)
        if in_worker
        else await database.read(read_around_a_write)
    )
    assert result == ([1], [1], None)


def raise_refusal(db):
    """Fail as a job does when it rejects a user's input."""
    raise OutageError("No.")


def raise_key_error(db):
    """Fail as a job with a bug does."""
    raise KeyError


def insert_invalid_row(db):
    """Insert a row that violates a NOT NULL constraint."""
    db.execute(servers_table.insert(), {"id": 99})


@pytest.mark.parametrize(
    ("fail", "error"), [(raise_refusal, OutageError), (raise_key_error, KeyError), (insert_invalid_row, IntegrityError)]
)
async def test_a_failed_write_is_undone_alone(database, fail, error):
    failing_ids = {0, 3, 4, 7}

    def register_or_fail(server_id, db):
        servers.register_server(db, server_id)
        return fail(db) if server_id in failing_ids else server_id

    outcomes = await asyncio.gather(
        *(database.write(partial(register_or_fail, server_id)) for server_id in range(8)), return_exceptions=True
    )
    assert all(isinstance(outcomes[server_id], error) for server_id in failing_ids)
    assert (
        [outcome for outcome in outcomes if isinstance(outcome, int)]
        == await database.read(list_server_ids)
        == [1, 2, 5, 6]
    )


async def test_a_caller_who_gives_up_harms_no_other(database):
    cancelled_write, awaited_write = database.write(make_register_job(1)), database.write(make_register_job(2))
    cancelled_write.cancel()
    await awaited_write
    assert 2 in await database.read(list_server_ids)


async def test_closing_saves_what_is_queued(engine):
    database = Database(engine)
    database.write(make_register_job(1))
    await database.close()
    with engine.connect() as db:
        assert list_server_ids(db) == [1]


@pytest.mark.parametrize(
    ("before_commit", "expected_message"), [(True, NOTHING_SAVED_MESSAGE), (False, COMMIT_UNKNOWN_MESSAGE)]
)
async def test_a_connection_that_is_lost_in_a_write(database, before_commit, expected_message):
    if database.engine.dialect.name != "postgresql":
        pytest.skip("needs a PostgreSQL server in TENFOOT_TEST_POSTGRES")

    def terminate_connection(db):
        servers.register_server(db, 1)
        backend_pid = db.exec_driver_sql("SELECT pg_backend_pid()").scalar()
        with database.engine.connect() as other_connection:
            other_connection.exec_driver_sql(f"SELECT pg_terminate_backend({backend_pid}, 10000)")
        if before_commit:
            servers.load_server_state(db, Location(1, 1, 1), 1)

    with pytest.raises(OutageError) as error:
        await database.write(terminate_connection)
    assert str(error.value) == str(Message(expected_message))
    await database.write(make_register_job(2))
    assert await database.read(list_server_ids) == [2]
