"""Confirming and adding, by a person or by the exchange's list."""

from datetime import date, timedelta

import pytest

from monitor.book.rulings import Rank
from monitor.review.request import Outranked
from tests.monitor.alerting import NOTHING, heard, held, notice, on
from tests.monitor.deciding import (
    EVENING,
    LATER,
    NEXT_WEEK,
    SOON,
    TODAY,
    dated,
    decide,
    later_notice,
    reread,
    status,
    undo,
)


async def test_confirmation_is_silent_but_for_a_receiver_that_wanted_more_confidence(store):
    await store.restart({"receivers": "desk", "min_confidence": 0.9})
    job = notice("a", on(9), **EVENING)
    await store.write(job)
    fact = await store.column("SELECT fact_id FROM facts")
    number = await decide(store, "confirm", "a")
    assert await store.column("SELECT fact_id FROM facts") == fact
    await reread(store, job, NOTHING)
    assert (await heard(store), await heard(store, "desk")) == (["created 9 a"], [f"created 9 {number}"])
    assert await status(store, 9) == "suspended"


async def test_confirmation_revives_an_unconfirmed_stop_until_its_resumption(store):
    await store.write(notice("a", on(9, until="2026-03-12T00:00:00+08:00"), **EVENING))
    assert await status(store, f"{TODAY} 12:00") == "unconfirmed"
    await decide(store, "confirm", "a")
    assert await status(store, f"{TODAY} 12:00") == "suspended"
    await store.write(later_notice("b", dated("resumption", SOON)))
    assert await status(store, f"{SOON} 12:00") == "trading"


@pytest.mark.parametrize(("winner", "then"), [("resumes", "trading"), ("stops", "suspended")])
async def test_confirmation_settles_a_dispute(store, winner, then):
    await store.write(
        notice("resumes", on(16, kind="resumption"), source="one", **NEXT_WEEK),
        notice("stops", on(16), source="another", **NEXT_WEEK),
    )
    assert await store.column("SELECT is_disputed FROM suspension_periods") == [True]
    await decide(store, "confirm", winner)
    assert await status(store, 16) == then
    assert await store.count("facts WHERE is_disputed AND withdrawn_by IS NULL") == 0


async def test_decided_resumption_yields_only_to_a_postponement_that_came_after(store):
    yesterday = {"published": str(TODAY - timedelta(1))}
    await store.write(notice("a", dated("suspension", TODAY - timedelta(7)), published=str(TODAY - timedelta(8))))
    await store.write(notice("b", dated("resumption", LATER), **yesterday))
    await decide(store, "confirm", "b")
    await store.write(notice("old", NOTHING, title="延期复牌公告", security_code="600001", **yesterday))
    await store.write(later_notice("earlier day", dated("resumption", SOON), source="cninfo"))
    assert (await status(store, f"{SOON} 12:00"), await status(store, f"{LATER} 12:00")) == ("suspended", "trading")
    await store.write(later_notice("new", NOTHING, title="延期复牌公告", security_code="600001"))
    assert await status(store, f"{LATER} 12:00") == "suspended"
    assert (await heard(store))[-1] == f"retracted {LATER.day} new"


async def test_added_event_is_alerted_whatever_its_age_and_its_notice_is_then_a_repeat(store):
    await store.restart(max_alert_age="1h")
    values = {"security_code": "600001", "effective_date": "2026-03-09"}
    number = await decide(store, "add", type="停牌", values=values)
    await store.write(notice("title", "<suspension security_code=600001>", **EVENING), notice("a", on(9), **EVENING))
    assert await heard(store) == [f"created 9 {number}"]
    assert await store.count("suspension_periods") == 1


async def test_added_resumption_ends_the_stop_until_it_is_undone(store):
    await store.write(notice("a", on(9), **EVENING))
    number = await decide(store, "add", type="resumption", values={"证券代码": "600001", "生效日期": "20260312"})
    assert await status(store, 12) == "trading"
    await undo(store, number)
    assert await status(store, 12) == "suspended"
    assert await heard(store) == ["created 9 a", f"created 12 {number}", f"retracted 12 {number}"]


async def test_list_keeps_a_halt_running_past_a_false_resumption_and_a_person_outranks_it(store):
    await store.write(notice("a", on(9, duration="P1D"), **EVENING))
    for day in 12, 17:
        await decide(store, "confirm", "a", rank=Rank.LIST, stopped_through=date(2026, 3, day))
    assert await store.column("SELECT stopped_through FROM decisions") == [date(2026, 3, 17)]
    await store.write(notice("false", on(16, kind="resumption"), **NEXT_WEEK))
    await store.write(notice("true", on(18, kind="resumption"), published="2026-03-17 18:00"))
    assert [await status(store, day) for day in (11, 17, 18)] == ["suspended", "suspended", "trading"]
    assert "false created kafka overruled" in await held(store)

    await decide(store, "confirm", "false")
    assert await status(store, 17) == "trading"
    with pytest.raises(Outranked):
        await decide(store, "reject", "false", rank=Rank.LIST)


@pytest.mark.parametrize(
    ("kind", "then"), [("resumption", "trading"), ("suspension", "trading"), ("delisting_period", "delisting_period")]
)
async def test_listed_halt_lasts_its_whole_first_day_whatever_a_notice_says(store, kind, then):
    await store.write(notice("a", on(9, kind=kind, effective_time="10:30:00"), **EVENING))
    values = {"security_code": "600001", "effective_date": "2026-03-09"}
    await decide(store, "add", type="suspension", values=values, rank=Rank.LIST, stopped_through=date(2026, 3, 9))
    await store.write(notice("b", on(10, kind="resumption"), published="2026-03-09 18:00"))
    assert [await status(store, at) for at in ("2026-03-09 10:00", 9, 10)] == ["suspended", "suspended", then]
