"""Parse the text of `/delve`: `crypt`, `1 every 3 2in6`, `none` or `show`."""

import re
from collections.abc import Collection

from engine.errors import AmbiguousInputError, Refusal
from engine.gameplay.exploration.delve import WanderingMonsters
from engine.gameplay.exploration.wanderers import list_monsters_for_level
from engine.packs.schema.pack import Pack
from engine.parsing.commands.command_text import MAX_INPUT_LENGTH
from engine.text.normalization import find_closest_match, format_suggestion, normalize_name, quote_input
from engine.text.quoting import strip_quotes

_OPTION_PATTERN = r"(?:every (?:(?P<every>\d{1,3})(?: turns?)?|turn)|(?P<chance>[0-6])[ -]?in[ -]?6)"
_OUTER_OPTION_PATTERNS = re.compile(rf"(?:^|[,; ]+){_OPTION_PATTERN}$"), re.compile(rf"^{_OPTION_PATTERN}[,; ]+")
_LEVEL_PATTERN = re.compile(r"(?:level ?)?([1-9]\d?)")
_USAGE_MESSAGE = t"Name a table, a dungeon level such as `1`, or `none`. `every 3` and `2in6` may follow."


def is_show_request(input_text: str) -> bool:
    """Return whether `input_text` asks to show the current delve."""
    return normalize_name(input_text) == "show"


def parse_wandering_monsters(input_text: str, table_names: Collection[str], pack: Pack) -> WanderingMonsters | None:
    """Parse a table name or dungeon level, with an optional interval and chance. Return None for `none`.

    Raise `Refusal` if the text is invalid, the table is unknown, or the level has no monsters.
    """
    if len(input_text) > MAX_INPUT_LENGTH:
        raise Refusal(t"That is past the limit of {MAX_INPUT_LENGTH} characters.")
    names_by_key = {normalize_name(name): name for name in table_names}
    rest, options = strip_quotes(normalize_name(input_text)), dict[str, int]()
    while rest not in names_by_key and (
        match := _OUTER_OPTION_PATTERNS[0].search(rest) or _OUTER_OPTION_PATTERNS[1].search(rest)
    ):
        option = "chance" if match["chance"] else "every"
        if option in options:
            raise Refusal(t"You gave {'a chance' if match['chance'] else t'`every`'} twice. Give it once.")
        options[option] = int(match[option] or 1)
        rest = rest[: match.start()] + rest[match.end() :]
    interval, chance = options.get("every", pack.delve.check_every), options.get("chance", pack.delve.chance)
    if not interval:
        raise Refusal(t"`every` takes 1 or more turns. For no wandering monsters, write `none`.")
    if rest in names_by_key:
        return WanderingMonsters(names_by_key[rest], None, interval, chance)
    if level_match := _LEVEL_PATTERN.fullmatch(rest):
        list_monsters_for_level(int(level_match[1]), pack)
        return WanderingMonsters(None, int(level_match[1]), interval, chance)
    if rest == "none" and not options:
        return None
    if rest in ("", "none"):
        raise Refusal(t"Say what to check for. {_USAGE_MESSAGE}")
    reason = t"No table {quote_input(rest)}. {format_suggestion(rest, table_names, _USAGE_MESSAGE)}"
    raise AmbiguousInputError(reason, rest, [find_closest_match(rest, table_names)])
