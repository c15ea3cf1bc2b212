"""Pasted text, Markdown or not, as plain lines in which each label is followed by its value."""

import re

from engine.parsing.stat_blocks.labels import is_label
from engine.text.normalization import collapse_whitespace, normalize_unicode

HEADING = "# "
_MARKDOWN = re.compile(r"(?<![\w*])[*_]{1,3}\w|\]\(|\\[^\w\s]|&\w+;|<\w|`|^ ?(?:#+ |[-*+>] |\d+\. |===|---)|\|", re.M)
# What is left of a table or a quotation whose line breaks became spaces.
_TABLE_MARKS = re.compile(r"\| ?Stat ?\| ?Value|\||(?<!\S)>(?= )|(?<![^\s|]):?-{3,}:?(?![^\s|])")
_SAME_MARKS = str.maketrans({"×": "x", "⁄": "/", "′": "'", "•": ",", "·": ","})
_FIGURE_FIRST = re.compile(r"(?<=[,;:(] )(\d[-+/\d*]{0,8}) ?(HD|hp)(?=[,;)]| each|$)", re.M | re.I)


def plain_text(text: str) -> str:
    # A long dash between a name and its figures must not become a minus sign.
    text = normalize_unicode(text.replace("—", " — ").replace("AC — ", "AC -")).translate(_SAME_MARKS)
    lines = _markdown_lines(text) if _MARKDOWN.search(text) else text.splitlines()
    text = "\n".join(
        filter(None, (collapse_whitespace(_TABLE_MARKS.sub(" ", normalize_unicode(line))) for line in lines))
    )
    return _FIGURE_FIRST.sub(r"\2 \1", text)


def _markdown_lines(text: str) -> list[str]:
    from engine.documents.markdown import (
        MarkdownLine,
        parse_markdown,  # a parser that most fights never need
    )

    lines: list[str] = []
    # Stars after hit dice are not emphasis.
    for block in parse_markdown(re.sub(r"(?<=\d)\*+(?= ?\(\d+ ?hp)", lambda stars: r"\*" * len(stars[0]), text)):
        if isinstance(block, MarkdownLine):
            lines.append(HEADING * block.is_heading + block.text)
        else:
            lines += _table_lines([row.cells for row in (block.header, *block.rows)])
    return lines


def _table_lines(rows: list[list[str]]) -> list[str]:
    """A monster may have a row, a column, or the whole table."""
    header = rows[0]
    if len(header) > 2 and all(map(is_label, header[1:3])):
        return [line for row in rows[1:] for line in _labelled(header, row)]
    if len(header) > 2 and not any(map(is_label, header)) and not any(is_label(row[2]) for row in rows):
        labels, *columns = zip(*rows, strict=False)
        return [line for column in columns for line in _labelled(["", *labels[1:]], list(column))]
    if len(header) == 2 and header[1] and not is_label(header[0]):  # `Stat | Value`, or `Stat | Ogre`
        rows = rows[1:] if header[1].lower() == "value" else [[header[1]], *rows[1:]]
    return [" ".join(f"{cell.rstrip(':')}:" if is_label(cell) else cell for cell in row) for row in rows]


def _labelled(labels: list[str], cells: list[str]) -> list[str]:
    lines = [f"{label.rstrip(':')}: {cell}" for label, cell in zip(labels, cells, strict=False) if cell]
    return lines if is_label(labels[0]) or not cells[0] else [HEADING + cells[0], *lines[1:]]
