"""The one bound on how many messages are on their way from Kafka to the database."""

import asyncio
from collections.abc import Sequence

from monitor import metrics
from monitor.announcements.job import Job
from monitor.waiting import wait_at_most

MAX_MESSAGES = 1000
MAX_BYTES = 64 * 1024 * 1024


class Backlog:
    """Counts every job from its fetch to its end, and so bounds each queue that it passes through."""

    def __init__(self) -> None:
        self._messages = 0
        self._bytes = 0
        self._shrank = asyncio.Event()
        self.moved = asyncio.Event()
        """Set when there may be an offset to commit."""

    @property
    def room(self) -> int:
        return MAX_MESSAGES - self._messages if self._bytes < MAX_BYTES else 0

    @property
    def messages(self) -> int:
        return self._messages

    @property
    def is_empty(self) -> bool:
        return not self._messages

    def add(self, job: Job) -> None:
        job.ledger.open(job.message.offset)
        self._count(1, job.message.size)

    def remove(self, jobs: Sequence[Job]) -> None:
        """For jobs that are in the database, or whose ledger is abandoned."""
        for job in jobs:
            job.ledger.close(job.message.offset)
        self._count(-len(jobs), -sum(job.message.size for job in jobs))
        self._shrank.set()
        self.moved.set()

    async def wait_for_removal(self, seconds: float) -> None:
        self._shrank.clear()
        await wait_at_most(self._shrank, seconds)

    def _count(self, messages: int, size: int) -> None:
        self._messages += messages
        self._bytes += size
        metrics.QUEUED.set(self._messages)
