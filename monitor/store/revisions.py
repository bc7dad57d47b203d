"""Announcements as rows, one for each revision, and back."""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Any
from uuid import UUID

from sqlalchemy import ColumnElement, bindparam, func, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from model import BEIJING
from monitor.announcements.announcement import Announcement
from monitor.announcements.revisions import Position, Revision, start_of
from monitor.store.tables import IS_FROM_A_FEED, among, among_given, announcements, insert_columns

Revisions = dict[UUID, Revision]
"""Of one announcement, by their keys."""

_AS_THEY_CAME = announcements.c[*Position._fields, "revision"]
_NEW = (
    *("revision", "identity", "source", "announcement_id", "title", "body", "has_body", "published"),
    *("published_is_date", "security_code", "exchange", "short_name", "url", "extra"),
    *("is_current", "is_muted", "model_version", "named_as", "kafka_topic", *Position._fields),
)
_OWN = ("has_body", "security_code", "named_as", "model_version", "is_current", "is_muted")
_OF_IDENTITIES = select(
    *announcements.c["identity", "revision", "published", "published_is_date", *_OWN, *Position._fields],
    func.md5(announcements.c.title + announcements.c.body).label("text_hash"),
).where(among_given(announcements.c.identity, "identities"))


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
    found: dict[UUID, Revisions] = defaultdict(dict)
    for row in await connection.execute(_OF_IDENTITIES, {"identities": list(identities)}):
        found[row.identity][row.revision] = Revision(
            key=row.revision,
            published=published_of(row),
            first_seen=Position(row.kafka_timestamp, row.kafka_partition, row.kafka_offset),
            **{name: getattr(row, name) for name in (*_OWN, "text_hash")},
        )
    return found


async def save(
    connection: AsyncConnection, changed: Collection[Revision], new: Mapping[UUID, tuple[Announcement, str]]
) -> None:
    """`new` has the text and the topic of those of `changed` that have no row yet."""
    if rows := [{"target": one.key, **_state(one)} for one in changed if one.key not in new]:
        await connection.execute(update(announcements).where(announcements.c.revision == bindparam("target")), rows)
    added = [_row(one, *text) for one in changed if (text := new.get(one.key))]
    await insert_columns(connection, announcements, _NEW, added)


def _state(revision: Revision) -> dict[str, Any]:
    flags = {name: getattr(revision, name) for name in ("is_current", "is_muted", "model_version", "named_as")}
    return flags | revision.first_seen._asdict()


def _row(revision: Revision, announcement: Announcement, topic: str) -> tuple[object, ...]:
    """In the order of `_NEW`."""
    published = announcement.published
    return (
        revision.key,
        announcement.identity,
        announcement.source,
        announcement.id,
        announcement.title,
        announcement.body,
        revision.has_body,
        start_of(published) if published else None,
        published is not None and not isinstance(published, datetime),
        announcement.security_code,
        announcement.exchange,
        announcement.short_name,
        announcement.url,
        json.dumps(announcement.extra, ensure_ascii=False) if announcement.extra else "{}",
        revision.is_current,
        revision.is_muted,
        revision.model_version,
        revision.named_as,
        topic,
        *revision.first_seen,
    )
