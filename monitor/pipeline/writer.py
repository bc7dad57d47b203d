"""Stores finished jobs, all that have queued in one transaction, and only then lets their offsets go."""

import asyncio
import logging
import time
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate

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

MAX_JOBS = 500
MAX_BYTES = 1024 * 1024
"""Of one transaction's messages. The driver holds several copies of them."""
BEHIND = 64
"""With so many messages still to be read, fewer transactions serve them better than prompt ones."""
GATHER_SECONDS = 0.5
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
        self._queue: list[Job] = []
        self._bytes = 0
        self._is_flushing = False
        self._arrived = asyncio.Event()
        self._emptied = asyncio.Event()

    def accept(self, job: Job) -> None:
        self._queue.append(job)
        self._bytes += job.message.size
        self._arrived.set()

    async def run_forever(self) -> None:
        while True:
            await self._follow_lists()
            if not self._queue:
                self._emptied.set()
                await self._wait_for_arrival(REFRESH_SECONDS)
                continue
            await self._gather()
            totals = list(accumulate(job.message.size for job in self._queue[:MAX_JOBS]))
            jobs = self._queue[: max(bisect_right(totals, MAX_BYTES), 1)]
            with metrics.STAGE_SECONDS.labels("store").time():
                await self._store(jobs)
            del self._queue[: len(jobs)]
            self._bytes -= totals[len(jobs) - 1]
            self._backlog.remove(jobs)

    async def flush(self) -> None:
        if self._queue:
            self._is_flushing = True
            self._arrived.set()
            self._emptied.clear()
            await self._emptied.wait()

    async def _gather(self) -> None:
        deadline = time.monotonic() + GATHER_SECONDS
        while not self._is_flushing and (seconds := deadline - time.monotonic()) > 0:
            if len(self._queue) >= min(MAX_JOBS, self._backlog.messages - BEHIND) or self._bytes >= MAX_BYTES:
                return
            await self._wait_for_arrival(seconds)

    async def _wait_for_arrival(self, seconds: float) -> None:
        self._arrived.clear()
        await wait_at_most(self._arrived, seconds)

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
            written, suppressions, has_alerts = await self._database.persist(store, raise_timeouts=True)
        except Exception as error:
            return error
        if has_alerts:
            self._wake_relay()
        metrics.REPEATS.inc(len(jobs) - len(written))
        _report(written)
        for held in suppressions:
            metrics.ALERTS_SUPPRESSED.labels(held.receiver, held.reason).inc()
        return None


def _report(jobs: Sequence[Job]) -> None:
    sources: Counter[str] = Counter()
    is_debugging = logging.getLogger(__name__).isEnabledFor(logging.DEBUG)  # Even a dropped line takes its time.
    for job in jobs:
        if job.rejection:
            metrics.DEAD_LETTERS.labels(job.rejection.reason).inc()
            log.warning("dead letter", message=job.message.place, **job.rejection._asdict())
        elif (announcement := job.announcement) and job.extraction:
            sources[announcement.source] += 1
            for event in job.extraction.events:
                metrics.EVENTS.labels(event.type).inc()
            if announcement.warning:
                log.warning("stored in part", id=announcement.id, cause=announcement.warning)
            if is_debugging:
                log.debug("stored", message=job.message.place, id=announcement.id, events=len(job.extraction.events))
    for source, count in sources.items():
        label = metrics.source_label(source)
        metrics.ANNOUNCEMENTS.labels(label).inc(count)
        metrics.LAST_ANNOUNCEMENT.labels(label).set_to_current_time()
