"""What the carriers of alerts from the outbox to their receivers share."""

import asyncio
from abc import ABC, abstractmethod

import structlog

from monitor import metrics
from monitor.alerts.delivery import Outcome, Result
from monitor.store.database import Database

log = structlog.get_logger(__name__)

POLL_SECONDS = 1
"""How soon it finds alerts that no commit of this process told it of, such as those of a daemon that died."""
BUSY_SECONDS = 0.05


class Relay(ABC):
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

    @abstractmethod
    async def close(self) -> None: ...

    def _count(self, outcomes: list[Outcome]) -> None:
        for delivery, result, error in outcomes:
            (metrics.ALERTS_SENT if result is Result.SENT else metrics.DELIVERY_FAILURES).labels(self._name).inc()
            if result is Result.REFUSED:
                log.error("alert parked", alert=str(delivery.alert_id), destination=delivery.destination, cause=error)
