"""The daemon's chores in the database: probing it, reading its figures, and pruning it."""

import asyncio
from collections.abc import Sequence
from datetime import timedelta
from functools import partial

import structlog
from sqlalchemy import func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from monitor import metrics
from monitor.errors import Unavailable
from monitor.health import Health
from monitor.pipeline.bookkeeping import Bookkeeper
from monitor.pipeline.reworking import rework_all_stale
from monitor.settings import Settings
from monitor.store import attempts, briefings, dead_letters, migrate, outbox, pacing
from monitor.store.database import Database, require_writable
from monitor.store.tables import IS_FROM_A_FEED, announcements

log = structlog.get_logger(__name__)

PROBE_SECONDS = 2
ANSWER_SECONDS = 5
REWORK_SECONDS = 60
PRUNE_SECONDS = 3600
RECENT_ANNOUNCEMENTS = 50_000


async def probe_forever(database: Database, health: Health, receivers: Sequence[str]) -> None:
    while True:
        probe = asyncio.create_task(database.attempt(partial(_probe, receivers)))
        try:
            # A silent connection takes the whole database timeout to fail. Readiness need not wait for that.
            if not (await asyncio.wait([probe], timeout=ANSWER_SECONDS))[0]:
                health.report("database", f"no answer in {ANSWER_SECONDS} s")
            await probe
        except Unavailable as error:
            health.report("database", str(error))
        else:
            health.report("database", database.problem)
        finally:
            probe.cancel()
        await asyncio.sleep(PROBE_SECONDS)


async def _probe(receivers: Sequence[str], connection: AsyncConnection) -> None:
    await require_writable(connection)
    standings = await pacing.standings(connection, receivers)
    for gauge in (metrics.ALERTS_UNSENT, metrics.ALERTS_PARKED, metrics.OLDEST_UNSENT):
        gauge.clear()  # Of a retired receiver whose alerts have been discarded.
    for receiver, standing in standings.items():
        metrics.ALERTS_UNSENT.labels(receiver).set(standing.unsent)
        metrics.ALERTS_PARKED.labels(receiver).set(standing.parked)
        metrics.OLDEST_UNSENT.labels(receiver).set(standing.oldest_unsent_seconds)


async def prepare(connection: AsyncConnection) -> None:
    """Checks the schema, and recalls when each source was last heard, so that a restart hides no silent feed."""
    await migrate.check_version(connection)
    newest_first = select(announcements.c.source, announcements.c.stored_at).order_by(announcements.c.stored_at.desc())
    recent = newest_first.where(IS_FROM_A_FEED).limit(RECENT_ANNOUNCEMENTS).subquery()
    last = func.max(recent.c.stored_at)
    for source, at in await connection.execute(select(recent.c.source, last).group_by(recent.c.source).order_by(last)):
        metrics.LAST_ANNOUNCEMENT.labels(metrics.source_label(source)).set(at.timestamp())


async def prune_forever(database: Database, settings: Settings) -> None:
    retention = timedelta(days=settings.alert_retention_days)
    prune_letters = partial(dead_letters.prune, retention=timedelta(days=settings.dead_letter_retention_days))
    while True:
        while pruned := await database.persist(lambda connection: outbox.prune(connection, retention)):
            log.info("pruned sent alerts", count=pruned)
        while pruned := await database.persist(prune_letters):
            log.info("pruned dead letters", count=pruned)
        await database.persist(attempts.prune)
        if settings.briefings:
            await database.persist(partial(briefings.prune, retention=retention))
        await asyncio.sleep(PRUNE_SECONDS)


async def rework_forever(database: Database, keeper: Bookkeeper) -> None:
    """Books go stale only when the calendar changes, or when a user deletes announcements."""
    while True:
        if reworked := await rework_all_stale(database, keeper):
            log.info("worked out stale books", count=reworked)
        await asyncio.sleep(REWORK_SECONDS)
