"""When each feed was last heard."""

from datetime import datetime

from sqlalchemy import text
from sqlalchemy.ext.asyncio import AsyncConnection

from monitor.book.rulings import DECIDED

MOST_FEEDS = 100
"""A feed that puts an id in `source` must not slow every page."""

_OF_A_FEED = f"SELECT source, stored_at FROM announcements WHERE model_version <> '{DECIDED}'"
_FIRST = "ORDER BY source DESC, stored_at DESC LIMIT 1"
# One probe of the index for each feed, however many announcements it has brought.
_LAST_HEARD = text(f"""
    WITH RECURSIVE heard AS (
        ({_OF_A_FEED} {_FIRST})
        UNION ALL
        SELECT next.* FROM heard, LATERAL ({_OF_A_FEED} AND source < heard.source {_FIRST}) next
    )
    (SELECT * FROM heard LIMIT {MOST_FEEDS}) UNION ({_OF_A_FEED} ORDER BY stored_at DESC LIMIT 1)
    ORDER BY stored_at DESC, source
""")


async def last_heard(connection: AsyncConnection) -> dict[str, datetime]:
    """The latest first. Decisions are no feed."""
    return {row.source: row.stored_at for row in await connection.execute(_LAST_HEARD)}
