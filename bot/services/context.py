"""The context of one command: its caller, location, house rules and database connection."""

from collections.abc import Callable, Container
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlalchemy import Connection

from bot.storage.location import Location
from bot.storage.queries import servers
from bot.storage.queries.characters import CharacterSummary
from engine.dice.source import DiceSource, create_seeded_dice
from engine.errors import PermissionDeniedError, Refusal
from engine.packs.schema.pack import Pack
from engine.roll_log.records import get_snowflake_time
from engine.rules.house_rules import HouseRules

DiceSourceFactory = Callable[[bytes, int, int, bool], DiceSource]

NO_SERVER_MESSAGE = (
    t"That needs a server that Tenfoot has been added to. Here, use `/roll`, `/odds`, or `/check` with `score`."
)
NO_CHARACTER_ID = 0
_DEFAULT_HOUSE_RULES = HouseRules()
_UNREGISTERED_SERVER_STATE = servers.ServerState(None, b"", 0, b"", (), None)


class Caller(NamedTuple):
    """The member who sent an interaction, with its location and their permissions."""

    interaction: int
    user: int  # 0 when the bot acts without an interaction.
    name: str
    location: Location | None  # None in a DM, or in a server where only the user has the app
    manages_server: bool = False
    roles: Container[int] = ()
    deadline: int | None = None  # When the bot acts on an expired deadline that the interaction set: its time.
    active_character_override: int | None = None  # A character id or NO_CHARACTER_ID, used instead of their active one.
    in_public_thread: bool = False

    @property
    def time(self) -> int:
        """The Unix time of the command: `deadline` if it is set, or else the time of the interaction."""
        return self.deadline or get_snowflake_time(self.interaction)


class DelveRefresh(NamedTuple):
    """A request to redraw the card of a delve that was changed by something other than its own buttons."""

    delve_id: int
    should_repost: bool = False


@dataclass(slots=True)
class PendingRefreshes:
    """The live messages to update after a command has been answered."""

    answered_call_ids: list[int] = field(default_factory=list)  # answered from somewhere other than their card
    fight_card_ids: list[int] = field(default_factory=list)
    delve: DelveRefresh | None = None
    # They can no longer roll in this channel's calls.
    dropped_characters: list[CharacterSummary] = field(default_factory=list)
    # By call id: calls elsewhere that may await a dropped character.
    call_locations: dict[int, Location] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(
            self.answered_call_ids
            or self.fight_card_ids
            or self.delve
            or self.dropped_characters
            or self.call_locations
        )

    def merge(self, other: PendingRefreshes) -> None:
        """Add the refreshes of `other` to these. Its delve refresh, if any, replaces this one's."""
        self.answered_call_ids += other.answered_call_ids
        self.fight_card_ids += other.fight_card_ids
        self.delve = other.delve or self.delve
        self.dropped_characters += other.dropped_characters
        self.call_locations |= other.call_locations


class Context:
    """The state of one command: its caller, database connection, house rules, dice and pending refreshes."""

    def __init__(
        self,
        caller: Caller,
        db: Connection | None,
        *,
        is_writing: bool,
        dice_factory: DiceSourceFactory = create_seeded_dice,
        on_large_roll: Callable[[], None] = lambda: None,
    ) -> None:
        self.caller, self.user, self._db = caller, caller.user, db
        self.dice_factory, self.on_large_roll = dice_factory, on_large_roll
        self.roll_counts = {"open": 0, "hidden": 0}
        self.pending_refreshes = PendingRefreshes()
        self.state = self.read_state(register=is_writing) if db and caller.location else _UNREGISTERED_SERVER_STATE
        self.house_rules = self.load_house_rules(self.state)

    def read_state(self, *, register: bool = False) -> servers.ServerState:
        """Read the server's current state from the database. With `register`, register an unknown server first.

        The `state` attribute is not updated: it holds the state at the start of the command.
        """
        state = servers.load_server_state(self.db, self.location, self.user)
        if not state and register:
            servers.register_server(self.db, self.server)
            return self.read_state()
        return state or _UNREGISTERED_SERVER_STATE

    def with_caller(self, caller: Caller) -> Context:
        """Return a context for `caller` that shares this one's transaction and pending refreshes."""
        derived_context = Context(caller, self._db, is_writing=False, dice_factory=self.dice_factory)
        derived_context.pending_refreshes = self.pending_refreshes
        return derived_context

    def load_house_rules(self, state: servers.ServerState) -> HouseRules:
        """Return the house rules that result from the settings in `state`."""
        return (
            servers.load_house_rules(self.db, self.server, state.settings)
            if any(state.settings)
            else _DEFAULT_HOUSE_RULES
        )

    @property
    def pack(self) -> Pack:
        """The pack that the house rules select."""
        return self.house_rules.pack

    @property
    def db(self) -> Connection:
        """The database connection. Raises `Refusal` if the command has none."""
        if not self._db:
            raise Refusal(NO_SERVER_MESSAGE)
        return self._db

    @property
    def location(self) -> Location:
        """The caller's server and channel. Raises `Refusal` outside a server that has the bot."""
        if not self.caller.location:
            raise Refusal(NO_SERVER_MESSAGE)
        return self.caller.location

    @property
    def server(self) -> int:
        """The id of the caller's server. Raises `Refusal` outside a server that has the bot."""
        return self.location.server

    @property
    def is_gm(self) -> bool:
        """Whether the caller has Manage Server or the server's GM role."""
        role = self.state.gm_role
        return self.caller.manages_server or (role is not None and role in self.caller.roles)

    def require_gm(self, action_description: str) -> None:
        """Raise `PermissionDeniedError` unless the caller is a GM.

        `action_description` completes "Only a GM can ...".
        """
        if not self.is_gm:
            raise PermissionDeniedError(
                t"Only a GM can {action_description}. A GM has Manage Server, or the role named in `/settings`."
            )
