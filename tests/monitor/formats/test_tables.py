"""Each kind of table gives the same result in each way of saving it."""

import csv
import io

import pytest
from openpyxl import Workbook

from monitor.announcements.files import Problem, read_announcements
from monitor.lists.code_changes import read_code_changes
from monitor.lists.rows import BadList, sheets_in
from monitor.lists.securities import read_named_securities, read_securities
from tests.monitor.saved_files import workbook_of

ROWS = [
    ["证券代码", "证券简称", "标题", "旧代码", "新代码"],
    ["002991", "澄江精工", "停牌, 明日起; 共|两日", "830991", "920991"],
    ["600991", "白塔股份", "复牌公告", "830992", "920992"],
]


def delimited(rows, encoding="utf-8", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue().encode(encoding)


def web_table(rows):
    cells = "".join("<tr>" + "".join(f"<td><div>{cell}</div></td>" for cell in row) for row in rows)
    return f"<html><table><tr><td><table><tr><td colspan=5>三月{cells}</table></table></html>".encode("gb18030")


def with_exponents(rows):
    return [[f"{int(cell):.5E}" if cell.isdigit() and cell[0] != "0" else cell for cell in row] for row in rows]


WAYS = {
    "semicolons.csv": lambda rows: delimited(rows, "gb18030", delimiter=";"),
    "tabs.xls": lambda rows: delimited(rows, "utf-16", delimiter="\t", quoting=csv.QUOTE_ALL),
    "web.xls": web_table,
    "text.xlsx": delimited,
    "workbook.csv": lambda rows: workbook_of(first=rows),
    "sheets.xlsx": lambda rows: workbook_of(notes=[["说明"]], one=rows[:2], two=rows[::2], hidden=[rows[0], ["1"] * 5]),
    "fenced.csv": lambda rows: b"```csv\n" + delimited(rows) + b"```\n",
    "ruled.csv": lambda rows: delimited([["", *row, ""] for row in (rows[0], ["---"] * 5, *rows[1:])], delimiter="|"),
    "total.csv": lambda rows: delimited([["三月, 四月"], [], *rows, rows[0], ["合计", "", "", "2"]]),
    "wrapped.xlsx": lambda rows: workbook_of(first=[[f"{cell[:1]}\n{cell[1:]}" for cell in rows[0]], *rows[1:]]),
    "exponents.csv": lambda rows: delimited(with_exponents(rows)),
}


def announcements(path, content):
    path.write_bytes(content)
    found = read_announcements([path])
    return [item if isinstance(item, Problem) else item.revision for item in found if getattr(item, "skipped", True)]


@pytest.mark.parametrize("name", WAYS)
def test_announcements_are_the_same_however_they_were_saved(tmp_path, name):
    clean = announcements(tmp_path / "clean.csv", delimited(ROWS))
    assert (announcements(tmp_path / name, WAYS[name](ROWS)), len(clean)) == (clean, 2)


@pytest.mark.parametrize("parse", [read_securities, read_named_securities, read_code_changes])
@pytest.mark.parametrize("name", WAYS)
def test_list_is_the_same_however_it_was_saved(name, parse):
    clean = parse(sheets_in(delimited(ROWS)))
    assert (parse(sheets_in(WAYS[name](ROWS))), len(clean)) == (clean, 2)


@pytest.mark.parametrize("save", [delimited, lambda rows: workbook_of(notes=[], first=rows)], ids=["csv", "xlsx"])
@pytest.mark.parametrize(
    "rows",
    [
        [["# 长期, 持有"], ["002991 # 甲"], ["#600992"], ["600991"]],
        [["代码", "名称"], ["#600992", "云岫科技"], ["002991", "澄江精工"], ["600991", "白塔股份"]],
        [["002991、600991"]],
        [["002991 澄江精工"], ["600991 白塔股份"]],
        [["Stock Code"], ["002991"], ["600991"]],
        [["证券代码（必填）", "数量"], ["2991", "100"], ["600991", "200"]],
    ],
)
def test_what_is_typed_means_the_same_in_text_and_in_cells(save, rows):
    assert list(read_securities(sheets_in(save(rows)))) == ["002991", "600991"]


@pytest.mark.parametrize(
    "text",
    [
        "代码 名称 市值\n002991 澄江精工 1,200.50",
        "市值  代码\n1,200.50  002991",
        "My stock codes\n数量;code\n1,200;2991",
        "My stock codes\n002991, 澄江精工, 长期",
    ],
)
def test_header_tells_the_delimiter_and_a_caption_does_not(text):
    assert list(read_securities(sheets_in(text.encode()))) == ["002991"]


def test_zeros_that_a_cell_shows_are_part_of_its_code():
    workbook, saved = Workbook(), io.BytesIO()
    workbook.active.append([991])
    workbook.active["A1"].number_format = "00000"
    workbook.save(saved)
    assert list(read_securities(sheets_in(saved.getvalue()))) == ["00991"]


def test_codes_without_a_header_are_found_behind_a_sheet_of_notes():
    assert list(read_securities(sheets_in(workbook_of(notes=[["使用说明"]], held=[[600991]])))) == ["600991"]


def test_company_alone_keeps_a_security_in_the_list():
    text = "ts_code,symbol,name,fullname\n600991.SH,600991,,白塔股份有限公司"
    assert read_named_securities(sheets_in(text.encode()))["600991"].company == "白塔股份有限公司"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("<html>请先登录</html>", "without an HTML table"),
        ("代码\n6.01E+05", "line 2: expected a security's code"),
        ("名称, 代码\n白塔股份, 600991\n, #REF!", "line 3: expected a security's code"),
    ],
)
def test_list_that_has_lost_its_codes_is_refused(text, complaint):
    with pytest.raises(BadList, match=complaint):
        read_securities(sheets_in(text.encode()))


def test_table_that_is_all_broken_quotations_is_given_up_early(tmp_path):
    *rows, last = announcements(tmp_path / "a.csv", b"id,title\n" + b'a","\n' * 20_000)
    assert (len(rows) < 30, "too many broken quotations" in last.cause) == (True, True)
