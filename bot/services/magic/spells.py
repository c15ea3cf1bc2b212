"""Prepare and cast spells, and turn undead."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from bot.services import character_lookup, rolls, visibility
from bot.services.actors import Actor
from bot.services.characters import sheets
from bot.services.characters.sheets import SheetView
from bot.services.combat import health
from bot.services.combat.health import HpUpdate
from bot.services.context import Context
from bot.services.rolls import LabelledResult, SheetRoller
from bot.storage.queries.characters import Character
from engine.dice.rolling import RollBatch
from engine.errors import AmbiguousInputError, Refusal
from engine.gameplay.characters import magic, turning
from engine.gameplay.characters.turning import TurningResult
from engine.gameplay.combat.naming import FoeNames
from engine.models.sheet import Sheet
from engine.packs.schema.entries import Spell
from engine.parsing.commands.command_text import split_command_text
from engine.parsing.commands.spells import is_spell_list_request, parse_cast, parse_spell_list
from engine.parsing.suggestions import parse_with_suggestions
from engine.roll_log.roll_types import DiceRoll
from engine.rules.health import HpChange
from engine.rules.request_options import Visibility
from engine.rules.requests import CastRequest
from engine.text.normalization import normalize_name


class CastOutcome(NamedTuple):
    """The result of `/cast`, excluding what the spell does to a fight's foes."""

    # The caster's sheet after casting.
    view: SheetView
    spell: Spell
    request: CastRequest
    target_name: str | None
    roll: LabelledResult[RollBatch] | None
    hp_update: HpUpdate | None
    is_private: bool
    action_id: int | None
    is_on_foes: bool
    updated_sheets: list[tuple[Character, Sheet]]  # Each character as it was loaded, with its new sheet.


class TurningOutcome(NamedTuple):
    """The result of `/turn`, excluding what it does to a fight's foes."""

    name: str
    result: TurningResult
    rolls: Sequence[LabelledResult[RollBatch]]
    label: str
    is_private: bool


class SpellChoices(NamedTuple):
    """The spells that the character `name` can choose from."""

    name: str
    spells: list[Spell]


def find_spell_choices(ctx: Context, input_text: str, character_name: str | None) -> SpellChoices | None:
    """Return the spells that the character can choose from, or None unless `input_text` asks for that list."""
    if not is_spell_list_request(input_text):
        return None
    sheet = character_lookup.get_readable_character(ctx, character_name).sheet
    spells = magic.list_preparable_spells(sheet, ctx.pack)
    if not spells:
        raise Refusal(t"{sheet.name} has no class that casts spells.")
    return SpellChoices(sheet.name, spells)


def set_prepared_spells(ctx: Context, input_text: str, character_name: str | None) -> SheetView:
    """Replace the character's prepared spells with those that `input_text` lists, and return its sheet."""
    character, pack = character_lookup.get_acting_character(ctx, character_name), ctx.pack

    def build_prepared_sheet(candidate_text: str) -> Sheet:
        sheet = character.sheet
        spell_names = parse_spell_list(candidate_text, partial(magic.find_spells, sheet, pack=pack))
        spells = [magic.get_spell(sheet, spell_name, pack) for spell_name in spell_names]
        return magic.prepare_spells(sheet, spells, pack) if spells else sheet.replace_fields(prepared=())

    return SheetView(
        character.id,
        sheets.save_sheet(ctx, character, parse_with_suggestions(build_prepared_sheet, input_text)).after,
        ctx.house_rules,
    )


def cast_spell(
    ctx: Context, input_text: str, character_name: str | None, build_foe_names: Callable[[str], FoeNames] | None = None
) -> CastOutcome:
    """Cast the spell in `input_text`: spend its slot, roll its dice, and apply them to a character where allowed.

    A fight passes `build_foe_names`, so that foes can be targets, and applies the spell to them itself.
    """
    caster = character_lookup.get_acting_character(ctx, character_name)
    request, spell, sheet, target = parse_with_suggestions(
        partial(_parse_cast_command, ctx, caster, build_foe_names), input_text
    )
    is_hidden = request.visibility == "secret" or any(
        visibility.is_hidden(character) for character in (caster, target or caster)
    )
    changes, dice = {caster.id: (caster, sheet)}, magic.get_spell_dice(spell, sheet.check_level)
    spell_roll = hp_update = None
    if dice and target and _should_apply_spell(ctx, spell, target):
        sheet_before = sheet if target.id == caster.id else target.sheet
        change = HpChange("+" if spell.does == "healing" else "-", dice, sheet_before.hp, sheet_before.max_hp)
        # A character's hit points are public, but the spell that an NPC casts is not.
        label = "" if is_hidden and not visibility.is_hidden(target) else spell.name
        sheet_after, hp_update = health.roll_hp_change(ctx, target, sheet_before, change, label)
        changes[target.id] = target, sheet_after
    elif dice:
        roll_visibility: Visibility = "secret" if is_hidden else "public"
        spell_roll = rolls.roll_and_log(
            ctx,
            DiceRoll(dice),
            Actor.from_character(caster),
            roll_visibility,
            label=spell.name,
            action_id=ctx.caller.interaction,
        )
    action_id = ctx.caller.interaction if hp_update or not request.is_slotless else None
    updated_sheets = list(changes.values())
    sheets.save_sheets(ctx, updated_sheets, action_id)
    view = SheetView(caster.id, changes[caster.id][1], ctx.house_rules)
    target_name = target.name if target else request.target and request.target.title()
    return CastOutcome(
        view,
        spell,
        request,
        target_name,
        spell_roll,
        hp_update,
        is_hidden,
        action_id,
        bool(request.target and not target),
        updated_sheets,
    )


