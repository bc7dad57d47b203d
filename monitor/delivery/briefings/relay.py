"""Carries briefings to one receiver: take a turn, send one message, mark."""

import asyncio
from contextlib import suppress

import structlog
from sqlalchemy.ext.asyncio import AsyncConnection

from monitor import metrics
from monitor.delivery.briefings.outlets import Outlet
from monitor.delivery.paced_relay import MARK_SECONDS
from monitor.delivery.receivers.endpoint import Blame
from monitor.delivery.relay import POLL_SECONDS
from monitor.errors import Unavailable, describe
from monitor.identifiers import digest
from monitor.store import briefings, pacing
from monitor.store.database import Database
from monitor.store.locks import try_lock
from monitor.waiting import wait_at_most

log = structlog.get_logger(__name__)

BACKOFF_SECONDS = (5, 15, 30, 60, 120)
"""Longer than an alert's, since each try that only timed out may show in a chat."""
FAULT_SECONDS = 30
"""The pause after a fault of our own."""


class BriefingRelay:
    def __init__(self, database: Database, receiver: str, outlet: Outlet) -> None:
        self._database = database
        self._receiver = receiver
        self._outlet = outlet
        self._turns = f"{receiver} (briefings)"
        """Its own row of turns: a briefing that hangs or fails must not make alerts wait."""
        metrics.BRIEFINGS_SENT.labels(receiver)
        metrics.BRIEFING_FAILURES.labels(receiver)

    async def run(self, finishing: asyncio.Event) -> None:
        while not finishing.is_set():
            pause: float = POLL_SECONDS
            try:
                with suppress(Unavailable):  # The daemon's probe reports that.
                    pause = 0 if await self.send_next() else pause
            except Exception as error:
                log.error("briefings cannot be sent", receiver=self._receiver, cause=describe(error))
                metrics.BRIEFING_FAILURES.labels(self._receiver).inc()
                pause = FAULT_SECONDS
            await wait_at_most(finishing, pause)

    async def send_next(self) -> bool:
        """False if nothing is owed, or if it is not this relay's turn."""
        if (claim := await self._database.attempt(self._claim)) is None:
            return False
        turn, part = claim
        failure = await self._outlet.send(part)
        is_done = failure is None or failure.blame is Blame.CONTENT
        backoff = 0 if is_done else BACKOFF_SECONDS[: turn.failures + 1][-1]
        pause = max(self._outlet.spacing, backoff, failure.wait if failure else 0)

        async def mark(connection: AsyncConnection) -> None:
            cause = failure.cause if failure else None
            await briefings.record(connection, self._receiver, part, is_done=is_done, error=cause)
            await pacing.end(connection, self._turns, turn, pause, 0 if is_done else turn.failures + 1)

        await self._database.persist(mark)
        if failure:
            metrics.BRIEFING_FAILURES.labels(self._receiver).inc()
            report, outcome = (log.error, "refused") if is_done else (log.warning, "delayed")
            report(f"briefing {outcome}", briefing=part.name, receiver=self._receiver, cause=failure.cause)
        elif part.is_last:
            metrics.BRIEFINGS_SENT.labels(self._receiver).inc()
            log.info("briefing sent", briefing=part.name, receiver=self._receiver)
        return True

    async def _claim(self, connection: AsyncConnection) -> tuple[pacing.Booking, briefings.Part] | None:
        if not await try_lock(connection, digest("relay", self._turns)):
            return None
        # It also waits while alerts are leaving, or while the receiver has asked to be left alone.
        for turns in (self._turns, self._receiver):
            if await pacing.seconds_until_next(connection, turns):
                return None
        if (part := await briefings.next_part(connection, self._receiver)) is None:
            return None
        longest = self._outlet.longest_seconds + MARK_SECONDS + self._outlet.spacing
        return await pacing.take(connection, self._turns, longest), part
