"""Carries alerts from the outbox to Kafka: send, then mark.

Each topic has its own lock, transaction and producer, so that one that hangs holds up no other.
"""

import asyncio
import time
from collections.abc import Sequence
from functools import partial
from itertools import count, takewhile
from uuid import UUID

import structlog
from sqlalchemy.ext.asyncio import AsyncConnection

from monitor import metrics
from monitor.alerts.delivery import Outcome, Result
from monitor.delivery.receivers.topics import TopicReceiver
from monitor.delivery.relay import BUSY_SECONDS, POLL_SECONDS, Relay
from monitor.identifiers import digest
from monitor.settings import Settings
from monitor.settings.rules import KAFKA
from monitor.store import attempts, outbox
from monitor.store.database import Database, has_synchronous_standby, require_writable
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
                topics, has_standby = await self._database.persist(_look_for_work)
                for topic in topics:
                    if topic not in self._rounds and self._resting.get(topic, 0) <= time.monotonic():
                        self._rounds[topic] = asyncio.create_task(self._take_round(topic, has_standby))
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

    async def _take_round(self, topic: str, has_standby: bool) -> None:
        safe = await self._database.persist(partial(_await_standby, topic)) if has_standby else None
        for tries in count(1):
            if (outcomes := await self._database.persist(partial(self._send, topic, safe))) is not None:
                break
            await asyncio.sleep(min(BUSY_SECONDS * tries, POLL_SECONDS))
        self._count(outcomes or [])
        if causes := [error for _, result, error in outcomes or () if result is Result.RETRY]:
            self._resting[topic] = time.monotonic() + REST_SECONDS
            log.warning("alerts delayed", destination=topic, cause=causes[0])

    async def _send(self, topic: str, safe: set[UUID] | None, connection: AsyncConnection) -> list[Outcome] | None:
        """None if another daemon is sending. One at a time does, which keeps the alerts in order."""
        if not await try_lock(connection, digest("relay", KAFKA, topic)):
            return None
        deliveries = await outbox.unsent(connection, KAFKA, topic, MAX_DELIVERIES)
        if safe is not None:
            deliveries = list(takewhile(lambda delivery: delivery.alert_id in safe, deliveries))
        if not deliveries:
            return []
        await require_writable(connection)  # Or each try would send the same alerts again and fail to mark them.
        receiver = self._receivers.setdefault(topic, TopicReceiver(self._settings, topic))
        with metrics.STAGE_SECONDS.labels("relay").time():
            outcomes = await receiver.send(deliveries)
        await outbox.record(connection, KAFKA, outcomes)
        return outcomes


async def _look_for_work(connection: AsyncConnection) -> tuple[Sequence[str], bool]:
    topics = await outbox.owed_destinations(connection, KAFKA)
    return topics, bool(topics) and await has_synchronous_standby(connection)


async def _await_standby(topic: str, connection: AsyncConnection) -> set[UUID]:
    """The alerts that a failover cannot undo, once this has committed.

    A commit that gave up waiting for the standby shows all the same. Only a transaction that writes waits in its turn.
    """
    deliveries = await outbox.unsent(connection, KAFKA, topic, MAX_DELIVERIES)
    await attempts.forget(connection, [await attempts.add_blank(connection)])
    return {delivery.alert_id for delivery in deliveries}
