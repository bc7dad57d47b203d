"""What a person should look at: the view `review_queue`."""

from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import Row, text
from sqlalchemy.ext.asyncio import AsyncConnection

REASONS = ("contradicted", "disputed", "no_code", "doubtful", "unconfirmed")

_WAITING = text("""
    SELECT *, count(*) OVER () AS total FROM review_queue
    WHERE type = ANY (CAST(:types AS text[])) AND reason = ANY (CAST(:reasons AS text[]))
    ORDER BY urgency, announced_at DESC, event_id LIMIT :limit OFFSET :offset
""")


async def waiting(
    connection: AsyncConnection, types: Collection[str], reasons: Collection[str], limit: int, offset: int = 0
) -> Sequence[Row[Any]]:
    """The most urgent first. Each row has the `total`, whatever the limit."""
    parameters = {"types": list(types), "reasons": list(reasons), "limit": limit, "offset": offset}
    return (await connection.execute(_WAITING, parameters)).all()
