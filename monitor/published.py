"""The ways in which feeds write a time of publication."""

import re
import unicodedata
from datetime import date, datetime

from model import BEIJING

YEARS = range(1980, 2200)
_DATE = re.compile(r"(\d{4}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?)(?!\d) ?日?|(\d{4})(\d\d)(\d\d)")
_CLOCK = re.compile(r"(\d\d?)[:时点](\d\d)分?(?::?(\d\d)秒?(?:[.,:](\d+))?)? ?(.*)")
_EPOCH = re.compile(r"(\d{9,10})(\d{3})?(?:\.\d+)?")


def parse_published(written: str) -> date | datetime:
    """A date, or a time in Beijing. Raises `ValueError` for anything else, such as the ambiguous 3/4/2026."""
    text = " ".join(unicodedata.normalize("NFKC", written[:100]).upper().split())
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
    if match is None or (len(text) == 12 and text.startswith(("19", "20"))):
        return None
    return datetime.fromtimestamp(int(match[1]), BEIJING).replace(microsecond=int(match[2] or 0) * 1000)


def _read_calendar(text: str) -> date | datetime:
    match = _DATE.match(text)
    if match is None:
        raise ValueError("expected the year first")
    day = date(*(int(part) for part in match.groups() if part))
    clock = text[match.end() :].lstrip("T ")
    if not clock:
        return day
    if parts := _CLOCK.fullmatch(clock):
        clock = f"{parts[1]:0>2}:{parts[2]}:{parts[3] or '00'}.{parts[4] or 0}{parts[5].replace('UTC', 'Z')}"
    moment = datetime.fromisoformat(f"{day}T{clock}")
    return moment.astimezone(BEIJING) if moment.tzinfo else moment.replace(tzinfo=BEIJING)
