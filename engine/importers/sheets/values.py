"""Values from other programs' JSON, in which anything may be missing, null or of another type."""

import re
from typing import Any

from engine.errors import Refusal
from engine.messages import MessageSource
from engine.text.normalization import collapse_whitespace, normalize_name, normalize_unicode, quote_input, truncate_text

_LONGEST_KEY = 100  # no number or known name is longer, and folding can make text 18 times as long


def at(document: object, path: str) -> Any:
    """What a dotted path leads to, or None."""
    for key in path.split("."):
        document = document.get(key) if isinstance(document, dict) else None
    return document


def whole(value: object, what: str | MessageSource) -> int | None:
    text = normalize_unicode(truncate_text(words(value), _LONGEST_KEY))
    if not text:
        return None
    if not re.fullmatch(r"[-+]?[0-9]{1,9}(?:\.0+)?", text):
        raise Refusal(t"{what} is {quote_input(text)}, which is not a whole number.")
    return int(text.partition(".")[0])


def words(value: object) -> str:
    return "" if value is None else collapse_whitespace(str(value))


def folded(value: object) -> str:
    return normalize_name(truncate_text(words(value), _LONGEST_KEY))


def listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else []
