"""The scanner that the parsers of dice notation share."""

import re
from typing import NoReturn

from engine.errors import DiceSyntaxError
from engine.messages import MessageSource
from engine.text.normalization import collapse_whitespace, normalize_preserving_offsets

WORD_END_PATTERN = r"(?![^\W\d])"
DIE_PATTERN = rf"d\s*(?:\d|%|f(?:{WORD_END_PATTERN}|[kdcxr]))"
ROLL_START_PATTERN = rf"[-+(\s]*(?:\d|{DIE_PATTERN})"


def compile_token_pattern(regex: str) -> re.Pattern[str]:
    """Compile a pattern that skips leading whitespace and then matches `regex`."""
    return re.compile(rf"\s*+(?:{regex})")


class Scanner:
    """A cursor over dice notation. `text` is `input_text` normalized and lowercased, with the same offsets."""

    __slots__ = ("input_text", "offset", "strict", "text")

    def __init__(self, input_text: str, strict: bool) -> None:
        self.input_text, self.strict = input_text, strict
        self.text = normalize_preserving_offsets(input_text).lower()
        if not input_text.isprintable():
            # A character that `collapse_whitespace` removes from a label, such as a control character, counts as a
            # space.
            self.text = "".join([collapse_whitespace(char) or " " for char in self.text])
        self.offset = 0

    def consume_token(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Match `pattern` at the current offset and advance past it. Return None if it does not match."""
        match = pattern.match(self.text, self.offset)
        if match:
            self.offset = match.end()
        return match

    def raise_syntax_error(self, message: MessageSource, offset: int | None = None) -> NoReturn:
        """Raise `DiceSyntaxError` at the first non-space character from `offset`, or from the current offset."""
        remaining_text = self.text[self.offset if offset is None else offset :]
        raise DiceSyntaxError(message, self.input_text, len(self.text) - len(remaining_text.lstrip()))
