"""The collector's way into Kafka. It waits out an outage, since what it holds is not yet noted as done."""

import asyncio
from collections.abc import Sequence

import structlog

from monitor import metrics
from monitor.announcements import publisher
from monitor.announcements.announcement import Announcement
from monitor.announcements.files import Problem
from monitor.errors import Unavailable
from monitor.health import Health
from monitor.settings import Settings

log = structlog.get_logger(__name__)

RETRY_SECONDS = 2


class Outlet:
    def __init__(self, settings: Settings, health: Health, *, alerts: bool) -> None:
        self._settings, self._health, self._alerts = settings, health, alerts
        self.sent = self.lost = 0

    async def send(self, announcements: Sequence[Announcement]) -> None:
        """With none, it only finds out whether Kafka and the topic are there."""
        while True:
            try:
                sent = await publisher.publish(self._settings, announcements, self.give_up, alerts=self._alerts)
            except Unavailable as error:
                if self._health.is_up("kafka") or not announcements:
                    log.warning("waiting for Kafka", cause=str(error))
                self._health.report("kafka", str(error))
                await asyncio.sleep(RETRY_SECONDS)
            else:
                self._health.report("kafka", None)
                self.sent += sent
                metrics.COLLECTOR_PUBLISHED.inc(sent)
                return

    def give_up(self, problem: str, count: int = 1) -> None:
        self.lost += count
        metrics.COLLECTOR_GIVEN_UP.inc(count)
        log.error("not collected", cause=problem)

    def report(self, problem: Problem) -> None:
        if problem.skipped:
            self.give_up(str(problem))
        else:
            log.warning("collected in part", cause=str(problem))
