"""When each HTTP receiver may next be called, shared by all daemons."""

from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.execute("""
        CREATE TABLE receiver_turns (
            receiver text PRIMARY KEY,
            next_at timestamptz NOT NULL,
            failures integer NOT NULL DEFAULT 0
        )
    """)
    op.execute("COMMENT ON TABLE receiver_turns IS 'Internal: when each webhook or chat robot may next be called.'")
