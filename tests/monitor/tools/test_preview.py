"""`dlemc reprocess --dry-run` says what the real run then does, and touches nothing."""

import asyncio
import json
import random
import re
from collections import Counter
from dataclasses import replace
from datetime import datetime

import pytest

from monitor.store.tables import metadata
from monitor.tools import reprocess
from tests.monitor.alerting import NOTHING, heard, notice, on
from tests.monitor.deciding import decide, status
from tests.monitor.helpers import scripted_extraction
from tests.monitor.histories import history
from tests.support.waiting import DEADLINE_SECONDS

EVENING = {"published": "2026-03-06 18:00"}
EVERYTHING = " UNION ALL ".join(f"SELECT '{name}' || own::text FROM {name} own" for name in metadata.tables)
EVENTS = """
    SELECT announcement_id, type, (
        SELECT jsonb_object_agg(key, coalesce(value ->> 'value', value ->> 'text')) FROM jsonb_each(arguments)
    ) FROM security_events
"""
FACTS = """
    SELECT security_code, type, effective_date::text, new_short_name, is_disputed FROM facts WHERE withdrawn_by IS NULL
"""
STATUSES = "SELECT security_code, exchange, status, since, next_status, next_change_at FROM security_status"
ALERTS = """
    SELECT alert_id::text, kind, payload #>> '{data,arguments,effective_date,value}',
           ARRAY(SELECT receiver FROM deliveries WHERE alert_id = a.alert_id ORDER BY sequence)
    FROM alerts a ORDER BY sequence
"""


@pytest.fixture(autouse=True)
def small_pages(monkeypatch):
    monkeypatch.setattr(reprocess, "PAGE_ROWS", 1)


def reads(extractor, version="scripted-2", **bodies):
    """A new model finds in these announcements what the scripted one finds in `bodies`."""
    extractor.version = version
    extractor.read = lambda document: scripted_extraction(
        replace(document, body=bodies.get(document.id, document.body))
    )


def erratic(document):
    """It loses some events, and gives others another type, day, code or confidence."""
    draw, body = random.Random(document.body), document.body
    for pattern, other in (
        (r"<\w+[^>]*>", ""),
        ("<suspension", "<resumption"),
        ("<resumption", "<temporary_halt"),
        (r"(effective_date=[-\d]{8}[012])\d", r"\g<1>7"),
        (r"security_code=\d+", "security_code=600001 short_name=沅舟精工"),
        ("$", "<suspension short_name=岚湖科技>"),
    ):
        body = re.sub(pattern, other, body, count=1) if draw.random() < 0.15 else body
    found = scripted_extraction(replace(document, body=body))
    return replace(found, events=tuple(replace(one, confidence=draw.choice((0.55, 0.99))) for one in found.events))


async def foreseen(dlemc, *options):
    code, output, errors = await dlemc("reprocess", "--dry-run", "--json", *options)
    assert (code, errors) == (0, "")
    return json.loads(output)


async def state(store):
    events = Counter((name, kind, *sorted((values or {}).items())) for name, kind, values in await store.rows(EVENTS))
    return events, Counter(map(tuple, await store.rows(FACTS))), Counter(map(tuple, await store.rows(STATUSES)))


def as_event(row, values):
    return row["announcement"]["id"], row["type"], *sorted(values.items())


def as_fact(row, values):
    known = values.get("effective_date"), values.get("new_short_name"), values.get("is_disputed", False)
    return row["security_code"], row["type"], *known


def as_status(row, values):
    since, then = (values[name] and datetime.fromisoformat(values[name]) for name in ("since", "next_change_at"))
    return row["security_code"], row["exchange"], values["status"], since, values["next_status"], then


async def foreseen_and_done(store, dlemc):
    """Checks that the dry run writes nothing, and that its changes lead from the old state to the real run's."""
    rows, expected, sent = Counter(await store.column(EVERYTHING)), await state(store), await store.count("alerts")
    report = await foreseen(dlemc)
    assert Counter(await store.column(EVERYTHING)) == rows
    for counts, name, key in zip(
        expected, ("events", "facts", "statuses"), (as_event, as_fact, as_status), strict=True
    ):
        counts.subtract(key(row, row["before"]) for row in report[name] if row["before"] is not None)
        counts.update(key(row, row["after"]) for row in report[name] if row["after"] is not None)

    assert (await dlemc("reprocess", "--alerts"))[0] == 0
    assert await state(store) == expected
    alerts = [(row["alert_id"], row["kind"], row["effective_date"], row["receivers"]) for row in report["alerts"]]
    assert (await store.rows(ALERTS))[sent:] == alerts
    return report


