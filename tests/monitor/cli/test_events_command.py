"""`dlemc events`: its filters, and exports that a spreadsheet cannot misread."""

import csv
import io
import json
from dataclasses import replace
from datetime import datetime, time

import openpyxl
import pytest

from model import Argument
from monitor.errors import MonitorError
from monitor.store import search
from monitor.tools.exports import Format, workbook
from monitor.tools.exports.destination import exporting
from tests.monitor.notices import event, notice

FORMULAS = ["=1+1", "+1+1", "-1+1", "@SUM(A1)", "\t=1+1", "\r=1+1", " =1+1", "＝1+1", "\u200b=1+1"]
PLAIN = ["*ST甲", "#N/A", 'a,"b"\n=1+1', "甲\u2028乙", "𠮷"]
FIGURES = ["000001", "00700", "12254903931225490393", "1E5", "2026-03"]


@pytest.fixture
async def history(store, tmp_path):
    await store.write(
        notice("03-01", event("suspension", "03-02 09:30", code="000001", short_name="甲股份"), id="a"),
        notice("03-03", event("temporary_halt", "03-03 10:00", code="830002", short_name="乙B"), id="b"),
        notice("03-04 23:59", event("suspension", code="920002"), id="c"),
        notice("03-04", event("name_change", "03-05", code="000001", new_short_name="ST甲"), id="d"),
        notice("03-05", event("delisting", "03-09", code=None, short_name="19丙债"), id="e"),
        notice("03-05", event("suspension", "03-06"), id="withdrawn"),
        notice("03-05", "更正：并无此事。", id="withdrawn"),
    )
    (tmp_path / "codes.csv").write_text("830002,920002")
    await store.restart(code_changes=tmp_path / "codes.csv")
    (tmp_path / "codes.csv").unlink()


async def test_filters(history, dlemc, subtests, monkeypatch):
    monkeypatch.setattr(search, "BATCH_ROWS", 2)
    cases = {
        "": "abcde",
        "--security 000001": "ad",
        "--security 1": "ad",
        "--security 000001.SZ，830002": "abcd",
        "--security 920002 --security 19丙债": "bce",
        "--security ST甲": "ad",
        "--security 乙Ｂ": "bc",
        "--security 600999": "",
        "--type 停牌": "ac",
        "--type halts --type delisting": "abce",
        "--since 2020-03-03 --until 2020年3月4日": "bc",
        "--since 20200305": "de",
        "--until 2020-03-02": "a",
        "--published --since 2020-03-04 --until 2020-03-04": "dc",
        "--security 000001 --type halts --since 2020-03-02": "a",
        "--limit 2": "de",
    }
    for options, expected in cases.items():
        with subtests.test(options):
            status, output, _ = await dlemc("events", "--format", "jsonl", *options.split())
            assert (status, "".join(json.loads(line)["announcement_id"] for line in output.splitlines())) == (
                0,
                expected,
            )


async def test_table_says_when_it_leaves_events_out(history, dlemc):
    status, output, errors = await dlemc("events", "--limit", 1, "--type", "halts")
    assert [line.split()[:5] for line in output.splitlines()] == [
        ["date", "time", "code", "name", "type"],
        ["-", "-", "920002", "-", "suspension"],
    ]
    assert (status, errors) == (0, "these are the latest 1 of 3 events; --limit sets how many\n")


async def test_called_off_event_is_left_out_with_a_word_unless_asked_for(store, dlemc):
    await store.write(
        notice("03-01", event("suspension", "03-02", code="000001")),
        notice("03-06", event("suspension", "03-09")),
        notice("03-07", title="关于取消停牌的公告", security_code="600001"),
    )
    _, output, errors = await dlemc("events")
    assert [line.split()[2] for line in output.splitlines()] == ["code", "000001"]
    assert errors == "left out as called off, corrected or overruled: 1; --all includes them\n"

    _, output, errors = await dlemc("events", "--all")
    assert (["(overruled)" in line for line in output.splitlines()], errors) == ([False, False, True], "")
    _, output, _ = await dlemc("events", "--all", "--format", "jsonl")
    assert [json.loads(line)["is_overruled"] for line in output.splitlines()] == [False, True]


async def test_mistakes_are_named(history, dlemc, tmp_path, subtests):
    cases = {
        ("--security", ""): "--security is empty",
        ("--security", "丁' OR true --"): "neither a security's code nor a short name",
        ("--type", "suspention"): "suspention",
        ("--since", "3/4/2020"): "expected a date",
        ("--since", "2020-03-05", "--until", "2020-03-04"): "is after --until",
        ("--format", "xlsx"): "needs --output",
        ("-o", tmp_path / "events.xls"): "cannot tell the format",
        ("-o", tmp_path / "absent" / "events.csv"): "No such file or directory",
        ("-o", tmp_path, "--format", "csv"): "Is a directory",
    }
    for options, message in cases.items():
        with subtests.test(message):
            status, output, errors = await dlemc("events", *options)
            assert status and not output and message in errors
    assert not list(tmp_path.iterdir())


