"""Who sees a roll. A word that may have been meant to hide one either hides it or is asked about."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple, cast

from engine.abilities import ABILITY_PATTERN
from engine.dice.labels import get_label_offset
from engine.errors import Refusal
from engine.rules.request_options import HIDDEN_VISIBILITIES, Visibility, merge_option_values
from engine.rules.requests import describe_request_field
from engine.text.normalization import collapse_whitespace, normalize_preserving_offsets, quote_input
from engine.text.typos import is_keyboard_typo, is_within_one_edit

_OTHER_WORDS: dict[str, tuple[Visibility, ...]] = {
    "secretly": ("secret",),
    "blindly": ("blind",),
    **dict.fromkeys(("private", "privately", "priv", "hidden", "whisper", "ephemeral", "gmroll"), HIDDEN_VISIBILITIES),
    **dict.fromkeys(("gm", "dm", "gmonly"), ("blind", "secret")),
}
# The grammar's own words, and the usual things to roll. After `secret` or `blind`, they do not make a name of it.
_ROLL_WORDS = (
    rf"{ABILITY_PATTERN}"
    r"|dc|difficulty|target|bonus|score|rule|needs|show|public|secret|blind|with|weapon|modifier|vs|versus"
    r"|against|adv|advantage|dis|disadv|disadvantage|tool|novice|skilled|expert|carry|save|[ad]?ac"
    r"|abysmal|terrible|poor|average|fair|good|great|d"
    r"|roll|check|test|attack|damage|initiative|morale|reaction|listen|perception|search|stealth"
)
_ANY_SHOW = re.compile(r"public|secret|blind|show", re.I)
_SHOW_OPTION = re.compile(r"(?<![^\s,#])show ?[:=] ?[\"'“‘]?(?P<word>public|secret|blind)\b[\"'”’]?", re.I)
_SHOW_WORD = re.compile(
    r"(?<![^\s,])(?:(?P<show>show )|in (?=secret))?(?P<word>(?<=show )public|blind|secret)(?![^\s,;])"
    rf"(?(show)|(?!\s+(?!(?:{_ROLL_WORDS})(?![a-z]))[^\W\d]))",  # not `secret passage`
    re.I,
)
_OTHER_SHOW = re.compile(r"(?<![^\s,#])show ?[:=] ?(\S*)", re.I)
_PHRASE = re.compile(
    r"\b(?:(?:(?:for|to) (?:the )?)?[gd]m(?:['’]?s eyes)?(?: only)?|(?:don['’]?t|do not) show|(?:only|just) (?:for )?me"
    r"|not public)(?![^\s#,;])"
)
_WORD = re.compile(rf"{_PHRASE.pattern}|[^\s#,;]+(?:;(?=[^\W\d])[^\s#,;]+)?")
_JUST_A_ROLL = re.compile(r"(?:roll|check|test)\W*")  # as in `# secret roll`
_DOORS = re.compile(r"\s+doors?\b", re.I)
_AROUND_LETTERS = re.compile(r"(?:(?<![^\s#])[a-z]{3,5}[:=;])?[^\w\s#]*+([a-z]++)[^\w\s#;]*+$")
_LONGEST_READ = 600  # anything longer is refused for its length


class _Doubt(NamedTuple):
    start: int
    end: int
    meanings: tuple[Visibility, ...]
    could_be_a_word: bool


def take_show(typed: str, picked: Visibility | None = None) -> tuple[str, Visibility | None]:
    """The rest of the text, and who sees the roll. Left in, `1d20 blind` would be an open roll with a label."""
    if len(typed) > _LONGEST_READ or not _ANY_SHOW.search(normalize_preserving_offsets(typed)):
        return typed, picked
    while found := _SHOW_OPTION.search(text := normalize_preserving_offsets(typed)) or _SHOW_WORD.search(
        text[: get_label_offset(text)]
    ):
        picked = merge_option_values(describe_request_field("show"), cast(Visibility, found["word"].lower()), picked)
        typed = f"{typed[: found.start()]} {typed[found.end() :]}".strip()
    found = _OTHER_SHOW.search(text)
    is_prose = found and found.start() > get_label_offset(text) and " " in found[0] and not _meanings(found[1].lower())
    if found and not is_prose:
        rest = f"{typed[: found.start()]} {typed[found.end() :]}"
        meant = (
            ("public",)
            if is_within_one_edit(found[1].lower(), "public")
            else _meanings(found[1].lower()) or HIDDEN_VISIBILITIES
        )
        raise Refusal(
            t"`show` is public, secret or blind, not {quote_input(found[1])}.",
            suggestions=[with_show(rest, show) for show in meant],
        )
    return typed, picked


def with_show(typed: str, show: Visibility | None) -> str:
    """The text with who sees it put back, before any label."""
    if not show:
        return typed
    cut = get_label_offset(typed)
    return collapse_whitespace(f"{typed[:cut]} {'show:public' if show == 'public' else show} {typed[cut:]}")


def require_no_hiding(typed: str, show: Visibility | None, *, label_only: bool = False) -> None:
    """For text in which an unknown word would pass for a label or a name. A `show` that was given settles it."""
    if not show and (refusal := hiding_in(typed, label_only=label_only)):
        raise refusal


def hiding_in(typed: str, *, label_only: bool = False) -> Refusal | None:
    """The question to ask, if a word before the `#`, or the label's last, may have been meant to hide the roll."""
    text = normalize_preserving_offsets(typed[:_LONGEST_READ]).lower()
    doubt = next(_doubts(text, label_only), None)
    if not doubt:
        return None
    rest = f"{typed[: doubt.start]} {typed[doubt.end :]}".rstrip(" ,#")
    readings = [with_show(rest, show) for show in doubt.meanings]
    if doubt.could_be_a_word:
        readings.append(with_show(typed, "public"))
    word = quote_input(typed[doubt.start : doubt.end])
    way_out = "" if ":" in word else " If it is only a word, add show:public."
    return Refusal(t"Was {word} meant to hide this?{way_out}", suggestions=readings)


