"""An alert as a CloudEvents 1.0 message. docs/messages.md shows one."""

from datetime import UTC, datetime
from typing import Any

from monitor.alerts.chains import Alert, EventJson, value
from monitor.announcement import Announcement

NAME_ROLES = ("short_name", "security_name", "company")


def first_value(event: EventJson, *roles: str) -> str | None:
    return next(filter(None, (value(event, role) for role in roles)), None)


def message_key(event: EventJson, announcement: Announcement) -> str:
    return first_value(event, "security_code", *NAME_ROLES) or announcement.id


def cloud_event(alert: Alert, announcement: Announcement, model_version: str) -> dict[str, Any]:
    return {
        "specversion": "1.0",
        "id": str(alert.id),
        "source": "dlemc-monitor",
        "type": f"dlemc.event.{alert.kind}",
        "subject": message_key(alert.event, announcement),
        "time": datetime.now(UTC).isoformat(timespec="milliseconds"),
        "datacontenttype": "application/json",
        "data": {
            **alert.event,
            "first_alert_id": str(alert.chain.first_alert_id),
            "model_version": model_version,
            "announcement": {
                "id": announcement.id,
                "source": announcement.source,
                "revision": str(announcement.revision),
                "title": announcement.title,
                "url": announcement.url,
                "published": announcement.published.isoformat() if announcement.published else None,
            },
        },
    }
