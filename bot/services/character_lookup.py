"""Look up a character: the one that a member plays, or the one that they name."""

from collections import Counter
from collections.abc import Sequence
from functools import cache, partial

from bot.services import visibility
from bot.services.context import NO_CHARACTER_ID, Context
from bot.storage.queries import characters
from bot.storage.queries.characters import Character
from bot.storage.queries.characters import CharacterSummary as CharacterSummary
from engine.errors import AmbiguousInputError, PermissionDeniedError, Refusal
from engine.messages import Message, MessageSource, join_messages
from engine.parsing.commands.names import NameProvider, suggest_names
from engine.text.normalization import normalize_name, quote_input

NO_SHEET_MESSAGE = t"You have no character here yet. Make one with `/sheet create`."
CREATE_ANOTHER_MESSAGE = Message(t"`/sheet create` makes a new character.")
ZERO_HP_MESSAGE = "By the book, 0 HP is death, but the GM decides."
_CHARACTER_COMMAND_PREFIXES = ("/sheet set ", "/hp ")


def load_characters(ctx: Context, summaries: Sequence[CharacterSummary]) -> list[Character]:
    """Load the characters of `summaries`, with their sheets."""
    return characters.load_characters(ctx.db, ctx.location, [summary.id for summary in summaries])


def load_characters_by_ids(ctx: Context, character_ids: Sequence[int]) -> list[Character]:
    """Load the characters with `character_ids`, omitting any that no longer exists. Access is not checked."""
    return characters.load_characters(ctx.db, ctx.location, character_ids)


def find_character_by_id(ctx: Context, character_id: int | None) -> Character | None:
    """Return the character `character_id`, or None if there is none. Access is not checked."""
    matches = characters.load_characters(ctx.db, ctx.location, [character_id]) if character_id else []
    return matches[0] if matches else None


def list_readable_characters(ctx: Context) -> list[CharacterSummary]:
    """Return the characters that the caller may read: their own first, starting with the one they play here."""
    owned_characters = [
        character
        for character in characters.list_owned_characters(ctx.db, ctx.location, ctx.user)
        if visibility.can_use_character(ctx, character)
    ]
    if ctx.is_gm:
        return owned_characters + characters.list_other_users_characters(ctx.db, ctx.location, ctx.user)
    return owned_characters + [
        character for character in characters.list_party_characters(ctx.db, ctx.location) if character.owner != ctx.user
    ]


def list_readable_names(ctx: Context) -> list[str]:
    """Return the names of the characters that the caller may read, and `Name #id` for each shared name."""
    readable_characters = list_readable_characters(ctx) if ctx.caller.location else []
    return list(
        dict.fromkeys(
            [*(character.name for character in readable_characters), *list_distinct_names(readable_characters)]
        )
    )


def make_name_loader(ctx: Context) -> NameProvider:
    """Return a cached function that lists the readable names, so that parsing many suggestions queries once."""
    return cache(partial(list_readable_names, ctx))


def list_usable_characters(ctx: Context) -> list[CharacterSummary]:
    """Return the characters that the caller may roll for and change."""
    return [character for character in list_readable_characters(ctx) if visibility.can_use_character(ctx, character)]


def list_public_characters(ctx: Context, user_id: int) -> list[CharacterSummary]:
    """Return the characters of `user_id` that are alive and not hidden, starting with the one they play here."""
    owned_characters = characters.list_owned_characters(ctx.db, ctx.location, user_id)
    return [character for character in owned_characters if not visibility.is_hidden(character) and not character.dead]


def find_played_character(ctx: Context, user_id: int) -> Character | None:
    """Return the character that `user_id` publicly plays here, or None. It is never hidden or dead."""
    public_characters = list_public_characters(ctx, user_id)
    return find_character_by_id(ctx, public_characters[0].id) if public_characters else None


