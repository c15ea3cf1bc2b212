"""Make a restored database safe to play on, whatever happened between the backup and the restore."""

import json
import secrets
from collections.abc import Iterable

from sqlalchemy import Connection, update

from bot.storage.queries import erasures, privacy, seeds
from bot.storage.queries.erasures import Erasure
from bot.storage.schema import calls, characters
from bot.storage.sql import get_last_id, set_last_id

# The gap is random, so that two restores of one backup continue from different ids.
_MIN_ID_GAP, _MAX_ID_GAP = 10**7, 10**9


def recover_after_restore(db: Connection, known_erasures: Iterable[Erasure]) -> None:
    """Replace every seed, skip the character ids that may have been issued, and repeat lost erasures.

    `known_erasures` are those of the database that `db` replaced. Every deadline is marked as restored, until
    `release_future_deadlines` learns Discord's time.
    """
    seeds.rotate_all_seeds(db)
    id_gap = _MIN_ID_GAP + secrets.randbelow(_MAX_ID_GAP - _MIN_ID_GAP)
    set_last_id(db, characters.c.id, get_last_id(db, characters.c.id) + id_gap)
    db.execute(update(calls).where(calls.c.deadline.is_not(None)), {"restored": True})
    _repeat_erasures(db, set(known_erasures) - set(erasures.list_erasures(db)))


def release_future_deadlines(db: Connection, now: int) -> None:
    """Let the restored deadlines after `now` fire as usual, since they cannot have fired before the restore."""
    db.execute(update(calls).where(calls.c.deadline > now, calls.c.restored), {"restored": False})


def _repeat_erasures(db: Connection, lost_erasures: set[Erasure]) -> None:
    """Store each of `lost_erasures`, and erase its member's data again unless they have acted since."""
    stored_ids = privacy.list_member_ids(db) if lost_erasures else ()
    member_ids = {erasures.hash_member_id(member_id): member_id for member_id in stored_ids}
    for erasure in lost_erasures:
        member_id = member_ids.get(erasure.member_digest)
        # A member who has played since, as on an older release, has data that the request did not cover.
        if member_id and not privacy.has_acted_since(db, member_id, erasure.server, erasure.id):
            character_ids = json.loads(erasure.character_ids)  # not those that they had given away by then
            for step in privacy.list_erasure_steps(db, member_id, erasure.server, character_ids):
                while step(db):
                    pass
        erasures.insert_erasure(db, erasure)
