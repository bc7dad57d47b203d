"""Lists of halts as Tushare and akshare give them, and as people save them."""

import io
import json
from datetime import date, time

import pytest
from openpyxl import Workbook

from model import Security
from monitor.lists.halts import MAX_BYTES, Moment, read_halts
from monitor.lists.rows import BadList

FIELDS = ["ts_code", "trade_date", "suspend_timing", "suspend_type"]
ITEMS = [["000971.SZ", "20260309", None, "S"], ["605971.SH", "20260309", "9:31-09:41,14:00-14:10", "S"]]
RECORDS = [dict(zip(FIELDS, item, strict=True)) for item in ITEMS]
MONDAY = date(2026, 3, 9)


def workbook(rows):
    book, saved = Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(saved)
    return saved.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        b',ts_code,trade_date,suspend_timing,suspend_type\n0,971,20260309,nan,S\n1,605971,20260309.0,"9:31-9:41,14:00-14:10",S',
        json.dumps({"code": 0, "msg": "", "data": {"fields": FIELDS, "items": ITEMS, "has_more": False}}).encode(),
        json.dumps(RECORDS).encode(),
        "\n".join(map(json.dumps, RECORDS)).encode(),
        json.dumps({"columns": FIELDS, "index": [0, 1], "data": ITEMS}).encode(),
        json.dumps({name: {str(at): one[name] for at, one in enumerate(RECORDS)} for name in FIELDS}).encode(),
        json.dumps(dict(enumerate(RECORDS))).encode(),
        workbook([["停复牌"], FIELDS, [971, MONDAY, None, "S"], ITEMS[1]]),
    ],
    ids=["csv", "answer", "records", "lines", "split", "columns", "index", "xlsx"],
)
def test_every_way_of_saving_gives_the_same_rows(content):
    table = read_halts(content)
    assert [(row.security, row.day, row.hours) for row in table.rows] == [
        (Security("000971", "SZSE"), MONDAY, ()),
        (Security("605971", "SSE"), MONDAY, ((time(9, 31), time(9, 41)), (time(14), time(14, 10)))),
    ]
    assert not (table.faults or table.has_more_pages)


@pytest.mark.parametrize("day", ["2026-03-09", "2026/3/9 0:00", "1773014400000", "46090", "2026-03-09T00:00:00.000Z"])
def test_akshares_row_keeps_its_columns_whatever_its_reason_holds(day):
    header = "序号,代码,名称,停牌时间,停牌截止时间,停牌期限,停牌原因,所属市场,预计复牌时间"
    content = f"{header}\n1,830971,岚湖精机,{day},NaT,连续停牌,重组、定增，及其他,北交所,2026-03-16\n".encode("gb18030")
    (row,) = read_halts(content).rows
    assert (row.security, row.name, row.first) == (Security("830971", "BSE"), "岚湖精机", Moment(MONDAY))
    assert (row.last, row.resumed, row.expected) == (None, None, date(2026, 3, 16))


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("BK0732,2026-03-09,\n", "expected a security's code, found 'BK0732'"),
        ("#N/A,2026-03-09,\n", "expected a security's code"),
        ("605972,3/4/2026,\n", "cannot tell the day from the month"),
        ("605972,,2026-03-09\n", "does not say on which day"),
        ("605972,2026-03-09,2026-03-06\n", "before it begins"),
        ("605972,2026-03-09,,more\n", "more cells than the header"),
        ('605972,"2026-03-09,\n', "quotation is not closed"),
        ("605972,2026-02-09,2026-03-1", "ends in the middle"),
        ("6059", "ends in the middle"),
    ],
)
def test_row_that_cannot_be_read_is_named_and_the_others_are_kept(row, cause):
    table = read_halts(f"code,first day,resumed on\n605971,2026-03-09,\n{row}".encode())
    (fault,) = table.faults
    assert fault.startswith("line 3: ") and cause in fault
    assert len(table.rows) == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"[]", "is empty"),
        (b"ts_code,trade_date\n", "is empty"),
        (json.dumps({"code": 0, "msg": "", "data": {"fields": FIELDS, "items": []}}).encode(), "is empty"),
        (b'{"code": 40203, "msg": "too many calls", "data": null}', "error message.*too many calls"),
        (json.dumps(RECORDS).encode()[:-20], "not JSON"),
        (b"code,name\n605971,x\n", "needs a column of codes and one of days"),
        (b"ts_code,trade_date,suspend_type\n605971,20260309,X\n", "line 2: expected the type S or R"),
        (b"ts_code,trade_date,suspend_timing\n605971,20260309,noon\n", "cannot read the hours"),
    ],
)
def test_file_that_is_no_list_is_refused_with_its_cause(content, cause):
    with pytest.raises(BadList, match=cause):
        read_halts(content)


def test_file_past_the_limit_is_refused():
    with pytest.raises(BadList, match="over the limit"):
        read_halts(bytes(MAX_BYTES + 1))


@pytest.mark.parametrize("kinds", [("停牌", "复牌"), ("S", "R")])
def test_resumption_is_no_halt_under_whatever_heading(kinds):
    table = read_halts(workbook([["代码", "日期", "状态"], ["605971", MONDAY, kinds[0]], ["605972", MONDAY, kinds[1]]]))
    assert [row.is_resumption for row in table.rows] == [False, True]


@pytest.mark.parametrize("header", ["ts_code,trade_date,close", "代码,日期,收盘价", "证券代码,日期,股票余额"])
def test_prices_and_holdings_are_not_taken_for_halts(header):
    with pytest.raises(BadList, match="lists prices or holdings"):
        read_halts(f"{header}\n605971,20260309,100\n".encode())
    assert len(read_halts(f"{header},停牌原因\n605971,20260309,100,重大事项\n".encode()).rows) == 1
