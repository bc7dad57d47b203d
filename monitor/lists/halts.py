"""The rows of a list of halts, as Tushare and akshare give it or as people head its columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import NamedTuple

from model import CLOSE, OPENING, Security, read_code
from monitor.announcements.feeds import NO_VALUE
from monitor.announcements.published import parse_published
from monitor.lists.halt_files import read_saved
from monitor.lists.rows import BadList, Row, below
from monitor.lists.securities import read_one

MAX_BYTES = 32 * 1024 * 1024

_WHEN = "(?:日|日期|时间)"
_COLUMNS = {
    "code": r"(?:证券|股票|A股|债券|基金|TS)?代码|(?:SEC|SECU|SECURITY|STOCK|TS)?(?:CODE|SYMBOL|TICKER)",
    "name": r"(?:证券|股票|A股|债券|基金)?(?:简称|名称)|(?:SEC|SECURITY|STOCK)?(?:SHORT)?NAME(?:ABBR)?",
    "market": r"(?:所属|交易)?市场|交易所|(?:TRADE)?MARKET|EXCHANGE",
    "day": r"(?:交易|停复牌|查询)?日期|交易日|(?:TRADE|TRADING)?(?:DATE|DAY)",
    "halted": r"停牌日期?|SUSPENDDATE",
    "first": rf"停牌时间|停牌首日|(?:停牌)?(?:起始|开始){_WHEN}|FROM|SINCE|FIRST(?:HALTED|HALT)?(?:DAY|DATE)"
    r"|(?:SUSPEND|HALT)?START(?:TIME|DATE|DAY)?|(?:HALT|HALTED|SUSPENDED)(?:DATE|ON|FROM|SINCE)",
    "last": rf"(?:停牌)?(?:截止|结束|终止){_WHEN}|LAST(?:HALTED|HALT)?(?:DAY|DATE)"
    r"|(?:SUSPEND|HALT)?END(?:TIME|DATE|DAY)?",
    "resumed": rf"(?:实际)?复牌{_WHEN}|RESUM(?:ED?|PTION)(?:ON|DATE|DAY)?",
    "expected": rf"预计复牌{_WHEN}?|(?:PREDICT|EXPECTED)RESUM(?:E|PTION)(?:DATE|DAY)?",
    "type": r"停复牌类型|(?:SUSPEND)?TYPE",
    "timing": r"(?:日内)?停牌时间?段|(?:SUSPEND)?TIMING",
    "term": r"停牌期限|SUSPENDEXPIRE",
}
_HEADINGS = {column: re.compile(pattern) for column, pattern in _COLUMNS.items()}
_DATED_BY = ("first", "halted", "day")
_TYPES = {"S": False, "停牌": False, "R": True, "复牌": True}
_OF_TRADES = re.compile(
    r"OPEN|CLOSE|VOL(?:UME)?|AMOUNT|QTY|QUANTITY|POSITION|[开收]盘价?|成交\w{1,2}|\w*(?:余额|持仓|数量|市值)"
)
_OF_HALTS = re.compile(r".*(?:[停复]牌|SUSPEN|HALT|RESUM).*")
_MARKETS = {"SSE": "沪市|上海|上交|^S(?:H|SE)", "SZSE": "深市|深圳|深交|^SZ", "BSE": "北京|北交|^B(?:J|SE)"}
_PART_OF_A_DAY = re.compile("盘中|小时|分钟|半天|[上下]午")
_HOURS = re.compile(r"(\d\d?):(\d\d)(?::(\d\d))? ?[-~至] ?(\d\d?):(\d\d)(?::(\d\d))?")
_NO_DATE = re.compile(r"0(?:\.0)?|(?:9999|2999|1900|0000)[-/]?\d\d.*|待定|未定")
_REMARK = re.compile(r"[合总小]计|汇总|TOTAL|数据来源|注:|#")
_EXCEL_DAY_ZERO = date(1899, 12, 30)


class Moment(NamedTuple):
    day: date
    clock: time | None = None
    """Only a time of the session."""


class HaltRow(NamedTuple):
    place: str
    security: Security
    name: str | None = None
    day: date | None = None
    """The day of which the row speaks."""
    halted: date | None = None
    """A day of the halt, which may or may not be its first."""
    first: Moment | None = None
    last: Moment | None = None
    """The deadline, while it lies ahead."""
    resumed: date | None = None
    expected: date | None = None
    is_resumption: bool = False
    hours: tuple[tuple[time, time], ...] = ()
    is_part_of_a_day: bool = False


@dataclass(frozen=True)
class HaltTable:
    rows: list[HaltRow]
    faults: list[str]
    """Each names a row that could not be read."""
    columns: frozenset[str]
    has_more_pages: bool


def read_halts(content: bytes) -> HaltTable:
    if len(content) > MAX_BYTES:
        raise BadList(f"it is over the limit of {MAX_BYTES:,} bytes; split it by year")
    saved = read_saved(content, lambda cells: len(_columns_of(Row(0, list(cells)))))
    rows, faults, columns = [], list(saved.faults), set[str]()
    for sheet in saved.sheets:
        if not (header := next(filter(_is_header, sheet), None)):
            continue
        body = below(header, sheet)
        places = _places(header, body)
        columns |= places.keys()
        for row in body:
            place = f"{saved.unit} {row.line}"
            try:
                if not _is_remark(row, places):
                    rows.append(_read_row(place, _named(row, places, len(header.cells))))
            except ValueError as error:
                faults.append(f"{place}: {error}")
    if rows:
        return HaltTable(rows, faults, frozenset(columns), saved.has_more_pages)
    if faults:
        raise BadList(f"none of its rows can be read; {faults[0]}")
    if columns or not any(cell for sheet in saved.sheets for row in sheet for cell in row.cells):
        raise BadList("it is empty; a download that failed looks the same, so nothing was compared")
    raise BadList(
        "it needs a column of codes and one of days, such as ts_code and trade_date, 代码 and 停牌时间, "
        "or code and first_day"
    )


def _columns_of(header: Row) -> dict[str, int]:
    return {column: found[0] for column, pattern in _HEADINGS.items() if (found := header.headings(pattern))}


def _places(header: Row, body: Sequence[Row]) -> dict[str, int]:
    """With only a code and a day, every row counts as a halt. So the other columns must not say otherwise."""
    places = _columns_of(header)
    if places.keys() & {"type", "first", "resumed"}:
        return places
    for at in range(len(header.cells)):
        if at not in places.values() and any(_TYPES.get(row.cell(at)) for row in body):  # A row says 复牌.
            return places | {"type": at}
    if (of_trades := header.headings(_OF_TRADES)) and not header.headings(_OF_HALTS):
        raise BadList(f"it has the column {header.cell(of_trades[0])}, so it lists prices or holdings, and not halts")
    return places


def _is_header(row: Row) -> bool:
    columns = _columns_of(row)
    return "code" in columns and any(column in columns for column in _DATED_BY)


def _is_remark(row: Row, places: dict[str, int]) -> bool:
    """A row with a day is none, even if it begins with a spreadsheet's #N/A."""
    has_a_day = any(row.cell(places[column])[:1].isdecimal() for column in _DATED_BY if column in places)
    return not has_a_day and bool(_REMARK.match(next(filter(None, row.cells), "#")))


