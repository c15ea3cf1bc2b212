"""The clauses for what every sheet has a place for: `name Brynn`, `str 17`, `hp 5/8`, `AC 5 [14]`, `save poison 12`.

The last three read any field by its label. Those before them are other spellings, and are tried first.
"""

import re
from contextlib import nullcontext
from functools import lru_cache, partial

from engine.abilities import ABILITIES, ABILITIES_BY_NAME, ABILITY_PATTERN
from engine.errors import Refusal
from engine.models.fields import FlagField, Number, SheetField, Text
from engine.models.sheet import HP_LABEL_PATTERN, SHEET_FIELDS
from engine.models.vocabulary import CLASSES, KINDS_OF_PEOPLE, SAVE
from engine.parsing.sheet_text import suggestions
from engine.parsing.sheet_text.changes import SheetPatch
from engine.parsing.sheet_text.grammar import (
    ASIDE,
    DICE,
    ENDS,
    IS,
    LABELS,
    LARGE_NUMBER,
    NUMBER,
    SHORT_ABILITIES,
    SIX_SHORT_SCORES,
    TEXT,
)
from engine.parsing.sheet_text.headings import SAVE_INITIALS
from engine.parsing.sheet_text.npc_word import find_npc_like_word
from engine.parsing.sheet_text.parser import Clause, Grammar, SheetParserState
from engine.parsing.sheet_text.save_clauses import SAVE_LINES, add_save_clauses
from engine.rules import ladder
from engine.rules.armour_notation import parse_armour
from engine.rules.attacks import convert_thac0_to_bonus
from engine.text.normalization import normalize_name, quote_input

STATS = Grammar()

_INITIALS = dict(zip(("s", "i", "w", "d", "c", "ch"), ABILITIES, strict=True))
_INITIAL = "ch|[siwdc]"
_WORDS = rf"(?:\s{{0,9}}[:=]|\s){IS}(?P<text>{TEXT})"
_LEVEL = SHEET_FIELDS["level"].names
CLASS_AND_LEVEL = re.compile(
    rf"(?:{_LEVEL} (?P<level>\d\d?)|(?P<nth>\d\d?)(?:st|nd|rd|th)[- ]level) (?P<then_class>[^\d]+)"
    rf"|(?P<class>[^\d]{{1,40}}?)[ ,/(–—-]+(?:{_LEVEL} ?)?(?P<then_level>\d\d?)\)?",
    re.I,
)
_AC = r"-?\d{1,4}+(?:\s?/\s?-?\d{1,4}+|\s{0,2}[\[(]\s?-?\d{1,4}\s?[\])])?+(?![./-]?\d|d\d|%|-[a-z]{3}\b)"


@STATS.reads(rf"(?P<label>hp|[ad]?ac|armou?r|attack) - (?P<number>{NUMBER})")
def _dashed(reading: SheetParserState, clause: Clause) -> None:
    """On a printed sheet the dash only separates."""
    label, number = clause["label"], clause["number"]
    if reading.typed:
        raise suggestions.dash_or_minus(clause.written(), label, number)
    STATS.read_whole(reading, f"{label} {number}")


@STATS.reads(rf"(?:character )?class(?:\s{{0,9}}[:=]|\s){IS}(?:{_LEVEL} (?P<level>\d\d?) )?(?P<text>{TEXT})")
def _labelled_class(reading: SheetParserState, clause: Clause) -> None:
    text = _words(reading, clause, SHEET_FIELDS["character_class"])
    if not clause.is_quoted("text") and (levelled := CLASS_AND_LEVEL.fullmatch(text)):
        set_class_and_level(reading.changes, levelled)
    else:
        reading.changes.set("character_class", text)
    if clause["level"]:
        reading.changes.set("level", clause.number("level"))


def set_class_and_level(changes: SheetPatch, levelled: re.Match[str]) -> None:
    changes.set("character_class", levelled["class"] or levelled["then_class"])
    changes.set("level", int(levelled["level"] or levelled["nth"] or levelled["then_level"]))


STATS.extend(SAVE_LINES)


@STATS.reads(SIX_SHORT_SCORES)
def _six_short_scores(reading: SheetParserState, clause: Clause) -> None:
    text = clause.match[0].lower()
    found = {ability: re.search(rf"(?:{short}){IS}(\d+)", text) for short, ability in SHORT_ABILITIES.items()}
    scores = {ability: int(match[1]) for ability, match in found.items() if match}
    if len(scores) < len(ABILITIES):
        reading.changes.record_skipped_line(clause.written())
        return
    for ability, score in scores.items():
        reading.changes.set_score(ability, score)


