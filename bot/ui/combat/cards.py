"""Render the card of a fight's round, and the card of its end."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from bot.services.character_lookup import ZERO_HP_MESSAGE
from bot.services.combat.cards import FightCard, FightEventLog, FightSummary, RoundStatus
from bot.services.visibility import FoeView
from bot.ui.actions import Action, ComponentEvent
from bot.ui.combat.events import format_combatant_names, format_foe_names, group_foes_by_kind, render_events
from bot.ui.layout import (
    COMMA,
    MAX_CARD_LENGTH,
    MIDDLE_DOT,
    NO_BREAK_SPACE,
    join_inline,
    join_lines,
    join_paragraphs,
    join_truncated,
)
from bot.ui.markdown import Markdown, Markup, make_non_breaking
from bot.ui.numbers import format_armour_class
from bot.ui.reply import MAX_BUTTON_COUNT, MAX_CHOICE_COUNT, AccentColour, Button, Menu, Reply
from engine.gameplay.combat.combatants import PartyCombatant
from engine.gameplay.combat.effects import format_effect
from engine.rules.armour import ArmourStyle
from engine.text.normalization import format_count, truncate_text

_SPACE_BEFORE_DIGIT_PATTERN = re.compile(r" (?=\d)")


def render_fight_card(card: FightCard) -> Reply:
    """Render `card` as the current round with its buttons, a past or undone round without them, or the fight's end."""
    event_log, status = card.event_log, card.status
    if status and card.summary:
        return _render_end_card(card, status, card.summary)
    if not event_log.events:
        return Reply(
            Markdown(t"↩️ Taken back. The fight goes on in the card before this one."), accent_colour=AccentColour.HIDDEN
        )
    header = join_lines(_format_heading(card), *(_iter_combatant_lines(event_log, status) if status else ()))
    undone_note = t"-# ↩️ {format_count(card.undone_step_count, 'step')} taken back" if card.undone_step_count else None
    footer = join_lines(undone_note, *(_iter_pending_lines(event_log, status) if status else ()))
    text = join_paragraphs(
        header, render_events(event_log, MAX_CARD_LENGTH - header.length - footer.length - 4), footer
    )
    if not status:
        return Reply(text, accent_colour=AccentColour.HIDDEN)
    return Reply(text, accent_colour=AccentColour.DEFAULT, rows=_render_component_rows(card, status))


def _format_heading(card: FightCard) -> Markdown:
    """Return the round number, with "continued", the surprised side or the initiative order."""
    event_log, title = card.event_log, t"**Round {card.round}**"
    if card.is_continuation:
        return Markdown(t"{title}, continued")
    amounts_by_event_type = {event.what: event.amount for event in event_log.events}
    if "party surprised" in amounts_by_event_type or "foes surprised" in amounts_by_event_type:
        return join_inline(
            title,
            t"the party is surprised" if "party surprised" in amounts_by_event_type else t"the foes are surprised",
        )
    if "party initiative" in amounts_by_event_type:
        party_initiative = amounts_by_event_type["party initiative"]
        foes_initiative = amounts_by_event_type["foes initiative"]
        if party_initiative == foes_initiative:
            order_text = t"both sides at once"
        else:
            order_text = t"the party goes first" if party_initiative > foes_initiative else t"the foes go first"
        return join_lines(
            join_inline(title, order_text), t"-# Initiative: party {party_initiative}, foes {foes_initiative}"
        )
    initiative_events = sorted(
        (event for event in event_log.events if event.what == "initiative"), key=lambda event: -event.amount
    )
    order = [
        t"{format_combatant_names(event_log, [event.who for event in tied_events], 150)}{NO_BREAK_SPACE}({score})"
        for score, tied_events in groupby(initiative_events, lambda event: event.amount)
    ]
    return join_lines(title, t"Initiative: {join_truncated(order, 450, t' → ')}" if order else None)


def _iter_combatant_lines(event_log: FightEventLog, status: RoundStatus) -> Iterator[Markup]:
    """Yield the party's state, any rest penalty and distance, and the foes that are in reach, down or fled."""
    yield t"🛡️ {_format_party(status) or t'Nobody yet. **Attack** joins in.'}"
    yield _format_zero_hp_note(status)
    if status.penalty:
        yield t"-# A rest is overdue: {-status.penalty} to hit and damage."
    if status.distance:
        yield t"-# {status.distance} ft apart"
    foe_groups = group_foes_by_kind(foe for foe in event_log.foes if foe.is_in_reach)
    yield (
        join_truncated([t"👹 {_format_foe_group(foes, status.armour_style)}" for foes in foe_groups], 800)
        or t"👹 No foe is left."
    )
    down_names = format_combatant_names(event_log, [foe.id for foe in event_log.foes if foe.is_down], 120)
    fled_names = format_combatant_names(
        event_log, [foe.id for foe in event_log.foes if not foe.is_down and not foe.is_in_reach], 120
    )
    if down_names or fled_names:
        yield t"-# {join_inline(down_names and t'Down: {down_names}', fled_names and t'Fled: {fled_names}')}"


