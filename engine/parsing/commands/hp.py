"""Reads /hp, such as `-1d6 Ogre # a spear`."""

import re

from engine.dice.diagnostics import is_possible_roll_instruction
from engine.dice.preprocessing import parse_dice_input
from engine.errors import MOVE_TO_LABEL, AmbiguousInputError, DiceSyntaxError, Refusal, UnknownNameError
from engine.parsing.commands.command_text import split_command_text
from engine.parsing.commands.names import TWO_LETTERS, NameProvider, detect_misspelt_name, extract_name
from engine.parsing.commands.party import EVERYONE
from engine.parsing.commands.visibility import require_no_hiding
from engine.rules.health import MAX_HIT_POINTS
from engine.rules.request_options import HIDDEN_VISIBILITIES
from engine.rules.requests import HpRequest, HpSign
from engine.text.lexer import Tokens
from engine.text.normalization import normalize_name, quote_input
from engine.text.quoting import strip_quotes

_AMOUNT_THEN_WORDS = re.compile(r"(\S*\d) ([^\W\d]{2}[^\d]*(?: \d[-\d, ]*)?)")  # foes have numbers: `cultists 1-3`
_NOW_AND_MOST = re.compile(r"=? ?(\d{1,4}) ?/ ?(\d{1,4})")  # as a sheet shows them
_TWO_LOSSES = re.compile(r"- ?([\dd]+),? -([\dd]+)")
_FILLER = re.compile(r"(?: ?hp)?(?: (?:to|from))?$")  # as in `-4 hp from Ogre`
_SIGNS: dict[str, HpSign] = {
    "+": "+",
    "heal": "+",
    "gain": "+",
    "-": "-",
    "damage": "-",
    "take": "-",
    "lose": "-",
    "=": "=",
}


def parse_hp(input_text: str, names: NameProvider, *, character: str | None = None) -> HpRequest:
    """Parse the text and `character` option of `/hp`. Raise `Refusal` if they are invalid or conflict."""
    text, label, show = split_command_text(input_text, names=names)
    hidden = show in HIDDEN_VISIBILITIES
    if label:
        require_no_hiding(input_text, show, label_only=True)
    if (everyone := EVERYONE.search(text.strip())) and everyone.start() and not extract_name(text, names)[1]:
        if character:
            raise Refusal(t"You gave both a `character` and the party. Give one.")
        return HpRequest(*_read_change(text.strip()[: everyone.start()]), None, label, hidden, is_for_party=True)
    if character or not TWO_LETTERS.search(text) or _is_all(text):
        return HpRequest(*_read_change(text), character, label, hidden)
    verb, _, rest = text.strip().partition(" ")
    if verb.lower() in _SIGNS and rest:  # the name may come next, as in `heal Ogre 4`
        rest, character = extract_name(rest, names)
    text, character = (f"{verb} {rest}", character) if character else extract_name(text, names)
    try:
        return HpRequest(*_read_change(text), character, label, hidden)
    except Refusal as refusal:
        raise (None if character else detect_misspelt_name(text, names)) or refusal from None


def _is_all(text: str) -> bool:
    return normalize_name(text).lstrip("= ") in ("max", "full")


def _read_change(typed: str) -> tuple[HpSign, str | None]:
    if _is_all(typed):
        return "=", None
    tokens = Tokens(strip_quotes(normalize_name(typed)))
    if both := _NOW_AND_MOST.fullmatch(tokens.text):
        reason = (
            t"Give only the hit points there are now. To change the most too, use `/sheet set hp {both[1]}/{both[2]}`."
        )
        raise AmbiguousInputError(reason, tokens.text, [f"={both[1]}"])
    if twice := _TWO_LOSSES.fullmatch(tokens.text):
        meanings = [f"-{twice[1]}+{twice[2]}", f"-({twice[1]}-{twice[2]})"]
        raise AmbiguousInputError(t"Is that two wounds, or one that is lessened?", tokens.text, meanings)
    # The sign covers all that follows it, so it is cut off its token: `-1d6+1` takes away 1d6+1.
    for word, sign in _SIGNS.items():
        if tokens.next.text.startswith(word):
            amount = tokens.text.removeprefix(word)
            if word != sign:
                amount = amount.removeprefix("s").removeprefix(" ").removeprefix(sign)  # `heal +2` says it twice
            return sign, _read_amount(_FILLER.sub("", amount).strip())
    if not tokens.text:
        raise Refusal(t"Say how the hit points change: `-4`, `+1d6`, `=7` or `max`.")
    reason = t"Is {quote_input(typed)} damage, healing or the new total? Start with a sign, as in `-4`, `+1d6` or `=7`."
    raise UnknownNameError(reason, tokens.text, [sign + tokens.text for sign in "-+="])


def _read_amount(typed: str) -> str:
    if (found := _AMOUNT_THEN_WORDS.fullmatch(typed)) and not is_possible_roll_instruction(found[2]):
        reason = t"I know no character {quote_input(found[2])}. Check the name, or put a `#` before a label."
        raise UnknownNameError(reason, found[2], [MOVE_TO_LABEL])
    try:
        expression = parse_dice_input(typed).require_single_expression("A change of hit points")
    except DiceSyntaxError as refusal:
        raise UnknownNameError(refusal.message, typed, refusal.suggestions) from None
    if not 0 <= expression.root.high <= MAX_HIT_POINTS:
        raise Refusal(t"Hit points run from 0 to {MAX_HIT_POINTS:,}.")
    return expression.format_notation(include_labels=False)
