"""A message on its way from Kafka to the database, and the one bound on how many are on their way."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from model import Extraction
from monitor import metrics
from monitor.announcement import Announcement, InvalidMessage
from monitor.feeds import NO_FEED_FIELDS, FeedFields
from monitor.ledger import Ledger
from monitor.message import Message

MAX_MESSAGES = 1000
MAX_BYTES = 64 * 1024 * 1024


class Rejection(NamedTuple):
    reason: str
    cause: str


@dataclass(eq=False)
class Job:
    """It reaches the database with a `rejection`, with an `extraction`, or with neither if it is there already."""

    message: Message
    ledger: Ledger
    announcement: Announcement | None = None
    extraction: Extraction | None = None
    rejection: Rejection | None = None
    fetched_at: float = field(default_factory=time.monotonic)

    @classmethod
    def parse(cls, message: Message, ledger: Ledger, feed_fields: FeedFields = NO_FEED_FIELDS) -> Self:
        try:
            with metrics.STAGE_SECONDS.labels("parse").time():
                return cls(message, ledger, Announcement.from_message(message.value, feed_fields))
        except InvalidMessage as error:
            return cls(message, ledger, rejection=Rejection(error.reason, str(error)))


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
    def is_empty(self) -> bool:
        return not self._messages

    def add(self, job: Job) -> None:
        job.ledger.open(job.message.offset)
        self._count(job, +1)

    def remove(self, job: Job) -> None:
        """For a job that is in the database, or whose ledger is abandoned."""
        job.ledger.close(job.message.offset)
        self._count(job, -1)
        self._shrank.set()
        self.moved.set()

    async def wait_for_removal(self, seconds: float) -> None:
        self._shrank.clear()
        await wait_at_most(self._shrank, seconds)

    def _count(self, job: Job, sign: int) -> None:
        self._messages += sign
        self._bytes += sign * job.message.size
        metrics.QUEUED.set(self._messages)


async def wait_at_most(event: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
