"""Select the pack that a channel uses, and import or export the server's own pack."""

from typing import NamedTuple

from bot.services import drafts, refreshes, settings
from bot.services.context import Context
from bot.services.settings import SettingsScope, SettingsView
from bot.storage.queries import packs, servers
from engine.documents.uploads import decode_upload
from engine.errors import AmbiguousInputError, Refusal
from engine.packs.loader import BUILT_IN_PACK_NAMES, load_built_in_pack, parse_pack, read_built_in_toml
from engine.packs.schema.pack import Pack
from engine.rules.house_rules import CUSTOM_GAME
from engine.text.normalization import normalize_name, quote_input

INHERIT = "inherit"  # in place of a name: follow the wider scope again
_COUNTED_SECTIONS = ("classes", "saves", "skills", "equipment", "monsters")


class ValidatedPack(NamedTuple):
    """An uploaded pack that is valid, with a summary of how it differs from the default pack."""

    name: str
    text: str
    entry_counts: dict[str, int]  # by section
    added_keys: list[str]  # This field and the next two are relative to the default pack.
    changed_keys: list[str]
    removed_keys: list[str]


class PackPreview(NamedTuple):
    """A pack that waits in a draft for confirmation."""

    draft_id: int
    pack: ValidatedPack
    replaced_name: str | None
    usage: servers.GameUsage  # of the pack that it replaces


class PackFile(NamedTuple):
    """A pack's name and TOML text."""

    name: str
    text: str


class PackImportResult(NamedTuple):
    """The result of saving a server's own pack."""

    name: str
    is_in_use: bool
    replaced_file: PackFile | None


def get_game_settings_by_name(ctx: Context) -> dict[str, str]:
    """Return the value of the `game` setting for each available pack, by the pack's name."""
    server_pack = _find_server_pack(ctx)
    return {name: name for name in BUILT_IN_PACK_NAMES} | ({server_pack.name: CUSTOM_GAME} if server_pack else {})


def select_pack(ctx: Context, name: str, scope: SettingsScope) -> SettingsView:
    """Set the pack `name` as the game for `scope`. Raise `Refusal` if there is no such pack.

    The name `inherit` clears the scope's own choice instead.
    """
    games_by_name = get_game_settings_by_name(ctx)
    game = next(
        (game for pack_name, game in games_by_name.items() if normalize_name(pack_name) == normalize_name(name)), None
    )
    if not game and normalize_name(name) != INHERIT:
        raise AmbiguousInputError(
            t"No game {quote_input(name)}. For house rules, `/game import` a pack first.", name, games_by_name
        )
    return settings.update_settings(ctx, {"game": game}, scope, reset=False, gm_role=None, clear_gm_role=False)


def validate_pack_upload(data: bytes) -> ValidatedPack:
    """Parse and validate the uploaded pack `data`. This is the expensive part of an import, and needs no database."""
    text = decode_upload(data)
    pack = parse_pack(text)
    if normalize_name(pack.name) in BUILT_IN_PACK_NAMES:
        raise Refusal(t"`name` is {quote_input(pack.name)}, which is built in. Give your pack a name of its own.")
    default_entries = _flatten_pack_entries(load_built_in_pack(BUILT_IN_PACK_NAMES[0]))
    uploaded_entries = _flatten_pack_entries(pack)
    entry_counts = {section: len(getattr(pack, section)) for section in _COUNTED_SECTIONS}
    return ValidatedPack(
        name=pack.name,
        text=text,
        entry_counts=entry_counts | {"spells": sum(map(len, pack.spells.values()))},
        added_keys=[key for key in uploaded_entries if key not in default_entries],
        changed_keys=[
            key for key in uploaded_entries if default_entries.get(key, uploaded_entries[key]) != uploaded_entries[key]
        ],
        removed_keys=[key for key in default_entries if key not in uploaded_entries],
    )


def _flatten_pack_entries(pack: Pack) -> dict[str, object]:
    """Return the entries of `pack`, by their dotted keys in the file."""
    sections = {name: getattr(pack, name) for name in _COUNTED_SECTIONS} | {
        f"spells.{name}": spells for name, spells in pack.spells.items()
    }
    entries = {f"{name}.{key}": entry for name, section in sections.items() for key, entry in section.items()}
    other_fields = Pack.model_fields.keys() - {*_COUNTED_SECTIONS, "spells", "name"}
    return entries | {name: getattr(pack, name) for name in sorted(other_fields)}


def preview_pack_import(ctx: Context, validated_pack: ValidatedPack) -> PackPreview:
    """Store `validated_pack` as a draft, and return its preview."""
    server_pack = _find_server_pack(ctx)
    usage = servers.find_game_usage(ctx.db, ctx.server, CUSTOM_GAME)
    return PackPreview(
        drafts.save_draft(ctx, {"pack": validated_pack.text}),
        validated_pack,
        server_pack.name if server_pack else None,
        usage,
    )


def save_pack_draft(ctx: Context, draft_id: int) -> PackImportResult:
    """Save the pack in the draft `draft_id` as the server's own, replacing any earlier one."""
    text, replaced_file = drafts.claim_draft(ctx, draft_id)["pack"], _find_server_pack(ctx)
    packs.upsert_pack(ctx.db, ctx.server, text)
    refreshes.schedule_fight_card_refresh(ctx)
    return PackImportResult(
        packs.get_cached_pack(ctx.server, text).name, ctx.house_rules.game == CUSTOM_GAME, replaced_file
    )


def export_pack(ctx: Context, name: str | None) -> PackFile:
    """Return the file of the pack `name`, or of the pack in use if that is None. Raise `Refusal` if there is none."""
    game: str | None = ctx.house_rules.game
    if name is not None:
        games_by_key = {normalize_name(pack_name): game for pack_name, game in get_game_settings_by_name(ctx).items()}
        game = games_by_key.get(normalize_name(name))
    if game in BUILT_IN_PACK_NAMES:
        return PackFile(game, read_built_in_toml(game))
    if game and (server_pack := _find_server_pack(ctx)):
        return server_pack
    raise AmbiguousInputError(t"No game {quote_input(name or '')}.", name or "", get_game_settings_by_name(ctx))


def _find_server_pack(ctx: Context) -> PackFile | None:
    """Return the name and TOML of the server's own pack, or None if it has none."""
    text = packs.find_pack_text(ctx.db, ctx.server)
    return PackFile(packs.get_cached_pack(ctx.server, text).name, text) if text else None
