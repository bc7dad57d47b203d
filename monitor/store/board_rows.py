"""The rows behind the board. Each query starts from an index, and reads only what the analysts' role may."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Any, NamedTuple
from uuid import UUID

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from model import BEIJING
from monitor.alerts.grouping import GONE_DAYS, LEAVING_DAYS, StoredFact
from monitor.alerts.lines import GONE, ON_THE_WAY_OUT
from monitor.alerts.uncoded import EXIT_TYPES, Heard
from monitor.announcements.revisions import midnight
from monitor.book.periods import Period
from monitor.store.tables import status_periods

LOOK_AHEAD = timedelta(45)
"""From a moment long past, or all later history would be read."""
_END_OF_TIME = datetime(3001, 1, 1, tzinfo=BEIJING)
_MOMENTS = "starts_at", "ends_at", "expected_end", "overdue_at", "lapses_at", "leaving_since"
_PERIOD_FIELDS = (
    *_MOMENTS,
    *("ordinal", "status", "next_status", "begun_by", "ended_by", "start_is_stated", "end_is_stated", "stated_end"),
    *("is_disputed", "event_id", "last_event_id", "leaving_event_id"),
)

_IS_EXIT = f"status IN {(*ON_THE_WAY_OUT, *GONE)}"
sa.Index(
    "ix_status_periods_exits",
    *status_periods.c["status", "start_date", "security_code"],
    postgresql_where=sa.text(_IS_EXIT),
)


def _was_announced(event_id: str) -> str:
    """An evening's notice may bear the next day's date, so the time of storing counts too."""
    return f"""(NOT :is_past OR EXISTS (
        SELECT FROM security_events own JOIN security_events other USING (fact_id)
        JOIN announcements a ON a.revision = other.revision
        WHERE own.event_id = {event_id} AND (a.published IS NULL OR least(a.published, a.stored_at) <= :at) OFFSET 0
    ))"""


_FACTS = sa.text(f"""
    WITH today (day) AS NOT MATERIALIZED (SELECT CAST(:today AS date)), near AS (
        SELECT f.* FROM facts f, today
        WHERE coalesce(effective_date, last_trading_date) BETWEEN day AND CAST(:last_day AS date)
          AND type IN ('resumption', 'early_redemption', 'risk_warning', 'risk_warning_lifted')
        UNION
        SELECT f.* FROM facts f, today
        WHERE reach BETWEEN day - 60 AND CAST(:last_day AS date) AND coalesce(effective_date, last_trading_date) IS NULL
          AND (type IN ('resumption', 'early_redemption')
               OR (type IN ('risk_warning', 'risk_warning_lifted') AND reach >= day - 10)
               OR (type IN {EXIT_TYPES} AND security_code IS NULL))
        UNION
        SELECT f.* FROM facts f, today
        WHERE security_code IS NULL AND reach BETWEEN day - 366 AND CAST(:last_day AS date)
          AND (type = 'resumption' OR (type = 'temporary_halt' AND reach >= day - 20)
               OR (type = 'suspension' AND NOT EXISTS (
                   SELECT FROM facts r WHERE r.book = f.book AND r.type = 'resumption' AND r.withdrawn_by IS NULL
                     AND r.effective_date BETWEEN coalesce(f.effective_date, f.reach) + 1 AND day - 1 OFFSET 0
               ))
               OR (type IN {EXIT_TYPES} AND coalesce(last_trading_date, effective_date) >= day - 60))
    )
    SELECT {", ".join(StoredFact._fields)} FROM near f
    WHERE withdrawn_by IS NULL AND {_was_announced("f.event_id")}
    ORDER BY coalesce(effective_date, reach), effective_time NULLS FIRST, event_id
