"""`dlemc reconcile` on a stored book: what it reports, decides and alerts, and what it leaves alone."""

import asyncio
import json
import os
import random
import re
import subprocess
import sys
from datetime import date, datetime, time
from urllib.parse import quote

import pytest

from model import BEIJING, USUAL_CALENDAR
from monitor.errors import MonitorError
from monitor.review.reconciling.reading import trading_days
from monitor.store import analysts
from monitor.tools.settling import Settler
from tests.monitor.alerting import heard, notice, on
from tests.monitor.deciding import EVENING, TODAY, dated, decide, event_of, status
from tests.monitor.histories import history
from tests.monitor.pipeline.test_books import afresh, stored_books

SPANS = "code,first_day,resumed_on"
DAILY = "ts_code,trade_date,suspend_timing,suspend_type"
LAST_DAY = USUAL_CALENDAR.before(USUAL_CALENDAR.after(TODAY))
EVE = USUAL_CALENDAR.before(LAST_DAY)


@pytest.fixture
def check(dlemc, tmp_path):
    """Returns the exit status, each difference in a few words, and what was said beside them."""

    async def run(lines, *options):
        path = tmp_path / "halts.csv"
        path.write_text("".join(f"{line}\n" for line in lines))
        code, out, said = await dlemc("reconcile", path, "--json", *options)
        found = map(json.loads, out.splitlines())
        words = ([one["security_code"], one["difference"], one["left_because"]] for one in found)
        return code, [" ".join(filter(None, one)) for one in words], said

    return run


async def test_each_difference_is_shown_applied_once_and_can_be_undone(store, check, dlemc, tmp_path):
    await store.write(
        *(notice(code, on(9, code), **EVENING) for code in ("600001", "600002", "600004", "600005")),
        notice("600003", on(10, "600003"), **EVENING),
        notice("too soon", on(11, "600005", "resumption"), published="2026-03-10 18:00"),
    )
    before, false = await stored_books(store), await event_of(store, "600003")
    lines = [SPANS, "600001,2026-03-09,2026-03-10", "600002,2026-03-10,", "600004,2026-03-09,"]
    lines += ["600005,2026-03-09,2026-03-12", "600006,2026-03-12,"]
    found = [
        "600001 missed_resumption",
        "600002 misdated_start",
        "600003 false",
        "600005 misdated_end",
        "600006 missed",
    ]
    assert (await check(lines))[:2] == (3, found)
    table = (await dlemc("reconcile", tmp_path / "halts.csv"))[1]
    assert re.search(rf"false +600003 .* not halted 2026-03-10 to 2026-03-12 +{false.hex[:8]}", table)
    assert await stored_books(store) == before

    code, applied, said = await check(lines, "--apply")
    assert (code, applied) == (0, found)
    on_the_12th = [await status(store, 12, f"60000{at}") for at in range(1, 7)]
    assert on_the_12th == ["trading", "suspended", None, "suspended", "trading", "suspended"]
    # All of it is long past, so only those who were told hear of it.
    assert [line.split()[:2] for line in (await heard(store))[6:]] == [
        *(["updated", "10"], ["retracted", "10"], ["updated", "12"])
    ]
    after = await stored_books(store)
    assert (await check(lines, "--apply"))[:2] == (0, [])
    assert await stored_books(store) == after

    assert (await dlemc("review", "undo", *re.search(r"undo ([\d -]+)`", said)[1].split()))[0] == 0
    assert await stored_books(store) == before


