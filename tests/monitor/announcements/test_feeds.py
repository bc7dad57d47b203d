"""Records as the public feeds and users' own crawlers write them."""

import csv
import json

import pytest
from jsonschema import Draft202012Validator, FormatChecker

from monitor.announcements.announcement import Announcement, InvalidMessage
from monitor.announcements.files import read_announcements
from tests.monitor.helpers import encode, halt
from tests.monitor.saved_files import SCAN, pdf_of

TITLE = "关于股票停牌的公告"
CNINFO = {
    "id": None,
    "announcementId": "1227100042",
    "secCode": "002991",
    "secName": "<em>澄江</em>精工",
    "announcementTitle": "关于股票<em>停牌</em>的公告",
    "announcementTime": 1772726400000,
    "adjunctUrl": "finalpage/2026-03-06/1227100042.PDF",
}
EASTMONEY = {
    "art_code": "AN202603061800000042",
    "title": TITLE,
    "notice_date": "2026-03-07 00:00:00",
    "display_time": "2026-03-06 19:02:45:118",
    "codes": [
        {"stock_code": "000300", "short_name": "沪深300", "ann_type": "INV"},
        {"stock_code": "002991", "short_name": "澄江精工", "ann_type": "A,SZA"},
    ],
}
EASTMONEY_TEXT = {
    "art_code": "AN202603061800000042",
    "notice_title": TITLE,
    "notice_content": "正文",
    "eitime": "2026-03-06 19:02:45",
    "security": [{"stock": "002991", "short_name": "澄江精工"}],
    "attach_url_web": "https://example.com/42.pdf",
    "page_index": 1,
}
TUSHARE = {"ts_code": "002991.SZ", "name": "澄江精工", "title": TITLE, "ann_date": "20260306", "url": None}
AKSHARE = {"代码": 2991, "名称": "澄江精工", "公告标题": TITLE, "公告日期": "2026-03-06"}
SSE = {
    "SECURITY_CODE": "600991",
    "SECURITY_NAME": "白塔股份",
    "TITLE": TITLE,
    "URL": "/disclosure/c/600991_42.pdf",
    "SSEDATE": "2026-03-07",
    "ADDDATE": "2026-03-06 17:58:01",
}
SZSE = {
    "annId": 1227100042,
    "secCode": ["002991"],
    "secName": ["澄江精工"],
    "title": TITLE,
    "attachPath": "/disc/42.PDF",
    "publishTime": "2026-03-06 00:00:00",
}
RECORDS = [CNINFO, EASTMONEY, EASTMONEY_TEXT, TUSHARE, AKSHARE, SSE, SZSE]
OWN_NAMES = """
[feed_fields]
id = "doc_no"
title = "headline"
body = ["full_text", "payload.text"]
published = "seen"
security_code = "issuer.ticker"
"""


def parse(record, **changes):
    return Announcement.from_message(encode(record | changes))


def own_record(number, code):
    body = {"text": f"<suspension security_code={code} effective_date=2026-03-09>"}
    return {"doc_no": number, "headline": TITLE, "payload": body, "seen": "2026/3/6", "issuer": {"ticker": code}}


@pytest.fixture
def own_names(tmp_path, monkeypatch):
    (tmp_path / "dlemc.toml").write_text(OWN_NAMES)
    monkeypatch.setenv("DLEMC_CONFIG", str(tmp_path / "dlemc.toml"))


@pytest.mark.parametrize(
    ("record", "source", "feed_id", "published", "url"),
    [
        (CNINFO, "cninfo", "1227100042", "00:00:00", "static.cninfo.com.cn/finalpage/2026-03-06/1227100042.PDF"),
        (
            EASTMONEY,
            "eastmoney",
            "AN202603061800000042",
            "19:02:45.118000",
            "data.eastmoney.com/notices/detail/002991/AN202603061800000042.html",
        ),
        (EASTMONEY_TEXT, "eastmoney", "AN202603061800000042", "19:02:45", "example.com/42.pdf"),
        (SSE, "sse", "/disclosure/c/600991_42.pdf", "17:58:01", "static.sse.com.cn/disclosure/c/600991_42.pdf"),
        (SZSE, "szse", "1227100042", "00:00:00", "disc.static.szse.cn/disc/42.PDF"),
    ],
)
def test_feed_gives_its_identity_its_real_time_and_a_whole_link(record, source, feed_id, published, url):
    announcement = parse(record)
    assert (announcement.source, announcement.id, announcement.url) == (source, feed_id, f"https://{url}")
    assert announcement.published.isoformat() == f"2026-03-06T{published}+08:00"


