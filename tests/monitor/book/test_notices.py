"""What titles and wording add to events, seen in the alerts that they cause."""

from dataclasses import replace

import pytest

from model import Span
from monitor.book.entries import value
from monitor.tools.dry_run import DryRun
from tests.monitor.alerting import notice, on, settings_of, take

UNDATED = "<suspension security_code=600001>"
HALT = ("03-06 18:00", "停牌公告", on(9))
RESUMPTION = ("03-13 16:00", "复牌公告", on(16, kind="resumption"))


def halt(time, **more):
    return on(9, kind="temporary_halt", **({"effective_time": time} if time else {}), **more)


STORIES = {
    "progress notices are no news": (
        [HALT, ("03-13", "停牌进展公告", UNDATED), ("03-20", "继续停牌公告", on(23, note="继续停牌"))],
        ["created suspension 9"],
    ),
    "a notice without events keeps a stop alive": (
        [HALT, ("03-27", "重组进展公告", ""), ("04-15", "停牌公告", UNDATED)],
        ["created suspension 9"],
    ),
    "other announcements do not": (
        [HALT, ("03-27", "董事会决议公告", ""), ("04-15", "停牌公告", UNDATED)],
        ["created suspension 9", "created suspension ?"],
    ),
    "nor does a bond's notice": (
        [HALT, ("03-27", "公司债券停牌进展公告", ""), ("04-15", "停牌公告", UNDATED)],
        ["created suspension 9", "created suspension ?"],
    ),
    "a new end is an update": (
        [HALT, ("03-13", "延期复牌公告", on(16, until="2026-04-16T00:00:00+08:00", note="继续停牌"))],
        ["created suspension 9", "updated suspension 9"],
    ),
    "a title gets its day": (
        [("03-06 17:00", "停牌公告", UNDATED), HALT],
        ["created suspension ?", "updated suspension 9"],
    ),
    "an undated resumption gets the next opening": (
        [HALT, ("03-13 18:00", "复牌公告", "<resumption security_code=600001>"), ("03-16", "复牌", RESUMPTION[2])],
        ["created suspension 9", "created resumption 16"],
    ),
    "a postponement without an event retracts the resumption": (
        [HALT, RESUMPTION, ("03-13 21:00", "关于延期复牌的公告", "")],
        ["created suspension 9", "created resumption 16", "retracted resumption 16"],
    ),
    "so does a cancellation": (
        [HALT, RESUMPTION, ("03-13 21:00", "关于取消复牌的公告", "")],
        ["created suspension 9", "created resumption 16", "retracted resumption 16"],
    ),
    "and a postponement that recites the old day": (
        [HALT, RESUMPTION, ("03-13 21:00", "关于延期复牌的公告", "原定于" + RESUMPTION[2])],
        ["created suspension 9", "created resumption 16", "retracted resumption 16"],
    ),
    "one with a new day moves it": (
        [HALT, RESUMPTION, ("03-13 21:00", "关于延期复牌的公告", on(20, kind="resumption"))],
        ["created suspension 9", "created resumption 16", "updated resumption 20"],
    ),
    "a request to halt is withdrawn": (
        [HALT, ("03-06 22:00", "关于停牌申请撤回的公告", "")],
        ["created suspension 9", "retracted suspension 9"],
    ),
    "an adviser's opinion on an old postponement does not": (
        [HALT, RESUMPTION, ("03-13 21:00", "关于公司延期复牌的核查意见", "")],
        ["created suspension 9", "created resumption 16"],
    ),
    "a postponed resumption is announced again": (
        [HALT, RESUMPTION, ("03-13 21:00", "延期复牌公告", ""), ("03-17", "复牌公告", on(18, kind="resumption"))],
        ["created suspension 9", "created resumption 16", "retracted resumption 16", "created resumption 18"],
    ),
    "a correcting notice moves the day back": (
        [
            ("03-02", "临时停牌", halt("09:30:00", duration="PT1H")),
            ("03-03", "更正公告", halt("09:30:00").replace("03-09", "03-05")),
        ],
        ["created temporary_halt 9", "updated temporary_halt 5"],
    ),
    "a correction moves a stop that lies ahead, however long ago it was announced": (
        [("03-02", "停牌公告", on(20)), ("03-14", "更正公告", on(31))],
        ["created suspension 20", "updated suspension 31"],
    ),
    "and one that has begun, by a few days": (
        [("03-02", "停牌公告", on(3)), ("03-16", "更正公告", on(4))],
        ["created suspension 3", "updated suspension 4"],
    ),
    "and a resumption whose day has passed": (
        [HALT, ("03-10", "复牌公告", on(11, kind="resumption")), ("03-23", "更正公告", on(12, kind="resumption"))],
        ["created suspension 9", "created resumption 11", "updated resumption 12"],
    ),
    "but not a stop that ended before the day that it gives": (
        [("03-02", "停牌公告", on(9, duration="P1D")), ("03-14", "更正公告", on(16))],
        ["created suspension 9", "created suspension 16"],
    ),
    "nor the first day of a long stop": (
        [("03-02", "停牌公告", on(3)), ("03-20", "更正公告", on(23))],
        ["created suspension 3", "created suspension 23"],
    ),
    "an early resumption does not move that of the stop before": (
        [
            HALT,
            RESUMPTION,
            ("03-17", "停牌公告", on(18)),
            ("03-19", "关于提前复牌的公告", on(20, kind="resumption")),
        ],
        ["created suspension 9", "created resumption 16", "created suspension 18", "created resumption 20"],
    ),
    "a correction does not call off its own stop": (
        [("03-06", "更正公告", on(9) + on(9, kind="resumption"))],
        ["created suspension 9", "created resumption 9"],
    ),
    "a halt is called off": (
        [HALT, ("03-06 22:00", "关于取消停牌的公告", "")],
        ["created suspension 9", "retracted suspension 9"],
    ),
    "a halt that has begun is not": ([HALT, ("03-11", "关于取消停牌的公告", "")], ["created suspension 9"]),
    "a withdrawn filing calls nothing off": (
        [HALT, ("03-06 22:00", "（已取消）停牌公告", UNDATED)],
        ["created suspension 9"],
    ),
    "lifting a warning calls nothing off": (
        [HALT, ("03-06 22:00", "撤销风险警示暨停牌公告", on(9))],
        ["created suspension 9"],
    ),
    "a resumption on the first day is not believed": (
        [HALT, ("03-06 19:00", "复牌", on(9, kind="resumption"))],
        ["created suspension 9"],
    ),
    "two halts of one day, each relayed": (
        [
            ("03-09 10:01", "临停", halt("10:00:17")),
            ("03-09 10:02", "快讯", halt("10:00:00")),
            ("03-09 10:03", "快讯", halt(None)),
            ("03-09 13:31", "临停", halt("13:30:00")),
        ],
        ["created temporary_halt 9"] * 2,
    ),
    "a second halt without a time": (
        [("03-09 10:01", "临停", halt(None)), ("03-09 13:31", "再次临停", halt(None))],
        ["created temporary_halt 9"] * 2,
    ),
    "a halt becomes a suspension": (
        [("03-09 10:01", "临停", halt("10:00:00")), ("03-09 18:00", "继续停牌", on(10, note="继续停牌"))],
        ["created temporary_halt 9", "created suspension 10"],
    ),
    "a warning of delisting is no delisting": (
        [("03-06", "股票终止上市的第二次风险提示公告", "<listing_termination security_code=600001>")],
        [],
    ),
    "a stop is called off in the body": (
        [HALT, ("03-07", "提示性公告", "经与交易所沟通，公司决定撤回停牌申请。")],
        ["created suspension 9", "retracted suspension 9"],
    ),
    "but not by a condition, nor by a bare 不停牌": (
        [HALT, ("03-07", "提示性公告", "若协议未能签署，公司将撤回停牌申请。本次增持期间股票不停牌。")],
        ["created suspension 9"],
    ),
    "a risk warning's title, relays and reminder are one fact": (
        [
            ("03-06 17:00", "关于被实施风险警示的公告", "<risk_warning security_code=600001>"),
            ("03-06 17:05", "快讯", on(10, kind="risk_warning")),
            ("03-09", "提示性公告", "<risk_warning security_code=600001>"),
        ],
        ["created risk_warning ?", "updated risk_warning 10"],
    ),
    "a warning that is added later is another, and so is its lifting": (
        [
            ("03-06", "公告", on(10, kind="risk_warning")),
            ("03-24", "叠加公告", "<risk_warning security_code=600001>"),
            ("03-26", "公告", on(30, kind="risk_warning_lifted")),
        ],
        ["created risk_warning 10", "created risk_warning ?", "created risk_warning_lifted 30"],
    ),
    "a call is alerted once, and again when its last trading day is known": (
        [
            ("03-02", "提前赎回公告", on(24, kind="early_redemption")),
            ("03-03", "赎回暨摘牌的风险提示公告", "<early_redemption security_code=600001>"),
            ("03-09", "第二次提示", on(24, kind="early_redemption", last_trading_date="2026-03-18")),
            ("03-10", "第三次提示", on(24, kind="early_redemption", last_trading_date="2026-03-18")),
        ],
        ["created early_redemption 24", "updated early_redemption 24"],
    ),
    "a call is called off, but not by a decision not to call": (
        [
            ("03-02", "提前赎回公告", on(24, kind="early_redemption")),
            ("03-03", "关于不提前赎回的公告", ""),
            ("03-04", "第一次提示", on(24, kind="early_redemption")),
            ("03-05", "关于取消提前赎回的公告", ""),
        ],
        ["created early_redemption 24", "retracted early_redemption 24"],
    ),
    "a security is delisted once": (
        [(day, "摘牌公告", "<delisting security_code=600001>") for day in ("03-06", "04-06", "06-06")],
        ["created delisting ?"],
    ),
}


