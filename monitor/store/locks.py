"""Advisory locks, held to the end of the transaction. They make daemons that share a database take turns."""

from collections.abc import Iterable
from uuid import UUID

from sqlalchemy import text
from sqlalchemy.ext.asyncio import AsyncConnection


async def lock(connection: AsyncConnection, names: Iterable[UUID]) -> None:
    """Waits for all of them. Everyone takes them in the same order, so that no two wait for each other."""
    await connection.execute(
        text("SELECT pg_advisory_xact_lock(number) FROM unnest(CAST(:numbers AS bigint[])) AS number"),
        {"numbers": sorted({_number(name) for name in names})},
    )


async def try_lock(connection: AsyncConnection, name: UUID) -> bool:
    return bool(await connection.scalar(text("SELECT pg_try_advisory_xact_lock(:number)"), {"number": _number(name)}))


def _number(name: UUID) -> int:
    return int.from_bytes(name.bytes[:8], signed=True)