async def test_todays_list_alerts_what_is_news_and_the_next_only_extends_it(store, check):
    codes = ["600001", "600002", "600004"]
    await store.write(*(notice(code, dated("suspension", EVE, code), published=str(EVE)) for code in codes))
    await store.write(notice("name", f"<suspension short_name=岚湖精机 effective_date={EVE}>", published=str(EVE)))
    rows = [f"{code},,{EVE}" for code in codes] + [f"605971,岚湖精机,{EVE}", f"605972,浦原重工,{EVE}"]
    assert (await check(["代码,名称,停牌时间", *rows], "--apply"))[:2] == (0, ["605971 missed", "605972 missed"])
    made = await store.count("decisions")

    rows = [f"{code},{LAST_DAY},,S" for code in ("600001", "600004", "605971", "605972")]
    assert (await check([DAILY, *rows], "--apply"))[:2] == (0, ["600002 false"])
    assert await store.column("SELECT max(decision_id) FROM decisions") == [made + 1]
    assert (await store.rows("SELECT kind, event_type, security_code FROM alerts ORDER BY sequence"))[4:] == [
        *(("updated", "suspension", "605971"), ("created", "suspension", "605972")),
        ("created", "resumption", "600002"),
    ]


async def test_older_list_undoes_neither_a_newer_one_nor_later_notices(store, check):
    await store.write(notice("a", on(9), **EVENING), notice("b", on(9, "600002"), **EVENING))
    await store.write(notice("c", dated("suspension", EVE, "600004"), published=str(EVE)))
    await check([DAILY, "600001,20260313,,S", "600002,20260313,,R"], "--apply")
    newer = await stored_books(store)
    code, found, _ = await check([DAILY, "600002,20260311,,S", "600003,20260311,,S"], "--apply", "--complete")
    assert (code, [one.split(" ", 2)[2] for one in found]) == (3, ["a newer list has been applied"] * 2)
    assert await stored_books(store) == newer

    await store.write(notice("d", "", title="停牌进展公告", security_code="600004", published=str(LAST_DAY)))
    found = (await check([DAILY, f"600001,{EVE},,S"], "--apply", "--complete"))[1]
    assert found == ["600004 false notices after the list's day say that it is stopped"]


async def test_persons_decisions_are_reported_and_left(store, check):
    await store.write(*(notice(code, on(9, code), **EVENING) for code in ("600001", "600002", "600003")))
    await decide(store, "reject", "600001")
    await decide(store, "confirm", "600002")
    await decide(store, "add", type="resumption", values={"security_code": "600003", "effective_date": "2026-03-10"})
    code, found, _ = await check([DAILY, "600001,20260311,,S", "600002,20260311,,R", "600003,20260311,,S"], "--apply")
    assert code == 3 and [one.partition("a person has decided otherwise, in decision ")[2] for one in found] == [*"123"]
    assert await store.count("decisions") == 3


async def test_halt_within_a_day_is_added_beside_that_days_resumption(store, check):
    await store.write(
        notice("a", on(9), **EVENING), notice("b", on(10, kind="resumption"), published="2026-03-09 18:00")
    )
    lines = [DAILY, '600001,20260310,"10:00-10:30,14:00-9:30",S']
    assert (await check(lines, "--apply"))[0] == 0
    moments = [f"2026-03-{at}" for at in ("10 09:45", "10 10:15", "10 11:00", "10 20:00", "11 09:30")]
    assert [await status(store, at) for at in moments] == ["trading", "halted", "trading", "halted", "trading"]


async def test_run_that_stops_halfway_says_what_it_did_and_the_next_goes_on(store, check, monkeypatch):
    settle = Settler.settle

    async def failing(self, connection, comparison, security):
        settled = await settle(self, connection, comparison, security)
        if security.code == "600002":
            raise MonitorError("the connection is lost")
        return settled

    lines = [DAILY, "600001,20260310,,S", "600002,20260310,,S"]
    with monkeypatch.context() as patch:
        patch.setattr(Settler, "settle", failing)
        code, _, said = await check(lines, "--apply")
    assert code == 1 and "stopped halfway, after 1 decision" in said and "undo 1`" in said
    assert (await check(lines, "--apply"))[:2] == (0, ["600002 missed"])


