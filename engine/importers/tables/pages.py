"""A page of Markdown or plain text: its grids, its lists, and the prose around them."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from engine.documents import markdown
from engine.errors import Refusal
from engine.importers.tables.draft import Contents, TableCandidate
from engine.importers.tables.grid import Row
from engine.importers.tables.grids import MOST_CELLS, TOO_MANY_CELLS, Above, find_grids
from engine.importers.tables.headings import is_heading
from engine.importers.tables.line import Line, name_among
from engine.importers.tables.lines import find_lists, find_numbered_lists
from engine.importers.tables.numbers import follows, read_numbered, read_numbers
from engine.text.normalization import collapse_whitespace, quote_input

MOST_MARKS = 100_000
_MARKS = "[*_`<&~\\|"
_FRONT_MATTER = re.compile(r"\A---\n\w+:.*\n(?:.*\n){0,50}?---$", re.M)
_GREATER_THAN = re.compile(r"^( *)>(?==|\d+\b)", re.M)  # `>=12` is not a quotation
_RULE = re.compile(r"[-=+|:_~*\s\u2500-\u257f]*|```.*|\{:.*\}")
_BARS = re.compile(r"(?<!\\)[|│┃║]")
_BULLET = re.compile(r"^[•◦▪●‣·–—] ")
_WIKI_LINK = re.compile(
    r"\[\[(?! ?table ?:|[^\[\]]*(?:\dd|\bd[\d%f]))(?:[^\[\]|]*\|)?([^\[\]|]*[^\W\d]{3}[^\[\]|]*)\]\]", re.I
)


class _Rows(NamedTuple):
    rows: list[Row]
    has_header: bool


def find_in_page(name: str, text: str, *, may_wrap: bool = True) -> Contents:
    if sum(map(text.count, _MARKS)) > MOST_MARKS:
        raise Refusal(t"A table's text has at most {MOST_MARKS:,} marks such as `[`, `*` and `|`. Send it as CSV.")
    if text.count("|") > MOST_CELLS + 2 * text.count("\n"):  # before the slow work of parsing them
        raise Refusal(TOO_MANY_CELLS)
    text, has_front_matter = _FRONT_MATTER.subn(lambda match: "\n" * match[0].count("\n"), text)
    tables, left_out = _find(name, list(_blocks(_GREATER_THAN.sub(r"\1\\>", text), may_wrap)))
    return Contents(tables, ["The page's front matter", *left_out] if has_front_matter else left_out)


def _find(name: str, blocks: Sequence[Line | _Rows]) -> Contents:
    if all(isinstance(block, Line) for block in blocks):
        return find_lists(name, [block for block in blocks if isinstance(block, Line)])
    tables: list[TableCandidate] = []
    left_out: list[str] = []
    lines: list[Line] = []
    for block in _continued(blocks):
        if isinstance(block, Line):
            lines.append(block)
            continue
        lists, titles = find_numbered_lists(lines)
        above = Above(titles, name_among(lines[len(lines) - len(titles) :], ""))
        grids, unread = find_grids(name, block.rows, above, has_header=block.has_header)
        tables, left_out, lines = tables + lists + grids, left_out + unread, []
    lists, prose = find_numbered_lists(lines)
    return Contents(tables + lists, left_out + prose)


def _blocks(text: str, may_wrap: bool) -> Iterator[Line | _Rows]:
    source = ["", *text.split("\n"), ""]  # so that a line's number is its place
    blocks = markdown.parse_markdown(text)
    _check_all_read(blocks, source)
    for barred, group in groupby(
        blocks, lambda block: isinstance(block, markdown.MarkdownLine) and _has_bars(block.text)
    ):
        if barred:
            yield _barred([block for block in group if isinstance(block, markdown.MarkdownLine)])
            continue
        for block in group:
            if isinstance(block, markdown.MarkdownTable):
                yield _grid(block, source)
            elif not _RULE.fullmatch(block.text) or block.marker[:1].isdigit():
                yield _line(block, source, may_wrap)


def _check_all_read(blocks: Sequence[markdown.MarkdownLine | markdown.MarkdownTable], source: Sequence[str]) -> None:
    """Markdown gives up, in silence, on what is nested too deeply."""
    read = {block.number for block in blocks if isinstance(block, markdown.MarkdownLine)}
    read |= {
        row.number
        for block in blocks
        if isinstance(block, markdown.MarkdownTable)
        for row in (block.header, *block.rows)
    }
    for number, line in enumerate(source):
        if number not in read and re.search(r"[^\W\d_]", line) and "```" not in line and "~~~" not in line:
            raise Refusal(
                t"Line {number}: {quote_input(line)} is nested too deeply in lists or quotations. Flatten it."
            )


def _line(line: markdown.MarkdownLine, source: Sequence[str], may_wrap: bool) -> Line:
    typed, after_blank = source[line.number].expandtabs(4), not source[line.number - 1].strip("> \t")
    first_marker, _, other_markers = line.marker.partition(" ")
    has_marker = first_marker in ("-", "*", "+")
    shown = collapse_whitespace(f"{other_markers if has_marker else line.marker} {line.text}")
    text, has_dot = _BULLET.subn("", shown)
    # A rule under a list makes the whole list a heading.
    heads = line.is_heading and (typed.lstrip().startswith("#") or (after_blank and _is_underlined(line, source)))
    indent = len(typed) - len(typed.lstrip())
    bullet = has_marker or bool(has_dot)
    return Line(line.number, _unlinked(text), bullet, heads, indent, after_blank and line.number > 1, may_wrap)


def _is_underlined(line: markdown.MarkdownLine, source: Sequence[str]) -> bool:
    return bool(_RULE.fullmatch(source[line.number + 1])) and not read_numbered(line.text)


def _unlinked(text: str) -> str:
    """A wiki's `[[Goblin]]` is a link, and not dice."""
    return _WIKI_LINK.sub(r"\1", text) if "]]" in text else text


