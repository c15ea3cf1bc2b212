"""Reads a table as a GM pastes or saves it. The content decides the format: file names lie."""

import re
from collections.abc import Sequence

from engine.documents.uploads import decode_upload, is_workbook, validate_upload
from engine.errors import Refusal
from engine.importers.tables import delimited, documents
from engine.importers.tables.draft import TOO_LARGE, Contents, TableCandidate
from engine.importers.tables.fitting import fit
from engine.importers.tables.grid import Row
from engine.importers.tables.grids import Above, find_grids
from engine.importers.tables.headings import is_dice
from engine.tables.table import LADDER_DICE, LADDER_KEYWORD, MAX_ENTRY_COUNT, MAX_ENTRY_LENGTH, Table
from engine.text.normalization import collapse_whitespace, normalize_name, quote_input, truncate_text

MOST_LINE = 4000
# Room for numbers, blank lines and rules. These only spare the work: `Table` has the exact limits.
_MOST_LINES = 4 * MAX_ENTRY_COUNT
_MOST_TEXT = 2 * MAX_ENTRY_COUNT * MAX_ENTRY_LENGTH
_MOST_NAMED = 12
_FENCED = re.compile(r"```\w*(\r?\n(?:[^`]++|`(?!``))*+)```")
_MARKDOWN_TABLE = re.compile(r"^[ >]*+[|│║]|^[ :]*+-[-: ]*+\|[-:| ]*$|\*\* ?\||\| ?\*\*", re.M)
_TOO_FEW = t"A table needs at least 2 entries. Put each on a line, or write `1-3 goblins; 4-6 wolves`."


def parse_table_file(name: str, data: bytes, dice: str | None) -> tuple[Table, list[str]]:
    """Parse an uploaded file. Return the table and the skipped lines. `name` selects one of several tables."""
    validate_upload(data, t"Copy the table's text, and paste it into the form of `/table add`.")
    if is_workbook(data):
        return _table(name, _find_in_workbook(name, data), dice)
    return parse_table(name, decode_upload(data), dice)


def parse_table(name: str, text: str, dice: str | None) -> tuple[Table, list[str]]:
    """Parse `text`. Return the table and the skipped lines. `name` selects one of several tables."""
    return _table(name, _find_in_text(name, text), dice)


def _table(name: str, contents: Contents, dice: str | None) -> tuple[Table, list[str]]:
    found = _picked(name, contents.tables)
    draft = found.read((dice or "").strip() or None)
    if not 2 <= len(draft.texts) <= MAX_ENTRY_COUNT:
        raise Refusal(_TOO_FEW if len(draft.texts) < 2 else TOO_LARGE)
    dice, entries = fit(draft, found.titles)
    on_ladder = dice == LADDER_KEYWORD
    fields = {"name": name, "dice": LADDER_DICE if on_ladder else dice, "on_ladder": on_ladder}
    table = Table.from_input(fields | {"columns": draft.columns, "entries": entries})
    others = [other.name for other in contents.tables if other is not found]
    left_out = [*(title for title in found.titles if not is_dice(title)), *draft.left_out, *contents.left_out, *others]
    return table, [truncate_text(collapse_whitespace(text), 60) for text in left_out if text]


def _picked(name: str, tables: Sequence[TableCandidate]) -> TableCandidate:
    if not tables:
        raise Refusal(_TOO_FEW)
    if len(tables) == 1:
        return tables[0]
    wanted = normalize_name(name)
    exact = [table for table in tables if normalize_name(table.name).rstrip(":") == wanted]
    within = [table for table in tables if re.search(rf"(?<!\w){re.escape(wanted)}(?!\w)", normalize_name(table.name))]
    if len(exact or within) == 1:
        return (exact or within)[0]
    names = ", ".join(quote_input(table.name) for table in tables[:_MOST_NAMED])
    more = f" and {len(tables) - _MOST_NAMED:,} more" if len(tables) > _MOST_NAMED else ""
    raise Refusal(
        t"That holds {len(tables):,} tables: {names}{more}. Give one of those as the `name`, or send it alone."
    )


def _find_in_workbook(name: str, data: bytes) -> Contents:
    from engine.importers.sheets import workbook  # openpyxl is slow to load

    contents = Contents([], [])
    for title, grid in workbook.tabs(data).items():
        rows = [Row(number, cells) for number, cells in enumerate(grid, 1)]
        _check_lengths([cell for cells in grid for cell in cells])
        tables, left_out = find_grids(name, rows, Above(name=title))
        contents.tables.extend([tables[0]._replace(name=title)] if len(tables) == 1 else tables)
        contents.left_out.extend(left_out)
    return contents


def _find_in_text(name: str, text: str) -> Contents:
    from engine.importers.tables.pages import find_in_page  # the bot itself never needs markdown-it

    text = text.lstrip("\ufeff").rstrip("\x1a")
    if fenced := _FENCED.fullmatch(text.strip()):
        text = fenced[1]
    if documents.is_json(text):
        return documents.find_in_json(text)
    if len(text) > _MOST_TEXT:
        raise Refusal(TOO_LARGE)
    lines = text.splitlines()
    on_one_line = len(text.strip().splitlines()) == 1
    if on_one_line:
        lines = _unfolded(text.strip())
    if len(lines) > _MOST_LINES:
        raise Refusal(TOO_LARGE)
    _check_lengths(lines)
    text = "\n".join(lines)
    if not on_one_line and not _MARKDOWN_TABLE.search(text) and (rows := delimited.rows_of(text)):
        return find_grids(name, rows, Above())
    return find_in_page(name, text, may_wrap=not on_one_line)


def _unfolded(line: str) -> list[str]:
    """Entries typed with `;` or `|` between them, or a Markdown table whose line breaks a command's box took out."""
    if re.search(r"\| ?:?--", line):
        return line.replace("| |", "|\n|").split("\n")
    return [part.strip() for part in line.split("|" if "|" in line else ";") if part.strip()]


def _check_lengths(lines: Sequence[str]) -> None:
    if long := next((line for line in lines if len(line) > MOST_LINE), None):
        raise Refusal(
            t"{quote_input(long)} is too long. "
            t"A line has at most {MOST_LINE:,} characters, and an entry {MAX_ENTRY_LENGTH}."
        )
