"""What each decision does to the book and to receivers, and what it outlasts."""

import random
from datetime import UTC, date, datetime, timedelta
from uuid import UUID

import pytest

from model import BEIJING, USUAL_CALENDAR
from monitor.book.rulings import Rank
from monitor.review.request import Outranked, Refused
from tests.monitor.alerting import NOTHING, heard, held, notice, on, owed
from tests.monitor.deciding import decide, reread, status, undo
from tests.monitor.helpers import finished_job
from tests.monitor.histories import history
from tests.monitor.pipeline.test_books import afresh, stored_books

EVENING = {"published": "2026-03-06 18:00"}
NEXT_WEEK = {"published": "2026-03-13 18:00"}
TODAY = datetime.now(BEIJING).date()
SOON, LATER = (USUAL_CALENDAR.after(TODAY, count) for count in (3, 5))


def later_notice(name, body, **fields):
    """Published, and first seen, after any decision of the test."""
    moment = datetime.now(UTC) + timedelta(minutes=1)
    second = (moment - datetime(2026, 3, 6, tzinfo=UTC)).total_seconds()
    record = {"id": name, "title": "公告", "body": body, "published": moment.isoformat(), **fields}
    return finished_job(record, second=second)


def dated(kind, day, code="600001"):
    return f"<{kind} security_code={code} effective_date={day}>"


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


async def test_code_that_was_lacking_is_an_update(store):
    await store.write(notice("a", "<suspension short_name=岚湖科技 effective_date=2026-03-09>", **EVENING))
    number = await decide(store, "correct", "a", values={"security_code": "600001.SH"})
    assert await heard(store) == ["created 9 a", f"updated 9 {number}"]
    assert (await owed(store))[-1]["subject"] == "600001"
    # The directory learns the name, and the notice joins the decision in the security's book.
    await store.write(notice("b", NOTHING, security_code="600001", short_name="岚湖科技", **EVENING))
    assert len(await heard(store)) == 2
    assert await store.rows("SELECT security_code, short_name FROM suspension_periods") == [("600001", "岚湖科技")]


async def test_event_that_names_nothing_can_be_rejected(store):
    await store.write(notice("a", "<suspension effective_date=2026-03-09>", **EVENING))
    number = await decide(store, "reject", "a")
    assert await heard(store) == ["created 9 a", f"retracted 9 {number}"]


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


async def test_message_cannot_pass_for_a_decision(store):
    await store.write(notice("a", on(9), **EVENING))
    number = await decide(store, "reject", "a")
    await store.write(notice(str(number), NOTHING, source="review"))
    assert await status(store, 9) is None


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

    for number in draw.sample(numbers, len(numbers)):
        await undo(store, number)
    assert await standing_alerts(store) == {*map(tuple, await store.rows(facts))}
    undone = await stored_books(store)
    await store.rows("TRUNCATE announcements, alerts, alert_chains, security_names, status_periods, facts CASCADE")
    await store.rework()
    await store.write(*jobs)
    assert await stored_books(store) == undone


@pytest.mark.parametrize(
    ("kind", "then"), [("resumption", "trading"), ("suspension", "trading"), ("delisting_period", "delisting_period")]
)
async def test_listed_halt_lasts_its_whole_first_day_whatever_a_notice_says(store, kind, then):
    await store.write(notice("a", on(9, kind=kind, effective_time="10:30:00"), **EVENING))
    values = {"security_code": "600001", "effective_date": "2026-03-09"}
    await decide(store, "add", type="suspension", values=values, rank=Rank.LIST, stopped_through=date(2026, 3, 9))
    await store.write(notice("b", on(10, kind="resumption"), published="2026-03-09 18:00"))
    assert [await status(store, at) for at in ("2026-03-09 10:00", 9, 10)] == ["suspended", "suspended", then]