def _should_apply_spell(ctx: Context, spell: Spell, target: Character) -> bool:
    """Return whether `spell` changes the hit points of `target`.

    Anyone may heal it; only its player or a GM may damage it.
    """
    can_damage = spell.does == "damage" and not spell.save and visibility.can_use_character(ctx, target)
    return target.sheet.hp is not None and (spell.does == "healing" or can_damage)


def _parse_cast_command(
    ctx: Context, caster: Character, build_foe_names: Callable[[str], FoeNames] | None, input_text: str
) -> tuple[CastRequest, Spell, Sheet, Character | None]:
    """Return the request, the spell, the caster's sheet after casting, and the target if it is a character."""
    sheet, pack = caster.sheet, ctx.pack
    foe_names = build_foe_names(input_text) if build_foe_names else None

    def list_names() -> list[str]:
        return [*(foe_names.phrases if foe_names else ()), *character_lookup.list_readable_names(ctx)]

    is_spell = partial(magic.find_spells, sheet, pack=pack)
    request = parse_cast(input_text, is_spell, magic.list_spell_names(sheet, pack), list_names, caster.key)
    if request.visibility == "blind":
        raise Refusal(t"A caster knows what they cast, so a spell cannot be `blind`. Use `secret`.")
    spell = magic.get_spell(sheet, request.spell, pack)
    target_foes = (foe_names and foe_names.find_foes(request.target)) or []
    if len(target_foes) > 1 and spell.can_change_hp and not spell.save:
        hint = t"To share it out, name nobody, and the GM uses `/hp`."
        message = t"I roll {spell.name} as one total, so it takes one foe. Which? {hint}"
        raise AmbiguousInputError(message, request.target or "", [foe.name for foe in target_foes[:5]])
    target = (
        character_lookup.get_readable_character(ctx, request.target) if request.target and not target_foes else None
    )
    if request.visibility == "secret" and target and spell.dice and not visibility.is_hidden(target):
        raise Refusal(
            t"The party can read {target.name}'s hit points, so a change to them cannot be hidden. Leave out `secret`."
        )
    return request, spell, sheet if request.is_slotless else magic.cast_spell(sheet, spell, pack), target


def list_spell_suggestions(ctx: Context, character_name: str | None, *, for_casting: bool) -> list[str]:
    """Return the names of the spells that the character can prepare.

    With `for_casting`, return its prepared spells, and then those of each level with a free slot. Names may repeat.
    """
    sheet = character_lookup.get_acting_character(ctx, character_name).sheet
    slots = magic.list_spell_slots(sheet, ctx.pack)
    levels = [level_slots.level for level_slots in slots if level_slots.free_count or not for_casting]
    prepared_names = [spell for level_slots in slots for spell in level_slots.ready_spells] if for_casting else []
    return prepared_names + [spell.name for spell in magic.list_class_spells(sheet, ctx.pack) if spell.level in levels]


def roll_turning(
    ctx: Context, input_text: str, character_name: str | None, resolve_column: Callable[[str], str] | None = None
) -> TurningOutcome:
    """Roll the character's attempt to turn the undead that `input_text` describes.

    A fight passes `resolve_column`, which finds the turning table's column, since it may have undead that the pack
    lacks.
    """
    cleric, pack = character_lookup.get_acting_character(ctx, character_name), ctx.pack
    find_column = resolve_column or partial(turning.resolve_turning_column, cleric.sheet, pack=pack)

    def parse_and_resolve(candidate_text: str) -> tuple[str, str, bool]:
        undead_text, label, roll_visibility = split_command_text(candidate_text)
        if roll_visibility == "blind":
            raise Refusal(t"The cleric sees whether the dead flee, so this cannot be `blind`. Use `secret`.")
        return find_column(normalize_name(undead_text)), label, roll_visibility == "secret"

    column, label, is_secret = parse_with_suggestions(parse_and_resolve, input_text)
    is_private = is_secret or visibility.is_hidden(cleric)
    dice = SheetRoller(ctx, Actor.from_character(cleric), "secret" if is_private else "public")
    return TurningOutcome(
        cleric.name, turning.roll_turning(cleric.sheet, column, pack, dice), dice.results, label, is_private
    )
