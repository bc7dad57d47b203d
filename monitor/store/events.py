"""Events as rows, and back."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any
from uuid import UUID

from sqlalchemy import Row, bindparam, select, text
from sqlalchemy.dialects.postgresql import JSONB
from sqlalchemy.ext.asyncio import AsyncConnection

from model import Argument, Event, SecurityKind, Span
from monitor.announcements.revisions import Extracted
from monitor.store.tables import ROLE_TYPES, among, events, extractions

# PostgreSQL reads the typed values from their text. Python has no type for an interval such as P5Y.
_INSERT = text("""
    WITH added AS (
        INSERT INTO extractions (revision, model_version)
        SELECT * FROM unnest(CAST(:revisions AS uuid[]), CAST(:versions AS text[]))
        ON CONFLICT DO NOTHING RETURNING revision
    )
    INSERT INTO events
    SELECT * FROM jsonb_populate_recordset(NULL::events, :events) WHERE revision IN (SELECT revision FROM added)
""").bindparams(bindparam("events", type_=JSONB))


async def add(connection: AsyncConnection, readings: Sequence[Extracted]) -> None:
    """What a model found in a revision the first time stands."""
    if readings:
        rows = [_row(found, ordinal, event) for found in readings for ordinal, event in enumerate(found.events)]
        revisions = [found.announcement.revision for found in readings]
        versions = [found.model_version for found in readings]
        await connection.execute(_INSERT, {"revisions": revisions, "versions": versions, "events": rows})


async def load(connection: AsyncConnection, versions: Mapping[UUID, str]) -> dict[UUID, Sequence[Event]]:
    """The events of each revision, by the model that `versions` names for it."""
    found: dict[UUID, list[Event]] = {revision: [] for revision in versions}
    if versions:
        query = select(events).where(among(events.c.revision, versions))
        for row in await connection.execute(query.order_by(events.c.ordinal)):
            if row.model_version == versions[row.revision]:
                found[row.revision].append(from_row(row))
    return {**found}


async def read_by(connection: AsyncConnection, model_version: str, revisions: Collection[UUID]) -> set[UUID]:
    """Those of `revisions` that this model has read before."""
    own = extractions.c.model_version == model_version, among(extractions.c.revision, revisions)
    return set(await connection.scalars(select(extractions.c.revision).where(*own)))


def from_row(row: Row[Any]) -> Event:
    return Event(
        type=row.type,
        master=row.is_master,
        confidence=row.confidence,
        evidence=Span(row.evidence_field, row.evidence_start, row.evidence_end),
        arguments={role: Argument.from_json(argument) for role, argument in row.arguments.items()},
        security_kind=row.security_kind and SecurityKind(row.security_kind),
    )


def _row(found: Extracted, ordinal: int, event: Event) -> dict[str, Any]:
    return {
        "revision": str(found.announcement.revision),
        "model_version": found.model_version,
        "event_id": str(found.event_id(ordinal)),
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
