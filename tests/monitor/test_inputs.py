import io
import json
import sys
from pathlib import Path

import pytest

from monitor.inputs import Problem, read_announcements

RECORDS = [{"id": "a", "title": "澄江精工停牌公告", "body": "自明日起\u2028停牌。"}, {"id": "b", "title": "复牌公告"}]
LINES = [json.dumps(record, ensure_ascii=False) for record in RECORDS]
NOTICE = "关于股票停牌的公告\n\n澄江精工股票自2026年3月9日开市起停牌。"


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(name, content):
        content = content.encode() if isinstance(content, str) else content
        if name == "-":
            monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
        else:
            Path(name).write_bytes(content)
        items = read_announcements([Path(name)])
        return [str(item) if isinstance(item, Problem) else json.loads(item.to_message()) for item in items]

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_files_as_notepad_saves_them_equal_clean_ones(read, encoding, line_end):
    def saved(text):
        return f"{text}\n\n".replace("\n", line_end).encode(encoding)

    assert read("a.jsonl", saved("\n \n".join(LINES))) == RECORDS
    assert read("a.json", saved(json.dumps(RECORDS, ensure_ascii=False, indent=2))) == RECORDS
    assert read("a.txt", saved(NOTICE)) == read("clean.txt", NOTICE)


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
    assert warning.startswith("a.json: published is ignored: '3/4/2026'")
    assert record["published"] == "3/4/2026"


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("a.json", '{\n "title": "a"\n "body": "b"\n}', "a.json:3: not JSON: Expecting ',' delimiter (column 2)"),
        ("-", " \n", "standard input: is empty"),
        ("a.txt", b"\x89PNG\xff\xff\xff", "a.txt: is not text in UTF-8, UTF-16 or GB18030"),
        ("a.pdf", "%PDF-1.7", "a.pdf: .pdf files are not supported; give text, JSON or JSON Lines"),
    ],
)
def test_bad_file_is_one_problem(read, name, content, problem):
    assert read(name, content) == [problem]


def test_missing_file_does_not_stop_the_next(tmp_path):
    (tmp_path / "b.json").write_text(LINES[1], encoding="utf-8")
    problem, announcement = read_announcements([tmp_path / "a.json", tmp_path / "b.json"])
    assert (problem.cause, announcement.id) == ("cannot be read: No such file or directory", "b")
