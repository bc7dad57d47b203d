"""Someone who reads the console's pages and sends its forms, without a browser."""

from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from monitor.sandbox import free_port
from monitor.settings import Settings

HOOK = f"http://127.0.0.1:{free_port()}/hook?token=t0ken-in-the-url"
SECRET = "s3cret-of-the-desk"
PAGES = (
    "/",
    "/securities",
    "/securities/605971",
    "/review",
    "/review/history",
    "/review/add",
    "/alerts",
    "/system",
    "/try",
)
DOUBTFUL, UNCONFIRMED = "003956", "605908"
"""Two shares of the invented market that wait in the queue."""


def console_settings(url, **changes):
    """Unless a test says otherwise, Kafka is away."""
    usual = {
        "database_url": url,
        "console_port": 0,
        "kafka_servers": f"127.0.0.1:{free_port()}",
        "receivers": {"desk": {"kind": "webhook", "url": HOOK, "secret": SECRET}},
        "rules": [{"receivers": "desk"}, {"name": "held", "receivers": "desk", "watchlist": ["605971", "003912"]}],
    }
    return Settings.model_validate(usual | changes)


class Seen(NamedTuple):
    status: int
    path: str
    headers: dict
    html: str

    def all(self, selector):
        return LexborHTMLParser(self.html).css(selector)

    def texts(self, selector):
        return [" ".join(node.text().split()) for node in self.all(selector)]

    def text(self, selector="main"):
        return " ".join(self.texts(selector))

    def values(self, selector, attribute):
        return [node.attributes.get(attribute) for node in self.all(selector)]

    def form(self, selector):
        """Its address, and its fields as they stand."""
        form = self.all(selector)[0]
        fields = {one.attributes["name"]: one.attributes["value"] or "" for one in form.css("input[name][value]")}
        chosen = {one.parent.attributes["name"]: one.attributes["value"] for one in form.css("option[selected]")}
        return form.attributes["action"], fields | chosen


class Visitor:
    def __init__(self, address, session, store):
        self.address, self.session, self.store = address, session, store

    async def request(self, method, path, headers=(), **options):
        headers = {"Accept-Language": "en", **dict(headers)}
        async with self.session.request(method, path, headers=headers, **options) as response:
            return Seen(response.status, response.url.path, response.headers, await response.text())

    async def get(self, path, **query):
        return await self.request("GET", path, params=query)

    async def post(self, path, fields):
        return await self.request("POST", path, {"Origin": self.address}, data=fields)

    async def send(self, page, typed=(), selector="main form"):
        action, fields = page.form(selector)
        return await self.post(action, fields | dict(typed))

    async def form_for(self, action, code):
        query = f"SELECT event_id FROM review_queue WHERE security_code = '{code}'"
        return await self.get(f"/review/events/{(await self.store.column(query))[0]}/{action}")

    async def decisions(self, code):
        """Each as its action, who made it, its reason and who undid it."""
        columns = "action, decided_by, reason, undone_by"
        return await self.store.rows(
            f"SELECT {columns} FROM decisions WHERE security_code = '{code}' ORDER BY decision_id"
        )

    async def alerted(self, code):
        return await self.store.column(f"SELECT kind FROM alerts WHERE security_code = '{code}' ORDER BY sequence")
