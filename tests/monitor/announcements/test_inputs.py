import io
import json
import os
import pty
import subprocess
import sys
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path

import pytest

from monitor.announcements.files import Problem, files, pdf, read_announcements
from monitor.announcements.files.folders import NOT_READ
from monitor.announcements.files.tables import NO_HEADER
from monitor.formats import markup, workbooks
from tests.monitor.saved_files import SCAN, pdf_of, workbook_of

RECORDS = [{"id": "a", "title": "澄江精工停牌公告", "body": "自明日起\u2028停牌。"}, {"id": "b", "title": "复牌公告"}]
LINES = [json.dumps(record, ensure_ascii=False) for record in RECORDS]
NOTICE = "关于股票停牌的公告\n\n澄江精工股票自2026年3月9日开市起停牌。"


TABLE = """代码,简称,公告标题,公告时间,内容
002991,澄江精工,关于停牌的公告,2026-03-06 16:37:00,"自明日起停牌,
请留意""后续""公告。"
600991,*ST白塔,关于复牌的公告,2026-03-19,
"""
ROWS = [
    ("002991", "澄江精工", "关于停牌的公告", "2026-03-06T16:37:00+08:00", '自明日起停牌,\n请留意"后续"公告。'),
    ("600991", "*ST白塔", "关于复牌的公告", "2026-03-19", None),
]
HEADER = ["代码", "简称", "公告标题", "公告时间", "内容"]


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(name, content=None):
        content = content.encode() if isinstance(content, str) else content
        if name == "-":
            monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
        elif content is not None:
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(content)
        return [shown(item) for item in read_announcements([Path(name)])]

    return read


def shown(item):
    if isinstance(item, Problem):
        return str(item) if item.skipped else f"(warning) {item}"
    return json.loads(item.to_message())


def rows_of(items):
    fields = ("security_code", "short_name", "title", "published", "body")
    return [item if isinstance(item, str) else tuple(map(item.get, fields)) for item in items]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_files_as_notepad_saves_them_equal_clean_ones(read, encoding, line_end):
    def saved(text):
        return f"{text}\n\n".replace("\n", line_end).encode(encoding)

    assert read("a.jsonl", saved("\n \n".join(LINES))) == RECORDS
    assert read("a.json", saved(json.dumps(RECORDS, ensure_ascii=False, indent=2))) == RECORDS
    assert read("a.txt", saved(NOTICE)) == read("a.txt", NOTICE)
    assert rows_of(read("a.csv", saved(TABLE))) == ROWS


@pytest.mark.parametrize("name", ["-", "a.txt", "A.JSON"])
def test_json_is_known_by_its_content(read, name):
    assert read(name, "\n\ufeff".join(LINES)) == RECORDS
    assert read(name, json.dumps(RECORDS[0], indent=2)) == RECORDS[:1]
    assert read(name, "oops\n" + LINES[1])[1:] == RECORDS[1:]


def test_text_file_is_one_announcement_named_by_its_content(read):
    (first,), (second,) = read("notice.txt", "[临时公告]" + NOTICE), read("notice.txt", NOTICE)
    assert (second["body"], first["id"] == second["id"]) == (NOTICE, False)


def test_bad_record_is_named_and_the_rest_are_read(read):
    assert read("a.jsonl", f'{LINES[0]}\n{{"id": }}\n\n{{"id": 2}}\n7\n{LINES[1]}') == [
        RECORDS[0],
        "a.jsonl:2: not JSON: Expecting value (column 8)",
        "a.jsonl:4: there is neither a title nor a body",
        "a.jsonl:5: expected a JSON object, found a number",
        RECORDS[1],
    ]
    assert read("a.json", f"[{{}}, {LINES[1]}]") == ["a.json, item 1: there is neither a title nor a body", RECORDS[1]]


