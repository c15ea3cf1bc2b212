"""The pieces from which stat lines are made, as regular expressions, and how a name is kept from looking like one."""

import re

from engine.abilities import ABILITIES, ABILITY_PATTERN, SAVE_WORD_PATTERN
from engine.models.sheet import AC_LABEL_PATTERN, HP_LABEL_PATTERN, SHEET_FIELDS
from engine.models.vocabulary import CLASSES, SAVE
from engine.parsing.sheet_text.headings import column_label
from engine.parsing.sheet_text.npc_word import find_npc_like_word
from engine.text.normalization import normalize_preserving_offsets
from engine.text.quoting import QUOTED, quote

_RESERVED = "|".join(re.escape(field.label.lower()) for field in SHEET_FIELDS.values() if field.is_reserved)
LABELS = rf"{ABILITY_PATTERN}|{_RESERVED}|aac|thac0|lvl"

IS = r"\s{0,9}+(?:[:=]|\.{2,80}+|-\s)?\s{0,9}+"  # between a label and its value
ENDS = r"(?=\s{0,9}(?:[,;]|$))"
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec)"
# A whole number is not the start of 87%, 1.5, 18/76, 1d8, 1-2, 1,000, 2-in-6 or 14-Sep.
_WHOLE = rf"(?![\d%]|[./-]\d|,\d{{3}}|\s?d[\d%]|\s%|[\s-]{{0,3}}in[\s-]{{0,3}}\d|[-/]{_MONTH}\b|\.? {_MONTH}\.?$)"
NUMBER = rf"\d{{1,6}}+{_WHOLE}"
LARGE_NUMBER = rf"(?:\d{{1,3}}(?:,\d{{3}}){{1,3}}+|\d{{1,12}}+){_WHOLE}"
ASIDE = r"(?:\s{0,9}[(\[]\s?[-+−±]?\d\s?[)\]]|\s{1,9}(?:[-+−]\d|0)(?!\w))?"  # a modifier beside its score
DICE = r"\d{0,6}d[\d%][\dd!khlro<>=]{0,20}+(?:\s?[-+*x]\s?\d[\dd]{0,12}+(?! to hit)){0,8}+"

# As some sheets shorten them. Alone, ST is more often a saving throw.
SHORT_ABILITIES = dict(zip(("st", "iq|in", "ws|wi", "dx|de", "cn|co", "ch"), ABILITIES, strict=True))
SIX_SHORT_SCORES = rf"(?:(?:{'|'.join(SHORT_ABILITIES)}){IS}{NUMBER}{ASIDE}[\s,;/]{{0,9}}+){{6}}"

_SURNAME = rf" (?!{CLASSES}|npc)(?-i:[A-Z][a-z]+){ENDS}"  # after a nickname in quotes
_AFTER_TEXT = rf"{ENDS}|\s{{2}}|\t|\s[\w']{{1,20}}:|\sxp\b[ /\w]{{0,20}}:|\s(?:{LABELS}){IS}-?\d"
TEXT = rf"{QUOTED}(?!{_SURNAME})|[^,;]{{1,200}}?(?={_AFTER_TEXT})"
_WORD = rf"(?!(?:{LABELS})\b|[\"“”„«])[^\s\d,;:=+()\[\]-][^\s,;:=]{{0,40}}"
NAME = rf"(?P<name>{QUOTED}|{_WORD}(?: {_WORD}){{0,5}}?)"

# What nearly every sheet has, and so shows that some lines are about a character.
CORE_STAT = re.compile(rf"(?<!\w)(?P<label>{ABILITY_PATTERN}|{HP_LABEL_PATTERN}|{AC_LABEL_PATTERN}){IS}-?\d", re.I)
RATING = re.compile(r"\d{1,3} ?%|\d[ -]?in[ -]?6|1-[1-5]", re.I)
NOTES_LABEL = re.compile(
    r"(?:^|[,;|]|\s\s|(?<=\d)\s|(?<=npc)\s)[ *_#]{0,6}notes?[*_]{0,2} ?:(?:\*\*(?=\s))?", re.I | re.M
)

_DATE = re.compile(rf"\d[-/. ]+{_MONTH}\b|\b{_MONTH}[-/. ]+\d|\d[-/.]\d\d?[-/.]\d\d", re.I)
_PLAIN = re.compile(r"[^\W\d_]+(?:[ '’-][^\W\d_]+){0,4}")
_KEYWORD = re.compile(
    rf"\b(?:{LABELS}|{SAVE}|{SAVE_WORD_PATTERN}"
    r"|armou?r|max|maximum|hit|hd|skill|remove|delete|add|set|and|no|not|ch|\w)\b",
    re.I,
)


def date_hint(text: str) -> str:
    """A sentence to add to a refusal, if the text is what a spreadsheet makes of 9/14."""
    hint = " A spreadsheet has made it a date: type it again with an apostrophe in front."
    return hint if _DATE.search(text) else ""


def quote_if_needed(name: str) -> str:
    """Bare, unless it could be taken for something else."""
    words = re.sub("['’]", "", normalize_preserving_offsets(name))
    if not _PLAIN.fullmatch(name) or _KEYWORD.search(words) or column_label(words) or find_npc_like_word(name):
        return quote(name)
    return quote(name) if any(map(column_label, words.split())) else name
