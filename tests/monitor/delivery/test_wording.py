import re

import pytest

from model import Schema
from monitor.delivery.receivers.wording import Wording
from tests.monitor.receiving import alert

SCHEMA = Schema.load()


def said(*alerts, language="zh", max_bytes=2048):
    return Wording(SCHEMA, language).message(alerts, max_bytes)[0]


def test_a_message_gives_security_event_date_evidence_and_link():
    halt = alert(effective_time=("开市", "09:30:00"), duration=("5个交易日", None))
    assert said(halt).splitlines() == [
        "【停牌】*ST岚湖 605971",
        "日期：2026-03-09 09:30",
        f"{SCHEMA.roles['duration'].chinese}：5个交易日",
        "原文：“公司股票自明日开市起停牌”",
        "公告：关于筹划重组的停牌公告",
        "发布：2026-03-08 18:05",
        "https://feed.invalid/n1.PDF",
    ]
    assert said(halt, language="en").splitlines() == [
        "[Suspension 停牌] *ST岚湖 605971",
        "Date: 2026-03-09 09:30",
        "Duration: 5个交易日",
        "Evidence: “公司股票自明日开市起停牌”",
        "Announcement: 关于筹划重组的停牌公告",
        "Published: 2026-03-08 18:05",
        "https://feed.invalid/n1.PDF",
    ]


def test_a_call_names_its_day_and_puts_the_last_trading_day_first():
    call = alert(payment_per_unit=("100.6元", "100.6"), last_trading_date=("3月3日", "2026-03-03"))
    call["data"]["type"] = "early_redemption"
    assert said(call).splitlines()[:3] == [
        "【提前赎回】*ST岚湖 605971",
        "赎回日：2026-03-09",
        "最后交易日：2026-03-03；每单位派付金额：100.6元",
    ]


def test_corrections_say_what_they_replace():
    more = {"previous": {"effective_date": "2026-03-06"}, "contradicted_by": [{"id": "n0"}]}
    updated = said(alert("updated", more=more), language="en")
    assert updated.startswith("[UPDATED: Suspension 停牌] *ST岚湖 605971\nThis replaces the earlier alert.")
    assert "Date: 2026-03-09\nBefore: Effective date 2026-03-06\nNote: another announcement" in updated
    assert said(alert("retracted")).startswith("【撤回：停牌】*ST岚湖 605971\n此前的提醒作废")


def test_an_update_does_not_list_the_details_that_it_only_adds():
    previous = dict.fromkeys(("effective_date", "executor", "duration"))
    assert "\nBefore: Effective date not stated\n" in said(alert("updated", more={"previous": previous}), language="en")


def test_what_is_unknown_is_said_to_be():
    about = dict.fromkeys(["title", "url", "published"])
    bare = alert(type="buyback", security_code=None, short_name=None, effective_date=None, about=about)
    assert said(bare) == "【Buyback】未载明证券\n日期：未载明\n原文：“公司股票自明日开市起停牌”"
    assert "日期：次一交易日" in said(alert(effective_date=("次一交易日", None)))


def test_a_digest_keeps_each_alerts_security_date_evidence_and_link_and_counts_them():
    burst = [alert(security_code=f"6000{number:02}") for number in range(50)]
    text, count = Wording(SCHEMA, "zh").message(burst, 2048)
    heading, *entries = text.split("\n\n")
    assert 5 < count < 50 and len(text.encode()) <= 2048
    assert heading == f"{count} 条提醒"
    rest = "日期：2026-03-09\n原文：“公司股票自明日开市起停牌”\nhttps://feed.invalid/n1.PDF"
    assert entries == [f"【停牌】*ST岚湖 6000{number:02}\n{rest}" for number in range(count)]


@pytest.mark.parametrize(
    "written",
    [
        '<at user_id="all">各位</at>',
        "<@all> @所有人",
        '<a href="x">点击</a>',
        "[点击](x)",
        "详见http://10.0.0.1/x",
        "详见 www.other.invalid/x",
        "甲\n\n【复牌】乙 600001\r\u2028日期",
        "\x1b[2J\u202e甲",
    ],
)
def test_a_feeds_text_stays_text(written):
    about = {"title": written, "published": written, "url": None}
    more = {"previous": {"short_name": written}}
    roles = dict.fromkeys(["security_code", "short_name", "effective_date", "duration"], written)
    text = said(alert("updated", evidence=written, about=about, more=more, **roles))
    assert len(text.splitlines()) == 8
    assert not re.search(r"[<>@\[\]【\x1b\u202e]|://|\w\.[a-z]", text[1:])


def test_numbers_keep_their_points():
    assert "票面利率为3.85%" in said(alert(evidence="票面利率\n为3.85%"))


@pytest.mark.parametrize(
    ("url", "last_line"),
    [
        ("https://feed.invalid/a?id=1&t=2026-03-08%2010", "https://feed.invalid/a?id=1&t=2026-03-08%2010"),
        ("https://feed.invalid/\n<at>[a](b) @all", "https://feed.invalid/%0A%3Cat%3E%5Ba%5D%28b%29%20%40all"),
        ("javascript:alert(1)", "发布：2026-03-08 18:05"),
        ("https://feed.invalid/" + "长" * 100, "（链接过长，未附）"),
    ],
)
def test_the_link_is_one_whole_web_address_or_absent(url, last_line):
    assert said(alert(about={"url": url})).splitlines()[-1] == last_line
