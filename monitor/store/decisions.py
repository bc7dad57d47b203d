"""Decisions as rows. None is ever deleted: one that is undone says by whom."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import Any
from uuid import UUID

from sqlalchemy import Row, func, insert, select, text, update
from sqlalchemy.ext.asyncio import AsyncConnection

from monitor.book.entries import Entry
from monitor.review.decision import SOURCES, Decision
from monitor.store.tables import decisions

_NAME = text("""
    SELECT coalesce(
        (SELECT short_name FROM security_status WHERE security_code = current_code(:code) LIMIT 1),
        (SELECT short_name FROM announcements WHERE security_code = :code AND short_name IS NOT NULL
         ORDER BY coalesce(published, kafka_timestamp) + interval '0' DESC LIMIT 1),
        (SELECT upper(name) FROM security_names WHERE security_code = :code AND role = 'short_name'
         ORDER BY since DESC LIMIT 1)
    )
""")


async def server_time(connection: AsyncConnection) -> datetime:
    """So that no desk's clock decides which notices came later."""
    now: datetime = (await connection.execute(select(func.clock_timestamp()))).scalar_one()
    return now


async def next_id(connection: AsyncConnection) -> int:
    sequence = func.pg_get_serial_sequence("decisions", "decision_id")
    number: int = (await connection.execute(select(func.nextval(sequence)))).scalar_one()
    return number


async def known_name(connection: AsyncConnection, code: str) -> str | None:
    name: str | None = await connection.scalar(_NAME, {"code": code})
    return name


async def add(connection: AsyncConnection, decision: Decision, subject: Entry) -> None:
    """`subject` is the event that stands after it, or else the one that it rejects."""
    request, security = decision.request, subject.security
    row = {
        "decision_id": decision.id,
        "action": request.action,
        "authority": SOURCES[request.rank],
        "decided_by": request.who,
        "decided_at": decision.made_at,
        "reason": request.reason,
        "security_code": security.code if security else None,
        "exchange": security.exchange if security else None,
        "short_name": subject.value("short_name") or subject.value("security_name") or subject.value("company"),
        "type": subject.type,
        "effective_date": subject.day,
        "changes": {role: {"from": old, "to": new} for role, (old, new) in decision.changes.items()},
        "event_id": request.event_id,
        "event_ids": [one.id for one in decision.meant],
        "found_in": request.found_in,
        "revision": decision.announcement.revision,
        "stopped_through": request.stopped_through,
    }
    await connection.execute(insert(decisions), row)


async def extend(connection: AsyncConnection, decision_id: int, stopped_through: date) -> None:
    own = decisions.c.decision_id == decision_id
    await connection.execute(update(decisions).where(own).values(stopped_through=stopped_through))


async def lock(connection: AsyncConnection, decision_id: int) -> Row[Any] | None:
    query = select(decisions).where(decisions.c.decision_id == decision_id).with_for_update()
    return (await connection.execute(query)).first()


async def in_force(connection: AsyncConnection, numbers: range) -> Sequence[int]:
    is_wanted = decisions.c.decision_id.between(numbers[0], numbers[-1]) & decisions.c.undone_at.is_(None)
    return (await connection.scalars(select(decisions.c.decision_id).where(is_wanted))).all()


async def mark_undone(connection: AsyncConnection, decision_id: int, who: str, reason: str) -> datetime:
    change = update(decisions).where(decisions.c.decision_id == decision_id)
    undone = change.values(undone_at=func.clock_timestamp(), undone_by=who, undo_reason=reason)
    at: datetime = (await connection.execute(undone.returning(decisions.c.undone_at))).scalar_one()
    return at


async def history(
    connection: AsyncConnection, *, code: str | None = None, authority: str | None = None, limit: int | None = None
) -> Sequence[Row[Any]]:
    """The latest first, with those that were undone."""
    query = select(decisions).order_by(decisions.c.decision_id.desc()).limit(limit)
    if code:
        query = query.where(func.current_code(decisions.c.security_code) == func.current_code(code))
    if authority:
        query = query.where(decisions.c.authority == authority)
    return (await connection.execute(query)).all()


async def events_like(connection: AsyncConnection, first: UUID, last: UUID) -> Sequence[UUID]:
    """The events in force whose ids lie in a range. Failing those, the events that the alerts in it stand for."""
    bounds = {"first": first, "last": last}
    own = text("SELECT event_id FROM book_entries WHERE event_id BETWEEN :first AND :last LIMIT 2")
    alerted = text("""
        SELECT DISTINCT ON (first_alert_id) f.event_id
        FROM event_links JOIN book_entries b USING (event_id) JOIN facts f USING (fact_id)
        WHERE first_alert_id = ANY (ARRAY(
            SELECT first_alert_id FROM alerts WHERE alert_id BETWEEN :first AND :last
            UNION SELECT first_alert_id FROM alert_chains WHERE first_alert_id BETWEEN :first AND :last
        )) LIMIT 2
    """)
    return (await connection.scalars(own, bounds)).all() or (await connection.scalars(alerted, bounds)).all()