def _named(row: Row, places: dict[str, int], width: int) -> dict[str, str]:
    if any(row.cells[width:]):
        raise ValueError("it has more cells than the header; quote any cell that holds a comma")
    return {column: "" if (cell := row.cell(at)).lower() in NO_VALUE else cell for column, at in places.items()}


def _read_row(place: str, cells: dict[str, str]) -> HaltRow:
    if not (security := read_code(cells["code"])):
        raise ValueError(f"expected a security's code, found {cells['code'][:30]!r}")
    name = named.name if (named := read_one(cells.get("name", ""))) else None
    market = cells.get("market", "")
    exchange = next((one for one, words in _MARKETS.items() if market and re.search(words, market)), None)
    day, halted, first, last, resumed, expected = (
        _moment(cells.get(column, "")) for column in ("day", "halted", "first", "last", "resumed", "expected")
    )
    if "type" in cells and cells["type"] not in _TYPES and "first" not in cells:
        raise ValueError(f"expected the type S or R, found {cells['type'][:30]!r}")
    if "type" in cells and "day" not in cells and "resumed" not in cells:
        day, halted = halted, None
    if not (start := first if "first" in cells else halted or day):
        raise ValueError("it does not say on which day the security was halted")
    if early := [end.day for end in (last, resumed, expected) if end and end.day < start.day]:
        raise ValueError(f"the halt ends on {early[0]}, before it begins on {start.day}")
    return HaltRow(
        place,
        security.placed(exchange, name),
        name,
        day.day if day else None,
        halted.day if halted and not first else None,
        first,
        last,
        resumed.day if resumed else None,
        expected.day if expected else None,
        _TYPES.get(cells.get("type", ""), False),
        _hours(cells.get("timing", "")),
        bool(_PART_OF_A_DAY.search(cells.get("term", ""))),
    )


@lru_cache(maxsize=16_384)
def _moment(cell: str) -> Moment | None:
    if not cell or _NO_DATE.fullmatch(cell):
        return None
    written = cell.removesuffix(".0")  # One gap turns a column of pandas into floats.
    if re.fullmatch(r"[345]\d{4}", written):
        return Moment(_EXCEL_DAY_ZERO + timedelta(int(written)))
    try:
        found = parse_published(written)
    except ValueError as error:
        raise ValueError(f"cannot read the date {cell[:30]!r} ({error}); write it as in 2026-03-09") from None
    if not isinstance(found, datetime):
        return Moment(found)
    # pandas writes a date as its midnight in UTC, which is eight o'clock in Beijing.
    return Moment(found.date(), found.time() if OPENING <= found.time() <= CLOSE else None)


def _hours(cell: str) -> tuple[tuple[time, time], ...]:
    found: list[Sequence[str]] = _HOURS.findall(cell)
    if _HOURS.sub("", cell).strip(" ,;、") or any(max(int(one[0]), int(one[3])) > 23 for one in found):
        raise ValueError(f"cannot read the hours {cell[:30]!r}; write them as in 09:30-10:00")
    return tuple((_clock(*one[:3]), _clock(*one[3:])) for one in found)


def _clock(hour: str, minute: str, second: str) -> time:
    return time(int(hour), int(minute), int(second or 0))
