"""What waits for a person, what they may do, and what they have decided."""

from collections.abc import Collection, Sequence
from typing import Any
from uuid import UUID

from sqlalchemy import Row, func, select, text
from sqlalchemy.ext.asyncio import AsyncConnection

from model import Security
from monitor.store.tables import among, dead_letters, decisions

_RIGHTS = text("""
    SELECT version_num AS version, now(),
           has_table_privilege('decisions', 'INSERT') AND current_setting('transaction_read_only') = 'off' AS may_write
    FROM alembic_version
""")


async def rights(connection: AsyncConnection) -> Row[Any] | None:
    """The schema's `version`, the server's `now`, and whether this user `may_write`."""
    return (await connection.execute(_RIGHTS)).first()


async def waiting_letters(connection: AsyncConnection) -> dict[str, int]:
    """How many dead letters have not been replayed, for each reason."""
    reason = dead_letters.c.reason
    query = select(reason, func.count()).where(dead_letters.c.replayed_at.is_(None)).group_by(reason).order_by(reason)
    return {row[0]: row[1] for row in await connection.execute(query)}


async def latest_id(connection: AsyncConnection) -> int:
    return await connection.scalar(select(func.max(decisions.c.decision_id))) or 0


async def made_between(connection: AsyncConnection, event_id: UUID, after: int, before: int) -> Row[Any] | None:
    """A decision in force on the event, with a number between the two."""
    own = decisions.c.event_ids.contains([event_id]), decisions.c.undone_at.is_(None)
    query = select(decisions).where(decisions.c.decision_id.between(after + 1, before - 1), *own).limit(1)
    return (await connection.execute(query)).first()


async def one(connection: AsyncConnection, decision_id: int) -> Row[Any] | None:
    return (await connection.execute(select(decisions).where(decisions.c.decision_id == decision_id))).first()


async def page_of_history(
    connection: AsyncConnection, limit: int, offset: int, authority: str | None
) -> Sequence[Row[Any]]:
    query = select(decisions).order_by(decisions.c.decision_id.desc()).limit(limit).offset(offset)
    return (await connection.execute(query.where(decisions.c.authority == authority) if authority else query)).all()


async def history_of(
    connection: AsyncConnection, security: Security, old_codes: Collection[str], limit: int, offset: int
) -> Sequence[Row[Any]]:
    """Without those on another exchange's security with the same digits."""
    is_own = (decisions.c.security_code == security.code) & (
        decisions.c.exchange.is_(None) | (decisions.c.exchange == security.exchange)
    )
    query = select(decisions).where(is_own | among(decisions.c.security_code, old_codes))
    return (await connection.execute(query.order_by(decisions.c.decision_id.desc()).limit(limit).offset(offset))).all()
