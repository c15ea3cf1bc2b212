"""The state of reading one character's text, and the clauses that a line is cut into."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from engine.errors import Refusal
from engine.models.sheet import Sheet
from engine.parsing.sheet_text.changes import ConflictingValuesError, SheetPatch
from engine.parsing.sheet_text.sections import Section
from engine.parsing.sheet_text.suggestions import AmbiguousSheetInputError
from engine.rules.house_rules import HouseRules
from engine.text.normalization import normalize_preserving_offsets
from engine.text.quoting import is_quoted, unquote

MOST_STATS = 150  # a sheet with the most of everything has 149 lines


@dataclass
class SheetParserState:
    """The state of parsing one character's text."""

    house: HouseRules
    changes: SheetPatch = field(default_factory=SheetPatch)
    typed: bool = False  # for us, so every word is meant; a pasted sheet is full of other things
    sheet: Sheet | None = None  # the one being changed, whose skills and weapons were checked when they came in
    exported: bool = False  # by us, so the same goes for its skills' names
    unarmoured: int | None = None  # the AC of no armour, in a game where it ascends from a number of its own
    skills_in_6: bool = False  # so "Search 2" is 2-in-6
    section: Section = ""  # the heading that the clause is under
    gives_current_hp: bool = False  # so a plain HP is the most
    lists_saves: bool = False  # so "Spells 14" is a save, and not a number of spells
    numbered: bool = False  # so a refusal names its line
    printed: bool = False  # so it may hold prose, and only its length is limited
    list_heading: str = ""  # the field whose list the line is under
    entries: int = 0  # of such lists
    lines: int = 0
    stats: int = 0
    _postponed: list[tuple[bool, int, Callable[[], object]]] = field(default_factory=list)

    @contextmanager
    def on_line(self, number: int) -> Iterator[None]:
        self.changes.line = number if self.numbered else 0
        try:
            yield
        except AmbiguousSheetInputError, ConflictingValuesError:
            raise
        except Refusal as refusal:
            raise Refusal(
                t"Line {number}: {refusal.detailed_message}" if self.numbered else refusal.detailed_message
            ) from None

    @contextmanager
    def unless_unclear(self, text: str) -> Iterator[None]:
        """For what is not worth a whole imported character."""
        try:
            yield
        except Refusal:
            if self.typed or self.exported:
                raise
            self.changes.record_skipped_line(text)

    def at_the_end(self, step: Callable[[], object], last: bool = False) -> None:
        """For what depends on the rest of the text."""
        self._postponed.append((last, self.changes.line, step))

    def finish(self) -> None:
        steps, self._postponed = self._postponed, []
        for _, line, step in sorted(steps, key=lambda each: each[0]):
            with self.on_line(line):
                step()

    def count(self, lines: int = 0, stats: int = 0) -> None:
        """Repeats and what is left out count too, since they take as long to read."""
        self.lines += lines
        self.stats += stats
        if max(self.lines, self.stats) > MOST_STATS and not self.printed:
            raise Refusal(t"That is past the limit of {MOST_STATS} stats or lines for one character. Take some out.")


@dataclass(frozen=True)
class Clause:
    """A match in a line's keyboard spelling, which can give back names as they were written."""

    match: re.Match[str]
    line: str

    def __getitem__(self, group: str) -> str:
        """In lower case, and empty if the group is absent."""
        return (self.match.groupdict().get(group) or "").lower()

    def number(self, group: str) -> int:
        return int(self.match[group])

    def written(self, group: str | int = 0) -> str:
        text = self.line[slice(*self.match.span(group))].strip()
        return unquote(text) if group else text

    def is_quoted(self, group: str) -> bool:
        return is_quoted(self.match[group].strip())


Handler = Callable[[SheetParserState, Clause], None]


class Grammar(list[tuple[re.Pattern[str], Handler]]):
    """Patterns, each with its handler, in the order in which they are tried."""

    def __init__(self) -> None:
        super().__init__()
        self.unlabelled: set[Handler] = set()  # which prose can match by chance, so that an import trusts them less

    def reads(self, *patterns: str, labelled: bool = True) -> Callable[[Handler], Handler]:
        def register(handler: Handler) -> Handler:
            self.extend((re.compile(pattern, re.I), handler) for pattern in patterns)
            if not labelled:
                self.unlabelled.add(handler)
            return handler

        return register

    def followed_by(self, other: Grammar) -> Grammar:
        both = Grammar()
        both.extend([*self, *other])
        both.unlabelled = self.unlabelled | other.unlabelled
        return both

    def first_match(self, text: str, at: int) -> tuple[re.Match[str], Handler] | tuple[None, None]:
        for pattern, handler in self:
            if match := pattern.match(text, at):
                return match, handler
        return None, None

    def read_whole(self, reading: SheetParserState, text: str) -> bool:
        """Reads text that should be exactly one clause, and says whether it was."""
        for pattern, handler in self:
            if match := pattern.fullmatch(normalize_preserving_offsets(text)):
                handler(reading, Clause(match, text))
                return True
        return False
