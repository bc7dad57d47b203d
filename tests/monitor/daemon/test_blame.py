"""No message stops the daemon, and no fault of the daemon's own costs a message."""

import asyncio

import pytest
from sqlalchemy import text

from monitor.alerts.difference import Difference
from monitor.announcements import announcement
from monitor.errors import MonitorError
from monitor.pipeline import filings, transaction
from monitor.pipeline.reworking import ListFollower
from tests.monitor.daemon.test_daemon import notices
from tests.monitor.helpers import finished_job, halt
from tests.support.waiting import eventually

STEPS = {
    "parsing": (announcement, "is_translated", lambda record, *_: record.get("id"), "unreadable"),
    "the book": (filings, "filing_of", lambda revisions, texts, *_: texts[revisions[0].key].id, "unstorable"),
}


def break_step(monkeypatch, step, fails_on):
    module, name, id_of, _ = STEPS[step]
    working = getattr(module, name)

    def broken(*arguments, **options):
        if fails_on(id_of(*arguments)):
            raise KeyError("a slip")
        return working(*arguments, **options)

    monkeypatch.setattr(module, name, broken)


async def test_escapes_and_huge_numbers_within_a_saved_list_are_stored(system, store):
    surrogate = {"art_code": "AN1", "title": "x", "codes": r'[{"stock_code":"\ud83d"}]'}
    huge = {"announcementId": "1", "announcementTitle": "x", "secCode": f"[0x{'f' * 5000}]"}
    await system.send(surrogate, huge, *notices(1))
    async with system.daemon():
        await system.commits(3)
    assert (await store.count("announcements"), await store.count("dead_letters")) == (3, 0)


@pytest.mark.parametrize("step", STEPS)
async def test_a_run_of_messages_that_a_step_fails_on_is_set_aside(system, store, monkeypatch, step):
    break_step(monkeypatch, step, lambda name: name.startswith("bad"))
    await system.send(*notices(2), *notices(8, "bad"), *notices(2, "m"))
    async with system.daemon():
        await system.commits(12)
    assert await store.rows("SELECT reason, cause FROM dead_letters") == [(STEPS[step][-1], "KeyError: 'a slip'")] * 8
    assert sorted(await store.column("SELECT announcement_id FROM announcements")) == ["m0", "m1", "n0", "n1"]


@pytest.mark.parametrize("step", STEPS)
async def test_a_step_that_fails_on_everything_stops_the_daemon_and_sets_nothing_aside(
    system, store, monkeypatch, step
):
    break_step(monkeypatch, step, lambda _: True)
    await system.send(*notices(3))
    async with system.daemon() as running:
        with pytest.raises(MonitorError, match="known good message"):
            await running
    assert (await store.count("dead_letters"), await system.committed() or 0) == (0, 0)


async def test_a_message_that_always_times_out_costs_only_itself(system, store, monkeypatch):
    store_batch = transaction.store_batch

    async def slow_on_one(connection, jobs, *arguments, **options):
        if any(job.announcement.id == "slow" and not job.rejection for job in jobs):
            await connection.execute(text("SET LOCAL statement_timeout = 20"))
            await connection.execute(text("SELECT pg_sleep(60)"))
        return await store_batch(connection, jobs, *arguments, **options)

    monkeypatch.setattr(transaction, "store_batch", slow_on_one)
    await system.send(*notices(3), {"id": "slow", "body": halt()}, *notices(3, "m"))
    async with system.daemon():
        await system.commits(7)
        await system.answers("/readyz", 200)
    assert await store.rows("SELECT kafka_offset, reason FROM dead_letters") == [(3, "unstorable")]
    assert await store.count("announcements") == 6


async def test_old_dead_letters_are_pruned(system, store):
    await store.write(finished_job(b"old", 0), finished_job(b"recent", 1))
    await store.rows("UPDATE dead_letters SET created_at = now() - interval '366 days' WHERE kafka_offset = 0")

    async def only_the_recent_is_left():
        return await store.column("SELECT value FROM dead_letters") == [b"recent"]

    async with system.daemon():
        await eventually(only_the_recent_is_left)


async def test_a_stale_book_that_cannot_be_worked_out_stops_nothing(system, store, monkeypatch, logs):
    await store.write(*[finished_job(one, offset) for offset, one in enumerate(notices(5, "s"))])
    await store.rows("INSERT INTO stale_books SELECT DISTINCT book FROM book_entries")
    bad, review = (await store.column("SELECT book FROM stale_books"))[2], Difference.review
    monkeypatch.setattr(Difference, "review", lambda self, book: {}[book] if book == bad else review(self, book))
    async with system.daemon():
        await eventually(lambda: any(entry["event"] == "worked out stale books" for entry in logs))
        await system.send(*notices(1))
        await system.commits(1)
    assert await store.column("SELECT book FROM stale_books") == [bad]


async def test_a_list_that_cannot_be_applied_stops_nothing(system, store, monkeypatch, tmp_path, logs):
    (tmp_path / "all.csv").write_text("code,name\n600001,岚湖科技\n")
    monkeypatch.setattr(ListFollower, "_apply", lambda *_: {}["a slip"])
    await system.send(*notices(1))
    async with system.daemon(securities=tmp_path / "all.csv"):
        await system.commits(1)
    assert [entry["error"] for entry in logs if "the lists" in entry["event"]] == ["KeyError: 'a slip'"]


async def test_a_failure_that_does_not_come_again_sets_nothing_aside(system, store, monkeypatch):
    slips = ["n0"]
    break_step(monkeypatch, "the book", lambda name: name in slips and slips.pop())
    await system.send(*notices(1))
    async with system.daemon():
        await system.commits(1)
    assert (slips, await store.count("announcements"), await store.count("dead_letters")) == ([], 1, 0)


async def test_waiting_for_a_frozen_daemons_lock_sets_nothing_aside(system, store):
    [notice] = notices(1)
    async with system.daemon(database_timeout=1):

        async def freeze_with_the_lock(connection):
            await transaction.store_batch(connection, [finished_job(notice | {"id": "other"})], "1", store.keeper)
            await system.send(notice)
            await store.reaches("pg_locks WHERE NOT granted", 1)
            await asyncio.sleep(5)  # More than three timeouts.

        await store.database.attempt(freeze_with_the_lock)
        await system.commits(1)
    assert (await store.count("announcements"), await store.count("dead_letters")) == (2, 0)
