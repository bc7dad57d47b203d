"""Correcting a day, a code, a type or another role, and undoing that."""

import pytest

from monitor.review.request import Refused
from tests.monitor.alerting import NOTHING, heard, notice, on, owed
from tests.monitor.deciding import EVENING, decide, reread, status, undo
from tests.monitor.pipeline.test_books import stored_books


async def test_correction_moves_the_fact_and_its_length_and_no_copy_or_model_moves_it_back(store):
    job = notice("a", on(9, duration="P1D"), **EVENING)
    await store.write(job)
    number = await decide(store, "correct", "a", values={"生效日期": "2026/3/10"})
    assert (await owed(store))[-1]["data"]["previous"]["effective_date"] == "2026-03-09"
    await store.write(notice("copy", on(9, duration="P1D"), source="wire", published="2026-03-07 08:00"))
    await store.write(notice("erratum", on(11), title="更正公告", published="2026-03-07 09:00"))
    for version, body in enumerate([on(12), NOTHING, on(9, duration="P1D")]):
        await reread(store, job, body, f"model-{version}")
        assert [await status(store, day) for day in (9, 10, 11)] == ["unknown", "suspended", "trading"]
    assert await heard(store) == ["created 9 a", f"updated 10 {number}"]


async def test_undone_correction_is_an_update_and_stays_in_the_history(store):
    await store.write(notice("a", on(9), **EVENING))
    before = await stored_books(store)
    number = await decide(store, "correct", "a", values={"effective_date": "2026-03-10"})
    await undo(store, number)
    assert await heard(store) == ["created 9 a", f"updated 10 {number}", "updated 9 a"]
    assert await stored_books(store) == before
    assert await store.rows("SELECT changes, undone_by FROM decisions") == [
        ({"effective_date": {"from": "2026-03-09", "to": "2026-03-10"}}, "wei")
    ]
    assert await store.count("current_events") == 1
    with pytest.raises(Refused, match="already undone by wei"):
        await undo(store, number)


async def test_code_that_was_lacking_is_an_update(store):
    await store.write(notice("a", "<suspension short_name=岚湖科技 effective_date=2026-03-09>", **EVENING))
    number = await decide(store, "correct", "a", values={"security_code": "600001.SH"})
    assert await heard(store) == ["created 9 a", f"updated 9 {number}"]
    assert (await owed(store))[-1]["subject"] == "600001"
    # The directory learns the name, and the notice joins the decision in the security's book.
    await store.write(notice("b", NOTHING, security_code="600001", short_name="岚湖科技", **EVENING))
    assert len(await heard(store)) == 2
    assert await store.rows("SELECT security_code, short_name FROM suspension_periods") == [("600001", "岚湖科技")]


async def test_wrong_code_is_retracted_and_the_right_one_is_created_under_its_own_name(store):
    await store.write(notice("other", NOTHING, security_code="000002", short_name="浦原重工", **EVENING))
    await store.write(notice("a", on(9, short_name="岚湖科技"), **EVENING))
    number = await decide(store, "correct", "a", values={"security_code": "2"})
    assert await heard(store) == ["created 9 a", f"retracted 9 {number}", f"created 9 {number}"]
    assert await store.rows("SELECT security_code, short_name FROM suspension_periods") == [("000002", "浦原重工")]


async def test_wrong_type_is_retracted_on_its_topic_and_created_on_the_right_one(store):
    await store.write(notice("a", on(9), **EVENING))
    values = {"effective_time": "9:30", "until": "2026-03-09 10:30"}
    await decide(store, "correct", "a", type="临时停牌", values=values)
    assert await store.rows("SELECT kind, event_type FROM alerts ORDER BY sequence") == [
        *(("created", "suspension"), ("retracted", "suspension"), ("created", "temporary_halt"))
    ]
    assert (await status(store, "2026-03-09 10:00"), await status(store, 9)) == ("halted", "trading")


async def test_correction_of_another_role_is_told_and_so_is_its_undoing(store):
    await store.restart({"receivers": "kafka", "types": "all"})
    await store.write(notice("a", on(9, kind="name_change", new_short_name="岚湖"), **EVENING))
    await undo(store, await decide(store, "correct", "a", values={"new_short_name": "岚湖精机"}))
    names = [alert["data"]["arguments"]["new_short_name"]["value"] for alert in await owed(store)]
    assert names == ["岚湖", "岚湖精机", "岚湖"]
