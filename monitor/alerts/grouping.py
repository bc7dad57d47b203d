"""Sorts a book's stored periods and facts under the board's headings. It changes nothing that the book says."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta
from typing import NamedTuple
from uuid import UUID

from model import BEIJING, Exchange
from monitor.alerts.lines import GONE, ON_THE_WAY_OUT, STOPS, TRADES, Group, Line
from monitor.book.entries import WARNINGS
from monitor.book.periods import Period

GONE_DAYS = timedelta(7)
"""How long the whole market's board shows a security that has left."""
LEAVING_DAYS = timedelta(366)
"""How long it shows a delisting to which no notice has given an end."""


class StoredFact(NamedTuple):
    book: str
    security_code: str | None
    exchange: Exchange | None
    type: str
    effective_date: date | None
    effective_time: time | None
    last_trading_date: date | None
    reach: date
    """About the day of its notice, if it has no date."""
    event_id: UUID
    is_disputed: bool

    @property
    def starts_at(self) -> datetime | None:
        day = self.effective_date
        return datetime.combine(day, self.effective_time or time(), BEIJING) if day else None


class Timeline:
    """One security around a moment."""

    def __init__(self, code: str, exchange: Exchange | None, periods: Sequence[Period], at: datetime) -> None:
        """`periods` begin with the one that was in force as the day began."""
        self._at = at
        self._periods = periods
        *self._earlier, self._now = [one for one in periods if not one.starts_at or one.starts_at <= at] or [Period()]
        self._later = [one for one in periods if one.starts_at and one.starts_at > at]
        now = self._now
        self._line = Line(
            group=Group.HALTED,
            security_code=code,
            exchange=exchange,
            status=self._status(),
            since=now.starts_at,
            start_is_stated=now.start_is_stated,
            next_status=now.next_status,
            next_change_at=now.ends_at,
            next_is_stated=now.end_is_stated,
            expected_end=now.expected_end,
            stated_end=now.stated_end,
            is_disputed=now.is_disputed,
            event_id=now.leaving_event_id if self._has_passed(now.leaving_since) else now.last_event_id,
        )

    def lines(self, facts: Sequence[StoredFact], *, is_held: bool) -> Iterator[Line]:
        """What a watchlist holds is shown however long ago it left."""
        is_over = self._now.status in ("delisted", "matured")
        calls = [fact for fact in facts if fact.type == "early_redemption" and not is_over][-1:]
        yield from self._stops()
        yield from self._resumption([fact for fact in facts if fact.type == "resumption"])
        yield from (fact_line(self._line, Group.CALLED, fact) for fact in calls)
        yield from (fact_line(self._line, Group.RISK_WARNING, fact) for fact in facts if fact.type in WARNINGS)
        if not calls:
            yield from self._exit(is_held)

    def _has_passed(self, moment: datetime | None) -> bool:
        return moment is not None and moment <= self._at

    def _status(self) -> str:
        """As `security_status_at` gives it."""
        now = self._now
        turns = {
            "delisting_announced": now.leaving_since,
            "unconfirmed": now.lapses_at,
            "resumption_expected": now.overdue_at,
        }
        return next((status for status, moment in turns.items() if self._has_passed(moment)), now.status)

    def _ahead(self, group: Group, period: Period) -> Line:
        return self._line.but(
            group=group,
            next_status=period.status,
            next_change_at=period.starts_at,
            next_is_stated=period.start_is_stated,
            event_id=period.event_id,
        )

    def _stops(self) -> Iterator[Line]:
        now = self._now
        # A security that was delisted during its stop never resumes, so that stop would stay for ever.
        if now.status in STOPS and not (self._has_passed(now.leaving_since) and self._has_passed(now.lapses_at)):
            yield self._line
        for stop in self._later:
            if stop.status in STOPS:
                line = self._ahead(Group.HALTING, stop)
                end = stop.ends_at if stop.next_status in TRADES else stop.expected_end
                yield line.but(expected_end=end, stated_end=stop.stated_end, is_disputed=stop.is_disputed)

    def _resumption(self, facts: Sequence[StoredFact]) -> Iterator[Line]:
        now = self._now
        if now.status in (*STOPS, "listing_suspended", "listing_terminated"):
            after = next((one for one in self._later if one.status not in STOPS), None)
            began = now.starts_at.date() if now.starts_at else date.min
            if after and after.status in TRADES:
                yield self._ahead(Group.RESUMING, after)
            elif undated := [fact for fact in facts if not fact.effective_date and fact.reach >= began]:
                yield resumption_line(self._line, undated[-1], self._at)
        elif now.status in TRADES and self._earlier and self._earlier[-1].status in (*STOPS, "listing_suspended"):
            yield self._line.but(group=Group.RESUMING)
        elif now.status not in GONE and not any(one.status in STOPS for one in self._later):
            # Its stop was missed, so no period tells of the resumption.
            dated = [fact for fact in facts if fact.effective_date]
            yield from (resumption_line(self._line, fact, self._at) for fact in dated[-1:])

    def _exit(self, is_held: bool) -> Iterator[Line]:
        now, line = self._now, self._line
        ahead = next((one for one in self._later if one.status in (*ON_THE_WAY_OUT, *GONE)), None)
        age = self._at - (now.leaving_since or now.starts_at or self._at)
        if now.status in GONE and not any(one.status in TRADES for one in self._later):
            line = line.but(group=Group.GONE)
            is_shown = is_held or age <= GONE_DAYS
        elif line.status in ON_THE_WAY_OUT:
            line = line.but(group=Group.LEAVING)
            is_shown = is_held or age <= LEAVING_DAYS or line.status == "listing_suspended" or bool(ahead)
        elif ahead:
            line, is_shown = self._ahead(Group.LEAVING, ahead), True
        else:
            return
        if is_shown:
            yield line.but(last_trading_date=self._last_trading_day())

    def _last_trading_day(self) -> date | None:
        ends = [one.ends_at for one in self._periods if one.ended_by == "last_trading_date"]
        ends += [one.starts_at for one in self._periods if one.begun_by == "last_trading_date"]
        return max((end.date() - timedelta(1) for end in ends if end), default=None)


def fact_line(line: Line, group: Group, fact: StoredFact) -> Line:
    return line.but(
        group=group,
        effective_date=fact.effective_date,
        last_trading_date=fact.last_trading_date,
        is_disputed=fact.is_disputed,
        event_id=fact.event_id,
    )


def resumption_line(line: Line, fact: StoredFact, at: datetime) -> Line:
    line = line.but(group=Group.RESUMING, is_disputed=fact.is_disputed, event_id=fact.event_id)
    if fact.starts_at and fact.starts_at <= at:
        return line.but(
            status=line.status if line.security_code else "trading", since=fact.starts_at, start_is_stated=None
        )
    return line.but(next_status="trading", next_change_at=fact.starts_at, next_is_stated=None)
