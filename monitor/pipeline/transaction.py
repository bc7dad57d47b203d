"""The one transaction: announcements, their events, the alerts owed, and dead letters. Repeating it changes nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, time
from typing import Any, NamedTuple
from uuid import UUID

from sqlalchemy import bindparam, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from model import BEIJING, Event
from monitor.alerts.chains import Suppression
from monitor.alerts.rules import Rules
from monitor.announcements.announcement import Announcement
from monitor.announcements.job import Job
from monitor.announcements.message import Message
from monitor.errors import MonitorError
from monitor.store import archive, attempts, dead_letters, events, links, outbox
from monitor.store.events import Extracted
from monitor.store.locks import lock
from monitor.store.tables import among, announcements


class Rank(NamedTuple):
    """Of an announcement's revisions the highest is current, in whatever order they were stored."""

    has_body: bool
    kafka_timestamp: datetime
    kafka_partition: int
    kafka_offset: int


@dataclass(eq=False)
class _Revision:
    identity: UUID
    rank: Rank
    model_version: str
    is_current: bool = False
    is_muted: bool = False
    """It came with alerts off, and no live message has stood for it since."""
    first_job: Job | None = None
    """Set if the revision is new in this batch."""
    changed: bool = False


class _Promotion(NamedTuple):
    revision: UUID
    is_muted: bool


class Stored(NamedTuple):
    added: list[Job]
    """The jobs that added a row. The others were copies of what was stored."""
    suppressions: list[Suppression]


async def store_batch(connection: AsyncConnection, jobs: Sequence[Job], model_version: str, rules: Rules) -> Stored:
    arrivals = [(job, job.announcement) for job in jobs if job.announcement and not job.rejection]
    stored = await _store_announcements(connection, arrivals, model_version, rules) if arrivals else Stored([], [])
    stored.added.extend(await dead_letters.add(connection, jobs))
    await attempts.forget(connection, [job.message.fingerprint for job in jobs])
    return stored


async def _store_announcements(
    connection: AsyncConnection, arrivals: Sequence[tuple[Job, Announcement]], model_version: str, rules: Rules
) -> Stored:
    identities = {announcement.identity for _, announcement in arrivals}
    await lock(connection, identities)
    revisions = await _load_revisions(connection, identities)
    promotions = _rank_arrivals(revisions, arrivals, model_version)

    # Demotions come first, because the index allows one current revision at any moment.
    changes = [
        {"target": key, "is_current": revision.is_current, "is_muted": revision.is_muted, **revision.rank._asdict()}
        for key, revision in sorted(revisions.items(), key=lambda item: item[1].is_current)
        if revision.changed and not revision.first_job
    ]
    if changes:
        await connection.execute(update(announcements).where(announcements.c.revision == bindparam("target")), changes)

    new = [(job, announcement) for job, announcement in arrivals if revisions[announcement.revision].first_job is job]
    if new:
        rows = [_row(announcement, job.message, revisions[announcement.revision]) for job, announcement in new]
        await connection.execute(insert(announcements), rows)
    found = {announcement.revision: Extracted(announcement, model_version, _events(job)) for job, announcement in new}
    await events.add(connection, list(found.values()))

    if returned := [key for key, _ in promotions if key not in found]:
        readings = [(one, revisions[one.revision].model_version) for one in await archive.load(connection, returned)]
        found |= {one.announcement.revision: one for one in await events.load(connection, readings)}
    turns = [links.turn_of(found[key], rules, is_muted=is_muted) for key, is_muted in promotions]
    return Stored([job for job, _ in new], (await outbox.announce(connection, turns, rules)).suppressions)


async def _load_revisions(connection: AsyncConnection, identities: set[UUID]) -> dict[UUID, _Revision]:
    columns = announcements.c["revision", "identity", "model_version", "is_current", "is_muted", *Rank._fields]
    rows = await connection.execute(select(*columns).where(among(announcements.c.identity, identities)))
    return {
        key: _Revision(identity, Rank(*rank), version, current, muted)
        for key, identity, version, current, muted, *rank in rows
    }


def _rank_arrivals(
    revisions: dict[UUID, _Revision], arrivals: Sequence[tuple[Job, Announcement]], model_version: str
) -> list[_Promotion]:
    """Updates `revisions`, and returns each whose alerts are due, in order."""
    leaders = {revision.identity: key for key, revision in revisions.items() if revision.is_current}
    promotions = []
    for job, announcement in arrivals:
        message, key = job.message, announcement.revision
        rank = Rank(announcement.has_body, message.timestamp, message.partition, message.offset)
        revision = revisions.get(key)
        if revision is None:
            revision = _Revision(announcement.identity, rank, model_version, is_muted=message.is_muted, first_job=job)
            revisions[key] = revision
        elif rank <= revision.rank and not revision.is_muted:
            continue
        revision.rank, revision.changed = max(rank, revision.rank), True
        leader_key = leaders.setdefault(announcement.identity, key)
        leader = revisions[leader_key]
        if not leader.is_current or rank > leader.rank:
            leader.is_current, leader.changed = False, True
            revision.is_current, revision.is_muted = True, message.is_muted
            leaders[announcement.identity] = key
            promotions.append(_Promotion(key, message.is_muted))
        elif not message.is_muted:
            # A backfill may have brought this text, or a fuller one, first. It must not silence the live message.
            if leader.is_muted:
                promotions.append(_Promotion(leader_key, is_muted=False))
                leader.changed = True
            leader.is_muted = revision.is_muted = False
    return promotions


def _events(job: Job) -> Sequence[Event]:
    if job.extraction is None:
        raise MonitorError(f"the announcement at {job.message.place} was deleted while being repeated; start again")
    return job.extraction.events


def _row(announcement: Announcement, message: Message, revision: _Revision) -> dict[str, Any]:
    published = announcement.published
    is_date = published is not None and not isinstance(published, datetime)
    return {
        "revision": announcement.revision,
        "identity": announcement.identity,
        "source": announcement.source,
        "announcement_id": announcement.id,
        "title": announcement.title,
        "body": announcement.body,
        "published": datetime.combine(published, time(), BEIJING) if published and is_date else published,
        "published_is_date": is_date,
        "security_code": announcement.security_code,
        "short_name": announcement.short_name,
        "url": announcement.url,
        "extra": announcement.extra,
        "is_current": revision.is_current,
        "is_muted": revision.is_muted,
        "model_version": revision.model_version,
        "kafka_topic": message.topic,
        **revision.rank._asdict(),
    }
