"""Resolve attempts to turn undead."""

import re
from typing import Literal, NamedTuple

from engine.dice.source import RollCallback
from engine.errors import Refusal
from engine.gameplay.characters.classes import find_class_level
from engine.messages import join_messages
from engine.models.sheet import Sheet
from engine.packs.monster_lookup import find_monster_by_name
from engine.packs.schema.entries import TurningRules
from engine.packs.schema.name_index import list_singular_forms
from engine.packs.schema.pack import Pack
from engine.packs.schema.values import get_clamped
from engine.text.normalization import add_indefinite_article, normalize_name, quote_input


class TurningResult(NamedTuple):
    """The result of an attempt to turn undead."""

    column: str  # the hit dice of the undead
    outcome: Literal["turned", "destroyed", "failed", "no chance"]
    target_number: int | None = None  # None if no roll was required
    total: int | None = None
    affected_hit_dice: int = 0


def find_turning_column(hit_dice: str, turning: TurningRules) -> str | None:
    """Return the column of the `turning` table for `hit_dice`, or None if there is none.

    `3+1*` is turned as 3, but an asterisk counts if the table has a column for it.
    """
    if hit_dice in turning.hit_dice:
        return hit_dice
    match = re.fullmatch(r"(\d\d?)(?:[-+/]\d\d?)?(\**)", hit_dice)
    if not match:
        return None
    if match[2] and f"{match[1]}*" in turning.hit_dice:
        return f"{match[1]}*"
    for column in turning.hit_dice:
        if (range_match := re.fullmatch(r"(\d+)(?:-(\d+))?", column)) and int(range_match[1]) <= int(match[1]) <= int(
            range_match[2] or range_match[1]
        ):
            return column
    return None


def resolve_turning_column(sheet: Sheet, input_text: str, pack: Pack) -> str:
    """Return the turning column for `input_text`, which is hit dice or a monster's name.

    Raise `Refusal` if `sheet` cannot turn undead, or the text does not identify exactly one column.
    """
    turning = _require_turning_rules(sheet, pack)[1]
    hit_dice = re.sub(r" ?(?:hd|hit dice)$|^hd ?", "", input_text)
    columns = {
        find_turning_column(candidate, turning) for candidate in _list_undead_hit_dice(input_text, pack) or [hit_dice]
    }
    if len(columns) == 1 and (column := columns.pop()):
        return column
    choices = join_messages(", ", (t"`{column}`" for column in turning.hit_dice))
    raise Refusal(
        t"I cannot turn {quote_input(input_text)}. Give a name such as `ghouls`, or hit dice: one of {choices}."
    )


def _list_undead_hit_dice(name: str, pack: Pack) -> list[str]:
    """Return the hit dice of the monster `name`, or else of each undead monster with that word in its name.

    Raise `Refusal` if `name` is a monster that is not undead.
    """
    monster = find_monster_by_name(name, pack)
    if monster and not monster.undead:
        raise Refusal(t"{monster.name} is not undead. To turn it all the same, give its hit dice.")
    singular_names = set(list_singular_forms(name))
    undead_matches = [
        candidate
        for candidate in pack.monsters.values()
        if candidate.undead and singular_names & set(normalize_name(candidate.name).split())
    ]
    return [str(candidate.hit_dice) for candidate in ([monster] if monster else undead_matches)]


def _require_turning_rules(sheet: Sheet, pack: Pack) -> tuple[int, TurningRules]:
    """Return the character's level and the turning table. Raise `Refusal` if it cannot turn undead."""
    class_level = find_class_level(sheet, pack)
    if class_level and class_level.character_class.turns_undead and pack.turning:
        return class_level.level, pack.turning
    class_names = " or ".join(
        character_class.name
        for character_class in pack.classes.values()
        if character_class.turns_undead and pack.turning
    )
    raise Refusal(
        t"{sheet.name} cannot turn undead. "
        + (t"That takes {add_indefinite_article(class_names)}." if class_names else t"In this game, nobody can.")
    )


def roll_turning(sheet: Sheet, column: str, pack: Pack, roll: RollCallback) -> TurningResult:
    """Attempt to turn the undead of `column` and, on success, roll how many hit dice are affected."""
    level, turning = _require_turning_rules(sheet, pack)
    table_entry = get_clamped(turning.needed, level - 1)[turning.hit_dice.index(column)]
    if table_entry == "-":
        return TurningResult(column, "no chance")
    result = TurningResult(column, "destroyed" if table_entry == "D" else "turned")
    if isinstance(table_entry, int):
        (total,) = roll(f"{turning.dice}>={table_entry}", "turn undead")
        result = TurningResult(column, "turned" if total >= table_entry else "failed", table_entry, total)
    if result.outcome == "failed":
        return result
    return result._replace(affected_hit_dice=roll(turning.affected, f"hit dice {result.outcome}")[0])
