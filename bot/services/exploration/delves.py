"""The public side of a delve: starting one, its card and its buttons. Wandering checks are separate, and secret."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from bot.services import character_lookup, refreshes, tables, visibility
from bot.services.characters import sheets
from bot.services.clock import delve_clock, timed_effects
from bot.services.combat import effects
from bot.services.context import Context
from bot.storage.queries import delves, experience, fights
from bot.storage.queries.delves import DelveRecord, DelveSnapshot
from engine.errors import Refusal
from engine.gameplay.characters import gear
from engine.gameplay.combat.combatants import Effect
from engine.gameplay.combat.effects import EffectDiff
from engine.gameplay.exploration import lights, turns
from engine.gameplay.exploration.delve import Delve, RestStatus, WanderingMonsters
from engine.gameplay.exploration.lights import LightChoice
from engine.models.sheet import Sheet
from engine.parsing.commands.exploration import is_show_request, parse_wandering_monsters
from engine.parsing.suggestions import parse_with_suggestions
from engine.text.normalization import add_indefinite_article

_OUTDATED_CLICK_MESSAGE = "The delve has moved on since that was drawn, so that tap did nothing."


class ActiveLight(NamedTuple):
    """A burning light, as the delve's card displays it."""

    name: str
    bearer: str | None
    turns_left: int


class DelveCard(NamedTuple):
    """The data that the card of a delve displays."""

    delve_id: int
    version: int
    turn: int
    minutes: int
    lights: list[ActiveLight]
    effects: list[tuple[str, Effect]]  # Each with the name of the character who has it.
    expired_effects: list[tuple[str, Effect]]
    rest: RestStatus
    penalty: int
    is_ended: bool


class DelveStart(NamedTuple):
    """The result of `/delve`: the card, and the wandering monster settings that only the GM sees."""

    card: DelveCard
    wanderers: WanderingMonsters | None


class DelveFeedback(NamedTuple):
    """The private response to the member who clicked a delve's button."""

    text: str
    suggested_command: str = ""


def start_delve(ctx: Context, input_text: str) -> DelveStart:
    """Start a delve with the wandering monsters in `input_text`, or for `show` return the active one.

    During a delve this changes only the wandering monsters, as when the party descends a level.
    """
    active_record = find_active_delve(ctx)
    if is_show_request(input_text):
        if not active_record:
            raise Refusal(t"No delve is under way here. Start one with `/delve 1`, or name a table.")
        return DelveStart(load_delve_card(ctx, active_record.id), active_record.delve.wanderers)
    wanderers = parse_with_suggestions(
        partial(parse_wandering_monsters, table_names=tables.list_rollable_table_names(ctx), pack=ctx.pack), input_text
    )
    record = active_record or DelveRecord(ctx.caller.interaction, Delve(None))
    save_delve(ctx, replace(record, delve=replace(record.delve, wanderers=wanderers)))
    return DelveStart(load_delve_card(ctx, record.id), wanderers)


def find_active_delve(ctx: Context) -> DelveRecord | None:
    """Return this channel's delve, or None if there is none or it has ended."""
    record = delves.find_latest_delve(ctx.db, ctx.location)
    return record if record and not record.ended else None


def load_delve(ctx: Context, delve_id: int) -> DelveRecord:
    """Return the delve `delve_id`, even if it has ended. Raise `Refusal` unless it is this channel's latest."""
    record = delves.find_latest_delve(ctx.db, ctx.location)
    if not record or record.id != delve_id:
        raise Refusal(t"That delve is over. `/delve show` posts the one under way.")
    return record


def save_delve(ctx: Context, record: DelveRecord) -> None:
    """Store `record` as this channel's delve."""
    delves.upsert_delve(ctx.db, ctx.location, record)


def load_delve_card(ctx: Context, delve_id: int) -> DelveCard:
    """Return the data for the card of the delve `delve_id`. A hidden light bearer is not named."""
    record = load_delve(ctx, delve_id)
    delve, rules = record.delve, ctx.pack.delve
    bearers = character_lookup.load_characters_by_ids(ctx, [light.bearer for light in delve.lights if light.bearer])
    bearer_names = {bearer.id: bearer.name for bearer in bearers if not visibility.is_hidden(bearer)}
    members, previous_effects = effects.load_party_combatants(ctx), record.earlier[-1].effects if record.earlier else {}
    expired_effects = {
        member.id: _subtract_effects_by_name(previous_effects.get(member.id, ()), member.effects) for member in members
    }
    return DelveCard(
        delve_id=delve_id,
        version=record.version,
        turn=delve.turn,
        minutes=delve.turn * rules.minutes,
        lights=[
            ActiveLight(light.name, bearer_names.get(light.bearer or 0), light.out_at - delve.turn)
            for light in delve.lights
        ],
        effects=[(member.name, effect) for member in members for effect in member.effects],
        expired_effects=[(member.name, effect) for member in members for effect in expired_effects[member.id]],
        rest=delve.get_rest_status(rules),
        penalty=delve_clock.get_rest_penalty(ctx),
        is_ended=record.ended,
    )


def _subtract_effects_by_name(
    previous_effects: Iterable[Effect], current_effects: Iterable[Effect]
) -> tuple[Effect, ...]:
    """Return those of `previous_effects` whose name is not among `current_effects`."""
    current_names = {effect.name for effect in current_effects}
    return tuple(effect for effect in previous_effects if effect.name not in current_names)


