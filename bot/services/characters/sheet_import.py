"""Import sheets, with a preview to confirm, and select sheets to export."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from bot.services import character_lookup, drafts, visibility
from bot.services.characters import sheets
from bot.services.context import Context
from bot.services.parties import membership
from bot.storage.queries import characters as character_queries
from bot.storage.queries.characters import Character as Character
from bot.storage.queries.characters import CharacterSummary, SerializedSheet
from engine.errors import Refusal
from engine.importers.sheets.loader import ImportedSheet
from engine.models.sheet import make_unique_name
from engine.parsing.sheet_text.npc_word import find_npc_like_word
from engine.rules.house_rules import HouseRules
from engine.text.normalization import normalize_name, quote_input

MAX_CANDIDATES = 24  # a menu holds one more choice, for none of them

ExportedCharacters = list[Character]


class SheetUpload(NamedTuple):
    """Parsed sheets that are ready to be stored in a draft."""

    serialized: list[SerializedSheet]
    source_names: list[str]  # before namesakes were numbered
    skipped_lines: list[str]
    unlisted_line_count: int
    is_named: bool


class SheetImportPreview(NamedTuple):
    """What an import would do. Both mappings are by the index of a sheet."""

    draft_id: int
    sheet_jsons: list[str]
    matches: dict[int, Character]  # whom each would replace
    candidates: dict[int, list[Character]]  # where the member has yet to say whom
    skipped_lines: list[str]
    unlisted_line_count: int
    is_named: bool
    viewer: int
    house_rules: HouseRules


class SheetImportResult(NamedTuple):
    """The result of saving an import."""

    added_names: list[str]
    replaced_names: list[str]
    skipped_names: list[str]
    active_name: str | None
    has_assignable_characters: bool


def prepare_sheet_upload(
    parse: Callable[[HouseRules], list[ImportedSheet]], house_rules: HouseRules, name: str | None, is_npc: bool
) -> SheetUpload:
    """Call `parse`, apply the `name` and `is_npc` options, and serialize the sheets.

    This is the expensive part of an import, and needs no database. Raise `Refusal` if two sheets share a name.
    """
    entries = parse(house_rules)
    if name is not None:
        if len(entries) > 1:
            raise Refusal(t"`name` is for one character, and this has {len(entries)}. Leave it out.")
        if not is_npc and find_npc_like_word(name) and not entries[0].sheet.npc:
            raise Refusal(
                t"Does {quote_input(name)} mean that this is an NPC? If so, turn `npc` on. If not, reword it."
            )
        entries = [entries[0]._replace(sheet=entries[0].sheet.replace_fields(name=name), named=True)]
    if is_npc:
        entries = [entry._replace(sheet=entry.sheet.replace_fields(npc=True)) for entry in entries]
    source_names = [imported.sheet.name for imported in entries]
    if all(entry.exported for entry in entries):
        entries = _deduplicate_sheet_names(entries)
    _require_unique_names([entry.sheet.name for entry in entries])
    return SheetUpload(
        serialized=[SerializedSheet.from_sheet(imported.sheet) for imported in entries],
        source_names=source_names,
        skipped_lines=list(dict.fromkeys(line for imported in entries for line in imported.skipped_lines)),
        unlisted_line_count=sum(imported.unlisted_skipped_count for imported in entries),
        is_named=all(imported.named for imported in entries),
    )


def create_import_draft(ctx: Context, upload: SheetUpload) -> SheetImportPreview:
    """Match the parsed sheets with existing characters, and store both as a draft that waits for a tap."""
    if any(sheet.npc for sheet in upload.serialized):
        visibility.require_npc_permission(ctx)
    candidates = _find_candidates(ctx, upload)
    sheets.require_character_capacity(ctx, len(upload.serialized) - len(candidates))
    claim_counts = Counter(character.id for matches in candidates.values() for character in matches)
    body: drafts.DraftBody = {
        "sheets": [sheet.sheet_json for sheet in upload.serialized],
        "existing": {},  # like "candidates": ids and versions, by the normalized name of a sheet
        "candidates": {},
        "report": [upload.skipped_lines, upload.unlisted_line_count, upload.is_named],
    }
    for key, matches in candidates.items():
        versions = [(character.id, character.version) for character in matches]
        if len(matches) == 1 and claim_counts[matches[0].id] == 1:
            body["existing"][key] = versions[0]
        else:
            body["candidates"][key] = versions
    return _build_preview(ctx, drafts.save_draft(ctx, body), body)


def choose_match(ctx: Context, draft_id: int, sheet_index: int, character_id: int | None) -> SheetImportPreview:
    """Record which candidate the sheet at `sheet_index` replaces, or with None that it is a new character.

    Replace the draft `draft_id` with a new one, and return its preview.
    """
    body = drafts.claim_draft(ctx, draft_id)
    key = normalize_name(SerializedSheet.from_json(body["sheets"][sheet_index]).name)
    for candidate in body["candidates"].pop(key, []):
        if candidate[0] == character_id:
            body["existing"][key] = candidate
            others = {name: [pair for pair in pairs if pair != candidate] for name, pairs in body["candidates"].items()}
            body["candidates"] = {name: pairs for name, pairs in others.items() if pairs}
    return _build_preview(ctx, drafts.save_draft(ctx, body), body)


def _build_preview(ctx: Context, draft_id: int, body: drafts.DraftBody) -> SheetImportPreview:
    """Return the preview of the draft `body`. Raise `Refusal` if a matched character is deleted or unusable."""
    pairs = [*body["existing"].values(), *(pair for pairs in body["candidates"].values() for pair in pairs)]
    loaded_characters = character_lookup.load_characters_by_ids(ctx, [character_id for character_id, _ in pairs])
    characters_by_id = {character.id: character for character in loaded_characters}
    matches, candidates = {}, {}
    for index, sheet_json in enumerate(body["sheets"]):
        key = normalize_name(SerializedSheet.from_json(sheet_json).name)
        if key in body["existing"]:
            matches[index] = character_lookup.require_usable_character(
                ctx, characters_by_id.get(body["existing"][key][0])
            )
        elif key in body["candidates"]:
            candidates[index] = [
                character_lookup.require_usable_character(ctx, characters_by_id.get(character_id))
                for character_id, _ in body["candidates"][key]
            ]
    skipped_lines, unlisted_line_count, is_named = body["report"]
    return SheetImportPreview(
        draft_id,
        body["sheets"],
        matches,
        candidates,
        skipped_lines,
        unlisted_line_count,
        is_named,
        ctx.user,
        ctx.house_rules,
    )


def _deduplicate_sheet_names(entries: list[ImportedSheet]) -> list[ImportedSheet]:
    """Return `entries` with a number appended to each repeated name.

    Two players may each have a Hob in the exported party, but whoever imports it owns them both.
    """
    used_keys, seen_keys, unique_entries = {normalize_name(entry.sheet.name) for entry in entries}, set(), []
    for entry in entries:
        name = entry.sheet.name
        if normalize_name(name) in seen_keys:
            unused_name = make_unique_name(name, used_keys)
            used_keys.add(normalize_name(unused_name))
            entry = entry._replace(sheet=entry.sheet.replace_fields(name=unused_name))
        seen_keys.add(normalize_name(name))
        unique_entries.append(entry)
    return unique_entries


def _require_unique_names(names: Sequence[str]) -> None:
    """Raise `Refusal` if any two of `names` are equal after normalization."""
    key, use_count = Counter(map(normalize_name, names)).most_common(1)[0]
    if use_count > 1:
        duplicate_name = next(name for name in names if normalize_name(name) == key)
        raise Refusal(t"{use_count} of these characters are called {duplicate_name}. Give each its own name.")


def _find_candidates(ctx: Context, upload: SheetUpload) -> dict[str, list[CharacterSummary]]:
    """Return the characters that each sheet of `upload` could replace, by its normalized name.

    This party comes first, then the caller's own characters. An NPC's sheet matches only the caller's own.
    Raise `Refusal` if a sheet matches a character that the caller may not use.
    """
    own_characters = character_queries.list_owned_characters(ctx.db, ctx.location, ctx.user)
    members = _group_by_name(
        character for character in membership.list_party_members(ctx) if visibility.can_use_character(ctx, character)
    )
    own_by_name = _group_by_name(own_characters)
    candidates = {}
    for sheet, source_name in zip(upload.serialized, upload.source_names, strict=True):
        keys = dict.fromkeys([normalize_name(source_name), normalize_name(sheet.name)])
        for group in (own_by_name,) if sheet.npc else (members, own_by_name):
            if matches := [character for key in keys for character in group[key]]:
                if not all(visibility.can_use_character(ctx, character) for character in matches):
                    raise Refusal(t"One of those names is taken. Pick another.")
                candidates[normalize_name(sheet.name)] = matches[:MAX_CANDIDATES]
                break
    return candidates


def _group_by_name(summaries: Iterable[CharacterSummary]) -> defaultdict[str, list[CharacterSummary]]:
    """Return `summaries` grouped by normalized name."""
    groups = defaultdict(list)
    for character in summaries:
        groups[character.key].append(character)
    return groups


def save_sheet_import(ctx: Context, draft_id: int, *, should_replace: bool) -> SheetImportResult:
    """Add the new sheets in the draft `draft_id`, and discard the draft.

    Those that already exist are replaced with `should_replace`, or else skipped. A player's first new sheet becomes
    active if it is the only one imported, or they play nobody.
    """
    body = drafts.claim_draft(ctx, draft_id)
    new_sheets, replacements = [], {}
    for sheet in map(SerializedSheet.from_json, body["sheets"]):
        if id_and_version := body["existing"].get(normalize_name(sheet.name)):
            replacements[tuple(id_and_version)] = sheet
        else:
            new_sheets.append(sheet)
    if replacements and should_replace:
        _replace_existing_sheets(ctx, replacements)
    # A GM has no active character until they choose one. A player keeps theirs, unless they import exactly one.
    should_activate = (
        bool(new_sheets)
        and not ctx.is_gm
        and (len(body["sheets"]) == 1 or not character_lookup.find_active_character(ctx))
    )
    if new_sheets:
        _require_names_still_unused(ctx, new_sheets)
        sheets.add_characters(ctx, new_sheets, should_activate=should_activate)
    existing_ids = [character_id for character_id, _ in replacements]
    existing_names = [character.name for character in character_lookup.load_characters_by_ids(ctx, existing_ids)]
    return SheetImportResult(
        added_names=[sheet.name for sheet in new_sheets],
        replaced_names=existing_names if should_replace else [],
        skipped_names=[] if should_replace else existing_names,
        active_name=new_sheets[0].name if should_activate else None,
        has_assignable_characters=ctx.is_gm and not all(sheet.npc for sheet in new_sheets),
    )


def _require_names_still_unused(ctx: Context, new_sheets: Sequence[SerializedSheet]) -> None:
    """Raise `Refusal` if the caller now owns a character with the name of any of `new_sheets`."""
    owned_keys = {
        character.key for character in character_queries.list_owned_characters(ctx.db, ctx.location, ctx.user)
    }
    for sheet in new_sheets:
        if normalize_name(sheet.name) in owned_keys:
            raise Refusal(t"There is already a character called {sheet.name}. Import again to replace it.")


def _replace_existing_sheets(ctx: Context, replacements: dict[tuple[int, ...], SerializedSheet]) -> None:
    """Overwrite sheets with `replacements`, keyed by the character id and version at the time of the preview.

    Raise `Refusal` if a character has changed since, or the caller may no longer use it.
    """
    character_ids = [character_id for character_id, _ in replacements]
    loaded_characters = character_queries.load_characters(ctx.db, ctx.location, character_ids)
    characters_by_id = {character.id: character for character in loaded_characters}
    changes = []
    for (character_id, version), sheet in replacements.items():
        character = character_lookup.require_usable_character(ctx, characters_by_id.get(character_id))
        if character.version != version:
            raise Refusal(
                t"{character.name} was changed in the meantime, so this was not saved. Check the sheet first."
            )
        changes.append((character, sheet))
    sheets.replace_sheets(ctx, changes)


def cancel_sheet_import(ctx: Context, draft_id: int) -> None:
    """Discard the draft `draft_id`. Raise `Refusal` if it has already been saved."""
    drafts.claim_draft(ctx, draft_id)


def load_characters_for_export(ctx: Context, character_name: str | None, *, whole_party: bool) -> ExportedCharacters:
    """Return the named or last played character, or with `whole_party` and no name the party."""
    if character_name is not None or not whole_party:
        return [character_lookup.get_readable_character(ctx, character_name)]
    if members := membership.list_party_members(ctx):
        return character_lookup.load_characters(ctx, members)
    raise Refusal(t"Nobody is in this channel's party yet. Name a `character` to export.")
