"""Store a rejected command until the user clicks one of its suggested corrections."""

from typing import Any, NamedTuple

from bot.services import character_lookup, drafts
from bot.services.context import NO_CHARACTER_ID, Context


class PendingCommand(NamedTuple):
    """A rejected command, with the suggested corrections to one option. Drafts store these fields by name."""

    command: str
    options: dict[str, Any]
    option: str  # The option whose value a suggestion replaces.
    readings: list[str]
    playing: int | None = None  # the character that the member played when they asked


def save_pending_command(ctx: Context, pending_command: PendingCommand) -> None:
    """Store `pending_command` as a draft, with the id of the character that the caller now plays."""
    character = character_lookup.find_last_played_character(ctx)
    drafts.save_draft(ctx, pending_command._replace(playing=character.id if character else NO_CHARACTER_ID)._asdict())


def claim_pending_command(ctx: Context, draft_id: int) -> PendingCommand:
    """Return the command in the draft `draft_id` and delete the draft, so that it runs only once."""
    return PendingCommand(**drafts.claim_draft(ctx, draft_id))
