"""What a list's rows promise, and when absence from it may end a halt. Days are of March 2026."""

import json
from datetime import date, datetime, time
from uuid import uuid4

import pytest

from model import BEIJING, USUAL_CALENDAR, read_code
from monitor.lists.halts import read_halts
from monitor.lists.rows import BadList
from monitor.review.reconciling.comparison import Comparison
from monitor.review.reconciling.reading import Reader
from monitor.review.reconciling.stops import Books, Decided, Held, Stop, in_whole_days

DAILY = "ts_code,trade_date,suspend_timing,suspend_type\n"
OLDER = "ts_code,suspend_date,resume_date\n"
AKSHARE = "代码,停牌时间,停牌截止时间,停牌期限,预计复牌时间\n"
MARKET = ["000001", "000002", "300003", "600004", "600005", "600009"]


def march(day):
    return date(2026, 3, day)


def stop(first, resumed=None, **fields):
    starts_at, ends_at = (day and datetime.combine(march(day), time(), BEIJING) for day in (first, resumed))
    usual = {"status": "suspended", "resumption_id": resumed and uuid4()}
    return Stop(starts_at=starts_at, ends_at=ends_at, event_id=uuid4(), **usual | fields)


def halted(*codes):
    return DAILY + "".join(f"{code},20260310,,S\n" for code in codes)


def compare(content, book, day=None, *, vouched=False):
    """Each difference as its code, kind and first day, with a ? if it may not be settled."""
    reader = Reader(USUAL_CALENDAR, march(20), {"830971": "920971"}, day and march(day))
    books = Books({read_code(code): Held(in_whole_days([one], USUAL_CALENDAR)) for code, one in book.items()})
    halt_list = reader.read(read_halts(content.encode()))
    comparison = Comparison(halt_list, books, USUAL_CALENDAR, march(20), is_vouched_for=vouched)
    found = (one for security in comparison.securities for one in comparison.differences(security))
    return [
        f"{one.security.code} {one.kind} {one.first_day.day}{'?' * bool(one.left_because)}"
        for one in found
        if one.kind != "agreed"
    ]


@pytest.mark.parametrize(
    ("content", "day", "held", "expected"),
    [
        (halted("600001"), None, stop(2), None),  # One day does not tell when it began.
        (halted("600001"), None, stop(2, 5), "missed 10"),
        (halted("600001"), None, stop(2, 10), "misdated_end 10"),
        (halted("600001"), None, stop(11), "misdated_start 10"),
        (halted("600001"), None, stop(2, status="delisted"), None),
        (DAILY + "600001,20260310,,R", None, stop(2), "missed_resumption 10"),
        (DAILY + "600001,20260310,,R", None, stop(2, 9), "misdated_end 9"),
        (DAILY + "600001,20260310,,R", None, stop(2, status="listing_suspended"), "missed_resumption 10"),
        (DAILY + "600001,20260323,,R", None, stop(2), None),  # It lies ahead.
        (DAILY + "600001,20260310,,R\n600001,20260310,09:30-09:30,S", None, stop(2), None),
        (DAILY + "600001,20260310,09:30-10:00,S", None, stop(2, 5), "missed 10"),
        (DAILY + "600001,20260310,09:30-10:00,S", None, stop(10, status="halted"), "misdated_end 10"),
        (DAILY + "".join(f"600001,202603{day:02},,S\n" for day in (6, 7, 9)), None, stop(6, 10), None),
        (OLDER + "600001,20260309,\n600001,20260309,20260312", None, stop(9), "missed_resumption 12"),
        (OLDER + "600001,20260309,20260312\n600001,20260309,", None, stop(2, 12), None),
        (OLDER + "600001,20260309,\n600001,20260310,20260311", None, stop(9, 13), "misdated_end 11"),
        (AKSHARE + "600001,2026-03-09,,连续停牌,", None, stop(5), "misdated_start 6"),
        (AKSHARE + "600001,2026-03-09,,连续停牌,", None, stop(9, 12), None),  # An old file.
        (AKSHARE + "600001,2026-03-09,,连续停牌,", 13, stop(9, 12), "misdated_end 12"),
        (AKSHARE + "600001,2026-03-09,2026-03-11,连续停牌,2026-03-12", None, stop(9), None),
        (AKSHARE + "600001,2026-03-09,2026-03-11,连续停牌,2026-03-12", 11, stop(9), None),
        (AKSHARE + "600001,2026-03-09,2026-03-11,连续停牌,2026-03-12", 12, stop(9), "missed_resumption 12"),
        (AKSHARE + "600001,2026-03-09,,连续停牌,2026-03-12", 13, stop(9), None),  # It was only expected.
        (AKSHARE + "600001,2026-03-23,,连续停牌,", None, stop(2, 5), "missed 23"),
        ("code,first_day,resumed_on\n600001,2026-03-10,2026-03-11", None, stop(9, 10), "misdated_start 10"),
    ],
)
def test_row_is_taken_for_what_it_promises(content, day, held, expected):
    assert compare(content, {"600001": held}, day) == [f"600001 {expected}"] * bool(expected)


