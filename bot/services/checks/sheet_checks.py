"""Build checks from parsed requests, and roll dice expressions."""

from bot.services import character_lookup, rolls, visibility
from bot.services.actors import Actor
from bot.services.context import Context
from bot.services.rolls import RollOutcome
from bot.storage.queries import rolls as roll_queries
from bot.storage.queries.characters import Character
from engine.errors import AmbiguousInputError, Refusal
from engine.gameplay.characters import saved_rolls, stats
from engine.models.sheet import Sheet
from engine.packs.schema.pack import Pack
from engine.parsing.commands.roll import parse_roll
from engine.parsing.commands.stray_words import build_unknown_stat_error
from engine.parsing.suggestions import parse_with_suggestions
from engine.roll_log.roll_types import DiceRoll
from engine.rules import ladder
from engine.rules.checks import Check, CheckResult, calculate_carry
from engine.rules.contests import ContestResult
from engine.rules.difficulty import require_unambiguous_dc
from engine.rules.house_rules import HouseRules
from engine.rules.request_options import Visibility
from engine.rules.request_resolution import make_check
from engine.rules.requests import CheckRequest, RollRequest
from engine.rules.stats import Stat


def roll_dice_expression(
    ctx: Context, input_text: str, character_name: str | None, roll_visibility: Visibility | None
) -> RollOutcome:
    """Roll the dice in `input_text`, with the sheet of the named or active character if there is one."""
    character = (
        character_lookup.get_acting_character(ctx, character_name)
        if character_name
        else character_lookup.find_active_character(ctx)
    )
    return roll_dice_for_character(ctx, input_text, character, roll_visibility, is_named=bool(character_name))


def roll_dice_for_character(
    ctx: Context, input_text: str, character: Character | None, roll_visibility: Visibility | None, *, is_named: bool
) -> RollOutcome:
    """Roll the dice or saved roll in `input_text`, with the modifiers of `character`.

    `is_named` is whether the caller selected `character` explicitly.
    """

    def parse_and_validate(candidate_text: str) -> RollRequest:
        request = parse_roll(candidate_text, character.sheet.modifiers if character else (), visibility=roll_visibility)
        visibility.require_roll_audience(ctx, request.show or "public")
        return request

    expanded_text = (
        saved_rolls.expand_saved_roll(input_text, character.sheet, ctx.pack)
        if character and not input_text[:1].isdecimal()
        else input_text
    )
    request = parse_with_suggestions(parse_and_validate, expanded_text)
    # A GM's roll is logged as their NPC's or retainer's only if they name it or use its sheet.
    is_character_roll = is_named or request.modifiers or expanded_text != input_text or not ctx.is_gm
    actor = Actor.from_character(character) if character and is_character_roll else Actor.from_caller(ctx)
    return rolls.roll_for_display(ctx, DiceRoll(request.dice, request.modifiers), actor, request.show)


def build_sheet_check(character: Character, request: CheckRequest, house_rules: HouseRules, carry: int = 0) -> Check:
    """Return the check that `request` describes for `character`. `carry` is the bonus from a previous check."""
    sheet, pack = character.sheet, house_rules.pack
    stat = request.find_explicit_stat(pack) or get_sheet_stat(sheet, request.stat, pack)
    added_modifier = 0
    for ability in request.adds:
        if not (stat.rated_mechanic and stat.ability == ability.upper()):  # Otherwise the stat already includes it.
            added_modifier += ladder.get_modifier(stats.get_stat(sheet, ability, pack).score or 0)
    return make_check(stat, request, house_rules, sheet.check_level, carry, added_modifier)


def build_character_check(ctx: Context, character: Character, request: CheckRequest, house_rules: HouseRules) -> Check:
    """Call `build_sheet_check` for a character that the caller may not be playing, and name it in any error's hints."""
    try:
        return build_sheet_check(character, request, house_rules)
    except Refusal as refusal:
        character_lookup.add_character_to_hints(ctx, character, refusal)
        raise


def get_sheet_stat(sheet: Sheet, name: str, pack: Pack) -> Stat:
    """Return the stat `name` of `sheet`. Raise `Refusal`, with suggestions, if it has none."""
    try:
        return stats.get_stat(sheet, name, pack)
    except AmbiguousInputError:
        raise
    except Refusal as refusal:
        raise build_unknown_stat_error(refusal.message, name, stats.list_stat_names(sheet, pack)) from None


def prepare_check(ctx: Context, request: CheckRequest, character_name: str | None) -> tuple[Actor, Check]:
    """Return the actor and the check for `request`: a sheet's stat, or a given `score` under the caller's name.

    Add any `carry` from the character's previous check. Raise `Refusal` if there is neither a sheet nor a score.
    """
    given_stat = request.find_explicit_stat(ctx.pack)
    if given_stat and (
        request.score is not None or (character_name is None and not character_lookup.find_active_character(ctx))
    ):
        if character_name is not None or request.carry:
            raise Refusal(t"`score` stands in for a sheet, so it cannot go with `character` or `carry`. Give one.")
        request.reject_fields(t"A check with no sheet", "adds", hint=t"Write it as a number, such as `+1`.")
        check = make_check(given_stat, request, ctx.house_rules)
        require_unambiguous_dc(request.difficulties, check.mechanic)
        return Actor.from_caller(ctx), check
    versus_suffix = f" vs {request.their_score}" if request.their_score else ""
    example = t"`{request.stat} score 14{versus_suffix}`"
    if not ctx.caller.location:
        raise Refusal(t"Sheets live in servers that Tenfoot has been added to. Here, give the score: {example}.")
    character = character_lookup.get_acting_character(
        ctx, character_name, t"{character_lookup.NO_SHEET_MESSAGE} Or give the score: {example}."
    )
    check = build_character_check(ctx, character, request, ctx.house_rules)
    require_unambiguous_dc(request.difficulties, check.mechanic)
    if request.carry:
        check = build_sheet_check(
            character, request, ctx.house_rules, calculate_carry(_get_previous_check_result(ctx, character), check)
        )
    return Actor.from_character(character), check


def _get_previous_check_result(ctx: Context, character: Character) -> CheckResult:
    """Return the result that `character` may carry. Raise `Refusal` if there is none.

    Each check or contest supersedes the one before, so no margin is carried twice.
    """
    channel_ids = {ctx.location.channel, ctx.location.parent}
    latest_rolls = [
        roll
        for channel_id in channel_ids
        if (roll := roll_queries.find_last_check(ctx.db, ctx.server, channel_id, character.id))
    ]
    if not latest_rolls:
        raise Refusal(t"{character.name} has no earlier check here to carry. Leave `carry` out.")
    previous_roll = max(latest_rolls, key=lambda roll: roll.number)
    if not visibility.is_public(previous_roll.show):
        raise Refusal(t"This table has not seen {character.name}'s previous check, so it cannot be carried.")
    if roll_queries.has_checked_since(ctx.db, character.owner, character.id, previous_roll.number):
        raise Refusal(
            t"{character.name}'s previous check was in another channel or thread, so it cannot be carried here."
        )
    result = previous_roll.replay_roll()
    if isinstance(result, ContestResult):
        return result.get_side_result(is_second=previous_roll.character != character.id)
    assert isinstance(result, CheckResult)
    return result
