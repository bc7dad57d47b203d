"""The collector's four ways to run. It may be ended at any moment, since it notes only what is done."""

import asyncio
import os
import signal
import time
from collections.abc import Callable, Coroutine
from contextlib import closing
from datetime import date
from pathlib import Path
from typing import Any, NoReturn

import structlog

from monitor import kafka, metrics
from monitor.announcements.announcement import Announcement, InvalidMessage
from monitor.collector import cninfo
from monitor.collector.folder import Folder
from monitor.collector.outlet import Outlet
from monitor.collector.pdfs import path_of_pdf
from monitor.collector.search import Query, search
from monitor.collector.selection import Selection
from monitor.collector.site import Refused
from monitor.collector.state import State
from monitor.errors import MonitorError
from monitor.health import Health
from monitor.settings import Settings

log = structlog.get_logger(__name__)

REFUSAL_SECONDS = 3600
"""How long it sends no request after a refusal, however often a supervisor restarts it."""


def run_until_stopped(following: Coroutine[Any, Any, None]) -> NoReturn:
    asyncio.new_event_loop().run_until_complete(following)
    os._exit(0)  # An ordinary exit would wait for a PDF that is being read.


async def follow_cninfo(settings: Settings) -> None:
    selection, health = _selection(settings), Health("kafka", "cninfo")
    with closing(_state(settings, "cninfo")) as state:
        outlet = Outlet(settings, health, alerts=True)

        async def follow() -> None:
            if (left := state.refused_at + REFUSAL_SECONDS - time.time()) > 0:
                health.report("cninfo", "it refused our requests")
                log.warning("waiting after a refusal", minutes=round(left / 60))
                await asyncio.sleep(left)
            try:
                await _until_one_ends(*cninfo.Cninfo(settings, selection, state, outlet, health).following())
            except Refused as error:
                state.note_refusal()
                raise MonitorError(f"{error}; after a restart, the collector waits an hour") from None

        await _serve(settings, health, outlet, follow)


async def follow_folder(settings: Settings, path: Path) -> None:
    health = Health("kafka", "folder")
    with closing(_state(settings, "folder")) as state:
        outlet = Outlet(settings, health, alerts=True)
        await _serve(settings, health, outlet, Folder(path, settings.feed_fields, state, outlet, health).follow_forever)


async def backfill(settings: Settings, first_day: date, last_day: date) -> tuple[int, int, int]:
    """How many messages were sent, how many things were given up, and how many PDFs are still owed."""
    selection, health = _selection(settings), Health("kafka", "cninfo")
    await kafka.require_topics(settings, [settings.input_topic])
    with closing(_state(settings, "backfill")) as state:
        outlet = Outlet(settings, health, alerts=False)
        await cninfo.Cninfo(settings, selection, state, outlet, health).backfill(first_day, last_day)
        return outlet.sent, outlet.lost, state.pdfs_owed


async def check(settings: Settings) -> str:
    """One request, over days that cannot all be holidays."""
    _selection(settings)  # A bad watchlist is an error here too.
    query = Query(settings.collect_markets[0], cninfo.today() - cninfo.DAYS_AHEAD, cninfo.today() + cninfo.DAYS_AHEAD)
    page = await search(cninfo.Sites.of(settings).search, query, 1)
    try:
        found = [Announcement.from_record(record) for record in page.records]
    except InvalidMessage as error:
        raise MonitorError(f"the search answers, but a record cannot be read: {error}") from None
    if not found:
        raise MonitorError(f"the search answers, but shows no announcement since {query.first_day}")
    parts: dict[str, list[object]] = {
        "security code": [one.security_code for one in found],
        "time": [one.published for one in found],
        "link to a PDF": [path_of_pdf(one) for one in found],
    }
    for name, values in parts.items():
        if not any(values):
            raise MonitorError(f"the search answers, but no record has a {name}")
    return f"the search answers as expected: {page.total:,} announcements since {query.first_day}"


def _selection(settings: Settings) -> Selection:
    return Selection(settings.load_schema(), settings.collect_watchlist, settings.code_changes)


def _state(settings: Settings, kind: str) -> State:
    """What went to another topic, or came from a stand-in, counts for nothing here."""
    job = kind, settings.input_topic, *sorted(settings.kafka_servers), settings.collect_url or ""
    return State(settings.collect_state, " ".join(job))


async def _serve(
    settings: Settings, health: Health, outlet: Outlet, follow: Callable[[], Coroutine[Any, Any, None]]
) -> None:
    async def work() -> None:
        await outlet.send([])
        await follow()

    stopped = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stopped.set)
    calendar = settings.calendar
    metrics.COLLECTOR_TRADING_DAY.labels(calendar.market).set_function(lambda: calendar.is_open(cninfo.today()))
    async with health.serving(settings.http_host, settings.collect_http_port, "DLEMC_COLLECT_HTTP_PORT") as port:
        log.info("started", http=f"{settings.http_host}:{port}", topic=settings.input_topic)
        await _until_one_ends(work(), stopped.wait())
    log.info("stopped")


async def _until_one_ends(*parts: Coroutine[Any, Any, object]) -> None:
    tasks = [asyncio.create_task(part) for part in parts]
    try:
        ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        ended.pop().result()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