def _cells(line: str) -> list[str]:
    cells = _BARS.split(line.strip())
    return cells if cells[0] else cells[1:]


def _has_bars(line: str) -> bool:
    """Whether it is a row of a table that lacks the rule under its header, or is drawn as a box."""
    first, *rest = _BARS.split(line, 1)
    if not rest:
        return line.startswith(("+-", "+=", "├", "╠"))
    return not first or (":" not in first and bool(read_numbers(first))) or is_heading(first)


def _barred(lines: Sequence[markdown.MarkdownLine]) -> _Rows:
    rows = [Row(line.number, _cells(_unlinked(line.text))) for line in lines if not _RULE.fullmatch(line.text)]
    return _Rows(rows, has_header=True)


def _grid(grid: markdown.MarkdownTable, source: Sequence[str]) -> _Rows:
    for row in grid.rows:
        if any(map(str.strip, _cells(source[row.number].lstrip("> "))[len(row.cells) :])):
            raise Refusal(t"Line {row.number} has more cells than the header. Add a heading, or write a bar as `\\|`.")
    rows = [Row(row.number, list(map(_unlinked, row.cells))) for row in (grid.header, *grid.rows)]
    # Markdown requires a header, so some leave it blank and make the first row bold.
    first = [cell.strip() for row in grid.rows[:1] for cell in _cells(source[row.number]) if cell.strip()]
    return _Rows(rows, any(grid.header.cells) or all(cell.startswith(("**", "__")) for cell in first))


def _continued(blocks: Sequence[Line | _Rows]) -> list[Line | _Rows]:
    """Joins a grid to the one before, if it carries on its numbers under the same header."""
    whole: list[Line | _Rows] = []
    last: list[Row] = []
    for block in blocks:
        if isinstance(block, _Rows) and _carries_on(last, block.rows):
            last += block.rows
        else:
            whole.append(block)
            last = block.rows if isinstance(block, _Rows) else last
    return whole


def _carries_on(before: Sequence[Row], after: Sequence[Row]) -> bool:
    if not before or len(after) < 2 or len(before[0].cells) != len(after[0].cells):
        return False
    last = read_numbers(before[-1].cells[0])
    first = read_numbers(after[0].cells[0])
    if not first and (after[0].cells == before[0].cells or not after[0].filled):
        first = read_numbers(after[1].cells[0])
    return bool(last and first and follows(last, first))
