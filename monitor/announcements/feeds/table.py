"""The one table of what each feed calls the fields of an announcement. `[feed_fields]` adds a user's names to it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from model import Exchange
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
    other_sites: Mapping[Exchange | None, str] = field(default_factory=dict)
    """In place of `site`, for these exchanges' securities."""
    link_source: str = ""
    """If set, a record without an id takes its link's path as one, under this source. It too must never change."""
    relayed_ids: tuple[str, ...] = ()
    """Fields that hold the id of the site from which the feed took the record."""
    title_end: str = ""
    """A field that continues the title, with words such as （已取消）."""
    is_hong_kongs: bool = False
    """Its codes are Hong Kong's, its dates begin with the day, and its texts are HTML."""
    page_number: str = ""
    """The field that numbers the pages of a long text."""
    web_page: str = ""
    """The link of a record that has none."""


CRAWLERS = Feed(
    source="",
    marks=(),
    names={
        "title": ("公告名称", "新闻标题"),
        "body": ("新闻内容", "content_html", "html", "text"),
        "published": (
            *("published_at", "pub_time", "pub_date", "release_time", "release_date", "announcement_date"),
            *("announce_date", "datetime", "date", "日期", "time", "时间"),
        ),
        "security_code": ("公司代码", "债券代码", "symbol", "code"),
        "short_name": ("stock_name", "公司简称", "债券简称", "name"),
        "url": ("pdf_url", "link", "新闻链接"),
    },
)
"""What crawlers call their columns. Where `[feed_fields]` gives one of these words a meaning, it has no other."""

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
        link_source="sse",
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
        relayed_ids=("公告代码",),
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
    # Records of the feeds below are also stored under ids of the user's, with no source. Those identities must hold,
    # so a source comes only with the feed's own id. Their names come last, so that they displace none of those above.
    Feed(  # akshare's funds.
        source="",
        marks=("基金代码+报告ID",),
        names={"security_code": ("基金代码",), "short_name": ("基金简称", "基金名称")},
        relayed_ids=("报告ID",),
    ),
    Feed(  # The Beijing exchange and NEEQ, whose records look the same.
        source="",
        marks=("disclosureTitle", "destFilePath"),
        names={
            "title": ("disclosureTitle",),
            "published": ("publishDate",),
            "security_code": ("companyCd",),
            "url": ("destFilePath",),
        },
        common_words={"short_name": ("companyName",)},
        site="https://www.neeq.com.cn",
        other_sites={"BSE": "https://www.bse.cn"},
        link_source="bse-neeq",
        title_end="disclosurePostTitle",
    ),
    Feed(  # HKEXnews. Its TITLE, STOCK_CODE and STOCK_NAME are everyone's names.
        source="",
        marks=("NEWS_ID+FILE_LINK", "LONG_TEXT+FILE_LINK", "股份代號"),
        names={
            "title": ("標題", "公告標題"),
            "body": ("內容",),
            "published": ("發放時間", "發佈時間"),
            "security_code": ("股份代號",),
            "short_name": ("股份簡稱", "股份名稱"),
        },
        common_words={"url": ("FILE_LINK",)},
        site="https://www1.hkexnews.hk",
        link_source="hkex",
        is_hong_kongs=True,
    ),
    CRAWLERS,
)

VAGUE_CODES = ("symbol", "code")
"""These may hold a status or a category. They count if they hold a whole code, or have a name beside them."""
VAGUE_NAME = "name"
"""It may be an author's or a file's. It counts beside a code, if it is short and has no dot."""
VAGUE_BODY = "text"
"""It may be a response's message. It counts unless records are wrapped beside it."""

LINK_IDS = {
    "cninfo": re.compile(r"(?:[?&]announcementId=|finalpage/[\d-]{10}/)(\d+)(?=$|&|#|\.)", re.IGNORECASE),
    "eastmoney": re.compile(r"[/_=](AN\d{10,})"),
}
"""The sites whose ids stand in their links, where feeds that pass their records on leave nothing else."""
