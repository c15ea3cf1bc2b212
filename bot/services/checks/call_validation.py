"""Build a group check from its request, and verify that it can be rolled."""

from collections.abc import Sequence
from dataclasses import replace

from bot.services import character_lookup
from bot.services.checks import call_status
from bot.services.checks.call_status import MAX_CALL_PARTICIPANTS
from bot.services.context import Context
from bot.storage.queries.calls import Call
from bot.storage.queries.characters import Character, CharacterSummary
from engine.abilities import ABILITIES, ABILITIES_BY_NAME
from engine.errors import Refusal
from engine.gameplay.characters.stats import AmbiguousSkillError, describe_default_skills, find_stat
from engine.messages import MessageSource
from engine.packs.schema.pack import Pack
from engine.parsing.commands.stray_words import build_unknown_stat_error
from engine.roll_log.records import DAY_SECONDS
from engine.rules.difficulty import require_unambiguous_dc
from engine.rules.request_resolution import make_check
from engine.rules.requests import CheckRequest
from engine.rules.stat_names import build_sheetless_stat, find_save_key
from engine.text.normalization import find_closest_match, quote_input

# For a call with no deadline. It is under a week, so that a call from one session matches no check in the next.
_DEFAULT_WAIT_SECONDS = 6 * DAY_SECONDS


def build_call(
    ctx: Context, request: CheckRequest, user_ids: tuple[int, ...], named_characters: Sequence[CharacterSummary]
) -> Call:
    """Return an unsaved call of `request`. Raise `Refusal` if it has too many characters, or cannot be rolled."""
    call = Call(ctx.caller.interaction, ctx.user, request, ctx.house_rules, request.show or "public", user_ids)
    deadline = ctx.caller.time + request.time_limit if request.time_limit else None
    call = replace(
        call, named=tuple(character.id for character in named_characters), location=ctx.location, deadline=deadline
    )
    call = replace(call, waits_until=deadline or ctx.caller.time + _DEFAULT_WAIT_SECONDS)
    called_characters = call_status.list_called_characters(ctx, call)
    if len(called_characters) > MAX_CALL_PARTICIPANTS:
        raise Refusal(
            t"A call takes at most {MAX_CALL_PARTICIPANTS} characters, and this one has {len(called_characters)}. "
            t"Narrow it with `who` or `/party remove`."
        )
    _require_rollable(ctx, call, character_lookup.load_characters(ctx, called_characters))
    return replace(call, gathering=not called_characters and call.is_for_everyone)


def _require_rollable(ctx: Context, call: Call, called_characters: list[Character]) -> None:
    """Raise `Refusal` if `call` cannot be rolled, so that a mistake is reported once and not on every click."""
    request, pack = call.request, ctx.pack
    stats = {call.explicit_stat} if call.explicit_stat else set()
    for character in called_characters:
        try:
            if stat := find_stat(character.sheet, request.stat, pack):
                stats.add(stat)
        except AmbiguousSkillError:
            raise
        except Refusal:
            continue  # A character who lacks the stat gets an error when its player clicks.
    is_universal_stat = request.stat in ABILITIES_BY_NAME or find_save_key(request.stat, pack)
    can_others_join = not called_characters or set(call.who) > {character.owner for character in called_characters}
    if not stats and not ((is_universal_stat or pack.skill_index.list_matches(request.stat)) and can_others_join):
        known_names = {skill.name for character in called_characters for skill in character.sheet.skills}
        known_names |= {skill.name for skill in pack.skills.values()}
        known_names |= {f"save {save.name}" for save in pack.saves.values()}
        raise build_unknown_stat_error(
            _build_missing_stat_message(request.stat, known_names, pack), request.stat, sorted(known_names)
        )
    for stat in stats or [build_sheetless_stat(request.stat, 10, pack)]:
        require_unambiguous_dc(request.difficulties, make_check(stat, request, call.house).mechanic)


def _build_missing_stat_message(stat_name: str, known_names: set[str], pack: Pack) -> MessageSource:
    """Return the error message for a call of `stat_name` that nobody can roll, with a suggestion or an example."""
    if stat_name in ABILITIES_BY_NAME or find_save_key(stat_name, pack):
        return t"Nobody has {quote_input(stat_name)} on their sheet. Give them all a number: `{stat_name} score 12`."
    if stat_name in ("save", "saves"):
        return t"Say which save."
    candidates = [*known_names, *ABILITIES.values(), *ABILITIES, *(save.name for save in pack.saves.values())]
    if suggestion := find_closest_match(stat_name, candidates):
        return t"No skill {quote_input(stat_name)}. Did you mean {suggestion}?"
    return (
        t"Nobody here has {quote_input(stat_name)} on their sheet. {describe_default_skills(pack)} Or give a chance, "
        t"as in `swim 2in6`. To hide a check, add `blind`. For dice, use `/roll`."
    )
