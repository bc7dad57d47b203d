"""Stored announcements, read back for another model."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Any
from uuid import UUID

from sqlalchemy import ColumnElement, Row, func, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from model import BEIJING
from monitor.alerts.rules import Rules
from monitor.announcements.announcement import Announcement
from monitor.store import events, links, outbox
from monitor.store.events import Extracted
from monitor.store.locks import lock
from monitor.store.tables import among, announcements

PAGE_ROWS = 32


@dataclass(frozen=True)
class Selection:
    """Current revisions published from one Beijing day to another, whose events are not yet `model_version`'s."""

    model_version: str
    first_day: date | None = None
    last_day: date | None = None

    @property
    def conditions(self) -> list[ColumnElement[bool]]:
        published = func.coalesce(announcements.c.published, announcements.c.kafka_timestamp)
        conditions = [announcements.c.is_current, announcements.c.model_version != self.model_version]
        if self.first_day:
            conditions.append(published >= datetime.combine(self.first_day, time.min, BEIJING))
        if self.last_day:
            conditions.append(published <= datetime.combine(self.last_day, time.max, BEIJING))
        return conditions


async def list_revisions(connection: AsyncConnection, selection: Selection) -> Sequence[UUID]:
    """The oldest first, so that alerts come in the order of the announcements."""
    query = select(announcements.c.revision).where(*selection.conditions)
    return (await connection.scalars(query.order_by(announcements.c.kafka_timestamp))).all()


async def load(connection: AsyncConnection, revisions: Sequence[UUID]) -> list[Announcement]:
    query = select(announcements).where(among(announcements.c.revision, revisions))
    return [_announcement(row) for row in await connection.execute(query.order_by(announcements.c.kafka_timestamp))]


def _announcement(row: Row[Any]) -> Announcement:
    published = row.published and row.published.astimezone(BEIJING)
    return Announcement(
        id=row.announcement_id,
        published=published.date() if row.published_is_date else published,
        **{name: getattr(row, name) for name in ("source", "title", "body", "security_code", "short_name", "url")},
    )


async def adopt(connection: AsyncConnection, findings: Sequence[Extracted], rules: Rules | None) -> int:
    """Puts one model's findings in force beside the earlier ones. Returns the alerts owed: none without `rules`."""
    await lock(connection, [found.announcement.identity for found in findings])
    rows = await connection.execute(
        update(announcements)
        .where(among(announcements.c.revision, [found.announcement.revision for found in findings]))
        .values(model_version=findings[0].model_version)
        .returning(announcements.c.revision, announcements.c.is_current)
    )
    is_current = {row.revision: row.is_current for row in rows}
    await events.add(connection, [found for found in findings if found.announcement.revision in is_current])
    # A daemon may have stored a later revision while the model was reading this one.
    current = [found for found in findings if is_current.get(found.announcement.revision)]
    if rules is None:
        return 0
    # A model that has read a revision before is held to what it found then, since links name the stored events.
    stored = await events.load(connection, [(found.announcement, found.model_version) for found in current])
    return (await outbox.announce(connection, [links.turn_of(found, rules) for found in stored], rules)).alerts
