"""Change a character's coins and inventory."""

from contextlib import suppress
from functools import partial
from typing import NamedTuple

from bot.services import character_lookup, visibility
from bot.services.characters import sheets
from bot.services.characters.sheets import SheetUpdate, SheetView
from bot.services.clock import delve_clock
from bot.services.context import Context
from bot.services.exploration import delves
from bot.services.parties import membership
from bot.storage.queries.characters import Character
from engine.errors import Refusal
from engine.gameplay.characters import gear
from engine.gameplay.characters.trading import Trade, TradeStepResult
from engine.gameplay.exploration.lights import LightChoice
from engine.models.inventory import InventoryItem
from engine.models.sheet import Sheet
from engine.parsing.commands.gear import is_shop_request, parse_gear, split_partial_gear_text
from engine.parsing.sheet_text.writer import validate_sheet_size
from engine.parsing.suggestions import parse_with_suggestions
from engine.rules.house_rules import HouseRules
from engine.rules.requests import GearRequest, GearStep

MAX_SHARE_STEPS = 6  # each changes every sheet in the party
_LOSSLESS_VERBS = ("add", "wear", "take off", "use", "light")


class TradeResult(NamedTuple):
    """The result of a `/gear` command that has one or more steps."""

    view: SheetView
    before: Sheet
    step_results: list[TradeStepResult]
    label: str
    is_private: bool
    action_id: int | None  # None unless it can be undone.


class Shop(NamedTuple):
    """The data for the price list: the house rules, and the sheet of the character who would buy."""

    house_rules: HouseRules
    buyer: Sheet | None


def run_gear_command(ctx: Context, input_text: str, character_name: str | None) -> TradeResult | SheetView | Shop:
    """Apply the steps in `input_text`. Return the sheet if it has none, or the price list if it asks for that."""
    if is_shop_request(input_text):
        return _build_shop(ctx, character_name)
    character = character_lookup.get_readable_character(ctx, character_name)
    request, step_results, changes = parse_with_suggestions(partial(_plan_trade, ctx, character), input_text)
    if not request.steps:
        return sheets.build_sheet_view(ctx, character)
    new_lights = [
        LightChoice(step_result.goods.name, step_result.fuel)
        for step_result in step_results
        if step_result.fuel and isinstance(step_result.goods, InventoryItem)
    ]
    has_loss = (
        any(step_result.verb not in _LOSSLESS_VERBS for step_result in step_results)
        and changes[0][1] != character.sheet
    )
    action_id = ctx.caller.interaction if has_loss or len(changes) > 1 else None
    sheets.save_sheets(ctx, changes, action_id)
    for light in new_lights:
        _add_light_to_active_delve(ctx, light, character)
    is_private = request.is_hidden or any(visibility.is_hidden(changed_character) for changed_character, _ in changes)
    return TradeResult(
        SheetView(character.id, changes[0][1], ctx.house_rules),
        character.sheet,
        step_results,
        request.label,
        is_private,
        action_id,
    )


def _add_light_to_active_delve(ctx: Context, light: LightChoice, bearer: Character) -> None:
    """Store `light` in the active delve, carried by `bearer`, and schedule a redraw of the delve's card."""
    record = delves.find_active_delve(ctx)
    assert record
    delves.add_delve_light(ctx, record, light, bearer.id)
    delve_clock.schedule_delve_card_refresh(ctx)


def _build_shop(ctx: Context, character_name: str | None) -> Shop:
    """Return the price list's data for the named or active character. Raise `Refusal` if the pack has no equipment."""
    if not ctx.pack.equipment:
        raise Refusal(t"This table's game has no price list. Name a price: `buy mule for 30 {ctx.pack.money.main}`.")
    buyer = (
        character_lookup.get_readable_character(ctx, character_name)
        if character_name
        else character_lookup.find_active_character(ctx)
    )
    return Shop(ctx.house_rules, buyer.sheet if buyer else None)


def list_gear_completions(ctx: Context, query: str, character_name: str | None) -> tuple[str, str, list[str]]:
    """Return the complete prefix of `query`, its incomplete last part, and the candidates for that part."""
    prefix, verb, fragment = split_partial_gear_text(query)
    candidates = [] if verb else ["show", "shop"]
    if verb == "buy" or (verb == "add" and fragment):  # Added items are seldom from the price list.
        candidates = list(ctx.pack.equipment)
    elif verb and verb not in ("add", "share"):
        with suppress(Refusal):
            candidates = [item.name for item in character_lookup.get_acting_character(ctx, character_name).sheet.gear]
    return prefix, fragment, candidates


def _plan_trade(
    ctx: Context, character: Character, input_text: str
) -> tuple[GearRequest, list[TradeStepResult], list[tuple[Character, Sheet]]]:
    """Parse `input_text`, and return the request, each step's result and the changed sheets. Nothing is saved."""
    request = parse_gear(input_text, ctx.pack, character_lookup.make_name_loader(ctx))
    if request.steps:
        character_lookup.require_usable_character(ctx, character)
    share_count = sum(step.verb == "share" for step in request.steps)
    if share_count > MAX_SHARE_STEPS:
        raise Refusal(
            t"One `/gear` shares at most {MAX_SHARE_STEPS} sums, and this has {share_count}. "
            t"Add up each kind of coin first."
        )
    share_recipients = membership.load_character_group(ctx, membership.list_party_members(ctx)) if share_count else []
    recipients_by_step = [
        share_recipients if step.verb == "share" else _resolve_step_recipients(ctx, character, step)
        for step in request.steps
    ]
    characters_by_id = {
        participant.id: participant for group in ([character], *recipients_by_step) for participant in group
    }
    is_in_delve = any(step.verb in ("light", "use") for step in request.steps) and bool(delves.find_active_delve(ctx))
    trade = Trade(
        {character_id: participant.sheet for character_id, participant in characters_by_id.items()},
        character.id,
        ctx.pack,
        is_in_delve=is_in_delve,
    )
    step_results = [
        trade.apply_step(step, [participant.id for participant in group])
        for step, group in zip(request.steps, recipients_by_step, strict=True)
    ]
    # The delve's Undo reverts a light. A second Undo for the other steps could restore its fuel twice.
    lights = [result.goods for result in step_results if result.fuel and isinstance(result.goods, InventoryItem)]
    if len(step_results) > 1 and lights:
        raise Refusal(t"During a delve, light the {lights[0].name} in a `/gear` of its own. I did none of that.")
    changes = [(participant, trade.sheets[character_id]) for character_id, participant in characters_by_id.items()]
    for participant, sheet in changes:
        if sheet.gear != participant.sheet.gear:
            validate_sheet_size(sheet)
    return request, step_results, changes


def _resolve_step_recipients(ctx: Context, giver: Character, step: GearStep) -> list[Character]:
    """Return the receiver that `step` names as a list, or an empty list. Raise `Refusal` if it is `giver`."""
    recipients = [character_lookup.get_readable_character(ctx, step.receiver)] if step.receiver else []
    if recipients and recipients[0].id == giver.id:
        raise Refusal(t"{giver.name} has that already. Give it to someone else.")
    return recipients


def reset_armour_override(ctx: Context, character_id: int) -> SheetUpdate:
    """Remove the manually entered AC, so that gear determines it. Raise `Refusal` if the gear gives no AC."""
    character = character_lookup.get_usable_character(ctx, character_id)
    if gear.calculate_gear_armour(character.sheet, ctx.pack) is None:
        raise Refusal(t"{character.name} has no gear for an AC to follow.")
    return sheets.save_sheet(ctx, character, character.sheet.replace_fields(armour=None))
