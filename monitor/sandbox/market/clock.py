"""Days and times counted from now, so that the invented weeks end today, whatever today is."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from model import BEIJING, TradingCalendar

_SESSIONS = (time(9, 45), time(11, 30)), (time(13, 15), time(14, 30))
"""When a halt of half an hour can have begun ten minutes ago."""


@dataclass(frozen=True)
class Clock:
    now: datetime
    """In Beijing."""
    calendar: TradingCalendar

    def ahead(self, trading_days: int) -> date:
        return self.calendar.after(self.now.date(), trading_days)

    def past(self, trading_days: int) -> date:
        day = self.now.date()
        for _ in range(trading_days):
            day = self.calendar.before(day)
        return day

    def at(self, trading_days_ago: int, clock: str) -> datetime:
        return datetime.combine(self.past(trading_days_ago), time.fromisoformat(clock), BEIJING)

    def ago(self, minutes: int) -> datetime:
        return self.now.replace(second=0, microsecond=0) - timedelta(minutes=minutes)

    @property
    def is_in_session(self) -> bool:
        is_open = self.calendar.is_open(self.now.date())
        return is_open and any(first <= self.now.time() < last for first, last in _SESSIONS)
