"""Queries for calls: group checks and challenges, stored while their participants roll."""

import json
from collections.abc import Collection
from dataclasses import dataclass, replace
from fractions import Fraction

from pydantic import TypeAdapter
from sqlalchemy import Connection, Select, bindparam, func, select, update

from bot.storage.location import Location
from bot.storage.queries import packs
from bot.storage.queries.characters import CharacterSummary
from bot.storage.schema import calls, characters, live_messages, rolls
from bot.storage.sql import upsert_row
from engine.errors import Refusal
from engine.roll_log.roll_types import anonymize_stat
from engine.rules.house_rules import HouseRules
from engine.rules.request_options import Visibility
from engine.rules.requests import CheckRequest
from engine.rules.stats import Stat

MAX_DEADLINES_PER_CHANNEL, MAX_TRACKED_CALLS = 10, 20  # per channel, since `/check` and `/recap` load each one
DELETED_MEMBER_ID = 0  # replaces a deleted member in `who`: an empty list would open the call to everyone


@dataclass(frozen=True, slots=True)
class GroupVerdict:
    """The final result of a group check. Stored as JSON, by field name."""

    success: bool
    needed: int
    members: int
    chance: Fraction | None  # of success; None if some member had no check to roll
    characters: tuple[int, ...]  # the ids of the characters that were counted


@dataclass(frozen=True, slots=True)
class Call:
    """A group check or a challenge. `id` is the id of the interaction that created it."""

    id: int
    caller: int | None
    request: CheckRequest
    house: HouseRules  # a copy from when the call was made, so that everyone rolls under the same rules
    show: Visibility
    who: tuple[int, ...] = ()
    challenger: int | None = None
    rival: int | None = None
    gathering: bool = False
    newest_character: int | None = None
    closed: bool = False
    absent: int = 0
    verdict: GroupVerdict | None = None
    named: tuple[int, ...] = ()  # characters
    location: Location | None = None  # of a group check
    deadline: int | None = None
    waits_until: int | None = None
    restored: bool = False  # from a backup, with its deadline overdue

    @property
    def is_held(self) -> bool:
        """Whether a restore has left the call waiting for a GM, since its card may show a result that was lost."""
        return self.restored and not self.closed

    @property
    def is_for_everyone(self) -> bool:
        """Whether the call names no member and no character."""
        return not self.who and not self.named

    def is_addressed_to(self, character: CharacterSummary) -> bool:
        """Return whether the call is for everyone, or names `character` or its owner."""
        return self.is_for_everyone or character.owner in self.who or character.id in self.named

    @property
    def explicit_stat(self) -> Stat | None:
        """The stat given as a number in the call, or None if each participant uses their sheet."""
        return self.request.find_explicit_stat(self.house.pack)


_REQUEST_ADAPTER, _VERDICT_ADAPTER = TypeAdapter(CheckRequest), TypeAdapter(GroupVerdict)
_SCALAR_FIELDS = (
    *("id", "caller", "show", "challenger", "rival", "gathering", "newest_character"),
    *("closed", "absent", "deadline", "waits_until", "restored"),
)
_CALL_BY_ID_QUERY = select(calls).where(calls.c.id == bindparam("id"), calls.c.server == bindparam("server"))


def insert_call(db: Connection, server: int, call: Call) -> None:
    """Insert `call` for `server`, without its verdict. Do nothing if a row already has its id."""
    row = {name: getattr(call, name) for name in _SCALAR_FIELDS} | {
        "server": server,
        "who": json.dumps(call.who),
        "named": json.dumps(call.named),
        "channel": call.location and call.location.channel,
        "parent": call.location and call.location.parent,
        "phrase": _REQUEST_ADAPTER.dump_json(call.request, exclude_defaults=True).decode(),
        "house": json.dumps(call.house.stored_fields),
    }
    upsert_row(db, calls, row)


def load_call(db: Connection, server: int, call_id: int, *, locked: bool = False) -> Call:
    """Return the call `call_id` of `server`. Raise `Refusal` if it does not exist.

    With `locked`, lock its row against other processes until this transaction ends.
    """
    query = _CALL_BY_ID_QUERY.with_for_update() if locked else _CALL_BY_ID_QUERY
    row = db.execute(query, {"id": call_id, "server": server}).first()
    if not row:
        raise Refusal(t"I no longer have that check. Ask for a new one.")
    return Call(
        request=_REQUEST_ADAPTER.validate_json(row.phrase),
        house=packs.attach_custom_pack(db, server, HouseRules(**json.loads(row.house))),
        who=tuple(json.loads(row.who)),
        named=tuple(json.loads(row.named or "[]")),
        location=Location(server, row.channel, row.parent) if row.channel else None,
        verdict=_VERDICT_ADAPTER.validate_json(row.verdict) if row.verdict else None,
        **{name: getattr(row, name) for name in _SCALAR_FIELDS},
    )


def anonymize_call(db: Connection, call_id: int, member_id: int) -> None:
    """Remove the id of `member_id` from a call, and the text that they typed if they made it."""
    query = select(calls.c.caller, calls.c.challenger, calls.c.who, calls.c.phrase).where(calls.c.id == call_id)
    row = db.execute(query.with_for_update()).first()  # another shard may be forgetting another of its members
    if not row:
        return
    changes: dict[str, object] = {
        "who": json.dumps([DELETED_MEMBER_ID if user_id == member_id else user_id for user_id in json.loads(row.who)])
    }
    if row.caller == member_id:
        request = replace(_REQUEST_ADAPTER.validate_json(row.phrase), label="")
        if row.challenger:  # in a group check, the others still roll the stat
            their_stat = request.their_stat and anonymize_stat(request.their_stat)
            request = replace(request, stat=anonymize_stat(request.stat), their_stat=their_stat)
        changes |= {"caller": None, "phrase": _REQUEST_ADAPTER.dump_json(request, exclude_defaults=True).decode()}
    db.execute(update(calls).where(calls.c.id == call_id), changes)


