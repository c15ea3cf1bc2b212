"""Parse a difficulty in any notation, and convert it to a DC under a given rule."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from engine.abilities import ABILITIES_BY_NAME
from engine.errors import AmbiguousInputError, Refusal
from engine.rules import ladder
from engine.rules.mechanics import RATED_MECHANICS, Mechanic
from engine.rules.stats import validate_score
from engine.text.lexer import Tokens
from engine.text.normalization import find_closest_match, normalize_name, quote_input

MAX_DC = 9
MAX_TARGET = 60
LADDER_WORDS = {word.lower(): steps for steps, word in ladder.ADJECTIVES.items()}
_BARE_DCS, _SCORES = range(7), range(7, 19)


class Difficulty(NamedTuple):
    """A difficulty as it was entered, before a rule converts it to a DC."""

    said_as: Literal["dc", "bare", "word", "score", "target"]
    number: int
    ability: str = ""


def parse_difficulty(input_text: str) -> Difficulty:
    """Parse the `dc` option, in which a signed number is a DC and not a bonus."""
    tokens = Tokens(normalize_name(input_text).removeprefix("dc").lstrip(" :="))
    difficulty = take_difficulty(tokens)
    if difficulty and tokens.next.kind == "end":
        return difficulty
    hint = find_closest_match(input_text, LADDER_WORDS)
    fix = t"Did you mean {hint}?" if hint else t"Write a DC (`2`, `-1`), a word (`good`), `STR 17` or `target 23`."
    raise Refusal(
        t"{quote_input(input_text)} is not a difficulty. {fix}", suggestions=[hint] if hint else [], option="dc"
    )


def take_difficulty(tokens: Tokens) -> Difficulty | None:
    """Consume and return what may follow `dc`: `2`, `-1`, `good`, `str 17` or `target 23`.

    Otherwise return None, without restoring the tokens that were consumed.
    """
    token = tokens.take()
    if token.kind in ("number", "signed"):
        return Difficulty("dc", token.number)
    if token.kind == "word" and token.text in LADDER_WORDS:
        return Difficulty("word", LADDER_WORDS[token.text])
    number = tokens.take_number()
    if number is not None and token.text == "target":
        return Difficulty("target", number)
    if number is not None and token.text in ABILITIES_BY_NAME:
        return Difficulty("score", number, ABILITIES_BY_NAME[token.text])
    return None


def resolve_dc(difficulty: Difficulty, mechanic: Mechanic) -> tuple[int, str]:
    """Return the DC of `difficulty` under `mechanic`, and a description of how it was interpreted.

    Raise `Refusal` if it is ambiguous, out of range, or a target that `mechanic` does not accept.
    """
    said_as, number, ability = difficulty
    if said_as in ("dc", "bare"):
        said_as = _classify_number(difficulty, mechanic)
    if said_as == "target":
        if not mechanic.accepts_targets or mechanic.target is None:
            raise Refusal(
                t"`target` is for abilities under break21, d20 and target20. Give a DC instead, as in `dc 2`."
            )
        if not 1 <= number <= MAX_TARGET:
            raise Refusal(t"A target is 1 to {MAX_TARGET}, not {number}.")
        return number - mechanic.target, f"target {number}"
    if said_as == "score":
        dc = ladder.get_modifier(validate_score(number))
        return dc, f"DC {dc} (a task for {ability.upper() or 'a score of'} {number})"
    has_adjective = number in ladder.ADJECTIVES and (said_as == "word" or mechanic.can_carry)
    return number, f"DC {number} ({ladder.ADJECTIVES[number]})" if has_adjective else f"DC {number}"


def require_unambiguous_dc(difficulties: Iterable[Difficulty], mechanic: Mechanic) -> None:
    """Reject a DC that is more likely the number to roll, as in `save poison dc 15`.

    This is separate from `resolve_dc` because it applies only to new input: a posted call must still roll.
    """
    for said_as, number, _ in difficulties:
        if said_as == "dc" and number > MAX_DC and not mechanic.character_terms:
            raise _build_ambiguous_dc_error(f"dc {number}", number, mechanic)


def _build_ambiguous_dc_error(input_text: str, number: int, mechanic: Mechanic) -> Refusal:
    """Return the error for a `number` that may be a DC or a rating. It suggests omission or, for a save, `score`."""
    message = t"This rolls against its own number, so {number} is unclear. To adjust it, write `dc 1` or `+1`."
    return AmbiguousInputError(
        message, input_text, ["", f"score {number}"] if mechanic == RATED_MECHANICS["save"] else [""]
    )


def _classify_number(difficulty: Difficulty, mechanic: Mechanic) -> Literal["dc", "score", "target"]:
    """Return what a bare number, or one after only "dc", means. Raise `Refusal` if that is ambiguous."""
    number, is_bare = difficulty.number, difficulty.said_as == "bare"
    input_text = str(number) if is_bare else f"dc {number}"
    if number in _BARE_DCS if is_bare else abs(number) <= MAX_DC:
        if number in mechanic.ambiguous_dcs and mechanic.target:
            raise AmbiguousInputError(
                t"Under {mechanic.title}, {number} could be the target or the steps of difficulty. "
                t"Write `target {number}`, or `target {mechanic.target + number}` for DC {number}.",
                input_text,
                [f"target {number}", f"target {mechanic.target + number}"],
            )
        return "dc"
    if mechanic.accepts_targets and number > 0:
        if is_bare and number in _SCORES:
            raise AmbiguousInputError(
                t"Under {mechanic.title}, {number} could be the target or the score that the task takes. "
                t"Write `target {number}` or `dc:STR {number}`.",
                input_text,
                [f"target {number}", f"dc:STR {number}"],
            )
        return "target"
    if is_bare and not mechanic.character_terms:
        raise _build_ambiguous_dc_error(input_text, number, mechanic)
    if number in _SCORES:
        return "score"
    raise Refusal(
        t"{number} is not a difficulty here. Give a DC from -{MAX_DC} to {MAX_DC} (`dc 2`), a word (`good`), "
        t"or the score that the task takes (`dc:STR 16`)."
    )
