"""JSON or text from Ramanan Sivaranjan's character generator, whose systems each count in their own way."""

import re
from typing import Any, NamedTuple

from engine.abilities import ABILITIES_BY_NAME
from engine.errors import Refusal
from engine.importers.sheets.imported import ImportedSheet, finished
from engine.importers.sheets.list_values import as_cell
from engine.importers.sheets.values import folded, listed, whole, words
from engine.models.inventory import MAX_SKILL_COUNT
from engine.models.vocabulary import find_built_in_save_key
from engine.parsing.sheet_text.changes import SheetPatch
from engine.parsing.sheet_text.clauses import read_into, read_lines
from engine.parsing.sheet_text.layout import labelled
from engine.parsing.sheet_text.lines import typed_lines
from engine.parsing.sheet_text.lists import read_list
from engine.parsing.sheet_text.parser import SheetParserState
from engine.rules.armour import UNARMOURED_ASCENDING_AC, UNARMOURED_DESCENDING_AC, UNARMOURED_LOTFP_AC
from engine.rules.attacks import convert_thac0_to_bonus
from engine.rules.house_rules import HouseRules
from engine.text.normalization import quote_input


class _System(NamedTuple):
    unarmoured: int | None = None  # where its AC ascends from, if it ascends
    attacks: tuple[int, int] | None = None  # a fighter's bonus and anyone else's, if it does not use `thac9`
    thac9_has_strength: bool = False
    skills_in_6: bool = False


_LOTFP = _System(UNARMOURED_LOTFP_AC, attacks=(2, 1), skills_in_6=True)
_SYSTEMS = {
    "basic d&d": _System(thac9_has_strength=True),
    "holmes d&d": _System(),
    "original (little brown books) d&d": _System(),
    "pahvelorn / original d&d": _System(),
    "carcosa / original d&d": _System(),
    "delving deeper": _System(),
    "lotfp": _LOTFP,
    "beta lotfp": _LOTFP,
    "apollyon / original d&d": _System(11, attacks=(2, 0)),
    "masters of carcosa": _System(UNARMOURED_ASCENDING_AC, attacks=(1, 0)),
}
# `attr` and `to_hit` say again what `attributes` and `thac9` say.
_READ = {"attributes", "attr", "name", "class", "level", "hp", "ac", "thac9", "to_hit", "saves", "skills", "system"}
_LISTS = {"equipment": "gear", "spell": "prepared"}
_OPENING = re.compile(r"\s*+(?P<system>[^\n]{1,60}) (?P<class>\S{1,20})[ \t]*+\n\s*+H[PD]:")
# The rolls needed to hit AC 9 and better, or else bonuses that have STR and DEX counted in.
_TO_HIT = re.compile(
    r"To Hit Table:\s++AC:[ \t]++9[ \t\d]*+\s++Roll:[ \t]++(?P<thac9>\d\d?)[ \t\d]*+"
    r"|To Hit Bonuses:\s++Melee:[^\n]*+\s++Ranged:[^\n]*+"
)


def recognises(document: dict[str, Any]) -> bool:
    attributes = document.get("attributes")
    in_pairs = isinstance(attributes, list) and not any(isinstance(each, dict) for each in attributes)
    return in_pairs and isinstance(document.get("saves"), dict)


def recognises_text(text: str) -> bool:
    return bool(_OPENING.match(text) and _TO_HIT.search(text))


def read_text(text: str, house: HouseRules) -> ImportedSheet:
    opening, to_hit = _OPENING.match(text), _TO_HIT.search(text)
    assert opening and to_hit
    system = _system(opening["system"])
    reading = SheetParserState(
        house, printed=True, numbered=True, skills_in_6=system.skills_in_6, unarmoured=system.unarmoured
    )
    changes = reading.changes
    changes.set("character_class", opening["class"])
    without_table = text[: to_hit.start()] + "\n" * to_hit[0].count("\n") + text[to_hit.end() :]
    if not system.unarmoured:  # whatever the server's style
        without_table = without_table.replace(" AC:", " DAC:", 1)
    read_lines(reading, list(labelled(typed_lines(without_table)[1:])))
    changes.set_given(attack=_attack(system, changes, whole(to_hit["thac9"], "The roll to hit")))
    return finished(changes)


def read(document: dict[str, Any], house: HouseRules) -> ImportedSheet:
    changes = SheetPatch()
    changes.set_given(
        name=words(document.get("name")),
        character_class=words(document.get("class")),
        level=whole(document.get("level"), "Level"),
        hp=whole(document.get("hp"), "HP"),
    )
    for name, value in _pairs(document, "attributes"):
        if (ability := ABILITIES_BY_NAME.get(folded(name))) and (score := whole(value, name)):
            changes.set_score(ability, score)
        else:
            changes.record_skipped_line(f"{name} {words(value)}")
    for name, value in document["saves"].items():
        if (save := find_built_in_save_key(folded(name))) and (rating := whole(value, f"The {save} save")):
            changes.set_save(save, rating)
        else:
            changes.record_skipped_line(f"save {name} {words(value)}")
    ac, thac9 = whole(document.get("ac"), "AC"), whole(document.get("thac9"), "thac9")
    system = _system(document.get("system")) if "system" in document or ac or thac9 else _System()
    if ac is not None:
        changes.set("armour", ac - system.unarmoured if system.unarmoured else UNARMOURED_DESCENDING_AC - ac)
    changes.set_given(attack=_attack(system, changes, thac9))
    skills = [f"{name}: {words(value)}" for name, value in _pairs(document, "skills")]
    if len(skills) > MAX_SKILL_COUNT:
        changes.record_skipped_line(f"{len(skills) - MAX_SKILL_COUNT} more skills")
    read_into(
        SheetParserState(house, changes, skills_in_6=system.skills_in_6), "\n".join(skills[:MAX_SKILL_COUNT]), "skills"
    )
    for key, value in document.items():
        if value and key in _LISTS:
            text, left_out = as_cell(listed(value) or [value])
            read_list(SheetParserState(house, changes), _LISTS[key], text)
            changes.skipped_lines += left_out
        elif value and key not in _READ:
            changes.record_skipped_line(f"{words(key)}: {', '.join(map(words, listed(value) or [value]))}")
    return finished(changes)


def _system(name: object) -> _System:
    if system := _SYSTEMS.get(folded(name)):
        return system
    which = f"its system {quote_input(words(name))}" if words(name) else "a character with no system"
    raise Refusal(
        t"This is from the character generator, but I don't know how {which} counts armour and attacks. "
        t"Type the stats into `/sheet create`."
    )


def _attack(system: _System, changes: SheetPatch, thac9: int | None) -> int | None:
    if system.attacks:
        fighter, others = system.attacks
        return fighter if folded(changes.fields.get("character_class")) == "fighter" else others
    if thac9 is None:
        return None
    strength = changes.scores.get("str") if system.thac9_has_strength else None
    return convert_thac0_to_bonus(thac9 + UNARMOURED_DESCENDING_AC, included_strength=strength)


def _pairs(document: dict[str, Any], key: str) -> list[tuple[str, object]]:
    pairs = document.get(key) or []
    if not isinstance(pairs, list) or not all(len(listed(pair)) == 2 for pair in pairs):
        raise Refusal(t"`{key}` should be a list of pairs, each a name and a value.")
    return [(words(name), value) for name, value in pairs]