async def test_each_format_keeps_codes_text_and_typed_values(store, dlemc, tmp_path):
    roles = {"term": "P5Y", "interest_period": "2019-08-17/2020-08-16", "coupon_rate": "0.0415", "pledgee": "丁"}
    job = notice(
        "03-01 18:30",
        event("listing", "03-02 09:30", code="000001", short_name="甲", duration="?5个交易日", **roles),
        id="0012",
        title="=1+1",
    )
    await store.write(job)
    for name in "events.csv", "events.jsonl", "events.XLSX":
        assert await dlemc("events", "-o", tmp_path / name) == (0, "", "events: 1\n")
    texts = {"security_code": "000001", "announcement_id": "0012", "title": "=1+1", "short_name": "甲", "term": "P5Y"}
    texts |= {"interest_period": "2019-08-17/2020-08-16"}
    typed = {"effective_date": "2020-03-02", "published": "2020-03-01T18:30:00+08:00", "coupon_rate": "0.0415"}

    record = json.loads((tmp_path / "events.jsonl").read_bytes())
    assert tuple(record) == search.COLUMNS
    assert record.items() >= (texts | typed | {"duration": None, "is_master": True}).items()
    assert record["other_arguments"] == {"duration": "5个交易日", "pledgee": "丁"}

    (plain,) = csv.DictReader(io.StringIO((await dlemc("events", "--format", "plain-csv"))[1]))
    assert plain.items() >= (texts | typed | {"title": "'=1+1", "duration": ""}).items()

    content = (tmp_path / "events.csv").read_bytes().decode()
    assert content.startswith("\ufeff") and content.count("\ufeff") == 1
    (row,) = csv.DictReader(io.StringIO(content[1:]))
    assert row["security_code"] == "000001\t"
    assert {name: cell.rstrip("\t") for name, cell in row.items()} == plain

    header, cells = openpyxl.load_workbook(tmp_path / "events.XLSX").active.rows
    row = {name.value: cell for name, cell in zip(header, cells, strict=True)}
    assert {name: (row[name].value, row[name].data_type) for name in texts} == {
        name: (text, "s") for name, text in texts.items()
    }
    assert [row[name].value for name in ("effective_date", "effective_time", "published", "coupon_rate")] == [
        *(datetime(2020, 3, 2), time(9, 30), datetime(2020, 3, 1, 18, 30), 0.0415)
    ]


async def test_misread_values_do_not_stop_an_export(store, dlemc, tmp_path):
    job = notice("03-01", event("suspension", duration="P99999999Y", term="P99999999Y", total_shares="9" * 400))
    (found,) = job.extraction.events
    odd = {"effective_date": "0202-03-02", "until": "9999-12-31T23:00:00+08:00", "decision_date": "9999-12-31"}
    arguments = {**found.arguments, **{role: Argument(value, value, ()) for role, value in odd.items()}}
    job.extraction = replace(job.extraction, events=(replace(found, arguments=arguments),))
    await store.write(job)
    for name in "events.jsonl", "events.xlsx":
        assert (await dlemc("events", "-o", tmp_path / name))[0] == 0
    assert json.loads((tmp_path / "events.jsonl").read_bytes()).items() >= odd.items()
    row = dict(zip(*openpyxl.load_workbook(tmp_path / "events.xlsx").active.values, strict=True))
    assert (row["effective_date"], row["total_shares"]) == ("0202-03-02", "9" * 400)


def export(form, path, texts, expected=0):
    with exporting(form, path, ["text"], expected) as write:
        write({"text": text} for text in texts)
    return path


@pytest.mark.parametrize(("form", "suffix"), [(Format.CSV, "\t"), (Format.PLAIN_CSV, "")])
def test_no_csv_cell_is_a_formula(tmp_path, form, suffix):
    with export(form, tmp_path / "out", FORMULAS + PLAIN + FIGURES).open(encoding="utf-8-sig", newline="") as file:
        _, *cells = (cell for (cell,) in csv.reader(file))
    assert cells == [f"'{text}" for text in FORMULAS] + PLAIN + [text + suffix for text in FIGURES]


def test_json_lines_keep_any_text_on_one_line(tmp_path):
    texts = FORMULAS + PLAIN + FIGURES
    lines = export(Format.JSONL, tmp_path / "out", texts).read_text(encoding="utf-8").splitlines()
    assert [json.loads(line)["text"] for line in lines] == texts


def test_every_text_in_a_workbook_is_a_text_cell(tmp_path):
    texts = [*FORMULAS, *PLAIN, *FIGURES, "a\x0cb", "_x0041_"]
    _, *cells = openpyxl.load_workbook(export(Format.XLSX, tmp_path / "out.xlsx", texts)).active["A"]
    assert {cell.data_type for cell in cells} == {"s"}
    assert [openpyxl.utils.escape.unescape(cell.value) for cell in cells] == texts
    assert {cell.number_format for cell in cells if cell.value in FIGURES} == {"@"}


def test_text_too_long_for_a_cell_is_cut_and_named(tmp_path, capsys):
    sheet = openpyxl.load_workbook(export(Format.XLSX, tmp_path / "out.xlsx", ["甲" * 40_000])).active
    assert sheet["A2"].value == "甲" * workbook.MAX_CELL_CHARACTERS
    assert capsys.readouterr().err.startswith("row 2, text: cut")


def test_table_obeys_no_escape_sequence(tmp_path):
    with exporting(Format.TABLE, tmp_path / "out", search.COLUMNS, 1) as write:
        write([dict.fromkeys(search.COLUMNS) | {"evidence": "甲\x1b[2J\n乙"}])
    assert (tmp_path / "out").read_text(encoding="utf-8").endswith("甲\\x1b[2J\\n乙\n")


@pytest.mark.parametrize(("expected", "texts"), [(3, ""), (2, "abc")], ids=["at once", "when more arrive meanwhile"])
def test_export_too_large_for_a_sheet_leaves_the_old_file(tmp_path, monkeypatch, expected, texts):
    monkeypatch.setattr(workbook, "MAX_RECORDS", 2)
    path = tmp_path / "out.xlsx"
    path.write_text("yesterday's")
    with pytest.raises(MonitorError, match="holds 2 events, not 3"):
        export(Format.XLSX, path, texts, expected)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "yesterday's")
