"""Announcements to read: their events, and as much of their text as is asked for."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple
from uuid import UUID

from sqlalchemy import Row, text
from sqlalchemy.ext.asyncio import AsyncConnection

from model import Security


class Stretch(NamedTuple):
    """Some characters of a body."""

    revision: UUID
    start: int
    end: int


_IN_THE_BOOK = """
    SELECT revision, announced_at FROM book_entries
    WHERE security_code = :code AND exchange IS NOT DISTINCT FROM CAST(:exchange AS text)
"""
_FILED_UNDER_IT = """
    SELECT revision, coalesce(published, kafka_timestamp) FROM announcements
    WHERE security_code = ANY (CAST(:codes AS text[])) AND is_current
      AND (exchange IS NULL OR exchange = CAST(:exchange AS text) OR security_code <> :code)
"""
# Unlike length, octet_length does not unpack the body.
_HEADS = text("""
    SELECT revision, source, announcement_id, title, url, security_code, exchange, short_name, is_current, stored_at,
           model_version, coalesce(published, kafka_timestamp) AS announced_at, octet_length(body) AS body_bytes
    FROM announcements WHERE revision = ANY (CAST(:revisions AS uuid[]))
""")
_EVENTS = """
    SELECT e.event_id, e.revision, e.type, e.confidence, e.evidence, e.evidence_field, e.evidence_start, e.evidence_end,
           e.arguments, coalesce(e.short_name, e.security_name, e.company) AS name,
           coalesce(b.security_code, e.security_code) AS security_code, b.exchange, b.is_overruled,
           b.entry_id IS NOT NULL AS is_in_force, f.is_disputed, f.effective_date AS fact_date,
           d.decision_id, d.action, d.decided_by
    FROM events e
    JOIN announcements a USING (revision, model_version)
    LEFT JOIN book_entries b ON b.entry_id = e.event_id
    LEFT JOIN facts f ON f.fact_id = b.fact_id
    LEFT JOIN decisions d ON d.decision_id = f.decision_id
"""
_EVENTS_IN = text(f"{_EVENTS} WHERE e.revision = ANY (CAST(:revisions AS uuid[])) ORDER BY e.ordinal")
_EVENT = text(f"{_EVENTS} WHERE e.event_id = :event_id")
_TEXTS = text("""
    SELECT substr(body, start + 1, stop - start)
    FROM unnest(CAST(:revisions AS uuid[]), CAST(:starts AS integer[]), CAST(:ends AS integer[]))
        WITH ORDINALITY AS wanted (revision, start, stop, place)
    LEFT JOIN announcements USING (revision) ORDER BY place
""")


async def of_security(
    connection: AsyncConnection, security: Security, filed_under: Collection[str], limit: int, offset: int
) -> Sequence[UUID]:
    """The latest first: those in its book, and all others that a feed filed under one of the codes `filed_under`."""
    query = text(f"""
        SELECT revision FROM ({_IN_THE_BOOK} UNION ALL {_FILED_UNDER_IT}) found
        GROUP BY revision ORDER BY max(announced_at) DESC, revision LIMIT :limit OFFSET :offset
    """)
    parameters = security._asdict() | {"codes": list(filed_under), "limit": limit, "offset": offset}
    return (await connection.scalars(query, parameters)).all()


async def heads(connection: AsyncConnection, revisions: Sequence[UUID]) -> list[Row[Any]]:
    """All but their bodies, in the order given."""
    found = {row.revision: row for row in await connection.execute(_HEADS, {"revisions": list(revisions)})}
    return [found[revision] for revision in revisions if revision in found]


async def events_in(connection: AsyncConnection, revisions: Collection[UUID]) -> Sequence[Row[Any]]:
    """As the model in force read them, with what the book made of each."""
    return (await connection.execute(_EVENTS_IN, {"revisions": list(revisions)})).all()


async def event(connection: AsyncConnection, event_id: UUID) -> Row[Any] | None:
    return (await connection.execute(_EVENT, {"event_id": event_id})).first()


async def texts(connection: AsyncConnection, stretches: Sequence[Stretch]) -> list[str]:
    revisions, starts, ends = ([stretch[column] for stretch in stretches] for column in range(3))
    found = await connection.scalars(_TEXTS, {"revisions": revisions, "starts": starts, "ends": ends})
    return [one or "" for one in found]
