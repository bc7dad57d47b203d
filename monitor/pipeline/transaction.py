"""The one transaction: announcements, their events, their securities' books, and the alerts owed.

Repeating it changes nothing.
"""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy.ext.asyncio import AsyncConnection

from monitor.alerts.chains import Suppression
from monitor.announcements.job import Job
from monitor.announcements.revisions import Extracted
from monitor.pipeline import filings
from monitor.pipeline.bookkeeping import Bookkeeper, Changes
from monitor.store import attempts, dead_letters


class Stored(NamedTuple):
    added: list[Job]
    """The jobs that added a row. The others were copies of what was stored."""
    suppressions: list[Suppression]
    has_alerts: bool


async def store_batch(
    connection: AsyncConnection, jobs: Sequence[Job], model_version: str, keeper: Bookkeeper
) -> Stored:
    # 1. Store the announcements and their events.
    readable = [job for job in jobs if not job.rejection]
    added, filed = await filings.store_arrivals(connection, readable, model_version, keeper.schema)
    added += await dead_letters.add(connection, jobs)
    fingerprints = [job.message.fingerprint for job in jobs]
    if len(added) < len(jobs):
        # What was found may be from a commit that gave up waiting for a synchronous standby. Only a transaction
        # that writes waits for the standby too, and no offset may be committed before it has the rows.
        fingerprints.append(await attempts.add_blank(connection))
    await attempts.forget(connection, fingerprints)

    # 2. Look their names up, lock the securities and names that they touch, and work out each book.
    work = await keeper.work_out(connection, Changes(filed))

    # 3. Store the books, and the alerts that their changes call for.
    return Stored(added, await keeper.save(connection, work), bool(work.difference.alerts))


async def store_rereading(connection: AsyncConnection, found: Sequence[Extracted], keeper: Bookkeeper) -> int:
    """The same for stored announcements that another model has read. Returns how many alerts are owed."""
    filed = await filings.store_rereading(connection, found, keeper.schema, is_muted=keeper.rules is None)
    work = await keeper.work_out(connection, Changes(filed))
    await keeper.save(connection, work)
    return len(work.difference.alerts)
