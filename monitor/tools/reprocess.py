"""Reads stored announcements again with the configured model."""

from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from contextlib import closing
from datetime import date
from functools import partial
from uuid import UUID

from monitor.alerts.rules import Rules
from monitor.announcements.announcement import Announcement
from monitor.announcements.revisions import Extracted
from monitor.lists.user_lists import UserLists
from monitor.pipeline.bookkeeping import Bookkeeper
from monitor.pipeline.inference import Inference, ModelFailed
from monitor.pipeline.transaction import store_rereading
from monitor.settings import Settings
from monitor.store import migrate, revisions
from monitor.store.database import Database, RecordRefused
from monitor.store.spool import Spool
from monitor.terminal import progress_bar, tell

PAGE_ROWS = 32

Take = Callable[[Sequence[Extracted]], Awaitable[int]]
"""Does something with a page of readings, and returns how many alerts that calls for."""


async def reprocess(settings: Settings, first_day: date | None, last_day: date | None, *, alerts: bool) -> Counter[str]:
    """Each page is committed, so a new run resumes."""
    async with Database(settings, patient=True) as database:
        await database.attempt(migrate.check_version)
        inference = await Inference.load(settings)
        schema = inference.extractor.schema
        keeper = Bookkeeper(schema, settings.calendar, Rules(settings, schema, UserLists(settings)) if alerts else None)

        async def store(found: Sequence[Extracted]) -> int:
            return await database.attempt(partial(store_rereading, found=found, keeper=keeper))

        return await read_again(database, inference, first_day, last_day, store)


async def read_again(
    database: Database, inference: Inference, first_day: date | None, last_day: date | None, take: Take
) -> Counter[str]:
    """Counts `announcements`, `events`, `alerts` and `failures`. No transaction is open while the model reads."""
    selection = revisions.Selection(inference.extractor.version, first_day, last_day)
    counts: Counter[str] = Counter()
    with closing(Spool[Sequence[UUID]]()) as pages:
        select = partial(revisions.select_keys, selection=selection, at_once=PAGE_ROWS)
        total = await database.attempt(partial(select, take=lambda keys: pages.put(keys[0], keys)))
        with progress_bar(f"reading with {selection.model_version}", total) as advance:
            for (page,) in pages.pages(1):
                if announcements := await database.attempt(partial(revisions.load_texts, keys=page)):
                    counts += await _redo(announcements, inference, take)
                advance(len(page))
    return counts


async def _redo(announcements: Sequence[Announcement], inference: Inference, take: Take) -> Counter[str]:
    try:
        extractions = await inference.read([announcement.document for announcement in announcements])
        readings = [
            Extracted(announcement, inference.extractor.version, extraction.events)
            for announcement, extraction in zip(announcements, extractions, strict=True)
        ]
        owed = await take(readings)
    except (ModelFailed, RecordRefused) as error:
        if len(announcements) > 1:
            return sum([await _redo([alone], inference, take) for alone in announcements], Counter())
        await inference.require_working()
        tell(f"{announcements[0].id} keeps its earlier events: {error}")
        return Counter(failures=1)
    return Counter(announcements=len(readings), events=sum(len(found.events) for found in readings), alerts=owed)
