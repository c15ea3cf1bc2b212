"""Create a character: its scores, its class and its starting kit."""

from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

from bot.services import character_lookup, visibility
from bot.services.actors import Actor
from bot.services.characters import sheets
from bot.services.characters.sheets import SheetView
from bot.services.context import Context
from bot.services.rolls import LabelledResult, SheetRoller
from bot.storage.queries.characters import SerializedSheet
from engine.dice.rolling import RollBatch
from engine.errors import Refusal
from engine.gameplay.characters import creation
from engine.gameplay.characters.classes import find_class_level
from engine.gameplay.characters.gear import Purchase
from engine.importers.npcs import parse_npc_stat_line
from engine.models.sheet import Sheet
from engine.packs.schema.entries import CharacterClass
from engine.parsing.sheet_text.new_character import parse_new_character
from engine.parsing.sheet_text.writer import validate_sheet_size
from engine.text.normalization import add_indefinite_article


class CharacterCreation(NamedTuple):
    """The result of one step of creating a character."""

    view: SheetView
    is_private: bool
    rolls: Sequence[LabelledResult[RollBatch]] = ()
    purchases: Sequence[Purchase] = ()
    previous_name: str | None = None  # The character that the caller played before, and can switch back to.
    employer: Sheet | None = None  # Set only for a retainer.


def create_character(ctx: Context, name: str, stats_text: str | None, is_npc: bool) -> CharacterCreation:
    """Create the character `name` for the caller from `stats_text`, and roll whatever the pack needs to complete it.

    It becomes their active character unless it is an NPC, a retainer or dead. Raise `Refusal` if the name is in use.
    """
    monster_sheet = parse_npc_stat_line(name, stats_text, is_npc, ctx.house_rules)
    sheet, has_stats = (
        (monster_sheet, True) if monster_sheet else parse_new_character(name, stats_text, is_npc, ctx.house_rules)
    )
    dice = SheetRoller(ctx, Actor(sheet.name, ctx.user), visibility.get_sheet_roll_visibility(sheet))
    sheet = creation.initialize_sheet(sheet, has_stats, ctx.pack, dice)
    is_hidden, active_character = visibility.is_hidden(sheet), character_lookup.find_active_character(ctx)
    character_lookup.require_unused_name(
        ctx, ctx.user, sheet.name, t"Pick another name, or change that one with `/sheet edit`."
    )
    (character_id,) = sheets.add_characters(
        ctx,
        [SerializedSheet.from_sheet(validate_sheet_size(sheet))],
        should_activate=not (is_hidden or sheet.retainer or sheet.dead),
    )
    result = CharacterCreation(SheetView(character_id, sheet, ctx.house_rules), is_hidden, dice.results)
    if not active_character or is_hidden or visibility.is_hidden(active_character):
        return result
    if sheet.retainer:
        return result._replace(employer=active_character.sheet)
    return result if active_character.sheet.hp == 0 else result._replace(previous_name=active_character.name)


def hash_class_name(character_class: CharacterClass) -> int:
    """Return the number that identifies `character_class` on its button, which may outlive the pack."""
    return crc32(character_class.name.encode())


def choose_class(ctx: Context, character_id: int, class_hash: int) -> CharacterCreation:
    """Give the character the class whose `hash_class_name` is `class_hash`, and roll what depends on it.

    Raise `Refusal` if the pack has no such class, or the character already has one.
    """
    character = character_lookup.get_usable_character(ctx, character_id)
    sheet, dice = character.sheet, SheetRoller.from_character(ctx, character)
    chosen_class = next(
        (
            character_class
            for character_class in ctx.pack.classes.values()
            if hash_class_name(character_class) == class_hash
        ),
        None,
    )
    if not chosen_class:
        raise Refusal(t"This table's game no longer has that class. Give one with `/sheet set class`.")
    if class_level := find_class_level(sheet, ctx.pack):
        raise Refusal(
            t"{sheet.name} is {add_indefinite_article(class_level.character_class.name)} already. "
            t"`/sheet set class` changes that."
        )
    sheet = creation.complete_sheet(sheet.replace_fields(character_class=chosen_class.name), ctx.pack, dice)
    sheets.save_sheet(ctx, character, sheet)
    return _build_creation_result(ctx, character_id, sheet)._replace(rolls=dice.results)


def buy_starting_kit(ctx: Context, character_id: int) -> CharacterCreation:
    """Buy the starting kit for the character. Raise `Refusal` if it already has gear, or can afford nothing."""
    character = character_lookup.get_usable_character(ctx, character_id)
    if not creation.should_offer_kit(character.sheet, ctx.pack):
        raise Refusal(t"{character.name} has gear already, or no coins. `/gear buy` gets more.")
    purchases = creation.buy_starting_kit(character.sheet, ctx.pack)
    if not purchases:
        raise Refusal(t"{character.name} cannot afford anything in the kit.")
    sheets.save_sheet(ctx, character, purchases[-1].sheet)
    return _build_creation_result(ctx, character_id, purchases[-1].sheet)._replace(purchases=purchases)


def _build_creation_result(ctx: Context, character_id: int, sheet: Sheet) -> CharacterCreation:
    """Return a creation result for `sheet` with no rolls or purchases, private if it is an NPC's."""
    return CharacterCreation(SheetView(character_id, sheet, ctx.house_rules), visibility.is_hidden(sheet))
