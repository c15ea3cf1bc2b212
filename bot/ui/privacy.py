"""Render the replies to `/forget`."""

from bot.services.privacy import UserDataSummary
from bot.ui.actions import Action, ComponentEvent
from bot.ui.layout import join_lines, join_names
from bot.ui.markdown import Markdown
from bot.ui.reply import Button, Reply
from engine.text.normalization import format_count

DELETED_MESSAGE = Markdown(t"Your data is deleted.")
NOT_DELETED_MESSAGE = Markdown(t"Nothing was deleted.")


def render_deletion_prompt(user_data: UserDataSummary, *, has_changed: bool = False) -> Reply:
    """Summarize `user_data` privately, with buttons to delete or keep it.

    If `has_changed`, the reply replaces an earlier prompt whose summary is out of date.
    """
    names = join_names(user_data.character_names_by_id.values(), 2600)
    borrowed_names = join_names(user_data.borrowed_characters.values())
    text = join_lines(
        t"Nothing was deleted, because this has changed since you asked." if has_changed else None,
        t"**What I keep about you {'in this server' if user_data.server else 'in every server'}**",
        t"{format_count(len(user_data.character_names_by_id), 'character')}{names and t': {names}'}",
        t"{format_count(user_data.roll_count, 'roll')}",
        borrowed_names and t"Players get back the characters that you made NPCs, as they now stand: {borrowed_names}",
        t"Deleting erases the characters and your secret rolls for good. Your other rolls stay in the log "
        t"without your name or labels. Messages already posted stay in Discord.",
        t"-# `/sheet export` saves a character first."
        + (t" In a DM, this covers every server." if user_data.server else t""),
    )
    delete_button = Button(
        "Delete my data", ComponentEvent(Action.FORGET, user_data.server or 0, user_data.fingerprint), "danger"
    )
    return Reply(
        text,
        private=True,
        buttons=[delete_button, Button("Keep it", ComponentEvent(Action.KEEP))],
        replaces_message=has_changed,
    )
