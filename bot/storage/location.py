"""The location of a command, and SQL expressions for the party rows that apply there."""

from typing import NamedTuple

from sqlalchemy import ColumnElement, FromClause, bindparam, false, func, true

from bot.storage.schema import characters, party


class Location(NamedTuple):
    """The ids of a server, a channel or thread in it, and that thread's parent channel."""

    server: int
    channel: int
    parent: int  # of a thread or forum post; otherwise the channel itself


channel_party, parent_party = party.alias("here"), party.alias("above")


def match_channel_or_parent(channel_column: ColumnElement[int]) -> ColumnElement[bool]:
    """Return the condition that `channel_column` equals the bind parameter `channel` or `parent`."""
    return channel_column.in_([bindparam("channel"), bindparam("parent")])


def join_party_rows(source: FromClause) -> FromClause:
    """Outer-join `source`, which must include `characters`, to the party rows of the channel and its parent.

    The query then takes the fields of a `Location` as bind parameters.
    """
    for party_alias, parameter_name in ((channel_party, "channel"), (parent_party, "parent")):
        is_same_character = (party_alias.c.server == characters.c.server) & (party_alias.c.character == characters.c.id)
        source = source.outerjoin(party_alias, is_same_character & (party_alias.c.channel == bindparam(parameter_name)))
    return source


IS_IN_PARTY = func.coalesce(channel_party.c.present, parent_party.c.present, false())
HAS_LEFT_PARTY = ~func.coalesce(channel_party.c.present, parent_party.c.present, true())
