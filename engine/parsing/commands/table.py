"""Reads /table roll, such as `reaction cha +1 blind # the goblins`."""

from collections.abc import Collection

from engine.abilities import ABILITIES_BY_NAME
from engine.errors import MOVE_TO_LABEL, AmbiguousInputError, Refusal
from engine.parsing.commands.command_text import HELP_IN_A_LABEL, split_command_text
from engine.parsing.commands.visibility import require_no_hiding
from engine.rules.request_options import HIDDEN_VISIBILITIES, Visibility, merge_option_values
from engine.rules.requests import TableRequest, describe_request_field
from engine.text.lexer import Tokens
from engine.text.normalization import find_closest_match, format_suggestion, normalize_name, quote_input
from engine.text.quoting import strip_quotes
from engine.text.typos import is_keyboard_typo

_MOST_ADJUSTMENT = 99


def parse_table_roll(
    input_text: str,
    names: Collection[str],
    *,
    modifier: int | None = None,
    cha: int | None = None,
    visibility: Visibility | None = None,
) -> TableRequest:
    """Parse the text and options of `/table roll`.

    A table name may contain anything, so the longest of `names` that leaves a parseable remainder is used.
    """
    unread = None
    for name, after in _fitting(input_text, names):
        rest, label, shown = split_command_text(after, visibility, forbidden_pattern=HELP_IN_A_LABEL)
        tokens = Tokens(normalize_name(rest).replace("+cha", " cha", 1))
        typed_modifier = _take_modifier(tokens)
        wants_cha = tokens.skip("cha")
        typed_cha = tokens.take_number() if wants_cha else None
        typed_modifier = _take_modifier(tokens) if typed_modifier is None else typed_modifier
        if tokens.next.kind == "end" and max(typed_cha or 0, abs(typed_modifier or 0)) <= _MOST_ADJUSTMENT:
            if label:
                require_no_hiding(input_text, shown, label_only=True)
            modifier = merge_option_values(describe_request_field("modifier"), typed_modifier, modifier)
            return TableRequest(
                name,
                modifier or 0,
                wants_cha,
                merge_option_values(describe_request_field("cha"), typed_cha, cha),
                shown,
                label,
            )
        if not unread and not after[:1].isalnum():
            unread = name, tokens.rest or tokens.text
    raise _refusal(input_text, names, unread)


def build_unknown_table_error(query: str, names: Collection[str]) -> Refusal:
    """Return the error for the unknown table `query`, suggesting the closest of `names`."""
    reason = t"No table {quote_input(query)}. {format_suggestion(query, names, t'`/table show` lists them.')}"
    return AmbiguousInputError(reason, query, [find_closest_match(query, names)])


def _fitting(typed: str, names: Collection[str]) -> list[tuple[str, str]]:
    """Each name that the text starts with, folded and longest first, and the text after it."""
    pieces = typed.replace("＃", "#").split("#")
    starts: dict[int, tuple[str, str]] = {}  # by how many `#` the name holds: its label begins at the next
    fitting = []
    for name in map(normalize_name, names):
        hashes = name.count("#")
        if hashes not in starts:
            text = normalize_name("#".join(pieces[: hashes + 1]))
            starts[hashes] = text, strip_quotes(text)
        if start := next((text for text in starts[hashes] if text.startswith(name)), None):
            fitting.append((name, "#".join([start.removeprefix(name), *pieces[hashes + 1 :]])))
    return sorted(fitting, key=lambda pair: len(pair[0]), reverse=True)


def _take_modifier(tokens: Tokens) -> int | None:
    start = tokens.index
    if tokens.next.kind != "signed" and not tokens.skip("modifier", "mod", "bonus"):
        return None
    modifier = tokens.take_number(signed=True)
    if modifier is None:
        tokens.seek_to(start)
    return modifier


def _refusal(typed: str, names: Collection[str], unread: tuple[str, str] | None) -> Refusal:
    """`unread` is a name that fitted, and what could not be read after it."""
    likely = _likely_name(Tokens(strip_quotes(normalize_name(typed.partition("#")[0]))))
    if not unread:
        return build_unknown_table_error(likely, names)
    name, rest = unread
    if rest.isdecimal():
        return AmbiguousInputError(
            t"A table takes a modifier with its sign, not a score.", rest, [f"+{rest}", f"cha {rest}", ""]
        )
    if (meant := find_closest_match(likely, names)) and len(meant) > len(name):
        return build_unknown_table_error(likely, names)
    reason = (
        t"I don't know what {quote_input(rest)} does here. A modifier, `cha` or a label after `#` may follow the name."
    )
    if ABILITIES_BY_NAME.get(rest) == "cha" or is_keyboard_typo(rest, "cha"):
        return AmbiguousInputError(reason, rest, ["cha"])
    return AmbiguousInputError(reason, rest, [MOVE_TO_LABEL] if rest[0].isalpha() else [])


def _likely_name(tokens: Tokens) -> str:
    """The text up to the first thing that looks like an adjustment."""
    for token in tokens.all[1:]:
        hides = token.text in HIDDEN_VISIBILITIES and token.end == len(tokens.text)
        if token.kind == "signed" or token.text in ("cha", "show", "modifier") or hides:
            return tokens.text[: token.start].rstrip()
    return tokens.text
