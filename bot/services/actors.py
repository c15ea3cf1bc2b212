"""The actor of a roll: whoever makes it, or is its target."""

from typing import NamedTuple

from bot.services.context import Context
from bot.storage.queries.characters import Character


class Actor(NamedTuple):
    """A named participant in a roll, with an optional player and character."""

    name: str
    player: int | None = None  # The user id of the member who owns the roll.
    character: Character | None = None  # None if the actor has no sheet.

    @classmethod
    def from_character(cls, character: Character) -> Actor:
        """Build the actor for `character`, with its owner as the player."""
        return cls(character.name, character.owner, character)

    @classmethod
    def from_caller(cls, ctx: Context) -> Actor:
        """Build an actor with no sheet, under the name of the command's caller."""
        return cls(ctx.caller.name, ctx.user)

    @property
    def character_id(self) -> int | None:
        """The id of the character, or None if the actor has no sheet."""
        return self.character.id if self.character else None


NO_ACTOR = Actor("")
