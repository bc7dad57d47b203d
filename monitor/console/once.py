"""A form that is sent twice, by a double click or the Back button, does its work once."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, Literal, NamedTuple

from sqlalchemy import Row

from monitor.alerts.chains import Alert

REMEMBERED = 2000


class Done(NamedTuple):
    """What the next page tells of an action."""

    what: Literal["decided", "undone", "replayed", "queued"]
    number: int
    """A decision's, or a count of messages."""
    alerts: Sequence[Alert] = ()
    dropped: int = 0
    """Refused alerts that were not queued again, since a later one has corrected them."""
    statuses: Sequence[Row[Any]] = ()
    """Of the security that a decision was on, just after it."""


class Once:
    def __init__(self) -> None:
        self._work: dict[str, asyncio.Future[Done]] = {}

    async def do(self, key: str, work: Callable[[], Awaitable[Done]]) -> Done:
        """Work that failed may be tried again. Work goes on when its browser has stopped waiting."""
        if key not in self._work or _has_failed(self._work[key]):
            self._work[key] = asyncio.ensure_future(work())
            if len(self._work) > REMEMBERED:
                del self._work[next(iter(self._work))]
        return await asyncio.shield(self._work[key])

    def outcome(self, key: str) -> Done | None:
        work = self._work.get(key)
        return work.result() if work and work.done() and not _has_failed(work) else None


def _has_failed(work: asyncio.Future[Done]) -> bool:
    return work.done() and (work.cancelled() or work.exception() is not None)
