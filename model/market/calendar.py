"""The days on which the exchanges trade."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cache

from model.events import BEIJING

OPENING, CLOSE = time(9, 30), time(15)
_DAY = timedelta(1)


@cache
def _holidays(market: str, year: int) -> frozenset[date]:
    import holidays  # It is slow to import, and most commands need no calendar.

    return frozenset(holidays.financial_holidays(market, years=year))


@cache
def _is_published(year: int) -> bool:
    """Each year's official schedule makes some weekends working days, and only that schedule can tell which."""
    import holidays

    return any(day.year == year for day in holidays.country_holidays("CN", years=year).weekend_workdays)


@dataclass(frozen=True)
class TradingCalendar:
    """By default Shanghai's, which Shenzhen and Beijing share. Its later years are estimates, so days can be set."""

    closed_days: frozenset[date] = frozenset()
    open_days: frozenset[date] = frozenset()
    market: str = "XSHG"
    """As the `holidays` library names it."""

    def is_open(self, day: date) -> bool:
        if day in self.closed_days or day in self.open_days:
            return day not in self.closed_days
        return day.weekday() < 5 and day not in _holidays(self.market, day.year)

    def is_estimate(self, year: int) -> bool:
        """For the mainland. Whoever sets a day of a year is taken to have checked that year."""
        return not (_is_published(year) or any(day.year == year for day in self.closed_days | self.open_days))

    def first_from(self, day: date) -> date:
        """`day` itself, if it is a trading day."""
        while not self.is_open(day):
            day += _DAY
        return day

    def after(self, day: date, count: int = 1) -> date:
        for _ in range(count):
            day = self.first_from(day + _DAY)
        return day

    def before(self, day: date) -> date:
        """The last trading day before `day`."""
        while day > date.min and not self.is_open(day := day - _DAY):
            pass
        return day

    def next_opening(self, moment: datetime) -> datetime:
        """The first opening at or after `moment`."""
        local = moment.astimezone(BEIJING)
        day = self.first_from(local.date()) if local.time() <= OPENING else self.after(local.date())
        return datetime.combine(day, OPENING, BEIJING)


USUAL_CALENDAR = TradingCalendar()
HONG_KONG = TradingCalendar(market="XHKG")
