"""Where a list of coins, gear or spells starts and ends in an import: in a cell, and on a printed sheet."""

import re
from collections.abc import Iterator

from engine.models.sheet import SHEET_FIELDS
from engine.parsing.sheet_text.changes import GivenThing
from engine.parsing.sheet_text.entries import is_known, read_entry, took_entry
from engine.parsing.sheet_text.grammar import DICE
from engine.parsing.sheet_text.headings import LIST_LABELS
from engine.parsing.sheet_text.lines import Line
from engine.parsing.sheet_text.parser import SheetParserState
from engine.text.normalization import normalize_preserving_offsets
from engine.text.quoting import QUOTED

MOST_ENTRIES = 400  # that are looked at, for one character
_LONGEST_LIST = 8000

ENTRY = re.compile(rf"(?:(?<![\w'’]){QUOTED}|\([^()]{{0,80}}\)|(?<=\d),(?=\d{{3}}(?!\d))|[^,;\n])++")
"""Up to a comma that is not inside quotes, brackets or a number."""

LIST_NAMES = "|".join(f"(?P<{key}>{SHEET_FIELDS[key].names})" for key in LIST_LABELS)
_HEADING = re.compile(rf"(?:{LIST_NAMES}|(?P<items>items?))(?: ?\([^()]{{0,60}}\))? ?(?::\s*|$)", re.I)
_REMARK = re.compile(r"(?P<name>[^()]{1,60}?) ?(?P<remark>\([^()]*\))")


def entries_in(text: str) -> Iterator[re.Match[str]]:
    return (entry for entry in ENTRY.finditer(text) if entry[0].strip())


def read_list(reading: SheetParserState, key: str, text: str) -> None:
    """A cell, or a value in JSON. Only our own export has to be understood whole."""
    if len(text) > _LONGEST_LIST:
        whole_entries = max(text.rfind(mark, 0, _LONGEST_LIST) for mark in ",;\n") + 1
        reading.changes.record_skipped_line(text[whole_entries:][:_LONGEST_LIST])
        text = text[:whole_entries]
    for entry in entries_in(text):
        if reading.exported:
            read_entry(reading, key, entry[0].strip())
        elif not _has_room(reading):
            reading.changes.record_skipped_line(text[entry.start() : entry.start() + MOST_ENTRIES])
            return
        elif not _took(reading, key, entry[0].strip()):
            reading.changes.record_skipped_line(entry[0])


def without_entries(reading: SheetParserState, line: Line) -> Line | None:
    """Takes the plain entries from a printed line that is in a list. Returns what is left of it to be read."""
    heading = _HEADING.match(normalize_preserving_offsets(line.text))
    if heading and _is_plain_heading(heading) and not line.left_out:
        key = "gear" if heading["items"] else str(heading.lastgroup)
        if heading.end() == len(line.text):
            reading.list_heading = key
            return line
        reading.list_heading = ""
        rest = _take(reading, key, line.text[heading.end() :], is_a_list=True)
        return line._replace(text=line.text[: heading.end()] + rest) if rest else None
    key = reading.list_heading
    if not key or line.left_out or line.depth:
        return line
    if line.cells:
        return _without_cell(reading, key, line)
    rest = _take(reading, key, line.text, is_a_list=line.is_bullet)
    return line._replace(text=rest) if rest else None


def _is_plain_heading(heading: re.Match[str]) -> bool:
    """On a printed sheet, Spells may be all that are known, or a save."""
    return not heading["cast"] and (heading["prepared"] or "").lower() != "spells"


def _take(reading: SheetParserState, key: str, text: str, is_a_list: bool) -> str:
    """Where nothing shows that the text is a list, only what the pack knows is taken."""
    left, after_a_label = [], False
    entries = [entry[0] for entry in entries_in(text)]
    for entry in entries:
        after_a_label = after_a_label or bool(re.search(r"[:|]|\.\s", entry))  # what follows is about something else
        is_entry = not after_a_label and _has_room(reading)
        if not (is_entry and _took(reading, key, entry.strip(), only_known=not is_a_list)):
            left.append(entry)
    return text if len(left) == len(entries) else ",".join(left).strip()


def _without_cell(reading: SheetParserState, key: str, row: Line) -> Line | None:
    cells = [cell for cell in row.cells if cell]
    if any(cell.isdecimal() for cell in cells):  # a count or a weight
        return row
    place = 0 if key == "gear" else next((at for at, cell in enumerate(cells) if is_known(reading, key, cell)), 0)
    rest = _take(reading, key, cells[place], is_a_list=key == "gear") if cells else ""
    if not cells or rest == cells[place]:
        return row
    cells[place] = rest
    return row._replace(text=" ".join(filter(None, cells)), left_out=True) if any(cells) else None


def _has_room(reading: SheetParserState) -> bool:
    reading.entries += 1
    return reading.entries <= MOST_ENTRIES


def _took(reading: SheetParserState, key: str, text: str, only_known: bool = False) -> bool:
    if (not only_known or is_known(reading, key, text)) and took_entry(reading, key, text):
        return True
    found = _REMARK.fullmatch(text)
    if not found or key == "coins" or not is_known(reading, key, found["name"]):
        return False
    item = reading.house.pack.item_index.find_entry(found["name"]) if key == "gear" else None
    if item and item.damage and re.search(DICE, found["remark"]):
        # It keeps its name, so that it and the weapon which is read from its dice are one.
        with reading.unless_unclear(f"{found['name']}, as gear"):
            reading.changes.add_thing(GivenThing(found["name"]))
        return False
    has_figures = key != "gear" or (item and (item.armour or item.damage))  # such as `(AC 5)` and `(L1)`
    may_be_a_count = re.search(r"\(x?\d+(?![\d/']|st|nd|rd|th)" if has_figures else r"\d", found["remark"])
    if may_be_a_count or not took_entry(reading, key, found["name"]):
        return False
    reading.changes.record_skipped_line(f"{found['name']}: {found['remark']}")
    return True
