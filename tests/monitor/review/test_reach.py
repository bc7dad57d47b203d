"""Which notices a decision takes for its own, and which it leaves alone. In memory."""

import pytest

from tests.monitor.alerting import NOTHING, on
from tests.monitor.desk import Desk

OFFICIAL = {"source": "cninfo"}
PLEDGES = """
[roles]
security_code = { chinese = "证券代码", kind = "code" }
effective_date = { chinese = "生效日期", kind = "date" }
pledgee = { chinese = "质权人", kind = "name" }

[types.pledge]
chinese = "股份质押"
roles = ["security_code", "effective_date", "pledgee"]
anchors = ["pledgee"]
"""


def undated(kind="suspension", **roles):
    return f"<{kind} security_code=600001{''.join(f' {role}={text}' for role, text in roles.items())}>"


@pytest.fixture
def desk():
    return Desk()


@pytest.mark.parametrize("kind", ["listing_termination", "delisting", "delisting_period", "early_redemption"])
def test_rejected_exit_stays_rejected_through_weeks_of_reminders(desk, kind):
    desk.hear("a", on(27, kind=kind, last_trading_date="2026-03-26"), title="关于退出的提示性公告", **OFFICIAL)
    desk.decide("reject", "a")
    desk.hear("dated", on(27, kind=kind), "03-10 18:00", **OFFICIAL)
    desk.hear("titled", undated(kind), "03-17 18:00", title="岚湖科技：关于退出的第三次提示性公告", **OFFICIAL)
    desk.hear("last day", undated(kind, last_trading_date="2026-03-26"), "05-12 18:00", **OFFICIAL)
    assert desk.heard == [f"created {kind} 03-27", f"retracted {kind} 03-27"]


@pytest.mark.parametrize(
    ("body", "title"),
    [
        (undated("early_redemption"), "关于提前赎回的公告"),
        (undated("early_redemption", last_trading_date="2026-04-10"), "可能满足赎回条件的公告"),
        (on(31, kind="early_redemption"), "可能满足赎回条件的公告"),
    ],
)
def test_real_call_is_heard_after_a_false_one(desk, body, title):
    desk.hear("a", undated("early_redemption"), title="可能满足赎回条件的公告", **OFFICIAL)
    desk.decide("reject", "a")
    desk.hear("b", body, "03-13 18:00", title=title, **OFFICIAL)
    assert [line.split()[0] for line in desk.heard] == ["created", "retracted", "created"]


@pytest.mark.parametrize("way", ["restored", "given a code"])
def test_rejection_that_was_overtaken_takes_no_reminder(desk, way):
    if way == "restored":
        desk.hear("a", undated("early_redemption"))
        desk.decide("reject", "a")
        desk.decide("confirm", "a")
    else:
        desk.hear("a", "<early_redemption short_name=岚湖科技>")
        desk.decide("correct", "a", values={"security_code": "600001"})
    desk.hear("b", on(9, kind="early_redemption"), "03-07 08:00", security_code="600001", short_name="岚湖科技")
    assert desk.heard[-1] == "updated early_redemption 03-09"


@pytest.mark.parametrize(
    ("false", "published", "real", "then"),
    [
        (on(9), "03-09 18:00", undated(), "03-10 12:00"),
        (on(26), "03-16 18:00", undated(), "03-17 12:00"),
        (undated(), "03-09 18:00", on(10), "03-10 12:00"),
        (
            on(9, kind="temporary_halt"),
            "03-09 14:01",
            on(9, kind="temporary_halt", effective_time="14:00"),
            "03-09 14:10",
        ),
    ],
)
def test_rejection_hides_no_later_halt(desk, false, published, real, then):
    desk.hear("a", false, **OFFICIAL)
    desk.decide("reject", "a")
    desk.hear("b", real, published, **OFFICIAL)
    assert desk.status(then) in ("suspended", "halted")
    assert desk.heard[-1].startswith("created")


