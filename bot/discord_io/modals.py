"""Modals that never lose input: rejected text is stored as a draft, with a button that reopens the modal."""

from collections.abc import Awaitable, Callable
from contextlib import suppress

from bot.discord_io.responder import Responder
from bot.services import drafts
from bot.services.drafts import DraftBody, OutdatedDraftError
from bot.ui.actions import Action, ComponentEvent
from bot.ui.modals import render_modal_error
from bot.ui.reply import Modal, Reply
from engine.errors import ReportableError


async def save_modal_draft(responder: Responder, modal: Modal, metadata: DraftBody) -> Modal:
    """Store `modal` as a draft, and return it with the draft's id.

    `metadata` is what its submit handler needs, such as the id of the character being edited.
    """
    modal = modal._replace(draft_id=responder.caller.interaction)
    await responder.write(lambda ctx: drafts.save_draft(ctx, {"form": modal, "facts": metadata}))
    return modal


async def handle_modal_submission(
    responder: Responder, event: ComponentEvent, submit: Callable[[DraftBody], Awaitable[Reply]]
) -> Reply:
    """Return `submit(metadata)` for the modal that `event` submits, and delete its draft.

    If `submit` fails, store the submitted text as a new draft, and return the error with a button that reopens it.
    """
    modal, metadata = await load_modal_draft(responder, event.record_id)
    try:
        reply = await submit(metadata)
    except ReportableError as error:
        updated_metadata = error.updated_fields if isinstance(error, OutdatedDraftError) else {}
        submitted_modal = modal._replace(text=event.value, second_text=event.second_value)
        retry_modal = await save_modal_draft(responder, submitted_modal, metadata | updated_metadata)
        return render_modal_error(error, retry_modal.draft_id)
    with suppress(ReportableError):  # the submission is committed, even if its draft cannot be deleted
        await responder.write(lambda ctx: drafts.discard_draft(ctx, event.record_id))
    return reply


async def load_modal_draft(responder: Responder, draft_id: int) -> tuple[Modal, DraftBody]:
    """Return the modal and the metadata in the draft `draft_id`. Raise `Refusal` if the caller has no such draft."""
    body = await responder.read(lambda ctx: drafts.load_draft(ctx, draft_id))
    title, action, *other_fields = body["form"]
    return Modal(title, Action(action), *other_fields), body["facts"]
