"""When an event is history rather than news."""

from datetime import date, datetime, time, timedelta

from model import BEIJING, Event

_DATE_ROLES = ("effective_date", "last_trading_date", "record_date")
"""An event takes effect no earlier than any of these."""


def is_too_old(event: Event, published: date | None, limit: timedelta | None, now: datetime) -> bool:
    if limit is None or published is None:
        return False
    today = now.astimezone(BEIJING).date().isoformat()
    if any((event.value(role) or "") >= today for role in _DATE_ROLES):
        return False
    return now - _latest_moment(published) > limit


def _latest_moment(published: date) -> datetime:
    """Feeds write midnight where they know only the day."""
    moment = published if isinstance(published, datetime) else datetime.combine(published, time(), BEIJING)
    return moment + timedelta(days=1) if moment.astimezone(BEIJING).time() == time() else moment
