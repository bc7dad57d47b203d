"""`dlemc reprocess --dry-run`: the real run's own bookkeeping, on a draft of the books."""

from collections.abc import Sequence
from contextlib import closing
from datetime import date, datetime
from functools import partial
from typing import NamedTuple
from uuid import UUID

from sqlalchemy.ext.asyncio import AsyncConnection

from model import BEIJING, Event
from monitor.alerts.rules import Rules
from monitor.announcements.revisions import Extracted
from monitor.book.chapters import OpenBooks
from monitor.lists.user_lists import UserLists
from monitor.pipeline.bookkeeping import Bookkeeper, Changes
from monitor.pipeline.filings import foresee_rereading
from monitor.pipeline.inference import Inference
from monitor.settings import Settings
from monitor.store import books, migrate
from monitor.store.database import Database
from monitor.store.draft import Draft, only_read
from monitor.store.spool import Spool
from monitor.tools.preview.changes import alert_row, event_changes, fact_changes, status_change
from monitor.tools.preview.report import Report
from monitor.tools.reprocess import read_again

BOOKS_AT_ONCE = 50


class _Reading(NamedTuple):
    identity: UUID
    revision: UUID
    events: Sequence[Event]


async def preview(settings: Settings, first_day: date | None, last_day: date | None) -> Report:
    async with Database(settings, patient=True) as database:
        await database.attempt(migrate.check_version)
        inference = await Inference.load(settings)
        schema, report = inference.extractor.schema, Report(inference.extractor.version)
        with closing(Draft()) as draft, closing(Spool[_Reading]()) as readings:
            keeper = Bookkeeper(schema, settings.calendar, Rules(settings, schema, UserLists(settings)), draft)
            run = _Run(keeper, draft, readings, report)
            counts = await read_again(
                database, inference, first_day, last_day, lambda found: database.attempt(partial(run.take, found))
            )
            for some in draft.touched_books(BOOKS_AT_ONCE):
                await database.attempt(partial(run.compare, some))
    report.finish(counts["announcements"], counts["failures"])
    return report


class _Run:
    def __init__(self, keeper: Bookkeeper, draft: Draft, readings: Spool[_Reading], report: Report) -> None:
        self._keeper, self._draft, self._report = keeper, draft, report
        self._readings = readings
        """A notice that is filed under two securities has two current revisions, which may lie on different pages."""

    async def take(self, found: Sequence[Extracted], connection: AsyncConnection) -> int:
        await only_read(connection)
        new = [_Reading(one.announcement.identity, one.announcement.revision, one.events) for one in found]
        identities = list(dict.fromkeys(one.identity for one in new))
        read = {one.revision: one.events for one in (*self._readings.find(identities), *new)}
        filings = await foresee_rereading(connection, identities, read, found[0].model_version, self._keeper.schema)
        work = await self._keeper.work_out(connection, Changes(filings))

        self._draft.save_names(work.learned)
        self._draft.save_books(work.stored, work.books)
        self._draft.save_chains(work.difference.chains)
        for one in new:
            self._readings.put(one.revision, one, [one.identity])

        before = OpenBooks(work.stored.entries.values(), self._keeper.calendar)
        for filing in filings:
            self._report.events += event_changes(filing.origin.identity, before, work.books)
        self._report.alerts += map(alert_row, work.difference.alerts)
        return len(work.difference.alerts)

    async def compare(self, some: Sequence[str], connection: AsyncConnection) -> None:
        """Only at the end, since a later page may take back what an earlier one did to a book."""
        await only_read(connection)
        days, now = dict.fromkeys(some, date.min), datetime.now(BEIJING)
        loaded = await books.load(connection, days), await self._draft.load_books(connection, days)
        before, after = (OpenBooks(one.entries.values(), self._keeper.calendar) for one in loaded)
        for book in some:
            self._report.facts += fact_changes(before[book], after[book])
            self._report.statuses += status_change(book, before[book], after[book], now)
