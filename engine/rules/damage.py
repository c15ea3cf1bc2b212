"""Parse a weapon's damage."""

import re

from engine.dice.parser import parse_notation
from engine.dice.preprocessing import parse_dice_input
from engine.errors import AmbiguousInputError, Refusal
from engine.rules.health import MAX_HIT_POINTS
from engine.text.normalization import normalize_name, quote_input, truncate_text

MAX_DAMAGE_LENGTH = 30

_DICE = r"(d?\d[\dd*+-]{0,30})"
_DAMAGE_THEN_DICE = re.compile(rf",? ?\b(?:damage|dmg)[: ] ?{_DICE}(?![^\s,])", re.I)
_DICE_THEN_DAMAGE = re.compile(rf",? (?:for )?{_DICE} (?:damage|dmg)\b", re.I)


def parse_damage(input_text: str) -> str:
    """Return the canonical notation of the damage `input_text`. Raise `Refusal` unless it is one short roll."""
    damage = parse_notation(input_text).require_single_expression("Damage").format_notation()
    if re.search(r"/\d+d", damage):
        raise Refusal(t"`{truncate_text(damage, 40)}` looks like several attacks. Roll them one at a time.")
    if len(damage) > MAX_DAMAGE_LENGTH:
        raise Refusal(t"Damage is at most {MAX_DAMAGE_LENGTH} characters, and `{truncate_text(damage, 40)}` is longer.")
    return damage


def take_damage(input_text: str) -> tuple[str, str | None]:
    """Return `input_text` without its `damage 3d6` or `3d6 damage`, and those dice, or None if it has none.

    Raise `Refusal` unless the dice are one short roll whose maximum is 1 to `MAX_HIT_POINTS`.
    """
    words, mark, label = input_text.partition("#")
    match = _DAMAGE_THEN_DICE.search(words) or _DICE_THEN_DAMAGE.search(words)
    if not match:
        return input_text, None
    dice = parse_dice_input(match[1]).require_single_expression("Damage")
    if not 0 < dice.root.high <= MAX_HIT_POINTS:
        raise Refusal(
            t"Damage is 1 to {MAX_HIT_POINTS:,}, and the most for {quote_input(match[1])} is {dice.root.high:,}."
        )
    return f"{words[: match.start()]} {words[match.end() :]}{mark}{label}", parse_damage(
        dice.format_notation(include_labels=False)
    )


def parse_weapon_dice(input_text: str) -> tuple[str, bool]:
    """Parse `1d8` or `1d6 missile`. Return the damage dice, and whether the weapon is a missile.

    Raise `Refusal` if the dice are invalid, or the text includes an attack count, STR or advantage.
    """
    text = normalize_name(input_text)
    if re.search(r" x ?\d+$", text):
        raise Refusal(
            t"{quote_input(input_text)} looks like several attacks. Roll attacks one at a time. "
            t"To multiply one attack's damage, write it as in `1d6*2`."
        )
    if re.search(r"\+ ?str\b", text):
        raise Refusal(
            t"{quote_input(input_text)} adds STR, but I add the STR modifier to melee damage myself. "
            t"Give the dice alone, as in `1d8`."
        )
    if edge := re.search(r"\b(?:with )?(adv|dis)(?:adv)?(?:antage)?$", text):
        raise AmbiguousInputError(
            t"An attack takes a bonus in place of {quote_input(edge[0])}.",
            edge[0],
            ["bonus +1" if edge[1] == "adv" else "bonus -1"],
        )
    dice, missile = re.subn(r"\s*(?:missile|ranged)$", "", text.removesuffix("melee"))
    try:
        parse_dice_input(dice)
    except Refusal as refusal:
        raise AmbiguousInputError(refusal.message, dice, refusal.suggestions) from None
    return dice, bool(missile)
