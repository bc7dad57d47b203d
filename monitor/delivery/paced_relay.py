"""Carries alerts from the outbox to one HTTP receiver: take a turn, send one request, mark.

Requests are evenly spaced. The first alert of a burst leaves at once, and those that gather meanwhile share the next.
"""

import asyncio
from typing import NamedTuple

import structlog
from sqlalchemy.ext.asyncio import AsyncConnection

from monitor import metrics
from monitor.alerts.delivery import Delivery, Outcome, Result
from monitor.delivery.doubts import Doubts
from monitor.delivery.receivers.endpoint import Blame, Endpoint, Failure
from monitor.delivery.relay import BUSY_SECONDS, POLL_SECONDS, Relay
from monitor.errors import describe
from monitor.identifiers import digest
from monitor.store import outbox, pacing
from monitor.store.database import Database
from monitor.store.locks import try_lock
from monitor.waiting import wait_at_most

log = structlog.get_logger(__name__)

BACKOFF_SECONDS = (1, 2, 4, 8, 15, 30)
"""After each failure in a row. It stays short, because a late halt is of little use."""
FREE_DOUBTS = 10
"""So many different alerts may fail in a row before the receiver, and not each alert, is taken to be at fault."""
MARK_SECONDS = 5
"""What a turn allows, beyond the request, for writing down its outcome."""


class Claim(NamedTuple):
    turn: pacing.Booking
    deliveries: list[Delivery]
    is_doubted: bool


class PacedRelay(Relay):
    def __init__(self, database: Database, endpoint: Endpoint, connections: asyncio.Semaphore) -> None:
        """Relays share `connections`, so that many receivers cannot take the writer's."""
        super().__init__(database, endpoint.name)
        self._endpoint = endpoint
        self._connections = connections
        self._most = endpoint.max_alerts
        """Halved when a digest is turned down, to find out if one alert is the cause."""
        self._doubts = Doubts()
        """Alerts about other securities pass them."""

    async def run(self) -> None:
        while True:
            self._woken.clear()
            finishing = self._finishing
            async with self._connections:
                claim = await self._database.persist(self._claim)
            if isinstance(claim, Claim):
                await self._send(claim)
            elif finishing:
                return
            elif claim is None:
                await wait_at_most(self._woken, min(self._doubts.seconds_until_due or POLL_SECONDS, POLL_SECONDS))
            else:
                await asyncio.sleep(min(claim, POLL_SECONDS))

    async def close(self) -> None:
        await self._endpoint.close()

    async def _claim(self, connection: AsyncConnection) -> Claim | float | None:
        """A turn with its deliveries, or the seconds until the next turn, or None if nothing is due."""
        if not await try_lock(connection, digest("relay", self._name)):
            return 4 * BUSY_SECONDS
        if seconds := await pacing.seconds_until_next(connection, self._name):
            return seconds
        doubted = self._doubts.deliveries
        deliveries: list[Delivery] = []
        while doubted and not deliveries and not self._doubts.seconds_until_due:
            released = doubted.popleft()
            # Another daemon may have sent it meanwhile.
            deliveries = [one for one in await pacing.owed(connection, self._name, doubted, 1) if one == released]
        is_doubted = bool(deliveries)
        deliveries = deliveries or await pacing.owed(connection, self._name, doubted, self._most)
        if not deliveries:
            self._most = self._endpoint.max_alerts
            return None
        # If this process dies, the request may have arrived at the last moment.
        longest = self._endpoint.settings.timeout + MARK_SECONDS + self._endpoint.spacing
        return Claim(await pacing.take(connection, self._name, longest), deliveries, is_doubted)

    async def _send(self, claim: Claim) -> None:
        carried, failure = await self._post(claim.deliveries)
        result = self._weigh(carried, failure)
        failures, backoff = self._back_off(claim, carried, failure)
        pause = max(self._endpoint.spacing, backoff, failure.wait if failure else 0)
        cause = failure.cause if failure else None
        outcomes = [Outcome(delivery, result, cause) for delivery in carried]

        async def mark(connection: AsyncConnection) -> None:
            await outbox.record(connection, self._name, outcomes)
            await pacing.end(connection, self._name, claim.turn, pause, failures)

        async with self._connections:
            await self._database.persist(mark)

        self._count(outcomes)
        if result is Result.RETRY:
            log.warning("alerts delayed", receiver=self._name, cause=cause, retry_in=round(pause, 1))
        elif result is Result.SENT and claim.turn.failures:
            log.info("receiver takes alerts again", receiver=self._name)

    async def _post(self, deliveries: list[Delivery]) -> tuple[list[Delivery], Failure | None]:
        """Sends as many as one request holds. An alert that cannot be put into words is parked, like a refused one."""
        try:
            request, count = self._endpoint.pack([delivery.payload for delivery in deliveries])
        except Exception as error:
            return deliveries, Failure(f"cannot be written for this receiver: {describe(error)}", Blame.CONTENT)
        with metrics.REQUEST_SECONDS.labels(self._name).time():
            return deliveries[:count], await self._endpoint.post(request)

    def _weigh(self, carried: list[Delivery], failure: Failure | None) -> Result:
        if failure is None:
            self._most = min(2 * self._most, self._endpoint.max_alerts)
            return Result.SENT
        if failure.blame is Blame.RECEIVER:
            return Result.RETRY
        if len(carried) > 1:
            self._most = len(carried) // 2
        elif failure.blame is Blame.CONTENT:
            return Result.REFUSED
        return Result.RETRY

    def _back_off(self, claim: Claim, carried: list[Delivery], failure: Failure | None) -> tuple[int, float]:
        """The receiver's failures in a row, and the seconds for which all its alerts wait."""
        failures, doubts = claim.turn.failures, self._doubts
        if failure is None:
            if claim.is_doubted or failures > FREE_DOUBTS:
                doubts.hurry()
            return 0, 0
        if failure.blame is Blame.RECEIVER:
            return failures + 1, _backoff(failures)
        if failure.blame is Blame.CONTENT or len(carried) > 1:
            return failures, 0
        if claim.is_doubted or not doubts.deliveries:
            doubts.put_off(_backoff(doubts.failures))
        doubts.add(carried[0])
        if claim.is_doubted:
            return failures, 0
        return failures + 1, _backoff(failures - FREE_DOUBTS) if failures >= FREE_DOUBTS else 0


def _backoff(failures: int) -> float:
    return BACKOFF_SECONDS[: failures + 1][-1]
