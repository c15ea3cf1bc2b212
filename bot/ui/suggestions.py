"""Render a refusal with suggested corrections, and its replacement after one is chosen."""

from collections.abc import Sequence

from bot.ui.actions import Action, ComponentEvent
from bot.ui.layout import join_lines, truncate_utf16
from bot.ui.markdown import Markdown, format_code
from bot.ui.reply import Button, Reply, render_error
from engine.errors import Refusal
from engine.text.normalization import collapse_whitespace

_MAX_BUTTON_LABEL_LENGTH = 80
_MAX_SUGGESTION_LENGTH = 600


def render_refusal_with_suggestions(refusal: Refusal, suggestions: Sequence[str], draft_id: int | None) -> Reply:
    """Render `refusal` with a button for each of `suggestions`. If `draft_id` is None, list them only as text."""
    reply = render_error(refusal)
    labels = [collapse_whitespace(suggestion) or "(nothing)" for suggestion in suggestions]
    code_spans = [format_code(truncate_utf16(label, _MAX_SUGGESTION_LENGTH)) for label in labels]
    # truncated labels could be identical
    if any(truncate_utf16(label, _MAX_BUTTON_LABEL_LENGTH) != label for label in labels):
        labels = [f"{number}: {label}" for number, label in enumerate(labels, 1)]
        reply.text = join_lines(
            reply.text, *(t"{number}: {code_span}" for number, code_span in enumerate(code_spans, 1))
        )
    elif not all(code_span.source in reply.text.source for code_span in code_spans):
        reply.text = join_lines(reply.text, t"{'Tap' if draft_id else 'Try'} {Markdown(t' or ').join(code_spans)}.")
    if draft_id:
        reply.buttons = [
            Button(truncate_utf16(label, _MAX_BUTTON_LABEL_LENGTH), ComponentEvent(Action.READING, draft_id, index))
            for index, label in enumerate(labels)
        ]
    return reply


def render_chosen_suggestion(suggestion: str) -> Reply:
    """Replace the refusal with a confirmation of the chosen `suggestion`."""
    return Reply(
        Markdown(t"Read as {format_code(truncate_utf16(suggestion, _MAX_SUGGESTION_LENGTH))}."), replaces_message=True
    )
