"""One entry in a list of coins, gear or spells: `120 gp`, `6 torches`, `chain (worn)`, `sleep x2`."""

import re

from engine.errors import Refusal
from engine.models import pack_vocabulary
from engine.models.vocabulary import CLASSES, KINDS_OF_PEOPLE
from engine.packs.schema.values import validate_name
from engine.parsing.sheet_text import suggestions
from engine.parsing.sheet_text.changes import GivenThing
from engine.parsing.sheet_text.grammar import CORE_STAT, DICE
from engine.parsing.sheet_text.npc_word import find_npc_like_word
from engine.parsing.sheet_text.parser import Clause, SheetParserState
from engine.text.normalization import find_closest_match, normalize_name, normalize_preserving_offsets, quote_input
from engine.text.patterns import COUNT
from engine.text.quoting import QUOTED

_LONGEST = 400  # a name in quotes, with every character escaped
_MOST_WORDS = 6

_MEASURE = r"(?:weeks?|days?|ft|foot|feet|lbs?)\b"  # so the number before it is no count
_COINS = re.compile(rf"(?P<count>{COUNT}) ?(?P<name>{QUOTED}|[^\W\d].*)")
_COUNTED = re.compile(
    rf"(?:(?P<before>{COUNT})(?: ?x)? (?!{_MEASURE}))?(?P<name>{QUOTED}|.+?)"
    rf"(?: (?:x ?(?P<after>{COUNT})|\(x?(?P<bracketed>{COUNT})\)))?"
    r"(?: \((?P<off>not )?(?P<worn>worn|equipped|wielded|in use|in hand)\))?",
    re.I,
)
# A number at the end could be a count, a weight or a skill's score.
_MORE_THAN_A_NAME = re.compile(rf"^[\W\d]*$|[:=]|(?:^| )\d+$|(?<!\w){DICE}", re.I)
_NOT_A_PLAIN_NAME = re.compile(
    r"[^\w '’+&-]|\d ?(?:cn|lbs?)\b|^(?:total|none|nothing|empty)\b|^\d+ [^\W\d]+ \d"
    r"|\b(?:is|are|was|has|had|he|she|it|they|his|her|their|i|see|when|if|but)\b",
    re.I,
)


def read_entry(reading: SheetParserState, key: str, text: str) -> None:
    """Refuses what is not plainly one entry of that field."""
    if len(text) > _LONGEST:
        validate_name(text)
    if key in ("coins", "gear") and _read_coins(reading, text, any_name=key == "coins"):
        return
    if key == "coins":
        coins = ", ".join(reading.house.pack.money.coins)
        raise Refusal(t"{quote_input(text)} should be a number and a coin: {coins}. Put any other coin in quotes.")
    match = _COUNTED.fullmatch(normalize_preserving_offsets(text))
    if not match:
        raise _unclear(text)
    clause = Clause(match, text)
    counts = [int(clause[group].replace(",", "")) for group in ("before", "after", "bracketed") if clause[group]]
    if len(counts) > 1 or (clause["worn"] and key != "gear"):
        raise _unclear(text)
    name = _name(reading, key, clause)
    if key == "gear":
        worn = not clause["off"] if clause["worn"] else None
        reading.changes.add_thing(GivenThing(name, counts[0] if counts else None, worn))
    else:
        reading.changes.add_spell(key, name, counts[0] if counts else 1)


def took_entry(reading: SheetParserState, key: str, text: str) -> bool:
    try:
        read_entry(reading, key, text)
    except Refusal:
        return False
    return True


def is_known(reading: SheetParserState, key: str, text: str) -> bool:
    """Whether the pack has the thing, coin or spell."""
    pack, plain = reading.house.pack, normalize_preserving_offsets(text[:_LONGEST])
    if (
        key in ("coins", "gear")
        and (coins := _COINS.fullmatch(plain))
        and pack_vocabulary.find_coin(coins["name"], pack)
    ):
        return True
    match = _COUNTED.fullmatch(plain)
    return key != "coins" and match is not None and bool(_packs_name(reading, key, match["name"]))


def _read_coins(reading: SheetParserState, text: str, any_name: bool) -> bool:
    match = _COINS.fullmatch(normalize_preserving_offsets(text))
    if not match:
        return False
    clause = Clause(match, text)
    name, is_quoted = clause.written("name"), clause.is_quoted("name")
    if reading.exported or is_quoted or (reading.sheet and name in reading.sheet.coins):
        coin = name if any_name or not (reading.exported or is_quoted) else None
    else:
        coin = pack_vocabulary.find_coin(name, reading.house.pack)
    if coin:
        reading.changes.set_coins(coin, int(clause["count"].replace(",", "")))
    return bool(coin)


def _packs_name(reading: SheetParserState, key: str, name: str) -> str | None:
    return (pack_vocabulary.find_item_name if key == "gear" else pack_vocabulary.find_spell_name)(
        name, reading.house.pack
    )


def _name(reading: SheetParserState, key: str, clause: Clause) -> str:
    name = clause.written("name")
    if reading.exported or (reading.typed and clause.is_quoted("name")):
        return name
    if reading.sheet:
        held = [thing.name for thing in reading.sheet.gear] if key == "gear" else getattr(reading.sheet, key)
        if name in held:
            return name
    if known := _packs_name(reading, key, name):
        return known
    if word := find_npc_like_word(name):
        raise suggestions.npc_or_a_name(name) if word == name else suggestions.npc_in_a_name(name, word)
    if not clause.is_quoted("name") and not _is_only_a_name(reading, normalize_preserving_offsets(name)):
        raise _unclear(clause.line)
    return _typed_spell(reading, name) if reading.typed and key != "gear" else name


def _is_only_a_name(reading: SheetParserState, name: str) -> bool:
    pack = reading.house.pack
    if _MORE_THAN_A_NAME.search(name) or CORE_STAT.search(name):
        return False
    if signed := re.fullmatch(r"[-+]\d+ ?(.*)", name):  # `+1 sword` is a name, and `+6 torches` is not
        item = pack.item_index.find_entry(signed[1])
        if not item or not (item.damage or item.armour):
            return False
    if reading.typed:
        return True
    if re.fullmatch(f"{CLASSES}|{KINDS_OF_PEOPLE}", name, re.I):  # the list has ended
        return False
    has_a_price = any(pack_vocabulary.find_coin(word, pack) for word in re.findall(r"\d ?([^\W\d]+)", name))
    return len(name.split()) <= _MOST_WORDS and not has_a_price and not _NOT_A_PLAIN_NAME.search(name)


def _typed_spell(reading: SheetParserState, name: str) -> str:
    pack = reading.house.pack
    if known := pack_vocabulary.find_spell_by_prefix(name, pack):
        return known
    meant = find_closest_match(name, [known for spells in pack.spells.values() for known in spells], 0.8)
    if meant and normalize_name(meant) != normalize_name(name):
        raise suggestions.misspelt_spell(name, meant)
    return name


def _unclear(text: str) -> Refusal:
    return Refusal(
        t"I can't tell what {quote_input(text)} is in that list. "
        t"Put a count first, as in `6 torches`, and a comma after "
        t"each thing. Quotes keep a name whole, and other stats can go before the list."
    )
