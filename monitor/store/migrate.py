"""Brings the stored schema up to this release's, and checks that it is."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, text
from sqlalchemy.ext.asyncio import AsyncConnection

import migrations
from monitor.errors import MonitorError
from monitor.identifiers import digest
from monitor.store.locks import lock

OLDEST_POSTGRES = 14


async def upgrade(connection: AsyncConnection) -> tuple[str | None, str]:
    """Returns the versions before and after. Of several at once, one does the work while the others wait."""
    (release, *_) = connection.dialect.server_version_info or (OLDEST_POSTGRES,)
    if int(release) < OLDEST_POSTGRES:
        raise MonitorError(f"the views need PostgreSQL {OLDEST_POSTGRES} or later, and this is {release}")
    encoding = await connection.scalar(text("SHOW server_encoding"))
    if encoding not in ("UTF8", "SQL_ASCII"):
        raise MonitorError(f"the database's encoding is {encoding}; create one with `createdb -E UTF8 -T template0`")
    await lock(connection, [digest("migrate")])
    stored, head = await connection.run_sync(_versions)
    await connection.run_sync(lambda plain: command.upgrade(_config(plain), "head"))
    return stored, head


async def check_version(connection: AsyncConnection) -> str:
    stored, head = await connection.run_sync(_versions)
    if stored is None:
        raise MonitorError("the database has no schema yet; run `dlemc migrate`")
    if stored != head:
        raise MonitorError(
            f"the database's schema ({stored}) is older than this release's ({head}); run `dlemc migrate`"
        )
    return head


def _config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(migrations.__file__).parent).replace("%", "%%"))
    return config


def _versions(connection: Connection) -> tuple[str | None, str]:
    known = [script.revision for script in ScriptDirectory.from_config(_config(connection)).walk_revisions()]
    stored = MigrationContext.configure(connection).get_current_revision()
    if stored is not None and stored not in known:
        raise MonitorError(
            f"the database's schema ({stored}) is newer than this release's ({known[0]}); upgrade dlemc-monitor, "
            "then run `dlemc migrate`"
        )
    return stored, known[0]