def test_progress_notice_revives_a_rejected_halt_only_if_it_states_the_halt(desk):
    desk.hear("a", on(9), **OFFICIAL)
    desk.decide("reject", "a")
    desk.hear("b", NOTHING, "03-13 18:00", title="重组进展公告", security_code="600001", **OFFICIAL)
    assert desk.status(16) == "unknown"
    desk.hear("c", undated(), "03-20 18:00", title="停牌进展公告", **OFFICIAL)
    assert desk.status(23) == "suspended"


def test_rejection_leaves_a_fact_that_lies_between_the_notice_and_its_day(desk):
    desk.hear("real", undated("resumption"), "03-03 18:00")
    desk.hear("false", "<resumption security_code=600001 effective_date=2026-02-10>", "03-20 18:00")
    desk.decide("reject", "false")
    assert desk.heard[2:] == ["retracted resumption 02-10"]


def test_event_that_was_rejected_alone_stays_so_when_its_fact_is_confirmed(desk):
    desk.hear("a", on(9, duration="P1D"))
    desk.hear("b", on(9))
    desk.decide("reject", "a", only_this_event=True)
    desk.decide("confirm", "b")
    assert desk.status(11) == "suspended"


@pytest.mark.parametrize(
    ("action", "values", "statuses"),
    [
        ("reject", {}, ["unknown"] * 3),
        ("confirm", {}, ["unknown", "suspended", "suspended"]),
        ("correct", {"effective_date": "2026-03-13"}, ["unknown", "unknown", "suspended"]),
        ("correct", {"security_code": "600002"}, ["unknown"] * 3),
    ],
)
def test_decision_on_a_title_holds_when_its_body_comes(desk, action, values, statuses):
    desk.hear("a", "", title=undated())
    desk.decide(action, "a", values=values)
    desk.hear("a", on(11))
    assert [desk.status(day) for day in (10, 11, 13)] == statuses
    assert sum(fact.stands for fact in desk.books["600001/SSE"].facts) == ("suspended" in statuses)


def test_revision_that_is_published_later_moves_a_corrected_halt(desk):
    desk.hear("a", on(9))
    desk.decide("correct", "a", values={"effective_date": "2026-03-10"})
    desk.hear("a", on(12), "03-07 18:00")
    assert desk.heard == ["created suspension 03-09", "updated suspension 03-10", "updated suspension 03-12"]


def test_revision_that_gives_a_rejected_halt_another_day_is_heard(desk):
    desk.hear("a", on(9))
    desk.decide("reject", "a")
    desk.hear("a", on(16))
    assert desk.heard[-1] == "created suspension 03-16"


def test_second_halt_that_a_new_model_finds_in_a_rejected_notice_is_heard(desk):
    first, second = (on(9, kind="temporary_halt", effective_time=at, duration="PT30M") for at in ("10:00", "14:00"))
    desk.hear("a", first, "03-09 14:00")
    desk.decide("reject", "a")
    desk.reread("a", first + second)
    assert (desk.status("03-09 10:10"), desk.status("03-09 14:10")) == ("unknown", "halted")


def test_second_correction_answers_for_what_the_first_one_saw(desk):
    desk.hear("a", on(9))
    desk.decide("correct", "a", values={"effective_date": "2026-03-10"})
    desk.reread("a", NOTHING)
    desk.decide("correct", desk.entries[0], values={"effective_date": "2026-03-11"})
    desk.reread("a", on(9))
    assert [desk.status(day) for day in (9, 10, 11)] == ["unknown", "unknown", "suspended"]


@pytest.mark.parametrize(
    ("action", "of", "day", "statuses"),
    [
        ("reject", 0, None, ["unknown", "trading", "trading"]),
        ("reject", 1, None, ["suspended", "trading", "trading"]),
        ("correct", 0, "2026-03-10", ["unknown", "suspended", "trading"]),
        ("correct", 1, "2026-03-11", ["suspended", "suspended", "trading"]),
    ],
)
def test_one_day_halt_and_its_resumption_are_decided_apart(desk, action, of, day, statuses):
    desk.hear("a", on(9, duration="P1D") + on(10, kind="resumption"))
    desk.decide(action, "a", of, values={"effective_date": day} if day else {})
    assert [desk.status(day) for day in (9, 10, 11)] == statuses


