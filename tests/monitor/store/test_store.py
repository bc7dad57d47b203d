"""The write transaction and the schema, on real PostgreSQL."""

import asyncio
import itertools
import re
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import partial
from pathlib import Path

import asyncpg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import text

from model import BEIJING, Schema, SecurityKind
from monitor.errors import MonitorError, Unavailable
from monitor.pipeline import transaction
from monitor.store import events, migrate, outbox, pacing, tables
from monitor.store.database import Database
from scripts.write_schema import SCHEMA, schema_of
from tests.monitor.helpers import finished_job, halt


def revision(body, offset, **position):
    return finished_job({"id": "a", "title": "公告", "body": body}, offset, **position)


async def test_migrated_schema_is_the_declared_one(store):
    def differences(connection):
        context = MigrationContext.configure(connection, opts={"compare_server_default": True})
        return [found for found in compare_metadata(context, tables.metadata) if found[0] != "remove_table_comment"]

    assert await store.database.attempt(lambda connection: connection.run_sync(differences)) == []
    columns = await store.column("SELECT attname FROM pg_attribute WHERE attrelid = 'current_events'::regclass")
    assert set(tables.ROLE_TYPES) == set(Schema.load().roles) <= set(columns)


async def test_schema_file_is_what_the_migrations_build(store, database_url):
    """Both are loaded and dumped again, since pg_dump's layout differs between versions."""
    dumps = []
    for script in schema_of(database_url), SCHEMA.read_text(encoding="utf-8"):
        connection = await asyncpg.connect(database_url)
        await connection.execute(f"DROP SCHEMA public CASCADE; CREATE SCHEMA public; {script}")
        await connection.close()
        dumps.append(schema_of(database_url))
    assert dumps[0] == dumps[1], "run `make schema`"


async def test_of_three_migrations_at_once_one_does_the_work(settings):
    async with Database(settings) as database:
        with pytest.raises(MonitorError, match="no schema yet; run `dlemc migrate`"):
            await database.attempt(migrate.check_version)
        results = await asyncio.gather(*(database.attempt(migrate.upgrade) for _ in range(3)))
        assert [before for before, _ in results].count(None) == 1
        assert await database.attempt(migrate.check_version) == results[0][1]


