"""A durable count of the processes that died while reading a message."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from typing import NamedTuple
from uuid import UUID, uuid4

from sqlalchemy import bindparam, delete, func, insert, text, update
from sqlalchemy.ext.asyncio import AsyncConnection

from monitor.announcements.job import Job
from monitor.store.tables import attempts

_CLAIM = text("""
    WITH history AS (
        SELECT fingerprint,
               EXISTS (SELECT FROM announcements a WHERE a.revision = m.revision) AS is_stored,
               EXISTS (SELECT FROM dead_letters d WHERE d.fingerprint = m.fingerprint) AS is_dead_letter,
               EXISTS (SELECT FROM dead_letters d WHERE d.revision = m.revision AND reason = 'model_crash')
                   AS copy_crashed,
               coalesce((SELECT deaths FROM attempts t WHERE t.fingerprint = m.fingerprint), 0) AS deaths
        FROM unnest(CAST(:fingerprints AS uuid[]), CAST(:revisions AS uuid[])) AS m (fingerprint, revision)
    ), claimed AS (
        INSERT INTO attempts (fingerprint, deaths)
        SELECT DISTINCT fingerprint, 1 FROM history WHERE deaths = 0 AND NOT is_stored AND NOT is_dead_letter
        ON CONFLICT (fingerprint) DO UPDATE SET deaths = 1
    )
    SELECT * FROM history WHERE is_stored OR is_dead_letter OR copy_crashed OR deaths > 0
""")
_FORGET = text("DELETE FROM attempts WHERE fingerprint = ANY (CAST(:fingerprints AS uuid[]))")


class History(NamedTuple):
    """What the database knew of a message before it was claimed."""

    is_stored: bool
    is_dead_letter: bool
    copy_crashed: bool
    """Another message with the same content was set aside for killing the process."""
    deaths: int


async def claim(connection: AsyncConnection, jobs: Sequence[Job]) -> dict[UUID, History]:
    """Writes a first death down for the messages that are new, and returns the others' histories by fingerprint."""
    revisions = [job.announcement.revision if job.announcement else None for job in jobs]
    rows = await connection.execute(
        _CLAIM, {"fingerprints": [job.message.fingerprint for job in jobs], "revisions": revisions}
    )
    return {fingerprint: History(*history) for fingerprint, *history in rows}


async def set_deaths(connection: AsyncConnection, counts: Mapping[UUID, int]) -> None:
    await connection.execute(
        update(attempts).where(attempts.c.fingerprint == bindparam("message")),
        [{"message": fingerprint, "deaths": deaths} for fingerprint, deaths in counts.items()],
    )


async def add_blank(connection: AsyncConnection) -> UUID:
    await connection.execute(insert(attempts).values(fingerprint=(fingerprint := uuid4()), deaths=0))
    return fingerprint


async def forget(connection: AsyncConnection, fingerprints: Iterable[UUID]) -> None:
    await connection.execute(_FORGET, {"fingerprints": list(fingerprints)})


async def prune(connection: AsyncConnection) -> None:
    """Drops the counts of messages that never came again, as when they were lost to retention."""
    await connection.execute(delete(attempts).where(attempts.c.created_at < func.now() - timedelta(days=30)))
