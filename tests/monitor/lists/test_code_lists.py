"""Watchlists and code tables as people save them, and as they change under a running daemon."""

import pytest
from prometheus_client import REGISTRY

from monitor.errors import MonitorError
from monitor.lists import code_changes, list_file
from monitor.lists.list_file import ListFile
from monitor.lists.rows import BadList, sheets_in
from monitor.lists.securities import read_securities

TABLE = "序号,证券代码,证券简称,持仓\r\n1,2528,甲科技,100000\r\n2,600001,乙股份,200\r\n"


def read_watchlist(text):
    return read_securities(sheets_in(text.encode()))


def read_code_changes(text):
    return code_changes.read_code_changes(sheets_in(text.encode()))


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        TABLE.replace(",", "\t"),
        "sep=;\n" + TABLE.replace(",", ";"),
        "自选股,,,\n导出于 2026-03-09\n\n" + TABLE + ",,,\n合计,,,100200\n",
        TABLE + TABLE,
        TABLE.replace("序号", "#"),
        "2528\n600001",
        '2528.0\n\n"600,001"\n',
        "我的股票\n002528.SZ\nsh600001\n",
        "ts_code,symbol,name\n002528.SZ,2528,甲\n600001.SH,600001,乙\n",
        '代码,名称\n="002528",甲\n\'600001,乙\n',
        '代码,名称\n"\t002528",甲\n600001\t,乙\n',
        "００２５２８　甲科技\n600001   乙 股份\n",
        "002528，600001",
        "002528、600001\n002528",
        "002528 600001",
        "甲科技,2528\n乙股份,600001\n",
        "002528,甲科技,300\n600001,乙股份,200\n",
        "# 长期持有\n002528.XSHE # 甲\n#600002\nsh.600001\n",
    ],
)
def test_watchlist_gives_the_same_codes_however_it_was_saved(text):
    assert list(read_watchlist(text)) == ["002528", "600001"]


def test_codes_of_other_markets_keep_their_length():
    assert list(read_watchlist("700.HK\n00005\n700\n102600123.IB")) == ["00700", "00005", "000700", "102600123"]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "no codes"),
        ("证券代码,证券简称\n", "no codes"),
        ("60000l\n600002\n", "line 1: .* '60000L'"),
        *((f"600002\n{error}\n", "line 2") for error in ("#N/A", "#DIV/0!", "#NAME?", "#REF!", "#VALUE!")),
        ("002528\n约 600001\n", "line 2: several columns"),
        ("code\n6.00E+05\n", "line 2"),
        ("代码,数量\n600001,100\n,200\n", "line 3"),
        ("代码,名称\n600001,甲科技\n60O002,乙股份\n", "line 3: .* '60O002'"),
        ("代码,名称\nSH600,甲科技\n6000022222,乙股份\n", "line 3"),
        ('代码,名称\n600001,"甲\n600002,乙\n', "line 2: a quotation is not closed"),
        ("1,2528\n2,600001\n", "several columns"),
        ("2528,100000\n1,200000\n", "several columns"),
    ],
)
def test_watchlist_that_could_be_misread_is_refused(text, complaint):
    with pytest.raises(BadList, match=complaint):
        read_watchlist(text)


@pytest.mark.parametrize(
    "text",
    [
        "old_code,new_code\n830001,920001\n22,1872\n",
        "新旧代码对照表\n序号,证券简称,新代码,旧代码\n1,甲,920001.BJ,830001.BJ\n2,乙,001872,000022\n",
        "830001 920001\n22 1872\n920001 920001\n",
    ],
)
def test_code_table_gives_the_same_changes_however_it_was_saved(text):
    assert read_code_changes(text) == {"830001": "920001", "000022": "001872"}


def test_code_that_changed_twice_leads_to_the_latest():
    assert read_code_changes("830001,920001\n430001,830001") == {"830001": "920001", "430001": "920001"}


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("830001,920001\n920001,830001", "lead back"),
        ("830001,920001\n830001,920002", "line 2: 830001 becomes both"),
        ("1,830001,920001", "old_code and new_code"),
        ("830001,920001\n830002,", "line 2"),
    ],
)
def test_code_table_that_contradicts_itself_is_refused(text, complaint):
    with pytest.raises(BadList, match=complaint):
        read_code_changes(text)


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr(list_file, "SETTLE_SECONDS", 0)
    path = tmp_path / "held.csv"
    path.write_text("600001\n600002\n")
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_encodings_of_excel_and_notepad_are_read(path, encoding):
    path.write_bytes(TABLE.encode(encoding))
    assert list(ListFile(path, read_securities).entries) == ["002528", "600001"]


def test_half_written_list_drops_nothing_and_a_settled_one_replaces_it(path, logs):
    watchlist = ListFile(path, read_securities)
    path.write_text("600003\n6000")
    watchlist.refresh()
    assert watchlist.entries.keys() >= {"600001", "600002", "600003"}
    path.write_text("600003\n600002\n")
    watchlist.refresh()
    assert "600001" in watchlist.entries
    watchlist.refresh()
    assert watchlist.entries.keys() == {"600002", "600003"}
    assert logs[-1].items() >= {"log_level": "warning", "added": 1, "first_removed": ["600001"]}.items()


@pytest.mark.parametrize(
    "content", [None, b"", b"600003\n6000O4\n", b"\0" * 99, b"PK\3\4\xff\xfe\x81", b"1\n" * 5_000_000], ids=range(6)
)
def test_broken_list_keeps_the_last_good_one_loudly_and_stops_a_start(path, logs, content):
    watchlist = ListFile(path, read_securities)
    path.unlink() if content is None else path.write_bytes(content)
    watchlist.refresh()
    watchlist.refresh()
    assert list(watchlist.entries) == ["600001", "600002"]
    assert [(entry["log_level"], entry["file"]) for entry in logs] == [("error", str(path))] * 2
    assert REGISTRY.get_sample_value("dlemc_list_broken", {"file": str(path)}) == 1
    with pytest.raises(MonitorError, match=r"held\.csv: "):
        ListFile(path, read_securities)

    path.write_text("600005")
    watchlist.refresh()
    assert "600005" in watchlist.entries
    assert REGISTRY.get_sample_value("dlemc_list_broken", {"file": str(path)}) == 0