def find_latest_group_check_id(db: Connection, location: Location) -> int | None:
    """Return the id of the latest group check that has a live message at `location`, or None."""
    message_columns = live_messages.c
    query = (
        select(calls.c.id).join(live_messages, message_columns.post == calls.c.id).where(calls.c.challenger.is_(None))
    )
    channel_query = query.where(message_columns.server == location.server, message_columns.channel == location.channel)
    return db.execute(channel_query.order_by(message_columns.post.desc()).limit(1)).scalar()


def list_pending_call_ids(db: Connection, location: Location, now: int) -> list[int]:
    """Return the ids of the group checks at `location` that still await a roll at `now`, newest first.

    At most `MAX_TRACKED_CALLS`: all that have a deadline, and the latest of the rest.
    """
    query = _select_call_ids(location).where(calls.c.waits_until > now)
    query = query.order_by(calls.c.deadline.is_(None), calls.c.id.desc()).limit(MAX_TRACKED_CALLS)
    return sorted(db.scalars(query), reverse=True)


def find_pending_calls_for_characters(db: Connection, character_ids: Collection[int], now: int) -> dict[int, Location]:
    """Return, by id, the locations of the latest pending group checks in the servers of `character_ids`."""
    server_query = select(characters.c.server).where(characters.c.id.in_(character_ids))
    query = select(calls.c.id, calls.c.server, calls.c.channel, calls.c.parent)
    query = query.where(calls.c.server.in_(server_query), calls.c.waits_until > now)
    return {
        call_id: Location(*location_fields)
        for call_id, *location_fields in db.execute(query.order_by(calls.c.id.desc()).limit(MAX_TRACKED_CALLS))
    }


def list_call_ids_with_deadlines(db: Connection, location: Location) -> list[int]:
    """Return the ids of the calls at `location` whose deadline is still set."""
    return list(db.scalars(_select_call_ids(location).where(calls.c.deadline.is_not(None))))


def list_finished_call_ids(db: Connection, location: Location, since: int, now: int, limit: int) -> list[int]:
    """Return up to `limit` ids of calls at `location` that stopped waiting from `since` to `now`, latest first."""
    query = _select_call_ids(location).where(calls.c.waits_until.between(since, now))
    return list(db.scalars(query.order_by(calls.c.waits_until.desc(), calls.c.id.desc()).limit(limit)))


def _select_call_ids(location: Location) -> Select[int]:
    """Return a query for the ids of the calls in the channel of `location`."""
    return select(calls.c.id).where(calls.c.server == location.server, calls.c.channel == location.channel)


def mark_call_finished(db: Connection, call: Call, now: int) -> None:
    """Record that `call` stopped waiting for rolls at `now`, unless it had already stopped."""
    db.execute(update(calls).where(calls.c.id == call.id, calls.c.waits_until > now), {"waits_until": now})


def release_call(db: Connection, call: Call) -> None:
    """Let `call`, which a restore has held, be rolled again."""
    db.execute(update(calls).where(calls.c.id == call.id), {"restored": False})


def clear_deadline(db: Connection, call: Call) -> None:
    """Remove the deadline of `call`, which stays open."""
    db.execute(update(calls).where(calls.c.id == call.id), {"deadline": None})


def close_call(db: Connection, call: Call, absent_count: int = 0) -> None:
    """Close `call` if it is open: clear its deadline, and record that `absent_count` participants had not rolled."""
    changes = {"closed": True, "absent": absent_count, "deadline": None}
    db.execute(update(calls).where(calls.c.id == call.id, ~calls.c.closed), changes)


def save_verdict(db: Connection, call: Call, verdict: GroupVerdict) -> None:
    """Store `verdict` for `call`, unless it already has one."""
    statement = update(calls).where(calls.c.id == call.id, calls.c.verdict.is_(None))
    db.execute(statement, {"verdict": _VERDICT_ADAPTER.dump_json(verdict).decode()})


def reveal_call(db: Connection, call: Call) -> None:
    """Set the visibility of `call` to public."""
    db.execute(update(calls).where(calls.c.id == call.id), {"show": "public"})


def exclude_new_characters(db: Connection, call_ids: Collection[int] | Select[int]) -> None:
    """Prevent characters created from now on from joining the calls `call_ids`.

    Otherwise a player whose character rolled and was then deleted could roll again with a new sheet.
    """
    is_unrestricted = calls.c.id.in_(call_ids) & calls.c.newest_character.is_(None)
    max_character_id = select(func.max(characters.c.id)).scalar_subquery()
    db.execute(update(calls).where(is_unrestricted).values(newest_character=max_character_id))


def select_answered_call_ids(character: CharacterSummary) -> Select[int]:
    """Return a query for the action ids, calls included, under which the owner of `character` rolled for it."""
    is_own_roll = (rolls.c.player == character.owner) & (rolls.c.character == character.id)
    return select(rolls.c.post).where(is_own_roll, rolls.c.post.is_not(None))
