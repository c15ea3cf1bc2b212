"""Prepare and cast spells. A slot with no prepared spell is free, and can cast any spell of its level."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from engine.errors import AmbiguousInputError, Refusal
from engine.gameplay.characters.classes import find_class_level
from engine.messages import MessageSource
from engine.models.sheet import Sheet
from engine.packs.schema.entries import Spell
from engine.packs.schema.name_index import NameIndex, make_lookup_key
from engine.packs.schema.pack import Pack
from engine.packs.schema.values import get_clamped
from engine.text.normalization import (
    add_indefinite_article,
    find_closest_match,
    format_count,
    format_suggestion,
    quote_input,
)


class SpellSlots(NamedTuple):
    """A character's spell slots at one spell level."""

    level: int
    total: int
    ready_spells: list[str]
    cast_spells: list[str]

    @property
    def remaining_count(self) -> int:
        """The number of slots that have not been spent."""
        return max(0, self.total - len(self.cast_spells))

    @property
    def free_count(self) -> int:
        """The number of unspent slots with no prepared spell."""
        return max(0, self.remaining_count - len(self.ready_spells))


def list_spell_indexes(sheet: Sheet, pack: Pack) -> list[NameIndex[Spell]]:
    """Return the index of every spell list in `pack`, starting with that of the sheet's class."""
    class_level = find_class_level(sheet, pack)
    class_list_name = class_level.character_class.spells if class_level else None
    return [pack.spell_indexes[name] for name in sorted(pack.spells, key=lambda name: name != class_list_name)]


def list_class_spells(sheet: Sheet, pack: Pack) -> list[Spell]:
    """Return the spells on the list of the sheet's class."""
    class_level = find_class_level(sheet, pack)
    return (
        list(pack.spells[class_level.character_class.spells].values())
        if class_level and class_level.character_class.spells
        else []
    )


def list_spell_names(sheet: Sheet, pack: Pack) -> list[str]:
    """Return the name of every spell in `pack`, starting with those of the sheet's class."""
    return [name for index in list_spell_indexes(sheet, pack) for name in index.names]


def list_preparable_spells(sheet: Sheet, pack: Pack) -> list[Spell]:
    """Return the class spells that `sheet` has slots for, or those of level 1 if it has no slots yet."""
    levels = [level_slots.level for level_slots in list_spell_slots(sheet, pack)] or [1]
    return [spell for spell in list_class_spells(sheet, pack) if spell.level in levels]


def find_spells(sheet: Sheet, query: str, pack: Pack) -> list[Spell]:
    """Return the spells that match `query` by full name, or else by prefix, as in `cure light`.

    If exactly one of the matches is prepared, return only that one.
    """
    prefix = make_lookup_key(query)
    for index in list_spell_indexes(sheet, pack):
        prefix_matches = index.find_by_prefix(prefix) if len(prefix) > 2 else []
        if candidates := index.list_matches(query) or prefix_matches:
            prepared = [spell for spell in candidates if spell.name in sheet.prepared]
            return prepared if len(prepared) == 1 else candidates
    return []


def get_spell(sheet: Sheet, query: str, pack: Pack) -> Spell:
    """Return the one spell that matches `query`. Raise `AmbiguousInputError` if none or several do."""
    candidates = find_spells(sheet, query, pack)
    if len(candidates) > 1:
        raise AmbiguousInputError(
            t"More than one spell starts with {quote_input(query)}.", query, [spell.name for spell in candidates]
        )
    if not candidates:
        names = list_spell_names(sheet, pack)
        hint = t"A GM can add one with `/game import`." if names else t"This table's `/game` has none."
        raise AmbiguousInputError(
            t"No spell {quote_input(query)}. {format_suggestion(query, names, hint)}",
            query,
            [find_closest_match(query, names)],
        )
    return candidates[0]


