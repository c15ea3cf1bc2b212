"""Verify the suggestions of a `Refusal` by parsing them, so that only valid ones are offered."""

import re
from collections.abc import Callable, Iterable, Iterator

from engine.errors import MOVE_TO_LABEL, AmbiguousInputError, Refusal
from engine.parsing.commands.visibility import hiding_in
from engine.text.normalization import collapse_whitespace, normalize_unicode

MAX_SUGGESTION_COUNT = 5
_MAX_ATTEMPT_COUNT = 20
_MAX_CORRECTION_COUNT = 3  # per suggestion
_MAX_OCCURRENCE_COUNT = 3  # occurrences of an ambiguous part to try replacing


def parse_with_suggestions[T](parse: Callable[[str], T], input_text: str) -> T:
    """Return `parse(input_text)`. On `Refusal`, drop the suggestions that `parse` rejects and re-raise.

    `parse` is called once per suggestion, so it must have no side effects.
    """
    try:
        return parse(input_text)
    except Refusal as refusal:
        if refusal.option:
            raise
        refusal.suggestions = _list_valid_suggestions(parse, input_text, refusal)
        # An unknown word that resembles `secret` is reported as that typo, unless `show` already sets the visibility.
        is_visibility_resolved = any(map(hiding_in, refusal.suggestions[:1]))
        if (
            not is_visibility_resolved
            and (visibility_error := hiding_in(input_text))
            and (suggestions := _list_valid_suggestions(parse, input_text, visibility_error))
        ):
            raise Refusal(visibility_error.message, suggestions=suggestions) from None
        raise


def try_suggestions(
    parse: Callable[[str], object],
    input_text: str,
    refusal: Refusal,
    get_suggestions: Callable[[str, Refusal], Iterable[str]],
) -> Iterator[tuple[str, Refusal | None]]:
    """Yield each suggestion for `refusal`, with the error that `parse` raises for it, or None if it parses.

    The suggestions for such an error are tried next, depth first.
    """
    pending = [(suggestion, 1) for suggestion in get_suggestions(input_text, refusal)]
    tried = {input_text}
    while pending and len(tried) <= _MAX_ATTEMPT_COUNT:
        suggestion, correction_count = pending.pop(0)
        if suggestion in tried:
            continue
        tried.add(suggestion)
        try:
            parse(suggestion)
        except Refusal as next_refusal:
            if correction_count < _MAX_CORRECTION_COUNT:
                pending[:0] = [
                    (next_suggestion, correction_count + 1)
                    for next_suggestion in get_suggestions(suggestion, next_refusal)
                ]
            yield suggestion, next_refusal
        else:
            yield suggestion, None


def _list_valid_suggestions(parse: Callable[[str], object], input_text: str, refusal: Refusal) -> tuple[str, ...]:
    valid_suggestions = [
        suggestion
        for suggestion, error in try_suggestions(parse, input_text, refusal, _iter_full_suggestions)
        if not error
    ]
    return tuple(valid_suggestions[:MAX_SUGGESTION_COUNT])


def _iter_full_suggestions(input_text: str, refusal: Refusal) -> Iterator[str]:
    """Yield the suggestions of `refusal` as replacements for the whole of `input_text`."""
    if not refusal.option:
        yield from refusal.suggestions
    if isinstance(refusal, AmbiguousInputError):
        text = collapse_whitespace(normalize_unicode(input_text))
        # Parsers see normalized, tokenized text, so `dc 15` may have been entered as `DC:15`.
        part_pattern = r"[\s:=]*".join(map(re.escape, refusal.fragment.split()))
        matches = (
            list(re.finditer(rf"(?:(?<![^\W\d])|(?=\W)){part_pattern}(?![^\W\d])", text, re.I)) if part_pattern else []
        )
        for match in matches[:_MAX_OCCURRENCE_COUNT]:
            yield from (_replace_match(text, match, replacement) for replacement in refusal.replacements)
        if matches:
            refusal.replacements = ()  # consumed here, so that they are not applied to another option


def _replace_match(text: str, match: re.Match[str], replacement: str) -> str:
    before, after = text[: match.start()], text[match.end() :]
    if replacement != MOVE_TO_LABEL:
        return collapse_whitespace(before + replacement + after)
    remainder, _, label = after.partition("#")  # the text after the part must stay out of the label
    return collapse_whitespace(f"{before} {remainder} # {match[0]} {label}")
