"""Where a typed list starts and ends. In `gear: rope, 50 gp, oil, hp 5`, it runs up to `hp 5`."""

import re
from functools import partial

from engine.abilities import ABILITY_PATTERN
from engine.errors import Refusal
from engine.parsing.sheet_text.entries import is_known, read_entry
from engine.parsing.sheet_text.grammar import DICE, RATING
from engine.parsing.sheet_text.item_clauses import ITEMS
from engine.parsing.sheet_text.lists import ENTRY, LIST_NAMES, MOST_ENTRIES
from engine.parsing.sheet_text.pack_clauses import read_coins
from engine.parsing.sheet_text.parser import Clause, Handler, SheetParserState
from engine.parsing.sheet_text.save_clauses import save_by_its_name_alone
from engine.parsing.sheet_text.sections import section_label
from engine.rules.stats import TRAINING_BONUSES

_LABEL = re.compile(rf"(?:{LIST_NAMES})(?: ?: ?| (?=\d+ ?[^\W\d]))", re.I)
_RATED = re.compile(
    rf"(?<!\w){DICE}|{RATING.pattern}|\b(?:{ABILITY_PATTERN})\)? ?(?:\+\d|{'|'.join(TRAINING_BONUSES)}|untrained)"
    r"|^(?:skill|remove|delete) ",
    re.I,
)
"""What makes an entry a weapon, a skill or a removal."""


class TypedList:
    """The list, if any, that one line has come to."""

    def __init__(self, reading: SheetParserState, plain: str) -> None:
        self._reading, self._plain = reading, plain
        self._key, self._is_empty = reading.list_heading, False

    @property
    def handler(self) -> Handler:
        return partial(_read, self._key)

    def starts(self, at: int) -> int | None:
        """If a list's label is here, where that ends."""
        label = _LABEL.match(self._plain, at)
        if not label:
            return None
        _count(self._reading)
        self._key, self._is_empty = str(label.lastgroup), True
        self._reading.list_heading = self._key if label.end() == len(self._plain) else ""
        return label.end()

    def entry(self, at: int, stat: Handler | None) -> re.Match[str] | None:
        """The entry here, unless it is something else. `stat` is what would read it outside a list."""
        entry = ENTRY.match(self._plain, at) if self._key else None
        if not entry:
            return None
        text, is_first, self._is_empty = entry[0].strip(), self._is_empty, False
        if is_known(self._reading, self._key, text) or text.startswith('"'):
            return entry
        if stat is read_coins:
            return None
        is_rated = bool(_RATED.search(text) and ITEMS.first_match(self._plain, at)[0])
        # `wand 3` may be a count, and `class ring` straight after the label is a thing.
        is_a_stat = stat not in (None, save_by_its_name_alone) and not is_first
        is_no_coin = self._key == "coins" and not is_first and not text[0].isdecimal()
        if is_a_stat or is_no_coin or (section_label(self._plain, at) and ":" in text):
            self._key = self._reading.list_heading = ""
            return None
        return None if is_rated else entry


def _read(key: str, reading: SheetParserState, clause: Clause) -> None:
    _count(reading)
    read_entry(reading, key, clause.written())


def _count(reading: SheetParserState) -> None:
    reading.entries += 1
    if reading.entries > MOST_ENTRIES:
        raise Refusal(t"That is past the limit of {MOST_ENTRIES} coins, things and spells. Take some out.")
