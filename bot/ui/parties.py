"""Render the replies to `/party`."""

from bot.services.parties.active_characters import PartyMembershipChange
from bot.services.parties.membership import PartyOverview
from bot.ui import sheets
from bot.ui.layout import COMMA, MAX_CARD_LENGTH, join_lines, join_truncated
from bot.ui.markdown import Markdown, Markup
from bot.ui.reply import AccentColour, Reply
from bot.ui.sheet_text import format_sheet_summary
from engine.text.normalization import format_count


def render_party(party: PartyOverview) -> Reply:
    """Render `party` privately, with one line for each character."""
    rows = join_truncated(
        [format_sheet_summary(character.sheet, party.house_rules) for character in party.members],
        MAX_CARD_LENGTH - 100,
        total_count=party.size,
    )
    return Reply(
        Markdown(t"**The party** · {format_count(party.size, 'character')}\n{rows}"),
        private=True,
        accent_colour=AccentColour.DEFAULT,
    )


def render_front_rank(names: list[str]) -> Reply:
    """Announce that the characters in `names` are the front rank, or that there is none if it is empty."""
    if not names:
        return Reply(Markdown(t"🛡️ There is no front rank. Foes spread their attacks over the whole party."))
    names_text = join_truncated((t"**{name}**" for name in names), 1500, COMMA)
    return Reply(Markdown(t"🛡️ In front: {names_text}. Foes attack them first."))


def render_character_added(change: PartyMembershipChange) -> Reply:
    """Announce that a character has joined the party."""
    return _render_membership_change(change, t"🤝 **{change.character.name}** has joined this channel's party.")


def render_character_removed(change: PartyMembershipChange) -> Reply:
    """Announce that a character has left the party."""
    return _render_membership_change(
        change, t"👋 **{change.character.name}** has left this channel's party. `/party add` brings them back."
    )


def _render_membership_change(change: PartyMembershipChange, text: Markup) -> Reply:
    """Render `text` publicly, followed by the owner's new active character if `change` has one."""
    active_character = change.new_active_character
    return Reply(join_lines(text, sheets.format_active_character(active_character) if active_character else None))
