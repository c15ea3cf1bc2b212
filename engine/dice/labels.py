"""Parse the labels around a roll, and reject text that may have been intended as notation."""

import re

from engine.dice.diagnostics import (
    explain_ambiguous_label,
    is_possible_notation_suffix,
    is_possible_roll_instruction,
    is_roll_instruction,
)
from engine.dice.scanner import ROLL_START_PATTERN, Scanner, compile_token_pattern
from engine.text.normalization import collapse_whitespace, quote_input

LEADING_LABEL_PATTERN = compile_token_pattern(r"[(\[](?P<words>[^\W\d][^\d()\[\]#;]*)[)\]][\s:]*(?=\d|d\s*\d)")
# A semicolon stays in a # label unless another roll follows it.
_TRAILING_LABEL_PATTERN = compile_token_pattern(
    rf"(?P<words>[^;#]*)(?:#(?P<label>[\s\S]*?)(?=;[;\s]*+{ROLL_START_PATTERN}|[;\s]*\Z))?"
)
_PARENTHESIZED_WORDS_PATTERN = re.compile(r"\([^\W\d]+(?: [^\W\d]+)*\)")
_DICE_IN_LABEL_PATTERN = re.compile(r"d\d")  # such as a typo in `6#3d6` produces
_LABEL_OR_REPEAT_PATTERN = re.compile(rf"(?P<repeat>(?:^|;)\s*+\d++\s*+[#＃](?={ROLL_START_PATTERN}))|[#＃]", re.I)


def get_label_offset(input_text: str) -> int:
    """Return the offset of the first `#` that starts a label, or else the length of `input_text`.

    The `#` in `6#3d6` marks a repeat count, not a label.
    """
    return next(
        (match.start() for match in _LABEL_OR_REPEAT_PATTERN.finditer(input_text) if not match["repeat"]),
        len(input_text),
    )


def parse_leading_label(scanner: Scanner, match: re.Match[str]) -> str:
    """Return the label that `match` found before a roll, as in `(Attack) 1d20`, in its original case.

    In strict mode, raise `DiceSyntaxError` if it may have been intended to change the roll.
    """
    if scanner.strict and is_possible_roll_instruction(match["words"]):
        scanner.raise_syntax_error(explain_ambiguous_label(match["words"]), match.start("words"))
    return collapse_whitespace(scanner.input_text[slice(*match.span("words"))])


def parse_trailing_label(scanner: Scanner, dice: str, *, has_dice: bool) -> str:
    """Consume the text between the notation `dice` and the next roll, and return it as a label.

    Raise `DiceSyntaxError` if it may have been intended as notation.
    """
    match = scanner.consume_token(_TRAILING_LABEL_PATTERN)
    assert match
    start = match.start("words")
    normalized_text, original_text = match["words"].strip(), scanner.input_text[slice(*match.span("words"))].strip()
    if scanner.strict and not has_dice and (normalized_text or _DICE_IN_LABEL_PATTERN.search(match["label"] or "")):
        scanner.raise_syntax_error(
            t"I see no dice to roll in {quote_input(scanner.input_text)}. Dice look like `2d6`.", start
        )
    is_parenthetical = _PARENTHESIZED_WORDS_PATTERN.fullmatch(normalized_text) and not (
        scanner.strict and is_possible_roll_instruction(normalized_text)
    )
    if is_parenthetical or (normalized_text.startswith("[") and normalized_text.find("]") == len(normalized_text) - 1):
        original_text = original_text[1:-1]
    elif normalized_text:
        if is_roll_instruction(normalized_text):
            scanner.raise_syntax_error(explain_ambiguous_label(normalized_text), start)
        if (
            scanner.strict
            and not scanner.text[start - 1].isspace()
            and is_possible_notation_suffix(dice, normalized_text)
        ):
            scanner.raise_syntax_error(
                t"{quote_input(normalized_text.split()[0])} is joined to the dice, and is not notation I know.", start
            )
        if scanner.strict and is_possible_roll_instruction(normalized_text):
            scanner.raise_syntax_error(explain_ambiguous_label(normalized_text), start)
    return collapse_whitespace(f"{original_text} {scanner.input_text[slice(*match.span('label'))]}")
