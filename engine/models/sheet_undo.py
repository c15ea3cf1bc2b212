"""Revert one change to a sheet, preserving the changes made since."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from engine.errors import Refusal
from engine.models.sheet import SHEET_FIELDS, Sheet

FieldValues = Mapping[str, Any]

ADDITIVE_FIELDS = ("hp", "xp", "coins")


class FieldChange(NamedTuple):
    """The values of the changed fields, before and after one change. It is stored by position."""

    before: FieldValues
    after: FieldValues
    by_hand: bool = False  # hit points were set directly, not lost or regained


def list_changed_fields(before: Sheet, after: Sheet) -> set[str]:
    """Return the names of the fields that differ between `before` and `after`."""
    return {key for key in Sheet.model_fields if getattr(before, key) != getattr(after, key)}


def dump_field_values(sheet: Sheet, keys: set[str]) -> FieldValues:
    """Return the values of the fields `keys` of `sheet`, in JSON-serializable form."""
    return sheet.model_dump(mode="json", include=keys, by_alias=False)


def build_undo_conflict_error(character_name: str, key: str) -> Refusal:
    """Return the error for an undo that a later change to the field `key` prevents."""
    return Refusal(
        t"{character_name}'s {SHEET_FIELDS[key].word} changed since, so I have undone nothing. Use `/sheet edit`."
    )


def revert_change(sheet: Sheet, before: FieldValues, after: FieldValues) -> Sheet:
    """Return `sheet` with the change from `before` to `after` reverted.

    An additive field that has changed since is adjusted by the difference. Any other raises `Refusal`.
    """
    current, restored = dump_field_values(sheet, set(after)), {}
    for key, changed_value in after.items():
        if current[key] == changed_value:
            restored[key] = before[key]
        elif key == "coins":
            restored[key] = _revert_coins(sheet, before[key], changed_value)
        elif key in ADDITIVE_FIELDS and None not in (current[key], changed_value):
            restored[key] = max(0, current[key] - changed_value + (before[key] or 0))
        else:
            raise build_undo_conflict_error(sheet.name, key)
    if restored.get("hp"):
        restored["hp"] = min(restored["hp"], restored.get("max_hp") or sheet.max_hp or 0)
    return sheet.replace_fields(**restored)


def propagate_hp_change(
    points: int, later_changes: Sequence[FieldChange], max_hp: int
) -> tuple[int, list[FieldChange]]:
    """Replay `later_changes` as if `points` hit points had been restored before them.

    Return the points that remain and the amended changes. Hit points are clamped between 0 and the maximum, so a change
    may absorb some of the points. Undoing that change then moves hit points by that much less.
    """
    max_hp_values = []
    for change in reversed(later_changes):
        max_hp_values.append(max_hp)
        max_hp = change.before.get("max_hp") or max_hp
    amended = []
    for change, hp_limit in zip(later_changes, reversed(max_hp_values), strict=True):
        if not points:
            break
        hp_before, hp_after = change.before["hp"] or 0, change.after["hp"] or 0
        amended_hp = hp_after if change.by_hand else max(0, min(hp_limit, hp_after + points))
        amended.append(
            FieldChange({**change.before, "hp": hp_before + points}, {**change.after, "hp": amended_hp}, change.by_hand)
        )
        points = amended_hp - hp_after
    return points, amended


def _revert_coins(sheet: Sheet, before: Mapping[str, int], after: Mapping[str, int]) -> dict[str, int]:
    """Return the coins on `sheet` minus the change from `before` to `after`. Raise `Refusal` if it has too few."""
    coins = dict(sheet.coins)
    for coin in before.keys() | after.keys():
        coins[coin] = coins.get(coin, 0) - after.get(coin, 0) + before.get(coin, 0)
        if coins[coin] < 0:
            gained_count = after.get(coin, 0) - before.get(coin, 0)
            raise Refusal(
                t"{sheet.name} no longer has the {gained_count:,} {coin} to take back. Put it right with `/gear`."
            )
    return {coin: count for coin, count in coins.items() if count}
