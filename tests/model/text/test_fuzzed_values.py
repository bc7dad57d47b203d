"""Whatever is written for a date, a code or an amount, it has a value that can be stored, or none."""

import random
from contextlib import suppress
from datetime import date, datetime, time
from decimal import Decimal

import pytest

from model import Schema, TradingCalendar, read_code
from model.schema import ValueKind
from model.text.dates import DateReader
from model.text.values import trading_days_in, typed_value
from monitor.announcements.published import parse_published

PIECES = [
    *"0123456789〇零一二两三四五六七八九十百千万亿廿壹拾年月日号时点分秒半天周个元股张至到",
    *"-/.,:：~%()（） +eETZ０９²½٣\0\ud83d",
    *("2026", "0000", "9999", "0001", "12", "31", "24", "60", "02", "29", "600001", "1772985600", "9" * 40, "1e999"),
    *("上午", "下午", "今日", "明日", "明年", "当日", "下周", "本周", "星期", "含"),
    *("次一交易日", "个交易日", "小时", "分钟", "百分之", "人民币", "nan"),
    *("2026年3月9日", "9999年12月31日", "2026-03-09", "10:30", "+08:00", ".SZ", "SH", ".HK"),
]
DAYS = (None, date(2026, 3, 6), date(2024, 2, 29), date(1990, 1, 1), date(2099, 12, 31))
READERS = {
    ValueKind.DATE: date.fromisoformat,
    ValueKind.TIME: time.fromisoformat,
    ValueKind.DATETIME: datetime.fromisoformat,
    ValueKind.PERIOD: lambda period: [date.fromisoformat(day) for day in period.split("/")],
    ValueKind.NUMBER: lambda number: Decimal(number).is_finite(),
}


@pytest.mark.parametrize("count", [2000, pytest.param(1_500_000, marks=pytest.mark.soak)])
def test_no_text_makes_a_parser_raise(count):
    draw, calendar, read = random.Random(count), TradingCalendar(), set()
    roles = {(role.kind, role.units): role for role in Schema.load().roles.values()}.values()
    for _ in range(count):
        text = "".join(draw.choices(PIECES, k=draw.choice((1, 2, 3, 4, 6, 12))))
        dates = DateReader(draw.choice(DAYS), [text]).knowing(calendar)
        try:
            for role in roles:
                if (value := typed_value(text, role, dates, draw.choice(DAYS))) is not None:
                    assert READERS.get(role.kind, str)(value)
                    read.add(role.kind)
            read_code(text)
            trading_days_in(text)
            with suppress(ValueError):  # Its one way to refuse.
                parse_published(text)
        except Exception as error:
            error.add_note(f"for {text!r}")
            raise
    assert read >= {ValueKind.DATE, ValueKind.TIME, ValueKind.CODE, ValueKind.NUMBER}
