"""A group of monsters of one type, and the notations for its count."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from engine.dice.parser import parse_notation
from engine.errors import Refusal
from engine.packs.schema.monster_dice import parse_plain_dice
from engine.packs.schema.monsters import Monster
from engine.text.normalization import NUMBER_WORDS, quote_input

MAX_FOE_COUNT = 200

NUMBER = r"(?:\d{0,2}d\d{1,3}(?: ?[-+] ?\d{1,2}\b)?(?: ?[x*] ?10\b)?|\d{1,4}(?: ?- ?\d{1,3})?)"
COUNT_PATTERN = rf"(?:{NUMBER}|an?|{'|'.join(NUMBER_WORDS)})"
_LEADING_COUNT_PATTERN = re.compile(rf"({COUNT_PATTERN})(?: ?x)? (?=[^\d\s])(?!HD\b|-)", re.I)
_TRAILING_COUNT_PATTERN = re.compile(rf" (?:x ?({NUMBER})|\(x? ?({NUMBER})\))$", re.I)


@dataclass(frozen=True)
class MonsterGroup:
    """A monster, with any count, hit points and notes that were given for it. It is stored by field name."""

    monster: Monster
    count: int | str | None = None  # a number, dice, or not said
    hp: tuple[int, ...] = ()  # as listed. One alone is for each of them
    notes: tuple[str, ...] = ()  # whatever was said of them and is not in `monster`

    def get_count_notation(self, in_lair: bool = False) -> str:
        """Return `count` as text, else the monster's number appearing, preferring its lair's if `in_lair`, else "1"."""
        usual, lair = self.monster.appearing, self.monster.in_lair
        return str(self.count or (lair or usual if in_lair else usual or lair) or 1)


def parse_foe_count(text: str) -> int | str:
    """Parse a number, a number word or dice. Raise `Refusal` unless it gives 1 to `MAX_FOE_COUNT` foes."""
    word = text.lower()
    if word in ("a", "an"):
        return 1
    if word in NUMBER_WORDS:
        return NUMBER_WORDS[word]
    dice = parse_plain_dice(word)
    if dice == "0" or get_max_foe_count(dice) > MAX_FOE_COUNT:
        raise Refusal(t"A fight takes 1 to {MAX_FOE_COUNT} foes, not {quote_input(text)}.")
    return int(dice) if dice.isdecimal() else dice


def get_max_foe_count(count: int | str | None) -> int:
    """Return the highest value that `count` can roll, which is at least 1."""
    return max(1, parse_notation(str(count or 1)).require_single_expression("It").root.high)


def split_count(text: str) -> tuple[int | str | None, str]:
    """Return the count and the name in `6 goblins`, `an ogre`, `goblins (2-8)` or `goblins x6`."""
    if match := _LEADING_COUNT_PATTERN.match(text):
        return parse_foe_count(match[1]), text[match.end() :]
    if match := _TRAILING_COUNT_PATTERN.search(text):
        return parse_foe_count(match[1] or match[2]), text[: match.start()]
    return None, text


MonsterLookup = Callable[[str], Monster | None]
"""A server's own monster of that name, in any case."""


@dataclass(frozen=True)
class FoesRequest:
    """The parsed monster groups and encounter options that start or join a fight."""

    groups: tuple[MonsterGroup, ...] = ()
    surprised: bool = False
    party_surprised: bool = False
    at_a_time: int | None = None
    lair: bool = False
    show: bool = False
