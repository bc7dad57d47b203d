"""A broker's holdings as a watchlist, and a vendor's list of securities."""

import openpyxl
import pytest

from monitor.errors import MonitorError
from monitor.lists.list_file import ListFile
from monitor.lists.rows import sheets_in
from monitor.lists.securities import read_named_securities, read_securities
from monitor.tools.dry_run import DryRun
from tests.monitor.alerting import notice, on, settings_of, take

HOLDINGS = [
    ["资金账号", "88001234", "", ""],
    ["币种", "余额", "可用", "总资产"],
    ["人民币", 1200.5, 1200.5, 98000],
    [],
    ["证券代码", "证券名称", "股票余额", "交易市场"],
    [2528, "沅舟精工", 100, "深圳A股"],
    ["IF2609", "沪深300期货2609", 1, "中金所"],
    ["IO2609-C-4000", "沪深300购9月4000", 1, "中金所"],
    ["--", "现金", "", ""],
    ["CNY", "人民币", "", ""],
    [127003, "21望岭债", 10, "上海A股"],
    [971, "澜岭控股", 2000, "沪港通"],
    [991, "栖川智能", 100, "沪深A股"],
    [600991, "砺溪材料", 100, "沪港通"],
    ["", "岚湖科技", 200, ""],
    ["", "美元债LOF", 200, ""],
    ["合计", "", 2311, ""],
    ["温馨提示：以上数据仅供参考，请以对账单为准。", "", "", ""],
]
HELD = ["002528", "127003.SH", "00971", "000991", "600991", "岚湖科技", "美元债LOF"]


def test_holdings_give_the_same_securities_as_a_workbook_and_as_a_brokers_text(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["使用说明"])
    sheet = workbook.create_sheet("持仓")
    for row in HOLDINGS:
        sheet.append(row)
    workbook.save(tmp_path / "held.xlsx")
    (tmp_path / "held.xls").write_text("\r\n".join("\t".join(map(str, row)) for row in HOLDINGS), "gb18030")
    assert [list(ListFile(path, read_securities).entries) for path in sorted(tmp_path.iterdir())] == [HELD, HELD]


@pytest.mark.parametrize(
    "text",
    ["岚湖科技\n沅  舟Ａ\n", "我的自选股\n岚湖科技、沅舟A\n", "序号,名称\n1,岚湖科技\n2,沅舟A\n3,现金\n"],
)
def test_names_alone_are_a_watchlist(text):
    assert list(read_securities(sheets_in(text.encode()))) == ["岚湖科技", "沅舟A"]


def test_codes_names_and_futures_may_be_mixed_without_a_header():
    assert list(read_securities(sheets_in("沅舟精工\n600001\nIF2609\n栖川智能\n现金".encode()))) == [
        "沅舟精工",
        "600001",
        "栖川智能",
    ]


@pytest.mark.parametrize(
    "text",
    [
        ",ts_code,symbol,name,area,fullname,market\n0,600001.SH,600001,岚湖科技,上海,岚湖科技股份有限公司,主板\n",
        "code,name\n600001,岚湖科技\n",
        "板块,A股代码,A股简称,A股上市日期\n主板,600001,岚湖科技,2020-01-06\n",
        "债券代码,债券简称,正股代码,正股简称\n113001,岚湖转债,600001,岚湖科技\n",
    ],
)
def test_lists_of_vendors_give_codes_with_their_names(text):
    assert read_named_securities(sheets_in(text.encode()))["600001"].name == "岚湖科技"


@pytest.mark.parametrize(
    ("content", "complaint"), [(b"600001\n", "both a code and a name"), (b"\xd0\xcf\x11\xe0", "save it as xlsx")]
)
def test_list_of_securities_that_is_of_no_use_is_refused(tmp_path, content, complaint):
    (tmp_path / "all.xls").write_bytes(content)
    with pytest.raises(MonitorError, match=complaint):
        ListFile(tmp_path / "all.xls", read_named_securities)


HEADER = "证券代码：600001 证券简称：岚湖科技\n转债代码：113001 转债简称：岚湖转债\n"


@pytest.mark.parametrize(
    ("held", "body", "is_sent"),
    [
        ("岚湖科技", "<suspension short_name=*ST岚湖科技>", True),
        ("岚湖科技", HEADER + on(9), True),
        ("岚湖科技", HEADER + on(9, "113001"), True),
        ("岚湖科技", on(9, "600002", short_name="沅舟精工"), False),
        ("600001", HEADER + on(9, "113001"), True),
        ("113001", HEADER + on(9), True),
        ("113002", HEADER + on(9), False),
        ("600001,岚湖科技", "<suspension short_name=岚湖科技>", True),
        ("127003.SZ", on(9, "127003", executor="SSE"), False),
        ("127003", on(9, "127003", executor="SSE"), True),
    ],
)
def test_watchlist_matches_by_name_and_through_a_convertibles_issuer(tmp_path, held, body, is_sent):
    (tmp_path / "held.csv").write_text(held, "utf-8")
    settings = settings_of({"receivers": "kafka", "watchlist": tmp_path / "held.csv", "if_unknown": "skip"})
    assert bool(take(DryRun(settings), notice("a", body))) == is_sent