@STATS.reads(rf"(?P<ability>{ABILITY_PATTERN})(?:\.(?!\.))?{IS}(?P<score>{NUMBER})(?P<aside>{ASIDE})")
def _score(reading: SheetParserState, clause: Clause) -> None:
    score, aside = clause.number("score"), clause["aside"].strip()
    reading.changes.set_score(ABILITIES_BY_NAME[clause["ability"]], score)
    if reading.typed and re.fullmatch(r"[-+]?\d", aside) and int(aside) != ladder.get_modifier(score):
        raise Refusal(
            t"In {quote_input(clause.written())}, {aside} is not the score's modifier. Write the score alone."
        )


@STATS.reads(rf"(?P<initial>{_INITIAL}|[pb]){IS}(?P<score>\d{{1,6}}+(?![%/]|\.\d)){ASIDE}(?!\w)")
def _score_by_initial(reading: SheetParserState, clause: Clause) -> None:
    # Without the other five, "d6" is a die and "S16" may be a save.
    if clause["initial"] in _INITIALS and _has_every_initial(clause.match.string):
        reading.changes.set_score(_INITIALS[clause["initial"]], clause.number("score"))
    elif reading.section == "saves" and clause["initial"] in SAVE_INITIALS:
        reading.changes.set_save(SAVE_INITIALS[clause["initial"]], clause.number("score"))
    else:
        reading.changes.record_skipped_line(clause.written())


@STATS.reads(rf"(?:current )?{HP_LABEL_PATTERN}{IS}(?P<hp>\d{{1,6}})\s?(?:/|of|\(?max )\s?(?P<most>{NUMBER})\)?")
def _both_hit_points(reading: SheetParserState, clause: Clause) -> None:
    reading.changes.set("hp", clause.number("hp"))
    reading.changes.set("max_hp", clause.number("most"))


@STATS.reads(rf"(?P<current>cur(?:rent)? )?{HP_LABEL_PATTERN}(?: ?\({DICE}\))?{IS}(?P<hp>{NUMBER})")
def _hit_points(reading: SheetParserState, clause: Clause) -> None:
    key = "max_hp" if reading.gives_current_hp and not clause["current"] else "hp"
    _set_number(reading, key, clause.number("hp"))


@STATS.reads(rf"a?ac{IS}-?\d\d?(?:[ \t]+-?\d\d?){{4,30}}", r"(?:level \d|\d\w\w[- ]level) spells?\b")
def _look_alike(reading: SheetParserState, clause: Clause) -> None:
    """The ACs along the top of a to-hit table, and a spell's level."""
    reading.changes.record_skipped_line(clause.written())


@STATS.reads(rf"(?:(?P<style>[ad]?)ac|armou?r class){IS}(?P<ac>{_AC})")
def _armour_class(reading: SheetParserState, clause: Clause) -> None:
    if reading.unarmoured and clause["ac"].isdecimal():
        typed = f"armour {clause.number('ac') - reading.unarmoured}"
    else:
        typed = f"{clause['style']}ac {clause['ac']}"
    reading.changes.set("armour", parse_armour(typed, reading.house))


@STATS.reads(rf"armou?r{IS}(?P<points>[-+]?{NUMBER})")
def _armour_points(reading: SheetParserState, clause: Clause) -> None:
    if reading.typed:
        reading.changes.set("armour", parse_armour(f"armour {clause['points']}", reading.house))
    else:  # on another game's sheet it could be an AC, or damage soaked
        reading.changes.record_skipped_line(clause.written())


@STATS.reads(rf"thac[0o]{IS}(?P<thac0>{NUMBER})(?:\s?[\[(](?P<bonus>[-+]?\d{{1,2}})[\])])?")
def _thac0(reading: SheetParserState, clause: Clause) -> None:
    reading.changes.set("attack", convert_thac0_to_bonus(clause.number("thac0")))
    if clause["bonus"]:
        reading.changes.set("attack", clause.number("bonus"))


@STATS.reads(
    rf"{_LEVEL}(?:\.(?!\.))?{IS}(?P<level>{NUMBER})(?:st|nd|rd|th)?", r"(?P<level>\d{1,3})(?:st|nd|rd|th)[- ]level"
)
def _level(reading: SheetParserState, clause: Clause) -> None:
    if reading.section == "other":  # "Level 1: Sleep", under Spells
        reading.changes.record_skipped_line(clause.written())
    else:
        _set_number(reading, "level", clause.number("level"))


