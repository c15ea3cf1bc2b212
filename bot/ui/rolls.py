"""Render the reply to a public, secret or blind roll."""

from bot.services.combat.attacks import AttackOutcome
from bot.services.rolls import BlindRoll, LabelledResult, RollOutcome, SecretRoll
from bot.services.visibility import ConcealedCheck
from bot.ui.actions import Action, ComponentEvent
from bot.ui.layout import COMMA, join_inline, join_lines
from bot.ui.markdown import FAILURE_EMOJI, HIDDEN_EMOJI, SUCCESS_EMOJI, Markdown
from bot.ui.reply import Button, Reply, wrap_as_follow_up
from bot.ui.results import RenderContext, format_dice_breakdown, format_faces, format_result, format_roll_number
from engine.dice.rolling import RollBatch
from engine.roll_log.roll_types import LoggableResult

REVEALED_MESSAGE = Markdown(t"-# Rolled hidden, and revealed later by a GM.")


def format_roll(roll: LabelledResult[LoggableResult], max_length: int | None = None) -> Markdown:
    """Format `roll`, with a note if it was revealed. `max_length` overrides the default length limit of its details."""
    context = RenderContext(roll.name, roll.label, roll.rival)
    text = format_result(roll.result, context._replace(max_length=max_length) if max_length else context, roll.serial)
    return join_lines(text, REVEALED_MESSAGE) if roll.is_revealed else text


def format_concealed_check(check: ConcealedCheck) -> Markdown:
    """Return one line with a player's dice in a secret group check, and whether they passed."""
    if check.is_event:
        mark, outcome = Markdown(t"🎲"), t"Yes" if check.success else t"No"
    else:
        mark, outcome = (SUCCESS_EMOJI, t"Success") if check.success else (FAILURE_EMOJI, t"Failure")
    dice = format_faces(check.mechanic, check.faces)
    return join_inline(t"{mark} **{check.name}**", t"{check.stat}", t"{check.label}", outcome, dice)


def format_roll_subtext(roll: LabelledResult[RollBatch]) -> Markdown:
    """Format `roll` as one line of subtext, for dice that were a step in a larger action."""
    totals = [t"{total}" for total in roll.result.totals]
    dice_text = COMMA.join(totals) if len(totals) > 1 else format_dice_breakdown(roll.result)
    return join_inline(t"-# {roll.label}: {dice_text}", format_roll_number(roll.serial))


def render_hidden_roll_buttons(action_id: int) -> list[Button]:
    """Return the Peek and Reveal buttons for the hidden roll of `action_id`."""
    return [
        Button("Peek", ComponentEvent(Action.PEEK, action_id)),
        Button("Reveal", ComponentEvent(Action.REVEAL, action_id)),
    ]


def render_roll(roll: RollOutcome) -> Reply:
    """Render a public, secret or blind `roll`."""
    if isinstance(roll, LabelledResult):
        return Reply(format_roll(roll))
    return _render_secret_roll(roll) if isinstance(roll, SecretRoll) else _render_blind_roll(roll)


def render_attack(attack: AttackOutcome) -> Reply:
    """Render an attack made outside a fight, with an Apply button if its damage is pending."""
    reply = render_roll(attack.outcome)
    if attack.pending_hit_id:
        reply.buttons = [Button("Apply", ComponentEvent(Action.APPLY, attack.pending_hit_id), "danger")]
    return wrap_as_follow_up(reply) if attack.should_hide_options else reply


def _render_secret_roll(roll: SecretRoll) -> Reply:
    """Render `roll` privately, with a note if GMs can see it in the log, and a Reveal button if it has an action id."""
    note = t"-# Secret. GMs can see it in `/log recent`." if roll.is_logged else None
    buttons = [Button("Reveal", ComponentEvent(Action.REVEAL_OWN, roll.action_id))] if roll.action_id else []
    return Reply(join_lines(format_roll(roll.roll), note), private=True, buttons=buttons)


def _render_blind_roll(roll: BlindRoll) -> Reply:
    """Render the public placeholder of `roll` with Peek and Reveal, as a follow-up if its options must stay hidden."""
    heading = join_inline(
        t"**{roll.name}**", t"{roll.subject}", t"{roll.label}", roll.rival and t"against {roll.rival}"
    )
    reply = Reply(
        Markdown(t"{HIDDEN_EMOJI} {heading}\nRolled blind. Only a GM sees the result."),
        buttons=render_hidden_roll_buttons(roll.action_id),
    )
    return wrap_as_follow_up(reply) if roll.should_hide_options else reply


def render_peek(roll: LabelledResult[LoggableResult]) -> Reply:
    """Render the hidden `roll` privately."""
    return Reply(format_roll(roll), private=True)


def render_revealed_roll(roll: LabelledResult[LoggableResult]) -> Reply:
    """Render `roll` as a replacement for the public message that concealed it."""
    return Reply(format_roll(roll), replaces_message=True)


def render_revealed_secret_roll(roll: LabelledResult[LoggableResult] | None) -> Reply:
    """Replace the private message of a secret `roll` with a confirmation, and post the roll in a public follow-up.

    `roll` is None if it has been posted already, and there is then no follow-up.
    """
    return Reply(
        Markdown(t"Revealed to the table."),
        replaces_message=True,
        follow_ups=[Reply(format_roll(roll))] if roll else [],
    )
