"""Render the reply to a modal whose text was rejected."""

from bot.ui.actions import Action, ComponentEvent
from bot.ui.reply import Button, Reply, render_error
from engine.errors import ReportableError


def render_modal_error(error: ReportableError, draft_id: int) -> Reply:
    """Render `error` with a button that reopens the modal saved as `draft_id`."""
    reply = render_error(error)
    reply.text += t"\nNothing was saved. I have kept your text."
    reply.buttons = [Button("Fix it", ComponentEvent(Action.REOPEN_FORM, draft_id), "primary")]
    return reply
