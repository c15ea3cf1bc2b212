"""Reads what a GM types to start a fight: names, numbers, pasted stat lines, and a few words about the meeting."""

import re
from dataclasses import replace
from typing import Any

from engine.errors import Refusal
from engine.models.foes import (
    COUNT_PATTERN,
    MAX_FOE_COUNT,
    FoesRequest,
    MonsterGroup,
    MonsterLookup,
    get_max_foe_count,
    parse_foe_count,
    split_count,
)
from engine.packs.monster_lookup import (
    PLURAL_OF_MAN_PATTERN,
    find_monster_by_name,
    is_plural,
    require_monster,
    singularize_monster_name,
)
from engine.packs.schema.name_index import list_singular_forms
from engine.packs.schema.pack import Pack
from engine.parsing.stat_blocks.parser import split_monster_records
from engine.parsing.stat_blocks.records import Record
from engine.parsing.stat_blocks.stat_block import read_record
from engine.rules.house_rules import HouseRules
from engine.rules.request_options import merge_option_values
from engine.text.normalization import collapse_whitespace, normalize_unicode

MAX_FOES_TEXT_LENGTH = 6_000

_OPTION = (
    r"(?:(?P<party_surprised>(?:the )?party (?:is )?surprised)|(?P<surprised>(?:foes )?surprised)"
    rf"|(?P<at_a_time>{COUNT_PATTERN}) at a time|(?P<lair>(?:in )?(?:their |its |the )?lair)|(?P<show>show))"
)
_OPTION_FIRST = re.compile(rf"{_OPTION}(?:[, ]+|$)", re.I)
_OPTION_LAST = re.compile(rf"(?:^|,? ){_OPTION}\.?$", re.I)
_AND = re.compile(r",? (?:and|&|plus) |(?<=[a-z)]) \+ |^and ", re.I)
_NEXT_IN_A_LIST = re.compile(rf",? and |, (?={COUNT_PATTERN} )", re.I)
# `6 goblins Bog Hag`, where a line break was lost
_TYPED_BEFORE_A_NAME = re.compile(rf"((?:{COUNT_PATTERN} )?[a-z][a-z -]*(?:s|men|,)) (?=(?:{COUNT_PATTERN} )?[A-Z])")
_LONGEST_OPTION = 30


def parse_foes(
    text: str, house_rules: HouseRules, pack: Pack, lookup: MonsterLookup = lambda name: None
) -> FoesRequest:
    """Parse monster names, counts, stat lines and encounter options. `lookup` finds a server's own monsters."""
    if len(text) > MAX_FOES_TEXT_LENGTH:
        raise Refusal(
            t"That is past the limit of {MAX_FOES_TEXT_LENGTH:,} characters. Add the rest with a second command."
        )
    box = _Box(house_rules, pack, lookup)
    box.read(text)
    if not box.groups and not box.options:
        raise Refusal(t"Say who the foes are, such as `6 goblins; ogre`, or paste their stat lines.")
    return FoesRequest(tuple(box.groups), **box.options)


