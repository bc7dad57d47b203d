"""What holds for every history. In memory; tests/monitor/pipeline/test_books.py does the same in PostgreSQL."""

import random
from collections import defaultdict
from itertools import pairwise

import pytest

from monitor.alerts.payload import terms_of
from monitor.book.chapters import work_out
from monitor.book.entries import value
from monitor.tools.dry_run import DryRun
from tests.monitor.alerting import settings_of, take
from tests.monitor.helpers import finished_job, halt
from tests.monitor.histories import history, shuffled_with_repeats

SEEDS = range(40)
EVERYTHING = settings_of(watch="all")


def run(jobs, settings=EVERYTHING):
    dry_run = DryRun(settings)
    return dry_run, take(dry_run, *jobs)


def entries_by_book(dry_run, jobs):
    books = defaultdict(list)
    for identity in {job.announcement.identity for job in jobs}:
        for entry in dry_run.books.entries_of(identity):
            books[entry.book].append(entry)
    return books


def content(book):
    facts = [(fact.type, fact.starts, fact.stands, [entry.id for entry in fact.entries]) for fact in book.facts]
    return facts, book.periods


def all_books(dry_run, jobs):
    return {key: content(dry_run.books[key]) for key in entries_by_book(dry_run, jobs)}


@pytest.mark.parametrize("seed", SEEDS)
def test_any_order_of_storing_and_any_repeats_give_the_same_books(seed):
    jobs = history(seed)
    assert all_books(run(shuffled_with_repeats(jobs, seed))[0], jobs) == all_books(run(jobs)[0], jobs) != {}


@pytest.mark.parametrize("seed", SEEDS)
def test_book_that_is_kept_up_step_by_step_equals_one_worked_out_afresh(seed):
    jobs = history(seed)
    dry_run, _ = run(shuffled_with_repeats(jobs, seed) if seed % 2 else jobs)
    for key, entries in entries_by_book(dry_run, jobs).items():
        assert content(dry_run.books[key]) == content(work_out(entries))


@pytest.mark.parametrize("seed", SEEDS[:10])
def test_notices_without_events_fall_into_the_chapters_of_a_book_worked_out_afresh(seed):
    rng = random.Random(seed)
    titles = ["重组进展公告"] * 6 + ["重组进展的更正公告", "关于取消停牌的公告", halt(day="2026-03-12")]
    records = (
        {"id": n, "title": rng.choice(titles), "security_code": "600001", "published": f"2026-03-{day} {n % 24}:00"}
        for n, day in enumerate(rng.choices((2, 3, 11, 30), k=20))
    )
    jobs = [finished_job(record, record["id"]) for record in records]
    dry_run, _ = run(jobs)
    [(key, entries)] = entries_by_book(dry_run, jobs).items()
    assert [one.entries for one in dry_run.books[key].chapters] == [one.entries for one in work_out(entries).chapters]


@pytest.mark.parametrize("seed", SEEDS)
def test_periods_never_overlap_and_can_be_taken_up_at_any_chapter(seed):
    jobs = history(seed, 80)
    for entries in entries_by_book(run(jobs)[0], jobs).values():
        chapters, periods = work_out(entries)
        assert not periods or (periods[0].starts_at, periods[-1].ends_at) == (None, None)
        for before, after in pairwise(periods):
            assert before.ends_at == after.starts_at and (before.starts_at is None or before.starts_at < before.ends_at)
            assert before.next_status == after.status
        for at, chapter in enumerate(chapters):
            earlier = [one for one in periods[1:] if one.starts_at.date() < chapter.first_day]
            later = [entry for one in chapters[at:] for entry in one.entries]
            assert work_out(later, opening=earlier[-1] if earlier else None).periods == periods[len(earlier) :]


def believed(alerts):
    last = {alert["data"]["first_alert_id"]: alert for alert in alerts}.values()
    standing = [alert["data"] for alert in last if not alert["type"].endswith("retracted")]
    return {(one["type"], value(one, "security_code"), value(one, "effective_date")) for one in standing}


@pytest.mark.parametrize("seed", SEEDS)
def test_a_receivers_alerts_add_up_to_the_books_facts(seed):
    jobs = history(seed)
    dry_run, alerts = run(shuffled_with_repeats(jobs, seed) if seed % 2 else jobs)
    facts = [fact for key in entries_by_book(dry_run, jobs) for fact in dry_run.books[key].facts if fact.stands]
    expected = {(fact.type, terms_of(fact)["security_code"], terms_of(fact)["effective_date"]) for fact in facts}
    assert believed(alerts) == expected
    assert len({alert["id"] for alert in alerts}) == len(alerts)


@pytest.mark.parametrize("seed", SEEDS)
def test_live_notice_after_a_backfill_brings_no_history(seed):
    dry_run, alerts = run(history(seed, muted_share=1))
    live = finished_job({"id": "live", "published": "2024-03-01", "body": "<resumption security_code=600001>"}, 99)
    assert alerts == []
    assert [alert["data"]["announcement"]["id"] for alert in take(dry_run, live)] in ([], ["live"])
