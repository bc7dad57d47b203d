"""cninfo's search and files on 127.0.0.1, as its clients describe them. It shares no code with the product."""

import random
from collections import defaultdict, deque
from contextlib import asynccontextmanager
from datetime import date, datetime, time, timedelta, timezone

from aiohttp import web
from aiohttp.test_utils import RawTestServer

BEIJING = timezone(timedelta(hours=8))
FIELDS = {"pageNum", "pageSize", "column", "tabName", "plate", "stock", "searchkey", "secid", "category", "trade"}
FIELDS |= {"seDate", "sortName", "sortType", "isHLtitle"}
ERROR_PAGE = "<html><body>系统繁忙，请稍后再试</body></html>"


def day(offset=0):
    return datetime.now(BEIJING).date() + timedelta(offset)


class Cninfo:
    def __init__(self):
        self.rows, self.files = [], {}
        self.searches, self.downloads, self.agents = [], [], set()
        self.script = defaultdict(deque)
        """Answers to give for a path, before it behaves normally again."""
        self.unsteady = None
        """With a `Random`, records of one day come in another order at each request."""

    def add(self, title, code="605971", name="岚湖精机", *, on=None, pdf=None, link=None, number=None, **facets):
        on, number = on or day(), number or 1_220_000_000 + len(self.rows)
        link = link or f"finalpage/{on}/{number}.PDF"
        record = {
            "announcementId": str(number),
            "announcementTitle": title,
            "announcementTime": int(datetime.combine(on, time(), BEIJING).timestamp() * 1000),
            "secCode": code,
            "secName": name,
            "orgId": f"gssh0{code}",
            "adjunctUrl": link,
            "adjunctType": "PDF",
        }
        usual = {"column": "szse", "plate": "shmb", "trade": "制造业", "category": "category_rcjy_szsh"}
        # Records of one midnight stand in no useful order.
        self.rows.append({"day": on, "rank": random.Random(number).random(), "record": record, **usual, **facets})
        if pdf:
            self.files[f"/{link}"] = pdf
        return f"/{link}"

    def fill(self, count, **options):
        for _ in range(count):
            self.add(f"第{len(self.rows)}号内部制度", **options)

    def answer(self, form):
        assert form.keys() == FIELDS and form["tabName"] == "fulltext"
        self.searches.append(form)
        first, last = map(date.fromisoformat, form["seDate"].split("~"))
        word, facets = form["searchkey"], [name for name in ("column", "plate", "trade", "category") if form[name]]
        rows = [row for row in self.rows if first <= row["day"] <= last and word in row["record"]["announcementTitle"]]
        rows = [row for row in rows if all(row[name] == form[name] for name in facets)]
        rows.sort(key=lambda row: (row["day"], self.unsteady.random() if self.unsteady else row["rank"]), reverse=True)
        page, size = int(form["pageNum"]), min(int(form["pageSize"]), 30)
        start = (page - 1) * size if page <= 100 else 0
        shown = [dict(row["record"]) for row in rows[start : start + size]]
        for record in shown if word else ():
            record["announcementTitle"] = record["announcementTitle"].replace(word, f"<em>{word}</em>")
        return {"totalAnnouncement": len(rows), "announcements": shown or None, "hasMore": start + size < len(rows)}

    async def handle(self, request):
        self.agents.add(request.headers["User-Agent"])
        form = dict(await request.post())
        if request.method == "GET":
            self.downloads.append(request.path)
        if script := self.script[request.path]:
            self.searches += [form] * bool(form)
            answer = script.popleft()
            return await answer(request) if callable(answer) else answer
        if (request.method, request.path) == ("POST", "/new/hisAnnouncement/query"):
            return web.json_response(self.answer(form))
        return web.Response(body=self.files[request.path]) if request.path in self.files else web.Response(status=404)


def cut_short(content):
    """An answer whose connection breaks halfway."""

    async def answer(request):
        response = web.StreamResponse(headers={"Content-Length": str(len(content))})
        await response.prepare(request)
        await response.write(content[: len(content) // 2])
        request.transport.close()
        return response

    return answer


@asynccontextmanager
async def serving_cninfo():
    service = Cninfo()
    async with RawTestServer(service.handle, host="127.0.0.1") as server:
        service.url = f"http://127.0.0.1:{server.port}"
        yield service