def test_corrected_last_trading_day_yields_to_a_later_correction_and_to_no_reminder(desk):
    call = undated("early_redemption", last_trading_date="2026-03-20")
    desk.hear("a", call)
    desk.decide("correct", "a", values={"last_trading_date": "2026-03-24"})
    desk.hear("b", call, "03-10 18:00")
    assert (desk.status(24), desk.status(25)) == ("unknown", "trading_ended")
    desk.hear("c", call.replace("03-20", "03-18"), "03-11 18:00", title="更正公告")
    assert desk.status(19) == "trading_ended"
    assert [alert["data"]["arguments"]["last_trading_date"]["value"][-2:] for alert in desk.alerts] == [
        "20",
        "24",
        "18",
    ]


def test_confirmation_brings_no_other_notices_together(desk):
    desk.hear("a", on(16), "03-06 18:00")
    desk.hear("b", undated("resumption"), "03-12 18:00")
    desk.hear("c", undated(), "03-13 18:00")
    before = desk.heard, desk.status(14)
    desk.decide("confirm", "b")
    assert (desk.heard, desk.status(14)) == before


@pytest.mark.parametrize(("action", "then"), [("reject", "unknown"), ("confirm", "suspended")])
def test_decision_holds_when_a_new_model_reads_the_other_kind_of_stop(desk, action, then):
    desk.hear("a", on(9))
    desk.decide(action, "a")
    told = desk.heard
    desk.reread("a", on(9, kind="temporary_halt"))
    assert (desk.heard, desk.status(9)) == (told, then)


def test_halt_beside_a_rejected_suspension_stands_under_any_model(desk):
    halt = on(9, kind="temporary_halt")
    desk.hear("a", on(10) + halt)
    desk.decide("reject", "a")
    desk.reread("a", halt)
    assert desk.status(9) == "halted"


def test_events_of_a_users_own_type_are_told_apart_by_their_anchors(tmp_path):
    (tmp_path / "schema.toml").write_text(PLEDGES, "utf-8")
    desk = Desk(model=tmp_path)
    desk.hear("a", on(9, kind="pledge", pledgee="汀州银行") + on(9, kind="pledge", pledgee="澄江信"))
    desk.decide("reject", "a")
    desk.decide("correct", "a", 1, values={"pledgee": "澄江信托"})
    for name in "汀州银行", "澄江信", "澄江信托", "岚湖证券":
        desk.hear(name, on(9, kind="pledge", pledgee=name))
    assert [(one["type"].split(".")[2], one["data"]["arguments"]["pledgee"]["value"]) for one in desk.alerts[2:]] == [
        *(("retracted", "汀州银行"), ("updated", "澄江信托"), ("created", "岚湖证券"))
    ]


def test_undone_rejection_reaches_those_who_heard_of_a_backfilled_halt(desk):
    desk.hear("a", on(9), muted=True)
    desk.undo(desk.decide("reject", "a"))
    assert desk.heard == []
    desk.undo(desk.decide("confirm", "a"))
    desk.undo(desk.decide("reject", "a"))
    assert [line.split()[0] for line in desk.heard] == ["created", "retracted", "created"]


def test_undone_rejection_reaches_a_receiver_that_wanted_only_the_surer_notice():
    desk = Desk({"receivers": "kafka", "min_confidence": 0.9})
    desk.hear("doubtful", on(9))
    desk.hear("sure", on(9), confidence=0.95)
    desk.undo(desk.decide("reject", "sure"))
    assert [line.split()[0] for line in desk.heard] == ["created", "retracted", "created"]


def test_correction_does_not_warn_of_the_misreading_that_it_corrects(desk):
    desk.hear("a", on(9))
    desk.decide("correct", "a", values={"effective_date": "2026-03-10"})
    assert desk.alerts[-1]["data"]["contradicted_by"] == []