@pytest.mark.parametrize("seed", range(2))
async def test_dry_run_equals_the_real_run_on_a_random_history(store, extractor, dlemc, monkeypatch, seed):
    monkeypatch.setattr(reprocess, "PAGE_ROWS", 4)
    await store.write(*history(seed, 36, muted_share=0.2))
    draw = random.Random(seed)
    events = await store.column("SELECT event_id FROM security_events ORDER BY event_id")
    for action, event_id in zip(("confirm", "reject"), draw.sample(events, 2), strict=True):
        await decide(store, action, event_id=event_id)
    extractor.version, extractor.read = "scripted-2", erratic
    if seed % 2:  # Receivers then hold what the book no longer says.
        await dlemc("reprocess", "--until", "2024-03-01")
        reads(extractor, "scripted-1")
    report = await foreseen_and_done(store, dlemc)
    assert report["events"] and report["alerts"]


async def test_fact_is_lost_only_with_the_last_of_its_notices_and_a_later_page_can_bring_it_back(
    store, extractor, dlemc
):
    await store.write(*(notice(name, on(9), **EVENING) for name in "ab"), notice("c", NOTHING, **EVENING))
    reads(extractor, a=NOTHING, b=NOTHING, c=on(9))
    report = await foreseen_and_done(store, dlemc)
    assert [row["change"] for row in report["events"]] == ["lost", "lost", "gained"]
    assert (report["facts"], report["statuses"]) == ([], [])
    assert [(row["kind"], row["announcement"]["id"]) for row in report["alerts"]] == [
        ("retracted", "b"),
        ("created", "c"),
    ]


async def test_name_that_is_learned_on_one_page_moves_events_of_earlier_and_later_pages(store, extractor, dlemc):
    by_name = "<{} short_name=岚湖科技 effective_date=2026-03-{}>".format
    await store.write(*(notice(name, NOTHING + name * 99, **EVENING) for name in "abc"))
    reads(
        extractor,
        a=by_name("suspension", "09"),
        b=on(2, kind="listing", short_name="岚湖科技"),
        c=by_name("resumption", 12),
    )
    report = await foreseen_and_done(store, dlemc)
    assert [(row["type"], row["security_code"]) for row in report["facts"]] == [
        *(("listing", "600001"), ("suspension", "600001"), ("resumption", "600001"))
    ]


async def test_notice_under_two_codes_is_foreseen_although_they_lie_on_two_pages(store, extractor, dlemc):
    await store.write(*(notice("a", on(9), security_code=code, **EVENING) for code in ("600001", "900901")))
    assert await store.count("announcements WHERE is_current") == 2
    reads(extractor, a=on(10))
    assert (await foreseen_and_done(store, dlemc))["summary"]["events"] == {"gained": 0, "lost": 0, "changed": 2}


async def test_model_that_read_a_notice_before_is_held_to_what_it_found_then(store, extractor, dlemc):
    await store.write(notice("a", on(9), **EVENING))
    reads(extractor, a=on(10))
    await dlemc("reprocess", "--alerts")
    reads(extractor, "scripted-1", a=on(11))
    (change,) = (await foreseen_and_done(store, dlemc))["events"]
    assert (change["before"]["effective_date"], change["after"]["effective_date"]) == ("2026-03-10", "2026-03-09")


