"""docs/queries.md shows the rows that its queries give, and the benchmark of them still runs."""

from dataclasses import replace
from datetime import datetime

import asyncpg
from sqlalchemy import text

from benchmarks import queries as benchmark
from benchmarks.worked_queries import worked_queries
from model import BEIJING, Argument, Event, Span
from monitor.store import analysts
from tests.monitor.helpers import finished_job
from tests.monitor.notices import in_days


def said(kind, evidence, day, time=None, **roles):
    """A role is its value, or its text and its value."""
    return kind, evidence, {"effective_date": str(day), "effective_time": time, **roles}


FIRST_DAY = said("suspension", "公司股票自2025年3月3日开市起停牌", "2025-03-03", "09:30:00")
COUPON = said("interest_payment", "本期债券每张派息3.85元", in_days(3), payment_per_unit="3.85")
STORY = {
    "a0 2024-04-30 600001 青岚股份": [said("name_change", "简称变更为*ST青岚", "2024-05-06", new_short_name="*ST青岚")],
    "a1 2025-03-01 600001 *ST青岚": [FIRST_DAY],
    "a2 2025-03-03 600001 *ST青岚": [FIRST_DAY],
    "a3 2025-03-07 600001 *ST青岚": [said("suspension", "公司股票自3月10日起继续停牌", "2025-03-10")],
    "a4 2025-03-14 600001 *ST青岚": [
        said("resumption", "公司股票于2025年3月17日开市起复牌", "2025-03-17", "09:30:00"),
        said("name_change", "证券简称同日变更为青岚科技", "2025-03-17", new_short_name="青岚科技"),
    ],
    "b1 2025-03-03 000002 澄湖电子": [
        said(
            *("suspension", "公司股票自2025年3月4日开市起停牌，预计2025年3月18日前披露方案", "2025-03-04", "09:30:00"),
            until=("2025年3月18日", "2025-03-18T00:00:00+08:00"),
        )
    ],
    "c1 2025-01-02 830003 北辰精工": [said("listing", "公司股票于2025年1月6日上市", "2025-01-06")],
    "c2 2025-03-10 920003 北辰精工": [
        said("temporary_halt", "自10时起临时停牌30分钟", "2025-03-10", "10:00:00", duration=("30分钟", "PT30M"))
    ],
    "c3 2025-03-04 920003 北辰精工": [said("suspension", "公司股票自2025年3月6日起停牌", "2025-03-06")],
    "c4 2025-03-05 920003 北辰精工": [],
    f"d1 {in_days(-2)} 149004 23云港01": [COUPON],
    f"d2 {in_days(-1)} 149004 23云港01": [COUPON],
    f"e1 {in_days(-1)} 149005 23云港02": [said("interest_payment", "本期债券下月付息", in_days(30))],
}


def announcement(offset, heading, statements):
    name, published, code, short_name = heading.split()
    title, opening = ("关于复牌暨变更证券简称的公告", "本次筹划事项已经终止。") if name == "a4" else ("公告", "")
    title = "关于取消停牌的公告" if name == "c4" else title
    body = opening + "".join(f"{evidence}。" for _, evidence, _ in statements)
    record = {"id": name, "title": title, "body": body, "published": published, "url": f"https://example.com/{name}"}
    job = finished_job(record | ({} if statements else {"security_code": code}), offset)
    events = []
    for kind, evidence, roles in statements:
        span = Span("body", body.index(evidence), body.index(evidence) + len(evidence))
        arguments = {
            role: Argument(*(value if isinstance(value, tuple) else (value, value)), (span,))
            for role, value in (roles | {"security_code": code, "short_name": short_name}).items()
            if value
        }
        events.append(Event(kind, not events, 0.9, span, arguments))
    job.extraction = replace(job.extraction, events=tuple(events))
    return job


def shown(value):
    if isinstance(value, datetime):
        return f"{value.astimezone(BEIJING):%Y-%m-%d %H:%M}"
    return "" if value is None else str(value)


async def test_each_query_gives_an_analyst_the_rows_on_the_page(store, settings, subtests):
    await store.rows("INSERT INTO code_changes VALUES ('830003', '920003')")
    await store.write(*(announcement(offset, *told) for offset, told in enumerate(STORY.items())))
    await store.rows(
        "UPDATE deliveries d SET sent_at = now() FROM alerts a"
        " WHERE a.alert_id = d.alert_id AND event_type = 'suspension'"
    )
    assert await store.database.attempt(lambda connection: analysts.admit(connection, settings.analyst_role))
    page = worked_queries()
    assert [query.heading.partition(".")[0] for query in page] == [str(number) for number in range(1, 11)]

    async def check(connection):
        await connection.execute(text(f"SET LOCAL ROLE {settings.analyst_role}"))
        for query in page:
            with subtests.test(query.heading):
                result = await connection.exec_driver_sql(query.sql)
                assert [list(result.keys()), *([shown(value) for value in row] for row in result)] == query.table

    await store.database.attempt(check)


async def test_benchmark_fills_this_schema_and_tells_a_scan_from_a_lookup(store, database_url):
    connection = await asyncpg.connect(database_url)
    try:
        await benchmark.fill(store.database, connection, 2000)
        assert await store.count("security_events") == 2000
        assert await store.count("security_status") == 20
        for sql in (await benchmark.queries(store.database)).values():
            await connection.fetch(sql)
        published = "SELECT * FROM security_events WHERE announced_at BETWEEN '2025-03-01' AND '2025-03-31'"
        assert (await benchmark.measure(connection, published, timings=1)).scanned == set()
        scan = await benchmark.measure(connection, "SELECT * FROM events WHERE confidence > 1", timings=1)
        assert scan.faults[:3] == ["no rows", "no index", "scans events"]
        lookup = await benchmark.measure(connection, f"SELECT * FROM events WHERE effective_date = '{in_days(0)}'", 1)
        assert (lookup.indexes, lookup.scanned) == ({"ix_events_date"}, set())
    finally:
        await connection.close()
