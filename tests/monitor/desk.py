"""Notices and decisions in memory, at any time of day."""

from dataclasses import replace
from datetime import datetime, timedelta

from model import BEIJING, USUAL_CALENDAR
from monitor.alerts.payload import cloud_event
from monitor.announcements.revisions import start_of
from monitor.book import notices
from monitor.book.rulings import Rank
from monitor.review.decision import Decision, announcement_of
from monitor.review.filing import filing_of, undoing
from monitor.review.request import Request
from monitor.review.target import Target
from monitor.tools.dry_run import DryRun
from tests.monitor.alerting import notice, settings_of, take


def moment_of(written):
    """A day of March 2026 at noon, or `03-09 18:00`."""
    written = f"03-{written:02} 12:00" if isinstance(written, int) else written
    return datetime.fromisoformat(f"2026-{written}").replace(tzinfo=BEIJING)


class Desk(DryRun):
    """Its clock stands a minute after the latest notice."""

    def __init__(self, *rules, **settings):
        super().__init__(settings_of(*rules, watch="all", **settings))
        self.alerts, self.identities, self.now = [], {}, datetime(2000, 1, 1, tzinfo=BEIJING)
        self._jobs, self._count = {}, 0

    def write(self, job):
        """It is first seen as it is published, or now if that is later."""
        self.now = max(self.now, start_of(job.announcement.published))
        job.message = replace(job.message, timestamp=self.now)
        self.now += timedelta(minutes=1)
        self.identities[job.announcement.identity] = None
        self._jobs[job.announcement.id] = job
        self.alerts += take(self, job)

    def hear(self, name, body, published="03-06 18:00", **fields):
        self.write(notice(name, body, published=f"2026-{published}", **fields))

    def reread(self, name, body):
        """Another model finds in that announcement what the scripted one finds in `body`."""
        about = self._jobs[name].announcement
        self._count += 1
        self._events[about.revision] = notice(name, body).extraction.events
        revisions = self._revisions[about.identity]
        revisions[about.revision].model_version = f"model-{self._count}"
        self._apply(notices.filing_of([*revisions.values()], self._texts, self._events, self._schema, is_muted=False))

    @property
    def entries(self):
        return [entry for identity in self.identities for entry in self.books.entries_of(identity)]

    def target(self, entry):
        return Target.find(entry, self.books[entry.book], self.now, USUAL_CALENDAR)

    def decide(self, action, on=None, of=None, **fields):
        """`on` is an entry, or a notice's name. `of` picks among its events, by their place."""
        if isinstance(on, str):
            own = self.books.entries_of(self._jobs[on].announcement.identity)
            on = next(entry for entry in own if entry.ordinal == (of or 0))
        self._count += 1
        request = Request(action=action, who="lin", event_id=on and on.id, **fields)
        decision = Decision(self._count, request, on and self.target(on), self.now, self._schema, USUAL_CALENDAR)
        decision.check()
        self._apply(filing_of(decision))
        return decision.id

    def undo(self, number):
        self._apply(undoing(announcement_of(number, "undo", Rank.PERSON, "wei", "", self.now)))

    def status(self, moment, book="600001/SSE"):
        begun = [one for one in self.books[book].periods if not one.starts_at or one.starts_at <= moment_of(moment)]
        return begun[-1].status if begun else "unknown"

    @property
    def heard(self):
        """Each alert as its kind, its type and its day."""
        return [
            f"{alert['type'].split('.')[2]} {alert['data']['type']} {day[5:] if day else '?'}"
            for alert in self.alerts
            for day in [alert["data"]["arguments"].get("effective_date", {}).get("value")]
        ]

    def _apply(self, filing):
        identity = filing.origin.identity
        self.identities[identity] = None
        self.difference.alerts.clear()
        self.difference.file(filing)
        self.alerts += map(cloud_event, self.difference.alerts)
        for entry in self.books.entries_of(identity):
            self._waiting[entry.reading.reference.lookup].add(identity)