async def test_notices_may_be_stored_while_a_list_is_applied(store, check):
    codes = [f"60000{at}" for at in range(1, 7)]
    await store.write(*(notice(code, on(9, code), **EVENING) for code in codes))
    lines = [DAILY, *(f"{code},20260311,,S" for code in codes)]
    applying = asyncio.create_task(check(lines, "--apply"))
    while not applying.done():
        await store.write(*(notice(f"{code} again", on(10, code, "resumption"), **EVENING) for code in codes))
    assert (await applying)[0] == 0
    assert [await status(store, 11, code) for code in codes] == ["suspended"] * 6
    assert await stored_books(store) == await afresh(store)


async def test_analyst_compares_a_watchlist_without_torch(store, settings, database_url, tmp_path, monkeypatch):
    await store.write(notice("a", on(9, short_name="岚湖科技"), **EVENING), notice("b", on(9, "600002"), **EVENING))
    assert await store.database.attempt(lambda connection: analysts.admit(connection, settings.analyst_role))
    (tmp_path / "list.csv").write_text(f"{DAILY}\n600003,20260310,,S\n600004,tomorrow,,S\n")
    (tmp_path / "mine.txt").write_text("岚湖科技\n")
    monkeypatch.setenv("DLEMC_DATABASE_URL", f"{database_url}?role={quote(settings.analyst_role)}")
    script = "import sys; sys.modules['torch'] = None; from monitor.cli import main; main()"
    command = [sys.executable, "-c", script, "reconcile", "list.csv", "--watchlist", "mine.txt"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)  # noqa: ASYNC221
    assert done.returncode == 3, done.stderr
    assert re.findall(r"\d{6}(?= )", done.stdout) == ["600001"] and "left: some rows could not be read" in done.stdout
    assert "not read: line 3: cannot read the date 'TOMORROW'" in done.stderr


@pytest.mark.parametrize("seed", [1, 2, 3])
async def test_any_book_comes_to_equal_a_whole_history(store, check, seed):
    await store.write(*history(seed, 25))
    draw, days = random.Random(seed), list(trading_days(USUAL_CALENDAR, date(2023, 12, 1), date(2024, 12, 31)))
    edges = {code: sorted(draw.sample(days[1:-1], 4)) for code in ("600001", "000002")}
    halts = [(code, *own[at : at + 2]) for code, own in edges.items() for at in (0, 2)]
    arguments = [SPANS, *(",".join(map(str, halt)) for halt in halts)], "--apply", "--complete"
    arguments += "--since", days[0], "--date", days[-1]
    code, found, _ = await check(*arguments)
    assert code == 0, found

    noons = ", ".join(f"('{day} 12:00+08'::timestamptz)" for day in days)
    stopped = await store.rows(
        f"SELECT security_code, (noon AT TIME ZONE 'Asia/Shanghai')::date FROM (VALUES {noons}) AS days (noon) "
        "JOIN suspension_periods ON during @> tstzrange(noon - interval '150 min', noon + interval '3 hours') "
        "WHERE security_code <> '127003'"
    )
    assert {*map(tuple, stopped)} == {(code, day) for code, first, end in halts for day in days if first <= day < end}
    assert (books := await stored_books(store)) == await afresh(store)
    assert (await check(*arguments))[:2] == (0, []) and await stored_books(store) == books


async def test_yesterdays_download_is_not_applied_as_todays_and_a_missed_halt_is_named(store, dlemc, tmp_path):
    await store.write(notice("name", on(9, "605971", "name_change", short_name="岚湖精机"), **EVENING))
    (path := tmp_path / "halts.csv").write_text(f"代码,停牌时间,预计复牌时间\n605971,{EVE},\n")

    async def saved_on_the_eve(hour, *options):
        os.utime(path, (datetime.combine(EVE, time(hour), BEIJING).timestamp(),) * 2)
        return await dlemc("reconcile", path, "--date", LAST_DAY, *options)

    code, table, said = await saved_on_the_eve(9)
    assert code == 3 and re.search("missed +605971 +岚湖精机", table) and "download it again" in said
    code, _, said = await saved_on_the_eve(9, "--apply")
    assert code == 1 and "download it again" in said and not await store.count("decisions")
    assert (await saved_on_the_eve(20, "--apply"))[0] == 0
