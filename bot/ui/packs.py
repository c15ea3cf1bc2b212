"""Render the replies to `/game`."""

from bot.services.packs import PackFile, PackImportResult, PackPreview, ValidatedPack
from bot.ui.actions import Action, ComponentEvent
from bot.ui.layout import COMMA, MIDDLE_DOT, join_inline, join_lines, join_names, join_truncated
from bot.ui.markdown import Markdown, format_code
from bot.ui.reply import AccentColour, Attachment, Button, Reply

_MAX_CHANNEL_LIST_LENGTH = 600


def format_pack_summary(pack: ValidatedPack) -> Markdown:
    """Return the size of each section of `pack`, and the keys that it adds, changes and removes."""
    differences = {"New": pack.added_keys, "Changed": pack.changed_keys, "Left out": pack.removed_keys}
    return join_lines(
        join_inline(*(t"{section} {size}" for section, size in pack.entry_counts.items())),
        *(t"**{label}** {join_names(keys, 900, MIDDLE_DOT)}" for label, keys in differences.items() if keys),
    )


def render_pack_preview(preview: PackPreview) -> Reply:
    """Render the `preview` of an uploaded pack privately, with Save and Cancel buttons."""
    text = join_lines(
        t"I read **{preview.pack.name}**. Nothing is saved yet.",
        format_pack_summary(preview.pack),
        preview.replaced_name and t"It will take the place of **{preview.replaced_name}**, whose file I will send you.",
        _format_affected_channels(preview),
    )
    buttons = [
        Button("Save", ComponentEvent(Action.PACK_SAVE, preview.draft_id), "success"),
        Button("Cancel", ComponentEvent(Action.IMPORT_CANCEL, preview.draft_id)),
    ]
    return Reply(text, private=True, accent_colour=AccentColour.DEFAULT, buttons=buttons)


def _format_affected_channels(preview: PackPreview) -> Markdown | None:
    """Return a sentence that names the channels whose game changes on Save, or None if there are none."""
    usage = preview.usage
    if usage.is_server_default:
        exceptions = t" except {_format_channels(usage.other_channel_ids)}" if usage.other_channel_ids else None
        return Markdown(t"Saving changes the game in every channel{exceptions}.")
    return Markdown(t"Saving changes the game in {_format_channels(usage.channel_ids)}.") if usage.channel_ids else None


def _format_channels(channel_ids: list[int]) -> Markdown:
    """Return `channel_ids` as a truncated, comma-separated list of channel mentions."""
    return join_truncated((t"<#{channel_id}>" for channel_id in channel_ids), _MAX_CHANNEL_LIST_LENGTH, COMMA)


def render_pack_saved(pack: PackImportResult) -> Reply:
    """Replace the preview with a confirmation, and send the file of any pack that `pack` replaced."""
    usage_hint = "It is in use here." if pack.is_in_use else t"To play it: {format_code(f'/game use {pack.name}')}"
    follow_ups = []
    if pack.replaced_file:
        attachment = _build_attachment(pack.replaced_file)
        follow_ups.append(Reply(Markdown(t"This is the pack that it replaced."), private=True, attachment=attachment))
    return Reply(Markdown(t"Saved **{pack.name}**. {usage_hint}"), replaces_message=True, follow_ups=follow_ups)


def render_pack_export(file: PackFile) -> Reply:
    """Render a pack's `file` as a private attachment."""
    return Reply(
        Markdown(t"Here is **{file.name}**. Edit it, and `/game import` it."),
        private=True,
        attachment=_build_attachment(file),
    )


def _build_attachment(file: PackFile) -> Attachment:
    """Return the text of `file` as the attachment `pack.toml`."""
    return Attachment("pack.toml", file.text.encode())