def is_played_by_caller(ctx: Context, character: CharacterSummary) -> bool:
    """Return whether the caller plays `character`, which they own.

    A GM also holds characters for others, and plays only those that they have chosen.
    """
    return character.chosen or not ctx.is_gm


def find_active_character(ctx: Context, *, reload: bool = False) -> Character | None:
    """Return the living character that the caller plays here, or None.

    With `reload`, read it from the database and not from the state at the start of the command.
    """
    character = find_last_played_character(ctx, reload=reload)
    return None if character and character.dead else character


def find_last_played_character(ctx: Context, *, reload: bool = False) -> Character | None:
    """Return the caller's active character, or a dead one if they have no other, or None.

    With `reload`, read it from the database and not from the state at the start of the command.
    """
    if ctx.caller.active_character_override is not None and not reload:
        return (
            None
            if ctx.caller.active_character_override == NO_CHARACTER_ID
            else require_usable_character(ctx, find_character_by_id(ctx, ctx.caller.active_character_override))
        )
    character = (ctx.read_state() if reload else ctx.state).active_character
    if character and not visibility.can_use_character(ctx, character):
        return find_played_character(ctx, ctx.user)
    return character if character and is_played_by_caller(ctx, character) else None


def get_readable_character(
    ctx: Context, name: str | None, missing_message: MessageSource = NO_SHEET_MESSAGE
) -> Character:
    """Return the character `name`, or if that is None the one that the caller last played.

    Raise `Refusal` if `name` matches no single readable character, or with `missing_message` if the caller plays none.
    """
    if name is None:
        if character := find_last_played_character(ctx):
            return character
        gm_hint = t" As a GM, you can also name anyone's `character`, or play one of your own with `/sheet use`."
        raise Refusal(t"{missing_message}{gm_hint}" if ctx.is_gm else missing_message)
    exact_matches = [
        summary
        for summary in characters.list_characters_by_name(ctx.db, ctx.location, name)
        if visibility.can_read_character(ctx, summary)
    ]
    return _require_readable_character(
        ctx, find_character_by_id(ctx, select_character(ctx, name, exact_matches or list_readable_characters(ctx)).id)
    )


def get_acting_character(
    ctx: Context, name: str | None, missing_message: MessageSource = NO_SHEET_MESSAGE
) -> Character:
    """Return the character that acts, as `get_editable_character` does. A dead one acts only when it is named."""
    if name is None:
        reject_dead_character(ctx)
    return get_editable_character(ctx, name, missing_message)


def reject_dead_character(ctx: Context) -> None:
    """Raise `Refusal` if the character that the caller last played is dead."""
    if (character := find_last_played_character(ctx)) and character.dead:
        raise Refusal(t"{character.name} is dead, so you play nobody here. {CREATE_ANOTHER_MESSAGE}")


def get_editable_character(
    ctx: Context, name: str | None, missing_message: MessageSource = NO_SHEET_MESSAGE
) -> Character:
    """Return the character, as `get_readable_character` does. Raise `Refusal` unless the caller may change it.

    If `name` is unknown or ambiguous, limit the error's suggestions to the characters that the caller may change.
    """
    try:
        return require_usable_character(ctx, get_readable_character(ctx, name, missing_message))
    except AmbiguousInputError as error:
        usable_names = {
            spelling
            for character in list_usable_characters(ctx)
            for spelling in (character.name, _format_numbered_name(character))
        }
        error.replacements = tuple(candidate for candidate in error.replacements if candidate in usable_names)
        raise


def add_character_to_hints(ctx: Context, character: CharacterSummary, refusal: Refusal) -> None:
    """Add `character:NAME` to the commands that `refusal` suggests, unless the caller plays `character`.

    Without it, a hint such as `/sheet set hp 30` would change the caller's active character.
    """
    active_character = find_active_character(ctx, reload=True)
    if active_character and active_character.id == character.id:
        return
    has_namesake = sum(other.key == character.key for other in list_readable_characters(ctx)) > 1
    name = _format_numbered_name(character) if has_namesake else character.name
    refusal.message = refusal.message.map_code_spans(
        lambda code: f"{code} character:{name}" if code.startswith(_CHARACTER_COMMAND_PREFIXES) else code
    )


