"""Reads stored announcements again with the configured model."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from functools import partial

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
from monitor.terminal import progress_bar, tell

PAGE_ROWS = 32


async def reprocess(settings: Settings, first_day: date | None, last_day: date | None, *, alerts: bool) -> Counter[str]:
    """Counts `announcements`, `events`, `alerts` and `failures`. Each page is committed, so a new run resumes."""
    async with Database(settings, patient=True) as database:
        await database.attempt(migrate.check_version)
        inference = await Inference.load(settings)
        schema = inference.extractor.schema
        keeper = Bookkeeper(schema, settings.calendar, Rules(settings, schema, UserLists(settings)) if alerts else None)
        selection = revisions.Selection(inference.extractor.version, first_day, last_day)
        keys = await database.attempt(partial(revisions.select_keys, selection=selection))
        counts: Counter[str] = Counter()
        with progress_bar(f"reading with {selection.model_version}", len(keys)) as advance:
            for start in range(0, len(keys), PAGE_ROWS):
                page = keys[start : start + PAGE_ROWS]
                if announcements := await database.attempt(partial(revisions.load_texts, keys=page)):
                    counts += await _redo(announcements, inference, database, keeper)
                advance(len(page))
        return counts


async def _redo(
    announcements: Sequence[Announcement], inference: Inference, database: Database, keeper: Bookkeeper
) -> Counter[str]:
    try:
        extractions = await inference.read([announcement.document for announcement in announcements])
        readings = [
            Extracted(announcement, inference.extractor.version, extraction.events)
            for announcement, extraction in zip(announcements, extractions, strict=True)
        ]
        owed = await database.attempt(partial(store_rereading, found=readings, keeper=keeper))
    except (ModelFailed, RecordRefused) as error:
        if len(announcements) > 1:
            return sum([await _redo([alone], inference, database, keeper) for alone in announcements], Counter())
        await inference.require_working()
        tell(f"{announcements[0].id} keeps its earlier events: {error}")
        return Counter(failures=1)
    return Counter(announcements=len(readings), events=sum(len(found.events) for found in readings), alerts=owed)
