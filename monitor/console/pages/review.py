"""Review: the queue, the history of decisions, and undoing one."""

from collections import Counter
from functools import partial

from aiohttp import web
from sqlalchemy.ext.asyncio import AsyncConnection

from monitor.console.inputs import LAST_PAGE, Inputs, Problem, posted
from monitor.console.once import Done
from monitor.console.visit import Visit, redirect
from monitor.errors import Unavailable
from monitor.pipeline import deciding
from monitor.review.request import Refused
from monitor.store import reviewing, securities
from monitor.store.review_queue import REASONS, waiting

ROWS = 30


async def queue(visit: Visit) -> web.Response:
    paging, reason = visit.query.paging(ROWS), visit.query.choice("reason", REASONS)
    # Whole, since the view costs as much for one row as for all, and the counts need all.
    queued = await visit.read(partial(waiting, types=visit.desk.alerted_types, reasons=REASONS, limit=ROWS * LAST_PAGE))
    rows = [row for row in queued if reason in (None, row.reason)][paging.offset :]
    if not rows and paging.number > 1:  # The last row of the last page has been decided.
        return redirect(visit.here(page=None, done=visit.query.text("done")))
    counts = dict.fromkeys(REASONS, 0) | Counter(row.reason for row in queued)
    return await visit.render("review", reason=reason, page=paging.of(rows), counts=counts)


async def history(visit: Visit) -> web.Response:
    paging, with_lists = visit.query.paging(ROWS), visit.query.choice("lists", ["yes"])
    authority = None if with_lists else "review"
    rows = await visit.read(
        partial(reviewing.page_of_history, limit=paging.limit, offset=paging.offset, authority=authority)
    )
    return await visit.render("history", page=paging.of(rows), with_lists=with_lists)


async def undo_form(visit: Visit, reason: str = "", refusal: str | None = None, status: int = 200) -> web.Response:
    if not (decision := await visit.read(partial(reviewing.one, decision_id=_number(visit)))):
        raise Problem(404, "没有第 {} 号决定。", "There is no decision {}.", _number(visit))
    return await visit.render("undo", status, decision=decision, reason=reason, refusal=refusal)


async def undo(visit: Visit) -> web.Response:
    desk, form, number = visit.desk, Inputs(await posted(visit.request)), _number(visit)
    reason = form.text("reason")

    async def take_back(connection: AsyncConnection) -> Done:
        undone = await deciding.undo(connection, desk.keeper, number, visit.who, reason)
        statuses = await securities.statuses_by_digits(connection, undone.security_code)
        return Done("undone", number, undone.alerts, statuses=statuses)

    async def work() -> Done:
        async with desk.deciding:
            return await desk.database.attempt(take_back)

    await visit.require_rights()
    try:
        return await visit.act(form, work, "/review/history")
    except (Refused, Unavailable) as error:
        return await undo_form(visit, reason, visit.words.refusal(str(error)), 422)


def _number(visit: Visit) -> int:
    return Inputs(visit.request.match_info).number("decision") or 0
