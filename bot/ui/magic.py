"""Render the replies to `/prepare`, `/cast` and `/turn`."""

from dataclasses import replace

from bot.services.characters.sheets import SheetView
from bot.services.magic.spells import CastOutcome, SpellChoices, TurningOutcome
from bot.ui.health import render_dead_buttons
from bot.ui.layout import SPACE, join_inline, join_lines, join_truncated
from bot.ui.markdown import FAILURE_EMOJI, SUCCESS_EMOJI, Markdown, Markup, format_code
from bot.ui.reply import AccentColour, Reply, render_private_pages, render_undo_buttons
from bot.ui.rolls import format_roll, format_roll_subtext
from bot.ui.sheet_text import format_spell_lines
from engine.gameplay.characters import magic
from engine.text.normalization import add_indefinite_article, format_count

SPELL_LIST_HINT = t"-# `/prepare list` says what each spell does."

_MAX_LEVEL_SECTION_LENGTH = 3800


def render_prepare_result(result: SheetView | SpellChoices) -> Reply:
    """Render the `result` of `/prepare` privately: the character's spell slots, or the spells available to them."""
    if isinstance(result, SpellChoices):
        return _render_spell_choices(result)
    sheet, pack = result.sheet, result.house_rules.pack
    prepared_spells = [
        spell for spell in magic.list_class_spells(sheet, pack) if spell.name in sheet.prepared and spell.summary
    ]
    text = join_lines(
        t"📖 **{sheet.name}**",
        *(format_spell_lines(sheet, pack) or [t"No spells."]),
        join_truncated((t"-# {spell.name}: {spell.summary}" for spell in prepared_spells), 1500),
    )
    return Reply(text, private=True)


def _render_spell_choices(choices: SpellChoices) -> Reply:
    """Render the spells in `choices` privately, grouped by level, each with its summary."""
    blocks = [t"📖 **Spells for {choices.name}**"]
    for level in sorted({spell.level for spell in choices.spells}):
        entries = (
            join_lines(t"**{spell.name}**", t"{spell.summary}") for spell in choices.spells if spell.level == level
        )
        blocks.append(t"### Level {level}\n{join_truncated(entries, _MAX_LEVEL_SECTION_LENGTH)}")
    return render_private_pages(blocks, AccentColour.DEFAULT)


def render_cast(result: CastOutcome) -> Reply:
    """Render a cast spell with its range, duration and remaining slots, and any dice or hit point change."""
    spell, sheet, pack = result.spell, result.view.sheet, result.view.house_rules.pack
    target_clause = result.target_name and t" on **{result.target_name}**"
    heading = t"✨ **{sheet.name}** casts **{spell.name}**{target_clause}"
    remaining_slot_count = sum(
        level_slots.remaining_count
        for level_slots in magic.list_spell_slots(sheet, pack)
        if level_slots.level == spell.level
    )
    details = join_inline(
        spell.range and t"range: {spell.range}",
        spell.duration and t"lasts: {spell.duration}",
        t"no slot spent" if result.request.is_slotless else t"{remaining_slot_count} of level {spell.level} left",
    )
    parts: list[Markup] = [join_inline(heading, t"{result.request.label}"), t"{spell.summary}", t"-# {details}"]
    if result.roll:
        save_note = t"{add_indefinite_article(pack.saves[spell.save].name)} save halves it" if spell.save else None
        parts += [
            join_inline(SPACE.join([t"**{result.roll.result.total}**", t"{spell.does}"]), save_note),
            format_roll_subtext(result.roll),
        ]
        if spell.save and not result.is_on_foes:
            call_command = f"/call save {pack.saves[spell.save].name} damage {result.roll.result.total}"
            instructions = (
                format_code(f"{call_command} who:{result.target_name}")
                if result.target_name
                else t"{format_code(call_command)}, with `who` for those caught"
            )
            parts.append(t"-# A GM can apply it: {instructions}.")
    if result.hp_update:
        parts.append(format_roll(replace(result.hp_update.roll, label="")))
    buttons = [
        *render_dead_buttons([result.hp_update] if result.hp_update else []),
        *render_undo_buttons(result.action_id),
    ]
    return Reply(join_lines(*parts), private=result.is_private, buttons=buttons)


def render_turning(attempt: TurningOutcome) -> Reply:
    """Render the outcome of an `attempt` to turn undead."""
    result = attempt.result
    heading = join_inline(t"**{attempt.name}**", t"turn undead of {result.column} HD", t"{attempt.label}")
    if result.outcome == "no chance":
        return Reply(
            Markdown(t"{FAILURE_EMOJI} {heading}\n**Too strong to turn** at this level"), private=attempt.is_private
        )
    if result.outcome == "failed":
        emoji, outcome = FAILURE_EMOJI, t"**They come on**"
    else:
        hit_dice = format_count(result.affected_hit_dice, "hit die", "hit dice")
        emoji, outcome = SUCCESS_EMOJI, t"**{hit_dice} {result.outcome}** · the weakest first, and always one"
    return Reply(
        join_lines(t"{emoji} {heading}", outcome, *map(format_roll_subtext, attempt.rolls)), private=attempt.is_private
    )
