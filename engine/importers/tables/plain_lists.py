"""Lists with no numbers in front. A line is an entry unless it is plainly a title."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import pairwise

from engine.errors import Refusal
from engine.importers.tables.draft import FOR_A_PLAIN_LIST, Contents, Draft, TableCandidate
from engine.importers.tables.fitting import count_of_results
from engine.importers.tables.headings import dice_in, dice_of_title, is_dice, names_text
from engine.importers.tables.line import Line, joined, name_among
from engine.importers.tables.numbers import has_range, in_sequence, read_numbers
from engine.importers.tables.weights import numbers_for
from engine.text.normalization import normalize_name, normalize_preserving_offsets, quote_input

_ODDS_LAST = re.compile(r"(?<=\S)(?::| -)? \(?(?P<odds>\d{1,4}(?:-\d{1,4}|(?:\.\d\d?)?%)?)\)?$")
_CHANCE_FIRST = re.compile(r"^(?P<odds>\d{1,3}(?:\.\d\d?)?%)(?::| -)? ")
# Another program's way of writing a table: code, HTML, YAML or LaTeX.
_CODE = re.compile(r"[\[\]{}(),; ]+$|.*(?:\{|= ?\[)$|</?(?:html|table|t[rdh]|\?xml)\b|\\\w+\{|[a-z_]+ ?[:=] ?[\"'\[{]")


def plain_lists(name: str, lines: Sequence[Line]) -> Contents:
    tables: list[TableCandidate] = []
    titles: list[Line] = []
    entries: list[Line] = []
    bulleted = sum(line.bullet for line in lines) > 1
    for place, line in enumerate([*lines, Line(0, "", is_heading=True)]):
        if bulleted:
            is_title = not line.bullet and (not entries or (line.after_blank and line.indent < 2))
        else:
            is_title = _is_title(line, lines[place + 1 : place + 3], name, at_top=not entries)
        if not (line.is_heading or is_title or (not place and _counts_the_rest(lines))):
            entries.append(line)
            continue
        if len(entries) > 1:
            called = name_among(titles, f"the list at line {entries[0].number}")
            tables.append(TableCandidate([each.text for each in titles], called, partial(_draft, entries)))
            titles, entries = [], []
        titles += [*entries, line]
        entries = []
    return Contents(tables, [line.text for line in titles if line.text])


def _is_title(line: Line, below: Sequence[Line], name: str, *, at_top: bool) -> bool:
    if line.text.endswith(":") and (at_top or line.after_blank):
        return True
    stands_apart = [each.after_blank for each in below] == [True, False]
    if not at_top:
        return stands_apart and line.after_blank
    if is_dice(line.text):
        return not any(is_dice(each.text) for each in below[:1])
    return stands_apart or names_text(line.text) or normalize_name(line.text) == normalize_name(name)


def _counts_the_rest(lines: Sequence[Line]) -> bool:
    """As `d6 Rumours` does over six lines, unless they have dice of their own."""
    if not lines or lines[0].bullet or any(dice_in(line.text[:12]) for line in lines[1:]):
        return False
    with suppress(Refusal):
        return count_of_results(dice_of_title(lines[0].text)) == len(lines) - 1
    return False


def _draft(lines: Sequence[Line], dice: str | None) -> Draft:
    for line in lines:
        if _CODE.match(line.text):
            raise Refusal(
                t"Line {line.number}: {quote_input(line.text)} looks like code, not an entry. "
                t"I read text, Markdown, CSV, xlsx and JSON. Copy the table itself, and paste that."
            )
    if lines[0].bullet:
        lines = _bullets(lines)
    else:
        _check_not_wrapped(lines)
    return _with_odds(lines, dice) or Draft([line.text for line in lines], dice=dice)


def _bullets(lines: Sequence[Line]) -> list[Line]:
    """Each with the lines that are under it."""
    items: list[list[Line]] = []
    for line in lines:
        if not items or (line.bullet and line.indent <= items[-1][0].indent + 1):
            items.append([line])
        elif line.indent > items[-1][0].indent or items[-1][-1].seems_cut:
            items[-1].append(line)
        else:
            raise Refusal(
                t"Line {line.number}: {quote_input(line.text)} has no bullet, and other lines do. "
                t"Start it with `- `, or join it to the line above."
            )
    whole = []
    for first, *rest in items:
        text = first.text
        for line in rest:
            text = joined(text, f"• {line.text}" if line.bullet else line.text)
        whole.append(first._replace(text=text))
    return whole


def _check_not_wrapped(lines: Sequence[Line]) -> None:
    margin = min(line.indent for line in lines[1:])  # pasting may take the first line's away
    for above, line in pairwise(lines):
        reads_on = line.text[:1].islower() and above.text[:1].isupper() and not dice_in(line.text[:12])
        if line.indent > margin + 1 or (reads_on and line.may_wrap and not line.after_blank and above.seems_cut):
            raise Refusal(
                t"Line {line.number}: {quote_input(line.text)} could be an entry, or the rest of the line above. "
                t"Join the two if it is the rest. {FOR_A_PLAIN_LIST}"
            )


def _with_odds(lines: Sequence[Line], dice: str | None) -> Draft | None:
    """For `Goblins 1-3`, `Goblins (50%)` and `50% goblins`, when every line is so."""
    for pattern in (_ODDS_LAST, _CHANCE_FIRST):
        matches = [match for line in lines if (match := pattern.search(normalize_preserving_offsets(line.text)))]
        if len(matches) < len(lines):
            continue
        pairs = list(zip(lines, matches, strict=True))
        texts = [line.text[: match.start()] + line.text[match.end() :] for line, match in pairs]
        if all(match["odds"].endswith("%") for match in matches):
            return Draft(texts, numbers_for([(line.number, match["odds"]) for line, match in pairs]), dice)
        numbers = [each for match in matches if (each := read_numbers(match["odds"]))]
        if len(numbers) == len(lines) and in_sequence(numbers) and has_range(numbers):
            return Draft(texts, numbers, dice)
    return None
