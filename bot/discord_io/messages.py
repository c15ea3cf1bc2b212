"""Convert replies, modals and uploads to and from discord.py's types.

Embeds are never used, since users with link previews off would not see them. A reply is either plain message content or
a Components V2 container.
"""

import io
from collections.abc import Iterator, Sequence
from typing import Any

import aiohttp
import discord
from discord import ui

from bot.ui.actions import ComponentEvent
from bot.ui.layout import MAX_CONTENT_LENGTH, truncate_utf16
from bot.ui.reply import AccentColour, Button, Menu, Modal, Reply
from engine.documents.uploads import validate_upload_size
from engine.errors import OutageError
from engine.text.normalization import get_utf16_length

_MAX_MODAL_TEXT_LENGTH = 4000
_BUTTONS_PER_ROW = 3  # as many as fit on a phone
_CHART_FILENAME = "chart.png"


def build_send_options(reply: Reply) -> dict[str, Any]:
    """Return the keyword arguments that send `reply` as a new message."""
    options = _build_content_options(reply, as_card=False) | {"suppress_embeds": True}
    if file := _build_file(reply):
        options["file"] = file
    if reply.pings:
        users = [discord.Object(member_id) for member_id in reply.pings]
        options["allowed_mentions"] = discord.AllowedMentions(everyone=False, roles=False, users=users)
    return options


def build_edit_options(reply: Reply, *, is_card: bool = False) -> dict[str, Any]:
    """Return the keyword arguments that replace a message with `reply`.

    `is_card` means that the message uses Components V2, which cannot revert to plain content. Any embed from an earlier
    release is cleared.
    """
    defaults = {"content": None, "embed": None, "view": None, "allowed_mentions": discord.AllowedMentions.none()}
    options = defaults | _build_content_options(reply, as_card=is_card)
    if file := _build_file(reply):
        options["attachments"] = [file]
    return options


def _build_content_options(reply: Reply, *, as_card: bool) -> dict[str, Any]:
    """Return the `content` and `view` options for `reply`: a container if `as_card`, coloured or too long."""
    text = reply.text.source
    if reply.pings:
        text = " ".join(f"<@{member_id}>" for member_id in reply.pings) + f"\n{text}"
    if as_card or reply.accent_colour or get_utf16_length(text) > MAX_CONTENT_LENGTH:
        return {"view": _stop_view(ui.LayoutView(timeout=None).add_item(_build_container(reply, truncate_utf16(text))))}
    if not (reply.buttons or reply.menus or reply.rows):
        return {"content": text}
    view = ui.View(timeout=None)
    for row_index, row in enumerate(_iter_component_rows(reply)):
        for item in row:
            item.row = row_index
            view.add_item(item)
    return {"content": text, "view": _stop_view(view)}


def _build_container(reply: Reply, text: str) -> ui.Container[Any]:
    """Return the Components V2 container with `text` and the colour, chart or file, and components of `reply`."""
    container: ui.Container[Any] = ui.Container(
        ui.TextDisplay(text), accent_colour=(reply.accent_colour or AccentColour.DEFAULT).value
    )
    if reply.chart:
        container.add_item(
            ui.MediaGallery(
                discord.MediaGalleryItem(
                    f"attachment://{_CHART_FILENAME}", description=truncate_utf16(reply.chart.alt_text, 256)
                )
            )
        )
    elif reply.attachment:
        container.add_item(ui.File(f"attachment://{reply.attachment.name}"))
    for row in _iter_component_rows(reply):
        container.add_item(ui.ActionRow(*row))
    return container


def _iter_component_rows(reply: Reply) -> Iterator[list[ui.Item[Any]]]:
    """Yield the discord.py items of each row: `reply.rows` if set, or else its buttons and then its menus."""
    start_indexes = range(0, len(reply.buttons), _BUTTONS_PER_ROW)
    button_rows: list[Sequence[Button] | Menu] = [
        reply.buttons[start : start + _BUTTONS_PER_ROW] for start in start_indexes
    ]
    for row in reply.rows or [*button_rows, *reply.menus]:
        if isinstance(row, Menu):
            options = [
                discord.SelectOption(label=truncate_utf16(text, 100), value=value)
                for value, text in row.choices.items()
            ]
            yield [ui.Select(custom_id=row.event.custom_id, placeholder=row.placeholder, options=options)]
        else:
            yield [
                ui.Button(label=truncate_utf16(label, 80), custom_id=event.custom_id, style=discord.ButtonStyle[style])
                for label, event, style in row
            ]


def _stop_view(view: ui.View | ui.LayoutView | ui.Modal) -> Any:
    """Stop `view`, so that discord.py does not store it, and return it."""
    view.stop()  # `Tenfoot.dispatch` routes its interactions
    return view


def _build_file(reply: Reply) -> discord.File | None:
    """Return the chart of `reply`, or else its attachment, as a `discord.File`. Return None if it has neither."""
    if reply.chart:
        return discord.File(
            io.BytesIO(reply.chart.png), _CHART_FILENAME, description=truncate_utf16(reply.chart.alt_text, 1024)
        )
    return discord.File(io.BytesIO(reply.attachment.data), reply.attachment.name) if reply.attachment else None


def build_discord_modal(modal: Modal) -> Any:
    """Return the discord.py modal for `modal`, with one or two paragraph inputs."""
    discord_modal = ui.Modal(
        title=truncate_utf16(modal.title, 45), custom_id=ComponentEvent(modal.action, modal.draft_id).custom_id
    )
    first_input: ui.TextInput[ui.Modal] = ui.TextInput(
        custom_id="text",
        style=discord.TextStyle.paragraph,
        default=modal.text or None,
        placeholder=modal.placeholder or None,
        max_length=_MAX_MODAL_TEXT_LENGTH,
    )
    discord_modal.add_item(ui.Label(text=modal.label, component=first_input))
    if modal.second_label:
        second_input: ui.TextInput[ui.Modal] = ui.TextInput(
            custom_id="second",
            style=discord.TextStyle.paragraph,
            default=modal.second_text or None,
            required=False,
            max_length=_MAX_MODAL_TEXT_LENGTH,
        )
        discord_modal.add_item(ui.Label(text=modal.second_label, component=second_input))
    return _stop_view(discord_modal)


def parse_component_event(data: Any) -> ComponentEvent | None:
    """Parse the interaction `data` of a button, menu or modal. Return None if its `custom_id` is not recognized."""
    return ComponentEvent.from_custom_id(data["custom_id"], tuple(_iter_input_values(data)))


def _iter_input_values(component: Any) -> Iterator[tuple[str, ...]]:
    """Yield the values of each input in `component`: a text box's text, or whatever was chosen or ticked."""
    if "component" in component:  # a label
        yield from _iter_input_values(component["component"])
    elif "components" in component:
        for child in component["components"]:
            yield from _iter_input_values(child)
    elif "values" in component:
        yield tuple(component["values"])
    elif "custom_id" in component:  # a text display has none
        yield (str(component["value"]),) if component.get("value") else ()


async def download_attachment(attachment: discord.Attachment) -> bytes:
    """Return the content of `attachment`.

    Raise `Refusal` if it is too large, or `OutageError` if the download fails.
    """
    validate_upload_size(attachment.size)
    try:
        return await attachment.read()
    except discord.HTTPException, aiohttp.ClientError, OSError:
        raise OutageError(t"Discord would not give me that file. Upload it again.") from None
