"""Parse a monster's attacks as packs and most books write them: `2 x claw (1d3 + poison), bite (1d6)`."""

import re
from typing import Annotated, NamedTuple

from pydantic import Field, StrictBool, StrictInt

from engine.errors import Refusal
from engine.packs.schema.monster_dice import PlainDice, parse_plain_dice
from engine.packs.schema.values import MAX_NAME_LENGTH, Name, PackModel, ShortText
from engine.text.normalization import NUMBER_WORDS, collapse_whitespace, normalize_unicode, quote_input, truncate_text

MAX_ATTACK_COUNT = 30  # of one kind
MAX_ATTACK_KIND_COUNT = 12  # in a routine; also of routines, and of riders
MAX_ATTACKS_TEXT_LENGTH = 500
DEFAULT_ATTACK_NAME = "attack"
OR_SEPARATOR_PATTERN = re.compile(r",? ?\bor\b ?", re.I)
AND_SEPARATOR_PATTERN = re.compile(r",? (?:and|plus|&|\+) |[,;] ?", re.I)
_ATTACK_SEPARATOR_PATTERN = re.compile(
    r"(?<=\))(?: ?/ ?| (?=\d{1,2} x ))|,? (?:and|&) |[,;] ?| (?:plus|\+) (?=\d{1,2} ?x|[\w ]{1,40}\()", re.I
)
DAMAGE_DICE_PATTERN = r"(?<![a-wyz\d.])\d{0,2}d(?:\d{1,3}|%)(?![\d])"

# After a space, `+ 2 hull damage` is a rider and `+ 2 or by weapon` is a bonus.
_NOT_RIDER_PATTERN = r"(?! ?(?:%|/ ?[a-z])| (?!(?:or|by|plus|and|each|damage)\b)[a-z])"
_ADDED_TERM_PATTERN = rf"(?:[-+](?:\d{{0,2}}d)?\d{{1,3}}\b(?!%)| ?[-+] ?(?:\d{{0,2}}d)?\d{{1,3}}\b{_NOT_RIDER_PATTERN})"
_DAMAGE_PATTERN = re.compile(
    rf"(?:{DAMAGE_DICE_PATTERN}{_ADDED_TERM_PATTERN}{{0,2}}(?: ?[x*] ?10+\b)?|\d{{1,3}} ?- "
    rf"?\d{{1,3}}\b(?:\+\d\b)?|\d{{1,3}}\b(?! ?[%'/]))",
    re.I,
)
_FILLER_PATTERN = re.compile(
    r"^(?:(?:points?|pts?|hp|of|damage|dmg|each|ea|all|none|per attack|plus|and)\b\.? ?)+", re.I
)
OR_BY_WEAPON_PATTERN = re.compile(r",? ?\(?\b(?:or (?:by |as |per )?|by )weapon(?: type)?(?: ?[-+] ?\d\b)?\)?", re.I)
_LEADING_COUNT_PATTERN = re.compile(rf"(\d{{1,3}}|{'|'.join(NUMBER_WORDS)})(?:x ?| x(?![a-z]) ?| |$)", re.I)
_TRAILING_COUNT_PATTERN = re.compile(r" ?\(?(?<![a-z])x ?(\d{1,2})\)?(?= ?\(|$)", re.I)


class MonsterAttack(PackModel):
    """One kind of attack in a monster's routine, which it makes `count` times."""

    count: Annotated[StrictInt, Field(ge=1, le=MAX_ATTACK_COUNT)] = 1
    name: Name = DEFAULT_ATTACK_NAME
    damage: PlainDice | None = None
    # additional effects of a hit
    riders: Annotated[tuple[ShortText, ...], Field(max_length=MAX_ATTACK_KIND_COUNT)] = ()
    current_hp: StrictBool = False  # its damage is the hit points that the monster has left
    per_pack: StrictBool = False  # made once per pack of monsters, not once per monster

    def __str__(self) -> str:
        effect_text = " + ".join(filter(None, ["current hp" if self.current_hp else self.damage, *self.riders]))
        return f"{self.count} × {self.name}{' per pack' * self.per_pack}" + (f" ({effect_text})" if effect_text else "")


