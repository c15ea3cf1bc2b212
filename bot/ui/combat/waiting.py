"""Render a round's messages other than its card: nudges, and attacks made from them."""

from bot.services.combat.card_actions import FightActionResult
from bot.services.combat.cards import FightEventLog
from bot.services.combat.waiting import PendingRound
from bot.services.nudges import Nudge
from bot.ui.actions import Action, ComponentEvent
from bot.ui.call_notices import format_message_link
from bot.ui.combat import events, replies
from bot.ui.layout import join_inline, join_lines, join_names
from bot.ui.markdown import Markdown
from bot.ui.reply import Button, Reply


def format_pending_round(pending_round: PendingRound) -> Markdown:
    """Return the round number, who has yet to act or save, and a link to the fight's card."""
    to_act, to_save = (join_names(names, 400) for names in (pending_round.names_to_act, pending_round.names_to_save))
    pending_text = join_inline(to_act and t"{to_act} to act", to_save and t"{to_save} to save") or "the party has acted"
    return join_lines(
        t"**Round {pending_round.round}** · {pending_text}",
        format_message_link("Go to the fight", pending_round.live_message),
    )


def render_attack_buttons(pending_round: PendingRound) -> list[Button]:
    """Return a list with the Attack button for `pending_round`, or an empty list if nobody has yet to act."""
    return (
        [Button("Attack", ComponentEvent(Action.FIGHT_ANSWER, pending_round.card_id, pending_round.round), "primary")]
        if pending_round.names_to_act
        else []
    )


def render_fight_nudge(nudge_and_round: tuple[Nudge, PendingRound]) -> Reply:
    """Render a reminder that pings the members who have yet to act or save."""
    nudge, pending_round = nudge_and_round
    return Reply(
        Markdown(t"👋 {format_pending_round(pending_round)}"),
        pings=nudge.user_ids,
        buttons=render_attack_buttons(pending_round),
    )


def render_off_card_attack(outcome: tuple[FightActionResult, FightEventLog]) -> Reply:
    """Render privately the events and warnings of an attack made from a message other than the card."""
    notes_reply, event_log = replies.render_action_result(outcome[0]), outcome[1]
    return Reply(
        join_lines(events.render_events(event_log, 1500), notes_reply.text if notes_reply else None), private=True
    )
