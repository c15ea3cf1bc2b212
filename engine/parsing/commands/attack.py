"""Reads /attack, such as `5 bow +1 # the orc`."""

import re
from collections.abc import Collection, Iterable

from engine.dice.parser import is_dice_like
from engine.errors import AmbiguousInputError, Refusal, UnknownNameError
from engine.parsing.commands.command_text import HELP_IN_A_LABEL, split_command_text
from engine.parsing.commands.names import TWO_LETTERS, NameProvider, detect_misspelt_name, extract_name
from engine.parsing.commands.visibility import require_no_hiding
from engine.rules.armour_notation import parse_armour
from engine.rules.house_rules import HouseRules
from engine.rules.request_options import Visibility, merge_option_values, validate_bonus
from engine.rules.requests import AttackRequest, describe_request_field
from engine.text.lexer import Token, Tokens
from engine.text.normalization import normalize_name, quote_input
from engine.text.quoting import strip_quotes

_ARMOUR_WORDS = ("ac", "aac", "dac", "armour", "armor")
_PLUS_THEN_ARMOUR = re.compile(r"(?P<arms>[^\W\d]{3}\D* [-+]\d+),? (?:vs )?(?P<ac>(?:ac )?\d+)")  # `sword +1 ac 9`
_ORDINAL = re.compile(r"\d+(?:st|nd|rd|th) ", re.I)  # `3rd goblin`
_BACKSTAB = re.compile(r"(?:^|,? )back[ -]?stab\b", re.I)


def parse_attack(
    input_text: str,
    house_rules: HouseRules,
    names: NameProvider,
    weapon_names: Iterable[str] = (),
    *,
    weapon: str | None = None,
    bonus: int | None = None,
    visibility: Visibility | None = None,
) -> AttackRequest:
    """Parse the text and options of `/attack`.

    `names` provides the possible targets. `weapon_names` are the attacker's, since one may be called `axe +1`.
    """
    text, label, visibility = split_command_text(input_text, visibility, names, HELP_IN_A_LABEL)
    if label:
        require_no_hiding(input_text, visibility, label_only=True)
    target, text = None, strip_quotes(text)
    known = {strip_quotes(name): name for name in map(normalize_name, weapon_names)}
    backstab = bool(_BACKSTAB.search(text)) and not any(map(_BACKSTAB.search, known))
    if backstab:
        text = _BACKSTAB.sub("", text).strip() or "any"
    if TWO_LETTERS.match(text.strip().lstrip("@")) or _ORDINAL.match(text):
        text, target = extract_name(text, names)
    tokens = Tokens(normalize_name(text))
    if target:
        ac, arms = None, _arms_beside_a_name(tokens)
    elif tokens.text == "any" or _is_a_weapon(tokens.text, known):
        ac, arms = None, "" if tokens.text == "any" else tokens.text
    elif (found := _PLUS_THEN_ARMOUR.fullmatch(tokens.text)) and tokens.text.split()[0] not in _ARMOUR_WORDS:
        ac, arms = found["ac"], found["arms"]
    else:
        ac, arms = _armour_then_arms(tokens) or _weapon_then_armour(tokens) or (text, "")
    if arms:
        typed_weapon, typed_bonus = (known[arms], None) if arms in known else _weapon_and_bonus(Tokens(arms))
        weapon = merge_option_values(describe_request_field("weapon"), typed_weapon, weapon and normalize_name(weapon))
        bonus = merge_option_values(describe_request_field("bonus"), typed_bonus, bonus)
    armour = None if ac is None else _read_armour_or_name(ac, house_rules, names)
    return AttackRequest(armour, target, weapon, bonus or 0, visibility, label, backstab)


def _is_a_weapon(text: str, known: Collection[str]) -> bool:
    """By its whole name or one word of it, as `sword` is `sword +1`."""
    return text in known or (text.isalpha() and any(text in name.split() for name in known))


def _read_armour_or_name(typed: str, house: HouseRules, names: NameProvider) -> int:
    try:
        return parse_armour(typed, house)
    except Refusal as refusal:
        raise detect_misspelt_name(typed, names) or UnknownNameError(refusal.detailed_message, typed) from None


def _arms_beside_a_name(tokens: Tokens) -> str:
    arms = _take_arms(tokens)
    if tokens.text and not arms:
        raise Refusal(
            t"{quote_input(tokens.text)} is not a weapon or a bonus. Give the target's name or its AC, not both."
        )
    return arms


def _armour_then_arms(tokens: Tokens) -> tuple[str, str] | None:
    """`5 [14] bow +1`: the armour ends at the first gap, after a number, that a weapon or a bonus follows."""
    tokens.seek_to(0)
    while tokens.next.kind != "end":
        tokens.take_joined(numbers=True)
        ac = tokens.text[: tokens.next.start].rstrip()
        if ac.rstrip("])")[-1:].isdecimal() and (arms := _take_arms(tokens)):
            return ac, arms
    return None


def _weapon_then_armour(tokens: Tokens) -> tuple[str, str] | None:
    """`short bow vs ac 5`: a weapon with no digits in its name, and then one number."""
    tokens.seek_to(0)
    if not tokens.text[:1].isalpha() or tokens.next.text in _ARMOUR_WORDS:
        return None
    while tokens.next.kind != "end":
        tokens.take_joined(numbers=True)
        weapon, place = tokens.text[: tokens.next.start].rstrip(), tokens.index
        if any(map(str.isdecimal, weapon)):
            return None
        tokens.skip("vs")
        ac = tokens.rest
        tokens.skip("ac")
        if len(weapon) > 1 and tokens.rest.isdecimal():  # `a 12` is an ascending AC
            return ac, weapon
        tokens.seek_to(place)
    return None


def _take_arms(tokens: Tokens) -> str:
    """The rest of the text if it is a weapon, a bonus or both, less any word that leads up to them."""
    while tokens.next.text == ",":
        tokens.take()
    if not _starts_arms(tokens.next, tokens):
        return ""
    leads_up = tokens.rest.startswith(("with ", "weapon:"))
    if leads_up and _starts_arms(tokens.all[tokens.index + 1], tokens):
        tokens.take()
    return tokens.rest


def _starts_arms(token: Token, tokens: Tokens) -> bool:
    if token.kind == "signed":
        return token.end == len(tokens.text) and " " not in token.text
    return token.kind == "dice" or token.text[:1].isalpha()


def _weapon_and_bonus(tokens: Tokens) -> tuple[str | None, int | None]:
    """A number at the end is a bonus to hit if it has the word `bonus`, or a sign of its own: `1d8 + 1` is damage."""
    *before, last, _end = tokens.all
    if last.kind not in ("number", "signed") or not last.text.lstrip("+-").isdecimal() or abs(last.number) > 99:
        return tokens.text, None
    if before and before[-1].text == "bonus":
        return tokens.text[: before[-1].start].rstrip() or None, validate_bonus(last.number)
    weapon = tokens.text[: last.start]
    stands_apart = not weapon or weapon[-1] == " " or weapon[-1].isalpha()
    if last.kind != "signed" or not stands_apart:
        return tokens.text, None
    weapon, bonus = weapon.rstrip(), last.number
    if is_dice_like(weapon):
        spellings = t"`{weapon}{bonus:+}` for damage, or `{weapon} bonus {bonus:+}` to hit"
        meanings = [f"{weapon}{bonus:+}", f"{weapon} bonus {bonus:+}"]
        raise AmbiguousInputError(t"Is {bonus:+} damage or to hit? Write {spellings}.", f"{weapon} {bonus:+}", meanings)
    return weapon or None, validate_bonus(bonus)
