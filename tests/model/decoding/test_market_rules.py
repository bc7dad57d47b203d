import re
from dataclasses import replace
from datetime import date

import pytest

from model import USUAL_CALENDAR, Argument, Document, Event, Schema, SecurityKind, Span
from model.decoding.companions import with_companions
from model.decoding.consistency import without_borrowed_moments, without_history
from model.decoding.events import with_masters
from model.decoding.last_day import with_last_trading_day
from model.decoding.subjects import with_own_names, with_whole_name, without_bystanders
from monitor.announcements.announcement import Announcement


@pytest.mark.parametrize(
    ("body", "last_day"),
    [
        ("“汀兰转债”自10月8日起停止交易。", "2026-09-30"),
        ("自10月8日（星期四）开市起，“汀兰转债”将停止交易。", "2026-09-30"),
        ("停止交易日：10月8日", "2026-09-30"),
        ("最后交易日：10月8日，此后停止交易。", "2026-10-08"),
        ("10月8日收市后停止交易。", "2026-10-08"),
        ("10月8日为最后一个交易日。", "2026-10-08"),
        ("最后交易日：10月8日\n停止交易日：10月9日", "2026-10-08"),
    ],
)
def test_a_first_day_without_trading_gives_the_trading_day_before_it(body, last_day):
    start = body.index("10月8日")
    day = Argument("10月8日", "2026-10-08", (Span("body", start, start + 5),))
    event = Event("early_redemption", True, 0.9, Span("body", 0, 1), {"last_trading_date": day})
    assert with_last_trading_day(event, Document(body=body), USUAL_CALENDAR).value("last_trading_date") == last_day


@pytest.mark.parametrize(
    ("filed_under", "body", "codes"),
    [
        ("000991,200991", "公司A股、B股股票明起停牌", ["000991", "200991"]),
        ("900991、600991", "公司A、B股明起停牌", ["900991", "600991"]),
        ("000991,200991", "公司股票明起停牌", ["000991", "200991"]),
        ("000991,200991", "公司A股股票明起停牌", ["000991"]),
        ("000991,200991", "公司B股股票明起停牌", ["200991"]),
        ("000991,127991", "公司股票明起停牌", ["000991"]),
        ("000991,127991", "公司股票及可转债明起停牌", ["000991", "127991"]),
        ("000991,127991", "公司股票明起停牌且可转债不停牌", ["000991"]),
        ("000991,000992,09991", "公司股票明起停牌", ["000991"]),
    ],
)
def test_the_feeds_other_codes_get_the_event_where_the_text_means_them(filed_under, body, codes):
    received = Announcement.from_record({"security_code": filed_under, "body": body, "published": "2027-03-08"})
    document = Announcement.from_message(received.to_message()).document
    own = {"security_code": Argument(document.security_code, document.security_code)}
    events = with_companions([Event("suspension", True, 0.9, Span("body", 0, len(body)), own)], document)
    assert [event.value("security_code") for event in events] == codes
    assert document.day == date(2027, 3, 8)


def event_in(document, kind, evidence, **roles):
    """Each role is given as its text, or as its text and its value."""

    def span(text):
        return Span("body", start := document.body.index(text), start + len(text))

    pairs = {role: (given, given) if isinstance(given, str) else given for role, given in roles.items()}
    return Event(kind, True, 0.9, span(evidence), {r: Argument(*pair, (span(pair[0]),)) for r, pair in pairs.items()})


@pytest.mark.parametrize(
    ("body", "day"),
    [
        ("股票终止上市，将于6月1日复牌并进入退市整理期。", None),
        ("股票终止上市，退市整理期的起始日为6月1日。", None),
        ("股票于6月1日退市整理期届满后终止上市。", None),
        ("退市整理期已结束，股票于6月1日终止上市。", "2027-06-01"),
        ("股票于6月1日终止上市且不进入退市整理期。", "2027-06-01"),
    ],
)
def test_a_delisting_periods_day_is_not_the_terminations(body, day):
    document = Document(body=body)
    event = event_in(document, "listing_termination", "终止上市", effective_date=("6月1日", "2027-06-01"))
    assert without_borrowed_moments([event], document)[0].value("effective_date") == day


@pytest.mark.parametrize(
    ("title", "kind", "day", "stands"),
    [
        ("半年报", "delisting", "2027-01-05", False),
        ("摘牌公告", "delisting", "2027-01-05", True),
        ("半年报", "delisting", "2027-03-05", True),
        ("进展公告", "delisting_period", "2027-02-18", True),
        ("复牌！停牌前大涨", "suspension", "2027-03-01", False),
        ("停复牌公告", "suspension", "2027-03-01", True),
        ("摘帽", "suspension", "2027-03-09", True),
    ],
)
def test_what_is_over_is_history_unless_the_title_states_it(title, kind, day, stands):
    document = Document(title=title, body="某日复牌", published=date(2027, 3, 8))
    event = event_in(document, kind, "某日", effective_date=("某日", day))
    assert (
        event in without_history([event, event_in(document, "resumption", "复牌")], document, Schema.load())
    ) == stands


@pytest.mark.parametrize(
    ("body", "kept"),
    [
        ("汀兰电子、芷岸科技披露进展。其中，汀兰电子拟易主，股票明起复牌。", ["汀兰电子"]),
        ("汀兰电子、芷岸科技披露进展。芷岸科技拟易主。其股票明起复牌。", ["芷岸科技"]),
        ("汀兰电子拟收购芷岸科技，股票明起复牌。", ["汀兰电子"]),
        ("汀兰电子拟收购芷岸科技，双方股票明起复牌。", ["汀兰电子", "芷岸科技"]),
        ("汀兰电子、芷岸科技披露预案。两家公司股票明起复牌。", ["汀兰电子", "芷岸科技"]),
    ],
)
def test_an_event_goes_to_the_companies_that_were_named_last(body, kept):
    document = Document(body=body)
    events = [
        event_in(document, "resumption", re.split("[，。]", body)[-2], short_name=name)
        for name in ("汀兰电子", "芷岸科技")
    ]
    assert [event.value("short_name") for event in without_bystanders(events, document)] == kept


def test_a_subsidiarys_event_keeps_neither_the_filers_code_nor_its_name():
    document = Document(
        body="证券代码：600991 证券简称：汀兰电子\n汀兰电子股份有限公司的控股子公司苏州芷岸科技股份有限公司"
        "（以下简称“芷岸科技”）的股票终止挂牌。"
    )
    roles = {"security_code": "600991", "short_name": "芷岸科技", "company": "汀兰电子股份有限公司"}
    event = with_own_names(event_in(document, "listing_termination", "终止挂牌", **roles), document)
    assert list(event.arguments) == ["short_name"]


def test_a_market_type_does_not_take_master_from_the_halt_beside_it():
    document = Document(body="字")
    events = with_masters([event_in(document, kind, "字") for kind in ("risk_warning", "suspension", "resumption")])
    assert [event.master for event in events] == [True, True, False]


def test_a_funds_name_that_was_cut_in_two_is_joined():
    document = Document(body="汀兰中证800增强型证券投资基金复牌")
    event = event_in(document, "resumption", "复牌", short_name="汀兰中证800", security_name="增强型证券投资基金")
    joined = with_whole_name(replace(event, security_kind=SecurityKind.FUND), document)
    assert {role: joined.value(role) for role in joined.arguments} == {"security_name": document.body[:-2]}
