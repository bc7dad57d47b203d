from datetime import date
from decimal import Decimal

import cn2an
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from model import Schema
from model.text.dates import DateReader
from model.text.values import typed_value

ROLES = Schema.load().roles
seeded = settings(derandomize=True, max_examples=200, deadline=None)


def value(role, written, published=date(2027, 5, 10), also_written=()):
    return typed_value(written, ROLES[role], DateReader(published, also_written), date(2027, 5, 11))


@pytest.mark.parametrize(
    ("role", "written", "expected"),
    [
        ("effective_date", "二○二七年十一月二十日", "2027-11-20"),
        ("effective_date", "二O一O年八月三日", "2010-08-03"),
        ("effective_date", "二0一二年十月十日", "2012-10-10"),
        ("effective_date", "２０２７ 年\n５ 月 12 日", "2027-05-12"),
        ("effective_date", "2027/5/3", "2027-05-03"),
        ("effective_date", "2027.11.3", "2027-11-03"),
        ("effective_date", "20271103", "2027-11-03"),
        ("effective_date", "5月12号(周三)", "2027-05-12"),
        ("effective_date", "明", "2027-05-11"),
        ("effective_date", "今天", "2027-05-10"),
        ("effective_date", "明年1月4日", "2028-01-04"),
        ("effective_date", "次一交易日", None),
        ("effective_date", "2027年2月30日", None),
        ("effective_date", "2027-11", None),
        ("effective_date", "2027年5月", None),
        ("effective_time", "9时41分07秒", "09:41:07"),
        ("effective_time", "１０：３０", "10:30:00"),
        ("effective_time", "下午2点半", "14:30:00"),
        ("effective_time", "十时三十分", "10:30:00"),
        ("effective_time", "開市", "09:30:00"),
        ("effective_time", "下午开市", "13:00:00"),
        ("effective_time", "25:00", None),
        ("until", "10:30", "2027-05-11T10:30:00+08:00"),
        ("until", "当日14时57分", "2027-05-11T14:57:00+08:00"),
        ("until", "6月1日", "2027-06-01T00:00:00+08:00"),
        ("until", "2027年5月12日10:30", "2027-05-12T10:30:00+08:00"),
        ("until", "2027年5月12日上午10:30", "2027-05-12T10:30:00+08:00"),
        ("until", "2027-05-12 10:30", "2027-05-12T10:30:00+08:00"),
        ("until", "明日下午2:30", "2027-05-11T14:30:00+08:00"),
        ("duration", "一小时", "PT1H"),
        ("duration", "30分钟", "PT30M"),
        ("duration", "两个月", "P2M"),
        ("duration", "10个交易日", None),
        ("term", "二十年", "P20Y"),
        ("term", "182天", "P182D"),
        ("term", "3+2年", None),
        ("interest_period", "2026年3月2日起至2027年3月1日", "2026-03-02/2027-03-01"),
        ("interest_period", "2026年9月2日（含）至3月1日", "2026-09-02/2027-03-01"),
        ("interest_period", "2026-03-02至2027-03-01", "2026-03-02/2027-03-01"),
        ("issue_amount", "1,286.5億元", "128650000000"),
        ("issue_amount", "人民币十五亿元", "1500000000"),
        ("issue_amount", "1.2万亿元", "1200000000000"),
        ("issue_amount", "8亿", "800000000"),
        ("issue_amount", "12.5", None),
        ("issue_amount", "300万张", None),
        ("issue_amount", "5亿美元", None),
        ("listed_shares", "3,333.34 万股", "33333400"),
        ("coupon_rate", "３.８５％", "0.0385"),
        ("payment_per_unit", "1.915元/张", "1.915"),
        ("trading_unit", "10张", "10"),
        ("executor", "上海證券交易所", "SSE"),
        ("executor", "全国股转公司", "NEEQ"),
        ("executor", "本所", None),
        ("security_code", "００２９９１", "002991"),
        ("security_code", "600991.SH", "600991"),
        ("short_name", "“＊ST 望\n川Ｂ”", "*ST望川B"),
    ],
)
def test_written_forms_give_their_typed_values(role, written, expected):
    assert value(role, written) == expected


@pytest.mark.parametrize(
    ("published", "written", "expected"),
    [
        (date(2027, 12, 30), "1月3日", "2028-01-03"),
        (date(2028, 1, 2), "12月29日", "2027-12-29"),
        (date(2027, 12, 31), "明日", "2028-01-01"),
        (None, "1月3日", None),
        (None, "今日", None),
    ],
)
def test_a_date_without_a_year_follows_the_day_of_publication(published, written, expected):
    assert value("effective_date", written, published) == expected


def test_a_bonds_first_day_does_not_lend_its_year_to_the_coupon():
    assert value("effective_date", "5月18日", also_written=["2024年5月18日"]) == "2027-05-18"


def test_without_a_day_of_publication_the_year_comes_from_the_same_date_in_full():
    assert value("effective_date", "5月18日", None, ["2024年5月18日"]) == "2024-05-18"


@seeded
@given(st.dates(date(1990, 1, 1), date(2099, 12, 31)), st.sampled_from("〇○O0零"))
def test_any_date_in_chinese_numerals_is_read(day, zero):
    year = "".join((zero + "一二三四五六七八九")[int(digit)] for digit in str(day.year))
    assert value("effective_date", f"{year}年{cn2an.an2cn(day.month)}月{cn2an.an2cn(day.day)}日") == day.isoformat()


@seeded
@given(st.decimals("0.01", "99999", places=2), st.sampled_from([("", 1), ("万", 10**4), ("亿", 10**8)]))
def test_any_amount_is_exact(figure, scale):
    assert Decimal(value("issue_amount", f"{figure:,}{scale[0]}元")) == figure * scale[1]


@seeded
@given(st.sampled_from(list(ROLES)), st.text("0129十二两零○年月日时点分秒半万亿元%,.:-/至个百٣", max_size=14))
def test_no_span_makes_typing_raise(role, written):
    assert isinstance(value(role, written), str | None)
