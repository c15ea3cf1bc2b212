"""A RollTable, as any version of Foundry exports it."""

import re
import warnings
from typing import Any

from engine.errors import Refusal
from engine.importers.tables.draft import TOO_LARGE, Draft
from engine.importers.tables.numbers import Numbers, read_numbers
from engine.tables.table import MAX_ENTRY_COUNT, MAX_ENTRY_LENGTH, PLUS_MODIFIER_SUFFIX
from engine.text.normalization import collapse_whitespace

_MOST_HTML = 8 * MAX_ENTRY_LENGTH
_LINK = re.compile(r"@\w{1,30}\[([^\[\]]*)\](?:\{([^{}]*)\})?")
_ROLL_COMMAND = re.compile(r"\[\[/[a-z]{1,12} ([^\[\]#]*)(?:#[^\[\]]*)?\]\](?:\{([^{}]*)\})?")
_SHEET_VALUE = re.compile(r" ?\+ ?@[\w.]+")
_BREAK = re.compile(r"<(?=/?(?:p|br|div|li|t[dhr]|h\d)\b)")


def recognises(document: Any) -> bool:
    results = document.get("results") if isinstance(document, dict) else None
    if not isinstance(results, list) or not all(isinstance(result, dict) for result in results):
        return False
    return any(isinstance(result.get("range"), list) and result.keys() & {"text", "description"} for result in results)


def draft_of(table: dict[str, Any], dice: str | None) -> Draft:
    if len(table["results"]) > MAX_ENTRY_COUNT:
        raise Refusal(TOO_LARGE)
    texts: dict[Numbers, list[str]] = {}  # Foundry draws every result of a range, together
    for place, result in enumerate(table["results"], 1):
        texts.setdefault(_range(result, place), []).append(_text(result, place))
    formula = _SHEET_VALUE.sub(PLUS_MODIFIER_SUFFIX, str(table.get("formula") or ""), 1)
    left_out = [_plain(str(table.get("description") or "")[:_MOST_HTML])]
    if table.get("replacement") is False:
        left_out.append("Drawing without replacement")
    return Draft(["; ".join(each) for each in texts.values()], list(texts), dice or formula, left_out=left_out)


def _range(result: dict[str, Any], place: int) -> Numbers:
    ends = result.get("range")
    numbers = [read_numbers(str(end)) for end in ends] if isinstance(ends, list) and len(ends) == 2 else [None, None]
    low, high = numbers
    if not low or not high:
        raise Refusal(t"Result {place} of that RollTable has no range. Use Normalize in Foundry, and export it again.")
    return Numbers(low.low, high.high)


def _text(result: dict[str, Any], place: int) -> str:
    """Since version 13, a result has a name and a description in place of its text."""
    parts = [str(result[key]) for key in ("name", "text", "description") if result.get(key) not in (None, "")]
    if sum(map(len, parts)) > _MOST_HTML:
        raise Refusal(t"Result {place} of that RollTable is too long. An entry has {MAX_ENTRY_LENGTH} characters.")
    return ": ".join(dict.fromkeys(filter(None, map(_plain, parts))))


def _plain(html: str) -> str:
    if "<" in html or "&" in html:
        from bs4 import BeautifulSoup  # megabytes that a bot seldom needs

        with warnings.catch_warnings(action="ignore"):  # that short text looks like a file's name
            html = BeautifulSoup(_BREAK.sub(" <", html), "html.parser").get_text()
    text = _LINK.sub(lambda link: link[2] or link[1], html)
    return collapse_whitespace(_ROLL_COMMAND.sub(_inline_roll, text))


def _inline_roll(command: re.Match[str]) -> str:
    dice, label = command[1].strip(), command[2] or ""
    return label.replace(dice, f"[[{dice}]]", 1) if dice in label else f"[[{dice}]] {label}".rstrip()
