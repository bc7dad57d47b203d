"""One security's days, as the list and the guard have them."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

from model import Security, TradingCalendar
from monitor.review.reconciling.guard import Guard
from monitor.review.reconciling.listed import Halt, HaltList, Listed
from monitor.review.reconciling.reading import trading_days
from monitor.review.reconciling.stops import Stop


class Stretch(NamedTuple):
    """Days of one stop, between the list's halts, on which the list does not have the security as stopped."""

    first: date
    last: date
    traded: date | None
    """The first of them on which it surely traded."""
    doubt: str | None


@dataclass(frozen=True)
class Evidence:
    security: Security
    listed: Listed
    halt_list: HaltList
    guard: Guard
    calendar: TradingCalendar

    @property
    def last_day(self) -> date:
        return max([self.halt_list.day, *self.listed.resumed])

    def has_traded(self, day: date, stop: Stop | None = None) -> bool:
        if self.listed.mentions(day):
            return self._is_stated(day, stop)
        return self._is_absent(day, stop) and not self.guard.doubt(self.security, stop, day)

    def resumption_of(self, halt: Halt) -> date | None:
        return day if self.has_traded(day := self.calendar.after(halt.through)) else None

    def stretches(self, stop: Stop) -> Iterator[Stretch]:
        earliest = min([*self.halt_list.days[:1], *self.listed.resumed, *self.listed.eves], default=date.max)
        last = min(self.last_day, (stop.resumed or date.max) - timedelta(1))
        stretch = None
        for day in trading_days(self.calendar, min(max(stop.first, earliest), last + timedelta(1)), last):
            if self.listed.halt_on(day):
                yield from filter(None, [stretch])
                stretch = None
            elif self._is_stated(day, stop) or self._is_absent(day, stop):
                stretch = (stretch or Stretch(day, day, None, None))._replace(last=day)
                if not stretch.traded:
                    doubt = None if self.listed.mentions(day) else self.guard.doubt(self.security, stop, day)
                    stretch = stretch._replace(traded=None if doubt else day, doubt=doubt and (stretch.doubt or doubt))
        yield from filter(None, [stretch])

    def _is_stated(self, day: date, stop: Stop | None) -> bool:
        listed = self.listed
        is_eve = day in listed.eves and day not in listed.unclear and not (stop and stop.is_off_the_market)
        return not listed.halt_on(day) and (day in listed.resumed or is_eve)

    def _is_absent(self, day: date, stop: Stop | None) -> bool:
        return not self.listed.mentions(day) and self.guard.covers(self.security) and self.guard.speaks_of(stop, day)
