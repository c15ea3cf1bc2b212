"""Turn a function that lists suggestions into an autocomplete callback."""

from collections.abc import Callable, Coroutine
from typing import Any

from discord import app_commands

from bot.discord_io.responder import Interaction, build_caller
from bot.services.context import Context
from bot.ui.layout import truncate_utf16
from bot.ui.reply import MAX_CHOICE_COUNT
from engine.errors import ReportableError
from engine.text.normalization import get_utf16_length

type AutocompleteCallback = Callable[[Interaction, str], Coroutine[Any, Any, list[app_commands.Choice[str]]]]


def autocomplete_handler(list_suggestions: Callable[[Context, str, Any], list[str]]) -> AutocompleteCallback:
    """Return an autocomplete callback for `list_suggestions`.

    `list_suggestions` receives the context, the text typed so far, and the command's other options. The callback offers
    at most `MAX_CHOICE_COUNT` choices, drops overlong ones, and offers none after an error.
    """

    async def autocomplete_option(interaction: Interaction, query: str) -> list[app_commands.Choice[str]]:
        options = interaction.namespace
        try:
            suggestions = await interaction.client.jobs.read(
                build_caller(interaction), lambda ctx: list_suggestions(ctx, query, options)
            )
        except ReportableError:
            return []
        # Long values are dropped, since a truncated one would replace the user's input.
        choices = [
            app_commands.Choice(name=text, value=text)
            for text in suggestions[:MAX_CHOICE_COUNT]
            if 0 < get_utf16_length(text) <= 100
        ]
        if len(suggestions) > MAX_CHOICE_COUNT:
            overflow_label = f"…and {len(suggestions) - MAX_CHOICE_COUNT + 1:,} more: keep typing"
            choices[MAX_CHOICE_COUNT - 1 :] = [
                app_commands.Choice(name=overflow_label, value=truncate_utf16(query, 100) or "…")
            ]
        return choices

    return autocomplete_option
