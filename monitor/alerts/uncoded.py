"""The board's lines for a security that is known only by its name.

Its book has facts and no periods, so these are read with caution: a stop stays until a resumption ends it.
"""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date, datetime, timedelta
from typing import NamedTuple
from uuid import UUID

from model import TradingCalendar
from monitor.alerts.grouping import GONE_DAYS, StoredFact, fact_line, resumption_line
from monitor.alerts.lines import Group, Line
from monitor.announcements.revisions import midnight
from monitor.book.entries import STOPS, WARNINGS
from monitor.book.facts import SILENT_DAYS

_BECOMES = {
    "suspension": "suspended",
    "temporary_halt": "halted",
    "listing_suspension": "listing_suspended",
    "delisting_period": "delisting_period",
    "listing_termination": "listing_terminated",
    "delisting": "delisted",
}
EXIT_TYPES = tuple(kind for kind in _BECOMES if kind not in STOPS)


class Heard(NamedTuple):
    """What the notices of one stop say together."""

    first: datetime
    last: datetime
    until: datetime | None
    duration: timedelta | None
    stated_end: str | None


def uncoded_lines(
    facts: Sequence[StoredFact], heard: Mapping[UUID, Heard], at: datetime, calendar: TradingCalendar
) -> Iterator[Line]:
    """`facts` are one book's, oldest first. `heard` has its stops, by their `event_id`."""
    blank = Line(group=Group.HALTED, security_code=None, event_id=None)
    resumptions = [fact for fact in facts if fact.type == "resumption"]
    running: list[Line] = []
    for fact in facts:
        if fact.type in STOPS and fact.event_id in heard:
            line = _stop(fact, heard[fact.event_id], resumptions, at, calendar)
            if line and line.group is Group.HALTED:
                running.append(line)
            elif line:
                yield line
        elif fact.type in EXIT_TYPES:
            yield from _exit(fact_line(blank, Group.LEAVING, fact), fact, at)
        elif fact.type in ("early_redemption", *WARNINGS):
            yield fact_line(blank, Group.RISK_WARNING if fact.type in WARNINGS else Group.CALLED, fact)
    yield from running[-1:]
    for fact in resumptions[-1:]:
        if (fact.effective_date or date.min) >= at.date() or (running and not fact.effective_date):
            yield resumption_line(running[-1] if running else blank, fact, at)


def _stop(
    fact: StoredFact, heard: Heard, resumptions: Sequence[StoredFact], at: datetime, calendar: TradingCalendar
) -> Line | None:
    start, status = fact.starts_at or heard.first, _BECOMES[fact.type]
    resumes = min((one.starts_at for one in resumptions if one.starts_at and one.starts_at > start), default=None)
    end = heard.until or (start + heard.duration if heard.duration else None)
    line = Line(
        group=Group.HALTING,
        security_code=None,
        expected_end=end,
        stated_end=heard.stated_end,
        is_disputed=fact.is_disputed,
        event_id=fact.event_id,
    )
    if start > at:
        return line.but(next_status=status, next_change_at=start, expected_end=resumes or end)
    is_old_halt = status == "halted" and at.date() > (fact.effective_date or calendar.after(start.date()))
    if (resumes and resumes <= at) or is_old_halt:
        return None
    last = max(start, heard.last, min(end or start, at)).date()
    if at >= midnight(calendar.after(last, SILENT_DAYS) + timedelta(1)):
        status = "unconfirmed"
    elif end and start < end <= at:
        status = "resumption_expected"
    line = line.but(group=Group.HALTED, status=status, since=start, start_is_stated=bool(fact.effective_date))
    return line.but(next_status="trading", next_change_at=resumes) if resumes else line


def _exit(line: Line, fact: StoredFact, at: datetime) -> Iterator[Line]:
    line, start, status = line.but(effective_date=None), fact.starts_at, _BECOMES[fact.type]
    if start is None:
        yield line.but(status=status if fact.type == "listing_suspension" else "delisting_announced")
    elif start > at:
        yield line.but(next_status=status, next_change_at=start)
    elif fact.type in ("listing_suspension", "delisting_period"):
        if (fact.last_trading_date or date.max) >= at.date():
            yield line.but(status=status, since=start)
    elif at - start <= GONE_DAYS:
        yield line.but(group=Group.GONE, status=status, since=start)