""")
_HEARD = sa.text("""
    SELECT own.event_id, heard.* FROM security_events own, LATERAL (
        SELECT min(announced_at) AS first, max(announced_at) AS last, max(until) AS until, max(duration) AS duration,
               max(coalesce(arguments #>> '{until,text}', arguments #>> '{duration,text}')) AS stated_end
        FROM security_events WHERE fact_id = own.fact_id
    ) heard
    WHERE own.event_id = ANY (CAST(:events AS uuid[])) AND own.fact_id IS NOT NULL
""")
_PERIODS = sa.text(f"""
    WITH unusual AS (
        SELECT book, security_code, starts_at, event_id FROM status_periods
        WHERE status IN ('suspended', 'halted')
          AND during && tstzrange(CAST(:midnight AS timestamptz) - interval '1 second', :horizon)
        UNION ALL
        SELECT book, security_code, starts_at, event_id FROM status_periods
        WHERE {_IS_EXIT} AND start_date <= CAST(:last_day AS date) AND (ends_at IS NULL OR ends_at > :at) AND (
            status = 'listing_suspended'
            OR (status IN {ON_THE_WAY_OUT} AND start_date >= :leaving_from)
            OR (status IN {GONE} AND start_date >= :gone_from)
            OR security_code = ANY (CAST(:held AS text[]))
        )
    ), books AS (
        SELECT book FROM unusual u
        WHERE (NOT :held_only OR security_code IN (SELECT unnest(CAST(:held AS text[]))))
          AND (starts_at <= :at OR {_was_announced("u.event_id")})
        UNION SELECT unnest(CAST(:books AS text[]))
    )
    SELECT book, {", ".join(_PERIOD_FIELDS)} FROM books, LATERAL (
        SELECT {", ".join(_PERIOD_FIELDS)} FROM status_periods p
        WHERE book = books.book AND ordinal >= coalesce((
            SELECT ordinal FROM status_periods
            WHERE book = books.book AND starts_at < :midnight ORDER BY ordinal DESC LIMIT 1
        ), 0) AND (starts_at IS NULL OR starts_at <= :at OR (starts_at < :horizon AND {_was_announced("p.event_id")}))
        OFFSET 0
    ) around ORDER BY book, ordinal
""")
_CITATIONS = sa.text("""
    SELECT e.event_id, e.type, e.security_kind, e.confidence, e.evidence, e.announcement_id, e.source, e.title, e.url,
           e.published, f.is_disputed, f.decision_id, d.authority, d.decided_by,
           coalesce((
               SELECT new_short_name FROM facts r
               WHERE new_short_name IS NOT NULL AND r.book = f.book AND withdrawn_by IS NULL AND r.effective_date
                     BETWEEN (e.announced_at AT TIME ZONE INTERVAL '8 hours')::date AND CAST(:today AS date)
               ORDER BY r.effective_date DESC LIMIT 1
           ), e.short_name, (
               SELECT upper(name) FROM security_names n
               WHERE n.security_code = e.security_code AND role = 'short_name'
                 AND n.exchange IN ('', coalesce(e.exchange, n.exchange))
               ORDER BY since <= CAST(:today AS date) DESC, since DESC, name LIMIT 1
           ), e.security_name, e.company) AS short_name
    FROM unnest(CAST(:events AS uuid[])) AS wanted (event_id),
         LATERAL (SELECT * FROM security_events WHERE event_id = wanted.event_id OFFSET 0) e
    LEFT JOIN LATERAL (SELECT * FROM facts WHERE fact_id = e.fact_id OFFSET 0) f ON true
    LEFT JOIN decisions d ON d.decision_id = f.decision_id
""")


class Moment(NamedTuple):
    """The time that is asked about, and the database's own."""

    at: datetime
    now: datetime

    @property
    def parameters(self) -> dict[str, Any]:
        at, today = self.at, self.at.date()
        horizon = at + LOOK_AHEAD if at + LOOK_AHEAD < self.now else _END_OF_TIME
        return {
            "at": at,
            "is_past": at < self.now,
            "today": today,
            "midnight": midnight(today),
            "horizon": horizon,
            "last_day": horizon.date(),
            "gone_from": today - GONE_DAYS,
            "leaving_from": today - LEAVING_DAYS,
        }


async def begin(connection: AsyncConnection, at: datetime | None) -> Moment:
    """Also turns off JIT for the transaction: to compile these queries takes far longer than to run them."""
    query = sa.select(sa.func.clock_timestamp(), sa.func.set_config("jit", "off", True))
    now = (await connection.execute(query)).scalar_one()
    return Moment((at or now).astimezone(BEIJING), now)


async def facts(connection: AsyncConnection, moment: Moment) -> dict[str, list[StoredFact]]:
    """By book, oldest first: those that change no period, and those of books that have no periods."""
    found: dict[str, list[StoredFact]] = defaultdict(list)
    for row in await connection.execute(_FACTS, moment.parameters):
        found[row.book].append(StoredFact(*row))
    return found


async def heard(connection: AsyncConnection, events: Collection[UUID]) -> dict[UUID, Heard]:
    rows = await connection.execute(_HEARD, {"events": list(events)}) if events else ()
    return {event_id: Heard(*map(_in_beijing, values)) for event_id, *values in rows}


async def periods(
    connection: AsyncConnection, moment: Moment, books: Collection[str], held: Collection[str], *, held_only: bool
) -> dict[str, list[Period]]:
    """From the start of the day on, for `books`, those that are stopped or leaving, and `held` codes that left."""
    found: dict[str, list[Period]] = defaultdict(list)
    parameters = moment.parameters | {"books": list(books), "held": list(held), "held_only": held_only}
    for book, *values in (await connection.execute(_PERIODS, parameters)).all():
        values[: len(_MOMENTS)] = [one and one.astimezone(BEIJING) for one in values[: len(_MOMENTS)]]
        found[book].append(Period(**dict(zip(_PERIOD_FIELDS, values, strict=True))))
    return found


async def citations(connection: AsyncConnection, moment: Moment, events: Collection[UUID]) -> dict[UUID, Any]:
    """For each event, the fields of a line that describe it."""
    rows = await connection.execute(_CITATIONS, {"events": list(events), "today": moment.at.date()})
    names = list(rows.keys())
    found = (dict(zip(names, row, strict=True)) for row in rows.all())
    return {one["event_id"]: one | {"published": _in_beijing(one["published"])} for one in found}


def _in_beijing(value: Any) -> Any:
    return value.astimezone(BEIJING) if isinstance(value, datetime) else value
