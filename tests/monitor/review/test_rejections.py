"""What a rejection does to the book and to receivers, and what it outlasts."""

from datetime import timedelta

import pytest

from tests.monitor.alerting import NOTHING, heard, held, notice, on, owed
from tests.monitor.deciding import EVENING, NEXT_WEEK, SOON, TODAY, dated, decide, later_notice, reread, status, undo


async def test_rejection_retracts_the_fact_of_every_notice_and_shows_in_sql(store):
    await store.restart({"receivers": ["desk", "kafka"]})
    await store.write(notice("a", on(9), **EVENING), notice("b", on(9), source="wire", **EVENING))
    number = await decide(store, "reject", "b", reason="another company's halt")

    assert await heard(store) == await heard(store, "desk") == ["created 9 a", f"retracted 9 {number}"]
    cited = (await owed(store))[-1]["data"]["announcement"]
    assert cited["source"] == "review" and "lin" in cited["title"] and "another company's halt" in cited["title"]
    assert await status(store, 9) is None
    assert await store.rows("SELECT is_overruled, decision_id FROM security_events") == [(True, number)] * 2
    assert await store.rows("SELECT action, decided_by, reason, security_code, type FROM decisions") == [
        ("reject", "lin", "another company's halt", "600001", "suspension")
    ]


@pytest.mark.parametrize("body", [on(9), "<suspension security_code=600001>"])
async def test_rejection_outlasts_resends_revisions_and_copies(store, body):
    first = notice("a", body, **EVENING)
    await store.write(first)
    await decide(store, "reject", "a")
    await store.write(first, notice("a", body + "。", **EVENING), notice("dated", on(9), source="wire", **EVENING))
    await store.write(notice("undated", "<suspension security_code=600001>", published="2026-03-09 08:00"))
    assert [line.split()[0] for line in await heard(store)] == ["created", "retracted"]
    assert await status(store, 10) is None
    assert "dated created kafka overruled" in await held(store)


async def test_rejection_leaves_the_next_halt_alone(store):
    await store.write(notice("a", on(9), **EVENING))
    await decide(store, "reject", "a")
    await store.write(notice("b", on(10), published="2026-03-09 18:00"))
    assert (await heard(store))[-1] == "created 10 b"
    assert await status(store, 10) == "suspended"


async def test_rejection_of_one_halt_leaves_the_other_of_that_day_and_that_notice(store):
    halts = [on(9, kind="temporary_halt", effective_time=clock, duration="PT30M") for clock in ("10:00", "14:00")]
    job = notice("a", "".join(halts), published="2026-03-09 14:00")
    await store.write(job)
    (morning,) = await store.column("SELECT event_id FROM security_events WHERE effective_time = '10:00'")
    await decide(store, "reject", event_id=morning)
    for body in "".join(halts), halts[1]:
        await reread(store, job, body, version=body)
        assert (await status(store, "2026-03-09 10:10"), await status(store, "2026-03-09 14:10")) == (
            "unknown",
            "halted",
        )


@pytest.mark.parametrize("readings", [[on(9)], [on(12)], [NOTHING, on(9)], ["<suspension security_code=600001>"]])
async def test_rejection_outlasts_other_models(store, readings):
    job = notice("a", on(9), **EVENING)
    await store.write(job)
    number = await decide(store, "reject", "a")
    for version, body in enumerate(readings):
        await reread(store, job, body, f"model-{version}")
    assert await heard(store) == ["created 9 a", f"retracted 9 {number}"]
    assert await status(store, 13) is None


async def test_company_that_announces_a_rejected_rumour_is_heard(store):
    await store.write(notice("rumour", dated("suspension", SOON), source="wire", published=str(TODAY - timedelta(1))))
    await decide(store, "reject", "rumour")
    await store.write(later_notice("relay", dated("suspension", SOON), source="another wire"))
    assert await status(store, f"{SOON} 12:00") is None
    await store.write(later_notice("filing", dated("suspension", SOON), source="cninfo"))
    assert await status(store, f"{SOON} 12:00") == "suspended"
    assert (await heard(store))[-1] == f"created {SOON.day} filing"


async def test_rejection_of_only_one_event_leaves_its_fact(store):
    await store.write(notice("a", on(9), **EVENING), notice("b", on(9), **EVENING))
    await decide(store, "reject", "a", only_this_event=True)
    assert await heard(store) == ["created 9 a"]
    assert await status(store, 9) == "suspended"
    assert await store.column("SELECT announcement_id FROM security_events WHERE is_overruled") == ["a"]


async def test_rejected_resumption_leaves_the_share_stopped(store):
    await store.write(notice("a", on(9), **EVENING), notice("b", on(16, kind="resumption"), **NEXT_WEEK))
    number = await decide(store, "reject", "b")
    assert await status(store, 17) == "suspended"
    await undo(store, number)
    assert await status(store, 17) == "trading"
    assert await heard(store) == ["created 9 a", "created 16 b", f"retracted 16 {number}", "created 16 b"]


async def test_event_that_names_nothing_can_be_rejected(store):
    await store.write(notice("a", "<suspension effective_date=2026-03-09>", **EVENING))
    number = await decide(store, "reject", "a")
    assert await heard(store) == ["created 9 a", f"retracted 9 {number}"]


async def test_rejecting_twice_is_one_decision_that_one_undo_takes_back(store):
    await store.write(notice("a", on(9), **EVENING))
    number = await decide(store, "reject", "a")
    assert await decide(store, "reject", "a") == number
    await undo(store, number)
    assert await status(store, 9) == "suspended"
