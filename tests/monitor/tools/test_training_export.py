"""`dlemc review export` leads decisions back to their notices, in a file that `dlemc train` takes."""

import json
from datetime import date, datetime

from model import BEIJING, Schema
from model.training import read_notices
from monitor.book.rulings import Rank
from monitor.sandbox.market import fill
from monitor.sandbox.market.notice import Issuer, Notice, Statement
from tests.monitor.deciding import decide, reread, undo

EVENING = datetime(2026, 3, 6, 18, tzinfo=BEIJING)
HALT = "公司于3月9日召开董事会。公司股票（605971）自2026年3月10日起停牌，3月12日起复牌。"
MISDATED = Statement("suspension", "自2026年3月10日起停牌", {"effective_date": "3月9日"})
RESUMES = Statement("resumption", "3月12日起复牌", {"effective_date": "3月12日"})
TENTH = {"effective_date": "2026-03-10"}


def job(title="公告", body=HALT, *statements):
    notice = Notice(Issuer("605971", "岚湖精机", "岚湖精密机械股份有限公司"), EVENING, title, body, statements)
    return notice.job("in", 0, Schema.load())


async def own_event(store, number):
    query = f"SELECT event_id FROM events JOIN decisions USING (revision) WHERE decision_id = {number}"
    return (await store.column(query.replace("event_id", "events.event_id")))[0]


async def exported(dlemc):
    """Each row's events as their types and their dates' spellings, and what was said on standard error."""
    code, output, errors = await dlemc("review", "export")
    assert code == 0
    rows = [json.loads(line)["events"] for line in output.splitlines()]
    return [[(one["type"], *one["arguments"].get("effective_date", ())) for one in row] for row in rows], errors


async def test_latest_standing_decision_of_a_person_counts_for_every_notice_of_its_fact(store, dlemc):
    assert await exported(dlemc) == (
        [],
        "there is no decision of a person in force, so there is nothing to learn from\n",
    )
    first = job("公告", HALT, MISDATED, RESUMES)
    await store.write(first)
    name = first.announcement.id
    await decide(store, "confirm", name, "resumption", rank=Rank.LIST)
    await undo(store, await decide(store, "reject", name, "suspension"))
    assert (await exported(dlemc))[0] == []

    await store.write(job("另一公告", HALT, MISDATED))
    await decide(store, "correct", name, "suspension", values={"effective_date": "2026-03-11"})
    number = await decide(store, "correct", name, "suspension", values=TENTH)
    await decide(store, "confirm", event_id=await own_event(store, number))
    rows, errors = await exported(dlemc)
    assert sorted(rows) == [
        [("suspension", "2026年3月10日")],
        [("suspension", "2026年3月10日"), ("resumption", "3月12日")],
    ]
    assert errors == "decisions: 3, notices written: 2\n"


async def test_decision_on_a_decisions_event_leads_back_to_the_notice_whatever_model_is_in_force(store, dlemc):
    wrong_type = job("公告", HALT, Statement("delisting", MISDATED.clause, MISDATED.spellings))
    await store.write(wrong_type)
    number = await decide(store, "correct", wrong_type.announcement.id, type="停牌")
    second = await decide(store, "correct", event_id=await own_event(store, number), values=TENTH)
    await reread(store, wrong_type, "<delisting security_code=605971 effective_date=2026-03-12>")
    assert (await exported(dlemc))[0] == [[("suspension", "2026年3月10日")]]

    await decide(store, "reject", event_id=await own_event(store, second), only_this_event=True)
    assert (await exported(dlemc))[0] == [[("suspension", "3月9日")]]


async def test_added_event_is_labelled_in_its_notice_until_it_is_rejected(store, dlemc):
    missed = job("岚湖精机公告")
    await store.write(missed)
    values = {"security_code": "605971", "effective_date": "2026-03-12"}
    number = await decide(store, "add", type="复牌", values=values, found_in=missed.announcement.revision)
    lone = await decide(store, "add", type="停牌", values=values | {"security_code": "600002"})
    _, output, errors = await dlemc("review", "export")
    arguments = {"effective_date": ["3月12日"], "security_code": ["605971"], "short_name": ["岚湖精机"]}
    assert json.loads(output)["events"] == [
        {"type": "resumption", "master": True, "on": "2026-03-12", "evidence": "3月12日起复牌", "arguments": arguments}
    ]
    assert errors.startswith(f"left out: decision {lone}: it bears on no stored announcement")

    await decide(store, "reject", event_id=await own_event(store, number))
    assert (await exported(dlemc))[0] == [[]]


async def test_rejection_of_a_plain_statement_is_taught_only_as_a_misreading(store, dlemc, tmp_path):
    plain, file = job("公告", HALT, RESUMES), tmp_path / "decisions.jsonl"
    await store.write(plain)
    for options, unlabelled in ({}, {"resumption"}), ({"only_this_event": True}, set()):
        number = await decide(store, "reject", plain.announcement.id, **options)
        _, output, errors = await dlemc("review", "export", "-o", file)
        (notice,) = read_notices([file], Schema.load())
        assert (output, notice.events, notice.unlabelled, notice.published) == ("", [], unlabelled, date(2026, 3, 6))
        assert (f"(decision {number}): its resumption: the text seems to say" in errors) == bool(unlabelled)
        assert (await dlemc("train", file, "--check"))[0] == 0


async def test_export_of_the_sandbox_market_passes_the_check_without_a_warning(settings, dlemc, tmp_path):
    await fill(settings)
    assert "notices written: 4" in (await dlemc("review", "export", "-o", tmp_path / "all.jsonl"))[2]
    code, _, errors = await dlemc("train", tmp_path / "all.jsonl", "--check")
    assert code == 0 and "warning" not in errors
    code, _, errors = await dlemc("review", "export", "-o", tmp_path / "absent" / "all.jsonl")
    assert code == 1 and "cannot write" in errors
