"""Records with the names, the nesting and the HTML that crawlers leave, and those of the smaller exchanges."""

import csv
import json

import pytest

from monitor.announcements.announcement import Announcement, InvalidMessage
from monitor.announcements.files import Problem, read_announcements
from monitor.formats import markup
from monitor.identifiers import digest

TITLE = "关于股票停牌的公告"
NOTICE = {"id": "a", "title": TITLE}
OTHER = {"id": "b", "title": "复牌公告"}
FUND = {
    "基金代码": 159991,
    "基金名称": "澄江ETF",
    "公告标题": TITLE,
    "公告日期": "2026-03-06",
    "报告ID": "AN202603061800000042",
}
STAR = {
    "代码": "688991",
    "名称": "云岫科技",
    "公告标题": TITLE,
    "公告日期": "2026-03-06",
    "公告代码": "AN202603061800000043",
}
BEIJING = {
    "companyCd": "920991",
    "companyName": "白塔智造",
    "disclosureTitle": TITLE,
    "disclosurePostTitle": "",
    "destFilePath": "/disclosure/2026/42.pdf",
    "publishDate": "2026-03-06",
}
HONG_KONG = {
    "NEWS_ID": "12000042",
    "STOCK_CODE": "09991<br/>89991",
    "STOCK_NAME": "雲岫控股<br/>雲岫控股－Ｒ",
    "TITLE": "短暫停牌&#x2f;內幕消息",
    "DATE_TIME": "06/03/2026 08:51",
    "FILE_LINK": "/listedco/42_c.pdf",
}


def parse(record, **changes):
    return Announcement.from_record(record | changes)


@pytest.fixture
def read(tmp_path):
    def read(content, name="a.json"):
        (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
        return [item.cause if isinstance(item, Problem) else item for item in read_announcements([tmp_path / name])]

    return read


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        (FUND, ("eastmoney", "AN202603061800000042", "159991", "澄江ETF", None)),
        (STAR, ("eastmoney", "AN202603061800000043", "688991", "云岫科技", None)),
        (BEIJING, ("bse-neeq", "/disclosure/2026/42.pdf", "920991", "白塔智造", "www.bse.cn")),
        (
            BEIJING | {"companyCd": "874991"},
            ("bse-neeq", "/disclosure/2026/42.pdf", "874991", "白塔智造", "www.neeq.com.cn"),
        ),
        (HONG_KONG, ("hkex", "/listedco/42_c.pdf", "09991", "雲岫控股", "www1.hkexnews.hk")),
        (HONG_KONG | {"STOCK_CODE": 991}, ("hkex", "/listedco/42_c.pdf", "00991", "", "www1.hkexnews.hk")),
    ],
)
def test_feed_gives_the_same_announcement_raw_published_or_in_a_table(record, expected, tmp_path):
    one = parse(record)
    assert (one.source, one.id, one.security_code, one.short_name or "", one.url and one.url.split("/")[2]) == expected
    assert one.document.day.isoformat() == "2026-03-06"
    assert Announcement.from_message(one.to_message()) == one
    with (tmp_path / "a.csv").open("w", encoding="gb18030", newline="") as file:
        csv.writer(file).writerows([record, record.values()])
    assert [row.revision for row in read_announcements([tmp_path / "a.csv"])] == [one.revision]


def test_title_is_whole_and_plain():
    cancelled = parse(BEIJING, disclosurePostTitle="（已取消）")
    assert cancelled.title == Announcement.from_message(cancelled.to_message()).title == f"{TITLE}（已取消）"
    assert parse(HONG_KONG).title == "短暫停牌/內幕消息"


@pytest.mark.parametrize(("record", "source"), [(FUND, ""), (STAR, "akshare"), (BEIJING, ""), (HONG_KONG, "")])
def test_id_that_the_user_gave_keeps_its_identity(record, source):
    assert parse(record, id="7").identity == digest(source, "7")


@pytest.mark.parametrize(
    "names",
    [
        ("stock_code", "stock_name", "date", "content"),
        ("stockCode", "stockName", "publish_date", "text"),
        ("code", "name", "pub_time", "html"),
        ("symbol", "公司简称", "日期", "新闻内容"),
    ],
)
def test_columns_of_crawlers_are_read(read, names):
    values = ("2991", "澄江精工", "2026-03-06", "明日停牌。")
    own = parse(NOTICE, security_code="002991", short_name="澄江精工", published="2026-03-06", body="明日停牌。")
    (row,) = read(f"id,title,{','.join(names)}\na,{TITLE},{','.join(values)}", "a.csv")
    assert parse(NOTICE | dict(zip(names, values, strict=True))).revision == row.revision == own.revision


def test_common_word_displaces_no_exact_name():
    one = parse(
        NOTICE, date="2026-03-01", 发布日期="2026-03-06", code="600991", 股票代码="002991", text="摘要", 正文="全文"
    )
    assert (str(one.published), one.security_code, one.body) == ("2026-03-06", "002991", "全文")


@pytest.mark.parametrize(
    "fields", [{"code": 200}, {"code": "0991", "name": "雲岫控股"}, {"code": 9991, "name": "雲岫控股"}]
)
def test_code_that_may_be_something_else_is_not_guessed_at(fields):
    one = parse(NOTICE | fields)
    assert (one.security_code, one.short_name) == (None, None)
    assert "name the field stock_code" in one.warning


def test_whole_code_needs_no_name_and_a_name_needs_a_code():
    assert parse(NOTICE, code="sz002991").security_code == "002991"
    assert parse(NOTICE, name="王记者").short_name is None
    assert parse(NOTICE, stock_code="002991", name="停牌公告.pdf").short_name is None


