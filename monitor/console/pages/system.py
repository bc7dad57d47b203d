"""System: the feeds, the lag, the receivers and the dead letters."""

import asyncio
from functools import partial
from typing import Any

from aiohttp import web
from sqlalchemy.ext.asyncio import AsyncConnection

from monitor.console.inputs import Inputs, Problem, posted
from monitor.console.once import Done
from monitor.console.visit import Visit
from monitor.errors import MonitorError, Unavailable
from monitor.store import dead_letters, receivers, reviewing
from monitor.tools.doctor import OVERDUE_SECONDS
from monitor.tools.replay import replay

LETTERS = 50
MOST_REPLAYED = 500
SHOWN_BYTES = 20_000


async def show(visit: Visit) -> web.Response:
    reason = visit.query.text("reason") or None

    async def read(connection: AsyncConnection) -> dict[str, Any]:
        return {
            "receivers": await receivers.survey(connection, visit.desk.settings),
            "letters": await dead_letters.find(connection, reason=reason, limit=LETTERS),
            "counts": await reviewing.waiting_letters(connection),
        }

    found, lag = await asyncio.gather(visit.read(read), visit.desk.lag.latest())
    return await visit.render(
        "system", reason=reason, lag=lag, most_replayed=MOST_REPLAYED, overdue_seconds=OVERDUE_SECONDS, **found
    )


async def letter(visit: Visit) -> web.Response:
    """Its bytes may be anything that was sent to the topic by mistake, so they are not for readers."""
    number = Inputs(visit.request.match_info).number("letter") or 0
    await visit.require_rights()
    try:
        row, message = await visit.read(partial(dead_letters.load, letter_id=number))
    except Unavailable:
        raise
    except MonitorError:
        raise Problem(404, "没有第 {} 号死信。", "There is no dead letter {}.", number) from None
    content = message.value or b""
    shown = content[:SHOWN_BYTES].decode(errors="backslashreplace").replace("\0", "\\x00")
    return await visit.render("letter", letter=row, shown=shown, size=len(content), is_cut=len(content) > SHOWN_BYTES)


async def replay_letters(visit: Visit) -> web.Response:
    """One `letter`, or the oldest of those that wait, perhaps for one `reason`."""
    desk, form = visit.desk, Inputs(await posted(visit.request))
    number = form.number("letter")

    async def work() -> Done:
        waiting = await desk.database.attempt(partial(dead_letters.find, reason=form.text("reason") or None))
        chosen = sorted(row.id for row in waiting if number in (None, row.id))[:MOST_REPLAYED]
        if refused := await replay(desk.settings, desk.database, chosen):
            raise Problem(
                422,
                "已重放 {} 条。以下死信超过了主题的 max.message.bytes：{}",
                "Replayed {}. These are larger than the topic's max.message.bytes: {}",
                *(len(chosen) - len(refused), ", ".join(map(str, refused))),
            )
        return Done("replayed", len(chosen))

    await visit.require_rights()
    return await visit.act(form, work, "/system")


async def retry_receiver(visit: Visit) -> web.Response:
    form = Inputs(await posted(visit.request))
    name = form.choice("receiver", visit.desk.settings.receiver_names) or ""

    async def work() -> Done:
        dropped, queued = await visit.desk.database.attempt(partial(receivers.retry, name=name))
        return Done("queued", queued, dropped=dropped)

    await visit.require_rights()
    return await visit.act(form, work, "/system")


async def pulse(visit: Visit) -> web.Response:
    """A page with nothing but what every page has, for those that refresh nothing else."""
    response = await visit.render("base")
    response.set_status(503 if visit.outage else 200)
    return response


async def health(_visit: Visit) -> web.Response:
    """Only that the process answers: a restart cures no outage of the database."""
    return web.json_response({"status": "ok"})
