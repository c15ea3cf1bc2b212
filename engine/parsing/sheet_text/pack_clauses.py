"""The clauses that use the words of a table's own pack: `doom 12`, `witch 3`, `50 gp`, `Gold: 42`."""

import re
from functools import lru_cache

from engine.abilities import SAVE_WORD_PATTERN
from engine.errors import Refusal
from engine.models import pack_vocabulary
from engine.packs.derived import cache_per_pack
from engine.packs.schema.pack import Pack
from engine.parsing.sheet_text.grammar import ENDS, IS, LARGE_NUMBER, NUMBER
from engine.parsing.sheet_text.parser import Clause, Grammar, SheetParserState
from engine.parsing.sheet_text.save_clauses import add_save_clauses
from engine.parsing.sheet_text.stat_clauses import STATS, class_clause, read_class
from engine.text.normalization import normalize_name, quote_input

_NOT_MORE_WORDS = rf"(?={ENDS}|\.$|\s\s|\s?[|(]|\s\d|\s[^\W\d]{{1,20}}{IS}\d)"  # as in `2 gold rings`


@cache_per_pack
def stat_clauses_for(pack: Pack) -> Grammar:
    """Those of every table come first."""
    return _clauses(
        pack_vocabulary.build_save_pattern(pack),
        pack_vocabulary.build_class_pattern(pack),
        pack_vocabulary.build_coin_pattern(pack),
    )


@lru_cache(maxsize=16)  # by its words too, since a pack reaches the worker as a new copy each time
def _clauses(saves: str, classes: str, coins: str) -> Grammar:
    grammar = Grammar()
    add_save_clauses(grammar, saves)
    grammar.reads(rf"(?:sv|{SAVE_WORD_PATTERN}){IS}(?P<rating>{NUMBER})\+?(?!\w|[ ,/]+\d+(?:[ ,/]+\d|$))")(_only_save)
    grammar.reads(class_clause(classes), labelled=False)(read_class)
    grammar.reads(
        rf"(?P<label>{coins})(?: remaining| left| carried)?{IS}(?P<count>{LARGE_NUMBER})"
        rf"(?: ?(?P<coin>{coins})\b(?!{IS}\d+(?:$|[,;]| [^\W\d]+{IS}\d)))?{_NOT_MORE_WORDS}"
    )(read_coins)
    grammar.reads(rf"(?P<count>{LARGE_NUMBER}) ?(?P<coin>{coins}){_NOT_MORE_WORDS}")(read_coins)
    return STATS.followed_by(grammar)


def _only_save(reading: SheetParserState, clause: Clause) -> None:
    saves = list(reading.house.pack.saves)
    if len(saves) == 1:
        reading.changes.set_save(saves[0], clause.number("rating"))
    else:
        reading.changes.record_skipped_line(clause.written())


def read_coins(reading: SheetParserState, clause: Clause) -> None:
    pack, label = reading.house.pack, clause["label"]
    coin, count = pack_vocabulary.find_coin(clause["coin"] or label, pack), int(clause["count"].replace(",", ""))
    skills = [normalize_name(skill.name) for skill in reading.sheet.skills] if reading.sheet else []
    if label in skills and not clause["coin"]:
        raise Refusal(
            t"{quote_input(label)} is a skill and a coin. Write `skill {label} {count}` or `{count} {label}`."
        )
    if not coin or not (reading.typed or _is_their_own(reading, clause, coin)):
        reading.changes.record_skipped_line(clause.written())
        return
    with reading.unless_unclear(clause.written()):
        reading.changes.set_coins(coin, count)


def _is_their_own(reading: SheetParserState, clause: Clause, coin: str) -> bool:
    """On an imported sheet a sum with no label may be a price, and `SP 5` may be spell points."""
    money, label = reading.house.pack.money, clause["label"]
    if reading.section in ("skills", "other"):
        return False
    if not label:
        before = clause.line[: clause.match.start()]
        last_label = re.search(r"([^\W\d][\w ]{0,20}):[^:]{0,60}$", before[-90:])
        return bool(
            last_label and pack_vocabulary.find_coin(last_label[1], reading.house.pack) and reading.changes.coins
        )
    return label not in money.coins or coin == money.main or money.main in reading.changes.coins
