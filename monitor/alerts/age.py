"""When an event is history rather than news."""

from datetime import datetime, time, timedelta

from model import BEIJING
from monitor.book.entries import Entry

_DATE_ROLES = ("effective_date", "last_trading_date", "record_date")
"""An event takes effect no earlier than any of these."""


def is_too_old(entry: Entry, limit: timedelta | None, now: datetime) -> bool:
    if limit is None or entry.origin.citation["published"] is None:
        return False
    today = now.astimezone(BEIJING).date().isoformat()
    if any((entry.value(role) or "") >= today for role in _DATE_ROLES):
        return False
    # Feeds write midnight where they know only the day.
    return now - entry.announced - timedelta(days=entry.announced.time() == time()) > limit
