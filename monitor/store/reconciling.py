"""The books as a list of halts is compared with them. An analyst may read all of it."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import Any

from sqlalchemy import Row, select, text
from sqlalchemy.ext.asyncio import AsyncConnection

from model import BEIJING, Security, TradingCalendar
from monitor.announcements.revisions import midnight
from monitor.review.reconciling.stops import (
    OFF_THE_MARKET,
    REASON,
    Books,
    Decided,
    Held,
    Rejection,
    Stop,
    Uncoded,
    in_whole_days,
)
from monitor.store.tables import code_changes

_MARGIN = timedelta(30)
"""A stop that ended this long before the list's first day may still be one that it misdates."""
_DAY_OF_LIST = rf"CAST(substring(reason FROM '^{REASON}(\d{{4}}-\d\d-\d\d)') AS date)"
_DECIDED = f"""
    SELECT decision_id, authority = 'review' AS is_persons, action, stopped_through,
           coalesce(CASE WHEN authority <> 'review' THEN {_DAY_OF_LIST} END,
                    CAST(decided_at AT TIME ZONE 'Asia/Shanghai' AS date)) AS day
    FROM decisions WHERE decision_id = ANY (:numbers)
"""
_PERIODS = """
    SELECT p.*, f.decision_id, first.source AS first_source, first.published AS first_published,
           (SELECT decision_id FROM facts WHERE book = p.book AND event_id = p.end_event_id) AS end_decision_id
    FROM status_periods p
    LEFT JOIN facts f ON f.book = p.book AND f.event_id = p.event_id
    LEFT JOIN events e ON e.event_id = f.fact_id
    LEFT JOIN announcements first ON first.revision = e.revision
    WHERE p.during && tstzrange(:since, NULL) AND {which}
    ORDER BY p.book, p.ordinal
"""
_STOPS = "p.status IN ('suspended', 'halted')"
_OF_THE_CODES = "p.security_code = ANY (:codes)"
_EVERY_STOP = text(_PERIODS.format(which=f"({_STOPS} OR (p.status = ANY (:gone) AND {_OF_THE_CODES}))"))
_OWN_STOPS = text(_PERIODS.format(which=f"({_STOPS} OR p.status = ANY (:gone)) AND {_OF_THE_CODES}"))
_REJECTIONS = """
    SELECT security_code, exchange, type, coalesce(effective_date, reach) AS day, decision_id FROM facts p
    WHERE decision_id IS NOT NULL AND withdrawn_by IS NOT NULL AND security_code IS NOT NULL
      AND type IN ('suspension', 'temporary_halt', 'resumption')
"""
_UNCODED = text("""
    SELECT coalesce(e.short_name, e.security_name, e.company) AS name, coalesce(f.effective_date, f.reach), f.event_id
    FROM facts f JOIN events e USING (event_id)
    WHERE f.security_code IS NULL AND f.type = 'suspension' AND f.withdrawn_by IS NULL AND f.reach >= :since
      AND coalesce(e.short_name, e.security_name, e.company) IS NOT NULL
      AND NOT EXISTS (
          SELECT FROM facts later WHERE later.book = f.book AND later.type = 'resumption' AND later.withdrawn_by IS NULL
            AND later.effective_date BETWEEN coalesce(f.effective_date, f.reach) AND :day
      )
    ORDER BY 2, 3
""")
_NEWEST_LIST = text(f"""
    SELECT max(greatest({_DAY_OF_LIST}, stopped_through)) FROM decisions
    WHERE authority = 'halt_list' AND undone_at IS NULL
""")
_SHORT_NAMES = text("""
    SELECT DISTINCT ON (security_code, exchange) security_code, nullif(exchange, '') AS exchange, upper(name) AS name
    FROM security_names WHERE security_code = ANY (:codes) AND role = 'short_name'
    ORDER BY security_code, exchange, since <= :day DESC, since DESC, name
""")


async def short_names(connection: AsyncConnection, securities: Collection[Security], day: date) -> dict[Security, str]:
    """As the directory has them on that day."""
    rows = await connection.execute(_SHORT_NAMES, {"codes": [one.code for one in securities], "day": day})
    known = {Security(row.security_code, row.exchange): row.name for row in rows}
    return {one: name for one in securities if (name := known.get(one) or known.get(Security(one.code)))}


async def renumbered(connection: AsyncConnection) -> dict[str, str]:
    return {row.old_code: row.new_code for row in await connection.execute(select(code_changes))}


async def load(
    connection: AsyncConnection,
    days: tuple[date, date],
    codes: Collection[str],
    calendar: TradingCalendar,
    *,
    only_these: bool = False,
) -> Books:
    """From the first of the list's `days` on. Of the securities that have left the market, only those with `codes`."""
    since = days[0] - _MARGIN
    wanted = {"since": midnight(since), "gone": list(OFF_THE_MARKET), "codes": list(codes)}
    periods = (await connection.execute(_OWN_STOPS if only_these else _EVERY_STOP, wanted)).all()
    rejections = text(f"{_REJECTIONS} AND {_OF_THE_CODES}" if only_these else _REJECTIONS)
    rejected = (await connection.execute(rejections, wanted)).all()
    numbers = {row.decision_id for row in (*periods, *rejected)} | {row.end_decision_id for row in periods}
    decided = {
        row.decision_id: Decided(row.decision_id, row.is_persons, row.action, row.day, row.stopped_through)
        for row in await connection.execute(text(_DECIDED), {"numbers": [*filter(None, numbers)]})
    }

    securities: dict[Security, Held] = defaultdict(Held)
    for row in periods:
        securities[Security(row.security_code, row.exchange)].stops.append(_stop(row, decided))
    for held in securities.values():
        held.stops = in_whole_days(held.stops, calendar)
    for row in rejected:
        rejection = Rejection(row.type != "resumption", row.day, decided[row.decision_id])
        securities[Security(row.security_code, row.exchange)].rejections.append(rejection)
    uncoded = [Uncoded(*row) for row in await connection.execute(_UNCODED, {"since": since, "day": days[1]})]
    books = Books(dict(securities), uncoded)
    return books if only_these else replace(books, newest_list=await connection.scalar(_NEWEST_LIST) or date.min)


def _stop(row: Row[Any], decided: dict[int, Decided]) -> Stop:
    is_resumed, is_from_a_list = row.ended_by == "resumption", row.first_source == "halt_list"
    return Stop(
        status=row.status,
        starts_at=row.starts_at.astimezone(BEIJING),
        ends_at=_local(row.ends_at),
        event_id=row.event_id,
        resumption_id=row.end_event_id if is_resumed else None,
        ends_by_itself=row.ended_by in ("until", "duration"),
        is_end_put_off=is_resumed
        and not row.end_is_stated
        and row.ends_at == midnight(row.ends_at.astimezone(BEIJING).date()),
        is_dated=bool(row.start_is_stated),
        is_leaving=row.leaving_since is not None or row.is_leaving,
        expected_end=_local(row.expected_end),
        overdue_at=_local(row.overdue_at),
        lapses_at=_local(row.lapses_at),
        first_published=None if is_from_a_list else _local(row.first_published),
        # A decision is published when it is made, whatever day it speaks of.
        last_published=None if row.source in ("halt_list", "review") else _local(row.published),
        is_from_a_list=is_from_a_list,
        name=row.short_name,
        decided=decided.get(row.decision_id),
        end_decided=decided.get(row.end_decision_id) if is_resumed else None,
    )


def _local(moment: datetime | None) -> datetime | None:
    return moment and moment.astimezone(BEIJING)
