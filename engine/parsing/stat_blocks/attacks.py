"""Attacks that are printed apart from their damage: `#AT 2 claws/1 bite, D 1-4/1-4/2-8`."""

import re
from itertools import groupby
from typing import NamedTuple

from engine.errors import Refusal
from engine.packs.schema.monster_attacks import (
    DAMAGE_DICE_PATTERN,
    MAX_ATTACK_COUNT,
    MAX_ATTACKS_TEXT_LENGTH,
    OR_BY_WEAPON_PATTERN,
    OR_SEPARATOR_PATTERN,
    MonsterAttack,
    MonsterDamage,
    build_monster_attack,
    parse_attack_count,
    parse_attack_routines,
    parse_monster_damage,
    split_outside_brackets,
)
from engine.packs.schema.name_index import list_singular_forms

_BETWEEN_KINDS = re.compile(r" ?/ ?(?!pack|round)|,? (?:and|plus|&) |, ?| ?\+ (?!\d+ [a-z]+ \()", re.I)
_BETWEEN_ROLLS = re.compile(rf" ?/ ?(?!r(?:ou)?n?d|turn)|[,;] ?(?:and )?| and (?={DAMAGE_DICE_PATTERN})", re.I)
_ROLLED = re.compile(rf"{DAMAGE_DICE_PATTERN}|\b\d{{1,3}} ?- ?\d", re.I)
_BY_WEAPON = re.compile(r"\(?(?:(?:by|as|per) )?weapon(?: type)?(?: ?([-+]) ?(\d)\b)?\)?", re.I)
_NOTHING = re.compile(r"(?:none|nil|n/?a|0|-)?", re.I)
_MISMATCH = t"I can't tell which attack does which damage. Write them as `Att 2 x claw (1d4), bite (1d8)`."

Routines = list[list[MonsterAttack]]


class ParsedAttack(NamedTuple):
    """An attack's name and count in a stat block, before it is paired with its damage."""

    count_given: int | None
    name: str
    is_extra: bool = False  # after a plus, so it may only be an effect

    @property
    def times(self) -> int:
        return 1 if self.count_given is None else self.count_given


def read_published_attacks(attacks: str | None, damage: str | None, usual: str) -> tuple[Routines, list[str]]:
    """The routines, and a note of whatever had to be assumed."""
    if len(attacks or "") + len(damage or "") > MAX_ATTACKS_TEXT_LENGTH:
        raise Refusal(t"Attacks take at most {MAX_ATTACKS_TEXT_LENGTH} characters.")
    if attacks is not None and _NOTHING.fullmatch(attacks):
        return [], [] if _NOTHING.fullmatch(damage or "") else [f"Damage {damage}"]
    if attacks and (_ROLLED.search(attacks) if damage else not re.fullmatch(r"\d+", attacks)):
        if damage and not re.search(DAMAGE_DICE_PATTERN, attacks) and re.match(r"\d+ ?- ?\d", attacks):
            raise Refusal(t"Write one number of attacks.")
        if damage and re.match(r"\d+ ?\(", attacks):  # `1 (claw 1d4)`, and the damage again
            routines = _paired(re.sub(rf" ?{DAMAGE_DICE_PATTERN}(?:[-+]\d+)?", "", attacks), damage)
        else:
            routines = parse_attack_routines(attacks)
        notes = [f"Damage {damage}"] if damage else []
    else:
        routines, notes = _paired(attacks, damage or "weapon"), []
    armed = [[_armed(attack, usual) for attack in routine] for routine in routines]
    if armed != routines:
        notes.append(f"No damage is given, so it does {usual}")
    elif damage and "weapon" in damage.lower():
        notes.append(f"Damage {damage}")
    return armed, notes


def _armed(attack: MonsterAttack, usual: str) -> MonsterAttack:
    weapon = _BY_WEAPON.fullmatch(attack.riders[0] if attack.riders else attack.name)
    if attack.damage or not weapon:
        return attack
    bonus = f"{weapon[1]}{weapon[2]}" if weapon[1] else ""
    return attack.model_copy(update={"damage": usual + bonus, "riders": attack.riders[1:]})