class _Box:
    def __init__(self, house: HouseRules, pack: Pack, lookup: MonsterLookup) -> None:
        self.house, self.pack, self.lookup = house, pack, lookup
        self.groups: list[MonsterGroup] = []
        self.options: dict[str, Any] = {}
        self.most_foes = 0

    def read(self, text: str) -> None:
        records = split_monster_records(self._without_last_options(text.strip()))
        for record in records:
            self._pasted(record)
        if not records:
            for part in re.split(r"[;\n]", normalize_unicode(text).replace("×", "x")):
                self._listed(collapse_whitespace(part))

    def _add(self, group: MonsterGroup) -> None:
        self.groups.append(group)
        self.most_foes += get_max_foe_count(group.count)
        if self.most_foes > MAX_FOE_COUNT:
            raise Refusal(t"That could be more than {MAX_FOE_COUNT} foes, which is the most that a fight takes.")

    def _pasted(self, record: Record) -> None:
        """What is around a stat line is either its description or more of the list."""
        record.before = [part for part in record.before if not self._took(part)]
        *listed, title = _NEXT_IN_A_LIST.split(self._without_first_options(record.title))
        if listed and split_count(listed[0])[0] is None and not self._known(listed[0]):  # `Hob and Nob`
            listed, title = [], record.title
        if (typed := _TYPED_BEFORE_A_NAME.match(title)) and self._known(typed[1].rstrip(",")):
            listed, title = [*listed, typed[1]], title[typed.end() :]
        for part in listed:
            self._listed(part)
        record.title = title
        after, record.after = record.after, []
        group = read_record(record, self.house, self.pack)
        if group.count is None and not re.search(rf"(?<![su])s$|{PLURAL_OF_MAN_PATTERN}", group.monster.name, re.I):
            group = replace(group, count=1)
        place = len(self.groups)
        self._add(group)
        record.after = [part for part in after if not self._took(part)]
        if record.after:  # a description may say that they are undead
            self.groups[place] = replace(read_record(record, self.house, self.pack), count=group.count)
        monster = self.groups[place].monster
        name = singularize_monster_name(monster.name, self.pack, several=group.count not in (None, 1))
        self.groups[place] = replace(self.groups[place], monster=monster.model_copy(update={"name": name}))

    def _took(self, part: str) -> bool:
        """Reads a part as more of the list, unless it is a sentence."""
        has_a_count = re.match(rf"(?:and )?{COUNT_PATTERN} ", part) and not part.endswith(".")
        if not has_a_count and (part.endswith((".", ")")) or ":" in part or part.count(" ") > 2):
            first = re.split(r",| and ", part)[0].rstrip(".")
            if not self._known(first) and not _OPTION_FIRST.fullmatch(first):
                return False
        self._listed(part.rstrip("."))
        return True

    def _listed(self, text: str) -> None:
        if self._took_one(text):
            return
        for part in filter(None, _AND.split(text)):
            pieces = [piece.strip() for piece in reversed(part.split(",")) if piece.strip()]
            while pieces:
                piece = pieces.pop()
                if pieces and not self._known(pieces[-1]) and self._took_one(f"{piece}, {pieces[-1]}"):  # `rat, giant`
                    pieces.pop()
                elif not self._took_one(piece):
                    name = self._without_last_options(self._without_first_options(piece), anywhere=True)
                    if name and not self._took_one(name):
                        require_monster(split_count(name)[1], self.pack)

    def _took_one(self, text: str) -> bool:
        if group := self._known(text):
            self._add(group)
        return group is not None

    def _known(self, text: str) -> MonsterGroup | None:
        """The whole is tried first, for `hydra (7)` and `7 headed hydra`."""
        if found := self._called(text):
            return found
        count, name = split_count(text)
        found = self._called(name) if count else None
        return replace(found, count=count) if found else None

    def _called(self, name: str) -> MonsterGroup | None:
        """A singular is one, and a plural is the number appearing."""
        for form in list_singular_forms(name.lower()) if name else ():
            if monster := self.lookup(form):
                return MonsterGroup(monster, 1 if form == name.lower() else None)
        if monster := find_monster_by_name(name, self.pack):
            return MonsterGroup(monster, None if is_plural(name, monster) else 1)
        return self._called(name[4:]) if name.lower().startswith("the ") and name[4:8].lower() != "the " else None

    def _without_first_options(self, text: str) -> str:
        while match := _OPTION_FIRST.match(text):
            self._set(match)
            text = text[match.end() :]
        return text

    def _without_last_options(self, text: str, anywhere: bool = False) -> str:
        """After a stat line, they must not be the end of a sentence: `It sleeps in its lair`."""
        while match := _OPTION_LAST.search(text, max(0, len(text) - _LONGEST_OPTION)):
            ends_a_sentence = match[0].startswith(" ") and text[match.start() - 1 : match.start()].islower()
            if ends_a_sentence and not anywhere:
                break
            self._set(match)
            text = text[: match.start()]
        return text

    def _set(self, match: re.Match[str]) -> None:
        option = next(name for name, words in match.groupdict().items() if words)
        value = parse_foe_count(match[option]) if option == "at_a_time" else True
        if isinstance(value, str):
            raise Refusal(t"Say how many at a time with a number, such as `3 at a time`.")
        self.options[option] = merge_option_values(t"how many at a time", self.options.get(option), value)
