"""Delete a member's data on request: in `server`, or in every server if it is None.

All servers share one writer, so each write here is limited to a few milliseconds.
"""

import json
from collections.abc import Callable, Sequence
from functools import partial
from itertools import batched
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, Table, bindparam, case, delete, func, select, true, update

from bot.storage import schema
from bot.storage.queries import calls, characters
from bot.storage.queries.rolls import IS_UNDONE, UNDONE_LABEL
from bot.storage.schema import drafts, rolls
from engine.models.sheet import make_unique_name
from engine.roll_log.roll_types import ROLL_TYPES_BY_NAME

ANONYMOUS_NAME = "Someone"
_CHARACTERS_PER_STEP = 10
_MAX_ROWS_PER_BATCH, _MAX_DICE_PER_BATCH = 50, 5000
_roll_columns, _character_columns = rolls.c, schema.characters.c


class MemberDataSummary(NamedTuple):
    """The characters and the number of rolls that are stored for one member."""

    characters: dict[int, str]  # names, by id
    rolls: int  # a count of only those that the member was notified of
    borrowed_characters: dict[int, str]  # players' characters that this GM made NPCs, and that go back


type ErasureStep = Callable[[Connection], bool | None]
"""A short write. It returns True for as long as it should be run again."""


def _build_server_filter(table: Table, server: int | None) -> ColumnElement[bool]:
    """Return the SQL condition that a row of `table` belongs to `server`, or always true if that is None."""
    return true() if server is None else table.c.server == server


def summarize_member_data(db: Connection, user: int, server: int | None) -> MemberDataSummary:
    """Return the characters of `user`, including soft-deleted ones, and the count of their rolls that they know of.

    Characters that they made NPCs from other players' are listed separately, as `borrowed_characters`.
    """
    query = select(_character_columns.id, _character_columns.name, _character_columns.former_owner).where(
        _character_columns.owner == user, _build_server_filter(schema.characters, server)
    )
    rows = db.execute(query.order_by(_character_columns.key, _character_columns.id)).all()
    # Two separate queries, so that each uses its own index.
    conditions = (
        (_roll_columns.player == user) & _roll_columns.player_told,
        (_roll_columns.rival == user) & _roll_columns.rival_told,
    )
    counts = [
        db.execute(select(func.count()).where(condition, _build_server_filter(rolls, server))).scalar_one()
        for condition in conditions
    ]
    own_names = {row.id: row.name for row in rows if not row.former_owner}
    return MemberDataSummary(own_names, sum(counts), {row.id: row.name for row in rows if row.former_owner})


def list_erasure_steps(
    db: Connection, member_id: int, server: int | None, character_ids: Sequence[int]
) -> list[ErasureStep]:
    """Return the writes that erase a member's data and `character_ids`. This may scan every call, so use a reader."""
    steps: list[ErasureStep] = [partial(erase_member_data_batch, user=member_id, server=server)]
    for batch in batched(character_ids, _CHARACTERS_PER_STEP, strict=False):
        steps.append(
            partial(characters.purge_characters, character_ids=batch, only_if=_character_columns.owner == member_id)
        )
    columns = schema.calls.c
    names_member = (columns.caller == member_id) | columns.who.contains(str(member_id))
    for call_id in db.scalars(select(columns.id).where(names_member, _build_server_filter(schema.calls, server))):
        steps.append(partial(calls.anonymize_call, call_id=call_id, member_id=member_id))
    return steps


def list_member_ids(db: Connection) -> set[int]:
    """Return the id of every member that any row names."""
    columns = (
        _character_columns.owner,
        _character_columns.former_owner,
        _roll_columns.player,
        _roll_columns.rival,
        drafts.c.owner,
        schema.sheet_changes.c.member,
    )
    member_ids: set[int | None] = set()
    for column in (*columns, schema.calls.c.caller):
        member_ids.update(db.scalars(select(column).distinct()))
    for called_ids_json in db.scalars(select(schema.calls.c.who).distinct()):
        member_ids.update(json.loads(called_ids_json))
    return {member_id for member_id in member_ids if member_id is not None}


def has_acted_since(db: Connection, member_id: int, server: int | None, interaction_id: int) -> bool:
    """Return whether the member has rolled or changed a sheet after `interaction_id`."""
    for table, member_column in ((rolls, _roll_columns.player), (schema.sheet_changes, schema.sheet_changes.c.member)):
        query = select(table.c.number).where(member_column == member_id, table.c.interaction > interaction_id)
        if db.execute(query.where(_build_server_filter(table, server)).limit(1)).first():
            return True
    return False


def erase_member_data_batch(db: Connection, user: int, server: int | None) -> bool:
    """Delete or anonymise one batch of the rolls, drafts and sheet changes of `user`. Return False if none remain.

    A batch may instead clear `user` as a former owner, or return a character that they made an NPC to its player.
    """
    steps = (
        _erase_player_rolls,
        _erase_rival_rolls,
        _delete_one_draft,
        _clear_former_owner,
        _return_borrowed_character,
        _erase_sheet_change_author,
    )
    return any(erase_batch(db, user, server) for erase_batch in steps)


