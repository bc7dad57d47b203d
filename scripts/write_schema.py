"""Writes migrations/schema.sql from a private PostgreSQL that has been through every migration."""

import asyncio
import re
import subprocess
from pathlib import Path

from benchmarks.queries import private_postgres
from monitor.sandbox.programs import find_postgres
from monitor.settings import Settings
from monitor.store import migrate
from monitor.store.database import Database

SCHEMA = Path(__file__).parents[1] / "migrations" / "schema.sql"
HEADING = "-- Today's schema, to read. `make schema` writes it, and `dlemc migrate` does not use it.\n\n"


def schema_of(url: str) -> str:
    """Without pg_dump's own remarks and settings, and without the comments that psql shows."""
    options = "--schema-only", "--no-owner", "--no-privileges", "--no-comments"
    dump = subprocess.check_output([find_postgres() / "pg_dump", *options, url], text=True)
    statements = re.sub(r"(?m)^(?:--|SET |SELECT pg_catalog|\\).*\n", "", dump)
    return re.sub(r"\n{3,}", "\n\n", statements).replace("public.", "").strip() + "\n"


async def _migrate(url: str) -> None:
    async with Database(Settings.model_validate({"database_url": url})) as database:
        await database.attempt(migrate.upgrade)


if __name__ == "__main__":
    with private_postgres() as private_url:
        asyncio.run(_migrate(private_url))
        SCHEMA.write_text(HEADING + schema_of(private_url), encoding="utf-8")
