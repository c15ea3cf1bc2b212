"""List and delete the data stored about a member. This spans servers, so it takes no `Context`."""

import json
from functools import partial
from typing import NamedTuple
from zlib import crc32

from sqlalchemy import Connection

from bot.services.context import PendingRefreshes
from bot.storage.queries import calls, erasures, fights, privacy


class UserDataSummary(NamedTuple):
    """The characters and rolls that are stored for one user."""

    server: int | None  # None: every server
    character_names_by_id: dict[int, str]
    roll_count: int
    borrowed_characters: dict[int, str]

    @property
    def fingerprint(self) -> int:
        """A checksum of this summary. The delete button carries it, so that it never deletes more than was listed."""
        return crc32(
            repr((sorted(self.character_names_by_id), self.roll_count, *sorted(self.borrowed_characters))).encode()
        )


def load_user_data_summary(db: Connection, user_id: int, server_id: int | None) -> UserDataSummary:
    """Return what is stored about `user_id` in `server_id`, or in every server if that is None."""
    return UserDataSummary(server_id, *privacy.summarize_member_data(db, user_id, server_id))


def collect_erasure_refreshes(db: Connection, summary: UserDataSummary, now: int) -> PendingRefreshes:
    """Return the live messages that may name the characters of `summary`. Call this before they are erased."""
    character_ids = [*summary.character_names_by_id, *summary.borrowed_characters]
    return PendingRefreshes(
        fight_card_ids=fights.list_card_ids_for_characters(db, character_ids),
        call_locations=calls.find_pending_calls_for_characters(db, character_ids, now),
    )


def plan_erasure_steps(
    db: Connection, user_id: int, summary: UserDataSummary, interaction_id: int
) -> list[privacy.ErasureStep]:
    """Return the writes that erase what `summary` lists about `user_id`. The last records that it is done."""
    character_ids = list(summary.character_names_by_id)
    erasure = erasures.Erasure(
        interaction_id, summary.server, erasures.hash_member_id(user_id), json.dumps(character_ids)
    )
    steps = privacy.list_erasure_steps(db, user_id, summary.server, character_ids)
    return [*steps, partial(erasures.insert_erasure, erasure=erasure)]
