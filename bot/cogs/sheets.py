"""The `/sheet` commands, with their modals, buttons and menu."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import discord
from discord import app_commands
from discord.ext import commands

from bot.cogs.common.access import DRAFT_AUTHOR, OWNER, READER
from bot.cogs.common.options import describe_options, filter_character_names, filter_names, suggest_readable_characters
from bot.discord_io.autocomplete import autocomplete_handler
from bot.discord_io.cooldowns import Cooldown
from bot.discord_io.handlers import (
    async_handler,
    component_handler,
    modal_handler,
    read_handler,
    worker_handler,
    write_handler,
)
from bot.discord_io.messages import download_attachment
from bot.discord_io.modals import save_modal_draft
from bot.discord_io.permissions import ANYONE, AccessPolicy, HandlerRequest, limit_to_gm
from bot.discord_io.responder import Responder
from bot.services import character_lookup, visibility
from bot.services.characters import creation, deletion, sheet_import, sheets
from bot.services.context import Context
from bot.services.drafts import DraftBody
from bot.services.parties import active_characters
from bot.ui import creation as creation_ui
from bot.ui import sheet_import as import_ui
from bot.ui import sheet_rolls
from bot.ui import sheets as ui
from bot.ui.actions import Action, ComponentEvent
from bot.ui.reply import Modal, Reply
from engine.errors import Refusal
from engine.importers.npcs import import_file, import_text
from engine.importers.sheets.loader import ImportedSheet
from engine.rules.house_rules import HouseRules

MAX_IMPORTS_PER_MINUTE = 20
_MAX_IN_PROCESS_SHEET_COUNT = 10
_NPC_HELP = "GM: keep it out of the party and out of players' sight"


def _require_gm_for_npc(ctx: Context, request: HandlerRequest) -> None:
    """Raise `PermissionDeniedError` if the `npc` option is set and the caller is not a GM."""
    if request.options["npc"]:
        visibility.require_npc_permission(ctx)


def _require_selected_owner(ctx: Context, request: HandlerRequest) -> None:
    """Raise `Refusal` unless the caller may use the character selected in the menu."""
    assert request.event
    character_lookup.get_usable_character(ctx, int(request.event.value))


@autocomplete_handler
def _autocomplete_deleted_characters(ctx: Context, query: str, _options: Any) -> list[str]:
    """Suggest the deleted characters and replaced sheets that match `query` and that the caller may restore."""
    return filter_character_names(query, deletion.list_restorable_characters(ctx))


@autocomplete_handler
def _autocomplete_own_characters(ctx: Context, query: str, _options: Any) -> list[str]:
    """Suggest the caller's own characters that match `query`, preceded by `nobody` for a GM who plays one."""
    own_names = filter_character_names(
        query, [character for character in character_lookup.list_usable_characters(ctx) if character.owner == ctx.user]
    )
    return (
        filter_names(
            query,
            [active_characters.NO_CHARACTER_KEYWORD]
            if ctx.is_gm and character_lookup.find_active_character(ctx)
            else [],
        )
        + own_names
    )


type _Export = tuple[list[sheet_import.Character], import_ui.ExportFormat]


def _render_export(export: _Export) -> Reply:
    return import_ui.render_sheet_export(*export)


