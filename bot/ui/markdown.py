"""The `Markdown` type, which escapes user text for Discord. No other module escapes text."""

import re
from collections.abc import Iterable
from functools import lru_cache
from numbers import Number
from string.templatelib import Template, convert
from typing import Literal, Never, final

from engine.errors import DiceSyntaxError, ReportableError
from engine.messages import Message
from engine.text.normalization import collapse_whitespace, get_utf16_length

type Markup = Markdown | Template
type OptionalMarkup = Markup | Literal[""] | None  # "" is the value of `name and t"…"` when `name` is empty

_MARKUP_PATTERN = re.compile(
    r"[\\*_~`|\[\]<@]"
    r"|:(?=//|\w+:)|\.(?=[A-Za-z]{2,}/)"  # links, emoji, and invites, which embed even without https://
    r"|^[-+#>]|\.(?<=\d\.)(?= )"  # headings, quotes and lists
)
# User text must not contain the verdict emoji, or blank characters that could wrap a fake verdict onto a new line.
_SPOOFING_REPLACEMENTS = str.maketrans({"✅": "✓", "❌": "✗"} | dict.fromkeys("\u115f\u1160\u2800\u3164\uffa0", " "))
_GENERATED_MARKUP_PATTERN = re.compile(r"\\(.)|^```\n|\n```$|^-# |\*\*|~~|`", re.M)


@lru_cache(maxsize=256)  # rendering one check escapes the same strings several times
def escape_markdown(text: str) -> str:
    """Return `text` on one line, escaped so that Discord creates no formatting, link or mention from it."""
    return _MARKUP_PATTERN.sub(r"\\\g<0>", collapse_whitespace(text.translate(_SPOOFING_REPLACEMENTS)))


@final
class Markdown:
    """Text that is safe to send to Discord, built from a template string: `Markdown(t"**{name}** hits")`.

    The literal parts of the template are markup. An interpolated `Markdown`, `Message` or template is kept, a number
    is only formatted, and None is omitted.
    Any other value is escaped, which also strips it and collapses its whitespace.

    It is not a `str`, so that mypy rejects unescaped text wherever `Markdown` is expected.
    """

    __slots__ = ("source",)

    source: str

    def __init__(self, template: Markup = t"") -> None:
        self.source = _render_source(template)

    @staticmethod
    def from_trusted(source: str) -> Markdown:
        """Wrap `source` without escaping it. Any text from a user or a pack in `source` must be escaped already."""
        return _wrap_source(source)

    @property
    def length(self) -> int:
        """The length of `source` in UTF-16 code units, as Discord's limits count it."""
        return get_utf16_length(self.source)

    def join(self, parts: Iterable[OptionalMarkup]) -> Markdown:
        """Join the non-empty `parts`, with this text between them."""
        return _wrap_source(self.source.join([source for part in parts if part and (source := _render_source(part))]))

    def split(self, separator: str, max_split_count: int = -1) -> list[Markdown]:
        """Split at `separator`, like `str.split`. `separator` must not be a character that is escaped."""
        return [_wrap_source(part) for part in self.source.split(separator, max_split_count)]

    def remove_prefix(self, prefix: Markup) -> Markdown:
        """Return this text without `prefix`, if it starts with it."""
        return _wrap_source(self.source.removeprefix(_render_source(prefix)))

    def __add__(self, other: Markup) -> Markdown:
        return _wrap_source(self.source + _render_source(other))

    def __bool__(self) -> bool:
        return self.source != ""

    def __eq__(self, other: object) -> bool:
        return self.source == other.source if isinstance(other, Markdown) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.source)

    def __repr__(self) -> str:
        return f"<Markdown {self.source!r}>"

    def __format__(self, format_spec: str) -> Never:
        raise TypeError("Markdown cannot be interpolated into an f-string. Use a t-string, or its `source`.")


def _wrap_source(source: str) -> Markdown:
    """Return a `Markdown` whose source is `source`, without escaping it."""
    markdown = object.__new__(Markdown)
    markdown.source = source
    return markdown


def _render_source(markup: Markup) -> str:
    """Return the source of `markup`, with a template's interpolated text escaped. Raise `TypeError` for other types.

    The most common exact types are tested first, because `/check` runs this often.
    """
    if type(markup) is Markdown:
        return markup.source
    if type(markup) is not Template:
        raise TypeError(f"Expected Markdown or a t-string, not {type(markup).__name__}.")
    source = ""
    for part in markup:
        if isinstance(part, str):
            source += part
            continue
        value: object = convert(part.value, part.conversion) if part.conversion else part.value
        if type(value) is Markdown:
            source += value.source
        elif type(value) is str and not part.format_spec:
            source += escape_markdown(value)
        elif type(value) is Template:
            source += _render_source(value)
        elif type(value) is int or isinstance(value, Number):
            source += format(value, part.format_spec)
        elif type(value) is Message:
            source += format_message(value).source
        elif value is not None:
            source += escape_markdown(format(value, part.format_spec))
    return source


# The verdict emoji are `Markdown`, because escaping a `str` replaces them.
SUCCESS_EMOJI, FAILURE_EMOJI = Markdown(t"✅"), Markdown(t"❌")
HIDDEN_EMOJI, WARNING_EMOJI = "🙈", "⚠️"


def format_code(text: str) -> Markdown:
    """Return `text` as one line of inline code, with each backtick replaced by a similar character."""
    return _wrap_source(f"`{collapse_whitespace(text).replace('`', 'ˋ')}`")


def make_non_breaking(text: Markup) -> Markdown:
    """Replace each space in `text` with a no-break space."""
    return _wrap_source(_render_source(text).replace(" ", "\N{NO-BREAK SPACE}"))


def strip_markdown(markdown: Markdown | str) -> str:
    """Remove the markup and escapes from a message that the bot generated, for display as plain text."""
    source = markdown if isinstance(markdown, str) else markdown.source
    return _GENERATED_MARKUP_PATTERN.sub(lambda match: match[1] or "", source)


def format_message(message: Message) -> Markdown:
    """Format `message` on one line. Its code spans become inline code, and the rest is escaped."""
    parts = (
        format_code(text).source if is_code else _MARKUP_PATTERN.sub(r"\\\g<0>", text)
        for text, is_code in message.spans
    )
    return _wrap_source(collapse_whitespace("".join(parts)))


def format_error(error: ReportableError) -> Markdown:
    """Format the message of `error`, with a pointer to the position of a dice syntax error."""
    text = format_message(error.message)
    if isinstance(error, DiceSyntaxError):
        text += _wrap_source(f"\n```\n{error.caret_excerpt.replace('`', 'ˋ')}\n```")
    return text
