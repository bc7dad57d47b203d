"""A span that the network chose becomes a typed value, or None: never a guess."""

import re
import unicodedata
from contextlib import suppress
from datetime import date
from decimal import Decimal, InvalidOperation

import cn2an

from model.market.securities import read_code
from model.schema import Role, ValueKind
from model.text.dates import DateReader, clock_time
from model.text.folding import fold

_FIGURE = r"\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?"
_NUMERAL = (
    r"[零一二两三四五六七八九十壹贰叁肆伍陆柒捌玖拾][零一二两三四五六七八九十百千万亿点壹贰叁肆伍陆柒捌玖拾佰仟]*"
)
_QUANTITY = re.compile(
    rf"(?:人民币|rmb|¥)?(?:(?P<figure>{_FIGURE})(?P<scale>[百千]?万?亿?)|(?P<numeral>{_NUMERAL}))"
    r"(?P<unit>[^\d/(]*?)(?:人民币|整)?(?:/.+|\(.+\))?"
)
_SCALES = {"百": 100, "千": 1000, "万": 10**4, "亿": 10**8}
_DURATION = re.compile(rf"(?P<count>{_FIGURE}|{_NUMERAL})个?(?P<unit>年|月|周|星期|天|日|自然日|小时|分钟)期?")
_TRADING_DAYS = re.compile(rf"(?P<count>\d{{1,3}}|{_NUMERAL})个?(?:交易|转让|工作)日[以之]?内?")
_DURATION_FORMS = {"年": "P{}Y", "月": "P{}M", "周": "P{}W", "星期": "P{}W", "小时": "PT{}H", "分钟": "PT{}M"}
_HALVES = {"半年": "P6M", "半小时": "PT30M", "半个小时": "PT30M"}
_EXCHANGES = {
    "SZSE": re.compile("深圳?证券交易所|深圳交易所|深[交证]所"),
    "SSE": re.compile("上海证券交易所|上海交易所|上[交证]所"),
    "BSE": re.compile("北京证券交易所|北交所"),
    "NEEQ": re.compile("全国中小企业股份转让系统|股转(?:公司|系统)|新三板"),
    "HKEX": re.compile("香港(?:联合)?交易所|联交所|港交所"),
}
_QUOTES = re.compile(r"[“”\"「」『』‘’]")
_STRAY_SPACE = re.compile(r"(?<![A-Za-z.,]) | (?![A-Za-z])")


def typed_value(written: str, role: Role, calendar: DateReader, same_day: date | None = None) -> str | None:
    """`written` is the text as received; `same_day` is the event's own date, for a time that states none."""
    text = fold(written)
    match role.kind:
        case ValueKind.NAME:
            return clean_name(written) or None
        case ValueKind.CODE:
            return security.code if (security := read_code(text, in_text=True)) else None
        case ValueKind.EXCHANGE:
            return next((name for name, pattern in _EXCHANGES.items() if pattern.search(text)), None)
        case ValueKind.DATE:
            return day.isoformat() if (day := calendar.day(text)) else None
        case ValueKind.TIME:
            return clock.isoformat() if (clock := clock_time(text)) else None
        case ValueKind.DATETIME:
            return moment.isoformat() if (moment := calendar.moment(text, same_day)) else None
        case ValueKind.PERIOD:
            return f"{period[0]}/{period[1]}" if (period := calendar.period(text)) else None
        case ValueKind.DURATION:
            return _duration(text)
        case ValueKind.NUMBER:
            return _number(text, role.units)


def clean_name(written: str) -> str:
    """Half width, without quotes, and with white space only between Latin words."""
    words = _QUOTES.sub("", unicodedata.normalize("NFKC", written)).split()
    name = " ".join(words)
    return _STRAY_SPACE.sub("", name) if name.isascii() else "".join(words)


def _decimal(text: str) -> Decimal | None:
    with suppress(ValueError, KeyError, InvalidOperation):
        return Decimal(text.replace(",", "") if text[0].isdecimal() else str(cn2an.cn2an(text, "smart")))
    return None


def _plain(number: Decimal) -> str:
    return f"{number.normalize():f}"


def _duration(text: str) -> str | None:
    if (match := _DURATION.fullmatch(text)) and (count := _decimal(match["count"])):
        return _DURATION_FORMS.get(match["unit"], "P{}D").format(_plain(count))
    return _HALVES.get(text)


def trading_days_in(written: str) -> int | None:
    """5 for 5个交易日. It is no typed value, since only a first day makes it a length of time."""
    match = _TRADING_DAYS.fullmatch(fold(written))
    return int(count) if match and (count := _decimal(match["count"])) else None


def _number(text: str, units: tuple[str, ...]) -> str | None:
    if text.startswith("百分之"):
        text = text.removeprefix("百分之") + "%"
    match = _QUANTITY.fullmatch(text)
    if not match or (number := _decimal(match["figure"] or match["numeral"])) is None:
        return None
    # A bare figure takes its scale from a table's heading, and another unit measures something else.
    if units and match["unit"] not in units and (match["unit"] or not match["scale"]):
        return None
    for scale in match["scale"] or "":
        number *= _SCALES[scale]
    return _plain(number / 100 if match["unit"] == "%" else number)
