"""The user's table of old and new codes, copied to where the views can read it."""

from collections.abc import Mapping

from sqlalchemy import delete, insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from monitor.identifiers import digest
from monitor.store.locks import lock
from monitor.store.tables import code_changes


async def replace(connection: AsyncConnection, latest_codes: Mapping[str, str]) -> None:
    await lock(connection, [digest("code_changes")])
    stored = {row.old_code: row.new_code for row in await connection.execute(select(code_changes))}
    if stored != latest_codes:
        await connection.execute(delete(code_changes))
        if rows := [{"old_code": old, "new_code": new} for old, new in latest_codes.items()]:
            await connection.execute(insert(code_changes), rows)
