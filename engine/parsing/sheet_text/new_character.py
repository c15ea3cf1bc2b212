"""Reads `/sheet create`, where stats are often typed in the box for the name."""

import re
from functools import lru_cache
from typing import NamedTuple

from engine.abilities import ABILITY_PATTERN, SAVE_WORD_PATTERN
from engine.errors import Refusal
from engine.models import pack_vocabulary
from engine.models.fields import FlagField
from engine.models.sheet import SHEET_FIELDS, Sheet
from engine.models.vocabulary import CLASSES, KINDS_OF_PEOPLE, SAVE
from engine.packs.derived import cache_per_pack
from engine.packs.schema.pack import Pack
from engine.parsing.sheet_text import suggestions
from engine.parsing.sheet_text.changes import SheetPatch
from engine.parsing.sheet_text.grammar import DICE, IS, LABELS, SIX_SHORT_SCORES
from engine.parsing.sheet_text.headings import LIST_LABELS
from engine.parsing.sheet_text.item_clauses import misspelt
from engine.parsing.sheet_text.npc_word import find_npc_like_word
from engine.parsing.sheet_text.statline import read_stats
from engine.parsing.sheet_text.suggestions import AmbiguousSheetInputError
from engine.rules.house_rules import HouseRules
from engine.rules.stats import TRAINING_BONUSES
from engine.text.normalization import normalize_name, normalize_preserving_offsets, quote_input
from engine.text.quoting import QUOTED, quote, unquote

_LONGEST_SEARCHED = 300  # for the end of the name
_NUMBERED = "|".join(
    [
        *(SHEET_FIELDS[key].names for key in ("max_hp", "hp", "armour", "attack", "level")),
        LABELS,
        rf"armou?r|dac|thaco|hd|xp|ml|mv|(?:sv|{SAVE_WORD_PATTERN}){IS}d",
    ]
)
_LISTS = "|".join(SHEET_FIELDS[key].names for key in LIST_LABELS)
_RATING = re.compile(
    rf"(?: ?[-+]\d)?[ (:]+(?:{DICE}(?!\w)|\d{{1,3}} ?%|\d[ -]?in[ -]?6|1-[1-5]$"
    rf"|(?:{ABILITY_PATTERN}) ?(?:{'|'.join(TRAINING_BONUSES)}|\+\d))",
    re.I,
)
_SIX_NUMBERS = re.compile(r"(?<![\w#])\d\d?(?:[\s,;/-]+\d\d?){5}(?!\w)")
_LEADING_NPC = re.compile(r"[(\[]?npc[)\]]?[\s,:-]+(?=\S)", re.I)
_SLIP_OF_HP_OR_AC = re.compile(r"h.?|.?p|ph|hh?pp?|a.?|.?c|ca|aa?cc?")
_LOWEST_LIKELY_SKILL = 7  # below it, `Town guard 2` is far likelier to be one of several guards


class NewCharacter(NamedTuple):
    sheet: Sheet
    has_stats: bool  # or else the scores are to be rolled


def parse_new_character(name: str, stats: str | None, is_npc: bool, house_rules: HouseRules) -> NewCharacter:
    """Parse the options of `/sheet create`, where `name` may also contain stats."""
    try:
        return _read(name, stats, is_npc, house_rules)
    except AmbiguousSheetInputError as unclear:
        if stats is None or suggestions.occurs(unclear.part, name):
            raise suggestions.for_whole_option(
                unclear, "name", name, lambda text: _read(text, stats, is_npc, house_rules)
            ) from None
        raise suggestions.for_whole_option(
            unclear, "stats", stats, lambda text: _read(name, text, is_npc, house_rules)
        ) from None


def _read(typed: str, stats: str | None, npc: bool, house: HouseRules) -> NewCharacter:
    name, after_name, is_quoted = _split(typed, house)
    given = "\n".join(filter(None, (after_name, stats)))
    changes = read_stats(given, house)
    split = None if is_quoted else _name_and_class(name, house.pack)
    # In `Grey Elf, thief`, the class is given and Elf is part of the name.
    if split and normalize_name(changes.fields.setdefault("character_class", split[1])) == normalize_name(split[1]):
        name = split[0]
    sheet = changes.applied_to(Sheet.from_input({"name": name, "npc": npc}))
    if normalize_name(sheet.name) != normalize_name(name):
        raise Refusal(t"The stats name {quote_input(sheet.name)}, and `name` is {quote_input(name)}. Give one name.")
    if npc and not sheet.npc:
        raise Refusal(t"The stats say `no npc`, and the `npc` option is on. Give one.")
    # `Ogre npc` means what `Ogre` means with the option on.
    flags = {key: value for key, value in changes.fields.items() if isinstance(SHEET_FIELDS[key], FlagField)}
    return NewCharacter(sheet, changes != SheetPatch(flags) or (stats is not None and not flags))


@cache_per_pack
def _stats_start(pack: Pack) -> re.Pattern[str]:
    return _start_pattern(
        _classes(pack), f"{SAVE}|{pack_vocabulary.build_save_pattern(pack)}", pack_vocabulary.build_coin_pattern(pack)
    )


