"""One alert for one fact, and its corrections, on real PostgreSQL."""

import asyncio
import random
from datetime import timedelta

import pytest

from monitor.book.entries import value
from monitor.pipeline import transaction
from monitor.store import outbox
from tests.monitor.alerting import NOTHING, heard, held, notice, on, owed
from tests.support.waiting import eventually

UNDATED = "<suspension security_code=600001>"
FIRST = "created 9 a"
STORIES = {
    "repeats are not sent": ([("a", on(9)), ("b", on(9, company="甲")), ("c", "再次提示" + on(9))], [FIRST]),
    "the first is withdrawn": ([("a", on(9)), ("b", on(9)), ("a", NOTHING)], [FIRST]),
    "the repeat is withdrawn": ([("a", on(9)), ("b", on(9)), ("b", NOTHING)], [FIRST]),
    "both are withdrawn": ([("a", on(9)), ("b", on(9)), ("a", NOTHING), ("b", NOTHING)], [FIRST, "retracted 9 b"]),
    "a retracted alert silences nothing": (
        [("a", on(9)), ("a", NOTHING), ("b", on(9))],
        [FIRST, "retracted 9 a", "created 9 b"],
    ),
    "two feeds carry one correction": (
        [("a", on(9)), ("b", on(9)), ("a", on(10)), ("b", on(10))],
        [FIRST, "updated 10 a"],
    ),
    "the repeat is corrected first": (
        [("a", on(9)), ("b", on(9)), ("b", on(11)), ("a", on(11))],
        [FIRST, "updated 11 b"],
    ),
    "a late copy of the old date is no news": (
        [("a", on(9)), ("a", on(10)), ("b", on(9)), ("c", on(10))],
        [FIRST, "updated 10 a"],
    ),
    "a withdrawn correction falls back on the repeat": (
        [("a", on(9)), ("b", on(9)), ("a", on(10)), ("a", NOTHING), ("b", NOTHING)],
        [FIRST, "updated 10 a", "updated 9 b", "retracted 9 b"],
    ),
    "a stale repeat undoes no correction": (
        [("a", on(9)), ("b", on(9)), ("a", on(10)), ("b", on(9, company="甲"))],
        [FIRST, "updated 10 a", "updated 10 b"],
    ),
    "a repeat adds what was not told": (
        [("a", on(9, company="甲")), ("b", on(9)), ("b", on(9, company="甲")), ("b", on(9, duration="P2D"))],
        [FIRST, "updated 9 b"],
    ),
    "a repeat turns to another security": (
        [("a", on(9)), ("b", on(9)), ("b", on(9, "600002"))],
        [FIRST, "created 9 b"],
    ),
    "an undated title joins the fact": (
        [("a", on(9)), ("b", UNDATED), ("b", on(9)), ("b", NOTHING)],
        [FIRST],
    ),
    "revisions that are sent again change nothing": (
        [*zip("abbabacbb", [on(9), on(9), on(10), on(10), NOTHING, NOTHING, on(9), on(9), on(10)], strict=True)],
        [FIRST, "updated 10 b", "retracted 10 a", "created 9 c"],
    ),
}


@pytest.mark.parametrize("together", [False, True], ids=["apart", "in one batch"])
async def test_each_story_gives_the_alerts_that_keep_a_receiver_right(store, together):
    found = {}
    for name, (steps, _) in STORIES.items():
        await store.rows("TRUNCATE announcements, alerts, alert_chains CASCADE")
        jobs = [notice(*step) for step in steps]
        for batch in [jobs] if together else [[job] for job in jobs]:
            await store.write(*batch)
        await store.write(*jobs)
        found[name] = await heard(store)
    assert found == {name: expected for name, (_, expected) in STORIES.items()}


async def test_alert_is_retracted_though_its_type_is_no_longer_watched(store):
    await store.write(notice("a", on(9)))
    await store.restart(watch="delistings")
    await store.write(notice("a", NOTHING))
    assert await heard(store) == [FIRST, "retracted 9 a"]
    assert (await store.alerts())[1]["data"]["evidence"]["text"] == on(9)


async def test_repeat_is_stored_linked_and_on_record(store):
    await store.write(notice("a", on(9)), notice("b", on(9)))
    await store.write(notice("a", NOTHING))
    (alert,) = await store.alerts()
    assert await store.rows(
        "SELECT announcement_id, first_alert_id::text FROM current_events JOIN event_links USING (event_id)"
    ) == [("b", alert["id"])]
    assert await held(store) == ["a retracted kafka still_stated", "b created kafka repeat"]
    assert await store.column("SELECT first_alert_id::text FROM suppressions") == [alert["id"]] * 2


async def test_correction_names_what_it_changes_and_who_still_says_otherwise(store):
    for job in notice("a", on(9)), notice("b", on(9), published="2026-03-06"), notice("a", on(10, company="甲")):
        await store.write(job)
    update = (await store.alerts())[1]["data"]
    assert update["previous"] == {"effective_date": "2026-03-09", "company": None}
    assert [(other["id"], other["published"]) for other in update["contradicted_by"]] == [("b", "2026-03-06")]


