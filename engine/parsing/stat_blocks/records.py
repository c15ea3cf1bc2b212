"""Cuts a text into one record for each monster: what comes before its figures, the figures, and what follows."""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from engine.models.foes import COUNT_PATTERN, NUMBER
from engine.packs.schema.monster_attacks import split_outside_brackets
from engine.parsing.stat_blocks.labels import CORE, Label, find_labels
from engine.parsing.stat_blocks.preprocessing import HEADING

_LONGEST_VALUE = 250  # labels further apart than this are not in one stat line
_LONGEST_TITLE = 60
_ASIDE = r"(?: ?\([^()\n]{0,80}\))?"
# After a bare space, `A` or `I` may begin a sentence.
_ANOTHER_TYPE = r"(?:, | ?[+&] ?|,? and | (?![AI] [A-Za-z]{2}))[A-Z]\b(?![-'])"
# Where the last value ends, for when line breaks are lost and the next name follows at once.
_SHAPES = {
    key: re.compile(shape + _ASIDE)
    for key, shape in {
        "morale": r"\d+",
        "xp": r"(?:\w{1,2} ?/ ?)?\d+(?:,\d{3})*(?: ea(?:ch|\.))?",
        "hp": r"\d+(?:, ?\d+\b(?! [A-Z]))*(?: each)?",
        "treasure": rf"(?:[A-Z]{{1,6}}\b(?:{_ANOTHER_TYPE})*(?: ?x ?\d+)?|[Nn]one|[Nn]il)(?: ?\+ ?[\d,]+ ?[a-z]p)?",
        "appearing": NUMBER,
    }.items()
}
_NOT_SHORTENED = r"(?<!\b(?:ft|vs|ea|pg|[A-Z][a-z]))(?<!\b[A-Za-z])"
_VALUE_END = re.compile(r"\n|;|(?<!\b(?:ft|vs|ea|pg))\.(?: (?!\()|$)")
_NEXT_NAME = re.compile(rf"(?<=[\w)'\"]),? (?=(?:and )?(?:{COUNT_PATTERN} )?[A-Z][a-z])")
_SEGMENT_END = re.compile(rf"\n|; ?|(?<={_NOT_SHORTENED}[.!?]) (?!\()")
_INTRODUCES = re.compile(r"\n.*\n|[:(]\s?$|\. \w.*\w|\n.*[a-z]{3}.*(?:[-,.] |[a-z] )$")


class Value(NamedTuple):
    label: str
    text: str

    def __str__(self) -> str:
        return f"{self.label} {self.text}"


@dataclass
class Record:
    title: str = ""  # the name, perhaps with a number
    values: dict[str, Value] = field(default_factory=dict)
    before: list[str] = field(default_factory=list)  # only the first monster has any
    description: list[str] = field(default_factory=list)  # between the title and the figures
    notes: list[str] = field(default_factory=list)  # from among the values
    after: list[str] = field(default_factory=list)


def find_records(text: str) -> list[Record]:
    runs = _runs(find_labels(text), text)
    # A stray `AC 5` in a description is no monster. If there is nothing better, the refusal will say what it lacks.
    runs = [run for run in runs if _is_whole(run)] or [run for run in runs if _cores(run)][:1]
    records: list[Record] = []
    gap = text[: runs[0][0].start] if runs else ""
    for run, following in zip(runs, [*runs[1:], None], strict=False):
        record = Record()
        earlier, record.title, record.description = _split_at_title(gap, is_first=not records)
        if records:
            records[-1].after = earlier
        else:
            record.before = earlier
        for label, after in pairwise(run):
            _add(record, label, text[label.end : after.start])
        last, gap = _split_last(run[-1].key, text[run[-1].end : following[0].start if following else None], following)
        _add(record, run[-1], last)
        records.append(record)
    if records:
        records[-1].after = _segments(gap)
    return records


def _cores(run: list[Label]) -> set[str]:
    return {label.key for label in run if label.key in CORE}


def _is_whole(run: list[Label]) -> bool:
    keys = {label.key for label in run}
    return keys.issuperset(CORE) or keys.issuperset(("armour", "hp")) or (len(keys) > 2 and bool(_cores(run)))


