"""Reads stored announcements again with the configured model."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from functools import partial

from monitor.alerts.rules import Rules
from monitor.announcements.announcement import Announcement
from monitor.pipeline.inference import Inference, ModelFailed
from monitor.settings import Settings
from monitor.store import archive, migrate
from monitor.store.database import Database, RecordRefused
from monitor.store.events import Extracted
from monitor.terminal import progress_bar, tell


async def reprocess(settings: Settings, first_day: date | None, last_day: date | None, *, alerts: bool) -> Counter[str]:
    """Counts `announcements`, `events`, `alerts` and `failures`. Each page is committed, so a new run resumes."""
    async with Database(settings, patient=True) as database:
        await database.attempt(migrate.check_version)
        inference = await Inference.load(settings)
        rules = Rules(settings, inference.extractor.schema) if alerts else None
        selection = archive.Selection(inference.extractor.version, first_day, last_day)
        revisions = await database.attempt(partial(archive.list_revisions, selection=selection))
        counts: Counter[str] = Counter()
        with progress_bar(f"reading with {selection.model_version}", len(revisions)) as advance:
            for start in range(0, len(revisions), archive.PAGE_ROWS):
                page = revisions[start : start + archive.PAGE_ROWS]
                if announcements := await database.attempt(partial(archive.load, revisions=page)):
                    counts += await _redo(announcements, inference, database, rules)
                advance(len(page))
        return counts


async def _redo(
    announcements: Sequence[Announcement], inference: Inference, database: Database, rules: Rules | None
) -> Counter[str]:
    try:
        extractions = await inference.read([announcement.document for announcement in announcements])
        findings = [
            Extracted(announcement, inference.extractor.version, extraction.events)
            for announcement, extraction in zip(announcements, extractions, strict=True)
        ]
        owed = await database.attempt(partial(archive.adopt, findings=findings, rules=rules))
    except (ModelFailed, RecordRefused) as error:
        if len(announcements) > 1:
            return sum([await _redo([alone], inference, database, rules) for alone in announcements], Counter())
        await inference.require_working()
        tell(f"{announcements[0].id} keeps its earlier events: {error}")
        return Counter(failures=1)
    return Counter(announcements=len(findings), events=sum(len(found.events) for found in findings), alerts=owed)
