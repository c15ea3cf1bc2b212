"""Queries for the seeds of a server's open rolls: the current seed, and those that have been revealed."""

import secrets

from sqlalchemy import Connection, insert, select, update

from bot.storage.schema import revealed_seeds, servers
from engine.roll_log.export import SeedRecord, calculate_fingerprint

_server_columns, _revealed_columns = servers.c, revealed_seeds.c


def generate_seed() -> bytes:
    """Return 32 cryptographically random bytes."""
    return secrets.token_bytes(32)


def load_current_seed(db: Connection, server: int) -> SeedRecord:
    """Return the current seed of `server`, without its secret."""
    number, secret, restored = db.execute(
        select(_server_columns.seed_number, _server_columns.seed, _server_columns.restored).where(
            _server_columns.id == server
        )
    ).one()
    return SeedRecord(number, calculate_fingerprint(secret), None, restored)


def load_seed(db: Connection, server: int, number: int) -> SeedRecord:
    """Return the seed `number` of `server`, with its secret only if that has been revealed."""
    current_seed = load_current_seed(db, server)
    if current_seed.number == number:
        return current_seed
    query = select(_revealed_columns.seed, _revealed_columns.restored).where(
        _revealed_columns.server == server, _revealed_columns.number == number
    )
    secret, restored = db.execute(query).one()
    return SeedRecord(number, calculate_fingerprint(secret), secret, restored)


def rotate_seed(db: Connection, server: int, *, restored: bool = False) -> None:
    """Store the current seed of `server` as revealed, and generate the next. `restored` marks the new seed."""
    current_seed_query = select(
        _server_columns.id, _server_columns.seed_number, _server_columns.seed, _server_columns.restored
    ).where(_server_columns.id == server)
    db.execute(
        insert(revealed_seeds).from_select(
            [_revealed_columns.server, _revealed_columns.number, _revealed_columns.seed, _revealed_columns.restored],
            current_seed_query,
        )
    )
    statement = update(servers).values(
        seed=generate_seed(), seed_number=_server_columns.seed_number + 1, restored=restored
    )
    db.execute(statement.where(_server_columns.id == server))


def rotate_all_seeds(db: Connection) -> None:
    """Rotate every server's seed after a restore, since any of them may have been published after the backup."""
    for server in db.execute(select(_server_columns.id)).scalars().all():
        rotate_seed(db, server, restored=True)