@lru_cache(maxsize=16)
def _start_pattern(classes: str, saves: str, coins: str) -> re.Pattern[str]:
    return re.compile(
        rf"[,;]|(?<![^\s:])[(\[]?(?:(?:{_NUMBERED}|{SAVE_WORD_PATTERN}(?: (?:{saves}))?|(?:{saves}) save){IS}[-+]?\d"
        rf"|(?:stats|notes?|skills?|weapons?|{_LISTS}) ?:|class[\s:=]+\w|(?:skill|weapon|(?-i:roll)) (?=.*\d)"
        rf"|(?:(?:{KINDS_OF_PEOPLE}) )*(?:{classes}) \d(?![\d,]* ?(?:{coins})\b)|(?<=\()(?:{classes})\)"
        rf"|\d\d?(?:st|nd|rd|th)[- ]level|(?:not? )?npc\b|(?<=\S.)(?<!the )(?-i:retainer)\b"
        rf"|(?:(?:ch|[siwdc]){IS}\d\d?[\s,/]*+){{6}}|(?:(?:{ABILITY_PATTERN}) ){{3}}|{SIX_SHORT_SCORES}"
        rf"|\d[\d,]{{0,14}} ?(?:{coins})\b|(?-i:{coins}){IS}\d"
        rf"|(?:\d{{1,3}} ?(?:{ABILITY_PATTERN}|hp|ac)\b ?)++(?:[,;]|$))",
        re.I,
    )


def _classes(pack: Pack) -> str:
    return f"{CLASSES}|{pack_vocabulary.build_class_pattern(pack)}"


class _ClassPatterns(NamedTuple):
    any_class: re.Pattern[str]
    pack_class: re.Pattern[str]
    name_then_class: re.Pattern[str]
    title_suffix: re.Pattern[str]
    name_prefix: re.Pattern[str]
    class_suffix: re.Pattern[str]


@cache_per_pack
def _compile_class_patterns(pack: Pack) -> _ClassPatterns:
    classes = _classes(pack)
    return _ClassPatterns(
        any_class=re.compile(classes, re.I),
        pack_class=re.compile(pack_vocabulary.build_class_pattern(pack), re.I),
        name_then_class=re.compile(rf"(.+?)[ :-]* ({classes})", re.I),
        title_suffix=re.compile(rf"\bthe$| (?:{KINDS_OF_PEOPLE}|{classes})$", re.I),
        name_prefix=re.compile(rf"max |(?:{classes}) \d", re.I),
        class_suffix=re.compile(rf"\b(?:{classes})$", re.I),
    )


def _name_and_class(name: str, pack: Pack) -> tuple[str, str] | None:
    """For `Bree thief`, but not `Tam the Thief`, `Black Knight` where there are no knights, or `Bree elf thief`."""
    plain, patterns = normalize_preserving_offsets(name[:_LONGEST_SEARCHED]), _compile_class_patterns(pack)
    found = patterns.name_then_class.fullmatch(plain)
    if not found or patterns.any_class.fullmatch(plain) or not patterns.pack_class.fullmatch(found[2]):
        return None
    if patterns.title_suffix.search(found[1]):
        return None
    if found[2].istitle() and found[2].upper() in pack.class_index.names:  # Lao Mu is no MU
        return None
    return name[: found.end(1)], name[found.start(2) :]


def _split(typed: str, house: HouseRules) -> tuple[str, str, bool]:
    """The name, the stats that were typed with it, and whether the name was in quotes."""
    typed = re.sub(r"^name ?[: ] *(?=\S)", "", typed.strip(), flags=re.I)
    flag = ""
    if leading := _LEADING_NPC.match(typed):
        typed, flag = typed[leading.end() :], "npc, "
    at_quotes = _split_at_quotes(typed, house.pack)
    name, stats = at_quotes or _split_at_stats(typed, house)
    stats = re.sub(r"^[\s,;:]*(?:stats ?:\s*)?", "", stats, flags=re.I)
    if in_brackets := re.fullmatch(r"\(([^()]*)\)", stats):
        stats = in_brackets[1]
    return name, flag + stats, bool(at_quotes)


def _split_at_quotes(typed: str, pack: Pack) -> tuple[str, str] | None:
    found = re.match(rf"({QUOTED})(?:\s+|(?=[,;:]|$))", typed)
    if not found:
        return None
    rest = typed[found.end() :]
    is_stats = _stats_start(pack).match(rest) or _compile_class_patterns(pack).pack_class.fullmatch(rest)
    is_nickname = re.match(r"[A-Z][a-z]", rest) and not is_stats and not _RATING.search(rest[:100])
    return None if is_nickname else (unquote(found[1]), rest)


