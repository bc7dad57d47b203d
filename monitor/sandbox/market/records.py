"""Makes what was stored in seconds look as if a daemon had stored and sent it over weeks."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import text
from sqlalchemy.ext.asyncio import AsyncConnection

# All of it happens in one transaction, so a row whose stamp is now() or later has not been dated yet.
_DATE_DECISIONS = (
    "UPDATE decisions SET decided_at = :at WHERE decided_at >= now()",
    "UPDATE decisions SET undone_at = :at WHERE undone_at >= now()",
    "UPDATE announcements SET published = :at, kafka_timestamp = :at WHERE published >= now()",
    "UPDATE status_periods SET published = :at WHERE published >= now()",
)
_DATE_ROWS = (
    "UPDATE announcements SET stored_at = greatest(kafka_timestamp, :at) + interval '80 ms' WHERE stored_at >= now()",
    *(
        f"UPDATE {table} own SET {stamp} = greatest(stored_at, :at) FROM announcements a "
        f"WHERE a.revision = own.revision AND {stamp} >= now()"
        for table, stamp in (("extractions", "extracted_at"), ("suppressions", "created_at"), ("alerts", "created_at"))
    ),
    "UPDATE dead_letters SET created_at = greatest(kafka_timestamp, :at) WHERE created_at >= now()",
)
_DATE_PAYLOADS = """
    UPDATE alerts SET payload = payload::jsonb || jsonb_build_object('time', created_at, 'data', jsonb_set(
        payload::jsonb -> 'data', '{announcement,published}', to_jsonb(published)
    )) FROM announcements a WHERE a.revision = alerts.revision
"""
_SEND = """
    UPDATE deliveries d SET sent_at = created_at + (40 + d.sequence * 37 % 400) * interval '1 ms'
    FROM alerts a WHERE a.alert_id = d.alert_id
"""
_FAIL = """
    WITH latest AS (
        SELECT alert_id, row_number() OVER (ORDER BY sequence DESC) AS place FROM deliveries WHERE receiver = :receiver
    ), parked AS (
        UPDATE deliveries d SET parked_at = sent_at, sent_at = NULL, failures = 1, error = 'refused: message too large'
        FROM latest WHERE latest.alert_id = d.alert_id AND receiver = :receiver
          AND place = least(12, (SELECT max(place) FROM latest)) AND place > 2
    )
    UPDATE deliveries d SET sent_at = NULL, failures = 3 * (place - 1), error = CASE place WHEN 2 THEN 'timed out' END
    FROM latest WHERE latest.alert_id = d.alert_id AND receiver = :receiver AND place <= 2
"""


async def backdate(connection: AsyncConnection, at: datetime) -> None:
    """Dates what was written since the last call: by its message, and no earlier than `at`."""
    for statement in (*_DATE_DECISIONS, *_DATE_ROWS):
        await connection.execute(text(statement), {"at": at})


async def deliver(connection: AsyncConnection, receivers: Sequence[str]) -> None:
    """All were sent at once, but the last receiver that has any has refused one, and is owed the latest two."""
    await connection.execute(text(_DATE_PAYLOADS))
    await connection.execute(text(_SEND))
    alerted = set(await connection.scalars(text("SELECT DISTINCT receiver FROM deliveries")))
    for receiver in [name for name in receivers if name in alerted][-1:]:
        await connection.execute(text(_FAIL), {"receiver": receiver})
