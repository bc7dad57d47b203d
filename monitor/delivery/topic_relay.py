"""Carries alerts from the outbox to Kafka: send, then mark.

Each topic has its own lock, transaction and producer, so that one that hangs holds up no other.
"""

import asyncio
import time
from functools import partial
from itertools import count

import structlog
from sqlalchemy.ext.asyncio import AsyncConnection

from monitor import metrics
from monitor.alerts.delivery import Outcome, Result
from monitor.delivery.receivers.topics import TopicReceiver
from monitor.delivery.relay import BUSY_SECONDS, POLL_SECONDS, Relay
from monitor.identifiers import digest
from monitor.settings import Settings
from monitor.settings.rules import KAFKA
from monitor.store import outbox
from monitor.store.database import Database, require_writable
from monitor.store.locks import try_lock
from monitor.waiting import wait_at_most

log = structlog.get_logger(__name__)

MAX_DELIVERIES = 200
REST_SECONDS = 3


class TopicRelay(Relay):
    def __init__(self, database: Database, settings: Settings) -> None:
        super().__init__(database, KAFKA)
        self._settings = settings
        self._receivers: dict[str, TopicReceiver] = {}
        self._rounds: dict[str, asyncio.Task[None]] = {}
        self._resting: dict[str, float] = {}
        """When each topic that failed may be tried again."""

    async def run(self) -> None:
        try:
            while True:
                self._woken.clear()
                finishing = self._finishing
                for topic in [topic for topic, task in self._rounds.items() if task.done()]:
                    self._rounds.pop(topic).result()
                for topic in await self._database.persist(partial(outbox.owed_destinations, receiver=KAFKA)):
                    if topic not in self._rounds and self._resting.get(topic, 0) <= time.monotonic():
                        self._rounds[topic] = asyncio.create_task(self._take_round(topic))
                        self._rounds[topic].add_done_callback(lambda _: self.wake())
                if finishing and not self._rounds:
                    return
                await wait_at_most(self._woken, POLL_SECONDS)
        finally:
            for task in self._rounds.values():
                task.cancel()
            await asyncio.gather(*self._rounds.values(), return_exceptions=True)

    async def close(self) -> None:
        await asyncio.gather(*(receiver.close() for receiver in self._receivers.values()))

    async def _take_round(self, topic: str) -> None:
        for tries in count(1):
            if (outcomes := await self._database.persist(partial(self._send, topic))) is not None:
                break
            await asyncio.sleep(min(BUSY_SECONDS * tries, POLL_SECONDS))
        self._count(outcomes or [])
        if causes := [error for _, result, error in outcomes or () if result is Result.RETRY]:
            self._resting[topic] = time.monotonic() + REST_SECONDS
            log.warning("alerts delayed", destination=topic, cause=causes[0])

    async def _send(self, topic: str, connection: AsyncConnection) -> list[Outcome] | None:
        """None if another daemon is sending. One at a time does, which keeps the alerts in order."""
        if not await try_lock(connection, digest("relay", KAFKA, topic)):
            return None
        deliveries = await outbox.unsent(connection, KAFKA, topic, MAX_DELIVERIES)
        if not deliveries:
            return []
        await require_writable(connection)  # Or each try would send the same alerts again and fail to mark them.
        receiver = self._receivers.setdefault(topic, TopicReceiver(self._settings, topic))
        with metrics.STAGE_SECONDS.labels("relay").time():
            outcomes = await receiver.send(deliveries)
        await outbox.record(connection, KAFKA, outcomes)
        return outcomes
