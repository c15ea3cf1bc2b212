"""Query the earlier sheets that imports replaced, which `/sheet restore` can bring back."""

from collections.abc import Collection

from sqlalchemy import BigInteger, ColumnElement, Connection, delete, func, insert, literal, select, tuple_, update

from bot.storage.schema import characters, replaced_sheets

MAX_REPLACED_SHEETS = 3  # for each character

_columns = replaced_sheets.c


def save_current_sheets(db: Connection, server: int, character_ids: Collection[int], action_id: int, now: int) -> None:
    """Keep the current sheet of each character, and drop their sheets beyond the `MAX_REPLACED_SHEETS` most recent."""
    values = literal(action_id, BigInteger), literal(now, BigInteger), characters.c.npc, characters.c.sheet
    current_sheets = select(characters.c.server, characters.c.id, *values).where(characters.c.id.in_(character_ids))
    db.execute(insert(replaced_sheets).from_select(list(_columns), current_sheets))
    rank = func.row_number().over(
        partition_by=_columns.character, order_by=(_columns.time.desc(), _columns.number.desc())
    )
    ranked = select(_columns.character, _columns.number, rank.label("rank"))
    ranked_rows = ranked.where(_columns.server == server, _columns.character.in_(character_ids)).subquery()
    surplus = select(ranked_rows.c.character, ranked_rows.c.number).where(ranked_rows.c.rank > MAX_REPLACED_SHEETS)
    is_surplus = tuple_(_columns.character, _columns.number).in_(surplus)
    db.execute(delete(replaced_sheets).where(_columns.server == server, is_surplus))


def list_character_ids(db: Connection, server: int, *, for_gm: bool) -> set[int]:
    """Return the ids of the characters that have a replaced sheet. An NPC's sheet counts only `for_gm`."""
    return set(db.scalars(select(_columns.character).where(_build_filter(server, for_gm=for_gm)).distinct()))


def exchange_sheet(db: Connection, server: int, character_id: int, now: int, *, for_gm: bool) -> str:
    """Remove and return a character's next replaced sheet, and keep its current one as the last in line."""
    is_available = _build_filter(server, for_gm=for_gm) & (_columns.character == character_id)
    query = select(_columns.number, _columns.sheet).where(is_available).order_by(_columns.number.desc())
    number, sheet_json = db.execute(query.limit(1)).one()
    lowest_number = db.scalar(
        select(func.min(_columns.number)).where(_columns.server == server, _columns.character == character_id)
    )
    current = db.execute(select(characters.c.npc, characters.c.sheet).where(characters.c.id == character_id)).one()
    changes = {"number": (lowest_number or 0) - 1, "time": now, "npc": current.npc, "sheet": current.sheet}
    db.execute(update(replaced_sheets).where(is_available, _columns.number == number).values(changes))
    return str(sheet_json)


def _build_filter(server: int, *, for_gm: bool) -> ColumnElement[bool]:
    return _columns.server == server if for_gm else (_columns.server == server) & ~_columns.npc
