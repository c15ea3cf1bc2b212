"""Cuts each line into clauses and reads them. At each place, the first pattern that matches is used.

An imported sheet states some stats and only mentions others, in brackets or in a sentence. What is stated must agree
with itself. A mention fills a gap at most, and is otherwise left out.
"""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Literal, NamedTuple

from engine.abilities import ABILITIES_BY_NAME, ABILITY_PATTERN
from engine.errors import Refusal
from engine.models.sheet import AC_LABEL_PATTERN, HP_LABEL_PATTERN
from engine.models.vocabulary import SAVE, find_built_in_save_key
from engine.parsing.sheet_text import lists
from engine.parsing.sheet_text.changes import LONGEST_LEFT_OUT, SheetPatch
from engine.parsing.sheet_text.grammar import DICE, IS, LABELS, date_hint
from engine.parsing.sheet_text.headings import FIELD_LABELLED, column_label
from engine.parsing.sheet_text.item_clauses import ITEMS
from engine.parsing.sheet_text.layout import labelled
from engine.parsing.sheet_text.lines import Line, typed_lines
from engine.parsing.sheet_text.npc_word import find_npc_like_word
from engine.parsing.sheet_text.pack_clauses import stat_clauses_for
from engine.parsing.sheet_text.parser import Clause, Handler, SheetParserState
from engine.parsing.sheet_text.sections import UNMARKED, Outline, Section, section_label
from engine.parsing.sheet_text.stat_clauses import STATS
from engine.parsing.sheet_text.typed_lists import TypedList
from engine.text.normalization import normalize_name, normalize_preserving_offsets, quote_input, truncate_text

MOST_LINE = 4000

_MOST_WORDS_BEFORE_A_STAT = 6  # after more, it is part of a sentence
_SENTENCE_WORD = re.compile(r"\b(?:a|an|is|was|has|had|he|she|it|they|his|her|their|with|when|if|but)\b", re.I)
_GAP = re.compile(r"(?:[\s,;/.·•|]|(?:and|add|set|&)\s)*+", re.I)
_WIDE_GAP = re.compile(r"[;|·•\t]|  ")
_NEXT_STAT = rf"(?<!\w)(?!level|lvl|class|name)(?:{LABELS}|{HP_LABEL_PATTERN}|{AC_LABEL_PATTERN}){IS}-?\d"
_UNKNOWN_ENDS = rf"(?<!\d),|,(?!\d{{3}}\b)|;|$|\s\s|\t|{_NEXT_STAT}"
# `Class:` starts a stat in "Race: Elf Class: Thief", but not in "Hoard Class: XIX".
_UNKNOWN = re.compile(
    rf"[^:]+?(?={_UNKNOWN_ENDS})(?!:)|[^:]*+:.*?(?={_UNKNOWN_ENDS}|(?<!\w)(?:(?:name|class):|(?:level|lvl){IS}\d))",
    re.I,
)
_BAD_NUMBER = re.compile(
    rf"(?P<label>{ABILITY_PATTERN}|level|{HP_LABEL_PATTERN}|{AC_LABEL_PATTERN}"
    r")(?:\s?[:=]\s*(?=\S)|\s+(?=[-+]?\d))(?P<value>.*)",
    re.I,
)
_NO_NUMBER_YET = re.compile(rf"[-_?. ]+|n/?a|none|tbd|{DICE}.*", re.I)
_MORE_NUMBERS = re.compile(r"[-+=\d ]*?(?<![-+\d])(?:[4-9]|\d\d)[-+=\d ]*")
# A word before one is no section: "Spells: 14" may be a save, "Languages: 2" a skill and "Melee: 1d8" a weapon.
_A_VALUE = re.compile(rf"\s*(?:{DICE}|[-+]?\d+%?(?:-in-6)?\s*(?:[,;]|$))", re.I)
# In a slash command's box, the line break under a header arrives as a space.
_HEADER_RUN_ON = re.compile(rf"^((?:(?:{ABILITY_PATTERN}) +){{2,6}})(\d[\d ]*+)[,;]?", re.I)


class _Part(NamedTuple):
    gap: str  # before it
    clause: Clause
    handler: Handler | None  # None if it is not understood
    is_stat: bool
    section: Section


def read_into(reading: SheetParserState, text: str, section: Section = "") -> SheetPatch:
    """Adds what the text says to the reading's changes. What has no place on a sheet goes to their `skipped_lines`."""
    check_lines(text)
    reading.count(lines=len(text.strip().splitlines()))
    read_lines(reading, list(labelled(typed_lines(_HEADER_RUN_ON.sub(r"\1\n\2\n", text)))), section)
    return reading.changes