def _format_zero_hp_note(status: RoundStatus) -> Markdown:
    """Return the subtext about death at 0 HP if a party member is at 0 HP, or else empty text."""
    return Markdown(t"-# {ZERO_HP_MESSAGE}" if any(combatant.hp == 0 for combatant in status.party) else t"")


def _format_party(status: RoundStatus) -> Markdown:
    """Return the party's names, hit points and effects on one truncated line."""
    return join_truncated(map(_format_party_combatant, status.party), 950, MIDDLE_DOT)


def _format_party_combatant(combatant: PartyCombatant) -> Markdown:
    """Return the name of `combatant`, with their hit points or "down", and their effects."""
    text = Markdown(t"{combatant.name}")
    if combatant.hp is not None:
        text += NO_BREAK_SPACE + (t"{combatant.hp}/{combatant.max_hp}" if combatant.hp else t"**down**")
    effects = truncate_text(", ".join(map(format_effect, combatant.effects)), 80)
    return text + t" ({effects})" if effects else text


def _format_foe_state(foe: FoeView) -> str:
    """Return "hurt", if `foe` is, and its effects as a truncated comma-separated list, which may be empty."""
    return truncate_text(", ".join(["hurt"] * foe.is_hurt + [format_effect(effect) for effect in foe.effects]), 80)


def _format_foe_group(foes: Sequence[FoeView], style: ArmourStyle) -> Markdown:
    """Format `foes` of one kind, as in `Goblins 1, 2, 6 · Goblin 4 (hurt) · AC 6 [13]`."""
    armour = t"always hit" if foes[0].armour is None else make_non_breaking(format_armour_class(foes[0].armour, style))
    foes_by_state: dict[str, list[FoeView]] = {}
    for foe in sorted(foes, key=lambda foe: bool(_format_foe_state(foe))):
        foes_by_state.setdefault(_format_foe_state(foe), []).append(foe)
    parts = [_format_foes_in_state(state_foes, state) for state, state_foes in foes_by_state.items()]
    return join_inline(join_truncated(parts, 600, MIDDLE_DOT), armour)


def _format_foes_in_state(foes: Sequence[FoeView], state: str) -> Markdown:
    """Format `foes` and their shared `state`, with no-break spaces so that a phone does not wrap within a name."""
    text = format_foe_names(foes) + (t"{NO_BREAK_SPACE}({state})" if state else t"")
    return Markdown.from_trusted(_SPACE_BEFORE_DIGIT_PATTERN.sub(NO_BREAK_SPACE.source, text.source, count=1))


def _format_pending_saves(event_log: FightEventLog, status: RoundStatus) -> Markdown:
    """Return the "To save" line of who must save against what, or empty text if no save is due."""
    save_texts = [
        t"{event_log.names[save.character]} against {save.rider}" + (t" ×{count}" if count > 1 else t"")
        for save, count in Counter(status.saves_due).items()
    ]
    return Markdown(t"**To save:** {join_truncated(save_texts, 200, COMMA)}") if save_texts else Markdown()


def _iter_pending_lines(event_log: FightEventLog, status: RoundStatus) -> Iterator[Markup]:
    """Yield the pending saves and blast, then who has yet to act, or the hint to tap End if no foe is left."""
    yield _format_pending_saves(event_log, status)
    if blast := status.blast:
        yield t"**{blast.spell}** does {blast.damage}, once the GM says who is caught."
    if not any(foe.is_in_reach for foe in event_log.foes) and not status.has_pending_foes:
        yield t"The GM can tap **End**."
        return
    pending_names = [
        t"{event_log.names[character_id]}" + (t" (slow)" if character_id in status.slow_ids else t"")
        for character_id in status.pending_ids
    ]
    if status.has_pending_foes:
        pending_names.insert(0 if status.is_foes_first else len(pending_names), t"the foes")
    yield t"**To act:** {join_truncated(pending_names, 400, COMMA)}" if pending_names else t"Everyone has acted."


