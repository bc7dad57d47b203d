"""The books as they are stored: in any order, by several daemons, and when something else than a notice changes."""

import asyncio
import random
from datetime import date

import pytest

from monitor.pipeline import transaction
from tests.monitor.alerting import heard, notice, on, owed
from tests.monitor.deciding import reread
from tests.monitor.helpers import finished_job
from tests.monitor.histories import history, shuffled_with_repeats
from tests.support.waiting import eventually

TABLES = "status_periods", "facts", "book_entries"
EVENING = {"published": "2026-03-06 18:00"}
BY_NAME = "<suspension short_name=岚湖科技 effective_date=2026-03-09>"


async def stored_books(store):
    return [await store.column(f"SELECT t::text FROM {table} t ORDER BY 1") for table in TABLES]


async def afresh(store):
    await store.rows("INSERT INTO stale_books SELECT DISTINCT book FROM book_entries")
    await store.rows("TRUNCATE status_periods, facts")
    await store.rework()
    return await stored_books(store)


@pytest.mark.parametrize("seed", range(6))
async def test_step_by_step_and_several_daemons_at_once_store_the_books_that_are_worked_out_afresh(store, seed):
    jobs = history(seed, 50)
    for job in jobs:
        await store.write(job)
    in_order, alerts = await stored_books(store), await store.count("alerts")
    assert all(in_order) and await afresh(store) == in_order
    assert await store.count("alerts") == alerts

    await store.rows("TRUNCATE announcements, alerts, alert_chains, security_names, status_periods, facts CASCADE")
    await store.rework()
    mixed, draw = shuffled_with_repeats(jobs, seed), random.Random(seed)
    while mixed:
        batches = [[mixed.pop() for _ in range(min(draw.randint(1, 4), len(mixed)))] for _ in range(3)]
        await asyncio.gather(*(store.write(*batch) for batch in batches))  # A deadlock would not be retried.
    assert await stored_books(store) == in_order


async def test_new_receiver_hears_only_of_what_is_stated_from_then_on(store):
    await store.write(*history(1))
    await store.restart({"receivers": "desk", "types": "all"})
    await store.write(
        notice("live", on(9), **EVENING), notice("progress", "", title="重组进展", security_code="600001")
    )
    assert await heard(store, "desk") == ["created 9 live"]


async def test_other_securities_are_stored_while_one_is_locked(store):
    async def hold(connection):
        await transaction.store_batch(connection, [notice("a", on(9))], "v", store.keeper)
        await store.write(notice("b", on(9, "600002")))
        assert await heard(store) == ["created 9 b"]

    await store.database.attempt(hold)


async def test_name_that_is_learned_while_its_event_is_being_stored_still_finds_it(store):
    async def learn(connection):
        filed = notice("filed", "", security_code="600001", short_name="岚湖科技", **EVENING)
        await transaction.store_batch(connection, [filed], "v", store.keeper)
        waiting.append(asyncio.create_task(store.write(notice("wire", BY_NAME, **EVENING))))
        await eventually(
            lambda: store.count("pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'")
        )

    waiting = []
    await store.database.attempt(learn)
    await waiting[0]
    assert await store.column("SELECT security_code FROM suspension_periods") == ["600001"]


async def test_code_that_comes_late_updates_the_alert_under_its_first_key(store, tmp_path):
    await store.write(notice("wire", BY_NAME, **EVENING))
    (tmp_path / "all.csv").write_text("代码,名称\n600001,岚湖科技\n", "utf-8")
    await store.restart(securities=tmp_path / "all.csv")
    await store.write(notice("filed", on(9), **EVENING))

    assert await store.rows("SELECT kind, key, payload ->> 'subject' FROM alerts ORDER BY sequence") == [
        ("created", "岚湖科技", "岚湖科技"),
        ("updated", "岚湖科技", "600001"),
    ]
    data = (await owed(store))[1]["data"]
    assert data["arguments"]["security_code"] == {"text": "600001", "value": "600001", "mentions": [], "inferred": True}
    assert (data["exchange"], data["previous"]) == ("SSE", {"security_code": None})
    query = "SELECT security_code FROM {} WHERE announcement_id = 'wire'"
    assert [await store.column(query.format(view)) for view in ("current_events", "security_events")] == [
        [None],
        ["600001"],
    ]


