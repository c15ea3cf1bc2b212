"""What a monster's description says that a fight must know: that it is undead, or that little can harm it."""

import re
from typing import Any

from engine.packs.monster_lookup import find_monster_by_name
from engine.packs.schema.pack import Pack

_HARMED = r"(?:harmed|hit|hurt|damaged|struck|injured)"
_ONLY_BY = re.compile(rf"(?:only (?:be )?{_HARMED}|{_HARMED} only) (?:by|with) ([^.;]{{1,80}})", re.I)
_NEEDED = re.compile(r"([^.;,]{1,40}) (?:required|needed) to (?:hit|harm)", re.I)
_UNDEAD = re.compile(r"(?:^|^special |[,;] |^\w+ (?:\w+ )?(?:is|are) )undead(?:[:,;.]|$)", re.I)


def armour_marks(text: str, pack: Pack) -> tuple[list[str], str] | None:
    """What a mark after the AC says can harm it, and the rest of the text."""
    for mark, harmed_by in pack.monster_rules.armour_marks.items():
        if text.strip().startswith(mark):
            return harmed_by, text.strip().removeprefix(mark)
    return None


def traits_of(name: str, notes: list[str], pack: Pack) -> dict[str, Any]:
    namesake = find_monster_by_name(name, pack)  # a module does not trouble to say that its ghouls are undead
    traits: dict[str, Any] = {"undead": bool(namesake and namesake.undead) or any(map(_UNDEAD.search, notes))}
    if only_by := next(filter(None, (_ONLY_BY.search(note) or _NEEDED.search(note) for note in notes)), None):
        lists = [*pack.monster_rules.armour_marks.values(), *(each.harmed_only_by for each in pack.monsters.values())]
        known = dict.fromkeys(word for words in lists for word in words)
        traits["harmed_only_by"] = [word for word in known if word.lower() in only_by[1].lower()]
    return traits
