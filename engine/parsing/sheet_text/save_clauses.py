"""The clauses for saves: `save poison 12`, `poison 12`, `SV D12 W13 P14 B15 S16`."""

import re

from engine.abilities import SAVE_WORD_PATTERN
from engine.models import pack_vocabulary
from engine.models.vocabulary import SAVES, find_built_in_save_key
from engine.parsing.sheet_text.grammar import IS, NUMBER
from engine.parsing.sheet_text.headings import SAVE_INITIALS
from engine.parsing.sheet_text.parser import Clause, Grammar, SheetParserState
from engine.text.normalization import normalize_name
from engine.text.quoting import QUOTED

SAVE_LINES = Grammar()
"""Those that need no names of saves."""

_RATING = rf"(?:(?:/| or | and )spell-like devices?| \([dwpbs]\))?{IS}(?P<rating>{NUMBER})\+?(?!\w)"


@SAVE_LINES.reads(
    rf"(?:sv|{SAVE_WORD_PATTERN})?{IS}"
    + r"[\s,;/|]{0,9}".join(rf"{save[0]}{IS}(?P<{save}>\d\d?)" for save in SAVES)
    + r"(?!\d)"
)
def _five_saves(reading: SheetParserState, clause: Clause) -> None:
    for save in SAVES:
        reading.changes.set_save(save, clause.number(save))


@SAVE_LINES.reads(
    rf"(?:(?:sv|{SAVE_WORD_PATTERN}){IS})?\(?(?P<order>[dwpbs](?: ?[/, ] ?[dwpbs]){{4}})\)?{IS}"
    r"(?P<ratings>\d\d?(?: ?[/, ] ?\d\d?){4})(?![\d/])"
)
def _saves_in_a_given_order(reading: SheetParserState, clause: Clause) -> None:
    initials, ratings = re.findall(r"\w", clause["order"]), re.findall(r"\d+", clause["ratings"])
    if set(initials) != SAVE_INITIALS.keys():
        reading.changes.record_skipped_line(clause.written())
        return
    for initial, rating in zip(initials, ratings, strict=True):
        reading.changes.set_save(SAVE_INITIALS[initial], int(rating))


@SAVE_LINES.reads(rf"save (?P<save>{QUOTED}){_RATING}")
def _save_in_quotes(reading: SheetParserState, clause: Clause) -> None:
    """A save that the pack lacks is kept under the name that is given."""
    key, pack = clause.written("save"), reading.house.pack
    is_a_key = reading.exported or key in pack.saves or (reading.sheet and key in reading.sheet.saves)
    reading.changes.set_save(key if is_a_key else pack.find_save_key(key) or key, clause.number("rating"))


def add_save_clauses(grammar: Grammar, names: str) -> None:
    grammar.reads(rf"{SAVE_WORD_PATTERN}{IS}(?P<save>{names})(?: save)?{_RATING}", rf"(?P<save>{names}) save{_RATING}")(
        _save
    )
    grammar.reads(rf"(?:vs\.? )?(?P<save>{names}){_RATING}", labelled=False)(save_by_its_name_alone)


def _save(reading: SheetParserState, clause: Clause) -> None:
    name = normalize_name(clause["save"])
    if (
        key := find_built_in_save_key(name)
        if reading.exported
        else pack_vocabulary.find_save_key(name, reading.house.pack)
    ):
        reading.changes.set_save(key, clause.number("rating"))
    else:
        reading.changes.record_skipped_line(clause.written())


def save_by_its_name_alone(reading: SheetParserState, clause: Clause) -> None:
    if reading.typed or reading.lists_saves or reading.section == "saves":
        _save(reading, clause)
    else:
        reading.changes.record_skipped_line(clause.written())
