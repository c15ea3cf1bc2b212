"""The rules for who may see what. No other module decides that."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from bot.services.actors import NO_ACTOR, Actor
from bot.services.context import Context
from bot.storage.queries.characters import Character, CharacterSummary
from bot.storage.queries.rolls import LogAudience
from bot.storage.queries.sheet_changes import SheetChange
from engine.errors import Refusal
from engine.gameplay.combat.combatants import Effect, Foe
from engine.gameplay.combat.state import Fight
from engine.gameplay.treasure.hoard import Hoard, MagicItem
from engine.models.sheet import Sheet
from engine.roll_log.records import LoggedRoll
from engine.rules.checks import CheckResult
from engine.rules.mechanics import Mechanic
from engine.rules.request_options import Visibility

PUBLIC_AUDIENCE = LogAudience()
GM_ROLL_VISIBILITY: Visibility = "secret"  # For rolls made for a GM: treasure, and wandering monsters.


# Characters. An NPC is for GMs: players cannot tell that it exists.


def can_use_character(ctx: Context, character: CharacterSummary) -> bool:
    """Return whether the caller may roll for and change `character`: a GM, or its owner unless it is an NPC."""
    return (character.owner == ctx.user and not character.npc) or ctx.is_gm


def can_read_character(ctx: Context, character: CharacterSummary) -> bool:
    """Return whether the caller may read the sheet of `character`: it is in the party, or they may use it."""
    return character.in_party or can_use_character(ctx, character)


def is_hidden(character: CharacterSummary | Sheet) -> bool:
    """Return whether the name, the numbers and the existence of `character` are hidden from players."""
    return bool(character.npc)  # SQLite gives a number


def require_npc_permission(ctx: Context) -> None:
    """Raise `PermissionDeniedError` unless the caller may keep an NPC sheet."""
    ctx.require_gm("keep an NPC sheet")


def get_sheet_roll_visibility(character: CharacterSummary | Sheet) -> Visibility:
    """Return the visibility for a roll that reveals the sheet of `character`: secret for an NPC, otherwise public."""
    return "secret" if is_hidden(character) else "public"


def get_public_target(character: Character) -> Actor:
    """Return the actor to log when `character` is a roll's target: `NO_ACTOR` if it is hidden."""
    return NO_ACTOR if is_hidden(character) else Actor.from_character(character)


# Rolls. A secret one is for its roller and the GMs, and a blind one for the GMs alone.


def is_public(visibility: str) -> bool:
    """Return whether everyone sees a roll with `visibility`."""
    return visibility == "public"


def is_visible_to_roller(visibility: str) -> bool:
    """Return whether the roller sees a roll with `visibility`."""
    return visibility != "blind"


def is_player_notified(ctx: Context, side: Actor, visibility: Visibility, *, is_announced: bool) -> bool:
    """Return whether the player of `side` learns that a roll was made. A call or a challenge sets `is_announced`."""
    return visibility != "secret" or is_announced or side.player == ctx.user


def has_reveal_button(ctx: Context, visibility: Visibility) -> bool:
    """Return whether the caller's roll with `visibility` gets a Reveal button."""
    return visibility == "blind" or (visibility == "secret" and ctx.is_gm)


def should_hide_options(ctx: Context, visibility: Visibility) -> bool:
    """Return whether to hide the command's options: anyone can read those of a public reply, and a GM's hold the DC."""
    return ctx.is_gm and not is_public(visibility)


def require_peek_permission(ctx: Context, roll: LoggedRoll) -> None:
    """Raise `PermissionDeniedError` unless the caller may see the result of `roll`."""
    is_notified = (roll.player == ctx.user and roll.player_told) or (roll.rival == ctx.user and roll.rival_told)
    if not is_public(roll.show) and not (is_notified and is_visible_to_roller(roll.show)):
        ctx.require_gm("see a hidden roll")


class ConcealedCheck(NamedTuple):
    """A player's own roll in a secret group check, without anything that would give away the difficulty."""

    name: str
    stat: str
    label: str
    mechanic: Mechanic
    faces: Sequence[int]
    success: bool
    is_event: bool


def is_concealed(ctx: Context, roll: LoggedRoll) -> bool:
    """Return whether `roll` answers a secret group check, of which the caller may see only a `ConcealedCheck`."""
    return roll.kind == "check" and roll.post is not None and not is_public(roll.show) and not ctx.is_gm