def test_unreadable_date_is_reported_and_its_announcement_still_read(read):
    warning, record = read("a.json", '{"id": "a", "title": "停牌", "published": "3/4/2026"}')
    assert warning.startswith("(warning) a.json: published is ignored: '3/4/2026'")
    assert record["published"] == "3/4/2026"


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("a.json", '{\n "title": "a"\n "body": "b"\n}', "a.json:3: not JSON: Expecting ',' delimiter (column 2)"),
        ("-", " \n", "standard input: is empty"),
        ("a.txt", b"\x89PNG\xff\xff\xff", "a.txt: is not text in UTF-8, UTF-16 or GB18030"),
        ("a.json", '{\n"title": "a"\n"body": "b"\n}', "a.json:3: not JSON: Expecting ',' delimiter (column 1)"),
        ("a.json", '[\n {"title": "a"},\n {"tit', "a.json:3: not JSON: Unterminated string starting at (column 3)"),
        ("a.pdf", "%PDF-1.7", "a.pdf: is a damaged PDF, or not a PDF"),
        ("a.pdf", "<html>请稍后再试</html>", "a.pdf: is a damaged PDF, or not a PDF"),
        ("a.html", "<script>load()</script>", "a.html: is a web page without text"),
        ("a.csv", "a,b\n1,2", f"a.csv: {NO_HEADER}"),
        ("a.csv", "title,title\n甲,乙", "a.csv:1: two columns are named title; rename one"),
        (
            "a.xlsx",
            b"\xd0\xcf\x11\xe0",
            "a.xlsx: is an old Office file or needs a password; save it as plain xlsx or PDF",
        ),
        ("a.xlsx", "PK\3\4", "a.xlsx: is a damaged workbook, or not xlsx (BadZipFile: File is not a zip file)"),
        ("a.docx", "停牌", f"a.docx: {NOT_READ}"),
    ],
)
def test_bad_file_is_one_problem(read, name, content, problem):
    assert read(name, content) == [problem]


def test_missing_file_does_not_stop_the_next(tmp_path):
    (tmp_path / "b.json").write_text(LINES[1], encoding="utf-8")
    problem, announcement = read_announcements([tmp_path / "a.json", tmp_path / "b.json"])
    assert (problem.cause, announcement.id) == ("cannot be read: No such file or directory", "b")


def test_spaces_that_an_editor_leaves_do_not_change_a_files_id(read):
    (clean,), (spaced,) = read("a.txt", NOTICE), read("a.txt", NOTICE.replace("\n", " \t\n"))
    assert (spaced["id"], spaced["title"]) == (clean["id"], "关于股票停牌的公告")
    assert read("a.txt", NOTICE.replace("9日", "10日"))[0]["id"] != clean["id"]


@pytest.mark.parametrize(
    ("text", "title"),
    [
        (
            "证券代码：002991\n澄江精工股份有限公司\n关于股票\n停牌的公告\n股票停牌。",
            "澄江精工股份有限公司关于股票停牌的公告",
        ),
        ("关于收到立案通知\n暨停牌的公告\n股票停牌。", "关于收到立案通知暨停牌的公告"),
        ("股票自明日起停牌。\n详见另一公告", "澄江精工停牌公告"),
    ],
)
def test_title_of_a_document_is_its_heading_or_else_its_name(read, text, title):
    assert read("澄江精工停牌公告.txt", text)[0]["title"] == title


def test_indented_documents_are_read_one_after_another(read):
    first, second = (json.dumps(record, indent=2) for record in RECORDS)
    assert read("-", f'{first}\n{{\n  "id": oops\n}}\n{second}') == [
        RECORDS[0],
        "standard input:7: not JSON: Expecting value (column 9)",
        RECORDS[1],
    ]
    assert read("a.json", f"// saved by hand\n{first}") == [
        "a.json:1: not JSON: Expecting value (column 1)",
        RECORDS[0],
    ]


@pytest.mark.parametrize(
    "response",
    [
        json.dumps({"totalAnnouncement": 2, "announcements": RECORDS}),
        json.dumps({"announcements": None, "classifiedAnnouncements": [RECORDS]}),
        json.dumps({"data": {"list": RECORDS}, "success": 1}),
        json.dumps([{"data": RECORDS[:1]}, {"data": RECORDS[1:]}]),
        f"jsonpCallback51({json.dumps({'pageHelp': {'data': RECORDS}, 'result': []})});",
        json.dumps({"data": {"fields": [*RECORDS[0]], "items": [[*RECORDS[0].values()], ["b", "复牌公告", None]]}}),
    ],
)
def test_whole_response_gives_its_records(read, response):
    assert read("a.json", response) == RECORDS


