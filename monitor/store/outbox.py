"""Alerts are written with the events that cause them, and stay owed until a receiver has acknowledged them."""

from collections.abc import Callable, Sequence
from datetime import timedelta

from sqlalchemy import bindparam, delete, exists, func, or_, select, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncConnection

from monitor.alerts.chains import Alert
from monitor.alerts.delivery import Delivery, Outcome, Result
from monitor.alerts.payload import cloud_event
from monitor.announcements.announcement import storable
from monitor.book.entries import value
from monitor.store.tables import alerts, deliveries

PRUNE_ROWS = 5000
IS_OWED = deliveries.c.sent_at.is_(None) & deliveries.c.parked_at.is_(None)


async def add(connection: AsyncConnection, owed: Sequence[Alert], destination: Callable[[str, str], str]) -> None:
    """`destination` gives the topic or endpoint for a receiver and a type of event."""
    if owed:
        await connection.execute(insert(alerts), [_alert_row(alert) for alert in owed])
        routes = [
            {"alert_id": alert.id, "receiver": name, "destination": destination(name, alert.event["type"])}
            for alert in owed
            for name in alert.chain.receivers
        ]
        await connection.execute(insert(deliveries), routes)


def _alert_row(alert: Alert) -> dict[str, object]:
    return {
        "alert_id": alert.id,
        "first_alert_id": alert.chain.first_alert_id,
        "revision": alert.origin.revision,
        "kind": alert.kind,
        "event_type": alert.event["type"],
        "key": alert.chain.key,
        "security_code": value(alert.event, "security_code"),
        "exchange": alert.event.get("exchange"),
        "payload": cloud_event(alert),
    }


async def owed_destinations(connection: AsyncConnection, receiver: str) -> Sequence[str]:
    query = select(deliveries.c.destination).distinct().where(deliveries.c.receiver == receiver, IS_OWED)
    return (await connection.scalars(query)).all()


async def unsent(connection: AsyncConnection, receiver: str, destination: str, limit: int) -> list[Delivery]:
    """The oldest deliveries owed to one destination.

    There is no cursor, because sequence numbers don't commit in order.
    """
    query = (
        select(alerts.c.alert_id, deliveries.c.destination, alerts.c.key, alerts.c.payload)
        .join_from(deliveries, alerts)
        .where(deliveries.c.receiver == receiver, deliveries.c.destination == destination, IS_OWED)
        .order_by(deliveries.c.sequence)
        .limit(limit)
    )
    return [Delivery(*row) for row in await connection.execute(query)]


async def record(connection: AsyncConnection, receiver: str, outcomes: Sequence[Outcome]) -> None:
    change = update(deliveries).where(deliveries.c.receiver == receiver, deliveries.c.alert_id == bindparam("alert"))
    failure = change.values(failures=deliveries.c.failures + 1)
    statements = {
        Result.SENT: change.values(sent_at=func.clock_timestamp()),
        Result.RETRY: failure,
        Result.REFUSED: failure.values(parked_at=func.clock_timestamp()),
    }
    for result, statement in statements.items():
        rows = [
            {"alert": outcome.delivery.alert_id, "error": outcome.error and storable(outcome.error)}
            for outcome in outcomes
            if outcome.result is result
        ]
        if rows:
            await connection.execute(statement, rows)


async def prune(connection: AsyncConnection, retention: timedelta) -> int:
    """Deletes some alerts that every receiver has had for longer than `retention`. Their chains remain."""
    cutoff = func.now() - retention
    still_wanted = exists().where(
        deliveries.c.alert_id == alerts.c.alert_id, or_(deliveries.c.sent_at.is_(None), deliveries.c.sent_at > cutoff)
    )
    old = select(alerts.c.alert_id).where(alerts.c.created_at < cutoff, ~still_wanted).limit(PRUNE_ROWS)
    return (await connection.execute(delete(alerts).where(alerts.c.alert_id.in_(old.correlate(None))))).rowcount
