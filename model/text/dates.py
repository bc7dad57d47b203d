"""Dates and clock times as notices write them. Every function takes folded text, and gives None rather than a guess."""

import copy
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, time, timedelta

import cn2an

from model.events import BEIJING
from model.market.calendar import TradingCalendar

_YEAR_DIGITS = str.maketrans("〇○◯oοо零一二三四五六七八九", "0000000123456789")
_YEAR = r"[\d〇○◯oοо零一二三四五六七八九]{4}"
_COUNT = r"(?:\d{1,2}|[零一二两三四五六七八九十]{1,3})"
_WORDED = re.compile(rf"(?:(?P<year>{_YEAR})年|(?P<which>[今本明去])年)?(?P<month>{_COUNT})月(?P<day>{_COUNT})[日号]?")
_NUMERIC = re.compile(r"(?P<year>(?:19|20)\d\d)(?:[-/.]|(?=\d{4}$))(?P<month>\d\d?)[-/.]?(?P<day>(?<=[-/.])\d|\d\d)")
_RELATIVE = re.compile(r"(?P<word>[今本即明后昨])[日天早晨]?")
_WEEKDAY = re.compile(r"\(?(?:星期|周)[一二三四五六日天]\)?")
_NEXT_TRADING_DAY = re.compile(r"[次下]一?个?(?:交易|转让)日")
_DAY_OF_A_WEEK = re.compile(r"(?P<week>[本这下])个?(?:星期|周)(?P<day>[一二三四五])")
_COUNTED_FROM = re.compile(r"(?:后|[届期]满|结束|日|之日起)的?$")
_COUNTED_FROM_TODAY = re.compile(r"(?:本公告|[今本]日)[^,。;]{0,8}$")
_CLOCK = re.compile(
    rf"(?P<half>上午|早上|早盘|中午|下午|午后)?(?P<hour>{_COUNT})(?:[时点]|:(?=\d\d))"
    rf"(?:[整正]|(?P<and_half>半)|(?P<minute>{_COUNT})(?:[分:](?:(?P<second>{_COUNT})秒?)?)?)?"
)
_SESSION = re.compile(r"(?P<half>上午|早间|早盘|下午|午后|午间)?(?:(?P<open>开[市盘])|收[市盘]|闭市)时?")
_RANGE = re.compile(r"(.+?)起?(?:至|到|~|(?<=日)-+|-+(?=\d{4}[/.]))(.+?)止?")
_INCLUSION = re.compile(r"\(不?含[^)]*\)")
_DAYS_AHEAD = {"今": 0, "本": 0, "即": 0, "明": 1, "后": 2, "昨": -1}
_YEARS_AHEAD = {"今": 0, "本": 0, "明": 1, "去": -1}
_AFTERNOON = ("下午", "午后", "午间")


def _count(text: str | None) -> int:
    return int(text or 0) if not text or text.isdecimal() else int(cn2an.cn2an(text.lstrip("零") or "零", "smart"))


def full_date(text: str) -> date | None:
    """The date of a text that states its own year."""
    match = _WORDED.fullmatch(text) or _NUMERIC.fullmatch(text)
    if match and match["year"]:
        with suppress(ValueError):
            return date(int(match["year"].translate(_YEAR_DIGITS)), _count(match["month"]), _count(match["day"]))
    return None


def month_and_day(text: str) -> tuple[int, int] | None:
    if match := _WORDED.fullmatch(text) or _NUMERIC.fullmatch(text):
        with suppress(ValueError):
            return _count(match["month"]), _count(match["day"])
    return None


def clock_time(text: str) -> time | None:
    if session := _SESSION.fullmatch(text):
        if session["open"]:
            return time(13) if session["half"] in _AFTERNOON else time(9, 30)
        return time(11, 30) if session["half"] in ("上午", "早盘", "午间") else time(15)
    if clock := _CLOCK.fullmatch(text):
        with suppress(ValueError):
            hour = _count(clock["hour"])
            afternoon = clock["half"] in _AFTERNOON or (clock["half"] == "中午" and hour < 3)
            minute = 30 if clock["and_half"] else _count(clock["minute"])
            return time(hour + 12 if afternoon and hour < 12 else hour, minute, _count(clock["second"]))
    return None


