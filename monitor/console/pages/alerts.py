"""Alerts: who was told what, and why something was held back."""

from collections.abc import Iterable, Sequence
from datetime import timedelta
from itertools import groupby
from typing import Any

from aiohttp import web
from sqlalchemy import Row
from sqlalchemy.ext.asyncio import AsyncConnection

from model import read_code
from monitor.announcements.revisions import midnight
from monitor.console.visit import Visit
from monitor.store import alert_log, securities

ROWS = 100
MOST_NAMED = 50


async def show(visit: Visit) -> web.Response:
    query, paging = visit.query, visit.query.paging(ROWS)
    until = query.day("until")

    async def read(connection: AsyncConnection) -> Sequence[Row[Any]]:
        codes, exchange = await _codes(connection, query.text("security")[:100])
        wanted = alert_log.Filter(
            codes=codes,
            exchange=exchange,
            event_type=query.choice("type", visit.desk.schema.types),
            kind=query.choice("kind", alert_log.KINDS),
            receiver=query.text("receiver") or None,
            state=query.choice("state", alert_log.STATES),
            before=midnight(until + timedelta(1)) if until else None,
        )
        return await alert_log.newest(connection, wanted, paging.limit, paging.offset)

    page = paging.of(await visit.read(read))
    return await visit.render(
        "alerts",
        page=page,
        alerts=[
            _outcomes(rows) for _, rows in groupby(page.rows, lambda row: (row.subject_id, row.revision, row.kind))
        ],
        states=alert_log.STATES,
        kinds=alert_log.KINDS,
        is_filtered=any(map(query.text, ("security", "type", "kind", "receiver", "state", "until"))),
    )


def _outcomes(rows: Iterable[Row[Any]]) -> list[list[Row[Any]]]:
    """Receivers with whom it went the same way share a line."""
    alike: dict[object, list[Row[Any]]] = {}
    for row in rows:
        alike.setdefault((row.state, row.reason, row.failures, row.error, row.is_late and row.sent_at), []).append(row)
    return list(alike.values())


async def _codes(connection: AsyncConnection, written: str) -> tuple[list[str] | None, str | None]:
    """An alert keeps the code that it was sent with, so former codes count too."""
    if not written:
        return None, None
    code = read_code(written)
    named = [code.code] if code else [row.code for row in await securities.matching(connection, written, MOST_NAMED)]
    codes = await securities.every_code(connection, named)
    return codes, code.exchange if code and len(codes) == 1 else None
