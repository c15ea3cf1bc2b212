"""A page with Markdown tables or boxes as one grid, with a row for each line of the file."""

from engine.importers.sheets import party
from engine.parsing.sheet_text.headings import column_label, is_header
from engine.parsing.sheet_text.lines import Line, cells_of, markdown_lines

Table = list[Line]


def grid_in(text: str) -> party.Grid:
    """Empty if its tables are parts of one sheet."""
    lines = markdown_lines(text)
    rows = {line.number: list(line.cells) or cells_of(line.text) for line in lines}
    tables = _tables(lines)
    if len(tables) > 1:
        main = next(filter(_lists_characters, tables), None)
        if not main:
            return []
        for table in tables:
            if table[0].cells == main[0].cells:
                continue
            if _continues(main, table):
                _join(rows, main, table)
            elif _has_own_stats(table):
                return []
            else:
                rows |= {line.number: [line.text] for line in table}  # one cell makes it a remark
    return [rows.get(number, []) for number in range(1, max(rows, default=0) + 1)]


def _tables(lines: list[Line]) -> list[Table]:
    tables: list[Table] = []
    for line in lines:
        if line.heads_a_table:
            tables.append([line])
        elif line.cells and tables:
            tables[-1].append(line)
    return tables


def _lists_characters(table: Table) -> bool:
    if len(table) < 3 or not party.headings_found([list(line.cells) for line in table]):
        return False
    first = table[0].cells[0]
    return "name" in map(column_label, table[0].cells) or (bool(first) and not column_label(first))


def _continues(main: Table, table: Table) -> bool:
    """It has more columns about the same characters, such as their saves."""
    known, names = ([line.cells[0] for line in each] for each in (main, table))
    is_unique = len(set(known)) == len(known) and len(set(names)) == len(names)
    return is_unique and names[0] == known[0] and set(names) <= set(known)


def _join(rows: dict[int, list[str]], main: Table, table: Table) -> None:
    more, width = {line.cells[0]: line.cells[1:] for line in table}, len(rows[main[0].number])
    for line in main:
        row = rows[line.number]
        row += [*[""] * (width - len(row)), *more.get(line.cells[0], ())]
    for line in table:
        del rows[line.number]


def _has_own_stats(table: Table) -> bool:
    return is_header(table[0].cells) or any(column_label(line.cells[0]) in ("str", "hp") for line in table)
