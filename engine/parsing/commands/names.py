"""Finds a character's name among the other words in a box."""

import re
from collections.abc import Callable, Iterable, Sequence

from engine.errors import Refusal, UnknownNameError
from engine.text.normalization import collapse_whitespace, find_closest_match, normalize_name, quote_input
from engine.text.quoting import _QUOTED, strip_quotes
from engine.text.typos import is_within_one_edit

NameProvider = Callable[[], Iterable[str]]
"""Gives the known names. It may read a database, so it is called only when the text could hold one."""

TWO_LETTERS = re.compile(r"[^\W\d]{2}")  # which `5` and `-1d6` lack

_OPTION = re.compile(r"(?<![^\s,#])(?P<option>[a-z]{4,10}) ?[:=](?P<space> *)(?=\S)", re.I)
_MOST_WORDS = 12  # in a name
_MOST_MEANT = 3
_IN_ANY_NAME = ("the", "of", "to", "a", "and")


def extract_name(input_text: str, names: NameProvider) -> tuple[str, str | None]:
    """Return the rest of `input_text`, and the longest known name at either end of it, normalized, or None."""
    known = {strip_quotes(name): name for name in map(normalize_name, names())}
    words = strip_quotes(normalize_name(input_text)).split(" ")
    found = []
    for cut in range(1, len(words) + 1):
        first, last = " ".join(words[:cut]), " ".join(words[-cut:])
        if name := known.get(first) or known.get(first.lstrip("@").rstrip(",:")):
            found.append((" ".join(words[cut:]), name))
        if name := known.get(last) or known.get(last.lstrip("@")):
            found.append((" ".join(words[:-cut]), name))
    if not found:
        return input_text, None
    return max(found, key=lambda pair: len(pair[1]))


def detect_misspelt_name(input_text: str, names: NameProvider) -> Refusal | None:
    """Return the error to raise if words at either end of `input_text` nearly match a known name, or None."""
    words = [word for word in strip_quotes(normalize_name(input_text)).split(" ") if word.replace("'", "").isalpha()]
    known = list(names()) if words else []
    for part in dict.fromkeys([" ".join(words), *words[:1], *words[-1:]]):
        if part in map(normalize_name, known):  # the fault is elsewhere
            continue
        if meant := suggest_names(part, known):
            return UnknownNameError(
                t"No character {quote_input(part)}. Did you mean {' or '.join(meant)}?", part, meant
            )
    return None


def suggest_names(query: str, known_names: Sequence[str]) -> list[str]:
    """Return the names that contain the words of `query`, as Brother Tuck does `tuck`, or else the closest."""
    part = normalize_name(query)
    if part not in _IN_ANY_NAME and (
        whole := [name for name in known_names if f" {part} " in f" {normalize_name(name)} "]
    ):
        return whole[:_MOST_MEANT]
    return [meant] if (meant := find_closest_match(part, known_names)) else []


def find_character_option(input_text: str) -> re.Match[str] | None:
    """Return the match for `character:`, its short form or a typo of it in `input_text`, or None."""
    for found in _OPTION.finditer(input_text):
        if found["option"].lower() == "char" or is_within_one_edit(found["option"].lower(), "character"):
            return found
    return None


def extract_character_option(input_text: str, names: NameProvider) -> tuple[str, str | None]:
    """Return the rest of `input_text`, and the name after `character:` or None.

    The name is the longest known one, or else a single word.
    """
    option = find_character_option(input_text)
    if not option:
        return input_text, None
    before, after = input_text[: option.start()], input_text[option.end() :]
    known = set(map(normalize_name, names()))
    ends = [word.end() for word in re.finditer(r"#?[^\s,;#]+", after[:200])][:_MOST_WORDS]
    end = max((end for end in ends if normalize_name(after[:end]) in known), default=0)
    if not end and (in_quotes := _QUOTED.match(after)):
        return collapse_whitespace(f"{before} {after[in_quotes.end() :]}"), strip_quotes(in_quotes[0])
    if not end and (option["space"] or not ends):
        return input_text, None  # it is prose, as in `# new character: Bob`
    end = end or ends[0]
    return collapse_whitespace(f"{before.rstrip(' ,')} {after[end:]}").strip(" ,"), after[:end]
