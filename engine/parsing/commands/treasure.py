"""Parse treasure requests such as `C`, `2 x R`, `V x3`, `R S` or `E + 5000 gp`, from a GM or a stat block."""

import re
from collections import Counter

from engine.errors import AmbiguousInputError, Refusal
from engine.gameplay.treasure.requests import TreasureRequest, format_treasure_request, validate_treasure_limits
from engine.packs.derived import cache_per_pack
from engine.packs.schema.monsters import Monster
from engine.packs.schema.pack import Pack
from engine.text.normalization import normalize_name, quote_input

_MAX_INPUT_LENGTH = 300
_SEPARATOR_PATTERN = re.compile(r"(?:[\s,;+&]|(?:and|treasure|types?)\b)*")
_MONSTER_PATTERN = re.compile(r"(?:(?P<count>[1-9]\d{0,2}) )?(?P<name>.+?)(?: lair| hoard)?")
# `A C` is two types, as a stat line lists them.
_ARTICLE_PATTERN = re.compile(r"(?i:(?<!type )(?<![\dx*×] ))\b(?:a +(?!(?i:and\b|x ?\d))\w|A +(?i:type|treasure))")


def parse_gm_treasure_request(input_text: str, pack: Pack) -> TreasureRequest:
    """Parse a GM's treasure request.

    A monster's name raises `AmbiguousInputError` with its carried and lair types as candidates, because only the GM
    knows whether this is its lair.
    """
    try:
        return parse_treasure_request(input_text, pack)
    except Refusal:
        match = _MONSTER_PATTERN.fullmatch(normalize_name(input_text))
        if not match or not (monster := pack.monster_index.find_entry(match["name"])):
            raise
    monster_count = int(match["count"] or 1)
    carried_text, lair_text = (
        format_treasure_request(build_monster_treasure_request(monster, monster_count, pack, is_lair=is_lair))
        for is_lair in (False, True)
    )
    if not carried_text and not lair_text:
        raise Refusal(t"{monster.name} has no treasure type.")
    subject = "one carries" if monster_count == 1 else "they carry"
    reason = t"{monster.name}: {subject} {carried_text or 'nothing'}, and the lair holds {lair_text or 'no hoard'}."
    raise AmbiguousInputError(reason, input_text.strip(), filter(None, [carried_text, lair_text]))


@cache_per_pack
def _compile_patterns(pack: Pack) -> tuple[dict[str, str], dict[str, str], re.Pattern[str], re.Pattern[str]]:
    """Return the treasure types and the coins by normalized name, then the patterns for a sum of coins and a type."""
    types = {normalize_name(name): name for name in pack.treasure.types}
    coins = {coin: coin for coin in pack.money.coins} | {
        normalize_name(name): c for name, c in pack.money.aliases.items()
    }
    some_coins = re.compile(rf"(\d{{1,3}}(?:,\d{{3}}){{1,2}}|\d{{1,8}}) ?({_build_alternation(coins)})\b")
    a_type = re.compile(rf"(?:(\d{{1,4}}) ?(?:[x*] ?)?)?({_build_alternation(types)})(?: ?[x*] ?(\d{{1,4}}))?\b")
    return types, coins, some_coins, a_type


def parse_treasure_request(input_text: str, pack: Pack) -> TreasureRequest:
    """Parse `input_text` as treasure types and coins. Raise `Refusal` if it is invalid or exceeds a limit."""
    if len(input_text) > _MAX_INPUT_LENGTH:
        raise Refusal(t"That is past the limit of {_MAX_INPUT_LENGTH} characters.")
    type_names, coin_names, coins_pattern, type_pattern = _compile_patterns(pack)
    if "a" in type_names and _ARTICLE_PATTERN.search(input_text):
        raise Refusal(t'That "a" could be the word, or type A. Leave it out, or put `+` after it for the type.')
    request, rest = TreasureRequest(Counter(), Counter()), normalize_name(input_text).replace("×", "x")
    while rest := _SEPARATOR_PATTERN.sub("", rest, count=1):
        if match := coins_pattern.match(rest):
            request.coins[coin_names[match[2]]] += int(match[1].replace(",", ""))
        elif match := type_pattern.match(rest):
            _require_not_coins(match, type_names[match[2]], coin_names)
            request.types[type_names[match[2]]] += int(match[1] or 1) * int(match[3] or 1)
        else:
            raise _build_unknown_type_error(rest, pack)
        rest = rest[match.end() :]
    if request.is_empty or 0 in (*request.types.values(), *request.coins.values()):
        raise Refusal(t"Say which treasure, and how much: `C`, `2 x R` or `500 gp`.")
    return validate_treasure_limits(request, pack)


def _require_not_coins(match: re.Match[str], type_name: str, coin_names: dict[str, str]) -> None:
    """Reject a number directly followed by a type name that is also the prefix of a coin's name."""
    number, letters = match[1], match[2]
    coin = next((coin for name, coin in coin_names.items() if name.startswith(letters)), None)
    if coin and number and match[0].replace(" ", "") == number + letters:
        as_coins, as_type = f"{number} {coin}", f"{number} x {type_name}"
        reason = t"{quote_input(match[0])} could be coins or a type. Write `{as_coins}` or `{as_type}`."
        raise AmbiguousInputError(reason, match[0], [as_coins, as_type])


def _build_alternation(names: dict[str, str]) -> str:
    return "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"


def _build_unknown_type_error(rest: str, pack: Pack) -> Refusal:
    types = list(pack.treasure.types)
    hint = f"The types are {', '.join(types[:30])}." if types else "This game has none."
    return Refusal(t"No treasure type {quote_input(rest)}. {hint} Coins work too: `500 {pack.money.main}`.")


def build_monster_treasure_request(monster: Monster, count: int, pack: Pack, *, is_lair: bool) -> TreasureRequest:
    """Return the treasure that `count` of `monster` carry or, if `is_lair`, keep in their lair.

    Treasure text that does not parse gives an empty request.
    """
    request = TreasureRequest(Counter(), Counter())
    try:
        parsed = parse_treasure_request((is_lair and monster.lair_treasure) or monster.treasure, pack)
    except Refusal:
        return request
    for name, roll_count in parsed.types.items():
        scope = pack.treasure.types[name].found
        if (scope == "lair") == is_lair or (is_lair and monster.lair_treasure):
            request.types[name] = roll_count * (count if scope == "each" else 1)
    return request._replace(coins=parsed.coins) if is_lair else request