def _runs(labels: list[Label], text: str) -> list[list[Label]]:
    """The labels of each monster. A new one is known by its AC or hit dice, which need not be its first label."""
    runs: list[list[Label]] = [[]]
    cores: set[str] = set()
    last_core, last_title = 0, 0  # places in the last run
    for label in labels:
        run = runs[-1]
        gap = text[run[-1].end : label.start] if run else ""
        if len(gap) > _LONGEST_VALUE:
            runs.append([])
            cores, last_core, last_title = set(), 0, 0
        elif _INTRODUCES.search(gap):
            last_title = len(run)
        if label.key in CORE:
            has_title = last_title > last_core
            if label.key in cores or has_title:
                cut = last_title if has_title else _start_of_next(run, last_core)
                runs[-1:] = [run[:cut], run[cut:]]
                cores = set()
            cores.add(label.key)
            last_core, last_title = len(runs[-1]), 0
        runs[-1].append(label)
    return [_without_prose(run, text) for run in runs if run]


def _start_of_next(run: list[Label], last_core: int) -> int:
    """With no title to go by, the next monster starts as this one did."""
    return next((place for place in range(last_core + 1, len(run)) if run[place].key == run[0].key), len(run))


def _without_prose(run: list[Label], text: str) -> list[Label]:
    """Once sentences have begun, a label is only a word in them, unless it starts a line and is new."""
    seen = set()
    for place, (label, following) in enumerate(pairwise(run), 1):
        seen.add(label.key)
        gap = text[label.end : following.start]
        is_new = following.key not in seen and following.key != "other"
        if seen.issuperset(CORE) and _INTRODUCES.search(gap) and not (is_new and gap.endswith(("\n", ", ", "; "))):
            return run[:place]
    return run


def _add(record: Record, label: Label, text: str) -> None:
    text = text.strip(" ,;/\n").removesuffix(" -").removesuffix(".")
    if label.key in ("attacks", "damage"):
        text, *others = split_outside_brackets(
            text, re.compile(r"[;\n] ?(?=[A-Z][\w ]{0,30}:)|; (?![^;]{0,50}\d)")
        ) or [""]
        record.notes += others
    value = Value(label.written, text.replace("\n", " "))
    if label.key == "other" or label.key in record.values:
        record.notes.append(str(value))
    else:
        record.values[label.key] = value


def _split_last(key: str, text: str, following: list[Label] | None) -> tuple[str, str]:
    if key in _SHAPES and (shape := _SHAPES[key].match(text)) and not re.match(r"[-/d]\d", text[shape.end() :]):
        return shape[0], text[shape.end() :]
    depth = 0
    for place, char in enumerate(text):
        depth += (char in "([") - (char in ")]")
        wraps = char == "\n" and re.match(r"[,/+]\n|.\n(?:\(|or |\+ )", text[max(0, place - 1) : place + 4])
        ends = _VALUE_END.match(text, place) or (following and _NEXT_NAME.match(text, place))
        if depth < 0 or (depth == 0 and ends and not wraps):
            return text[:place], text[place:]
    return text, ""


def _segments(text: str) -> list[str]:
    segments = (each.lstrip(" ,.)]/-").rstrip(" ,([") for each in _SEGMENT_END.split(text))
    return [each for each in segments if re.search(r"\w", each)]


def _split_at_title(gap: str, is_first: bool) -> tuple[list[str], str, list[str]]:
    """What is said before the title, the title, and what is said between it and the figures."""
    segments = _segments(gap)
    if not segments:
        return [], "", []
    last = len(segments) - 1
    on_its_own_line = gap.endswith("\n")
    if not on_its_own_line and not _is_sentence(segments[last]):
        return segments[:last], segments[last], []
    lines = set(gap.split("\n")) if on_its_own_line else set()
    headings = [place for place, each in enumerate(segments) if each.startswith(HEADING)]
    titles = [place for place, each in enumerate(segments) if each in lines and not _is_sentence(each)]
    if not _is_sentence(segments[last]) and not headings:
        titles = [last]
    if (headings and "\n" in gap) or titles:
        place = (headings or titles)[-1]
        return segments[:place], segments[place], segments[place + 1 :]
    if is_first and (run_on := re.match(r"(?:# )?((?:[A-Z][\w'-]*,? ){1,4})(?=[A-Z\d])", segments[0])):
        # `Ghoul Grotesque, undead humans.` The last capital starts the description.
        name = re.sub(r"(?<= )[A-Z][\w'-]*, $", "", run_on[1])
        return [], name, [segments[0].removeprefix(HEADING).removeprefix(name), *segments[1:]]
    return segments[:last], segments[last], []


def _is_sentence(segment: str) -> bool:
    words = re.sub(r"\([^()]*\)", "", segment)
    return len(words) > _LONGEST_TITLE or (words.endswith((".", "!", "?")) and words.count(" ") > 0)