def advance_delve_turn(
    ctx: Context, delve_id: int, expected_turn: int, *, is_resting: bool = False
) -> DelveFeedback | None:
    """Advance the delve and its effects by one turn. Return feedback instead if it is not at `expected_turn`."""
    record = load_delve(ctx, delve_id)
    if record.ended or record.delve.turn != expected_turn:
        return DelveFeedback(_OUTDATED_CLICK_MESSAGE)
    fight = fights.get_active_fight(ctx.db, ctx.location)
    effect_diff = timed_effects.advance_effects(ctx, effects.load_party_combatants(ctx), 1, fight)
    snapshot = replace(delve_clock.build_delve_snapshot(record, effect_diff), fight=fight.id if fight else None)
    save_delve(ctx, record.with_next_version(turns.advance_turn(record.delve, is_resting=is_resting), snapshot))
    refreshes.schedule_fight_card_refresh(ctx)
    return None


def activate_light(ctx: Context, delve_id: int, version: int) -> DelveFeedback | None:
    """Light a light source for the caller's active character, and consume its fuel. Return any feedback.

    `version` is the delve's version on the clicked card, so that a double click lights only one.
    """
    record, character = load_delve(ctx, delve_id), character_lookup.find_active_character(ctx)
    if character and visibility.is_hidden(character):
        character = None
    bearer_id = character.id if character else None
    if record.ended or any(
        snapshot.lit and snapshot.bearer == bearer_id and snapshot.version >= version for snapshot in record.earlier
    ):
        return DelveFeedback(_OUTDATED_CLICK_MESSAGE)
    light = lights.choose_light(character.sheet if character else None, ctx.pack)
    add_delve_light(ctx, record, light, bearer_id)
    if character and light.fuel:
        sheets.save_sheets(ctx, [(character, gear.remove_item(character.sheet, light.fuel, 1, ctx.pack)[0])])
    return _build_light_feedback(ctx, character.sheet, light) if character and character.sheet.gear else None


def add_delve_light(ctx: Context, record: DelveRecord, light: LightChoice, bearer_id: int | None) -> None:
    """Add `light` to the delve `record`, and store it. The calling code must remove the fuel from the sheet."""
    snapshot = DelveSnapshot(record.delve, record.version, lit=True, bearer=bearer_id, fuel=light.fuel)
    save_delve(
        ctx, record.with_next_version(turns.add_light(record.delve, light.name, bearer_id, ctx.pack.delve), snapshot)
    )


def _build_light_feedback(ctx: Context, sheet: Sheet, light: LightChoice) -> DelveFeedback | None:
    """Return a note if `light` was lit without fuel or `sheet` has another usable light, or else None."""
    light_name = light.name.lower()
    if not light.fuel:
        missing_items = " and no ".join(lights.list_missing_light_supplies(sheet, ctx.pack))
        return DelveFeedback(
            f"{sheet.name} has no {missing_items}. I lit {add_indefinite_article(light_name)} anyway, and took nothing."
        )
    if alternative_names := [
        alternative.name.lower() for alternative in lights.list_usable_lights(sheet, ctx.pack) if alternative != light
    ]:
        return DelveFeedback(
            f"That lit {add_indefinite_article(light_name)}. For the {alternative_names[0]}:",
            f"/gear light {alternative_names[0]}",
        )
    return None


def end_delve(ctx: Context, delve_id: int) -> DelveFeedback | None:
    """End the delve `delve_id`. Return a reminder if the party has banked XP."""
    record = load_delve(ctx, delve_id)
    if not record.ended:
        save_delve(ctx, replace(record.with_next_version(record.delve), ended=True))
        refreshes.schedule_fight_card_refresh(ctx)  # It may display the penalty for an overdue rest.
    banked_xp = sum(experience.load_banked_xp(ctx.db, ctx.location).values())
    return (
        DelveFeedback(f"The party has {banked_xp:,} XP banked. Once they are home:", "/xp banked")
        if banked_xp
        else None
    )


def undo_delve_step(ctx: Context, delve_id: int, version: int) -> DelveFeedback | None:
    """Revert the delve's latest step. Return feedback instead if it has none, or is not at `version`.

    Also restore any fuel that the step consumed and any effects that it shortened, and resume an ended delve.
    """
    record = load_delve(ctx, delve_id)
    if record.version != version:
        return DelveFeedback(_OUTDATED_CLICK_MESSAGE)
    if not record.earlier:
        return DelveFeedback("There is nothing more to undo.")
    *older_snapshots, snapshot = record.earlier
    delve = replace(snapshot.delve, wanderers=record.delve.wanderers)
    if delve.turn == record.delve.turn:  # Keep this turn's wandering check.
        delve = replace(record.delve, lights=delve.lights)
    if snapshot.fuel and (bearer := character_lookup.find_character_by_id(ctx, snapshot.bearer)):
        sheets.save_sheets(ctx, [(bearer, gear.add_item(bearer.sheet, snapshot.fuel, 1, ctx.pack)[0])])
    fight = fights.get_active_fight(ctx.db, ctx.location)
    same_fight = fight if fight and fight.id == snapshot.fight else None
    timed_effects.revert_effects(ctx, EffectDiff(snapshot.effects, snapshot.effects_after), same_fight)
    save_delve(ctx, DelveRecord(delve_id, delve, ended=False, version=version + 1, earlier=tuple(older_snapshots)))
    return None
