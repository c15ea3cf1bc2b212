"""Render a delve's card and the private replies to its GM."""

from collections.abc import Iterator

from bot.services.exploration.delves import ActiveLight, DelveCard, DelveFeedback, DelveStart
from bot.services.exploration.wanderers import WanderingCheckResult, WanderingStatus
from bot.ui.actions import Action, ComponentEvent
from bot.ui.layout import BLANK_LINE, COMMA, NO_BREAK_SPACE, join_inline, join_lines, join_names, join_truncated
from bot.ui.markdown import HIDDEN_EMOJI, Markdown, Markup, format_code, make_non_breaking
from bot.ui.numbers import format_duration
from bot.ui.reply import AccentColour, Button, Reply
from engine.gameplay.exploration.delve import Encounter, WanderingMonsters
from engine.models.foes import MonsterGroup
from engine.text.normalization import format_count
from engine.text.plurals import pluralize_name


def render_delve_card(delve: DelveCard) -> Reply:
    """Render the public card of `delve`, which has only an Undo button once the delve has ended."""
    undo_button = Button("Undo", ComponentEvent(Action.DELVE_UNDO, delve.delve_id, delve.version))
    if delve.is_ended:
        text = join_inline(
            t"🕯️ **The delve is over**",
            t"{format_count(delve.turn, 'turn')}",
            make_non_breaking(t"{format_duration(delve.minutes)}"),
        )
        return Reply(text, accent_colour=AccentColour.HIDDEN, buttons=[undo_button])
    text = join_lines(
        join_inline(t"🕯️ **Turn {delve.turn}**", make_non_breaking(t"{format_duration(delve.minutes)}")),
        join_truncated(map(_format_light, delve.lights), 1800) or t"-# No light is burning.",
        join_truncated(_iter_effect_lines(delve), 1800),
        _format_rest_status(delve),
    )
    rest_button = Button("Rest", ComponentEvent(Action.DELVE_REST, delve.delve_id, delve.turn))
    buttons = [
        Button("Light", ComponentEvent(Action.DELVE_LIGHT, delve.delve_id, delve.version)),
        Button("Next turn", ComponentEvent(Action.DELVE_TURN, delve.delve_id, delve.turn), "primary"),
        rest_button if delve.rest == "fresh" else rest_button._replace(style="success"),
        Button("Peek", ComponentEvent(Action.DELVE_PEEK, delve.delve_id)),
        undo_button,
        Button("End", ComponentEvent(Action.DELVE_END, delve.delve_id)),
    ]
    return Reply(text, accent_colour=AccentColour.DEFAULT, buttons=buttons)


def render_delve_start(delve: DelveStart) -> Reply:
    """Render the wandering monster settings privately, and the card as a follow-up that hides the command's options."""
    return Reply(
        Markdown(t"{HIDDEN_EMOJI} {_format_wandering_checks(delve.wanderers)}"),
        private=True,
        follow_ups=[render_delve_card(delve.card)],
    )


def render_delve_note(note: DelveFeedback | None) -> Reply | None:
    """Render `note` privately, or return None if there is no note."""
    if not note:
        return None
    return Reply(
        join_lines(t"{note.text}", note.suggested_command and format_code(note.suggested_command)), private=True
    )


def render_encounters(result: WanderingCheckResult) -> Reply | None:
    """Render the encounters in `result` privately, with a Fight button for the last. Return None if there are none."""
    if not result.encounters:
        return None
    text = join_truncated(map(_format_encounter, result.encounters), 3900, BLANK_LINE)
    return Reply(text, private=True, buttons=_render_fight_buttons(result.delve_id, result.encounters[-1]))


def render_delve_peek(peek: WanderingStatus) -> Reply:
    """Render the latest encounter, the wandering monster settings and the turn of the next check privately."""
    wanderers = peek.wanderers
    next_check = t"-# The next is on turn {wanderers.get_next_check_turn(peek.turn)}." if wanderers else None
    encounter_text = _format_encounter(peek.latest_encounter) if peek.latest_encounter else "Nothing has come so far."
    text = join_lines(t"{encounter_text}\n", t"{HIDDEN_EMOJI} {_format_wandering_checks(wanderers)}", next_check)
    return Reply(text, private=True, buttons=_render_fight_buttons(peek.delve_id, peek.latest_encounter))


