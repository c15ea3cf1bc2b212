"""The `/prepare`, `/cast` and `/turn` commands."""

from typing import Any

from discord import app_commands
from discord.ext import commands

from bot.cogs.common.access import OWNER, READER
from bot.cogs.common.options import describe_options, filter_names
from bot.discord_io.autocomplete import autocomplete_handler
from bot.discord_io.handlers import (
    write_handler,
)
from bot.services.characters.sheets import SheetView
from bot.services.combat.absent_foes import explain_absent_foes
from bot.services.context import Context
from bot.services.magic import fight_spells as in_fight
from bot.services.magic import spells as magic_spells
from bot.ui import magic as ui
from bot.ui.combat import replies


@autocomplete_handler
def _autocomplete_castable_spells(ctx: Context, query: str, options: Any) -> list[str]:
    """Suggest the spells that match `query` and that the character can cast now."""
    return filter_names(query, magic_spells.list_spell_suggestions(ctx, options.character, for_casting=True))


@autocomplete_handler
def _autocomplete_preparable_spells(ctx: Context, query: str, options: Any) -> list[str]:
    """Complete the last spell in the comma-separated `query`."""
    prefix, comma, partial_name = query.rpartition(",")
    names = magic_spells.list_spell_suggestions(ctx, options.character, for_casting=False)
    names = filter_names(partial_name, names if comma or not names else ["list", *names])
    return [f"{prefix}, {name}" if comma else name for name in names]


class MagicCog(commands.Cog):
    """Handlers for preparing spells, casting them and turning undead."""

    @app_commands.command(name="prepare", description="Fill your spell slots")
    @app_commands.autocomplete(spells=_autocomplete_preparable_spells)
    @describe_options(spells="Such as sleep, light. list says what each spell does. none leaves every slot free")
    @write_handler(READER, ui.render_prepare_result)
    def prepare_spells(
        self, ctx: Context, spells: str, character: str | None = None
    ) -> SheetView | magic_spells.SpellChoices:
        """Fill the character's slots with `spells`, or list the spells available to them."""
        return magic_spells.find_spell_choices(ctx, spells, character) or magic_spells.set_prepared_spells(
            ctx, spells, character
        )

    @app_commands.command(name="cast", description="Cast a spell, from a prepared slot or a free one")
    @app_commands.autocomplete(spell=_autocomplete_castable_spells)
    @describe_options(spell="The spell. A name may follow: cure light Aldo. Add scroll to spend no slot")
    @write_handler(OWNER, replies.render_magic_result)
    def cast_spell(
        self, ctx: Context, spell: str, character: str | None = None
    ) -> magic_spells.CastOutcome | in_fight.FightMagicOutcome:
        """Cast `spell`, in the active fight if there is one."""
        with explain_absent_foes(ctx, spell):
            return in_fight.cast_spell_in_fight(ctx, spell, character)

    @app_commands.command(name="turn", description="Turn undead")
    @describe_options(undead="Their hit dice or their name: 2, or ghouls")
    @write_handler(OWNER, replies.render_magic_result)
    def turn_undead(
        self, ctx: Context, undead: str, character: str | None = None
    ) -> magic_spells.TurningOutcome | in_fight.FightMagicOutcome:
        """Attempt to turn `undead`, given by name or hit dice."""
        return in_fight.turn_undead_in_fight(ctx, undead, character)
