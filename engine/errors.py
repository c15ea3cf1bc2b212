"""The exceptions whose messages are shown to users."""

from collections.abc import Iterable
from typing import Any, override

from engine.messages import Message, MessageSource, join_messages


class ReportableError(Exception):
    """An error whose `message` is written for the user. It states the cause and the fix."""

    def __init__(self, message: MessageSource) -> None:
        super().__init__()
        self.message = Message(message)

    @property
    def detailed_message(self) -> Message:
        """Return everything that the error has to say, for a terminal or for quoting in another error."""
        return self.message

    @override
    def __str__(self) -> str:
        return str(self.detailed_message)

    @override
    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the attributes, so that a subclass's constructor may take any parameters."""
        return type(self).__new__, (type(self),), vars(self)


class OutageError(ReportableError):
    """A failure of the database, Discord or the bot itself. The same request may succeed later."""


class Refusal(ReportableError, ValueError):  # noqa: N818, RUF100
    """An error that a user caused.

    `suggestions` are corrected inputs, most likely first. Each is a complete value for the command's first text option,
    or for `option` if that is given. The bot shows them as buttons.
    """

    def __init__(self, message: MessageSource, *, suggestions: Iterable[str] = (), option: str | None = None) -> None:
        super().__init__(message)
        self.suggestions, self.option = tuple(suggestions), option


class PermissionDeniedError(Refusal):
    """The user may not do, or see, what they asked for."""


class RateLimitError(Refusal):
    """The user has sent too many requests, or too many at once."""


MOVE_TO_LABEL = "#"
"""A replacement in an `AmbiguousInputError` that means: move the fragment into the label."""


class AmbiguousInputError(Refusal):
    """An error about one `fragment` of the input, raised by code that cannot see the rest.

    `parse_with_suggestions` builds complete suggestions by substituting each of `replacements` for `fragment`.
    """

    def __init__(self, message: MessageSource, fragment: str, replacements: Iterable[str | None] = ()) -> None:
        super().__init__(message)
        self.fragment = fragment
        self.replacements = tuple(replacement for replacement in replacements if replacement is not None)


class UnknownNameError(AmbiguousInputError):
    """An unrecognised fragment in a position where a name is valid, so it may name someone who is absent."""


class DiceSyntaxError(Refusal):
    """An error in the dice notation `text`, at the character `offset`."""

    def __init__(self, message: MessageSource, text: str, offset: int) -> None:
        super().__init__(message)
        self.text, self.offset = text, offset

    @property
    def caret_excerpt(self) -> str:
        """Return two lines, narrow enough for a phone: the text around `offset`, and a caret under that character."""
        start = max(0, self.offset - 20)
        excerpt = "".join(char if char.isprintable() else " " for char in self.text[start : self.offset + 12])
        return f"{excerpt}\n{' ' * (self.offset - start)}^"

    @property
    @override
    def detailed_message(self) -> Message:
        """Return the message with its suggestions and its caret, for where neither buttons nor a code block follow."""
        shown_inputs = {span.text for span in self.message.spans if span.is_code}
        alternatives = join_messages(" or ", (t"`{text}`" for text in self.suggestions if text not in shown_inputs))
        question = t" Did you mean {alternatives}?" if alternatives else t""
        return Message(t"{self.message}{question}\n{self.caret_excerpt}")
