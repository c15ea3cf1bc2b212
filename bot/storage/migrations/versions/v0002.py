"""Numbered rolls, verdicts, retired seeds, servers with no bot user, game packs and the history of sheets."""

import sqlalchemy as sa
from alembic import op

revision = "v0002"
down_revision = "v0001"


def _flag(name: str, default: bool = False) -> sa.Column[bool]:
    return sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.true() if default else sa.false())


def upgrade() -> None:
    _servers()
    _characters()
    _rolls()
    _targets_out_of_labels()
    _calls()
    _play_by_post()
    _delves_and_treasure()
    _sheet_changes()
    _packs_and_experience()
    _fights()
    op.add_column("random_tables", sa.Column("headings", sa.Text()))
    op.create_index("drafts_by_owner", "drafts", ["owner", "id"])
    op.create_index("drafts_by_server", "drafts", ["server"])


def _servers() -> None:
    op.add_column("servers", _flag("has_bot"))
    op.add_column("servers", sa.Column("used_at", sa.BigInteger()))
    op.add_column("servers", _flag("restored"))
    op.add_column("revealed_seeds", _flag("restored"))
    # v0001 also marked as removed every server that had the app without its bot user.
    op.execute("UPDATE servers SET removed_at = NULL")


def _characters() -> None:
    op.add_column("characters", _flag("dead"))
    op.add_column("characters", sa.Column("owner_name", sa.Text()))
    op.add_column("characters", sa.Column("former_owner", sa.BigInteger()))
    op.create_index(
        "characters_by_former_owner", "characters", ["former_owner"], sqlite_where=sa.text("former_owner IS NOT NULL")
    )