def _split_at_stats(typed: str, house: HouseRules) -> tuple[str, str]:
    plain = normalize_preserving_offsets(typed[:_LONGEST_SEARCHED])
    opens_with_a_name = _compile_class_patterns(house.pack).name_prefix.match(plain)  # `Max hp 5`, and `Elf 2`
    start = _stats_start(house.pack).search(plain, 1 if opens_with_a_name else 0)
    end = start.start() if start else len(typed)
    numbers = _SIX_NUMBERS.search(plain)
    if numbers and numbers.start() < end and (unclear := suggestions.unlabelled_scores(typed[slice(*numbers.span())])):
        raise unclear if numbers.start() else suggestions.no_name(typed)
    if rating := _RATING.search(plain[:end]):
        end = _before_the_item(typed, rating, house.pack)
    name, stats = typed[:end], typed[end:]
    if not stats:
        _check_name(name, stats, house.pack)
        return name, stats
    name = re.sub(r"(?: the)?[\s:–—-]*$", "", name)
    if not name:
        raise suggestions.no_name(typed)
    _check_name(name, stats, house.pack)
    _check_after_comma(name, stats, house)
    return name, stats


def _before_the_item(typed: str, rating: re.Match[str], pack: Pack) -> int:
    """In `Gus sword 1d8`, the name and the weapon have a word each. With more words, it cannot be told."""
    words, rated = typed[: rating.start()].split(" "), typed[rating.start() : rating.end()]
    if len(words) == 1:
        raise suggestions.no_name(typed)
    if len(words) == 2:
        return len(words[0])
    cuts: list[tuple[str, ...]] = []
    for cut in range(max(1, len(words) - 3), len(words)):
        name, item = " ".join(words[:cut]), words[cut:]
        if len(item) > 1 and _compile_class_patterns(pack).any_class.fullmatch(item[0]):
            cuts.append((name, item[0], " ".join(item[1:]) + rated))
        else:
            cuts.append((quote(name) if _name_and_class(name, pack) else name, " ".join(item) + rated))
    raise suggestions.where_the_name_ends(typed[: rating.end()], cuts, may_be_whole=False)


def _check_name(name: str, stats: str, pack: Pack) -> None:
    """Asks about whatever in an unquoted name could have been meant as something else."""
    if len(name) > _LONGEST_SEARCHED:
        return  # and it is refused for its length
    if word := find_npc_like_word(name):
        raise suggestions.npc_in_a_name(name, word)
    if hiding := re.search(r"(?<!the) \(?((?:show: ?)?(?:secret|hidden|private))\)?$", name, re.I):
        raise suggestions.npc_in_a_name(name, hiding[1])
    first, _, last = name.rpartition(" ")
    ends_at_comma = stats.lstrip().startswith((",", ";"))
    if stats.startswith("Max ") and not ends_at_comma:
        raise suggestions.where_the_name_ends(f"{name} Max", [(f"{name} Max", ""), (name, "Max")], may_be_whole=False)
    any_class = _compile_class_patterns(pack).any_class
    is_class = first and any_class.fullmatch(last) and not first.lower().endswith(" the")
    if is_class and not ends_at_comma and (stats or last.islower()) and not _name_and_class(name, pack):
        raise suggestions.where_the_name_ends(name, [(first, last)])
    _check_for_a_misspelt_class(name, pack)
    if numbered := re.fullmatch(r"(.+) ([^\W\d]+) (\d{1,4})", name):
        before, word, number = numbered.groups()
        is_skill = word.islower() and int(number) >= _LOWEST_LIKELY_SKILL
        if is_skill or misspelt(word.lower()) or (not word.istitle() and _SLIP_OF_HP_OR_AC.fullmatch(word.lower())):
            raise suggestions.where_the_name_ends(name, [(before, f"{word} {number}")])
    has_numbers = len(re.findall(r"(?<!\S)[^\W\d]{0,3}\d+(?!\S)", name)) > 1
    if has_numbers or re.search(rf" (?i:hp|ac|str|thac0)\b| \d+(?i:hp|ac|{ABILITY_PATTERN})\b| \w+[:=]\S", name):
        raise suggestions.where_the_name_ends(name, [])


def _check_for_a_misspelt_class(name: str, pack: Pack) -> None:
    """In its last word or two, before any level."""
    for words in (r"[^\s\d]+", r"[^\s\d]+ [^\s\d]+"):
        found = re.fullmatch(rf"(.+)(?<!\bthe) ({words})( \d\d?)?", name, re.I)
        if not found or _compile_class_patterns(pack).class_suffix.search(name[: found.end(2)]):
            return
        if meant := pack_vocabulary.find_misspelt_class(found[2], pack):
            raise suggestions.misspelt_class(name, found[2], f"{found[1]} {meant}{found[3] or ''}")


def _check_after_comma(name: str, stats: str, house: HouseRules) -> None:
    """`Brynn, the Bold` may be all name."""
    words = re.match(r", ?([^\W\d][^\d,;:]{0,40}?)(?=[,;]|$)", stats)
    if not words:
        return
    try:
        read_stats(words[1], house)
    except AmbiguousSheetInputError:
        raise
    except Refusal:
        _check_for_a_misspelt_class(name + words[0], house.pack)
        raise suggestions.where_the_name_ends(name + words[0], []) from None
