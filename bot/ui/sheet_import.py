"""Render the replies to `/sheet import` and `/sheet export`."""

import re
from collections.abc import Sequence
from typing import Literal

from bot.services.characters.sheet_import import Character, ExportedCharacters, SheetImportPreview, SheetImportResult
from bot.ui.actions import Action, ComponentEvent
from bot.ui.layout import COMMA, MIDDLE_DOT, join_lines, join_names, join_truncated
from bot.ui.markdown import Markdown, strip_markdown
from bot.ui.reply import AccentColour, Attachment, Button, Menu, Modal, Reply
from bot.ui.sheet_text import format_import_preview, format_sheet_summary
from engine.models.serialization import load_sheet
from engine.models.sheet import Sheet
from engine.parsing.sheet_text.writer import diff_sheets, to_csv, to_json
from engine.text.normalization import format_count, normalize_name, truncate_text

ExportFormat = Literal["json", "csv"]

PASTE_MODAL = Modal(
    "Import",
    Action.SHEET_PASTED,
    0,
    "A sheet, or a table of them",
    placeholder="Name: Brynn\nSTR 17 INT 8 WIS 10 DEX 7 CON 15 CHA 6\nHP 8, AC 5",
)


def render_import_preview(preview: SheetImportPreview) -> Reply:
    """Show what an import would save and overwrite, with a menu while it is unclear whom a sheet replaces."""
    sheets = [load_sheet(sheet_json) for sheet_json in preview.sheet_jsons]
    buttons, menus, question = [], [], None
    if preview.candidates:
        sheet_index, candidates = next(iter(preview.candidates.items()))
        question = (
            t"**Which character does this replace?** {format_sheet_summary(sheets[sheet_index], preview.house_rules)}"
        )
        choices = {str(character.id): _format_choice(character, preview) for character in candidates}
        event = ComponentEvent(Action.IMPORT_MATCH, preview.draft_id, sheet_index)
        menus.append(Menu("Whom it replaces", event, choices | {"0": "Nobody: it is a new character"}))
    else:
        if len(preview.matches) < len(sheets):
            buttons.append(Button("Save", ComponentEvent(Action.IMPORT_SAVE, preview.draft_id), "success"))
        if preview.matches:
            buttons.append(Button("Replace", ComponentEvent(Action.IMPORT_REPLACE, preview.draft_id), "danger"))
    buttons.append(Button("Cancel", ComponentEvent(Action.IMPORT_CANCEL, preview.draft_id)))
    footer = join_lines(
        None if preview.is_named else t"It gives no name. Change this one later with `/sheet set name: ...`.",
        _format_matches(preview, sheets) if preview.matches else None,
        question,
    )
    text = format_import_preview(
        sheets, preview.skipped_lines, preview.house_rules, footer, preview.unlisted_line_count
    )
    return Reply(text, private=True, accent_colour=AccentColour.DEFAULT, buttons=buttons, menus=menus)


def _format_owner(character: Character, viewer: int) -> str:
    """Return the owner of `character` as "yours" or "Name's" for `viewer`, noting if it is an NPC."""
    owner = "yours" if character.owner == viewer else f"{character.owner_name or 'a player'}'s"
    return f"{owner}, an NPC" if character.npc else owner


def _format_choice(character: Character, preview: SheetImportPreview) -> str:
    """Return the plain-text menu label for `character`: its owner and its sheet summary."""
    return (
        f"{_format_owner(character, preview.viewer)}: "
        f"{strip_markdown(format_sheet_summary(character.sheet, preview.house_rules))}"
    )


def _format_matches(preview: SheetImportPreview, sheets: Sequence[Sheet]) -> Markdown:
    """List the characters that Replace would overwrite, with their owners, and then what each would lose."""
    names, losses = [], []
    for index, character in preview.matches.items():
        names.append(f"{character.name} ({_format_owner(character, preview.viewer)})")
        new_sheet = sheets[index].model_copy(update={"name": character.name, "npc": bool(character.npc)})
        if lost_values := diff_sheets(character.sheet, new_sheet, preview.house_rules)[0]:
            values = (t"{truncate_text(value, 80)}" for value in lost_values)
            losses.append(t"**{character.name}** would lose: {join_truncated(values, 600, MIDDLE_DOT)}")
    return join_lines(
        t"**Already here:** {join_names(names, 500)}. Only **Replace** overwrites them.", join_truncated(losses, 1000)
    )


def render_import_saved(outcome: SheetImportResult) -> Reply:
    """Replace the preview with the names of the characters that were saved, replaced and left unchanged."""
    names_by_status = {
        "Saved": outcome.added_names,
        "Replaced": outcome.replaced_names,
        "Left as they were": outcome.skipped_names,
    }
    text = join_lines(
        *(
            t"{status}: {join_truncated([t'**{name}**' for name in names], 1200, COMMA)}"
            for status, names in names_by_status.items()
            if names
        ),
        t"`/sheet restore` with a name brings back a sheet that was replaced." if outcome.replaced_names else None,
        outcome.active_name and t"You now play **{outcome.active_name}**.",
        t"Hand a character out with `/sheet give`, or play one with `/sheet use`."
        if outcome.has_assignable_characters
        else None,
    )
    return Reply(text, replaces_message=True)


def render_import_cancelled(_: None) -> Reply:
    """Replace the preview with a cancellation notice."""
    return Reply(Markdown(t"Cancelled. Nothing was saved."), replaces_message=True)


def render_sheet_export(characters: ExportedCharacters, export_format: ExportFormat) -> Reply:
    """Render the sheets of `characters` as one private attachment in `export_format`."""
    sheets = [character.sheet for character in characters]
    if len(sheets) == 1:
        description = t"**{sheets[0].name}**"
        stem = re.sub(r"[^a-z0-9]+", "-", normalize_name(sheets[0].name)).strip("-") or "character"
    else:
        description, stem = t"{format_count(len(sheets), 'character')}", "party"
    file = Attachment(f"{stem}.{export_format}", to_csv(sheets) if export_format == "csv" else to_json(sheets))
    return Reply(Markdown(t"Here is {description}. `/sheet import` reads it back."), private=True, attachment=file)
