"""The access policies that several cogs share."""

from contextlib import suppress

from bot.discord_io.permissions import AccessPolicy, HandlerRequest, limit_by_record
from bot.services import character_lookup, drafts
from bot.services.context import Context
from engine.errors import AmbiguousInputError


def _require_named_owner(ctx: Context, request: HandlerRequest) -> None:
    """Raise `Refusal` if a player's `character` option names a character that they may read but not change."""
    if (name := request.options.get("character")) and ctx.caller.location and not ctx.is_gm:
        with suppress(AmbiguousInputError):  # the name may be a foe's, so the handler explains it
            character_lookup.get_editable_character(ctx, name)


def _require_named_reader(ctx: Context, request: HandlerRequest) -> None:
    """Raise `Refusal` if the `character` option is given and names no character that the caller may read."""
    if name := request.options.get("character"):
        character_lookup.get_readable_character(ctx, name)


def _require_draft_author(ctx: Context, draft_id: int) -> None:
    """In a server, raise `Refusal` unless the caller has the draft `draft_id`."""
    if ctx.caller.location:  # elsewhere nothing is stored, and offers are held under their author's id
        drafts.require_draft(ctx, draft_id)


OWNER = AccessPolicy(_require_named_owner)
"""For a command: the player of the character in its `character` option, or a GM."""

READER = AccessPolicy(_require_named_reader)
"""For a command: the party of the character in its `character` option, or a GM."""

RECORD_OWNER = limit_by_record(character_lookup.get_usable_character)
"""For a component whose record is a character: its player, or a GM."""

DRAFT_AUTHOR = limit_by_record(_require_draft_author)
"""For a component whose record is a draft: the member who began it."""
