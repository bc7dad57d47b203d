"""Alerts that are switched off or too old."""

import json
from dataclasses import replace
from datetime import datetime, timedelta

import pytest

from model import BEIJING
from monitor.alerts.age import is_too_old
from monitor.announcements.message import ALERTS_HEADER
from monitor.errors import MonitorError
from monitor.settings import Settings
from monitor.store import dead_letters
from monitor.tools.dry_run import DryRun
from tests.monitor.alerting import NOTHING, heard, held, notice, on, settings_of, take
from tests.monitor.helpers import finished_job, halt, scripted_extraction


async def test_backfill_is_stored_and_recorded_and_silences_no_live_announcement(store):
    backfill = notice("old", on(9), muted=True)
    await store.write(backfill)
    await store.write(backfill)
    assert (await heard(store), await held(store)) == ([], ["old created kafka no_alerts"])
    await store.write(notice("live", on(9)))
    assert await heard(store) == ["created 9 live"]
    assert await store.count("current_events") == 2


async def test_publish_without_alerts_stores_the_events_and_records_why(system, store, dlemc, tmp_path):
    archive = tmp_path / "archive.json"
    archive.write_text(json.dumps({"id": "old", "body": on(9)}))
    assert (await dlemc("publish", "--no-alerts", archive))[0] == 0
    async with system.daemon():
        await store.reaches("current_events", 1)
    assert (await heard(store), await held(store)) == ([], ["old created kafka no_alerts"])


@pytest.mark.parametrize(
    ("body", "offset"),
    [(on(9), 6), (on(9), 4), ("", 6), ("较早的正文", 4)],
    ids=["the same text", "the same text, held up in Kafka", "its title alone", "an earlier text, held up"],
)
@pytest.mark.parametrize("together", [False, True], ids=["apart", "in one batch"])
async def test_live_message_of_a_backfilled_announcement_is_alerted_once(store, body, offset, together):
    jobs = [notice("a", on(9), muted=True, offset=5), notice("a", body, offset=offset)]
    for batch in [jobs, jobs] if together else [[job] for job in jobs * 2]:
        await store.write(*batch)
    assert await heard(store) == ["created 9 a"]
    assert await store.column("SELECT is_muted FROM announcements WHERE is_current") == [False]


@pytest.mark.parametrize(("body", "correction"), [(on(10), "updated 10 a"), (NOTHING, "retracted 9 a")])
async def test_muted_correction_is_held_until_it_comes_live(store, body, correction):
    first = notice("a", on(9))
    for job in first, notice("a", body, muted=True), first:
        await store.write(job)
    assert await heard(store) == ["created 9 a"]
    assert await held(store) == [f"a {correction.split()[0]} kafka no_alerts"]
    await store.write(notice("a", body))
    assert await heard(store) == ["created 9 a", correction]


async def test_replayed_dead_letter_stays_muted(store):
    job = finished_job(b"broken")
    job.message = replace(job.message, headers=((ALERTS_HEADER, b"OFF"),))
    await store.write(job)
    _, message = await store.database.attempt(lambda connection: dead_letters.load(connection, 1))
    assert replace(message, headers=tuple(message.replay_headers)).is_muted
    assert not any(replace(message, headers=((ALERTS_HEADER, other),)).is_muted for other in (b"on", None))


@pytest.mark.parametrize(
    ("published", "body", "expected"),
    [
        ("2026-03-10 01:00", on(9), False),
        ("2026-03-09 23:00", on(9), True),
        ("2026-03-09", on(9), False),
        ("2026-03-09 00:00:00", on(9), False),
        ("2026-03-08T16:00:00Z", on(9), False),
        ("2026-03-08", on(9), True),
        ("2026-03-11", on(9), False),
        ("2025-01-01", on(10), False),
        ("2025-01-01", on(20), False),
        ("2025-01-01", "<delisting last_trading_date=2026-03-10>", False),
        ("2025-01-01", "<suspension>", True),
        (None, on(1), False),
    ],
)
def test_age_counts_from_the_end_of_a_day_and_spares_what_is_to_come(published, body, expected):
    job, dry_run = notice("a", body, published=published), DryRun(settings_of())
    take(dry_run, job)
    (entry,) = dry_run.books.entries_of(job.announcement.identity)
    now = datetime.fromisoformat("2026-03-09T18:00:00Z")  # Two in the morning of the 10th in Beijing.
    assert is_too_old(entry, timedelta(hours=2), now) == expected


async def test_old_announcement_silences_no_fresh_one_and_age_stops_no_correction(store):
    await store.restart(max_alert_age="2d")
    today = datetime.now(BEIJING).date().isoformat()
    await store.write(notice("old", halt(day="2020-03-09"), published="2020-03-06"))
    await store.write(notice("a", halt(day="2020-03-09"), published=today))
    await store.write(notice("old", halt(day="2020-03-10"), published="2020-03-06"))
    assert await heard(store) == ["created 9 a", "updated 10 old"]
    assert await held(store) == ["old created kafka too_old"]


@pytest.mark.parametrize("written", ["129600", "36h", "1.5D", "2160m", "P1DT12H"])
def test_age_is_read_in_seconds_or_with_a_unit(monkeypatch, written):
    assert Settings.load().max_alert_age is None
    monkeypatch.setenv("DLEMC_MAX_ALERT_AGE", written)
    assert Settings.load().max_alert_age == timedelta(hours=36)


@pytest.mark.parametrize("written", ["-1", "soon", "1:30", "Past", "3 months"])
def test_unclear_age_is_refused(monkeypatch, written):
    monkeypatch.setenv("DLEMC_MAX_ALERT_AGE", written)
    with pytest.raises(MonitorError, match="DLEMC_MAX_ALERT_AGE"):
        Settings.load()


async def test_reprocessing_keeps_repeats_linked_and_retracts_with_the_last(store, extractor, dlemc):
    await store.write(notice("a", on(9)), notice("b", on(9)))
    extractor.version = "quiet"
    await dlemc("reprocess")
    extractor.version = "same findings"
    await dlemc("reprocess", "--alerts")
    assert (await heard(store), await store.count("event_links")) == (["created 9 a"], 2)
    extractor.version, extractor.read = "none", lambda document: scripted_extraction(replace(document, body=""))
    await dlemc("reprocess", "--alerts")
    assert await heard(store) == ["created 9 a", "retracted 9 b"]
