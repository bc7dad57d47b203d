"""Long tables, with a stand-in for the network that reads the first rows."""

import re
from datetime import date

import pytest

from model import Argument, Document, DocumentRefused, Event, Schema, Span
from model.decoding.tables import MOST_ROWS, for_every_row
from model.text.dates import DateReader
from model.text.tables import ROWS_READ, long_tables, without_unread_rows
from model.text.words import words_of

SCHEMA = Schema.load()
WORDS = words_of(SCHEMA, SCHEMA.types)
INTRODUCTION = "下列债券自3月9日起停牌：\n"
LAYOUTS = {
    "lines": ("序号 债券简称 债券代码\n", "{n} {name} {code}", "\n"),
    "code first": ("代码\t简称\n", "{code}\t{name}", "\r\n"),
    "bars": ("| 简称 | 代码 |\n", "| {name} | {code} |", "\n"),
    "flattened": ("序号 债券简称 债券代码 ", "{n} {name} {code}", " "),
    "flattened, code first": ("债券代码 债券简称 ", "{code} {name}", " "),
    "a line for each cell": ("简称\n代码\n", "{name}\n{code}", "\n"),
    "running text": ("", "“{name}”（代码：{code}）", "、"),
    "numbered clauses": ("", "{n}、{name}，代码{code}", "；"),
}


def bonds(count):
    return [(f"{21 + n % 5}岚{chr(0x6E56 + n // 5)}0{1 + n % 3}", str(184000 + n)) for n in range(count)]


def table(layout, rows):
    heading, row, joint = LAYOUTS[layout]
    return heading + joint.join(row.format(n=n, name=name, code=code) for n, (name, code) in enumerate(rows, 1))


def argument(body, text, value=None, start=0):
    start = body.index(text, start)
    return Argument(text, value or text, (Span("body", start, start + len(text)),))


def read(body, first_rows):
    """`first_rows` gives the type and arguments of each bond that is left to read."""
    document, tables = Document(body=body, published=date(2027, 3, 8)), long_tables(body, WORDS)
    events = []
    for found in re.finditer(r"184\d{3}", without_unread_rows(body, tables)):
        name, code = bonds(int(found[0]) - 183999)[-1]
        kind, more = first_rows(found.start())
        arguments = {"short_name": argument(body, name), "security_code": argument(body, code)} | more
        events.append(Event(kind, True, 0.9, Span("body", 0, 12), arguments))
    return len(events), for_every_row(events, tables, document, SCHEMA, DateReader(document.day))


def told(events):
    return [(e.type, e.value("short_name"), e.value("security_code"), e.value("effective_date")) for e in events]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("count", [8, 30, 600])
def test_every_row_gets_its_own_name_and_code_and_the_shared_day(layout, count):
    body = INTRODUCTION + table(layout, bonds(count)) + "\n特此公告。"
    shared = {"effective_date": argument(body, "3月9日", "2027-03-09")}
    rows_read, events = read(body, lambda _: ("suspension", shared))
    assert rows_read <= 8
    assert sorted(told(events)) == sorted(("suspension", *bond, "2027-03-09") for bond in bonds(count))


def test_rows_keep_their_own_type_and_day():
    rows = [(("suspension", "停牌"), ("resumption", "复牌"))[n % 3 == 0] + (9 + n % 4,) for n in range(60)]
    body = "\n".join(f"{n} {c} 3月{day}日 {word}" for (n, c), (_, word, day) in zip(bonds(60), rows, strict=True))

    def first_rows(start):
        day, word = body[start:].split()[1:3]
        return "suspension" if word == "停牌" else "resumption", {"effective_date": argument(body, day, "?", start)}

    expected = [(kind, *bond, f"2027-03-{day:02}") for bond, (kind, _, day) in zip(bonds(60), rows, strict=True)]
    assert sorted(told(read(body, first_rows)[1])) == sorted(expected)


def test_a_heading_parts_two_tables_and_a_page_number_does_not():
    parts = [table("lines", bonds(60)[start : start + 20]) for start in (0, 20, 40)]
    body = f"{INTRODUCTION}{parts[0]}\n- 2 -\n{parts[1]}\n下列债券复牌\n{parts[2]}"
    assert [len(found.rows) for found in long_tables(body, WORDS)] == [40, 20]


def test_one_companys_event_does_not_spread_over_a_list_of_names():
    names = [f"岚{chr(0x6E56 + n)}科技" for n in range(20)]
    body = f"本周共有{'、'.join(names)}等公司披露进展。其中{names[2]}明起复牌。"
    event = Event("resumption", True, 0.9, Span("body", 0, 4), {"short_name": argument(body, names[2])})
    tables = long_tables(body, WORDS)
    assert len(tables[0].unread) == 18 - ROWS_READ
    assert for_every_row([event], tables, Document(body=body), SCHEMA, DateReader(None)) == [event]


def test_a_table_past_the_limit_is_refused_by_name():
    body = INTRODUCTION + table("lines", bonds(30)) + "".join(f"\n9 21岚湖09 {n}" for n in range(185000, 187000))
    with pytest.raises(DocumentRefused, match=f"limit of {MOST_ROWS:,} securities"):
        read(body, lambda _: ("suspension", {}))
