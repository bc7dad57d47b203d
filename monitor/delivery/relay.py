"""Carries alerts from the outbox to Kafka: send, then mark."""

import asyncio
import time
from abc import ABC, abstractmethod

import structlog
from sqlalchemy.ext.asyncio import AsyncConnection

from monitor import metrics
from monitor.alerts.delivery import Outcome, Receiver, Result
from monitor.identifiers import digest
from monitor.store import outbox
from monitor.store.database import Database, require_writable
from monitor.store.locks import try_lock
from monitor.waiting import wait_at_most

log = structlog.get_logger(__name__)

MAX_DELIVERIES = 200
POLL_SECONDS = 1
"""How soon it finds alerts that no commit of this process told it of, such as those of a daemon that died."""
REST_SECONDS = 3
BUSY_SECONDS = 0.05


class BaseRelay(ABC):
    def __init__(self, database: Database, name: str) -> None:
        self._database = database
        self._name = name
        self._woken = asyncio.Event()
        self._finishing = False
        metrics.ALERTS_SENT.labels(name)
        metrics.DELIVERY_FAILURES.labels(name)

    def wake(self) -> None:
        self._woken.set()

    def finish(self) -> None:
        """Makes `run` return once nothing more can be sent."""
        self._finishing = True
        self.wake()

    @abstractmethod
    async def run(self) -> None: ...

    def _count(self, outcomes: list[Outcome]) -> None:
        for delivery, result, error in outcomes:
            (metrics.ALERTS_SENT if result is Result.SENT else metrics.DELIVERY_FAILURES).labels(self._name).inc()
            if result is Result.REFUSED:
                log.error("alert parked", alert=str(delivery.alert_id), destination=delivery.destination, cause=error)


class Relay(BaseRelay):
    def __init__(self, database: Database, receiver: Receiver) -> None:
        super().__init__(database, receiver.name)
        self._receiver = receiver
        self._resting: dict[str, float] = {}
        """When each destination that failed may be tried again. The others don't wait for it."""

    async def run(self) -> None:
        busy_rounds = 0
        while True:
            self._woken.clear()
            finishing = self._finishing
            outcomes = await self._database.persist(self._send_round)
            busy_rounds = busy_rounds + 1 if outcomes is None else 0
            if outcomes is None:
                await asyncio.sleep(min(BUSY_SECONDS * busy_rounds, POLL_SECONDS))
            elif outcomes:
                self._report(outcomes)
            elif finishing:
                return
            else:
                await wait_at_most(self._woken, POLL_SECONDS)

    async def _send_round(self, connection: AsyncConnection) -> list[Outcome] | None:
        """None if another daemon is sending. One at a time does, which keeps the alerts in order."""
        name = self._name
        if not await try_lock(connection, digest("relay", name)):
            return None
        self._resting = {destination: end for destination, end in self._resting.items() if end > time.monotonic()}
        deliveries = await outbox.unsent(connection, name, list(self._resting), MAX_DELIVERIES)
        if not deliveries:
            return []
        await require_writable(connection)  # Or each try would send the same alerts again and fail to mark them.
        with metrics.STAGE_SECONDS.labels("relay").time():
            outcomes = await self._receiver.send(deliveries)
        await outbox.record(connection, name, outcomes)
        return outcomes

    def _report(self, outcomes: list[Outcome]) -> None:
        self._count(outcomes)
        for delivery, result, error in outcomes:
            if result is Result.RETRY and delivery.destination not in self._resting:
                self._resting[delivery.destination] = time.monotonic() + REST_SECONDS
                log.warning("alerts delayed", destination=delivery.destination, cause=error)
