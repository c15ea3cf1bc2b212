"""The coins, things and memorised spells among a Foundry character's items."""

from engine.importers.sheets.values import at, whole
from engine.models import pack_vocabulary
from engine.packs.schema.pack import Pack
from engine.parsing.sheet_text.changes import GivenThing, SheetPatch
from engine.text.normalization import normalize_name

_CARRIED = ("item", "container", "armor", "weapon")
_LONGEST_NAME = 100


def took(changes: SheetPatch, kind: str, name: str, system: object, pack: Pack) -> bool:
    """Says whether the item is one of those. Refuses one that a sheet cannot hold."""
    if len(name) > _LONGEST_NAME:
        return False
    if kind == "spell":
        memorised = whole(at(system, "memorized"), t"`memorized`")
        if memorised:
            changes.add_spell("prepared", pack_vocabulary.find_spell_name(name, pack) or name, memorised)
        return bool(memorised)
    if kind not in _CARRIED:
        return False
    count = whole(at(system, "quantity.value"), t"`quantity`")
    if kind == "item" and (coin := pack_vocabulary.find_coin(name, pack)):
        if count is not None:
            changes.add_coins(coin, count)
        return count is not None
    if count == 0 and at(system, "quantity.max"):  # used up; with no most either, it was never counted
        return False
    # Under another name, a weapon would be listed a second time with the pack's damage.
    if normalize_name(name) not in changes.weapons:
        name = pack_vocabulary.find_item_name(name, pack) or name
    changes.add_thing(GivenThing(name, count or 1, bool(at(system, "equipped"))))
    return True