@pytest.mark.parametrize("record", RECORDS)
def test_record_is_the_same_sent_raw_published_or_saved_as_a_table(record, tmp_path):
    announcement = parse(record)
    security = ("600991", "白塔股份") if record is SSE else ("002991", "澄江精工")
    assert (announcement.security_code, announcement.short_name, announcement.title) == (*security, TITLE)
    assert announcement.document.day.isoformat() == "2026-03-06"
    assert Announcement.from_message(announcement.to_message()) == announcement
    with (tmp_path / "a.csv").open("w", encoding="gb18030", newline="") as file:
        csv.writer(file).writerows([record, record.values()])
    assert [row.revision for row in read_announcements([tmp_path / "a.csv"])] == [announcement.revision]


@pytest.mark.parametrize("name", ["content", "内容", "notice_content", "Body"])
def test_text_that_follows_a_title_is_a_revision_of_it(name):
    first, second = parse(CNINFO), parse(CNINFO, **{name: "正文"})
    assert (second.identity, second.body, name in second.extra) == (first.identity, "正文", False)
    assert second.revision != first.revision


def test_later_page_of_a_text_does_not_displace_the_first():
    second = parse(EASTMONEY_TEXT, page_index=2)
    assert parse(EASTMONEY).identity == parse(EASTMONEY_TEXT).identity != second.identity
    assert Announcement.from_message(second.to_message()).id == second.id


@pytest.mark.parametrize(
    ("record", "original"),
    [
        (
            AKSHARE | {"公告链接": "http://example.com/detail?stockCode=002991&announcementId=1227100042&orgId=9"},
            CNINFO,
        ),
        (AKSHARE | {"网址": "https://example.com/notices/detail/002991/AN202603061800000042.html"}, EASTMONEY),
        (TUSHARE | {"url": "http://example.com/finalpage/2026-03-06/1227100042.PDF"}, CNINFO),
    ],
)
def test_id_inside_a_link_is_the_identity(record, original):
    assert parse(record).identity == parse(original).identity


def test_same_code_and_title_are_not_an_identity():
    assert parse(TUSHARE, url="https://example.com/1").id != parse(TUSHARE, url="https://example.com/2").id


@pytest.mark.parametrize(
    ("record", "published"),
    [
        (TUSHARE | {"rec_time": "2026-03-05 20:15:00"}, "2026-03-05T20:15:00+08:00"),
        (TUSHARE | {"ann_date": 20260306, "rec_time": float("nan")}, "2026-03-06"),
        (EASTMONEY | {"display_time": "", "eiTime": "2026-03-06 19:03:00:000"}, "2026-03-06T19:03:00+08:00"),
        (EASTMONEY | {"display_time": "-"}, "2026-03-07T00:00:00+08:00"),
        (CNINFO | {"announcementTime": "1772726400000"}, "2026-03-06T00:00:00+08:00"),
    ],
)
def test_best_stamp_that_can_be_read_is_the_time(record, published):
    assert parse(record).published.isoformat() == published


@pytest.mark.parametrize(
    "code", [2991, 2991.0, "2991", "2991.0", "002991.SZ", "sz002991", "002991.XSHE", "００２９９１"]
)
def test_code_comes_out_as_six_digits(code):
    assert parse(AKSHARE, 代码=code).security_code == "002991"


@pytest.mark.parametrize(
    ("title", "code"),
    [
        (TITLE, "002991"),
        ("云岫Ｂ停牌公告", "200991"),
        ("澄江精工：关于“澄江转债”摘牌的公告", "127991"),
        ("澄江精工：关于“澄江转债”及公司股票停牌的公告", "002991"),
    ],
)
def test_of_several_securities_the_titles_own_is_taken(title, code):
    names = {"127991": "澄江转债", "002991": "澄江精工", "200991": "云岫B"}
    announcement = parse(SZSE, title=title, secCode=list(names), secName=list(names.values()))
    assert (announcement.security_code, announcement.short_name) == (code, names[code])


def test_index_and_hong_kong_share_never_pass_for_mainland_shares():
    assert parse(EASTMONEY, codes=EASTMONEY["codes"][:1]).security_code is None
    assert parse(TUSHARE, ts_code="2991.HK").security_code == "02991"


