"""The daemon's decisions about alerts, made in memory and explained."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from model import Event
from monitor.alerts.chains import Suppression
from monitor.alerts.facts import EventJson, value
from monitor.alerts.reconciler import Reconciler
from monitor.alerts.rule import Rule
from monitor.alerts.rules import Rules
from monitor.announcements.announcement import Announcement
from monitor.store.events import Extracted
from monitor.store.links import turn_of

_SHOWN_ROLES = ("security_code", "short_name", "effective_date", "effective_time")


class DryRun:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._reconciler = Reconciler([], [], rules)
        self._current: dict[UUID, Announcement] = {}
        self._first_announcements: dict[UUID | None, str] = {}

    def take(self, announcement: Announcement, events: Sequence[Event]) -> dict[str, Any]:
        """What each rule makes of each event, and the alerts and suppressions that result."""
        alerts, held = self._reconciler.alerts, self._reconciler.suppressions
        alerts.clear()
        held.clear()
        if not (note := self._why_not_current(announcement)):
            self._current[announcement.identity] = announcement
            self._reconciler.take(turn_of(Extracted(announcement, "", events), self._rules))
        self._first_announcements |= {alert.id: announcement.id for alert in alerts}
        return {
            "id": announcement.id,
            "title": announcement.title,
            "note": note or (None if events else "no events"),
            "events": [
                _summary(event.to_json())
                | {"rules": [self._verdict(rule, event, announcement) for rule in self._rules.all]}
                for event in events
            ],
            "alerts": [
                {"receiver": receiver, "kind": alert.kind, **_summary(alert.event)}
                for alert in alerts
                for receiver in alert.chain.receivers
            ],
            "suppressions": [self._explain(suppression) for suppression in held],
        }

    def _why_not_current(self, announcement: Announcement) -> str | None:
        current = self._current.get(announcement.identity)
        if current and current.revision == announcement.revision:
            return "a copy of the current revision"
        if current and current.has_body and not announcement.has_body:
            return "a revision without a body never replaces one that has it"
        return None

    def _verdict(self, rule: Rule, event: Event, announcement: Announcement) -> dict[str, Any]:
        findings = list(self._rules.examine(rule, event, announcement))
        failures = [finding for finding in findings if not finding.passes]
        reasons = [finding.reason for finding in failures or findings]
        return {"name": rule.name, "matches": not failures, "receivers": rule.settings.receivers, "reasons": reasons}

    def _explain(self, held: Suppression) -> dict[str, Any]:
        return {
            "receiver": held.receiver,
            "kind": held.kind,
            "reason": held.reason,
            "first_announcement": self._first_announcements.get(held.first_alert_id),
            **_summary(held.statement.event),
        }


def _summary(event: EventJson) -> dict[str, Any]:
    return {"type": event["type"], **{role: value(event, role) for role in _SHOWN_ROLES}}
