"""Alerts are written with the events that cause them, and stay owed until a receiver has acknowledged them."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import timedelta
from typing import NamedTuple
from uuid import UUID

from sqlalchemy import Interval, bindparam, cast, delete, exists, func, or_, select, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncConnection

from monitor.alerts.chains import Alert, Chain, reconcile
from monitor.alerts.payload import cloud_event, message_key
from monitor.alerts.receiver import Delivery, Outcome, Verdict
from monitor.alerts.rules import Rules
from monitor.announcement import storable
from monitor.store.events import Findings
from monitor.store.tables import alert_chains, alerts, among, deliveries

PRUNE_ROWS = 5000


class Arrears(NamedTuple):
    unsent: int
    parked: int
    oldest_unsent: timedelta | None


async def announce(connection: AsyncConnection, findings: Sequence[Findings], rules: Rules) -> int:
    """Writes the alerts owed now that each of `findings`, in turn, is current. Their identities must be locked."""
    if not findings:
        return 0
    chains: dict[UUID, list[Chain]] = defaultdict(list)
    identities = {found.announcement.identity for found in findings}
    query = select(alert_chains).where(among(alert_chains.c.identity, identities))
    for row in await connection.execute(query.order_by(alert_chains.c.first_alert_id)):
        chains[row.identity].append(Chain(row.alert_ids, row.event, row.is_retracted))

    owed = [
        (found, alert)
        for found in findings
        for alert in reconcile(chains[found.announcement.identity], found.announcement, found.events, rules)
    ]
    if owed:
        await _save_chains(connection, owed)
        await connection.execute(insert(alerts), [_alert_row(found, alert) for found, alert in owed])
        routes = [
            {"alert_id": alert.id, **route._asdict()}
            for _, alert in owed
            for route in rules.routes(alert.event["type"])
        ]
        await connection.execute(insert(deliveries), routes)
    return len(owed)


async def _save_chains(connection: AsyncConnection, owed: Sequence[tuple[Findings, Alert]]) -> None:
    rows = {
        alert.chain.first_alert_id: {
            "first_alert_id": alert.chain.first_alert_id,
            "identity": found.announcement.identity,
            "alert_ids": alert.chain.alert_ids,
            "event": alert.chain.event,
            "is_retracted": alert.chain.is_retracted,
        }
        for found, alert in owed
    }
    statement = insert(alert_chains)
    changes = {name: statement.excluded[name] for name in ("alert_ids", "event", "is_retracted")}
    await connection.execute(statement.on_conflict_do_update(alert_chains.primary_key, set_=changes), [*rows.values()])


def _alert_row(found: Findings, alert: Alert) -> dict[str, object]:
    return {
        "alert_id": alert.id,
        "first_alert_id": alert.chain.first_alert_id,
        "revision": found.announcement.revision,
        "kind": alert.kind,
        "event_type": alert.event["type"],
        "key": message_key(alert.event, found.announcement),
        "payload": cloud_event(alert, found.announcement, found.model_version),
    }


async def unsent(connection: AsyncConnection, receiver: str, resting: Collection[str], limit: int) -> list[Delivery]:
    """The oldest deliveries owed to `receiver`, but for those to a `resting` destination.

    There is no cursor, because sequence numbers don't commit in order.
    """
    query = (
        select(alerts.c.alert_id, deliveries.c.destination, alerts.c.key, alerts.c.payload)
        .join_from(deliveries, alerts)
        .where(deliveries.c.receiver == receiver, deliveries.c.destination.not_in(resting))
        .where(deliveries.c.sent_at.is_(None), deliveries.c.parked_at.is_(None))
        .order_by(deliveries.c.sequence)
        .limit(limit)
    )
    return [Delivery(*row) for row in await connection.execute(query)]


async def record(connection: AsyncConnection, receiver: str, outcomes: Sequence[Outcome]) -> None:
    change = update(deliveries).where(deliveries.c.receiver == receiver, deliveries.c.alert_id == bindparam("alert"))
    failure = change.values(failures=deliveries.c.failures + 1)
    statements = {
        Verdict.SENT: change.values(sent_at=func.clock_timestamp()),
        Verdict.RETRY: failure,
        Verdict.REFUSED: failure.values(parked_at=func.clock_timestamp()),
    }
    for verdict, statement in statements.items():
        rows = [
            {"alert": outcome.delivery.alert_id, "error": outcome.error and storable(outcome.error)}
            for outcome in outcomes
            if outcome.verdict is verdict
        ]
        if rows:
            await connection.execute(statement, rows)


async def arrears(connection: AsyncConnection) -> Arrears:
    owed = deliveries.c.parked_at.is_(None)
    oldest = cast(func.now() - func.min(alerts.c.created_at).filter(owed), Interval)
    query = select(func.count().filter(owed), func.count().filter(~owed), oldest)
    rows = await connection.execute(query.join_from(deliveries, alerts).where(deliveries.c.sent_at.is_(None)))
    return Arrears(*rows.one())


async def prune(connection: AsyncConnection, retention: timedelta) -> int:
    """Deletes some alerts that every receiver has had for longer than `retention`. Their chains remain."""
    cutoff = func.now() - retention
    still_wanted = exists().where(
        deliveries.c.alert_id == alerts.c.alert_id, or_(deliveries.c.sent_at.is_(None), deliveries.c.sent_at > cutoff)
    )
    old = select(alerts.c.alert_id).where(alerts.c.created_at < cutoff, ~still_wanted).limit(PRUNE_ROWS)
    return (await connection.execute(delete(alerts).where(alerts.c.alert_id.in_(old.correlate(None))))).rowcount
