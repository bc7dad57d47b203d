"""What holds for every decision."""

import random
from datetime import timedelta
from uuid import UUID

import pytest

from monitor.review.request import Refused
from tests.monitor.alerting import NOTHING, heard, notice, on, owed
from tests.monitor.deciding import (
    EVENING,
    decide,
    status,
    undo,
)
from tests.monitor.histories import history
from tests.monitor.pipeline.test_books import afresh, stored_books


async def test_latest_decision_counts_and_its_undoing_brings_back_the_one_before(store):
    await store.write(notice("a", on(9), **EVENING))
    await decide(store, "correct", "a", values={"effective_date": "2026-03-10"})
    second = await decide(store, "reject", "a")
    assert await status(store, 11) is None
    third = await decide(store, "correct", "a", values={"effective_date": "2026-03-11"})
    assert (await status(store, 10), await status(store, 11)) == ("unknown", "suspended")
    await undo(store, third)
    await undo(store, second)
    assert (await status(store, 9), await status(store, 10)) == ("unknown", "suspended")
    assert [line.rpartition(" ")[0] for line in await heard(store)] == [
        *("created 9", "updated 10", "retracted 10", "created 11", "retracted 11", "created 10")
    ]


async def test_message_cannot_pass_for_a_decision(store):
    await store.write(notice("a", on(9), **EVENING))
    number = await decide(store, "reject", "a")
    await store.write(notice(str(number), NOTHING, source="review"))
    assert await status(store, 9) is None


@pytest.mark.parametrize(
    ("action", "fields", "cause"),
    [
        ("correct", {"values": {"effective_date": "2026-03-09"}}, "already says that"),
        ("correct", {"values": {"effective_date": "明天"}}, "cannot read '明天'; write it as in 2026-03-09"),
        ("correct", {"values": {"effective_date": "0026年3月9日"}}, "cannot read"),
        ("correct", {"values": {"coupon_rate": "4%"}}, "suspension has no role coupon_rate"),
        ("correct", {"values": {"security_code": "BK0732"}}, "security_code: cannot read"),
        ("correct", {"values": {"security_code": ""}}, "a code cannot be removed"),
        ("correct", {"values": {"until": "2026-03-06"}}, "before it begins"),
        ("correct", {"type": "halts"}, "is a group"),
        ("correct", {}, "name what to correct"),
        ("reject", {"event_id": UUID(int=1)}, "no event in force"),
        ("reject", {"who": " "}, "say who decides"),
        ("reject", {"reason": "长" * 1001}, "longer than the limit of 1,000"),
        ("reject", {"reason": "a\0b"}, "not text"),
        ("add", {"type": "suspension", "values": {"security_code": "600001"}}, "give the day"),
        ("add", {"type": "suspension", "values": {"effective_date": "2026-03-09"}}, "give the security's code"),
    ],
)
async def test_bad_request_names_its_cause_and_changes_nothing(store, action, fields, cause):
    await store.write(notice("a", on(9), **EVENING))
    with pytest.raises(Refused, match=cause):
        await decide(store, action, "a" if action != "add" else None, **fields)
    assert [await store.count(table) for table in ("decisions", "announcements", "alerts")] == [0, 1, 1]


async def standing_alerts(store):
    """What a subscriber holds who applies each alert in turn."""
    last = {alert["data"]["first_alert_id"]: alert for alert in await owed(store)}
    standing = [alert["data"] for alert in last.values() if not alert["type"].endswith("retracted")]
    roles = "security_code", "effective_date"
    return {(one["type"], *(one["arguments"].get(role, {}).get("value") for role in roles)) for one in standing}


@pytest.mark.parametrize("seed", range(4))
async def test_random_decisions_keep_the_stored_books_and_the_alerts_right_and_can_all_be_undone(store, seed):
    await store.restart({"receivers": "kafka", "types": "all"})
    draw, jobs, numbers = random.Random(seed), history(seed, 40), []
    for job in jobs:
        await store.write(job)
        events = await store.rows("SELECT event_id, announced_at FROM security_events ORDER BY announced_at, event_id")
        if events and draw.random() < 0.4:
            event_id, announced = draw.choice(events[-6:])
            day = {"effective_date": str(announced.date() + timedelta(draw.randint(1, 6)))}
            action, fields = draw.choice(
                [
                    ("confirm", {}),
                    ("reject", {}),
                    ("reject", {"only_this_event": True}),
                    ("correct", {"values": day}),
                    ("correct", {"values": {"security_code": "600077"}}),
                    ("add", {"type": draw.choice(["停牌", "复牌"]), "values": day | {"security_code": "600001"}}),
                ]
            )
            try:
                numbers.append(await decide(store, action, event_id=event_id, **fields))
            except Refused as refusal:
                assert "already says that" in str(refusal)
    facts = "SELECT type, security_code, effective_date::text FROM facts WHERE withdrawn_by IS NULL"
    assert await standing_alerts(store) == {*map(tuple, await store.rows(facts))}
    assert await stored_books(store) == await afresh(store)

    for number in draw.sample(sorted({*numbers}), len({*numbers})):  # A rejection may be repeated.
        await undo(store, number)
    assert await standing_alerts(store) == {*map(tuple, await store.rows(facts))}
    undone = await stored_books(store)
    await store.rows("TRUNCATE announcements, alerts, alert_chains, security_names, status_periods, facts CASCADE")
    await store.rework()
    await store.write(*jobs)
    assert await stored_books(store) == undone
