"""The `/party` commands."""

from typing import Any

from discord import app_commands
from discord.ext import commands

from bot.cogs.common.access import OWNER
from bot.cogs.common.options import describe_options, filter_character_names
from bot.discord_io.autocomplete import autocomplete_handler
from bot.discord_io.handlers import (
    read_handler,
    write_handler,
)
from bot.discord_io.permissions import ANYONE
from bot.services import character_lookup
from bot.services.context import Context
from bot.services.parties import active_characters, membership
from bot.services.parties.active_characters import PartyMembershipChange
from bot.ui import parties as ui


@autocomplete_handler
def _autocomplete_party_characters(ctx: Context, query: str, _options: Any) -> list[str]:
    """Suggest the party members that match `query` and that the caller may use."""
    return filter_character_names(
        query, [character for character in character_lookup.list_usable_characters(ctx) if character.in_party]
    )


class PartyCog(commands.GroupCog, name="party", description="The characters who play in this channel"):
    """Handlers for the membership and the front rank of a channel's party."""

    @app_commands.command(name="show", description="Show this channel's party")
    @read_handler(ANYONE, ui.render_party)
    def show_party(self, ctx: Context) -> membership.PartyOverview:
        """List the characters in this channel's party."""
        return membership.load_party_overview(ctx)

    @app_commands.command(name="front", description="Say who stands in front, and so whom foes attack")
    @describe_options(names="Such as Aldo, Hob. Or none")
    @write_handler(ANYONE, ui.render_front_rank)
    def set_front_rank(self, ctx: Context, names: str) -> list[str]:
        """Make the characters in `names` the front rank."""
        return membership.set_party_front_rank(ctx, names)

    @app_commands.command(name="add", description="Bring a character into this channel's party")
    @describe_options(character="Who joins")
    @write_handler(OWNER, ui.render_character_added)
    def add_character(self, ctx: Context, character: str) -> PartyMembershipChange:
        """Add `character` to this channel's party."""
        return active_characters.update_party_membership(ctx, character, membership.add_party_member)

    @app_commands.command(name="remove", description="Take a character out of this channel's party. The sheet is kept")
    @app_commands.autocomplete(character=_autocomplete_party_characters)
    @describe_options(character="Who leaves")
    @write_handler(OWNER, ui.render_character_removed)
    def remove_character(self, ctx: Context, character: str) -> PartyMembershipChange:
        """Remove `character` from this channel's party, keeping the sheet."""
        return active_characters.update_party_membership(ctx, character, membership.remove_party_member)
