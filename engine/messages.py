"""Text for users, built from template strings so that an interpolated value is never read as markup."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from string.templatelib import Template, convert
from typing import NamedTuple, override


class Span(NamedTuple):
    """A run of plain text. `is_code` marks something that the user can type."""

    text: str
    is_code: bool


class Message:
    """An error or a notice. Backticks in the template's literal text delimit code, and those in a value do not.

    A value may be another template or message, whose code spans are kept.
    """

    __slots__ = ("spans",)

    def __init__(self, source: MessageSource) -> None:
        groups = groupby((span for span in _iter_spans(source) if span.text), lambda span: span.is_code)
        self.spans = tuple(Span("".join(span.text for span in spans), is_code) for is_code, spans in groups)

    @override
    def __str__(self) -> str:
        return "".join(f"`{text}`" if is_code else text for text, is_code in self.spans)

    @override
    def __repr__(self) -> str:
        return f"Message({str(self)!r})"

    def __bool__(self) -> bool:
        return bool(self.spans)

    def map_code_spans(self, transform: Callable[[str], str]) -> Message:
        """Return a copy in which the text of each code span is replaced by `transform(text)`."""
        return join_messages("", (t"`{transform(text)}`" if is_code else t"{text}" for text, is_code in self.spans))


type MessageSource = Template | Message


def join_messages(separator: str, sources: Iterable[MessageSource]) -> Message:
    """Join `sources` with `separator` between them."""
    template = t""
    for index, source in enumerate(sources):
        template += t"{separator}{source}" if index else t"{source}"
    return Message(template)


def _iter_spans(source: MessageSource) -> Iterator[Span]:
    """Yield the spans of `source`, flattening nested messages. Only a backtick in literal text delimits code."""
    if isinstance(source, Message):
        yield from source.spans
        return
    is_code = False
    for part in source:
        if isinstance(part, str):
            for index, text in enumerate(part.split("`")):
                is_code ^= index > 0
                yield Span(text, is_code)
        elif isinstance(part.value, Template | Message):
            yield from (Span(span.text, span.is_code or is_code) for span in _iter_spans(part.value))
        else:
            yield Span(format(convert(part.value, part.conversion), part.format_spec), is_code)