@pytest.mark.parametrize("work", [migrate.check_version, migrate.upgrade])
async def test_newer_schema_is_refused(store, work):
    await store.rows("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(MonitorError, match=r"\(9999\) is newer"):
        await store.database.attempt(work)


async def test_values_get_their_sql_types_and_an_added_role_is_kept(store):
    arguments = (
        "effective_date=2026-03-09 effective_time=10:30:00 until=2026-03-09T10:30:00+08:00 duration=PT1H term=P5Y "
        "interest_period=2025-08-17/2026-08-16 issue_amount=1000000000000 coupon_rate=0.0415 pledgee=甲';--"
    )
    job = finished_job({"id": "a", "body": f"<pledge {arguments}>", "published": "2026-03-06", "crawler": {"page": 3}})
    job.extraction = replace(
        job.extraction, events=(replace(job.extraction.events[0], security_kind=SecurityKind.BOND),)
    )
    await store.write(job)

    assert await store.rows(
        "SELECT type, effective_date, effective_time, until, duration, term::text, interest_period::text, issue_amount,"
        " coupon_rate, security_code, arguments -> 'pledgee' ->> 'value', evidence, model_version FROM current_events"
    ) == [
        (
            *("pledge", date(2026, 3, 9), time(10, 30), datetime(2026, 3, 9, 10, 30, tzinfo=BEIJING)),
            *(timedelta(hours=1), "5 years", "[2025-08-17,2026-08-17)", 10**12, Decimal("0.0415"), None, "甲';--"),
            *(job.announcement.body, "scripted-1"),
        )
    ]
    assert await store.rows("SELECT published, published_is_date, extra FROM announcements") == [
        (datetime(2026, 3, 6, tzinfo=BEIJING), True, {"crawler": {"page": 3}})
    ]
    for version, expected in ("scripted-1", [*job.extraction.events]), ("another", []):
        loaded = await store.database.attempt(partial(events.load, versions={job.announcement.revision: version}))
        assert loaded == {job.announcement.revision: expected}


async def test_repeats_within_and_across_batches_change_nothing(store):
    jobs = [revision(halt(), 0), revision(halt(), 1), finished_job(b"bad", 2)]
    assert await store.write(*jobs) == [jobs[0], jobs[2]]
    assert await store.write(*jobs, version="scripted-2") == []
    counts = [await store.count(table) for table in ("announcements", "events", "alerts", "deliveries", "dead_letters")]
    assert counts == [1] * 5


async def test_other_bytes_at_a_known_position_are_another_dead_letter(store):
    await store.write(finished_job(b"before the topic was made anew", 0))
    await store.write(finished_job(b"after", 0))
    assert await store.count("dead_letters") == 2


async def test_failed_transaction_leaves_nothing(store):
    async def fail_at_the_end(connection):
        await transaction.store_batch(connection, [revision(halt(), 0), finished_job(b"bad", 1)], "v", store.keeper)
        await connection.execute(text("SELECT pg_terminate_backend(pg_backend_pid())"))

    with pytest.raises(Unavailable):
        await store.database.attempt(fail_at_the_end)
    assert [await store.count(table) for table in ("announcements", "alerts", "dead_letters")] == [0, 0, 0]


async def test_a_server_that_cannot_start_a_session_is_waited_for(store, monkeypatch):
    connect, faults = asyncpg.connect, [asyncpg.InternalServerError("could not write init file")]

    async def on_a_full_disk(*arguments, **options):
        if faults:
            raise faults.pop()
        return await connect(*arguments, **options)

    await store.database.__aexit__()
    monkeypatch.setattr(asyncpg, "connect", on_a_full_disk)
    assert (await store.database.persist(lambda connection: connection.scalar(text("SELECT 1"))), faults) == (1, [])


async def test_current_revision_is_the_latest_with_a_body_in_any_order_of_storing(store):
    bodies = {1: halt(day="2026-03-09"), 2: halt(day="2026-03-10"), 3: ""}
    for number, order in enumerate(itertools.permutations(bodies)):
        for name, together in ((f"apart{number}", False), (f"together{number}", True)):
            jobs = [finished_job({"id": name, "title": "公告", "body": bodies[at]}, 9 - at, second=at) for at in order]
            for batch in [jobs] if together else [[job] for job in jobs]:
                await store.write(*batch)

    assert await store.column("SELECT effective_date FROM current_events") == [date(2026, 3, 10)] * 12
    assert await store.count("announcements") == 36


async def test_daemons_storing_revisions_at_once_agree_on_one_current_and_one_chain(store):
    def batch(writer):
        names = range(10) if writer % 2 else reversed(range(10))
        return [finished_job({"id": name, "body": halt(name, f"2026-03-1{writer}")}, writer) for name in names]

    await asyncio.gather(*(store.write(*batch(writer)) for writer in range(8)))

    assert await store.column("SELECT effective_date FROM current_events") == [date(2026, 3, 17)] * 10
    assert await store.count("alerts WHERE kind = 'created'") == 10
    told = await store.column("SELECT event -> 'arguments' -> 'effective_date' ->> 'value' FROM alert_chains")
    assert told == ["2026-03-17"] * 10


async def test_original_that_is_sent_again_does_not_undo_its_correction(store):
    days = ["2026-03-09", "2026-03-10"] * 2
    jobs = [revision(halt(day=day), offset) for offset, day in enumerate(days)]
    jobs[2].extraction = jobs[3].extraction = None  # The model is spared what is stored.
    for job in [*jobs, *jobs]:
        await store.write(job)

    alerts = await store.alerts()
    assert [alert["data"]["arguments"]["effective_date"]["value"] for alert in alerts] == days[:2]
    assert await store.column("SELECT effective_date::text FROM current_events") == ["2026-03-10"]
    assert await store.count("announcements") == 2


async def test_pruning_spares_what_is_owed_and_breaks_neither_chains_nor_idempotence(store):
    first = revision(halt(), 0)
    await store.write(
        first, *(finished_job({"id": name, "body": halt(name)}, 1) for name in ("owed", "parked", "recent"))
    )
    created = (await store.alerts())[0]
    await store.rows("UPDATE alerts SET created_at = now() - interval '40 days'")
    for key, change in (
        ("600001", "sent_at = created_at"),
        ("recent", "sent_at = now()"),
        ("parked", "parked_at = now()"),
    ):
        await store.rows(
            f"UPDATE deliveries d SET {change} FROM alerts a WHERE a.alert_id = d.alert_id AND key = '{key}'"
        )

    assert await store.database.attempt(lambda connection: outbox.prune(connection, timedelta(days=30))) == 1
    unsent, parked, age = (await store.database.attempt(lambda connection: pacing.standings(connection, [])))["kafka"]
    assert (unsent, parked, timedelta(seconds=age).days) == (1, 1, 40)

    await store.write(first, revision("更正：不停牌。", 2))
    *kept, retraction = await store.alerts()
    assert [alert["subject"] for alert in kept] == ["owed", "parked", "recent"]
    assert (retraction["type"], retraction["data"]["first_alert_id"]) == ("dlemc.event.retracted", created["id"])


async def test_connections_killed_again_and_again_lose_and_double_nothing(store, servers):
    (name,) = await store.column("SELECT current_database()")

    async def kill():
        for _ in range(15):
            await servers.execute(f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '{name}'")

    killing, stored = asyncio.create_task(kill()), 0
    while not killing.done():
        jobs = [finished_job({"id": stored, "body": halt(stored)}, stored)]
        await store.database.persist(
            lambda connection, jobs=jobs: transaction.store_batch(connection, jobs, "v", store.keeper)
        )
        stored += 1
    await killing
    assert await store.count("announcements") == await store.count("alerts") == stored


async def test_queries_in_the_manual_find_a_stored_halt(store):
    await store.write(revision(halt("603998"), 0))
    page = (Path(__file__).parents[3] / "docs" / "sql.md").read_text(encoding="utf-8")
    queries = re.findall(r"```sql\n(SELECT.*?)```", page, re.DOTALL)
    assert {len(await store.rows(query)) for query in queries} == {1}


async def test_a_connection_that_died_while_idle_is_replaced_without_a_failure(store, database_url):
    [before] = await store.column("SELECT pg_backend_pid()")
    other = await asyncpg.connect(database_url)
    await other.execute("SELECT pg_terminate_backend($1, 10000)", before)
    await other.close()
    assert await store.column("SELECT pg_backend_pid()") != [before]
