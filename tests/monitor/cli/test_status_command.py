"""`dlemc status` as a table, as JSON and as a workbook."""

import asyncio
import json
import subprocess
import sys
from datetime import datetime

import pytest
from openpyxl import load_workbook

from monitor.tools.status import read_moment
from tests.monitor.boards import market
from tests.monitor.deciding import decide, event_of
from tests.monitor.notices import notice, resumption, suspension

TUESDAY = "--at", "2020-03-10 12:00"


async def test_table_says_since_when_what_is_next_and_which_event(store, dlemc):
    await store.write(*market())
    await decide(store, "confirm", "halt")
    status, output, errors = await dlemc("status", *TUESDAY)
    rows = [" ".join(row.split()) for row in output.splitlines()]
    assert (status, errors, rows[0]) == (0, "", "2020-03-10 12:00 in Beijing, for the whole market")
    assert "Halted (5)" in rows and "WARNING" not in output
    for start in (
        "600001 岚湖精机 suspended 2020-03-02 decided by a person",
        "600002 - unconfirmed 2020-01-06",
        "- 浦原生物 suspended 2020-03-06 - no code",
        "600005 suspended from 2020-03-12; expected to last until 2020-03-13 09:30",
        "600003 suspended 2020-03-02 resumes 2020-03-11",
        "600004 trading 2020-03-10 trades again from 2020-03-10",
        "113001 last trading day 2020-03-17; call date 2020-03-20",
        "600008 risk warning imposed: 2020-03-11",
    ):
        assert any(row.replace(" - decided", " decided").startswith(start) for row in rows), start


async def test_json_for_a_watchlist_and_arguments_at_a_days_opening(store, dlemc, tmp_path):
    await store.write(notice("03-08", suspension("03-09 09:30", short_name="岚湖精机"), id="a"), *market()[1:3])
    (held := tmp_path / "held.csv").write_text("证券代码,证券名称\n600001,岚湖精机\n", "gb18030")
    _, output, _ = await dlemc("status", "600003.SH", "--watchlist", held, "--at", "2020-03-09", "--json")
    board = json.loads(output)
    assert (board["at"], board["watched"], board["feed"]["is_stale"]) == ("2020-03-09T09:30:00+08:00", 2, False)
    first, second = board["lines"]
    assert (first["status"], first["since"], second["security_code"]) == ("suspended", board["at"], "600003")
    assert first["event_id"] == str(await event_of(store, "a"))
    columns = await store.column("SELECT attname FROM pg_attribute WHERE attrelid = 'security_status'::regclass")
    assert set(columns) <= first.keys()


async def test_workbook_has_dates_and_text_and_warns_of_a_silent_feed(store, dlemc, tmp_path):
    await store.write(
        notice("03-01", suspension("03-02 09:30", code="000991"), title="=1+1\x01", url="javascript:alert(1)"),
        notice("03-01", suspension("03-02"), url="https://feed.invalid/a b.pdf"),
    )
    await store.rows("UPDATE announcements SET stored_at = '2020-03-08 18:00+08'")
    status, _, errors = await dlemc("status", *TUESDAY, "-o", path := tmp_path / "状态.xlsx")
    assert status == 0 and "WARNING" in errors
    sheet, about = load_workbook(path).worksheets
    headings, warning, *rows = sheet.iter_rows()
    first, second = ({heading.value: cell for heading, cell in zip(headings, row, strict=True)} for row in rows)
    assert warning[0].value.startswith("警告") and sheet.freeze_panes == "D2"
    assert [first[name].value for name in ("分类", "证券代码", "当前状态")] == ["停牌中", "000991", "停牌"]
    assert (first["起始时间"].value, second["起始时间"].number_format) == (datetime(2020, 3, 2, 9, 30), "yyyy-mm-dd")
    assert first["公告标题"].data_type == "s" and first["公告标题"].value.startswith("=1+1")
    assert (first["公告链接"].value, first["公告链接"].hyperlink) == (None, None)
    assert second["公告链接"].hyperlink.target == "https://feed.invalid/a%20b.pdf"
    assert about["B1"].value == datetime(2020, 3, 10, 12)


async def test_empty_database_is_not_taken_for_a_quiet_market_and_no_network_is_loaded(store):
    script = "import sys, monitor.cli as c; c.app(['status'], standalone_mode=False); print('torch' in sys.modules)"
    output = await asyncio.to_thread(subprocess.check_output, [sys.executable, "-c", script], text=True)
    assert "WARNING: no announcement has been stored" in output and output.endswith("False\n")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--at", "3/4/2026"], "--at: '3/4/2026' is not a time"),
        (["--at", ""], "is not a time"),
        ([""], "neither a security's code nor its name"),
        (["60000l"], "'60000l' is neither"),
        (["--watchlist", "absent.csv"], "absent.csv: cannot be read"),
        (["-o", "status.csv"], "must end in .xlsx"),
        (["--send"], "--send needs --briefing"),
        (["--briefing", "morning", "--json"], "leave out the other options"),
        (["--briefing", "morning"], "there is no [briefings.morning]"),
    ],
)
async def test_bad_input_is_an_error_that_names_it(dlemc, arguments, cause):
    status, output, errors = await dlemc("status", *arguments)
    assert (status, output) == (1, "") and cause in errors


async def test_start_is_given_only_for_what_is_unusual_and_says_if_it_was_inferred(store, dlemc, tmp_path):
    await store.write(
        notice("03-01", suspension("03-02")),
        notice("03-03", resumption("03-04")),
        notice("03-09", suspension("03-12")),
        notice("03-09 18:00", suspension(None, code="600002")),
    )
    assert "2020-03-04" not in (await dlemc("status", *TUESDAY))[1]
    await dlemc("status", *TUESDAY, "-o", path := tmp_path / "status.xlsx")
    headings, *rows = load_workbook(path).worksheets[0].values
    halted, halting = (dict(zip(headings, row, strict=True)) for row in rows)
    assert (halted["备注"], halting["分类"], halting["起始时间"]) == ("起始时间为推算", "即将停牌", None)


def test_time_may_be_typed_with_a_chinese_input_method():
    assert read_moment("8\uff1a45").strftime("%H:%M") == "08:45"