def test_common_word_that_the_user_has_named_means_nothing_else():
    one = Announcement.from_record({"code": "600991", "text": TITLE}, {"id": ["code"], "title": ["text"]})
    assert (one.id, one.title, one.body, one.security_code, one.warning) == ("600991", TITLE, "", None, None)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda records: {"公告列表": records, "total": 2},
        lambda records: {"code": "100000", "text": "ok", "data": {"page": {"rows": records}}},
        lambda records: {"hits": {"hits": [{"_source": record} for record in records]}},
        lambda records: {f"day {at}": [record] for at, record in enumerate(records)},
        lambda records: {"result": json.dumps(records)},
        lambda records: {"data": {"content": [{"disclosures": records}]}},
        lambda records: {key: {str(at): record[key] for at, record in enumerate(records)} for key in records[0]},
        lambda records: {"data": [], "meta": {"title": "搜索结果"}, "notices": records},
    ],
)
def test_records_are_found_under_any_key(read, wrap):
    assert read(wrap([NOTICE, OTHER])) == [parse(NOTICE), parse(OTHER)]
    assert parse(wrap([NOTICE])) == parse(NOTICE)
    with pytest.raises(InvalidMessage, match="whole response of 2 records"):
        parse(wrap([NOTICE, OTHER]))


def test_response_of_the_beijing_exchange_gives_its_records(read):
    assert read(f"null({json.dumps([{'listInfo': {'content': [BEIJING]}}])})", "a.txt") == [parse(BEIJING)]
    assert read('null([{"listInfo": {"content": []}}])') == ["holds no announcements"]


def test_bad_item_among_nested_records_is_named(read):
    assert read({"notices": [{"id": "c"}, NOTICE]}) == ["there is neither a title nor a body", parse(NOTICE)]


def test_security_above_the_records_is_theirs_unless_they_name_one(read):
    records = [NOTICE, OTHER | {"stock_code": "127991"}, OTHER | {"stock_name": "云岫科技"}]
    found = read({"stock_code": "002991", "stock_name": "澄江精工", "notices": records})
    assert [(one.security_code, one.short_name) for one in found] == [
        ("002991", "澄江精工"),
        ("127991", None),
        (None, "云岫科技"),
    ]


def test_title_of_an_error_or_an_attachment_is_no_announcement():
    with pytest.raises(InvalidMessage, match="neither a title nor a body"):
        parse({"error": {"title": "Too Many Requests"}})
    assert parse({"text": "明日停牌。", "files": [OTHER]}).body == "明日停牌。"
    assert parse({"before": OTHER, "after": NOTICE}) == parse(NOTICE)


@pytest.mark.parametrize(
    ("written", "body"),
    [
        ("<p>自<span lang='EN-US'>3</span>月9日起</p><P>停牌。<script>复牌</script></P>", "自3月9日起\n停牌。"),
        ("标题\n自3月<b>9</b>日起<br>停牌。", "标题\n自3月9日起\n停牌。"),
        ("&lt;p&gt;自3月9日起停牌。&lt;/p&gt;", "自3月9日起停牌。"),
        ("自3月&#57;日起\n\n停牌 a?b=1&copy=2", "自3月9日起\n\n停牌 a?b=1&copy=2"),
        ("<div>" * 1500 + "停牌。", "停牌。"),
        ("<div><div>自<div style='display: inline'>3</div>月</div><div>停牌。</div></div>", "自3月\n停牌。"),
        ("<table><tr><td><p>002991</p><td><div><div>3月9日</div></div></table>", "002991 3月9日"),
        ("<table><tr><td>目录<td><p>停牌公告</p><p>明日停牌。</p></table>", "目录\n停牌公告\n明日停牌。"),
        ("<article>推荐</article><div><div>明日停牌。</div></div>", "推荐\n明日停牌。"),
        (["自3月9日起", "停牌。"], "自3月9日起\n停牌。"),
    ],
    ids=range(10),
)
def test_content_gives_what_a_reader_sees(written, body):
    one = parse(NOTICE, content=written)
    assert one.body == body
    assert Announcement.from_message(one.to_message()) == one


@pytest.mark.parametrize(
    "text", ["根据《关于修改<上市规则>的决定》，  <A股>、<B 股>\n\n停牌。", "若 a<b 且 p>1，R&D; 不变"]
)
def test_plain_text_with_angle_brackets_is_left_alone(text):
    assert parse(NOTICE, content=text).body == text


def test_own_body_keeps_its_offsets_unless_it_opens_as_html():
    assert parse(NOTICE, body="用<br>换行&amp;").body == "用<br>换行&amp;"
    assert parse(NOTICE, body=" <p>停牌。</p>").body == "停牌。"


def test_html_without_an_id_keeps_the_identity_that_it_is_stored_under():
    sent = "<p>停牌。</p>"
    assert parse({"title": TITLE, "content": sent}).id == digest(None, None, None, None, TITLE, sent).hex


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("<div>" * (markup.MAX_DEPTH + 1), "nested, or left open, over the limit of 2,000"),
        ("<br>" * (markup.MAX_TAGS + 1), "over the limit of 200,000"),
        ("<p> </p>", "neither a title nor a body"),
    ],
    ids=["deep", "long", "empty"],
)
def test_html_that_cannot_be_read_is_refused(content, cause):
    with pytest.raises(InvalidMessage, match=cause):
        parse({"content": content})


def test_json_in_a_code_block_and_text_after_many_blank_lines_are_read(read):
    assert read(f"```json\n{json.dumps(NOTICE)}\n```\n") == [parse(NOTICE)]
    assert read("\n" * 3000 + "停牌。", "a.txt")[0].body.strip() == "停牌。"
