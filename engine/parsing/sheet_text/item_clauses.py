"""The clauses for things with names of their own: `sword 1d8`, `stealth dex expert`, `climb 87%`, `remove sword`."""

import re
from typing import Any

from engine.abilities import ABILITIES, ABILITIES_BY_NAME, ABILITY_PATTERN
from engine.errors import Refusal
from engine.models import pack_vocabulary
from engine.models.inventory import SavedRoll, Skill, Weapon
from engine.models.vocabulary import MISSILE_NAMES, OFTEN_MISSPELT, WEAPON_NAMES
from engine.parsing.commands.check_words import validate_new_skill_name
from engine.parsing.sheet_text import suggestions
from engine.parsing.sheet_text.grammar import DICE, ENDS, IS, NAME, NUMBER, TEXT
from engine.parsing.sheet_text.npc_word import find_npc_like_word
from engine.parsing.sheet_text.parser import Clause, Grammar, SheetParserState
from engine.parsing.sheet_text.removals import KINDS, Removal
from engine.rules.stats import TRAINING_BONUSES
from engine.text.normalization import find_closest_match, normalize_name
from engine.text.quoting import QUOTED

ITEMS = Grammar()

_SKILL = rf"(?P<marked>skill\b{IS})?+{NAME}{IS}"
_WEAPON = rf"(?P<marked>weapon\b{IS})?+(?P<before>\+\d )?{NAME}(?P<after> ?[-+]\d(?=[ :(]))?{IS}"
_TRAIT = r"missile|ranged|melee|damage|dmg|(?:to )?hit [-+]\d{1,6}|[-+]\d{1,6} to hit|\(\d\d? attacks\)"
_TRAITS = rf"(?P<traits>(?:\s(?:{_TRAIT})){{0,4}})(?![^\s,;.])"
# These come with a number or dice on many sheets, and are neither skills nor weapons.
_OTHER_STATS = re.compile(
    r"(?:xp|exp|experience|[gsc]p|gold|age|move(?! (?:sil|qui))|movement|mv|hd|hit ?(?:di[ec]e?|points?)|hits|saves?|sv"
    r"|ml|morale|max|attacks?|att|damage|dmg|dam|init(?:iative)?|no|not|na|number|treasure type|tt|hoard)\b"
    r"|.*\b(?:xp|bonus|appearing|enc)\b"
)
_PART_OF_A_SENTENCE = re.compile(
    r"\b(?:a|an|is|are|was|has|have|had|can|he|she|it|they|you|i|deals?|does|takes?|heals?|gains?|extra)\b"
    r"|\b(?:of|on|in|at|to|by|for|with|from|the|and|or)$"
)
_MISSPELLABLE = [*ABILITIES.values(), "level", "attack", "armour", *OFTEN_MISSPELT, "thac0"]


@ITEMS.reads(rf"(?:remove|delete) (?!traps?{IS}\d)(?:(?P<kind>{'|'.join(KINDS)}):? )?(?P<name>{TEXT})")
def _removal(reading: SheetParserState, clause: Clause) -> None:
    if reading.typed:
        name, pack = clause.written("name"), reading.house.pack
        also_called = pack_vocabulary.find_item_name(name, pack) or pack_vocabulary.find_spell_name(name, pack)
        reading.changes.removals.append(Removal(name, clause["kind"], also_called))
    else:
        reading.changes.record_skipped_line(clause.written())


@ITEMS.reads(
    rf"roll(?: ?:)? (?P<name>{QUOTED}|[^,;:=\"]{{1,60}}?)(?: ?[:=])? "
    rf"(?P<dice>{QUOTED}|(?=[-(\d]|d[\d%f]|(?:{ABILITY_PATTERN}) ?[-+])(?=[^,;]{{0,40}}?(?<![a-wyz])d[\d%f])[^,;]++)"
)
def _saved_roll(reading: SheetParserState, clause: Clause) -> None:
    if not (reading.typed or reading.exported):
        reading.changes.record_skipped_line(clause.written())
        return
    roll = SavedRoll(name=clause.written("name"), dice=clause.written("dice"))
    if not (reading.sheet and roll in reading.sheet.rolls):
        if reading.typed and not clause.is_quoted("name"):
            _check_for_npc(reading, clause, roll.name)
        roll = roll.validate_rules()
    reading.changes.add_roll(roll)


@ITEMS.reads(
    rf"(?P<marked>weapon) (?P<name>{QUOTED}) (?P<damage>{QUOTED}){_TRAITS}",
    rf"{_WEAPON}(?<!\w)(?P<damage>{DICE}){_TRAITS}",
    rf"{_WEAPON}\((?:(?:damage|dmg):? )?(?P<damage>{DICE})(?: damage| dmg)?"
    rf"(?:[,;] ?(?P<remark>[^()]{{1,80}}))?\){_TRAITS}",
)
def _weapon(reading: SheetParserState, clause: Clause) -> None:
    item = reading.house.pack.item_index.find_entry(clause["name"])
    has_a_weapons_name = WEAPON_NAMES.search(clause["name"]) or (item and item.damage)
    if not (reading.typed or clause["marked"] or reading.section == "weapons" or has_a_weapons_name):
        reading.changes.record_skipped_line(clause.written())
        return
    remarks = [remark.strip() for remark in re.split("[,;]", clause["remark"]) if remark.strip()]
    traits = " ".join([clause["traits"], *(remark for remark in remarks if re.fullmatch(_TRAIT, remark))])
    shoots = re.search("missile|ranged", traits) or MISSILE_NAMES.search(clause.written("name"))
    attacks = re.search(r"(\d+) attacks", traits)
    _add(
        reading,
        clause,
        Weapon,
        damage=clause.written("damage"),
        missile=bool(shoots) and "melee" not in traits,
        to_hit=sum(map(int, re.findall(r"[-+]\d+", traits))),
        attacks=int(attacks[1]) if attacks else 1,
    )
    for remark in remarks:
        if not re.fullmatch(_TRAIT, remark):
            reading.changes.record_skipped_line(remark)