def class_clause(classes: str) -> str:
    return (
        rf"(?P<kind>(?:(?:{KINDS_OF_PEOPLE}) ){{0,4}})(?P<class>{classes})(?: (?P<level>{NUMBER}))?"
        rf"(?={ENDS}|(?<=\d) |\.?\)?$|\s{{2}}| [-(]|\s{{1,9}}(?:{LABELS}|npc|retainer)\b)"
    )


@STATS.reads(class_clause(CLASSES), labelled=False)
def read_class(reading: SheetParserState, clause: Clause) -> None:
    known = reading.changes.fields.get("character_class", clause.written("class"))
    if normalize_name(known) != normalize_name(clause.written("class")) or reading.section == "other":
        reading.changes.record_skipped_line(clause.written())
        return
    reading.changes.set("character_class", known)
    if clause["kind"]:
        reading.changes.record_skipped_line(clause.written("kind"))
    if clause["level"]:
        reading.changes.set("level", clause.number("level"))


add_save_clauses(STATS, SAVE)


@STATS.reads(rf"{SHEET_FIELDS['xp'].names}{IS}(?P<xp>\d[\d,]{{0,14}}) ?/ ?(?P<next>{LARGE_NUMBER})")
def _xp_towards_a_level(reading: SheetParserState, clause: Clause) -> None:
    if reading.typed:
        raise Refusal(t"A sheet keeps only the XP that it has. Write `xp {clause['xp']}`.")
    with reading.unless_unclear(clause.written()):
        _set_number(reading, "xp", int(clause["xp"].replace(",", "")))
    reading.changes.record_skipped_line(f"XP for the next level: {clause['next']}")


def _number(field: Number, reading: SheetParserState, clause: Clause) -> None:
    with reading.unless_unclear(clause.written()) if field.is_skippable else nullcontext():
        _set_number(reading, field.key, field.parse_value(clause["value"]))


def _set_number(reading: SheetParserState, key: str, number: int) -> None:
    """Checked at once, while its line is known. What a sheet has already is let be."""
    if not reading.sheet or getattr(reading.sheet, key) != number:
        SHEET_FIELDS[key].validate_value(number, None)
    reading.changes.set(key, number)


def _text(field: Text, reading: SheetParserState, clause: Clause) -> None:
    reading.changes.set(field.key, field.parse_value(_words(reading, clause, field)))


def _flag(field: FlagField, reading: SheetParserState, clause: Clause) -> None:
    reading.changes.set(field.key, not clause["no"] and field.parse_value(clause["answer"] or "yes"))


def _read_fields_by_label() -> None:
    for field in SHEET_FIELDS.values():
        if isinstance(field, Number):
            value = LARGE_NUMBER if field.high >= 10_000 else NUMBER
            if field.low < 0:
                value = rf"[-+]?{value}(?!\s?[x×]\s)"  # "Attack 2 x claw" is no bonus
            STATS.reads(rf"{field.names}{IS}(?P<value>{value})")(partial(_number, field))
        elif isinstance(field, Text):
            # Not by its aliases: outside a heading, "Character sheet" gives no name.
            STATS.reads(rf"(?:character )?{re.escape(field.label)}{_WORDS}")(partial(_text, field))
        elif isinstance(field, FlagField):
            answer = rf"(?:{IS}(?P<answer>yes|true|no|false))?"
            next_stat = f"{LABELS}|{CLASSES}|{HP_LABEL_PATTERN}|max|attack|armou?r|sv|save|npc|retainer"
            ends = rf"(?:{ENDS}|\.$|(?=\s{{2}}|\s(?:{next_stat})\b))"
            flag = rf"[(\[]?(?:(?P<no>no|not|remove) )?{field.names}{answer}[)\]]?{ends}"
            STATS.reads(flag)(partial(_flag, field))


_read_fields_by_label()


def _words(reading: SheetParserState, clause: Clause, field: SheetField) -> str:
    text = clause.written("text")
    is_unchanged = reading.sheet and getattr(reading.sheet, field.key) == text
    if not reading.typed or clause.is_quoted("text") or is_unchanged:
        return text
    if word := find_npc_like_word(text):
        raise suggestions.npc_in_a_name(text, word)
    if re.fullmatch(r"\S+ .+ d?\d.*", text, re.I):
        raise suggestions.stats_in_words(text, field.word)
    return text


@lru_cache(maxsize=1)  # asked for each initial on a line: without it, the longest reads 35 times slower
def _has_every_initial(line: str) -> bool:
    return set(re.findall(rf"\b({_INITIAL}){IS}\d", line.lower())) == _INITIALS.keys()
