"""Test the guarantees in docs/privacy.md on a database with rows in every table."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from sqlalchemy import BigInteger, Text, event, select, update

from bot.services.privacy import load_user_data_summary, plan_erasure_steps
from bot.storage import schema
from bot.storage.backup import copy_to_postgresql
from bot.storage.connect import open_database
from bot.storage.queries import expiry, privacy
from bot.storage.queries.expiry import DRAFT_RETENTION_DAYS, GRACE_PERIOD_DAYS
from bot.storage.sql import begin_transaction
from engine.roll_log.records import DAY_SECONDS
from tests.conftest import POSTGRES_SERVER_URL
from tests.support.fake_discord import GUILD_ID

ANN, BOB = 101, 102


@pytest.fixture
def db(first_release_url, database_url, monkeypatch):
    """Yield a transaction on the migrated first-release database, with rolls erased in batches of 3."""
    monkeypatch.setattr(privacy, "_MAX_ROWS_PER_BATCH", 3)
    if POSTGRES_SERVER_URL:
        copy_to_postgresql(first_release_url, database_url)
    engine = open_database(database_url if POSTGRES_SERVER_URL else first_release_url)
    with begin_transaction(engine) as db:
        yield db
    engine.dispose()


def list_rows(db, table):
    """Return the rows of `table`, ordered by primary key."""
    return db.execute(select(table).order_by(*table.primary_key)).all()


def dump_database(db):
    """Return the rows of every table except `synced_commands`, by table name."""
    bookkeeping = ("synced_commands", "generation", "erasures")
    return {name: list_rows(db, table) for name, table in schema.metadata.tables.items() if name not in bookkeeping}


def run_until_complete(step, *arguments):
    """Call `step(*arguments)` until it returns true."""
    while not step(*arguments):
        pass


def erase_member_data(db, member, server):
    """Run every step of `/forget` for `member` in `server`, or in all servers if it is None."""
    for step in plan_erasure_steps(
        db, member, load_user_data_summary(db, member, server), interaction_id=member + 1000
    ):
        while step(db):
            pass


@pytest.mark.parametrize("server", [GUILD_ID, None])
def test_forgetting_leaves_no_name_label_or_id(db, server):
    before = list_rows(db, schema.rolls)
    for member in (ANN, BOB):
        erase_member_data(db, member, server)
        assert privacy.summarize_member_data(db, member, None) == ({}, 0, {})

    remaining_rows = dump_database(db)
    for personal_text in (
        "Brynn",
        "Osric",
        "Þóra",
        "Wulf",
        "gold",
        "force the door",
        "arm wrestling",
        "Owes",
        f"[{BOB}]",
    ):
        assert personal_text not in str(remaining_rows)
    assert not {ANN, BOB} & {value for table in remaining_rows.values() for row in table for value in row}
    assert remaining_rows["party"] == []
    non_secret_rolls = [(roll.number, roll.dice, roll.result) for roll in before if roll.show != "secret"]
    assert [(roll.number, roll.dice, roll.result) for roll in remaining_rows["rolls"]] == non_secret_rolls


def test_forgetting_stays_in_its_server(db):
    before = dump_database(db)
    erase_member_data(db, ANN, GUILD_ID + 1)
    assert dump_database(db) == before


def test_two_shards_forget_members_of_one_call_at_once(first_release_url, postgres_url):
    copy_to_postgresql(first_release_url, postgres_url)
    engine, read_barrier = open_database(postgres_url), threading.Barrier(2)
    with engine.begin() as db:
        db.execute(update(schema.calls), {"who": "[201, 202]"})

    @event.listens_for(engine, "before_cursor_execute")
    def wait_before_updating(_db, _cursor, statement, *_):
        if statement.startswith("UPDATE calls SET who"):
            with suppress(threading.BrokenBarrierError):
                read_barrier.wait(0.3)

    def erase_in_transaction(member):
        with begin_transaction(engine) as db:
            erase_member_data(db, member, None)

    with ThreadPoolExecutor(2) as executor:
        list(executor.map(erase_in_transaction, (201, 202)))
    with engine.connect() as db:
        assert {call.who for call in list_rows(db, schema.calls)} == {"[0, 0]"}
    engine.dispose()


def test_a_purge_waits_for_the_grace_period(db):
    now = int(time.time())
    for removed_at in (None, now - (GRACE_PERIOD_DAYS - 1) * DAY_SECONDS):
        db.execute(update(schema.servers), {"removed_at": removed_at})
        before = dump_database(db)
        run_until_complete(expiry.purge_server_batch, db, GUILD_ID, now)
        assert dump_database(db) == before

    db.execute(update(schema.servers), {"removed_at": now - GRACE_PERIOD_DAYS * DAY_SECONDS})
    run_until_complete(expiry.purge_server_batch, db, GUILD_ID, now)
    assert not any(dump_database(db).values())


@pytest.mark.parametrize(
    ("days", "drafts", "sheets"),
    [(DRAFT_RETENTION_DAYS - 1, 0, 0), (DRAFT_RETENTION_DAYS + 1, 2, 0), (GRACE_PERIOD_DAYS + 1, 2, 1)],
)
def test_drafts_and_deleted_sheets_expire(db, days, drafts, sheets):
    now, before = int(time.time()) + days * DAY_SECONDS, dump_database(db)
    for character in expiry.list_expired_character_ids(db, now):
        expiry.purge_expired_character(db, character, now)
    for draft in expiry.list_expired_draft_ids(db, now):
        expiry.purge_draft(db, draft)
    assert [len(before[name]) - len(dump_database(db)[name]) for name in ("drafts", "characters")] == [drafts, sheets]


# A member's id is a big integer, or is in JSON. Every column that could hold one is listed, with what it does hold.
NON_MEMBER_COLUMNS = {
    *("id", "number", "server", "channel", "parent", "message", "gm_role"),
    *("interaction", "post", "award", "shared", "chosen", "fight", "card"),
    *("character", "rival_character", "challenger", "newest_character", "named", "character_ids"),
    *("time", "used_at", "removed_at", "deleted_at", "deadline", "waits_until", "xp"),
    *("settings", "key", "name", "sheet", "headings", "rolls_on", "scope", "digest", "owner_name", "member_name"),
    *("rival_name", "label", "show", "kind", "inputs", "dice", "result", "fields", "was", "now", "undo"),
    *("phrase", "house", "verdict", "body", "earlier", "state", "events"),
}
MEMBER_COLUMNS_BY_TABLE = {
    "characters": {"owner", "former_owner"},
    "rolls": {"player", "rival"},
    "sheet_changes": {"member"},
    "calls": {"caller", "who", "rival"},  # that rival is a character
    "drafts": {"owner"},
    "erasures": {"member_digest"},  # written by forgetting
}


def test_every_column_that_could_hold_a_member_is_accounted_for():
    """Fail on a new column until the privacy queries erase it, or `NON_MEMBER_COLUMNS` lists it."""
    for name, table in schema.metadata.tables.items():
        candidate_columns = {column.name for column in table.c if isinstance(column.type, BigInteger | Text)}
        assert candidate_columns - NON_MEMBER_COLUMNS == MEMBER_COLUMNS_BY_TABLE.get(name, set()), name


def test_a_purge_can_find_the_rows_of_every_table():
    tables_without_server = {name for name, table in schema.metadata.tables.items() if "server" not in table.c}
    assert tables_without_server == {"servers", "synced_commands", "generation"}
