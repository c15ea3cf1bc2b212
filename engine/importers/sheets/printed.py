"""A sheet as text: labelled lines, two columns, boxes or Markdown. Several may follow one another."""

import re
from collections.abc import Iterator
from itertools import pairwise

from engine.errors import Refusal
from engine.importers.sheets import generator
from engine.importers.sheets.imported import ImportedSheet, check_count, finished
from engine.importers.sheets.titles import Title, title_in
from engine.models.sheet import MAX_NOTES_LENGTH
from engine.models.vocabulary import detect_game
from engine.parsing.sheet_text.changes import SheetPatch
from engine.parsing.sheet_text.clauses import check_lines, read_lines
from engine.parsing.sheet_text.grammar import CORE_STAT, IS, LABELS, NOTES_LABEL
from engine.parsing.sheet_text.headings import column_label
from engine.parsing.sheet_text.layout import labelled
from engine.parsing.sheet_text.lines import Line, markdown_lines
from engine.parsing.sheet_text.npc_word import is_npc_like, says_npcs
from engine.parsing.sheet_text.parser import SheetParserState
from engine.parsing.sheet_text.sections import UNMARKED, Outline, section_label
from engine.parsing.sheet_text.suggestions import unlabelled_scores
from engine.rules.house_rules import HouseRules
from engine.text.normalization import normalize_name

MOST_PRINTED = 50_000

_NAME_LINE = re.compile(r"^(?:character )?name ?:", re.I | re.M)
_STARTS_WITH_A_STAT = re.compile(rf"(?:{LABELS})(?:{IS}-?\d| ?:)", re.I)
_MOST_LINES_BEFORE_TITLE = 30
_MOST_WORDS_IN_A_LABEL = 3


def read(text: str, house: HouseRules) -> list[ImportedSheet]:
    check_length(len(text))
    check_lines(text)
    check_count(len(_NAME_LINE.findall(text)))  # before the slow work
    if generator.recognises_text(text):
        return [generator.read_text(text, house)]
    if not re.search(r"[^\W\d]", text) and (unclear := unlabelled_scores(text)):
        raise unclear
    return read_sheets(markdown_lines(text), house)


def check_length(characters: int) -> None:
    if characters > MOST_PRINTED:
        raise Refusal(
            t"Sheets as text are at most {MOST_PRINTED:,} characters. "
            t"For a party, send a table with a header row such as `Name, Class, STR, HP`."
        )


def read_sheets(shown: list[Line], house: HouseRules) -> list[ImportedSheet]:
    lines = list(labelled(_with_notes_marked(shown)))
    starts = _starts(lines)
    check_count(len(starts))
    preamble = lines[: starts[0]] if len(starts) > 1 else []
    if any(CORE_STAT.search(line.text) for line in preamble):
        raise Refusal(t"I can't tell where one character ends. Start each with its `Name:` line.")
    cuts = [len(preamble), *starts[1:], len(lines)]
    read = [_read_one(lines[start:end], house) for start, end in pairwise(cuts)]
    if not starts and not read[0].has_stats:
        raise Refusal(
            t"I found no character in that. Label the stats, as in `STR 17, HP 6`, or give a party a header row "
            t"such as `Name, Class, STR, HP`."
        )
    for line in preamble:
        read[0].record_skipped_line(line.text)
    if any(says_npcs(line.text) for line in preamble if line.depth or line is preamble[0]):
        for changes in read:
            changes.fields.setdefault("npc", True)
    return [finished(changes) for changes in read]


def _with_notes_marked(lines: list[Line]) -> Iterator[Line]:
    """Notes run from their label to a blank line, a heading or a stat."""
    in_notes = False
    for line in lines:
        ends_notes = line.after_gap or line.depth or line.cells or section_label(line.text) or is_npc_like(line.text)
        filled = [cell for cell in line.cells if cell]
        if in_notes and not ends_notes and not _STARTS_WITH_A_STAT.match(line.text):
            yield line._replace(is_note=True)
        elif len(filled) == 2 and column_label(filled[0]) == "notes" and not line.heads_a_table:
            yield Line(line.number, filled[1], is_note=True)
        elif not line.cells and not line.depth and (label := NOTES_LABEL.search(line.text)):
            in_notes = True
            if label.start():
                yield line._replace(text=line.text[: label.start()])
            yield Line(line.number, line.text[label.end() :].strip(), is_note=True)
        else:
            in_notes = False
            yield line