def test_empty_page_is_a_warning_and_a_feeds_error_is_a_problem(read):
    assert read("a.json", '{"announcements": null}') == ["(warning) a.json: holds no announcements"]
    assert read("a.json", '{"code": 40203, "data": null}') == ["a.json: there is neither a title nor a body"]


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("a.csv", lambda table: table.replace("002991", "2991").replace("2026-03-06 16:37:00", "2026/3/6 16:37")),
        ("a.csv", lambda table: table.replace("002991", '="002991"').replace("2026-03-19,", "46100,#N/A")),
        ("a.csv", lambda table: "三月公告,,,,\n\n" + table + ",,,,\n" + ",".join(HEADER)),
        ("a.csv", lambda table: "sep=;\n" + table.replace(",", ";").replace("停牌;\n", "停牌,\n")),
        ("a.csv", lambda table: table.replace("澄江精工,", " 澄江精工 ,").replace('。"', '。 \xa0"')),
        ("a.txt", lambda table: table.replace(",", "\t").replace("停牌\t\n", "停牌,\n").encode("utf-16")),
        ("-", lambda table: table),
    ],
)
def test_table_as_excel_saves_it_gives_the_same_announcements(read, name, change):
    saved = read(name, change(TABLE))
    assert rows_of(saved) == ROWS
    assert [record["id"] for record in saved] == [record["id"] for record in read("clean.csv", TABLE)]


def test_bad_row_is_named_and_the_rest_are_read(read):
    table = 'id,title\n1,甲\n2,乙,丙\n3,\n4,"丁\n5,戊\n'
    assert read("a.csv", table) == [
        {"id": "1", "title": "甲"},
        "a.csv:3: has 3 cells where the header has 2; check its quotes",
        "a.csv:4: there is neither a title nor a body",
        'a.csv:5: a quotation is not closed, or a " inside it is not doubled',
        {"id": "5", "title": "戊"},
    ]


def test_what_excel_has_destroyed_is_reported(read):
    items = read("a.csv", f"id,body\n1.22601E+09,甲\n1.22601E+09,乙\n3,{'丙' * 32_767}")
    assert items[0] == "(warning) a.csv:2: id is ignored: a spreadsheet has rounded it to 1.22601E+09"
    assert items[4] == "(warning) a.csv:4: Excel has probably cut the text at 32,767 characters"
    assert len({item.identity for item in read_announcements([Path("a.csv")]) if not isinstance(item, Problem)}) == 3


def test_column_that_may_be_a_missing_field_is_pointed_out(read):
    warning, _ = read("a.csv", "title,body,published,ticker\n甲,乙,2026-03-06,002991")
    assert warning == "(warning) a.csv:1: no column gives security_code; if one of ticker does, see [feed_fields]"


def test_workbook_gives_what_its_csv_gives(read):
    workbook = workbook_of(
        notes=[["三月的公告"]],
        first=[["名单"], [], HEADER, [2991, "澄江精工", "关于停牌的公告", datetime(2026, 3, 6, 16, 37), ROWS[0][4]]],
        second=[HEADER, [600991, "*ST白塔"], [600991.0, "*ST白塔", "关于复牌的公告", date(2026, 3, 19)]],
        hidden=[HEADER, [2991, "澄江精工", "草稿"]],
    )
    first, bad, second, *passed_over = read("a.xlsx", workbook)
    assert rows_of([first, second]) == ROWS
    assert [first["id"], second["id"]] == [record["id"] for record in read("a.csv", TABLE)]
    assert bad == "a.xlsx[second]:2: there is neither a title nor a body"
    assert passed_over == [
        f"(warning) a.xlsx[notes]: {NO_HEADER}",
        "(warning) a.xlsx[hidden]: is hidden, and is not read",
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "gb18030"])
@pytest.mark.parametrize("name", ["a.htm", "-"])
def test_web_page_gives_what_a_reader_sees_of_its_article(read, name, encoding):
    page = """<html><head><title>财经频道</title><style>p {}</style></head><body><nav>白塔退市</nav>
    <article><h1>关于股票停牌的公告</h1><script>show("复牌")</script><!-- 摘牌 -->
    <p>股票自<b>3</b>月9日起&#x505C;牌。<br>A&amp;B</p><table><tr><td>代码<td>002991</table></article>
    <div>云岫科技复牌公告</div></body></html>"""
    (record,) = read(name, page.encode(encoding))
    assert record["title"] == "关于股票停牌的公告"
    assert record["body"] == "关于股票停牌的公告\n股票自3月9日起停牌。\nA&B\n代码 002991"