async def test_decisions_are_not_read_again_and_keep_their_results(store, extractor, dlemc):
    codes = {"wrong": "600001", "misdated": "600002", "true": "600003", "longer": "600004"}
    await store.write(*(notice(name, on(9, code), **EVENING) for name, code in codes.items()))
    numbers = [
        await decide(store, "reject", "wrong"),
        await decide(store, "correct", "misdated", values={"effective_date": "2026-03-10"}),
        await decide(store, "confirm", "true"),
    ]
    await decide(store, "add", type="复牌", values={"security_code": "600003", "effective_date": "2026-03-12"})
    await decide(store, "confirm", "longer")
    told = await heard(store)
    reads(extractor, wrong=on(11), misdated=on(11, "600002"), true=NOTHING, longer=on(9, "600004", duration="P1D"))

    report = await foreseen_and_done(store, dlemc)
    assert [row["kept_by_decision"] for row in report["events"]] == [*numbers, None]
    assert [row["security_code"] for row in report["facts"]] == ["600004"]
    assert {name for batch in extractor.batches for name in batch} == set(codes)
    assert await store.count("announcements WHERE source = 'review' AND model_version = 'decision'") == 5
    assert await heard(store) == [*told, "updated 9 longer"]
    assert [await status(store, 11, code) for code in ("600001", "600002", "600003")] == [
        None,
        "suspended",
        "suspended",
    ]
    assert (await status(store, 9, "600002"), await status(store, 12, "600003")) == ("unknown", "trading")


async def test_report_is_readable_and_keeps_to_the_days_asked_for(store, extractor, dlemc):
    await store.write(notice("old", on(2, "600002"), published="2026-03-01"))
    await store.write(notice("a", on(9, short_name="岚湖科技"), **EVENING), notice("b", on(9, "600003"), **EVENING))
    number = await decide(store, "reject", "b")
    reads(extractor, old=NOTHING, a=on(10, short_name="岚湖科技"), b=NOTHING)
    code, output, _ = await dlemc("reprocess", "--dry-run", "--since", "2026-03-06")
    lines = [" ".join(line.split()) for line in output.splitlines()]
    assert code == 0 and "600002" not in output
    assert "changed 600001 岚湖科技 suspension effective_date 2026-03-09 → 2026-03-10" in lines
    assert "600001 岚湖科技 unconfirmed since 2026-03-09 unconfirmed since 2026-03-10" in lines
    assert "updated 600001 岚湖科技 suspension 2026-03-10 kafka a" in lines
    assert any(line.startswith(f"{number} b lost 600003 suspension") for line in lines)
    assert "events: 0 gained, 1 lost, 1 changed; decisions keep the result of 1" in lines


async def test_dry_run_waits_for_no_lock_and_has_no_transaction_while_the_model_reads(store, extractor, dlemc):
    await store.write(notice("a", on(9), **EVENING), notice("b", on(12, kind="resumption"), **EVENING))
    reads(extractor, a=on(10))
    others = (
        "pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid() AND xact_start IS NOT NULL"
    )
    loop, open_transactions = asyncio.get_running_loop(), []
    extractor.before_step = lambda _: open_transactions.append(
        asyncio.run_coroutine_threadsafe(store.count(f"{others} AND backend_type = 'client backend'"), loop).result()
    )
    await foreseen(dlemc)
    assert open_transactions == [0, 0]

    async def beside_a_writer(connection):
        await connection.exec_driver_sql(f"LOCK {', '.join(metadata.tables)} IN EXCLUSIVE MODE")
        async with asyncio.timeout(DEADLINE_SECONDS):
            return await foreseen(dlemc)

    assert (await store.database.attempt(beside_a_writer))["summary"]["facts"]["changed"] == 1


async def test_document_that_fails_is_counted_and_the_others_are_still_compared(store, extractor, dlemc):
    def fail_on_one(documents):
        assert "bad" not in [document.id for document in documents]

    await store.write(notice("bad", on(9, "600002"), **EVENING), notice("a", on(9), **EVENING))
    reads(extractor, a=NOTHING)
    extractor.before_step = fail_on_one
    code, output, errors = await dlemc("reprocess", "--dry-run")
    assert code == 1 and errors.startswith("bad keeps its earlier events")
    assert "1 read, 1 failed" in output and "facts: 0 gained, 1 lost" in output


async def test_model_is_given_the_other_codes_that_the_feed_gave(store, extractor, dlemc):
    job, seen = notice("a", on(9), secCode="600001,900901"), []
    await store.write(job)
    extractor.version, extractor.before_step = "scripted-2", seen.extend
    await dlemc("reprocess")
    assert [document.other_codes for document in seen] == [("900901",)]