def _return_borrowed_character(db: Connection, member_id: int, server: int | None) -> bool:
    """Give one character that this GM made an NPC back to its player. Return False if there is none.

    It is numbered if the player has reused its name, and is in no party until it next rolls, since one may be full.
    """
    columns = _character_columns
    is_borrowed = (columns.owner == member_id) & columns.former_owner.is_not(None)
    query = select(schema.characters).where(is_borrowed, _build_server_filter(schema.characters, server))
    row = db.execute(query.limit(1)).first()
    if not row:
        return False
    is_players = (columns.server == row.server) & (columns.owner == row.former_owner) & columns.deleted_at.is_(None)
    name = make_unique_name(row.name, set(db.scalars(select(columns.key).where(is_players))))
    sheet = characters.SerializedSheet.from_json(row.sheet).replace_fields(npc=False, name=name)
    characters.update_sheets(db, [(row.id, sheet)])
    characters.set_owner(db, row.id, row.former_owner, row.owner_name)
    db.execute(delete(schema.party).where(schema.party.c.server == row.server, schema.party.c.character == row.id))
    return True


def _erase_player_rolls(db: Connection, user: int, server: int | None) -> bool:
    """Delete the secret rolls in one batch of those by `user`, and anonymise the rest. Return whether any existed.

    The calls that those rolls answered stop accepting new characters.
    """
    query = select(
        _roll_columns.number, _roll_columns.show, _roll_columns.post, _roll_columns.kind, _roll_columns.inputs
    ).where(_roll_columns.player == user, _build_server_filter(rolls, server))
    secret_roll_numbers, anonymised_rows, action_ids, dice_count = [], [], set(), 0
    for roll in db.execute(query.limit(_MAX_ROWS_PER_BATCH)).all():
        roll_type = ROLL_TYPES_BY_NAME[roll.kind]
        inputs = roll_type.deserialize_inputs(roll.inputs)
        action_ids.add(roll.post)
        if roll.show == "secret":
            secret_roll_numbers.append(roll.number)
        else:
            anonymised_rows.append(
                {"roll": roll.number, "inputs": roll_type.serialize_inputs(roll_type.strip_labels(inputs))}
            )
        dice_count += roll_type.measure_complexity(inputs)
        if dice_count > _MAX_DICE_PER_BATCH:
            break
    db.execute(delete(rolls).where(_roll_columns.number.in_(secret_roll_numbers)))
    if anonymised_rows:
        # the undone marker is not user text, and a call's damage depends on it
        label = case((IS_UNDONE, UNDONE_LABEL), else_="")
        statement = update(rolls).values(player=None, character=None, name=ANONYMOUS_NAME, label=label)
        db.execute(statement.where(_roll_columns.number == bindparam("roll")), anonymised_rows)
    calls.exclude_new_characters(db, action_ids - {None})
    return bool(secret_roll_numbers or anonymised_rows)


def _erase_rival_rolls(db: Connection, user: int, server: int | None) -> bool:
    """Delete or anonymise one batch of the rolls in which `user` is the rival. Return whether any existed."""
    query = select(_roll_columns.number, _roll_columns.kind, _roll_columns.inputs).where(
        _roll_columns.rival == user, _build_server_filter(rolls, server)
    )
    rows = db.execute(query.limit(_MAX_ROWS_PER_BATCH)).all()
    numbers, contest = [row.number for row in rows], ROLL_TYPES_BY_NAME["contest"]
    db.execute(
        delete(rolls).where(_roll_columns.number.in_(numbers), _roll_columns.show == "secret", _roll_columns.rival_told)
    )
    db.execute(
        update(rolls).where(_roll_columns.number.in_(numbers)),
        {"rival": None, "rival_character": None, "rival_name": ANONYMOUS_NAME},
    )
    for row in rows:
        if row.kind == contest.name:  # the only kind in which the rival rolls a stat
            inputs = contest.serialize_inputs(contest.strip_labels(contest.deserialize_inputs(row.inputs)))
            db.execute(update(rolls).where(_roll_columns.number == row.number), {"inputs": inputs})
    return bool(rows)


def _delete_one_draft(db: Connection, user: int, server: int | None) -> bool:
    """Delete one draft of `user`, and return whether there was one."""
    draft_query = select(drafts.c.id).where(drafts.c.owner == user, _build_server_filter(drafts, server)).limit(1)
    return db.execute(delete(drafts).where(drafts.c.id.in_(draft_query))).rowcount > 0


def _clear_former_owner(db: Connection, user: int, server: int | None) -> bool:
    """Remove the id and name of `user` from their characters that a GM made NPCs. Return whether there were any."""
    statement = update(schema.characters).where(
        _character_columns.former_owner == user, _build_server_filter(schema.characters, server)
    )
    return db.execute(statement, {"former_owner": None, "owner_name": None}).rowcount > 0


def _erase_sheet_change_author(db: Connection, user: int, server: int | None) -> bool:
    """Anonymise `user` as the author of one batch of sheet changes. Return whether there were any."""
    changes = schema.sheet_changes
    batch_query = (
        select(changes.c.number)
        .where(changes.c.member == user, _build_server_filter(changes, server))
        .limit(_MAX_ROWS_PER_BATCH)
    )
    return (
        db.execute(
            update(changes).where(changes.c.number.in_(batch_query)), {"member": None, "member_name": ANONYMOUS_NAME}
        ).rowcount
        > 0
    )