def _doubts(text: str, label_only: bool) -> Iterator[_Doubt]:
    cut = get_label_offset(text)
    words = list(_WORD.finditer(text, cut if label_only else 0))
    certain = {found.end() for found in _SHOW_WORD.finditer(text, 0, cut)}
    for at, word in enumerate(words):
        after = text[word.end() :].lstrip(" ,")
        is_last = not any(map(str.isalnum, after.partition(";")[0]))
        in_label = word.start() > cut
        stands_out = is_last or word[0][-1] in "):" or _JUST_A_ROLL.fullmatch(after)
        if (in_label and not stands_out) or _DOORS.match(text, word.end()) or _SHOW_OPTION.match(text, word.start()):
            continue
        if word.end() in certain:
            continue  # it is no guess: `take_show` reads it
        before = words[at - 1] if at else None
        if doubt := (before and _split_word(before, word)) or _in_word(word):
            starts_a_name = not in_label and word[0].isalpha() and after[:1].isalpha()  # as in `bind wounds`
            yield doubt._replace(could_be_a_word=starts_a_name or (in_label and doubt.could_be_a_word))


def _in_word(word: re.Match[str]) -> _Doubt | None:
    """`secrte`, `(blind)`, `shwo:secret`, `s3cret`, or one that has lost its space, as in `listenblind`."""
    if len(word[0]) > 60:
        return None
    if _PHRASE.fullmatch(word[0]):
        return _Doubt(*word.span(), ("blind", "secret"), True)
    last = _AROUND_LETTERS.search(word[0])
    if last and (meanings := _meanings(last[1])):
        is_a_slip = any(last[1] != show and is_keyboard_typo(last[1], show) for show in HIDDEN_VISIBILITIES)
        return _Doubt(word.start() + last.start(), word.end(), meanings, word[0].isalpha() and not is_a_slip)
    for show in HIDDEN_VISIBILITIES:
        if is_within_one_edit(word[0], show) and word[0] != f"{show}s":
            return _Doubt(*word.span(), (show,), False)
        if word[0].endswith(show):
            return _Doubt(word.end() - len(show), word.end(), (show,), False)
        if word[0].startswith(show) and not word[0][len(show)].isalpha():
            return _Doubt(word.start(), word.start() + len(show), (show,), False)
    return None


def _split_word(before: re.Match[str], word: re.Match[str]) -> _Doubt | None:
    """`sec ret`."""
    meanings = tuple(show for show in HIDDEN_VISIBILITIES if is_keyboard_typo(before[0] + word[0], show))
    return _Doubt(before.start(), word.end(), meanings, False) if meanings else None


@lru_cache(maxsize=512)  # every labelled roll asks
def _meanings(word: str) -> tuple[Visibility, ...]:
    for show in HIDDEN_VISIBILITIES:
        if is_within_one_edit(word, show) and word != f"{show}s":
            return (show,)
    for other, meanings in _OTHER_WORDS.items():
        if word == other or (len(other) > 5 and is_keyboard_typo(word, other)):
            return meanings
    return ()
