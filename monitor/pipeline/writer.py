"""Stores finished jobs, all that have queued in one transaction, and only then lets their offsets go."""

import asyncio
import time
from collections.abc import Callable
from functools import partial

import structlog
from sqlalchemy.ext.asyncio import AsyncConnection

from monitor import metrics
from monitor.announcements.job import Job, Rejection
from monitor.errors import MonitorError, Unavailable, describe
from monitor.lists.user_lists import UserLists
from monitor.pipeline import transaction
from monitor.pipeline.backlog import Backlog
from monitor.pipeline.bookkeeping import Bookkeeper
from monitor.pipeline.reworking import ListFollower
from monitor.store.database import Database, TimedOut
from monitor.waiting import wait_at_most

log = structlog.get_logger(__name__)

MAX_JOBS = 256
MAX_FAILURES = 3
"""Of one message alone, while the database takes a known good one in between. One may be chance."""
REFRESH_SECONDS = 1.0
FOLLOW_AGAIN_SECONDS = 60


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
        self._follow_again_at = 0.0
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
            if time.monotonic() >= self._follow_again_at:
                try:
                    await self._follower.catch_up()
                except Exception as error:  # What one stored announcement makes fail must not stop the next.
                    log.error("cannot apply the lists to the stored books", error=describe(error))
                    self._follow_again_at = time.monotonic() + FOLLOW_AGAIN_SECONDS

    async def _store(self, jobs: list[Job]) -> None:
        """A batch that fails is halved until the failure is gone or has one owner."""
        failures = 0
        while failure := await self._try_to_commit(jobs):
            if len(jobs) > 1:
                await self._store(jobs[: len(jobs) // 2])
                await self._store(jobs[len(jobs) // 2 :])
                return
            if jobs[0].rejection and not isinstance(failure, TimedOut):
                raise failure
            failures = failures + 1 if await self._stores_known_good() else 0
            if failures >= MAX_FAILURES and not jobs[0].rejection:
                jobs[0].rejection = Rejection("unstorable", describe(failure))

    async def _stores_known_good(self) -> bool:
        """False while the database is away. Any other failure is ours, and must not cost the input."""

        async def store_and_undo(connection: AsyncConnection) -> None:
            async with connection.begin_nested() as savepoint:
                await transaction.store_batch(connection, [Job.known_good()], self._model_version, self._keeper)
                await savepoint.rollback()

        try:
            await self._database.attempt(store_and_undo)
        except Unavailable:
            return False
        except Exception as error:
            cause = describe(error)
            raise MonitorError(f"a known good message cannot be stored, so no input is blamed: {cause}") from error
        return True

    async def _try_to_commit(self, jobs: list[Job]) -> Exception | None:
        """Returns a failure that the jobs may have caused."""
        store = partial(transaction.store_batch, jobs=jobs, model_version=self._model_version, keeper=self._keeper)
        try:
            written, suppressions = await self._database.persist(store, raise_timeouts=True)
        except Exception as error:
            return error
        self._wake_relay()
        metrics.REPEATS.inc(len(jobs) - len(written))
        for job in written:
            _report(job)
        for held in suppressions:
            metrics.ALERTS_SUPPRESSED.labels(held.receiver, held.reason).inc()
        return None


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
