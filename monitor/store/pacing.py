"""When each HTTP receiver may next be called, and what it is owed.

A daemon takes a turn by moving `next_at` past the end of its request, so it holds no lock or connection meanwhile.
Every daemon goes by the database's clock, and a restart forgets no rate limit or block.
"""

from collections.abc import Collection, Iterable
from datetime import datetime, timedelta
from typing import NamedTuple
from uuid import UUID

from sqlalchemy import ARRAY, ColumnElement, Interval, Text, all_, cast, delete, func, literal, select, text, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncConnection

from monitor.alerts.delivery import Delivery
from monitor.store.outbox import IS_OWED
from monitor.store.tables import alerts, among, deliveries, receiver_turns

_UNSENT = deliveries.c.sent_at.is_(None)
_DROP_OUTDATED = text("""
    DELETE FROM deliveries d USING alerts a JOIN alert_chains c USING (first_alert_id)
    WHERE a.alert_id = d.alert_id AND d.receiver = :receiver AND d.sent_at IS NULL AND d.parked_at IS NOT NULL
      AND EXISTS (
          SELECT unnest(c.alert_ids[array_position(c.alert_ids, a.alert_id) + 1:])
          EXCEPT
          SELECT alert_id FROM deliveries WHERE receiver = :receiver AND sent_at IS NULL AND parked_at IS NOT NULL
      )
""")


class Booking(NamedTuple):
    expires: datetime
    failures: int
    """Of the requests before it, in a row."""


class Standing(NamedTuple):
    unsent: int = 0
    parked: int = 0
    oldest_unsent_seconds: float = 0


def _after(seconds: float) -> ColumnElement[datetime]:
    return func.clock_timestamp() + timedelta(seconds=seconds)


async def seconds_until_next(connection: AsyncConnection, receiver: str) -> float:
    until = cast(receiver_turns.c.next_at - func.clock_timestamp(), Interval)
    left = await connection.scalar(select(until).where(receiver_turns.c.receiver == receiver))
    return max(left.total_seconds(), 0) if left else 0


async def owed(connection: AsyncConnection, receiver: str, passed: Collection[Delivery], limit: int) -> list[Delivery]:
    """The oldest, but for those about the security or the event of one that is to be `passed`."""
    keys = literal([delivery.key for delivery in passed], ARRAY(Text))
    chains = [UUID(delivery.payload["data"]["first_alert_id"]) for delivery in passed]
    query = (
        select(alerts.c.alert_id, deliveries.c.destination, alerts.c.key, alerts.c.payload)
        .join_from(deliveries, alerts)
        .where(deliveries.c.receiver == receiver, IS_OWED)
        .where(alerts.c.key != all_(keys), ~among(alerts.c.first_alert_id, chains))
    )
    return [Delivery(*row) for row in await connection.execute(query.order_by(deliveries.c.sequence).limit(limit))]


async def take(connection: AsyncConnection, receiver: str, seconds: float) -> Booking:
    statement = insert(receiver_turns).values(receiver=receiver, next_at=_after(seconds))
    upsert = statement.on_conflict_do_update(receiver_turns.primary_key, set_={"next_at": statement.excluded.next_at})
    rows = await connection.execute(upsert.returning(receiver_turns.c.next_at, receiver_turns.c.failures))
    return Booking(*rows.one())


async def end(connection: AsyncConnection, receiver: str, turn: Booking, pause: float, failures: int) -> None:
    """Does nothing if the turn ran out and another daemon has taken one since."""
    await connection.execute(
        update(receiver_turns)
        .where(receiver_turns.c.receiver == receiver, receiver_turns.c.next_at == turn.expires)
        .values(next_at=_after(pause), failures=failures)
    )


async def standings(connection: AsyncConnection, configured: Iterable[str]) -> dict[str, Standing]:
    """For the `configured` receivers, and then for any other that has not had all its alerts."""
    oldest = cast(func.now() - func.min(alerts.c.created_at).filter(IS_OWED), Interval)
    query = select(deliveries.c.receiver, func.count().filter(IS_OWED), func.count(deliveries.c.parked_at), oldest)
    query = query.join_from(deliveries, alerts).where(_UNSENT).group_by(deliveries.c.receiver)
    return dict.fromkeys(configured, Standing()) | {
        receiver: Standing(unsent, parked, age.total_seconds() if age else 0)
        for receiver, unsent, parked, age in await connection.execute(query.order_by(deliveries.c.receiver))
    }


async def first_error(connection: AsyncConnection, receiver: str) -> str | None:
    """Why the oldest delivery that was tried has not been made. Parked ones come last."""
    failed = select(deliveries.c.error).where(deliveries.c.receiver == receiver, _UNSENT, deliveries.c.failures > 0)
    oldest = failed.order_by(deliveries.c.parked_at.is_not(None), deliveries.c.sequence).limit(1)
    error: str | None = await connection.scalar(oldest)
    return error


async def drop_outdated(connection: AsyncConnection, receiver: str) -> int:
    """Gives up the parked alerts that have a correction which is not parked, and so would arrive first."""
    return (await connection.execute(_DROP_OUTDATED, {"receiver": receiver})).rowcount


async def unpark(connection: AsyncConnection, receiver: str) -> int:
    parked = deliveries.c.receiver == receiver, _UNSENT, deliveries.c.parked_at.is_not(None)
    return (await connection.execute(update(deliveries).where(*parked).values(parked_at=None))).rowcount


async def discard(connection: AsyncConnection, receiver: str, *, parked_only: bool) -> int:
    unwanted = delete(deliveries).where(deliveries.c.receiver == receiver, _UNSENT)
    return (await connection.execute(unwanted.where(~IS_OWED) if parked_only else unwanted)).rowcount
