"""Render a new character's card at each step of creation: scores, class and starting kit."""

from collections.abc import Iterator, Mapping

from bot.services.characters.creation import CharacterCreation
from bot.services.characters.sheets import SheetView
from bot.ui.layout import COMMA, MAX_CARD_LENGTH, MIDDLE_DOT, join_lines, join_paragraphs, join_truncated
from bot.ui.magic import SPELL_LIST_HINT
from bot.ui.markdown import Markdown, Markup, format_code, make_non_breaking
from bot.ui.reply import AccentColour, Reply
from bot.ui.rolls import format_roll_subtext
from bot.ui.sheet_rolls import render_class_buttons, render_next_step_buttons
from bot.ui.sheet_text import format_sheet_blocks
from bot.ui.sheets import format_use_command
from engine.abilities import ABILITIES, Ability
from engine.gameplay.characters import experience, magic, purse
from engine.gameplay.characters.classes import find_class_level, get_unmet_requirements, list_eligible_classes
from engine.gameplay.characters.creation import format_repeated_dice
from engine.rules import ladder
from engine.text.normalization import add_indefinite_article, format_count


def render_new_character(creation: CharacterCreation) -> Reply:
    """Render the new character's sheet, with hints and the buttons for the next step."""
    view = creation.view
    buttons = render_class_buttons(view)
    footer = join_lines(
        *map(format_roll_subtext, creation.rolls),
        *_iter_creation_notes(creation),
        join_lines(*_iter_class_advice(view)) if buttons else None,
    )
    sheet_text = join_truncated(format_sheet_blocks(view.sheet, view.house_rules), MAX_CARD_LENGTH - footer.length - 2)
    return Reply(
        join_paragraphs(sheet_text, footer),
        private=creation.is_private,
        accent_colour=AccentColour.DEFAULT,
        buttons=buttons or render_next_step_buttons(view),
    )


def render_creation_step(creation: CharacterCreation) -> Reply:
    """Render the character's card after a creation step, replacing the previous card unless the result is private.

    A sheet that has since become an NPC's must not be drawn on the public card.
    """
    reply = render_new_character(creation)
    reply.replaces_message = not creation.is_private
    return reply


def _iter_class_advice(view: SheetView) -> Iterator[Markup]:
    """Yield the prompt to choose a class: summaries, good and poor fits by XP bonus, and unmet requirements."""
    sheet, pack = view.sheet, view.house_rules.pack
    available_classes = list_eligible_classes(sheet, pack)
    xp_percents = {
        character_class.name: experience.calculate_xp_bonus(character_class, sheet, pack).percent
        for character_class in available_classes
    }
    ranked_names = sorted(xp_percents, key=xp_percents.__getitem__, reverse=True)
    labels_by_name = {name: make_non_breaking(t"{name} ({xp_percents[name]:+}% XP)") for name in ranked_names}
    unavailable_notes = [
        t"{character_class.name} needs {_format_scores(unmet_scores)}"
        for character_class in pack.classes.values()
        if character_class.offered and (unmet_scores := get_unmet_requirements(character_class.needs, sheet.scores))
    ]
    yield t"Tap a class."
    yield join_truncated(
        (
            t"-# **{character_class.name}**: {character_class.summary}"
            for character_class in available_classes
            if character_class.summary
        ),
        700,
    )
    if good_fits := [text for name, text in labels_by_name.items() if xp_percents[name] > 0]:
        yield t"Good fit: {join_truncated(good_fits, 400, COMMA)}"
    if poor_fits := [text for name, text in labels_by_name.items() if xp_percents[name] < 0]:
        yield t"-# Poor fit: {join_truncated(poor_fits, 400, COMMA)}"
    if unavailable_notes:
        yield t"-# {join_truncated(unavailable_notes, 400, MIDDLE_DOT)}"


def _format_scores(scores: Mapping[Ability, int]) -> Markdown:
    """Return `scores` as in `CON 9 and DEX 9`."""
    return Markdown(t" and ").join(
        (make_non_breaking(t"{ability.upper()} {score}") for ability, score in scores.items())
    )


def _iter_creation_notes(creation: CharacterCreation) -> Iterator[Markup]:
    """Yield the notes that apply to a new character: kit cost, unmet requirements, next commands and retainer limit."""
    sheet, pack = creation.view.sheet, creation.view.house_rules.pack
    if creation.purchases:
        cost = purse.make_change(
            sum(pack.convert_to_base_units(purchase.price) for purchase in creation.purchases), pack.money
        )
        yield (
            t"The kit cost {purse.format_coins(cost) or 'nothing'}. "
            t"`/gear` buys more, and `/sheet show` rolls at a tap."
        )
    if (class_level := find_class_level(sheet, pack)) and (
        unmet_scores := get_unmet_requirements(class_level.character_class.needs, sheet.scores)
    ):
        yield (
            t"By the book, {add_indefinite_article(class_level.character_class.name)} needs "
            t"{_format_scores(unmet_scores)}. That is for the GM."
        )
    if magic.list_spell_slots(sheet, pack) and not sheet.npc:
        yield SPELL_LIST_HINT
    if creation.rolls and not pack.classes:
        yield t"Add more with `/sheet set`."
    if not (sheet.scores or sheet.npc):
        command = f"/roll {format_repeated_dice(len(ABILITIES), pack.start.scores)}"
        yield t"No ability scores yet. {format_code(command)}, then `/sheet set str 12, int 9…`"
    if sheet.npc:
        yield t"To act as this NPC, give `character`, or pin it here:\n{format_use_command(sheet.name)}"
    if creation.previous_name:
        yield t"You now play this one. To go back:\n{format_use_command(creation.previous_name)}"
    if creation.employer:
        yield t"You still play **{creation.employer.name}**."
    if creation.employer and pack.retainers and "cha" in creation.employer.scores:
        modifier_index = ladder.get_modifier_index(creation.employer.scores["cha"])
        max_retainers, loyalty = pack.retainers.most[modifier_index], pack.retainers.loyalty[modifier_index]
        yield t"-# Their CHA allows {format_count(max_retainers, 'retainer')}, with loyalty {loyalty}."
