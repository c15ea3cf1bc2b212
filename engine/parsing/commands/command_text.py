"""What every box but that of /roll is first cut into: who sees the roll, the label, and the words that are left."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from engine.errors import AmbiguousInputError, Refusal
from engine.parsing.commands.names import NameProvider
from engine.parsing.commands.visibility import take_show
from engine.rules.request_options import Visibility
from engine.text.normalization import collapse_whitespace, normalize_name, quote_input
from engine.text.quoting import strip_quotes

MAX_INPUT_LENGTH = 300

_OPTION = re.compile(r"\b(?:(?:dc|bonus|score|rule|needs|weapon|modifier|cha|versus):\S+|dc ?-?\d+\b)", re.I)
HELP_IN_A_LABEL = re.compile(
    r"^[-+]\d+\b|(?<!\S)(?:(?:with )?(?:adv|dis|disadv)|with (?:dis)?advantage|[-+]\d+)$", re.I
)
_NUMBERED = re.compile(r"#\d+\b")


class CommandText(NamedTuple):
    """A command's text, split into its body, label and visibility."""

    body: str
    label: str
    visibility: Visibility | None


def split_command_text(
    input_text: str,
    visibility: Visibility | None = None,
    names: NameProvider | None = None,
    forbidden_pattern: re.Pattern[str] | None = None,
) -> CommandText:
    """Split `input_text` into its body, label and visibility. `visibility` is the command's own option.

    One of `names` may contain a `#`, as `Hob #10` does. Raise `Refusal` if an unquoted label contains an option or a
    match for `forbidden_pattern`.
    """
    if len(input_text) > MAX_INPUT_LENGTH:
        raise Refusal(t"That is past the limit of {MAX_INPUT_LENGTH} characters. Shorten the label.")
    input_text, visibility = take_show(input_text.replace("＃", "#"), visibility)
    cut = input_text.find("#")
    if (
        names
        and cut > 0
        and (number := _NUMBERED.match(input_text, cut))
        and _ends_a_name(input_text[: number.end()], names())
    ):
        cut = input_text.find("#", number.end())
    if cut < 0:
        return CommandText(input_text, "", visibility)
    words, label = input_text[:cut], collapse_whitespace(input_text[cut + 1 :])
    if option := _OPTION.search(label) or (forbidden_pattern and forbidden_pattern.search(label)):
        if label[0] not in "\"“'‘" or strip_quotes(label) != label[1:-1]:
            raise _option_in_label(label, option)
        label = label[1:-1]
    return CommandText(words, label, visibility)


def _option_in_label(label: str, option: re.Match[str]) -> Refusal:
    rest = f"{label[: option.start()]} {label[option.end() :]}".strip(" ,")
    return AmbiguousInputError(
        t"All that follows `#` is a label, so {quote_input(option[0])} would not count. "
        t"Put it before the `#`, or put the label in quotes.",
        f"# {label}",
        [f" {option[0]} # {rest}" if rest else f" {option[0]}", f'# "{label}"'],
    )


def _ends_a_name(text: str, names: Iterable[str]) -> bool:
    ending = " " + normalize_name(text).replace('"', " ")
    return any(ending.endswith(f" {normalize_name(name)}") for name in names)
