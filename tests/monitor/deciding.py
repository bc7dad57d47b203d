"""Shorthands for the tests that make decisions."""

from datetime import UTC, datetime, timedelta
from functools import partial

from model import BEIJING, USUAL_CALENDAR
from monitor.announcements.revisions import Extracted
from monitor.pipeline import deciding, transaction
from monitor.review.request import Request
from tests.monitor.helpers import finished_job

EVENING = {"published": "2026-03-06 18:00"}
NEXT_WEEK = {"published": "2026-03-13 18:00"}
TODAY = datetime.now(BEIJING).date()
SOON, LATER = (USUAL_CALENDAR.after(TODAY, count) for count in (3, 5))


def later_notice(name, body, **fields):
    """Published, and first seen, after any decision of the test."""
    moment = datetime.now(UTC) + timedelta(minutes=1)
    second = (moment - datetime(2026, 3, 6, tzinfo=UTC)).total_seconds()
    record = {"id": name, "title": "公告", "body": body, "published": moment.isoformat(), **fields}
    return finished_job(record, second=second)


def dated(kind, day, code="600001"):
    return f"<{kind} security_code={code} effective_date={day}>"


async def event_of(store, announcement, kind=None):
    query = (
        f"SELECT event_id, type FROM security_events WHERE announcement_id = '{announcement}' AND source <> 'review'"
    )
    return next(row.event_id for row in await store.rows(query) if kind in (None, row.type))


async def decide(store, action, announcement=None, of=None, *, values=None, **fields):
    """On the event of that announcement, or on its event of the type `of`. Returns the decision's number."""
    event_id = announcement and await event_of(store, announcement, of)
    request = Request(**{"action": action, "who": "lin", "event_id": event_id, "values": values or {}, **fields})
    return (await store.database.attempt(partial(deciding.decide, keeper=store.keeper, request=request))).decision_id


async def undo(store, number):
    await store.database.attempt(partial(deciding.undo, keeper=store.keeper, decision_id=number, who="wei"))


async def reread(store, job, body, version="scripted-2"):
    """Another model finds in the job's announcement what the scripted one finds in `body`."""
    events = finished_job({"id": "x", "title": "公告", "body": body}).extraction.events
    found = [Extracted(job.announcement, version, events)]
    await store.database.attempt(partial(transaction.store_rereading, found=found, keeper=store.keeper))


async def status(store, moment, code="600001"):
    """`moment` is a day of March 2026, at noon, or any time in Beijing."""
    moment = f"2026-03-{moment:02} 12:00" if isinstance(moment, int) else moment
    query = f"SELECT status FROM security_status_at('{moment}+08') WHERE security_code = '{code}'"
    return next(iter(await store.column(query)), None)
