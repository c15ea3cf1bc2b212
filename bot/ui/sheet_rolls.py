"""Render a character sheet with its buttons and menus."""

from bot.services.characters.creation import hash_class_name
from bot.services.characters.sheets import SheetView
from bot.services.sheet_rolls import SheetRollOutcome, SheetRollType
from bot.ui import rolls
from bot.ui.actions import Action, ComponentEvent
from bot.ui.reply import MAX_BUTTON_COUNT, MAX_CHOICE_COUNT, AccentColour, Button, Menu, Reply, render_private_pages
from bot.ui.sheet_text import format_sheet_blocks
from engine.abilities import ABILITIES
from engine.gameplay.characters import creation, experience, gear, stats
from engine.gameplay.characters.classes import list_eligible_classes
from engine.rules.stats import format_rating

_MAX_MENU_COUNT = 4


def render_sheet(view: SheetView) -> Reply:
    """Render the sheet in `view` privately. Its last page has roll buttons and menus if the viewer may use it."""
    reply = render_private_pages(format_sheet_blocks(view.sheet, view.house_rules), AccentColour.DEFAULT)
    if view.is_usable:
        last_page = reply.follow_ups[-1] if reply.follow_ups else reply
        class_buttons = render_class_buttons(view)
        step_buttons = class_buttons if 0 < len(class_buttons) <= MAX_BUTTON_COUNT else render_next_step_buttons(view)
        last_page.buttons, last_page.menus = [*_render_ability_buttons(view), *step_buttons], _render_roll_menus(view)
    return reply


def render_class_buttons(view: SheetView) -> list[Button]:
    """Return one button for each available class, if the sheet has all its scores but no class or hit points."""
    sheet = view.sheet
    if sheet.character_class or sheet.max_hp is not None or len(sheet.scores) < len(ABILITIES):
        return []
    available_classes = list_eligible_classes(sheet, view.house_rules.pack)
    return [
        Button(
            character_class.name,
            ComponentEvent(Action.CHOOSE_CLASS, view.character_id, hash_class_name(character_class)),
        )
        for character_class in available_classes
    ]


def render_next_step_buttons(view: SheetView) -> list[Button]:
    """Return whichever of the Starting kit and Level up buttons apply to the sheet in `view`."""
    buttons, pack = [], view.house_rules.pack
    if creation.should_offer_kit(view.sheet, pack):
        buttons.append(Button("Starting kit", ComponentEvent(Action.STARTING_KIT, view.character_id), "primary"))
    if experience.can_level_up(view.sheet, pack):
        buttons.append(
            Button(
                "Level up", ComponentEvent(Action.LEVEL_UP, view.character_id, view.sheet.check_level + 1), "success"
            )
        )
    return buttons


def parse_roll_request(event: ComponentEvent) -> tuple[str, str]:
    """Return the roll type and the name that `event`, from a sheet's button or menu, requests."""
    roll_type, _, name = (
        event.value.partition(":") if event.value else ("check", "", list(ABILITIES)[event.argument - 1])
    )
    return roll_type, name


def render_button_roll(sheet_roll: SheetRollOutcome) -> Reply:
    """Render a roll made with a sheet's button."""
    return rolls.render_roll(sheet_roll.outcome)


def render_menu_roll(sheet_roll: SheetRollOutcome) -> Reply:
    """Redraw the sheet's last page, and render the roll made with its menu as a follow-up.

    A menu keeps its selection until its message is redrawn, so the same option could not otherwise be selected again.
    """
    page = render_sheet(sheet_roll.view)
    page = page.follow_ups[-1] if page.follow_ups else page
    page.replaces_message, page.follow_ups = True, [rolls.render_roll(sheet_roll.outcome)]
    return page


def _render_ability_buttons(view: SheetView) -> list[Button]:
    """Return a button that rolls a check for each ability score on the sheet in `view`."""
    indexed_abilities = [(index, ability) for index, ability in enumerate(ABILITIES, 1) if ability in view.sheet.scores]
    return [
        Button(ability.upper(), ComponentEvent(Action.SHEET_ROLL, view.character_id, index))
        for index, ability in indexed_abilities
    ]


def _render_roll_menus(view: SheetView) -> list[Menu]:
    """Return up to `_MAX_MENU_COUNT` menus of the sheet's weapons, saved rolls, saves and skills."""
    sheet, pack = view.sheet, view.house_rules.pack
    options: list[tuple[SheetRollType, str, str]] = [
        *(
            ("attack", weapon.name, f"Attack: {weapon.name} {weapon.damage}")
            for weapon in gear.list_weapons(sheet, pack)
        ),
        *(("dice", saved_roll.name, f"Roll: {saved_roll.name} {saved_roll.dice}") for saved_roll in sheet.rolls),
        *(("check", f"save {save.name}", f"Save: {save.name} {save.rating}") for save in stats.list_saves(sheet, pack)),
        *(("check", skill.name, f"{skill.name} {skill.rating}") for skill in sheet.skills),
        *(
            ("check", stat.name, f"{stat.name} {format_rating(stat.rated_mechanic, stat.rating)}")
            for stat in stats.list_derived_skills(sheet, pack)
        ),
    ]
    choices = list({f"{roll_type}:{name}": label for roll_type, name, label in options}.items())
    menus = []
    for menu_index, start in enumerate(range(0, len(choices), MAX_CHOICE_COUNT)):
        event = ComponentEvent(Action.SHEET_ROLL, view.character_id, len(ABILITIES) + 1 + menu_index)
        menus.append(
            Menu(
                "More…" if menu_index else "Attack, save or use a skill…",
                event,
                dict(choices[start : start + MAX_CHOICE_COUNT]),
            )
        )
    return menus[:_MAX_MENU_COUNT]
