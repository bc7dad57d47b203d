"""One security: its status, its periods, its announcements, and what people have decided about it."""

from functools import partial
from typing import Any

from aiohttp import web
from sqlalchemy.ext.asyncio import AsyncConnection

from model import Security, read_code
from monitor.console.inputs import Inputs
from monitor.console.notices import about, read_notices
from monitor.console.pages import search
from monitor.console.timeline import Timeline
from monitor.console.visit import Visit
from monitor.store import notices, reviewing, securities

PERIODS, NOTICES, DECISIONS = 12, 10, 10


async def show(visit: Visit) -> web.Response:
    written = Inputs(visit.request.match_info).text("code")
    code = read_code(written)
    known = await visit.read(partial(securities.with_digits, code=code.code)) if code else []
    if not (code and (security := search.the_one_meant(code, known))):
        return await search.results(visit, written, status_if_none=404)
    found = await visit.read(partial(_read, visit, security, known))
    return await visit.render("security", security=security, **found)


async def _read(
    visit: Visit, security: Security, same_digits: list[Security], connection: AsyncConnection
) -> dict[str, Any]:
    statuses = await securities.statuses(connection, same_digits)
    old_codes = await securities.old_codes(connection, security)

    paging = visit.query.paging(PERIODS, "periods")
    periods = paging.of(await securities.periods(connection, security, paging.limit, paging.offset))
    paging = visit.query.paging(DECISIONS, "decisions")
    decisions = paging.of(await reviewing.history_of(connection, security, old_codes, paging.limit, paging.offset))

    only_events = visit.query.choice("only", ["events"])
    codes, paging = [] if only_events else [security.code, *old_codes], visit.query.paging(NOTICES)
    revisions = paging.of(await notices.of_security(connection, security, codes, paging.limit, paging.offset))
    return {
        "now": statuses.pop(security),
        "twins": statuses,
        "old_codes": old_codes,
        "names": await securities.names(connection, security),
        "periods": periods,
        "timeline": Timeline(periods.rows, visit.now) if periods.rows else None,
        "decisions": decisions,
        "only_events": only_events,
        "revisions": revisions,
        "notices": await read_notices(connection, revisions.rows, about(security)),
    }
