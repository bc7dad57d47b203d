"""What the book holds, in the whole trading days by which a list counts."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from itertools import pairwise
from typing import NamedTuple
from uuid import UUID

from model import CLOSE, Security, TradingCalendar

REASON = "list of "
"""A list's decision gives this and the list's day as its reason. That is how a later run knows which list is newer."""
OFF_THE_MARKET = ("listing_suspended", "trading_ended", "listing_terminated", "delisted", "matured")


class Decided(NamedTuple):
    number: int
    is_persons: bool
    action: str
    day: date
    """When the person decided, or the day of the list."""
    stopped_through: date | None = None


@dataclass(frozen=True, kw_only=True)
class Stop:
    """A period without trading. Its times are Beijing's."""

    status: str
    starts_at: datetime
    ends_at: datetime | None = None
    first: date = date.min
    """Its first whole day."""
    resumed: date | None = None
    """The trading day after its last whole one."""
    event_id: UUID
    resumption_id: UUID | None = None
    ends_by_itself: bool = False
    is_end_put_off: bool = False
    """Its resumption has no time, so the book has put it after that day's halt."""
    is_dated: bool = True
    is_leaving: bool = False
    expected_end: datetime | None = None
    overdue_at: datetime | None = None
    lapses_at: datetime | None = None
    first_published: datetime | None = None
    """None if a list added it."""
    last_published: datetime | None = None
    is_from_a_list: bool = False
    name: str | None = None
    decided: Decided | None = None
    end_decided: Decided | None = None

    @property
    def is_off_the_market(self) -> bool:
        return self.status in OFF_THE_MARKET

    @property
    def listed_through(self) -> date:
        return (self.decided and self.decided.stopped_through) or date.min

    def covers(self, day: date) -> bool:
        return self.first <= day < (self.resumed or date.max)

    def overlaps(self, starts_at: datetime, ends_at: datetime) -> bool:
        return self.starts_at < ends_at and (self.ends_at is None or starts_at < self.ends_at)

    def has_lapsed_by(self, day: date) -> bool:
        return self.lapses_at is not None and self.lapses_at.date() <= day


class Rejection(NamedTuple):
    is_of_a_stop: bool
    day: date
    decided: Decided


class Uncoded(NamedTuple):
    """A stop that is known only by a name."""

    name: str
    day: date
    event_id: UUID


@dataclass
class Held:
    stops: list[Stop] = field(default_factory=list)
    rejections: list[Rejection] = field(default_factory=list)


@dataclass(frozen=True)
class Books:
    securities: dict[Security, Held]
    uncoded: Sequence[Uncoded] = ()
    newest_list: date = date.min
    """The latest day of which an applied list has spoken."""


def in_whole_days(stops: Sequence[Stop], calendar: TradingCalendar) -> list[Stop]:
    """For one security's stops, in order."""

    def resumed(end: datetime) -> date:
        return calendar.first_from(end.date()) if end.time() < CLOSE else calendar.after(end.date())

    counted = [
        replace(
            stop, first=calendar.next_opening(stop.starts_at).date(), resumed=stop.ends_at and resumed(stop.ends_at)
        )
        for stop in stops
    ]
    # A day that two stops share is a whole one.
    return [
        replace(stop, resumed=later.first) if stop and later and stop.ends_at == later.starts_at else stop
        for stop, later in pairwise([*counted, None])
        if stop
    ]
