"""Messages that were set aside, kept byte for byte so that they can be replayed."""

from base64 import b64decode, b64encode
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from sqlalchemy import Row, delete, func, select, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncConnection

from monitor.announcements.announcement import storable
from monitor.announcements.job import Job, Rejection
from monitor.announcements.message import Message
from monitor.errors import MonitorError
from monitor.store.tables import dead_letters

PRUNE_ROWS = 100
"""Few, since each may hold 32 MiB."""
_WITHOUT_BYTES = [column for column in dead_letters.c if column.name not in ("key", "value", "headers")]


async def add(connection: AsyncConnection, jobs: Sequence[Job]) -> list[Job]:
    """Sets the rejected ones among `jobs` aside, and returns those that weren't there before."""
    rows = [_row(job, job.rejection) for job in jobs if job.rejection]
    if not rows:
        return []
    statement = insert(dead_letters).on_conflict_do_nothing().returning(dead_letters.c.fingerprint)
    added = set(await connection.scalars(statement, rows))
    return [job for job in jobs if job.message.fingerprint in added]


def _row(job: Job, rejection: Rejection) -> dict[str, Any]:
    message = job.message
    return {
        "fingerprint": message.fingerprint,
        "kafka_topic": message.topic,
        "kafka_partition": message.partition,
        "kafka_offset": message.offset,
        "kafka_timestamp": message.timestamp,
        "key": message.key,
        "value": message.value,
        "headers": [
            [storable(name), None if raw is None else b64encode(raw).decode()] for name, raw in message.headers
        ],
        "revision": job.announcement.revision if job.announcement else None,
        "reason": rejection.reason,
        "cause": storable(rejection.cause),
    }


async def find(
    connection: AsyncConnection, *, reason: str | None, replayed: bool = False, limit: int | None = None
) -> Sequence[Row[Any]]:
    """The newest first, without their bytes. `replayed` includes those that have been replayed."""
    query = select(*_WITHOUT_BYTES).order_by(dead_letters.c.id.desc()).limit(limit)
    if reason:
        query = query.where(dead_letters.c.reason == reason)
    if not replayed:
        query = query.where(dead_letters.c.replayed_at.is_(None))
    return (await connection.execute(query)).all()


async def load(connection: AsyncConnection, letter_id: int) -> tuple[Row[Any], Message]:
    row = (await connection.execute(select(dead_letters).where(dead_letters.c.id == letter_id))).first()
    if row is None:
        raise MonitorError(f"there is no dead letter {letter_id}; see `dlemc dead-letters list`")
    return row, Message(
        topic=row.kafka_topic,
        partition=row.kafka_partition,
        offset=row.kafka_offset,
        timestamp=row.kafka_timestamp,
        key=row.key,
        value=row.value,
        headers=tuple((name, None if raw is None else b64decode(raw)) for name, raw in row.headers),
    )


async def mark_replayed(connection: AsyncConnection, letter_id: int) -> None:
    await connection.execute(update(dead_letters).where(dead_letters.c.id == letter_id).values(replayed_at=func.now()))


async def prune(connection: AsyncConnection, retention: timedelta) -> int:
    """Deletes some of those that are older than `retention`."""
    old = select(dead_letters.c.id).where(dead_letters.c.created_at < func.now() - retention).limit(PRUNE_ROWS)
    return (await connection.execute(delete(dead_letters).where(dead_letters.c.id.in_(old.correlate(None))))).rowcount
