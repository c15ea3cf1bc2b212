"""Add what a restore needs, copies of replaced sheets, and tables that only GMs may roll."""

import sqlalchemy as sa
from alembic import op

revision = "v0003"
down_revision = "v0002"


def upgrade() -> None:
    """Migrate from v0002."""
    op.create_table(
        "replaced_sheets",
        *(sa.Column(name, sa.BigInteger(), primary_key=True) for name in ("server", "character", "number")),
        sa.Column("time", sa.BigInteger(), nullable=False),
        sa.Column("npc", sa.Boolean(), nullable=False),
        sa.Column("sheet", sa.Text(), nullable=False),
    )
    op.add_column("calls", sa.Column("restored", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("random_tables", sa.Column("gm_only", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.create_table(
        "erasures",
        sa.Column("id", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("server", sa.BigInteger()),
        sa.Column("member_digest", sa.Text(), nullable=False),
        sa.Column("character_ids", sa.Text(), nullable=False),
    )
    op.create_table(
        "generation",
        sa.Column("id", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("number", sa.BigInteger(), nullable=False),
    )
