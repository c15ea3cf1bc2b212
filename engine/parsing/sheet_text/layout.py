"""Rewrites the ways a sheet is laid out (tables, two columns, numbers before their labels) as labelled lines."""

import re
from collections import deque
from collections.abc import Iterable, Iterator

from engine.abilities import ABILITY_PATTERN
from engine.models.fields import FlagField, Text
from engine.models.list_fields import Items
from engine.models.sheet import AC_LABEL_PATTERN, HP_LABEL_PATTERN
from engine.models.vocabulary import SAVE
from engine.parsing.sheet_text import small_tables
from engine.parsing.sheet_text.grammar import ASIDE, IS
from engine.parsing.sheet_text.headings import FIELD_LABELLED, LIST_LABELS, column_label
from engine.parsing.sheet_text.lines import Line, cells_of
from engine.parsing.sheet_text.npc_word import is_npc_like
from engine.parsing.sheet_text.sections import section_label
from engine.text.normalization import normalize_preserving_offsets
from engine.text.quoting import QUOTED

_COUNTED = rf"(?:{ABILITY_PATTERN}|hp|ac)\b"
_NUMBER_THEN_LABEL = rf"(?<![\w/+−-])(?P<number>\d{{1,6}}(?:/\d{{1,6}})?{ASIDE}) ?(?P<label>{_COUNTED})"
_IN_A_SENTENCE = r" (?:per|of|each|a|to|for|from|damage|bonus|penalty)\b"
_NUMBERS_LEAD = re.compile(
    rf"{_NUMBER_THEN_LABEL}(?!\.?{IS}[-+]?\d|{_IN_A_SENTENCE}| ?[:(])|^\d+ ?{_COUNTED}(?!{_IN_A_SENTENCE}).*[a-z]$",
    re.I,
)
_EITHER_ORDER = re.compile(rf"\b(?:{_COUNTED}|level|lvl){IS}-?\d+|{_NUMBER_THEN_LABEL}", re.I)
_NUMBER_THEN_SAVE = re.compile(rf"(\d\d) ({SAVE}):?", re.I)
_LEADING_LABEL = re.compile(r"([^:()]{1,30}?(?: ?\(([^:()]{1,20})\))?) ?:")


def labelled(lines: Iterable[Line]) -> Iterator[Line]:
    following = deque(lines)
    while following:
        line = following.popleft()
        if line.is_note:
            yield line
            continue
        table = small_tables.flattened(line, following)
        for each in [line] if table is None else table:
            yield each if each.left_out else each._replace(text=_clauses(each))


def _clauses(line: Line) -> str:
    if not line.cells and re.search(QUOTED, line.text):
        return line.text
    return _labels_first(_usual_label(_joined(list(line.cells) or _cells(line.text), is_row=bool(line.cells))))


def _cells(line: str) -> list[str]:
    """A spreadsheet of two columns saves as `STR,17`."""
    label, *rest = re.split(r"[\t,;]", line, maxsplit=1)
    value = "".join(rest).strip()
    if ":" not in label and (known := column_label(label)) and value:
        field = FIELD_LABELLED.get(known)
        is_number = re.match(r"[-+]?\d|[a-z]{3}-\d", value, re.I) and not isinstance(field, FlagField)
        is_answer = isinstance(field, FlagField) and value.lower() in ("yes", "no", "true", "false")
        if is_number or is_answer or (isinstance(field, Text | Items) and not is_npc_like(label)):
            return [label, value]
    return cells_of(line)


def _joined(cells: list[str], is_row: bool) -> str:
    """`| STR | 17 | +2 | Name | Brynn |` is "STR: 17 +2; Name: Brynn"."""
    filled = [cell for cell in cells if cell]
    if len(filled) < 2:
        return "".join(filled)
    if is_row and len(filled) == 2 and not re.search(r"[\d:]", filled[0]) and not column_label(filled[0]):
        return ": ".join(filled)
    clauses: list[str] = []
    for place, cell in enumerate(cells):
        if not cell:
            continue
        label = column_label(cell)
        is_number = re.match(r"[-+−(]?\d", cell) and not re.search(r"[a-z]{3}", cell, re.I)
        follows_a_blank = label and not cells[place - 1]
        if clauses and (is_number or (clauses[-1].endswith(":") and not follows_a_blank)):
            clauses[-1] += f" {cell}"
        elif label and not label.startswith("save") and label not in LIST_LABELS and not is_npc_like(cell):
            clauses.append(f"{label}:")
        elif label or section_label(cell) == ("gear", len(cell)):
            clauses.append(f"{cell.removesuffix(':')}:")  # as written, since "Spells" need not be a save
        else:
            clauses.append(cell)
    return "; ".join(clauses)


def _usual_label(line: str) -> str:
    """`Armour class (AC): 5` and `Ascending AC: 14` get the labels that the clauses know."""
    found = _LEADING_LABEL.match(line)
    label = column_label(found[1]) if found else None
    if not found or not label or label.startswith("save") or label in ("notes", "weapons", "skills", *LIST_LABELS):
        return line
    if re.fullmatch(rf"{ABILITY_PATTERN}|{HP_LABEL_PATTERN}|{AC_LABEL_PATTERN}", found[1], re.I) or is_npc_like(
        found[1]
    ):
        return line
    remark = found[2]
    if remark and not column_label(remark) and not re.search("cur|max|scending", remark, re.I):
        return line  # `AC (no shield)` is another AC
    is_current = label == "hp" and re.search("cur|now", found[1], re.I)
    return f"{'current hp' if is_current else label}:{line[found.end() :]}"


def _labels_first(line: str) -> str:
    """`17 STR 8 INT` is "STR 17; INT 8;". The line as a whole shows which label a number belongs to."""
    if save := _NUMBER_THEN_SAVE.fullmatch(line):
        return f"{save[2]} {save[1]}"
    if not _NUMBERS_LEAD.search(normalize_preserving_offsets(line)):
        return line
    return _EITHER_ORDER.sub(lambda match: f"{match['label']} {match['number']};" if match["label"] else match[0], line)