def _rolls() -> None:
    op.add_column("rolls", sa.Column("serial", sa.Integer()))
    op.add_column("rolls", _flag("hidden"))
    op.add_column("rolls", _flag("deadline"))
    op.add_column("rolls", sa.Column("step", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("rolls", sa.Column("rival_character", sa.BigInteger()))
    op.add_column("rolls", _flag("player_told", True))
    op.add_column("rolls", _flag("rival_told", True))
    op.execute("UPDATE rolls SET hidden = true WHERE seed IS NULL")
    # Only a GM's secret roll was its own post.
    by_a_gm = """post = interaction AND "show" = 'secret' AND "character" IS NOT NULL"""
    op.execute(f"UPDATE rolls SET player_told = false WHERE {by_a_gm}")
    op.drop_index("rolls_once_a_post", "rolls")
    op.create_index("rolls_by_post", "rolls", ["post", "step"], sqlite_where=sa.text("post IS NOT NULL"))
    op.drop_index("rolls_once", "rolls")
    op.create_index("rolls_once", "rolls", ["interaction", "deadline", "hidden", "place"], unique=True)


def _targets_out_of_labels() -> None:
    """An attack's label was "club at Aldric · a note", which left Aldric's name beyond the reach of /forget."""
    db = op.get_bind()
    attacks = sa.text("SELECT number, server, label FROM rolls WHERE kind = 'attack' AND label LIKE '% at %'")
    named = sa.text("SELECT id, owner FROM characters WHERE server = :server AND name = :name")
    change = sa.text(
        """UPDATE rolls SET label = :label, rival_name = :name, rival = :owner, rival_character = :id,
        rival_told = ("show" <> 'secret') WHERE number = :number"""
    )
    for number, server, label in db.execute(attacks).all():
        arms, dot, note = label.partition(" · ")
        weapon, _, name = arms.partition(" at ")
        targets = db.execute(named, {"server": server, "name": name}).all()
        if len(targets) == 1:
            db.execute(change, {"number": number, "label": weapon + dot + note, "name": name, **targets[0]._mapping})


def _calls() -> None:
    op.add_column("calls", sa.Column("rival", sa.BigInteger()))
    op.add_column("calls", sa.Column("verdict", sa.Text()))
    op.add_column("calls", _flag("gathering"))
    op.add_column("calls", sa.Column("newest_character", sa.BigInteger()))
    op.create_table(
        "live_messages",
        sa.Column("post", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("server", sa.BigInteger(), nullable=False),
        sa.Column("channel", sa.BigInteger(), nullable=False),
        sa.Column("parent", sa.BigInteger(), nullable=False),
        sa.Column("message", sa.BigInteger(), nullable=False),
    )
    op.create_index("live_messages_by_channel", "live_messages", ["server", "channel", "post"])


def _play_by_post() -> None:
    op.add_column("rolls", _flag("by_player", True))
    op.add_column("calls", sa.Column("named", sa.Text()))
    for name in ("channel", "parent", "deadline", "waits_until"):
        op.add_column("calls", sa.Column(name, sa.BigInteger()))
    op.create_index("calls_waiting", "calls", ["server", "channel", "waits_until"])
    op.create_index("calls_by_deadline", "calls", ["deadline"], sqlite_where=sa.text("deadline IS NOT NULL"))
    op.create_table(
        "nudges",
        *(sa.Column(name, sa.BigInteger(), primary_key=True) for name in ("server", "post")),
        sa.Column("time", sa.BigInteger(), nullable=False),
    )
    op.create_table(
        "public_threads",
        *(sa.Column(name, sa.BigInteger(), primary_key=True) for name in ("server", "parent", "id")),
        sa.Column("used_at", sa.BigInteger(), nullable=False),
    )


def _delves_and_treasure() -> None:
    op.add_column("random_tables", sa.Column("rolls_on", sa.Text()))
    op.create_table(
        "treasures",
        sa.Column("id", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("server", sa.BigInteger(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.Column("shared", sa.BigInteger()),
    )
    op.create_index("treasures_by_server", "treasures", ["server"])
    op.create_table(
        "delves",
        *(sa.Column(name, sa.BigInteger(), primary_key=True) for name in ("server", "channel")),
        sa.Column("id", sa.BigInteger(), nullable=False),
        sa.Column("ended", sa.Boolean(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("body", "earlier")),
    )


def _sheet_changes() -> None:
    op.create_table(
        "sheet_changes",
        sa.Column("number", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), primary_key=True),
        *(
            sa.Column(name, sa.BigInteger(), nullable=False)
            for name in ("server", "channel", "interaction", "character")
        ),
        *(sa.Column(name, sa.BigInteger()) for name in ("member", "post")),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("member_name", "name", "fields", "was", "now")),
        sa.Column("undo", sa.Text()),
    )
    op.create_index("sheet_changes_by_channel", "sheet_changes", ["server", "channel", "number"])
    op.create_index("sheet_changes_by_character", "sheet_changes", ["character", "number"])
    op.create_index("sheet_changes_by_member", "sheet_changes", ["member"])
    op.create_index("sheet_changes_by_post", "sheet_changes", ["post"], sqlite_where=sa.text("post IS NOT NULL"))


def _packs_and_experience() -> None:
    op.create_table(
        "packs",
        sa.Column("server", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("body", sa.Text(), nullable=False),
    )
    op.create_table(
        "banked_xp",
        sa.Column("id", sa.BigInteger(), primary_key=True, autoincrement=False),
        *(sa.Column(name, sa.BigInteger(), nullable=False) for name in ("server", "channel", "parent", "xp")),
        sa.Column("award", sa.BigInteger()),
    )
    op.create_index("banked_xp_by_server", "banked_xp", ["server", "award"])


def _fights() -> None:
    op.create_table(
        "fights",
        sa.Column("id", sa.BigInteger(), primary_key=True, autoincrement=False),
        *(sa.Column(name, sa.BigInteger(), nullable=False) for name in ("server", "channel", "card")),
        _flag("ended"),
        sa.Column("state", sa.Text(), nullable=False),
    )
    op.create_index("fights_by_channel", "fights", ["server", "channel", "ended"])
    op.create_table(
        "fight_steps",
        sa.Column("id", sa.BigInteger(), primary_key=True, autoincrement=False),
        *(sa.Column(name, sa.BigInteger(), nullable=False) for name in ("server", "fight", "card")),
        *(sa.Column(name, sa.Integer(), nullable=False) for name in ("number", "round")),
        sa.Column("events", sa.Text(), nullable=False),
        sa.Column("undo", sa.Text()),
        _flag("undone"),
    )
    op.create_index("fight_steps_by_fight", "fight_steps", ["server", "fight", "number"])
    op.create_index("fight_steps_by_card", "fight_steps", ["card"])
    op.create_table(
        "effects",
        *(sa.Column(name, sa.BigInteger(), primary_key=True) for name in ("server", "character")),
        sa.Column("body", sa.Text(), nullable=False),
    )
    op.create_table(
        "front_ranks",
        *(sa.Column(name, sa.BigInteger(), primary_key=True) for name in ("server", "channel", "character")),
    )