def _paired(attacks: str | None, damage: str) -> Routines:
    rolls = [_rolls(each) for each in split_outside_brackets(damage, OR_SEPARATOR_PATTERN)] or [[""]]
    if attacks is None and re.search(r"\bper (?!round|turn)", damage):  # `1d10 per head`
        raise Refusal(t"Say how many attacks it makes, such as `#AT 5`.")
    if attacks is None:
        return [routine for each in _without_weapon(rolls) if (routine := _pair([ParsedAttack(len(each), "")], each))]
    kinds = _kinds(attacks)
    if named := _pair_by_name(kinds, [roll for each in rolls for roll in each]):
        return named
    for candidates in (rolls, _without_weapon(rolls)):
        if len(kinds) == 1:
            found = [_pair(kinds[0], each) for each in _without_weapon(rolls)]
        elif len(candidates) == len(kinds):
            found = [_pair(*each) for each in zip(kinds, candidates, strict=True)]
        else:
            found = _pair_in_order(kinds, [roll for each in candidates for roll in each])
        if found and all(found):
            return found
    if (shorter := OR_BY_WEAPON_PATTERN.sub("", damage)) != damage:
        return _paired(attacks, shorter)
    raise Refusal(_MISMATCH)


def _without_weapon(rolls: list[list[str]]) -> list[list[str]]:
    """`1d8 or by weapon` is one attack."""
    return [each for each in rolls if not (len(each) == 1 and _BY_WEAPON.fullmatch(each[0]))] or rolls[:1]


def _rolls(text: str) -> list[str]:
    rolls: list[str] = []
    for piece in split_outside_brackets(text, _BETWEEN_ROLLS):
        repeated = re.fullmatch(r"\(?(.+?)\)? ?\(?x ?([2-9])\)?( \+ .+)?|([2-9]) ?x ?(.+)", piece)
        if rolls and (for_all := re.fullmatch(r"(?:all|each|both) (?:plus|with|\+) (.+)", piece, re.I)):
            rolls = [f"{roll} + {for_all[1]}"[:MAX_ATTACKS_TEXT_LENGTH] for roll in rolls]
        elif repeated:
            rolls += [repeated[5] or repeated[1] + (repeated[3] or "")] * int(repeated[2] or repeated[4])
        else:
            rolls.append(piece)
    return rolls


def _kinds(text: str) -> list[list[ParsedAttack]]:
    text = re.sub(r" ?\([ ,/]*\)", "", text)
    if (listed := re.fullmatch(r"(\d+)(?: or \d+)? ?\(([^()]*)\)", text)) and (inner := _kinds(listed[2])):
        total = int(listed[1])
        if len(inner[0]) == 1 and inner[0][0].count_given is None:  # `2 (claws)`
            inner[0] = [ParsedAttack(total, inner[0][0].name)]
        return inner if total in (sum(kind.times for kind in each) for each in inner) else _stretched(inner, total)
    routines = []
    for alternative in split_outside_brackets(text, OR_SEPARATOR_PATTERN):
        if alternative != text and re.fullmatch(r"\d+ ?\([^()]*\)", alternative):
            routines += _kinds(alternative)
        elif pieces := split_outside_brackets(alternative, _BETWEEN_KINDS):
            routines.append([ParsedAttack(*parse_attack_count(piece), f"+ {piece}" in alternative) for piece in pieces])
    if any(re.match(r"to \d|-\d|\d+-", kind.name) for each in routines for kind in each):
        raise Refusal(t"Write one number of attacks.")
    return routines


def _stretched(routines: list[list[ParsedAttack]], total: int) -> list[list[ParsedAttack]]:
    """In `3 (claws, bite)`, the plural takes up the rest."""
    first = routines[0]
    plural = [kind for kind in first if kind.count_given is None and kind.name.endswith("s")]
    spare = total - sum(kind.times for kind in first)
    if len(plural) == 1 and spare > 0:
        return [[ParsedAttack(1 + spare, kind.name) if kind in plural else kind for kind in first], *routines[1:]]
    if spare < 0 and sum(kind.times for kind in first[:-1]) == total:  # `1 (bite, poison)`
        return [[*first[:-1], first[-1]._replace(is_extra=True)], *routines[1:]]
    if sum(kind.times for each in routines for kind in each) == total:
        return routines
    raise Refusal(t"It names a different number of attacks from {total}.")


def _damage(roll: str, name: str) -> MonsterDamage:
    for word in name.split():
        forms = "|".join(map(re.escape, list_singular_forms(word.lower())))
        if word.isalpha() and re.search(r"\d", roll):
            roll = re.sub(rf"\(?\b(?:per )?(?:{forms})s?\b\)?:?", "", roll, flags=re.I)
    roll = re.sub(r"\(\s*\)", "", roll).strip()
    if wrapped := re.fullmatch(r"\(([^()]*)\)", roll):
        roll = wrapped[1]
    damage = parse_monster_damage(roll)
    if not damage.dice and (later := _ROLLED.search(roll)):
        # `weapon (1d8)` and `axe 1d6`
        if not re.fullmatch(r"(?:\+\d )?[A-Za-z ]+(?:\+\d )?[(:]? ?", roll[: later.start()]):
            raise Refusal(_MISMATCH)
        return parse_monster_damage(roll[later.start() :].rstrip(")"))
    return damage


