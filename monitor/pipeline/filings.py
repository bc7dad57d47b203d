"""Stores announcements and their events, and says what each announcement now amounts to."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple
from uuid import UUID

from sqlalchemy.ext.asyncio import AsyncConnection

from model import Event, Schema
from monitor.announcements.announcement import Announcement
from monitor.announcements.job import Job
from monitor.announcements.revisions import Extracted, Revision, receive
from monitor.book.notices import Filing, filing_of
from monitor.errors import MonitorError
from monitor.store import events, revisions
from monitor.store.locks import lock


class _State(NamedTuple):
    """An announcement's revisions as they stood after one message."""

    revisions: list[Revision]
    is_muted: bool
    is_new: bool = False


async def store_arrivals(
    connection: AsyncConnection, jobs: Sequence[Job], model_version: str, schema: Schema
) -> tuple[list[Job], list[Filing]]:
    """Returns the jobs that added a revision, and a filing for each message that changed anything, in order."""
    arrivals = [(job, job.announcement) for job in jobs if job.announcement]
    if not arrivals:
        return [], []
    identities = {announcement.identity for _, announcement in arrivals}
    await lock(connection, identities)
    known = await revisions.load(connection, identities)

    added: dict[UUID, tuple[Job, Announcement]] = {}
    changed: dict[UUID, Revision] = {}
    states = []
    may_change_again = len(identities) < len(arrivals)
    for job, announcement in arrivals:
        own = known[announcement.identity]
        is_new = not own
        if is_new or announcement.revision not in own:
            added[announcement.revision] = job, announcement
        if receive(own, Revision.of(announcement, job.message, model_version)):
            now = [one.copy() for one in own.values()] if may_change_again else [*own.values()]
            states.append(_State(now, job.message.is_muted, is_new))
            changed |= own

    await revisions.save(
        connection, changed.values(), {key: (one, job.message.topic) for key, (job, one) in added.items()}
    )
    found = {key: Extracted(one, model_version, _events(job)) for key, (job, one) in added.items()}
    await events.add(connection, list(found.values()))
    return [job for job, _ in added.values()], await _filings(connection, states, found, schema)


async def store_rereading(
    connection: AsyncConnection, found: Sequence[Extracted], schema: Schema, *, is_muted: bool
) -> list[Filing]:
    """Puts one model's events in force beside the earlier ones. A model is held to what it first found."""
    identities = list(dict.fromkeys(one.announcement.identity for one in found))
    await lock(connection, identities)
    known = await revisions.load(connection, identities)
    reread = {row: one for one in found if (row := known[one.announcement.identity].get(one.announcement.revision))}
    for row, one in reread.items():
        row.model_version = one.model_version
    await revisions.save(connection, reread.keys(), {})
    await events.add(connection, list(reread.values()))
    states = [_State([*known[identity].values()], is_muted) for identity in identities if known[identity]]
    return await _filings(connection, states, {}, schema)


async def foresee_rereading(
    connection: AsyncConnection,
    identities: Sequence[UUID],
    found: Mapping[UUID, Sequence[Event]],
    model_version: str,
    schema: Schema,
) -> list[Filing]:
    """What `store_rereading` would return with alerts on, without writing. `found` has the events by revision."""
    known = await revisions.load(connection, identities)
    for row in (row for own in known.values() for row in own.values() if row.key in found):
        row.model_version = model_version
    read_before = await events.read_by(connection, model_version, found)
    states = [_State([*known[identity].values()], is_muted=False) for identity in identities if known[identity]]
    return await _filings(connection, states, {}, schema, {key: found[key] for key in found.keys() - read_before})


async def stored_filings(connection: AsyncConnection, identities: Collection[UUID], schema: Schema) -> list[Filing]:
    known = await revisions.load(connection, identities)
    return await _filings(connection, [_State([*own.values()], is_muted=True) for own in known.values()], {}, schema)


async def _filings(
    connection: AsyncConnection,
    states: Sequence[_State],
    at_hand: Mapping[UUID, Extracted],
    schema: Schema,
    unstored: Mapping[UUID, Sequence[Event]] | None = None,
) -> list[Filing]:
    stored = [one for state in states for one in state.revisions if one.key not in at_hand]
    texts = await revisions.load_texts(connection, {one.key for one in stored if one.is_current or not at_hand})
    versions = {one.key: one.model_version for one in stored}
    all_events = await events.load(connection, versions) | {key: one.events for key, one in at_hand.items()}
    all_events |= unstored or {}
    announcements = {one.revision: one for one in (*texts, *(found.announcement for found in at_hand.values()))}
    return [
        filing_of(state.revisions, announcements, all_events, schema, is_muted=state.is_muted, is_new=state.is_new)
        for state in states
    ]


def _events(job: Job) -> Sequence[Event]:
    if job.extraction is None:
        raise MonitorError(f"the announcement at {job.message.place} was deleted while being repeated; start again")
    return job.extraction.events
