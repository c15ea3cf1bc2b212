"""Roll from the buttons and menus of a sheet."""

from typing import Literal, NamedTuple

from bot.services import character_lookup, rolls, visibility
from bot.services.actors import Actor
from bot.services.characters import sheets
from bot.services.characters.sheets import SheetView
from bot.services.checks import sheet_checks
from bot.services.combat import attacks
from bot.services.context import Context
from bot.services.rolls import RollOutcome
from engine.rules.requests import CheckRequest
from engine.text.normalization import normalize_name

SheetRollType = Literal["check", "attack", "dice"]


class SheetRollOutcome(NamedTuple):
    """A roll made from a sheet's button or menu, with the sheet to redraw."""

    view: SheetView
    outcome: RollOutcome


def roll_from_sheet(ctx: Context, character_id: int, roll_type: str, name: str) -> SheetRollOutcome:
    """Roll the weapon, saved roll or stat `name` of the character.

    `roll_type` ("attack", "dice" or "check") selects which.
    """
    character = character_lookup.get_usable_character(ctx, character_id)
    actor, roll_visibility = Actor.from_character(character), visibility.get_sheet_roll_visibility(character)
    if roll_type == "attack":
        outcome = attacks.roll_untargeted_attack(ctx, actor, name, roll_visibility)
    elif roll_type == "dice":
        outcome = sheet_checks.roll_dice_for_character(ctx, name, character, roll_visibility, is_named=True)
    else:
        outcome = rolls.roll_for_display(
            ctx,
            sheet_checks.build_character_check(ctx, character, CheckRequest(normalize_name(name)), ctx.house_rules),
            actor,
            roll_visibility,
        )
    return SheetRollOutcome(sheets.build_sheet_view(ctx, character), outcome)
