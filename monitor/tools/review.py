"""Makes decisions from the command line, and says what came of them."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar
from uuid import UUID

from sqlalchemy import Row, select
from sqlalchemy.ext.asyncio import AsyncConnection

from model import BEIJING
from monitor.alerts.payload import NAME_ROLES, first_value
from monitor.alerts.rules import Rules
from monitor.lists.user_lists import UserLists
from monitor.pipeline import deciding
from monitor.pipeline.bookkeeping import Bookkeeper
from monitor.review.request import Refused, Request
from monitor.settings import Settings
from monitor.store import decisions, securities
from monitor.store.database import Database, Work
from monitor.store.migrate import check_version
from monitor.store.tables import IS_FROM_A_FEED, announcements

T = TypeVar("T")


def in_one_transaction(settings: Settings, work: Work[T]) -> T:
    async def run() -> T:
        async with Database(settings) as database:
            await database.attempt(check_version)
            return await database.attempt(work)

    return asyncio.run(run())


def decide(settings: Settings, request: Request, event: str | None, announcement: str | None = None) -> list[str]:
    """`event` and `announcement` are ids as they were typed. Returns the lines to show."""
    keeper = _keeper(settings)

    async def work(connection: AsyncConnection) -> list[str]:
        event_id = await deciding.find_event(connection, event) if event is not None else None
        found_in = await _find_revision(connection, announcement) if announcement is not None else None
        decided = await deciding.decide(connection, keeper, replace(request, event_id=event_id, found_in=found_in))
        heading = f"decision {decided.decision_id} is in force; `dlemc review undo {decided.decision_id}` undoes it"
        return [heading, *await _outcome(connection, decided)]

    return in_one_transaction(settings, work)


async def undo(settings: Settings, ranges: Sequence[range], who: str, reason: str, show: Callable[[str], None]) -> None:
    """The decisions in force in the ranges, the latest first.

    Each has a transaction of its own. One that locked book after book could deadlock with a daemon's.
    """
    keeper = _keeper(settings)

    async def undo_one(connection: AsyncConnection, number: int) -> list[str]:
        undone = await deciding.undo(connection, keeper, number, who, reason)
        return [f"decision {number} is undone", *await _outcome(connection, undone)]

    async with Database(settings) as database:
        await database.attempt(check_version)
        numbers: set[int] = set()
        for wanted in ranges:
            if not (found := await database.attempt(partial(decisions.in_force, numbers=wanted))):
                which = wanted[0] if len(wanted) == 1 else f"from {wanted[0]} to {wanted[-1]}"
                raise Refused(f"there is no decision {which} in force; `dlemc review history` lists them")
            numbers.update(found)
        for number in sorted(numbers, reverse=True):
            for line in await database.attempt(partial(undo_one, number=number)):
                show(line)


def _keeper(settings: Settings) -> Bookkeeper:
    schema = settings.load_schema()
    return Bookkeeper(schema, settings.calendar, Rules(settings, schema, UserLists(settings)))


async def _find_revision(connection: AsyncConnection, announcement_id: str) -> UUID:
    own = announcements.c.announcement_id == announcement_id
    query = select(announcements.c.revision).where(own, announcements.c.is_current, IS_FROM_A_FEED)
    if not (revision := await connection.scalar(query.order_by(announcements.c.stored_at.desc()).limit(1))):
        raise Refused(f"no stored announcement has the id {announcement_id!r:.60}")
    return UUID(str(revision))


async def _outcome(connection: AsyncConnection, decided: deciding.Decided) -> list[str]:
    statuses = await securities.statuses_by_digits(connection, decided.security_code)
    return [*(_alerts(decided) if decided.alerts else ["  no alert is needed"]), *_statuses(statuses)]


def _alerts(decided: deciding.Decided) -> Iterator[str]:
    for alert in decided.alerts:
        parts = alert.event["type"], first_value(alert.event, "security_code", *NAME_ROLES)
        what = " ".join(filter(None, [*parts, first_value(alert.event, "effective_date")]))
        yield f"  {alert.kind}: {what}, to {', '.join(alert.chain.receivers)}"


def _statuses(rows: Sequence[Row[Any]]) -> Iterator[str]:
    """With the name, since a mistyped code is as valid as the right one."""
    for row in rows:
        at = row.next_change_at and row.next_change_at.astimezone(BEIJING)
        then = f", and will be {row.next_status} from {at:%Y-%m-%d %H:%M}".removesuffix(" 00:00") if at else ""
        state = "is not known to be stopped" if row.status in (None, "unknown") else f"is now {row.status}"
        yield f"  {' '.join(filter(None, [row.code, row.name]))} {state}{then}"
        if not row.name:
            yield f"  no name is known for {row.code}; check the code"