@ITEMS.reads(
    rf"{_SKILL}\(?\b(?P<ability>{ABILITY_PATTERN})\)?"
    rf"(?:\s?(?P<pips>\+{NUMBER})|\s(?P<word>{'|'.join(TRAINING_BONUSES)}|untrained)\b|{ENDS})"
)
def _trained_skill(reading: SheetParserState, clause: Clause) -> None:
    if reading.typed or clause["pips"] or clause["word"]:
        pips = int(clause["pips"] or TRAINING_BONUSES.get(clause["word"], 0))
        _add(reading, clause, Skill, kind="trained", value=pips, ability=ABILITIES_BY_NAME[clause["ability"]])
    else:
        reading.changes.record_skipped_line(clause.written())


@ITEMS.reads(
    rf"{_SKILL}(?P<bracket>\()?(?<![\w.])(?P<value>\d{{1,6}})"
    r"(?:\s?(?P<percent>%)|[\s-]{0,3}in[\s-]{0,3}6(?!\w))(?(bracket)\)|)",
)
def _rated_skill(reading: SheetParserState, clause: Clause) -> None:
    _add(reading, clause, Skill, kind="percentage" if clause["percent"] else "x-in-6", value=clause.number("value"))


@ITEMS.reads(rf"{_SKILL}(?<![\w.])1-(?P<value>[1-5])(?![\w%])(?P<die>/6\b| (?:on|in) (?:1?d)?6\b)?")
def _skill_as_faces(reading: SheetParserState, clause: Clause) -> None:
    """B/X prints "Hear noise 1-2". Outside a list of skills, "dagger 1-4" is damage."""
    if clause["marked"] or clause["die"] or reading.section == "skills" or re.match("hear|listen", clause["name"]):
        _add(reading, clause, Skill, kind="x-in-6", value=clause.number("value"))
    else:
        reading.changes.record_skipped_line(clause.written())


@ITEMS.reads(rf"{_SKILL}(?<![\w.+-])(?P<value>{NUMBER})(?!\w)", labelled=False)
def _scored_skill(reading: SheetParserState, clause: Clause) -> None:
    # Any word and number would pass for one of these, so an unmarked one gets a harder look.
    if not clause["marked"] and reading.section != "skills":
        meant = None if clause.is_quoted("name") else misspelt(clause["name"])
        if meant:
            raise suggestions.misspelt_stat(clause.written(), meant, clause["value"])
    _add(reading, clause, Skill, kind="x-in-6" if reading.skills_in_6 else "score", value=clause.number("value"))


def misspelt(name: str) -> str | None:
    jumbled = next((ability for ability in ABILITIES if sorted(ability) == sorted(name)), None)
    return jumbled or find_closest_match(name, _MISSPELLABLE, 0.8) or find_closest_match(name, ABILITIES, 0.85)


def _admitted(reading: SheetParserState, item: Skill | Weapon) -> Skill | Weapon:
    """Checks only what is new to the sheet."""
    skills = reading.sheet.skills if reading.sheet else ()
    weapons = reading.sheet.weapons if reading.sheet else ()
    if item in skills or item in weapons:
        return item
    item = item.validate_rules()
    if isinstance(item, Skill) and not reading.exported:
        name = normalize_name(item.name)
        if not any(normalize_name(skill.name) == name for skill in skills):
            validate_new_skill_name(item.name)
    return item


def _add(reading: SheetParserState, clause: Clause, model: type[Skill | Weapon], **fields: Any) -> None:
    name = clause.written("name")
    is_plain = not clause["marked"] and not clause.is_quoted("name")
    if is_plain and (
        _OTHER_STATS.match(normalize_name(name))
        or (not reading.typed and _PART_OF_A_SENTENCE.search(normalize_name(name)))
    ):
        reading.changes.record_skipped_line(clause.written())
        return
    if reading.typed and not clause.is_quoted("name"):
        _check_for_npc(reading, clause, name)
    name = f"{clause['before']}{name}{clause['after']}"
    try:
        reading.changes.add(_admitted(reading, model.from_fields({"name": name, **fields})))
    except Refusal:
        if reading.typed or clause["marked"]:
            raise
        reading.changes.record_skipped_line(clause.written())


def _check_for_npc(reading: SheetParserState, clause: Clause, name: str) -> None:
    """`npv club 1d10` lacks a comma, and has a slip."""
    word, sheet = find_npc_like_word(name), reading.sheet
    if word and not (sheet and name in [item.name for item in sheet.skills] + [item.name for item in sheet.weapons]):
        label, _, following = clause.written().partition(name)
        raise suggestions.npc_in_a_name(name, word, following, label)
