"""The current table definitions. A change here needs a migration in migrations/versions.

Ids are Discord snowflakes, and times are Unix seconds. A row created by a command has the id of that interaction.
"""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    false,
    text,
    true,
)

metadata = MetaData()

_SERIAL_TYPE = BigInteger().with_variant(Integer, "sqlite")


def _build_flag_column(name: str, default: bool = False) -> Column[bool]:
    """Return a non-null boolean column whose server default is `default`."""
    return Column(name, Boolean, nullable=False, server_default=true() if default else false())


servers = Table(
    "servers",
    metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    Column("gm_role", BigInteger),
    Column("settings", Text),  # JSON: only the house rules that were chosen
    Column("seed", LargeBinary, nullable=False),
    Column("seed_number", Integer, nullable=False),
    Column("hidden_seed", LargeBinary, nullable=False),  # never published
    _build_flag_column("restored"),  # the seed in use was started by restoring a backup
    _build_flag_column("has_bot"),  # a server can also have the commands without the bot user
    Column("removed_at", BigInteger),  # when the bot user was removed; cleared by the server's next command
    Column("used_at", BigInteger),  # to within a day
)

revealed_seeds = Table(
    "revealed_seeds",
    metadata,
    Column("server", BigInteger, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("seed", LargeBinary, nullable=False),
    _build_flag_column("restored"),
)

channels = Table(
    "channels",
    metadata,
    Column("server", BigInteger, primary_key=True),
    Column("id", BigInteger, primary_key=True),
    Column("settings", Text),
)

characters = Table(
    "characters",
    metadata,
    Column("id", _SERIAL_TYPE, primary_key=True),
    Column("server", BigInteger, nullable=False),
    Column("owner", BigInteger, nullable=False),
    Column("owner_name", Text),  # as it was when the character became theirs
    Column("former_owner", BigInteger),  # of a player's character that a GM has made an NPC
    Column("key", Text, nullable=False),  # the normalized name
    Column("name", Text, nullable=False),
    Column("npc", Boolean, nullable=False),
    _build_flag_column("dead"),
    Column("sheet", Text, nullable=False),
    Column("version", Integer, nullable=False),
    Column("chosen", BigInteger, nullable=False),  # the highest is the owner's active character; 0 for never
    Column("deleted_at", BigInteger),
    Index("characters_by_server", "server", "owner", "key"),
    Index("characters_by_owner", "owner"),
    Index("characters_by_former_owner", "former_owner", sqlite_where=text("former_owner IS NOT NULL")),
    sqlite_autoincrement=True,  # rolls and forms outlive a character, so its id is never used again
)

# A thread's rows override its parent's: `present` is false for a character removed from an inherited party.
party = Table(
    "party",
    metadata,
    Column("server", BigInteger, primary_key=True),
    Column("channel", BigInteger, primary_key=True),
    Column("character", BigInteger, primary_key=True),
    Column("present", Boolean, nullable=False),
    Column("pinned", Boolean, nullable=False),
)

rolls = Table(
    "rolls",
    metadata,
    Column("number", _SERIAL_TYPE, primary_key=True),
    Column("server", BigInteger, nullable=False),
    Column("channel", BigInteger, nullable=False),
    Column("time", BigInteger, nullable=False),
    Column("player", BigInteger),
    Column("character", BigInteger),
    Column("name", Text, nullable=False),
    Column("rival", BigInteger),
    Column("rival_character", BigInteger),
    Column("rival_name", Text, nullable=False),
    Column("label", Text, nullable=False),
    Column("show", Text, nullable=False),
    _build_flag_column("player_told", True),  # false for a secret roll that was made without them
    _build_flag_column("rival_told", True),
    _build_flag_column("by_player", True),  # false if a GM or a deadline rolled for them
    Column("post", BigInteger),  # the action id that its message's buttons refer to
    Column("step", Integer, nullable=False, server_default="0"),  # the step of that action, such as a round
    Column("seed", Integer),  # null for the hidden seed
    _build_flag_column("hidden"),  # whether `seed` is null, for the unique index
    Column("serial", Integer),  # its number among the channel's open rolls
    Column("interaction", BigInteger, nullable=False),
    _build_flag_column("deadline"),
    Column("place", Integer, nullable=False),
    Column("kind", Text, nullable=False),
    Column("inputs", Text, nullable=False),
    Column("dice", Text, nullable=False),
    Column("result", Text, nullable=False),
    Index("rolls_once", "interaction", "deadline", "hidden", "place", unique=True),
    Index("rolls_by_channel", "server", "channel", "number"),
    Index("rolls_by_player", "player", "character", "number"),
    # Partial on SQLite alone: naming PostgreSQL here would load its dialect into every bot.
    Index("rolls_by_post", "post", "step", sqlite_where=text("post IS NOT NULL")),
    Index("rolls_by_rival", "rival", sqlite_where=text("rival IS NOT NULL")),
)

sheet_changes = Table(
    "sheet_changes",
    metadata,
    Column("number", _SERIAL_TYPE, primary_key=True),
    Column("server", BigInteger, nullable=False),
    Column("channel", BigInteger, nullable=False),
    Column("interaction", BigInteger, nullable=False),
    Column("member", BigInteger),  # who made the change
    Column("member_name", Text, nullable=False),
    Column("character", BigInteger, nullable=False),
    Column("name", Text, nullable=False),
    Column("fields", Text, nullable=False),  # the keys of the changed fields, delimited by spaces
    Column("was", Text, nullable=False),  # `was` and `now` are display text
    Column("now", Text, nullable=False),
    Column("post", BigInteger),  # the action id that its Undo button refers to
    Column("undo", Text),  # JSON: the fields before and after, for as long as it can be undone
    Index("sheet_changes_by_channel", "server", "channel", "number"),
    Index("sheet_changes_by_character", "character", "number"),
    Index("sheet_changes_by_member", "member"),
    Index("sheet_changes_by_post", "post", sqlite_where=text("post IS NOT NULL")),
)

# Experience that a party has earned, and that its next award will include.
banked_xp = Table(
    "banked_xp",
    metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    Column("server", BigInteger, nullable=False),
    Column("channel", BigInteger, nullable=False),
    Column("parent", BigInteger, nullable=False),
    Column("xp", BigInteger, nullable=False),
    Column("award", BigInteger),  # the id of the award that included it
    Index("banked_xp_by_server", "server", "award"),
)

fights = Table(
    "fights",
    metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    Column("server", BigInteger, nullable=False),
    Column("channel", BigInteger, nullable=False),
    Column("card", BigInteger, nullable=False),  # the current card, which has the buttons
    _build_flag_column("ended"),
    Column("state", Text, nullable=False),  # JSON
    Index("fights_by_channel", "server", "channel", "ended"),
)

# The events of each command or button click in a fight. A card has the id of its first step.
fight_steps = Table(
    "fight_steps",
    metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    *(Column(name, BigInteger, nullable=False) for name in ("server", "fight", "card")),
    *(Column(name, Integer, nullable=False) for name in ("number", "round")),
    Column("events", Text, nullable=False),  # JSON
    Column("undo", Text),  # JSON: the snapshot from before the step, for as long as it can be undone
    _build_flag_column("undone"),
    Index("fight_steps_by_fight", "server", "fight", "number"),
    Index("fight_steps_by_card", "card"),
)

# Effects on characters, which persist between fights.
effects = Table(
    "effects",
    metadata,
    Column("server", BigInteger, primary_key=True),
    Column("character", BigInteger, primary_key=True),
    Column("body", Text, nullable=False),  # JSON
)

front_ranks = Table(
    "front_ranks",
    metadata,
    *(Column(name, BigInteger, primary_key=True) for name in ("server", "channel", "character")),
)

treasures = Table(
    "treasures",
    metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    Column("server", BigInteger, nullable=False),
    Column("body", Text, nullable=False),
    Column("shared", BigInteger),  # the interaction that shared it out
    Index("treasures_by_server", "server"),
)

# A channel's latest delve. It names characters by id, and no member.
delves = Table(
    "delves",
    metadata,
    Column("server", BigInteger, primary_key=True),
    Column("channel", BigInteger, primary_key=True),
    Column("id", BigInteger, nullable=False),
    Column("ended", Boolean, nullable=False),
    Column("version", Integer, nullable=False),
    Column("body", Text, nullable=False),
    Column("earlier", Text, nullable=False),  # JSON: the snapshots that Undo restores
)

packs = Table(
    "packs",
    metadata,
    Column("server", BigInteger, primary_key=True, autoincrement=False),
    Column("body", Text, nullable=False),  # TOML, as it was sent
)

# Group checks and challenges.
calls = Table(
    "calls",
    metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    Column("server", BigInteger, nullable=False),
    Column("caller", BigInteger),
    Column("challenger", BigInteger),  # a character; null in a group check
    Column("rival", BigInteger),  # the character that was challenged, if there was one yet
    Column("who", Text, nullable=False),  # JSON: the members called on
    Column("phrase", Text, nullable=False),
    Column("house", Text, nullable=False),
    Column("show", Text, nullable=False),
    Column("closed", Boolean, nullable=False),
    Column("absent", Integer, nullable=False),  # how many had not rolled when it closed
    Column("verdict", Text),  # JSON, written once
    _build_flag_column("gathering"),  # the party was empty, so the participants are known only when the call closes
    Column("newest_character", BigInteger),  # characters with a higher id cannot join
    Column("named", Text),  # JSON: the characters called on by name
    Column("channel", BigInteger),
    Column("parent", BigInteger),
    Column("deadline", BigInteger),  # cleared when the call closes
    Column("waits_until", BigInteger),  # in the past once it has closed, or everyone has rolled
    _build_flag_column(
        "restored"
    ),  # it came from a backup with its deadline overdue, so the deadline may have fired already
    Index("calls_by_server", "server"),
    Index("calls_waiting", "server", "channel", "waits_until"),
    Index("calls_by_deadline", "deadline", sqlite_where=text("deadline IS NOT NULL")),
)

# When the players of an action were last reminded of it.
nudges = Table(
    "nudges",
    metadata,
    Column("server", BigInteger, primary_key=True),
    Column("post", BigInteger, primary_key=True),
    Column("time", BigInteger, nullable=False),
)

# Threads in which a command was run, and that anyone who can read their parent can read.
public_threads = Table(
    "public_threads",
    metadata,
    Column("server", BigInteger, primary_key=True),
    Column("parent", BigInteger, primary_key=True),
    Column("id", BigInteger, primary_key=True),
    Column("used_at", BigInteger, nullable=False),  # to within a day
)

# The message that displays an action, so that it can be redrawn without an interaction.
live_messages = Table(
    "live_messages",
    metadata,
    Column("post", BigInteger, primary_key=True, autoincrement=False),
    Column("server", BigInteger, nullable=False),
    Column("channel", BigInteger, nullable=False),
    Column("parent", BigInteger, nullable=False),
    Column("message", BigInteger, nullable=False),
    Index("live_messages_by_channel", "server", "channel", "post"),
)

# State that awaits a button click or a modal, such as an import's preview or a rejected edit.
drafts = Table(
    "drafts",
    metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    Column("server", BigInteger, nullable=False),
    Column("owner", BigInteger, nullable=False),
    Column("time", BigInteger, nullable=False),
    Column("body", Text, nullable=False),
    Index("drafts_by_owner", "owner", "id"),
    Index("drafts_by_server", "server"),
)

random_tables = Table(
    "random_tables",
    metadata,
    Column("server", BigInteger, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("headings", Text),  # JSON: its column headings, so that a roll need not load every table
    Column("rolls_on", Text),  # JSON: the tables that its entries name, for the same reason
    Column("body", Text, nullable=False),
    _build_flag_column("gm_only"),
)

# The digest of the commands that were last synced to Discord, by scope.
synced_commands = Table(
    "synced_commands",
    metadata,
    Column("scope", Text, primary_key=True),
    Column("digest", Text, nullable=False),
)

# The sheets that imports replaced. They belong to the character, whoever owns it.
replaced_sheets = Table(
    "replaced_sheets",
    metadata,
    *(Column(name, BigInteger, primary_key=True) for name in ("server", "character", "number")),  # highest is next
    Column("time", BigInteger, nullable=False),
    Column("npc", Boolean, nullable=False),
    Column("sheet", Text, nullable=False),
)

# One row for each completed /forget, so that it can be repeated after a restore.
erasures = Table(
    "erasures",
    metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    Column("server", BigInteger),  # null for every server
    Column("member_digest", Text, nullable=False),
    Column("character_ids", Text, nullable=False),  # JSON
)

# A single counter that only rises. A SQLite file whose counter is below its marker file's is an older copy.
generation = Table(
    "generation",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("number", BigInteger, nullable=False),
)
