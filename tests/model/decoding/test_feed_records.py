"""From a feed's record to an event's security and date, with the default model."""

import pytest

from monitor.announcements.announcement import Announcement

TITLE = "关于筹划控制权变更的停牌公告"
TODAY, TOMORROW = (f"经申请，公司股票自{day}开市起停牌。" for day in ("今日", "明日"))
FILED = {"security_code": "600991", "short_name": "白塔股份", "published": "2027年3月8日"}
LISTED = [{"stock_code": "399001", "short_name": "深证成指", "ann_type": "INV"}, {"stock_code": "300991"}]
CASES = {
    "epoch at midnight": (
        {"announcementTitle": TITLE, "secCode": "002991", "announcementTime": 1804435200000, "content": TODAY},
        ("suspension", "002991", "2027-03-08"),
    ),
    "released before its nominal date": (
        {"art_code": "AN1", "title": TITLE, "codes": LISTED, "notice_content": TOMORROW}
        | {"notice_date": "2027-03-09 00:00:00", "display_time": "2027-03-08 20:01:02:003"},
        ("suspension", "300991", "2027-03-09"),
    ),
    "title alone": (
        {"ts_code": "920991.BJ", "name": "云岫科技", "title": "股票复牌公告", "ann_date": "20270308"},
        ("resumption", "920991", None),
    ),
    "lost zeros": (
        {"代码": 991.0, "名称": "澄江精工", "公告标题": TITLE, "公告日期": "2027-12-31", "内容": TOMORROW},
        ("suspension", "000991", "2028-01-01"),
    ),
    "lists": (
        {"annId": 1, "secCode": ["127991", "002991"], "secName": ["澄江转债", "澄江精工"], "title": "股票复牌公告"},
        ("resumption", "002991", None),
    ),
    "another zone": (
        FILED | {"title": TITLE, "body": TODAY, "published": "2027-03-08T19:10:00-05:00"},
        ("suspension", "600991", "2027-03-09"),
    ),
    "unstorable characters": (
        FILED | {"title": f"\0{TITLE}", "body": f"\udc00{TOMORROW}\0"},
        ("suspension", "600991", "2027-03-09"),
    ),
    "the text's own security": (
        FILED | {"title": "“白塔转债”摘牌公告", "body": "“白塔转债”（债券代码：113991）将于2027年3月15日摘牌。"},
        ("delisting", "113991", "2027-03-15"),
    ),
    "a stop listed after another matter in Hong Kong": (
        {"security_code": "09991", "short_name": "澄江控股", "title": "主席辭任、延遲寄發年報及暫停買賣"},
        ("suspension", "09991", None),
    ),
    "a bond filed under a share": (FILED | {"title": "关于公司债券提前摘牌的公告"}, ("delisting", None, None)),
}


@pytest.mark.parametrize(("record", "expected"), CASES.values(), ids=list(CASES))
def test_record_gives_its_event_with_the_right_security_and_day(shipped, record, expected):
    (extraction,) = shipped.extract([Announcement.from_record(record).document])
    found = [(event.type, event.value("security_code"), event.value("effective_date")) for event in extraction.events]
    assert found == [expected]
