"""Times the storing of one announcement in a short book and in a long one. `benchmarks.queries` runs it."""

import json
import statistics
import time
from collections.abc import Iterator
from datetime import UTC, date, datetime
from functools import partial
from itertools import count, islice

from model import USUAL_CALENDAR, Argument, Event, Extraction, Span
from monitor.alerts.rules import Rules
from monitor.announcements.job import Job
from monitor.announcements.message import Message
from monitor.kafka.ledger import Ledger
from monitor.lists.user_lists import UserLists
from monitor.pipeline.bookkeeping import Bookkeeper
from monitor.pipeline.transaction import store_batch
from monitor.settings import Settings
from monitor.store.database import Database

PLACES = (10, 100, 1000)
AROUND = 8
"""Each figure is the median of the announcements within so many places of its own."""
Said = tuple[str, dict[str, str]]
_offsets = count()


def _job(code: str, day: date, title: str, *said: Said) -> Job:
    offset = next(_offsets)
    record = {"id": offset, "security_code": code, "title": title, "published": f"{day}T18:00:00"}
    message = Message(
        topic="in", partition=0, offset=offset, timestamp=datetime.now(UTC), value=json.dumps(record).encode()
    )
    job, span = Job.parse(message, Ledger(offset)), Span("title", 0, len(title))
    events = [
        Event(
            kind, True, 0.9, span, {role: Argument(one, one) for role, one in ({"security_code": code} | roles).items()}
        )
        for kind, roles in said
    ]
    job.extraction = Extraction(str(offset), tuple(events))
    return job


def _days() -> Iterator[tuple[date, str]]:
    """Each trading day from 2017 on, with the next."""
    day = date(2017, 1, 3)
    while True:
        yield day, str(day := USUAL_CALENDAR.after(day))


def suspended_often(code: str) -> Iterator[Job]:
    """A suspension, two progress notices and a resumption, again and again."""
    for number, (day, tomorrow) in enumerate(islice(_days(), 0, None, 2)):
        yield (
            _job(code, day, "停牌公告", ("suspension", {"effective_date": tomorrow})),
            _job(code, day, "停牌进展公告", ("suspension", {})),
            _job(code, day, "重组进展公告"),
            _job(code, day, "复牌公告", ("resumption", {"effective_date": tomorrow})),
        )[number % 4]


def halted_every_morning(code: str) -> Iterator[Job]:
    """As a fund is while it trades at a premium."""
    for day, tomorrow in _days():
        halt, resumption = ({"effective_date": tomorrow, "effective_time": at} for at in ("09:30:00", "10:30:00"))
        yield _job(code, day, "停复牌公告", ("temporary_halt", halt), ("resumption", resumption))


async def measure(database: Database, keeper: Bookkeeper, jobs: Iterator[Job], places: tuple[int, ...]) -> list[float]:
    """Milliseconds for the whole transaction, around each place in the security's history."""
    times = []
    for job in islice(jobs, max(places) + AROUND):
        began = time.perf_counter()
        await database.attempt(partial(store_batch, jobs=[job], model_version="benchmark", keeper=keeper))
        times.append((time.perf_counter() - began) * 1000)
    return [statistics.median(times[place - AROUND : place + AROUND]) for place in places]


async def report(database: Database, settings: Settings) -> None:
    schema = settings.load_schema()
    keeper = Bookkeeper(schema, settings.calendar, Rules(settings, schema, UserLists(settings)))
    await measure(database, keeper, suspended_often("605990"), (30,))  # Statements are prepared on first use.
    print(f"\n| Storing one announcement, ms | {' | '.join(f'{place:,}th' for place in PLACES)} |")
    print("|---|" + "--:|" * len(PLACES))
    for story, code in ((suspended_often, "605991"), (halted_every_morning, "513991")):
        times = await measure(database, keeper, story(code), PLACES)
        print(f"| {story.__name__.replace('_', ' ')} | {' | '.join(f'{one:.1f}' for one in times)} |")
