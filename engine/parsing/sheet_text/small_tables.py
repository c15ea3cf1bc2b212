"""The tables inside one character's sheet: stats under their headings, scores beside their rolls, and weapons."""

import re
from collections import deque

from engine.parsing.sheet_text.grammar import RATING
from engine.parsing.sheet_text.headings import column_labels, is_header, weapon_columns, weapons_with_damage
from engine.parsing.sheet_text.lines import Line, cells_of
from engine.parsing.sheet_text.sections import UNMARKED, section_label

_VALUE = re.compile(r"(?:(?:ability|final|base) )?(?:scores?|values?)|total|final|rating|target|chance", re.I)
_BESIDE_THE_VALUE = re.compile(r"roll|dice|\dd6|mod|bonus|adj|notes?\b|effect|descr|detail|source", re.I)
_MODIFIER = re.compile(r"[-+−±]\d|[-–—0]?")


def flattened(header: Line, following: deque[Line]) -> list[Line] | None:
    """If the line heads a table, takes its rows from those that follow, and gives each with what matters in it."""
    headings = _columns(header)
    if len(headings) < 2 or not following or following[0].is_note:
        return None
    if re.match(r'(?:skill|weapon|roll) (?:"|.*\d)', header.text):  # a line of the form, whatever the name in it
        return None
    if re.search(r":\s*[^\s|]|(?<![a-z\d])\d+(?![\dd])", header.text, re.I):
        return None
    if not is_header(headings) or header.heads_a_table:
        if pairs := weapon_columns(headings, "weapon|attack|item|name"):
            return _weapons(pairs, _take_rows(header, following))
        if not is_header(headings) and any(map(_VALUE.fullmatch, headings[1:])):
            return _section(header) + _values(headings, _take_rows(header, following))
    if under := _under_headings(header, headings, following):
        return under
    places = {heading.lower()[:3]: place for place, heading in enumerate(headings) if place}
    if header.heads_a_table and {"cur", "max"} <= places.keys():
        return [line for row in _take_rows(header, following) for line in _out_of(row, places["cur"], places["max"])]
    if header.heads_a_table and (section := _section(header)):
        return [*section, header._replace(left_out=True)]
    return None


def _columns(line: Line) -> list[str]:
    if line.cells:
        return list(line.cells)
    if len(cells := cells_of(line.text)) > 1:
        return cells
    cells = re.split(r"[\t,;]", line.text)
    if len(cells) == 1:
        cells = re.split(r"\s++(?!\[)", re.sub(r" ?\([-+−]?\d\)", "", line.text))
    return [cell.strip() for cell in cells]


def _take_rows(header: Line, following: deque[Line]) -> list[Line]:
    """Each with at least as many cells as the header."""
    width = len(_columns(header))
    rows: list[Line] = []
    while following and not following[0].depth and not (rows and following[0].after_gap):
        cells = _columns(following[0])
        fits = bool(following[0].cells) if header.cells else len(cells) == width
        if not fits or following[0].heads_a_table or (not header.heads_a_table and is_header(cells)):
            break
        rows.append(following.popleft()._replace(cells=(*cells, *[""] * (width - len(cells))), after_gap=False))
    return rows


def _section(header: Line) -> list[Line]:
    """A first column called Saving throw or Item says what the rows are."""
    first = _columns(header)[0]
    return [Line(header.number, f"{first}:", depth=UNMARKED)] if section_label(first) else []


def _rest(row: Line, cells: list[str]) -> list[Line]:
    text = " ".join(filter(None, cells))
    return [Line(row.number, text, left_out=True)] if text else []


def _weapons(pairs: dict[int, int], rows: list[Line]) -> list[Line]:
    lines = []
    for row in rows:
        armed = {name: damage for name, damage in pairs.items() if re.search(r"d\d", row.cells[damage], re.I)}
        if not armed:
            lines.append(row)
            continue
        for name, damage in armed.items():
            lines.append(Line(row.number, f"weapons: {weapons_with_damage(row.cells[name], row.cells[damage])}"))
        used = {*armed, *armed.values()}
        lines += _rest(row, [cell for place, cell in enumerate(row.cells) if place not in used])
    return lines


def _values(headings: list[str], rows: list[Line]) -> list[Line]:
    """Under `Stat | Roll | Score | Modifier`, only the score is the stat's number."""
    beside = {place for place, heading in enumerate(headings) if place and _BESIDE_THE_VALUE.search(heading)}
    lines = []
    for row in rows:
        kept = [cell for place, cell in enumerate(row.cells) if place not in beside]
        lines.append(row._replace(cells=tuple(kept)))
        others = [cell for place, cell in enumerate(row.cells) if place in beside and not _MODIFIER.fullmatch(cell)]
        lines += _rest(row, others)
    return lines


def _out_of(row: Line, current: int, most: int) -> list[Line]:
    """Under Current and Max, of which the first is often still blank."""
    numbers = [row.cells[place] for place in (current, most) if row.cells[place].strip("_-")]
    value = "/".join(dict.fromkeys(numbers))
    others = [cell for place, cell in enumerate(row.cells) if place not in (0, current, most) and cell.strip("_-")]
    return [row._replace(cells=(row.cells[0], value)), *_rest(row, others)]


def _under_headings(header: Line, headings: list[str], following: deque[Line]) -> list[Line]:
    labels, below = column_labels(headings), _columns(following[0])
    mostly_stats = header.heads_a_table or 2 * sum(map(bool, labels)) > sum(map(bool, headings))
    over_ratings = len(below) == len(headings) and all(map(RATING.fullmatch, below))
    if not (is_header(headings, below) and mostly_stats) and not over_ratings:
        return []
    if not header.cells:  # with nothing to show where the table ends, it has one row
        if len(below) != len(headings):
            return []
        rows = [following.popleft()._replace(cells=tuple(below))]
    else:
        rows = _take_rows(header, following)
    if len(rows) > 1 and header.heads_a_table and {"name", "level"} & set(labels):
        return [line._replace(left_out=True) for line in (header, *rows)]  # of retainers, spells or levels to come
    if not rows:
        return []
    values = next((row for row in rows if _VALUE.fullmatch(row.cells[0])), rows[0])
    lines = [
        Line(values.number, f"{heading if label in (None, 'saves') else label}: {value}".removeprefix(": "))
        for label, heading, value in zip(labels, headings, values.cells, strict=False)
        if value
    ]
    lines += _rest(values, list(values.cells[len(headings) :]))
    return [lines[0]._replace(after_gap=header.after_gap), *lines[1:], *(row for row in rows if row is not values)]