async def test_name_that_passes_to_another_security_in_the_list_takes_no_past_event(store, tmp_path):
    await store.write(notice("old", BY_NAME, security_code="600001", short_name="岚湖科技", **EVENING))
    (tmp_path / "all.csv").write_text("code,name\n600002,岚湖科技\n", "utf-8")
    await store.restart(securities=tmp_path / "all.csv")
    await store.write(notice("new", BY_NAME.replace("2026", "2099"), published="2099-03-06"))
    assert await store.column("SELECT security_code FROM security_events ORDER BY published") == ["600001", "600002"]


async def test_same_digits_on_two_exchanges_are_two_securities(store):
    await store.write(
        *(notice(mark, on(9, "127003"), security_code=f"127003.{mark}", **EVENING) for mark in ("SH", "SZ"))
    )
    assert await store.column("SELECT exchange FROM security_status ORDER BY 1") == ["SSE", "SZSE"]
    assert await heard(store) == ["created 9 SH", "created 9 SZ"]


async def test_day_that_the_exchange_closes_moves_an_end_and_tells_the_receivers(store):
    await store.write(notice("a", on(9, duration="P1D"), **EVENING))
    await store.restart(closed_days=[date(2026, 3, 10)])
    assert await store.column("SELECT (ends_at AT TIME ZONE 'Asia/Shanghai')::text FROM suspension_periods") == [
        "2026-03-11 09:30:00"
    ]
    assert [alert["data"].get("previous") for alert in await owed(store)] == [
        None,
        {"until": "2026-03-10T09:30:00+08:00"},
    ]


async def test_daemon_works_out_the_books_of_deleted_announcements_without_an_alert(system, store):
    await store.write(notice("a", on(9), **EVENING), notice("b", on(12, kind="resumption"), **EVENING))
    await store.rows("DELETE FROM announcements WHERE announcement_id = 'b'")
    async with system.daemon():
        await store.reaches("suspension_periods WHERE ends_at IS NULL", 1)
    await store.write(notice("c", on(9), **EVENING))
    assert await heard(store) == ["created 9 a", "created 12 b"]


async def test_notice_that_is_filed_under_an_a_and_a_b_share_is_current_under_both(store):
    def filed(code, offset):
        return finished_job({"id": "a", "title": "<suspension>", "security_code": code, **EVENING}, offset)

    await store.write(filed("600001", 0))
    await store.write(filed("900001", 1), filed("600001", 2))
    assert await store.column("SELECT security_code FROM announcements WHERE is_current ORDER BY 1") == [
        "600001",
        "900001",
    ]


async def test_notice_that_names_thousands_of_securities_takes_all_their_locks(store):
    await store.write(notice("list", "".join(on(9, str(100000 + number)) for number in range(2000)), **EVENING))
    assert await store.count("suspension_periods") == await store.count("alerts") == 2000


@pytest.mark.parametrize("day", ["0001-01-01", "9999-12-31"])
async def test_absurd_dates_are_stored_as_no_dates(store, day):
    roles = f"security_code=600001 effective_date={day} last_trading_date={day} duration=P9999D"
    await store.write(notice("a", f"<suspension {roles}><delisting {roles}>", published="2026-03-06"))
    assert await store.column("SELECT start_date FROM suspension_periods") == [date(2026, 3, 6)]


async def test_joint_notice_under_two_a_shares_stops_both(store):
    body = "岚湖科技拟吸收合并沅舟精工，双方股票停牌。"
    for code, name in ("600001", "岚湖科技"), ("600002", "沅舟精工"):
        job = notice("joint", body, security_code=code, short_name=name, **EVENING)
        job.extraction = notice("joint", on(9, code)).extraction
        await store.write(job)
    assert await heard(store) == ["created 9 joint"] * 2
    assert await store.column("SELECT security_code FROM suspension_periods ORDER BY 1") == ["600001", "600002"]


async def test_reading_that_finds_the_same_sends_nothing_though_a_later_notice_gives_the_end(store):
    first = notice("first", on(9, duration="P1D"), **EVENING)
    await store.write(first, notice("second", on(9, until="2026-03-10T09:30:00+08:00"), published="2026-03-06 19:00"))
    before = await heard(store)
    await reread(store, first, first.announcement.body)
    assert await heard(store) == before == ["created 9 first"]