def check_lines(text: str) -> None:
    if any(len(line) > MOST_LINE for line in text.splitlines()):
        raise Refusal(t"A line of a sheet is at most {MOST_LINE:,} characters.")


def read_lines(reading: SheetParserState, lines: Sequence[Line], section: Section = "") -> None:
    """The lines are `labelled` ones."""
    text = normalize_name(" ".join(line.text for line in lines))
    reading.lists_saves = len(set(map(find_built_in_save_key, re.findall(rf"\b({SAVE})(?: \(\w\))?{IS}\d", text)))) >= 3
    reading.gives_current_hp = bool(re.search(rf"\bcur(?:rent)? {HP_LABEL_PATTERN}{IS}\d+(?![\d/])", text))
    outline, follows_heading = Outline(section), False
    for line in lines:
        if line.after_gap and not follows_heading:
            outline.close(UNMARKED)
            reading.list_heading = ""
        with reading.on_line(line.number):
            follows_heading = _read_line(reading, outline, line)
    reading.finish()


def _read_line(reading: SheetParserState, outline: Outline, line: Line) -> bool:
    """Says whether the line was only a heading."""
    plain = normalize_preserving_offsets(line.text)
    label = None if line.left_out else _section_at(reading, plain, 0)
    names_a_section = label is not None and label[1] == len(plain)
    is_heading = not line.left_out and (names_a_section or line.depth > 0 or plain.endswith(":"))
    if is_heading:
        outline.open(line.depth or UNMARKED, label[0] if label else "")
        reading.list_heading = ""
    may_be_own = is_heading or reading.list_heading or outline.section != "other"
    if reading.printed and may_be_own and outline.is_about_the_character:
        rest = lists.without_entries(reading, line)
        if rest is None:
            return False
        line = rest
    if line.left_out or outline.is_about_something_else or re.fullmatch(r"[-+\d\s,;/]+", plain):
        reading.changes.record_skipped_line(line.text)
    elif not names_a_section:
        parts = list(_cut(reading, line.text, outline.section))
        if reading.typed:
            for part in parts:
                _read_part(reading, part)
        elif (
            parts
            and all(part.section == "other" and not part.is_stat for part in parts)
            and not find_npc_like_word(plain)
        ):
            reading.changes.record_skipped_line(line.text)
        else:
            _read_imported(reading, parts)
    return is_heading


def _section_at(reading: SheetParserState, plain: str, at: int) -> tuple[Section, int] | None:
    label = section_label(plain, at)
    if not label or (reading.typed and label[0] in ("gear", "other")):
        return None
    return None if _A_VALUE.match(plain, label[1]) else label


def _cut(reading: SheetParserState, line: str, section: Section) -> Iterator[_Part]:
    plain, at = normalize_preserving_offsets(line), 0
    stats = stat_clauses_for(reading.house.pack)
    typed_list = TypedList(reading, plain)
    while (gap := _GAP.match(plain, at)) and (at := gap.end()) < len(plain):
        match, handler = stats.first_match(plain, at)
        if reading.typed and not match and (end := typed_list.starts(at)):
            at = end
            continue
        if reading.typed and (entry := typed_list.entry(at, handler)):
            yield _Part(gap[0], Clause(entry, line), typed_list.handler, False, section)
            at = entry.end()
            continue
        reading.count(stats=1)
        is_stat = match is not None
        label = None if match else _section_at(reading, plain, at)
        if label and plain[label[1] - 1] == ":":
            section, at = label
            continue
        if not match:
            match, handler = ITEMS.first_match(plain, at)
            # On an imported sheet, "Gold 14" is a skill only if something says that it is.
            if match and handler in ITEMS.unlabelled and not (reading.typed or match["marked"] or section == "skills"):
                match, handler = None, None
        match = match or _UNKNOWN.match(plain, at)
        assert match
        yield _Part(gap[0], Clause(match, line), handler, is_stat, section)
        at = match.end()


def _read_part(reading: SheetParserState, part: _Part) -> None:
    reading.section = part.section
    if part.handler:
        part.handler(reading, part.clause)
        return
    text = part.clause.written()
    if reading.typed and _BAD_NUMBER.fullmatch(text):
        raise _needs_a_number(text)
    reading.changes.record_skipped_line(text)