class MonsterDamage(NamedTuple):
    """The effect of a hit: damage `dice` or the attacker's current hit points, and any `riders`."""

    dice: str | None = None
    riders: tuple[str, ...] = ()
    current_hp: bool = False


def split_outside_brackets(text: str, separator: re.Pattern[str]) -> list[str]:
    """Split `text` at each `separator` outside round or square brackets. Return the non-empty parts, stripped."""
    parts, start, depth, scanned_offset = [], 0, 0, 0
    for match in separator.finditer(text):
        segment = text[scanned_offset : match.start()]
        depth = max(0, depth + sum(map(segment.count, "([")) - sum(map(segment.count, ")]")))
        scanned_offset = match.start()
        if depth == 0:
            parts.append(text[start : match.start()])
            start = match.end()
    return [part.strip() for part in (*parts, text[start:]) if part.strip()]


def parse_monster_damage(text: str) -> MonsterDamage:
    """Parse `text`, such as `1d4 + poison` or `2-8`, into its leading dice or `current hp`, and riders.

    Any remaining or unrecognized text becomes riders, except filler such as `damage` and, after dice, `or by weapon`.
    `dice` is None if there are no dice or the damage is 0.
    """
    text = text.strip(" .,")
    dice, current_hp = None, text.lower().startswith("current hp")
    if match := _DAMAGE_PATTERN.match(text):
        base_dice, _, bonus = match[0].partition("+") if "d" not in match[0].lower() else (match[0], "", "")
        dice, text = (
            parse_plain_dice(base_dice) + (f"+{bonus}" if bonus else ""),
            OR_BY_WEAPON_PATTERN.sub("", text[match.end() :]),
        )
    elif current_hp:
        text = text[len("current hp") :]
    riders = [
        _FILLER_PATTERN.sub("", _strip_outer_brackets(rider.strip(" +,.*")))
        for rider in split_outside_brackets(text, AND_SEPARATOR_PATTERN)
    ]
    return MonsterDamage(
        None if dice == "0" else dice, tuple(truncate_text(rider, 100) for rider in riders if rider), current_hp
    )


def parse_attack_count(text: str) -> tuple[int | None, str]:
    """Return the count in the attack `text`, or None if it has none, and the text without that count."""
    if match := _LEADING_COUNT_PATTERN.match(text):
        word = match[1].lower()
        return int(word) if word.isdecimal() else NUMBER_WORDS[word], text[match.end() :]
    if match := _TRAILING_COUNT_PATTERN.search(text):
        return int(match[1]), text[: match.start()] + text[match.end() :]
    return None, text


def build_monster_attack(count: int, name: str, damage: MonsterDamage) -> MonsterAttack:
    """Build an attack. Raise `Refusal` if `count`, the length of `name` or the number of riders is out of range.

    `per pack` is removed from `name` and sets `per_pack`. An empty name becomes `DEFAULT_ATTACK_NAME`.
    """
    name, per_pack_match_count = re.subn(r" ?(?:\bper |/ ?)pack\b", "", name.strip(" .:-"), flags=re.I)
    if not 1 <= count <= MAX_ATTACK_COUNT or len(name) > MAX_NAME_LENGTH or len(damage.riders) > MAX_ATTACK_KIND_COUNT:
        raise Refusal(
            t"{quote_input(f'{count} x {name}')} is not 1 to {MAX_ATTACK_COUNT} of an attack with a short name."
        )
    # Pydantic keeps a set of the fields that were passed, and with all six that set is most of an attack's memory.
    optional = {
        "damage": damage.dice,
        "riders": damage.riders,
        "current_hp": damage.current_hp,
        "per_pack": per_pack_match_count > 0,
    }
    fields = {"count": count, "name": collapse_whitespace(name) or DEFAULT_ATTACK_NAME} | {
        key: value for key, value in optional.items() if value
    }
    return MonsterAttack.model_validate(fields)