class SheetsCog(commands.GroupCog, name="sheet", description="Character sheets"):
    """Handlers that create, edit, select, transfer, delete, import and export characters."""

    def __init__(self) -> None:
        self._import_cooldown = Cooldown(MAX_IMPORTS_PER_MINUTE, "imports")

    @app_commands.command(name="create", description="Make a character. Whatever you leave out is rolled")
    @describe_options(
        name="Their name. A class or stats may follow: Bree thief",
        stats="Such as STR 17 INT 8 WIS 10 DEX 7 CON 15 CHA 6, HP 8, AC 5. Leave out to roll",
        npc=_NPC_HELP,
    )
    @write_handler(AccessPolicy(_require_gm_for_npc), creation_ui.render_new_character)
    def create_character(
        self, ctx: Context, name: str, stats: str | None = None, npc: bool = False
    ) -> creation.CharacterCreation:
        """Create the character `name`, rolling whatever `stats` omits."""
        return creation.create_character(ctx, name, stats, npc)

    @app_commands.command(name="show", description="Show a sheet, with buttons to roll from it")
    @app_commands.autocomplete(character=suggest_readable_characters)
    @describe_options()
    @read_handler(READER, sheet_rolls.render_sheet)
    def show_sheet(self, ctx: Context, character: str | None = None) -> sheets.SheetView:
        """Show the sheet of `character`, or of the member's active character."""
        return sheets.build_sheet_view(ctx, character_lookup.get_readable_character(ctx, character))

    @app_commands.command(name="set", description="Change or add stats, skills and weapons")
    @describe_options(stats="Such as str 15, stealth dex expert, save poison 12, sword 1d8, remove torch")
    @write_handler(OWNER, ui.render_sheet_saved)
    def set_stats(self, ctx: Context, stats: str, character: str | None = None) -> sheets.SheetUpdate:
        """Apply the changes in `stats` to a sheet."""
        return sheets.set_sheet_stats(ctx, stats, character)

    @app_commands.command(name="edit", description="Edit a whole sheet as text")
    @describe_options()
    @async_handler(OWNER)
    async def edit_sheet(self, responder: Responder, character: str | None = None) -> Modal:
        """Open a modal that holds the whole sheet as text."""
        editable_character, house_rules = await responder.read(
            lambda ctx: (character_lookup.get_editable_character(ctx, character), ctx.house_rules)
        )
        modal = ui.build_edit_modal(editable_character.sheet, house_rules)
        return await save_modal_draft(
            responder, modal, {"character": editable_character.id, "before": editable_character.sheet_json}
        )

    @component_handler(Action.SHEET_EDITED)
    @modal_handler(DRAFT_AUTHOR)
    async def submit_edit_modal(self, responder: Responder, event: ComponentEvent, metadata: DraftBody) -> Reply:
        """Save the sheet text submitted in the edit modal."""
        save_sheet = partial(
            sheets.save_sheet_modal,
            character_id=metadata["character"],
            original_json=metadata["before"],
            text=event.value,
            notes=event.second_value,
        )
        return ui.render_sheet_saved(await responder.write(save_sheet))

    @app_commands.command(name="use", description="Choose the character you play")
    @app_commands.autocomplete(character=_autocomplete_own_characters)
    @describe_options(character="Who to play. GM: or nobody", here="Pin this character to this channel only")
    @write_handler(OWNER, ui.render_character_choice)
    def use_character(self, ctx: Context, character: str, here: bool = False) -> active_characters.CharacterSelection:
        """Make `character` the member's active character, only in this channel if `here` is true."""
        return active_characters.use_character_by_name(ctx, character, is_channel_only=here)

    @component_handler(Action.PLAY)
    @write_handler(AccessPolicy(_require_selected_owner), ui.render_character_choice)
    def use_selected_character(self, ctx: Context, event: ComponentEvent) -> active_characters.CharacterSelection:
        """Make the character selected in the `/sheet list` menu the member's active character."""
        return active_characters.use_character(
            ctx,
            character_lookup.get_usable_character(ctx, int(event.value)),
        )

    @app_commands.command(name="give", description="GM: hand a character to a player")
    @describe_options(character="Who to hand over", player="Who will play them")
    @write_handler(limit_to_gm("hand over a character"), ui.render_character_transfer)
    def give_character(self, ctx: Context, character: str, player: discord.User) -> active_characters.CharacterTransfer:
        """Transfer `character` to `player`. Raise `Refusal` if `player` is a bot."""
        if player.bot:
            raise Refusal(t"A bot cannot play a character. Pick a member.")
        return active_characters.give_character(ctx, character, player.id, player.display_name)

    @app_commands.command(name="list", description="List your characters. A GM sees everyone's")
    @read_handler(ANYONE, ui.render_character_list)
    def list_characters(self, ctx: Context) -> sheets.CharacterListing:
        """List the member's characters, or every character for a GM."""
        return sheets.load_character_listing(ctx)

    @app_commands.command(
        name="delete", description=f"Delete a character. It can be restored for {deletion.RESTORE_DAYS} days"
    )
    @describe_options(character="Who to delete")
    @write_handler(OWNER, ui.render_character_deleted)
    def delete_character(self, ctx: Context, character: str) -> deletion.DeletionChange:
        """Delete `character`, who can be restored for a limited time."""
        return deletion.delete_character(ctx, character)

    @app_commands.command(
        name="restore", description="Bring back a deleted character, or a sheet that an import replaced"
    )
    @app_commands.autocomplete(character=_autocomplete_deleted_characters)
    @describe_options(character="Who to bring back, if not the last of your own")
    @write_handler(ANYONE, ui.render_character_restored)
    def restore_character(self, ctx: Context, character: str | None = None) -> deletion.DeletionChange:
        """Restore the deleted character or replaced sheet `character`, or the member's latest if it is None."""
        return deletion.restore_character(ctx, character)

    @app_commands.command(name="import", description="Bring in characters from a file or pasted text")
    @describe_options(
        file="Text, CSV, xlsx or JSON. Leave out to paste", name="A name, for a sheet that has none", npc=_NPC_HELP
    )
    @async_handler(AccessPolicy(_require_gm_for_npc))
    async def import_sheets(
        self, responder: Responder, file: discord.Attachment | None = None, name: str | None = None, npc: bool = False
    ) -> Reply | Modal:
        """Preview the characters in `file`, or open a modal for pasted text if there is no file."""
        if not file:
            return await save_modal_draft(responder, import_ui.PASTE_MODAL, {"name": name, "npc": npc})
        self._import_cooldown.consume_quota(responder.caller.user)
        responder.defer_response()
        return await _preview_import(responder, partial(import_file, await download_attachment(file)), name, npc)

    @component_handler(Action.SHEET_PASTED)
    @modal_handler(DRAFT_AUTHOR)
    async def submit_paste_modal(self, responder: Responder, event: ComponentEvent, metadata: DraftBody) -> Reply:
        """Preview the characters in the text submitted in the import modal."""
        return await _preview_import(responder, partial(import_text, event.value), **metadata)

    @component_handler(Action.IMPORT_MATCH)
    @async_handler(DRAFT_AUTHOR)
    async def choose_import_match(self, responder: Responder, event: ComponentEvent) -> Reply:
        """Record whom an imported sheet replaces, and show the preview again."""
        character_id = int(event.value) or None
        preview = await responder.write(
            lambda ctx: sheet_import.choose_match(ctx, event.record_id, event.argument, character_id)
        )
        return replace(await _render_preview(responder, preview), replaces_message=True)

    @component_handler(Action.IMPORT_SAVE)
    @write_handler(DRAFT_AUTHOR, import_ui.render_import_saved)
    def save_import(self, ctx: Context, event: ComponentEvent) -> sheet_import.SheetImportResult:
        """Save the previewed characters, except those that match an existing character."""
        return sheet_import.save_sheet_import(ctx, event.record_id, should_replace=False)

    @component_handler(Action.IMPORT_REPLACE)
    @write_handler(DRAFT_AUTHOR, import_ui.render_import_saved)
    def replace_with_import(self, ctx: Context, event: ComponentEvent) -> sheet_import.SheetImportResult:
        """Save the previewed characters, overwriting the existing characters that they match."""
        return sheet_import.save_sheet_import(ctx, event.record_id, should_replace=True)

    @component_handler(Action.IMPORT_CANCEL)
    @write_handler(DRAFT_AUTHOR, import_ui.render_import_cancelled)
    def cancel_import(self, ctx: Context, event: ComponentEvent) -> None:
        """Discard a previewed import."""
        sheet_import.cancel_sheet_import(ctx, event.record_id)

    @app_commands.command(name="export", description="Download a character as JSON, or this channel's party as CSV")
    @app_commands.autocomplete(character=suggest_readable_characters)
    @describe_options(format="json: one character, whole. csv: the party, for a spreadsheet")
    @worker_handler(READER, _render_export, lambda export: len(export[0]) > _MAX_IN_PROCESS_SHEET_COUNT)
    def export_sheets(
        self, ctx: Context, character: str | None = None, format: import_ui.ExportFormat = "json"
    ) -> _Export:
        """Send `character` as JSON, or this channel's party as CSV, according to `format`."""
        return sheet_import.load_characters_for_export(ctx, character, whole_party=format == "csv"), format


async def _preview_import(
    responder: Responder, parse: Callable[[HouseRules], list[ImportedSheet]], name: str | None, npc: bool = False
) -> Reply:
    """Run `parse` in a worker process, store the sheets as an import draft, and return its preview."""
    house_rules = await responder.read(lambda ctx: ctx.house_rules)
    parsed_import = await responder.compute(
        partial(sheet_import.prepare_sheet_upload, parse, house_rules, name, npc), heavy=True
    )
    return await _render_preview(
        responder, await responder.write(lambda ctx: sheet_import.create_import_draft(ctx, parsed_import))
    )


async def _render_preview(responder: Responder, preview: sheet_import.SheetImportPreview) -> Reply:
    """Render `preview` off the event loop, in a worker process if it has many sheets."""
    is_heavy = len(preview.sheet_jsons) > _MAX_IN_PROCESS_SHEET_COUNT
    return await responder.compute(partial(import_ui.render_import_preview, preview), heavy=is_heavy)
