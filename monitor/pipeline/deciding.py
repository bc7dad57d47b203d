"""Takes a decision, or its undoing, through the books in the caller's transaction. A daemon sends its alerts."""

import re
from dataclasses import replace
from datetime import date, datetime
from typing import NamedTuple
from uuid import UUID

from sqlalchemy.ext.asyncio import AsyncConnection

from model import BEIJING, Security, read_code
from monitor.alerts.chains import Alert
from monitor.announcements.announcement import Announcement
from monitor.announcements.revisions import Revision, start_of
from monitor.book.chapters import work_out
from monitor.book.entries import EXIT_DAYS, Entry
from monitor.book.notices import Filing
from monitor.book.rulings import DECIDED, Rank, Ruling
from monitor.identifiers import digest
from monitor.pipeline.bookkeeping import Bookkeeper, Changes
from monitor.review.decision import SOURCES, Decision, announcement_of
from monitor.review.filing import filing_of, position_of, undoing
from monitor.review.request import Refused, Request, check_signature
from monitor.review.target import Target
from monitor.store import books, decisions, events, revisions
from monitor.store.locks import lock

_ID = re.compile("[0-9a-f]{8,32}")


class Decided(NamedTuple):
    decision_id: int
    security_code: str | None
    alerts: list[Alert]
    is_extension: bool = False
    """No new decision was made: an earlier list's now reaches a later day."""


async def find_event(connection: AsyncConnection, written: str) -> UUID:
    """From an event's id, an alert's id, or the first eight or more characters of either."""
    digits = written.strip().lower().replace("-", "")
    if not _ID.fullmatch(digits):
        raise Refused(f"{written!r:.60} is not the id of an event or an alert; `dlemc status` shows events' ids")
    found = await decisions.events_like(connection, UUID(digits.ljust(32, "0")), UUID(digits.ljust(32, "f")))
    if len(found) > 1:
        raise Refused(f"several ids begin with {written}; give more of it")
    if not found:
        raise _not_in_force(written)
    return found[0]


async def decide(connection: AsyncConnection, keeper: Bookkeeper, request: Request) -> Decided:
    await _take_turn(connection)
    now = (await decisions.server_time(connection)).astimezone(BEIJING)
    target = None
    if request.action != "add":
        target = await _target(connection, keeper, request.event_id, now)
        listed = target.fact and target.fact.stands and target.fact.decision
        is_daily_check = request.rank is Rank.LIST and request.action == "confirm"
        if is_daily_check and listed and listed.ruling and listed.ruling.rank is Rank.LIST:
            return await _extend(connection, keeper, listed, listed.ruling, request.stopped_through)
        if rejection := target.repeated_rejection(request):
            return Decided(rejection.decision_id, target.entry.security.code if target.entry.security else None, [])

    code = read_code(request.values.get("security_code") or request.values.get("证券代码") or "")
    name = await decisions.known_name(connection, code.code) if code else None
    number = await decisions.next_id(connection)
    decision = Decision(number, request, target, now, keeper.schema, keeper.calendar, name)
    decision.check()
    await _store_text(connection, decision.announcement, number)
    await events.add(connection, [decision.extracted])
    alerts = await _file(connection, keeper, filing_of(decision))

    subject = await books.entry(connection, decision.extracted.event_id(0)) or (target and target.basis)
    assert subject
    await decisions.add(connection, decision, subject)
    return Decided(number, subject.security.code if subject.security else None, alerts)


async def undo(
    connection: AsyncConnection, keeper: Bookkeeper, decision_id: int, who: str, reason: str = ""
) -> Decided:
    """The book is then as if the decision had never been made, and receivers hear of the difference."""
    check_signature(who, reason)
    await _take_turn(connection)
    row = await decisions.lock(connection, decision_id) if 0 < decision_id < 2**63 else None
    if row is None:
        raise Refused(f"there is no decision {decision_id}; `dlemc review history` lists them")
    if row.undone_at:
        raise Refused(f"decision {decision_id} was already undone by {row.undone_by}")
    at = (await decisions.mark_undone(connection, decision_id, who, reason)).astimezone(BEIJING)
    rank = next(rank for rank, source in SOURCES.items() if source == row.authority)
    announcement = announcement_of(decision_id, "undo", rank, who, reason, at)
    await _store_text(connection, announcement, decision_id)
    return Decided(decision_id, row.security_code, await _file(connection, keeper, undoing(announcement)))


async def hold(connection: AsyncConnection, security: Security) -> None:
    """For a caller that reads a book and then decides on it: nothing else changes it until the commit."""
    await _take_turn(connection)
    await books.lock(connection, [security.code])


async def _take_turn(connection: AsyncConnection) -> None:
    """Each decision sees those before it. And one that locks many books meets no other that does."""
    await lock(connection, [digest("decisions")])


async def _target(connection: AsyncConnection, keeper: Bookkeeper, event_id: UUID | None, now: datetime) -> Target:
    if event_id and (entry := await books.entry(connection, event_id)) and entry.event:
        stored = await books.load(connection, {entry.book: entry.reach - EXIT_DAYS})
        if event_id in stored.entries:  # A daemon may have replaced it between the two queries.
            book = work_out(stored.entries.values(), keeper.calendar, stored.openings.get(entry.book))
            return Target.find(entry, book, now, keeper.calendar)
    raise _not_in_force(str(event_id))


async def _extend(
    connection: AsyncConnection, keeper: Bookkeeper, listed: Entry, ruling: Ruling, through: date | None
) -> Decided:
    """A halt that is in the list every morning stays one decision."""
    alerts = []
    if through and listed.type == "suspension" and through > (ruling.stopped_through or date.min):
        longer = replace(listed.reading, ruling=replace(ruling, stopped_through=through, heard_on=through))
        own = await books.find(connection, [listed.origin.identity], (), ())
        entries = [replace(one, reading=longer) if one.id == listed.id else one for one in own]
        alerts = await _file(connection, keeper, Filing(listed.origin, entries, [], is_muted=False, is_history=True))
        await decisions.extend(connection, ruling.decision_id, through)
    return Decided(ruling.decision_id, listed.security.code if listed.security else None, alerts, is_extension=True)


async def _store_text(connection: AsyncConnection, announcement: Announcement, decision_id: int) -> None:
    """As the current revision. An undoing so takes the decision's place, and both stay."""
    earlier = [*(await revisions.load(connection, [announcement.identity]))[announcement.identity].values()]
    for one in earlier:
        one.is_current = False
    assert announcement.published
    own = Revision(
        key=announcement.revision,
        has_body=announcement.has_body,
        published=announcement.published,
        security_code=None,
        named_as=None,
        text_hash="",
        first_seen=position_of(decision_id, start_of(announcement.published)),
        model_version=DECIDED,
        is_current=True,
    )
    await revisions.save(connection, [*earlier, own], {own.key: (announcement, "")})


async def _file(connection: AsyncConnection, keeper: Bookkeeper, filing: Filing) -> list[Alert]:
    work = await keeper.work_out(connection, Changes([filing]))
    await keeper.save(connection, work)
    return work.difference.alerts


def _not_in_force(written: str) -> Refused:
    return Refused(
        f"no event in force has the id {written}; a revision or another model may have replaced it, "
        "so look it up again with `dlemc status` or `dlemc events`"
    )