def parse_attack_routines(attacks_text: str) -> list[list[MonsterAttack]]:
    """Parse `attacks_text` into alternative routines, each a list of attacks. Raise `Refusal` if it is invalid."""
    if len(attacks_text) > MAX_ATTACKS_TEXT_LENGTH:
        raise Refusal(
            t"Attacks take at most {MAX_ATTACKS_TEXT_LENGTH} characters, "
            t"and {quote_input(attacks_text)} has {len(attacks_text):,}."
        )
    text = collapse_whitespace(normalize_unicode(attacks_text)).replace("×", "x")
    routines: list[list[MonsterAttack]] = []
    for alternative in _split_alternatives(text):
        routines.append([])
        for attack_text in split_outside_brackets(_strip_outer_brackets(alternative), _ATTACK_SEPARATOR_PATTERN):
            if len(choices := _split_alternatives(_strip_outer_brackets(attack_text))) > 1:
                raise Refusal(
                    t"{quote_input(' or '.join(choices))} is a choice inside a routine. Write each routine whole."
                )
            routines[-1].append(_parse_attack(attack_text))
    return routines


def _split_alternatives(text: str) -> list[str]:
    """Split `text` at each `or`, except one inside an attack's name, as in `talons or beak (1d6)`."""
    alternatives: list[str] = []
    for part in split_outside_brackets(text, OR_SEPARATOR_PATTERN):
        if (
            alternatives
            and re.fullmatch(r"(?:\d+ (?:x )?)?[a-z ]+", alternatives[-1], re.I)
            and re.match(r"[a-z ]+\(", part, re.I)
        ):
            alternatives[-1] += f" or {part}"
        else:
            alternatives.append(part)
    return alternatives


def _strip_outer_brackets(text: str) -> str:
    """Return `text` without one pair of round or square brackets that encloses all of it, if it has one.

    Square brackets may hold no square ones, and round brackets only one level of round ones.
    """
    match = re.fullmatch(r"\[([^\[\]]*)\]|\(((?:[^()]|\([^()]*\))*)\)", text)
    return (match[1] or match[2] or "").strip() if match else text


def _parse_attack(text: str) -> MonsterAttack:
    """Parse one attack, such as `2 x claw (1d3 + poison)`. Raise `Refusal` if its count or damage is ambiguous."""
    count, text = parse_attack_count(text)
    name, *bracketed_texts = (part.strip() for part in re.split(r"[()\[\]]", text))
    if dice_match := re.search(rf"{DAMAGE_DICE_PATTERN}|\b\d+ ?- ?\d", name, re.I):
        name, bracketed_texts = name[: dice_match.start()], [name[dice_match.start() :], *bracketed_texts]
    # The damage need not come first: `sword (+3, 1d8)`, `bite (poison) (1d4)`.
    parts = [part for bracketed_text in bracketed_texts for part in re.split("[,;] ", bracketed_text) if part]
    dice_parts = [part for part in parts if re.match(rf"{DAMAGE_DICE_PATTERN}|\d+ ?- ?\d", part, re.I)]
    if dice_parts:
        parts.remove(dice_parts[0])
    if re.match(r"(?:to|or)\b|\d+\b(?!')", name.strip()):
        raise Refusal(t"I can't tell how many attacks {quote_input(text)} is.")
    damage = parse_monster_damage(", ".join([*dice_parts[:1], *parts]))
    if re.fullmatch(rf"(?:/ ?(?:{DAMAGE_DICE_PATTERN}|\d)).*", "".join(damage.riders[:1]), re.I):
        raise Refusal(t"{quote_input(text)} has several rolls of damage. Give each attack its own.")
    return build_monster_attack(1 if count is None else count, name, damage)
