"""Decisions, the review queue, briefings and what the console reads. The SQL is in migrations/sql/v0007."""

from migrations.scripts import run_scripts

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    run_scripts("v0007")
