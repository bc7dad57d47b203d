"""Events as rows, and back."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from sqlalchemy import Row, bindparam, select, text
from sqlalchemy.dialects.postgresql import JSONB
from sqlalchemy.ext.asyncio import AsyncConnection

from model import Argument, Event, SecurityKind, Span
from monitor.announcements.announcement import Announcement
from monitor.identifiers import digest
from monitor.store.tables import ROLE_TYPES, among, events

# PostgreSQL reads the typed values from their text. Python has no type for an interval such as P5Y.
_INSERT = text("""
    WITH added AS (
        INSERT INTO extractions (revision, model_version)
        SELECT revision, model_version FROM jsonb_populate_recordset(NULL::extractions, :extractions)
        ON CONFLICT DO NOTHING RETURNING revision
    )
    INSERT INTO events
    SELECT * FROM jsonb_populate_recordset(NULL::events, :events) WHERE revision IN (SELECT revision FROM added)
""").bindparams(bindparam("extractions", type_=JSONB), bindparam("events", type_=JSONB))


@dataclass(frozen=True)
class Extracted:
    """The events that one model found in one revision."""

    announcement: Announcement
    model_version: str
    events: Sequence[Event]


async def add(connection: AsyncConnection, findings: Sequence[Extracted]) -> None:
    """What a model found in a revision the first time stands."""
    if findings:
        rows = [_row(found, ordinal, event) for found in findings for ordinal, event in enumerate(found.events)]
        await connection.execute(_INSERT, {"extractions": [_key(found) for found in findings], "events": rows})


async def load(connection: AsyncConnection, readings: Sequence[tuple[Announcement, str]]) -> list[Extracted]:
    """What is stored for each announcement and model version."""
    found = defaultdict(list)
    if revisions := [announcement.revision for announcement, _ in readings]:
        query = select(events).where(among(events.c.revision, revisions))
        for row in await connection.execute(query.order_by(events.c.ordinal)):
            found[row.revision, row.model_version].append(from_row(row))
    return [Extracted(about, version, found[about.revision, version]) for about, version in readings]


def from_row(row: Row[Any]) -> Event:
    return Event(
        type=row.type,
        master=row.is_master,
        confidence=row.confidence,
        evidence=Span(row.evidence_field, row.evidence_start, row.evidence_end),
        arguments={role: Argument.from_json(argument) for role, argument in row.arguments.items()},
        security_kind=row.security_kind and SecurityKind(row.security_kind),
    )


def event_id(found: Extracted, ordinal: int) -> UUID:
    return digest(*_key(found).values(), ordinal)


def _key(found: Extracted) -> dict[str, Any]:
    return {"revision": str(found.announcement.revision), "model_version": found.model_version}


def _row(found: Extracted, ordinal: int, event: Event) -> dict[str, Any]:
    return {
        **_key(found),
        "event_id": str(event_id(found, ordinal)),
        "ordinal": ordinal,
        "type": event.type,
        "is_master": event.master,
        "confidence": event.confidence,
        "evidence": found.announcement.document.quote(event.evidence),
        "evidence_field": event.evidence.field,
        "evidence_start": event.evidence.start,
        "evidence_end": event.evidence.end,
        **{role: event.value(role) for role in event.arguments if role in ROLE_TYPES},
        "interest_period": _date_range(event.value("interest_period")),
        "security_kind": event.security_kind,
        "arguments": event.to_json()["arguments"],
    }


def _date_range(period: str | None) -> str | None:
    first, _, last = (period or "").partition("/")
    return f"[{first},{last}]" if first and first <= last else None
