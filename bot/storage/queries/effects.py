"""Queries for the active effects on characters."""

from collections.abc import Collection, Mapping

from pydantic import TypeAdapter
from sqlalchemy import Connection, bindparam, delete, insert, select

from bot.storage.schema import characters, effects
from bot.storage.sql import CompiledStatement
from engine.gameplay.combat.combatants import Effect

Effects = tuple[Effect, ...]

_columns, _EFFECTS_ADAPTER = effects.c, TypeAdapter(Effects)
_SERVER_EFFECTS_QUERY = select(_columns.character, _columns.body).where(_columns.server == bindparam("server"))
_ID_RANGE_QUERY = CompiledStatement(
    _SERVER_EFFECTS_QUERY.where(_columns.character.between(bindparam("first"), bindparam("last")))
)


def load_effects(db: Connection, server: int, character_ids: Collection[int]) -> dict[int, Effects]:
    """Return the effects of `character_ids` by character id, omitting characters that have none."""
    if not character_ids:
        return {}
    rows = _ID_RANGE_QUERY.execute(db, {"server": server, "first": min(character_ids), "last": max(character_ids)})
    return {
        character_id: _EFFECTS_ADAPTER.validate_json(body)
        for character_id, body in rows
        if character_id in character_ids
    }


def replace_effects(db: Connection, server: int, effects_by_character: Mapping[int, Effects]) -> None:
    """Replace the effects of each character in `effects_by_character`.

    Skip a character that has been purged, which an undo may still refer to.
    """
    if not effects_by_character:
        return
    db.execute(delete(effects).where(_columns.server == server, _columns.character.in_(effects_by_character)))
    affected_ids = [
        character_id for character_id, character_effects in effects_by_character.items() if character_effects
    ]
    for character_id in db.scalars(select(characters.c.id).where(characters.c.id.in_(affected_ids))).all():
        body = _EFFECTS_ADAPTER.dump_json(effects_by_character[character_id]).decode()
        db.execute(insert(effects), {"server": server, "character": character_id, "body": body})
