"""The newest rows of `alert_deliveries`. The view would sort all of its rows to find them, so this reads its tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from sqlalchemy import Row, text
from sqlalchemy.ext.asyncio import AsyncConnection

_IN_STATE = {
    "sent": "d.sent_at IS NOT NULL",
    "pending": "d.sent_at IS NULL AND d.parked_at IS NULL",
    "parked": "d.sent_at IS NULL AND d.parked_at IS NOT NULL",
    "suppressed": "false",
}
STATES = tuple(_IN_STATE)
KINDS = ("created", "updated", "retracted")

_NEWEST = f"""
    WITH found AS (
        (SELECT created_at, a.sequence AS place, alert_id AS subject_id, revision, security_code, exchange,
                event_type, kind, receiver,
                CASE {" ".join(f"WHEN {test} THEN '{state}'" for state, test in _IN_STATE.items())} END AS state,
                NULL AS reason, sent_at, failures, error, first_alert_id
         FROM alerts a JOIN deliveries d USING (alert_id) WHERE {{alerts}}
         ORDER BY created_at DESC, place DESC, receiver LIMIT :reach)
        UNION ALL
        (SELECT created_at, 0, event_id, revision, security_code, exchange, event_type, kind, receiver, 'suppressed',
                reason, NULL, 0, NULL, first_alert_id
         FROM suppressions WHERE {{suppressions}} ORDER BY created_at DESC, event_id, kind, receiver LIMIT :reach)
        ORDER BY created_at DESC, place DESC, subject_id, kind, receiver LIMIT :limit OFFSET :offset
    )
    SELECT found.*, current_code(found.security_code) AS code, n.title, n.source, first.created_at AS first_told_at,
           sent_at > found.created_at + interval '5 seconds' AS is_late,
           coalesce(a.payload -> 'data' -> 'arguments', CAST(e.arguments AS json)) AS arguments,
           coalesce(a.payload -> 'data' -> 'evidence' ->> 'text', e.evidence) AS evidence,
           a.payload -> 'data' -> 'previous' AS previous
    FROM found
    LEFT JOIN alerts a ON a.alert_id = subject_id AND state <> 'suppressed'
    LEFT JOIN alerts first ON first.alert_id = found.first_alert_id
    LEFT JOIN events e ON e.event_id = subject_id AND state = 'suppressed'
    LEFT JOIN announcements n ON n.revision = found.revision
    ORDER BY found.created_at DESC, place DESC, subject_id, found.kind, receiver
"""
_TOLD = text("""
    SELECT DISTINCT unnest(receivers) FROM book_entries own
    JOIN book_entries same USING (fact_id)
    JOIN event_links ON event_links.event_id = same.event_id
    JOIN alert_chains USING (first_alert_id)
    WHERE own.entry_id = :event_id AND NOT is_retracted ORDER BY 1
""")


@dataclass(frozen=True, kw_only=True)
class Filter:
    codes: Sequence[str] | None = None
    exchange: str | None = None
    event_type: str | None = None
    kind: str | None = None
    receiver: str | None = None
    state: str | None = None
    before: datetime | None = None


async def newest(connection: AsyncConnection, wanted: Filter, limit: int, offset: int) -> Sequence[Row[Any]]:
    """The rows of one alert, or of one event that was held back, are neighbours with one `subject_id`."""
    tests = {
        "codes": "security_code = ANY (CAST(:codes AS text[]))",
        "exchange": "coalesce(exchange, :exchange) = :exchange",
        "before": "created_at < :before",
    } | {name: f"{name} = :{name}" for name in ("event_type", "kind", "receiver")}
    given = {name: value for name in tests if (value := getattr(wanted, name)) is not None}
    shared = [tests[name] for name in given]
    query = _NEWEST.format(
        alerts=" AND ".join([*shared, _IN_STATE[wanted.state] if wanted.state else "true"]),
        suppressions=" AND ".join([*shared, str(wanted.state in (None, "suppressed"))]),
    )
    page = {"limit": limit, "offset": offset, "reach": limit + offset}
    return (await connection.execute(text(query), given | page)).all()


async def told_of(connection: AsyncConnection, event_id: UUID) -> Sequence[str]:
    """The receivers that hold the event's fact to be so. The analysts' role cannot read this."""
    return (await connection.scalars(_TOLD, {"event_id": event_id})).all()
