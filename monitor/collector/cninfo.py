"""Follows cninfo as it publishes, or goes through a range of its days."""

import asyncio
import time
from collections.abc import Coroutine, Iterator
from datetime import date, datetime, timedelta
from typing import Any, NamedTuple

import structlog

from model import BEIJING
from monitor import metrics
from monitor.announcements.announcement import Announcement, InvalidMessage
from monitor.collector.outlet import Outlet
from monitor.collector.pdfs import Pdfs, path_of_pdf
from monitor.collector.search import Page, Query, search
from monitor.collector.selection import Selection
from monitor.collector.site import Site
from monitor.collector.state import State
from monitor.collector.survey import Survey
from monitor.errors import Unavailable
from monitor.health import Health
from monitor.identifiers import digest
from monitor.settings import Settings
from monitor.settings.collector import FILES_URL, SEARCH_URL

log = structlog.get_logger(__name__)

DAYS_AHEAD = timedelta(14)
"""An evening's notices bear a later day, at most the one after the longest holiday."""
URGENT_WORDS = ("停牌", "复牌")
"""Searched apart, so that a halt does not wait behind the hundred pages of a busy evening."""
RECOUNT_SECONDS = 2 * 3600
REMEMBERED_SECONDS = 30 * 86_400
DAY_TRIES = 3
BACKFILL_FAILURES = 6
BACKFILL_PDF_PATIENCE_SECONDS = 60
_DAY = timedelta(1)


def today() -> date:
    return datetime.now(BEIJING).date()


def open_days(settings: Settings, word: str = "") -> list[Query]:
    return [Query(market, today() - _DAY, today() + DAYS_AHEAD, word) for market in settings.collect_markets]


class Sites(NamedTuple):
    search: Site
    files: Site

    @classmethod
    def of(cls, settings: Settings) -> "Sites":
        other, rate = settings.collect_url, settings.collect_requests_per_minute
        return cls(Site("search", other or SEARCH_URL, rate), Site("files", other or FILES_URL, rate))


class Cninfo:
    def __init__(self, settings: Settings, selection: Selection, state: State, outlet: Outlet, health: Health) -> None:
        self._settings, self._selection, self._state = settings, selection, state
        self._outlet, self._health = outlet, health
        self._sites = Sites.of(settings)
        self._pdfs = Pdfs(self._sites.files, state, outlet)
        self._most_failures: int | None = None
        self._sending = asyncio.Lock()
        self._lists_changed_at = 0.0

    def following(self) -> list[Coroutine[Any, Any, None]]:
        """The parts that run side by side, for ever. They take turns at the service."""
        for market in self._settings.collect_markets:
            if not self._state.closed_days(market):
                self._state.close_day(market, today() - 2 * _DAY)
        metrics.COLLECTOR_LAST_NEW.labels("cninfo").set(self._state.last_seen_at or time.time())
        polls = [self._poll_forever(URGENT_WORDS), self._poll_forever(("",))]
        return [*polls, self._keep_up_forever(), self._pdfs.follow_forever()]

    async def backfill(self, first_day: date, last_day: date) -> None:
        self._most_failures = BACKFILL_FAILURES
        self._state.hasten_pdfs()
        held = digest(*sorted(map(str, self._selection.items))).hex
        for day in _days(first_day, last_day):
            for market in self._settings.collect_markets:
                scope = f"{market}/{held}"
                if day in self._state.closed_days(scope):
                    continue
                if await self._sweep(Query(market, day, day)) and day < today() - _DAY:
                    self._state.close_day(scope, day)
            await self._pdfs.follow(patience=0)
        await self._pdfs.follow(BACKFILL_PDF_PATIENCE_SECONDS)

    async def _poll_forever(self, words: tuple[str, ...]) -> None:
        while True:
            survey, began = Survey(self._read_page), time.monotonic()
            while began > self._lists_changed_at and time.monotonic() < began + RECOUNT_SECONDS:
                next_poll = time.monotonic() + self._settings.collect_interval
                for query in (query for word in words for query in open_days(self._settings, word)):
                    await survey.look(query)
                await asyncio.sleep(next_poll - time.monotonic())

    async def _keep_up_forever(self) -> None:
        """Goes once more through each day that is no longer polled, and so also through those of any downtime."""
        while True:
            for market in self._settings.collect_markets:
                for day in _days(max(self._state.closed_days(market)) + _DAY, today() - 2 * _DAY):
                    await self._sweep(Query(market, day, day))
                    self._state.close_day(market, day)
                    self._state.forget_seen_before(time.time() - REMEMBERED_SECONDS)
            await asyncio.sleep(self._settings.collect_interval)

    async def _sweep(self, query: Query) -> bool:
        """Whether all records of the day were reached."""
        for _ in range(DAY_TRIES):
            if not (missing := await Survey(self._read_page).look(query)):
                log.info("day collected", day=str(query.first_day), market=query.market)
                return True
        self._outlet.give_up(f"{query.first_day}: the search counts {missing} records that no page shows", missing)
        return False

    async def _read_page(self, query: Query, number: int) -> Page:
        site = self._sites.search
        while True:
            try:
                page = await search(site, query, number)
            except Unavailable as error:
                self._health.report("cninfo", str(error))
                log.warning("search delayed", cause=str(error))
                if self._most_failures and site.failures >= self._most_failures:
                    raise
            else:
                self._health.report("cninfo", None)
                async with self._sending:  # Two searches may find the same record.
                    await self._send_new(page)
                return page

    async def _send_new(self, page: Page) -> None:
        if self._selection.refresh():
            self._lists_changed_at = time.monotonic()
        keys, wanted = [], []
        for record in reversed(page.records):  # The oldest first.
            try:
                announcement = Announcement.from_record(record)
            except InvalidMessage as error:
                if not self._state.has_seen(key := digest(str(record["announcementId"]), error.reason)):
                    self._outlet.give_up(f"record {record['announcementId']!r:.40}: {error}")
                    keys.append(key)
                continue
            is_wanted = self._selection.wants(announcement)
            if not self._state.has_seen(key := digest(announcement.revision.hex, is_wanted)):
                keys.append(key)
                wanted += [announcement] * is_wanted
        if wanted:
            await self._outlet.send(wanted)
        if keys:
            owed = [one for one in wanted if self._selection.may_announce_an_event(one) and path_of_pdf(one)]
            self._state.note(keys, owed)
            self._pdfs.woken.set()
            metrics.COLLECTOR_LAST_NEW.labels("cninfo").set_to_current_time()


def _days(first: date, last: date) -> Iterator[date]:
    return (first + count * _DAY for count in range((last - first).days + 1))