def _starts(lines: list[Line]) -> list[int]:
    """Where each character begins: at titles of one depth that each have stats under them, or else at `Name:`."""
    own = list(_own_lines(lines))
    titles = {place: title for place in own if (title := title_in(lines[place]))}
    with_stats = {place: _core_stats(lines[place]) for place in own}
    for depth in range(1, UNMARKED + 1):
        places = [place for place, title in titles.items() if _title_depth(lines[place], title) == depth]
        under = {
            start: {stat for place in range(start, end) for stat in with_stats.get(place, ())}
            for start, end in pairwise([*places, len(lines)])
        }
        starts = [start for start, stats in under.items() if stats]
        # One character's stats may be spread over several headings, but it does not have the same stat under each.
        repeats = len(starts) > 1 and set.intersection(*(under[start] for start in starts))
        if repeats and not any(stats for place, stats in with_stats.items() if place < starts[0]):
            return starts
    return [place for place in own if _NAME_LINE.match(lines[place].text)]


def _own_lines(lines: list[Line]) -> Iterator[int]:
    """The places of those that are not about retainers, spells and the like."""
    outline = Outline()
    for place, line in enumerate(lines):
        if line.depth:
            label = section_label(line.text)
            outline.open(line.depth, label[0] if label else "")
        if not (outline.is_about_something_else or line.left_out or line.is_note):
            yield place


def _core_stats(line: Line) -> set[str | None]:
    return {column_label(found["label"]) for found in CORE_STAT.finditer(line.text)}


def _title_depth(line: Line, title: Title) -> int:
    stands_out = title.has_calling or (line.after_gap or line.number == 1)
    return (line.depth or (UNMARKED if stands_out else 0)) if title.name else 0


def _read_one(lines: list[Line], house: HouseRules) -> SheetPatch:
    game = detect_game("\n".join(line.text for line in lines))
    reading = SheetParserState(
        house, printed=True, numbered=True, skills_in_6=game.skills_in_6, unarmoured=game.unarmoured
    )
    notes = "\n".join(line.text for line in lines if line.is_note).strip()
    lines = [line for line in lines if not line.is_note]
    changes = reading.changes
    if found := _title(lines):
        place, title = found
        lines[place] = lines[place]._replace(text=title.rest)
        reading.at_the_end(lambda: _name_from_title(changes, title.name))
    opening = lines[0].text if lines else ""
    if len(opening.split()) <= _MOST_WORDS_IN_A_LABEL and ":" not in opening and says_npcs(opening):
        reading.at_the_end(lambda: changes.fields.setdefault("npc", True))
    read_lines(reading, lines)
    if len(notes) > MAX_NOTES_LENGTH:
        changes.record_skipped_line(f"Notes, past {MAX_NOTES_LENGTH:,} characters: {notes}")
    elif notes:
        changes.set("notes", notes)
    return changes


def _title(lines: list[Line]) -> tuple[int, Title] | None:
    """Before the stats: one with a class if there is one, or else the first heading or line that could be a name."""
    titles, past_stats = [], False
    for place, line in enumerate(lines[:_MOST_LINES_BEFORE_TITLE]):
        title = title_in(line)
        # A page's main heading may come after its front matter.
        if title and (line.depth == 1 if past_stats else place == 0 or line.depth or title.has_calling):
            titles.append((place, title))
        past_stats = past_stats or bool(CORE_STAT.search(line.text))
    return max(titles, key=lambda found: (bool(found[1].name), found[1].has_calling), default=None)


def _name_from_title(changes: SheetPatch, name: str) -> None:
    if name and normalize_name(changes.fields.setdefault("name", name)) != normalize_name(name):
        changes.record_skipped_line(name)