@pytest.mark.parametrize(
    "pages",
    [
        (["关于停牌的公告", "股票自2026年3月1"], ["2日起停牌。"]),
        (["关于停牌的公告", "股票自2026年3月1", "1"], ["2日起停牌。", "- 2 -"]),
        (["第1页 共2页", "关于停牌的公告", "股票自2026年3月1"], ["第2页 共2页", "2⽇起停牌。"]),
        (["关于停牌的公告", "股票自2026年3月1"], ["关于停牌的公告", "2", "2日起停牌。"]),
    ],
)
@pytest.mark.parametrize("name", ["A.PDF", "-"])
def test_page_numbers_and_running_headers_of_a_pdf_split_no_date(read, name, pages):
    (record,) = read(name, pdf_of(*pages))
    assert (record["title"], record["body"]) == ("关于停牌的公告", "关于停牌的公告\n股票自2026年3月1\n2日起停牌。")


@pytest.mark.parametrize(
    ("pages", "cause"),
    [
        (([SCAN],), f"page 1 is scanned; {pdf.INSTALL_OCR}"),
        (([SCAN, "由扫描软件创建"], [SCAN]), f"page 1 is scanned; {pdf.INSTALL_OCR}"),
        ((["股票停牌。"], [SCAN]), f"page 2 is scanned; {pdf.INSTALL_OCR}"),
        (([],), "is a PDF without text"),
    ],
)
def test_scanned_pdf_is_reported_as_such(read, monkeypatch, pages, cause):
    monkeypatch.setattr(pdf, "find_spec", lambda name: None)
    assert read("a.pdf", pdf_of(*pages)) == [f"a.pdf: {cause}"]


def test_pdf_that_has_no_chinese_or_is_locked_says_so(read):
    assert read("a.pdf", pdf_of(["!#$%&"]))[0].startswith("(warning) a.pdf: has no Chinese text")
    assert read("a.pdf", pdf_of(["股票停牌。"], locked=True)) == ["a.pdf: is a PDF that needs a password"]


@pytest.mark.parametrize(
    ("module", "limit", "name", "content"),
    [
        (files, "MAX_FILE_BYTES", "a.txt", NOTICE),
        (files, "MAX_FILE_BYTES", "-", NOTICE),
        (pdf, "MAX_PAGES", "a.pdf", pdf_of(["甲"], ["乙"])),
        (markup, "MAX_TAGS", "a.html", "<p>甲<p>乙"),
        (workbooks, "MAX_UNPACKED_BYTES", "a.xlsx", workbook_of(first=[HEADER])),
    ],
    ids=["file", "standard input", "pdf", "html", "xlsx"],
)
def test_file_past_a_limit_is_refused(read, monkeypatch, module, limit, name, content):
    monkeypatch.setattr(module, limit, 1)
    (problem,) = read(name, content)
    assert "over the limit of 1" in problem


def test_folder_is_read_in_order_past_its_bad_files(read):
    contents = {"a.json": LINES[0], "b.pdf": pdf_of([]), "c.docx": "甲", "d/e.jsonl": LINES[1]}
    for name, content in (contents | dict.fromkeys((".DS_Store", "~$a.xlsx", "Thumbs.db"), "甲")).items():
        read(f"in/{name}", content)
    Path("in/d/loop").symlink_to("..")
    assert read("in") == [
        RECORDS[0],
        "in/b.pdf: is a PDF without text",
        f"in/c.docx: {NOT_READ}",
        RECORDS[1],
    ]


def test_terminal_shows_a_bar_that_reaches_the_end(tmp_path):
    (tmp_path / "a.jsonl").write_text("\n".join(LINES), encoding="utf-8")
    code = "import sys, pathlib, monitor.announcements.files as m\n"
    code += "with m.Inputs([pathlib.Path(sys.argv[1])], {}) as inputs: list(inputs)"
    screen, terminal = pty.openpty()
    with subprocess.Popen([sys.executable, "-c", code, tmp_path], stderr=terminal, env=os.environ | {"TERM": "xterm"}):
        os.close(terminal)
        drawn = b""
        with suppress(OSError):  # Linux ends a closed terminal with an error.
            while more := os.read(screen, 4096):
                drawn += more
    os.close(screen)
    assert b"Reading" in drawn and b"100%" in drawn
