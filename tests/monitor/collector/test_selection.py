import pytest

from model import Schema
from monitor.announcements.announcement import Announcement
from monitor.collector.selection import Selection


@pytest.mark.parametrize(
    ("title", "is_fetched"),
    [
        ("關於股票復牌的公告", True),
        ("关于终止岚湖精机股份有限公司股票上市的公告", True),
        ("关于实际控制人筹划控制权变更的提示性公告", True),
        ("独立董事年度述职报告", False),
    ],
)
def test_a_pdf_is_fetched_where_the_title_may_announce_an_event(title, is_fetched):
    assert Selection(Schema.load(), None, None).may_announce_an_event(Announcement(id="1", title=title)) is is_fetched