def conceal_check(roll: LoggedRoll) -> ConcealedCheck:
    """Return the dice of the logged check `roll`, and whether it passed."""
    result = roll.replay_roll()
    assert isinstance(result, CheckResult)
    check = result.check
    return ConcealedCheck(
        roll.name, check.stat, roll.label, check.mechanic, result.faces, result.is_success, check.is_event
    )


def get_call_peek_scope(ctx: Context, visibility: Visibility) -> Literal["all", "own"]:
    """Return which results of a call the caller may peek at.

    Raise `PermissionDeniedError` for a player if the call is blind.
    """
    if not is_visible_to_roller(visibility):
        ctx.require_gm("see a blind check")
    return "all" if is_public(visibility) or ctx.is_gm else "own"


# Fights. A foe's hit points and morale are for GMs. Its name, its AC and its state are for everyone.

# For a roll that reveals either. It has no player, so only GMs see it in the log.
FOE_ROLL_VISIBILITY: Visibility = "secret"


class FoeView(NamedTuple):
    """The public details of a foe."""

    id: int
    name: str
    monster_name: str
    number: int | None  # None if it is the only one
    armour: int | None  # None if it cannot be missed
    is_hurt: bool
    is_down: bool
    is_in_reach: bool
    effects: tuple[Effect, ...]


def build_foe_view(fight: Fight, foe: Foe) -> FoeView:
    """Return the public details of `foe`, which exclude its hit points and morale."""
    monster = fight.get_monster(foe)
    number, armour = None if foe.name == monster.name else foe.number, None if monster.always_hit else foe.armour
    is_hurt, is_down = foe.hp != foe.max_hp, foe.hp == 0
    return FoeView(foe.id, foe.name, monster.name, number, armour, is_hurt, is_down, foe.is_in_reach, foe.effects)


def require_foe_stats_permission(ctx: Context, action_description: str) -> None:
    """Raise `PermissionDeniedError` unless the caller may know foes' hidden stats.

    `action_description` completes "Only a GM can ...".
    """
    ctx.require_gm(action_description)


# The log.


def get_recent_rolls_audience(ctx: Context) -> LogAudience:
    """Return the filter for the logged rolls that the caller may list."""
    return LogAudience(sees_all_rolls=ctx.is_gm, member_id=ctx.user)


def find_concealed_numbers(ctx: Context, rolls: Iterable[LoggedRoll]) -> set[int]:
    """Return the log numbers of those `rolls` that the caller may see only as a `ConcealedCheck`."""
    return {roll.number for roll in rolls if is_concealed(ctx, roll)}


def can_see_sheet_history(ctx: Context) -> bool:
    """Return whether the caller may see the history of sheet changes, which includes those of NPCs."""
    return ctx.is_gm


def is_change_visible_to_owner(change: SheetChange) -> bool:
    """Return whether `change` touches only fields that play changes. Others could reveal a period as a GM's NPC."""
    fields = set(change.fields.split())
    return bool(fields) and fields <= {"hp", "max_hp", "xp", "level", "coins", "gear"}


def get_export_audience(ctx: Context, *, with_hidden: bool) -> LogAudience:
    """Return the audience of an export. It is for passing round, so it has no secrets unless a GM asks for them."""
    if with_hidden:
        ctx.require_gm("export hidden rolls")
    return LogAudience(sees_all_rolls=with_hidden)


# Tables. A server's own may hold its plot.


def can_see_gm_tables(ctx: Context) -> bool:
    """Return whether the caller may list and roll the tables that were not added for players."""
    return ctx.is_gm


def require_table_read_permission(ctx: Context, *, is_built_in: bool) -> None:
    """Raise `PermissionDeniedError` if a player tries to read one of the server's own tables."""
    if not is_built_in:
        ctx.require_gm("read this server's own tables")


def require_table_roll_permission(ctx: Context, visibility: Visibility | None, *, is_built_in: bool) -> None:
    """Raise `PermissionDeniedError` if a player tries to roll one of the server's own tables in secret."""
    # Otherwise a player could read a table unnoticed.
    if visibility == "secret" and not is_built_in:
        ctx.require_gm("roll this server's own tables in secret")


def require_roll_audience(ctx: Context, visibility: Visibility) -> None:
    """Raise `Refusal` for a blind roll outside a server, which nobody could see."""
    if not ctx.caller.location and not is_visible_to_roller(visibility):
        raise Refusal(t"A blind roll needs a server with a GM to see it. Use `secret` here.")


# Treasure. What a magic item does is for the party to find out.


def redact_hoard(hoard: Hoard) -> Hoard:
    """Return `hoard` as players see it, with each magic item reduced to its kind."""
    return replace(hoard, magic=tuple(MagicItem(item.kind) for item in hoard.magic))
