"""A table's rows, under its header."""

from collections.abc import Sequence
from typing import NamedTuple


class Row(NamedTuple):
    number: int
    cells: list[str]
    after_blank: bool = False

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    @property
    def text(self) -> str:
        return ", ".join(filter(None, self.cells))


class Grid(NamedTuple):
    header: list[str]  # blanks, if there is none
    rows: Sequence[Row]  # each as wide as the header
    may_hide_header: bool = False  # as its first row

    def column(self, place: int) -> list[str]:
        return [row.cells[place] for row in self.rows]