def list_spell_slots(sheet: Sheet, pack: Pack) -> list[SpellSlots]:
    """Return the slots of `sheet` at each spell level where it has any."""
    class_level = find_class_level(sheet, pack)
    all_slots = []
    for level, total in enumerate(class_level.spell_slots if class_level else (), 1):
        cast_spells = _filter_by_spell_level(sheet, sheet.cast, level, pack)
        ready_counts = Counter(_filter_by_spell_level(sheet, sheet.prepared, level, pack)) - Counter(cast_spells)
        if total:
            all_slots.append(SpellSlots(level, total, list(ready_counts.elements()), cast_spells))
    return all_slots


def _filter_by_spell_level(sheet: Sheet, names: Iterable[str], level: int, pack: Pack) -> list[str]:
    """Return the spells of `level` in `names`. A name that `pack` lacks stays on the sheet, but uses no slot."""
    class_index = list_spell_indexes(sheet, pack)[0]
    return [spell.name for name in names if (spell := class_index.find_entry(name)) and spell.level == level]


def get_slots_for_spell(sheet: Sheet, spell: Spell, pack: Pack, hint: MessageSource | None = None) -> SpellSlots:
    """Return the slots of `sheet` at the level of `spell`.

    Raise `Refusal`, ending in `hint`, if `spell` is not a class spell or there is no slot of its level.
    """
    class_level = find_class_level(sheet, pack)
    if spell not in list_class_spells(sheet, pack):
        description = f"for {sheet.name}, who has no class that I know"
        if class_level:
            description = f"{add_indefinite_article(class_level.character_class.name.lower())}'s spell"
        raise Refusal(_append_hint(t"{spell.name} is not {description}.", hint))
    for level_slots in list_spell_slots(sheet, pack):
        if level_slots.level == spell.level:
            return level_slots
    raise Refusal(
        _append_hint(t"{spell.name} is a level {spell.level} spell, and {sheet.name} has no such slot yet.", hint)
    )


def _append_hint(message: MessageSource, hint: MessageSource | None) -> MessageSource:
    return t"{message} {hint}" if hint else message


def prepare_spells(sheet: Sheet, spells: Sequence[Spell], pack: Pack) -> Sheet:
    """Return `sheet` with `spells` prepared. Raise `Refusal` if they exceed the slots of their level.

    They are added to the spells prepared at their level if there is room, and otherwise replace them.
    """
    prepared = list(sheet.prepared)
    for level in sorted({spell.level for spell in spells}):
        new_spells = [spell for spell in spells if spell.level == level]
        slot_count = min(get_slots_for_spell(sheet, spell, pack).total for spell in new_spells)
        if len(new_spells) > slot_count:
            raise Refusal(
                t"{sheet.name} has {format_count(slot_count, 'slot')} of level {level}, and that is {len(new_spells)} "
                t"spells."
            )
        if len(_filter_by_spell_level(sheet, prepared, level, pack)) + len(new_spells) > slot_count:
            prepared = [name for name in prepared if not _filter_by_spell_level(sheet, [name], level, pack)]
        prepared += [spell.name for spell in new_spells]
    return sheet.replace_fields(prepared=tuple(prepared))


def cast_spell(sheet: Sheet, spell: Spell, pack: Pack) -> Sheet:
    """Return `sheet` with a slot spent on `spell`. Raise `Refusal` if no slot is available for it."""
    hint = t"To cast it without a slot, write `{spell.name.lower()} scroll`."
    level_slots = get_slots_for_spell(sheet, spell, pack, hint)
    if not level_slots.remaining_count:
        raise Refusal(t"{sheet.name} has no level {spell.level} spells left until `/rest night`. {hint}")
    if spell.name not in level_slots.ready_spells and not level_slots.free_count:
        raise Refusal(t"{sheet.name} has prepared {', '.join(level_slots.ready_spells)}, and not {spell.name}. {hint}")
    return sheet.replace_fields(cast=(*sheet.cast, spell.name))


def get_spell_dice(spell: Spell, caster_level: int) -> str | None:
    """Return the dice notation of `spell` at `caster_level`, or None if it rolls no dice."""
    if not spell.dice:
        return None
    multiplier = get_clamped(spell.times, caster_level - 1)
    count, _, sides = spell.dice.partition("d")
    if count.isdecimal() and sides.isdecimal():
        return f"{int(count) * multiplier}d{sides}"
    return "+".join([spell.dice] * multiplier)
