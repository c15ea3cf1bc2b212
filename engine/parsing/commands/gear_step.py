"""Reads what one step of a /gear is about: a sum of coins, or a thing with its count and price."""

import re

from engine.errors import AmbiguousInputError, Refusal
from engine.packs.schema.entries import CurrencyRules
from engine.packs.schema.pack import Pack
from engine.packs.schema.values import Price
from engine.parsing.commands.names import NameProvider
from engine.rules.requests import GearStep, GearVerb
from engine.text.normalization import NUMBER_WORDS, find_closest_match, normalize_name, quote_input
from engine.text.patterns import COUNT, MAX_ITEM_COUNT
from engine.text.quoting import strip_quotes

_EVERYTHING = ("all", "everything", "it all", "all of it")
_NO_NAME = (*_EVERYTHING, "it", "them", "that", "this", "rest", "treasure", "loot")
COUNT_FIRST = re.compile(rf"(?:(?P<count>{COUNT})(?: ?[x×])?|an?|one|the|my) (?P<name>.+)", re.I)
ALL_OF = re.compile(r"all (?:of )?(.+)", re.I)
_SOURCE = re.compile(r"(?P<thing>.+?) (?:from|out of|off) (?:my |the )?(?P<source>.+)")
_COINS_FIRST = re.compile(rf"(?P<sum>{COUNT} ?[a-z]+) (?P<name>.+)", re.I)
_WORTH = re.compile(r".+ worth (.+)", re.I)
_COUNT_LAST = re.compile(rf"(?P<name>.+) [x×] ?(?P<count>{COUNT})", re.I)
_COINS = re.compile(rf"({COUNT}) ?([a-z]+)(?: pieces?| coins?)?", re.I)
_COINS_LAST = re.compile(rf" ({_COINS.pattern})$", re.I)
_A_LENGTH = re.compile(r"\d+[ -]?(?:foot|feet|ft)\b", re.I)
PRICED = re.compile(r"(.+) for (.+)", re.I)


def is_known(text: str, pack: Pack) -> bool:
    text = text.lstrip("+- ")
    counted = COUNT_FIRST.fullmatch(text)
    return bool(_coins(text, pack.money) or pack.item_index.list_matches(counted["name"] if counted else text))


def _coins(text: str, money: CurrencyRules) -> Price | None:
    found = _COINS.fullmatch(text)
    coin = found and money.aliases.get(found[2].lower(), found[2].lower())
    return Price(_number(found[1]), coin) if found and coin in money.coins else None


def _number(digits: str) -> int:
    number = int(digits.replace(",", ""))
    if not 1 <= number <= MAX_ITEM_COUNT:
        raise Refusal(t"A number of things is 1 to {MAX_ITEM_COUNT:,}, not {number:,}.")
    return number


def read_step(verb: GearVerb, clause: str, pack: Pack, names: NameProvider, receiver: str | None) -> GearStep:
    price, money = None, pack.money
    if not clause:
        raise Refusal(t"Say what to {verb}. `show` lists what you have, and `shop` what is for sale.")
    if verb in ("buy", "sell") and (priced := PRICED.fullmatch(clause)) and (price := _coins(priced[2], money)):
        clause = priced[1]
    elif verb == "sell" and (named := _WORTH.fullmatch(clause)) and (worth := _coins(named[1], money)):
        raise _sold_at_its_worth(clause, worth, pack)
    elif verb in ("buy", "sell") and (sum_last := _COINS_LAST.search(clause)) and _coins(sum_last[1], money):
        raise AmbiguousInputError(t"Is that its price?", sum_last[1], [f"for {sum_last[1]}"])
    if verb == "add":
        _require_worth_last(clause, pack)
    coins = _coins(clause, money)
    if coins and verb in ("use", "use up"):
        verb = "remove"
    if coins and verb in ("add", "remove", "give", "share"):
        return GearStep(verb, coins.coin, coins.amount, is_coin=True, receiver=receiver)
    if coins or verb == "share":
        raise Refusal(
            t"I cannot {verb} {quote_input(clause)}. Coins take `+`, `-`, `give` or `share`, and only coins divide."
        )
    if verb == "sell" and not price:
        raise Refusal(t"Say what it fetches, as in `sell {clause} for 5 {money.main}`.")
    if strip_quotes(clause) != clause and clause[0] in "\"'":
        return GearStep(verb, strip_quotes(clause), price=price, receiver=receiver)
    if verb == "give" and normalize_name(clause) in _EVERYTHING:
        return GearStep(verb, "", receiver=receiver, is_all=True)
    all_of = None if is_known(clause, pack) else ALL_OF.fullmatch(clause)
    name, count = _name_and_count(all_of[1] if all_of else clause, pack)
    whole = bool(all_of) and not count
    if whole and verb in ("add", "buy"):
        raise Refusal(t"Say how many of {quote_input(name)}, with a number. If `all` is part of its name, use quotes.")
    if not (pack.item_index.list_matches(name) or _A_LENGTH.match(name)) and strip_quotes(name) == name:
        if verb in ("add", "buy"):
            _require_no_source(clause, name, pack, names)
        _require_a_thing(name, money)
    return GearStep(verb, strip_quotes(name), count, price=price, receiver=receiver, is_all=whole)


