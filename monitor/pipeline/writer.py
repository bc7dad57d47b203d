"""Stores finished jobs, all that have queued in one transaction, and only then lets their offsets go."""

import asyncio
from collections.abc import Callable

import structlog

from monitor import metrics
from monitor.announcements.job import Job, Rejection
from monitor.lists.user_lists import UserLists
from monitor.pipeline import transaction
from monitor.pipeline.backlog import Backlog
from monitor.pipeline.bookkeeping import Bookkeeper
from monitor.pipeline.reworking import ListFollower
from monitor.store.database import Database, RecordRefused
from monitor.waiting import wait_at_most

log = structlog.get_logger(__name__)

MAX_JOBS = 256
REFRESH_SECONDS = 1.0


class Writer:
    def __init__(
        self,
        database: Database,
        backlog: Backlog,
        keeper: Bookkeeper,
        lists: UserLists,
        model_version: str,
        wake_relay: Callable[[], None],
    ) -> None:
        self._database = database
        self._backlog = backlog
        self._keeper = keeper
        self._lists = lists
        self._follower = ListFollower(database, keeper, lists)
        self._model_version = model_version
        self._wake_relay = wake_relay
        self._queue: asyncio.Queue[Job] = asyncio.Queue()
        self._arrived = asyncio.Event()

    def accept(self, job: Job) -> None:
        self._queue.put_nowait(job)
        self._arrived.set()

    async def run_forever(self) -> None:
        while True:
            await self._follow_lists()
            jobs = [self._queue.get_nowait() for _ in range(min(self._queue.qsize(), MAX_JOBS))]
            if not jobs:
                self._arrived.clear()
                await wait_at_most(self._arrived, REFRESH_SECONDS)
                continue
            with metrics.STAGE_SECONDS.labels("store").time():
                await self._store(jobs)
            for job in jobs:
                self._backlog.remove(job)
                self._queue.task_done()

    async def flush(self) -> None:
        await self._queue.join()

    async def _follow_lists(self) -> None:
        """Between transactions, so that each is judged by one state of the watchlists."""
        if self._lists.files:
            await asyncio.to_thread(self._lists.refresh)
            await self._follower.catch_up()

    async def _store(self, jobs: list[Job]) -> None:
        try:
            written, suppressions = await self._database.persist(
                lambda connection: transaction.store_batch(connection, jobs, self._model_version, self._keeper)
            )
        except RecordRefused as error:
            if len(jobs) > 1:
                await self._store(jobs[: len(jobs) // 2])
                await self._store(jobs[len(jobs) // 2 :])
            elif jobs[0].rejection:
                raise
            else:
                jobs[0].rejection = Rejection("unstorable", str(error))
                await self._store(jobs)
            return
        self._wake_relay()
        metrics.REPEATS.inc(len(jobs) - len(written))
        for job in written:
            _report(job)
        for held in suppressions:
            metrics.ALERTS_SUPPRESSED.labels(held.receiver, held.reason).inc()


def _report(job: Job) -> None:
    if job.rejection:
        metrics.DEAD_LETTERS.labels(job.rejection.reason).inc()
        log.warning("dead letter", message=job.message.place, **job.rejection._asdict())
    elif job.announcement and job.extraction:
        source = metrics.source_label(job.announcement.source)
        metrics.ANNOUNCEMENTS.labels(source).inc()
        metrics.LAST_ANNOUNCEMENT.labels(source).set_to_current_time()
        for event in job.extraction.events:
            metrics.EVENTS.labels(event.type).inc()
        if job.announcement.warning:
            log.warning("stored in part", id=job.announcement.id, cause=job.announcement.warning)
        log.debug("stored", message=job.message.place, id=job.announcement.id, events=len(job.extraction.events))
