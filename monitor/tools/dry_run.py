"""The daemon's decisions about alerts, made in memory and explained."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

from model import BEIJING, Event
from monitor.alerts.chains import Suppression
from monitor.alerts.difference import Difference
from monitor.alerts.payload import as_told
from monitor.alerts.rule import Rule
from monitor.alerts.rules import Rules
from monitor.alerts.watchlist import Subject
from monitor.announcements.announcement import Announcement
from monitor.announcements.message import Message
from monitor.announcements.revisions import Revision, receive
from monitor.book.chapters import OpenBooks
from monitor.book.directory import Directory
from monitor.book.entries import Entry, EventJson, value
from monitor.book.notices import filing_of
from monitor.book.sightings import earliest, sightings_in_lists
from monitor.lists.user_lists import UserLists
from monitor.settings import Settings

_SHOWN_ROLES = ("security_code", "short_name", "effective_date", "effective_time")


class DryRun:
    def __init__(self, settings: Settings) -> None:
        lists, self._schema = UserLists(settings), settings.load_schema()
        self.rules = Rules(settings, self._schema, lists)
        self._now = datetime.now(UTC)
        self._directory = Directory({}, lists.code_changes.entries if lists.code_changes else {})
        self._directory.learn(sightings_in_lists(lists, self._now.astimezone(BEIJING).date()))
        self.books = OpenBooks([], settings.calendar)
        self.difference = Difference(self.books, [], self._directory, self.rules)
        self._revisions: dict[UUID, dict[UUID, Revision]] = defaultdict(dict)
        self._texts: dict[UUID, Announcement] = {}
        self._events: dict[UUID, Sequence[Event]] = {}
        self._waiting: dict[str | None, set[UUID]] = defaultdict(set)
        """For each lookup, the announcements that depend on it."""
        self._first_announcements: dict[UUID | None, str] = {}

    def take(
        self, announcement: Announcement, events: Sequence[Event], message: Message | None = None
    ) -> dict[str, Any]:
        """What each rule makes of each event, and the alerts and suppressions that result."""
        alerts, held = self.difference.alerts, self.difference.suppressions
        alerts.clear()
        held.clear()
        note = self._file(announcement, events, message)
        self._first_announcements |= {alert.id: announcement.id for alert in alerts}
        entries = self.books.entries_of(announcement.identity)
        own = [entry for entry in entries if entry.event and entry.origin.revision == announcement.revision]
        return {
            "id": announcement.id,
            "title": announcement.title,
            "note": note or (None if events else "no events"),
            "events": [
                _summary(as_told(entry, None)) | {"rules": [self._explain_rule(rule, entry) for rule in self.rules.all]}
                for entry in sorted(own, key=lambda entry: entry.ordinal)
            ],
            "alerts": [
                {"receiver": receiver, "kind": alert.kind, **_summary(alert.event)}
                for alert in alerts
                for receiver in alert.chain.receivers
            ],
            "suppressions": [self._explain_suppression(suppression) for suppression in held],
        }

    def _file(self, announcement: Announcement, events: Sequence[Event], message: Message | None) -> str | None:
        """Says why, if the announcement does not become current."""
        key, own = announcement.revision, self._revisions[announcement.identity]
        message = message or Message(topic="", partition=0, offset=len(self._texts), timestamp=self._now)
        self._texts[key], self._events[key] = announcement, self._events.get(key, events)
        if not receive(own, Revision.of(announcement, message, "")):
            return "a copy of a revision that came before"
        filing = filing_of([*own.values()], self._texts, self._events, self._schema, is_muted=message.is_muted)
        affected = self._directory.lookups_affected_by(self._directory.learn(earliest(filing.sightings)))
        identities = sorted({identity for lookup in affected for identity in self._waiting[lookup]})
        waiting = [entry for identity in identities for entry in self.books.entries_of(identity)]
        self.difference.refile(waiting, is_muted=filing.is_muted, is_live=not filing.is_muted)
        self.difference.file(filing)
        for entry in self.books.entries_of(announcement.identity):
            for lookup in (entry.reading.reference.lookup, entry.security.code if entry.security else None):
                self._waiting[lookup].add(announcement.identity)
        return None if own[key].is_current else "a later or fuller revision came before it"

    def _explain_rule(self, rule: Rule, entry: Entry) -> dict[str, Any]:
        conditions = list(rule.examine(entry.event or {}, Subject.of(entry, self._directory)))
        failures = [condition for condition in conditions if not condition.passes]
        reasons = [condition.reason for condition in failures or conditions]
        return {"name": rule.name, "matches": not failures, "receivers": rule.settings.receivers, "reasons": reasons}

    def _explain_suppression(self, held: Suppression) -> dict[str, Any]:
        return {
            "receiver": held.receiver,
            "kind": held.kind,
            "reason": held.reason,
            "first_announcement": self._first_announcements.get(held.first_alert_id),
            **_summary(held.event),
        }


def _summary(event: EventJson) -> dict[str, Any]:
    return {"type": event["type"], **{role: value(event, role) for role in _SHOWN_ROLES}}
