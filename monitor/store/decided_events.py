"""People's decisions, with the events that they were made on and the events that they state."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple
from uuid import UUID

from sqlalchemy import Row, select
from sqlalchemy.ext.asyncio import AsyncConnection

from model import Event
from monitor.book.rulings import DECIDED, Rank
from monitor.review.decision import SOURCES
from monitor.store.events import from_row
from monitor.store.tables import among, book_entries, decisions, events

_IS_OF_ONE_EVENT = book_entries.c.reading.contains({"ruling": {"takes_copies": False}})


class Stored(NamedTuple):
    event: Event
    revision: UUID


@dataclass
class DecidedEvents:
    standing: list[Row[Any]]
    """A person's decisions that are not undone, oldest first."""
    of_one_event: set[UUID] = field(default_factory=set)
    """The revisions of the rejections with --only-this-event."""
    by_revision: dict[UUID, Row[Any]] = field(default_factory=dict)
    """Those decisions, and any earlier ones whose events they were made on."""
    events: dict[UUID, Stored] = field(default_factory=dict)
    """By id. One whose announcement was deleted is missing."""
    stated: dict[UUID, Event] = field(default_factory=dict)
    """By the decision's revision."""


async def load(connection: AsyncConnection) -> DecidedEvents:
    in_force = decisions.c.authority == SOURCES[Rank.PERSON], decisions.c.undone_at.is_(None)
    rows = (await connection.execute(select(decisions).where(*in_force).order_by(decisions.c.decision_id))).all()
    found = DecidedEvents(list(rows))
    own = among(book_entries.c.revision, (row.revision for row in rows))
    found.of_one_event = set(await connection.scalars(select(book_entries.c.revision).where(own, _IS_OF_ONE_EVENT)))
    while rows:
        found.by_revision |= {row.revision: row for row in rows}
        meant = among(events.c.event_id, (event_id for row in rows for event_id in row.event_ids))
        for one in await connection.execute(select(events).where(meant | among(events.c.revision, found.by_revision))):
            found.events[one.event_id] = Stored(from_row(one), one.revision)
            if one.model_version == DECIDED:
                found.stated[one.revision] = found.events[one.event_id].event
        earlier = among(decisions.c.revision, found.stated.keys() - found.by_revision.keys())
        rows = (await connection.execute(select(decisions).where(earlier))).all()
    return found
