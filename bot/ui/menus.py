"""A private menu with pages, for more choices than one of Discord's menus holds."""

from itertools import islice

from bot.ui.actions import Action, ComponentEvent
from bot.ui.markdown import Markdown
from bot.ui.reply import MAX_CHOICE_COUNT, Button, Menu, Reply


def slice_menu(menu: Menu, page_index: int) -> Menu:
    """Return `menu` with only the choices on the page at `page_index`."""
    start = page_index * MAX_CHOICE_COUNT
    return menu._replace(choices=dict(islice(menu.choices.items(), start, start + MAX_CHOICE_COUNT)))


def render_more_button(draft_id: int) -> Button:
    """Return the button that opens the second page of the menu stored in `draft_id`."""
    return Button("More choices", ComponentEvent(Action.MENU_OPEN, draft_id, 1))


def render_menu_page(menu: Menu, draft_id: int, page_index: int) -> Reply:
    """Return a private reply with one page of `menu`, and buttons for the pages on either side."""
    page_count = -(-len(menu.choices) // MAX_CHOICE_COUNT)
    buttons = [
        Button(label, ComponentEvent(Action.MENU_PAGE, draft_id, index))
        for label, index in (("Previous", page_index - 1), ("Next", page_index + 1))
        if 0 <= index < page_count
    ]
    text = Markdown(t"{menu.placeholder} Page {page_index + 1} of {page_count}.")
    return Reply(text, private=True, menus=[slice_menu(menu, page_index)], buttons=buttons)