def test_old_code_is_compared_under_its_new_one():
    assert compare(halted("830971.BJ"), {"920971": stop(9)}) == []


def test_daily_list_of_another_day_is_refused():
    with pytest.raises(BadList, match="no row of 2026-03-11; its last day is 2026-03-10"):
        compare(halted("600001"), {}, 11)


def test_list_of_shares_says_nothing_of_what_it_need_not_have():
    others = dict.fromkeys(["113971", "510971", "00971.HK", "900971", "920971"], stop(9))
    others |= {"600006": stop(9, is_leaving=True), "600007": stop(10, is_dated=False)}
    assert compare(halted(*MARKET), dict.fromkeys(MARKET, stop(9)) | others, vouched=True) == []


@pytest.mark.parametrize("false", ["000003", "600999"])
@pytest.mark.parametrize("listed", [MARKET, MARKET[2:5]])
def test_whole_list_ends_a_false_halt(listed, false):
    assert compare(halted(*listed), dict.fromkeys([*listed, false], stop(9))) == [f"{false} false 10"]


@pytest.mark.parametrize(
    ("listed", "held"),
    [
        (["600001"], ["600001", "600002"]),
        (["600001", "600003"], ["600001", "600002", "600003"]),
        (MARKET[:4], MARKET),
        (MARKET[2:], MARKET),
        (MARKET[3:], [*MARKET[3:], "000001"]),
        (MARKET[::2], MARKET),
        (MARKET, ["000001", "600004", "600999"]),
        ([f"6000{at:02}" for at in range(1, 100, 2)], ["600001", "600002", "600003"]),
    ],
    ids=["1 of 2", "2 of 3", "head", "tail", "one exchange", "holdings", "small book", "page limit"],
)
def test_absence_from_a_doubtful_list_is_reported_and_ends_nothing_unless_vouched_for(listed, held):
    book, absent = dict.fromkeys(held, stop(9)), sorted({*held} - {*listed})
    for mark in "?", "":
        found = compare(halted(*listed), book, vouched=not mark)
        assert [one for one in found if "false" in one] == [f"{code} false 10{mark}" for code in absent]


def test_last_row_of_yesterdays_list_may_have_been_lost_today():
    yesterdays = stop(9, decided=Decided(1, False, "confirm", march(9), march(9)))
    assert compare(halted(*MARKET[:-1]), dict.fromkeys(MARKET, yesterdays)) == ["600009 false 10?"]


def test_answer_with_more_pages_ends_nothing():
    page = {"fields": ["ts_code", "trade_date"], "items": [[code, "20260310"] for code in MARKET], "has_more": True}
    assert compare(json.dumps({"data": page}), dict.fromkeys([*MARKET, "000003"], stop(9))) == ["000003 false 10?"]


def test_list_with_an_unread_row_ends_nothing_even_if_vouched_for():
    book = dict.fromkeys([*MARKET, "000003"], stop(9))
    assert compare(halted(*MARKET, "OOOOO3"), book, vouched=True) == ["000003 false 10?"]