def _pair_by_name(kinds: list[list[ParsedAttack]], rolls: list[str]) -> Routines | None:
    """`1d4 claw, 1d8 bite`"""

    def names(kind: ParsedAttack, roll: str) -> bool:
        words = re.findall("[a-z]{3,}", roll.lower())
        return any(
            set(list_singular_forms(word)) & set(list_singular_forms(own))
            for word in words
            for own in kind.name.lower().split()
        )

    flat = [kind for each in kinds for kind in each]
    matches = {kind: [roll for roll in rolls if names(kind, roll)] for kind in flat}
    used = {roll for each in matches.values() for roll in each}
    if any(kind.is_extra and kind.count_given is None for kind in flat):
        return None
    if len(flat) < 2 or used != set(rolls) or any(len(set(each)) > 1 for each in matches.values()):
        return None
    if not all(_ROLLED.search(roll) for roll in rolls[:1]):
        return None
    return [[_attack(kind, "".join(matches[kind][:1])) for kind in each] for each in kinds]


def _attack(kind: ParsedAttack, roll: str) -> MonsterAttack:
    return build_monster_attack(kind.times, kind.name, _damage(roll, kind.name))


def _pair_in_order(kinds: list[list[ParsedAttack]], rolls: list[str]) -> Routines:
    """One list of damage for several routines. The last, such as a breath, may have none."""
    if len(rolls) == 1 and all(len(each) == 1 and each[0].count_given and not each[0].name for each in kinds):
        return [_pair(each, rolls) for each in kinds]
    for each_has_a_roll in (True, False):
        routines, left = [], rolls
        for routine in kinds:
            taken = sum(kind.times for kind in routine) if each_has_a_roll else len(routine)
            routines.append(_pair(routine, left[:taken] or [""] * len(routine)))
            left = left[taken:]
        if not left and all(routines):
            return routines
    return []


def _pair(kinds: list[ParsedAttack], rolls: list[str]) -> list[MonsterAttack]:
    """Empty if they do not pair off."""
    total = sum(kind.times for kind in kinds)
    if total > 2 * MAX_ATTACK_COUNT or not rolls:
        return []
    if len(rolls) == total:
        singly = zip((kind.name for kind in kinds for _ in range(kind.times)), rolls, strict=True)
        attacks = (_attack(ParsedAttack(1, name), roll) for name, roll in singly)
        return [_repeated(attack, len(list(same))) for attack, same in groupby(attacks)]
    first_repeats = len(set(rolls[: kinds[0].times])) == 1
    if kinds[1:] and kinds[-1].is_extra and kinds[-1].count_given is None and len(rolls) == total - 1 and first_repeats:
        return _pair_with_extra(kinds[:-1], kinds[-1], rolls)
    if len(rolls) == len(kinds):
        return [_attack(kind, roll) for kind, roll in zip(kinds, rolls, strict=True)]
    if len(rolls) > len(kinds) and not re.match(r"\(?d?\d+(?![\d%])", rolls[-1]):  # `1d6, poison`
        return _pair(kinds, [*rolls[:-2], " + ".join(rolls[-2:])])
    if len(rolls) == 1 and re.search(r"\b(?:each|ea|all)\b", rolls[0]):
        return [_attack(kind, rolls[0]) for kind in kinds]
    if len(kinds) > 1 and kinds[-1].count_given is None:
        return _pair_with_extra(kinds[:-1], kinds[-1], rolls)
    return []


def _pair_with_extra(kinds: list[ParsedAttack], extra: ParsedAttack, rolls: list[str]) -> list[MonsterAttack]:
    """The last of `1 bite + gaze` is an attack if it has an effect of its own, and otherwise comes with the bite."""
    roll, plus, effect = rolls[-1].rpartition(" + ")
    if extra.name.lower() in rolls[-1].lower() or (plus and extra.name.lower() == "special"):
        return _pair(kinds, rolls)
    if not plus or effect.isdecimal():
        return _pair(kinds, [*rolls[:-1], f"{rolls[-1]} + {extra.name}"])
    others = _pair(kinds, [*rolls[:-1], roll])
    return [*others, _attack(extra, effect)] if others else []


def _repeated(attack: MonsterAttack, count: int) -> MonsterAttack:
    if count > MAX_ATTACK_COUNT:
        raise Refusal(t"It makes more than {MAX_ATTACK_COUNT} of one attack.")
    return attack.model_copy(update={"count": count})
