"""Parse new dice input strictly, and attach suggested corrections to syntax errors."""

import re
from collections.abc import Iterable

from engine.dice import odds, suggestions
from engine.dice.distribution import Distribution
from engine.dice.labels import get_label_offset
from engine.dice.parser import AbilityModifiers, Notation, parse_notation
from engine.dice.rolling import RollBatch, roll_notation
from engine.dice.source import SYSTEM_DICE, DiceSource
from engine.errors import DiceSyntaxError, Refusal
from engine.text.normalization import collapse_whitespace, normalize_preserving_offsets

_MAX_CORRECTION_COUNT = 3
_MAX_CORRECTABLE_LENGTH = 100  # every candidate is parsed, and handwritten notation is never longer
_WORDS_THEN_DICE_PATTERN = re.compile(r"(?P<words>[^\W\d][^\d#;]*?)[\s:,]+(?P<dice>\d*d[\d%].*)", re.I)


def roll(dice: str, source: DiceSource = SYSTEM_DICE) -> RollBatch:
    """Roll the notation `dice` with faces from `source`. Raise `Refusal` if it is invalid.

    The result has `.total` and `.totals`, and prints as a breakdown of the dice.
    """
    return roll_notation(parse_dice_input(dice), source)


def distribution(dice: str, modifiers: AbilityModifiers = ()) -> Distribution:
    """Return the exact distribution of the notation `dice`. Raise `Refusal` if it is invalid or too costly.

    The result has `.min`, `.max`, `.mean`, `.probabilities()` and, for a comparison, `.chance`.
    """
    return odds.calculate_distribution(parse_dice_input(dice, modifiers))


def parse_dice_input(input_text: str, modifiers: AbilityModifiers = ()) -> Notation:
    """Parse `input_text` in strict mode. A `DiceSyntaxError` is re-raised with its `suggestions` set."""
    try:
        return parse_notation(input_text, modifiers, strict=True)
    except DiceSyntaxError as error:
        error.suggestions = _build_suggestions(input_text, error.offset, modifiers)
        raise


def _build_suggestions(input_text: str, error_offset: int, modifiers: AbilityModifiers) -> tuple[str, ...]:
    """Return valid variants of `input_text`, each with a correction to the roll that contains `error_offset`."""
    start = input_text.rfind(";", 0, error_offset) + 1
    roll_text, semicolon, later_rolls = input_text[start:].partition(";")
    label_offset = get_label_offset(roll_text)
    dice, label = roll_text[:label_offset].rstrip(), roll_text[label_offset + 1 :].strip()
    if len(dice) > _MAX_CORRECTABLE_LENGTH:
        return ()
    corrections = [*_list_corrections(dice, error_offset - start, modifiers)]
    corrections += _suggest_label(dice, error_offset - start, modifiers, is_last_resort=not corrections)
    suggestions = []
    for correction in corrections:
        labelled = (
            f"{correction} {label}" if "#" in correction[get_label_offset(correction) :] else f"{correction} # {label}"
        )
        suggestions.append(
            collapse_whitespace(f"{input_text[:start]} {labelled if label else correction}{semicolon}{later_rolls}")
        )
    return tuple(_filter_rollable(suggestions, modifiers))


def _list_corrections(dice: str, error_offset: int, modifiers: AbilityModifiers) -> list[str]:
    """Return up to `_MAX_CORRECTION_COUNT` rollable rewrites of `dice`, or else typo fixes near `error_offset`."""
    text = normalize_preserving_offsets(dice).lower()
    input_words = set(re.findall(r"[^\W\d]+", text))

    def filter_corrections(candidates: Iterable[str]) -> list[str]:
        """Return the rollable `candidates`, except those whose label has a word that is not in the input."""
        return [
            candidate
            for candidate in _filter_rollable(candidates, modifiers)
            if input_words.issuperset(
                re.findall(r"[^\W\d]+", parse_notation(candidate, modifiers).expressions[0].label)
            )
        ]

    candidates = list(suggestions.generate_rewrites(text.strip()))
    corrections = filter_corrections(candidates)
    if not corrections:  # two rewrites may be needed, as for `4d6 drop lowest six times`
        corrections = filter_corrections(
            second_rewrite
            for candidate in candidates[1:]
            for second_rewrite in suggestions.generate_rewrites(candidate)
        )
    for typo_fixes in suggestions.generate_typo_fixes(text, error_offset):
        corrections = corrections or filter_corrections(typo_fixes)
    return corrections[:_MAX_CORRECTION_COUNT]


def _suggest_label(dice: str, error_offset: int, modifiers: AbilityModifiers, *, is_last_resort: bool) -> list[str]:
    """Suggest moving the unparsed words into a `#` label. A few characters attached to dice are a typo instead."""
    valid_prefix, unparsed_text = dice[:error_offset], dice[error_offset:]
    if match := _WORDS_THEN_DICE_PATTERN.fullmatch(dice.strip()):
        return _filter_rollable([f"{match['dice']} # {match['words']}"], modifiers) if is_last_resort else []
    is_a_word = valid_prefix.endswith(" ") or (is_last_resort and re.match(r"[^\W\d_]{2}", unparsed_text))
    if not is_a_word or not re.match(r"[^-+*/<>=!]", unparsed_text) or not _filter_rollable([valid_prefix], modifiers):
        return []
    return [f"{valid_prefix.strip()} # {unparsed_text}"]


def _filter_rollable(candidates: Iterable[str], modifiers: AbilityModifiers) -> list[str]:
    """Return the `candidates` that parse strictly and roll dice, except any equivalent to an earlier one."""
    candidates_by_expressions: dict[object, str] = {}
    for candidate in candidates:
        try:
            notation = parse_notation(candidate, modifiers, strict=True)
        except Refusal:
            continue
        if notation.expected_dice_count:
            candidates_by_expressions.setdefault(notation.expressions, candidate.strip())
    return list(candidates_by_expressions.values())
