"""Change hit points, and apply rests and deaths."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from bot.services import change_log, character_lookup, rolls, visibility
from bot.services.actors import Actor
from bot.services.characters import sheets
from bot.services.clock import delve_clock, timed_effects
from bot.services.combat import loading, steps
from bot.services.context import Context
from bot.services.parties import membership
from bot.services.parties.active_characters import ActiveCharacter
from bot.services.rolls import LabelledResult
from bot.storage.queries.characters import Character
from engine.errors import Refusal
from engine.models.sheet import Sheet
from engine.parsing.commands.hp import parse_hp
from engine.parsing.commands.party import parse_rest
from engine.parsing.suggestions import parse_with_suggestions
from engine.rules.health import HpChange, HpResult
from engine.rules.request_options import merge_option_values
from engine.rules.request_resolution import make_hp_change
from engine.rules.requests import HpRequest, RestRequest
from engine.text.normalization import normalize_name


class HpUpdate(NamedTuple):
    """The damage or healing that was applied to one character."""

    character_id: int
    roll: LabelledResult[HpResult]
    can_die: bool


class HpOutcome(NamedTuple):
    """The result of changing the hit points of one character or of the party."""

    updates: list[HpUpdate]
    is_private: bool
    action_id: int
    is_party: bool = False
    skipped_names: Sequence[str] = ()  # Characters whose sheets have no hit points.


class ElapsedTime(NamedTuple):
    """The consequences of the time that a rest took."""

    # Characters whose effects were shortened or expired.
    affected_names: list[str]
    delve_turns: int  # 0 unless a delve's clock advanced.


class RestOutcome(NamedTuple):
    """The result of `/rest`."""

    is_whole_day: bool
    label: str
    names: list[str]
    caster_names: list[str]  # Characters whose spells were restored.
    hp_updates: list[HpUpdate]
    elapsed_time: ElapsedTime
    is_private: bool
    action_id: int | None


class DeathOutcome(NamedTuple):
    """The result of marking a character as dead."""

    sheet: Sheet
    active_character: ActiveCharacter | None
    is_private: bool
    action_id: int


def update_character_hp(ctx: Context, input_text: str, character_name: str | None) -> HpOutcome:
    """Parse `input_text`, and apply the hit point change to one character or to the party."""
    request, changes, skipped_names = parse_with_suggestions(
        lambda candidate_text: _parse_hp_command(ctx, candidate_text, character_name), input_text
    )
    results = [roll_hp_change(ctx, character, character.sheet, change, request.label) for character, change in changes]
    action_id, is_private = ctx.caller.interaction, visibility.is_hidden(changes[0][0])
    updated_sheets = [(character, sheet) for (character, _), (sheet, _) in zip(changes, results, strict=True)]
    steps.save_hp_changes(ctx, updated_sheets, action_id, is_manual=request.sign == "=")
    return HpOutcome(
        [hp_update for _, hp_update in results], is_private, action_id, request.is_for_party, skipped_names
    )


def roll_hp_change(
    ctx: Context, character: Character, sheet: Sheet, change: HpChange, label: str
) -> tuple[Sheet, HpUpdate]:
    """Roll `change` for `character`. Return `sheet` with its new hit points, unsaved, and the update."""
    hp_roll = rolls.roll_and_log(
        ctx, change, Actor.from_character(character), visibility.get_sheet_roll_visibility(character), label=label
    )
    sheet = sheet.replace_fields(hp=hp_roll.result.hp, max_hp=hp_roll.result.max_hp)
    return sheet, HpUpdate(character.id, hp_roll, can_die=sheet.hp == 0 and not sheet.dead)


def _parse_hp_command(
    ctx: Context, input_text: str, character_name: str | None
) -> tuple[HpRequest, list[tuple[Character, HpChange]], list[str]]:
    """Return the request, each target with its change, and the names of those skipped for having no hit points."""
    request = parse_hp(input_text, character_lookup.make_name_loader(ctx), character=character_name)
    if request.is_for_party:
        candidates = membership.load_party_for_gm(ctx, "change the whole party's hit points")
        targets = [candidate for candidate in candidates if candidate.sheet.hp is not None] or candidates
    else:
        targets = candidates = [character_lookup.get_acting_character(ctx, request.character)]
    if request.is_hidden and not visibility.is_hidden(targets[0]):
        raise Refusal(
            t"The party can read {targets[0].name}'s hit points, so a change to them cannot be hidden. "
            t"Leave out `secret` or `blind`."
        )
    changes = []
    for character in targets:
        try:
            changes.append((character, make_hp_change(request, character.sheet.hp, character.sheet.max_hp)))
        except Refusal as refusal:
            character_lookup.add_character_to_hints(ctx, character, refusal)
            raise
    return request, changes, [candidate.name for candidate in candidates if candidate not in targets]


def apply_rest(ctx: Context, input_text: str, character_name: str | None) -> RestOutcome:
    """Rest the characters that `input_text` selects: restore spells, advance time, and heal after a whole day."""
    request, resting_characters = parse_with_suggestions(
        lambda candidate_text: _parse_rest_command(ctx, candidate_text, character_name), input_text
    )
    healing_dice, changes, hp_updates = ctx.pack.day_of_rest if request.is_full_day else None, [], []
    for character in resting_characters:
        sheet = character.sheet.replace_fields(cast=())
        if healing_dice and sheet.hp != sheet.max_hp:
            sheet, hp_update = roll_hp_change(
                ctx, character, sheet, HpChange("+", healing_dice, sheet.hp, sheet.max_hp), "a day's rest"
            )
            hp_updates.append(hp_update)
        changes.append((character, sheet))
    caster_names = [character.name for character in resting_characters if character.sheet.cast]
    sheets.save_sheets(ctx, changes, ctx.caller.interaction)
    elapsed_time = _advance_time_for_rest(ctx, request, resting_characters)
    action_id = ctx.caller.interaction if caster_names or hp_updates or elapsed_time.affected_names else None
    names = [character.name for character in resting_characters]
    is_private = visibility.is_hidden(resting_characters[0])
    return RestOutcome(
        request.is_full_day, request.label, names, caster_names, hp_updates, elapsed_time, is_private, action_id
    )


def _advance_time_for_rest(ctx: Context, request: RestRequest, resting_characters: Sequence[Character]) -> ElapsedTime:
    """Advance the effects of `resting_characters`.

    The delve's clock is the GM's, and advances only for the whole party.
    """
    turn_count = ctx.pack.delve.day if request.is_full_day else ctx.pack.delve.night
    names_by_id = {character.id: character.name for character in resting_characters}
    effect_diff = timed_effects.advance_effects(ctx, loading.load_combatants(ctx, resting_characters), turn_count)
    change_log.record_effect_changes(ctx, names_by_id, effect_diff, ctx.caller.interaction)
    has_clock_advanced = request.is_for_party and delve_clock.advance_delve_for_rest(ctx, turn_count, effect_diff)
    if effect_diff.after or has_clock_advanced:
        delve_clock.schedule_delve_card_refresh(ctx)
    return ElapsedTime(
        [names_by_id[character_id] for character_id in effect_diff.after], turn_count if has_clock_advanced else 0
    )


def _parse_rest_command(
    ctx: Context, input_text: str, character_name: str | None
) -> tuple[RestRequest, list[Character]]:
    """Return the request and who rests. By default a GM rests the party, and a player their own characters in it."""
    request = parse_rest(input_text, character_lookup.make_name_loader(ctx))
    character_name = merge_option_values(
        t"`character`", request.character, character_name and normalize_name(character_name)
    )
    if not character_name and (request.is_for_party or ctx.is_gm):
        party_members = membership.load_party_for_gm(ctx, "rest the whole party")
        if loading.find_active_card_id(ctx):
            raise Refusal(t"The party cannot rest during a fight. Tap End first. `/fight show` posts its card again.")
        return replace(request, is_for_party=True), party_members
    own_members = [] if character_name else membership.list_own_party_members(ctx)
    resting_characters = character_lookup.load_characters(ctx, own_members) or [
        character_lookup.get_acting_character(ctx, character_name)
    ]
    membership.require_alive(resting_characters[0])
    return replace(request, is_for_party=False), resting_characters


def mark_character_dead(ctx: Context, character_id: int) -> DeathOutcome:
    """Mark the character as dead. Raise `Refusal` unless it is alive and at 0 HP."""
    character = character_lookup.get_usable_character(ctx, character_id)
    if character.dead:
        raise Refusal(t"{character.name} is dead already.")
    if character.sheet.hp != 0:
        raise Refusal(t"{character.name} is no longer at 0 HP. If they died all the same, use `/sheet set dead`.")
    previously_played = character_lookup.find_played_character(ctx, character.owner)
    sheets.save_sheet(ctx, character, character.sheet.replace_fields(dead=True), ctx.caller.interaction)
    active_character = None
    if previously_played and previously_played.id == character_id and previously_played.chosen:
        replacement = character_lookup.find_played_character(ctx, character.owner)
        active_character = ActiveCharacter(
            replacement.name if replacement else None, character.owner_name or "Its player"
        )
    return DeathOutcome(character.sheet, active_character, visibility.is_hidden(character), ctx.caller.interaction)
