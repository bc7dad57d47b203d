"""An alert as a CloudEvents 1.0 message. docs/messages.md shows one."""

from datetime import UTC, datetime
from typing import Any

from monitor.alerts.chains import Alert
from monitor.alerts.facts import EventJson, details, value

NAME_ROLES = ("short_name", "security_name", "company")
MAX_CONTRADICTIONS = 10


def first_value(event: EventJson, *roles: str) -> str | None:
    return next(filter(None, (value(event, role) for role in roles)), None)


def message_key(alert: Alert) -> str:
    return first_value(alert.event, "security_code", *NAME_ROLES) or str(alert.origin.citation["id"])


def cloud_event(alert: Alert) -> dict[str, Any]:
    return {
        "specversion": "1.0",
        "id": str(alert.id),
        "source": "dlemc-monitor",
        "type": f"dlemc.event.{alert.kind}",
        "subject": message_key(alert),
        "time": datetime.now(UTC).isoformat(timespec="milliseconds"),
        "datacontenttype": "application/json",
        "data": {
            **alert.event,
            **(_changes(alert) if alert.kind == "updated" else {}),
            "first_alert_id": str(alert.chain.first_alert_id),
            "model_version": alert.origin.model_version,
            "announcement": alert.origin.citation,
        },
    }


def _changes(alert: Alert) -> dict[str, Any]:
    before, after = details(alert.previous), details(alert.event)
    return {
        "previous": {role: before.get(role) for role in after | before if before.get(role) != after.get(role)},
        "contradicted_by": [origin.citation for origin in alert.contradicted_by[-MAX_CONTRADICTIONS:]],
    }
