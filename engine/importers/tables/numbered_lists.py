"""Lists whose lines start with numbers, as typed or as copied from a page."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

from engine.importers.tables.draft import FOR_A_PLAIN_LIST, Contents, Draft, TableCandidate, ask_for_dice, no_number
from engine.importers.tables.fitting import dice_for, suits
from engine.importers.tables.headings import dice_of_title, dice_of_titles
from engine.importers.tables.line import FULL_LINE, Line, joined, name_among
from engine.importers.tables.numbers import Numbered, Numbers, follows, has_range, in_sequence, read_numbered
from engine.tables.columns import COLUMN_SEPARATOR
from engine.tables.table import COLUMNS_LINE_PREFIX
from engine.text.normalization import quote_input

_MOST_SIDE_BY_SIDE = 10
_MOST_NUMBERS_TRIED = 10  # in a narrow column's text, before the next column starts
_MAY_START_ENTRY = re.compile(r"(?<= )\d")


@dataclass
class _Item:
    line: Line
    start: Numbered
    below: list[Line] = field(default_factory=list)  # as far as the next item


def numbered_lists(lines: Sequence[Line], numbered: Sequence[Numbered | None]) -> Contents:
    titles, items = _items(lines, numbered)
    tables = []
    for run in _runs(items):
        after = _detach_what_follows(run)
        if len(run) > 1:
            name = name_among(titles, f"the list at line {run[0].line.number}")
            last_words = after[:1] if run[-1] is items[-1] else []
            tables.append(TableCandidate(_titles(titles), name, partial(_draft, run, titles, last_words)))
            titles = after
        else:
            titles = [*titles, run[0].line, *run[0].below, *after]
    return Contents(tables, [line.text for line in titles])


def _titles(lines: Sequence[Line]) -> list[str]:
    return [line.text for line in lines if not line.text.startswith(COLUMNS_LINE_PREFIX)]


def _items(lines: Sequence[Line], numbered: Sequence[Numbered | None]) -> tuple[list[Line], list[_Item]]:
    """The lines above the first item, and the items."""
    titles: list[Line] = []
    items: list[_Item] = []
    starts = [each for each in numbered if each]
    upcoming = iter(starts[1:])
    for line, start in zip(lines, numbered, strict=True):
        following = next(upcoming, None) if start else None
        if start and not items and _is_count_in_title(start, starts):
            titles.append(line)
        elif start and not (items and _continues(items[-1], line, start, following)):
            items.append(_Item(line, start))
        else:
            (items[-1].below if items else titles).append(line)
    return titles, items


def _is_count_in_title(start: Numbered, starts: Sequence[Numbered]) -> bool:
    """As in `20 rumours`, over entries from 1 to 20."""
    if start is not starts[0] or start.mark or len(starts) < 3:
        return False
    return starts[1].numbers.low == 1 and start.numbers.low == starts[-1].numbers.high


def _continues(item: _Item, line: Line, start: Numbered, following: Numbered | None) -> bool:
    """Whether a line that starts with a number is still part of the item above."""
    is_next = follows(item.start.numbers, start.numbers)
    if line.indent > item.line.indent + 1:  # a list within the entry
        return not is_next or any(read_numbered(each.text) for each in item.below[-1:])
    if start.mark or not start.text or line.after_blank or not line.may_wrap:
        return False
    if not (item.start.text or item.below):  # the numbers had a line to themselves
        return True
    if not [item.line, *item.below[-1:]][-1].seems_cut:
        return False
    if following:
        return follows(item.start.numbers, following.numbers)
    return start.text[:1].islower() and (not is_next or bool(item.start.mark))


def _runs(items: Sequence[_Item]) -> list[list[_Item]]:
    runs: list[list[_Item]] = []
    for item in items:
        if runs and not _starts_again(runs[-1], item):
            runs[-1].append(item)
        else:
            runs.append([item])
    if len(runs) > 1 and len(runs[-1]) == 1 and not runs[-2][-1].below:  # a slip in the last number, not a new list
        runs[-2:] = [runs[-2] + runs[-1]]
    return runs


def _starts_again(run: Sequence[_Item], item: _Item) -> bool:
    first, last, numbers = run[0].start.numbers, run[-1].start.numbers, item.start.numbers
    if follows(last, numbers):
        return False
    if any(line.is_heading for line in run[-1].below):
        return True
    apart = any(line.after_blank for line in run[-1].below)
    if first == last:  # one item so far, or `1.` on every line
        return apart and numbers.low <= last.low
    return numbers.low == first.low or (bool(run[-1].below) and numbers.low <= last.low and first.low < last.low)


def _detach_what_follows(run: Sequence[_Item]) -> list[Line]:
    """Takes from the last item the lines that are not the rest of it, since no number says where it ends."""
    last = run[-1]
    others_wrap = any(item.below for item in run[:-1])
    above, kept, paragraphs = last.line, 0, _paragraphs_each(run)
    for line in last.below:
        if not _belongs(last, line, kept, paragraphs):
            reads_on = line.text[:1].islower() and not dice_of_title(line.text)
            if reads_on:
                wraps = others_wrap or above.seems_cut or last.start.text[:1].isupper()
            else:
                wraps = above.text.endswith(",") or (others_wrap and len(above.text) >= FULL_LINE)
            if not wraps or line.after_blank or line.is_heading or line.bullet or not line.may_wrap:
                break
        above, kept = line, kept + 1
    last.below, after = last.below[:kept], last.below[kept:]
    return after


def _paragraphs_each(run: Sequence[_Item]) -> int:
    """How many lines every item has under it, as when each is a title over its text."""
    return min((len(item.below) for item in run[:-1]), default=0) if len(run) > 2 else 0


def _belongs(item: _Item, line: Line, place: int, paragraphs: int) -> bool:
    """Whether the layout itself puts the line in the item."""
    is_its_text = place < paragraphs or (not place and not item.start.text)
    return not line.is_heading and (line.indent > item.line.indent + 1 or is_its_text)


def _draft(items: Sequence[_Item], titles: Sequence[Line], after: Sequence[Line], dice: str | None) -> Draft:
    for line in after:
        if not (line.after_blank or line.is_heading or line.bullet or line.text.startswith(("*", "†"))):
            raise no_number(line.number, line.text)
    left_out = [line.text for item in items for line in item.below if line.is_heading]
    paragraphs = _paragraphs_each(items)
    texts, numbers = [_text(item, paragraphs) for item in items], [item.start.numbers for item in items]
    if len(set(numbers)) == 1 and all(item.start.mark in (".", ")") for item in items):  # Markdown counts for itself
        return Draft(texts, dice=dice, left_out=left_out)
    columns = next(
        (line.text.removeprefix(COLUMNS_LINE_PREFIX) for line in titles if line.text.startswith(COLUMNS_LINE_PREFIX)),
        "",
    )
    draft = Draft(texts, numbers, dice, tuple(columns.split(COLUMN_SEPARATOR)) if columns else (), left_out)
    stated = dice or dice_of_titles(_titles(titles))
    if not stated:
        _require_not_counts(items)
    if not (stated and suits(stated, numbers)):
        draft.texts, draft.numbers = _side_by_side(texts, numbers, sure=bool(stated))
    return draft


def _require_not_counts(items: Sequence[_Item]) -> None:
    """`2 goblins; 1 troll` happens to have every number of a die. Only their order says that they may not be rows."""
    numbers = [item.start.numbers for item in items]
    bare = not has_range(numbers) and not any(item.start.mark for item in items)
    if bare and in_sequence(numbers) and numbers != sorted(numbers) and (dice := dice_for(numbers)):
        raise ask_for_dice(
            t"The numbers are out of order, so the one in {quote_input(items[0].line.text)} could be its row or how "
            t"many. "
            t"For rows, set `dice` to `{dice}`. {FOR_A_PLAIN_LIST}",
            dice,
        )


def _text(item: _Item, paragraphs: int) -> str:
    text, above = item.start.text, item.line
    for place, line in enumerate(each for each in item.below if not each.is_heading):
        # A small letter is itself a sign of a cut, so a much shorter line will do.
        shortest = FULL_LINE // 3 if line.text[:1].islower() else FULL_LINE
        reads_on = len(above.text) >= shortest or above.text.endswith((",", ":"))
        wraps = line.may_wrap and not line.after_blank and (reads_on or line.bullet or not item.start.text)
        if not (wraps or _belongs(item, line, place, paragraphs)):
            raise no_number(line.number, line.text)
        text, above = joined(text, f"• {line.text}" if line.bullet and text else line.text), line
    return text


def _side_by_side(texts: list[str], numbers: list[Numbers], *, sure: bool) -> tuple[list[str], list[Numbers]]:
    """A page's columns are copied across, as `1 Ash 3 Elm` over `2 Oak 4 Yew`."""
    all_texts, all_numbers, start = list(texts), list(numbers), 0
    for _ in range(_MOST_SIDE_BY_SIDE):
        cuts = _next_column(all_texts[start:], all_numbers[-1])
        if len(cuts) < max(2, len(all_texts) - start - 1):  # the last column may be one short
            break
        all_texts[start : start + len(cuts)] = [before for before, _ in cuts]
        start = len(all_texts)
        all_texts += [after.text for _, after in cuts]
        all_numbers += [after.numbers for _, after in cuts]
    if sure or all(text[:1].isupper() for text in all_texts[len(texts) :]):
        return all_texts, all_numbers
    one, several = dice_for(numbers) or "1d6", dice_for(all_numbers) or "1d12"
    raise ask_for_dice(
        t"Each line could be one entry, or several side by side. Set `dice` to `{one}` for one, "
        t"or to `{several}` for several.",
        one,
        several,
    )


def _next_column(texts: Sequence[str], last: Numbers) -> list[tuple[str, Numbered]]:
    """Each text cut where the numbers carry on, for as long as they do."""
    cuts = []
    for text in texts:
        for match in islice(_MAY_START_ENTRY.finditer(text), _MOST_NUMBERS_TRIED):
            after = read_numbered(text[match.start() :])
            if after and after.text and follows(last, after.numbers):
                cuts.append((text[: match.start()].rstrip(" ;,"), after))
                last = after.numbers
                break
        else:
            break
    return cuts