def _render_component_rows(card: FightCard, status: RoundStatus) -> list[Sequence[Button] | Menu]:
    """Return the players' components above the GM's. The GM's next expected button is highlighted."""

    def build_event(action: Action) -> ComponentEvent:
        return ComponentEvent(action, card.card_id, card.round)

    player_buttons = [
        Button("Attack", build_event(Action.FIGHT_ATTACK), "primary"),
        Button("Pass", build_event(Action.FIGHT_PASS)),
    ]
    if status.saves_due:
        player_buttons.append(Button("Save", build_event(Action.FIGHT_SAVE), "success"))
    targets = _build_target_choices(card.event_log.foes)
    has_pending_actions = status.pending_ids or status.has_pending_foes or status.saves_due or status.blast
    round_buttons = [
        Button(
            "Foes attack", build_event(Action.FIGHT_FOES_ATTACK), "danger" if status.has_pending_foes else "secondary"
        ),
        Button(
            "Next round",
            build_event(Action.FIGHT_NEXT),
            "success" if targets and not has_pending_actions else "secondary",
        ),
    ]
    management_buttons = [
        Button("Foes", ComponentEvent(Action.FIGHT_FOES, card.card_id)),
        Button("Undo", ComponentEvent(Action.FIGHT_UNDO, card.card_id, status.last_step_id)),
        Button("End", build_event(Action.FIGHT_END), "secondary" if targets else "success"),
    ]
    if status.pending_ids or status.saves_due:
        management_buttons.insert(0, Button("Nudge", build_event(Action.FIGHT_NUDGE)))
    target_menus = [Menu("Attack a foe…", build_event(Action.FIGHT_TARGET), targets)] if targets else []
    blast_rows = [
        [Button("Foes save", ComponentEvent(Action.FIGHT_BLAST, card.card_id, status.last_step_id), "danger")]
    ]
    return [player_buttons, *target_menus, *(blast_rows if status.blast else []), round_buttons, management_buttons]


def _build_target_choices(foes: Sequence[FoeView]) -> dict[str, str]:
    """Return the target menu's labels by value. If not all fit, take equally from each kind, hurt foes first."""
    ranked_numbers = [
        (rank, -foe.id)
        for foe_group in group_foes_by_kind(foe for foe in foes if foe.is_in_reach)
        for rank, foe in enumerate(sorted(foe_group, key=lambda foe: not foe.is_hurt))
    ]
    selected_foes = [
        foes[number - 1] for number in sorted(number for _, number in sorted(ranked_numbers)[:MAX_CHOICE_COUNT])
    ]
    return {
        str(-foe.id): foe.name + (f" ({state})" if (state := _format_foe_state(foe)) else "") for foe in selected_foes
    }


def _render_end_card(card: FightCard, status: RoundStatus, ending: FightSummary) -> Reply:
    """Render the fight's end: the party, each foe's outcome and the XP, with Dead, Save, Treasure and Undo buttons."""
    event_log, defeated_ids = card.event_log, set(ending.defeated_ids)
    foe_ids_by_outcome = {
        "Slain": [foe.id for foe in event_log.foes if foe.is_down],
        "Put to flight": [foe.id for foe in event_log.foes if not foe.is_down and not foe.is_in_reach],
        "Helpless": [foe.id for foe in event_log.foes if foe.is_in_reach and foe.id in defeated_ids],
        "Undefeated": [foe.id for foe in event_log.foes if foe.id not in defeated_ids],
    }
    total_note = t", {ending.banked_xp:,} in all" if ending.banked_xp > ending.xp else None
    text = join_lines(
        t"🏁 **The fight is over** after {format_count(card.round, 'round')}",
        t"🛡️ {_format_party(status)}" if status.party else None,
        _format_zero_hp_note(status),
        *(
            t"{outcome}: {format_combatant_names(event_log, foe_ids)}"
            for outcome, foe_ids in foe_ids_by_outcome.items()
            if foe_ids
        ),
        render_events(event_log, 800),
        _format_pending_saves(event_log, status),
        t"**{ending.xp:,} XP** banked{total_note}.\n-# `/xp banked` awards it." if ending.xp else t"No XP.",
    )
    down_combatants = [combatant for combatant in status.party if combatant.hp == 0][: MAX_BUTTON_COUNT - 3]
    buttons = [
        Button(f"Dead: {combatant.name}", ComponentEvent(Action.DEAD, combatant.id), "danger")
        for combatant in down_combatants
    ]
    if status.saves_due:
        buttons.append(Button("Save", ComponentEvent(Action.FIGHT_SAVE, card.card_id, card.round), "success"))
    if defeated_ids:  # even if they had no treasure, which only the GM may know
        buttons.append(Button("Treasure", ComponentEvent(Action.FIGHT_TREASURE, card.card_id), "success"))
    buttons.append(Button("Undo", ComponentEvent(Action.FIGHT_UNDO, card.card_id, status.last_step_id)))
    return Reply(
        text,
        accent_colour=AccentColour.SUCCESS if not foe_ids_by_outcome["Undefeated"] else AccentColour.DEFAULT,
        buttons=buttons,
    )
