"""Parse Markdown into lines and tables of its rendered text. Plain text passes through unchanged."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

# Text pasted from a book is often indented, which would make it code, and `[1]: Rats` would vanish as a reference.
_BLOCK_PARSER = MarkdownIt("commonmark").enable("table").disable(["code", "html_block", "reference", "inline"])
# Applied per line, so an unmatched delimiter cannot join two lines, and cost depends on line length, not paragraph
# length.
_INLINE_PARSER = MarkdownIt("commonmark").enable("strikethrough")
_INLINE_MARKUP_PATTERN = re.compile(r"[\\*_`<&~]|\]\(")
_LINE_BREAK_TAG_PATTERN = re.compile(r"</?(?:br|p|div|li)\b", re.I)
# Anything else between angle brackets is text, as in `the <monster> flees`.
_IGNORED_TAG_PATTERN = re.compile(
    r"<!--|</?(?:a|b|i|u|s|em|strong|span|font|small|sub|sup|mark|code|img|center|ul|ol|details|summary)[\s/>]", re.I
)


class MarkdownLine(NamedTuple):
    """One line of a Markdown document, without its inline markup."""

    number: int  # 1-based line number in the file
    text: str
    marker: str = ""  # marker of the list item that starts on this line, such as `-` or `3.`
    is_heading: bool = False


class MarkdownRow(NamedTuple):
    """One row of a Markdown table, with its 1-based line `number`."""

    number: int
    cells: list[str]


class MarkdownTable(NamedTuple):
    """A Markdown table: its header row and its body rows."""

    header: MarkdownRow
    rows: list[MarkdownRow]


def parse_markdown(text: str) -> list[MarkdownLine | MarkdownTable]:
    """Return the lines and tables of the Markdown `text`, in document order."""
    blocks: list[MarkdownLine | MarkdownTable] = []
    tokens, marker, item_line_number, is_heading = iter(_BLOCK_PARSER.parse(text)), "", 0, False
    for token in tokens:
        first_line_number = token.map[0] + 1 if token.map else 0
        match token.type:
            case "table_open":
                header, *rows = _parse_table_rows(tokens)
                blocks.append(MarkdownTable(header, rows))
            case "list_item_open":
                marker, item_line_number = f"{marker} {token.info}{token.markup}".lstrip(), first_line_number
            case "list_item_close" if marker:  # an empty item
                blocks.append(MarkdownLine(item_line_number, "", marker))
                marker = ""
            case "heading_open" | "heading_close":
                is_heading = token.type == "heading_open"
            case "inline":
                for line_number, line in enumerate(re.split(r"(?<!\\)\\\n|\n", token.content), first_line_number):
                    blocks.append(MarkdownLine(line_number, _strip_inline_markup(line), marker, is_heading))
                    marker = ""
            case "fence":
                blocks += [
                    MarkdownLine(line_number, line)
                    for line_number, line in enumerate(token.content.splitlines(), first_line_number + 1)
                ]
    return blocks


def _parse_table_rows(tokens: Iterator[Token]) -> list[MarkdownRow]:
    """Consume `tokens` up to the end of the current table, and return its rows."""
    rows: list[MarkdownRow] = []
    for token in tokens:
        if token.type == "table_close":
            break
        if token.type == "tr_open" and token.map:
            rows.append(MarkdownRow(token.map[0] + 1, []))
        elif token.type == "inline":
            rows[-1].cells.append(_strip_inline_markup(token.content))
    return rows


def _strip_inline_markup(line: str) -> str:
    """Return the rendered text of `line`, without emphasis, known HTML tags or struck-out text."""
    if not _INLINE_MARKUP_PATTERN.search(line):
        return line.strip()
    parts: list[str] = []
    literal_markers: list[str] = []
    strikethrough_depth = 0
    for token in _INLINE_PARSER.parseInline(line)[0].children or ():
        match token.type:
            case "s_open" | "s_close":  # as in `HP ~~9~~ 5`
                strikethrough_depth += token.nesting
            case _ if strikethrough_depth:
                pass
            case "text" | "code_inline" | "image":
                parts.append(token.content)
            case "html_inline" if _LINE_BREAK_TAG_PATTERN.match(token.content):
                parts.append(" ")
            case "html_inline" if not _IGNORED_TAG_PATTERN.match(token.content):
                parts.append(token.content)
            case "em_open":
                # In `1d6*10 or 2d6*10` and `HD 3*`, the star is not emphasis.
                literal_markers.append(token.markup if parts and parts[-1][-1:].isalnum() else "")
                parts.append(literal_markers[-1])
            case "em_close":
                parts.append(literal_markers.pop())
    return "".join(parts).strip()
