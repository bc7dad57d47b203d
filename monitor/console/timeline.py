"""Places a security's periods along a time axis. Every place is a percentage of the width."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from sqlalchemy import Row

from model import BEIJING
from monitor.announcements.revisions import midnight

MOST_TICKS = 6
NARROWEST = 0.6
"""A halt of an hour must still be seen."""
_SHORTEST = timedelta(6)
_DAY_STEPS = (1, 2, 4, 7, 14)
_MONTH_STEPS = (1, 2, 3, 6, 12, 24, 60, 120, 300, 600, 1200, 3000, 6000, 30_000)


class Bar(NamedTuple):
    ordinal: int
    status: str
    starts_at: datetime
    left: float
    width: float


class Timeline:
    def __init__(self, periods: Sequence[Row[Any]], now: datetime) -> None:
        """`periods` are neighbours, the latest first."""
        self._periods, self._now = periods, now
        first, latest = min(periods[-1].starts_at, now), periods[0]
        last = latest.ends_at or latest.starts_at
        # Years of plain trading since the last change would squeeze all changes into a corner.
        if not latest.ends_at and (latest.is_stop or now - last <= max(2 * (last - first), timedelta(90))):
            last = max(last, now)
        span = max(last - first, _SHORTEST)
        self._start: datetime = last - span * 1.03
        self._end: datetime = last + span * 0.1

    def place(self, moment: datetime) -> float | None:
        """None if it lies outside."""
        return round(self._share(moment), 2) if self._start <= moment <= self._end else None

    @property
    def bars(self) -> list[Bar]:
        """The narrowest come last, to be drawn over the others."""
        bars = []
        for period in self._periods:
            turns = self._turns(period)
            ends = [*(at for at, _ in turns[1:]), period.ends_at or self._end]
            for (at, status), end in zip(turns, ends, strict=True):
                width = max(self._share(end) - self._share(at), NARROWEST)
                bars.append(Bar(period.ordinal, status, at, round(self._share(at), 2), round(width, 2)))
        return sorted(bars, key=lambda bar: -bar.width)

    @property
    def ticks(self) -> Iterator[tuple[float, str]]:
        start, days = self._start.astimezone(BEIJING).date(), (self._end - self._start).days
        if step := next((one for one in _DAY_STEPS if days <= one * MOST_TICKS), None):
            marks, form = [start + timedelta(count) for count in range(1, days + 2, step)], "%m-%d"
        else:
            step = next(one for one in _MONTH_STEPS if days <= one * 30 * MOST_TICKS)
            months = range(start.year * 12 // step * step, (self._end.year + 1) * 12, step)
            marks = [start.replace(month // 12, month % 12 + 1, 1) for month in months if month]
            form = "%Y" if step >= 12 else "%Y-%m"
        for day in marks:
            if (left := self.place(midnight(day))) and left < 92:
                yield left, f"{day:{form}}"

    def _share(self, moment: datetime) -> float:
        return (moment - self._start) / (self._end - self._start) * 100

    def _turns(self, period: Row[Any]) -> list[tuple[datetime, str]]:
        """Time alone turns a stop into `resumption_expected` and `unconfirmed`, but only once it has passed."""
        until = min(period.ends_at or self._now, self._now)
        later = (period.overdue_at, "resumption_expected"), (period.lapses_at, "unconfirmed")
        return [
            (period.starts_at, period.status),
            *((at, to) for at, to in later if at and period.starts_at < at < until),
        ]
