"""One request: who makes it, in which language, and what every page tells them."""

import getpass
import os
from collections.abc import Awaitable, Callable
from datetime import datetime, timedelta
from functools import cache
from typing import NamedTuple, TypeVar

from aiohttp import web
from sqlalchemy.ext.asyncio import AsyncConnection
from yarl import URL

from model import BEIJING
from monitor.alerts.silence import Feed, feeds_at
from monitor.console.desk import Desk
from monitor.console.inputs import Inputs, Problem
from monitor.console.links import link, own_page
from monitor.console.logins import Login
from monitor.console.once import Done
from monitor.console.templating import templates
from monitor.console.words import Words
from monitor.errors import MonitorError
from monitor.identifiers import digest
from monitor.store import feeds, migrate, reviewing
from monitor.store.database import Work

T = TypeVar("T")

PREFERENCES = {"lang": ("zh", "en"), "theme": ("auto", "light", "dark")}
"""Any address may set one, and a cookie keeps it."""
YEAR_SECONDS = 365 * 86_400


class Pulse(NamedTuple):
    now: datetime
    may_write: bool
    feeds: list[Feed]


class Visit:
    def __init__(self, request: web.Request, desk: Desk) -> None:
        self.request = request
        self.desk = desk
        self.query = Inputs(request.query)
        self.login: Login | None = None
        self.pulse: Pulse | None = None
        self.outage: str | None = None
        """Why there is no pulse."""
        self.theme = self._preference("theme") or "auto"
        asks_for_english = not request.headers.get("Accept-Language", "zh").lower().startswith(("zh", "*"))
        language = self._preference("lang") or ("en" if asks_for_english else "zh")
        self.words = Words("en" if language == "en" else "zh", desk.schema)

    @property
    def is_admitted(self) -> bool:
        return bool(self.login or not self.desk.sessions)

    @property
    def who(self) -> str:
        return self.login.name if self.login else _system_user()

    @property
    def now(self) -> datetime:
        return self.pulse.now if self.pulse else datetime.now(BEIJING)

    @property
    def may_act(self) -> bool:
        return bool(self.pulse and self.pulse.may_write) and (not self.login or self.login.role == "reviewer")

    @property
    def why_read_only(self) -> tuple[str, str]:
        if self.login and self.login.role == "reader":
            return "当前账号只能查看，不能操作。", "This login may read, but not act."
        return (
            "控制台的数据库账号没有写权限，不能操作。",
            "The console's database user may not write, so actions are unavailable.",
        )

    @property
    def done(self) -> Done | None:
        return self.desk.once.outcome(self.query.text("done"))

    def here(self, **changes: object) -> str:
        """This page's address, without what was meant only once."""
        kept = {name: value for name, value in self.query.texts.items() if name not in ("done", *PREFERENCES)}
        query = {name: str(value) for name, value in (kept | changes).items() if value not in (None, "")}
        return own_page(str(self.request.rel_url.with_query(query)), "/")

    def switched(self, **preference: str) -> str:
        """This page in another language or theme. An action that failed may have no page to show again."""
        resource = self.request.match_info.route.resource
        has_page = resource is None or any(route.method == "GET" for route in resource)
        return self.here(**preference) if has_page else link("/", **preference)

    def back(self, otherwise: str) -> str:
        return own_page(self.query.text("back"), otherwise)

    def then_back(self, path: str, **query: object) -> str:
        """The address of a form that returns to this page."""
        return link(path, **query, back=self.here())

    async def read(self, work: Work[T]) -> T:
        async def after_the_pulse(connection: AsyncConnection) -> T:
            await self._take_pulse(connection)
            return await work(connection)

        return await self.desk.database.attempt(after_the_pulse)

    async def require_rights(self) -> None:
        await self.desk.database.attempt(self._take_pulse)
        if not self.may_act:
            raise Problem(403, *self.why_read_only)

    async def act(self, form: Inputs, work: Callable[[], Awaitable[Done]], otherwise: str) -> web.Response:
        """Does the work once for this form as it was filled in, and leads back to a page that tells what came of it."""
        key = digest(self.who, self.request.path, *(part for field in form.texts.items() for part in field)).hex
        await self.desk.once.do(key, work)
        return redirect(str(URL(self.back(otherwise), encoded=True).update_query(done=key)))

    async def render(self, template: str, status: int = 200, **values: object) -> web.Response:
        """Without the database too, for the pages that do not need it."""
        if self.is_admitted and not (self.pulse or self.outage):
            try:
                await self.desk.database.attempt(self._take_pulse)
            except MonitorError as error:
                self.outage = str(error)
        page = templates.get_template(f"{template}.html").render(visit=self, t=self.words, **values)
        response = web.Response(text=page, status=status, content_type="text/html")
        for name, choices in PREFERENCES.items():
            if self.query.text(name) in choices:
                self.remember(response, name, self.query.text(name))
        return response

    def cookie(self, name: str) -> str:
        return self.request.cookies.get(f"dlemc_{name}", "")

    def remember(self, response: web.Response, name: str, value: str, seconds: int | None = YEAR_SECONDS) -> None:
        """Behind a proxy, only the browser's Origin tells that the connection is encrypted."""
        is_secure = self.request.headers.get("Origin", "").startswith("https://")
        response.set_cookie(f"dlemc_{name}", value, max_age=seconds, httponly=True, samesite="Lax", secure=is_secure)

    def _preference(self, name: str) -> str | None:
        return next((one for one in (self.query.text(name), self.cookie(name)) if one in PREFERENCES[name]), None)

    async def _take_pulse(self, connection: AsyncConnection) -> None:
        if self.pulse:
            return
        desk = self.desk
        rights = await reviewing.rights(connection) if desk.checked_version else None
        if not rights or rights.version != desk.checked_version:
            desk.checked_version = None
            desk.checked_version = await migrate.check_version(connection)
            rights = await reviewing.rights(connection)
        assert rights
        limit, now = timedelta(minutes=desk.settings.stale_feed_minutes), rights.now.astimezone(BEIJING)
        heard = await feeds.last_heard(connection)
        self.pulse = Pulse(now, rights.may_write, feeds_at(now, heard, limit, desk.settings.calendar))


def redirect(address: str) -> web.Response:
    return web.Response(status=303, headers={"Location": address})


@cache
def _system_user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container may run under a number that has no name.
        return f"uid {os.getuid()}"