def alerts_of(notices):
    jobs = [
        notice(str(number), body, title=title, published=f"2026-{published}", security_code="600001")
        for number, (published, title, body) in enumerate(notices)
    ]
    return take(DryRun(settings_of()), *jobs)


@pytest.mark.parametrize(("notices", "expected"), STORIES.values(), ids=list(STORIES))
def test_story_gives_these_alerts(notices, expected):
    def line(alert):
        day = value(alert["data"], "effective_date")
        return f"{alert['type'].split('.')[2]} {alert['data']['type']} {int(day[-2:]) if day else '?'}"

    assert [*map(line, alerts_of(notices))] == expected


def test_events_of_one_notice_share_the_code_of_a_name():
    body = on(9, short_name="岚湖科技") + "。" * 50 + "<resumption short_name=岚湖科技 effective_date=2026-03-10>"
    job = notice("a", body)
    code = job.extraction.events[0].arguments["security_code"]
    job.extraction.events[0].arguments["security_code"] = replace(code, mentions=(Span("body", 120, 126),))
    assert [alert["subject"] for alert in take(DryRun(settings_of()), job)] == ["600001", "600001"]


@pytest.mark.parametrize(("words", "is_expected"), [("停牌", False), ("预计", True), ("不超过", True)])
def test_alert_says_whether_its_end_is_definite(words, is_expected):
    (alert,) = alerts_of([("03-06", "停牌公告", on(9, duration="P1D", note=words))])
    until = alert["data"]["arguments"]["until"]
    assert (until["value"][:10], until["inferred"], until.get("expected", False)) == ("2026-03-10", True, is_expected)
