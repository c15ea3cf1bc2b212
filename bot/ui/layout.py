"""Join `Markdown`, and fit it within Discord's length limits. Every function omits the parts that are empty."""

from collections.abc import Iterable, Iterator

from bot.ui.markdown import Markdown, Markup, OptionalMarkup
from engine.text.normalization import get_utf16_length

MAX_CARD_LENGTH = 4000  # in UTF-16 code units
MAX_CONTENT_LENGTH = 2000  # of a plain message, in UTF-16 code units

SPACE, NO_BREAK_SPACE = Markdown(t" "), Markdown(t"\N{NO-BREAK SPACE}")
COMMA, MIDDLE_DOT = Markdown(t", "), Markdown(t" · ")
NEWLINE, BLANK_LINE = Markdown(t"\n"), Markdown(t"\n\n")


def join_inline(*parts: OptionalMarkup) -> Markdown:
    """Join the non-empty `parts` on one line, separated by middle dots."""
    return MIDDLE_DOT.join(parts)


def join_lines(*parts: OptionalMarkup) -> Markdown:
    """Join the non-empty `parts` with newlines."""
    return NEWLINE.join(parts)


def join_paragraphs(*parts: OptionalMarkup) -> Markdown:
    """Join the non-empty `parts` with blank lines."""
    return BLANK_LINE.join(parts)


def truncate_utf16(text: str, max_length: int = MAX_CARD_LENGTH) -> str:
    """Truncate `text` to `max_length` UTF-16 code units, ending with an ellipsis if it was too long."""
    if len(text) * 2 <= max_length or get_utf16_length(text) <= max_length:
        return text
    return text.encode("utf-16-le")[: 2 * max_length - 2].decode("utf-16-le", "ignore") + "…"


def truncate_markdown(text: Markup, max_length: int = MAX_CARD_LENGTH) -> Markdown:
    """Truncate the source of `text` to `max_length`, ending with an ellipsis if it was too long."""
    return Markdown.from_trusted(truncate_utf16(Markdown(text).source, max_length))


def select_first_fitting(versions: Iterable[Markup], max_length: int = MAX_CARD_LENGTH) -> Markdown:
    """Return the first of `versions`, ordered longest first, that fits `max_length`, or else the last, truncated."""
    text = Markdown()
    for text in map(Markdown, versions):
        if text.length <= max_length:
            break
    return truncate_markdown(text, max_length)


def join_truncated(
    items: Iterable[OptionalMarkup], max_length: int, separator: Markup = NEWLINE, *, total_count: int | None = None
) -> Markdown:
    """Join as many `items` as fit in `max_length`, followed by the number of items omitted.

    If `total_count` is given, `items` is consumed lazily, only up to the first item that does not fit.
    """
    separator = Markdown(separator)
    texts: Iterable[Markdown] = _iter_non_empty(items)
    if total_count is None:
        texts = list(texts)
        total_count = len(texts)
    separator_length = separator.length
    length, included_texts = -separator_length, []
    for text in texts:
        extended_length = length + separator_length + text.length
        if extended_length > max_length:
            break
        length = extended_length
        included_texts.append(text)
    if len(included_texts) == total_count:
        return separator.join(included_texts)
    while included_texts and length + separator_length + len(f"…and {total_count:,} more") > max_length:
        length -= separator_length + included_texts.pop().length
    return separator.join([*included_texts, t"…and {total_count - len(included_texts):,} more"])


def join_names(names: Iterable[str], max_length: int = 300, separator: Markup = COMMA) -> Markdown:
    """Escape `names`, or other plain text, and join as many as fit in `max_length`."""
    return join_truncated((t"{name}" for name in names), max_length, separator)


def paginate_blocks(
    blocks: Iterable[OptionalMarkup], separator: Markup = NEWLINE, max_length: int = MAX_CARD_LENGTH
) -> list[Markdown]:
    """Join `blocks` into as many pages of up to `max_length` as they need. A block is never split."""
    pages, separator = [Markdown()], Markdown(separator)
    for block in _iter_non_empty(blocks):
        if pages[-1] and pages[-1].length + separator.length + block.length > max_length:
            pages.append(Markdown())
        pages[-1] = separator.join([pages[-1], block])
    return pages


def _iter_non_empty(parts: Iterable[OptionalMarkup]) -> Iterator[Markdown]:
    """Yield each of `parts` as `Markdown`, skipping None and empty text."""
    return (text for part in parts if part and (text := Markdown(part)))
