"""Drafts: stored state that waits for a member's next click or modal submission."""

from collections.abc import Mapping
from typing import Any

from bot.services.context import Context
from bot.storage.queries import drafts
from engine.errors import Refusal
from engine.messages import MessageSource

DraftBody = dict[str, Any]


class OutdatedDraftError(Refusal):
    """The data that a draft was based on has changed. A retry should use `updated_fields`."""

    def __init__(self, message: MessageSource, updated_fields: DraftBody) -> None:
        super().__init__(message)
        self.updated_fields = updated_fields


def save_draft(ctx: Context, body: Mapping[str, object]) -> int:
    """Store `body` as the caller's draft under this interaction's id, and return that. A second save is ignored."""
    return drafts.insert_draft(ctx.db, ctx.server, ctx.user, ctx.caller.interaction, body)


def load_draft(ctx: Context, draft_id: int) -> DraftBody:
    """Return the body of the caller's draft `draft_id`. Raise `Refusal` if it no longer exists."""
    return drafts.load_draft(ctx.db, ctx.server, ctx.user, draft_id)


def require_draft(ctx: Context, draft_id: int) -> None:
    """Raise `Refusal` unless the caller has the draft `draft_id`."""
    drafts.require_draft(ctx.db, ctx.server, ctx.user, draft_id)


def claim_draft(ctx: Context, draft_id: int) -> DraftBody:
    """Return the body of the caller's draft `draft_id`, as `load_draft` does, and delete it so that it is used once."""
    body = load_draft(ctx, draft_id)
    discard_draft(ctx, draft_id)
    return body


def discard_draft(ctx: Context, draft_id: int) -> None:
    """Delete the caller's draft `draft_id`."""
    drafts.delete_draft(ctx.db, ctx.server, ctx.user, draft_id)
