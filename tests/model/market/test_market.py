from datetime import date, datetime

import pytest

from model import BEIJING, HONG_KONG, USUAL_CALENDAR, Security, TradingCalendar, read_code


@pytest.mark.parametrize(
    ("written", "code", "exchange"),
    [
        ("600991", "600991", "SSE"),
        ("sz127991", "127991", "SZSE"),
        ("127991.SH", "127991", "SSE"),
        ("127991", "127991", None),
        ("000001.SH", "000001", "SSE"),
        ('="２９９１"', "002991", "SZSE"),
        ("2991.0", "002991", "SZSE"),
        ("991.HK", "00991", "HKEX"),
        ("830991.BJ", "830991", "BSE"),
        ("102600991.IB", "102600991", None),
    ],
)
def test_code_keeps_its_exchange_and_reads_back(written, code, exchange):
    assert read_code(written) == read_code(str(read_code(written))) == Security(code, exchange)


@pytest.mark.parametrize("written", ["", "--", "nan", "BK0732", "000000", "60099l", "6.00E+05", "1" * 10])
def test_these_are_no_codes(written):
    assert read_code(written) is None


def test_text_loses_no_zeros():
    assert [read_code(written, in_text=True) for written in ("9971", "991")] == [Security("09971", "HKEX"), None]


@pytest.mark.parametrize(
    ("code", "executor", "name", "exchange"),
    [
        ("127991", "SSE", "浦原转债", "SSE"),
        ("127991", None, "21望岭债", "SSE"),
        ("127991", None, "浦原转债", "SZSE"),
        ("159991", None, "国债ETF", "SZSE"),
        ("161991", None, "岚湖双债", None),
        ("600991", "HKEX", None, "SSE"),
        ("830991", "NEEQ", None, "NEEQ"),
        ("830991", "SSE", None, None),
    ],
)
def test_executor_or_kind_settles_a_shared_range(code, executor, name, exchange):
    assert read_code(code).placed(executor, name).exchange == exchange


def test_trading_days_pass_over_holidays_and_days_that_are_set():
    eve = date(2026, 2, 13)
    assert USUAL_CALENDAR.after(eve) == date(2026, 2, 24)
    assert TradingCalendar(closed_days=frozenset({date(2026, 2, 24)})).after(eve) == date(2026, 2, 25)
    assert TradingCalendar(open_days=frozenset({date(2026, 2, 23)})).after(eve, 2) == date(2026, 2, 24)


@pytest.mark.parametrize(("moment", "day"), [("06 00:00", 6), ("06 09:30", 6), ("06 09:31", 9), ("07 08:00", 9)])
def test_next_opening(moment, day):
    found = USUAL_CALENDAR.next_opening(datetime.fromisoformat(f"2026-03-{moment}+08:00"))
    assert found == datetime(2026, 3, day, 9, 30, tzinfo=BEIJING)


def test_hong_kong_has_holidays_of_its_own():
    assert HONG_KONG.after(date(2026, 4, 2)) == date(2026, 4, 8)  # Easter, and Qingming moved past it.
    assert (HONG_KONG.is_open(date(2026, 10, 5)), USUAL_CALENDAR.is_open(date(2026, 10, 5))) == (True, False)


def test_a_year_is_an_estimate_until_the_library_or_the_user_has_its_holidays():
    assert [year for year in (2014, 2026, 2090) if USUAL_CALENDAR.is_estimate(year)] == [2090]
    checked = TradingCalendar(closed_days=frozenset({date(2090, 1, 2)}))
    assert (checked.is_estimate(2090), checked.is_estimate(2091)) == (False, True)