def counts_from_another_day(text: str, before: str) -> bool:
    """In 整理期届满后的次一交易日, the day is not the one after publication."""
    return bool(
        _NEXT_TRADING_DAY.match(text) and _COUNTED_FROM.search(before) and not _COUNTED_FROM_TODAY.search(before)
    )


class DateReader:
    """Resolves a document's dates against its day of publication and the dates that it writes in full."""

    def __init__(self, published: date | None, written: Iterable[str] = ()) -> None:
        self.published = published
        self._written = {day for text in written if (day := full_date(text))}
        self._trading_days: TradingCalendar | None = None

    def knowing(self, trading_days: TradingCalendar) -> "DateReader":
        """One that also reads 次一交易日 and 下周一. The network learned to see those without a date."""
        reader = copy.copy(self)
        reader._trading_days = trading_days
        return reader

    def day(self, text: str) -> date | None:
        with suppress(ValueError, OverflowError):
            if counted := self._counted_day(text):
                return counted
            text = _WEEKDAY.sub("", text)
            if relative := _RELATIVE.fullmatch(text):
                return self.published + timedelta(_DAYS_AHEAD[relative["word"]]) if self.published else None
            worded = _WORDED.fullmatch(text)
            if not worded or worded["year"]:
                return full_date(text)
            month, day = _count(worded["month"]), _count(worded["day"])
            if worded["which"] and self.published:
                return date(self.published.year + _YEARS_AHEAD[worded["which"]], month, day)
            return self._without_year(month, day)
        return None

    def _counted_day(self, text: str) -> date | None:
        if not (self.published and self._trading_days):
            return None
        if _NEXT_TRADING_DAY.fullmatch(text):
            return self._trading_days.after(self.published)
        match, today = _DAY_OF_A_WEEK.fullmatch(text), self.published.weekday()
        # On a Sunday, writers mean by 本周 both the week that ends and the one that begins.
        if not match or (today == 6 and match["week"] != "下"):
            return None
        return self.published + timedelta(_count(match["day"]) - 1 - today + 7 * (match["week"] == "下"))

    def _without_year(self, month: int, day: int) -> date | None:
        written = [known for known in self._written if (known.month, known.day) == (month, day)]
        if not (published := self.published):
            return written[0] if len(written) == 1 else None
        # The nearest one, since a bond's notice also writes the same day of other years in full.
        years = []
        for year in range(published.year - 1, published.year + 2):
            with suppress(ValueError):
                years.append(date(year, month, day))
        nearest = min(years, key=lambda candidate: abs(candidate - published), default=None)
        if nearest and nearest not in written and len(written) == 1 and abs((written[0] - published).days) < 330:
            return written[0]
        return nearest

    def moment(self, text: str, same_day: date | None) -> datetime | None:
        """A date alone is its start. A time alone, or one on 当日, falls on `same_day`."""
        if day := self.day(text):
            return datetime.combine(day, time(), BEIJING)
        if clock := clock_time(re.sub("^[当同][日天]", "", _WEEKDAY.sub("", text))):
            return datetime.combine(same_day, clock, BEIJING) if same_day else None
        for cut in range(len(text) - 1, 0, -1):
            if (clock := clock_time(text[cut:])) and (day := self.day(text[:cut])):
                return datetime.combine(day, clock, BEIJING)
        return None

    def period(self, text: str) -> tuple[date, date] | None:
        if not (match := _RANGE.fullmatch(_INCLUSION.sub("", text))):
            return None
        first, last = full_date(match[1]), full_date(match[2])
        if first and not last and (end := month_and_day(match[2])):
            with suppress(ValueError):
                last = date(first.year + (end <= (first.month, first.day)), *end)
        return (first, last) if first and last and first <= last else None