def _render_fight_buttons(delve_id: int, encounter: Encounter | None) -> list[Button]:
    """Return a list with the Fight button if `encounter` has monsters and is not yet fought, or else an empty list."""
    if not encounter or not encounter.groups or encounter.fought:
        return []
    return [Button("Fight", ComponentEvent(Action.DELVE_FIGHT, delve_id, encounter.id), "danger")]


def _format_light(light: ActiveLight) -> Markdown:
    """Return the name and bearer of `light`, with its remaining turns or a notice that it has gone out."""
    label = t"{light.name}" + (t" ({light.bearer})" if light.bearer else t"")
    if not light.turns_left:
        return Markdown(t"**{label} has gone out**")
    return Markdown(t"{label}: {format_count(light.turns_left, 'turn')}")


def _iter_effect_lines(delve: DelveCard) -> Iterator[Markup]:
    """Yield one line for each effect and remaining duration, with the names of the characters who have it.

    Effects that have just expired are listed as ended.
    """
    names_by_effect: dict[tuple[str, Markdown], list[str]] = {}
    for name, effect in delve.effects:
        duration_text = Markdown(t": {format_count(effect.left, effect.unit)}" if effect.left else t"")
        names_by_effect.setdefault((effect.name, duration_text), []).append(name)
    for name, effect in delve.expired_effects:
        names_by_effect.setdefault((effect.name, Markdown(t" **has ended**")), []).append(name)
    for (effect_name, state), names in names_by_effect.items():
        yield t"{effect_name.capitalize()} ({join_names(names, 200)}){state}"


def _format_rest_status(delve: DelveCard) -> Markdown | None:
    """Return the notice that a rest is due, or overdue with its penalty, or None if neither applies."""
    if delve.rest == "overdue":
        return Markdown(t"**A rest is overdue**") + (t": -{delve.penalty} to hit and damage" if delve.penalty else t"")
    return Markdown(t"A rest is due") if delve.rest == "due" else None


def _format_wandering_checks(wanderers: WanderingMonsters | None) -> Markdown:
    """Return a sentence with the source, chance and frequency of `wanderers`, or that there are none."""
    if not wanderers:
        return Markdown(t"No wandering monsters.")
    source = t"**{wanderers.table}**" if wanderers.table else t"**level {wanderers.level}**"
    frequency = "every turn" if wanderers.every == 1 else t"every {wanderers.every} turns"
    return Markdown(t"Wandering monsters from {source}: {wanderers.chance}-in-6, {frequency}.")


def _format_encounter(encounter: Encounter) -> Markdown:
    """Return the monsters, distance, surprise, reaction and turn of `encounter`, or only its text and turn if none."""
    if not encounter.groups:
        return Markdown(t"👣 {encounter.text}\n-# Turn {encounter.turn}")
    surprise_labels = {
        (True, True): t"both sides surprised",
        (True, False): t"party surprised",
        (False, True): t"they are surprised",
    }
    heading = join_inline(
        t"👣 **{join_truncated(map(_format_group, encounter.groups), 500, COMMA)}**",
        t"{encounter.distance} ft" if encounter.distance else None,
        surprise_labels.get((encounter.party_surprised, encounter.surprised)),
    )
    return join_lines(heading, t"{encounter.reaction}", join_inline(t"-# Turn {encounter.turn}", t"{encounter.text}"))


def _format_group(group: MonsterGroup) -> Markdown:
    """Format `group`. Hit dice at the end of a name are put in parentheses, or they would look like a count."""
    level = group.monster.hit_dice.level
    name = group.monster.name.removesuffix(f" {level}")
    label = name if group.count == 1 else f"{group.count} {pluralize_name(name)}"
    return Markdown(t"{label}" if name == group.monster.name else t"{label} ({level}{NO_BREAK_SPACE}HD)")
