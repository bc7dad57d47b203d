import time

import pytest

from monitor.announcements.announcement import Announcement
from monitor.announcements.pages.page_breaks import without_furniture

FILLER = "各方仍在商谈具体条款，尚未签署任何协议。\n" * 12
BEGUN, ENDED = "因筹划重大事项，澄江精工股票自2026年3月1", "9日开市起停牌，预计不超过五个交易日。"
CODE_BEGUN, CODE_ENDED = "因筹划重大事项，澄江精工（股票代码603", "998）明日开市起停牌。"


def marked(text):
    """Returns the text, and the same with spaces for what stands in «»."""
    parts = text.replace("»", "«").split("«")
    return "".join(parts), "".join(" " * len(part) if at % 2 else part for at, part in enumerate(parts))


@pytest.mark.parametrize("page_break", ["\n\n\f", "\r\n"])
@pytest.mark.parametrize("halves", [(BEGUN, ENDED), (CODE_BEGUN, CODE_ENDED)])
@pytest.mark.parametrize(
    ("first_footer", "header", "last_footer"),
    [
        ("«1»", "", "«2»"),
        ("«14»", "", "«15»"),
        ("«- 1 -»", "«澄江精工股份有限公司 临时公告»\n", ""),
        ("«1 / 2»", "", "«2 / 2»"),
        ("«第 1 页，共 2 页»", "", "«第 2 页，共 2 页»"),
        ("«澄江精工证券事务部 第1页»", "", "«澄江精工证券事务部 第2页»"),
        ("«地址：澄江市白塔路8号»\n«1»", "", "«地址：澄江市白塔路8号»\n«2»"),
        ("«澄江精工临时公告 1»", "", "«澄江精工临时公告 2»"),
        ("«1»", "«证券代码：603998»\n", "«2»"),
    ],
)
def test_furniture_becomes_spaces(page_break, halves, first_footer, header, last_footer):
    first, second = f"证券代码：603998\n{FILLER}{halves[0]}\n{first_footer}", f"{header}{halves[1]}\n{last_footer}"
    text, wanted = marked(first + page_break + second)
    assert without_furniture(text) == wanted


@pytest.mark.parametrize("between", ["\n«1»\n", "\n\n«37»\n\f", "\n«证券事务部编制»\n\f«仅供披露使用»\n"])
def test_what_no_other_page_has_goes_if_it_splits_a_date(between):
    text, wanted = marked(BEGUN + between + ENDED)
    assert without_furniture(text) == wanted


@pytest.mark.parametrize(
    "text",
    [
        f"{FILLER}股票自\n2026\n年\n1\n月\n{FILLER}股票自\n2\n月\n3\n日起停牌。",
        f"{FILLER}停牌日\n2026年3月\n1\n9日\n复牌日",
        f"{FILLER}序号\n1\n澄江精工\n2\n白塔实业\n3\n云岫科技\n",
        f"{FILLER}1 603998 2026/3/1\f2 603998 2026/3/2\n{FILLER}",
        f"{FILLER}澄江精工\n明日起停牌\f{FILLER}白塔实业\n明日起停牌\f",
        f"{FILLER}同意9票，反对0票。\f{FILLER}同意9票，反对0票。\f",
        f"{FILLER}2026年3月18日\f白塔实业股份有限公司关于停牌的公告\n{FILLER}",
        f"证券代码：603998\n{FILLER}\f证券代码：600991\n{FILLER}",
        f"{FILLER}所涉条款详见年度报告第12页\n{FILLER}",
    ],
    ids=["digits", "narrow cell", "serials", "rows", "event", "sentence", "title", "letterhead", "citation"],
)
def test_text_that_only_resembles_furniture_stays(text):
    assert without_furniture(text) == text


def test_the_model_reads_past_a_page_number_and_the_stored_body_keeps_it():
    text, wanted = marked(f"{BEGUN}\n\n«1»\n\n\f{ENDED}\n\n«2»\n\n\f")
    announcement = Announcement.from_record({"title": "停牌公告", "body": text})
    assert (announcement.body, announcement.document.body) == (text, wanted)
    assert Announcement.from_message(announcement.to_message()).revision == announcement.revision


@pytest.mark.parametrize("unit", ["\f", "1\n", " ", "第1页\n", "页"])
def test_a_long_body_takes_no_time_that_grows_with_its_square(unit):
    started = time.process_time()
    text = unit * (1_000_000 // len(unit))
    assert len(without_furniture(text)) == len(text)
    assert time.process_time() - started < 10
