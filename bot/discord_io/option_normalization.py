"""Normalize a command's options before its handler runs, in the same way for every command.

On a phone, all input tends to end up in the first text option. A `character:` or a member typed there is therefore
moved to its own option, if the command has one. Every other mention is replaced by a name.
"""

import re
from typing import Any

from bot.discord_io.mentions import find_member, replace_mentions
from bot.discord_io.responder import Responder
from bot.services import character_lookup
from engine.errors import Refusal
from engine.parsing.commands.members import extract_mentions, extract_who_option
from engine.parsing.commands.names import extract_character_option, find_character_option
from engine.text.normalization import normalize_name

CommandOptions = dict[str, Any]

_NEEDS_NORMALIZATION_PATTERN = re.compile(r"[<:=/]")


def find_first_text_option(options: CommandOptions) -> str | None:
    """Return the name of the first option in `options` whose value is a string, or None."""
    return next((name for name, value in options.items() if isinstance(value, str)), None)


async def normalize_options(responder: Responder, command_name: str, options: CommandOptions) -> CommandOptions:
    """Return `options` with misplaced values moved to their own options, and mentions replaced by names.

    Raise `Refusal` if a moved value conflicts with its option, or a mentioned opponent cannot be found.
    """
    if not any(isinstance(value, str) and _NEEDS_NORMALIZATION_PATTERN.search(value) for value in options.values()):
        return options
    options, option_name = dict(options), find_first_text_option(options)
    assert option_name
    # Strip the command and option name from a command that was pasted from a message or the docs.
    options[option_name] = re.sub(rf"(?i)^(?:/{command_name} +)?(?:{option_name}: *)?(?=\S)", "", options[option_name])
    if option_name != "who" and "who" in options:
        _move_participants(options, option_name)
    if "opponent" in options:
        await _move_opponent(responder, options, option_name)
    for name, value in options.items():
        if isinstance(value, str) and "<" in value and name != "who":  # `who` pings, so it needs the ids
            options[name] = await replace_mentions(responder.interaction, value)
    if option_name != "character" and "character" in options and find_character_option(options[option_name]):
        await _move_character_name(responder, options, option_name)
    return options


def _move_participants(options: CommandOptions, option_name: str) -> None:
    """Move the mentions and any `who:` text from `options[option_name]` to the end of `options["who"]`."""
    options[option_name], member_ids = extract_mentions(options[option_name])
    options[option_name], names = extract_who_option(options[option_name])
    if member_ids or names:
        options["who"] = ", ".join(
            filter(None, [options["who"], names, *(f"<@{member_id}>" for member_id in member_ids)])
        )


async def _move_opponent(responder: Responder, options: CommandOptions, option_name: str) -> None:
    """Move a mention in `options[option_name]` to `opponent`. Raise `Refusal` if it conflicts or is unknown."""
    options[option_name], member_ids = extract_mentions(options[option_name])
    if not member_ids:
        return
    if len(member_ids) > 1 or (options["opponent"] and options["opponent"].id != member_ids[0]):
        raise Refusal(t"A contest has one other side. Mention one member.")
    options["opponent"] = await find_member(responder.interaction, member_ids[0])
    if not options["opponent"]:
        raise Refusal(t"I could not find that member here. Pick them in the `opponent` option.")


async def _move_character_name(responder: Responder, options: CommandOptions, option_name: str) -> None:
    """Move a `character:` name in `options[option_name]` to that option. Raise `Refusal` if they conflict."""
    text = options[option_name]
    options[option_name], name = await responder.read(
        lambda ctx: extract_character_option(text, character_lookup.make_name_loader(ctx))
    )
    if name and options["character"] and normalize_name(name) != normalize_name(options["character"]):
        raise Refusal(t"You gave `character` twice, as {name} and as {options['character']}. Give it once.")
    options["character"] = name or options["character"]
