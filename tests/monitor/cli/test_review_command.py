"""`dlemc review` as a desk types it, and the queue that it works through."""

import getpass
import json
from datetime import timedelta

from tests.monitor.alerting import notice, on, owed
from tests.monitor.deciding import EVENING, SOON, TODAY, dated, event_of, later_notice, status
from tests.support.waiting import eventually

LATELY = {"published": str(TODAY - timedelta(1))}


async def test_rejection_asks_nothing_and_a_running_daemon_sends_its_retraction(system, dlemc):
    async def both_are_sent():
        return len(alerts := await system.alerts("suspension")) == 2 and alerts

    async with system.daemon():
        await system.send({"id": "a", "title": "公告", "body": on(9), **EVENING})
        await system.store.reaches("alerts", 1)
        code, out, _ = await dlemc("review", "reject", await event_of(system.store, "a"))
        created, retracted = await eventually(both_are_sent)
    assert code == 0 and "retracted: suspension 600001 2026-03-09, to kafka" in out
    assert (retracted["type"], retracted["data"]["first_alert_id"]) == ("dlemc.event.retracted", created["id"])
    assert await system.store.column("SELECT decided_by FROM decisions") == [getpass.getuser()]
    assert await system.store.count("current_events") == 0


async def test_correct_by_an_alerts_id_add_undo_and_read_the_history(store, dlemc):
    await store.write(notice("a", on(9), **EVENING))
    alert_id = (await owed(store))[0]["id"]
    await dlemc("review", "correct", alert_id[:8], "--date", "2026-03-10", "--who", "林", "--reason", "a\x1b[2J\nb")
    assert await store.column("SELECT effective_date::text FROM current_events") == ["2026-03-10"]
    _, out, _ = await dlemc("review", "add", "复牌", "sh600001", "--date", "2026-03-12", "--announcement", "a")
    assert "600001 is now trading" in out
    assert [await status(store, day) for day in (9, 10, 12)] == ["unknown", "suspended", "trading"]

    assert (await dlemc("review", "undo", "1", "3"))[0] == 1
    assert await store.count("decisions WHERE undone_at IS NULL") == 2
    assert (await dlemc("review", "undo", "1-3", "--who", "魏"))[0] == 0
    assert [await status(store, day) for day in (9, 12)] == ["suspended", "suspended"]

    heading, added, corrected = (await dlemc("review", "history", "--security", "600001"))[1].splitlines()
    assert heading.startswith("decision_id") and "add" in added
    assert corrected.split()[3:] == ["林", "correct", "600001", "suspension", "2026-03-10", "魏", r"a\x1b[2J\nb"]
    records = list(map(json.loads, (await dlemc("review", "history", "--json"))[1].splitlines()))
    assert records[1]["reason"] == "a\x1b[2J\nb" and records[0]["found_in"]


async def test_queue_has_each_kind_of_doubt_until_it_is_decided(store, dlemc):
    await store.restart(watch="halts")
    stop = "<suspension short_name=岚湖科技>"
    await store.write(
        notice("sure", dated("suspension", SOON, "600002"), confidence=0.95, **LATELY),
        notice("doubtful", dated("suspension", SOON, "600003"), confidence=0.6, **LATELY),
        notice("doubtful long ago", on(9, "600004", duration="P1D"), confidence=0.6, **EVENING),
        notice("not alerted", dated("listing", SOON, "600005"), confidence=0.6, **LATELY),
        notice("no_code", stop, confidence=0.95, **LATELY),
        notice("unconfirmed", on(9), confidence=0.95, **EVENING),
        notice("disputed", dated("suspension", SOON, "600006"), confidence=0.95, source="one", **LATELY),
        notice("rival", dated("resumption", SOON, "600006"), confidence=0.95, source="another", **LATELY),
        notice("wrong", dated("suspension", SOON, "600007"), source="sse", **LATELY),
    )
    await dlemc("review", "reject", await event_of(store, "wrong"))
    await store.write(later_notice("contradicted", dated("suspension", SOON, "600007"), source="cninfo"))

    waiting = list(map(json.loads, (await dlemc("review", "queue", "--json"))[1].splitlines()))
    reasons = ["contradicted", "disputed", "no_code", "doubtful", "unconfirmed"]
    assert [(one["reason"], one["announcement_id"]) for one in waiting] == list(zip(reasons, reasons, strict=True))
    for line in (await dlemc("review", "queue"))[1].splitlines()[1:]:
        assert (await dlemc("review", "confirm", line.split()[0]))[0] == 0
    assert await dlemc("review", "queue") == (0, "", "nothing is waiting\n")


async def test_mistake_is_named(store, dlemc):
    cases = {
        ("reject", "600001"): "is not the id of an event",
        ("reject", "00000000"): "no event in force",
        ("correct", "00000000", "--date", ""): "the value for effective_date is empty",
        ("correct", "00000000", "--set", "until"): "expected ROLE=VALUE",
        ("add", "halt", "600001", "--date", "2026-03-09"): "unknown event type",
        ("add", "停牌", "600001", "--date", "2026-03-09", "--announcement", "x"): "no stored announcement",
        ("undo", "7"): "there is no decision 7",
        ("undo", "9-2"): "must run upwards",
        ("history", "--security", "nan"): "not a security's code",
    }
    for arguments, cause in cases.items():
        code, out, err = await dlemc("review", *arguments)
        assert (code, out) == (1, "") and cause in err, arguments


async def test_outcome_names_the_security_so_that_a_mistyped_code_shows(store, dlemc):
    await store.write(notice("a", on(9, "605971", short_name="岚湖精机"), **EVENING))
    _, out, _ = await dlemc("review", "add", "复牌", "605917", "--date", SOON)
    assert "605917 is not known to be stopped" in out and "check the code" in out
    _, out, _ = await dlemc("review", "add", "复牌", "605971", "--date", "2026-03-12")
    assert "605971 岚湖精机 is now trading" in out and "check the code" not in out
