"""When a notice says that a stop will end."""

import re
from calendar import monthrange
from datetime import date, datetime, timedelta
from typing import NamedTuple

from model import BEIJING, OPENING, TradingCalendar, trading_days_in
from monitor.announcements.revisions import midnight
from monitor.book.entries import Entry, Mark

_DURATION = re.compile(r"P(T?)(\d{1,4}(?:\.\d+)?)([YMWDH])")
_MOST_DAYS = 999
"""A longer stop is a misreading."""
_MOST_DAYS_THAT_TRADE = 10
"""Up to here 天 in a definite length means trading days, as in 停牌两天 on a Friday."""


class End(NamedTuple):
    entry: Entry
    words: str
    role: str
    """until or duration."""
    at: datetime | None
    is_definite: bool
    """The stop then ends by itself. Otherwise a resumption is only expected."""
    is_exact: bool


def stated_end(entry: Entry, calendar: TradingCalendar) -> End | None:
    """Of a deadline and a length, the more definite."""
    arguments = entry.event["arguments"] if entry.event else {}
    ends = [_end(entry, role, arguments[role]["text"], calendar) for role in ("until", "duration") if role in arguments]
    return max(ends, key=lambda end: (end.is_definite, end.at is not None), default=None)


def _end(entry: Entry, role: str, words: str, calendar: TradingCalendar) -> End:
    is_firm = not (entry.has(Mark.EXPECTED_END) or entry.has(Mark.CONTINUES)) and entry.day is not None
    end = End(entry, words, role, None, is_definite=False, is_exact=True)
    day = entry.starts.date()
    next_day = midnight(day + timedelta(1))

    if role == "until" and (until := entry.moment("until")):
        # A suspension's `until` is a deadline: a definite day to trade again is a resumption of its own.
        end = end._replace(is_definite=is_firm and entry.type == "temporary_halt")
        if until == midnight(day):
            return end._replace(at=next_day, is_exact=False)
        return end._replace(at=until) if until > entry.starts else end._replace(is_definite=False)

    length = _DURATION.fullmatch(entry.value(role) or "")
    if length and length[1]:
        if not entry.day:
            return end
        span = timedelta(minutes=float(length[2]) * (60 if length[3] == "H" else 1))
        at = entry.starts + span if entry.clock else max(next_day, entry.starts + span)
        return end._replace(at=at, is_definite=is_firm, is_exact=bool(entry.clock))

    count, unit = (round(float(length[2])), length[3]) if length else (trading_days_in(words) or 0, "")
    if not 0 < count * {"Y": 365, "M": 30, "W": 7}.get(unit, 1) <= _MOST_DAYS:
        return end
    if not unit or (unit == "D" and is_firm and count <= _MOST_DAYS_THAT_TRADE):
        first = calendar.first_from(day) if entry.day else calendar.next_opening(entry.announced).date()
        return end._replace(at=datetime.combine(calendar.after(first, count), OPENING, BEIJING), is_definite=is_firm)
    at = midnight(_later(day, count, unit))
    return end._replace(at=calendar.next_opening(at), is_definite=True) if is_firm else end._replace(at=at)


def _later(day: date, count: int, unit: str) -> date:
    if unit in "DW":
        return day + timedelta(count * (7 if unit == "W" else 1))
    year, month = divmod(day.year * 12 + day.month - 1 + count * (12 if unit == "Y" else 1), 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))