def get_usable_character(ctx: Context, character_id: int | None) -> Character:
    """Return the character `character_id`. Raise `Refusal` unless it exists and the caller may use it."""
    return require_usable_character(ctx, find_character_by_id(ctx, character_id))


def require_usable_character(ctx: Context, character: Character | None) -> Character:
    """Return `character`.

    Raise `PermissionDeniedError` if the caller may read it but not roll for it or change it. If they may not read it,
    raise the same `Refusal` as for None, so that a hidden character cannot be detected.
    """
    character = _require_readable_character(ctx, character)
    if not visibility.can_use_character(ctx, character):
        raise PermissionDeniedError(
            t"{character.name} is another player's. Only they or a GM can roll or change that sheet."
        )
    return character


def _require_readable_character(ctx: Context, character: Character | None) -> Character:
    """Return `character`. Raise the same `Refusal` whether it is None or the caller may not read it."""
    if not character or not visibility.can_read_character(ctx, character):
        raise Refusal(t"That character has been deleted, or is no longer yours.")
    return character


def _format_numbered_name(character: CharacterSummary) -> str:
    """Return `Name #id`, which distinguishes `character` from its namesakes."""
    return f"{character.name} #{character.id}"


def list_distinct_names(candidates: Sequence[CharacterSummary]) -> list[str]:
    """Return a name that `select_character` accepts for each of `candidates`: `Name #id` where names are shared."""
    key_counts = Counter(character.key for character in candidates)
    return [
        character.name if key_counts[character.key] == 1 else _format_numbered_name(character)
        for character in candidates
    ]


def select_character(ctx: Context, name: str, candidates: Sequence[CharacterSummary]) -> CharacterSummary:
    """Return the one of `candidates` called `name`. Raise `Refusal`, with suggestions, unless there is exactly one.

    Two players may use one name. The caller's own character has priority, then this party's; otherwise `Name #id` is
    required.
    """
    key = normalize_name(name)
    matches = [character for character in candidates if character.key == key]
    matches = matches or [character for character in candidates if f"{character.key} #{character.id}" == key]
    owned_matches = [character for character in matches if character.owner == ctx.user]
    matches = owned_matches[:1] or [character for character in matches if character.in_party] or matches
    if len(matches) == 1:
        return matches[0]
    if matches:
        choices = join_messages(" or ", (t"`{_format_numbered_name(character)}`" for character in matches[:5]))
        message = t"More than one character is called {matches[0].name}. Write {choices}."
        raise AmbiguousInputError(message, name, map(_format_numbered_name, matches))
    prefix_matches = [character.name for character in candidates if character.key.startswith(key)]
    suggested_names = prefix_matches[:1] or suggest_names(
        name, list(dict.fromkeys(character.name for character in candidates))
    )
    hint = (
        f"Did you mean {' or '.join(suggested_names)}?"
        if suggested_names
        else "Pick one of the names that I suggest as you type."
    )
    raise AmbiguousInputError(t"No character {quote_input(name)}. {hint}", name, suggested_names)


def find_owned_character(ctx: Context, owner_id: int, name: str) -> CharacterSummary | None:
    """Return the character called `name` that `owner_id` owns, or None."""
    return next(
        (
            character
            for character in characters.list_characters_by_name(ctx.db, ctx.location, name)
            if character.owner == owner_id
        ),
        None,
    )


def require_unused_name(ctx: Context, owner_id: int, name: str, hint: MessageSource) -> None:
    """Raise `Refusal`, ending with `hint`, if `owner_id` already owns a character called `name`."""
    if existing_character := find_owned_character(ctx, owner_id, name):
        raise Refusal(t"There is already a character called {existing_character.name}. {hint}")