def test_message_may_wrap_one_record_but_not_a_page_of_them():
    assert parse({"data": EASTMONEY_TEXT, "success": 1}) == parse(EASTMONEY_TEXT)
    with pytest.raises(InvalidMessage, match="whole response of 2 records"):
        parse({"announcements": [CNINFO, CNINFO]})


def test_our_names_beat_the_users_which_beat_the_feeds():
    record = CNINFO | {"headline": "甲", "ticker": "600991", "security_code": "920991"}
    announcement = Announcement.from_record(record, {"title": ["headline"], "security_code": ["ticker"]})
    assert (announcement.title, announcement.security_code) == ("甲", "920991")


async def test_users_names_serve_the_daemon_and_publish(own_names, system, store, dlemc, tmp_path):
    (tmp_path / "in.csv").write_text(f"doc_no,headline,full_text,seen,issuer.ticker\n2,{TITLE},{halt()},2026/3/6,2992")
    await system.send(own_record(1, "002991"))
    assert await dlemc("publish", tmp_path / "in.csv") == (0, f"published 1 to {system.settings.input_topic}\n", "")
    async with system.daemon():
        await store.reaches("current_events", 2)
    query = "SELECT announcement_id, security_code, title, published_is_date FROM announcements ORDER BY 1"
    assert await store.rows(query) == [("1", "002991", TITLE, True), ("2", "002992", TITLE, True)]


async def test_extract_takes_the_users_names_and_goes_on_past_a_scan(own_names, extractor, dlemc, tmp_path):
    seen = []
    extractor.stream = lambda documents, _: map(extractor.read, seen.extend(documents) or documents)
    (tmp_path / "a.pdf").write_bytes(pdf_of([SCAN]))
    (tmp_path / "b.json").write_bytes(encode(own_record(1, "002991")))
    status, output, errors = await dlemc("extract", tmp_path / "a.pdf", tmp_path / "b.json", "--json")
    assert (status, errors) == (1, f"{tmp_path}/a.pdf: page 1 is scanned, and OCR cannot read it\n")
    assert (json.loads(output)["id"], json.loads(output)["events"][0]["type"]) == ("1", "suspension")
    assert [(one.title, one.security_code, str(one.published)) for one in seen] == [(TITLE, "002991", "2026-03-06")]


async def test_table_of_names_written_backwards_is_explained(dlemc, monkeypatch):
    monkeypatch.setenv("DLEMC_FEED_FIELDS", '{"headline": "title"}')
    status, _, errors = await dlemc("schema")
    assert (status, "put our name first" in errors) == (1, True)


async def validator(dlemc, *subject):
    schema = json.loads((await dlemc("schema", *subject))[1])
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(schema, format_checker=FormatChecker())


async def test_schema_takes_the_records_that_are_read_and_no_bad_one(own_names, dlemc):
    announcements = await validator(dlemc, "announcement")
    for record in [*RECORDS, *(json.loads(parse(record).to_message()) for record in RECORDS), own_record(1, "002991")]:
        announcements.validate(record)
    for record in [[], {"id": 1}, {"title": " "}, {"title": ["甲"]}, {"title": "甲", "id": {}}, {"payload": {}}]:
        assert not announcements.is_valid(record)


async def test_title_body_and_corrections_are_kept_as_revisions_whose_alerts_fit_the_schema(system, store, dlemc):
    listed = CNINFO | {"announcementTitle": "<suspension security_code=002991>"}
    told = CNINFO | {"content": halt("002991")}
    revisions = [listed, told, listed, told | {"content": halt("002991", "2026-03-10")}, told | {"content": "不停牌。"}]
    async with system.daemon():
        for offset, revision in enumerate(revisions, 1):
            await system.send(revision)
            await system.commits(offset)
    kept = await store.rows("SELECT body, is_current FROM announcements ORDER BY stored_at")
    assert kept == [("", False), (halt("002991"), False), (halt("002991", "2026-03-10"), False), ("不停牌。", True)]

    alerts = await store.alerts()
    assert [alert["type"].split(".")[-1] for alert in alerts] == ["created", "updated", "updated", "retracted"]
    alone, both = await validator(dlemc, "alert"), await validator(dlemc)
    for alert in alerts:
        alone.validate(alert)
        both.validate(alert)
        assert set(alert["data"]) <= set(alone.schema["properties"]["data"]["properties"])
        assert not alone.is_valid(alert | {"data": alert["data"] | {"confidence": "high"}})
    both.validate(told)
