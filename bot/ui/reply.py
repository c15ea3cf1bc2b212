"""Library-independent descriptions of a command's response: text, components, files and modals."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal, NamedTuple

from bot.ui.actions import Action, ComponentEvent
from bot.ui.layout import paginate_blocks
from bot.ui.markdown import HIDDEN_EMOJI, WARNING_EMOJI, Markdown, OptionalMarkup, format_error
from engine.errors import ReportableError

MAX_CHOICE_COUNT = 25
MAX_BUTTON_COUNT = 12


class AccentColour(IntEnum):
    """The colour of a card's border."""

    DEFAULT = 0x8C7AE6
    SUCCESS = 0x3BA55C
    FAILURE = 0xED4245
    HIDDEN = 0x747F8D


class Button(NamedTuple):
    """A button, and the event that a click on it sends."""

    label: str
    event: ComponentEvent
    style: Literal["primary", "secondary", "success", "danger"] = "secondary"


class Menu(NamedTuple):
    """A select menu, and the event that a selection sends."""

    placeholder: str
    event: ComponentEvent
    choices: dict[str, str]  # labels, by value


class Chart(NamedTuple):
    """A PNG image with its alt text."""

    png: bytes
    alt_text: str


class ChartReport(NamedTuple):
    """The text of a report, with an optional chart."""

    text: Markdown
    chart: Chart | None


class Attachment(NamedTuple):
    """A file to send with a reply."""

    name: str
    data: bytes


class Modal(NamedTuple):
    """A dialog with one text input and an optional second. Drafts store the fields by position: never reorder them."""

    title: str
    action: Action
    draft_id: int
    label: str
    text: str = ""
    placeholder: str = ""
    second_label: str = ""
    second_text: str = ""


@dataclass(slots=True)
class Reply:
    """One response message, with its components, files and follow-up messages."""

    text: Markdown
    private: bool = False
    accent_colour: AccentColour | None = None  # None: a plain message instead of a card, unless the text is too long
    buttons: Sequence[Button] = ()
    menus: Sequence[Menu] = ()
    rows: Sequence[Sequence[Button] | Menu] = ()  # a custom layout, which overrides `buttons` and `menus`
    chart: Chart | None = None
    attachment: Attachment | None = None
    pings: Sequence[int] = ()  # the ids of the only members who are notified
    replaces_message: bool = False  # True: edit the message whose component was used
    follow_ups: Sequence[Reply] = ()


def render_undo_buttons(action_id: int | None) -> list[Button]:
    """Return a list with the Undo button for `action_id`, or an empty list if `action_id` is None."""
    return [Button("Undo", ComponentEvent(Action.UNDO, action_id))] if action_id else []


def render_error(error: ReportableError) -> Reply:
    """Return the private error reply for `error`."""
    return Reply(Markdown(t"{WARNING_EMOJI} {format_error(error)}"), private=True)


def render_private_pages(blocks: Sequence[OptionalMarkup], accent_colour: AccentColour | None = None) -> Reply:
    """Paginate `blocks` into private replies. Return the first page, with the other pages as its follow-ups."""
    first_page, *other_pages = (
        Reply(page, private=True, accent_colour=accent_colour) for page in paginate_blocks(blocks)
    )
    first_page.follow_ups = other_pages
    return first_page


def wrap_as_follow_up(reply: Reply) -> Reply:
    """Return a private notice that has `reply` as its follow-up, so that the command's options stay hidden.

    Anyone can click the header of a public response to read the options. A follow-up has no such header.
    """
    return Reply(
        Markdown(t"{HIDDEN_EMOJI} What you typed stays private. The table sees only the next message."),
        private=True,
        follow_ups=[reply],
    )
