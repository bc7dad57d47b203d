"""The directory of securities, the user's renumbered codes, and the calendar that the books were worked out by."""

from collections.abc import Collection, Mapping
from datetime import date

from sqlalchemy import delete, select, text
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncConnection

from model import Security
from monitor.book.directory import Directory, Known, Naming, Role
from monitor.identifiers import digest
from monitor.store.locks import lock
from monitor.store.tables import calendar_exceptions, code_changes, security_names, upsert

# From a name to its bearers, from a convertible to its share and back, and between old and new codes.
_REACHED = text("""
    WITH RECURSIVE reached (key) AS (
        SELECT unnest(CAST(:lookups AS text[]))
        UNION
        SELECT near FROM reached, LATERAL (
            SELECT security_code FROM security_names WHERE lookup = key
            UNION ALL SELECT lookup FROM security_names WHERE security_code = key AND role = 'issuer'
            UNION ALL SELECT new_code FROM code_changes WHERE old_code = key
            UNION ALL SELECT old_code FROM code_changes WHERE new_code = key
        ) step (near)
    )
    SELECT role, name, security_code, exchange, since, is_listed FROM security_names
    WHERE security_code = ANY (ARRAY(SELECT key FROM reached))
    UNION ALL
    SELECT NULL, old_code, new_code, NULL, NULL, NULL FROM code_changes
    WHERE old_code = ANY (ARRAY(SELECT key FROM reached))
""")


async def load(connection: AsyncConnection, lookups: Collection[str]) -> Directory:
    rows = (await connection.execute(_REACHED, {"lookups": list(lookups)})).all() if lookups else []
    known = {
        Naming(Role(role), name, Security(code, exchange or None)): Known(since, is_listed)
        for role, name, code, exchange, since, is_listed in rows
        if role
    }
    return Directory(known, {row.name: row.security_code for row in rows if not row.role})


async def save(connection: AsyncConnection, changed: Mapping[Naming, Known]) -> None:
    rows = [
        {
            "lookup": naming.lookup,
            "role": naming.role,
            "name": naming.name,
            "security_code": naming.security.code,
            "exchange": naming.security.exchange or "",
            **known._asdict(),
        }
        for naming, known in changed.items()
    ]
    await upsert(connection, security_names, rows)


async def listed(connection: AsyncConnection) -> set[Naming]:
    query = select(*security_names.c["role", "name", "security_code", "exchange"]).where(security_names.c.is_listed)
    rows = await connection.execute(query)
    return {Naming(Role(role), name, Security(code, exchange or None)) for role, name, code, exchange in rows}


async def replace_code_changes(connection: AsyncConnection, latest_codes: Mapping[str, str]) -> set[str]:
    """Returns every code that a change concerns."""
    await lock(connection, [digest("code_changes")])
    stored = {row.old_code: row.new_code for row in await connection.execute(select(code_changes))}
    if changes := stored.items() ^ latest_codes.items():
        await connection.execute(delete(code_changes))
        if rows := [{"old_code": old, "new_code": new} for old, new in latest_codes.items()]:
            await connection.execute(insert(code_changes), rows)
    return {code for change in changes for code in change}


async def replace_calendar(connection: AsyncConnection, exceptions: set[date]) -> set[date]:
    """`exceptions` are the weekdays without trading, and other days with it. Returns the days that changed."""
    await lock(connection, [digest("calendar")])
    if changes := exceptions ^ set(await connection.scalars(select(calendar_exceptions.c.day))):
        await connection.execute(delete(calendar_exceptions))
        await connection.execute(insert(calendar_exceptions), [{"day": day} for day in exceptions])
    return changes
