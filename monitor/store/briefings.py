"""The briefings that were written, and how far each has got with each receiver."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple
from uuid import UUID

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import JSON, distinct_on, insert
from sqlalchemy.ext.asyncio import AsyncConnection

from monitor.announcements.announcement import storable
from monitor.store.tables import Timestamp, metadata

LEAST_RETENTION = timedelta(2)
"""A row is all that keeps its briefing from being written again."""

briefings = sa.Table(
    "briefings",
    metadata,
    sa.Column("briefing_id", sa.Uuid, primary_key=True),
    sa.Column("receiver", sa.Text, primary_key=True),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("due_at", Timestamp, nullable=False),
    sa.Column("expires_at", Timestamp, nullable=False),
    sa.Column("messages", JSON, nullable=False),
    sa.Column("messages_done", sa.Integer, nullable=False, server_default="0"),
    sa.Column("done_at", Timestamp),
    sa.Column("error", sa.Text),
    sa.Column("refusal", sa.Text),
    sa.Index("ix_briefings_owed", "receiver", "expires_at", postgresql_where=sa.text("done_at IS NULL")),
)
_IS_OWED = briefings.c.done_at.is_(None) & (briefings.c.expires_at > sa.func.now())


class Part(NamedTuple):
    """One message of a briefing: a text for a chat, or else the CloudEvent."""

    briefing_id: UUID
    name: str
    number: int
    is_last: bool
    message: Any


class Progress(NamedTuple):
    receiver: str
    name: str
    due_at: datetime
    is_owed: bool
    is_done: bool
    error: str | None

    @property
    def has_failed(self) -> bool:
        return bool(self.error) or not (self.is_done or self.is_owed)


async def add(
    connection: AsyncConnection,
    briefing_id: UUID,
    name: str,
    due_at: datetime,
    lifetime: timedelta,
    messages: Mapping[str, Sequence[Any]],
) -> None:
    """`messages` are by receiver. It does nothing if another daemon was first."""
    shared = {"briefing_id": briefing_id, "name": name, "due_at": due_at, "expires_at": sa.func.now() + lifetime}
    rows = [shared | {"receiver": receiver, "messages": messages[receiver]} for receiver in sorted(messages)]
    await connection.execute(insert(briefings).values(rows).on_conflict_do_nothing())


async def supersede(connection: AsyncConnection, name: str, due_at: datetime) -> None:
    """Gives up the earlier ones, so that a receiver that comes back gets no pile."""
    earlier = briefings.c.name == name, briefings.c.due_at < due_at
    await connection.execute(sa.update(briefings).where(*earlier, _IS_OWED).values(expires_at=sa.func.now()))


async def next_part(connection: AsyncConnection, receiver: str) -> Part | None:
    query = sa.select(*briefings.c["briefing_id", "name", "messages_done", "messages"])
    # One that has begun is finished first, and one that fails lets the others pass.
    order = briefings.c.error.is_not(None), briefings.c.messages_done == 0, briefings.c.due_at, briefings.c.name
    rows = await connection.execute(query.where(briefings.c.receiver == receiver, _IS_OWED).order_by(*order).limit(1))
    if (row := rows.first()) is None:
        return None
    done = row.messages_done
    return Part(row.briefing_id, row.name, done, done + 1 == len(row.messages), row.messages[done])


async def record(connection: AsyncConnection, receiver: str, part: Part, *, is_done: bool, error: str | None) -> None:
    """A part is done once it is taken, or refused for good. The next success clears an `error`, but no `refusal`."""
    cause = storable(error) if error else None
    changes: dict[str, Any] = {"error": cause}
    if is_done:
        changes = {"messages_done": part.number + 1, "error": None, "refusal": cause or briefings.c.refusal}
        changes["done_at"] = sa.func.now() if part.is_last else None
    this = briefings.c.briefing_id == part.briefing_id, briefings.c.messages_done == part.number
    await connection.execute(sa.update(briefings).where(briefings.c.receiver == receiver, *this).values(changes))


async def progress(connection: AsyncConnection, briefing_id: UUID | None = None) -> list[Progress]:
    """Of one briefing, or of the latest of each name, for each receiver."""
    columns = briefings.c
    error = sa.func.coalesce(columns.error, columns.refusal)
    query = sa.select(*columns["receiver", "name", "due_at"], _IS_OWED, columns.done_at.is_not(None), error)
    each = columns["name", "receiver"]
    query = query.ext(distinct_on(*each)).order_by(*each, columns.due_at.desc())
    rows = await connection.execute(query.where(columns.briefing_id == briefing_id) if briefing_id else query)
    return [Progress._make(row) for row in rows]


async def give_up(connection: AsyncConnection, briefing_id: UUID) -> None:
    await connection.execute(
        sa.update(briefings).where(briefings.c.briefing_id == briefing_id, _IS_OWED).values(expires_at=sa.func.now())
    )


async def prune(connection: AsyncConnection, retention: timedelta) -> None:
    cutoff = sa.func.now() - max(retention, LEAST_RETENTION)
    await connection.execute(sa.delete(briefings).where(briefings.c.expires_at < cutoff))
