"""The ways in which feeds write a time of publication."""

import re
import unicodedata
from contextlib import suppress
from datetime import date, datetime
from functools import lru_cache

from model import BEIJING

YEARS = range(1980, 2200)
_DATE = re.compile(r"(\d{4}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?)(?!\d) ?日?|(\d{4})(\d\d)(\d\d)")
_YEAR_LAST = re.compile(r"(?:[A-Z]{3}, )?(\d\d?|[A-Z]{3})[-/. ](\d\d?|[A-Z]{3}),?[-/. ](\d{4})(?!\d)")
_MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")
_WEEKDAY = re.compile(r" ?(?:星期|周)[一二三四五六日天]")
_HALF_DAY = re.compile(r"[上下]午 ?| ?[AP]M")
_CLOCK = re.compile(r"(\d\d?)[:时点](\d\d)分?(?::?(\d\d)秒?(?:[.,:](\d+))?)? ?(.*)")
_ZERO_ZONE = re.compile(r"(?:UTC|GMT)$")
_HOUR_STAMP = re.compile(r"20\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])(?:[01]\d|2[0-3])")
"""2026030510 is ten o'clock on 5 March; as seconds it would lie in 2034."""
_EPOCH = re.compile(r"(\d{9,10})(?:(\d{3})(?:\d{3}){0,2})?(?:\.\d+)?")


def parse_published(written: str) -> date | datetime:
    """A date, or a time in Beijing. Raises `ValueError` for anything else, such as the ambiguous 3/4/2026."""
    return _parse(written[:100])


@lru_cache(maxsize=1024)
def _parse(written: str) -> date | datetime:
    text = " ".join(unicodedata.normalize("NFKC", written).upper().split())
    try:
        published = _read_epoch(text) or _read_calendar(text)
    except OverflowError as error:
        raise ValueError(error) from None
    if published.year not in YEARS:
        raise ValueError(f"the year {published.year} is out of range")
    return published


def _read_epoch(text: str) -> datetime | None:
    match = _EPOCH.fullmatch(text)
    # 202604030931 is a date and a time; as milliseconds it would lie in 1976.
    if (
        match is None
        or _HOUR_STAMP.fullmatch(text)
        or (len(text) > 10 and text.startswith(("19", "20")) and len(match[1]) == 9)
    ):
        return None
    return datetime.fromtimestamp(int(match[1]), BEIJING).replace(microsecond=int(match[2] or 0) * 1000)


def _read_calendar(text: str) -> date | datetime:
    if match := _DATE.match(text):
        day = date(*(int(part) for part in match.groups() if part))
    elif match := _YEAR_LAST.match(text):
        day = _read_year_last(match[1], match[2], int(match[3]))
    else:
        raise ValueError("expected the year first")
    clock = _WEEKDAY.sub("", text[match.end() :]).lstrip("T ")
    if not clock:
        return day
    moment = datetime.fromisoformat(f"{day}T{_iso_clock(clock)}")
    return moment.astimezone(BEIJING) if moment.tzinfo else moment.replace(tzinfo=BEIJING)


def _read_year_last(first: str, second: str, year: int) -> date:
    """Only where one order of day and month alone makes a date."""
    days = set()
    for day, month in (first, second), (second, first):
        with suppress(ValueError):
            days.add(date(year, _MONTHS.index(month) + 1 if month.isalpha() else int(month), int(day)))
    if len(days) != 1:
        raise ValueError("cannot tell the day from the month")
    return days.pop()


def _iso_clock(clock: str) -> str:
    parts = _CLOCK.fullmatch(_HALF_DAY.sub("", clock))
    if parts is None:
        return clock
    hour = int(parts[1])
    if hour <= 12 and _HALF_DAY.search(clock):
        hour = hour % 12 + (12 if "下午" in clock or "PM" in clock else 0)
    return f"{hour:02}:{parts[2]}:{parts[3] or '00'}.{parts[4] or 0}{_ZERO_ZONE.sub('Z', parts[5])}"
