"""What Hong Kong's records write otherwise than the mainland's."""

import re

from monitor.announcements.feeds.html_text import plain_line

_SHORT_CODE = re.compile(r"0*(\d{1,5})(?:\.0+)?")
_DAY_FIRST = re.compile(r"\A\s*(\d\d?)/(\d\d?)/(\d{4})")


def each(values: list[str]) -> list[str]:
    """A filing under several counters lists them a line each."""
    return [part.strip() for value in values for part in plain_line(value, "\n").strip().split("\n")]


def marked(code: str) -> str:
    """971 has lost the zeros of 00971, and is not Shenzhen's 000971."""
    return f"{match[1]}.HK" if (match := _SHORT_CODE.fullmatch(code)) else code


def year_first(stamp: str) -> str:
    return _DAY_FIRST.sub(r"\3-\2-\1", stamp)
