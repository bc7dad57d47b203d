"""cninfo's announcement search: its form, its answers, and the ways in which a search can be split."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Any, NamedTuple, Self

from monitor.announcements.announcement import InvalidMessage, load_json
from monitor.collector.site import Site, TooLarge
from monitor.settings.collector import Market

PATH = "/new/hisAnnouncement/query"
PAGE_SIZE = 30
"""It gives no more, whatever is asked."""
MAX_PAGES = 100
"""Any later page repeats an earlier one."""
MAX_ANSWER_BYTES = 2 * 1024 * 1024
ANSWER_SECONDS = 30

_COLUMNS = {"shares": "szse", "funds": "fund", "bonds": "bond", "neeq": "third", "hongkong": "hke"}
_PLATES = ("szmb", "szcy", "shmb", "shkcp", "bj")
_TRADES = """
    制造业 信息传输、软件和信息技术服务业 批发和零售业 电力、热力、燃气及水生产和供应业 金融业 科学研究和技术服务业
    交通运输、仓储和邮政业 建筑业 房地产业 水利、环境和公共设施管理业 采矿业 租赁和商务服务业 文化、体育和娱乐业
    农、林、牧、渔业 卫生和社会工作 教育 住宿和餐饮业 居民服务、修理和其他服务业 综合
""".split()  # noqa: SIM905
_CATEGORIES = """
    tbclts tszlq fxts kzzq gszq bcgz cqdq rcjy gszl dshgg jshgg gddh zj ndbg bndbg yjdbg sjdbg yjygjxz qyfpxzcs
    sf zf pg gqjl jj qtrz gqbd
""".split()  # noqa: SIM905


@dataclass(frozen=True)
class Query:
    market: Market
    first_day: date
    last_day: date
    word: str = ""
    plate: str = ""
    trade: str = ""
    category: str = ""

    @property
    def parts(self) -> list[Self]:
        """Narrower ones that cover it, the latest days first. Only categories overlap, and leave some out."""
        if self.first_day < self.last_day:
            return [replace(self, first_day=self.first_day + timedelta(1)), replace(self, last_day=self.first_day)]
        if self.market != "shares" or self.category:
            return []
        if not self.plate:
            return [replace(self, plate=plate) for plate in _PLATES]
        if not self.trade:
            return [replace(self, trade=trade) for trade in _TRADES]
        return [replace(self, category=f"category_{category}_szsh") for category in _CATEGORIES]

    def form(self, page: int) -> dict[str, str]:
        return {
            "column": _COLUMNS[self.market],
            "tabName": "fulltext",
            "seDate": f"{self.first_day}~{self.last_day}",
            "searchkey": self.word,
            "plate": self.plate,
            "trade": self.trade,
            "category": self.category,
            "pageNum": str(page),
            "pageSize": str(PAGE_SIZE),
            "isHLtitle": "true",
            **dict.fromkeys(("stock", "secid", "sortName", "sortType"), ""),
        }


class Page(NamedTuple):
    total: int
    """Of the records on all pages."""
    records: list[dict[str, Any]]

    @property
    def keys(self) -> set[str]:
        """A joint notice has one id, and a record under each security."""
        return {f"{record['announcementId']}/{record.get('secCode')}" for record in self.records}


async def search(site: Site, query: Query, page: int) -> Page:
    """Raises `Unavailable` for any answer that is not what akshare and RSSHub expect too."""
    answer = bytearray()
    try:
        await site.fetch(PATH, query.form(page), answer.extend, MAX_ANSWER_BYTES, ANSWER_SECONDS)
        found = _page_of(load_json(bytes(answer)))
    except TooLarge:
        raise site.fail("the answer is far too large") from None
    except InvalidMessage:
        raise site.fail("the answer is not JSON; it may be an error page") from None
    except ValueError as error:
        raise site.fail(f"the answer is not as expected: {error}") from None
    site.succeed()
    return found


def _page_of(answer: object) -> Page:
    if not isinstance(answer, dict) or not str(total := answer.get("totalAnnouncement")).isdecimal():
        raise ValueError("it has no totalAnnouncement")
    if not isinstance(records := answer.get("announcements", "missing") or [], list):  # No records come as null.
        raise ValueError("it has no list of announcements")
    if not all(isinstance(one, dict) and {"announcementId", "announcementTitle"} <= one.keys() for one in records):
        raise ValueError("a record has no announcementId or announcementTitle")
    return Page(int(str(total)), records)
