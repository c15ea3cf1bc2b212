"""The unlabelled line that a sheet opens with: `Ada - Level 3 Elf`, `Brynn the Fighter`, `Hob (NPC)`."""

import re
from typing import NamedTuple

from engine.models.vocabulary import CLASSES, KINDS_OF_PEOPLE
from engine.packs.schema.values import MAX_NAME_LENGTH
from engine.parsing.sheet_text.grammar import IS, LABELS
from engine.parsing.sheet_text.headings import column_label
from engine.parsing.sheet_text.lines import Line
from engine.parsing.sheet_text.npc_word import find_npc_like_word, is_npc_like
from engine.parsing.sheet_text.sections import section_label

_LONGEST = 200
_MOST_WORDS = 6
_CALLING = (
    rf"(?:(?:level|lvl|lv)\.? ?\d|\d\d?(?:st|nd|rd|th)[- ]level"
    rf"|(?:(?:{KINDS_OF_PEOPLE}) ){{0,4}}(?:{CLASSES})\b(?:,? (?:level |lvl )?\d|\)?$|,| [-(]))"
)
_END_OF_NAME = re.compile(
    rf"\s[-–—|/]{{1,3}}\s|[—,;(\[\t]|\s\s|(?: the|:) (?={_CALLING})"
    rf"|\s(?=(?:{LABELS}){IS}\d|(?:(?:{KINDS_OF_PEOPLE}) )*(?:{CLASSES}) \d|\d\d?(?:st|nd|rd|th)\b)",
    re.I,
)
_AFTER_A_NAME = re.compile(rf"(?:{LABELS}|{CLASSES}|{KINDS_OF_PEOPLE})\b|{_CALLING}", re.I)
_WORDS_FOR_A_SHEET = re.compile(
    r"^(?:character(?: sheet| record)?|pc(?!\W*(?:yes|y|x|true)$)) ?[:–—-] ?|(?:['’]s)? character sheet$", re.I
)
_NOT_A_NAME = re.compile(
    r"[^\w '’‘\"“”.-]|[\d_]|\b(?:sheets?|characters?|record|basic|expert|lotfp|ose|essentials|dragons|party|session"
    r"|status|stats|info|information|details|overview|summary|template|home|contents|alignment)\b",
    re.I,
)
_SMALL_WORDS = {"of", "the", "de", "du", "la", "le", "von", "van", "der", "ap", "al", "ibn", "mac"}


class Title(NamedTuple):
    name: str  # empty if it gives only a class
    rest: str  # to be read as stats

    @property
    def has_calling(self) -> bool:
        return bool(re.match(_CALLING, self.rest, re.I))


def title_in(line: Line) -> Title | None:
    if line.left_out or len(line.text) > _LONGEST or section_label(line.text):
        return None
    text = _WORDS_FOR_A_SHEET.sub("", re.sub(r"^[^\w\"“'‘(\[]+", "", line.text))
    if marked := re.fullmatch(r"(\w+) ?: ?(.+)", text):
        text = f"{marked[2]}, {marked[1]}" if is_npc_like(marked[1]) and marked[1].lower() != "pc" else text
    if re.match(_CALLING, text, re.I):
        return None
    end = _END_OF_NAME.search(text)
    name, rest = (text[: end.start()].strip(), text[end.end() :].strip()) if end else (text, "")
    if end and end[0] in "([":
        rest = re.sub(r"[)\]]", ";", rest, count=1)
    # Outside a heading, "Anyway, here he is" would give a name.
    is_plain = line.depth or not rest or _AFTER_A_NAME.match(rest) or find_npc_like_word(rest[:12])
    if is_plain and _could_be_a_name(name, is_heading=line.depth > 0):
        return Title(name, rest)
    if calling := re.search(rf"(?<=\s)(?:{CLASSES})$", text, re.I):  # "Basic D&D Cleric"
        return Title("", f"{calling[0]}; {text[: calling.start()].strip()}")
    return None


def _could_be_a_name(text: str, is_heading: bool) -> bool:
    words = text.split()
    if not 0 < len(words) <= _MOST_WORDS or len(text) > MAX_NAME_LENGTH or _NOT_A_NAME.search(text):
        return False
    if column_label(text) or section_label(text) or re.fullmatch(KINDS_OF_PEOPLE, text, re.I) or is_npc_like(text):
        return False
    lower_case = [word for word in words if word[0].islower() and word not in _SMALL_WORDS and not is_npc_like(word)]
    return not text[0].islower() and (is_heading or len(lower_case) <= len(words) // 2)
