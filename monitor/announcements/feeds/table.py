"""The one table of what each feed calls the fields of an announcement. `[feed_fields]` adds a user's names to it."""

import re
from dataclasses import dataclass, field

from monitor.settings.feed_fields import FeedFields


@dataclass(frozen=True, kw_only=True)
class Feed:
    source: str
    """Part of every stored identity, so it must never change."""
    marks: tuple[str, ...]
    """A record is this feed's if it has any of these fields; `a+b` means both."""
    names: FeedFields
    common_words: FeedFields = field(default_factory=dict)
    """Names that mean this only in the feed's own records."""
    site: str = ""
    """What its relative links are relative to."""
    link_is_id: bool = False
    page_number: str = ""
    """The field that numbers the pages of a long text."""
    web_page: str = ""
    """The link of a record that has none."""


FEEDS = (
    Feed(
        source="cninfo",
        marks=("announcementId", "announcementTitle", "adjunctUrl"),
        names={
            "id": ("announcementId",),
            "title": ("announcementTitle",),
            "published": ("announcementTime",),
            "security_code": ("secCode",),
            "short_name": ("secName",),
            "url": ("adjunctUrl",),
        },
        site="https://static.cninfo.com.cn",
    ),
    Feed(
        source="eastmoney",
        marks=("art_code",),
        names={
            "id": ("art_code",),
            "title": ("notice_title",),
            "body": ("notice_content",),
            # notice_date is nominal, and may be the day after release.
            "published": ("display_time", "eiTime", "notice_date"),
            "security_code": ("codes.stock_code", "security.stock"),
            "short_name": ("codes.short_name", "security.short_name"),
            "url": ("attach_url_web", "attach_url"),
        },
        page_number="page_index",
        web_page="https://data.eastmoney.com/notices/detail/{security_code}/{id}.html",
    ),
    Feed(
        source="tushare",
        marks=("ts_code",),
        names={"published": ("rec_time", "ann_date"), "security_code": ("ts_code",)},
        common_words={"short_name": ("name",)},
    ),
    Feed(
        source="sse",
        marks=("SSEDATE", "ADDDATE", "BULLETIN_TYPE"),
        # Its SECURITY_CODE, TITLE and URL are our own names in capitals.
        names={"published": ("ADDDATE", "SSEDATE"), "short_name": ("SECURITY_NAME",)},
        site="https://static.sse.com.cn",
        link_is_id=True,
    ),
    Feed(
        source="szse",
        marks=("annId", "attachPath", "secCode+publishTime"),
        names={
            "id": ("annId",),
            "published": ("publishTime",),
            "security_code": ("secCode",),
            "short_name": ("secName",),
            "url": ("attachPath",),
        },
        site="https://disc.static.szse.cn",
    ),
    Feed(
        source="akshare",
        marks=("代码+公告标题", "公告标题+公告链接", "公告标题+网址"),
        names={
            "title": ("公告标题",),
            "published": ("公告时间", "公告日期"),
            "security_code": ("代码",),
            "short_name": ("简称", "名称"),
            "url": ("公告链接", "网址"),
        },
    ),
    Feed(  # What people call the fields that they add themselves.
        source="",
        marks=(),
        names={
            "id": ("公告ID",),
            "title": ("标题",),
            "body": ("content", "内容", "正文", "公告内容", "公告正文"),
            "published": ("发布时间", "发布日期", "披露时间", "披露日期"),
            "security_code": ("证券代码", "股票代码", "stock_code"),
            "short_name": ("证券简称", "股票简称", "股票名称"),
            "url": ("链接",),
        },
    ),
)

LINK_IDS = {
    "cninfo": re.compile(r"(?:[?&]announcementId=|finalpage/[\d-]{10}/)(\d+)(?=$|&|#|\.)", re.IGNORECASE),
    "eastmoney": re.compile(r"[/_=](AN\d{10,})"),
}
"""The sites whose ids stand in their links, where feeds that pass their records on leave nothing else."""
