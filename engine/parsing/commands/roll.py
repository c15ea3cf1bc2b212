"""Reads /roll, and the dice of /odds."""

import re

from engine.dice.labels import get_label_offset
from engine.dice.parser import AbilityModifiers
from engine.dice.preprocessing import parse_dice_input
from engine.errors import Refusal
from engine.parsing.commands.names import find_character_option
from engine.parsing.commands.visibility import require_no_hiding, take_show, with_show
from engine.rules.request_options import Visibility
from engine.rules.requests import RollRequest
from engine.text.normalization import quote_input
from engine.text.quoting import strip_quotes

_AS_SOMEONE = re.compile(r"\b(?:character|char|as) \w", re.I)


def parse_roll(
    input_text: str, modifiers: AbilityModifiers = (), *, visibility: Visibility | None = None
) -> RollRequest:
    """Parse the dice and visibility of `/roll`. `modifiers` are the ability modifiers that the dice may use."""
    dice, shown = take_show(input_text, visibility)
    if dice[:1] in "\"'`“‘«":
        dice = strip_quotes(dice)
    try:
        notation = parse_dice_input(dice, modifiers)
    except Refusal as refusal:
        refusal.suggestions = tuple(
            with_show(reading, None if visibility else shown) for reading in refusal.suggestions
        )
        raise
    if "[" in dice or any(expression.label for expression in notation.expressions):
        require_no_hiding(dice, shown)
        words = dice[: get_label_offset(dice)]
        # A `character:` that names someone has been taken out by now.
        if option := find_character_option(words) or (notation.modifiers and _AS_SOMEONE.search(words)):
            raise Refusal(t"Whose sheet is {quote_input(words[option.start() :])}? Pick it in the `character` option.")
    return RollRequest(dice, notation.modifiers, shown)
