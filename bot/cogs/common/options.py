"""The options that several commands share: their descriptions, choices and autocomplete."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from inspect import signature
from typing import Annotated, Any

from discord import app_commands
from discord.app_commands import Choice, Range

from bot.discord_io.autocomplete import autocomplete_handler
from bot.services import character_lookup
from bot.services.character_lookup import CharacterSummary
from bot.services.context import Context
from bot.services.parties import membership
from engine.abilities import ABILITIES, MAX_SCORE, MIN_SCORE
from engine.errors import Refusal
from engine.gameplay.characters.stats import list_stat_names
from engine.rules import ladder
from engine.rules.mechanics import CHECK_RULES, Mechanic
from engine.rules.request_options import MAX_BONUS
from engine.text.normalization import normalize_name

Score = Annotated[int, Range[int, MIN_SCORE, MAX_SCORE]]
Bonus = Annotated[int, Range[int, -MAX_BONUS, MAX_BONUS]]

_DEFAULT_DESCRIPTIONS = {
    "stat": "An ability, skill or save, or the whole phrase: str dc 2 +1 # force the door",
    "dc": "How hard: 2, -1, a word such as good, STR 17, or target 23",
    "bonus": "A bonus, or a penalty if negative",
    "character": "Which character, if not the one you play here",
    "rule": "Use this rule instead of the table's",
    "scope": "server (the default), this channel, or a thread's parent channel or forum",
    "show": "public; secret: only you; blind: only a GM",
}


def build_rule_choices(rules: dict[str, Mechanic]) -> list[Choice[str]]:
    """Return one choice per rule in `rules`, labelled with its name and summary."""
    return [Choice(name=f"{name}: {mechanic.summary}", value=name) for name, mechanic in rules.items()]


def filter_names(query: str, names: Iterable[str]) -> list[str]:
    """Return the distinct `names` that start with `query`, then those that contain it, compared after normalization."""
    normalized_query = normalize_name(query)
    matches = [
        (not normalized_name.startswith(normalized_query), name)
        for name in dict.fromkeys(names)
        if normalized_query in (normalized_name := normalize_name(name))
    ]
    return [name for _, name in sorted(matches, key=lambda pair: pair[0])]


def filter_character_names(query: str, candidates: Sequence[CharacterSummary]) -> list[str]:
    """Return the disambiguated names of the `candidates` that match `query`."""
    return filter_names(query, character_lookup.list_distinct_names(candidates))


@autocomplete_handler
def suggest_usable_characters(ctx: Context, query: str, _options: Any) -> list[str]:
    """Return the names that match `query` among the characters that the user may act as."""
    return filter_character_names(query, character_lookup.list_usable_characters(ctx))


@autocomplete_handler
def suggest_readable_characters(ctx: Context, query: str, _options: Any) -> list[str]:
    """Return the names that match `query` among the characters whose sheets the user may read."""
    return filter_character_names(query, character_lookup.list_readable_characters(ctx))


@autocomplete_handler
def suggest_character_stats(ctx: Context, query: str, options: Any) -> list[str]:
    """Return the abilities, and the stats of the acting character if there is one, that match `query`."""
    names: list[str] = [*ABILITIES]
    with suppress(Refusal):
        names += list_stat_names(character_lookup.get_acting_character(ctx, options.character).sheet, ctx.pack)
    return filter_names(query, names)


@autocomplete_handler
def suggest_party_stats(ctx: Context, query: str, _options: Any) -> list[str]:
    """Return the abilities and the party's stats that match `query`."""
    return filter_names(query, [*ABILITIES, *membership.list_party_stat_names(ctx)])


@autocomplete_handler
def _suggest_difficulties(_ctx: Context, query: str, _options: Any) -> list[str]:
    """Suggest the DCs from -1 to 3 and the ladder's adjectives that match `query`."""
    ladder_words = [word.lower() for word in ladder.ADJECTIVES.values()]
    return filter_names(query, [*"0123", "-1", *ladder_words])


_AUTOCOMPLETE_BY_OPTION = {
    "stat": suggest_character_stats,
    "dc": _suggest_difficulties,
    "character": suggest_usable_characters,
}


def describe_options[F: Callable[..., Any]](**descriptions: str) -> Callable[[F], F]:
    """Return a decorator that describes each option from `descriptions`, or else from `_DEFAULT_DESCRIPTIONS`.

    Shared options also get their autocomplete or choices. All are matched by parameter name.
    """

    def decorate(callback: F) -> F:
        option_names = list(signature(callback).parameters)[2:]
        app_commands.describe(**{name: descriptions.get(name) or _DEFAULT_DESCRIPTIONS[name] for name in option_names})(
            callback
        )
        app_commands.autocomplete(
            **{name: _AUTOCOMPLETE_BY_OPTION[name] for name in option_names if name in _AUTOCOMPLETE_BY_OPTION}
        )(callback)
        if "rule" in option_names:
            app_commands.choices(rule=build_rule_choices(CHECK_RULES))(callback)
        return callback

    return decorate


def allow_all_contexts[F: Callable[..., Any]](command: F) -> F:
    """Make `command` available in DMs too, and wherever a user who has installed the app is."""
    app_commands.allowed_installs(guilds=True, users=True)(command)
    return app_commands.allowed_contexts(guilds=True, dms=True, private_channels=True)(command)
