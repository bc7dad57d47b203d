"""Announcements as rows, one for each revision, and back."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Any
from uuid import UUID

from sqlalchemy import ColumnElement, bindparam, func, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from model import BEIJING
from monitor.announcements.announcement import Announcement
from monitor.announcements.revisions import Position, Revision, start_of
from monitor.store.tables import IS_FROM_A_FEED, among, announcements

Revisions = dict[UUID, Revision]
"""Of one announcement, by their keys."""

_AS_THEY_CAME = announcements.c[*Position._fields, "revision"]


@dataclass(frozen=True)
class Selection:
    """Current revisions published from one Beijing day to another, whose events are not yet `model_version`'s."""

    model_version: str
    first_day: date | None = None
    last_day: date | None = None

    @property
    def conditions(self) -> list[ColumnElement[bool]]:
        published = func.coalesce(announcements.c.published, announcements.c.kafka_timestamp)
        conditions = [announcements.c.is_current, IS_FROM_A_FEED, announcements.c.model_version != self.model_version]
        if self.first_day:
            conditions.append(published >= datetime.combine(self.first_day, time.min, BEIJING))
        if self.last_day:
            conditions.append(published <= datetime.combine(self.last_day, time.max, BEIJING))
        return conditions


async def select_keys(
    connection: AsyncConnection, selection: Selection, at_once: int, take: Callable[[Sequence[UUID]], None]
) -> int:
    """The oldest first, so that alerts come in the order of the announcements. Returns how many there are."""
    query, count = select(announcements.c.revision).where(*selection.conditions).order_by(*_AS_THEY_CAME), 0
    async with connection.stream_scalars(query) as keys:
        async for some in keys.partitions(at_once):
            take(some)
            count += len(some)
    return count


async def identities_after(connection: AsyncConnection, last: UUID | None, count: int) -> Sequence[UUID]:
    query = select(announcements.c.identity).distinct().order_by(announcements.c.identity).limit(count)
    return (await connection.scalars(query if last is None else query.where(announcements.c.identity > last))).all()


async def load_texts(connection: AsyncConnection, keys: Collection[UUID]) -> list[Announcement]:
    if not keys:
        return []
    query = select(announcements).where(among(announcements.c.revision, keys))
    return [_announcement(row) for row in await connection.execute(query.order_by(*_AS_THEY_CAME))]


def _announcement(row: Any) -> Announcement:
    own = {
        name: getattr(row, name)
        for name in ("source", "title", "body", "security_code", "exchange", "short_name", "url", "extra")
    }
    announcement = Announcement(id=row.announcement_id, published=published_of(row), **own)
    vars(announcement).update(identity=row.identity, revision=row.revision)  # The stored keys stand.
    return announcement


def published_of(row: Any) -> date | None:
    published: datetime | None = row.published and row.published.astimezone(BEIJING)
    return published.date() if published and row.published_is_date else published


async def load(connection: AsyncConnection, identities: Collection[UUID]) -> dict[UUID, Revisions]:
    """By identity. An announcement that is not stored has none."""
    own = ("has_body", "security_code", "named_as", "model_version", "is_current", "is_muted")
    columns = announcements.c["identity", "revision", "published", "published_is_date", *own, *Position._fields]
    text_hash = func.md5(announcements.c.title + announcements.c.body).label("text_hash")
    found: dict[UUID, Revisions] = defaultdict(dict)
    for row in await connection.execute(select(*columns, text_hash).where(among(announcements.c.identity, identities))):
        found[row.identity][row.revision] = Revision(
            key=row.revision,
            published=published_of(row),
            first_seen=Position(row.kafka_timestamp, row.kafka_partition, row.kafka_offset),
            **{name: getattr(row, name) for name in (*own, "text_hash")},
        )
    return found


async def save(
    connection: AsyncConnection, changed: Collection[Revision], new: Mapping[UUID, tuple[Announcement, str]]
) -> None:
    """`new` has the text and the topic of those of `changed` that have no row yet."""
    if rows := [{"target": one.key, **_state(one)} for one in changed if one.key not in new]:
        await connection.execute(update(announcements).where(announcements.c.revision == bindparam("target")), rows)
    if rows := [_row(*new[one.key]) | _state(one) for one in changed if one.key in new]:
        await connection.execute(insert(announcements), rows)


def _state(revision: Revision) -> dict[str, Any]:
    flags = {name: getattr(revision, name) for name in ("is_current", "is_muted", "model_version", "named_as")}
    return flags | revision.first_seen._asdict()


def _row(announcement: Announcement, topic: str) -> dict[str, Any]:
    own = "revision identity source title body has_body security_code exchange short_name url extra"
    published = announcement.published
    return {
        **{name: getattr(announcement, name) for name in own.split()},
        "announcement_id": announcement.id,
        "published": start_of(published) if published else None,
        "published_is_date": published is not None and not isinstance(published, datetime),
        "kafka_topic": topic,
    }