def _read_imported(reading: SheetParserState, parts: list[_Part]) -> None:
    left_out = reading.changes.skipped_lines
    phrase = ""  # what has just been left out, to list "Rope 50' 5cn" as one thing however it was cut
    for part, standing in zip(parts, _standings(parts), strict=True):
        text, listed = part.clause.written(), len(left_out)
        if standing == "stated":
            if not part.handler and (bad := _BAD_NUMBER.fullmatch(text)):
                reading.at_the_end(partial(_require_given, reading, bad), last=True)
            _read_part(reading, part)
        elif standing == "mentioned":
            reading.at_the_end(partial(_read_mention, reading, part))
        else:
            reading.changes.record_skipped_line(text)
        if left_out[listed:] != [text] or find_npc_like_word(text):
            phrase = ""
        elif phrase and part.gap in ("", " "):
            space = " " if part.clause.line[part.clause.match.start() - 1] == " " else ""
            phrase = truncate_text(phrase + space + text, LONGEST_LEFT_OUT)
            left_out[-2:] = [phrase]
        else:
            phrase = text


def _standings(parts: list[_Part]) -> Iterator[Literal["stated", "mentioned", "unrelated"]]:
    several_stats = sum(part.is_stat for part in parts) > 1
    words = brackets = 0  # in what has not been understood so far
    in_a_sentence = False
    for place, part in enumerate(parts):
        text = part.clause.match[0]
        if _WIDE_GAP.search(part.gap):
            words, in_a_sentence = 0, False
        before = parts[place - 1] if place and not parts[place - 1].handler else None
        after = parts[place + 1] if place + 1 < len(parts) and not parts[place + 1].handler else None
        has_own_label = ":" in text and (not before or bool(part.gap.strip() or _WIDE_GAP.search(part.gap)))
        stands_alone = not brackets and (has_own_label or not (words or _runs_on(after)))
        is_elsewhere = part.section in ("gear", "other")
        if not part.handler:
            yield "stated" if stands_alone and not is_elsewhere else "unrelated"
            words = len(text.rpartition(":")[2].split()) + (1 if ":" in text else words)
            in_a_sentence = in_a_sentence or bool(_SENTENCE_WORD.search(text))
            brackets = max(0, brackets + text.count("(") - text.count(")"))
        elif not part.is_stat:
            yield "unrelated" if part.section == "other" else "stated"
        elif stands_alone and not is_elsewhere and (part.handler not in STATS.unlabelled or part.section == "saves"):
            has_more = after and not _WIDE_GAP.search(after.gap) and _MORE_NUMBERS.fullmatch(after.clause.match[0])
            if has_more and text[:2].isalpha():  # `d20 10 11` is no stat
                raise Refusal(
                    t"{quote_input(text)} has more numbers after it, so I can't tell which is right. Keep one."
                )
            yield "stated"
        else:
            is_a_modifier = bool(re.search(r"\s-\d", text))  # "AC -2"
            starts_its_phrase = words <= _MOST_WORDS_BEFORE_A_STAT or not before or bool(part.gap.strip())
            is_in_a_list = starts_its_phrase and not (is_elsewhere or in_a_sentence or is_a_modifier)
            yield ("mentioned" if stands_alone or (is_in_a_list and (several_stats or not brackets)) else "unrelated")


def _runs_on(after: _Part | None) -> bool:
    """As in "Level 3 needs 4,000 XP" and "Level 1: Sleep"."""
    return after is not None and not after.gap.strip() and bool(re.match(r":|[a-z]+\W+\w", after.clause.match[0]))


def _read_mention(reading: SheetParserState, part: _Part) -> None:
    try:
        _read_part(reading, part)
    except Refusal:
        reading.changes.record_skipped_line(part.clause.written())


def _require_given(reading: SheetParserState, bad: re.Match[str]) -> None:
    """`Strength: +1 to hit` is a remark if STR is given elsewhere. If not, it is a score that cannot be read."""
    label, changes = column_label(bad["label"]) or "", reading.changes
    if label in ABILITIES_BY_NAME:
        is_given = ABILITIES_BY_NAME[label] in changes.scores
    else:
        is_given = label in FIELD_LABELLED and FIELD_LABELLED[label].key in changes.fields
    if not is_given and not _NO_NUMBER_YET.fullmatch(bad["value"]):
        raise _needs_a_number(bad[0])


def _needs_a_number(text: str) -> Refusal:
    return Refusal(t"{quote_input(text)} needs a whole number, as in `str 15` or `hp 6`.{date_hint(text)}")