def _sold_at_its_worth(clause: str, worth: Price, pack: Pack) -> Refusal:
    count = _name_and_count(clause, pack)[1] or 1
    priced = f"{clause} for {worth.amount * count} {worth.coin}"
    return AmbiguousInputError(t"Say what it fetches, with `for`.", clause, [] if ALL_OF.match(clause) else [priced])


def _require_worth_last(clause: str, pack: Pack) -> None:
    """`500 gp gem` is one gem, and no coins."""
    found = _COINS_FIRST.fullmatch(clause)
    if not found or not _coins(found["sum"], pack.money) or _coins(clause, pack.money):
        return
    valuables = [name for key, each in pack.treasure.valuables.items() for name in (key, each.one)]
    if find_closest_match(found["name"], valuables):
        raise AmbiguousInputError(
            t"A thing's worth goes after its name.", clause, [f"{found['name']} worth {found['sum']}"]
        )


def _name_and_count(clause: str, pack: Pack) -> tuple[str, int | None]:
    if pack.item_index.list_matches(clause) or _A_LENGTH.match(clause):
        return clause, None
    (first, _, rest), (start, _, last) = clause.partition(" "), clause.rpartition(" ")
    if first.lower() in ("the", "my") and rest[:1].isdecimal():
        return _name_and_count(rest, pack)
    if first.lower() in ("a", "an") and rest:
        return rest, 1
    if first.lower() in NUMBER_WORDS and rest:
        return (clause, None) if rest.lower().startswith("handed") else (rest, NUMBER_WORDS[first.lower()])
    if last.isdecimal() and len(last) < 10 and pack.item_index.list_matches(start):
        return start, _number(last)
    if counted := COUNT_FIRST.fullmatch(clause) or _COUNT_LAST.fullmatch(clause):
        if counted["count"] and _COUNT_LAST.fullmatch(counted["name"]):
            raise Refusal(t"{quote_input(clause)} has two counts. Give one, or put the name in quotes.")
        return counted["name"], _number(counted["count"]) if counted["count"] else None
    return clause, None


def _require_no_source(clause: str, name: str, pack: Pack, names: NameProvider) -> None:
    """`take Aldo's sword` would make a second sword. The dead are not among the `names`."""
    owner, _, owned = normalize_name(name).partition("'s ")
    taken = _SOURCE.fullmatch(normalize_name(clause))
    if taken and _coins(taken["thing"], pack.money) and taken["source"] not in map(normalize_name, names()):
        return  # and it is refused as a sum of coins
    if taken:
        may_be_a_name = not any(is_known(part, pack) or part in map(normalize_name, names()) for part in taken.groups())
    elif owned and (is_known(owned, pack) or owner in map(normalize_name, names())):
        may_be_a_name = False
    else:
        return
    raise AmbiguousInputError(
        t"That would make a new thing called {quote_input(name)}. If you have it already, `use` or `hold` it. "
        t"If it is on another sheet, its player or a GM can `give` it. "
        t"If it is new, put where it came from after a `#`, or its whole name in quotes.",
        name,
        [f'"{name}"'] if may_be_a_name else [],
    )


def _require_a_thing(name: str, money: CurrencyRules) -> None:
    """A slip in a sum of coins must not become a new thing."""
    first = normalize_name(name).partition(" ")[0]
    if first in ("xp", "hp"):
        raise Refusal(t"That is not gear. Use `/{first}`.")
    if normalize_name(name) in _NO_NAME:
        raise Refusal(t"Name each thing. If one is really called {quote_input(name)}, put that in quotes.")
    if not name or re.match(r"\d*d\d|[\d.,]+[a-z]{0,2}$", first):
        raise Refusal(
            t"I cannot count {quote_input(name)}. Give a whole number and what it is of, as in `+12 {money.main}`."
        )
    if first in money.coins or normalize_name(name) in money.aliases:
        raise Refusal(t"Give a number and the coin, as in `+5 {money.main}`. Any words about it go after a `#`.")
    meant = find_closest_match(name, money.aliases, 0.74) or (money.main if len(name) <= 2 and name.isascii() else None)
    if meant:
        raise AmbiguousInputError(
            t"Is {quote_input(name)} a coin? If it is a thing, put it in quotes.", name, [meant, f'"{name}"']
        )
