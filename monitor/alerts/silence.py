"""Whether a feed's silence is worth a warning. Nights, weekends and holidays are quiet, so they do not count."""

from collections.abc import Mapping
from datetime import datetime, time, timedelta
from typing import Literal, NamedTuple

from model import BEIJING, TradingCalendar

FIRST_HOUR, LAST_HOUR = time(8), time(22)
"""On a trading day. The first is early enough for a desk to be warned before the opening."""
EVE_HOUR = time(16)
"""From then on a closed day counts too if the next one is open, since that day's halts are announced then."""
RETIRED_AFTER = timedelta(hours=5 * 14)
"""Five trading days. After a single backfill, its source must not be warned of for ever."""


class Feed(NamedTuple):
    source: str
    heard_at: datetime
    state: Literal["live", "quiet", "stale", "retired"]
    """`quiet` is past the limit by the clock, but not in the hours that count."""


def feeds_at(now: datetime, heard: Mapping[str, datetime], limit: timedelta, calendar: TradingCalendar) -> list[Feed]:
    """In the order of `heard`, whose first is the latest. That one is never taken for retired."""
    feeds: list[Feed] = []
    for source, at in heard.items():
        silence = _silence(at, now, calendar, enough=limit + RETIRED_AFTER)
        if silence <= limit:
            feeds.append(Feed(source, at, "live" if now - at <= limit else "quiet"))
        else:
            feeds.append(Feed(source, at, "retired" if feeds and silence > limit + RETIRED_AFTER else "stale"))
    return feeds


def _silence(since: datetime, now: datetime, calendar: TradingCalendar, enough: timedelta) -> timedelta:
    total, day = timedelta(), now.astimezone(BEIJING).date()
    while day >= since.astimezone(BEIJING).date() and total <= enough:
        if calendar.is_open(day) or calendar.is_open(day + timedelta(1)):
            hours = FIRST_HOUR if calendar.is_open(day) else EVE_HOUR, LAST_HOUR
            first, last = (datetime.combine(day, hour, BEIJING) for hour in hours)
            total += max(min(last, now) - max(first, since), timedelta())
        day -= timedelta(1)
    return total
