"""Render the replies to `/table`."""

from collections.abc import Sequence
from fractions import Fraction

from bot.ui.actions import Action
from bot.ui.layout import MAX_CARD_LENGTH, MIDDLE_DOT, join_inline, join_lines, join_names, join_truncated
from bot.ui.markdown import Markdown, Markup
from bot.ui.numbers import format_percent
from bot.ui.reply import AccentColour, Attachment, Modal, Reply
from engine.tables.rolling import TableEntry
from engine.tables.table import Table
from engine.text.normalization import format_count


def render_table_or_names(table_or_names: Table | list[str]) -> Reply:
    """Render one table, or a list of table names, privately."""
    if isinstance(table_or_names, Table):
        return _render_table(table_or_names, t"**{table_or_names.name}**")
    names = join_truncated(
        (t"{name}" for name in table_or_names), MAX_CARD_LENGTH - 20, total_count=len(table_or_names)
    )
    return Reply(Markdown(t"**Tables**\n{names}"), private=True, accent_colour=AccentColour.DEFAULT)


def render_table_added(table: Table, skipped_lines: Sequence[str], *, for_players: bool) -> Reply:
    """Render the new `table` privately, with the `skipped_lines` of its input."""
    skipped_text = t"Left out: {join_names(skipped_lines, 400, MIDDLE_DOT)}" if skipped_lines else None
    audience = (
        "Players can roll it." if for_players else t"Only GMs can roll it. To let players, add it with `players:True`."
    )
    return _render_table(table, join_lines(skipped_text, t"-# {audience}", t"Added **{table.name}**"))


def build_table_modal(name: str) -> Modal:
    """Build the modal that asks for the entries of the new table `name`."""
    example = "1-3 goblins\n4-5 [[2d6]] giant rats\n6 an ogre"
    return Modal(f"New table: {name}", Action.TABLE_TYPED, 0, "Entries", placeholder=example)


def render_table_backup(table: Table) -> Reply:
    """Render the private message that delivers `table` as a file before it is deleted."""
    return Reply(Markdown(t"Deleting **{table.name}**…"), private=True, attachment=_build_attachment(table))


def render_table_deleted(table: Table) -> Reply:
    """Confirm that `table` was deleted, replacing the text of the message that holds its file."""
    return Reply(Markdown(t"Deleted **{table.name}**. `/table add` reads this file back."), replaces_message=True)


def _render_table(table: Table, title: Markup) -> Reply:
    """Render `table` under `title`, and attach it as a file if it is too long to display in full."""
    entries = table.entries
    dice = t"{table.dice} on the ladder" if table.on_ladder else t"{table.dice}"
    heading = join_inline(title, dice, t"{format_count(len(entries), 'entry', 'entries')}")
    if table.columns:
        heading += t"\n-# To roll one column, add its heading: {table.name} {table.columns[0]}"
    chances = table.calculate_probabilities()
    rows = join_truncated(
        map(_format_entry, entries, chances, strict=False),
        MAX_CARD_LENGTH - heading.length - 1,
        total_count=len(entries),
    )
    is_complete = rows.source.endswith(_format_entry(entries[-1], chances[-1]).source)
    return Reply(
        Markdown(t"{heading}\n{rows}"),
        private=True,
        accent_colour=AccentColour.DEFAULT,
        attachment=None if is_complete else _build_attachment(table),
    )


def _build_attachment(table: Table) -> Attachment:
    """Return `table` as the text attachment `table.txt`."""
    return Attachment("table.txt", table.to_text().encode())


def _format_entry(entry: TableEntry, chance: Fraction) -> Markdown:
    """Return the range, text and `chance` of `entry` on one line."""
    range_text = entry.low if entry.low == entry.high else t"{entry.low} to {entry.high}"
    return Markdown(t"**{range_text}** {entry.text} ({format_percent(chance) if chance else 'only with a modifier'})")