@pytest.mark.parametrize("second", ["a", "b"], ids=["on a revision", "on a repeat"])
async def test_receiver_that_first_matches_later_gets_a_created_and_every_correction(store, second):
    await store.restart({"receivers": "desk", "min_confidence": 0.9})
    await store.write(notice("a", on(9), confidence=0.6))
    await store.write(notice(second, "正文" + on(9), confidence=0.95))
    await store.write(notice("c", on(9), confidence=0.95))
    for body in on(10), NOTHING:
        await store.write(*(notice(name, body, confidence=0.5) for name in "abc"))
    assert await heard(store) == [FIRST, "updated 10 a", "retracted 10 c"]
    assert await heard(store, "desk") == [f"created 9 {second}", "updated 10 a", "retracted 10 c"]
    assert await store.column("SELECT DISTINCT destination FROM deliveries WHERE receiver = 'desk'") == ["desk"]


async def test_announcement_that_matched_no_rule_still_supports_the_alert(store):
    await store.restart({"receivers": "kafka", "min_confidence": 0.9})
    for job in notice("doubtful", on(9), confidence=0.6), notice("a", on(9), confidence=0.95), notice("a", NOTHING):
        await store.write(job)
    assert await heard(store) == [FIRST]
    await store.write(notice("doubtful", NOTHING))
    assert await heard(store) == [FIRST, "retracted 9 doubtful"]


@pytest.mark.parametrize("loss", ["UPDATE deliveries SET parked_at = now()", "DELETE FROM deliveries"])
async def test_parked_or_discarded_alert_silences_no_repeat_to_its_receiver(store, loss):
    await store.restart({"receivers": "desk"})
    await store.write(notice("a", on(9)))
    await store.rows(f"{loss} WHERE receiver = 'desk'")
    await store.write(notice("b", on(9)))
    await store.write(notice("c", on(9)))
    assert (await heard(store), (await heard(store, "desk"))[-1]) == ([FIRST], "created 9 b")


@pytest.mark.parametrize(("first", "second"), [("0700", "00700"), ("00700", "0700")])
async def test_hong_kong_code_is_one_with_four_digits_or_five(store, first, second):
    for job in notice("a", on(9, first)), notice("b", on(9, second)), notice("a", NOTHING):
        await store.write(job)
    assert await heard(store) == [FIRST]


async def test_deleted_announcement_supports_nothing(store):
    await store.write(notice("a", on(9)), notice("b", on(9)))
    await store.rows("DELETE FROM announcements WHERE announcement_id = 'b'")
    await store.write(notice("a", NOTHING))
    assert await heard(store) == [FIRST, "retracted 9 a"]


async def test_pruned_alert_still_silences_repeats_and_is_still_corrected(store):
    await store.write(notice("a", on(9)))
    (first,) = await store.alerts()
    await store.rows("UPDATE deliveries SET sent_at = now()")
    assert await store.database.attempt(lambda connection: outbox.prune(connection, timedelta(0))) == 1
    await store.write(notice("b", on(9)))
    await store.write(notice("b", on(10)))
    assert [(one["type"], one["data"]["first_alert_id"]) for one in await store.alerts()] == [
        ("dlemc.event.updated", first["id"])
    ]


async def test_repeat_waits_for_the_first_and_is_sent_if_that_is_rolled_back(store):
    async def fail_once_another_waits(connection):
        await transaction.store_batch(connection, [notice("lost", on(9))], "v", store.keeper)
        others.append(asyncio.create_task(store.write(notice("a", on(9)))))
        waiting = "pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"
        await eventually(lambda: store.count(waiting))
        raise LookupError

    others = []
    with pytest.raises(LookupError):
        await store.database.attempt(fail_once_another_waits)
    await others[0]
    assert await heard(store) == [FIRST]


async def test_daemons_at_once_send_each_fact_once_and_retract_it_once(store):
    """`store.write` doesn't retry, so a deadlock would fail this."""
    codes = [f"6000{number:02}" for number in range(12)]

    def batch(daemon, body):
        return [notice(f"{daemon}-{code}", body(code)) for code in random.Random(daemon).sample(codes, len(codes))]

    for body, kind in (
        (lambda code: on(9, code), "created"),
        (lambda code: on(10, code), "updated"),
        (lambda code: NOTHING, "retracted"),
    ):
        await asyncio.gather(*(store.write(*batch(daemon, body)) for daemon in range(6)))
        assert await store.column(f"SELECT key FROM alerts WHERE kind = '{kind}' ORDER BY 1") == codes
    assert await store.count("alerts") == 36


@pytest.mark.parametrize("seed", range(3))
async def test_after_any_revisions_at_once_receivers_believe_only_what_is_stated(store, seed):
    draw = random.Random(seed)
    await store.restart({"receivers": "desk", "min_confidence": 0.9})

    def revision():
        bodies = [on(draw.choice((9, 10)), draw.choice(("600001", "600002"))) for _ in range(draw.randrange(3))]
        return notice(draw.choice("abcde"), "文" + "".join(bodies), confidence=draw.choice((0.6, 0.95)))

    def believed(alerts):
        last = {alert["data"]["first_alert_id"]: alert for alert in alerts}.values()
        return {
            (one["subject"], value(one["data"], "effective_date")) for one in last if "retracted" not in one["type"]
        }

    for _ in range(12):
        await asyncio.gather(*(store.write(revision(), revision()) for _ in range(3)))
        stated = {
            tuple(row) for row in await store.rows("SELECT security_code, effective_date::text FROM current_events")
        }
        assert believed(await owed(store)) | believed(await owed(store, "desk")) <= stated
        assert {code for code, _ in believed(await owed(store))} == {code for code, _ in stated}
    await store.write(*(notice(name, NOTHING) for name in "abcde"))
    for receiver in "kafka", "desk":
        assert await heard(store, receiver) and not believed(await owed(store, receiver))
